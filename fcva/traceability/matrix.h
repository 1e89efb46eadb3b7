/* The traceability matrix: for each requirement of the project's list, the claims that carry its ID. */
#ifndef FCVA_TRACEABILITY_MATRIX_H
#define FCVA_TRACEABILITY_MATRIX_H
#include <jansson.h>

#include "fcva/traceability/list.h"

/* The "traceability" object of doc/reference/traceability.md, for the "results" of `answer`. */
json_t *matrix_build(const struct requirement_list *list, const json_t *answer);
#endif
