/* The stages from a term to its machine. A compression inside the term goes through them by itself. */
#include "cspt/compile/network/acceptances.h"
#include "cspt/compile/network/minimise.h"
#include "cspt/compile/network/pack.h"
#include "cspt/compile/plan/plan.h"

/* A chase at the very top needs no network around it. */
static struct origin *take_lone_origin(struct plan_node *root)
{
    if (root->kind != NODE_LEAF || root->leaf->literal || root->leaf->lts != NULL)
        return NULL;
    g_clear_pointer(&root->leaf->expansion, expansion_free);
    root->leaf->origin->settle = NULL;
    return g_steal_pointer(&root->leaf->origin);
}

/* What a chase follows must not depend on `reduce`. */
static bool reduce(struct network *network, const struct compile_options *options, struct setting setting)
{
    if (options->compress == NULL)
        return true;
    if (setting.unreduced)
        return network_shorten_leaves(network, options);
    return !options->reduce || network_minimise(network, options);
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
    bool ok = network_drop_idle_clauses(network);
    struct acceptances *acceptances = ok ? acceptances_new(network) : NULL;
    if (!ok || !reduce(network, options, setting) || !network_pack(network, options->cramped) ||
        !budget_is_open(options->budget)) {
        acceptances_free(acceptances);
        network_free(network);
        return NULL;
    }
    struct origin *origin = network_machine(network);
    return acceptances == NULL ? origin : acceptances_machine(acceptances, origin, options->ignores_refusals);
}
