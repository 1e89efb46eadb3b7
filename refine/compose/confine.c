#include "refine/compose/confine.h"

#include "refine/compose/compose.h"

struct completion {
    const struct confinement *confinement;
    const struct product *product;
    struct sharing members;
    struct lts_builder builder;
    uint32_t sink;
};

static void add_if_refused(struct completion *completion, uint32_t state, event_id event)
{
    if (edges_with(edges_of(completion->product->graph.lts, state), event).count == 0)
        lts_builder_add(&completion->builder, state, event, completion->sink);
}

/* Whether all the members that take part in the event offer it. */
static bool members_offer(const struct completion *completion, const struct edges *edges, event_id event)
{
    struct holders holders = sharing_holders(&completion->members, event);
    uint32_t count = event == EVENT_TOCK ? completion->confinement->members->len : holders.count;
    for (uint32_t i = 0; i < count; i++)
        if (edges_with(edges[event == EVENT_TOCK ? i : holders.items[i]], event).count == 0)
            return false;
    return count > 0;
}

/* Copies the state's edges, and adds those that only a monitor refuses. */
static bool complete_state(struct completion *completion, uint32_t state)
{
    const struct event_set *impossible = completion->confinement->impossible;
    const struct product *product = completion->product;
    LTS_FOR_EDGES (edge, product->graph.lts, state) {
        bool never = impossible != NULL && event_set_has(impossible, edge->event);
        lts_builder_add(&completion->builder, state, edge->event, never ? completion->sink : edge->target);
    }
    guint count = completion->confinement->members->len;
    g_autofree uint32_t *part_states = g_new(uint32_t, product->part_count);
    g_autofree struct edges *edges = g_new(struct edges, count);
    product_read_state(product, state, part_states);
    for (guint i = 0; i < count; i++)
        if (!automaton_edges(product->parts[i]->automaton, part_states[i], &edges[i]))
            return false;
    for (guint i = 0; i < count; i++)
        for (const struct lts_edge *edge = edges[i].items; edge < edges[i].items + edges[i].count; edge++)
            if (members_offer(completion, edges, edge->event))
                add_if_refused(completion, state, edge->event);
    return true;
}

static struct lts *complete(const struct confinement *confinement, const struct product *product,
                            struct budget *budget)
{
    guint count = confinement->members->len;
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, count + 1);
    for (guint i = 0; i < count; i++)
        alphabets[i] = product->parts[i]->alphabet;
    struct completion completion = {confinement,
                                    product,
                                    sharing_new(alphabets, count),
                                    {.budget = budget},
                                    product->graph.lts->state_count};
    for (uint32_t state = 0; !completion.builder.failed && state < completion.sink; state++) {
        if (!complete_state(&completion, state))
            completion.builder.failed = true;
    }
    lts_builder_add(&completion.builder, completion.sink, EVENT_TOCK, completion.sink);
    for (size_t i = 0; i < confinement->kept->count; i++)
        lts_builder_add(&completion.builder, completion.sink, confinement->kept->items[i], completion.sink);
    sharing_clear(&completion.members);
    return lts_builder_finish(&completion.builder, completion.sink + 1);
}

struct part *confine(const struct confinement *confinement, struct budget *budget)
{
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_extend(scope, (GPtrArray *)confinement->members, NULL, NULL);
    g_ptr_array_extend(scope, (GPtrArray *)confinement->known, NULL, NULL);
    g_autofree struct event_set *noted =
        sharing_union((const struct event_set *[]){confinement->kept, confinement->impossible}, 2);
    struct product *product = compose(
        &(struct composition){scope, {.state_limit = confinement->state_limit}, noted, .flat = true}, budget);
    struct lts *completed =
        product->graph.outcome == GRAPH_COMPLETE ? complete(confinement, product, budget) : NULL;
    product_free(product);
    struct part *part =
        completed == NULL
            ? NULL
            : part_minimise(completed, &(struct concealment){.kept = confinement->kept}, budget);
    if (part != NULL)
        part->source = NULL;
    lts_free(completed);
    return part;
}
