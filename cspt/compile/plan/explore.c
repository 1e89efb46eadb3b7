/* Leaves are explored in rounds of growing effort, so that the small ones narrow down what the large ones
 * have to follow. A leaf that is still too large is split if there is a network within it, and otherwise left
 * to be expanded on demand. Effort is counted and not timed, so the outcome is the same on every run. */
#include "cspt/compile/plan/plan.h"

/* In states and edges. */
struct effort {
    size_t each;  /* for one leaf */
    size_t waste; /* for all the leaves that turn out larger */
    size_t depth; /* an unbounded counter shows by its depth long before its size */
};

static const struct effort glance = {1 << 9, SIZE_MAX, 1 << 9};
static const struct effort closer_look = {1 << 13, 1 << 15, 1 << 10};
static const struct effort last_try = {1 << 16, 1 << 17, 1 << 11};
static const struct effort eager_try = {1 << 23, 1 << 24, 1 << 20};

/* Narrowing one leaf may narrow the next; it is seldom worth following further than this. */
enum { MOST_NARROWINGS = 4 };

static void find_leaves(struct plan_node *node, GPtrArray *leaves)
{
    if (node->kind == NODE_LEAF && node->leaf->lts == NULL)
        g_ptr_array_add(leaves, node);
    for (size_t i = 0; i < node->children->len; i++)
        find_leaves(node_child(node, i), leaves);
}

static GPtrArray *implicit_leaves(struct plan_node *root)
{
    GPtrArray *leaves = g_ptr_array_new();
    find_leaves(root, leaves);
    return leaves;
}

static void explore_round(const struct compiler *compiler, struct plan_node *root, struct effort effort)
{
    if (compiler->options->leaf_work != 0)
        effort.each = MIN(effort.each, compiler->options->leaf_work);
    g_autoptr(GPtrArray) leaves = implicit_leaves(root);
    bool learnt = false;
    for (size_t i = 0; i < leaves->len && effort.waste >= effort.each; i++) {
        struct plan_node *node = leaves->pdata[i];
        if (node->explored || node->work_tried >= effort.each || !budget_is_open(compiler->options->budget))
            continue;
        node->work_tried = effort.each;
        node->explored = expansion_explore(node->leaf->expansion, node->wanted, effort.each, effort.depth);
        effort.waste -= node->explored ? 0 : effort.each;
        learnt |= node->explored;
    }
    if (learnt)
        plan_flow(root);
}

static bool split_large_leaves(struct compiler *compiler, struct plan_node *root)
{
    g_autoptr(GPtrArray) leaves = implicit_leaves(root);
    bool split = false;
    for (size_t i = 0; i < leaves->len && budget_is_open(compiler->options->budget); i++)
        split |= !((struct plan_node *)leaves->pdata[i])->explored && plan_split(compiler, leaves->pdata[i]);
    return split;
}

bool plan_explore(struct compiler *compiler, struct plan_node *root)
{
    struct budget *budget = compiler->options->budget;
    for (bool again = true; again;) {
        plan_flow(root);
        if (root->setting.on_demand)
            return true;
        explore_round(compiler, root, glance);
        explore_round(compiler, root, closer_look);
        again = split_large_leaves(compiler, root);
        if (!budget_is_open(budget))
            return false;
    }
    if (compiler->options->eager || root->kind != NODE_LEAF)
        explore_round(compiler, root, compiler->options->eager ? eager_try : last_try);
    for (int i = 0; i < MOST_NARROWINGS && root->kind != NODE_LEAF && plan_flow(root); i++)
        continue;
    g_autoptr(GPtrArray) leaves = implicit_leaves(root);
    for (size_t i = 0; i < leaves->len; i++) {
        struct plan_node *node = leaves->pdata[i];
        if (node->explored && !leaf_make_explicit(node->leaf, node->wanted))
            return false;
    }
    return budget_is_open(budget);
}
