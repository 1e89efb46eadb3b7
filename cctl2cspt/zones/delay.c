/* One backward search finds the delay from every position: the spare clock has to reach HORIZON just as the
 * awaited formula holds, so it starts that much below. What remains is which of those delays a reachable
 * onset has. */
#include "cctl2cspt/zones/delay.h"

#define HORIZON LARGEST_CONSTANT

struct measure {
    struct zone_explanation *explanation;
    struct zone_space *space;
    zone_set from, not_from;
    bool greatest;
    zone_set timed; /* where the spare clock is right for some path to the awaited formula */
};

/* The positions where `from` holds, and whose state is in the set. */
static zone_set starts_in(const struct measure *measure, zone_set set)
{
    return zone_set_and(measure->space, measure->from,
                        zone_evaluate_settled(measure->explanation->evaluator, set));
}

/* The paths to just before an onset among `starts`. */
static struct zone_reach approach(const struct measure *measure, zone_set starts)
{
    struct zone_space *space = measure->space;
    zone_set before =
        zone_set_or(space, zone_set_before_events(space, starts, NULL), zone_set_before_tock(space, starts));
    return zone_reach(
        space, (struct zone_paths){space->all, .goal = zone_set_and(space, measure->not_from, before)});
}

static bool has_onset(const struct measure *measure, zone_set set)
{
    const struct zone_walk *walk = &measure->explanation->walk;
    zone_set starts = starts_in(measure, set);
    return zone_walk_is_in(walk, starts) ||
           zone_walk_is_in(walk, zone_reach_states(measure->space, approach(measure, starts)));
}

static void walk_to_onset(const struct measure *measure, zone_set set, const struct formula *from)
{
    struct zone_walk *walk = &measure->explanation->walk;
    zone_set starts = starts_in(measure, set);
    if (!zone_walk_is_in(walk, starts)) {
        zone_walk_follow(walk, measure->space, approach(measure, starts));
        if (!zone_walk_step_into(walk, NULL, starts))
            zone_walk_wait(walk, 1);
    }
    zone_explain_value(measure->explanation, from, true);
    zone_explain_settle(measure->explanation);
}

/* Where the delay can be this long or longer; for the least, this short or shorter. */
static zone_set attaining(const struct measure *measure, int64_t delay)
{
    return zone_set_at(measure->space, measure->timed, HORIZON - delay);
}

/* The extreme over the zones, whether or not an onset reaches them. Often one does. */
static int64_t likely_delay(const struct measure *measure)
{
    zone_set starts = starts_in(measure, measure->timed);
    int64_t extreme = measure->greatest ? 0 : HORIZON;
    for (size_t i = 0; i < measure->space->graph->place_count; i++) {
        size_t size = measure->space->graph->places[i]->size;
        for (const struct zone_list *item = starts[i]; item != NULL; item = item->next)
            extreme = measure->greatest ? MAX(extreme, HORIZON + item->zone[size - 1])
                                        : MIN(extreme, HORIZON - MIN(HORIZON, item->zone[(size - 1) * size]));
    }
    return extreme;
}

/* Gallops away from the likely delay until one is attained, and then bisects. Some delay is. */
static int64_t extreme_delay(const struct measure *measure)
{
    int64_t direction = measure->greatest ? -1 : 1, attained = likely_delay(measure),
            missed = attained - direction;
    for (int64_t step = 1; !has_onset(measure, attaining(measure, attained)); step *= 2) {
        missed = attained;
        attained = CLAMP(attained + direction * step, 0, HORIZON);
    }
    while (attained - missed != direction) {
        int64_t middle = (attained + missed) / 2;
        *(has_onset(measure, attaining(measure, middle)) ? &attained : &missed) = middle;
    }
    return attained;
}

bool zone_measure_delay(struct zone_explanation *explanation, struct zone_query query, uint64_t *delay)
{
    struct zone_evaluator *evaluator = explanation->evaluator;
    struct zone_space *space = evaluator->space;
    struct measure measure = {explanation, space, zone_evaluate(evaluator, query.from, true),
                              zone_evaluate(evaluator, query.from, false), .greatest = query.greatest};
    *delay = query.greatest ? 0 : DELAY_INFINITE;
    if (!has_onset(&measure, space->all))
        return false;
    zone_set arrived = zone_evaluate(evaluator, query.to, true), waiting = zone_set_not(space, arrived);
    zone_set endless = query.greatest ? zone_evaluate_lasting(evaluator, waiting)
                                      : zone_set_not(space, zone_set_until(space, waiting, arrived));
    zone_set ending = zone_set_not(space, endless);
    if (query.greatest ? has_onset(&measure, endless) : !has_onset(&measure, ending)) {
        *delay = DELAY_INFINITE;
        walk_to_onset(&measure, endless, query.from);
        zone_explain_lasting(explanation, endless);
        return true;
    }
    struct zone_reach reach = zone_reach(
        space, (struct zone_paths){zone_set_and(space, waiting, ending),
                                   .goal = query.greatest ? zone_set_within(space, arrived, HORIZON, NO_BOUND)
                                                          : zone_set_within(space, arrived, 0, HORIZON)});
    measure.timed = zone_reach_states(space, reach);
    if (has_onset(&measure, attaining(&measure, HORIZON)) == query.greatest)
        timed_give_up(space->graph->automaton, "the delay is 2^56 or more");
    int64_t extreme = extreme_delay(&measure);
    walk_to_onset(&measure, attaining(&measure, extreme), query.from);
    zone_explain_set_spare_clock(&explanation->walk, HORIZON - extreme);
    zone_walk_follow(&explanation->walk, space, reach);
    zone_explain_value(explanation, query.to, true);
    *delay = extreme;
    return true;
}
