/* The explicit monitor. A state is the values of the fluents and the open duties, after a state position has
 * been looked at. Looking at the same position again changes nothing, which is why internal steps and foreign
 * events need not be seen. */
#include <pthread.h>
#include <string.h>

#include "cctl2cspt/monitor/duties.h"
#include "cspt/base/numbering.h"

/* A duty is open with each number of tocks from `soonest` to `latest` left; 0 if it has no clock. A state
 * lists these by falling duty, and then by rising time. */
struct clocks {
    uint64_t duty, soonest, latest;
};

struct monitor {
    struct duties *duties;
    struct event_set *mentioned;
    struct budget *budget;
    pthread_mutex_t lock;
    struct numbering *states;
    struct numbering *steps; /* pairs of a state and an event that have been worked out */
    uint32_t *targets;
    /* The state in the making. */
    size_t fluent_bytes;
    uint64_t *fluents;
    GArray *open, *kept;
    bool *begun;
    bool broken;
};

struct monitor *monitor_new(const struct formula *formula, struct budget *budget)
{
    struct duties *duties = duties_new(formula);
    if (duties->fragment == FRAGMENT_NONE) {
        duties_free(duties);
        return NULL;
    }
    size_t words = duties->fluents.distinct->len / 64 + 1;
    struct monitor *monitor = g_new(struct monitor, 1);
    *monitor = (struct monitor){
        .duties = duties,
        .mentioned = formula_events(formula),
        .budget = budget,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .states = numbering_new(0, budget),
        .steps = numbering_new(2 * sizeof(uint32_t), budget),
        .fluent_bytes = words * sizeof(uint64_t),
        .fluents = g_new0(uint64_t, words),
        .open = g_array_new(false, false, sizeof(struct clocks)),
        .kept = g_array_new(false, false, sizeof(struct clocks)),
        .begun = g_new0(bool, duties->items->len),
    };
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    if (monitor == NULL)
        return;
    duties_free(monitor->duties);
    g_free(monitor->mentioned);
    pthread_mutex_destroy(&monitor->lock);
    numbering_free(monitor->states);
    numbering_free(monitor->steps);
    budget_release(monitor->targets);
    g_free(monitor->fluents);
    g_array_unref(monitor->open);
    g_array_unref(monitor->kept);
    g_free(monitor->begun);
    g_free(monitor);
}

static bool holds(const struct monitor *monitor, event_id position, const struct formula *condition)
{
    return fluents_evaluate(&monitor->duties->fluents, monitor->fluents, 0, position, condition);
}

static void apply(struct monitor *monitor, event_id position, const GArray *clauses)
{
    monitor->broken |= !duties_apply(monitor->duties, clauses, monitor->fluents, position, monitor->begun);
}

static bool has_clock(const struct duty *duty)
{
    return duty->events == NULL && duty->length != FORMULA_UNBOUNDED;
}

/* Adds clocks that are no sooner than those of the same duty so far. */
static void keep(struct monitor *monitor, struct clocks clocks)
{
    GArray *kept = monitor->kept;
    struct clocks *last = kept->len == 0 ? NULL : &g_array_index(kept, struct clocks, kept->len - 1);
    enum stronger stronger = duty_at(monitor->duties, clocks.duty)->stronger;
    bool same = last != NULL && last->duty == clocks.duty;
    if (same && stronger == STRONGER_LATER)
        *last = clocks;
    else if (same && stronger == STRONGER_NEITHER && clocks.soonest <= last->latest + 1)
        last->latest = clocks.latest;
    else if (!same || stronger == STRONGER_NEITHER)
        g_array_append_val(kept, clocks);
}

static void take_kept(struct monitor *monitor)
{
    GArray *emptied = g_array_set_size(monitor->open, 0);
    monitor->open = monitor->kept;
    monitor->kept = emptied;
}

/* `position` is an event, or EVENT_TAU for a state position. */
static void look(struct monitor *monitor, event_id position)
{
    const struct clocks *open = (const struct clocks *)monitor->open->data;
    guint end = 0;
    for (uint32_t index = monitor->duties->items->len; index-- > 0;) {
        const struct duty *duty = duty_at(monitor->duties, index);
        guint first = end;
        while (end < monitor->open->len && open[end].duty == index)
            end++;
        bool begun = monitor->begun[index];
        monitor->begun[index] = false;
        if (first == end && !begun)
            continue;
        apply(monitor, position, duty->during);
        if (duty->ends != NULL && holds(monitor, position, duty->ends))
            continue;
        for (guint i = first; i < end; i++)
            keep(monitor, open[i]);
        uint64_t left = has_clock(duty) ? duty->length : 0;
        if (begun)
            keep(monitor, (struct clocks){index, left, left});
    }
    take_kept(monitor);
}

/* Lets `event` pass the open duties, and collects the clauses that fall due in the state after it. */
static void advance(struct monitor *monitor, event_id event, GPtrArray *due)
{
    for (guint i = 0; i < monitor->open->len; i++) {
        struct clocks clocks = g_array_index(monitor->open, struct clocks, i);
        const struct duty *duty = duty_at(monitor->duties, clocks.duty);
        if (duty->events != NULL) {
            if (event_set_has(duty->events, event))
                g_ptr_array_add(due, duty->afterwards);
            continue;
        }
        if (event == EVENT_TOCK && has_clock(duty)) {
            if (clocks.soonest == 1)
                g_ptr_array_add(due, duty->afterwards);
            clocks.soonest = MAX(clocks.soonest - 1, 1);
            if (--clocks.latest == 0)
                continue;
        }
        g_array_append_val(monitor->kept, clocks);
    }
    take_kept(monitor);
}

