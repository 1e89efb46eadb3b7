#include "languages/kandisti/uctl/parser.h"

void *uctl_keep(struct uctl_parser *parser, void *block)
{
    g_ptr_array_add(parser->syntax->blocks, block);
    return block;
}

bool uctl_accept_not(struct scanner *scanner)
{
    return scan_accept_any_case(scanner, "not") || scan_accept(scanner, "~");
}

bool uctl_accept_and(struct scanner *scanner)
{
    return scan_accept_any_case(scanner, "and") || scan_accept(scanner, "&&") || scan_accept(scanner, "&");
}

bool uctl_accept_or(struct scanner *scanner)
{
    return scan_accept_any_case(scanner, "or") || scan_accept(scanner, "||") || scan_accept(scanner, "|");
}

/* Among the variables from `innermost` outwards, up to `outside`. */
static const struct uctl_variable *find_variable(const struct uctl_variable *innermost,
                                                 const struct uctl_variable *outside, const char *name)
{
    for (const struct uctl_variable *variable = innermost; variable != outside; variable = variable->outer)
        if (g_strcmp0(variable->name, name) == 0)
            return variable;
    return NULL;
}

bool uctl_accept_variable(void *context, uint32_t *slot)
{
    struct uctl_parser *parser = context;
    uint32_t start = parser->scanner->at;
    if (!scan_accept(parser->scanner, "%"))
        return false;
    g_autofree char *name = scan_word(parser->scanner, "the name of a variable");
    const struct uctl_variable *variable = find_variable(parser->scope, NULL, name);
    if (variable == NULL && name != NULL)
        scan_fail(parser->scanner, scan_span_since(parser->scanner, start),
                  "bind it with `$` in an action before it, as in `[request($x)] AF {response(%x)} true`",
                  "nothing binds `%%%s` here", name);
    *slot = variable == NULL ? 0 : variable->slot;
    return true;
}

/* A second `$x` in one action is the same variable. `outside` is the scope before the action. */
static uint32_t bind_variable(struct uctl_parser *parser, const struct uctl_variable *outside)
{
    const char *name = uctl_keep(parser, scan_word(parser->scanner, "the name of a variable"));
    const struct uctl_variable *known = find_variable(parser->scope, outside, name);
    if (known != NULL)
        return known->slot;
    struct uctl_variable variable = {name, parser->scope == NULL ? 0 : parser->scope->slot + 1,
                                     parser->scope};
    if (variable.slot == PATTERN_MAXIMUM_VARIABLES)
        return scan_fail(parser->scanner, scan_next_span(parser->scanner),
                         "write `*` for those that are not needed", "more than %d variables are bound here",
                         PATTERN_MAXIMUM_VARIABLES);
    parser->scope = uctl_keep(parser, g_memdup2(&variable, sizeof variable));
    return variable.slot;
}

const struct uctl_action *uctl_action_new(struct uctl_parser *parser, enum uctl_action_kind kind,
                                          const struct uctl_action *left, const struct uctl_action *right)
{
    struct uctl_action *action = uctl_keep(parser, g_new(struct uctl_action, 1));
    *action = (struct uctl_action){.kind = kind, .left = left, .right = right};
    action->uses = (left == NULL ? 0 : left->uses) | (right == NULL ? 0 : right->uses);
    action->binds = (left == NULL ? 0 : left->binds) | (right == NULL ? 0 : right->binds);
    return action;
}

static const struct uctl_action *new_label(struct uctl_parser *parser, const struct uctl_action *label,
                                           const struct pattern *patterns)
{
    struct uctl_action *copy = uctl_keep(parser, g_malloc(sizeof *copy + label->count * sizeof *patterns));
    *copy = *label;
    memcpy(copy->patterns, patterns, label->count * sizeof *patterns);
    return copy;
}

const struct uctl_action *uctl_action_mandatory(struct uctl_parser *parser, const struct uctl_action *action)
{
    struct pattern name = {.kind = PATTERN_LITERAL, .literal = datum_name(parser->syntax->labels, "may")};
    const struct uctl_action *may =
        new_label(parser, &(struct uctl_action){.kind = UCTL_FITS, .count = 1}, &name);
    return uctl_action_new(parser, UCTL_BOTH, action, uctl_action_new(parser, UCTL_NOT, may, NULL));
}

static struct pattern parse_pattern(struct uctl_parser *parser, const struct uctl_variable *outside,
                                    struct uctl_action *label)
{
    struct pattern pattern = {.kind = PATTERN_VARIABLE};
    if (scan_accept(parser->scanner, "*")) {
        pattern.kind = PATTERN_ANY;
    } else if (scan_accept(parser->scanner, "$")) {
        pattern.variable = bind_variable(parser, outside);
        label->binds |= UINT64_C(1) << pattern.variable;
    } else if (uctl_accept_variable(parser, &pattern.variable)) {
        label->uses |= UINT64_C(1) << pattern.variable;
    } else {
        pattern.kind = PATTERN_LITERAL;
        pattern.literal = literal_parse(parser->scanner, parser->syntax->labels);
    }
    return pattern;
}

