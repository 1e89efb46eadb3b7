/* A process as a labelled transition system, for counting, exploring and drawing. Its states are canonical:
 * only the names that are free at the start keep their identity. An input from outside receives those names,
 * the ones that are free in the state, and new ones. One thread at a time may use it. */
#ifndef LANGUAGES_SLMC_PROCESS_MACHINE_H
#define LANGUAGES_SLMC_PROCESS_MACHINE_H
#include "languages/language.h"
#include "languages/slmc/process/state.h"

/* The states and events of all machines of one file, numbered in common. */
struct pi_machines;
/* Borrows the file. Definitions that it gains afterwards cannot have machines here. */
struct pi_machines *pi_machines_new(const struct slmc_file *file);
void pi_machines_free(struct pi_machines *machines);
/* Belongs to `machines`. NULL after an error or once the budget has ended. */
struct machine *pi_machine(struct pi_machines *machines, const struct pi_instance *process);

char *pi_machines_event_text(struct pi_machines *machines, event_id event);
char *pi_machines_state_text(struct pi_machines *machines, uint64_t state);
char *pi_machines_step_text(struct pi_machines *machines, uint64_t source, event_id event, uint64_t target);
/* The state in another space. A free name that its text spells plainly is the global name of that spelling.
 */
struct pi_state pi_machines_state_in(struct pi_machines *machines, uint64_t state, struct pi_space *space);
/* A node for each thread and each name, and an edge from a thread to each name that it uses. */
void pi_machines_draw(struct pi_machines *machines, uint64_t state, const struct state_picture *picture);
#endif
