/*   action = place ":=" value | name "++" | name "--" | name ":" type [":=" value] | [target "."] call
 *          | "return" [expression] | "exit" | "if" ... | "while" ... | "for" ...
 *   value  = expression | target "." call */
#include "languages/umc/parser.h"

static bool sees_end_of_action(const struct scanner *scanner)
{
    return scan_sees(scanner, ";") || scan_sees(scanner, "}") || scan_sees(scanner, ")") ||
           scan_at_end(scanner);
}

static uint32_t declare_local(struct umc_parser *parser, const char *name)
{
    if (parser->locals->len == UMC_MOST_LOCALS)
        scan_fail(parser->scanner, scan_next_span(parser->scanner), "keep some of them in a vector",
                  "there are more than %d local variables here", UMC_MOST_LOCALS);
    g_ptr_array_add(parser->locals, (char *)name);
    return parser->locals->len - 1;
}

/* An expression whose value is stored or sent, so that whoever gets `_caller` from it may answer. */
static void parse_handed_on(struct umc_parser *parser)
{
    unsigned uses = parser->caller_uses;
    umc_parse_expression(parser);
    parser->answers_by_itself |= parser->caller_uses > uses && !scan_sees(parser->scanner, ".");
}

static void emit_send(struct umc_parser *parser, enum umc_opcode opcode, uint32_t event, uint32_t start)
{
    uint32_t place = umc_emit(parser, opcode, event, parser->locals->len);
    umc_code_at(parser->system, place)->span = scan_span_since(parser->scanner, start);
}

/* From after `return`, with the target on the stack. */
static void parse_answer(struct umc_parser *parser, uint32_t start)
{
    struct scanner after = *parser->scanner;
    if (scan_accept(&after, "(") && scan_accept(&after, ")"))
        *parser->scanner = after;
    if (sees_end_of_action(parser->scanner))
        umc_emit_constant(parser, UMC_ZERO);
    else
        umc_parse_expression(parser);
    emit_send(parser, UMC_OP_SEND, UMC_EVENT_ANSWER, start);
    parser->answers_by_itself = true;
}

/* With the target on the stack. Returns the event. */
static uint32_t parse_call(struct umc_parser *parser, enum umc_opcode opcode, uint32_t start)
{
    struct scanner *scanner = parser->scanner;
    if (scan_accept(scanner, "return")) {
        parse_answer(parser, start);
        return UMC_EVENT_ANSWER;
    }
    const char *name = umc_parse_name(parser, "an event");
    uint32_t arity = 0;
    struct umc_send_site site = {.target = parser->system->code->len - 1};
    if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            parse_handed_on(parser);
            arity++;
        } while (scan_accept(scanner, ","));
        scan_expect(scanner, ")");
    }
    uint32_t event = umc_event_number(parser, name, arity);
    site.send = parser->system->code->len;
    g_array_append_val(parser->sends, site);
    emit_send(parser, opcode, event, start);
    return event;
}

static void parse_value(struct umc_parser *parser)
{
    uint32_t start = parser->scanner->at;
    parse_handed_on(parser);
    if (scan_accept(parser->scanner, "."))
        parse_call(parser, UMC_OP_CALL, start);
    else if (scan_sees(parser->scanner, "("))
        scan_fail(parser->scanner, scan_span_since(parser->scanner, start),
                  "write the object before the operation, as in `x := server.get(1)`",
                  "this call has no target");
}

static void parse_send_to_out(struct umc_parser *parser)
{
    uint32_t start = parser->scanner->at;
    umc_emit_constant(parser, umc_object(UMC_OBJECT_OUT));
    uint32_t event = parse_call(parser, UMC_OP_SEND, start);
    if (umc_declaration_of(parser->class, event) == NULL ||
        !g_hash_table_add(parser->warned_of, GUINT_TO_POINTER(event)))
        return;
    const char *name = umc_event_at(parser->system, event)->name;
    g_autofree char *hint = g_strdup_printf(
        "write `self.%s` if this object is meant, as it was before UMC 4.01, or else `OUT.%s`", name, name);
    umc_warn(parser, scan_span_since(parser->scanner, start), hint,
             "without a target '%s' goes to OUT, although class '%s' declares it", name, parser->class->name);
}

static void parse_send(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    uint32_t start = scanner->at;
    umc_parse_expression(parser);
    if (scan_accept(scanner, ".")) {
        parse_call(parser, UMC_OP_SEND, start);
        return;
    }
    /* In `o.head`, the last word was the event. */
    GArray *code = parser->system->code;
    enum umc_opcode last = scanner->failed ? UMC_OP_END : umc_code_at(parser->system, code->len - 1)->opcode;
    if (last < UMC_OP_HEAD || last > UMC_OP_LENGTH ||
        !g_ascii_isalpha(scanner->source->text[scanner->last_end - 1])) {
        scan_expected(scanner, "`:=` or `.`", "an action assigns, as in `x := 1`, or sends, as in `o.go(1)`");
        return;
    }
    g_array_set_size(code, code->len - 1);
    scanner->at = scanner->last_end - strlen(last == UMC_OP_LENGTH ? "length" : "head");
    parse_call(parser, UMC_OP_SEND, start);
}

