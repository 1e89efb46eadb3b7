/* Processes as locations. */
#ifndef CSPT_COMPILE_TIMED_PROCESS_H
#define CSPT_COMPILE_TIMED_PROCESS_H
#include "cspt/compile/timed/automaton.h"

/* The start of a process of a timed script, as script_process or a component gives it: with timeouts hidden,
 * under maximal progress, and not yet unfolded. All its clocks are zero. */
struct location *timed_process(struct timed_automaton *automaton, const struct process *process);

/* Closed processes in parallel, each on its alphabet and tock. An operand's event outside its alphabet has an
 * edge on EVENT_TIMEOUT to the broken location, whose cause it is, and whose index is the operand. */
struct location *timed_system(struct timed_automaton *automaton, struct location *const *operands,
                              const struct event_set *const *alphabets, size_t count);
#endif
