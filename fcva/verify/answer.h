/* A verification as the JSON that doc/reference/report-format.md describes. */
#ifndef FCVA_VERIFY_ANSWER_H
#define FCVA_VERIFY_ANSWER_H
#include "fcva/model.h"
#include "verify/proof.h"

json_t *answer_of_verification(const struct model *model, const struct system *system,
                               const struct verification *verification);
#endif
