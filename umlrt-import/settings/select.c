/* Naming states and transitions, both ways, and the instances of a behaviour. */
#include <string.h>

#include "umlrt-import/flow/translation.h"

/* Its name, or else its kind as one word. Free with g_free. */
static char *stem_of(const struct uml_vertex *vertex)
{
    if (*vertex->name != '\0')
        return g_strdup(vertex->name);
    const char *kind = uml_vertex_kind_name(vertex->kind);
    return g_strndup(kind, strcspn(kind, " "));
}

static bool has_stem(const struct uml_vertex *vertex, const char *stem)
{
    g_autofree char *own = *vertex->name == '\0' ? stem_of(vertex) : NULL;
    return strcmp(own != NULL ? own : vertex->name, stem) == 0;
}

/* The stem, numbered in the order of the file if several vertices have it. Free with g_free. */
static char *alias_of(const struct uml_machine *machine, const struct uml_vertex *vertex)
{
    g_autofree char *stem = stem_of(vertex);
    unsigned count = 0, number = 0;
    UML_EACH (const struct uml_vertex, other, machine->vertices) {
        count += has_stem(other, stem);
        number = other == vertex ? count : number;
    }
    return count == 1 ? g_steal_pointer(&stem) : g_strdup_printf("%s_%u", stem, number);
}

/* Takes the number off `stem_2`. 0 if it has none. */
static unsigned cut_number(char *word)
{
    char *mark = strrchr(word, '_');
    guint64 number = 0;
    if (mark != NULL && g_ascii_string_to_unsigned(mark + 1, 10, 1, G_MAXUINT, &number, NULL))
        *mark = '\0';
    return (unsigned)number;
}

/* The vertex that has the word as its alias, unless one has it as its name; or NULL. */
static struct uml_vertex *aliased(const struct uml_machine *machine, const char *word)
{
    g_autofree char *stem = g_strdup(word);
    unsigned number = cut_number(stem), count = 0;
    struct uml_vertex *found = NULL;
    UML_EACH (struct uml_vertex, vertex, machine->vertices) {
        if (strcmp(vertex->name, word) == 0)
            return NULL;
        if (has_stem(vertex, stem) && ++count == MAX(number, 1))
            found = vertex;
    }
    return (number == 0) == (count == 1) ? found : NULL;
}

/* The words from `first` up to `end`, with the ID in the place of each alias. */
static GPtrArray *without_aliases(struct uml_pool *pool, const struct uml_machine *machine,
                                  const GPtrArray *words, unsigned first, unsigned end)
{
    GPtrArray *plain = uml_pool_list(pool);
    for (unsigned i = first; i < end; i++) {
        const struct uml_vertex *vertex = aliased(machine, words->pdata[i]);
        g_ptr_array_add(plain, vertex != NULL ? (char *)vertex->id : words->pdata[i]);
    }
    return plain;
}

bool select_word_names(const struct uml_machine *machine, const struct uml_vertex *vertex, const char *word)
{
    return strcmp(word, vertex->name) == 0 || strcmp(word, vertex->id) == 0 ||
           aliased(machine, word) == vertex;
}

/* Whether the words name `vertex`: its own name last, and before it those of states around it. */
static bool names_vertex(const struct uml_vertex *vertex, const GPtrArray *words, unsigned first,
                         unsigned end)
{
    if (end == first + 1 && strcmp(vertex->id, words->pdata[first]) == 0)
        return true;
    if (end == first || strcmp(vertex->name, words->pdata[--end]) != 0)
        return false;
    for (vertex = vertex->parent; vertex != NULL && end > first; vertex = vertex->parent)
        end -= strcmp(vertex->name, words->pdata[end - 1]) == 0;
    return end == first;
}

static unsigned depth(const struct uml_vertex *vertex)
{
    return vertex == NULL ? 0 : 1 + depth(vertex->parent);
}

GPtrArray *select_states(struct uml_pool *pool, const struct uml_machine *machine, const GPtrArray *words,
                         unsigned first, unsigned end)
{
    GPtrArray *found = uml_pool_list(pool), *whole = uml_pool_list(pool);
    UML_EACH (struct uml_vertex, vertex, machine->vertices)
        if (vertex->kind <= UML_FINAL && names_vertex(vertex, words, first, end)) {
            g_ptr_array_add(found, vertex);
            if (depth(vertex) == end - first)
                g_ptr_array_add(whole, vertex);
        }
    struct uml_vertex *unnamed =
        found->len == 0 && end == first + 1 ? aliased(machine, words->pdata[first]) : NULL;
    if (unnamed != NULL && unnamed->kind <= UML_FINAL)
        g_ptr_array_add(found, unnamed);
    /* A state has no longer name than its path from the top, so that path is its own. */
    return whole->len > 0 ? whole : found;
}

static bool names_transition(const struct uml_transition *transition, const GPtrArray *words, unsigned first,
                             unsigned end)
{
    for (unsigned i = first; i < end; i++)
        if (strcmp(words->pdata[i], "->") == 0)
            return names_vertex(transition->source, words, first, i) &&
                   names_vertex(transition->target, words, i + 1, end);
    if (end == first + 1 && strcmp(transition->id, words->pdata[first]) == 0)
        return true;
    return end > first && strcmp(transition->name, words->pdata[end - 1]) == 0 &&
           (end == first + 1 || names_vertex(transition->source, words, first, end - 1));
}

