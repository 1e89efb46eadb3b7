#include "refine/compose/confine.h"

#include "refine/compose/compose.h"

struct completion {
    const struct confinement *confinement;
    const struct product *product;
    struct ample *members; /* what they can do without the monitors */
    struct lts_builder builder;
    uint32_t sink;
};

static void add_if_refused(struct completion *completion, uint32_t state, event_id event)
{
    if (edges_with(edges_of(completion->product->lts, state), event).count == 0)
        lts_builder_add(&completion->builder, state, event, completion->sink);
}

/* Copies the state's edges, and adds those that only a monitor refuses. */
static bool complete_state(struct completion *completion, uint32_t state, uint32_t *member_states)
{
    const struct event_set *impossible = completion->confinement->impossible;
    struct ample *members = completion->members;
    LTS_FOR_EDGES (edge, completion->product->lts, state) {
        bool never = impossible != NULL && event_set_has(impossible, edge->event);
        lts_builder_add(&completion->builder, state, edge->event, never ? completion->sink : edge->target);
    }
    for (uint32_t i = 0; i < members->count; i++)
        member_states[i] = product_part_state(completion->product, state, i);
    if (!ample_load(members, member_states))
        return false;
    if (members->urgent_count == 0)
        add_if_refused(completion, state, EVENT_TOCK);
    for (uint32_t i = 0; i < members->count; i++) {
        for (uint32_t k = 0; k < members->edges[i].count; k++) {
            if (ample_enable(members, members->edges[i].items[k].event))
                add_if_refused(completion, state, members->edges[i].items[k].event);
        }
    }
    return true;
}

static struct lts *complete(const struct confinement *confinement, const struct product *product,
                            struct budget *budget)
{
    guint count = confinement->members->len;
    struct completion completion = {confinement,
                                    product,
                                    ample_new(product->parts, count, NULL),
                                    {.budget = budget},
                                    product->lts->state_count};
    g_autofree uint32_t *member_states = g_new(uint32_t, count);
    for (uint32_t state = 0; !completion.builder.failed && state < completion.sink; state++) {
        if (!complete_state(&completion, state, member_states))
            completion.builder.failed = true;
    }
    lts_builder_add(&completion.builder, completion.sink, EVENT_TOCK, completion.sink);
    for (size_t i = 0; i < confinement->kept->count; i++)
        lts_builder_add(&completion.builder, completion.sink, confinement->kept->items[i], completion.sink);
    ample_free(completion.members);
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
        product->outcome == PRODUCT_COMPLETE ? complete(confinement, product, budget) : NULL;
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
