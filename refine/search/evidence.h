/* From a failure that a search has found to a counterexample. */
#ifndef REFINE_SEARCH_EVIDENCE_H
#define REFINE_SEARCH_EVIDENCE_H
#include "refine/search/search.h"

/* As path_find, with NULL for a failure. */
struct counterexample *evidence_collect(struct search *search);
#endif
