/* Expressions, by precedence climbing. */
#include "umlrt-import/action/grammar.h"

static struct action_expression *unary(struct reading *reading);

struct action_expression *grammar_node(struct reading *reading, enum action_expression_kind kind,
                                       size_t start)
{
    struct action_expression *node = UML_NEW(reading->pool, struct action_expression);
    node->kind = kind;
    node->span = reading_span(reading, start);
    node->arguments = uml_pool_list(reading->pool);
    return node;
}

static struct action_expression *operation(struct reading *reading, enum action_expression_kind kind,
                                           size_t start, enum action_operator which,
                                           struct action_expression *left, struct action_expression *right)
{
    struct action_expression *node = grammar_node(reading, kind, start);
    node->operator= which;
    node->left = left;
    node->right = right;
    return node;
}

/* The operator from `first` to `last` that the next word spells, followed by `suffix`. */
static enum action_operator operator_ahead(const struct reading *reading, enum action_operator first,
                                           enum action_operator last, const char *suffix)
{
    const struct word *word = reading_peek(reading, 0);
    for (enum action_operator which = first; word->kind == WORD_SYMBOL && which <= last; which++) {
        const char *text = action_operator_text(which);
        size_t length = strlen(text);
        if (strncmp(word->text, text, length) == 0 && strcmp(word->text + length, suffix) == 0)
            return which;
    }
    return ACTION_NO_OPERATOR;
}

void grammar_arguments(struct reading *reading, GPtrArray *arguments)
{
    bool is_braced = word_is(reading_next(reading), "{");
    const char *closing = is_braced ? "}" : ")";
    if (reading_accept(reading, closing))
        return;
    do
        g_ptr_array_add(arguments, grammar_assignment(reading));
    while (reading_accept(reading, ",") && !(is_braced && reading_sees(reading, "}")));
    reading_expect(reading, closing);
}

static struct action_expression *cast(struct reading *reading, size_t start, struct action_type type,
                                      struct action_expression *operand)
{
    struct action_expression *node =
        operation(reading, ACTION_CAST, start, ACTION_NO_OPERATOR, operand, NULL);
    node->type = type;
    return node;
}

struct action_expression *grammar_bracketed(struct reading *reading)
{
    reading_expect(reading, "(");
    struct action_expression *inner = grammar_expression(reading);
    reading_expect(reading, ")");
    return inner;
}

/* static_cast<T>(x) and its kin */
static struct action_expression *named_cast(struct reading *reading)
{
    size_t start = reading->at++;
    struct action_type type = {.name = ""};
    reading_expect(reading, "<");
    size_t inside = reading->at;
    /* In `<vector<int>>(`, one word closes both brackets. */
    if (grammar_type(reading, &type) && reading_sees(reading, "<")) {
        while (!reading_sees(reading, "(") && reading_next(reading)->kind != WORD_END)
            continue;
    } else {
        if (reading->at == inside)
            reading_lacks(reading, "a type");
        reading_expect(reading, ">");
    }
    return cast(reading, start, type, grammar_bracketed(reading));
}

static struct action_expression *lambda(struct reading *reading)
{
    size_t start = reading->at;
    reading_skip(reading);
    size_t captures_end = reading->at;
    while (!word_is_among(reading_peek(reading, 0), "{ ; )") && reading_peek(reading, 0)->kind != WORD_END)
        reading_skip(reading);
    struct action_statement *body = grammar_block(reading);
    struct action_expression *node = grammar_node(reading, ACTION_LAMBDA, start);
    node->body = body;
    /* `[&r = n]` gives `n` another name. */
    bool is_initialiser = false;
    for (const struct word *word = &reading->words[start + 1]; word < &reading->words[captures_end]; word++) {
        is_initialiser |= word_is_among(word, "( {") || (word_is(word, "=") && word[-1].kind == WORD_NAME);
        if (!is_initialiser || word->kind != WORD_NAME)
            continue;
        struct action_expression *name = grammar_node(reading, ACTION_NAME, start);
        name->name = word->text;
        g_ptr_array_add(node->arguments, name);
    }
    return node;
}

