/* A machine for a front end that numbers its own states and finds the steps of one at a time. A state is one
 * word. One thread at a time may use it. */
#ifndef LANGUAGES_INTERNED_H
#define LANGUAGES_INTERNED_H
#include "cspt/base/budget.h"
#include "cspt/machine/machine.h"

/* Tells each step of `state` to interned_add_step. Fails like a machine's `expand`. */
typedef bool interned_expander(void *context, uint32_t state, struct machine_cursor *cursor);
struct machine *interned_machine_new(uint32_t initial, interned_expander *expand, void *context,
                                     struct budget *budget);
/* A step that the state has already is ignored. False once the budget has ended. */
bool interned_add_step(struct machine_cursor *cursor, event_id event, uint32_t target);
#endif
