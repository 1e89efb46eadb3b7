/* What an interpreter remembers of the moves that it has worked out. All of it lasts until interpreter_rest.
 */
#ifndef CSPT_REFERENCE_MEMORY_H
#define CSPT_REFERENCE_MEMORY_H
#include "cspt/reference/interpreter.h"

/* `bytes` is a multiple of the size of a pointer. */
void *memory_take(struct interpreter *interpreter, size_t bytes);
/* NULL if they are not known. */
const struct moves *memory_recall(const struct interpreter *interpreter, const struct process *state,
                                  event_id event);
/* Takes the moves from `first` on off the stack `collected`, as all that the state has on the event. */
const struct moves *memory_keep(struct interpreter *interpreter, const struct process *state, event_id event,
                                size_t first);
/* Takes those moves off the stack in the same way, without remembering them. */
const struct moves *memory_gather(struct interpreter *interpreter, size_t first);
#endif
