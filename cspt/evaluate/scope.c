/* Free variables, and the order of a let's bindings. */
#include "cspt/base/scc.h"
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

/* The declarations of one let, each pointing at those that it names. A declaration's stamp is `first_stamp`
 * plus its place. */
struct ordering {
    struct script *script;
    const struct node *let;
    uint32_t first_stamp;
    struct list *plain;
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

static uint32_t next_named(const void *context, uint32_t vertex, uint32_t *position)
{
    const struct ordering *ordering = context;
    const struct node_facts *facts = facts_of(ordering->script, ordering->let->items.at[vertex]);
    while (*position < facts->free.count) {
        const struct symbol *symbol = facts->free.at[(*position)++];
        uint32_t place = symbol->kind == SYMBOL_DEFINITION
                             ? facts_of(ordering->script, symbol->declaration)->stamp - ordering->first_stamp
                             : SCC_NONE;
        if (place < ordering->let->items.count)
            return place;
    }
    return SCC_NONE;
}

static bool is_recursive(const struct scc_search *search, uint32_t vertex)
{
    for (uint32_t position = 0, next = 0; (next = next_named(search->graph, vertex, &position)) != SCC_NONE;)
        if (search->component[next] == search->component[vertex])
            return true;
    return false;
}

const struct node *const *plain_bindings(struct script *script, const struct node *let)
{
    struct node_facts *facts = facts_of(script, let);
    if (facts->plain_bindings != NULL)
        return facts->plain_bindings;
    free_symbols(script, let);
    for (size_t i = 0; i < let->items.count; i++)
        is_process(script, let->items.at[i]);
    size_t count = let->items.count;
    struct ordering ordering = {script, let, ++script->stamp, list_open(script)};
    script->stamp += count;
    for (size_t i = 0; i < count; i++)
        facts_of(script, let->items.at[i])->stamp = ordering.first_stamp + i;
    uint32_t *room = allocate(script, ((3 + SCC_SPARE_WORDS) * count + 1) * sizeof *room);
    struct scc_search search = {next_named,       &ordering,        count, room, room + count,
                                room + 2 * count, room + 3 * count, 0};
    scc_find(&search);
    for (size_t i = 0; i < count; i++) {
        const struct node *declaration = let->items.at[search.order[i]];
        if (declaration->kind == NODE_BINDING && !is_recursive(&search, search.order[i]) &&
            facts_of(script, declaration)->answers[QUESTION_IS_PROCESS] != ANSWER_YES)
            make_plain(&ordering, declaration);
    }
    list_add(script, ordering.plain, NULL);
    facts->plain_bindings =
        intern_bytes(script, ordering.plain->at, ordering.plain->count * sizeof *ordering.plain->at);
    list_close(script, ordering.plain);
    return facts->plain_bindings;
}
