/* Threads with stacks deep enough for recursion over users' input, and a guard for that recursion. */
#ifndef CSPT_BASE_THREAD_H
#define CSPT_BASE_THREAD_H
#include <stdbool.h>

struct thread;
/* NULL if the system refuses; `work` has then not run. */
struct thread *thread_start(void (*work)(void *argument), void *argument);
/* Waits for the thread and frees it. NULL is ignored. */
void thread_join(struct thread *thread);

/* Whether the calling thread has nearly used up its stack. Recursion whose depth follows the input asks on
 * each level, and gives up with a diagnostic. */
bool thread_stack_is_low(void);
#endif
