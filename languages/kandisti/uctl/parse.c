/* Each operator is reduced as it is read. doc/reference/uctl.md has the grammar and the table of meanings. */
#include "languages/kandisti/uctl/parser.h"

struct uctl_recursion {
    const char *name;
    struct uctl *fixpoint;
    GPtrArray *occurrences;
    const struct uctl_recursion *outer;
};

/* Q[hold {along} U {last} goal]. `last` is NULL if the goal is a state. */
struct until {
    bool all, is_weak;
    struct uctl *hold, *goal;
    const struct uctl_action *along, *last;
};

static struct uctl *parse_formula(struct uctl_parser *parser);
static struct uctl *parse_unit(struct uctl_parser *parser);

static struct uctl *new_formula(struct uctl_parser *parser, struct uctl formula)
{
    return uctl_keep(parser, g_memdup2(&formula, sizeof formula));
}

static struct uctl *constant(struct uctl_parser *parser, bool value)
{
    return new_formula(parser, (struct uctl){.kind = UCTL_CONSTANT, .all = value});
}

static struct uctl *junction(struct uctl_parser *parser, bool all, struct uctl *left, struct uctl *right)
{
    if (left->kind == UCTL_CONSTANT && left->all == all && left->text.source == NULL)
        return right;
    return new_formula(parser, (struct uctl){.kind = UCTL_JUNCTION, .all = all, .operands = {left, right}});
}

static struct uctl *step(struct uctl_parser *parser, bool all, const struct uctl_action *action,
                         struct uctl *after)
{
    return new_formula(
        parser, (struct uctl){.kind = UCTL_STEP, .all = all, .actions = {action}, .operands = {after}});
}

static struct uctl *negated(struct uctl *formula)
{
    uctl_negate(formula);
    return formula;
}

static const struct uctl_action *any_step(struct uctl_parser *parser)
{
    return uctl_action_new(parser, UCTL_ANY_STEP, NULL, NULL);
}

static struct uctl * final(struct uctl_parser *parser)
{
    struct uctl *formula = step(parser, true, any_step(parser), constant(parser, false));
    formula->is_final = true;
    return formula;
}

/* Without this, a formula about every step holds in a final state, and one about some step fails there. */
static struct uctl *in_final_state(struct uctl_parser *parser, bool holds, struct uctl *steps)
{
    if (steps->all == holds)
        return steps;
    return junction(parser, !holds, holds ? final(parser) : negated(final(parser)), steps);
}

static struct uctl *reduce_until(struct uctl_parser *parser, struct until until)
{
    struct uctl *fixpoint = new_formula(parser, (struct uctl){.kind = UCTL_FIXPOINT, .all = until.is_weak});
    struct uctl *again = new_formula(parser, (struct uctl){.kind = UCTL_RECURSION, .fixpoint = fixpoint});
    struct uctl *steps = step(parser, until.all, until.along, again);
    if (until.last != NULL)
        *steps = (struct uctl){.kind = UCTL_STEP,
                               .all = until.all,
                               .actions = {until.last, until.along},
                               .operands = {until.goal, again}};
    struct uctl *going_on = junction(parser, true, until.hold, in_final_state(parser, until.is_weak, steps));
    fixpoint->operands[0] = until.last != NULL ? going_on : junction(parser, false, until.goal, going_on);
    return fixpoint;
}

/* NULL if no braces come next. */
static const struct uctl_action *parse_braces(struct uctl_parser *parser)
{
    if (!scan_accept(parser->scanner, "{"))
        return NULL;
    const struct uctl_action *action =
        scan_sees(parser->scanner, "}") ? any_step(parser) : uctl_parse_action(parser);
    scan_expect(parser->scanner, "}");
    return action;
}

static bool accept_mandatory(struct uctl_parser *parser)
{
    struct span sign = scan_next_span(parser->scanner);
    if (!scan_accept(parser->scanner, "#"))
        return false;
    return parser->syntax->of_families || scan_fail(parser->scanner, sign, "leave it out",
                                                    "`#` is for the mandatory steps of VMC's families");
}

/* A formula that is missing at the end, or at the end of a part, is `true`. */
static struct uctl *parse_operand(struct uctl_parser *parser)
{
    static const char *const ends[] = {";", ")", "]", "and", "&", "or", "|", "implies", "->"};
    bool is_missing = scan_at_end(parser->scanner);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        is_missing |= scan_sees(parser->scanner, ends[i]);
    return is_missing ? constant(parser, true) : parse_unit(parser);
}

