#include "languages/fmc/parser.h"

static void parse_feature(struct fmc_parser *parser, GArray *features)
{
    struct fmc_feature feature = {.is_negated = scan_accept(&parser->scanner, "~")};
    feature.channel = fmc_parse_channel(parser);
    if (scan_sees(&parser->scanner, "("))
        scan_fail(&parser->scanner, scan_next_span(&parser->scanner), "write the channel's name alone",
                  "a constraint takes no arguments");
    g_array_append_val(features, feature);
}

/* The rest of `a ALT b ALT ...` or `a OR b OR ...`. False if neither word comes next. */
static bool parse_list(struct fmc_parser *parser, struct fmc_constraint *constraint, GArray *features)
{
    bool is_exclusive = scan_accept_any_case(&parser->scanner, "ALT");
    if (!is_exclusive && !scan_accept_any_case(&parser->scanner, "OR"))
        return false;
    constraint->kind = is_exclusive ? FMC_EXACTLY_ONE : FMC_AT_LEAST_ONE;
    do
        parse_feature(parser, features);
    while (scan_accept_any_case(&parser->scanner, is_exclusive ? "ALT" : "OR"));
    return true;
}

static void parse_requirement(struct fmc_parser *parser, struct fmc_constraint *constraint, GArray *features)
{
    *constraint = (struct fmc_constraint){.kind = FMC_AT_LEAST_ONE, .is_conditional = true};
    bool has_list = scan_accept(&parser->scanner, "(");
    parse_feature(parser, features);
    if (has_list) {
        parse_list(parser, constraint, features);
        scan_expect(&parser->scanner, ")");
    }
}

static void parse_constraint(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    GArray *features = g_array_new(false, false, sizeof(struct fmc_feature));
    struct fmc_constraint constraint = {0};
    parse_feature(parser, features);
    if (scan_accept_any_case(scanner, "REQ")) {
        parse_requirement(parser, &constraint, features);
    } else if (scan_accept_any_case(scanner, "EXC")) {
        constraint.kind = FMC_AT_MOST_ONE;
        parse_feature(parser, features);
    } else if (scan_accept_any_case(scanner, "IFF")) {
        constraint.kind = FMC_BOTH_OR_NEITHER;
        parse_feature(parser, features);
    } else if (!parse_list(parser, &constraint, features)) {
        scan_expected(scanner, "ALT, OR, EXC, REQ or IFF",
                      "write, say, `a ALT b` or `a REQ (b OR c)`; one constraint has one kind of operator");
    }
    constraint.count = features->len;
    constraint.features = fmc_keep(parser, g_array_free(features, false));
    g_array_append_val(parser->syntax->constraints, constraint);
}

void fmc_parse_constraints(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    while (!scan_at_end(scanner) && !scan_sees(scanner, "}")) {
        bool is_channel =
            g_hash_table_contains(parser->channel_numbers, "live") && scan_sees(scanner, "live");
        if (!is_channel && scan_accept_any_case(scanner, "LIVE"))
            parser->syntax->is_live = true;
        else if (!scan_accept(scanner, ";") && !scan_accept(scanner, ","))
            parse_constraint(parser);
    }
    scan_expect(scanner, "}");
}
