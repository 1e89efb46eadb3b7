/* Gives the queues of an imported model as many places as the system needs. */
#ifndef FCVA_VERIFY_QUEUES_H
#define FCVA_VERIFY_QUEUES_H
#include "fcva/verify/verify.h"

/* How many places each queue of an imported model has. */
unsigned queues_places(const struct model *model);

/* As verify_model. Whenever a queue overflows that does not grow without end, the model is imported again
 * with twice the places, and the verification starts again. */
json_t *queues_verify(struct model *model, const struct verify_options *options, GString *generated,
                      struct diagnostics *diagnostics);
#endif
