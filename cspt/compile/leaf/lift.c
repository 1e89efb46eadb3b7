/* A breadth-first search over pairs (unreduced state, position in the reduced path).
 *
 * With classes, the state stays in the class of its position, and is stable whenever that is, before it moves
 * on; so priorities above the leaf see what they saw of the reduced path. Without classes only the trace is
 * matched, and at the end the acceptance. A loop is unrolled further and further until the unreduced state
 * repeats at the start of a turn, which it must since there are finitely many. */
#include "cspt/compile/leaf/lift.h"

#include "cspt/base/numbering.h"

struct place {
    uint32_t state, position;
};

struct arrival {
    uint32_t from;
    event_id event;
    bool moved; /* false where a tau of the reduced path stands for no step at all */
};

struct lifter {
    const struct leaf *leaf;
    const struct path *path;
    size_t length;   /* of the unrolled path */
    bool diverges;   /* the loop has only taus, which must then be real ones */
    bool same_offer; /* whether a stable end must offer all that the reduced path's does, and not just no more
                      */
    struct numbering *places;
    struct arrival *arrivals;
};

bool lift_is_stable(const struct lts *lts, uint32_t state)
{
    return lts->first[state] == lts->first[state + 1] || lts->edges[lts->first[state]].event != EVENT_TAU;
}

static bool offers_within(const struct lts *part, uint32_t state, const struct lts *whole, uint32_t other)
{
    size_t next = whole->first[other], end = whole->first[other + 1];
    LTS_FOR_EDGES (edge, part, state) {
        while (next < end && whole->edges[next].event < edge->event)
            next++;
        if (next == end || whole->edges[next].event != edge->event)
            return false;
    }
    return true;
}

static uint32_t reduced_state(const struct lifter *lifter, size_t position)
{
    return lifter->path->states[path_step(lifter->path, position)];
}

static bool is_root(const struct lifter *lifter, size_t position)
{
    return lifter->leaf->rooted && position == 0;
}

static bool may_leave(const struct lifter *lifter, struct place place)
{
    const struct leaf *leaf = lifter->leaf;
    uint32_t reduced = reduced_state(lifter, place.position);
    if (!lift_is_stable(leaf->lts, reduced))
        return true;
    if (leaf->classes != NULL)
        return lift_is_stable(leaf->unreduced, place.state);
    if (place.position < lifter->length || lifter->path->loop_start < lifter->path->length)
        return true;
    return offers_within(leaf->unreduced, place.state, leaf->lts, reduced) &&
           (!lifter->same_offer || offers_within(leaf->lts, reduced, leaf->unreduced, place.state));
}

static bool visit(struct lifter *lifter, struct place place, struct arrival arrival)
{
    const struct leaf *leaf = lifter->leaf;
    if (leaf->classes != NULL && !is_root(lifter, place.position) &&
        leaf->classes[place.state] + leaf->rooted != reduced_state(lifter, place.position))
        return true;
    uint32_t count = numbering_count(lifter->places);
    uint32_t number = numbering_add(lifter->places, &place, sizeof place);
    if (number != count)
        return number != NUMBERING_NONE;
    if (!budget_reserve(leaf->budget, &lifter->arrivals, count + 1, sizeof arrival))
        return false;
    lifter->arrivals[number] = arrival;
    return true;
}

static struct place place_of(const struct lifter *lifter, uint32_t number)
{
    return *(const struct place *)numbering_key(lifter->places, number, NULL);
}

static bool visit_successors(struct lifter *lifter, uint32_t number)
{
    struct place place = place_of(lifter, number);
    bool advances = place.position < lifter->length && may_leave(lifter, place);
    event_id next = advances ? lifter->path->events[path_step(lifter->path, place.position)] : EVENT_TAU;
    bool must_move = lifter->diverges && place.position >= lifter->path->loop_start;
    bool may_rest = is_root(lifter, place.position) || (lifter->leaf->classes == NULL && !must_move);
    bool ok = true;
    if (advances && next == EVENT_TAU && may_rest) {
        ok = visit(lifter, (struct place){place.state, place.position + 1}, (struct arrival){.from = number});
        advances = false;
    }
    LTS_FOR_EDGES (edge, lifter->leaf->unreduced, place.state) {
        struct arrival arrival = {number, edge->event, true};
        if (advances && edge->event == next)
            ok = ok && visit(lifter, (struct place){edge->target, place.position + 1}, arrival);
        if (edge->event == EVENT_TAU && !is_root(lifter, place.position))
            ok = ok && visit(lifter, (struct place){edge->target, place.position}, arrival);
    }
    return ok;
}

