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

static const struct process *buffer(struct script *script, const struct value *capacity,
                                    const struct value *pairs, const struct value *timed,
                                    const struct value *waiting)
{
    return term_lazy(script, LAZY_BUFFER, NULL, (const struct value *[]){capacity, pairs, timed, waiting}, 4);
}

/* A queue that takes the first event of a pair, and later gives the second. */
static const struct process *build_buffer(struct script *script, const struct value *const *items)
{
    const struct value *pairs = items[1], *waiting = items[3];
    struct list *steps = list_open(script);
    for (size_t i = 0; waiting->size < integer_of(items[0]) && i < pairs->count; i++) {
        const struct value *pair = expect_pair(script, pairs->items[i]);
        const struct value *cell[] = {pair->items[1], script->empty_sequence};
        const struct value *longer =
            sequence_append(script, waiting, value_new(script, VALUE_SEQUENCE, 0, NULL, cell, 2));
        add_step(script, steps, event_of(script, pair->items[0]),
                 buffer(script, items[0], pairs, items[2], longer));
    }
    if (waiting->count > 0)
        add_step(script, steps, event_of(script, waiting->items[0]),
                 buffer(script, items[0], pairs, items[2], waiting->items[1]));
    if (items[2] == value_boolean(true))
        add_step(script, steps, EVENT_TOCK, ITSELF);
    return term_menu(script, steps);
}

const struct process *build_builtin_lazy(struct script *script, const struct process *lazy)
{
    if (is_lazy(lazy, LAZY_CHAOS))
        return build_chaos(script, lazy);
    if (is_lazy(lazy, LAZY_BUFFER))
        return build_buffer(script, lazy_items(lazy));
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
        const struct value *more = set_union(script, sets);
        fresh = set_difference(script, more, above);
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
        if (expect_integer(script, arguments[0]) < 1)
            fail(script, "a buffer needs a capacity of at least 1");
        return buffer(script, expect(script, arguments[0], VALUE_INTEGER), set_listed(script, arguments[1]),
                      native, script->empty_sequence);
    case BUILTIN_WAIT:
        return term_window(script, (struct window){WINDOW_DELAY, 0, expect_duration(script, arguments[0]),
                                                   script->timed_skip});
    case BUILTIN_PRIORITISE:
    case BUILTIN_PRIORITISE_NOCACHE:
        return prioritise_by_levels(script, expect_process(script, arguments[0]), arguments[1]);
    case BUILTIN_PRIORITISE_ORDER:
        return prioritise_by_order(script, arguments);
    case BUILTIN_WEAK_BUFFER:
    case BUILTIN_SIGNAL_BUFFER:
    case BUILTIN_DETER:
    case BUILTIN_TRACE_WATCHDOG:
    case BUILTIN_FAILURE_WATCHDOG:
        fail(script, "%s is not supported; define the process in the script instead",
             builtin_table[builtin].name);
    default:
        return build_wrapper(script, builtin, expect_process(script, arguments[0]));
    }
}
