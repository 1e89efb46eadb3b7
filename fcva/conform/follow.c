/* The model's time passes in tocks, and a log's does not. Lay a grid of tocks over the log, shifted by some
 * *phase*, and round each time down to it. A real run then becomes a run of the model, whatever the phase;
 * and if two times are further apart than the model allows, by however little, some phase shows it
 * (Henzinger, Manna and Pnueli, "What good are digital clocks?", 1992). So the log is followed under every
 * phase at once. Phases that have led to the same estimates form one range, and there are seldom more than a
 * few ranges. */
#include "fcva/conform/follow.h"

#include <string.h>

/* How far it is worth looking to tell that an entry is just early. */
enum { TOCKS_TO_LOOK_AHEAD = 100000 };
/* Sums of times must not overflow. */
#define NEVER (INT64_MAX / 4)

/* The last entry can have happened at this tock, and have left the model in these states. */
struct moment {
    int64_t tock;
    estimate states;
};

struct range {
    int64_t end_phase;   /* it begins where the one before it ends */
    size_t first, count; /* its moments, in the order of time */
};

/* What is known after some entry. The ranges cover the phases from 0 up to the length of a tock. */
struct knowledge {
    GArray *ranges;
    struct moment *moments;
    size_t moment_count;
};

/* Both ends belong to it. */
struct window {
    int64_t low, high;
};

struct follower {
    struct estimator *estimator;
    struct log_clock clock;
    struct budget *budget;
    struct knowledge before, after;
    struct following result;
    bool has_failed;
};

/* What a sweep met on its way. */
struct sighting {
    event_id fault;
    estimate in_window; /* or, if time cannot get there, the last that there was */
};

static void add_moment(struct follower *follower, int64_t tock, estimate states)
{
    struct knowledge *after = &follower->after;
    if (budget_reserve(follower->budget, &after->moments, after->moment_count + 1, sizeof(struct moment)))
        after->moments[after->moment_count++] = (struct moment){tock, states};
    else
        follower->has_failed = true;
}

/* With no time ahead in the log, the tocks need no counting any more. */
static struct sighting sweep_untimed(struct follower *follower, struct range range, uint32_t atom)
{
    struct estimator *estimator = follower->estimator;
    estimate states = ESTIMATE_EMPTY;
    for (size_t i = 0; i < range.count; i++)
        states = estimator_union(estimator, states, follower->before.moments[range.first + i].states);
    states = estimator_wait(estimator, states);
    estimate read = estimator_read(estimator, states, atom);
    if (read != ESTIMATE_EMPTY)
        add_moment(follower, 0, read);
    return (struct sighting){estimator_fault(estimator, states), states};
}

/* Lets time pass from the moments of `range`, and adds those within `tocks` at which the atom can be read. */
static struct sighting sweep(struct follower *follower, struct range range, uint32_t atom,
                             struct window tocks)
{
    struct estimator *estimator = follower->estimator;
    const struct moment *next = follower->before.moments + range.first, *end = next + range.count;
    struct sighting sighting = {EVENT_TAU, ESTIMATE_EMPTY};
    estimate states = ESTIMATE_EMPTY;
    estimate implied = ESTIMATE_EMPTY; /* by the moments added so far, as time passes */
    bool has_read = false;
    for (int64_t tock = next->tock, turn = 1; tock <= tocks.high; tock++, turn++) {
        if (next < end && next->tock == tock)
            states = estimator_union(estimator, states, next++->states);
        event_id fault = estimator_fault(estimator, states);
        sighting.fault = fault != EVENT_TAU ? fault : sighting.fault;
        if (states != ESTIMATE_EMPTY && !has_read)
            sighting.in_window =
                tock > tocks.low ? estimator_union(estimator, sighting.in_window, states) : states;
        estimate read = tock < tocks.low ? ESTIMATE_EMPTY : estimator_read(estimator, states, atom),
                 all_read = estimator_union(estimator, implied, read);
        if (all_read != implied)
            add_moment(follower, tock, all_read);
        has_read |= read != ESTIMATE_EMPTY;

        estimate later = estimator_tock(estimator, states),
                 later_implied = estimator_tock(estimator, all_read);
        if (later == states && all_read == implied && later_implied == implied) {
            /* Nothing changes until the next moment, or the start of the window. */
            int64_t change = MIN(next < end ? next->tock : NEVER, tock < tocks.low ? tocks.low : NEVER);
            tock = change - 1;
            if (change == NEVER)
                break;
        }
        states = later;
        implied = later_implied;
        follower->has_failed |= turn % 4096 == 0 && !budget_is_open(follower->budget);
        if (follower->has_failed)
            break;
    }
    return sighting;
}

static bool have_same_moments(const struct moment *moments, struct range first, struct range second)
{
    bool are_same = first.count == second.count;
    for (size_t i = 0; are_same && i < first.count; i++)
        are_same = moments[first.first + i].tock == moments[second.first + i].tock &&
                   moments[first.first + i].states == moments[second.first + i].states;
    return are_same;
}

