/* The monitors of the lemmas that a verification has inferred. The search needs no text for them, so it is
 * written here, from their stored formulas. */
#ifndef FCVA_AUDIT_LEMMAS_H
#define FCVA_AUDIT_LEMMAS_H
#include "fcva/audit/basis.h"

#define LEMMAS_PATH "generated/lemmas.cspt"

/* The text for basis_add_lemmas. Gives each item of `inferred` the "process" that names its monitors. Free
 * with g_free. */
char *lemmas_translate(const struct basis *basis, json_t *inferred);
#endif
