#include "refine/compose/product.h"

#include "cspt/compile/network/layout.h"
#include "cspt/machine/reachability.h"

static void add_rule(struct network *network, event_id event, struct holders holders)
{
    network_add_rule(network, (struct rule){.event = event, .cause = event, .fires = true}, NULL, 0);
    network_rule(network, network->rules->len - 1)->clause_count = holders.count;
    for (uint32_t i = 0; i < holders.count; i++)
        g_array_append_val(network->clauses,
                           ((struct clause){CLAUSE_MOVE, holders.items[i], event, event + 1}));
}

/* The rules are in the order of their first leaves, so that each leaf's bits lie in few words. NULL once the
 * budget has ended. */
static struct network *network_of_parts(const struct product *product)
{
    uint32_t count = product->part_count;
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, count + 1);
    g_autofree uint32_t *everyone = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (automaton_leaf(product->parts[i]->automaton) == NULL)
            return NULL;
        alphabets[i] = product->parts[i]->alphabet;
        everyone[i] = i;
    }
    struct sharing sharing = sharing_new(alphabets, count);
    struct network *network = network_new(product->budget);
    network->lazy_rows = true;
    g_ptr_array_set_free_func(network->leaves, NULL);
    for (uint32_t i = 0; i < count; i++) {
        g_ptr_array_add(network->leaves, automaton_leaf(product->parts[i]->automaton));
        add_rule(network, EVENT_TAU, (struct holders){&i, 1});
        if (product->parts[i]->residue != RESIDUE_NONE)
            add_rule(network, EVENT_OTHER, (struct holders){&i, 1});
        for (size_t k = 0; k < alphabets[i]->count; k++) {
            struct holders holders = sharing_holders(&sharing, alphabets[i]->items[k]);
            if (holders.items[0] == i)
                add_rule(network, alphabets[i]->items[k], holders);
        }
    }
    add_rule(network, EVENT_TOCK, (struct holders){everyone, count});
    sharing_clear(&sharing);
    return network;
}

static const struct event_set *look_ahead(void *product, uint32_t leaf, uint32_t state)
{
    return automaton_look_ahead(((const struct product *)product)->parts[leaf]->automaton, state);
}

static void find_stop_path(struct product *product)
{
    struct state_graph *graph = &product->graph;
    bool *last = budget_allocate(product->budget, graph->lts->state_count, sizeof *last);
    if (last != NULL) {
        last[graph->stop_source] = true;
        product->stop_path = lts_earliest_path(graph->lts, last, product->budget);
    }
    budget_release(last);
    if (product->stop_path != NULL)
        g_array_append_val(product->stop_path, graph->stop);
    else
        state_graph_clear(graph);
}

struct product *product_explore(struct part *const *parts, uint32_t count,
                                const struct product_options *options, struct budget *budget)
{
    struct product *product = g_new0(struct product, 1);
    product->parts = g_memdup2(parts, count * sizeof *parts);
    product->part_count = count;
    product->budget = budget_share(budget, 0, 0);
    struct ample_sets ample = {options->observed, options->orders == ORDERS_FOR_BRANCHING, look_ahead,
                               product};
    struct network *network = network_of_parts(product);
    bool reduces = options->orders != ORDERS_ALL && count > 1;
    if (network != NULL && reduces)
        network->ample = &ample;
    struct origin *origin = network == NULL ? NULL : network_machine(network);
    if (origin == NULL)
        return product;

    product->fields = g_memdup2(network_layout(origin)->fields, count * sizeof *product->fields);
    g_autofree uint64_t *start = g_new0(uint64_t, origin->machine.words);
    for (uint32_t i = 0; options->start != NULL && i < count; i++)
        field_write(product->fields[i], start, options->start[i]);
    struct exploration exploration = {.machine = &origin->machine,
                                      .exhaustive = reduces ? network_exhaustive_machine(origin) : NULL,
                                      .start = start,
                                      .observer = options->observer,
                                      .forbidden = options->forbidden,
                                      .state_limit = options->state_limit,
                                      .threads = options->threads};
    product->graph = state_graph_explore(&exploration, product->budget);
    origin_free(origin);
    if (product->graph.outcome == GRAPH_STOPPED)
        find_stop_path(product);
    return product;
}

uint32_t product_read_state(const struct product *product, uint32_t state, uint32_t *part_states)
{
    uint32_t observer = 0;
    const uint64_t *words = state_graph_state(&product->graph, state, &observer);
    for (uint32_t i = 0; i < product->part_count; i++)
        part_states[i] = field_read(product->fields[i], words);
    return observer;
}

void product_free(struct product *product)
{
    if (product == NULL)
        return;
    for (guint i = 0; product->own_parts != NULL && i < product->own_parts->len; i++) {
        struct part *part = product->own_parts->pdata[i];
        struct product *origin = part->product;
        part_free(part);
        product_free(origin);
    }
    g_clear_pointer(&product->own_parts, g_ptr_array_unref);
    g_clear_pointer(&product->stop_path, g_array_unref);
    state_graph_clear(&product->graph);
    budget_free(product->budget);
    g_free(product->fields);
    g_free(product->parts);
    g_free(product);
}

struct part *product_minimise(struct product *product, const struct concealment *concealment)
{
    struct part *part = part_minimise(product->graph.lts, concealment, product->budget);
    if (part != NULL)
        part->product = product;
    return part;
}
