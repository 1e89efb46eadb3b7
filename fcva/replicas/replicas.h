/* `verify --any N`: verdicts for every number of replicas, after Calder and Miller (ASE 2002).
 * doc/reference/any-number.md has the conditions, and doc/proofs/any-number.md the proof. */
#ifndef FCVA_REPLICAS_REPLICAS_H
#define FCVA_REPLICAS_REPLICAS_H
#include "fcva/verify/verify.h"

/* As verify_model, with one result for each line of the requirements. `constant` counts the replicas. */
json_t *replicas_verify(struct model *model, const char *constant, const struct verify_options *options,
                        struct diagnostics *diagnostics);
#endif