/* A misspelt label fits nothing, which makes `AG [label] false` true. */
static void warn_if_foreign(struct uctl_parser *parser)
{
    const struct source *model = parser->syntax->model;
    struct span span = scan_next_span(parser->scanner);
    if (model == NULL || !scan_sees_name(parser->scanner) || scan_sees(parser->scanner, "may"))
        return;
    g_autofree char *name = span_text(span);
    if (!scan_finds_word(model, span))
        diagnostic_hint(
            diagnostics_warning(parser->scanner->diagnostics, span, "the model has no label `%s`", name),
            "check the spelling, capitals included");
}

static struct pattern parse_head(struct uctl_parser *parser, const struct uctl_variable *outside,
                                 struct uctl_action *label)
{
    struct scanner *scanner = parser->scanner;
    struct span first = scan_next_span(scanner);
    char sign = scan_accept(scanner, "!") ? '!' : scan_accept(scanner, "?") ? '?' : 0;
    if (sign != 0 && !parser->syntax->of_families)
        scan_fail(scanner, first, "write `not` for a negation", "only labels of FMC and VMC start with `%c`",
                  sign);
    warn_if_foreign(parser);
    if (sign != 0)
        return (struct pattern){.kind = PATTERN_LITERAL,
                                .literal = signed_name_parse(scanner, parser->syntax->labels, sign)};
    if (!scan_sees_name(scanner) && !scan_sees(scanner, "*") && !scan_sees(scanner, "$") &&
        !scan_sees(scanner, "%"))
        scan_expected(scanner, "an action", "write a label such as `request(1)`, or `true` for any step");
    return parse_pattern(parser, outside, label);
}

static const struct uctl_action *parse_label(struct uctl_parser *parser, const struct uctl_variable *outside)
{
    struct uctl_action label = {.kind = UCTL_FITS};
    g_autoptr(GArray) patterns = g_array_new(false, false, sizeof(struct pattern));
    struct pattern pattern = parse_head(parser, outside, &label);
    g_array_append_val(patterns, pattern);
    label.has_list = scan_accept(parser->scanner, "(");
    if (label.has_list && !scan_accept(parser->scanner, ")")) {
        do {
            pattern = parse_pattern(parser, outside, &label);
            g_array_append_val(patterns, pattern);
        } while (scan_accept(parser->scanner, ","));
        scan_expect(parser->scanner, ")");
    }
    label.count = patterns->len;
    return new_label(parser, &label, (const struct pattern *)patterns->data);
}

static const struct uctl_action *binding_nothing(struct uctl_parser *parser, const struct uctl_action *action,
                                                 uint32_t start, const char *where)
{
    if (action->binds != 0)
        scan_fail(parser->scanner, scan_span_since(parser->scanner, start),
                  "write `*` for any value, or `%x` for one that was bound before", "`$` cannot bind %s",
                  where);
    return action;
}

static const struct uctl_action *parse_junction(struct uctl_parser *parser,
                                                const struct uctl_variable *outside);

static const struct uctl_action *parse_unit(struct uctl_parser *parser, const struct uctl_variable *outside)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    if (scan_accept_any_case(scanner, "true"))
        return uctl_action_new(parser, UCTL_ANY_STEP, NULL, NULL);
    if (scan_accept_any_case(scanner, "false"))
        return uctl_action_new(parser, UCTL_NOT, uctl_action_new(parser, UCTL_ANY_STEP, NULL, NULL), NULL);
    if (scan_accept(scanner, "tau"))
        return uctl_action_new(parser, UCTL_SILENT, NULL, NULL);
    if (uctl_accept_not(scanner) && scan_enter(scanner)) {
        const struct uctl_action *operand = parse_unit(parser, outside);
        scan_leave(scanner);
        return binding_nothing(parser, uctl_action_new(parser, UCTL_NOT, operand, NULL), start,
                               "under `not`");
    }
    if (scan_accept(scanner, "(") && scan_enter(scanner)) {
        const struct uctl_action *inner = parse_junction(parser, outside);
        scan_leave(scanner);
        scan_expect(scanner, ")");
        return inner;
    }
    return parse_label(parser, outside);
}

static const struct uctl_action *parse_junction(struct uctl_parser *parser,
                                                const struct uctl_variable *outside)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    const struct uctl_action *left = parse_unit(parser, outside);
    bool both = uctl_accept_and(scanner);
    if (!(both || uctl_accept_or(scanner)) || !scan_enter(scanner))
        return left;
    const struct uctl_action *action =
        uctl_action_new(parser, both ? UCTL_BOTH : UCTL_EITHER, left, parse_junction(parser, outside));
    scan_leave(scanner);
    return both ? action : binding_nothing(parser, action, start, "under `or`");
}

const struct uctl_action *uctl_parse_action(struct uctl_parser *parser)
{
    return parse_junction(parser, parser->scope);
}

const struct uctl_action *uctl_parse_state_label(struct uctl_parser *parser)
{
    uint32_t start = parser->scanner->at;
    return binding_nothing(parser, parse_label(parser, parser->scope), start, "in the label of a state");
}
