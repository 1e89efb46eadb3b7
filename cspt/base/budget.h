/* The time and memory that a run may use. Whatever grows with the number of states is charged here, and
 * every long loop asks whether to go on. All functions may be called from any thread. */
#ifndef CSPT_BASE_BUDGET_H
#define CSPT_BASE_BUDGET_H
#include <stdbool.h>
#include <stddef.h>

enum budget_state { BUDGET_OPEN, BUDGET_OUT_OF_TIME, BUDGET_OUT_OF_MEMORY, BUDGET_INTERRUPTED };
struct budget;

/* 0 means no limit. */
struct budget *budget_new(size_t bytes, double seconds);
/* A share of `parent`, which must outlive it: charges count against both, and it ends when the parent does.
 * A refused charge ends only the budget that was charged, so each check or attempt takes a share of its own,
 * and the next one starts afresh. */
struct budget *budget_share(struct budget *parent, size_t bytes, double seconds);
void budget_free(struct budget *budget);

/* Reads the clock, so ask once in a batch of work. Once ended, a budget stays so. */
enum budget_state budget_state(struct budget *budget);
static inline bool budget_is_open(struct budget *budget)
{
    return budget_state(budget) == BUDGET_OPEN;
}
/* "out of time", "out of memory" or "interrupted"; NULL while open. */
const char *budget_reason(struct budget *budget);
/* Safe in a signal handler. */
void budget_end(struct budget *budget, enum budget_state why);

/* False, with nothing charged and the budget ended, if there is no room. */
bool budget_charge(struct budget *budget, size_t bytes);
void budget_refund(struct budget *budget, size_t bytes);
size_t budget_used(const struct budget *budget);
/* What can still be charged; SIZE_MAX without a limit. */
size_t budget_room(const struct budget *budget);

/* Charged blocks that remember their size and their budget, which must outlive them. Zeroed when new. NULL,
 * with the budget ended, if either it or the system refuses. */
void *budget_allocate(struct budget *budget, size_t count, size_t size);
void budget_release(void *block);
/* Makes the block at `*(void **)address`, which may be NULL, hold at least `count` items, growing it
 * geometrically. New items are not zeroed. False leaves it as it was. */
bool budget_reserve(struct budget *budget, void *address, size_t count, size_t size);
#endif
