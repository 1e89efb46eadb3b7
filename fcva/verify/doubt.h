/* Which verdicts of one checking of an imported model may not be those of nanoseconds, and why. */
#ifndef FCVA_VERIFY_DOUBT_H
#define FCVA_VERIFY_DOUBT_H
#include "fcva/verify/verify.h"

enum doubt_kind {
    DOUBT_NONE,
    DOUBT_LATENCY,    /* it depends on a latency that nobody has given */
    DOUBT_TICKS,      /* the ticks are too long for its formula */
    DOUBT_ASSUMPTION, /* it rests on an assumption that leaves the environment more room between ticks */
    DOUBT_CONDITION,  /* it is a pass, and a side condition is in doubt */
};

struct doubt {
    enum doubt_kind kind;
    int64_t tick; /* in billionths: one that is short enough to be worth trying, or 0 */
    const struct claim *assumption;
};

/* The verdict that the user is given: of a component that is checked alone, that is `local`. */
static inline enum verdict given_verdict(const struct result *result)
{
    return result->is_alone ? result->local : result->verdict;
}

/* One for each result, and then one for each side condition. Free with g_free. It may have to verify once
 * more, with weaker assumptions, and then drops the findings that hold only without those. */
struct doubt *doubts_find(const struct checking *checking, const struct import_timing *timing,
                          const struct verify_options *options);
/* The index of the same doubt in another verification of the same requirements, or SIZE_MAX. */
size_t doubt_counterpart(const struct verification *verification, size_t index,
                         const struct verification *other);
#endif
