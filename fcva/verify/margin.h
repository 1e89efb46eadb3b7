/* `verify --margin`: how long every step of an imported model may take before a requirement fails. */
#ifndef FCVA_VERIFY_MARGIN_H
#define FCVA_VERIFY_MARGIN_H
#include "fcva/verify/verify.h"

/* Gives a `margin` to each result of `answer` that passes and speaks of all runs. `answer`
 * is that of verify_model. */
void margins_add(json_t *answer, const struct model *model, const struct verify_options *options);
#endif
