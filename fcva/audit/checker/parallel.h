/* Automata in parallel. All take part in tock, and each in its own events. */
#ifndef FCVA_AUDIT_CHECKER_PARALLEL_H
#define FCVA_AUDIT_CHECKER_PARALLEL_H
#include "fcva/audit/checker/automaton.h"

struct parallel {
    struct checker *checker;
    struct automaton *const *parts;
    uint32_t count;
    /* For each event from `lowest` on, the parts that hold it are holders[first[i]] up to holders[first[i +
     * 1]]. Those that are passive in it come last. */
    event_id lowest;
    uint32_t *first, *holders;
};

/* Of the first `count` parts. Adds their leaves to `provenance`. It is a fault if one part has concealed an
 * event that another holds. Close it in any case. */
struct parallel parallel_open(struct checker *checker, const GPtrArray *parts, uint32_t count,
                              struct provenance *provenance);
void parallel_close(struct parallel *parallel);

/* For an event of some part. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `holder` is a name being declared. */
#define FOR_HOLDERS(holder, parallel, event)                                                                 \
    for (const uint32_t *                                                                                    \
             holder = (parallel)->holders + (parallel)->first[(event) - (parallel)->lowest],                 \
            *holder##_end = (parallel)->holders + (parallel)->first[(event) - (parallel)->lowest + 1];       \
         (holder) < holder##_end; (holder)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* One state of a product, while its steps are chosen. */
struct unfolding {
    struct parallel parallel;
    const struct event_set *observed;
    uint32_t *states; /* by part */
    struct row *rows;
    /* The parts of the last ample set. Each has `stamp` in `stamps`. */
    uint32_t *members, member_count;
    uint64_t *stamps, stamp;
};

/* Gathers the parts that the steps of `seed` depend on before the next tock, and returns how many steps they
 * have. 0 if they are no ample set, or have more than `most`. */
size_t ample_gather(struct unfolding *unfolding, uint32_t seed, size_t most);

/* The most by which the part can be made to raise its debt if it must take the event, from whatever state and
 * after internal steps of its own choice. ENDLESS if it cannot always take it. `debts` may be NULL, for none.
 */
uint32_t rise_of_debt(struct checker *checker, const struct automaton *part, const uint32_t *debts,
                      event_id event, struct witnesses *witnesses);
#endif
