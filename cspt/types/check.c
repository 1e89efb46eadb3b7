/* The types of declarations, after Damas and Milner, POPL 1982: each group of mutually recursive declarations
 * is inferred together, and then made as general as it can be. */
#include "cspt/syntax/parse.h"
#include "cspt/types/checker.h"

enum { FUEL_TO_START = 20000000, FUEL_PER_NODE = 200 };

struct checker *checker_new(struct forest *forest)
{
    struct checker *checker = g_new(struct checker, 1);
    *checker = (struct checker){.forest = forest,
                                .types = g_ptr_array_new(),
                                .named_types = g_ptr_array_new(),
                                .defined = g_ptr_array_new()};
    typing_init(&checker->typing, forest);
    return checker;
}

void checker_free(struct checker *checker)
{
    typing_clear(&checker->typing);
    g_ptr_array_unref(checker->types);
    g_ptr_array_unref(checker->named_types);
    g_ptr_array_unref(checker->defined);
    g_free(checker);
}

void symbol_set_type(struct checker *checker, const struct symbol *symbol, struct type *type)
{
    if (symbol->id >= checker->types->len)
        g_ptr_array_set_size(checker->types, (gint)checker->forest->symbol_count);
    checker->types->pdata[symbol->id] = type;
}

static struct type *symbol_type(const struct checker *checker, const struct symbol *symbol)
{
    return symbol->id < checker->types->len ? checker->types->pdata[symbol->id] : NULL;
}

static struct type *generic_type(struct checker *checker, const struct node *scheme)
{
    guint mark = checker->named_types->len;
    struct type *type = annotated_type(checker, scheme, TYPE_GENERIC);
    g_ptr_array_set_size(checker->named_types, (gint)mark);
    return type;
}

static struct type *builtin_type(struct checker *checker, enum builtin builtin)
{
    struct source *text = source_from_text(builtin_table[builtin].name, builtin_table[builtin].type);
    g_ptr_array_add(checker->forest->sources, text);
    /* Its variables are its own, whatever annotations are around the use. */
    GPtrArray *around = checker->named_types;
    checker->named_types = g_ptr_array_new();
    struct type *type = generic_type(checker, parse_lone_type(checker->forest, source_whole(text)));
    g_ptr_array_unref(checker->named_types);
    checker->named_types = around;
    return type;
}

struct type *symbol_use(struct checker *checker, const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_BUILTIN && symbol_type(checker, symbol) == NULL)
        symbol_set_type(checker, symbol, builtin_type(checker, symbol->builtin));
    struct type *type = symbol_type(checker, symbol);
    if (type == NULL)
        return basic(checker, TYPE_ANY);
    return symbol->global || symbol->annotation != NULL ? type_instantiate(&checker->typing, type) : type;
}

struct type *defined_type(struct checker *checker, const struct symbol *symbol)
{
    if (symbol->annotation != NULL)
        return annotated_type(checker, symbol->annotation, TYPE_RIGID);
    return symbol_type(checker, symbol);
}

static void introduce(struct checker *checker, struct symbol *symbol, struct type *type)
{
    if (symbol->annotation != NULL && symbol->kind == SYMBOL_DEFINITION)
        type = generic_type(checker, symbol->annotation);
    else if (symbol->annotation != NULL)
        expect_type(checker, symbol->span,
                    type_instantiate(&checker->typing, generic_type(checker, symbol->annotation)), type);
    symbol_set_type(checker, symbol, type);
    if (symbol->global)
        g_ptr_array_add(checker->defined, symbol);
}

static void introduce_variables(struct checker *checker, const struct node *pattern)
{
    if (pattern == NULL || forest_is_too_deep(checker->forest, pattern))
        return;
    if (pattern->kind == NODE_VARIABLE)
        introduce(checker, pattern->symbol, fresh(checker, 0));
    for (size_t i = 0; i < node_child_count(pattern); i++)
        introduce_variables(checker, node_child(pattern, i));
}

/* A channel or a constructor, with a variable for each of its fields. */
static void introduce_dotable(struct checker *checker, const struct node *declaration, struct type *result)
{
    unsigned classes = CLASS_COMPLETE | (declaration->kind == NODE_CHANNEL ? CLASS_EQ : 0);
    struct type *fields = basic(checker, TYPE_NOTHING);
    for (size_t i = 0; i < declaration->items.count; i++)
        fields = type_pair(&checker->typing, TYPE_DOT, fresh(checker, classes), fields);
    introduce(checker, declaration->symbol,
              declaration->items.count > 0 ? type_pair(&checker->typing, TYPE_DOTABLE, fields, result)
                                           : result);
}

