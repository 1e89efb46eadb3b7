/* Bound CCTL formulas: immutable trees whose atoms are sets of events, and whose bounds count tocks.
 * doc/reference/requirements.md gives their meaning. */
#ifndef CCTL2CSPT_FORMULA_H
#define CCTL2CSPT_FORMULA_H
#include <glib.h>

#include "cspt/base/event.h"
#include "cspt/source/source.h"

#define FORMULA_UNBOUNDED UINT64_MAX
#define FORMULA_MAXIMUM_BOUND INT64_C(1000000000000000)
#define FORMULA_CLOSED UINT32_MAX
enum { FORMULA_MAXIMUM_DEPTH = 400, FORMULA_MAXIMUM_SIZE = 1000000 };

enum formula_kind {
    FORMULA_TRUE,
    FORMULA_FALSE,
    FORMULA_EVENTS, /* at the position of any of `events` */
    FORMULA_FLUENT, /* from any of `events` up to the next of `until`; at first, `initially` */
    FORMULA_NOT,    /* of `right`, as with every operator that has one operand */
    FORMULA_AND,
    FORMULA_OR,
    FORMULA_IMPLIES,
    FORMULA_IFF,
    /* These are under A if `all`, and else under E. */
    FORMULA_EVENTUALLY, /* F[low,high] */
    FORMULA_ALWAYS,     /* G[low,high] */
    FORMULA_UNTIL,
    FORMULA_WEAK_UNTIL,
    FORMULA_RELEASE,
    FORMULA_NEXT,        /* X[high] */
    FORMULA_CONDITIONAL, /* C[high] */
    FORMULA_SUCCESSOR,   /* S[high] */
    FORMULA_AFTER,       /* [events] if `all`, and else <events> */
    /* These bind `variable`, which is under an even number of negations in `right`. */
    FORMULA_LEAST,
    FORMULA_GREATEST,
    FORMULA_VARIABLE,
};

struct formula {
    enum formula_kind kind;
    bool all, initially;
    bool is_least_duration; /* the AG of `lasts at least`, whose `high` is one tock short of the duration */
    const struct formula *left, *right;
    uint64_t low, high;
    uint32_t variable; /* how many fixpoints enclose the one that binds it */
    const struct event_set *events, *until;
    const char *name; /* of an atom, a variable or the events of FORMULA_AFTER, for people */
    struct span span;

    /* The rest is filled in by formula_new. */
    int64_t tock_nanoseconds; /* as in struct vocabulary */
    uint32_t depth, size;
    uint32_t oldest_variable; /* the least that is free in it, or FORMULA_CLOSED */
    bool propositional;       /* nothing but atoms and connectives */
    bool universal;           /* with negations pushed down to the atoms, only A and [e] remain */
    bool existential;         /* its negation is universal */
};

/* Owns formulas. One thread at a time may add to a pool. */
struct formula_pool;
struct formula_pool *formula_pool_new(int64_t tock_nanoseconds);
void formula_pool_free(struct formula_pool *pool);

/* Copies the sets and the name of `parts`. The operands may be of any pool that outlives this one. */
const struct formula *formula_new(struct formula_pool *pool, struct formula parts);
/* A constant or a connective. Operands that it does not have are NULL. */
const struct formula *formula_connect(struct formula_pool *pool, enum formula_kind kind,
                                      const struct formula *left, const struct formula *right);
/* The balanced FORMULA_AND or FORMULA_OR of any number of formulas. */
const struct formula *formula_join(struct formula_pool *pool, enum formula_kind kind,
                                   const struct formula *const *operands, size_t count);
/* Appends the operands of the conjunctions at the top of `formula`, or else the formula itself. */
void formula_conjuncts(const struct formula *formula, GPtrArray *conjuncts);

/* In the notation of a .cctl file, with the modeller's names and units. Free with g_free. */
char *formula_text(const struct formula *formula);
/* Equal exactly for formulas of the same shape and bounds whose events get the same numbers, whatever they
 * are called: a key for caches. Free with g_free. */
char *formula_key(const struct formula *formula, uint32_t (*number)(event_id event, void *context),
                  void *context);
/* So many tocks for people: "4 s", or "4". Free with g_free. */
char *formula_time_text(const struct formula *formula, uint64_t tocks);

/* Every event that it mentions, without tock. Free with g_free. */
struct event_set *formula_events(const struct formula *formula);
/* The first atom or modality that mentions an event outside `alphabet` (tock apart), or NULL. */
const struct formula *formula_atom_outside(const struct formula *formula, const struct event_set *alphabet,
                                           event_id *event);
/* Whether [e] or <e> occurs in it. */
bool formula_has_modality(const struct formula *formula);
/* Whether an event that it does not mention may matter: `x -> [y] false` holds if anything comes between x
 * and y. If so, that the formula holds in a system does not mean that it holds in the projection of the
 * system's runs onto a component, and concealed events must stay visible as EVENT_OTHER. If not, such events
 * count as internal steps. */
bool formula_sees_other_events(const struct formula *formula);

/* Whether a pass has a run of its own: the formula asks for one, and not just after some trigger. */
bool formula_has_witness(const struct formula *formula);
/* For a formula with a trigger, as in `AG (trigger -> ...)` or `AG [trigger] ...`: the existential formula
 * that says that the trigger occurs, and then its response. Where `formula` holds and this one does not, the
 * pass is vacuous; where both hold, its witness exercises `formula`. NULL if there is no trigger. */
const struct formula *formula_exercise(struct formula_pool *pool, const struct formula *formula);
#endif
