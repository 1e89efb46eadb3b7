/* From a failure that a search has found to a counterexample. */
#ifndef REFINE_SEARCH_EVIDENCE_H
#define REFINE_SEARCH_EVIDENCE_H
#include "refine/search/path.h"

/* As path_find, with NULL for a failure. */
struct counterexample *evidence_collect(struct search *search);
/* The same from a path to a state with `failure`, which the leader's walker has expanded. */
struct counterexample *evidence_of_path(struct space *space, struct path *path, uint8_t failure);
/* The same from a path whose steps from `loop_start` on are a cycle of taus. */
struct counterexample *evidence_of_loop(struct space *space, const struct path *path, size_t loop_start);
#endif
