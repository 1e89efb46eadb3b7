/* The stages from a term to its machine. A compression inside the term goes through them by itself. */
#include "cspt/compile/network/minimise.h"
#include "cspt/compile/network/pack.h"
#include "cspt/compile/plan/plan.h"

/* A chase at the very top needs no network around it. */
static struct origin *take_lone_origin(struct plan_node *root)
{
    if (root->kind != NODE_LEAF || root->leaf->literal || root->leaf->lts != NULL)
        return NULL;
    g_clear_pointer(&root->leaf->expansion, expansion_free);
    return g_steal_pointer(&root->leaf->origin);
}

struct origin *compile_origin(struct compiler *compiler, const struct process *term, struct setting setting)
{
    const struct compile_options *options = compiler->options;
    struct plan_node *root = plan_new(compiler, term, setting);
    if (root == NULL)
        return NULL;
    struct origin *lone = take_lone_origin(root);
    struct network *network =
        lone == NULL && plan_explore(compiler, root) ? plan_to_network(root, options) : NULL;
    plan_free(root);
    if (network == NULL)
        return lone;
    network->prefers_triggers = options->cramped;
    bool reduces = options->reduce && options->compress != NULL && !setting.unreduced;
    if (network_drop_idle_clauses(network) && (!reduces || network_minimise(network, options)) &&
        network_pack(network, options->cramped))
        return network_machine(network);
    network_free(network);
    return NULL;
}
