#include "refine/compose/paths.h"

bool *paths_offering(const struct lts *lts, const struct event_set *events, struct budget *budget)
{
    bool *flags = budget_allocate(budget, lts->state_count, sizeof *flags);
    for (uint32_t state = 0; flags != NULL && state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state)
            flags[state] = flags[state] || event_set_has(events, edge->event);
    }
    return flags;
}

bool paths_spread_back(const struct lts *reverse, const struct event_set *through, bool *flags,
                       struct budget *budget)
{
    uint32_t *stack = budget_allocate(budget, reverse->state_count, sizeof *stack), count = 0;
    if (stack == NULL)
        return false;
    for (uint32_t state = 0; state < reverse->state_count; state++) {
        if (flags[state])
            stack[count++] = state;
    }
    while (count > 0) {
        uint32_t state = stack[--count];
        LTS_FOR_EDGES (edge, reverse, state) {
            if (!flags[edge->target] && (through == NULL || event_set_has(through, edge->event))) {
                flags[edge->target] = true;
                stack[count++] = edge->target;
            }
        }
    }
    budget_release(stack);
    return true;
}

bool *paths_hopeless(const struct lts *lts, const struct lts *reverse, const struct event_set *events,
                     struct budget *budget)
{
    bool *flags = reverse == NULL ? NULL : paths_offering(lts, events, budget);
    if (flags != NULL && !paths_spread_back(reverse, NULL, flags, budget))
        g_clear_pointer(&flags, budget_release);
    for (uint32_t state = 0; flags != NULL && state < lts->state_count; state++)
        flags[state] = !flags[state];
    return flags;
}

/* How a state was first reached. */
struct arrival {
    bool reached;
    uint32_t source;
    event_id event;
};

static GArray *trace_back(const struct arrival *arrivals, uint32_t end)
{
    guint length = 0;
    for (uint32_t state = end; state != 0; state = arrivals[state].source)
        length++;
    GArray *path = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct lts_edge)), length);
    for (uint32_t state = end; state != 0; state = arrivals[state].source)
        g_array_index(path, struct lts_edge, --length) = (struct lts_edge){arrivals[state].event, state};
    return path;
}

/* Queues the new targets of either the tocks or the other edges of `state`, and returns the new count. */
static uint32_t arrive(const struct lts *lts, uint32_t state, bool tocks, struct arrival *arrivals,
                       uint32_t *queue, uint32_t count)
{
    LTS_FOR_EDGES (edge, lts, state) {
        if ((edge->event == EVENT_TOCK) == tocks && !arrivals[edge->target].reached) {
            arrivals[edge->target] = (struct arrival){true, state, edge->event};
            queue[count++] = edge->target;
        }
    }
    return count;
}

GArray *paths_earliest(const struct lts *lts, const bool *flags, struct budget *budget)
{
    struct arrival *arrivals = budget_allocate(budget, lts->state_count, sizeof *arrivals);
    uint32_t *queue = budget_allocate(budget, lts->state_count, sizeof *queue), count = 0;
    if (arrivals != NULL && queue != NULL) {
        arrivals[0].reached = true;
        count = 1;
    }
    GArray *path = NULL;
    for (uint32_t next = 0, instant = 0; path == NULL && next < count; next++) {
        if (flags[queue[next]])
            path = trace_back(arrivals, queue[next]);
        count = arrive(lts, queue[next], false, arrivals, queue, count);
        if (next + 1 < count)
            continue;
        /* This instant is exhausted, so time may pass. */
        for (; instant <= next; instant++)
            count = arrive(lts, queue[instant], true, arrivals, queue, count);
    }
    budget_release(arrivals);
    budget_release(queue);
    return path;
}

GArray *paths_earliest_event(const struct lts *lts, const struct event_set *events, struct budget *budget)
{
    bool *offering = paths_offering(lts, events, budget);
    GArray *path = offering == NULL ? NULL : paths_earliest(lts, offering, budget);
    budget_release(offering);
    if (path == NULL)
        return NULL;
    uint32_t end = path->len == 0 ? 0 : g_array_index(path, struct lts_edge, path->len - 1).target;
    const struct lts_edge *edge = lts->edges + lts->first[end];
    while (!event_set_has(events, edge->event))
        edge++;
    return g_array_append_vals(path, edge, 1);
}

size_t paths_duration(const GArray *path)
{
    size_t tocks = 0;
    for (guint i = 0; i < path->len; i++)
        tocks += g_array_index(path, struct lts_edge, i).event == EVENT_TOCK;
    return tocks;
}
