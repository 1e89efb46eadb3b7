/* From an atom of a requirement to the events of the script. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/flow/points.h"
#include "umlrt-import/lower/operand.h"
#include "umlrt-import/names/names.h"
#include "umlrt-import/settings/atom.h"

struct own_vocabulary {
    struct vocabulary vocabulary;
    struct writer *writer;
};

struct lookup {
    struct writer *writer;
    struct uml_pool *pool;
    const struct atom *atom;
    struct diagnostics *diagnostics;
    GPtrArray *events, *until; /* of char: sets */
    bool has_failed;
};

static void fail(struct lookup *lookup, const char *message, const char *misspelt, const GPtrArray *names)
{
    if (lookup->has_failed)
        return;
    lookup->has_failed = true;
    struct diagnostic *error =
        diagnostics_error(lookup->diagnostics, lookup->atom->written->span, "%s", message);
    const char *near =
        names != NULL ? diagnostics_near_name(misspelt, (const char *const *)names->pdata, names->len) : NULL;
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    else
        diagnostic_hint(error, "`fcva import MODEL --requirements` lists the names that a formula can use");
}

static void fail_instance(struct lookup *lookup, const char *path)
{
    GPtrArray *paths = uml_pool_list(lookup->pool);
    UML_EACH (const struct actor, actor, lookup->writer->translation->actors)
        g_ptr_array_add(paths, (char *)actor->instance->path);
    fail(lookup,
         *path == '\0' ? "outside a component block, this needs the name of its instance in front"
                       : pool_format(lookup->pool, "no instance with a state machine is named '%s'", path),
         path, paths);
}

/* Once for each spelling. */
static void warn(struct lookup *lookup, const char *message)
{
    if (g_hash_table_add(lookup->writer->translation->said, (char *)message))
        diagnostics_warning(lookup->diagnostics, lookup->atom->written->span, "%s", message);
}

static void add_closure(struct lookup *lookup, GPtrArray *sets, const char *prefix)
{
    if (prefix != NULL)
        g_ptr_array_add(sets, pool_format(lookup->pool, "{| %s |}", prefix));
}

/* The events of `endpoint`, whose fields `names` spells for the term. */
static void add_events(struct lookup *lookup, GPtrArray *sets, const struct endpoint *endpoint,
                       const struct term *term, const char *const *names)
{
    struct writer *writer = lookup->writer;
    if (term == NULL)
        add_closure(lookup, sets, endpoint_text(writer, endpoint));
    else
        g_ptr_array_add(sets,
                        pool_format(lookup->pool, "{%s%s}",
                                    pattern_text(writer, endpoint, field_names(writer, endpoint->channel)),
                                    generators_text(writer, endpoint->channel,
                                                    term_text(writer, NULL, term, names, false))));
}

static struct term *payload_condition(struct lookup *lookup, const struct actor *actor,
                                      const struct channel *channel)
{
    if (lookup->atom->condition == NULL || lookup->has_failed)
        return NULL;
    if (lookup->atom->condition->kind == ACTION_INTEGER) {
        fail(lookup, "the brackets hold a condition, so name the parameter, as in (level == 2)", NULL, NULL);
        return NULL;
    }
    struct condition condition = {.writer = lookup->writer,
                                  .atom = lookup->atom,
                                  .diagnostics = lookup->diagnostics,
                                  .actor = actor,
                                  .channel = channel};
    struct term *term = condition_term(&condition, lookup->atom->condition);
    lookup->has_failed = condition.has_failed;
    return term;
}

static void add_message(struct lookup *lookup, const struct actor *actor, struct channel *channel, int index)
{
    const struct term *term = payload_condition(lookup, actor, channel);
    bool is_sending = lookup->atom->kind == ATOM_SEND;
    for (unsigned i = 0; !lookup->has_failed && (is_sending || channel->role == ROLE_TIMEOUT) &&
                         i < channel_index_count(channel);
         i++) {
        const char **names = field_names(lookup->writer, channel);
        if (channel_has_index(channel))
            names[0] = pool_format(lookup->pool, "%u", i);
        if (index < 0 || (unsigned)index == i)
            add_events(lookup, lookup->events, &(struct endpoint){(struct actor *)actor, channel, i}, term,
                       names);
    }
    UML_EACH (const struct link, link, actor->inward) {
        if (lookup->has_failed || link->to.channel != channel ||
            (index >= 0 && link->to.index != (unsigned)index))
            continue;
        bool is_direct = link->kind == LINK_DIRECT;
        const char **names = is_direct ? delivered_names(lookup->writer, link->from.channel, channel)
                                       : field_names(lookup->writer, channel);
        if (channel_has_index(channel))
            names[0] = pool_format(lookup->pool, "%u", link->to.index);
        add_events(lookup, lookup->events, is_direct ? &link->from : &link->to, term, names);
    }
}

