/* A report's assumptions and warnings, and the IDs that each keeps when a later release rewords it. */
#ifndef FCVA_REPORT_ASSUMPTIONS_H
#define FCVA_REPORT_ASSUMPTIONS_H
#include <jansson.h>

/* The "assumptions" of a report, made from its "results" and its "model". The abstractions come last. */
json_t *assumptions_list(const json_t *report);
/* Gives each of the report's "findings" its "id". */
void findings_identify(json_t *report);
#endif
