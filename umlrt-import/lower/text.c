/* Strings are values. That holds of a `char *` too until it is both copied and written through, and then
 * nothing is known of any that has been copied. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"

static bool is_spelled_as_pointer(const struct uml_type *type)
{
    return type != NULL && type->kind == UML_TYPE_STRING && uml_type_is_pointer(type);
}

/* Papyrus-RT generates `char *` for UML's String. */
bool text_is_pointer(const struct builder *builder, const struct uml_type *type)
{
    return is_spelled_as_pointer(type) || (type != NULL && strcmp(type->name, "String") == 0 &&
                                           builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT);
}

bool text_may_be_written(const struct operand *operand)
{
    const struct uml_type *type = operand_shape(operand)->type;
    return operand->is_address || !is_spelled_as_pointer(type) || !g_str_has_prefix(type->name, "const ");
}

void text_note_overwritten(struct builder *builder, const struct operand *operand)
{
    const GPtrArray *variables = operand_variables(builder, operand);
    UML_EACH (struct variable, variable, variables)
        variable->is_overwritten = true;
}

void text_note_copy(struct builder *builder, const struct operand *target, const struct operand *source)
{
    const struct variable *like = operand_shape(target)->variable;
    if (like == NULL || !text_is_pointer(builder, like->type))
        return;
    const GPtrArray *read = operand_variables(builder, source), *set = operand_variables(builder, target);
    bool is_buffer = operand_value(builder, source)->sort != SORT_STRING && read->len > 0;
    if (is_buffer)
        operand_escape(builder, source);
    UML_EACH (struct variable, variable, read)
        variable->is_copied |= variable->sort == SORT_STRING;
    UML_EACH (struct variable, variable, set) {
        variable->is_copied |= read->len > 0;
        variable->is_volatile |= is_buffer;
    }
}

void text_detach(struct builder *builder, const struct operand *storage)
{
    const GPtrArray *variables = operand_variables(builder, storage);
    UML_EACH (struct variable, variable, variables)
        if (variable->sort == SORT_STRING)
            variable->type = uml_type_named(builder->translation->model, "string");
}

/* Assigning to a std::string writes to the buffer that it has lent. The first assignment is its construction.
 */
static void note_reassigned(struct builder *builder)
{
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    UML_EACH (const struct node, node, builder->built)
        if (node->kind == NODE_ASSIGN && node->variable->sort == SORT_STRING &&
            !text_is_pointer(builder, node->variable->type) && !g_hash_table_add(made, node->variable))
            node->variable->is_overwritten = true;
}

void texts_finish(struct builder *builder)
{
    note_reassigned(builder);
    bool is_any_overwritten = false;
    g_autoptr(GPtrArray) copied = g_ptr_array_new();
    UML_EACH (struct variable, variable, builder->behaviour->variables) {
        if (variable->is_copied && text_is_pointer(builder, variable->type))
            g_ptr_array_add(copied, variable);
        /* A std::string lends its buffer too, through c_str(). */
        is_any_overwritten |=
            variable->is_copied && variable->is_overwritten && variable->sort == SORT_STRING;
    }
    UML_EACH (struct variable, variable, copied)
        variable->is_volatile |= is_any_overwritten;
}

struct operand *text_character(struct builder *builder, const struct operand *text, struct term *index,
                               const char *name)
{
    struct uml_pool *pool = builder->pool;
    struct operand *character = operand_new(builder, (struct operand){.name = name, .array = text});
    struct term *string = operand_value(builder, text);
    if (index == NULL || string->sort != SORT_STRING || text->is_address)
        return character;
    const GPtrArray *strings = builder->translation->strings;
    index = build_snapshot(builder, "index", term_convert(pool, index, SORT_INTEGER));
    character->value = term_text_part(pool, strings, string, index);
    /* A `char *` may have room beyond its text, and nothing is known of what is there. */
    struct term *is_within = term_operation(
        pool, ACTION_AND, term_with(pool, index, ACTION_GREATER_EQUAL, 0),
        term_operation(pool, ACTION_LESS_EQUAL, index, term_text_part(pool, strings, string, NULL)));
    if (text_is_pointer(builder, operand_shape(text)->type) && text_may_be_written(text))
        character->value = NULL;
    else if (!is_within->has_unknown)
        build_check(builder, is_within, pool_format(pool, "an index lies outside '%s'", text->name));
    return character;
}

