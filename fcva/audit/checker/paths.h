/* The one kind of witness behind every claim that something can be reached, or only so late: the length of
 * the shortest or the longest path from each vertex.
 *
 * value(v) is the least (or greatest) of base(v), and of weight + value(w) for each arc from v to w. A
 * witness gives the values and a rank for each vertex. It is right if no arc betters a value, and each value
 * that is not the base is attained by an arc which has a weight or lowers the rank. So arcs of weight 0
 * cannot vouch for each other in a circle, and a longest path is endless only where a cycle has weight. */
#ifndef FCVA_AUDIT_CHECKER_PATHS_H
#define FCVA_AUDIT_CHECKER_PATHS_H
#include "fcva/audit/checker/checker.h"

#define ENDLESS UINT32_MAX

struct arc {
    uint32_t source, target, weight;
};

struct paths {
    struct checker *checker;
    uint32_t count;
    bool longest;
    uint32_t *base; /* at first ENDLESS for shortest paths, and 0 for longest; NULL after a fault */
    struct arc *arcs;
    size_t arc_count, room;
    bool needs_ranks; /* an arc has no weight */
};

static inline uint32_t lengthened(uint32_t length, uint32_t weight)
{
    return length >= ENDLESS - weight ? ENDLESS : length + weight;
}

struct paths paths_open(struct checker *checker, uint32_t count, bool longest);
void paths_add(struct paths *paths, uint32_t source, uint32_t target, uint32_t weight);
/* These two release the paths. The first returns the values, to be freed with budget_release; or NULL after a
 * fault. The second says whether none of them is endless. */
uint32_t *paths_measure(struct paths *paths, struct witnesses *witnesses);
bool paths_all_end(struct paths *paths, struct witnesses *witnesses);

/* A list of numbers is written as "3 0*5 -", which is 3, five times 0, and ENDLESS. */
struct numbers {
    const char *text;
    uint32_t value, repeats;
};
/* False at the end, or if the text is no such list. */
bool numbers_next(struct numbers *numbers, uint32_t *value);
/* Whether `list` has exactly `count` numbers. */
bool numbers_read(const json_t *list, uint32_t count, uint32_t *values);
/* The same into a block for budget_release. NULL after a fault. */
uint32_t *numbers_of(struct checker *checker, const json_t *list, uint32_t count);
#endif