/* Takes the variable's name. */
static struct umc_instruction parse_variable(struct umc_parser *parser)
{
    struct span span = scan_next_span(parser->scanner);
    const char *name = umc_parse_name(parser, "a variable");
    struct umc_instruction load = {.opcode = UMC_OP_LOCAL};
    if (!umc_find_variable(parser, name, &load))
        load.operand = GPOINTER_TO_UINT(g_hash_table_lookup(parser->aliases, name));
    else if (load.opcode == UMC_OP_CELL)
        umc_attribute_at(parser->class, load.operand)->is_assigned = true;
    else if (load.operand == 0)
        parser->answers_by_itself = true;
    if (load.opcode == UMC_OP_LOCAL && parser->locals->pdata[load.operand] != name && load.operand == 0)
        umc_fail_unknown(parser->scanner, span, "variable", name, parser->class->cells,
                         "declare it after `Vars`, or here as in `x: int := 0`");
    return load;
}

static void emit_store(struct umc_parser *parser, struct umc_instruction load, uint32_t indices,
                       struct span span)
{
    uint32_t place = umc_emit(parser, load.opcode == UMC_OP_CELL ? UMC_OP_SET_CELL : UMC_OP_SET_LOCAL,
                              load.operand, indices);
    umc_code_at(parser->system, place)->span = span;
}

/* The value comes first, so that nothing is on the stack while a call waits; then the place is read again. */
static void parse_assignment(struct umc_parser *parser, struct scanner value)
{
    struct scanner *scanner = parser->scanner, place = *scanner;
    *scanner = value;
    parse_value(parser);
    if (scanner->failed)
        return;
    struct scanner end = *scanner;
    *scanner = place;
    struct umc_instruction load = parse_variable(parser);
    uint32_t indices = 0;
    for (; scan_accept(scanner, "["); indices++) {
        umc_parse_expression(parser);
        scan_expect(scanner, "]");
    }
    emit_store(parser, load, indices, scan_span_since(&end, place.at));
    if (!scanner->failed)
        *scanner = end;
}

static void emit_count(struct umc_parser *parser, struct umc_instruction load, int by, struct span span)
{
    umc_emit(parser, load.opcode, load.operand, 0);
    umc_emit_constant(parser, umc_integer(by));
    umc_emit(parser, UMC_OP_ADD, 0, 0);
    emit_store(parser, load, 0, span);
}

static void parse_declaration(struct umc_parser *parser)
{
    const char *name = umc_parse_name(parser, "a variable");
    umc_accept_colon(parser->scanner);
    umc_value initial = umc_parse_type(parser);
    if (umc_accept_assignment(parser->scanner))
        parse_value(parser);
    else
        umc_emit_constant(parser, initial);
    umc_emit(parser, UMC_OP_SET_LOCAL, declare_local(parser, name), 0);
}

/* An action that starts with a name. What follows the name and its indices says which. */
static void parse_simple_action(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner, after = *scanner;
    struct span name = scan_next_span(scanner);
    scan_skip(&after);
    bool indexed = scan_sees(&after, "[");
    for (size_t open = 0; (open > 0 || scan_sees(&after, "[")) && !scan_at_end(&after); scan_skip(&after))
        open += scan_sees(&after, "[") - scan_sees(&after, "]");
    if (after.failed) {
        *scanner = after;
    } else if (umc_accept_assignment(&after)) {
        parse_assignment(parser, after);
    } else if (!indexed && (scan_sees(&after, "++") || scan_sees(&after, "--"))) {
        emit_count(parser, parse_variable(parser), scan_sees(&after, "++") ? 1 : -1, name);
        if (!scanner->failed)
            scan_take(scanner, 2);
    } else if (!indexed && scan_sees(&after, ":")) {
        parse_declaration(parser);
    } else {
        (indexed || scan_sees(&after, ".") ? parse_send : parse_send_to_out)(parser);
        umc_emit(parser, UMC_OP_DROP, 0, 0);
    }
}

static void parse_block(struct umc_parser *parser)
{
    if (scan_expect(parser->scanner, "{"))
        umc_parse_actions(parser);
    scan_expect(parser->scanner, "}");
}

