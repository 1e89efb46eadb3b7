/* Definitions are macros, so there is no syntax tree: a definition is skimmed once for its syntax, and read
 * again at each use. */
#include "languages/cmc/parser.h"

#include "languages/cmc/reading.h"

static void clear_definition(void *pointer)
{
    struct cows_definition *definition = pointer;
    g_ptr_array_unref(definition->parameters);
    g_free(definition);
}

static void parse_definition(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct span span = scan_next_span(scanner);
    if (!scan_sees_name(scanner))
        scan_expected(scanner, "a definition or `in`", "a file is `let A = ... B = ... in A | B end`");
    char *name = scan_name(scanner, "a definition");
    if (name == NULL)
        return;
    if (g_hash_table_contains(reader->definitions, name))
        scan_fail(scanner, span, "rename one of them", "'%s' is defined twice", name);
    struct cows_definition *definition = g_new0(struct cows_definition, 1);
    definition->parameters = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(reader->definitions, name, definition);
    if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            span = scan_next_span(scanner);
            char *parameter = scan_name(scanner, "a parameter");
            if (parameter == NULL)
                return;
            if (g_ptr_array_find_with_equal_func(definition->parameters, parameter, g_str_equal, NULL))
                scan_fail(scanner, span, "give each its own name", "'%s' is a parameter twice", parameter);
            g_ptr_array_add(definition->parameters, parameter);
        } while (cows_list_goes_on(reader, definition->parameters->len));
        scan_expect(scanner, ")");
    }
    if (!scan_accept(scanner, "="))
        scan_expected(scanner, "`=`", "a definition is `Name = service`; services side by side need a `|`");
    definition->start = scanner->at;
    cows_read_service(reader);
    definition->length = scanner->at - definition->start;
    g_array_set_size(reader->tokens, 0);
}

static void parse_rules(struct scanner *scanner, struct cows_program *program)
{
    scan_expect(scanner, "{");
    while (!scanner->failed && !scan_accept(scanner, "}")) {
        bool is_action = scan_accept(scanner, "Action");
        if (!is_action && !scan_accept(scanner, "State"))
            scan_expected(scanner, "`Action`, `State` or `}`",
                          "a rule is, say, `Action request<$x> -> asks($x)`");
        scan_accept(scanner, ":");
        rules_parse(is_action ? program->action_rules : program->state_rules, scanner,
                    is_action ? RULE_OF_COMMUNICATIONS : RULE_OF_ACTIVITIES);
        scan_accept(scanner, ";");
        program->has_rules = true;
    }
}

bool cows_parse(struct cows_program *program, const struct source *source, struct labels *labels,
                struct diagnostics *diagnostics)
{
    *program = (struct cows_program){source,
                                     labels,
                                     g_array_new(false, false, sizeof(struct cows_token)),
                                     rules_new(labels),
                                     rules_new(labels),
                                     {{COWS_NAME, datum_name(labels, "false")->serial, 0},
                                      {COWS_NAME, datum_name(labels, "true")->serial, 0}},
                                     false};
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clear_definition);
    struct cows_reader reader = {.scanner = scanner_start(source, SCAN_SLASH_COMMENTS, diagnostics),
                                 .labels = labels,
                                 .tokens = program->tokens,
                                 .definitions = definitions,
                                 .skims = true};
    struct scanner *scanner = &reader.scanner;
    if (source->length > COWS_MAXIMUM_BYTES)
        scan_fail(scanner, scan_next_span(scanner), "use definitions for what repeats",
                  "the file is larger than %d MiB", COWS_MAXIMUM_BYTES >> 20);
    if (!scan_accept(scanner, "let"))
        scan_expected(scanner, "`let`", "a file is `let A = ... B = ... in A | B end`");
    while (!scanner->failed && !scan_accept(scanner, "in"))
        parse_definition(&reader);

    reader.skims = false;
    g_array_set_size(reader.tokens, 1);
    cows_read_service(&reader);
    g_array_index(reader.tokens, struct cows_token, 0) =
        (struct cows_token){COWS_BLOCK, 0, reader.tokens->len};
    if (!scan_accept(scanner, "end"))
        scan_expected(scanner, "`end`",
                      "services side by side need a `|`, and an invoke has no continuation");
    if (scan_accept(scanner, "Abstractions"))
        parse_rules(scanner, program);
    if (!scan_at_end(scanner))
        scan_expected(scanner, "`Abstractions` or the end of the file",
                      "give formulas after the file's name");
    return !scanner->failed;
}

void cows_program_clear(struct cows_program *program)
{
    g_array_unref(program->tokens);
    rules_free(program->action_rules);
    rules_free(program->state_rules);
}
