/* The part of a machine that has been seen so far: its states numbered as they come, and the edges of those
 * that have been expanded. State 0 is the initial one. */
#ifndef CSPT_COMPILE_LEAF_EXPANSION_H
#define CSPT_COMPILE_LEAF_EXPANSION_H
#include "cspt/compile/leaf/slots.h"
#include "cspt/compile/origin.h"
#include "cspt/compile/ranges.h"
#include "cspt/machine/lts.h"

/* State numbers fit in this many bits. */
enum { EXPANSION_BITS = 28 };
/* An edge's target from here up is not yet known. */
#define EXPANSION_DEFERRED (UINT32_C(1) << 31)
#define EXPANSION_FAILED UINT32_MAX

/* Ascending by event, and then in the origin's order, which does not depend on the numbering. Read a
 * target only through expansion_target. */
struct edge_list {
    uint32_t count;
    struct lts_edge edges[];
};

struct expansion;
/* Borrows its arguments. NULL once the budget has ended. */
struct expansion *expansion_new(struct origin *origin, struct budget *budget);
void expansion_free(struct expansion *expansion);

/* The slow part of expansion_edges. */
const struct edge_list *expansion_expand(struct expansion *expansion, uint32_t state);
/* Expands the state if nobody has. NULL if the origin fails. Any thread may call this. */
static inline const struct edge_list *expansion_edges(struct expansion *expansion, uint32_t state)
{
    /* An expansion begins with the slots of its lists. */
    const struct edge_list *list = slots_get((const struct slots *)expansion, state);
    return G_LIKELY(list != NULL) ? list : expansion_expand(expansion, state);
}
/* The slow part of expansion_target. */
uint32_t expansion_settle(struct expansion *expansion, const struct lts_edge *edge);
/* The target of an edge, which is evaluated when it is first asked for. EXPANSION_FAILED once the budget has
 * ended. Any thread may call this. An edge of an explicit machine needs no expansion. */
static inline uint32_t expansion_target(struct expansion *expansion, const struct lts_edge *edge)
{
    uint32_t target = __atomic_load_n(&edge->target, __ATOMIC_ACQUIRE);
    return G_LIKELY(target < EXPANSION_DEFERRED) ? target : expansion_settle(expansion, edge);
}
/* How many states have been numbered. No other thread may be using the expansion. */
size_t expansion_size(const struct expansion *expansion);
/* Whether an edge's target may be deferred. */
bool expansion_defers(const struct expansion *expansion);
/* Writes the origin's state of that number. No other thread may be using the expansion. */
void expansion_read_state(const struct expansion *expansion, uint32_t state, uint64_t *words);
/* The origin's concrete run for a path whose states are numbers. Any thread may call this. */
bool expansion_concretise(struct expansion *expansion, const struct path *path,
                          struct concrete_run *concrete);

/* Tries to expand all that can be reached by `wanted` events, within `work` states and edges and `depth`
 * steps from the start. Edges on other events may be lost from then on. */
bool expansion_explore(struct expansion *expansion, const struct ranges *wanted, size_t work, size_t depth);
/* After a successful exploration: the events of `wanted` that can be reached by such events. */
struct ranges *expansion_alphabet(struct expansion *expansion, const struct ranges *wanted);
/* Likewise, that part as a transition system, and the origin's state for each of its own (free with
 * budget_release). NULL once the budget has ended. */
struct lts *expansion_extract(struct expansion *expansion, const struct ranges *wanted, uint64_t **states);
#endif
