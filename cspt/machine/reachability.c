#include "cspt/machine/reachability.h"

#include <string.h>

bool *lts_offering(const struct lts *lts, const struct event_set *events, struct budget *budget)
{
    bool *flags = budget_allocate(budget, lts->state_count, sizeof *flags);
    for (uint32_t state = 0; flags != NULL && state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state)
            flags[state] = flags[state] || (events->count == 1 ? edge->event == events->items[0]
                                                               : event_set_has(events, edge->event));
    }
    return flags;
}

static bool may_pass(const struct event_set *through, const struct lts_edge *edge)
{
    return through == NULL || event_set_has(through, edge->event);
}

/* Most edges lead to states that were found later, so one pass from the last state flags most of those that
 * can be. Returns how many edges leave the others. */
static size_t sweep_backwards(const struct lts *lts, const struct event_set *through, bool *flags)
{
    size_t left = 0;
    for (uint32_t state = lts->state_count; state-- > 0;) {
        for (uint32_t k = lts->first[state]; !flags[state] && k < lts->first[state + 1]; k++)
            flags[state] = flags[lts->edges[k].target] && may_pass(through, &lts->edges[k]);
        left += flags[state] ? 0 : lts->first[state + 1] - lts->first[state];
    }
    return left;
}

/* An edge in the list of those that enter a state. Lists count from 1. */
struct entering {
    uint32_t source, next;
};

bool lts_close_backwards(const struct lts *lts, const struct event_set *through, bool *flags,
                         struct budget *budget)
{
    size_t left = sweep_backwards(lts, through, flags);
    if (left == 0)
        return true;
    uint32_t *lists = budget_allocate(budget, lts->state_count, sizeof *lists), listed = 0, count = 0;
    uint32_t *stack = budget_allocate(budget, lts->state_count, sizeof *stack);
    struct entering *edges = budget_allocate(budget, left + 1, sizeof *edges);
    bool ok = lists != NULL && stack != NULL && edges != NULL;
    for (uint32_t state = 0; ok && state < lts->state_count; state++) {
        for (uint32_t k = lts->first[state]; !flags[state] && k < lts->first[state + 1]; k++) {
            if (!may_pass(through, &lts->edges[k]))
                continue;
            edges[++listed] = (struct entering){state, lists[lts->edges[k].target]};
            lists[lts->edges[k].target] = listed;
        }
    }
    for (uint32_t state = 0; ok && state < lts->state_count; state++)
        if (flags[state] && lists[state] != 0)
            stack[count++] = state;
    while (count > 0) {
        for (uint32_t edge = lists[stack[--count]]; edge != 0; edge = edges[edge].next) {
            if (!flags[edges[edge].source])
                stack[count++] = edges[edge].source;
            flags[edges[edge].source] = true;
        }
    }
    budget_release(lists);
    budget_release(stack);
    budget_release(edges);
    return ok;
}

bool *lts_never_reaching(const struct lts *lts, const struct event_set *events, struct budget *budget)
{
    bool *flags = lts_offering(lts, events, budget);
    if (flags != NULL && !lts_close_backwards(lts, NULL, flags, budget))
        g_clear_pointer(&flags, budget_release);
    for (uint32_t state = 0; flags != NULL && state < lts->state_count; state++)
        flags[state] = !flags[state];
    return flags;
}

bool lts_always_reaches(const struct lts *lts, const struct event_set *through,
                        const struct event_set *events, struct budget *budget)
{
    bool *flags = lts_offering(lts, events, budget);
    bool always = flags != NULL && lts_close_backwards(lts, through, flags, budget) &&
                  memchr(flags, false, lts->state_count) == NULL;
    budget_release(flags);
    return always;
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

GArray *lts_earliest_path(const struct lts *lts, const bool *flags, struct budget *budget)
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

GArray *lts_earliest_event(const struct lts *lts, const struct event_set *events, struct budget *budget)
{
    bool *offering = lts_offering(lts, events, budget);
    GArray *path = offering == NULL ? NULL : lts_earliest_path(lts, offering, budget);
    budget_release(offering);
    if (path == NULL)
        return NULL;
    uint32_t end = path->len == 0 ? 0 : g_array_index(path, struct lts_edge, path->len - 1).target;
    const struct lts_edge *edge = lts->edges + lts->first[end];
    while (!event_set_has(events, edge->event))
        edge++;
    return g_array_append_vals(path, edge, 1);
}

size_t lts_path_duration(const GArray *path)
{
    size_t tocks = 0;
    for (guint i = 0; i < path->len; i++)
        tocks += g_array_index(path, struct lts_edge, i).event == EVENT_TOCK;
    return tocks;
}

/* The edge by which a state was first reached. */
struct parent {
    uint32_t source, edge;
    bool known, kept;
};

struct lts *lts_skeleton(const struct lts *lts, struct budget *budget)
{
    struct parent *parents = budget_allocate(budget, lts->state_count, sizeof *parents);
    struct lts_builder builder = {.budget = budget, .failed = parents == NULL};
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (uint32_t state = 0; !builder.failed && state < lts->state_count; state++) {
        g_assert(state == 0 || parents[state].known);
        for (uint32_t k = lts->first[state]; k < lts->first[state + 1]; k++) {
            struct lts_edge edge = lts->edges[k];
            if (!parents[edge.target].known)
                parents[edge.target] = (struct parent){state, k, .known = true};
            bool is_new = g_hash_table_add(met, GUINT_TO_POINTER(edge.event));
            if (is_new || k == lts->first[state])
                lts_builder_add(&builder, state, edge.event, edge.target);
            for (uint32_t at = state; is_new && at != 0 && !parents[at].kept; at = parents[at].source) {
                parents[at].kept = true;
                lts_builder_add(&builder, parents[at].source, lts->edges[parents[at].edge].event, at);
            }
        }
    }
    budget_release(parents);
    return lts_builder_finish(&builder, lts->state_count);
}