/* From after `<` or `[`. */
static struct uctl *parse_modality(struct uctl_parser *parser, bool all)
{
    struct scanner *scanner = parser->scanner;
    const char *close = all ? "]" : ">";
    bool is_weak = scan_accept(scanner, all ? "[" : "<");
    const struct uctl_action *action =
        scan_sees(scanner, close) ? any_step(parser) : uctl_parse_action(parser);
    if (scan_expect(scanner, close) && is_weak)
        scan_expect(scanner, close);
    if (!is_weak && accept_mandatory(parser))
        action = uctl_action_mandatory(parser, action);
    struct uctl *after = parse_operand(parser);
    struct until until = {.hold = constant(parser, true),
                          .along = uctl_action_new(parser, UCTL_SILENT, NULL, NULL),
                          .last = action,
                          .goal = all ? negated(after) : after};
    struct uctl *diamond = is_weak ? reduce_until(parser, until) : step(parser, false, action, until.goal);
    return all ? negated(diamond) : diamond;
}

/* From after `E[` or `A[`. */
static struct uctl *parse_until(struct uctl_parser *parser, bool all)
{
    struct scanner *scanner = parser->scanner;
    struct until until = {.all = all, .hold = parse_formula(parser)};
    uint32_t start = scanner->at;
    until.along = parse_braces(parser);
    if (until.along == NULL)
        until.along = any_step(parser);
    if (until.along->binds != 0)
        scan_fail(scanner, scan_span_since(scanner, start), "write `*` for any value",
                  "`$` cannot bind in the first action of an until");
    until.is_weak = scan_accept(scanner, "W");
    if (!until.is_weak && !scan_accept(scanner, "U"))
        scan_expected(scanner, "`U` or `W`",
                      "an until is written `A[f {a} U {b} g]`; the actions may be left out");
    until.last = parse_braces(parser);
    until.goal =
        until.last != NULL && scan_sees(scanner, "]") ? constant(parser, true) : parse_formula(parser);
    scan_expect(scanner, "]");
    return reduce_until(parser, until);
}

/* Whether the next word is one or more of EX, AF and so on, as in AGEF. */
static bool sees_temporal(const struct scanner *scanner)
{
    struct span word = scan_next_span(scanner);
    const char *text = word.source->text;
    for (uint32_t i = word.start; i < word.end; i += 2)
        if ((text[i] != 'E' && text[i] != 'A') || i + 1 == word.end || strchr("XFGT", text[i + 1]) == NULL)
            return false;
    return word.start < word.end;
}

static struct uctl *parse_temporal(struct uctl_parser *parser)
{
    const char *text = parser->scanner->source->text + parser->scanner->at;
    bool all = text[0] == 'A';
    scan_take(parser->scanner, 2);
    struct until until = {.all = all, .is_weak = text[1] == 'G', .along = any_step(parser)};
    if (text[1] == 'G') {
        until.hold = parse_operand(parser);
        until.goal = constant(parser, false);
        return reduce_until(parser, until);
    }
    if (text[1] == 'T') {
        until.last = uctl_action_new(parser, UCTL_SILENT, NULL, NULL);
    } else {
        bool is_mandatory = accept_mandatory(parser);
        until.last = parse_braces(parser);
        if (is_mandatory)
            until.along = uctl_action_mandatory(parser, until.along);
        if (is_mandatory && until.last != NULL)
            until.last = uctl_action_mandatory(parser, until.last);
    }
    until.hold = constant(parser, true);
    until.goal = parse_operand(parser);
    if (text[1] == 'F')
        return reduce_until(parser, until);
    return in_final_state(parser, false,
                          step(parser, all, until.last != NULL ? until.last : until.along, until.goal));
}

/* From after `min` or `max`. */
static struct uctl *parse_fixpoint(struct uctl_parser *parser, bool is_greatest)
{
    g_autofree char *name = scan_name(parser->scanner, "a name for the fixpoint");
    g_autoptr(GPtrArray) occurrences = g_ptr_array_new();
    struct uctl *fixpoint = new_formula(parser, (struct uctl){.kind = UCTL_FIXPOINT, .all = is_greatest});
    struct uctl_recursion recursion = {name, fixpoint, occurrences, parser->recursions};
    scan_expect(parser->scanner, ":");
    parser->recursions = &recursion;
    fixpoint->operands[0] = parse_unit(parser);
    parser->recursions = recursion.outer;
    for (guint i = 0; i < occurrences->len; i++) {
        const struct uctl *occurrence = occurrences->pdata[i];
        if (occurrence->is_negated)
            scan_fail(parser->scanner, occurrence->text,
                      "it must stand under an even number of negations; the left of `implies` counts as one",
                      "`%s` is negated within its own fixpoint", name);
    }
    return fixpoint;
}

static struct uctl *parse_name(struct uctl_parser *parser)
{
    for (const struct uctl_recursion *around = parser->recursions; around != NULL; around = around->outer)
        if (around->name != NULL && scan_accept(parser->scanner, around->name)) {
            struct uctl *again =
                new_formula(parser, (struct uctl){.kind = UCTL_RECURSION, .fixpoint = around->fixpoint});
            g_ptr_array_add(around->occurrences, again);
            return again;
        }
    if (!scan_sees_name(parser->scanner))
        scan_expected(
            parser->scanner, "a formula",
            "write, say, `AG not FINAL` or `EF {done} true`; only EX, AX, EF and AF take an action");
    return new_formula(parser,
                       (struct uctl){.kind = UCTL_LABEL, .actions = {uctl_parse_state_label(parser)}});
}

