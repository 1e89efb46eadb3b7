/* `deter` and the watchdogs, which follow the normal form of a process. A node of it is a lazy term whose
 * body is the internal choice of all that the process can be after some trace. It unfolds to a plain menu, so
 * the engine, the reference interpreter and the export see the same steps.
 *
 * The watchdogs are those of Goldsmith, Moffat, Roscoe, Whitworth and Zakiuddin, "Watchdog transformations
 * for property-oriented model-checking". */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/set.h"
#include "cspt/process/term.h"
#include "cspt/reference/reference.h"

/* See reference_flatten. */
static const struct process *flatten(struct script *script, const struct process *node)
{
    runtime_deepen(script); /* the interpreter enters the runtime afresh, which forgets the last check */
    const struct process *flat = reference_flatten(script, lazy_body(node), script->context.diagnostics);
    if (flat == NULL)
        unwind(script, script_may_go_on(script) ? FAILURE_ERROR : FAILURE_BUDGET);
    for (size_t i = 0; i < flat->count; i++) {
        if (flat->events[i] == EVENT_TIMEOUT)
            fail(script, "deter and the watchdogs cannot follow a timeout of CSP+T");
        if (flat->events[i] == EVENT_TICK && !is_lazy(node, LAZY_DETER))
            fail_about(script, "make termination an event on both sides, as in 'P ; done -> STOP'",
                       "a watchdog cannot observe termination, and its specification can terminate", NULL,
                       NULL);
    }
    return flat;
}

/* The node that follows `node` after `event`, or NULL if the event is impossible. */
static const struct process *node_after(struct script *script, const struct process *node,
                                        const struct process *flat, event_id event)
{
    struct list *targets = list_open(script);
    for (size_t i = menu_place(flat, event); i < flat->count && flat->events[i] == event; i++)
        list_add(script, targets, value_process(flat->operands[i]));
    const struct value *states = set_from(script, targets);
    if (states->count == 0)
        return NULL;
    if (event == EVENT_TICK)
        return script->terminated;
    struct list *steps = list_open(script);
    for (size_t i = 0; i < states->count; i++)
        add_step(script, steps, EVENT_TAU, process_of(states->items[i]));
    const struct value *items[] = {value_process(term_menu(script, steps)),
                                   node->count > 1 ? lazy_items(node)[1] : NULL};
    return term_lazy(script, term_of(node)->form, node->code, items, node->count);
}

/* Sets hold events as values, whose order, unlike that of their numbers, is the same in every run. */
static const struct value *as_member(struct script *script, event_id event)
{
    return event == EVENT_TICK ? value_integer(EVENT_TICK) : event_value(script, event);
}

static const struct process *offering(struct script *script, const struct process *node,
                                      const struct process *flat, const struct value *events)
{
    events = set_listed(script, events);
    struct list *steps = list_open(script);
    for (size_t i = 0; i < events->count; i++) {
        const struct value *member = events->items[i];
        event_id event = kind_of(member) == VALUE_INTEGER ? EVENT_TICK : event_of(script, member);
        add_step(script, steps, event, node_after(script, node, flat, event));
    }
    return term_menu(script, steps);
}

/* What the stable states offer, as a set of pairs of a size and a set, so that the smallest come first. */
static const struct value *acceptances_of(struct script *script, const struct process *flat)
{
    struct list *acceptances = list_open(script);
    for (size_t i = 0; i < flat->count && flat->events[i] == EVENT_TAU; i++) {
        struct list *events = list_open(script);
        for (size_t k = 0; k < flat->operands[i]->count; k++)
            list_add(script, events, as_member(script, flat->operands[i]->events[k]));
        const struct value *acceptance = set_from(script, events);
        list_add(script, acceptances, value_pair(script, value_integer(acceptance->count), acceptance));
    }
    return set_from(script, acceptances);
}

const struct process *build_deter(struct script *script, const struct process *node)
{
    const struct process *flat = flatten(script, node);
    const struct value *acceptances = acceptances_of(script, flat);
    if (acceptances->count == 0)
        fail_about(script, "check the process with ':[divergence free]'",
                   "deter has no stable state to choose: its process diverges", NULL, NULL);
    return offering(script, node, flat, acceptances->items[0]->items[1]);
}

static bool includes_one_of(struct script *script, const struct value *set, const struct list *parts,
                            size_t count)
{
    spend(script, count);
    for (size_t i = 0; i < count; i++)
        if (set_is_subset(script, parts->values[i], set))
            return true;
    return false;
}

/* From the minimal sets that meet some acceptances to those that meet this one too (Berge's algorithm). */
static const struct value *also_meeting(struct script *script, const struct value *sets,
                                        const struct value *acceptance)
{
    struct list *meeting = list_open(script), *missing = list_open(script);
    for (size_t i = 0; i < sets->count; i++) {
        bool misses = set_is_empty(script, set_intersection(script, sets->items[i], acceptance));
        list_add(script, misses ? missing : meeting, sets->items[i]);
    }
    size_t kept = meeting->count;
    for (size_t i = 0; i < missing->count; i++) {
        const struct value *lacking = set_listed(script, missing->values[i]);
        for (size_t k = 0; k < acceptance->count; k++) {
            struct list *events = list_open(script);
            list_add_all(script, events, lacking->items, lacking->count);
            list_add(script, events, acceptance->items[k]);
            const struct value *grown = set_from(script, events);
            if (!includes_one_of(script, grown, meeting, kept))
                list_add(script, meeting, grown);
        }
    }
    return set_from(script, meeting);
}

/* A stable partner includes no acceptance exactly if it refuses a set that meets them all. It has only the
 * events of the alphabet, so an acceptance with any other is of no use to it. */
static void add_refusal_tests(struct script *script, struct list *steps, const struct process *node,
                              const struct process *flat)
{
    const struct value *acceptances = acceptances_of(script, flat);
    const struct value *sets = value_new(script, VALUE_SET, 0, NULL, &script->empty_set, 1);
    for (size_t i = 0; i < acceptances->count; i++) {
        const struct value *acceptance = set_listed(script, acceptances->items[i]->items[1]);
        if (event_set_is_subset(events_of(script, acceptance), node->code))
            sets = also_meeting(script, sets, acceptance);
    }
    for (size_t i = 0; i < sets->count; i++)
        add_step(script, steps, EVENT_TAU, offering(script, node, flat, sets->items[i]));
    /* Where everything may be refused, only a watchdog that is never stable cannot be deadlocked. */
    if (sets->count == 0)
        add_step(script, steps, EVENT_TAU, ITSELF);
}

const struct process *build_watchdog(struct script *script, const struct process *node)
{
    const struct event_set *alphabet = node->code;
    const struct process *flat = flatten(script, node), *barking = process_of(lazy_items(node)[1]);
    struct list *steps = list_open(script);
    if (is_lazy(node, LAZY_FAILURE_WATCHDOG))
        add_refusal_tests(script, steps, node, flat);
    for (size_t i = 0; i < alphabet->count; i++) {
        const struct process *next = node_after(script, node, flat, alphabet->items[i]);
        add_step(script, steps, alphabet->items[i], next != NULL ? next : barking);
    }
    return term_menu(script, steps);
}
