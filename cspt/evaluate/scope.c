/* Free variables, and the order of a let's bindings. */
#include "cspt/evaluate/analysis.h"

static void grow_zeroed(struct script *script, void *address, size_t *count, size_t wanted, size_t size)
{
    reserve(script, address, wanted + 1, size);
    memset(*(char **)address + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}

void analysis_grow(struct script *script)
{
    const struct program *program = script->program;
    size_t first_new = script->node_count;
    grow_zeroed(script, &script->symbols, &script->symbol_count, program_symbol_count(program),
                sizeof *script->symbols);
    grow_zeroed(script, &script->facts, &script->node_count, program_node_count(program),
                sizeof *script->facts);
    script->declaration_count = program_declaration_count(program);
    for (size_t i = first_new; i < script->node_count; i++)
        script->facts[i].visible_declarations = script->declaration_count;
}

/* True the first time that it is asked about a symbol under the current stamp. */
static bool is_unseen(struct script *script, const struct symbol *symbol)
{
    uint32_t *stamp = &script->symbols[symbol->id].stamp;
    bool unseen = *stamp != script->stamp;
    *stamp = script->stamp;
    return unseen;
}

static struct symbols symbols_from(struct script *script, struct list *list)
{
    struct symbols symbols = {intern_bytes(script, list->at, list->count * sizeof *list->at), list->count};
    list_close(script, list);
    return symbols;
}

void add_binders(struct script *script, struct list *symbols, const struct node *pattern)
{
    check_depth(script);
    if (pattern->kind == NODE_VARIABLE)
        list_add(script, symbols, pattern->symbol);
    for (size_t i = 0; i < node_child_count(pattern); i++)
        if (node_child(pattern, i) != NULL)
            add_binders(script, symbols, node_child(pattern, i));
}

/* What `child` declares for its siblings. */
static void add_declared(struct script *script, struct list *symbols, const struct node *node,
                         const struct node *child)
{
    if (child->kind == NODE_FUNCTION)
        list_add(script, symbols, child->symbol);
    else if (child->kind == NODE_BINDING || child->kind == NODE_GENERATOR || child->kind == NODE_INPUT ||
             child->kind == NODE_CHOOSE)
        add_binders(script, symbols, child->left);
    else if (child->kind == NODE_PARAMETERS || (node->kind == NODE_LAMBDA && child != node->right))
        add_binders(script, symbols, child);
}

struct symbols free_symbols(struct script *script, const struct node *node)
{
    struct node_facts *facts = facts_of(script, node);
    if (facts->free.at != NULL)
        return facts->free;
    check_depth(script);
    size_t children = node_child_count(node);
    for (size_t i = 0; i < children; i++)
        if (node_child(node, i) != NULL)
            free_symbols(script, node_child(node, i));
    struct list *found = list_open(script);
    for (size_t i = 0; i < children; i++)
        if (node_child(node, i) != NULL)
            add_declared(script, found, node, node_child(node, i));
    script->stamp++;
    while (found->count > 0)
        is_unseen(script, found->symbols[--found->count]);
    for (size_t i = 0; i < children; i++) {
        const struct node *child = node_child(node, i);
        for (size_t j = 0; child != NULL && j < facts_of(script, child)->free.count; j++)
            if (is_unseen(script, facts_of(script, child)->free.at[j]))
                list_add(script, found, facts_of(script, child)->free.at[j]);
    }
    const struct symbol *symbol = node->symbol;
    if (node->kind == NODE_NAME &&
        (symbol->kind == SYMBOL_VARIABLE || (symbol->kind == SYMBOL_DEFINITION && !symbol->global)))
        list_add(script, found, symbol);
    return facts->free = symbols_from(script, found);
}

struct symbols captured_symbols(struct script *script, const struct node *node)
{
    struct node_facts *facts = facts_of(script, node);
    if (facts->captured.at != NULL)
        return facts->captured;
    struct symbols free = free_symbols(script, node);
    struct list *found = list_open(script), *pending = list_open(script);
    list_add_all(script, pending, free.at, free.count);
    script->stamp++;
    for (size_t i = 0; i < pending->count; i++) {
        const struct symbol *symbol = pending->symbols[i];
        if (!is_unseen(script, symbol))
            continue;
        if (symbol->kind == SYMBOL_VARIABLE || script->symbols[symbol->id].plain) {
            list_add(script, found, symbol);
        } else {
            free = facts_of(script, symbol->declaration)->free;
            list_add_all(script, pending, free.at, free.count);
        }
    }
    return facts->captured = symbols_from(script, found);
}

/* Tarjan's strongly connected components (SIAM J. Computing 1(2), 1972) over the declarations of one let.
 * Each one's stamp is `unvisited`, then `unvisited` plus its height on the stack, and at last 0. */
struct ordering {
    struct script *script;
    uint32_t unvisited, limit;
    struct list *stack, *plain;
};

static void make_plain(struct ordering *ordering, const struct node *binding)
{
    struct script *script = ordering->script;
    struct list *binders = list_open(script);
    add_binders(script, binders, binding->left);
    bool global = false;
    for (size_t i = 0; i < binders->count; i++) {
        global |= binders->symbols[i]->global;
        script->symbols[binders->symbols[i]->id].plain = !binders->symbols[i]->global;
    }
    list_close(script, binders);
    if (!global)
        list_add(script, ordering->plain, binding);
}

/* Returns the lowest stamp on the stack that the declaration can reach. */
static uint32_t order_from(struct ordering *ordering, const struct node *declaration)
{
    struct script *script = ordering->script;
    struct node_facts *facts = facts_of(script, declaration);
    if (facts->stamp != ordering->unvisited)
        return facts->stamp > ordering->unvisited && facts->stamp <= ordering->limit ? facts->stamp
                                                                                     : UINT32_MAX;
    check_depth(script);
    size_t height = ordering->stack->count;
    list_add(script, ordering->stack, declaration);
    facts->stamp = ordering->unvisited + 1 + height;
    uint32_t lowest = UINT32_MAX;
    for (size_t i = 0; i < facts->free.count; i++) {
        if (facts->free.at[i]->kind == SYMBOL_DEFINITION) {
            uint32_t reached = order_from(ordering, facts->free.at[i]->declaration);
            lowest = MIN(lowest, reached);
        }
    }
    if (lowest < facts->stamp)
        return lowest;
    if (lowest == UINT32_MAX && declaration->kind == NODE_BINDING &&
        facts->answers[QUESTION_IS_PROCESS] != ANSWER_YES)
        make_plain(ordering, declaration);
    while (ordering->stack->count > height)
        facts_of(script, ordering->stack->nodes[--ordering->stack->count])->stamp = 0;
    return UINT32_MAX;
}

const struct node *const *plain_bindings(struct script *script, const struct node *let)
{
    struct node_facts *facts = facts_of(script, let);
    if (facts->plain_bindings != NULL)
        return facts->plain_bindings;
    free_symbols(script, let);
    for (size_t i = 0; i < let->items.count; i++)
        is_process(script, let->items.at[i]);
    struct ordering ordering = {.script = script, .unvisited = ++script->stamp, .plain = list_open(script)};
    ordering.stack = list_open(script);
    ordering.limit = script->stamp += let->items.count;
    for (size_t i = 0; i < let->items.count; i++)
        facts_of(script, let->items.at[i])->stamp = ordering.unvisited;
    for (size_t i = 0; i < let->items.count; i++)
        order_from(&ordering, let->items.at[i]);
    list_add(script, ordering.plain, NULL);
    facts->plain_bindings =
        intern_bytes(script, ordering.plain->at, ordering.plain->count * sizeof *ordering.plain->at);
    list_close(script, ordering.plain);
    return facts->plain_bindings;
}
