/* What a verification has inferred, as requirements that the user can keep. */
#ifndef FCVA_VERIFY_LEMMAS_H
#define FCVA_VERIFY_LEMMAS_H
#include <jansson.h>

/* The answer's inferred lemmas and suggested assumptions, as a .cctl file. Free with g_free. */
char *lemmas_text(const json_t *answer);
#endif
