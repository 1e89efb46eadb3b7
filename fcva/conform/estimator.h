/* A state estimator: the sets of states in which the model can be, given what a log has said so far. It is
 * the subset construction, made only as far as the log leads. Each set has a number, and each operation on it
 * is worked out once, so a log that goes round in circles costs one look-up a line. */
#ifndef FCVA_CONFORM_ESTIMATOR_H
#define FCVA_CONFORM_ESTIMATOR_H
#include "fcva/conform/observed.h"

/* Every estimate is closed under the hidden steps that take no time. */
typedef uint32_t estimate;
enum { ESTIMATE_EMPTY };

struct estimator;
/* Borrows its arguments. */
struct estimator *estimator_new(struct observed_model *model, struct budget *budget);
void estimator_free(struct estimator *estimator);
/* Whether the machine could not go on, or the budget has ended. Every result since then is meaningless. */
bool estimator_has_failed(const struct estimator *estimator);

estimate estimator_start(struct estimator *estimator);
estimate estimator_union(struct estimator *estimator, estimate first, estimate second);
/* After one tock, after any number of them, and after a line with this atom. */
estimate estimator_tock(struct estimator *estimator, estimate before);
estimate estimator_wait(struct estimator *estimator, estimate before);
estimate estimator_read(struct estimator *estimator, estimate before, uint32_t atom);

/* A fault that can happen there, or EVENT_TAU. */
event_id estimator_fault(struct estimator *estimator, estimate here);
/* Adds the lines that could stand there in place of `atom` to the sets `events` and `states`. */
void estimator_offers(struct estimator *estimator, estimate here, uint32_t atom, GHashTable *events,
                      GHashTable *states);

/* Whether so much has been worked out that it is time to forget it. */
bool estimator_is_crowded(const struct estimator *estimator);
/* Forgets all but the `count` estimates that `kept` points to, and renumbers those. */
void estimator_forget(struct estimator *estimator, estimate *const *kept, size_t count);
#endif
