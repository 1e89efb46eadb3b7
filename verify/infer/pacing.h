/* The least time between two of each message that components exchange, as lemmas that hold in the system.
 *
 * A unit is a component with its queue. The search starts from "no message is ever sent", and weakens the
 * lemmas about a unit's outputs until they hold of it under those about its inputs. Only an output breaks the
 * former and only an input the latter, so each justification is strict, and the theorem of
 * doc/proofs/composition.md applies even where messages go round. */
#ifndef VERIFY_INFER_PACING_H
#define VERIFY_INFER_PACING_H
#include "verify/infer/lemmas.h"

struct message {
    const struct formula *atom;
    struct unit *sender;
    GPtrArray *receivers; /* of struct unit */
    uint64_t gap;         /* as from lemmas_measure_gap */
    struct entry *lemma;  /* NULL if nothing is known */
};

struct unit {
    GPtrArray *elements; /* a scope */
    struct event_set *events;
    GPtrArray *inputs, *outputs; /* of struct message */
    bool is_due;
};

struct pacing {
    GPtrArray *units, *messages;
    size_t limit; /* on the states of a unit */
};

/* Never NULL. If the lemmas do not settle, there are none. */
struct pacing *pacing_new(struct verifier *verifier, size_t limit);
void pacing_free(struct pacing *pacing);

/* The elements of some units, and the monitors of what is known of their inputs and of their own events. Free
 * with g_ptr_array_unref. */
GPtrArray *pacing_scope(const struct verifier *verifier, struct unit *const *units, size_t count);
/* The graph of a unit in which `noted` events show, or NULL past the limit. Free with product_free. */
struct product *pacing_explore(struct verifier *verifier, const struct pacing *pacing, struct unit *unit,
                               const struct event_set *noted);
/* The obligation that proves a goal about traces or bounds on such a scope, or NULL. */
struct obligation *pacing_prove(struct verifier *verifier, const struct pacing *pacing,
                                const struct goal *goal, struct unit *const *units, size_t count);
#endif
