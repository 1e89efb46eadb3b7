/* Sequential terms. A run of prefixes or of alternatives is read in a loop, so it may be of any length. */
#include "languages/fmc/parser.h"

void *fmc_keep(struct fmc_parser *parser, void *block)
{
    g_ptr_array_add(parser->syntax->blocks, block);
    return block;
}

static uint32_t channel_named(struct fmc_parser *parser, const char *name, struct span span)
{
    void *number = NULL;
    if (name == NULL || g_str_equal(name, "tau") || g_str_equal(name, "i"))
        return FMC_TAU;
    if (g_str_equal(name, "may"))
        scan_fail(&parser->scanner, span, "write `a(may)` to make the action `a` optional",
                  "`may` is the label of optional steps, and cannot name a channel");
    if (g_hash_table_lookup_extended(parser->channel_numbers, name, NULL, &number))
        return GPOINTER_TO_UINT(number);
    GArray *channels = parser->syntax->channels;
    g_hash_table_insert(parser->channel_numbers, (void *)name, GUINT_TO_POINTER(channels->len));
    g_array_append_val(channels, ((struct fmc_channel){.name = name, .first_mention = span}));
    return channels->len - 1;
}

uint32_t fmc_parse_channel(struct fmc_parser *parser)
{
    struct span span = scan_next_span(&parser->scanner);
    return channel_named(parser, fmc_keep(parser, scan_name(&parser->scanner, "a channel")), span);
}

static const struct fmc_variable *next_variable(const struct fmc_parser *parser)
{
    const struct fmc_variable *variable = parser->scope;
    while (variable != NULL && !scan_sees(&parser->scanner, variable->name))
        variable = variable->outer;
    return variable;
}

uint32_t fmc_parse_binder(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct fmc_variable *known = next_variable(parser);
    struct fmc_variable variable = {.slot = parser->scope == NULL ? 0 : parser->scope->slot + 1,
                                    .outer = parser->scope};
    if (known != NULL)
        scan_fail(scanner, scan_next_span(scanner),
                  "choose another name, or leave out the `?` to compare with it", "`%s` is already bound",
                  known->name);
    if (variable.slot == FMC_MAXIMUM_VARIABLES)
        scan_fail(scanner, scan_next_span(scanner), "go on in another definition",
                  "more than %d variables are in scope here", FMC_MAXIMUM_VARIABLES);
    variable.name = fmc_keep(parser, scan_name(scanner, "the name of a variable"));
    if (scanner->failed)
        return 0;
    parser->scope = fmc_keep(parser, g_memdup2(&variable, sizeof variable));
    return variable.slot;
}

static bool accept_variable(void *context, uint32_t *slot)
{
    struct fmc_parser *parser = context;
    const struct fmc_variable *variable = next_variable(parser);
    if (variable == NULL)
        return false;
    if (parser->readable == NULL || variable->slot > parser->readable->slot)
        scan_fail(&parser->scanner, scan_next_span(&parser->scanner), "test it in a guard after the action",
                  "`%s` has no value until this action has happened", variable->name);
    scan_accept(&parser->scanner, variable->name);
    *slot = variable->slot;
    return true;
}

static struct arithmetic_parser arithmetic_of(struct fmc_parser *parser)
{
    return (struct arithmetic_parser){&parser->scanner, parser->labels, parser->syntax->blocks,
                                      accept_variable, parser};
}

/* Its span is that of the next symbol until it is known where it ends. */
static struct fmc_term *new_term(struct fmc_parser *parser, enum fmc_term_kind kind)
{
    struct fmc_term *term = fmc_keep(parser, g_new(struct fmc_term, 1));
    *term = (struct fmc_term){.kind = kind, .span = scan_next_span(&parser->scanner), .scope = parser->scope};
    parser->readable = parser->scope;
    return term;
}

/* Returns where something stands that only an action may have, if anything does. */
static struct span parse_arguments(struct fmc_parser *parser, struct fmc_term *term)
{
    struct scanner *scanner = &parser->scanner;
    struct span of_action = NO_SPAN;
    if (!scan_accept(scanner, "(") || scan_accept(scanner, ")"))
        return of_action;
    GArray *arguments = g_array_new(false, false, sizeof(struct fmc_argument));
    struct arithmetic_parser arithmetic = arithmetic_of(parser);
    bool is_first = true;
    do {
        struct span span = scan_next_span(scanner);
        struct fmc_argument argument = {0};
        bool is_optional = scan_accept_any_case(scanner, "may");
        if (is_optional || scan_accept_any_case(scanner, "must")) {
            if (!is_first)
                scan_fail(scanner, span, "write, say, `a(may,1)`",
                          "`may` or `must` can only be the first argument");
            term->is_optional = is_optional;
            of_action = span;
        } else if (scan_accept(scanner, "?")) {
            argument.slot = fmc_parse_binder(parser);
            g_array_append_val(arguments, argument);
            of_action = span;
        } else {
            argument.value = arithmetic_parse(&arithmetic);
            term->live |= argument.value->uses;
            g_array_append_val(arguments, argument);
        }
        is_first = false;
    } while (scan_accept(scanner, ","));
    scan_expect(scanner, ")");
    term->argument_count = arguments->len;
    term->arguments = fmc_keep(parser, g_array_free(arguments, false));
    return of_action;
}

