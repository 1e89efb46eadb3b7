#include "cspt/compile/network/network.h"

#include "cspt/compile/leaf/labels.h"

struct network *network_new(struct budget *budget)
{
    struct network *network = g_new(struct network, 1);
    *network = (struct network){
        .leaves = g_ptr_array_new_with_free_func((GDestroyNotify)leaf_free),
        .rules = g_array_new(FALSE, FALSE, sizeof(struct rule)),
        .clauses = g_array_sized_new(FALSE, FALSE, sizeof(struct clause), 16),
        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .budget = budget,
    };
    return network;
}

void network_free(struct network *network)
{
    if (network == NULL)
        return;
    g_ptr_array_unref(network->leaves);
    g_array_unref(network->rules);
    g_array_unref(network->clauses);
    g_ptr_array_unref(network->groups);
    g_free(network);
}

uint32_t network_add_rule(struct network *network, struct rule rule, const struct clause *clauses,
                          size_t count)
{
    rule.first_clause = network->clauses->len;
    rule.clause_count = count;
    g_array_append_vals(network->clauses, clauses, count);
    return g_array_append_val(network->rules, rule)->len - 1;
}

static void drop_idle_clauses(struct network *network, struct rule *rule, struct labels *const *labels)
{
    struct clause *kept = network_clauses(network, rule);
    NETWORK_FOR_CLAUSES(clause, network, rule)
    {
        bool known =
            clause->kind == CLAUSE_MOVE && clause->low != EVENT_TAU && labels[clause->subject] != NULL;
        const struct label *label = known ? labels_find(labels[clause->subject], clause->low) : NULL;
        if (label == NULL || !label->idle)
            *kept++ = *clause;
    }
    rule->clause_count = kept - network_clauses(network, rule);
}

bool network_drop_idle_clauses(struct network *network)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func((GDestroyNotify)labels_free);
    for (size_t i = 0; i < network->leaves->len; i++) {
        const struct leaf *leaf = network_leaf(network, i);
        bool wanted = leaf->literal && leaf->lts != NULL && network->leaves->len > 1;
        g_ptr_array_add(labels, wanted ? labels_new(leaf->lts, network->budget) : NULL);
    }
    for (size_t i = 0; i < network->rules->len; i++)
        drop_idle_clauses(network, network_rule(network, i), (struct labels **)labels->pdata);
    return budget_is_open(network->budget);
}
