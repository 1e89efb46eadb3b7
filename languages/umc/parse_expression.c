/*   expression = negation [ ("and" | "or") expression ]       one level, grouping to the right
 *   negation   = "not" negation | sum [ relation sum ]
 *   sum        = product { ("+" | "-") product }
 *   product    = factor { ("*" | "/" | "mod") factor }
 *   factor     = "-" factor | atom { "[" expression "]" | ".head" | ".tail" | ".length" } */
#include "languages/umc/parser.h"

static void emit_over(struct umc_parser *parser, enum umc_opcode opcode, uint32_t count, uint32_t start)
{
    uint32_t place = umc_emit(parser, opcode, 0, count);
    umc_code_at(parser->system, place)->span = scan_span_since(parser->scanner, start);
}

bool umc_accept_literal(struct scanner *scanner, umc_value *value)
{
    if (scan_sees_number(scanner)) {
        struct span span = scan_next_span(scanner);
        int64_t number = 0;
        if (scan_number(scanner, "a number", &number) && number > UMC_LARGEST_INTEGER)
            scan_fail(scanner, span, "use a number of at most 18 digits", "this number is too large");
        *value = umc_integer(number);
        return true;
    }
    static const char *const words[] = {"false", "true", "null"};
    static const umc_value values[] = {UMC_FALSE, UMC_TRUE, UMC_NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (scan_accept_any_case(scanner, words[i])) {
            *value = values[i];
            return true;
        }
    }
    return false;
}

bool umc_find_variable(const struct umc_parser *parser, const char *name, struct umc_instruction *load)
{
    if (parser->locals == NULL)
        return false;
    uint32_t slot = parser->locals->len, cell = umc_find_cell(parser->class, name);
    while (slot > 0 && parser->locals->pdata[slot - 1] != name)
        slot--;
    if (slot > 0)
        *load = (struct umc_instruction){.opcode = UMC_OP_LOCAL, .operand = slot - 1};
    else if (cell != UMC_NONE)
        *load = (struct umc_instruction){.opcode = UMC_OP_CELL, .operand = cell};
    return slot > 0 || cell != UMC_NONE;
}

static void parse_named(struct umc_parser *parser)
{
    uint32_t start = parser->scanner->at;
    const char *name = umc_parse_name(parser, "a value");
    struct umc_instruction load;
    bool asks_emptiness = g_ascii_strcasecmp(name, "emptyqueue") == 0;
    if (umc_find_variable(parser, name, &load)) {
        parser->caller_uses += load.opcode == UMC_OP_LOCAL && load.operand == 0;
        umc_emit(parser, load.opcode, load.operand, 0);
    } else if (asks_emptiness || g_ascii_strcasecmp(name, "queuesize") == 0) {
        umc_emit(parser, UMC_OP_QUEUE_SIZE, 0, 0);
        if (asks_emptiness)
            umc_emit(parser, UMC_OP_NOT, 0, 0);
    } else {
        emit_over(parser, UMC_OP_NAME, 0, start);
        struct umc_instruction *use = umc_code_at(parser->system, parser->system->code->len - 1);
        use->name = name;
        /* For the link: what it stands for if no object has this name, and where else to look for a slip. */
        use->operand =
            parser->locals == NULL ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(parser->aliases, name));
        use->count = parser->locals == NULL ? UMC_NONE : parser->system->classes->len - 1;
    }
}

static void parse_vector(struct umc_parser *parser, uint32_t start)
{
    uint32_t count = 0;
    for (bool more = true; more && !scan_sees(parser->scanner, "]"); count++) {
        umc_parse_expression(parser);
        more = scan_accept(parser->scanner, ",");
    }
    scan_expect(parser->scanner, "]");
    emit_over(parser, UMC_OP_VECTOR, count, start);
}

static void parse_atom(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    umc_value literal = 0;
    if (scan_accept(scanner, "(")) {
        umc_parse_expression(parser);
        scan_expect(scanner, ")");
    } else if (scan_accept(scanner, "[")) {
        parse_vector(parser, start);
    } else if (umc_accept_literal(scanner, &literal)) {
        umc_emit_constant(parser, literal);
    } else if (scan_accept_any_case(scanner, "self") || scan_accept_any_case(scanner, "this")) {
        umc_emit(parser, UMC_OP_SELF, 0, 0);
    } else {
        parse_named(parser);
    }
}

