/* Threads that wait to help with one piece of work after another. They start when first needed. One thread,
 * the leader, calls these functions. */
#ifndef REFINE_PARALLEL_CREW_H
#define REFINE_PARALLEL_CREW_H

struct crew;

/* `size` counts the leader. */
struct crew *crew_new(unsigned size);
void crew_free(struct crew *crew);
unsigned crew_size(const struct crew *crew);

/* Calls `work` as member 0, and at most once as each other member below `hands`. A helper that comes after
 * the leader has returned stays out, so `work` must take its tasks from a common pool until none is left.
 * Returns when every call has. */
void crew_run(struct crew *crew, unsigned hands, void (*work)(unsigned member, void *context), void *context);
#endif