static uint32_t store(struct monitor *monitor)
{
    if (monitor->broken)
        return MONITOR_BROKEN;
    g_autoptr(GByteArray) key = g_byte_array_new();
    g_byte_array_append(key, (const guint8 *)monitor->fluents, monitor->fluent_bytes);
    g_byte_array_append(key, (const guint8 *)monitor->open->data, monitor->open->len * sizeof(struct clocks));
    return numbering_add(monitor->states, key->data, key->len);
}

static void load(struct monitor *monitor, uint32_t state)
{
    size_t bytes = 0;
    const char *key = numbering_key(monitor->states, state, &bytes);
    memcpy(monitor->fluents, key, monitor->fluent_bytes);
    g_array_set_size(monitor->open, 0);
    g_array_append_vals(monitor->open, key + monitor->fluent_bytes,
                        (bytes - monitor->fluent_bytes) / sizeof(struct clocks));
    monitor->broken = false;
}

uint32_t monitor_start(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
    fluents_start(&monitor->duties->fluents, monitor->fluents, 0);
    g_array_set_size(monitor->open, 0);
    monitor->broken = false;
    apply(monitor, EVENT_TAU, monitor->duties->start);
    look(monitor, EVENT_TAU);
    uint32_t state = store(monitor);
    pthread_mutex_unlock(&monitor->lock);
    return state;
}

static uint32_t work_out(struct monitor *monitor, uint32_t state, event_id event)
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    load(monitor, state);
    advance(monitor, event, due);
    if (event != EVENT_TOCK) {
        fluents_step(&monitor->duties->fluents, monitor->fluents, 0, event);
        look(monitor, event);
    }
    for (guint i = 0; i < due->len; i++)
        apply(monitor, EVENT_TAU, due->pdata[i]);
    look(monitor, EVENT_TAU);
    return store(monitor);
}

uint32_t monitor_step(struct monitor *monitor, uint32_t state, event_id event)
{
    if (event < EVENT_TOCK)
        return state;
    uint32_t pair[] = {state,
                       event == EVENT_TOCK || event_set_has(monitor->mentioned, event) ? event : EVENT_OTHER};
    pthread_mutex_lock(&monitor->lock);
    uint32_t known = numbering_count(monitor->steps), target = MONITOR_FAILED;
    if (budget_reserve(monitor->budget, &monitor->targets, known + 1, sizeof *monitor->targets)) {
        uint32_t step = numbering_add(monitor->steps, pair, sizeof pair);
        if (step == known)
            monitor->targets[step] = work_out(monitor, state, pair[1]);
        if (step != NUMBERING_NONE)
            target = monitor->targets[step];
    }
    pthread_mutex_unlock(&monitor->lock);
    return target;
}

/* If a tock has led from `before` to `*state` by counting down and nothing else, goes on so for up to `most`
 * tocks, and returns for how many. A count that stays is one that each tock begins anew. */
static uint64_t count_down(struct monitor *monitor, uint32_t before, uint32_t *state, uint64_t most)
{
    load(monitor, before);
    g_autoptr(GArray) earlier = g_array_copy(monitor->open);
    load(monitor, *state);
    const struct clocks *old = (const struct clocks *)earlier->data;
    struct clocks *now = (struct clocks *)monitor->open->data;
    if (earlier->len != monitor->open->len)
        return 0;
    for (guint i = 0; i < earlier->len; i++) {
        if (old[i].duty != now[i].duty || old[i].soonest - now[i].soonest > 1 ||
            old[i].latest - now[i].latest > 1)
            return 0;
        if (now[i].soonest < old[i].soonest)
            most = MIN(most, now[i].soonest - 1);
        if (now[i].latest < old[i].latest)
            most = MIN(most, now[i].latest - 1);
    }
    for (guint i = 0; i < earlier->len; i++) {
        now[i].soonest -= most * (old[i].soonest - now[i].soonest);
        now[i].latest -= most * (old[i].latest - now[i].latest);
    }
    *state = store(monitor);
    return most;
}

uint32_t monitor_wait(struct monitor *monitor, uint32_t state, uint64_t tocks)
{
    /* The first tock may still end what the last event has left. */
    for (bool first = true; tocks > 0 && state < MONITOR_BROKEN; first = false) {
        uint32_t before = state;
        state = monitor_step(monitor, state, EVENT_TOCK);
        tocks = state == before ? 0 : tocks - 1;
        if (first || tocks == 0 || state >= MONITOR_BROKEN)
            continue;
        pthread_mutex_lock(&monitor->lock);
        tocks -= count_down(monitor, before, &state, tocks);
        pthread_mutex_unlock(&monitor->lock);
    }
    return state;
}

bool monitor_owes(struct monitor *monitor, uint32_t state)
{
    pthread_mutex_lock(&monitor->lock);
    load(monitor, state);
    bool owes = false;
    for (guint i = 0; i < monitor->open->len; i++)
        owes |= duty_at(monitor->duties, g_array_index(monitor->open, struct clocks, i).duty)->owed;
    pthread_mutex_unlock(&monitor->lock);
    return owes;
}