/* `State.message`, or `State.port.message`. */
static bool names_trigger(const struct uml_transition *transition, const GPtrArray *words, unsigned first,
                          unsigned end)
{
    UML_EACH (const struct uml_trigger, trigger, transition->triggers) {
        if (end < first + 2 || trigger->message == NULL ||
            strcmp(trigger->message->name, words->pdata[end - 1]) != 0)
            continue;
        bool has_port = trigger->port != NULL && strcmp(trigger->port->name, words->pdata[end - 2]) == 0;
        if (names_vertex(transition->source, words, first, end - 1) ||
            (has_port && names_vertex(transition->source, words, first, end - 2)))
            return true;
    }
    return false;
}

static GPtrArray *named_transitions(struct uml_pool *pool, const struct uml_machine *machine,
                                    const GPtrArray *words, unsigned first, unsigned end)
{
    GPtrArray *found = uml_pool_list(pool), *leaving = uml_pool_list(pool);
    UML_EACH (struct uml_transition, transition, machine->transitions)
        if (names_transition(transition, words, first, end))
            g_ptr_array_add(found, transition);
        else if (names_vertex(transition->source, words, first, end) ||
                 names_trigger(transition, words, first, end))
            g_ptr_array_add(leaving, transition);
    return found->len > 0 ? found : leaving;
}

/* `Source.transition_2` is the second that leaves it. */
static void add_numbered(const struct uml_machine *machine, const GPtrArray *words, GPtrArray *found)
{
    g_autofree char *stem = g_strdup(words->pdata[words->len - 1]);
    unsigned number = cut_number(stem);
    UML_EACH (struct uml_vertex, source, machine->vertices)
        if (number > 0 && number <= source->outgoing->len && strcmp(stem, "transition") == 0 &&
            names_vertex(source, words, 0, words->len - 1))
            g_ptr_array_add(found, source->outgoing->pdata[number - 1]);
}

GPtrArray *select_transitions(struct uml_pool *pool, const struct uml_machine *machine,
                              const GPtrArray *words, unsigned first, unsigned end)
{
    GPtrArray *found = named_transitions(pool, machine, words, first, end);
    if (found->len > 0 || first == end)
        return found;
    const GPtrArray *plain = without_aliases(pool, machine, words, first, end);
    found = named_transitions(pool, machine, plain, 0, plain->len);
    if (found->len == 0)
        add_numbered(machine, plain, found);
    return found;
}

typedef GPtrArray *selector(struct uml_pool *pool, const struct uml_machine *machine, const GPtrArray *words,
                            unsigned first, unsigned end);

static bool is_unique(struct uml_pool *pool, const struct uml_machine *machine, selector *select,
                      const void *meant, const char *text)
{
    const GPtrArray *words = words_read(pool, &text);
    const GPtrArray *found = select(pool, machine, words, 0, words->len);
    return found->len == 1 && found->pdata[0] == meant;
}

const char *selector_of_state(struct uml_pool *pool, const struct uml_machine *machine,
                              const struct uml_vertex *state)
{
    const char *text = NULL;
    for (const struct uml_vertex *outer = state; *outer->name != '\0'; outer = outer->parent) {
        const char *word = words_quote(pool, outer->name);
        text = text == NULL ? word : pool_format(pool, "%s.%s", word, text);
        if (is_unique(pool, machine, select_states, state, text))
            return text;
        if (outer->parent == NULL)
            break;
    }
    text = words_quote(pool, pool_keep(pool, alias_of(machine, state)));
    return is_unique(pool, machine, select_states, state, text) ? text : words_quote(pool, state->id);
}

static const char *numbered_selector(struct uml_pool *pool, const struct uml_machine *machine,
                                     const struct uml_transition *transition)
{
    const char *source = words_quote(pool, pool_keep(pool, alias_of(machine, transition->source)));
    const char *target = words_quote(pool, pool_keep(pool, alias_of(machine, transition->target)));
    const char *text = pool_format(pool, "%s->%s", source, target);
    if (is_unique(pool, machine, select_transitions, transition, text))
        return text;
    guint index = 0;
    g_ptr_array_find(transition->source->outgoing, transition, &index);
    text = pool_format(pool, "%s.transition_%u", source, index + 1);
    return is_unique(pool, machine, select_transitions, transition, text) ? text
                                                                          : words_quote(pool, transition->id);
}

const char *selector_of_transition(struct uml_pool *pool, const struct uml_machine *machine,
                                   const struct uml_transition *transition)
{
    const char *name = words_quote(pool, transition->name);
    const char *source = words_quote(pool, transition->source->name);
    const char *target = words_quote(pool, transition->target->name);
    const struct uml_trigger *trigger = transition->triggers->len > 0 ? transition->triggers->pdata[0] : NULL;
    const char *message = words_quote(pool, trigger && trigger->message ? trigger->message->name : "");
    const char *port = words_quote(pool, trigger && trigger->port ? trigger->port->name : "");
    const char *ways[] = {
        name, pool_format(pool, "%s.%s", source, name), pool_format(pool, "%s->%s", source, target),
        pool_format(pool, "%s.%s", source, message), pool_format(pool, "%s.%s.%s", source, port, message)};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (strstr(ways[i], "\"\"") == NULL &&
            is_unique(pool, machine, select_transitions, transition, ways[i]))
            return ways[i];
    return numbered_selector(pool, machine, transition);
}

const char *behaviour_selector(const struct behaviour *behaviour)
{
    return behaviour->instances->len == 1
               ? words_quote_path(behaviour->translation->pool, behaviour_actor(behaviour, 0)->instance->path)
               : words_quote(behaviour->translation->pool, behaviour->class->name);
}
