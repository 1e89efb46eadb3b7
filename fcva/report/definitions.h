/* What the names in the claims stand for, so that a report can be read without its inputs. */
#ifndef FCVA_REPORT_DEFINITIONS_H
#define FCVA_REPORT_DEFINITIONS_H
#include "fcva/model.h"

/* The "definitions" of doc/reference/report-format.md: each `const` and `prop` of the requirements, and each
 * declaration of a script that they or the `results` of `answer` name. */
json_t *definitions_describe(const struct model *model, const json_t *answer);
#endif