static const struct uml_port *find_port(struct lookup *lookup, const struct actor *actor, const char *word,
                                        int *index)
{
    const char *name = pool_format(lookup->pool, "%.*s", (int)strcspn(word, "["), word);
    const struct uml_port *port = uml_class_port(actor->instance->class, name);
    if (port == NULL) {
        GPtrArray *names = uml_pool_list(lookup->pool);
        UML_EACH (const struct uml_port, other, actor->instance->class->ports)
            g_ptr_array_add(names, (char *)other->name);
        fail(lookup, pool_format(lookup->pool, "'%s' has no port '%s'", actor->instance->path, name), name,
             names);
        return NULL;
    }
    const char *rest = word + strlen(name);
    char *end = NULL;
    int64_t number = *rest == '[' ? g_ascii_strtoll(rest + 1, &end, 10) : -1;
    if (end != NULL && (end == rest + 1 || strcmp(end, "]") != 0 || number < 0 || number >= port->count))
        fail(lookup,
             pool_format(lookup->pool, "the indices of port '%s' run from 0 to %u", name, port->count - 1),
             NULL, NULL);
    *index = lookup->has_failed ? -1 : (int)number;
    return port;
}

static void check_message(struct lookup *lookup, const struct uml_port *port, const char *name)
{
    const struct uml_model *model = lookup->writer->translation->model;
    bool is_sending = lookup->atom->kind == ATOM_SEND;
    GPtrArray *names = uml_pool_list(lookup->pool);
    UML_EACH (const struct uml_message, message, port != NULL ? port->protocol->messages : model->signals)
        if (port == NULL || (is_sending ? uml_port_sends : uml_port_receives)(port, message))
            g_ptr_array_add(names, (char *)message->name);
    if (port != NULL && port->is_notified && !is_sending)
        g_ptr_array_add(names, (char *)model->bound->name);
    if (port != NULL && port->is_notified && !is_sending)
        g_ptr_array_add(names, (char *)model->unbound->name);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        fail(lookup,
             port != NULL ? pool_format(lookup->pool, "port '%s' %s no message '%s'", port->name,
                                        is_sending ? "sends" : "takes", name)
                          : pool_format(lookup->pool, "the model has no signal '%s'", name),
             name, names);
}

/* What is assumed of the environment restricts what it sends, and not the recalling of what it has sent. */
static bool is_beyond_assumption(const struct lookup *lookup, const struct channel *channel)
{
    if (!lookup->atom->written->is_about_environment || channel->role != ROLE_RETAKE)
        return false;
    const struct channel *arrival = behaviour_find_channel(channel->behaviour, ROLE_TAKE, channel->subject);
    return arrival != NULL && arrival->is_from_outside;
}

static void resolve_message(struct lookup *lookup, const struct actor *actor, unsigned words)
{
    const struct atom *atom = lookup->atom;
    const char *name = words_join(lookup->pool, atom->member, 0, atom->member->len);
    int index = -1;
    const struct uml_port *port =
        words < atom->path->len ? find_port(lookup, actor, atom->path->pdata[words], &index) : NULL;
    bool is_alarm = port == NULL && atom->kind == ATOM_TAKE && strcmp(name, "timeout") == 0;
    if (!is_alarm && !lookup->has_failed)
        check_message(lookup, port, name);
    UML_EACH (struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->port == port && !is_beyond_assumption(lookup, channel) &&
            role_passes_message(channel->role, atom->kind == ATOM_SEND) &&
            (channel->message != NULL ? strcmp(channel->message->name, name) == 0
                                      : is_alarm && channel->role == ROLE_TIMEOUT))
            add_message(lookup, actor, channel, index);
}

