/* What the stages of a verification share while it runs. */
#ifndef VERIFY_VERIFIER_H
#define VERIFY_VERIFIER_H
#include "cctl2cspt/monitor.h"
#include "refine/compose/walk.h"
#include "verify/verify.h"

/* Something to be shown of the assembled system, within the environment's assumptions. GOAL_FORMULA and
 * GOAL_DELAY are asked only of a system that is free of timelock. */
struct goal {
    enum goal_kind kind;
    const struct entry *entry;     /* NULL for a side condition */
    const struct formula *formula; /* the entry's, or one about it */
    /* Those that matter to it. For GOAL_DEADLOCK, one must stay reachable unless all `members` terminate. */
    const struct event_set *events;
    bool sees_others;
    const struct subsystem *members; /* NULL for all components */
};

/* A goal, and how far the work on it has got. */
struct inquiry {
    struct goal goal;
    unsigned rounds_done;
    bool reduced_spent, whole_spent, zones_spent; /* more effort on that route would not help */

    enum verdict verdict;
    enum method method;
    char *reason;           /* why it is unknown so far */
    GPtrArray *obligations; /* that the verdict rests on */
    struct run *run;        /* a counterexample or a witness, or NULL */
    uint64_t states;        /* how far the largest attempt got */
    uint64_t delay;
};

/* What a component does alone, under its own assumptions. */
struct local {
    bool by_traces;  /* it passed by refinement of T(phi) */
    GPtrArray *uses; /* of struct entry: the assumptions that the pass needs */
    /* The obligations that show the pass, and that it outlasts those assumptions by a step; or NULL. */
    struct obligation *obligation, *strict_obligation;
};

/* A claim, and what is known of it so far. */
struct entry {
    const struct claim *claim;
    struct result *result;
    struct event_set *events; /* those it mentions that the system has */
    bool sees_others;         /* formula_sees_other_events */

    /* These are set if it has a T(phi). */
    enum fragment fragment;
    bool crowds_monitor; /* so the direct checker is tried beside T(phi) */
    struct monitor *monitor;
    bool broken_at_start;
    const struct event_set *alphabet; /* of T(phi) */
    /* The monitor, if it may restrict a check. That of an environment's assumption is in the topology. */
    struct element *element;

    struct local local;
    /* If proved claims would imply it: which (of struct entry), and the obligation that says so. */
    GPtrArray *premises;
    struct obligation *implication;

    /* On the system: about its finite traces, and about whatever those do not settle. */
    struct inquiry on_traces, on_meaning;
    bool traces_hold; /* no finite trace of the system breaks T(phi) */
    bool derived;     /* that follows from `local` or `premises` */
    bool circular;    /* and needs `local.strict_obligation` */
};

struct verifier {
    const struct system *system;
    struct script *script;                   /* the system's */
    const struct architecture *architecture; /* likewise */
    struct event_set *events;                /* of all components */
    bool can_end;                            /* every component may terminate */

    const struct verify_options *options;
    struct search_options search; /* without the cluster, unless every rank makes the same checks */
    bool composing;
    /* The product of its components is far too large to search, as the rules that it has needed show. */
    bool is_vast;
    bool is_alone;         /* nothing is to be checked but the guarantees, on their components */
    bool is_given_up;      /* by the option `gives_up` */
    struct budget *budget; /* the share of the elements and monitors */
    struct diagnostics *diagnostics;
    /* For errors in states that a component reaches alone, and the system perhaps never. */
    struct diagnostics *tentative;
    struct verification *verification;

    struct claims *claims;
    struct entry *entries;
    size_t entry_count;
    struct inquiry bounds, timelock;
    struct walk *locked; /* the run into a timelock, if it was found by composing */

    /* The components in their order, and then the environment's assumptions. */
    struct topology *topology;
    GHashTable *monitored; /* from the element of a monitor to its entry */

    /* Each of these is kept by the module of its name. */
    struct cache *cache;
    struct fingerprints *fingerprints;
    struct shared *shared;
    GPtrArray *lemmas; /* of struct entry; or NULL */
    struct pacing *pacing;
    struct symmetry *symmetry;
    struct whole *whole;
    struct zoning *zoning; /* zones/strategy.c */
};

/* Goals are pursued in rounds of growing effort. Effort is counted in states and never in time, so the same
 * goal gets the same answer by the same method on any machine. */
enum { FIRST_ROUND_STATES = 20000, ROUND_GROWTH_BITS = 4, LAST_ROUND = 4 };

/* How many states the reduced system may have in a round. */
static inline size_t round_limit(const struct verifier *verifier, unsigned round)
{
    size_t first = verifier->options->first_limit;
    return (first != 0 ? first : FIRST_ROUND_STATES) << (ROUND_GROWTH_BITS * round);
}

static inline bool entry_is_environment(const struct entry *entry)
{
    return entry->claim->role == CLAIM_ASSUME && entry->claim->owner == OWNER_SYSTEM;
}

/* Whether its monitor reads a trace of the system just as it reads any component's share of that trace, and
 * so may be a link in a proof. */
static inline bool entry_can_be_lemma(const struct entry *entry)
{
    return entry->element != NULL && !entry->sees_others;
}

static inline bool verifier_has_errors(const struct verifier *verifier)
{
    return diagnostics_error_count(verifier->diagnostics) > 0;
}

/* Whether the side conditions hold under which a proof about traces or runs is a pass. */
static inline bool verifier_is_well_behaved(const struct verifier *verifier)
{
    return verifier->timelock.verdict == VERDICT_PASS && verifier->bounds.verdict == VERDICT_PASS;
}

static inline char *verifier_event_name(const struct verifier *verifier, event_id event)
{
    return verifier->system->event_name(verifier->system->context, event);
}

/* A component or an assumption about the environment, as the modeller calls it. */
static inline const char *verifier_element_name(const struct verifier *verifier, size_t index)
{
    return verifier->verification->element_names->pdata[index];
}
#endif
