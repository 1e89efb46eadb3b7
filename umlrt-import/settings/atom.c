#include "umlrt-import/settings/atom.h"

#include <string.h>

#include "umlrt-import/action/parse.h"
#include "umlrt-import/flow/points.h"

static void free_parser(void *parser)
{
    action_parser_free(parser);
}

static const struct action_expression *parse(struct translation *translation, const char *text,
                                             struct span span)
{
    struct action_parser *parser = uml_pool_keep(translation->pool, action_parser_new(), free_parser);
    struct action_code *code = UML_NEW(translation->pool, struct action_code);
    *code = (struct action_code){.text = pool_format(translation->pool, "%s", text),
                                 .language = "C++",
                                 .owner = "a requirement",
                                 .span = span};
    return action_parse_expression(parser, code, NULL);
}

struct atom *atom_read(struct translation *translation, const struct written_atom *written)
{
    struct atom *atom = UML_NEW(translation->pool, struct atom);
    const char *text = written->text;
    *atom =
        (struct atom){.kind = ATOM_PATH, .written = written, .path = words_read(translation->pool, &text)};
    if (words_accept(&text, "@"))
        atom->kind = ATOM_STATE;
    else if (!g_str_has_prefix(text, "!=") && words_accept(&text, "!"))
        atom->kind = ATOM_SEND;
    else if (words_accept(&text, "?"))
        atom->kind = ATOM_TAKE;
    else if (*text != '\0' && (*text != '(' || atom->path->len == 0))
        atom->kind = ATOM_CONDITION;
    if (atom->kind >= ATOM_PATH)
        atom->whole = parse(translation, written->text, written->span);
    if (atom->kind == ATOM_CONDITION)
        return atom;
    atom->member = words_read(translation->pool, &text);
    if (*text == '(' && atom->kind != ATOM_STATE)
        atom->condition = parse(translation, text, written->span);
    atom->is_malformed =
        (*text != '\0' && atom->condition == NULL) || (atom->kind != ATOM_PATH && atom->member->len == 0);
    return atom;
}

bool atom_starts_with(const struct atom *atom, const GPtrArray *path, const struct uml_instance *instance,
                      bool is_lenient, unsigned *words)
{
    const char *context = atom->written->instance;
    *words = words_match_instance(path, instance);
    return *words > 0 || (context != NULL ? words_cover(context, instance->path) : is_lenient);
}

GPtrArray *atom_operand_path(struct translation *translation, const struct action_expression *expression)
{
    bool is_inner = expression->kind == ACTION_MEMBER || expression->kind == ACTION_INDEX;
    if (!is_inner && expression->kind != ACTION_NAME)
        return NULL;
    GPtrArray *words = is_inner && expression->left->kind != ACTION_STRING
                           ? atom_operand_path(translation, expression->left)
                           : uml_pool_list(translation->pool);
    if (words == NULL)
        return NULL;
    if (is_inner && expression->left->kind == ACTION_STRING)
        g_ptr_array_add(words, (char *)expression->left->name);
    if (expression->kind != ACTION_INDEX) {
        g_ptr_array_add(words, (char *)expression->name);
        return words;
    }
    g_autofree char *index = action_expression_text(expression->right);
    words->pdata[words->len - 1] =
        pool_format(translation->pool, "%s[%s]", (char *)words->pdata[words->len - 1], index);
    return words;
}

bool atom_names_field(const char *written, const struct variable *field)
{
    for (const char *name = field->name; name != NULL; name = strchr(name, '.')) {
        name += *name == '.';
        if (words_cover(written, name))
            return true;
    }
    return false;
}

static void note_computation(const struct action_expression *expression, void *data)
{
    struct translation *translation = data;
    translation->has_computed_atoms |=
        expression->kind == ACTION_BINARY &&
        expression->operator!=
        ACTION_MULTIPLY &&(expression->operator<ACTION_ADD ||(
                               expression->operator> ACTION_SUBTRACT && expression->operator<ACTION_LESS) ||
                           (expression->operator> ACTION_NOT_EQUAL && expression->operator<ACTION_AND));
    if (expression->kind == ACTION_STRING)
        translation_string(translation, expression->name);
}

void atoms_add(struct translation *translation, const struct written_atom *written)
{
    struct atom *atom = atom_read(translation, written);
    g_ptr_array_add(translation->atoms, atom);
    if (atom->condition != NULL || atom->whole != NULL)
        action_visit_expression(atom->condition != NULL ? atom->condition : atom->whole, note_computation,
                                translation);
}

void atoms_collect(struct translation *translation, const struct requirements *requirements)
{
    const GArray *written = requirements_atoms(requirements);
    for (unsigned i = 0; i < written->len; i++)
        atoms_add(translation, &g_array_index(written, struct written_atom, i));
}

