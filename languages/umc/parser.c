#include "languages/umc/parser.h"

const char *umc_intern(struct umc_parser *parser, const char *name)
{
    return g_string_chunk_insert_const(parser->system->names, name);
}

const char *umc_parse_name(struct umc_parser *parser, const char *what)
{
    g_autofree char *name = scan_name(parser->scanner, what);
    return umc_intern(parser, name == NULL ? "" : name);
}

uint32_t umc_event_number(struct umc_parser *parser, const char *name, uint32_t arity)
{
    g_autofree char *key = g_strdup_printf("%s/%u", name, arity);
    gpointer number = NULL;
    if (g_hash_table_lookup_extended(parser->event_numbers, key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    GArray *events = parser->system->events;
    g_hash_table_insert(parser->event_numbers, g_steal_pointer(&key), GUINT_TO_POINTER(events->len));
    struct umc_event event = {umc_intern(parser, name), arity, datum_name(parser->system->labels, name),
                              false};
    g_array_append_val(events, event);
    return events->len - 1;
}

bool umc_sees_keyword(const struct scanner *scanner, const char *word)
{
    struct span next = scan_next_span(scanner);
    const char *text = next.source->text + next.start;
    return next.end - next.start == strlen(word) && g_ascii_toupper(text[0]) == word[0] &&
           strncmp(text + 1, word + 1, strlen(word) - 1) == 0;
}

bool umc_accept_keyword(struct scanner *scanner, const char *word)
{
    if (!umc_sees_keyword(scanner, word))
        return false;
    scan_skip(scanner);
    umc_accept_colon(scanner);
    return true;
}

bool umc_accept_colon(struct scanner *scanner)
{
    return !scan_sees(scanner, ":=") && scan_accept(scanner, ":");
}

bool umc_accept_assignment(struct scanner *scanner)
{
    return scan_accept(scanner, ":=") || (!scan_sees(scanner, "==") && scan_accept(scanner, "="));
}

umc_value umc_parse_type(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    const char *name = umc_parse_name(parser, "a type");
    bool is_vector = scan_sees(scanner, "[");
    for (size_t open = 0; scan_sees(scanner, "[") || (open > 0 && !scanner->failed);) {
        if (scan_accept(scanner, "["))
            open++;
        else if (scan_expect(scanner, "]"))
            open--;
    }
    return is_vector                               ? UMC_EMPTY
           : g_ascii_strcasecmp(name, "int") == 0  ? UMC_ZERO
           : g_ascii_strcasecmp(name, "bool") == 0 ? UMC_FALSE
                                                   : UMC_NULL;
}

void umc_fail_unknown(struct scanner *scanner, struct span span, const char *what, const char *name,
                      GHashTable *known, const char *hint)
{
    guint count = 0;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, &count);
    const char *near = diagnostics_near_name(name, names, count);
    g_autofree char *question = near == NULL ? NULL : g_strdup_printf("did you mean '%s'?", near);
    scan_fail(scanner, span, near == NULL ? hint : question, "there is no %s '%s'", what, name);
}

void umc_warn(struct umc_parser *parser, struct span span, const char *hint, const char *format, ...)
{
    if (parser->scanner->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_hint(
        diagnostics_add_list(parser->scanner->diagnostics, SEVERITY_WARNING, span, format, arguments), "%s",
        hint);
    va_end(arguments);
}

uint32_t umc_emit(struct umc_parser *parser, enum umc_opcode opcode, uint32_t operand, uint32_t count)
{
    uint32_t end = parser->scanner->last_end;
    struct umc_instruction instruction = {.opcode = opcode,
                                          .operand = operand,
                                          .count = count,
                                          .span = {parser->scanner->source, end - (end > 0), end}};
    g_array_append_val(parser->system->code, instruction);
    return parser->system->code->len - 1;
}

uint32_t umc_emit_constant(struct umc_parser *parser, umc_value constant)
{
    uint32_t place = umc_emit(parser, UMC_OP_CONSTANT, 0, 0);
    umc_code_at(parser->system, place)->constant = constant;
    return place;
}

void umc_land(struct umc_parser *parser, uint32_t place)
{
    umc_code_at(parser->system, place)->operand = parser->system->code->len;
}
