/* An imported model means nanoseconds, and is searched on far longer ticks. This keeps only the verdicts that
 * are the same in both; doc/reference/ticks.md says which those are. */
#ifndef FCVA_VERIFY_GRID_H
#define FCVA_VERIFY_GRID_H
#include "fcva/verify/verify.h"

/* Checks again what the model's ticks leave in doubt, and makes it unknown if that does not help. Where finer
 * ticks give another verdict, the checking, the model and `generated` become those of the finer ticks. */
void grid_settle(struct checking *checking, struct model *model, const struct verify_options *options,
                 GString *generated);
#endif