static void resolve_state(struct lookup *lookup, const struct actor *actor)
{
    const struct uml_machine *machine = actor->instance->class->machine;
    const GPtrArray *member = lookup->atom->member,
                    *states = select_states(lookup->pool, machine, member, 0, member->len);
    const char *name = words_join(lookup->pool, member, 0, member->len);
    if (states->len != 1) {
        GPtrArray *names = uml_pool_list(lookup->pool);
        UML_EACH (const struct uml_vertex, vertex, states->len > 0 ? states : machine->vertices)
            if (vertex->kind <= UML_FINAL)
                g_ptr_array_add(names, (char *)selector_of_state(lookup->pool, machine, vertex));
        fail(lookup,
             states->len == 0
                 ? pool_format(lookup->pool, "'%s' has no state '%s'", actor->instance->path, name)
                 : pool_format(lookup->pool, "'%s' has several states '%s'; say which, as in %s",
                               actor->instance->path, name, (char *)names->pdata[0]),
             name, states->len == 0 ? names : NULL);
        return;
    }
    const struct uml_vertex *state = states->pdata[0];
    UML_EACH (const struct uml_vertex, twin, machine->vertices)
        if (twin != state && twin->kind <= UML_FINAL && strcmp(twin->name, name) == 0)
            warn(lookup,
                 pool_format(lookup->pool, "'%s' is the outermost state of that name, and not %s",
                             lookup->atom->written->text, selector_of_state(lookup->pool, machine, twin)));
    const struct channel *enter = actor->behaviour->enters[state->index],
                         *exit = actor->behaviour->exits[state->index];
    if (exit == NULL)
        fail(lookup, "the name of a state must be written out, and cannot come from a variable", NULL, NULL);
    else if (exit->is_used)
        add_closure(lookup, lookup->until, prefix_text(lookup->writer, actor, exit, -1));
    if (enter->is_used)
        add_closure(lookup, lookup->events, prefix_text(lookup->writer, actor, enter, -1));
    add_closure(lookup, lookup->until, own_prefix(lookup->writer, actor, ROLE_CRASH, ""));
    add_closure(lookup, lookup->until, own_prefix(lookup->writer, actor, ROLE_CLEAR, ""));
}

/* The actors that the path starts with, when `rest` words follow their name. */
static GPtrArray *owners(const struct lookup *lookup, unsigned rest)
{
    const struct atom *atom = lookup->atom;
    GPtrArray *found = uml_pool_list(lookup->pool);
    UML_EACH (struct actor, actor, lookup->writer->translation->actors)
        if (atom->path->len == rest
                ? g_strcmp0(atom->written->instance, actor->instance->path) == 0
                : words_match_instance(atom->path, actor->instance) + rest == atom->path->len &&
                      atom->path->len > rest)
            g_ptr_array_add(found, actor);
    return found;
}

static bool has_only_numbers_as_indices(const GPtrArray *path)
{
    UML_EACH (const char, word, path)
        for (const char *at = strchr(word, '['); at != NULL && g_str_has_suffix(word, "]");
             at = strchr(at + 1, '['))
            if (at[1 + strspn(at + 1, "0123456789")] != ']')
                return false;
    return true;
}

static enum meaning_kind resolve_owned(struct lookup *lookup)
{
    const struct atom *atom = lookup->atom;
    unsigned rest =
        atom->kind != ATOM_STATE && lookup->writer->translation->model->runtime != UML_RUNTIME_PLAIN;
    const GPtrArray *actors = owners(lookup, rest);
    if (atom->is_malformed || atom->path->len < rest)
        fail(lookup,
             "this is not of the form instance.port!message, instance.port?message(condition) or "
             "instance@State",
             NULL, NULL);
    else if (!has_only_numbers_as_indices(atom->path))
        fail(lookup, "an index must be a number, a constant or a variable of the formula", NULL, NULL);
    else if (actors->len == 0)
        fail_instance(lookup, words_join(lookup->pool, atom->path, 0, atom->path->len - rest));
    else if (atom->kind == ATOM_STATE && actors->len > 1)
        fail(lookup, "this names several instances; give the index of one", NULL, NULL);
    UML_EACH (const struct actor, actor, actors)
        if (atom->kind == ATOM_STATE)
            resolve_state(lookup, actor);
        else if (!lookup->has_failed)
            resolve_message(lookup, actor, atom->path->len - rest);
    return atom->kind == ATOM_STATE ? MEANING_FLUENT : MEANING_EVENTS;
}

