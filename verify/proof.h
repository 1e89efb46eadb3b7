/* What a verification has shown: a result for each claim, its proof, and the checks that the proofs rest on.
 * doc/reference/composition.md gives the meaning. Everything here belongs to its `struct verification`. */
#ifndef VERIFY_PROOF_H
#define VERIFY_PROOF_H
#include <pthread.h>

#include "cctl2cspt/claims.h"
#include "cctl2cspt/translate.h"
#include "cspt/counterexample.h"
#include "cspt/system.h"

/* A run that the reference interpreter has confirmed. */
struct run {
    struct counterexample *steps;
    GPtrArray *terms; /* the process before each step and after the last, or NULL */
    /* Of uint32_t, or NULL: for each step that is a tau, the place of whoever makes it in `element_names`. */
    GArray *movers;
    GPtrArray *monitors;    /* the names of the processes in `terms` that stand for assumptions */
    GPtrArray *explanation; /* of sentences */
};

enum goal_kind {
    GOAL_TRACES,   /* no trace breaks the claim's monitor */
    GOAL_FAILURES, /* and the process never stops while it owes something */
    GOAL_BOUNDS,   /* none of some events can occur */
    GOAL_TIMELOCK, /* there is none */
    GOAL_DEADLOCK, /* there is none */
    GOAL_FORMULA,
    GOAL_DELAY,
};

enum technique {
    BY_NOTHING, /* the check was not made */
    BY_REFINEMENT,
    BY_DIRECT_CHECK,
    BY_SEARCH,
    BY_REDUCTION,
    BY_RECEPTIVENESS,
    BY_WAITING,
    BY_CONJUNCTION,
    BY_SYMMETRY,
    BY_ZONES,
    BY_INFERENCE,
    BY_CHAIN,
};

/* How a check ended. It has no pointers, so it can be cached and sent to other ranks as it is. */
struct check_summary {
    enum verdict verdict;
    enum technique by;
    uint64_t states, transitions;
    /* By zones, `states` counts those. If a location kept only so many apart and joined the rest: that
     * number. */
    uint64_t abstraction;
};

/* One check, of some components in parallel with the monitors of some claims. */
struct obligation {
    enum goal_kind kind;
    const struct claim *claim; /* NULL for a side condition */
    GArray *components;        /* of size_t: places in the architecture */
    GPtrArray *assuming;       /* of struct claim */
    struct event_set *events;  /* only of GOAL_BOUNDS */
    struct check_summary check;
    bool reused;                 /* from an earlier run */
    bool local;                  /* it is one of the checks of a guarantee on its component alone */
    bool strict;                 /* the assumptions were needed only up to the step before */
    const struct claim *same_as; /* the claim that was checked in its place, or NULL */
    bool listed;                 /* among the verification's obligations, */
    size_t id;                   /* at this place */
    /* Of struct obligation, for BY_INFERENCE: the checks that show it, which may assume lemmas. Else NULL. */
    GPtrArray *steps;
};

/* A claim that the verifier has made up. */
struct lemma {
    struct claim claim;       /* it has a name once it is listed */
    struct obligation *proof; /* on one component and its queue, under other lemmas and proved claims */
};

enum proof_rule {
    RULE_NONE,
    RULE_ASSUMED,
    RULE_COUNTEREXAMPLE,
    RULE_PROJECTION,
    RULE_ASSUME_GUARANTEE,
    RULE_CIRCULAR,
    RULE_CONTRACTS,
    RULE_TIMELOCK_GROUPS,
    RULE_DEADLOCK_GROUPS,
    RULE_REDUCED_SYSTEM,
    RULE_WHOLE_SYSTEM,
};

struct proof {
    enum proof_rule rule;
    GPtrArray *obligations; /* NULL if there are none */
    bool about_traces;      /* it shows that no finite trace breaks the claim's monitor */
    bool needs_timelock_free, needs_bounds;
};

/* From the most local to the least. */
enum method { METHOD_COMPOSITIONAL, METHOD_REDUCED, METHOD_WHOLE };

