#include "refine/zones/walk.h"

enum { LONGEST_LOOPING_RUN = 200000 };

struct zone_walk zone_walk_start(struct zone_graph *graph, struct counterexample *run)
{
    return (struct zone_walk){graph, graph->places[0], .run = run};
}

static void pass_time(struct zone_walk *walk, int64_t tocks)
{
    if (tocks > 4 * LARGEST_CONSTANT - walk->time)
        timed_give_up(walk->graph->automaton, "a run lasts for 2^58 units");
    counterexample_add(walk->run, (struct run_step){EVENT_TOCK, EVENT_TOCK}, tocks);
    walk->time += tocks;
    for (size_t i = 1; i < walk->place->size; i++)
        walk->values[i] += tocks;
}

void zone_walk_wait(struct zone_walk *walk, int64_t tocks)
{
    for (const struct place *place = walk->place;;) {
        int64_t until = tocks;
        size_t clock = 0;
        for (size_t i = 1; i < place->size; i++) {
            int64_t due = MAX(0, place->uses[i].folded_timeout - walk->values[i]);
            if (place->uses[i].folded_timeout > 0 && !walk->timed_out[i] && due <= until) {
                until = due;
                clock = i;
            }
        }
        pass_time(walk, until);
        tocks -= until;
        if (clock == 0)
            return;
        counterexample_add(walk->run, (struct run_step){EVENT_TAU, EVENT_TIMEOUT}, 1);
        walk->timed_out[clock] = true;
    }
}

static void copy_clocks(const struct zone_walk *walk, const struct timed_edge *edge, int64_t *values)
{
    for (size_t i = 0; i <= edge->target->clock_count; i++)
        values[i] = walk->values[edge->sources[i] & SOURCE_CLOCK];
}

void zone_walk_take(struct zone_walk *walk, const struct timed_edge *edge)
{
    bool hidden = edge->event == EVENT_TAU;
    zone_walk_wait(walk, 0);
    if (!hidden || (edge->cause != CAUSE_SILENT && edge->cause != CAUSE_REFUSAL))
        counterexample_add(walk->run, (struct run_step){edge->event, hidden ? edge->cause : edge->event}, 1);
    struct zone_walk before = *walk;
    copy_clocks(&before, edge, walk->values);
    for (size_t i = 1; i <= edge->target->clock_count; i++)
        walk->timed_out[i] = (edge->sources[i] & SOURCE_MOVED) == 0 && before.timed_out[edge->sources[i]];
    walk->place = zone_graph_place(walk->graph, edge->target);
}

static bool is_enabled(const struct zone_walk *walk, const struct box *guard)
{
    for (const struct clock_range *range = guard->ranges; range < guard->ranges + guard->count; range++)
        if (walk->values[range->clock] < range->low || walk->values[range->clock] > range->high)
            return false;
    return true;
}

bool zone_walk_step_into(struct zone_walk *walk, const struct event_set *events, zone_set set)
{
    const struct location *location = walk->place->location;
    for (const struct timed_edge *edge = location->edges; edge < location->edges + location->edge_count;
         edge++) {
        const struct place *target = zone_graph_target(walk->graph, edge);
        if (target == NULL || (events != NULL && !event_set_has(events, edge->event)) ||
            !is_enabled(walk, edge->guard))
            continue;
        int64_t values[MOST_CLOCKS + 1];
        copy_clocks(walk, edge, values);
        if (zone_set_has(set, target, values)) {
            zone_walk_take(walk, edge);
            return true;
        }
    }
    return false;
}

/* The oldest lead that has the state leads to a still older one, so the walk ends. */
void zone_walk_follow(struct zone_walk *walk, struct zone_space *space, struct zone_reach reach)
{
    while (!zone_walk_is_in(walk, reach.paths.goal)) {
        const struct zone_lead *oldest = NULL;
        for (const struct zone_lead *lead = reach.leads[walk->place->number]; lead != NULL;
             lead = lead->older) {
            zone_space_spend(space, 1);
            if (lead->zone != NULL && zone_has(lead->zone, walk->place->size, walk->values))
                oldest = lead;
        }
        g_assert(oldest != NULL && (oldest->edge != NULL || oldest->awaited != NULL));
        int64_t tocks = 1;
        for (size_t i = 1; oldest->edge == NULL && i < walk->place->size; i++)
            tocks = MAX(tocks, -oldest->awaited[i] - walk->values[i]);
        if (oldest->edge != NULL)
            zone_walk_take(walk, oldest->edge);
        else
            zone_walk_wait(walk, tocks);
    }
}

bool zone_walk_is_long(const struct zone_walk *walk)
{
    return walk->run->run->len > LONGEST_LOOPING_RUN;
}

/* Whether no guard will ever tell them apart. */
static bool are_alike(const struct zone_walk *first, const struct zone_walk *second)
{
    for (size_t i = 1; first->place == second->place && i < first->place->size; i++)
        if (first->values[i] != second->values[i] &&
            MIN(first->values[i], second->values[i]) <= first->place->uses[i].upper)
            return false;
    return first->place == second->place;
}

struct visit {
    struct zone_walk walk;
    size_t length; /* of the run until then */
    const struct visit *earlier;
};

/* Joins the waits in a row, except at the start of the loop. */
static void close_loop(struct counterexample *run, size_t loop_start)
{
    g_autoptr(GArray) steps = run->run, waits = g_steal_pointer(&run->waits);
    run->run = g_array_new(FALSE, FALSE, sizeof(struct run_step));
    run->loop_start = COUNTEREXAMPLE_NO_LOOP;
    for (size_t i = 0; i < steps->len; i++) {
        if (i == loop_start)
            run->loop_start = run->run->len;
        counterexample_add(run, g_array_index(steps, struct run_step, i), g_array_index(waits, int64_t, i));
    }
}

bool zone_walk_loop(struct zone_walk *walk, void (*turn)(struct zone_walk *walk, void *context),
                    void *context, size_t most)
{
    const struct visit *visits = NULL, *again = NULL;
    for (size_t turns = 0; again == NULL && turns < most && !zone_walk_is_long(walk); turns++) {
        zone_walk_wait(walk, 0);
        struct visit *visit = zone_graph_allocate(walk->graph, sizeof *visit);
        *visit = (struct visit){*walk, walk->run->run->len, visits};
        visits = visit;
        walk->run->loop_start = visit->length;
        turn(walk, context);
        zone_walk_wait(walk, 0);
        for (again = visits; again != NULL && !are_alike(&again->walk, walk);)
            again = again->earlier;
    }
    close_loop(walk->run, again == NULL ? COUNTEREXAMPLE_NO_LOOP : again->length);
    return again != NULL;
}