/* The condition under which the words from `first` spell the call's event, or NULL if they do not. */
static struct term *match_call(struct lookup *lookup, const struct channel *channel, unsigned first)
{
    const GPtrArray *path = lookup->atom->path;
    g_auto(GStrv) parts = g_strsplit(channel->subject, ".", -1);
    struct term *term = term_boolean(lookup->pool, true);
    if (first == path->len || path->len - first > g_strv_length(parts))
        return NULL;
    for (unsigned i = first; i < path->len; i++) {
        const char *word = path->pdata[i];
        if (strcmp(word, parts[i - first]) == 0)
            continue;
        struct variable *field = NULL;
        UML_EACH (struct variable, other, channel->fields)
            field =
                strcmp(other->name, parts[i - first]) == 0 && other->is_relevant && other->sort != SORT_REAL
                    ? other
                    : field;
        struct term *value =
            g_ascii_isdigit(word[*word == '-']) ? term_integer(lookup->pool, g_ascii_strtoll(word, NULL, 10))
            : is_among(word, "true false")      ? term_boolean(lookup->pool, *word == 't')
                                                : lookup_literal(lookup->writer->translation, word);
        if (field != NULL && field->sort == SORT_STRING)
            value = term_constant(lookup->pool, SORT_STRING,
                                  translation_string(lookup->writer->translation, word));
        if (field == NULL || value == NULL)
            return NULL;
        term = term_operation(
            lookup->pool, ACTION_AND, term,
            term_operation(lookup->pool, ACTION_EQUAL, term_variable(lookup->pool, field), value));
    }
    return term;
}

static bool resolve_calls(struct lookup *lookup)
{
    bool is_found = false;
    UML_EACH (struct actor, actor, lookup->writer->translation->actors) {
        unsigned words;
        if (!atom_starts_with(lookup->atom, lookup->atom->path, actor->instance, true, &words))
            continue;
        UML_EACH (struct channel, channel, actor->behaviour->channels) {
            struct term *term = channel->role == ROLE_CALL ? match_call(lookup, channel, words) : NULL;
            term = term == NULL && channel->role == ROLE_CALL ? match_call(lookup, channel, 0) : term;
            is_found |= term != NULL;
            struct term *more =
                term != NULL && channel->is_used ? payload_condition(lookup, actor, channel) : NULL;
            if (term != NULL && channel->is_used && !lookup->has_failed)
                add_events(lookup, lookup->events, &(struct endpoint){actor, channel, 0},
                           more != NULL ? term_operation(lookup->pool, ACTION_AND, term, more) : term,
                           field_names(lookup->writer, channel));
        }
    }
    return is_found;
}

static bool resolve_happening(struct lookup *lookup)
{
    static const struct {
        const char *word;
        enum role role;
    } words[] = {{"dropped", ROLE_DROP}, {"crash", ROLE_CRASH}, {"lost", ROLE_LOSE}, {"exit", ROLE_QUIT}};
    const GPtrArray *path = lookup->atom->path;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strcmp(path->pdata[path->len - 1], words[i].word) != 0)
            continue;
        const GPtrArray *actors = owners(lookup, 1);
        GPtrArray *prefixes = uml_pool_list(lookup->pool);
        UML_EACH (const struct actor, actor, actors) {
            add_prefixes(lookup->writer, prefixes, actor, words[i].role);
            UML_EACH (const struct link, link, actor->outward)
                if (words[i].role == ROLE_LOSE && link->kind == LINK_LOST &&
                    link->from.channel->role == ROLE_SEND)
                    g_ptr_array_add(prefixes, (char *)endpoint_text(lookup->writer, &link->from));
        }
        if (prefixes->len > 0)
            g_ptr_array_add(lookup->events, (char *)closure_text(lookup->writer, prefixes));
        return actors->len > 0;
    }
    return false;
}

struct beginning {
    const struct actor *actor;
    struct uml_pool *pool;
};

static struct term *first_value(struct term *term, void *data)
{
    const struct beginning *beginning = data;
    const struct variable *field = term->variable;
    const struct term *value = field != NULL ? field->first_value : NULL;
    if (value == NULL)
        return NULL;
    int64_t number = field->sort == SORT_REAL ? variable_region(field, value->real)
                     : value->table != NULL   ? value->table[beginning->actor->position]
                                              : value->value;
    return term_constant(beginning->pool, field->sort, number);
}

static bool is_happening(const struct atom *atom)
{
    return atom->kind == ATOM_PATH && atom->path->len > 0 &&
           is_among(atom->path->pdata[atom->path->len - 1], "dropped crash lost exit");
}

/* `link.lost` stays the event though `link` counts its losses under that name, since a count is no condition.
 */
static bool is_hidden_by_number(const struct lookup *lookup)
{
    const GPtrArray *path = lookup->atom->path;
    if (!is_happening(lookup->atom))
        return false;
    const GPtrArray *actors = owners(lookup, 1);
    UML_EACH (const struct actor, actor, actors)
        UML_EACH (const struct variable, attribute, actor->behaviour->attributes)
            if (attribute->sort != SORT_BOOLEAN && strcmp(attribute->name, path->pdata[path->len - 1]) == 0)
                return true;
    return false;
}

