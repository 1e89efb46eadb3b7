/* Characters, and arrays of them. Only ASCII is followed, on which all locales and both kinds of char agree.
 */
#include <string.h>

#include "umlrt-import/lower/operand.h"

bool characters_are(const struct operand *operand)
{
    if (operand->kind != OPERAND_ARRAY || operand->members->len == 0)
        return false;
    const struct uml_type *type = ((const struct operand *)operand->members->pdata[0])->type;
    return type != NULL && type->kind == UML_TYPE_INTEGER && type->maximum <= UINT8_MAX;
}

struct operand *characters_of(struct builder *builder, const struct operand *text)
{
    const struct term *value = operand_value(builder, text);
    if (value->kind != TERM_CONSTANT || value->sort != SORT_STRING || value->value < 0)
        return NULL;
    const char *content = builder->translation->strings->pdata[value->value];
    if (!g_str_is_ascii(content))
        return NULL;
    struct operand *list = operand_new(builder, (struct operand){.kind = OPERAND_ARRAY, .name = "a string"});
    do
        g_ptr_array_add(list->members, operand_of(builder, term_integer(builder->pool, *content)));
    while (*content++ != '\0');
    return list;
}

static struct term *character_at(struct builder *builder, const struct operand *array, unsigned place)
{
    return operand_value(builder, array->members->pdata[place]);
}

struct operand *characters_length(struct builder *builder, const struct operand *text, const char *name)
{
    struct uml_pool *pool = builder->pool;
    struct term *length = operand_value(builder, text);
    if (characters_are(text)) {
        length = term_integer(pool, text->members->len);
        for (unsigned i = text->members->len; i-- > 0;)
            length = term_conditional(pool, character_at(builder, text, i), length, term_integer(pool, i));
    } else if (length->sort == SORT_STRING) {
        length = term_text_part(pool, builder->translation->strings, length, NULL);
    } else {
        length = term_unknown(pool, SORT_INTEGER, name);
    }
    struct operand *result = operand_of(builder, length);
    result->type = uml_type_named(builder->translation->model, "size_t");
    return result;
}

struct term *characters_equal(struct builder *builder, const struct operand *left,
                              const struct operand *right)
{
    struct uml_pool *pool = builder->pool;
    left = characters_are(left) ? left : characters_of(builder, left);
    right = characters_are(right) ? right : characters_of(builder, right);
    if (left == NULL || right == NULL)
        return NULL;
    struct term *equal = term_boolean(pool, false);
    for (unsigned i = MIN(left->members->len, right->members->len); i-- > 0;) {
        struct term *first = character_at(builder, left, i), *second = character_at(builder, right, i);
        struct term *ends = term_not(pool, first->kind == TERM_CONSTANT ? first : second);
        equal = term_operation(pool, ACTION_AND, term_operation(pool, ACTION_EQUAL, first, second),
                               term_operation(pool, ACTION_OR, ends, equal));
    }
    return equal;
}

bool characters_copy(struct builder *builder, const struct operand *target, const struct operand *text)
{
    const struct operand *list = characters_are(target) ? characters_of(builder, text) : NULL;
    if (list == NULL)
        return false;
    build_requirement(builder, term_boolean(builder->pool, list->members->len <= target->members->len),
                      pool_format(builder->pool, "an index lies outside '%s'", target->name));
    for (unsigned i = 0; i < MIN(list->members->len, target->members->len); i++)
        operand_store(builder, target->members->pdata[i], list->members->pdata[i]);
    return true;
}

/* `spans` has the first and the last character of each. */
static struct term *is_in(struct uml_pool *pool, struct term *character, const char *spans)
{
    struct term *holds = term_boolean(pool, false);
    for (; *spans != '\0'; spans += 2)
        holds = term_operation(pool, ACTION_OR, holds, term_within(pool, character, spans[0], spans[1]));
    return holds;
}

struct operand *characters_call(struct builder *builder, const char *name, const struct operand *character)
{
    static const char *const classes[][2] = {
        {"isdigit", "09"},     {"isxdigit", "09AFaf"},  {"isupper", "AZ"},
        {"islower", "az"},     {"isalpha", "AZaz"},     {"isalnum", "09AZaz"},
        {"isspace", "\t\r  "}, {"isblank", "\t\t  "},   {"isprint", " ~"},
        {"isgraph", "!~"},     {"ispunct", "!/:@[`{~"}, {"iscntrl", "\x01\x1f\x7f\x7f"}};
    struct uml_pool *pool = builder->pool;
    struct term *value = term_convert(pool, operand_value(builder, character), SORT_INTEGER);
    bool raises = strcmp(name, "toupper") == 0;
    if (raises || strcmp(name, "tolower") == 0)
        return operand_of(builder,
                          term_conditional(pool, is_in(pool, value, raises ? "az" : "AZ"),
                                           term_with(pool, value, ACTION_ADD, raises ? 'A' - 'a' : 'a' - 'A'),
                                           value));
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (strcmp(name, classes[i][0]) != 0)
            continue;
        struct term *holds = is_in(pool, value, classes[i][1]);
        if (strcmp(name, "iscntrl") == 0)
            holds = term_operation(pool, ACTION_OR, holds, term_not(pool, value));
        return operand_of(
            builder,
            term_conditional(pool, term_not(pool, holds), term_integer(pool, 0),
                             term_nonzero(pool, pool_format(pool, "the number that %s() yields", name))));
    }
    return NULL;
}
