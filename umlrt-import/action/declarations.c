/* Declarations of variables and enumerators, and how they are told from expressions. */
#include "umlrt-import/action/grammar.h"

static struct action_variable *new_variable(struct reading *reading, struct action_type type)
{
    struct action_variable *variable = UML_NEW(reading->pool, struct action_variable);
    if (!grammar_is_identifier(reading_peek(reading, 0)))
        reading_lacks(reading, "a name");
    const struct word *name = reading_next(reading);
    *variable = (struct action_variable){name->text, name->span, type, uml_pool_list(reading->pool), NULL};
    return variable;
}

static struct action_expression *name_node(struct reading *reading, size_t start, const char *name)
{
    struct action_expression *node = grammar_node(reading, ACTION_NAME, start);
    node->name = name;
    return node;
}

static struct action_expression *integer_node(struct reading *reading, size_t start, int64_t value)
{
    struct action_expression *node = grammar_node(reading, ACTION_INTEGER, start);
    node->value = value;
    return node;
}

/* `T x(a, b)` and `T x{a, b}` */
static struct action_expression *construction(struct reading *reading, const struct action_variable *variable)
{
    size_t start = reading->at;
    bool is_array = variable->dimensions->len > 0;
    struct action_expression *node = grammar_node(reading, is_array ? ACTION_LIST : ACTION_CALL, start);
    grammar_arguments(reading, node->arguments);
    node->span = reading_span(reading, start);
    if (is_array)
        return node;
    bool is_scalar = variable->type.pointers > 0 || variable->type.is_reference ||
                     grammar_is_builtin_type(variable->type.name);
    if (is_scalar && node->arguments->len <= 1)
        return node->arguments->len == 1 ? node->arguments->pdata[0] : integer_node(reading, start, 0);
    node->left = name_node(reading, start, variable->type.name);
    if (variable->type.record != NULL)
        node->type = variable->type;
    return node;
}

static struct action_variable *declarator(struct reading *reading, struct action_type type)
{
    grammar_pointers(reading, &type);
    struct action_variable *variable = new_variable(reading, type);
    while (reading_accept(reading, "[")) {
        g_ptr_array_add(variable->dimensions,
                        reading_sees(reading, "]") ? NULL : grammar_expression(reading));
        reading_expect(reading, "]");
    }
    if (reading_accept(reading, "="))
        variable->initialiser = grammar_assignment(reading);
    else if (word_is_among(reading_peek(reading, 0), "( {"))
        variable->initialiser = construction(reading, variable);
    return variable;
}

/* Whether `T name` comes next, followed by one of `followers`. `a && b;` and `a * f(x)` are expressions. */
static bool sees_declaration(struct reading *reading, const char *followers)
{
    size_t start = reading->at;
    struct action_type type;
    bool found = grammar_type(reading, &type) && grammar_is_identifier(reading_peek(reading, 0));
    if (found) {
        const struct word *follower = reading_peek(reading, 1);
        found = word_is_among(follower, followers);
        if (!grammar_is_builtin_type(type.name) && type.record == NULL && !type.is_const && !type.is_static) {
            if (type.is_reference)
                found = found && word_is_among(follower, "= : { )");
            else if (type.pointers > 0)
                found = found && !word_is(follower, "(");
        }
    }
    reading->at = start;
    return found;
}

static struct action_expression *successor(struct reading *reading, size_t start,
                                           const struct action_variable *last)
{
    if (last == NULL)
        return integer_node(reading, start, 0);
    struct action_expression *sum = grammar_node(reading, ACTION_BINARY, start);
    sum->operator= ACTION_ADD;
    sum->left = name_node(reading, start, last->name);
    sum->right = integer_node(reading, start, 1);
    return sum;
}

struct action_variable *grammar_qualify(struct reading *reading, struct action_variable *variable,
                                        const char *scope)
{
    struct action_variable *alias = UML_NEW(reading->pool, struct action_variable);
    *alias = (struct action_variable){variable->name,
                                      variable->span,
                                      {.name = "auto",
                                       .is_reference = true,
                                       .is_const = variable->type.is_const,
                                       .is_fixed = variable->type.is_fixed},
                                      uml_pool_list(reading->pool),
                                      NULL};
    variable->name = uml_pool_take(reading->pool, g_strconcat(scope, "::", variable->name, NULL));
    alias->initialiser = name_node(reading, reading->at, variable->name);
    return alias;
}

struct enumeration {
    const char *name; /* or NULL */
    struct action_type underlying;
    bool is_typedef, is_scoped;
};

