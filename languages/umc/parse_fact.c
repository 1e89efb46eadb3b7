#include "languages/umc/facts.h"
#include "languages/umc/parser.h"

static void free_term(void *pointer)
{
    struct umc_term *term = pointer;
    if (term != NULL)
        g_ptr_array_unref(term->parts);
    g_free(term);
}

static void clear_fact(void *pointer)
{
    struct umc_fact *fact = pointer;
    free_term(fact->left);
    free_term(fact->right);
}

void umc_state_rule_free(struct umc_state_rule *rule)
{
    g_array_unref(rule->facts);
    g_free(rule->label);
    g_free(rule);
}

/* Takes `part`, which may be NULL. */
static struct umc_term *new_term(enum umc_term_kind kind, uint32_t number, struct umc_term *part)
{
    struct umc_term *term = g_new(struct umc_term, 1);
    *term =
        (struct umc_term){.kind = kind, .number = number, .parts = g_ptr_array_new_with_free_func(free_term)};
    if (part != NULL)
        g_ptr_array_add(term->parts, part);
    return term;
}

static struct umc_term *constant_term(umc_value constant)
{
    struct umc_term *term = new_term(UMC_TERM_CONSTANT, 0, NULL);
    term->constant = constant;
    return term;
}

static const struct umc_object *only_active_object(const struct umc_system *system)
{
    const struct umc_object *only = NULL;
    for (guint i = 0; i < system->objects->len; i++) {
        if (umc_is_active(umc_object_at(system, i)) && only != NULL)
            return NULL;
        only = umc_is_active(umc_object_at(system, i)) ? umc_object_at(system, i) : only;
    }
    return only;
}

/* Takes `object.` if it comes next. Otherwise it is the only active object, or NULL. */
static const struct umc_object *accept_object(struct umc_parser *parser, bool *is_written)
{
    struct scanner *scanner = parser->scanner, before = *scanner;
    uint32_t number = scan_sees_name(scanner)
                          ? umc_find_object(parser->system, umc_parse_name(parser, "an object"))
                          : UMC_NONE;
    *is_written = number != UMC_NONE && scan_accept(scanner, ".");
    if (*is_written)
        return umc_object_at(parser->system, number);
    *scanner = before;
    return only_active_object(parser->system);
}

static void fail_without_object(struct umc_parser *parser, struct span span, const char *name)
{
    umc_fail_unknown(parser->scanner, span, "object", name, parser->system->objects_by_name,
                     "put the object first, as in `o.x` or `inState(o.s)`");
}

static struct umc_term *parse_named(struct umc_parser *parser)
{
    bool is_written = false;
    const struct umc_object *object = accept_object(parser, &is_written);
    struct span span = scan_next_span(parser->scanner);
    const char *name = umc_parse_name(parser, "an attribute or a value");
    uint32_t cell = object == NULL ? UMC_NONE : umc_find_cell(object->class, name),
             named = umc_find_object(parser->system, name);
    if (cell != UMC_NONE)
        return new_term(UMC_TERM_CELL, object->first_cell + cell, NULL);
    if (object != NULL && g_ascii_strcasecmp(name, "queuesize") == 0)
        return new_term(UMC_TERM_LENGTH, 0,
                        new_term(UMC_TERM_CELL, object->first_cell + UMC_CELL_QUEUE, NULL));
    if (!is_written && g_ascii_strcasecmp(name, "maxqueuesize") == 0)
        return new_term(UMC_TERM_LONGEST_QUEUE, 0, NULL);
    if (object != NULL && (is_written || (named == UMC_NONE && !scan_sees(parser->scanner, "."))))
        umc_fail_unknown(parser->scanner, span, "attribute", name, object->class->cells,
                         "declare it after `Vars` in the object's class");
    else if (named == UMC_NONE)
        fail_without_object(parser, span, name);
    return constant_term(umc_object(named));
}

static struct umc_term *parse_term(struct umc_parser *parser, GPtrArray *variables, bool may_bind);

static struct umc_term *parse_variable(struct umc_parser *parser, GPtrArray *variables, bool may_bind)
{
    uint32_t start = parser->scanner->at, bound = variables->len;
    struct pattern pattern;
    if (pattern_parse(parser->scanner, parser->system->labels, variables, &pattern) &&
        (pattern.kind != PATTERN_VARIABLE || (pattern.variable >= bound && !may_bind)))
        scan_fail(parser->scanner, scan_span_since(parser->scanner, start),
                  "bind it first, as in `o.x = $v and ...`", "this has no value yet");
    return new_term(UMC_TERM_VARIABLE, pattern.variable, NULL);
}