static void trace_back(const struct lifter *lifter, uint32_t goal, struct lifted *lifted)
{
    size_t length = 0;
    for (uint32_t number = goal; number != 0; number = lifter->arrivals[number].from)
        length += lifter->arrivals[number].moved;
    uint64_t *states = g_new0(uint64_t, length + 1);
    event_id *events = g_new(event_id, length + 1);
    *lifted = (struct lifted){.path = {states, events, length, length}, .period = 1};
    lifted->ends = g_new0(size_t, lifter->length + 1);
    for (uint32_t number = goal; number != 0; number = lifter->arrivals[number].from) {
        struct place place = place_of(lifter, number);
        lifted->ends[place.position] = MAX(lifted->ends[place.position], length);
        if (lifter->arrivals[number].moved) {
            states[length--] = place.state;
            events[length] = lifter->arrivals[number].event;
        }
    }
}

/* Leaves `lifted` empty if there is no such path. */
static bool search(struct lifter *lifter, struct lifted *lifted)
{
    struct budget *budget = lifter->leaf->budget;
    lifter->places = numbering_new(sizeof(struct place), budget);
    bool ok = visit(lifter, (struct place){0, 0}, (struct arrival){0});
    for (uint32_t next = 0; ok && next < numbering_count(lifter->places); next++) {
        struct place place = place_of(lifter, next);
        if (place.position == lifter->length && may_leave(lifter, place)) {
            trace_back(lifter, next, lifted);
            break;
        }
        ok = visit_successors(lifter, next) && (next % 4096 != 0 || budget_is_open(budget));
    }
    numbering_free(lifter->places);
    g_clear_pointer(&lifter->arrivals, budget_release);
    return ok;
}

/* Cuts the lifted path where a turn starts in the same state as an earlier one. */
static bool close_loop(const struct path *path, size_t turns, struct lifted *lifted)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t turn = 0; turn <= turns; turn++) {
        size_t end = lifted->ends[path_unrolled_length(path, turn)];
        void *state = GUINT_TO_POINTER(lifted->path.states[end]), *earlier = NULL;
        if (g_hash_table_lookup_extended(seen, state, NULL, &earlier)) {
            lifted->lead = GPOINTER_TO_SIZE(earlier);
            lifted->period = turn - lifted->lead;
            lifted->path.loop_start = lifted->ends[path_unrolled_length(path, lifted->lead)];
            lifted->path.length = end;
            return true;
        }
        g_hash_table_insert(seen, state, GSIZE_TO_POINTER(turn));
    }
    return false;
}

bool lift_path(const struct leaf *leaf, const struct path *path, struct lifted *lifted)
{
    struct lifter lifter = {.leaf = leaf, .path = path, .same_offer = true};
    bool loops = path->loop_start < path->length;
    lifter.diverges = loops;
    for (size_t i = path->loop_start; i < path->length; i++)
        lifter.diverges &= path->events[i] == EVENT_TAU;
    for (size_t turns = 1;; turns *= 2) {
        lifter.length = path_unrolled_length(path, turns);
        if (!search(&lifter, lifted))
            return false;
        if (lifted->ends == NULL) {
            g_assert(lifter.same_offer);
            lifter.same_offer = false;
        } else if (!loops || close_loop(path, turns, lifted)) {
            return true;
        }
        lifted_clear(lifted);
    }
}

void lifted_join(const struct path *path, const struct lifted *lifted, const struct concrete_run *inner,
                 struct concrete_run *concrete)
{
    concrete->lead = lifted->lead + inner->lead * lifted->period;
    concrete->period = lifted->period * inner->period;
    size_t repeats_from = path_unrolled_length(path, lifted->lead);
    size_t cycle = path_unrolled_length(path, lifted->lead + lifted->period) - repeats_from;
    size_t next = 0;
    concrete_run_add(concrete, concrete_run_opening(inner));
    for (size_t i = 0; i <= path_unrolled_length(path, concrete->lead + concrete->period); i++) {
        size_t turns = i <= repeats_from || cycle == 0 ? 0 : (i - repeats_from - 1) / cycle;
        size_t end =
            lifted->ends[i - turns * cycle] + turns * (lifted->path.length - lifted->path.loop_start);
        for (; next < end; next++)
            concrete_run_add(concrete, concrete_run_segment(inner, &lifted->path, next));
        concrete_run_end_segment(concrete);
    }
}

bool lifted_concretise(const struct path *path, const struct lifted *lifted, struct origin *origin,
                       struct concrete_run *concrete)
{
    struct concrete_run inner = concrete_run_new();
    bool ok = origin->concretise(origin, &lifted->path, &inner);
    if (ok)
        lifted_join(path, lifted, &inner, concrete);
    concrete_run_clear(&inner);
    return ok;
}

void lifted_clear(struct lifted *lifted)
{
    g_free((void *)lifted->path.states);
    g_free((void *)lifted->path.events);
    g_free(lifted->ends);
    *lifted = (struct lifted){0};
}