enum vacuity { VACUITY_NOT_ASKED, VACUITY_UNKNOWN, VACUITY_EXERCISED, VACUITY_VACUOUS };

/* The T(phi) of a claim, as it was added to the script. */
struct specification {
    struct translation *translation; /* NULL if it was not needed, or there is none */
    struct event_set *alphabet;
    bool exact, sees_others;
};

struct result {
    const struct claim *claim;
    struct specification specification;
    /* If the proof's rule is RULE_ASSUMED, the rest is empty but for the notes. */
    struct proof proof;
    enum verdict verdict;
    enum method method;
    char *reason;      /* why it is unknown */
    bool is_too_large; /* that is the reason */
    bool before_fault; /* a pass of freedom from deadlock covers only the runs that exceed no bound */
    uint64_t states, transitions;
    bool reused;
    const struct run *run; /* the counterexample of a fail, or a witness of a pass; or NULL */
    bool has_delay;
    uint64_t delay; /* of a query, in tocks or DELAY_INFINITE */
    enum vacuity vacuity;
    GPtrArray *notes; /* of sentences */

    /* A guarantee on its component alone, in traces and in failures. */
    bool has_local, has_local_failures;
    enum verdict local, local_failures;
    const struct run *local_run, *stuck_run;
    GPtrArray *suggestions; /* of struct lemma: assumptions under which it would hold alone; or NULL */
    /* Under the option `only`, a component's guarantee has no verdict on the system, and its assumption none.
     */
    bool is_alone, is_unasked;
};

struct side_condition {
    const char *name;
    enum verdict holds;
    char *detail;
    struct proof proof; /* RULE_NONE unless a search has decided it */
    const struct run *run;
};

enum finding_kind {
    FINDING_DROPPED_MESSAGE,
    FINDING_UNREACHABLE_STATE,
    FINDING_DEAD_TRANSITION,
    FINDING_STUCK,
    FINDING_INCOMPLETE,
};

/* A warning that needs no requirement. */
struct probe_finding {
    enum finding_kind kind;
    char *instance, *element; /* or NULL */
    char *message;
    const struct run *run; /* or NULL */
};

struct verification {
    struct result *results; /* in the order of the claims */
    size_t result_count;
    bool composable;
    GArray *side_conditions, *findings;
    GPtrArray *obligations;
    GPtrArray *lemmas; /* those that proofs rest on */
    GHashTable *all_lemmas;
    GPtrArray *element_names; /* of the components, and then of the environment's assumptions */

    GArray *component_states; /* of uint64_t: how many states of each component the searches have met */

    pthread_mutex_t lock;
    GPtrArray *all_runs, *all_obligations; /* also those that nothing came to rest on */
};

struct verification *verification_new(void);
void verification_free(struct verification *verification);

/* Any thread may call these two. The run takes `steps` and `terms`. */
struct run *verification_add_run(struct verification *verification, struct counterexample *steps,
                                 GPtrArray *terms);
struct obligation *verification_add_obligation(struct verification *verification, enum goal_kind kind,
                                               struct check_summary check);
/* Gives it an id, unless it is NULL or has one. */
void verification_list(struct verification *verification, struct obligation *obligation);
/* Takes `sentence`. */
struct lemma *verification_add_lemma(struct verification *verification, const struct formula *formula,
                                     char *sentence);
/* NULL if the claim is the user's. */
struct lemma *verification_lemma_of(const struct verification *verification, const struct claim *claim);
/* Gives a proved lemma a name. False if it has one. */
bool verification_list_lemma(struct verification *verification, struct lemma *lemma);
/* Takes `detail`. The result is valid until the next call. */
struct side_condition *verification_add_condition(struct verification *verification, const char *name,
                                                  enum verdict holds, char *detail);

/* Copies sentences into the explanation. Either argument may be NULL. */
void run_explain(struct run *run, const GPtrArray *sentences);
void result_add_note(struct result *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Makes the answer about a component alone unknown. Takes `reason`. */
void result_withdraw_local(struct result *result, char *reason);
#endif
