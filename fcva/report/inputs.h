/* The copies of a run's inputs that go into its report. */
#ifndef FCVA_REPORT_INPUTS_H
#define FCVA_REPORT_INPUTS_H
#include "fcva/model.h"
#include "fcva/report/bundle.h"

/* Of struct source: the model's file, then those that it refers to. `owned` takes the ones that had to be
 * read again. NULL after an error. */
GPtrArray *inputs_of_model(const struct model *model, GPtrArray *owned, struct diagnostics *diagnostics);

/* Adds the copies below inputs/, where they can still find each other, and lists them as the report's
 * "inputs". Every place in the report is made to point at them, so it does not depend on where the originals
 * were. False after an error. */
bool inputs_copy(const struct model *model, const struct source *list, json_t *report, struct bundle *bundle,
                 struct diagnostics *diagnostics);
#endif
