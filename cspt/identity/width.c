/* A bound on the identities that a process holds at once. Sequential behaviour holds those of the variables
 * in scope; operands that move independently add up. The bounds of the definitions are a least fixpoint. */
#include "cspt/base/thread.h"
#include "cspt/identity/sort.h"

/* Recursion through an operator that adds would grow for ever, and the instance to check grows with it. */
enum { MOST_WIDTH = 12 };

struct measure {
    struct identities *identities;
    GHashTable *widths;  /* of each declaration */
    GHashTable *waiting; /* whether each declaration waits */
    bool grew;
};

static bool waits(struct measure *measure, const struct node *node);

static bool definition_waits(struct measure *measure, const struct node *declaration)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(measure->waiting, declaration, NULL, &known))
        return known != NULL;
    /* Coming back to it before any prefix would be unguarded recursion; say no, which is always safe. */
    g_hash_table_insert(measure->waiting, (void *)declaration, NULL);
    bool all = declaration->kind == NODE_FUNCTION || waits(measure, declaration->right);
    for (uint32_t i = 0; all && declaration->kind == NODE_FUNCTION && i < declaration->items.count; i++)
        all = waits(measure, declaration->items.at[i]->right);
    g_hash_table_insert(measure->waiting, (void *)declaration, all ? measure : NULL);
    return all;
}

/* `$` is an internal choice, and a tock resolves no timed choice. */
static bool prefix_waits(const struct measure *measure, const struct node *prefix)
{
    if (prefix->items.count > 0)
        return prefix->items.at[0]->kind != NODE_CHOOSE;
    const struct node *event = prefix->left;
    if (event->kind == NODE_NAME && event->symbol->kind == SYMBOL_CHANNEL)
        return !is_tock(event->symbol);
    return event->kind == NODE_DOT || !measure->identities->names_tock;
}

/* Whether a process does nothing but let time pass before its first event or timeout. As an operand of a
 * choice, it then holds no identity of its own. */
static bool waits(struct measure *measure, const struct node *node)
{
    if (thread_stack_is_low())
        return false;
    switch (node->kind) {
    case NODE_PREFIX:
        return prefix_waits(measure, node);
    case NODE_TIMEOUT:
        return true;
    case NODE_INSTANTIATE:
        return node->timing == NULL && waits(measure, node->right);
    case NODE_GUARD:
    case NODE_LET:
    case NODE_REPLICATED_EXTERNAL_CHOICE:
        return waits(measure, node->right);
    case NODE_IF:
    case NODE_EXTERNAL_CHOICE:
        return waits(measure, node->left) && waits(measure, node->right);
    case NODE_APPLY:
        return waits(measure, node->left);
    case NODE_NAME:
        if (node->symbol->kind == SYMBOL_BUILTIN)
            return node->symbol->builtin == BUILTIN_STOP || node->symbol->builtin == BUILTIN_SKIP;
        return node->symbol->declaration != NULL && definition_waits(measure, node->symbol->declaration);
    default:
        return false;
    }
}

static unsigned pattern_weight(const struct measure *measure, const struct node *pattern)
{
    if (pattern == NULL || thread_stack_is_low())
        return 0;
    struct sort *sort = g_hash_table_lookup(measure->identities->patterns, pattern);
    unsigned weight = sort == NULL ? 0 : (unsigned)sort_weight(measure->identities, sort);
    for (size_t i = 0; i < node_child_count(pattern); i++)
        weight += pattern_weight(measure, node_child(pattern, i));
    return weight;
}

/* The identities in the variables that the node brings into scope. */
static unsigned declared_weight(const struct measure *measure, const struct node *node)
{
    unsigned weight = 0;
    for (size_t i = 0; i < node_child_count(node); i++) {
        const struct node *child = node_child(node, i);
        if (child != NULL && child->kind == NODE_PARAMETERS)
            weight += pattern_weight(measure, child);
        else if (child != NULL &&
                 (child->kind == NODE_GENERATOR || child->kind == NODE_INPUT || child->kind == NODE_CHOOSE))
            weight += pattern_weight(measure, child->left);
    }
    return weight;
}

/* What an operator needs beyond the most that one of its parts does. */
static unsigned combine(struct measure *measure, const struct node *node, unsigned scope, unsigned left,
                        unsigned right)
{
    switch (node->kind) {
    case NODE_SEQUENTIAL:
    case NODE_SLIDING_CHOICE:
    case NODE_EXCEPTION:
    case NODE_HIDE:
    case NODE_PROJECT:
        return left + scope;
    case NODE_INTERRUPT:
        return left + (waits(measure, node->right) ? scope : right);
    case NODE_EXTERNAL_CHOICE: {
        bool left_waits = waits(measure, node->left), right_waits = waits(measure, node->right);
        return (left_waits ? 0 : left) + (right_waits ? 0 : right) + (left_waits || right_waits ? scope : 0);
    }
    case NODE_SYNCHRONISING_INTERRUPT:
    case NODE_SYNCHRONISING_CHOICE:
    case NODE_PARALLEL:
    case NODE_ALPHABETISED:
    case NODE_INTERLEAVE:
        return left + right + scope;
    default:
        break;
    }
    bool replicates = node->kind >= NODE_REPLICATED_EXTERNAL_CHOICE && node->kind <= NODE_REPLICATED_LINKED &&
                      node->kind != NODE_REPLICATED_INTERNAL_CHOICE;
    if (replicates && right > 0 && !waits(measure, node))
        identities_refuse(measure->identities, node->span,
                          "one component runs any number of processes that hold identities");
    return 0;
}

static unsigned width(struct measure *measure, const struct node *node, unsigned scope)
{
    if (node == NULL || measure->identities->obstacle != NULL)
        return 0;
    if (thread_stack_is_low()) {
        identities_refuse(measure->identities, node->span, "this is nested too deeply");
        return 0;
    }
    if (node->kind == NODE_NAME)
        return MAX(scope, GPOINTER_TO_UINT(g_hash_table_lookup(measure->widths, node->symbol->declaration)));
    scope += declared_weight(measure, node);
    unsigned most = scope, left = 0, right = 0;
    for (size_t i = 0; i < node_child_count(node); i++) {
        const struct node *child = node_child(node, i);
        unsigned own = width(measure, child, scope);
        left = child == node->left ? own : left;
        right = child == node->right ? own : right;
        most = MAX(most, own);
    }
    unsigned combined = combine(measure, node, scope, left, right);
    most = MAX(most, combined);
    if (most > MOST_WIDTH)
        identities_refuse(measure->identities, node->span,
                          "a process may hold more than %d identities at once", MOST_WIDTH);
    if ((node->kind == NODE_FUNCTION || node->kind == NODE_BINDING) &&
        most > GPOINTER_TO_UINT(g_hash_table_lookup(measure->widths, node))) {
        g_hash_table_insert(measure->widths, (void *)node, GUINT_TO_POINTER(most));
        measure->grew = true;
    }
    return most;
}

unsigned width_of_roots(struct identities *identities)
{
    g_autoptr(GHashTable) widths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    struct measure measure = {identities, widths, waiting, true};
    unsigned most = 0;
    while (measure.grew) {
        measure.grew = false;
        /* A definition is listed after the first one that names it. */
        for (size_t i = identities->roots->len; i-- > 0;) {
            unsigned own = width(&measure, identities->roots->pdata[i], 0);
            most = MAX(most, own);
        }
    }
    return most;
}