static struct term *is_same_text(struct builder *builder, const struct operand *left,
                                 const struct operand *right)
{
    struct uml_pool *pool = builder->pool;
    struct term *equal =
        characters_are(left) || characters_are(right) ? characters_equal(builder, left, right) : NULL;
    return equal != NULL ? equal
                         : term_operation(pool, ACTION_EQUAL,
                                          term_convert(pool, operand_value(builder, left), SORT_STRING),
                                          term_convert(pool, operand_value(builder, right), SORT_STRING));
}

struct operand *text_compare_pointers(struct builder *builder, enum action_operator operation,
                                      const struct operand *left, const struct operand *right)
{
    struct uml_pool *pool = builder->pool;
    const struct uml_type *first = operand_shape(left)->type, *second = operand_shape(right)->type;
    bool are_pointers = (first != NULL || second != NULL) &&
                        (first == NULL || text_is_pointer(builder, first)) &&
                        (second == NULL || text_is_pointer(builder, second));
    /* Java compares strings by address. */
    are_pointers |= builder->frame->is_sketch &&
                    g_ascii_strcasecmp(builder->frame->code->language, "Java") == 0 &&
                    operand_value(builder, left)->sort == SORT_STRING && (first != NULL || second != NULL);
    if (!are_pointers || (operation != ACTION_EQUAL && operation != ACTION_NOT_EQUAL))
        return NULL;
    struct term *same =
        term_operation(pool, ACTION_AND, is_same_text(builder, left, right),
                       term_unknown(pool, SORT_BOOLEAN, "whether equal texts share an address"));
    return operand_of(builder, operation == ACTION_EQUAL ? same : term_not(pool, same));
}

static struct operand *compare(struct builder *builder, const struct operand *left,
                               const struct operand *right)
{
    struct uml_pool *pool = builder->pool;
    return operand_of(builder,
                      term_conditional(pool, is_same_text(builder, left, right), term_integer(pool, 0),
                                       term_nonzero(pool, "the order of two strings")));
}

/* The text alone, which shares no buffer with what it came from. */
static struct operand *duplicate(struct builder *builder, const struct operand *text)
{
    return operand_of(builder, term_convert(builder->pool, operand_value(builder, text), SORT_STRING));
}

static void check_bytes(struct builder *builder, const struct operand *array, const struct operand *count)
{
    int64_t bytes = array->kind == OPERAND_ARRAY ? size_in_bytes(array) : 0;
    if (bytes > 0)
        build_overflow_check(builder, operand_value(builder, count), 0, bytes,
                             pool_format(builder->pool, "an index lies outside '%s'", array->name));
}

/* `memset(v, 0, sizeof v)`. Tells whether it was that. */
static bool clear_array(struct builder *builder, const GPtrArray *arguments)
{
    const struct operand *array = arguments->pdata[0];
    if (array->kind != OPERAND_ARRAY || size_in_bytes(array) == 0 ||
        !term_is(operand_value(builder, arguments->pdata[1]), 0) ||
        !term_is(operand_value(builder, arguments->pdata[2]), size_in_bytes(array)))
        return false;
    object_initialise(builder, array, NULL);
    return true;
}

