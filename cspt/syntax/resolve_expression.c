/* Names in expressions, and the locals that expressions bind. */
#include "cspt/syntax/resolver.h"

/* Names that come into scope together, and so must differ: the symbols from `first_id` on. */
struct group {
    uint32_t first_id;
    struct node *declaration; /* in a `let`, the one being declared */
};

static struct group group_new(const struct resolver *resolver)
{
    return (struct group){.first_id = resolver->forest->symbol_count};
}

static struct symbol *find_in_group(struct resolver *resolver, const char *name, const struct group *group)
{
    struct symbol *symbol = g_hash_table_lookup(resolver->locals, name);
    return symbol != NULL && symbol->id >= group->first_id ? symbol : NULL;
}

static struct symbol *declare_local(struct resolver *resolver, const struct node *name, void *context)
{
    const struct group *group = context;
    const struct symbol *earlier = find_in_group(resolver, name->text, group);
    if (earlier != NULL)
        report_duplicate(resolver, name->text, name->span, earlier->span);
    struct symbol *symbol =
        forest_symbol(resolver->forest, group->declaration != NULL ? SYMBOL_DEFINITION : SYMBOL_VARIABLE,
                      name->text, name->span);
    symbol->declaration = group->declaration;
    locals_enter(resolver, name->text, symbol);
    return symbol;
}

static void bind(struct resolver *resolver, struct nodes patterns, struct group *group)
{
    for (size_t i = 0; i < patterns.count; i++)
        resolve_pattern(resolver, patterns.at[i], declare_local, group);
}

/* A generator, a condition or the field of a prefix. */
static void resolve_statement(struct resolver *resolver, struct node *node)
{
    if (node->kind != NODE_GENERATOR && node->kind != NODE_INPUT && node->kind != NODE_CHOOSE) {
        resolve_expression(resolver, node);
        return;
    }
    resolve_expression(resolver, node->right);
    struct group group = group_new(resolver);
    resolve_pattern(resolver, node->left, declare_local, &group);
}

void resolve_statements(struct resolver *resolver, struct nodes statements)
{
    for (size_t i = 0; i < statements.count; i++)
        resolve_statement(resolver, statements.at[i]);
}

static bool same_shape(const struct node *clause, const struct node *other)
{
    bool same = clause->items.count == other->items.count;
    for (size_t i = 0; same && i < clause->items.count; i++)
        same = clause->items.at[i]->items.count == other->items.at[i]->items.count;
    return same;
}

void resolve_function(struct resolver *resolver, struct node *function)
{
    for (size_t i = 0; i < function->items.count; i++) {
        struct node *clause = function->items.at[i];
        if (!same_shape(clause, function->items.at[0])) {
            diagnostic_note(forest_error(resolver->forest, clause->span,
                                         "the clauses of '%s' take different numbers of arguments",
                                         function->text),
                            function->span, "the first clause");
            function->items.count = (uint32_t)i;
            return;
        }
        guint mark = locals_mark(resolver);
        struct group group = group_new(resolver);
        for (size_t j = 0; j < clause->items.count; j++)
            bind(resolver, clause->items.at[j]->items, &group);
        resolve_expression(resolver, clause->right);
        locals_leave(resolver, mark);
    }
}

void resolve_type(struct resolver *resolver, struct node *type)
{
    if (type == NULL || forest_is_too_deep(resolver->forest, type))
        return;
    if (type->kind == NODE_NAME) {
        /* Any other name is a basic type or a variable, which the type checker tells apart. */
        struct symbol *symbol = lookup_quietly(resolver, type->text, type->time);
        if (symbol != NULL && (symbol->kind == SYMBOL_DATATYPE || symbol->kind == SYMBOL_SUBTYPE ||
                               symbol->kind == SYMBOL_NAMETYPE))
            type->symbol = symbol;
    }
    for (size_t i = 0; i < node_child_count(type); i++)
        resolve_type(resolver, node_child(type, i));
}