static bool resolve_attributes(struct lookup *lookup, bool *initially)
{
    struct condition condition = {.writer = lookup->writer,
                                  .atom = lookup->atom,
                                  .diagnostics = lookup->diagnostics,
                                  .is_about_attributes = true};
    struct term *term = lookup->atom->whole != NULL ? condition_term(&condition, lookup->atom->whole) : NULL;
    lookup->has_failed = condition.has_failed;
    if (condition.channel == NULL || condition.has_failed)
        return condition.has_failed;
    if (is_happening(lookup->atom))
        warn(lookup, pool_format(lookup->pool, "'%s' is the boolean attribute, and not the event",
                                 lookup->atom->written->text));
    *initially = term_is(
        term_rewrite(lookup->pool, term, first_value, &(struct beginning){condition.actor, lookup->pool}),
        true);
    struct endpoint endpoint = {(struct actor *)condition.actor, (struct channel *)condition.channel, 0};
    if (condition.channel->is_used) {
        const char **names = field_names(lookup->writer, condition.channel);
        add_events(lookup, lookup->events, &endpoint, term, names);
        add_events(lookup, lookup->until, &endpoint, term_not(lookup->pool, term), names);
    }
    return true;
}

/* A name that starts with an instance is ours, so a mistake in the rest of it is ours to tell. */
static void check_stray(struct lookup *lookup)
{
    const GPtrArray *path = lookup->atom->path;
    UML_EACH (const struct actor, actor, lookup->writer->translation->actors) {
        unsigned words = words_match_instance(path, actor->instance);
        if (words == 0 || words == path->len)
            continue;
        GPtrArray *names = uml_pool_list(lookup->pool);
        UML_EACH (const struct variable, attribute, actor->behaviour->attributes)
            g_ptr_array_add(names, (char *)attribute->name);
        const char *name = words_join(lookup->pool, path, words, path->len);
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL) &&
            strcmp(words_join(lookup->pool, path, 0, words), actor->instance->path) != 0)
            fail(lookup,
                 pool_format(lookup->pool,
                             "each replica has its own '%s'; give the index of one, as in %s.%s", name,
                             actor->instance->path, name),
                 NULL, NULL);
        fail(lookup,
             pool_format(lookup->pool, "'%s' has no attribute '%s' that a requirement can test",
                         actor->instance->path, name),
             name, names);
    }
}

static struct meaning resolve(const struct vocabulary *vocabulary, const struct written_atom *written,
                              struct diagnostics *diagnostics)
{
    struct writer *writer = ((const struct own_vocabulary *)vocabulary)->writer;
    const struct atom *atom = atom_read(writer->translation, written);
    struct lookup lookup = {
        writer, writer->pool, atom, diagnostics, uml_pool_list(writer->pool), uml_pool_list(writer->pool),
        false};
    struct meaning meaning = {MEANING_NONE, NULL, NULL, false};
    if (atom->kind < ATOM_PATH)
        meaning.kind = resolve_owned(&lookup);
    else if (!is_hidden_by_number(&lookup) && resolve_attributes(&lookup, &meaning.initially))
        meaning.kind = MEANING_FLUENT;
    else if (atom->kind == ATOM_PATH && atom->path->len > 0 && !atom->is_malformed &&
             (resolve_calls(&lookup) || resolve_happening(&lookup)))
        meaning.kind = MEANING_EVENTS;
    else
        check_stray(&lookup);
    if (lookup.has_failed)
        return (struct meaning){.kind = MEANING_ERROR};
    if (meaning.kind == MEANING_NONE)
        return meaning;
    if (lookup.events->len == 0 && !meaning.initially)
        warn(&lookup, pool_format(writer->pool, "nothing in this model can make '%s' hold", written->text));
    meaning.events = g_strdup(union_text(writer, lookup.events));
    meaning.until = meaning.kind == MEANING_FLUENT ? g_strdup(union_text(writer, lookup.until)) : NULL;
    return meaning;
}

const struct vocabulary *names_vocabulary(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    struct own_vocabulary *own = UML_NEW(writer->pool, struct own_vocabulary);
    struct vocabulary_instance *instances =
        pool_array(writer->pool, struct vocabulary_instance, translation->actors->len);
    for (unsigned i = 0; i < translation->actors->len; i++) {
        const struct actor *actor = translation->actors->pdata[i];
        instances[i] = (struct vocabulary_instance){actor->instance->path, actor->component};
    }
    int64_t tock = translation->has_units          ? translation->tick
                   : translation->tick == ONE_UNIT ? 0
                                                   : -translation->tick;
    *own = (struct own_vocabulary){
        {tock, translation->settings.tick != 0, instances, translation->actors->len, resolve}, writer};
    return &own->vocabulary;
}
