/* Puts a walk at the end of a run that a check has found. Both functions fail as those of a walk do. */
#ifndef FCVA_EXPLORE_REPLAY_H
#define FCVA_EXPLORE_REPLAY_H
#include "fcva/explore/walk.h"
#include "refine/check.h"

/* Decides the script's assertion, and takes its counterexample or witness. */
bool replay_assertion(struct walk *walk, size_t index, const struct search_options *search);
/* `arguments` are a report or a saved answer, and perhaps the name of a result. It must be a run of
 * `process`. */
bool replay_stored(struct walk *walk, const struct process *process, const char *arguments);
#endif