static struct type *family_type(struct checker *checker, size_t parameter_count)
{
    if (parameter_count == 0)
        return basic(checker, TYPE_COMPONENT);
    struct type *function = type_new(&checker->typing, TYPE_FUNCTION, parameter_count + 1);
    for (size_t i = 0; i < parameter_count; i++)
        function->parts[i] = fresh(checker, 0);
    function->parts[parameter_count] = basic(checker, TYPE_COMPONENT);
    return function;
}

static void introduce_declaration(struct checker *checker, struct node *declaration)
{
    struct type *data = NULL;
    switch (declaration->kind) {
    case NODE_BINDING:
        introduce_variables(checker, declaration->left);
        break;
    case NODE_FUNCTION:
        introduce(checker, declaration->symbol, fresh(checker, 0));
        break;
    case NODE_CHANNEL:
        introduce_dotable(checker, declaration, basic(checker, TYPE_EVENT));
        break;
    case NODE_DATATYPE:
        data = type_new(&checker->typing, TYPE_DATA, 0);
        data->name = declaration->symbol->name;
        introduce(checker, declaration->symbol, set_of(checker, data));
        for (size_t i = 0; i < declaration->items.count; i++)
            introduce_dotable(checker, declaration->items.at[i], data);
        break;
    case NODE_SUBTYPE:
    case NODE_NAMETYPE:
        introduce(checker, declaration->symbol, set_of(checker, fresh(checker, 0)));
        break;
    case NODE_COMPONENT:
    case NODE_SUBSYSTEM:
        introduce(checker, declaration->symbol, family_type(checker, declaration->statements.count));
        break;
    default:
        break;
    }
}

static void check_fields(struct checker *checker, struct node *declaration)
{
    struct type *type =
        declaration->items.count > 0 ? symbol_type(checker, declaration->symbol)->parts[0] : NULL;
    for (size_t i = 0; i < declaration->items.count; i++, type = type->parts[1]) {
        struct node *field = declaration->items.at[i];
        if (!expect_type(checker, field->span, type->parts[0], infer_member(checker, field)))
            expect_type(checker, field->span, type->parts[0], basic(checker, TYPE_ANY));
    }
}

/* A subtype may give a constructor fewer fields than it has. */
static void check_subtype(struct checker *checker, struct node *subtype)
{
    struct typing *typing = &checker->typing;
    struct type *data = fresh(checker, CLASS_YIELDABLE);
    for (size_t i = 0; i < subtype->items.count; i++) {
        struct node *clause = subtype->items.at[i];
        struct type *value =
            clause->symbol != NULL ? symbol_use(checker, clause->symbol) : basic(checker, TYPE_ANY);
        for (size_t j = 0; j < clause->items.count; j++)
            value = type_pair(typing, TYPE_DOT, value, infer_member(checker, clause->items.at[j]));
        expect_type(checker, clause->span,
                    type_pair(typing, TYPE_DOTABLE, fresh(checker, CLASS_OPTIONAL), data), value);
    }
    expect_type(checker, subtype->span, symbol_type(checker, subtype->symbol), set_of(checker, data));
}

static void check_function(struct checker *checker, struct node *function)
{
    struct type *type = defined_type(checker, function->symbol);
    for (size_t i = 0; i < function->items.count; i++) {
        struct node *clause = function->items.at[i];
        struct type *result = type;
        for (size_t j = 0; j < clause->items.count; j++)
            result = check_parameters(checker, clause->items.at[j], result);
        check_node(checker, clause->right, result);
    }
}

static void check_family(struct checker *checker, struct node *family)
{
    struct type *type = symbol_type(checker, family->symbol);
    for (size_t i = 0; i < family->statements.count; i++) {
        check_node(checker, family->statements.at[i]->right, set_of(checker, type->parts[i]));
        check_node(checker, family->statements.at[i]->left, type->parts[i]);
    }
    check_node(checker, family->right,
               family->kind == NODE_COMPONENT ? basic(checker, TYPE_PROC)
                                              : set_of(checker, basic(checker, TYPE_COMPONENT)));
    for (size_t i = 0; i < family->items.count; i++)
        check_node(checker, family->items.at[i], set_of(checker, basic(checker, TYPE_EVENT)));
}

