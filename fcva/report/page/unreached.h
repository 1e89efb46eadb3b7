/* What the findings say is never reached in a state machine. */
#ifndef FCVA_REPORT_PAGE_UNREACHED_H
#define FCVA_REPORT_PAGE_UNREACHED_H
#include "fcva/output/fields.h"

/* The IDs of the states and transitions that no instance reaches, as the keys of an object. `users` is an
 * array of the names of the machine's instances. */
json_t *unreached_elements(const json_t *report, const json_t *machine, const json_t *users);
/* Whether the search for them ran to its end. */
bool unreached_are_all_known(const json_t *report);
#endif
