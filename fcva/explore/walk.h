/* A run that is made by hand, one step at a time, on the reference interpreter. A function that returns false
 * has added an error, or has found the budget ended, and has left the walk where it was, or a wait as far as
 * it got. */
#ifndef FCVA_EXPLORE_WALK_H
#define FCVA_EXPLORE_WALK_H
#include "cspt/reference/reference.h"
#include "fcva/model.h"

struct walk {
    const struct model *model;
    struct diagnostics *diagnostics;
    GPtrArray *terms; /* one more than there are steps */
    GArray *run;      /* of struct run_step */
    GArray *waits;    /* of int64_t: for each step, how many tocks it is, or else 1 */
    size_t position;  /* the steps from here on were taken back, and can be taken again */
};

void walk_start(struct walk *walk, const struct model *model, const struct process *process,
                struct diagnostics *diagnostics);
void walk_clear(struct walk *walk);
const struct process *walk_term(const struct walk *walk);
/* The tocks so far. */
int64_t walk_time(const struct walk *walk);

/* What can happen now, as struct reference_step. NULL on failure. */
GArray *walk_choices(const struct walk *walk);
void walk_take(struct walk *walk, const struct reference_step *choice);
/* Takes the first visible event that has this name, after as few internal steps as it needs. */
bool walk_perform(struct walk *walk, const char *name);
/* Lets that many tocks pass, or as many as can, in a step for each stretch in which the offers stay the same.
 */
bool walk_wait(struct walk *walk, int64_t tocks);
/* Replaces the walk by `run`, and stands at its end. Takes the terms that the run passes through. */
void walk_adopt(struct walk *walk, GPtrArray *terms, const struct counterexample *run);
#endif
