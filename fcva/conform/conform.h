/* Whether a log of the real program is a run of the model, and which requirements it breaks. */
#ifndef FCVA_CONFORM_CONFORM_H
#define FCVA_CONFORM_CONFORM_H
#include "fcva/conform/log.h"
#include "fcva/model.h"
#include "refine/check.h"

/* Makes an import keep all that the log speaks of. The log must outlive the requirements. */
void conform_prepare(const struct run_log *log, struct requirements *requirements);

/* The "conformance" object of doc/reference/conform.md. `tolerance` is in the unit of the log's times, and
 * the model must have been imported with `watches_steps` and `watches_all_states`. NULL after an error, or if
 * the budget ends before the first line. */
json_t *conform(const struct model *model, const struct run_log *log, int64_t tolerance,
                const struct search_options *options, struct diagnostics *diagnostics);
#endif