static void add_range(struct knowledge *knowledge, struct range range)
{
    GArray *ranges = knowledge->ranges;
    struct range *last = ranges->len == 0 ? NULL : &g_array_index(ranges, struct range, ranges->len - 1);
    if (last != NULL && have_same_moments(knowledge->moments, *last, range)) {
        last->end_phase = range.end_phase;
        knowledge->moment_count = range.first;
    } else {
        g_array_append_val(ranges, range);
    }
}

/* Notes why the entry cannot be followed from `range`. A departure under one phase outweighs a fault under
 * others. */
static void stop(struct follower *follower, struct range range, uint32_t atom, struct window tocks,
                 struct sighting sighting)
{
    struct following *result = &follower->result;
    if (result->end == FOLLOWED_UNTIL_IT_DEPARTS)
        return;
    result->end = sighting.fault != EVENT_TAU ? FOLLOWED_TO_A_FAULT : FOLLOWED_UNTIL_IT_DEPARTS;
    result->instead = sighting.in_window;
    size_t count = follower->after.moment_count;
    if (tocks.high != NEVER)
        sweep(follower, range, atom, (struct window){0, tocks.high + TOCKS_TO_LOOK_AHEAD});
    result->tock_of_entry = follower->after.moment_count > count ? follower->after.moments[count].tock : -1;
    follower->after.moment_count = count;
}

/* The next phase after `phase` at which `time` rounds to another tock. */
static int64_t next_rounding(int64_t time, int64_t phase, int64_t tock)
{
    return time == NEVER ? NEVER : phase + tock - (time + phase) % tock;
}

static void follow_entry(struct follower *follower, uint32_t atom, struct window times)
{
    struct knowledge *after = &follower->after;
    int64_t tock = follower->clock.tock, phase = 0;
    g_array_set_size(after->ranges, 0);
    after->moment_count = 0;
    for (guint i = 0; i < follower->before.ranges->len;) {
        struct range range = g_array_index(follower->before.ranges, struct range, i);
        struct window tocks = {(times.low + phase) / tock,
                               times.high == NEVER ? NEVER : (times.high + phase) / tock};
        size_t first = after->moment_count;
        struct sighting sighting =
            tocks.high == NEVER ? sweep_untimed(follower, range, atom) : sweep(follower, range, atom, tocks);
        if (sighting.fault != EVENT_TAU) {
            follower->result.fault = sighting.fault;
            follower->result.followed_to_fault = follower->result.followed;
        }
        if (after->moment_count == first)
            stop(follower, range, atom, tocks, sighting);
        phase = MIN(range.end_phase,
                    MIN(next_rounding(times.low, phase, tock), next_rounding(times.high, phase, tock)));
        add_range(after, (struct range){phase, first, after->moment_count - first});
        i += phase == range.end_phase;
    }
    struct knowledge spare = follower->before;
    follower->before = *after;
    *after = spare;
}

static void forget_the_past(struct follower *follower)
{
    g_autofree estimate **kept = g_new(estimate *, follower->before.moment_count);
    for (size_t i = 0; i < follower->before.moment_count; i++)
        kept[i] = &follower->before.moments[i].states;
    estimator_forget(follower->estimator, kept, follower->before.moment_count);
}

/* An entry without a time happened no later than the next one that has. `*timed` is that one's index. */
static struct window times_of(const struct run_log *log, size_t index, size_t *timed, int64_t tolerance)
{
    const struct log_entry *entries = (const struct log_entry *)log->entries->data;
    while (*timed < log->entries->len && (*timed < index || entries[*timed].time == LOG_NO_TIME))
        ++*timed;
    if (*timed == log->entries->len)
        return (struct window){0, NEVER};
    int64_t time = MIN(entries[*timed].time, NEVER / 4);
    return (struct window){*timed == index ? MAX(time - tolerance, 0) : 0, time + MIN(tolerance, NEVER / 4)};
}

struct following follow_log(struct estimator *estimator, const struct run_log *log, size_t count,
                            struct log_clock clock, struct budget *budget)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
    g_autoptr(GArray) spare_ranges = g_array_new(false, false, sizeof(struct range));
    struct follower follower = {estimator, clock, budget, .after.ranges = ranges};
    struct following *result = &follower.result;
    add_moment(&follower, 0, estimator_start(estimator));
    add_range(&follower.after, (struct range){clock.tock, 0, 1});
    follower.before = follower.after;
    follower.after = (struct knowledge){.ranges = spare_ranges};
    for (size_t timed = 0;
         result->followed < count && result->end == FOLLOWED_TO_THE_END && !follower.has_failed;) {
        if (estimator_is_crowded(estimator))
            forget_the_past(&follower);
        follow_entry(&follower, g_array_index(log->entries, struct log_entry, result->followed).atom,
                     times_of(log, result->followed, &timed, clock.tolerance));
        result->followed += result->end == FOLLOWED_TO_THE_END;
        follower.has_failed |= result->followed % 1024 == 0 && !budget_is_open(budget);
    }
    if (follower.has_failed || estimator_has_failed(estimator))
        result->end = FOLLOWED_UNTIL_FAILURE;
    budget_release(follower.before.moments);
    budget_release(follower.after.moments);
    return *result;
}
