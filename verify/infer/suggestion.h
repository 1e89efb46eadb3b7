/* The assumptions that a guarantee lacks, if it holds in the system and not of its component alone. */
#ifndef VERIFY_INFER_SUGGESTION_H
#define VERIFY_INFER_SUGGESTION_H
#include "verify/verifier.h"

/* Gives the entry's result a few assumptions that hold in the system, and under which the component meets the
 * guarantee alone. It gives none if the templates do not suffice, or the system is too large. */
void suggestion_add(struct verifier *verifier, const struct entry *guarantee);
#endif
