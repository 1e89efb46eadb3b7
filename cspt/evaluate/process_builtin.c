/* The builtins that make processes. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/relation.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"
#include "cspt/process/markers.h"

static const struct process *expect_process(struct script *script, const struct value *value)
{
    return process_of(expect(script, value, VALUE_PROCESS));
}

/* In CSP+T, chaos lets time pass by first refusing everything for one unit. */
static const struct process *build_chaos(struct script *script, const struct process *lazy)
{
    const struct event_set *events = lazy->code;
    const struct process *refusal = script->stop;
    struct list *steps = list_open(script);
    if (lazy_items(lazy)[0] == value_boolean(true)) {
        add_step(script, steps, EVENT_TOCK, lazy);
        refusal = term_menu(script, steps);
        steps = list_open(script);
    }
    add_step(script, steps, EVENT_TAU, refusal);
    for (size_t i = 0; i < events->count; i++)
        add_step(script, steps, events->items[i], ITSELF);
    return term_menu(script, steps);
}

static const struct process *then_stop(struct script *script, event_id event, bool timed)
{
    struct list *steps = list_open(script);
    add_step(script, steps, event, timed ? script->timed_stop : script->stop);
    if (timed)
        add_step(script, steps, EVENT_TOCK, ITSELF);
    return term_menu(script, steps);
}

/* All of a buffer but its contents. It is interned as bytes, so it has no padding. */
struct buffer {
    int64_t capacity;
    const struct value *pairs;
    event_id overflow, full, empty; /* each EVENT_TAU if it has none */
    uint32_t timed;
};

static const struct process *holding(struct script *script, const struct buffer *buffer,
                                     const struct value *waiting)
{
    return term_lazy(script, LAZY_BUFFER, buffer, &waiting, 1);
}

static const struct process *new_buffer(struct script *script, enum builtin builtin, bool timed,
                                        const struct value *const *arguments)
{
    struct buffer buffer = {.capacity = expect_integer(script, *arguments++), .timed = timed};
    if (buffer.capacity < 1)
        fail(script, "a buffer needs a capacity of at least 1");
    if (builtin == BUILTIN_WEAK_BUFFER)
        buffer.overflow = event_of(script, *arguments++);
    if (builtin == BUILTIN_SIGNAL_BUFFER) {
        buffer.full = event_of(script, *arguments++);
        buffer.empty = event_of(script, *arguments++);
    }
    buffer.pairs = set_listed(script, *arguments);
    return holding(script, intern_bytes(script, &buffer, sizeof buffer), script->empty_sequence);
}

/* A queue that takes the first event of a pair, and later gives the second. */
static const struct process *build_buffer(struct script *script, const struct buffer *buffer,
                                          const struct value *waiting)
{
    bool is_full = waiting->size == buffer->capacity;
    struct list *steps = list_open(script);
    for (size_t i = 0; (!is_full || buffer->overflow != EVENT_TAU) && i < buffer->pairs->count; i++) {
        const struct value *pair = expect_pair(script, buffer->pairs->items[i]);
        const struct value *cell[] = {pair->items[1], script->empty_sequence};
        const struct value *last = value_new(script, VALUE_SEQUENCE, 0, NULL, cell, 2);
        add_step(script, steps, event_of(script, pair->items[0]),
                 is_full ? then_stop(script, buffer->overflow, buffer->timed)
                         : holding(script, buffer, sequence_append(script, waiting, last)));
    }
    if (waiting->count > 0)
        add_step(script, steps, event_of(script, waiting->items[0]),
                 holding(script, buffer, waiting->items[1]));
    event_id signal = is_full ? buffer->full : waiting->count == 0 ? buffer->empty : EVENT_TAU;
    if (signal != EVENT_TAU)
        add_step(script, steps, signal, ITSELF);
    if (buffer->timed)
        add_step(script, steps, EVENT_TOCK, ITSELF);
    return term_menu(script, steps);
}

/* The first node of `deter` or of a watchdog. */
static const struct process *new_follower(struct script *script, enum builtin builtin, bool timed,
                                          const struct value *const *arguments)
{
    if (timed)
        fail(script, "%s has no meaning in CSP+T outside an Untimed block", builtin_table[builtin].name);
    const struct value *operand = expect(script, arguments[0], VALUE_PROCESS);
    if (builtin == BUILTIN_DETER)
        return term_lazy(script, LAZY_DETER, NULL, &operand, 1);
    const struct event_set *alphabet = events_of(script, arguments[1]);
    event_id bark = event_of(script, arguments[2]);
    if (event_set_has(alphabet, bark))
        fail_about(script, "declare an event for that alone",
                   "the watchdog barks with %s, which it also watches", arguments[2], NULL);
    return term_lazy(script, builtin == BUILTIN_TRACE_WATCHDOG ? LAZY_TRACE_WATCHDOG : LAZY_FAILURE_WATCHDOG,
                     alphabet,
                     (const struct value *[]){operand, value_process(then_stop(script, bark, false))}, 2);
}

const struct process *build_builtin_lazy(struct script *script, const struct process *lazy)
{
    if (is_lazy(lazy, LAZY_CHAOS))
        return build_chaos(script, lazy);
    if (is_lazy(lazy, LAZY_BUFFER))
        return build_buffer(script, lazy->code, lazy_items(lazy)[0]);
    if (is_lazy(lazy, LAZY_DETER))
        return build_deter(script, lazy);
    if (is_lazy(lazy, LAZY_TRACE_WATCHDOG) || is_lazy(lazy, LAZY_FAILURE_WATCHDOG))
        return build_watchdog(script, lazy);
    return term_binary(script, PROCESS_SEQUENCE, script->no_events, lazy_body(lazy), lazy);
}

