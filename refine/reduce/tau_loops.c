#include "refine/reduce/tau_loops.h"

#include "cspt/base/scc.h"

static uint32_t next_by_tau(const void *graph, uint32_t state, uint32_t *position)
{
    const struct lts *lts = graph;
    uint32_t edge = lts->first[state] + (*position)++;
    return edge < lts->first[state + 1] && lts->edges[edge].event == EVENT_TAU ? lts->edges[edge].target
                                                                               : SCC_NONE;
}

struct lts *tau_loops_collapse(const struct lts *lts, struct budget *budget, uint32_t *classes)
{
    size_t count = lts->state_count;
    uint32_t *room = budget_allocate(budget, count, (2 + SCC_SPARE_WORDS) * sizeof *room), class_count = 0;
    bool ok = room != NULL;
    if (ok)
        scc_find(
            &(struct scc_search){next_by_tau, lts, count, classes, room, room + count, room + 2 * count, 0});
    for (uint32_t place = 0; ok && place < count; place++) {
        class_count += classes[room[place]] == place;
        classes[room[place]] = class_count - 1;
    }
    budget_release(room);

    struct lts_builder builder = {.budget = budget, .failed = !ok};
    for (uint32_t state = 0; ok && state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            bool loops = edge->event == EVENT_TAU && classes[edge->target] == classes[state];
            lts_builder_add(&builder, classes[state], loops ? EVENT_DIVERGES : edge->event,
                            loops ? 0 : classes[edge->target]);
        }
    }
    return lts_builder_finish(&builder, class_count);
}
