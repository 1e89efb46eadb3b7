/* The normal form of a specification (Roscoe, "Model-checking CSP", 1994), made only as far as a search needs
 * it. A node stands for a set of states that is closed under taus. The search says which nodes it wants while
 * it works on a level, and has them expanded before the next; so it reads nodes without locks. */
#ifndef REFINE_NORMAL_NORMAL_FORM_H
#define REFINE_NORMAL_NORMAL_FORM_H
#include "refine/normal/node.h"
#include "refine/parallel/crew.h"

enum normal_kind {
    NORMAL_TRACES,
    NORMAL_FAILURES,
    NORMAL_FAILURES_DIVERGENCES, /* a divergent set is NODE_CHAOS */
    NORMAL_DETERMINISTIC,        /* a node may refuse none of its events */
};

struct normal_form;

/* Borrows all three. */
struct normal_form *normal_form_new(struct machine *machine, enum normal_kind kind, struct crew *crew,
                                    struct budget *budget);
void normal_form_free(struct normal_form *form);
/* The first node, NODE_CHAOS, or NODE_NONE if the machine fails or the budget ends. */
uint32_t normal_form_start(struct normal_form *form);

/* Any number of threads may want at once. */
void normal_form_want(struct normal_form *form, uint32_t node);
/* The nodes that are wanted and not yet expanded. */
const uint32_t *normal_form_wanted(const struct normal_form *form, size_t *count);
/* Expands them, on at most `hands` threads. New nodes get numbers that depend only on which were wanted and
 * on the numbers of the machine's states. False if the machine fails or the budget ends. */
bool normal_form_expand(struct normal_form *form, unsigned hands);

/* By number; NULL for those not expanded. Valid until the next expansion, as is a subset. */
struct normal_node *const *normal_form_nodes(const struct normal_form *form);
struct subset normal_form_subset(const struct normal_form *form, uint32_t node);

struct normal_size {
    size_t numbers;  /* every node's number is below this */
    size_t expanded; /* nodes */
    size_t members;  /* of the expanded nodes together */
};
struct normal_size normal_form_size(const struct normal_form *form);
#endif