/* A comparison may start with a name or a parenthesis too. What follows that tells. */
static bool sees_comparison(const struct scanner *scanner)
{
    if (scan_sees(scanner, "%") || scan_sees_number(scanner) ||
        (scan_sees(scanner, "-") && !scan_sees(scanner, "->")))
        return true;
    const char *text = scanner->source->text + scanner->at;
    if (scan_sees_name(scanner)) {
        text += scan_next_span(scanner).end - scanner->at;
        text += strspn(text, " \t");
        return text[0] == '=' || g_str_has_prefix(text, "/=") || g_str_has_prefix(text, "!=");
    }
    if (*text != '(' || text[1 + strspn(text + 1, "( \t")] != '%')
        return false;
    for (size_t depth = 0; *text != '\0' && (depth += (*text == '(') - (*text == ')')) > 0; text++)
        if (strchr("=<>", *text) != NULL)
            return false;
    return true;
}

static struct uctl *parse_comparison(struct uctl_parser *parser)
{
    struct arithmetic_parser arithmetic = {parser->scanner, parser->syntax->labels, parser->syntax->blocks,
                                           uctl_accept_variable, parser};
    return new_formula(parser,
                       (struct uctl){.kind = UCTL_COMPARISON, .comparison = comparison_parse(&arithmetic)});
}

/* Takes `word` only if `sees_rest` holds after it, so that it can also be a label. */
static bool accept_before(struct scanner *scanner, const char *word,
                          bool (*sees_rest)(const struct scanner *))
{
    struct scanner ahead = *scanner;
    if (!scan_accept(&ahead, word) || !(ahead.failed || sees_rest(&ahead)))
        return false;
    *scanner = ahead;
    return true;
}

static bool sees_bracket(const struct scanner *scanner)
{
    return scan_sees(scanner, "[");
}

static bool sees_binder(const struct scanner *scanner)
{
    const char *after = scanner->source->text + scan_next_span(scanner).end;
    return scan_sees_name(scanner) && after[strspn(after, " \t\r\n")] == ':';
}

static struct uctl *parse_operator(struct uctl_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    bool all = scan_sees(scanner, "[") || scan_sees(scanner, "A") || scan_sees(scanner, "max");
    if (sees_comparison(scanner))
        return parse_comparison(parser);
    if (scan_accept_any_case(scanner, "true"))
        return constant(parser, true);
    if (scan_accept_any_case(scanner, "false"))
        return constant(parser, false);
    if (scan_accept(scanner, "FINAL"))
        return final(parser);
    if (scan_accept(scanner, all ? "[" : "<"))
        return parse_modality(parser, all);
    if (accept_before(scanner, all ? "A" : "E", sees_bracket) && scan_accept(scanner, "["))
        return parse_until(parser, all);
    if (accept_before(scanner, all ? "max" : "min", sees_binder))
        return parse_fixpoint(parser, all);
    return sees_temporal(scanner) ? parse_temporal(parser) : parse_name(parser);
}

static struct uctl *as_written(struct uctl_parser *parser, uint32_t start, struct uctl *formula)
{
    formula->text = scan_span_since(parser->scanner, start);
    formula->scope = parser->scope;
    formula->is_negated = false;
    return formula;
}

static struct uctl *parse_unit(struct uctl_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    if (!scan_enter(scanner))
        return constant(parser, false);
    uint32_t start = scanner->at;
    const struct uctl_variable *scope = parser->scope;
    struct uctl *formula = NULL;
    if (uctl_accept_not(scanner)) {
        formula = negated(parse_unit(parser));
    } else if (!sees_comparison(scanner) && scan_accept(scanner, "(")) {
        formula = parse_formula(parser);
        scan_expect(scanner, ")");
    } else {
        formula = parse_operator(parser);
        parser->scope = scope;
        as_written(parser, start, formula);
    }
    scan_leave(scanner);
    return formula;
}

static struct uctl *parse_formula(struct uctl_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    struct uctl *left = parse_unit(parser);
    bool all = uctl_accept_and(scanner);
    if (!all && (scan_accept_any_case(scanner, "implies") || scan_accept(scanner, "->")))
        uctl_negate(left);
    else if (!all && !uctl_accept_or(scanner))
        return left;
    if (!scan_enter(scanner))
        return left;
    struct uctl *right = parse_formula(parser);
    scan_leave(scanner);
    return as_written(parser, start, junction(parser, all, left, right));
}

const struct uctl *uctl_parse(struct scanner *scanner, const struct uctl_syntax *syntax)
{
    struct uctl *formula = parse_formula(&(struct uctl_parser){.scanner = scanner, .syntax = syntax});
    if (scanner->failed)
        return NULL;
    uctl_analyse(formula);
    return formula;
}