void annotate_symbol(struct resolver *resolver, struct symbol *symbol, const struct node *name,
                     struct node *annotation)
{
    if (symbol == NULL || symbol->kind == SYMBOL_BUILTIN)
        diagnostic_hint(
            forest_error(resolver->forest, name->span, "'%s' has a type but no definition", name->text),
            "define it beside its annotation");
    else if (symbol->annotation != NULL)
        diagnostic_note(forest_error(resolver->forest, name->span, "'%s' is given a type twice", name->text),
                        symbol->annotation->span, "the other type");
    else
        symbol->annotation = annotation->right;
}

void require_tock(struct resolver *resolver, struct span span, const char *what)
{
    const struct entry *entry =
        g_hash_table_lookup(resolver->top->values, forest_name(resolver->forest, "tock"));
    if (entry == NULL || entry->symbol->kind != SYMBOL_CHANNEL || entry->symbol->declaration->items.count > 0)
        diagnostic_hint(forest_error(resolver->forest, span, "%s needs the event 'tock'", what),
                        "declare 'channel tock' at the top level");
}

static void declare_in_let(struct resolver *resolver, struct node *declaration, struct group *group)
{
    group->declaration = declaration;
    if (declaration->kind == NODE_FUNCTION) {
        declaration->symbol = declare_local(resolver, declaration, group);
    } else if (declaration->kind == NODE_BINDING) {
        resolve_bound_pattern(resolver, declaration, declare_local, group);
    } else if (declaration->kind == NODE_TIMED) {
        require_tock(resolver, declaration->span, "a Timed section");
    } else if (declaration->kind == NODE_SPECIAL) {
        struct symbol *builtin = lookup_special(resolver, declaration);
        if (builtin != NULL)
            locals_enter(resolver, declaration->text, builtin);
    }
}

/* Leaves only the definitions in the `let`, and them in scope. */
static void resolve_let(struct resolver *resolver, struct node *let)
{
    struct group group = group_new(resolver);
    struct nodes all = let->items;
    for (size_t i = 0; i < all.count; i++)
        declare_in_let(resolver, all.at[i], &group);
    let->items.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        struct node *declaration = all.at[i];
        if (declaration->kind == NODE_FUNCTION || declaration->kind == NODE_BINDING)
            let->items.at[let->items.count++] = declaration;
        if (declaration->kind == NODE_FUNCTION) {
            resolve_function(resolver, declaration);
        } else if (declaration->kind == NODE_BINDING) {
            resolve_expression(resolver, declaration->right);
        } else if (declaration->kind == NODE_ANNOTATION) {
            resolve_type(resolver, declaration->right);
            for (size_t j = 0; j < declaration->items.count; j++) {
                const struct node *name = declaration->items.at[j];
                annotate_symbol(resolver, find_in_group(resolver, name->text, &group), name, declaration);
            }
        }
    }
}

/* Replaces the parser's mention of a marker with the one symbol of that name. */
static void resolve_marker(struct resolver *resolver, struct node *node, bool sets)
{
    struct symbol *mention = node->symbol;
    if (mention == NULL)
        return;
    node->symbol = g_hash_table_lookup(resolver->markers, mention->name);
    if (node->symbol == NULL) {
        node->symbol = forest_symbol(resolver->forest, SYMBOL_MARKER, mention->name, mention->span);
        node->symbol->global = true;
        g_hash_table_insert(resolver->markers, (void *)mention->name, node->symbol);
    }
    if (sets)
        g_hash_table_add(resolver->set_markers, (void *)mention->name);
    else
        g_ptr_array_add(resolver->read_markers, mention);
}

static void resolve_all(struct resolver *resolver, struct nodes nodes)
{
    for (size_t i = 0; i < nodes.count; i++)
        resolve_expression(resolver, nodes.at[i]);
}

