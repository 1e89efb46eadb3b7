/* Evaluation errors met ahead of the search. A leaf is explored alone, so it may meet an error in a state
 * that the whole process never reaches. Such a state gets a step on a fault: a private event that no operator
 * hides or blocks, and that every reduction keeps. The error surfaces only if the whole takes that step.
 * Any thread may use a list. */
#ifndef CSPT_COMPILE_FAULTS_H
#define CSPT_COMPILE_FAULTS_H
#include "cspt/base/event.h"
#include "cspt/source/diagnostics.h"

/* This event and all above it are faults. */
#define EVENT_FIRST_FAULT ((event_id)0xf0000000)

struct faults;
/* Errors surface in `diagnostics`, which is borrowed. */
struct faults *faults_new(struct diagnostics *diagnostics);
void faults_free(struct faults *faults);
/* The fault recorded for `subject`, or EVENT_TAU. */
event_id faults_find(struct faults *faults, const void *subject);
/* Empties `errors` into a new fault. */
event_id faults_add(struct faults *faults, const void *subject, struct diagnostics *errors);
size_t faults_count(struct faults *faults);
/* Reports the fault's errors, unless some fault has been reported before. */
void faults_raise(struct faults *faults, event_id fault);
#endif
