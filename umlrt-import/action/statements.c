/* Statements, with a function for each rule. */
#include "umlrt-import/action/grammar.h"

static struct action_statement *statement(struct reading *reading);

struct action_statement *grammar_statement_node(struct reading *reading, enum action_statement_kind kind,
                                                size_t start)
{
    struct action_statement *node = UML_NEW(reading->pool, struct action_statement);
    node->kind = kind;
    node->span = reading_span(reading, start);
    node->statements = uml_pool_list(reading->pool);
    node->variables = uml_pool_list(reading->pool);
    return node;
}

static void semicolon(struct reading *reading)
{
    if (reading_peek(reading, 0)->kind != WORD_END)
        reading_expect(reading, ";");
}

static bool ends_statements(const struct word *word)
{
    return word->kind == WORD_END || word->kind > WORD_IF || word_is(word, "}");
}

struct action_statement *grammar_statements(struct reading *reading)
{
    size_t start = reading->at;
    struct action_statement *block = grammar_statement_node(reading, ACTION_BLOCK, start);
    while (!ends_statements(reading_peek(reading, 0)))
        g_ptr_array_add(block->statements, statement(reading));
    block->span = reading_span(reading, start);
    return block;
}

struct action_statement *grammar_block(struct reading *reading)
{
    reading_expect(reading, "{");
    struct action_statement *block = grammar_statements(reading);
    reading_expect(reading, "}");
    return block;
}

/* Whether it is one statement, whatever the build's flags are. */
static bool is_single(const struct action_statement *node)
{
    if (node->kind != ACTION_IF || node->expression->kind != ACTION_BUILD_FLAG)
        return true;
    const struct action_statement *otherwise = node->otherwise;
    return node->body->statements->len == 1 && otherwise != NULL &&
           (otherwise->kind == ACTION_IF ? is_single(otherwise) : otherwise->statements->len == 1);
}

/* A label under an `if` or a loop would stand alone, and what it labels would fall out of the body. */
static struct action_statement *substatement(struct reading *reading)
{
    if (word_is_among(reading_peek(reading, 0), "case default"))
        reading_fail(reading, "a label is supported only in the block of its switch");
    struct action_statement *node = statement(reading);
    if (reading->fault == NULL && !is_single(node))
        reading_fail(reading,
                     "the build's flags decide which statement the `if` or loop before this governs");
    return node;
}

static struct action_statement *if_statement(struct reading *reading, struct action_statement *node)
{
    reading_accept(reading, "constexpr");
    reading_expect(reading, "(");
    size_t start = reading->at;
    struct action_statement *declaration = grammar_single_declaration(reading, "= {");
    if (declaration == NULL || reading_accept(reading, ";")) {
        node->expression = grammar_expression(reading);
    } else {
        node->expression = grammar_node(reading, ACTION_NAME, start);
        node->expression->name = ((struct action_variable *)declaration->variables->pdata[0])->name;
    }
    reading_expect(reading, ")");
    node->body = substatement(reading);
    if (reading_accept(reading, "else"))
        node->otherwise = substatement(reading);
    if (declaration == NULL)
        return node;
    struct action_statement *block = grammar_statement_node(reading, ACTION_BLOCK, start);
    g_ptr_array_add(block->statements, declaration);
    g_ptr_array_add(block->statements, node);
    return block;
}

static struct action_statement *while_statement(struct reading *reading, struct action_statement *node)
{
    node->expression = grammar_bracketed(reading);
    node->body = substatement(reading);
    return node;
}

static struct action_statement *do_statement(struct reading *reading, struct action_statement *node)
{
    node->body = substatement(reading);
    reading_expect(reading, "while");
    node->expression = grammar_bracketed(reading);
    semicolon(reading);
    return node;
}

static struct action_statement *expression_statement(struct reading *reading)
{
    size_t start = reading->at;
    struct action_expression *expression = grammar_expression(reading);
    struct action_statement *node = grammar_statement_node(reading, ACTION_EXPRESSION, start);
    node->expression = expression;
    semicolon(reading);
    return node;
}

