/* Choosing the nodes that prove an obligation, by the ways that the search has: see
 * doc/reference/composition.md. They need only the obligation, so one that came from the cache is proved like
 * any other. */
#ifndef FCVA_CERTIFY_PROOFS_H
#define FCVA_CERTIFY_PROOFS_H
#include "fcva/certify/drafts.h"

struct prover {
    struct drafts *drafts;
    const struct basis *basis;
    const json_t *report;
    GHashTable *capsules; /* the components of an imported model that are no queues */
    GHashTable *groups;   /* from the text of a scope to what its tasks have in common */
};

/* `tasks` are all that it will be asked to prove. */
struct prover *prover_new(const struct basis *basis, const json_t *report, const GPtrArray *tasks,
                          size_t work);
void prover_free(struct prover *prover);

enum { PROOF_ROUNDS = 4 };
/* The judgement, or NULL. Sets the task's status and detail. A later round allows more states. */
struct draft *prove(struct prover *prover, struct task *task, unsigned round);

/* compose.c */
struct draft *leaf_of_component(struct prover *prover, const struct component *component, bool ending);
bool is_buffer(const struct prover *prover, const struct draft *leaf);
/* All the states of a leaf if they are few beside `limit`, or else NULL. */
struct draft *whole_if_small(struct prover *prover, struct draft *leaf, size_t limit);
/* For each part, its events that another holds or that are `kept`. */
GPtrArray *events_seen(const GPtrArray *parts, const struct event_set *kept);

struct composing {
    const struct event_set *kept;     /* never concealed */
    const struct event_set *observed; /* some of those, whose order matters */
    bool branching;
    bool flat; /* merge no parts */
    size_t limit;
};
/* The product of the minimised leaves, with ample sets; or NULL. */
struct draft *compose_leaves(struct prover *prover, const GPtrArray *leaves, struct composing composing);

/* receptive.c. The rules that look at one part at a time. */
struct draft *prove_by_debts(struct prover *prover, struct task *task, const GPtrArray *leaves, size_t limit);
struct draft *prove_by_confined_debts(struct prover *prover, struct task *task, const GPtrArray *leaves,
                                      size_t limit);
struct draft *prove_by_going(struct prover *prover, struct task *task, const GPtrArray *leaves, size_t limit);
#endif