static void parse_if(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    g_autoptr(GArray) to_end = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool has_else = false;
    do {
        umc_parse_expression(parser);
        uint32_t to_else = umc_emit(parser, UMC_OP_JUMP_UNLESS, 0, 0);
        scan_accept(scanner, "then");
        parse_block(parser);
        has_else = scan_accept(scanner, "else");
        if (has_else) {
            uint32_t jump = umc_emit(parser, UMC_OP_JUMP, 0, 0);
            g_array_append_val(to_end, jump);
        }
        umc_land(parser, to_else);
    } while (has_else && scan_accept(scanner, "if"));
    if (has_else)
        parse_block(parser);
    for (size_t i = 0; i < to_end->len; i++)
        umc_land(parser, g_array_index(to_end, uint32_t, i));
}

/* With the condition, whose code starts at `test`, on the stack. `counter` is the slot of a `for`, or 0. */
static void parse_loop_body(struct umc_parser *parser, uint32_t test, uint32_t counter, struct span keyword)
{
    GArray *outer = parser->exits;
    g_autoptr(GArray) exits = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t leave = umc_emit(parser, UMC_OP_JUMP_UNLESS, 0, 0);
    g_array_append_val(exits, leave);
    parser->exits = exits;
    parse_block(parser);
    parser->exits = outer;
    if (counter != 0)
        emit_count(parser, (struct umc_instruction){.opcode = UMC_OP_LOCAL, .operand = counter}, 1, keyword);
    uint32_t back = umc_emit(parser, UMC_OP_JUMP, test, 0);
    umc_code_at(parser->system, back)->span = keyword;
    for (size_t i = 0; i < exits->len; i++)
        umc_land(parser, g_array_index(exits, uint32_t, i));
}

static void parse_for(struct umc_parser *parser, struct span keyword)
{
    const char *name = umc_parse_name(parser, "a variable");
    scan_expect(parser->scanner, "in");
    umc_parse_expression(parser);
    scan_expect(parser->scanner, "..");
    umc_parse_expression(parser);
    uint32_t bound = declare_local(parser, NULL), counter = declare_local(parser, name);
    umc_emit(parser, UMC_OP_SET_LOCAL, bound, 0);
    umc_emit(parser, UMC_OP_SET_LOCAL, counter, 0);
    uint32_t test = umc_emit(parser, UMC_OP_LOCAL, counter, 0);
    umc_emit(parser, UMC_OP_LOCAL, bound, 0);
    umc_emit(parser, UMC_OP_COMPARE, RELATION_AT_MOST, 0);
    parse_loop_body(parser, test, counter, keyword);
    g_ptr_array_set_size(parser->locals, (int)bound);
}

static void parse_exit(struct umc_parser *parser, struct span keyword)
{
    if (parser->exits == NULL) {
        scan_fail(parser->scanner, keyword, "use `if` to skip actions, or `OUT.exit` to send such an event",
                  "`exit` leaves a loop, but is in none");
        return;
    }
    uint32_t jump = umc_emit(parser, UMC_OP_JUMP, 0, 0);
    g_array_append_val(parser->exits, jump);
}

static void parse_return(struct umc_parser *parser, struct span keyword)
{
    if (!parser->on_operation)
        umc_warn(parser, keyword, "keep `_caller` in an attribute `who`, and write `who.return(...)`",
                 "the trigger is no operation, so this `return` has no caller and is a run-time error");
    umc_emit(parser, UMC_OP_LOCAL, 0, 0);
    parse_answer(parser, keyword.start);
    umc_emit(parser, UMC_OP_DROP, 0, 0);
}

/* Returns whether it ended with a block, after which the semicolon may be left out. */
static bool parse_action(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct span keyword = scan_next_span(scanner);
    if (scan_accept(scanner, "if")) {
        parse_if(parser);
    } else if (scan_accept(scanner, "while")) {
        uint32_t test = parser->system->code->len;
        umc_parse_expression(parser);
        parse_loop_body(parser, test, 0, keyword);
    } else if (scan_accept(scanner, "for")) {
        parse_for(parser, keyword);
    } else {
        if (scan_accept(scanner, "return"))
            parse_return(parser, keyword);
        else if (scan_accept(scanner, "exit"))
            parse_exit(parser, keyword);
        else if (scan_sees_name(scanner))
            parse_simple_action(parser);
        else
            scan_expected(scanner, "an action", "write, say, `x := 1` or `o.go(1)`");
        return false;
    }
    return true;
}

void umc_parse_actions(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    if (!scan_enter(scanner))
        return;
    guint outer_locals = parser->locals->len;
    do {
        while (!sees_end_of_action(scanner))
            if (!parse_action(parser) && !sees_end_of_action(scanner))
                scan_expected(scanner, "`;`", "put `;` between two actions");
    } while (scan_accept(scanner, ";"));
    g_ptr_array_set_size(parser->locals, (int)outer_locals);
    scan_leave(scanner);
}
