#include "tests/refine/naive_check.h"

#include <string.h>

/* Events are below 32 too. */
static uint32_t initials(const struct lts *lts, uint32_t state)
{
    uint32_t events = 0;
    LTS_FOR_EDGES (edge, lts, state)
        events |= 1U << edge->event;
    return events;
}

static bool is_stable(const struct lts *lts, uint32_t state)
{
    return (initials(lts, state) & 1U << EVENT_TAU) == 0;
}

uint32_t naive_step(const struct lts *lts, uint32_t set, event_id event)
{
    uint32_t next = 0;
    for (; set != 0; set &= set - 1)
        LTS_FOR_EDGES (edge, lts, __builtin_ctz(set))
            next |= (uint32_t)(edge->event == event) << edge->target;
    return next;
}

uint32_t naive_closure(const struct lts *lts, uint32_t set)
{
    for (uint32_t before = 0; before != set; set |= naive_step(lts, set, EVENT_TAU))
        before = set;
    return set;
}

/* A run of more taus than there are states has a cycle. */
bool naive_diverges(const struct lts *lts, uint32_t set)
{
    for (uint32_t i = 0; i < lts->state_count && set != 0; i++)
        set = naive_step(lts, set, EVENT_TAU);
    return set != 0;
}

static bool is_timed(const struct check *check)
{
    return check->property == PROPERTY_TIMED_DEADLOCK_FREE || check->property == PROPERTY_TIMELOCK_FREE;
}

static bool escapes(const struct naive_check *check, uint32_t state, const bool *free_states)
{
    bool all_taus = true, any_step = false, wants_tock = check->check.property == PROPERTY_TIMELOCK_FREE;
    LTS_FOR_EDGES (edge, check->implementation, state) {
        all_taus &= edge->event != EVENT_TAU || free_states[edge->target];
        any_step |= free_states[edge->target] || edge->event == EVENT_TICK ||
                    (edge->event != EVENT_TAU && (edge->event == EVENT_TOCK) == wants_tock);
    }
    return is_timed(&check->check) ? any_step : all_taus;
}

/* The states that can reach the goal of a timed check, or else those that cannot diverge. */
static bool *find_free_states(const struct naive_check *check)
{
    uint32_t count = check->implementation->state_count;
    bool *free_states = g_new0(bool, count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t state = count; state-- > 0;)
            if (!free_states[state] && escapes(check, state, free_states))
                changed = free_states[state] = true;
    }
    return free_states;
}

static const struct lts *tracked(const struct naive_check *check)
{
    return check->check.property == PROPERTY_REFINEMENT      ? check->specification
           : check->check.property == PROPERTY_DETERMINISTIC ? check->implementation
                                                             : NULL;
}

static bool refuses_too_much(const struct naive_check *check, uint32_t set, uint32_t state)
{
    const struct lts *lts = tracked(check);
    uint32_t offered = initials(check->implementation, state);
    if (check->check.property == PROPERTY_DEADLOCK_FREE)
        return offered == 0;
    if (lts == NULL || !is_stable(check->implementation, state))
        return false;
    bool matched = false, misses_event = false;
    for (; set != 0; set &= set - 1) {
        uint32_t lacking = initials(lts, __builtin_ctz(set)) & ~offered;
        matched |= lacking == 0;
        misses_event |= lacking > 1U << EVENT_TAU;
    }
    return check->check.property == PROPERTY_DETERMINISTIC ? misses_event
                                                           : check->check.model != MODEL_TRACES && !matched;
}

static bool forbids_traps(const struct check *check)
{
    return is_timed(check) || check->property == PROPERTY_DIVERGENCE_FREE ||
           check->model == MODEL_FAILURES_DIVERGENCES;
}

static bool is_chaos(const struct naive_check *check, uint32_t set)
{
    return check->check.property == PROPERTY_REFINEMENT && check->check.model == MODEL_FAILURES_DIVERGENCES &&
           naive_diverges(check->specification, set);
}

static uint32_t set_after(const struct naive_check *check, uint32_t set, event_id event)
{
    const struct lts *lts = tracked(check);
    return lts == NULL || event == EVENT_TAU ? set : naive_closure(lts, naive_step(lts, set, event));
}