static struct action_statement *for_statement(struct reading *reading, struct action_statement *node)
{
    reading_expect(reading, "(");
    struct action_statement *element = grammar_single_declaration(reading, ":");
    if (element != NULL) {
        node->kind = ACTION_FOR_EACH;
        node->variables = element->variables;
        reading_expect(reading, ":");
        node->expression = grammar_expression(reading);
    } else {
        if (!reading_accept(reading, ";") && (node->start = grammar_declaration(reading)) == NULL)
            node->start = expression_statement(reading);
        if (!reading_sees(reading, ";"))
            node->expression = grammar_expression(reading);
        reading_expect(reading, ";");
        if (!reading_sees(reading, ")"))
            node->step = grammar_expression(reading);
    }
    reading_expect(reading, ")");
    node->body = substatement(reading);
    return node;
}

static struct action_statement *switch_statement(struct reading *reading, struct action_statement *node)
{
    node->expression = grammar_bracketed(reading);
    node->body = grammar_block(reading);
    return node;
}

static struct action_statement *case_label(struct reading *reading, struct action_statement *node)
{
    node->expression = grammar_assignment(reading);
    reading_expect(reading, ":");
    return node;
}

static struct action_statement *default_label(struct reading *reading, struct action_statement *node)
{
    reading_expect(reading, ":");
    return node;
}

static struct action_statement *jump(struct reading *reading, struct action_statement *node)
{
    if (node->kind == ACTION_RETURN && !reading_sees(reading, ";") &&
        reading_peek(reading, 0)->kind != WORD_END)
        node->expression = grammar_expression(reading);
    semicolon(reading);
    return node;
}

static struct action_statement *try_statement(struct reading *reading, struct action_statement *node)
{
    node->body = grammar_block(reading);
    do {
        reading_expect(reading, "catch");
        reading_expect(reading, "(");
        struct action_type type = {0};
        struct action_statement *caught = grammar_single_declaration(reading, ")");
        if (caught != NULL) {
            ((struct action_variable *)caught->variables->pdata[0])->type.is_foreign = true;
            type = ((struct action_variable *)caught->variables->pdata[0])->type;
        } else if (!grammar_type(reading, &type)) {
            reading_expect(reading, "...");
            node->catches_all = true;
        }
        reading_expect(reading, ")");
        struct action_statement *handler = grammar_block(reading);
        handler->caught = type;
        if (caught != NULL)
            g_ptr_array_insert(handler->statements, 0, caught);
        g_ptr_array_add(node->statements, handler);
    } while (reading_sees(reading, "catch"));
    return node;
}

/* `using`, `typedef` and `static_assert` do nothing when the code runs. A type that one of them defines here
 * stays unknown. */
static struct action_statement *inert_statement(struct reading *reading, struct action_statement *node)
{
    while (!reading_sees(reading, ";") && !ends_statements(reading_peek(reading, 0)))
        reading_skip(reading);
    semicolon(reading);
    return node;
}

static struct action_statement *goto_statement(struct reading *reading, struct action_statement *node)
{
    reading->at--;
    reading_fail(reading, "goto is not supported");
    return node;
}

/* An #if that only the build decides, from WORD_IF or WORD_ELIF to WORD_ENDIF. */
static struct action_statement *build_choice(struct reading *reading)
{
    size_t start = reading->at;
    const char *flag = reading_next(reading)->text;
    struct action_statement *node = grammar_statement_node(reading, ACTION_IF, start);
    node->expression = grammar_node(reading, ACTION_BUILD_FLAG, start);
    node->expression->name = flag;
    node->body = grammar_statements(reading);
    if (reading_peek(reading, 0)->kind == WORD_ELIF) {
        reading_descend(reading);
        node->otherwise = build_choice(reading);
        reading_ascend(reading);
        return node;
    }
    if (reading_peek(reading, 0)->kind == WORD_ELSE) {
        reading_next(reading);
        node->otherwise = grammar_statements(reading);
    }
    if (reading_peek(reading, 0)->kind != WORD_ENDIF)
        reading_lacks(reading, "#endif");
    reading_next(reading);
    return node;
}

