/* What the parts of binding share. A function that fails has added an error or found the budget ended. */
#ifndef CCTL2CSPT_BIND_BINDER_H
#define CCTL2CSPT_BIND_BINDER_H
#include "cctl2cspt/syntax/tree.h"

struct binder {
    struct script *script;
    const struct vocabulary *vocabulary; /* or NULL */
    struct formula_pool *pool;
    GHashTable *top_names; /* from a name to its struct entry */
    size_t nodes_left;     /* for the formula in hand */
    struct diagnostics *diagnostics;
};

enum entry_kind { ENTRY_VALUE, ENTRY_DURATION, ENTRY_PROP, ENTRY_FIXPOINT };

/* What a name stands for. Local names form a list, innermost first. */
struct entry {
    const char *name;
    enum entry_kind kind;
    const struct entry *outer;
    const struct value *value;
    int64_t nanoseconds;
    const struct definition *prop;
    const struct entry *const *prop_scope; /* the local names that its body sees; NULL for none */
    uint32_t variable;
    unsigned negations, equivalences; /* around the fixpoint */
};

/* Where in a formula something stands. */
struct context {
    const struct entry *names;
    const char *instance; /* of the enclosing block, in the modeller's names; or NULL */
    unsigned depth, fixpoints;
    unsigned negations, equivalences; /* how many enclose it; an assumption counts as a negation */
    bool in_modality;
    bool is_about_environment; /* the claim is an `assume` of the system */
};

/* NULL if the name is left to the script. */
const struct entry *binder_find(const struct binder *binder, const struct entry *names, const char *name);
const struct value *binder_evaluate(struct binder *binder, const struct entry *names, struct phrase phrase);
/* The phrase with each variable and constant replaced by its value. Free with g_free. */
char *binder_spell(struct binder *binder, const struct entry *names, struct phrase phrase);
/* Fills in the kind and value of `entry`. */
bool bind_constant(struct binder *binder, const struct entry *names, struct phrase phrase,
                   struct entry *entry);

/* How a duration that is no whole number of tocks may be rounded without making a pass easier. */
enum rounding { ROUND_NEVER, ROUND_DOWN, ROUND_UP };
/* Whether the phrase is a time, as opposed to events. Reports nothing. */
bool binder_is_time(struct binder *binder, const struct entry *names, struct phrase phrase);
/* Sets `low` and `high` of `parts`, whose kind is that of the operator. */
bool bind_interval(struct binder *binder, struct context context, const struct cctl_node *node,
                   struct formula *parts);

const struct formula *bind_formula(struct binder *binder, struct context context,
                                   const struct cctl_node *node);
const struct formula *bind_atom(struct binder *binder, struct context context, struct phrase phrase);
const struct formula *bind_pattern(struct binder *binder, struct context context,
                                   const struct cctl_node *node);
/* The events of a formula that is a choice of events, and else NULL. Reports nothing. Free with g_free. */
struct event_set *binder_events_of(const struct formula *formula);
/* The same with an error, which speaks of `use`. */
struct event_set *bind_events(struct binder *binder, struct context context, const struct cctl_node *node,
                              const char *use, char **name);

/* One component or subsystem that a block speaks of. */
struct member {
    size_t index;
    const char *instance;
    char *suffix;        /* of its claims' names: "(0)", or "" */
    GPtrArray *bindings; /* of struct entry, not linked yet: the variables of the block's header */
};
/* Of struct member, which the array frees; never empty. */
GPtrArray *bind_members(struct binder *binder, const struct block *block);
#endif
