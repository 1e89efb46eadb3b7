/* The outline of a file: definitions, abstractions and constraints. doc/reference/fmc.md has the grammar. */
#include "languages/fmc/parser.h"

static bool accept_block(struct scanner *scanner, const char *keyword)
{
    struct scanner ahead = *scanner;
    if (!scan_accept_any_case(&ahead, keyword) || !(scan_accept(&ahead, "{") || ahead.failed))
        return false;
    *scanner = ahead;
    return true;
}

static void parse_abstractions(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    while (scan_accept_any_case(scanner, "Action")) {
        scan_accept(scanner, ":");
        rules_parse(parser->syntax->rules, scanner, RULE_OF_EVENTS);
        scan_accept(scanner, ";");
    }
    if (!scan_accept(scanner, "}"))
        scan_expected(
            scanner, "`Action` or `}`",
            "write, say, `Action a($m,$x) -> request($x)`; the states of FMC and VMC have no labels");
}

static void parse_parameters(struct fmc_parser *parser, struct fmc_definition *definition)
{
    if (!scan_accept(&parser->scanner, "(") || scan_accept(&parser->scanner, ")"))
        return;
    do
        definition->parameter_count = fmc_parse_binder(parser) + 1;
    while (scan_accept(&parser->scanner, ","));
    scan_expect(&parser->scanner, ")");
}

static void declare(struct fmc_parser *parser, struct fmc_definition *definition)
{
    struct fmc_syntax *syntax = parser->syntax;
    const struct fmc_definition *earlier = g_hash_table_lookup(syntax->by_name, definition->name);
    if (earlier != NULL)
        scan_fail(&parser->scanner, definition->span, "rename one of the two, or join them with `+`",
                  "`%s` is already defined on line %u", definition->name, span_position(earlier->span).line);
    definition->number = syntax->definitions->len;
    g_ptr_array_add(syntax->definitions, definition);
    g_hash_table_insert(syntax->by_name, (void *)definition->name, definition);
}

static void parse_definition(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct fmc_definition *definition = fmc_keep(parser, g_new0(struct fmc_definition, 1));
    parser->definition = definition;
    parser->scope = NULL;
    struct scanner ahead = *scanner;
    bool is_net = scan_accept_any_case(&ahead, "net") && (scan_sees_name(&ahead) || ahead.failed);
    if (is_net)
        *scanner = ahead;
    if (!scan_sees_name(scanner))
        scan_expected(scanner, "a definition",
                      scan_sees(scanner, "/") || scan_sees(scanner, "\\") || scan_sees(scanner, "[")
                          ? "only a net has parallel parts, restriction or renaming: write `net SYS = P // Q`"
                          : "write `P = a.P` or `net SYS = P // Q`, with no `;` at the end");
    definition->span = scan_next_span(scanner);
    definition->name = fmc_keep(parser, scan_name(scanner, "a definition"));
    if (scanner->failed)
        return;
    declare(parser, definition);
    if (!is_net)
        parse_parameters(parser, definition);
    scan_expect(scanner, "=");
    if (is_net) {
        definition->net = fmc_parse_net(parser);
    } else {
        struct fmc_term *body = fmc_parse_term(parser);
        body->body_of = definition;
        definition->term = body;
    }
}

static void parse_file(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    while (!scan_at_end(scanner)) {
        if (accept_block(scanner, "Abstractions"))
            parse_abstractions(parser);
        else if (accept_block(scanner, "Constraints"))
            fmc_parse_constraints(parser);
        else
            parse_definition(parser);
    }
    if (parser->syntax->definitions->len == 0)
        scan_expected(scanner, "a definition", "write, say, `SYS = a.SYS`");
}

struct fmc_syntax *fmc_parse(const struct source *source, struct labels *labels,
                             struct diagnostics *diagnostics)
{
    struct fmc_syntax *syntax = g_new(struct fmc_syntax, 1);
    *syntax = (struct fmc_syntax){.blocks = g_ptr_array_new_with_free_func(g_free),
                                  .channels = g_array_new(false, false, sizeof(struct fmc_channel)),
                                  .definitions = g_ptr_array_new(),
                                  .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                                  .rules = rules_new(labels),
                                  .constraints = g_array_new(false, false, sizeof(struct fmc_constraint))};
    g_array_append_val(syntax->channels, ((struct fmc_channel){.name = "tau"}));
    g_autoptr(GHashTable) channel_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct fmc_call));
    g_autoptr(GPtrArray) renamings = g_ptr_array_new();
    struct fmc_parser parser = {.scanner = scanner_start(source, 0, diagnostics),
                                .labels = labels,
                                .syntax = syntax,
                                .channel_numbers = channel_numbers,
                                .calls = calls,
                                .renamings = renamings};
    parse_file(&parser);
    if (parser.scanner.failed || !fmc_resolve(&parser))
        g_clear_pointer(&syntax, fmc_syntax_free);
    return syntax;
}

void fmc_syntax_free(struct fmc_syntax *syntax)
{
    if (syntax == NULL)
        return;
    g_ptr_array_unref(syntax->blocks);
    g_array_unref(syntax->channels);
    g_ptr_array_unref(syntax->definitions);
    g_hash_table_unref(syntax->by_name);
    rules_free(syntax->rules);
    g_array_unref(syntax->constraints);
    g_free(syntax);
}
