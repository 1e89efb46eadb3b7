#include "languages/kandisti/pattern.h"

bool relation_accept(struct scanner *scanner, enum relation *relation)
{
    static const struct {
        const char *text;
        enum relation relation;
    } spellings[] = {{"==", RELATION_EQUAL},    {"=", RELATION_EQUAL},    {"/=", RELATION_UNEQUAL},
                     {"!=", RELATION_UNEQUAL},  {"<=", RELATION_AT_MOST}, {"<", RELATION_LESS},
                     {">=", RELATION_AT_LEAST}, {">", RELATION_GREATER}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (scan_accept(scanner, spellings[i].text)) {
            *relation = spellings[i].relation;
            return true;
        }
    return false;
}

bool relation_holds(enum relation relation, const struct datum *left, const struct datum *right)
{
    bool ordered = left->kind == DATUM_INTEGER && right->kind == DATUM_INTEGER;
    switch (relation) {
    case RELATION_EQUAL:
        return left == right;
    case RELATION_UNEQUAL:
        return left != right;
    case RELATION_LESS:
        return ordered && left->integer < right->integer;
    case RELATION_AT_MOST:
        return left == right || (ordered && left->integer < right->integer);
    case RELATION_GREATER:
        return ordered && left->integer > right->integer;
    default:
        return left == right || (ordered && left->integer > right->integer);
    }
}

static const struct datum *parse_vector(struct scanner *scanner, struct labels *labels)
{
    if (!scan_enter(scanner))
        return NULL;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (!scan_sees(scanner, "]"))
        do
            g_ptr_array_add(items, (void *)literal_parse(scanner, labels));
        while (scan_accept(scanner, ","));
    scan_leave(scanner);
    return scan_expect(scanner, "]") ? datum_vector(labels, (const struct datum **)items->pdata, items->len)
                                     : NULL;
}

const struct datum *literal_parse(struct scanner *scanner, struct labels *labels)
{
    if (scan_accept(scanner, "["))
        return parse_vector(scanner, labels);
    if (scan_sees_name(scanner)) {
        g_autofree char *name = scan_name(scanner, "a name");
        return datum_name(labels, name);
    }
    bool negative = !scan_sees(scanner, "->") && scan_accept(scanner, "-");
    int64_t number = 0;
    if (!scan_number(scanner, negative ? "a number" : "a name or a value", &number))
        return NULL;
    return datum_integer(labels, negative ? -number : number);
}

const struct datum *signed_name_parse(struct scanner *scanner, struct labels *labels, char sign)
{
    g_autofree char *name = scan_name(scanner, "a channel");
    if (name == NULL)
        return NULL;
    g_autofree char *whole = g_strdup_printf("%c%s", sign, name);
    return datum_name(labels, whole);
}

/* A variable that is not among `known` is added to `extended`, or is an error if that is NULL. */
static bool parse_pattern(struct scanner *scanner, struct labels *labels, const GPtrArray *known,
                          GPtrArray *extended, struct pattern *pattern)
{
    uint32_t start = scanner->at;
    *pattern = (struct pattern){.kind = PATTERN_ANY};
    if (extended != NULL && scan_accept(scanner, "*"))
        return true;
    if (!scan_accept(scanner, "$")) {
        *pattern = (struct pattern){.kind = PATTERN_LITERAL, .literal = literal_parse(scanner, labels)};
        return pattern->literal != NULL;
    }
    if (scan_accept(scanner, "*")) {
        pattern->kind = PATTERN_REST;
        return true;
    }
    g_autofree char *name = scan_word(scanner, "the name of a variable");
    if (name == NULL)
        return false;
    pattern->kind = PATTERN_VARIABLE;
    if (g_ptr_array_find_with_equal_func((GPtrArray *)known, name, g_str_equal, &pattern->variable))
        return true;
    if (extended == NULL)
        return scan_fail(scanner, scan_span_since(scanner, start), "bind it before the `->`",
                         "nothing in this rule binds `$%s`", name);
    if (known->len == PATTERN_MAXIMUM_VARIABLES)
        return scan_fail(scanner, scan_span_since(scanner, start), "write `*` for those that are not needed",
                         "this rule has more than %d variables", PATTERN_MAXIMUM_VARIABLES);
    pattern->variable = known->len;
    g_ptr_array_add(extended, g_steal_pointer(&name));
    return true;
}

bool pattern_parse(struct scanner *scanner, struct labels *labels, GPtrArray *variables,
                   struct pattern *pattern)
{
    return parse_pattern(scanner, labels, variables, variables, pattern);
}

bool pattern_match(const struct pattern *pattern, const struct datum *datum, struct bindings *bindings)
{
    if (pattern->kind == PATTERN_LITERAL)
        return datum == pattern->literal;
    if (pattern->kind != PATTERN_VARIABLE)
        return true;
    const struct datum **value = &bindings->values[pattern->variable];
    if (*value == NULL)
        *value = datum;
    return datum != NULL && *value == datum;
}

struct label_template {
    size_t count;
    struct pattern items[]; /* the head, and then the arguments */
};

struct label_template *label_template_parse(struct scanner *scanner, struct labels *labels,
                                            const GPtrArray *variables)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct pattern));
    struct pattern item;
    uint32_t start = scanner->at;
    if (parse_pattern(scanner, labels, variables, NULL, &item) && item.kind == PATTERN_REST)
        scan_fail(scanner, scan_span_since(scanner, start), "write `name($*)`", "a label needs a name");
    g_array_append_val(items, item);
    if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            parse_pattern(scanner, labels, variables, NULL, &item);
            g_array_append_val(items, item);
        } while (scan_accept(scanner, ","));
        scan_expect(scanner, ")");
    }
    if (scanner->failed)
        return NULL;
    struct label_template *template = g_malloc(sizeof *template + items->len * sizeof item);
    template->count = items->len;
    memcpy(template->items, items->data, items->len * sizeof item);
    return template;
}

const struct datum *label_template_fill(const struct label_template *template, struct labels *labels,
                                        const struct bindings *bindings)
{
    g_autoptr(GPtrArray) items = g_ptr_array_sized_new(template->count);
    for (const struct pattern *item = template->items; item < template->items + template->count; item++) {
        if (item->kind == PATTERN_LITERAL)
            g_ptr_array_add(items, (void *)item->literal);
        else if (item->kind == PATTERN_VARIABLE)
            g_ptr_array_add(items, (void *)bindings->values[item->variable]);
        else
            for (size_t i = 0; i < bindings->rest_count; i++)
                g_ptr_array_add(items, (void *)bindings->rest[i]);
    }
    return datum_label(labels, items->pdata[0], (const struct datum **)items->pdata + 1, items->len - 1);
}
