/* Leaves and the rules by which they step together: all that is left of the operators above the leaves. */
#ifndef CSPT_COMPILE_NETWORK_NETWORK_H
#define CSPT_COMPILE_NETWORK_NETWORK_H
#include "cspt/compile/faults.h"
#include "cspt/compile/leaf/leaf.h"

enum clause_kind {
    /* Leaf `subject` takes an edge whose event is from `low` up to `high`. Only a leaf that is expanded on
     * demand has more than one event there, and only one leaf of a rule. */
    CLAUSE_MOVE,
    /* One enabled rule of group `subject` is applied too. This keeps a product of choices from being
     * multiplied out. */
    CLAUSE_ANY,
    /* No rule of group `subject` is enabled: this is priority. */
    CLAUSE_NONE,
    /* The leaves from `low` up to `high` return to state 0. These come last in a rule. */
    CLAUSE_RESET,
};

struct clause {
    enum clause_kind kind;
    uint32_t subject, low, high;
};

/* A rule is enabled where all its clauses can be met. */
struct rule {
    event_id event, cause;
    uint32_t first_clause, clause_count;
    bool fires;   /* otherwise it only serves in groups */
    bool wide;    /* a visible event, or the cause of a tau, is that of the edge taken in its wide clause */
    bool ranked;  /* some priority saw it as a visible event */
    bool retired; /* never enabled */
};

/* How ample.h may reduce a network. Each of its rules has an event of its own, or is the private step of one
 * leaf, and the rule for tock has a clause for every leaf, in their order. */
struct ample_sets {
    const struct event_set *observed; /* the events whose order matters, or NULL */
    bool single_steps;                /* as branching bisimilarity needs */
    /* All that the leaf may offer from this state on before the next tock, or NULL if that is not known. For
     * each leaf, one thread at a time calls it. */
    const struct event_set *(*look_ahead)(void *context, uint32_t leaf, uint32_t state);
    void *context;
};

struct network {
    GPtrArray *leaves; /* of struct leaf, owned; NULL where one was merged into another */
    GArray *rules, *clauses;
    /* Of GArray of uint32_t: the rules of each group. Their clauses name only earlier groups. */
    GPtrArray *groups;
    /* Make no tables in advance, since few states of the leaves may be met. */
    bool lazy_rows;
    bool prefers_triggers;          /* as if every large leaf had too many rules for rows; for tests */
    const struct ample_sets *ample; /* NULL to follow every rule; needs `lazy_rows` */
    struct budget *budget;
};

struct network *network_new(struct budget *budget);
void network_free(struct network *network);
/* Adds a rule, with a copy of the clauses, and returns its number. */
uint32_t network_add_rule(struct network *network, struct rule rule, const struct clause *clauses,
                          size_t count);
/* Leaves out of each rule the leaves that accept its event in every state without moving. Fails only once
 * the budget has ended. */
bool network_drop_idle_clauses(struct network *network);

/* Takes the network. NULL once the budget has ended. */
struct origin *network_machine(struct network *network);
/* Of such a machine: the one with the same states that uses no ample sets, and where its leaves lie. */
struct machine *network_exhaustive_machine(struct origin *origin);
const struct layout *network_layout(const struct origin *origin);

static inline struct leaf *network_leaf(const struct network *network, size_t index)
{
    return network->leaves->pdata[index];
}

static inline struct rule *network_rule(const struct network *network, size_t index)
{
    return &g_array_index(network->rules, struct rule, index);
}

static inline struct clause *network_clauses(const struct network *network, const struct rule *rule)
{
    return &g_array_index(network->clauses, struct clause, rule->first_clause);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `clause` is a name being declared. */
#define NETWORK_FOR_CLAUSES(name, network, rule)                                                             \
    for (struct clause *name = network_clauses(network, rule), *name##_end = name + (rule)->clause_count;    \
         name != name##_end; name++)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
