/* What to draw for a model that was written as a script, in the form that an import describes itself in. */
#ifndef FCVA_REPORT_OUTLINE_H
#define FCVA_REPORT_OUTLINE_H
#include "fcva/model.h"

/* "instances", "connections" and "machines". A machine's states are the places in the text that the
 * component, run alone, passes through; the arguments of processes and the data of events are left out. */
json_t *outline_script(const struct model *model, const json_t *report);
/* The ID of the state that a part is in, given its "state" and "place". Free with g_free. */
char *outline_state_id(const char *state, const json_t *place);
#endif