static uint32_t first_set(const struct naive_check *check)
{
    return tracked(check) == NULL ? 1 : naive_closure(tracked(check), 1);
}

struct pair {
    uint32_t set, state;
};

/* Works through `layer`, which grows by taus, and fills `next`. */
static void visit_layer(const struct naive_check *check, const bool *free_states, GHashTable *seen,
                        GArray *layer, GArray *next, size_t depth, size_t *shortest)
{
    for (size_t i = 0; i < layer->len; i++) {
        struct pair pair = g_array_index(layer, struct pair, i);
        uint64_t key = (uint64_t)pair.set << 32 | (pair.state + pair.set * 0x9e3779b1U);
        if (is_chaos(check, pair.set) ||
            !g_hash_table_add(seen, GSIZE_TO_POINTER(key))) // NOLINT(*-int-to-ptr)
            continue;
        if (refuses_too_much(check, pair.set, pair.state) ||
            (forbids_traps(&check->check) && !free_states[pair.state]))
            *shortest = MIN(*shortest, depth);
        LTS_FOR_EDGES (edge, check->implementation, pair.state) {
            struct pair target = {set_after(check, pair.set, edge->event), edge->target};
            if (target.set == 0 ||
                (edge->event == EVENT_TICK && check->check.property == PROPERTY_DEADLOCK_FREE))
                *shortest = MIN(*shortest, depth + 1);
            else if (edge->event != EVENT_TICK || !is_timed(&check->check))
                g_array_append_val(edge->event == EVENT_TAU ? layer : next, target);
        }
    }
}

static bool has_trace(const struct naive_check *check)
{
    const struct lts *lts = check->implementation;
    uint32_t set = naive_closure(lts, 1);
    for (size_t i = 0; i < check->check.trace_length; i++) {
        event_id event = check->check.trace[i];
        if (check->check.model == MODEL_FAILURES_DIVERGENCES && naive_diverges(lts, set))
            return false;
        for (uint32_t rest = set; check->check.model != MODEL_TRACES && rest != 0; rest &= rest - 1)
            if ((initials(lts, __builtin_ctz(rest)) & (1U << EVENT_TAU | 1U << event)) == 0)
                return false;
        set = naive_closure(lts, naive_step(lts, set, event));
    }
    return set != 0;
}

struct naive_answer naive_decide(const struct naive_check *check)
{
    if (check->check.property == PROPERTY_HAS_TRACE)
        return (struct naive_answer){.holds = has_trace(check)};
    g_autofree bool *free_states = find_free_states(check);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) layer = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_array_append_val(layer, ((struct pair){first_set(check), 0}));
    size_t shortest = SIZE_MAX;
    for (size_t depth = 0; layer->len > 0 && depth < shortest; depth++) {
        GArray *next = g_array_new(FALSE, FALSE, sizeof(struct pair));
        visit_layer(check, free_states, seen, layer, next, depth, &shortest);
        g_array_unref(layer);
        layer = next;
    }
    return (struct naive_answer){shortest == SIZE_MAX, shortest, g_hash_table_size(seen)};
}

/* Replaces `states` by where the steps from `from` up to `to` can lead, and says whether there is any. */
static bool follow(const struct lts *lts, bool *states, const GArray *run, size_t from, size_t to)
{
    g_autofree bool *next = g_new(bool, lts->state_count);
    for (size_t i = from; i < to; i++) {
        memset(next, false, lts->state_count);
        for (uint32_t state = 0; state < lts->state_count; state++)
            if (states[state])
                LTS_FOR_EDGES (edge, lts, state)
                    next[edge->target] |= edge->event == g_array_index(run, struct run_step, i).event;
        memcpy(states, next, lts->state_count);
    }
    return memchr(states, true, lts->state_count) != NULL;
}

static uint32_t mask_of(const struct event_set *events)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < events->count; i++)
        mask |= 1U << events->items[i];
    return mask;
}

