/* A model together with an observer, and perhaps a monitor, as one machine. */
#ifndef FCVA_CONFORM_OBSERVED_H
#define FCVA_CONFORM_OBSERVED_H
#include "cspt/machine/machine.h"
#include "fcva/conform/observer.h"

struct observed_model;
/* Borrows its arguments. If `kept` is not NULL, it has a monitor, and the steps that break that are left out.
 * With `reduce`, an instance takes its local steps at once, rather than in every order with the others'. */
struct observed_model *observed_new(struct machine *machine, struct observer *observer,
                                    const struct formula *kept, bool reduce, struct budget *budget);
void observed_free(struct observed_model *model);
struct observer *observed_observer(const struct observed_model *model);

size_t observed_state_bytes(const struct observed_model *model);
uint32_t *observed_view(const struct observed_model *model, void *state);
/* False if the monitor is broken from the start. */
bool observed_start(struct observed_model *model, void *state);
/* Replaces the contents of `events` (of event_id) and `targets` (of states) by the steps from `state`. False
 * if the machine cannot go on or the budget has ended. */
bool observed_expand(struct observed_model *model, const void *state, GArray *events, GArray *targets);
#endif