/* Reads `enum [class] [Name] [: type] {`, or nothing. */
static bool enumeration_head(struct reading *reading, struct enumeration *head)
{
    size_t start = reading->at;
    head->underlying.name = "int";
    head->is_typedef = reading_accept(reading, "typedef");
    if (reading_accept(reading, "enum")) {
        head->is_scoped = reading_accept(reading, "class") || reading_accept(reading, "struct");
        head->name = grammar_name(reading, true);
        if (reading_accept(reading, ":"))
            grammar_type(reading, &head->underlying);
        if (reading_accept(reading, "{"))
            return true;
    }
    reading->at = start;
    return false;
}

static void find_width(const struct action_expression *expression, void *data)
{
    const char **type = data;
    bool is_unsigned = expression->value > INT32_MAX ||
                       (expression->kind == ACTION_UNARY && expression->left->kind == ACTION_INTEGER &&
                        expression->left->type.name != NULL) ||
                       (expression->operator== ACTION_SHIFT_LEFT &&
                        expression->left->type.name != NULL && expression->right->value == 31);
    if (expression->value > UINT32_MAX ||
        (expression->operator== ACTION_SHIFT_LEFT && expression->right->value> 31))
        *type = "long";
    else if (is_unsigned && strcmp(*type, "int") == 0)
        *type = "unsigned";
}

/* An enumeration that names no type gets one that holds its values. */
static void widen(struct enumeration *head, const GPtrArray *variables)
{
    UML_EACH (const struct action_variable, constant, variables)
        action_visit_expression(constant->initialiser, find_width, (void *)&head->underlying.name);
    UML_EACH (struct action_variable, constant, variables)
        if (!constant->type.is_reference)
            constant->type.name = head->underlying.name;
}

static void enumerators(struct reading *reading, struct enumeration *head, GPtrArray *variables)
{
    struct action_variable *last = NULL;
    GHashTable *outer = reading->enumerators;
    g_autoptr(GHashTable) names = reading->enumerators = g_hash_table_new(g_str_hash, g_str_equal);
    while (!reading_sees(reading, "}")) {
        size_t start = reading->at;
        struct action_variable *constant = new_variable(
            reading, (struct action_type){.name = head->underlying.name, .is_const = true, .is_fixed = true});
        constant->initialiser =
            reading_accept(reading, "=") ? grammar_assignment(reading) : successor(reading, start, last);
        g_ptr_array_add(variables, last = constant);
        struct action_variable *bare =
            head->name != NULL ? grammar_qualify(reading, constant, head->name) : NULL;
        if (bare != NULL)
            g_hash_table_insert(names, (char *)bare->name, (char *)constant->name);
        if (bare != NULL && !head->is_scoped)
            g_ptr_array_add(variables, bare);
        if (!reading_accept(reading, ","))
            break;
    }
    reading->enumerators = outer;
    if (strcmp(head->underlying.name, "int") == 0)
        widen(head, variables);
    reading_expect(reading, "}");
    grammar_define_type(reading, head->name, &head->underlying);
    if (head->is_typedef)
        grammar_define_type(reading, grammar_name(reading, true), &head->underlying);
    else if (grammar_is_identifier(reading_peek(reading, 0)))
        g_ptr_array_add(variables, declarator(reading, head->underlying));
}

struct action_statement *grammar_declaration(struct reading *reading)
{
    size_t start = reading->at;
    struct enumeration head = {0};
    if (grammar_type_definition(reading))
        return grammar_statement_node(reading, ACTION_DECLARATION, start);
    bool is_enumeration = enumeration_head(reading, &head);
    if (!is_enumeration && !sees_declaration(reading, "= ; , ( [ {"))
        return NULL;
    struct action_statement *node = grammar_statement_node(reading, ACTION_DECLARATION, start);
    struct action_type type;
    if (is_enumeration)
        enumerators(reading, &head, node->variables);
    else if (grammar_base_type(reading, &type))
        do
            g_ptr_array_add(node->variables, declarator(reading, type));
        while (reading_accept(reading, ","));
    node->span = reading_span(reading, start);
    if (reading_peek(reading, 0)->kind != WORD_END)
        reading_expect(reading, ";");
    return node;
}

struct action_statement *grammar_single_declaration(struct reading *reading, const char *followers)
{
    size_t start = reading->at;
    struct action_type type;
    if (!sees_declaration(reading, followers) || !grammar_base_type(reading, &type))
        return NULL;
    struct action_variable *variable = declarator(reading, type);
    struct action_statement *node = grammar_statement_node(reading, ACTION_DECLARATION, start);
    g_ptr_array_add(node->variables, variable);
    return node;
}
