/* Which steps of an imported model's run can have led to its end. */
#ifndef FCVA_OUTPUT_CAUSE_H
#define FCVA_OUTPUT_CAUSE_H
#include "fcva/output/fields.h"

/* Sets "aside" on every other step. The keys of `instances` are those that the run is about. With none, it is
 * about the fault at its end, or its loop; and failing those, about everything. */
void cause_mark(json_t *run, const json_t *instances);
/* Whether the run's explanation names the time of the step. */
bool cause_names_time(const json_t *run, const json_t *step);
#endif