/* The statements of a renaming or a link bind only in its pairs. */
static void resolve_pairs(struct resolver *resolver, struct node *node)
{
    guint mark = locals_mark(resolver);
    resolve_statements(resolver, node->statements);
    resolve_all(resolver, node->items);
    locals_leave(resolver, mark);
}

static void refuse(struct resolver *resolver, struct node *node, const char *message, const char *hint)
{
    diagnostic_hint(forest_error(resolver->forest, node->span, "%s", message), "%s", hint);
    *node = (struct node){.kind = NODE_ERROR, .id = node->id, .span = node->span};
}

/* Resolves all of `node` but the part that it returns, which sees the locals that it leaves in scope. */
static struct node *resolve_all_but_last(struct resolver *resolver, struct node *node)
{
    if (node->time == TIME_SECTION && (node->kind == NODE_LINKED || node->kind == NODE_REPLICATED_LINKED))
        refuse(resolver, node, "a Timed section cannot hold a linked parallel",
               "rename, synchronise and hide instead");
    struct group group = group_new(resolver);
    switch (node->kind) {
    case NODE_NAME:
        if (resolve_truth_value(resolver, node))
            return NULL;
        node->symbol = lookup_value(resolver, node->text, node->time, node->span);
        if (node->symbol == NULL)
            node->kind = NODE_ERROR;
        return NULL;
    case NODE_WILDCARD:
    case NODE_BOTH:
        refuse(resolver, node, "expected an expression, but found a pattern",
               "'_' and '@@' belong in patterns");
        return NULL;
    case NODE_STAR:
        refuse(resolver, node, "expected an expression, but found '*'",
               "an instantiation is '* -> P' or '3.* -> P'");
        return NULL;
    case NODE_ANNOTATED:
        resolve_type(resolver, node->right);
        return node->left;
    case NODE_LAMBDA:
        bind(resolver, node->items, &group);
        return node->right;
    case NODE_LET:
        resolve_let(resolver, node);
        return node->right;
    case NODE_PREFIX:
    case NODE_TIMEOUT:
    case NODE_INSTANTIATE:
        resolve_expression(resolver, node->timing);
        resolve_expression(resolver, node->left);
        resolve_statements(resolver, node->items);
        resolve_marker(resolver, node, true);
        return node->right;
    case NODE_WINDOW:
    case NODE_DEADLINE:
        resolve_marker(resolver, node, false);
        resolve_expression(resolver, node->left);
        return node->right;
    case NODE_RENAME:
    case NODE_LINKED:
        resolve_expression(resolver, node->left);
        resolve_pairs(resolver, node);
        return node->right;
    case NODE_REPLICATED_PARALLEL:
    case NODE_REPLICATED_SYNCHRONISING_CHOICE:
        resolve_expression(resolver, node->events);
        resolve_statements(resolver, node->statements);
        return node->right;
    default:
        resolve_statements(resolver, node->statements);
        resolve_expression(resolver, node->kind == NODE_IF ? node->condition : node->left);
        resolve_expression(resolver, node->kind == NODE_IF ? node->left : node->events);
        resolve_expression(resolver, node->right_events);
        resolve_all(resolver, node->items);
        return node->right;
    }
}

void resolve_expression(struct resolver *resolver, struct node *node)
{
    if (node == NULL || forest_gave_up(resolver->forest) || forest_is_too_deep(resolver->forest, node))
        return;
    guint mark = locals_mark(resolver);
    while (node != NULL)
        node = resolve_all_but_last(resolver, node);
    locals_leave(resolver, mark);
}

void resolve_lone_expression(struct resolver *resolver, struct node *expression, struct symbol *const *given,
                             size_t given_count)
{
    for (size_t i = 0; i < given_count; i++)
        locals_enter(resolver, given[i]->name, given[i]);
    resolve_expression(resolver, expression);
    locals_leave(resolver, 0);
    g_ptr_array_set_size(resolver->read_markers, 0);
}
