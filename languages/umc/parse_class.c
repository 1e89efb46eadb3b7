/*   class = "Class" name ["with" "niceparallelism"] ["is"]
 *           ["Signals" events] ["Operations" events] ["Vars" attributes] {state} ["Transitions"] {transition}
 *           ["end" [name]]
 * Separators may be left out, so a list ends at a keyword or where a transition begins. */
#include "languages/umc/parser.h"

enum { MOST_PARAMETERS = 100 };

static bool sees_any(const struct scanner *scanner, const char *const *keywords)
{
    while (*keywords != NULL && !umc_sees_keyword(scanner, *keywords))
        keywords++;
    return *keywords != NULL;
}

bool umc_sees_file_keyword(const struct scanner *scanner)
{
    static const char *const keywords[] = {"Class", "Chart", "Objects", "Object", "Abstractions", NULL};
    return sees_any(scanner, keywords) || scan_sees(scanner, "#include");
}

/* `state` may also be an attribute. */
static bool sees_state_line(const struct scanner *scanner)
{
    if (!umc_sees_keyword(scanner, "State"))
        return false;
    struct scanner after = scan_beyond(scanner);
    if (scan_sees(scanner, "State"))
        umc_accept_colon(&after);
    return scan_sees_name(&after);
}

static bool list_goes_on(struct scanner *scanner)
{
    static const char *const keywords[] = {"Signals",  "Operations", "Vars", "Transitions",
                                           "Behavior", "Behaviour",  "End",  NULL};
    while (scan_accept(scanner, ",") || scan_accept(scanner, ";"))
        continue;
    return scan_sees_name(scanner) && !sees_any(scanner, keywords) && !umc_sees_file_keyword(scanner) &&
           !sees_state_line(scanner) && !umc_sees_transition(scanner);
}

uint32_t umc_parse_event(struct umc_parser *parser, GPtrArray *parameters)
{
    struct scanner *scanner = parser->scanner;
    struct span span = scan_next_span(scanner);
    const char *name = umc_parse_name(parser, "an event");
    if (!umc_sees_transition(scanner) && scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            g_ptr_array_add(parameters, (char *)umc_parse_name(parser, "a parameter"));
            if (umc_accept_colon(scanner))
                umc_parse_type(parser);
        } while (scan_accept(scanner, ",") || scan_accept(scanner, ";"));
        scan_expect(scanner, ")");
    }
    if (parameters->len > MOST_PARAMETERS)
        scan_fail(scanner, span, "pass a vector", "an event may have %d parameters", MOST_PARAMETERS);
    if (g_str_equal(name, "return"))
        scan_fail(scanner, span, "choose another name", "`return` is the answer to a call, and no event");
    return umc_event_number(parser, name, parameters->len);
}

static void parse_declaration(struct umc_parser *parser, bool is_operation)
{
    struct span span = scan_next_span(parser->scanner);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    uint32_t event = umc_parse_event(parser, parameters);
    bool has_result = umc_accept_colon(parser->scanner);
    if (has_result)
        umc_parse_type(parser);
    const struct umc_declaration *earlier = umc_declaration_of(parser->class, event);
    if (earlier != NULL && earlier->is_operation != is_operation)
        scan_fail(parser->scanner, span, "rename one of them", "'%s' is both a signal and an operation",
                  umc_event_at(parser->system, event)->name);
    if (earlier != NULL)
        return;
    umc_event_at(parser->system, event)->is_operation |= is_operation;
    struct umc_declaration declaration = {is_operation, has_result, g_steal_pointer(&parameters)};
    g_hash_table_insert(parser->class->declarations, GUINT_TO_POINTER(event),
                        g_memdup2(&declaration, sizeof declaration));
}