static void check_assertion(struct checker *checker, struct node *node)
{
    struct type *event = basic(checker, TYPE_EVENT), *process = basic(checker, TYPE_PROC);
    bool has_trace = node->assertion->property == PROPERTY_HAS_TRACE;
    check_node(checker, node->left, has_trace ? type_of(&checker->typing, TYPE_SEQUENCE, event) : process);
    check_node(checker, node->right, process);
    check_node(checker, node->events, set_of(checker, event));
}

static void check_declaration(struct checker *checker, struct node *declaration)
{
    guint mark = checker->named_types->len;
    switch (declaration->kind) {
    case NODE_BINDING:
        check_node(checker, declaration->right, infer_type(checker, declaration->left));
        break;
    case NODE_FUNCTION:
        check_function(checker, declaration);
        break;
    case NODE_CHANNEL:
        check_fields(checker, declaration);
        break;
    case NODE_DATATYPE:
        for (size_t i = 0; i < declaration->items.count; i++)
            check_fields(checker, declaration->items.at[i]);
        break;
    case NODE_SUBTYPE:
        check_subtype(checker, declaration);
        break;
    case NODE_NAMETYPE:
        expect_type(checker, declaration->right->span, symbol_type(checker, declaration->symbol),
                    set_of(checker, infer_member(checker, declaration->right)));
        break;
    case NODE_COMPONENT:
    case NODE_SUBSYSTEM:
        check_family(checker, declaration);
        break;
    case NODE_ASSERTION:
        check_assertion(checker, declaration);
        break;
    default:
        infer_type(checker, declaration->right);
    }
    g_ptr_array_set_size(checker->named_types, (gint)mark);
}

static bool declares_type(const struct node *declaration)
{
    return declaration->kind >= NODE_CHANNEL && declaration->kind <= NODE_NAMETYPE;
}

void check_definitions(struct checker *checker, struct nodes definitions)
{
    /* Types come first, as annotations name them and fields give the surest information. */
    for (int types = 1; types >= 0; types--)
        for (size_t i = 0; i < definitions.count; i++)
            if (declares_type(definitions.at[i]) == types)
                introduce_declaration(checker, definitions.at[i]);
    for (int types = 1; types >= 0; types--)
        for (size_t i = 0; i < definitions.count && !forest_gave_up(checker->forest); i++)
            if (declares_type(definitions.at[i]) == types)
                check_declaration(checker, definitions.at[i]);
}

static void check_group(struct checker *checker, struct nodes group)
{
    size_t errors = checker->forest->error_count;
    check_definitions(checker, group);
    settle_equations(checker);
    bool failed = checker->forest->error_count > errors;
    for (guint i = 0; i < checker->defined->len; i++) {
        const struct symbol *symbol = checker->defined->pdata[i];
        if (symbol->kind == SYMBOL_CHANNEL && errors == 0 && !failed &&
            type_mentions(&checker->typing, symbol_type(checker, symbol), NULL))
            diagnostic_hint(forest_error(checker->forest, symbol->span,
                                         "the fields of channel '%s' have no definite type", symbol->name),
                            "an empty set says nothing about the type of its members; annotate it");
    }
    for (guint i = 0; i < checker->defined->len; i++) {
        const struct symbol *symbol = checker->defined->pdata[i];
        /* The type of a faulty definition may be wrong too, and would only cause more errors. */
        if (failed && symbol->kind == SYMBOL_DEFINITION && symbol->annotation == NULL)
            symbol_set_type(checker, symbol, basic(checker, TYPE_ANY));
        type_generalise(&checker->typing, symbol_type(checker, symbol));
    }
    g_ptr_array_set_size(checker->defined, 0);
}

static void refuel(struct checker *checker)
{
    int64_t nodes = checker->forest->node_count - checker->forest->first_node;
    checker->typing.fuel = FUEL_TO_START + FUEL_PER_NODE * nodes;
}

void check_declarations(struct checker *checker, struct nodes declarations)
{
    refuel(checker);
    visit_groups(declarations, check_group, checker);
}

void check_lone_expression(struct checker *checker, struct node *expression)
{
    refuel(checker);
    infer_type(checker, expression);
    settle_equations(checker);
}
