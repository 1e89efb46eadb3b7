#include <string.h>

#include "umlrt-import/write/write.h"

enum { LINE_WIDTH = 100 };

/* How tightly a form binds. */
enum level {
    LEVEL_OPEN,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_ATOM
};

struct spelling {
    struct writer *writer;
    const struct behaviour *behaviour;
    const char *const *names;
};

static const char *value_text(struct writer *writer, enum sort sort, int64_t value)
{
    if (sort == SORT_BOOLEAN)
        return value != 0 ? "true" : "false";
    return pool_format(writer->pool, value < 0 ? "(%" PRId64 ")" : "%" PRId64, value);
}

static const char *constant_text(struct writer *writer, const struct term *term)
{
    const GPtrArray *strings = writer->translation->strings;
    const char *number = value_text(writer, term->sort, term->value), *name = term->text;
    if (term->sort == SORT_STRING && term->value >= 0 && term->value < strings->len)
        name = pool_format(writer->pool, "text %s",
                           term->value == 0 ? "empty" : (const char *)strings->pdata[term->value]);
    if (name == NULL || writer->is_finished)
        return number;
    bool is_new;
    name = identifier_for(writer, pool_format(writer->pool, "%s = %s", name, number), name, &is_new);
    if (is_new)
        g_string_append_printf(writer->definitions, "%s = %s\n", name, number);
    return name;
}

static const char *table_text(const struct spelling *spelling, const struct term *term)
{
    struct writer *writer = spelling->writer;
    GString *key = g_string_new(spelling->behaviour->name);
    for (unsigned i = 0; i < term->table_length; i++)
        g_string_append_printf(key, " %d:%" PRId64, term->sort, term->table[i]);
    bool is_new;
    ((struct behaviour *)spelling->behaviour)->differs_by_instance = true;
    const char *name =
        identifier_for(writer, pool_finish(writer->pool, key),
                       pool_format(writer->pool, "%s %s", spelling->behaviour->name, term->text), &is_new);
    for (unsigned i = 0; is_new && i < term->table_length; i++)
        g_string_append_printf(writer->definitions, "%s(%s) = %s\n", name,
                               behaviour_actor(spelling->behaviour, i)->self,
                               value_text(writer, term->sort, term->table[i]));
    return pool_format(writer->pool, "%s(self)", name);
}

static const char *spell(const struct spelling *spelling, const struct term *term, enum level context);