static struct action_expression *primary(struct reading *reading)
{
    size_t start = reading->at;
    const struct word *word = reading_peek(reading, 0);
    struct action_expression *node = grammar_literal(reading);
    if (node != NULL)
        return node;
    if (word_is(word, "("))
        return grammar_bracketed(reading);
    if (word_is(word, "["))
        return lambda(reading);
    if (word_is(word, "typeid") && word_is(reading_peek(reading, 1), "(")) {
        reading_next(reading);
        reading_skip(reading);
        return grammar_node(reading, ACTION_SIZEOF, start);
    }
    if (word_is_among(word, "static_cast dynamic_cast const_cast reinterpret_cast"))
        return named_cast(reading);
    struct action_type type;
    if (word->kind == WORD_NAME && grammar_is_builtin_type(word->text) &&
        word_is(reading_peek(reading, 1), "(") && !grammar_is_identifier(word) &&
        grammar_base_type(reading, &type))
        return cast(reading, start, type, grammar_bracketed(reading));
    const char *name = grammar_name(reading, false);
    if (name == NULL)
        reading_lacks(reading, "an expression");
    else if (reading->enumerators != NULL && g_hash_table_contains(reading->enumerators, name))
        name = g_hash_table_lookup(reading->enumerators, name);
    node = grammar_node(reading, ACTION_NAME, start);
    node->name = name != NULL ? name : "";
    return node;
}

static struct action_expression *member(struct reading *reading, size_t start,
                                        struct action_expression *object)
{
    enum action_operator which = word_is(reading_next(reading), ".") ? ACTION_DOT : ACTION_ARROW;
    const char *name = grammar_name(reading, false);
    if (name == NULL)
        reading_lacks(reading, "the name of a member");
    struct action_expression *node = operation(reading, ACTION_MEMBER, start, which, object, NULL);
    node->name = name != NULL ? name : "";
    return node;
}

static struct action_expression *postfix(struct reading *reading)
{
    size_t start = reading->at;
    struct action_expression *node = primary(reading);
    for (;;) {
        enum action_operator step = operator_ahead(reading, ACTION_POST_INCREMENT, ACTION_POST_DECREMENT, "");
        if (step != ACTION_NO_OPERATOR) {
            reading_next(reading);
            node = operation(reading, ACTION_UNARY, start, step, node, NULL);
        } else if (reading_sees(reading, ".") || reading_sees(reading, "->")) {
            node = member(reading, start, node);
        } else if (reading_accept(reading, "[")) {
            struct action_expression *index = grammar_expression(reading);
            reading_expect(reading, "]");
            node = operation(reading, ACTION_INDEX, start, ACTION_NO_OPERATOR, node, index);
        } else if (reading_sees(reading, "(") || (reading_sees(reading, "{") && node->kind == ACTION_NAME)) {
            const struct action_type *type =
                node->kind == ACTION_NAME ? grammar_alias(reading, node->name) : NULL;
            node = operation(reading, ACTION_CALL, start, ACTION_NO_OPERATOR, node, NULL);
            if (type != NULL && type->pointers == 0 && !type->is_reference)
                node->type = *type;
            grammar_arguments(reading, node->arguments);
            node->span = reading_span(reading, start);
        } else {
            return node;
        }
    }
}

/* Reads `(type)` if that is a cast. `(a) - b` and `(a) * b` are not, unless `a` is plainly a type. */
static bool cast_prefix(struct reading *reading, struct action_type *type)
{
    size_t start = reading->at;
    if (reading_accept(reading, "(") && grammar_type(reading, type) && reading_accept(reading, ")")) {
        const struct word *next = reading_peek(reading, 0);
        bool is_operand = next->kind == WORD_NAME || next->kind == WORD_NUMBER || next->kind == WORD_STRING ||
                          next->kind == WORD_CHARACTER || word_is_among(next, "( ! ~");
        bool is_type =
            type->pointers > 0 || type->is_reference || type->is_const || grammar_is_builtin_type(type->name);
        /* Nothing is multiplied by a pointer. */
        is_type |= word_is(next, "*") && word_is(reading_peek(reading, 1), "rtdata") &&
                   !word_is_among(reading_peek(reading, 2), "-> [");
        if (is_operand || (is_type && word_is_among(next, "+ - * & ++ -- ::")))
            return true;
    }
    reading->at = start;
    return false;
}

static struct action_expression *allocation(struct reading *reading, size_t start)
{
    struct action_expression *node = grammar_node(reading, ACTION_NEW, start);
    node->type.name = "";
    if (!grammar_type(reading, &node->type))
        reading_lacks(reading, "a type");
    if (reading_accept(reading, "[")) {
        node->left = grammar_expression(reading);
        reading_expect(reading, "]");
    }
    if (word_is_among(reading_peek(reading, 0), "( {"))
        grammar_arguments(reading, node->arguments);
    node->span = reading_span(reading, start);
    return node;
}