static bool needs_minimal_acceptances(const struct lts *lts, uint32_t set, const GPtrArray *needed)
{
    g_autoptr(GHashTable) minimal = g_hash_table_new(NULL, NULL);
    for (uint32_t one = set; one != 0; one &= one - 1) {
        uint32_t offer = initials(lts, __builtin_ctz(one));
        bool is_minimal = is_stable(lts, __builtin_ctz(one));
        for (uint32_t other = set; other != 0; other &= other - 1)
            is_minimal &= (initials(lts, __builtin_ctz(other)) & ~offer) != 0 ||
                          initials(lts, __builtin_ctz(other)) == offer;
        if (is_minimal)
            g_hash_table_add(minimal, GUINT_TO_POINTER(offer));
    }
    for (size_t i = 0; i < needed->len; i++)
        if (!g_hash_table_remove(minimal, GUINT_TO_POINTER(mask_of(needed->pdata[i]))))
            return false;
    return g_hash_table_size(minimal) == 0;
}

/* `trace` is the run's, and leads the tracked machine to `set`. */
static bool shows(const struct naive_check *check, const struct counterexample *example, const GArray *trace,
                  uint32_t set, uint32_t state, bool is_free)
{
    const struct lts *lts = check->implementation;
    event_id last = example->run->len == 0
                        ? EVENT_TAU
                        : g_array_index(example->run, struct run_step, example->run->len - 1).event;
    bool offers = example->offered != NULL && mask_of(example->offered) == initials(lts, state) &&
                  is_stable(lts, state);
    switch (example->kind) {
    case COUNTEREXAMPLE_TRACE:
        return set == 0 && last != EVENT_TAU;
    case COUNTEREXAMPLE_REFUSAL:
        if (check->check.property == PROPERTY_HAS_TRACE)
            return offers && !event_set_has(example->offered, check->check.trace[trace->len]);
        return offers && refuses_too_much(check, set, state) &&
               needs_minimal_acceptances(tracked(check), set, example->needed);
    case COUNTEREXAMPLE_NONDETERMINISM:
        return offers && !event_set_has(example->offered, example->event) &&
               naive_step(lts, set, example->event) != 0;
    case COUNTEREXAMPLE_TERMINATION:
        return last == EVENT_TICK;
    case COUNTEREXAMPLE_MISSING_TRACE: {
        struct naive_check longer = *check;
        longer.check = (struct check){
            .model = MODEL_TRACES, .trace = check->check.trace, .trace_length = trace->len + 1};
        return example->event == check->check.trace[trace->len] && !has_trace(&longer);
    }
    case COUNTEREXAMPLE_DEADLOCK:
        return is_timed(&check->check) ? !is_free : offers && example->offered->count == 0;
    case COUNTEREXAMPLE_DIVERGENCE: {
        g_autofree bool *states = g_new0(bool, lts->state_count);
        states[state] = true;
        return !is_free && example->loop_start < example->run->len &&
               follow(lts, states, example->run, example->loop_start, example->run->len) && states[state];
    }
    default:
        return !is_free;
    }
}

bool naive_confirms(const struct naive_check *check, const struct counterexample *counterexample)
{
    const struct lts *lts = check->implementation;
    g_autoptr(GArray) trace = g_array_new(FALSE, FALSE, sizeof(event_id));
    uint32_t set = first_set(check);
    for (size_t i = 0; i < counterexample->run->len; i++) {
        event_id event = g_array_index(counterexample->run, struct run_step, i).event;
        if (event == EVENT_TAU)
            continue;
        bool leaves_trace =
            check->check.property == PROPERTY_HAS_TRACE &&
            (trace->len + 1 >= check->check.trace_length || event != check->check.trace[trace->len]);
        if (leaves_trace || set == 0 || is_chaos(check, set) || i >= counterexample->loop_start)
            return false;
        g_array_append_val(trace, event);
        set = set_after(check, set, event);
    }
    g_autofree bool *states = g_new0(bool, lts->state_count), *free_states = find_free_states(check);
    states[0] = true;
    follow(lts, states, counterexample->run, 0, MIN(counterexample->run->len, counterexample->loop_start));
    for (uint32_t state = 0; state < lts->state_count && !is_chaos(check, set); state++)
        if (states[state] && shows(check, counterexample, trace, set, state, free_states[state]))
            return true;
    return false;
}
