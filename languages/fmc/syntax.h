/* A file of FMC or VMC, parsed and with its names resolved. */
#ifndef LANGUAGES_FMC_SYNTAX_H
#define LANGUAGES_FMC_SYNTAX_H
#include "languages/kandisti/expression.h"
#include "languages/kandisti/rules.h"

enum { FMC_MAXIMUM_VARIABLES = 64 };
enum { FMC_TAU }; /* the first channel */
enum fmc_sign { FMC_PLAIN, FMC_SEND, FMC_RECEIVE };

struct fmc_channel {
    const char *name;
    uint32_t arity;
    struct span first_mention;
    struct span first_use; /* no place until an action, or a renaming, has told the arity */
};

/* A parameter or a `?x` in scope. Those around it have the slots below its own. */
struct fmc_variable {
    const char *name;
    uint32_t slot;
    const struct fmc_variable *outer;
};

struct fmc_argument {
    const struct arithmetic *value; /* NULL for `?x` */
    uint32_t slot;                  /* of that x */
};

enum fmc_term_kind { FMC_NIL, FMC_CALL, FMC_PREFIX, FMC_GUARD, FMC_CHOICE };

struct fmc_term {
    enum fmc_term_kind kind;
    struct span span;
    const struct fmc_variable *scope;
    uint64_t live;                        /* the slots whose values can still matter */
    const struct fmc_definition *body_of; /* or NULL */

    struct fmc_term *next;  /* after a prefix or a guard; all alternatives of a choice but the last */
    struct fmc_term *other; /* the last */
    struct comparison test;
    const struct fmc_definition *callee;
    uint32_t channel;
    enum fmc_sign sign;
    bool is_optional;
    const struct fmc_argument *arguments; /* of a call or a prefix */
    uint32_t argument_count;
};

enum fmc_net_kind { FMC_INSTANCE, FMC_PARALLEL, FMC_RESTRICTION, FMC_RENAMING };

struct fmc_net {
    enum fmc_net_kind kind;
    struct span span;
    const struct fmc_term *call;      /* of a term, or of another net */
    const struct event_set *channels; /* that are synchronised or restricted */
    uint32_t old_channel, new_channel;
    const struct fmc_net *const *operands;
    uint32_t operand_count;
};

struct fmc_definition {
    const char *name;
    struct span span; /* of the name */
    uint32_t number, parameter_count;
    const struct fmc_term *term; /* one of these two is NULL */
    const struct fmc_net *net;
};

enum fmc_constraint_kind { FMC_EXACTLY_ONE, FMC_AT_LEAST_ONE, FMC_AT_MOST_ONE, FMC_BOTH_OR_NEITHER };

/* "The product has a step on this channel", or the opposite. */
struct fmc_feature {
    uint32_t channel;
    bool is_negated;
};

struct fmc_constraint {
    enum fmc_constraint_kind kind;
    bool is_conditional; /* REQ: the first feature is the condition under which the others are constrained */
    const struct fmc_feature *features;
    uint32_t count;
};

struct fmc_syntax {
    GPtrArray *blocks;
    GArray *channels;       /* of struct fmc_channel */
    GPtrArray *definitions; /* the last is the system */
    GHashTable *by_name;    /* the same */
    struct rules *rules;
    GArray *constraints;
    bool is_live;
};

/* NULL after an error. Borrows `source` and `labels`. */
struct fmc_syntax *fmc_parse(const struct source *source, struct labels *labels,
                             struct diagnostics *diagnostics);
void fmc_syntax_free(struct fmc_syntax *syntax);
/* NULL after an error, which is placed at `mention`. */
const struct fmc_definition *fmc_find_definition(const struct fmc_syntax *syntax, const char *name,
                                                 struct span mention, struct diagnostics *diagnostics);

static inline struct fmc_channel *fmc_channel(const struct fmc_syntax *syntax, uint32_t number)
{
    return &g_array_index(syntax->channels, struct fmc_channel, number);
}
#endif