static void make_call(struct fmc_parser *parser, struct fmc_term *term, const char *name,
                      struct span of_action)
{
    if (of_action.source != NULL)
        scan_fail(&parser->scanner, term->span, "write `.nil` after it if nothing follows",
                  "this is an action, so it needs a `.` and what comes next");
    term->kind = FMC_CALL;
    g_array_append_val(parser->calls,
                       ((struct fmc_call){term, name, parser->definition, parser->is_guarded}));
}

struct fmc_term *fmc_parse_call(struct fmc_parser *parser)
{
    struct fmc_term *term = new_term(parser, FMC_CALL);
    const char *name = fmc_keep(parser, scan_name(&parser->scanner, "the name of a process or a net"));
    make_call(parser, term, name, parse_arguments(parser, term));
    return term;
}

static void make_prefix(struct fmc_parser *parser, struct fmc_term *term, const char *name)
{
    term->channel = channel_named(parser, name, term->span);
    parser->is_guarded = true;
    struct fmc_channel *channel = fmc_channel(parser->syntax, term->channel);
    if (channel->first_use.source == NULL) {
        channel->first_use = term->span;
        channel->arity = term->argument_count;
    }
    if (term->channel != FMC_TAU && channel->arity != term->argument_count)
        scan_fail(&parser->scanner, term->span, "give a channel the same number of arguments everywhere",
                  "`%s` has %u arguments here, but %u on line %u", name, term->argument_count, channel->arity,
                  span_position(channel->first_use).line);
}

/* The two start alike. */
static struct fmc_term *parse_prefix_or_call(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct fmc_term *term = new_term(parser, FMC_PREFIX);
    term->sign = scan_accept(scanner, "!") ? FMC_SEND : scan_accept(scanner, "?") ? FMC_RECEIVE : FMC_PLAIN;
    if (!scan_sees_name(scanner))
        scan_expected(scanner, "a term", "write an action and a `.`, the name of a process, or `nil`");
    const char *name = fmc_keep(parser, scan_name(scanner, "a term"));
    struct span of_action = parse_arguments(parser, term);
    term->span = scan_span_since(scanner, term->span.start);
    if (scan_accept(scanner, ".") || scan_accept(scanner, ";"))
        make_prefix(parser, term, name);
    else
        make_call(parser, term, name, term->sign == FMC_PLAIN ? of_action : term->span);
    return term;
}

/* From the `[`. Each test is a guard of its own. */
static void parse_guards(struct fmc_parser *parser, GPtrArray *heads)
{
    struct scanner *scanner = &parser->scanner;
    struct arithmetic_parser arithmetic = arithmetic_of(parser);
    do {
        struct fmc_term *guard = new_term(parser, FMC_GUARD);
        scan_accept(scanner, "[");
        struct comparison test = comparison_parse(&arithmetic);
        guard->live = test.left->uses | test.right->uses;
        guard->test = test;
        g_ptr_array_add(heads, guard);
    } while (scan_accept(scanner, "&&") || scan_accept(scanner, "&") || scan_accept(scanner, "and"));
    scan_expect(scanner, "]");
    scan_accept(scanner, "->");
}

/* `stop.P` has an action of that name. */
static bool accept_nil(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if ((!scan_accept_any_case(&ahead, "nil") && !scan_accept(&ahead, "stop")) || scan_sees(&ahead, ".") ||
        scan_sees(&ahead, ";") || scan_sees(&ahead, "("))
        return false;
    *scanner = ahead;
    return true;
}

/* Adds the prefixes and guards to `heads`, and returns what follows them. */
static struct fmc_term *parse_heads(struct fmc_parser *parser, GPtrArray *heads)
{
    struct scanner *scanner = &parser->scanner;
    for (;;) {
        if (scan_sees(scanner, "[")) {
            parse_guards(parser, heads);
            continue;
        }
        if (scan_accept(scanner, "(") && scan_enter(scanner)) {
            struct fmc_term *inner = fmc_parse_term(parser);
            scan_leave(scanner);
            scan_expect(scanner, ")");
            return inner;
        }
        if (accept_nil(scanner))
            return new_term(parser, FMC_NIL);
        struct fmc_term *term = parse_prefix_or_call(parser);
        if (term->kind == FMC_CALL)
            return term;
        g_ptr_array_add(heads, term);
    }
}

static uint64_t slots_of(const struct fmc_variable *scope)
{
    return scope == NULL ? 0 : UINT64_MAX >> (63 - scope->slot);
}

static struct fmc_term *parse_sequence(struct fmc_parser *parser)
{
    const struct fmc_variable *scope = parser->scope;
    bool is_guarded = parser->is_guarded;
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    struct fmc_term *rest = parse_heads(parser, heads);
    for (guint i = heads->len; i-- > 0;) {
        struct fmc_term *head = heads->pdata[i];
        head->next = rest;
        head->live |= rest->live & slots_of(head->scope);
        head->span = scan_span_since(&parser->scanner, head->span.start);
        rest = head;
    }
    parser->scope = scope;
    parser->is_guarded = is_guarded;
    return rest;
}

struct fmc_term *fmc_parse_term(struct fmc_parser *parser)
{
    uint32_t start = parser->scanner.at;
    struct fmc_term *term = parse_sequence(parser);
    while (scan_accept(&parser->scanner, "+")) {
        struct fmc_term *choice = new_term(parser, FMC_CHOICE);
        choice->next = term;
        choice->other = parse_sequence(parser);
        choice->live = term->live | choice->other->live;
        choice->span = scan_span_since(&parser->scanner, start);
        term = choice;
    }
    return term;
}