static struct action_expression *size_of(struct reading *reading, size_t start)
{
    struct action_type type = {0};
    struct action_expression *operand = NULL;
    size_t first = reading->at;
    bool is_sizeof = word_is(&reading->words[start], "sizeof");
    bool is_type = reading_accept(reading, "(") && grammar_type(reading, &type) &&
                   reading_accept(reading, ")") &&
                   (grammar_is_builtin_type(type.name) || type.pointers > 0 || type.is_const);
    if (!is_type) {
        reading->at = first;
        /* What is not plainly a variable or a part of one may be a type that cannot be read. */
        bool is_plain = grammar_is_identifier(reading_peek(reading, 1))
                            ? word_is_among(reading_peek(reading, 2), ") [ . ->")
                            : word_is(reading_peek(reading, 1), "*");
        if (!reading_sees(reading, "("))
            operand = unary(reading);
        else if (is_plain)
            operand = grammar_bracketed(reading);
        else
            reading_skip(reading);
    }
    struct action_expression *node = grammar_node(reading, ACTION_SIZEOF, start);
    node->left = is_sizeof ? operand : NULL;
    node->type = is_sizeof && is_type ? type : (struct action_type){0};
    return node;
}

static struct action_expression *prefixed(struct reading *reading)
{
    size_t start = reading->at;
    struct action_type type;
    enum action_operator which = operator_ahead(reading, ACTION_NEGATE, ACTION_PRE_DECREMENT, "");
    if (which != ACTION_NO_OPERATOR) {
        reading_next(reading);
        return operation(reading, ACTION_UNARY, start, which, unary(reading), NULL);
    }
    if (cast_prefix(reading, &type))
        return cast(reading, start, type, unary(reading));
    if (reading_accept(reading, "new"))
        return allocation(reading, start);
    if (reading_accept(reading, "delete")) {
        if (reading_accept(reading, "["))
            reading_expect(reading, "]");
        return operation(reading, ACTION_DELETE, start, ACTION_NO_OPERATOR, unary(reading), NULL);
    }
    if (reading_accept(reading, "sizeof") || reading_accept(reading, "alignof") ||
        reading_accept(reading, "noexcept"))
        return size_of(reading, start);
    return postfix(reading);
}

static struct action_expression *unary(struct reading *reading)
{
    reading_descend(reading);
    struct action_expression *node = prefixed(reading);
    reading_ascend(reading);
    return node;
}

static struct action_expression *binary(struct reading *reading, unsigned weakest)
{
    size_t start = reading->at;
    struct action_expression *node = unary(reading);
    for (;;) {
        enum action_operator which = operator_ahead(reading, ACTION_MULTIPLY, ACTION_OR, "");
        if (action_precedence(which) < weakest)
            return node;
        reading_next(reading);
        struct action_expression *right = binary(reading, action_precedence(which) + 1);
        node = operation(reading, ACTION_BINARY, start, which, node, right);
    }
}

static struct action_expression *conditional_or_assignment(struct reading *reading)
{
    size_t start = reading->at;
    struct action_expression *node = binary(reading, action_precedence(ACTION_OR));
    if (reading_accept(reading, "?")) {
        struct action_expression *condition = node, *left = grammar_expression(reading);
        reading_expect(reading, ":");
        node = operation(reading, ACTION_CONDITIONAL, start, ACTION_NO_OPERATOR, left,
                         grammar_assignment(reading));
        node->condition = condition;
        return node;
    }
    enum action_operator which = operator_ahead(reading, ACTION_MULTIPLY, ACTION_BIT_OR, "=");
    if (which == ACTION_NO_OPERATOR && !reading_sees(reading, "="))
        return node;
    reading_next(reading);
    return operation(reading, ACTION_ASSIGN, start, which, node, grammar_assignment(reading));
}

struct action_expression *grammar_assignment(struct reading *reading)
{
    size_t start = reading->at;
    struct action_expression *node;
    reading_descend(reading);
    if (reading_sees(reading, "{")) {
        node = grammar_node(reading, ACTION_LIST, start);
        grammar_arguments(reading, node->arguments);
        node->span = reading_span(reading, start);
    } else if (reading_accept(reading, "throw")) {
        struct action_expression *thrown = reading_sees(reading, ";") ? NULL : grammar_assignment(reading);
        node = operation(reading, ACTION_THROW, start, ACTION_NO_OPERATOR, thrown, NULL);
    } else {
        node = conditional_or_assignment(reading);
    }
    reading_ascend(reading);
    return node;
}

struct action_expression *grammar_expression(struct reading *reading)
{
    size_t start = reading->at;
    struct action_expression *node = grammar_assignment(reading);
    while (reading_accept(reading, ","))
        node = operation(reading, ACTION_BINARY, start, ACTION_COMMA, node, grammar_assignment(reading));
    return node;
}