static const char *spell_call(const struct spelling *spelling, const struct term *term)
{
    static const struct {
        enum action_operator operation;
        enum helper helper;
        const char *form;
    } calls[] = {{ACTION_DIVIDE, HELPER_QUOTIENT, "quot"},
                 {ACTION_REMAINDER, HELPER_QUOTIENT, "rem"},
                 {ACTION_BIT_AND, HELPER_BITS, "bit_and"},
                 {ACTION_BIT_OR, HELPER_BITS, "bit_or"},
                 {ACTION_BIT_XOR, HELPER_BITS, "bit_xor"}};
    struct writer *writer = spelling->writer;
    if (term->operation == ACTION_SHIFT_LEFT || term->operation == ACTION_SHIFT_RIGHT) {
        writer->helpers |= HELPER_SHIFT;
        return pool_format(writer->pool, "(%s %c power(%s))", spell(spelling, term->left, LEVEL_PRODUCT),
                           term->operation == ACTION_SHIFT_LEFT ? '*' : '/',
                           spell(spelling, term->right, LEVEL_OPEN));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (calls[i].operation == term->operation &&
            (calls[i].helper != HELPER_QUOTIENT || term->has_negative || writer->is_finished)) {
            writer->helpers |= calls[i].helper;
            const char *left = spell(spelling, term->left, LEVEL_OPEN);
            return pool_format(writer->pool, "%s(%s, %s)", calls[i].form, left,
                               spell(spelling, term->right, LEVEL_OPEN));
        }
    return NULL;
}

static const char *spell_binary(const struct spelling *spelling, const struct term *term, enum level *level)
{
    const char *call = spell_call(spelling, term);
    if (call != NULL)
        return call;
    *level = term->operation == ACTION_OR    ? LEVEL_OR
             : term->operation == ACTION_AND ? LEVEL_AND
             : term_is_comparison(term)      ? LEVEL_COMPARISON
             : term->operation >= ACTION_ADD ? LEVEL_SUM
                                             : LEVEL_PRODUCT;
    const char *left = spell(spelling, term->left, *level + (*level == LEVEL_COMPARISON));
    return pool_format(spelling->writer->pool, "%s %s %s", left,
                       *level == LEVEL_OR    ? "or"
                       : *level == LEVEL_AND ? "and"
                                             : action_operator_text(term->operation),
                       spell(spelling, term->right, *level + 1));
}

static const char *spell(const struct spelling *spelling, const struct term *term, enum level context)
{
    struct uml_pool *pool = spelling->writer->pool;
    enum level level = LEVEL_ATOM;
    const char *text;
    if (term->kind == TERM_VARIABLE) {
        text = spelling->names[term->variable->position];
    } else if (term->kind == TERM_INSTANCE) {
        text = table_text(spelling, term);
    } else if (term->kind == TERM_BINARY) {
        text = spell_binary(spelling, term, &level);
    } else if (term->kind == TERM_NOT) {
        level = LEVEL_NOT;
        text = pool_format(pool, "not %s", spell(spelling, term->left, LEVEL_ATOM));
    } else if (term->kind == TERM_CONVERSION) {
        level = LEVEL_OPEN;
        text = pool_format(pool, "if %s then 1 else 0", spell(spelling, term->left, LEVEL_OR));
    } else if (term->kind == TERM_CONDITIONAL) {
        const char *condition = spell(spelling, term->condition, LEVEL_OR),
                   *yes = spell(spelling, term->left, LEVEL_OR);
        level = LEVEL_OPEN;
        text = pool_format(pool, "if %s then %s else %s", condition, yes,
                           spell(spelling, term->right, LEVEL_OPEN));
    } else {
        text = constant_text(spelling->writer, term);
    }
    return level < context ? pool_format(pool, "(%s)", text) : text;
}

const char *term_text(struct writer *writer, const struct behaviour *behaviour, const struct term *term,
                      const char *const *names, bool is_operand)
{
    return spell(&(struct spelling){writer, behaviour, names}, term, is_operand ? LEVEL_ATOM : LEVEL_OPEN);
}

const char *domain_text(struct writer *writer, const struct variable *field)
{
    const struct values *values = &field->values;
    if (field->sort == SORT_BOOLEAN && values_size(values) != 1)
        return values_is_empty(values) ? "diff(Bool, Bool)" : "Bool";
    if (values_is_empty(values))
        return "{1..0}";
    if (values_size(values) > 2 &&
        values_size(values) == (uint64_t)(values_high(values) - values_low(values) + 1))
        return pool_format(writer->pool, "{%s..%s}", value_text(writer, SORT_INTEGER, values_low(values)),
                           value_text(writer, SORT_INTEGER, values_high(values)));
    GString *text = g_string_new("{");
    for (unsigned i = 0; i < values->count; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "",
                               value_text(writer, field->sort, values->items[i]));
    g_string_append_c(text, '}');
    return pool_finish(writer->pool, text);
}

const char *prefix_text(struct writer *writer, const struct actor *actor, const struct channel *channel,
                        int index)
{
    const char *text = actor->self != NULL
                           ? pool_format(writer->pool, "%s.%s", channel->identifier, actor->self)
                           : channel->identifier;
    return index >= 0 && channel_has_index(channel) ? pool_format(writer->pool, "%s.%d", text, index) : text;
}

const char *endpoint_text(struct writer *writer, const struct endpoint *endpoint)
{
    return prefix_text(writer, endpoint->actor, endpoint->channel, (int)endpoint->index);
}

static const char *list_text(struct writer *writer, const char *open, const GPtrArray *items,
                             const char *close, bool one_a_line)
{
    GString *text = g_string_new(open);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t line = 0;
    UML_EACH (char, item, items) {
        if (!g_hash_table_add(seen, item))
            continue;
        bool is_first = g_hash_table_size(seen) == 1;
        bool breaks = !writer->is_finished &&
                      (one_a_line || (!is_first && text->len - line + strlen(item) > LINE_WIDTH - 10));
        g_string_append(text, is_first ? "" : breaks ? "," : ", ");
        if (breaks) {
            line = text->len;
            g_string_append(text, "\n    ");
        }
        g_string_append(text, item);
    }
    g_string_append(text, close);
    return pool_finish(writer->pool, text);
}

const char *closure_text(struct writer *writer, const GPtrArray *prefixes)
{
    return prefixes->len == 0 ? "{}" : list_text(writer, "{| ", prefixes, " |}", false);
}

const char *union_text(struct writer *writer, const GPtrArray *sets)
{
    return sets->len == 0   ? "{}"
           : sets->len == 1 ? sets->pdata[0]
                            : list_text(writer, "Union({", sets, "})", true);
}

const char *sequence_text(struct writer *writer, const GPtrArray *items)
{
    return list_text(writer, "<", items, ">", false);
}

const char **field_names(struct writer *writer, const struct channel *channel)
{
    const char **names = pool_array(writer->pool, const char *, channel->fields->len);
    for (unsigned i = 0; i < channel->fields->len; i++)
        names[i] = pool_format(writer->pool, "x%u", i);
    return names;
}

static bool is_open_field(const struct channel *channel, const struct variable *field)
{
    return field->is_relevant && !(field->position == 0 && channel_has_index(channel));
}

const char *pattern_text(struct writer *writer, const struct endpoint *endpoint, const char *const *names)
{
    GString *text = g_string_new(endpoint_text(writer, endpoint));
    UML_EACH (const struct variable, field, endpoint->channel->fields)
        if (is_open_field(endpoint->channel, field))
            g_string_append_printf(text, ".%s", names[field->position]);
    return pool_finish(writer->pool, text);
}

const char *generators_text(struct writer *writer, const struct channel *channel, const char *condition)
{
    GString *text = g_string_new(NULL);
    UML_EACH (const struct variable, field, channel->fields)
        if (is_open_field(channel, field))
            g_string_append_printf(text, "%s x%u <- %s", text->len == 0 ? " |" : ",", field->position,
                                   domain_text(writer, field));
    if (condition != NULL)
        g_string_append_printf(text, "%s %s", text->len == 0 ? " |" : ",", condition);
    return pool_finish(writer->pool, text);
}

const char **delivered_names(struct writer *writer, const struct channel *from, const struct channel *to)
{
    const char **sent = field_names(writer, from), **names = field_names(writer, to);
    for (unsigned i = 0; i < to->fields->len; i++) {
        const struct variable *source = channel_source_field(from, to, i);
        names[i] = source != NULL ? sent[source->position] : NULL;
    }
    return names;
}
