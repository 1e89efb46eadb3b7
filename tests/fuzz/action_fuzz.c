/* Parses any text as declarations, as a body and as an expression, and writes out every expression found. */
#include "umlrt-import/action/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_out(const struct action_expression *expression, void *unused G_GNUC_UNUSED)
{
    g_free(action_expression_text(expression));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    g_autofree char *text = g_utf8_make_valid(size > 0 ? (const char *)data : "", (gssize)size);
    struct source *source = source_from_text("fuzz.cpp", text);
    struct action_code code = {.text = text, .language = "C++", .span = source_whole(source)};
    struct diagnostics *diagnostics = diagnostics_new();
    struct action_parser *parser = action_parser_new();
    const struct action_statement *body = action_parse_body(parser, &code, diagnostics);
    g_assert((body == NULL) == (diagnostics_error_count(diagnostics) > 0));
    action_visit(body, write_out, NULL);
    action_visit(action_parse_declarations(parser, &code), write_out, NULL);
    action_visit_expression(action_parse_expression(parser, &code, diagnostics), write_out, NULL);
    action_parser_free(parser);
    diagnostics_free(diagnostics);
    source_free(source);
    return 0;
}