static const struct process *prioritise_by_levels(struct script *script, const struct process *operand,
                                                  const struct value *levels)
{
    struct list *rules = list_open(script), *sets = list_open(script);
    sequence_items(script, levels, sets);
    if (sets->count == 0)
        fail(script, "prioritise needs at least one set of events");
    const struct event_set *higher = events_of(script, sets->values[0]);
    for (size_t i = 1; i < sets->count; i++) {
        const struct event_set *lower = events_of(script, sets->values[i]),
                               *both = events_union(script, higher, lower);
        if (both->count != higher->count + lower->count)
            fail(script, "the sets given to prioritise must not share an event");
        list_add_all(script, rules, (const struct event_set *[]){lower, higher}, 2);
        higher = both;
    }
    return term_prioritise(script, operand, rules);
}

/* All that the pairs (higher, lower) put above `event`, directly or not. */
static const struct value *events_above(struct script *script, const struct value *order,
                                        const struct value *event)
{
    const struct value *above = relation_image(script, order, 1, event);
    for (const struct value *fresh = above; fresh->count > 0;) {
        struct list *sets = list_open(script);
        list_add(script, sets, above);
        for (size_t i = 0; i < fresh->count; i++)
            list_add(script, sets, relation_image(script, order, 1, fresh->items[i]));
        const struct value *more = set_listed(script, set_union(script, sets));
        fresh = set_listed(script, set_difference(script, more, above));
        above = more;
    }
    if (set_has(script, above, event))
        fail_about(script, NULL, "the order given to prioritisepo puts %s above itself", event, NULL);
    return above;
}

static const struct process *prioritise_by_order(struct script *script, const struct value *const *arguments)
{
    const struct value *events = set_listed(script, arguments[1]);
    struct list *rules = list_open(script);
    for (size_t i = 0; i < events->count; i++) {
        const struct value *above = events_above(script, arguments[2], events->items[i]);
        if (!set_has(script, arguments[3], events->items[i])) {
            list_add(script, rules,
                     events_of(script, value_new(script, VALUE_SET, 0, NULL, &events->items[i], 1)));
            list_add(script, rules, events_of(script, above));
        } else if (above->count > 0) {
            fail_about(script, NULL, "%s is given to prioritisepo as maximal, but %s is above it",
                       events->items[i], above->items[0]);
        }
    }
    return term_prioritise(script, expect_process(script, arguments[0]), rules);
}

static const struct process *build_wrapper(struct script *script, enum builtin builtin,
                                           const struct process *operand)
{
    static const enum compression compressions[BUILTIN_COUNT] = {
        [BUILTIN_SBISIM] = COMPRESSION_STRONG,
        [BUILTIN_DBISIM] = COMPRESSION_DELAY,
        [BUILTIN_WBISIM] = COMPRESSION_WEAK,
        [BUILTIN_DIAMOND] = COMPRESSION_DIAMOND,
        [BUILTIN_NORMAL] = COMPRESSION_NORMAL,
        [BUILTIN_EXPLICATE] = COMPRESSION_EXPLICATE,
        [BUILTIN_TAU_LOOP_FACTOR] = COMPRESSION_TAU_LOOPS,
        [BUILTIN_MODEL_COMPRESS] = COMPRESSION_NORMAL,
    };
    switch (builtin) {
    case BUILTIN_TIMED_PRIORITY:
        return term_maximal_progress(script, operand, NULL);
    case BUILTIN_LOOP:
        return term_lazy(script, LAZY_LOOP, NULL, (const struct value *[]){value_process(operand)}, 1);
    case BUILTIN_CHASE:
    case BUILTIN_CHASE_NOCACHE:
        return term_with_set(script, PROCESS_CHASE, script->no_events, &operand, 1);
    case BUILTIN_LAZYNORM:
    case BUILTIN_LAZYENUMERATE:
    case BUILTIN_LAZY_COMPILE:
        return operand;
    default:
        return term_compress(script, operand, compressions[builtin]);
    }
}

const struct process *build_builtin(struct script *script, enum builtin builtin, enum time_kind time,
                                    const struct value *const *arguments)
{
    const struct value *native = value_boolean(time == TIME_NATIVE);
    switch (builtin) {
    case BUILTIN_RUN:
        return term_run(script, events_union(script, events_of(script, arguments[0]),
                                             time == TIME_NATIVE ? script->only_tock : script->no_events));
    case BUILTIN_CHAOS:
        return term_lazy(script, LAZY_CHAOS, events_of(script, arguments[0]), &native, 1);
    case BUILTIN_BUFFER:
    case BUILTIN_WEAK_BUFFER:
    case BUILTIN_SIGNAL_BUFFER:
        return new_buffer(script, builtin, time == TIME_NATIVE, arguments);
    case BUILTIN_WAIT:
        return term_window(script, (struct window){WINDOW_DELAY, 0, expect_duration(script, arguments[0]),
                                                   script->timed_skip});
    case BUILTIN_PRIORITISE:
    case BUILTIN_PRIORITISE_NOCACHE:
        return prioritise_by_levels(script, expect_process(script, arguments[0]), arguments[1]);
    case BUILTIN_PRIORITISE_ORDER:
        return prioritise_by_order(script, arguments);
    case BUILTIN_DETER:
    case BUILTIN_TRACE_WATCHDOG:
    case BUILTIN_FAILURE_WATCHDOG:
        return new_follower(script, builtin, time == TIME_NATIVE, arguments);
    default:
        return build_wrapper(script, builtin, expect_process(script, arguments[0]));
    }
}
