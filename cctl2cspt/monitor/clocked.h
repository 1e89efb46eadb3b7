/* T(phi) as a watcher with clocks, for cspt/compile/timed/watch.h. It breaks exactly where the monitor of
 * cctl2cspt/monitor.h does. It gives up on a window that opens late, or a next, that is begun anew at every
 * instant for a while, as in `AG (state -> AF[2,5] e)`: that takes a clock for each instant. */
#ifndef CCTL2CSPT_MONITOR_CLOCKED_H
#define CCTL2CSPT_MONITOR_CLOCKED_H
#include "cctl2cspt/formula.h"
#include "cspt/compile/timed/watch.h"

/* Borrows the formula, which must have a T(phi). It must outlive every automaton that it is used in. */
struct clocked_monitor *clocked_monitor_new(const struct formula *formula, enum watch watch);
void clocked_monitor_free(struct clocked_monitor *monitor);

/* `process` watched by the monitor; the broken location if the formula is broken at the start. */
struct location *clocked_monitor_watch(struct timed_automaton *automaton, struct clocked_monitor *monitor,
                                       struct location *process);
#endif