/* `o.head(1)` sends an event of that name. So does `o.head` as a whole action; see parse_action.c. */
static bool accept_vector_function(struct umc_parser *parser)
{
    static const char *const names[] = {"head", "tail", "length"};
    struct scanner after = *parser->scanner;
    if (!scan_accept(&after, "."))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (scan_accept_any_case(&after, names[i]) && !scan_sees(&after, "(")) {
            *parser->scanner = after;
            umc_emit(parser, UMC_OP_HEAD + i, 0, 0);
            return true;
        }
    }
    return false;
}

static void parse_factor(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    if (!scan_enter(scanner))
        return;
    if (scan_accept(scanner, "-")) {
        umc_emit_constant(parser, UMC_ZERO);
        parse_factor(parser);
        emit_over(parser, UMC_OP_SUBTRACT, 0, start);
    } else {
        parse_atom(parser);
        do {
            while (scan_accept(scanner, "[")) {
                umc_parse_expression(parser);
                scan_expect(scanner, "]");
                umc_emit(parser, UMC_OP_INDEX, 0, 0);
            }
        } while (accept_vector_function(parser));
    }
    scan_leave(scanner);
}

static void parse_product(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    parse_factor(parser);
    while (!scan_sees(scanner, "/=")) {
        enum umc_opcode opcode = scan_accept(scanner, "*")     ? UMC_OP_MULTIPLY
                                 : scan_accept(scanner, "/")   ? UMC_OP_DIVIDE
                                 : scan_accept(scanner, "mod") ? UMC_OP_MODULO
                                                               : UMC_OP_END;
        if (opcode == UMC_OP_END)
            return;
        parse_factor(parser);
        emit_over(parser, opcode, 0, start);
    }
}

static void parse_sum(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    parse_product(parser);
    while (scan_sees(scanner, "+") || (scan_sees(scanner, "-") && !scan_sees(scanner, "->"))) {
        enum umc_opcode opcode = scan_sees(scanner, "+") ? UMC_OP_ADD : UMC_OP_SUBTRACT;
        scan_skip(scanner);
        parse_product(parser);
        emit_over(parser, opcode, 0, start);
    }
}

static void parse_negation(struct umc_parser *parser)
{
    size_t negations = 0;
    while (scan_accept(parser->scanner, "not") || scan_accept(parser->scanner, "!"))
        negations++;
    parse_sum(parser);
    enum relation relation = RELATION_EQUAL;
    if (relation_accept(parser->scanner, &relation)) {
        parse_sum(parser);
        umc_emit(parser, UMC_OP_COMPARE, relation, 0);
    }
    for (; negations > 0; negations--)
        umc_emit(parser, UMC_OP_NOT, 0, 0);
}

static bool accept_and(struct scanner *scanner)
{
    return scan_accept(scanner, "and") || scan_accept(scanner, "&&") || scan_accept(scanner, "&");
}

static bool accept_or(struct scanner *scanner)
{
    return scan_accept(scanner, "or") || scan_accept(scanner, "||") || scan_accept(scanner, "|");
}

/* What follows the first operand of an expression. Since the operators group to the right, an operand that
 * decides its own operator decides the whole. */
static void parse_connectives(struct umc_parser *parser, bool after_and)
{
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (;;) {
        struct span span = scan_next_span(parser->scanner);
        bool is_and = accept_and(parser->scanner);
        if (!is_and && !accept_or(parser->scanner))
            break;
        if (after_and && !is_and)
            umc_warn(parser, span, "add parentheses to say which is meant",
                     "`a and b or c` is read as `a and (b or c)`");
        after_and = is_and;
        uint32_t jump = umc_emit(parser, is_and ? UMC_OP_AND : UMC_OP_OR, 0, 0);
        g_array_append_val(jumps, jump);
        parse_negation(parser);
    }
    for (size_t i = 0; i < jumps->len; i++)
        umc_land(parser, g_array_index(jumps, uint32_t, i));
    if (jumps->len > 0)
        umc_emit(parser, UMC_OP_TRUTH, 0, 0);
}

void umc_parse_expression(struct umc_parser *parser)
{
    parse_negation(parser);
    parse_connectives(parser, false);
}

void umc_parse_guard(struct umc_parser *parser, GArray *conjuncts)
{
    for (bool more = true; more;) {
        g_array_append_val(conjuncts, parser->system->code->len);
        parse_negation(parser);
        more = accept_and(parser->scanner);
        if (!more)
            parse_connectives(parser, conjuncts->len > 1);
        umc_emit(parser, UMC_OP_END, 0, 0);
    }
}

uint32_t umc_parse_initial_value(struct umc_parser *parser)
{
    uint32_t place = parser->system->code->len;
    umc_parse_expression(parser);
    umc_emit(parser, UMC_OP_END, 0, 0);
    return place;
}