static bool sees_logging(const struct reading *reading)
{
    size_t at = reading_sees(reading, "std") && word_is(reading_peek(reading, 1), "::") ? 2 : 0;
    const struct word *first = reading_peek(reading, at);
    return word_is_among(first, "cout cerr clog printf fprintf puts") ||
           (word_is(reading_peek(reading, 1), ".") &&
            (word_is(first, "log") || word_is_among(reading_peek(reading, 2), "log show")));
}

/* After a fault in logging that began at `start`: passes over the statement, if nothing in it can matter. It
 * ends at a semicolon, or with a line that does not go on in the next. */
static bool omit_logging(struct reading *reading, size_t start)
{
    size_t end = start + 1;
    for (;; end++) {
        const struct word *word = &reading->words[end];
        bool goes_on = word_is_among(word, "<< , )") || word_is_among(word - 1, "<< , (");
        if (word->kind == WORD_END || word_is(word - 1, ";") || (word->starts_line && !goes_on))
            break;
        bool is_assignment = word->kind == WORD_SYMBOL && g_str_has_suffix(word->text, "=") &&
                             !word_is_among(word, "== != <= >=");
        bool is_call = word_is(word, "(") && end > start + 3 && word[-1].kind == WORD_NAME;
        bool hides_code = word->kind == WORD_FAULT && word[1].kind == WORD_END;
        if (word->kind >= WORD_IF || is_assignment || is_call || hides_code || word_is_service(word) ||
            word_is_among(word, "++ -- { }"))
            return false;
    }
    reading->fault = NULL;
    reading->at = end;
    struct span span = reading_span(reading, start);
    g_array_append_val(reading->omitted, span);
    return true;
}

static struct action_statement *any_statement(struct reading *reading)
{
    static const struct {
        const char *keyword;
        enum action_statement_kind kind;
        struct action_statement *(*rest)(struct reading *, struct action_statement *);
    } rules[] = {
        {"if", ACTION_IF, if_statement},
        {"while", ACTION_WHILE, while_statement},
        {"do", ACTION_DO, do_statement},
        {"for", ACTION_FOR, for_statement},
        {"switch", ACTION_SWITCH, switch_statement},
        {"case", ACTION_CASE, case_label},
        {"default", ACTION_CASE, default_label},
        {"break", ACTION_BREAK, jump},
        {"continue", ACTION_CONTINUE, jump},
        {"return", ACTION_RETURN, jump},
        {"try", ACTION_TRY, try_statement},
        {"goto", ACTION_BLOCK, goto_statement},
        {"using", ACTION_BLOCK, inert_statement},
        {"typedef", ACTION_BLOCK, inert_statement},
        {"static_assert", ACTION_BLOCK, inert_statement},
    };
    size_t start = reading->at;
    if (reading_peek(reading, 0)->kind == WORD_IF) {
        reading->undecided++;
        struct action_statement *choice = build_choice(reading);
        reading->undecided--;
        return choice;
    }
    while (reading_sees(reading, "[") && word_is(reading_peek(reading, 1), "["))
        reading_skip(reading); /* an attribute, such as [[fallthrough]] */
    if (reading_sees(reading, "{"))
        return grammar_block(reading);
    if (reading_accept(reading, ";"))
        return grammar_statement_node(reading, ACTION_BLOCK, start);
    struct action_statement *node = grammar_declaration(reading);
    if (node != NULL)
        return node;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (reading_accept(reading, rules[i].keyword)) {
            node = rules[i].rest(reading, grammar_statement_node(reading, rules[i].kind, start));
            node->span = reading_span(reading, start);
            return node;
        }
    bool is_logging = sees_logging(reading);
    node = expression_statement(reading);
    if (reading->fault != NULL && is_logging && omit_logging(reading, start))
        return grammar_statement_node(reading, ACTION_BLOCK, start);
    return node;
}

static struct action_statement *statement(struct reading *reading)
{
    reading_descend(reading);
    struct action_statement *node = any_statement(reading);
    reading_ascend(reading);
    return node;
}
