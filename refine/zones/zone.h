/* Zones of whole numbers, as difference-bound matrices. With `size` one more than the number of clocks,
 * zone[i * size + j] is the greatest value of clock i minus clock j, or NO_BOUND. No bound is strict, since
 * in discrete time x < c is x <= c - 1.
 *
 * Invariant: a zone is not empty, and every entry is as tight as the others imply. A function that returns
 * false has found the result empty, and leaves the matrix meaningless. */
#ifndef REFINE_ZONES_ZONE_H
#define REFINE_ZONES_ZONE_H
#include <string.h>

#include "cspt/compile/timed/automaton.h"

/* With room for one clock beside a location's. */
enum { LARGEST_ZONE = (MOST_CLOCKS + 2) * (MOST_CLOCKS + 2) };

static inline size_t zone_bytes(size_t size)
{
    return size * size * sizeof(int64_t);
}

static inline int64_t *zone_copy(int64_t *to, const int64_t *from, size_t size)
{
    return memcpy(to, from, zone_bytes(size));
}

/* Whether every entry of `inner` is at most that of `outer`. For two zones, that is inclusion. */
static inline bool zone_includes(const int64_t *outer, const int64_t *inner, size_t size)
{
    for (size_t i = 1; i < size * size; i++)
        if (inner[i] > outer[i])
            return false;
    return true;
}

/* `values` is by clock, from 0. */
bool zone_has(const int64_t *zone, size_t size, const int64_t *values);
void zone_everything(int64_t *zone, size_t size);
/* Restores the invariant after entries have been changed. */
bool zone_close(int64_t *zone, size_t size);
/* Adds that clock i minus clock j is at most `bound`. */
bool zone_constrain(int64_t *zone, size_t size, size_t i, size_t j, int64_t bound);
bool zone_intersect(int64_t *zone, const int64_t *other, size_t size);

/* A quick test: false only if they are disjoint. */
bool zone_may_meet(const int64_t *zone, size_t size, const struct box *box);
bool zone_is_within(const int64_t *zone, size_t size, const struct box *box);
bool zone_restrict(int64_t *zone, size_t size, const struct box *box);

/* For a zone within the box: adds all that time leads to inside the box, or all that it leads from. */
void zone_add_future(int64_t *zone, size_t size, const struct box *box);
void zone_add_past(int64_t *zone, size_t size, const struct box *box);

/* Clock i of `to` is a copy of clock sources[i] of `from`. The first finds `to`, and the second `from`. */
void zone_after_copies(int64_t *to, size_t to_size, const int64_t *from, size_t from_size,
                       const clock_source *sources);
bool zone_before_copies(const int64_t *to, size_t to_size, int64_t *from, size_t from_size,
                        const clock_source *sources);

/* A valuation simulates another if each clock that is smaller in it still meets every lower bound, and each
 * that is greater in it was already past every upper bound. A zone covers another if it has, for each
 * valuation of that, one that simulates it (Herbreteau, Srivathsan and Walukiewicz, LICS 2012). That is so
 * exactly if it zone_includes the other's `needs`, which are no zone. */
void zone_needs(int64_t *needs, const int64_t *zone, size_t size, const struct clock_use *uses);
/* The same test, for a zone that is tested only once. */
bool zone_covers(const int64_t *outer, const int64_t *inner, size_t size, const struct clock_use *uses);
/* Adds valuations that no guard or negated guard tells from one in the zone, so that only finitely many zones
 * come about (Extra+M of Behrmann, Bouyer, Larsen and Pelanek). `uses` must go both ways. */
void zone_extrapolate(int64_t *zone, size_t size, const struct clock_use *uses);
#endif
