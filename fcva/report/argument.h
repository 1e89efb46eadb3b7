/* A report's argument in Goal Structuring Notation. A claim that did not pass is an undeveloped goal. */
#ifndef FCVA_REPORT_ARGUMENT_H
#define FCVA_REPORT_ARGUMENT_H
#include <jansson.h>

#define ARGUMENT_ROOT "G_Model"

/* The elements by their IDs, with the attributes of gsn2x: "text", "supportedBy", "inContextOf",
 * "undeveloped" and "url". Support has no cycle, and all are reachable from the root. */
json_t *argument_build(const json_t *report);
/* Free with g_free. */
char *argument_yaml(const json_t *argument);
#endif
