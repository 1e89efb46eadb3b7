/* From the syntax of processes to terms, in the environment that the symbols' slots hold. The terms know
 * nothing of markers' ages yet (see cspt/process/markers.h), and are not unfolded. */
#ifndef CSPT_EVALUATE_BUILD_H
#define CSPT_EVALUATE_BUILD_H
#include "cspt/evaluate/analysis.h"

/* Evaluates the operators at the top of `node`, down to calls and to what follows an event. */
const struct process *build(struct script *script, const struct node *node);
/* A term for `node` that leaves all errors, and all that may be slow, for when it is unfolded. */
const struct process *build_later(struct script *script, const struct node *node);
const struct process *build_closure(struct script *script, const struct node *node);
/* Whether `node` calls a definition that is known to be a process; build_call then makes the lazy call. */
static inline bool is_named_process(struct script *script, const struct node *node)
{
    return facts_of(script, node)->answers[QUESTION_IS_PROCESS] != ANSWER_NO && is_process(script, node) &&
           called_declaration(node) != NULL;
}
const struct process *build_call(struct script *script, const struct node *node);
/* What a lazy term of a form up to LAZY_LOOP stands for. */
const struct process *build_lazy(struct script *script, const struct process *lazy);
const struct process *build_builtin_lazy(struct script *script, const struct process *lazy);
const struct process *build_deter(struct script *script, const struct process *node);
const struct process *build_watchdog(struct script *script, const struct process *node);
const struct process *build_builtin(struct script *script, enum builtin builtin, enum time_kind time,
                                    const struct value *const *arguments);

/* A prefix, a timeout or an instantiation. */
const struct process *build_prefix(struct script *script, const struct node *node);
/* If the prefix is just a menu that waits as long as it must, adds its steps but the waiting, and returns
 * true. */
bool add_prefix_steps(struct script *script, struct list *steps, const struct node *node);
/* Any of the parallel operators, and renaming. */
const struct process *build_parallel(struct script *script, const struct node *node);
const struct process *build_renaming(struct script *script, const struct node *node);

/* A length of time, which must not be negative. */
int64_t expect_duration(struct script *script, const struct value *value);
const struct event_set *evaluate_events(struct script *script, const struct node *node);
/* The events that the operator `node` synchronises: those of node->events, and tock if it is timed. */
const struct event_set *synchronised_events(struct script *script, const struct node *node);
#endif
