#include "languages/kandisti/rules.h"

struct test {
    struct pattern left, right;
    enum relation relation;
};

struct rule {
    struct pattern source, target, name;
    bool of_whole_step;
    char direction;
    GArray *arguments; /* of struct pattern, or NULL without a list */
    GArray *tests;
    struct label_template *label;
};

struct rules {
    struct labels *labels;
    GArray *items;
};

struct rule_parser {
    struct scanner *scanner;
    struct labels *labels;
    GPtrArray *variables;
    struct rule *rule;
};

static void clear_rule(void *pointer)
{
    struct rule *rule = pointer;
    g_clear_pointer(&rule->arguments, g_array_unref);
    g_array_unref(rule->tests);
    g_free(rule->label);
}

struct rules *rules_new(struct labels *labels)
{
    struct rules *rules = g_new(struct rules, 1);
    *rules = (struct rules){labels, g_array_new(false, false, sizeof(struct rule))};
    g_array_set_clear_func(rules->items, clear_rule);
    return rules;
}

void rules_free(struct rules *rules)
{
    if (rules != NULL)
        g_array_unref(rules->items);
    g_free(rules);
}

static bool sees_end_of_head(const struct scanner *scanner)
{
    return scan_sees(scanner, "->") || scan_sees(scanner, "and");
}

static struct pattern parse_name(struct rule_parser *parser)
{
    struct pattern name = {.kind = PATTERN_ANY};
    char sign = scan_accept(parser->scanner, "!") ? '!' : scan_accept(parser->scanner, "?") ? '?' : 0;
    if (sign != 0)
        name = (struct pattern){.kind = PATTERN_LITERAL,
                                .literal = signed_name_parse(parser->scanner, parser->labels, sign)};
    else if (!sees_end_of_head(parser->scanner))
        pattern_parse(parser->scanner, parser->labels, parser->variables, &name);
    if (name.kind == PATTERN_REST)
        name.kind = PATTERN_ANY;
    return name;
}

static void parse_arguments(struct rule_parser *parser, const char *open, const char *close)
{
    struct scanner *scanner = parser->scanner;
    if (!scan_accept(scanner, open))
        return;
    parser->rule->arguments = g_array_new(false, false, sizeof(struct pattern));
    if (scan_accept(scanner, close))
        return;
    do {
        struct pattern argument;
        uint32_t start = scanner->at;
        pattern_parse(scanner, parser->labels, parser->variables, &argument);
        if (argument.kind == PATTERN_REST && scan_sees(scanner, ","))
            scan_fail(scanner, scan_span_since(scanner, start), "write `*` or `$x` for one argument",
                      "`$*` stands for the rest, so it must come last");
        g_array_append_val(parser->rule->arguments, argument);
    } while (scan_accept(scanner, ","));
    scan_expect(scanner, close);
}

static void parse_head(struct rule_parser *parser, enum rule_syntax syntax)
{
    struct scanner *scanner = parser->scanner;
    struct rule *rule = parser->rule;
    rule->of_whole_step = syntax == RULE_OF_EVENTS && sees_end_of_head(scanner);
    rule->name = parse_name(parser);
    if (syntax == RULE_OF_EVENTS && scan_accept(scanner, ":")) {
        rule->source = rule->name;
        rule->of_whole_step = sees_end_of_head(scanner);
        rule->name = parse_name(parser);
    }
    if (scan_accept(scanner, ".")) {
        rule->target = rule->name;
        rule->name = parse_name(parser);
    }
    if (syntax == RULE_OF_ACTIVITIES) {
        rule->direction = scan_accept(scanner, "!") ? '!' : '?';
        if (rule->direction == '?' && !scan_accept(scanner, "?"))
            scan_expected(scanner, "`?` or `!`",
                          "write `operation?` for a receive, `operation!` for an invoke");
    }
    parse_arguments(parser, syntax == RULE_OF_EVENTS ? "(" : "<", syntax == RULE_OF_EVENTS ? ")" : ">");
}

static struct pattern parse_operand(struct rule_parser *parser)
{
    struct pattern operand;
    uint32_t start = parser->scanner->at, bound = parser->variables->len;
    if (pattern_parse(parser->scanner, parser->labels, parser->variables, &operand) &&
        operand.kind != PATTERN_LITERAL && (operand.kind != PATTERN_VARIABLE || operand.variable >= bound))
        scan_fail(parser->scanner, scan_span_since(parser->scanner, start),
                  "compare values, or variables that the rule has bound", "this has no value to compare");
    return operand;
}