struct operand *text_call(struct builder *builder, const char *name, const GPtrArray *arguments)
{
    if (arguments->len == 0)
        return NULL;
    struct operand *first = arguments->pdata[0];
    const char *text = pool_format(builder->pool, "%s()", name);
    struct operand *classified = arguments->len == 1 ? characters_call(builder, name, first) : NULL;
    if (classified != NULL)
        return classified;
    if (strcmp(name, "strdup") == 0 || (is_among(name, "string RTString") && arguments->len == 1))
        return duplicate(builder, first);
    if (strcmp(name, "strlen") == 0)
        return characters_length(builder, first, text);
    if (strcmp(name, "strcpy") == 0 && arguments->len == 2 &&
        characters_copy(builder, first, arguments->pdata[1]))
        return first;
    if (strcmp(name, "strcmp") == 0 && arguments->len == 2)
        return compare(builder, first, arguments->pdata[1]);
    if (strcmp(name, "memset") == 0 && arguments->len == 3 && clear_array(builder, arguments))
        return first;
    if (is_among(name, "memset memcpy memmove strncpy") && arguments->len == 3)
        check_bytes(builder, first, arguments->pdata[2]);
    if (is_among(name, "sprintf snprintf strftime")) {
        operand_overwrite(builder, first, text);
        return operand_opaque(builder, text);
    }
    if (!is_among(name, "strcpy strncpy strcat strncat") || arguments->len < 2)
        return NULL;
    struct term *source = build_snapshot(builder, "text", duplicate(builder, arguments->pdata[1])->value);
    operand_overwrite(builder, first, text);
    if (strcmp(name, "strcpy") == 0 && operand_value(builder, first)->sort == SORT_STRING)
        operand_store(builder, first, operand_of(builder, source));
    return first;
}

/* `at` and `substr` throw unless the position stands to the length as `comparison` says. */
static void check_position(struct builder *builder, const struct operand *text, struct term *position,
                           enum action_operator comparison)
{
    struct uml_pool *pool = builder->pool;
    if (comparison == ACTION_LESS_EQUAL && term_is(position, 0))
        return;
    struct term *length = operand_value(builder, characters_length(builder, text, text->name));
    outside_throws(builder,
                   term_operation(pool, ACTION_AND, term_with(pool, position, ACTION_GREATER_EQUAL, 0),
                                  term_operation(pool, comparison, position, length)),
                   "out_of_range");
}

struct operand *text_method(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments)
{
    struct operand *nothing = operand_of(builder, term_constant(builder->pool, SORT_STRING, 0));
    const char *text = pool_format(builder->pool, "%s.%s()", object->name, name);
    if (is_among(name, "c_str data getContents")) {
        struct operand *contents = operand_new(builder, *object);
        contents->type =
            uml_type_named(builder->translation->model, name[0] == 'd' ? "char*" : "const char*");
        return contents;
    }
    if (strcmp(name, "compare") == 0 && arguments->len == 1)
        return compare(builder, object, arguments->pdata[0]);
    if (strcmp(name, "empty") == 0)
        return operand_of(builder, is_same_text(builder, object, nothing));
    if (is_among(name, "size length"))
        return characters_length(builder, object, text);
    if (strcmp(name, "front") == 0)
        return text_character(builder, object, term_integer(builder->pool, 0), text);
    /* These take a position first, or else an iterator. */
    if ((is_among(name, "erase insert replace") && arguments->len > 0) ||
        (strcmp(name, "compare") == 0 && arguments->len > 2)) {
        const struct operand *position = arguments->pdata[0];
        if (position->kind != OPERAND_OPAQUE || position->array == NULL)
            check_position(builder, object,
                           term_convert(builder->pool, operand_value(builder, position), SORT_INTEGER),
                           ACTION_LESS_EQUAL);
    }
    if (is_among(name, "at substr") && arguments->len > 0) {
        struct term *index =
            term_convert(builder->pool, operand_value(builder, arguments->pdata[0]), SORT_INTEGER);
        check_position(builder, object, index, name[0] == 'a' ? ACTION_LESS : ACTION_LESS_EQUAL);
        if (name[0] == 'a')
            return text_character(builder, object, index, text);
    }
    if (strcmp(name, "clear") == 0)
        operand_store(builder, object, nothing);
    else if (is_among(name, "append assign push_back pop_back resize"))
        operand_overwrite(builder, object, text);
    else if (!is_among(name, "find rfind substr"))
        return NULL;
    /* Those that change the string yield it, so that calls can be chained. */
    return is_among(name, "append assign") ? object : operand_opaque(builder, text);
}