static struct umc_term *parse_atom(struct umc_parser *parser, GPtrArray *variables, bool may_bind)
{
    struct scanner *scanner = parser->scanner;
    umc_value literal = UMC_ZERO;
    if (scan_sees(scanner, "$"))
        return parse_variable(parser, variables, may_bind);
    if (scan_accept(scanner, "[")) {
        struct umc_term *vector = new_term(UMC_TERM_VECTOR, 0, NULL);
        for (bool more = true; more && !scan_sees(scanner, "]"); more = scan_accept(scanner, ","))
            g_ptr_array_add(vector->parts, parse_term(parser, variables, false));
        scan_expect(scanner, "]");
        return vector;
    }
    bool is_negative = !scan_sees(scanner, "->") && scan_accept(scanner, "-");
    if (is_negative && !scan_sees_number(scanner))
        scan_expected(scanner, "a number", NULL);
    if (!umc_accept_literal(scanner, &literal))
        return parse_named(parser);
    return constant_term(is_negative ? umc_integer(-umc_integer_of(literal)) : literal);
}

static struct umc_term *parse_term(struct umc_parser *parser, GPtrArray *variables, bool may_bind)
{
    struct scanner *scanner = parser->scanner;
    if (!scan_enter(scanner))
        return constant_term(UMC_ZERO);
    struct umc_term *term = parse_atom(parser, variables, may_bind);
    if (term->kind == UMC_TERM_CELL && scan_sees(scanner, "["))
        term = new_term(UMC_TERM_INDEX, 0, term);
    while (term->kind == UMC_TERM_INDEX && scan_accept(scanner, "[")) {
        g_ptr_array_add(term->parts, parse_term(parser, variables, false));
        scan_expect(scanner, "]");
    }
    if ((term->kind == UMC_TERM_CELL || term->kind == UMC_TERM_INDEX) && scan_accept(scanner, ".") &&
        (scan_accept_any_case(scanner, "length") || scan_expect(scanner, "length")))
        term = new_term(UMC_TERM_LENGTH, 0, term);
    scan_leave(scanner);
    return term;
}

static void parse_in_state(struct umc_parser *parser, struct umc_fact *fact)
{
    struct scanner *scanner = parser->scanner;
    bool is_written = false;
    scan_expect(scanner, "(");
    *fact = (struct umc_fact){.kind = UMC_FACT_IN_STATE, .object = accept_object(parser, &is_written)};
    struct span span;
    g_autoptr(GPtrArray) path = umc_parse_path(parser, &span);
    if (fact->object == NULL) {
        fail_without_object(parser, span, path->pdata[0]);
    } else if ((fact->state = umc_find_state(parser, fact->object->class, path, path->len, span)) == NULL) {
        g_autofree char *name = span_text(span);
        umc_fail_unknown(scanner, span, "state", name, fact->object->class->states_by_name,
                         "name a state of the object's class");
    }
    scan_expect(scanner, ")");
}

static void parse_comparison(struct umc_parser *parser, GPtrArray *variables, struct umc_fact *fact)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at, bound = variables->len;
    fact->left = parse_term(parser, variables, true);
    if (!relation_accept(scanner, &fact->relation))
        scan_expected(scanner, "a comparison", "write, say, `o.x > 0` or `o.x = $v`");
    bool binds_left = variables->len > bound;
    /* The other side may not use the variable that it gives a value to. */
    char *unbound = binds_left ? g_ptr_array_steal_index(variables, bound) : NULL;
    fact->right = parse_term(parser, variables, !binds_left);
    if (binds_left)
        g_ptr_array_add(variables, unbound);
    if (variables->len == bound)
        return;
    if (fact->relation != RELATION_EQUAL)
        scan_fail(scanner, scan_span_since(scanner, start), "bind it first, as in `o.x = $v and $v > 0`",
                  "only `=` gives a variable its value");
    if (binds_left)
        *fact = (struct umc_fact){.left = fact->right, .right = fact->left};
    fact->kind = UMC_FACT_BINDING;
}

void umc_parse_state_rule(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func(g_free);
    struct umc_state_rule *rule = g_new0(struct umc_state_rule, 1);
    g_ptr_array_add(parser->system->state_rules, rule);
    rule->facts = g_array_new(FALSE, FALSE, sizeof(struct umc_fact));
    g_array_set_clear_func(rule->facts, clear_fact);
    do {
        struct umc_fact fact = {0};
        if (scan_accept_any_case(scanner, "inState"))
            parse_in_state(parser, &fact);
        else if (scan_accept_any_case(scanner, "final"))
            fact.kind = UMC_FACT_FINAL;
        else
            parse_comparison(parser, variables, &fact);
        g_array_append_val(rule->facts, fact);
    } while (scan_accept(scanner, "and") || scan_accept(scanner, "&&") || scan_accept(scanner, "&"));
    rule->variable_count = variables->len;
    if (scan_expect(scanner, "->"))
        rule->label = label_template_parse(scanner, parser->system->labels, variables);
}
