/* T(phi) as a deterministic monitor, built on demand. It reads visible events, tock among them, and breaks at
 * the first one after which some obligation is wrong or late. It does not look ahead: `AF[0,3] false` breaks
 * at the fourth tock. cctl2cspt/translate.h writes the same monitor as CSP+T. */
#ifndef CCTL2CSPT_MONITOR_H
#define CCTL2CSPT_MONITOR_H
#include "cctl2cspt/formula.h"
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

/* What the traces of a process that is free of timelock say about a formula. */
enum fragment {
    FRAGMENT_NONE,       /* there is no T(phi) */
    FRAGMENT_SUFFICIENT, /* if none breaks the monitor, the formula holds; but the monitor demands more */
    FRAGMENT_EXACT,      /* the formula holds exactly if none breaks the monitor */
};
/* Unless the result is FRAGMENT_EXACT, `reason` (if given) receives why not. Free that with g_free. */
enum fragment formula_fragment(const struct formula *formula, char **reason);

/* Whether T(phi) has a window that opens so late that the requests waiting for it can be too many to tell
 * apart. The direct checker has no such cost. */
bool formula_can_crowd_monitor(const struct formula *formula);

/* Neither is a state to step from. */
#define MONITOR_BROKEN (UINT32_MAX - 1)
#define MONITOR_FAILED UINT32_MAX /* the budget has ended */

/* Borrows its arguments. NULL if there is no T(phi). Any thread may use a monitor. */
struct monitor;
struct monitor *monitor_new(const struct formula *formula, struct budget *budget);
void monitor_free(struct monitor *monitor);

/* MONITOR_BROKEN if the formula is already broken at the first position. */
uint32_t monitor_start(struct monitor *monitor);
/* Tau and tick change nothing. Nor does an event that the formula does not mention, unless
 * formula_sees_other_events. */
uint32_t monitor_step(struct monitor *monitor, uint32_t state, event_id event);
/* So many tocks, at a cost that does not grow with them while no duty ends. */
uint32_t monitor_wait(struct monitor *monitor, uint32_t state, uint64_t tocks);
/* Whether something is still owed: a bounded until, eventually or next is open. */
bool monitor_owes(struct monitor *monitor, uint32_t state);

/* The deterministic machine over `alphabet` and tock that offers every event that does not break the monitor.
 * If it is broken at the start, it offers nothing. Borrows the monitor. */
struct machine *monitor_as_machine(struct monitor *monitor, const struct event_set *alphabet);
/* The same with the refusals of T(phi): equal in traces and failures to the `specification` of a translation,
 * and far quicker to explore. */
struct machine *monitor_as_specification(struct monitor *monitor, const struct event_set *alphabet);
#endif
