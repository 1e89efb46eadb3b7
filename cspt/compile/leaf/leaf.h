/* A leaf of a network: a machine with numbered states, of which 0 is the initial one. It is explicit, and
 * perhaps reduced, or else expanded on demand. */
#ifndef CSPT_COMPILE_LEAF_LEAF_H
#define CSPT_COMPILE_LEAF_LEAF_H
#include "cspt/compile/compile.h"
#include "cspt/compile/leaf/expansion.h"

struct leaf {
    /* Exactly one of these two is set. */
    struct lts *lts;
    struct expansion *expansion;

    /* What the leaf stands for; NULL for one that only records the shape of an operator. */
    struct origin *origin;
    uint64_t *origin_states; /* for each state of `unreduced`, or else of `lts` */
    struct lts *unreduced;   /* NULL unless `lts` is reduced */
    uint32_t *classes; /* the state of `lts` for each unreduced one, if the two are branching bisimilar */
    /* State 0 is an extra one whose only step is a tau. It stands for the taus with which the original
     * starts, which could not be placed in a run otherwise, if the leaf `starts_late`. */
    bool rooted;

    /* `normal` or `diamond` has made `lts`, in which taus to stable states stand for acceptances. */
    bool has_acceptances;

    /* Whether the leaf may become active after the start of the whole process. */
    bool starts_late;
    /* Whether it must not be merged with other leaves. */
    bool pinned;
    /* Whether its states are terms, so that a step from a state to itself changes nothing in the original. */
    bool literal;
    /* Leaves share this number if the innermost priority above them is the same. */
    uint32_t priority_scope;
    struct budget *budget;
    struct budget *allowance; /* the share of it that holds a compressed `lts`, or NULL */
};

struct edge_span {
    const struct lts_edge *begin, *end;
};

/* These take their first argument. The first is expanded on demand, and is NULL once the budget has ended. */
struct leaf *leaf_new(struct origin *origin, struct budget *budget);
struct leaf *leaf_from_lts(struct lts *lts, struct budget *budget);
/* All of `origin`, which it takes on success. NULL if that has more than `state_limit` states, or fails. */
struct leaf *leaf_enumerate(struct origin *origin, size_t state_limit, struct budget *budget);
void leaf_free(struct leaf *leaf);

/* Makes explicit a leaf whose exploration along `wanted` has succeeded. These two fail only once the budget
 * has ended. */
bool leaf_make_explicit(struct leaf *leaf, const struct ranges *wanted);
/* For an explicit leaf that is not yet reduced. A quotient that merges nothing is dropped, and a compression
 * that blows up gives way to branching bisimulation. */
bool leaf_reduce(struct leaf *leaf, enum compression compression, const struct compile_options *options);

unsigned leaf_bits(const struct leaf *leaf);
/* The concrete run for a path whose states are the leaf's. Any thread may call this and the two below. */
bool leaf_concretise(struct leaf *leaf, const struct path *path, struct concrete_run *concrete);

/* Ascending by event. `begin` is NULL if expanding on demand fails. */
static inline struct edge_span leaf_edges(const struct leaf *leaf, uint32_t state)
{
    static const struct lts_edge none[1];
    if (leaf->lts != NULL) {
        const struct lts_edge *edges = leaf->lts->edges != NULL ? leaf->lts->edges : none;
        return (struct edge_span){edges + leaf->lts->first[state], edges + leaf->lts->first[state + 1]};
    }
    const struct edge_list *list = expansion_edges(leaf->expansion, state);
    return list == NULL ? (struct edge_span){0} : (struct edge_span){list->edges, list->edges + list->count};
}

/* The first edge whose event is `event` or above. */
static inline const struct lts_edge *edge_span_find(struct edge_span span, event_id event)
{
    while (span.end - span.begin > 4) {
        const struct lts_edge *middle = span.begin + (span.end - span.begin) / 2;
        if (middle->event < event)
            span.begin = middle + 1;
        else
            span.end = middle;
    }
    while (span.begin < span.end && span.begin->event < event)
        span.begin++;
    return span.begin;
}
#endif
