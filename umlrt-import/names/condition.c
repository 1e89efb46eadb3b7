#include <string.h>

#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/flow/points.h"
#include "umlrt-import/lower/operand.h"
#include "umlrt-import/names/names.h"
#include "umlrt-import/settings/atom.h"

static struct term *fail(struct condition *condition, const char *message, const char *hint)
{
    if (!condition->has_failed) {
        struct diagnostic *error =
            diagnostics_error(condition->diagnostics, condition->atom->written->span, "%s", message);
        if (hint != NULL)
            diagnostic_hint(error, "%s", hint);
    }
    condition->has_failed = true;
    return term_integer(condition->writer->pool, 0);
}

static struct variable *find_field(const struct channel *channel, const char *name, bool is_whole)
{
    struct variable *found = NULL;
    UML_EACH (struct variable, field, channel->fields)
        if (strcmp(field->name, name) == 0)
            return field;
    UML_EACH (struct variable, field, channel->fields)
        if (!is_whole && atom_names_field(name, field) && strchr(name, '[') == strrchr(name, '[') &&
            (strchr(field->name, '[') == NULL || strchr(name, '[') != NULL)) {
            if (found != NULL)
                return NULL;
            found = field;
        }
    return found;
}

static struct variable *find_attribute(struct condition *condition, const GPtrArray *path)
{
    struct translation *translation = condition->writer->translation;
    UML_EACH (const struct actor, actor, translation->actors) {
        unsigned words;
        if (!atom_starts_with(condition->atom, path, actor->instance, false, &words) ||
            (words > 0 && strcmp(words_join(translation->pool, path, 0, words), actor->instance->path) != 0))
            continue;
        const struct channel *channel = behaviour_find_channel(actor->behaviour, ROLE_PUBLISH, "");
        struct variable *field =
            find_field(channel, words_join(translation->pool, path, words, path->len), true);
        if (field == NULL)
            continue;
        if (condition->actor != NULL && condition->actor != actor)
            fail(condition, "one comparison speaks of the attributes of two instances",
                 "compare each with a value: forall v : {0..3} . (a.x == v -> b.y == v)");
        condition->actor = actor;
        condition->channel = channel;
        return field;
    }
    return NULL;
}

/* `Off`, `Mode::Off` or `Mode.Off`; a path that merely ends like a literal is none. */
static struct term *literal_term(struct translation *translation, const GPtrArray *path)
{
    const char *last = path->pdata[path->len - 1];
    if (path->len == 1)
        return lookup_literal(translation, last);
    UML_EACH (const struct uml_type, type, translation->model->enumerations)
        if (strcmp(type->name, path->pdata[path->len - 2]) == 0)
            return lookup_literal(translation, pool_format(translation->pool, "%s::%s", type->name, last));
    return NULL;
}

static struct term *path_term(struct condition *condition, const GPtrArray *path)
{
    struct uml_pool *pool = condition->writer->pool;
    const char *name = words_join(pool, path, 0, path->len);
    struct variable *field = condition->is_about_attributes ? find_attribute(condition, path)
                                                            : find_field(condition->channel, name, false);
    if (field != NULL && (field->is_unknown || !field->is_observed))
        return fail(
            condition, pool_format(pool, "the value of '%s' is not known to the model", name),
            pool_format(
                pool,
                "compare it with plain numbers only, or bound it: model { range %s.%s%s%s : LOW..HIGH }",
                behaviour_selector(field->behaviour),
                condition->is_about_attributes ? "" : condition->channel->subject,
                condition->is_about_attributes ? "" : ".", field->name));
    if (field != NULL)
        return term_variable(pool, field);
    struct term *literal = literal_term(condition->writer->translation, path);
    if (literal != NULL)
        return literal;
    if (condition->unknown_name == NULL)
        condition->unknown_name = name;
    return term_integer(pool, 0);
}

static bool is_split(const struct term *term)
{
    const struct variable *field = term->variable;
    return field != NULL && (field->sort == SORT_REAL || (field->is_split && field->class->stands_for_many));
}

static struct term *translate(struct condition *condition, const struct action_expression *expression);

static struct term *exact(struct condition *condition, struct term *term)
{
    if (!is_split(term))
        return term;
    return fail(condition,
                pool_format(condition->writer->pool, "'%s' is known only as far as it compares with numbers",
                            term->variable->name),
                "compare it with a number that is written in the atom itself");
}

static struct term *binary_term(struct condition *condition, const struct action_expression *expression)
{
    struct uml_pool *pool = condition->writer->pool;
    struct term *sides[] = {translate(condition, expression->left), translate(condition, expression->right)};
    bool compares = expression->operator>= ACTION_LESS && expression->operator<= ACTION_NOT_EQUAL;
    for (size_t i = 0; i < 2; i++) {
        const struct term *other = sides[1 - i];
        if (!compares || !is_split(sides[i]) || other->kind != TERM_CONSTANT)
            continue;
        int64_t region = variable_region(sides[i]->variable, other->real);
        if (region % 2 == 0)
            continue;
        if (sides[i]->sort == SORT_REAL)
            sides[1 - i] = term_constant(pool, SORT_REAL, region);
        return compare_regions(pool, expression->operator, sides[0], sides[1]);
    }
    return term_operation(pool, expression->operator, exact(condition, sides[0]), exact(condition, sides[1]));
}

static struct term *translate(struct condition *condition, const struct action_expression *expression)
{
    struct translation *translation = condition->writer->translation;
    struct uml_pool *pool = translation->pool;
    const GPtrArray *path = atom_operand_path(translation, expression);
    if (path != NULL)
        return path_term(condition, path);
    if (expression->kind == ACTION_INTEGER && expression->name == NULL)
        return term_integer(pool, expression->value);
    if (expression->kind == ACTION_REAL && expression->name == NULL)
        return term_real(pool, expression->real);
    if (expression->kind == ACTION_BOOLEAN)
        return term_boolean(pool, expression->value != 0);
    if (expression->kind == ACTION_STRING)
        return term_constant(pool, SORT_STRING, translation_string(translation, expression->name));
    if (expression->kind == ACTION_BINARY && expression->operator!= ACTION_COMMA)
        return binary_term(condition, expression);
    if (expression->operator== ACTION_NOT)
        return term_not(pool, exact(condition, translate(condition, expression->left)));
    if (expression->operator== ACTION_NEGATE)
        return term_operation(pool, ACTION_SUBTRACT, term_integer(pool, 0),
                              exact(condition, translate(condition, expression->left)));
    condition->unknown_name = pool_keep(pool, action_expression_text(expression));
    return term_integer(pool, 0);
}

static const char *field_list(struct condition *condition)
{
    GString *text = g_string_new(
        condition->channel->fields->len > 0 ? "it carries:" : "it carries nothing that a condition can test");
    UML_EACH (const struct variable, field, condition->channel->fields)
        g_string_append_printf(text, " %s", field->name);
    return pool_finish(condition->writer->pool, text);
}

struct term *condition_term(struct condition *condition, const struct action_expression *expression)
{
    struct uml_pool *pool = condition->writer->pool;
    struct term *term = term_convert(pool, exact(condition, translate(condition, expression)), SORT_BOOLEAN);
    if (condition->channel == NULL)
        return term;
    if (condition->unknown_name != NULL)
        return fail(
            condition,
            pool_format(pool, "'%s' is no %s, constant or literal", condition->unknown_name,
                        condition->is_about_attributes ? "attribute" : "single parameter of the message"),
            condition->is_about_attributes ? NULL : field_list(condition));
    return term->has_unknown ? fail(condition, "this condition mixes values of different kinds", NULL) : term;
}