bool rules_parse(struct rules *rules, struct scanner *scanner, enum rule_syntax syntax)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func(g_free);
    struct rule rule = {.tests = g_array_new(false, false, sizeof(struct test))};
    struct rule_parser parser = {scanner, rules->labels, variables, &rule};
    parse_head(&parser, syntax);
    while (scan_accept(scanner, "and")) {
        struct test test = {.left = parse_operand(&parser)};
        if (!relation_accept(scanner, &test.relation))
            scan_expected(scanner, "a comparison", "write, say, `and $x > 0`");
        test.right = parse_operand(&parser);
        g_array_append_val(rule.tests, test);
    }
    if (scan_expect(scanner, "->"))
        rule.label = label_template_parse(scanner, rules->labels, variables);
    if (rule.label == NULL)
        clear_rule(&rule);
    else
        g_array_append_val(rules->items, rule);
    return !scanner->failed;
}

size_t rules_count(const struct rules *rules)
{
    return rules->items->len;
}

bool rules_mention(const struct rules *rules, const struct datum *name)
{
    for (guint i = 0; i < rules->items->len; i++)
        if (g_array_index(rules->items, struct rule, i).name.literal == name)
            return true;
    return false;
}

/* Binds `$*` to the arguments from `first` on. False, with nothing bound, if one of them is open. */
static bool bind_rest(const struct happening *happening, size_t first, struct bindings *bindings)
{
    for (size_t i = first; i < happening->count; i++)
        if (happening->arguments[i] == NULL)
            return false;
    bindings->rest_count = happening->count - first;
    bindings->rest = bindings->rest_count == 0 ? NULL : happening->arguments + first;
    return true;
}

/* On the right of a rule, `$*` stands for the arguments that its left leaves unnamed, however it does so. */
static bool arguments_fit(const GArray *list, const struct happening *happening, struct bindings *bindings)
{
    if (list == NULL) {
        bind_rest(happening, 0, bindings);
        return true;
    }
    const struct pattern *patterns = (const struct pattern *)list->data;
    enum pattern_kind last = list->len == 0 ? PATTERN_LITERAL : patterns[list->len - 1].kind;
    size_t fixed = list->len - (last == PATTERN_ANY || last == PATTERN_REST);
    bool takes_rest = fixed < list->len || (happening->first_suffices && list->len == 1);
    if (takes_rest ? happening->count < fixed : happening->count != fixed)
        return false;
    for (size_t i = 0; i < fixed; i++)
        if (!pattern_match(&patterns[i], happening->arguments[i], bindings))
            return false;
    return bind_rest(happening, fixed, bindings) || last != PATTERN_REST;
}

static const struct datum *value_of(const struct pattern *operand, const struct bindings *bindings)
{
    return operand->kind == PATTERN_LITERAL ? operand->literal : bindings->values[operand->variable];
}

static bool tests_hold(const GArray *tests, const struct bindings *bindings)
{
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = &g_array_index(tests, struct test, i);
        if (!relation_holds(test->relation, value_of(&test->left, bindings),
                            value_of(&test->right, bindings)))
            return false;
    }
    return true;
}

void rules_apply(const struct rules *rules, const struct happening *happening, GPtrArray *found)
{
    for (guint i = 0; i < rules->items->len; i++) {
        const struct rule *rule = &g_array_index(rules->items, struct rule, i);
        if (rule->of_whole_step != (happening->name == NULL) || rule->direction != happening->direction ||
            (rule->name.kind == PATTERN_LITERAL ? rule->name.literal != happening->name
                                                : happening->only_by_name))
            continue;
        struct bindings bindings = {0};
        if (pattern_match(&rule->source, happening->source, &bindings) &&
            pattern_match(&rule->target, happening->target, &bindings) &&
            pattern_match(&rule->name, happening->name, &bindings) &&
            arguments_fit(rule->arguments, happening, &bindings) && tests_hold(rule->tests, &bindings))
            g_ptr_array_add(found, (void *)label_template_fill(rule->label, rules->labels, &bindings));
    }
}