static bool may_start_with(const struct atom *atom, const GPtrArray *path, const struct behaviour *behaviour,
                           unsigned *words)
{
    bool may = false;
    *words = 0;
    UML_EACH (const struct uml_instance, instance, behaviour->instances) {
        unsigned own;
        may |= atom_starts_with(atom, path, instance, true, &own);
        *words = MAX(*words, own);
    }
    return may;
}

bool atoms_mention_state(const struct behaviour *behaviour, const struct uml_vertex *state)
{
    unsigned words;
    UML_EACH (const struct atom, atom, behaviour->translation->atoms) {
        const char *last = atom->kind == ATOM_STATE && !atom->is_malformed
                               ? atom->member->pdata[atom->member->len - 1]
                               : NULL;
        if (last != NULL && select_word_names(behaviour->class->machine, state, last) &&
            may_start_with(atom, atom->path, behaviour, &words) && words == atom->path->len)
            return true;
    }
    return behaviour->translation->watches_all_states;
}

struct observer {
    struct behaviour *behaviour;
    const struct atom *atom;
    const GPtrArray *variables;
    bool are_fields;
};

/* `other` is what the path is compared with, or NULL. */
static void observe_path(const struct observer *observer, const GPtrArray *path,
                         const struct action_expression *other)
{
    struct translation *translation = observer->behaviour->translation;
    unsigned words = 0;
    if (!observer->are_fields && !may_start_with(observer->atom, path, observer->behaviour, &words))
        return;
    const char *name = words_join(translation->pool, path, words, path->len);
    double sign = 1;
    if (other != NULL && other->operator== ACTION_NEGATE) {
        sign = -1;
        other = other->left;
    }
    UML_EACH (struct variable, variable, observer->variables) {
        if (observer->are_fields ? !atom_names_field(name, variable) : !words_cover(name, variable->name))
            continue;
        variable->is_observed = true;
        if (other == NULL || other->kind > ACTION_STRING)
            variable->needs_exact = true;
        else
            variable_add_point(variable, other->kind == ACTION_STRING
                                             ? (double)translation_string(translation, other->name)
                                         : other->kind == ACTION_REAL ? sign * other->real
                                                                      : sign * (double)other->value);
    }
}

static void observe(const struct observer *observer, const struct action_expression *expression,
                    const struct action_expression *other)
{
    if (expression == NULL)
        return;
    const GPtrArray *path = atom_operand_path(observer->behaviour->translation, expression);
    if (path != NULL) {
        observe_path(observer, path, other);
        return;
    }
    bool compares = expression->operator>= ACTION_LESS && expression->operator<= ACTION_NOT_EQUAL;
    observe(observer, expression->condition, NULL);
    observe(observer, expression->left, compares ? expression->right : NULL);
    observe(observer, expression->right, compares ? expression->left : NULL);
}

void atoms_observe_attributes(struct behaviour *behaviour)
{
    UML_EACH (const struct atom, atom, behaviour->translation->atoms)
        observe(&(struct observer){behaviour, atom, behaviour->attributes, false}, atom->whole, NULL);
    struct channel *channel = behaviour_channel(behaviour, ROLE_PUBLISH, "", NULL);
    UML_EACH (const struct variable, attribute, behaviour->attributes)
        if (attribute->is_observed) {
            struct variable *field =
                channel_add_field(channel, attribute->name, attribute->sort, attribute->type);
            field->is_observed = true;
            field->first_value = attribute->first_value;
        }
}

static void observe_call(struct behaviour *behaviour, const struct atom *atom, const struct channel *channel)
{
    observe(&(struct observer){behaviour, atom, channel->fields, true},
            atom->condition != NULL ? atom->condition : atom->whole, NULL);
    /* `motor.1` gives a field's value as a word. */
    UML_EACH (const char, word, atom->path)
        UML_EACH (struct variable, field, channel->fields)
            if (g_ascii_isdigit(word[*word == '-']) && field->sort == SORT_INTEGER)
                variable_add_point(field, g_ascii_strtod(word, NULL));
}

void atoms_observe_payloads(struct behaviour *behaviour)
{
    unsigned words;
    UML_EACH (const struct atom, atom, behaviour->translation->atoms)
        UML_EACH (const struct channel, channel, behaviour->channels)
            if (channel->role == ROLE_CALL && atom->kind == ATOM_PATH)
                observe_call(behaviour, atom, channel);
            else if (atom->kind <= ATOM_TAKE && atom->condition != NULL && !atom->is_malformed &&
                     channel->message != NULL &&
                     role_passes_message(channel->role, atom->kind == ATOM_SEND) &&
                     strcmp(channel->message->name, atom->member->pdata[0]) == 0 &&
                     may_start_with(atom, atom->path, behaviour, &words))
                observe(&(struct observer){behaviour, atom, channel->fields, true}, atom->condition, NULL);
}
