/* An automaton that the checker has built, and what it is known to stand for. State 0 is the initial one. */
#ifndef FCVA_AUDIT_CHECKER_AUTOMATON_H
#define FCVA_AUDIT_CHECKER_AUTOMATON_H
#include "fcva/audit/checker/checker.h"

struct edge {
    event_id event;
    uint32_t target; /* of a leaf, read it through edge_target */
};
#define TARGET_UNKNOWN UINT32_MAX

/* The edges of one state, by ascending event. They last as long as their automaton. */
struct row {
    struct edge *begin, *end;
};
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define FOR_ROW(name, edges)                                                                                 \
    for (struct row name##_row = (edges), *name##_once = &name##_row; name##_once; name##_once = NULL)       \
        for (struct edge *name = name##_row.begin; (name) < name##_row.end; (name)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* How much it has in common with the product of its leaves, over its alphabet and tock. */
enum fidelity {
    SAME_TRACES,
    SAME_PROSPECTS, /* and from each state, the same events can still occur */
    SAME_BRANCHING, /* it is branching bisimilar */
    SAME_STEPS,     /* it is that product */
};

/* What it stands for. */
struct provenance {
    struct scope scope; /* the components and monitors that are its leaves */
    GPtrArray *ending;  /* those of the components that show their termination, as a loop on tick */
    /* All the events of its leaves; those that it may share with other automata and whose order it keeps; and
     * those that it shows as internal steps. Any other is on its edges wherever it can occur, but perhaps out
     * of order. */
    struct event_set *events, *alphabet, *erased;
    enum fidelity fidelity;
    GPtrArray *refusing; /* those of the claims whose monitors refuse the step that breaks them */
    bool loose;          /* a leaf allows more than the obligation has, which only safety survives */
    /* A step that one of the `known` claims rules out, or with `within_bounds` one that exceeds a bound,
     * leads to a state that accepts everything. */
    bool confined, within_bounds;
    GPtrArray *known;
};

struct automaton {
    struct provenance provenance;
    /* A leaf is unfolded as far as it is reached, and so has no count of states. */
    struct leaf *leaf;
    uint32_t count;
    uint32_t *first; /* for each state and the one past the last, into `edges` */
    struct edge *edges;

    const struct event_set *passive; /* events that it nearly always offers, or NULL; only for speed */
    uint32_t foresight;              /* how many states may_offer_soon looks at */
    GPtrArray *outlooks;
};

/* With no states, and a provenance without leaves. */
struct automaton *automaton_open(void);
void automaton_close(struct automaton *automaton);
/* Adds the leaves of `part`, and all that is known about them. */
void provenance_absorb(struct provenance *provenance, const struct provenance *part);
void provenance_clear(struct provenance *provenance);
struct provenance provenance_new(void);
/* Replaces `*set` by `operation` of it and `other`. */
void events_update(struct event_set **set, const struct event_set *other,
                   struct event_set *(*operation)(const struct event_set *, const struct event_set *));
bool events_overlap(const struct event_set *first, const struct event_set *second);

/* Whether it has at least this fidelity, and its leaves are those of the task. For an obligation about safety
 * some of them will do, since leaving one out only adds traces. */
bool provenance_fits(struct checker *checker, const struct provenance *provenance, const struct task *task,
                     enum fidelity fidelity);
/* The node's first part, or NULL after a fault if that is a leaf. */
struct automaton *whole_part(struct checker *checker, const struct node *node);

/* leaf.c. After a fault these give an empty row, and state 0. */
struct row leaf_row(struct checker *checker, struct leaf *leaf, uint32_t state);
uint32_t leaf_target(struct checker *checker, struct leaf *leaf, uint32_t state, struct edge *edge);
/* The claim whose monitor it is, or NULL. */
const struct statement *monitored_claim(const struct automaton *automaton);
/* Whether the leaf is a specification that may refuse everything in this state. */
bool leaf_may_stop(struct leaf *leaf, uint32_t state);
void leaf_close(struct leaf *leaf);

static inline struct row whole_row(const struct automaton *automaton, uint32_t state)
{
    return (struct row){automaton->edges + automaton->first[state],
                        automaton->edges + automaton->first[state + 1]};
}

static inline struct row row_of(struct checker *checker, const struct automaton *automaton, uint32_t state)
{
    return automaton->leaf != NULL ? leaf_row(checker, automaton->leaf, state) : whole_row(automaton, state);
}

static inline uint32_t edge_target(struct checker *checker, const struct automaton *automaton, uint32_t state,
                                   struct edge *edge)
{
    return edge->target != TARGET_UNKNOWN ? edge->target : leaf_target(checker, automaton->leaf, state, edge);
}

/* The row's edges on one event. */
static inline struct row row_with(struct row row, event_id event)
{
    for (size_t count = (size_t)(row.end - row.begin); count > 0;) {
        size_t half = count / 2;
        bool below = row.begin[half].event < event;
        row.begin += below ? half + 1 : 0;
        count = below ? count - half - 1 : half;
    }
    struct edge *end = row.begin;
    while (end < row.end && end->event == event)
        end++;
    return (struct row){row.begin, end};
}

static inline bool row_has(struct row row, event_id event)
{
    row = row_with(row, event);
    return row.begin < row.end;
}

/* False only if no state that it reaches before the next tock offers the event. */
bool may_offer_soon(struct checker *checker, struct automaton *automaton, uint32_t state, event_id event);
#endif