/* Two attributes have a meaning of their own, but only in the first two places. */
static void note_special_attribute(struct umc_parser *parser, const char *name, struct span span)
{
    struct umc_class *class = parser->class;
    bool is_priority = g_str_equal(name, "Priority");
    if (!is_priority && !g_str_equal(name, "RANDOMQUEUE"))
        return;
    if (class->attributes->len >= 2)
        umc_warn(parser, span, "move it up if it is meant to take effect",
                 "'%s' is an ordinary attribute unless it is declared first or second", name);
    else if (is_priority)
        class->priority_cell = umc_cell_count(class);
    else
        class->has_random_queue = true;
}

static void parse_attribute(struct umc_parser *parser)
{
    struct umc_class *class = parser->class;
    struct span span = scan_next_span(parser->scanner);
    struct umc_attribute attribute = {.name = umc_parse_name(parser, "an attribute")};
    umc_value usual = umc_accept_colon(parser->scanner) ? umc_parse_type(parser) : UMC_ZERO;
    if (umc_accept_assignment(parser->scanner)) {
        attribute.initial = umc_parse_initial_value(parser);
    } else {
        attribute.initial = umc_emit_constant(parser, usual);
        umc_emit(parser, UMC_OP_END, 0, 0);
    }
    if (umc_find_cell(class, attribute.name) != UMC_NONE) {
        umc_warn(parser, span, "delete one of them", "'%s' is declared twice, and the first counts",
                 attribute.name);
        return;
    }
    note_special_attribute(parser, attribute.name, span);
    g_hash_table_insert(class->cells, (char *)attribute.name, GUINT_TO_POINTER(umc_cell_count(class)));
    g_array_append_val(class->attributes, attribute);
}

/* False at the end of the class. */
static bool parse_section(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    bool is_operation = umc_sees_keyword(scanner, "Operations");
    if (parser->class->transitions->len > 0 &&
        (is_operation || umc_sees_keyword(scanner, "Signals") || umc_sees_keyword(scanner, "Vars")))
        return scan_fail(scanner, scan_next_span(scanner), "move it up",
                         "declarations come before the transitions");
    if (umc_accept_keyword(scanner, "Signals") || umc_accept_keyword(scanner, "Operations")) {
        while (list_goes_on(scanner))
            parse_declaration(parser, is_operation);
    } else if (umc_accept_keyword(scanner, "Vars")) {
        while (list_goes_on(scanner))
            parse_attribute(parser);
    } else if (sees_state_line(scanner)) {
        umc_accept_keyword(scanner, "State");
        umc_parse_state_line(parser);
    } else if (umc_accept_keyword(scanner, "Transitions") || umc_accept_keyword(scanner, "Behavior") ||
               umc_accept_keyword(scanner, "Behaviour") || scan_accept(scanner, ";")) {
        return true;
    } else if (umc_sees_transition(scanner)) {
        umc_parse_transition(parser);
    } else {
        return false;
    }
    return true;
}

/* A name after `end` is the class's, unless it begins the declaration of an object. */
static void parse_end(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    if (umc_sees_file_keyword(scanner) || scan_at_end(scanner))
        return;
    if (!umc_accept_keyword(scanner, "End")) {
        scan_expected(scanner, "a transition or `end`",
                      "a transition is `a -> b { trigger [guard] / actions }`");
        return;
    }
    struct scanner after = *scanner;
    scan_skip(&after);
    if (after.failed || (scan_sees_name(scanner) && !umc_sees_file_keyword(scanner) &&
                         !scan_sees(&after, ":") && !scan_sees(&after, ",")))
        *scanner = after;
}

void umc_parse_class(struct umc_parser *parser, struct umc_class *class)
{
    struct scanner *scanner = parser->scanner;
    g_autoptr(GHashTable) unplaced = parser->unplaced = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) warned_of = parser->warned_of = g_hash_table_new(NULL, NULL);
    parser->class = class;
    class->fires_in_order = scan_accept(scanner, "with") && scan_expect(scanner, "niceparallelism");
    scan_accept(scanner, "is");
    while (parse_section(parser))
        continue;
    parse_end(parser);
    umc_finish_chart(parser);
    parser->class = NULL;
}
