/* Claims that the verifier makes up itself, from a few templates that people would write. */
#ifndef VERIFY_INFER_LEMMAS_H
#define VERIFY_INFER_LEMMAS_H
#include "cctl2cspt/decide.h"
#include "verify/attempt.h"

/* The events as atoms (of struct formula), one for each message whatever its data, in the modeller's names.
 * The atoms belong to the claims' pool. Free the array with g_ptr_array_unref. */
GPtrArray *lemmas_messages(const struct verifier *verifier, const struct event_set *events);

/* Each template gives an entry with a monitor and its element, or NULL once the budget has ended. Nothing
 * says yet that it holds. Its claim is that of a struct lemma, and it lasts until lemmas_clear. Times are in
 * tocks. */
struct entry *lemma_never(struct verifier *verifier, const struct formula *message);
/* `gap` is at least 1. With DELAY_INFINITE, the message comes at most once. */
struct entry *lemma_spaced(struct verifier *verifier, const struct formula *message, uint64_t gap);
struct entry *lemma_response(struct verifier *verifier, const struct formula *cause,
                             const struct formula *effect, uint64_t latest);
struct entry *lemma_delayed(struct verifier *verifier, const struct formula *cause,
                            const struct formula *effect, uint64_t soonest);
/* Before each `effect` there is a `cause` that came after the last one. */
struct entry *lemma_solicited(struct verifier *verifier, const struct formula *cause,
                              const struct formula *effect);
void lemmas_clear(struct verifier *verifier);

static inline struct lemma *lemma_of(const struct entry *entry)
{
    return (struct lemma *)entry->claim;
}

/* The least or the greatest time from one atom to the next of another in a graph, as a candidate for a
 * template: DELAY_INFINITE also if it is not known. `*never` tells whether `from` does not occur. */
uint64_t lemmas_measure(const struct verifier *verifier, const struct lts *lts, const struct formula *from,
                        const struct formula *to, bool greatest, bool *never);
/* The tightest lemma_never or lemma_spaced that the graph suggests: DELAY_INFINITE - 1 stands for "once",
 * DELAY_INFINITE for "never" and 0 for none. */
uint64_t lemmas_measure_gap(const struct verifier *verifier, const struct lts *lts,
                            const struct formula *message);
/* The lemma for such a gap, or NULL. */
struct entry *lemma_of_gap(struct verifier *verifier, const struct formula *message, uint64_t gap);
#endif
