/* A COWS service as a flat run of tokens in prefix order. Services side by side are in parallel, and nothing
 * is `nil`. So substitution is one pass over an array, and equal services are equal arrays. */
#ifndef LANGUAGES_CMC_TERM_H
#define LANGUAGES_CMC_TERM_H
#include <stdbool.h>
#include <stdint.h>

enum cows_kind {
    /* Values. `detail` is the serial of a spelling, here and for the next two groups. */
    COWS_NAME,
    COWS_INTEGER,
    COWS_PRIVATE, /* n#number */
    COWS_UNBORN,  /* a private name that gets its number once it is part of a step */
    /* Declared around the active part of a state, and told apart by `number`. */
    COWS_VARIABLE,
    COWS_LABEL,
    /* Declared inside an activity. `number` is one more than that of any declaration within its own, so none
     * hides another, and a service is the same wherever it stands. */
    COWS_BOUND_VARIABLE,
    COWS_BOUND_LABEL,
    COWS_BOUND_NAME,
    /* Heads. `number` counts the head and the tokens that belong to it. */
    COWS_SUM,         /* two expressions; `detail` is its offset in the source */
    COWS_COMPARISON,  /* two expressions */
    COWS_INVOKE,      /* partner, operation and `detail` expressions */
    COWS_RECEIVE,     /* partner, operation, `detail` patterns and a service */
    COWS_CHOICE,      /* at least one receive */
    COWS_KILL,        /* a label */
    COWS_REPLICATION, /* a service */
    COWS_BLOCK,       /* a service */
    COWS_DECLARATION, /* what is bound, and a service */
};

struct cows_token {
    uint32_t kind : 5, detail : 27;
    uint32_t number;
};

/* Where the parts of an invoke or a receive are, from its head. */
enum { COWS_PARTNER = 1, COWS_OPERATION, COWS_ARGUMENTS };

static inline bool cows_is_value(struct cows_token token)
{
    return token.kind <= COWS_UNBORN;
}

static inline bool cows_is_free(struct cows_token token)
{
    return token.kind == COWS_VARIABLE || token.kind == COWS_LABEL;
}

static inline bool cows_is_bound(struct cows_token token)
{
    return token.kind >= COWS_BOUND_VARIABLE && token.kind <= COWS_BOUND_NAME;
}

static inline bool cows_same(struct cows_token first, struct cows_token second)
{
    return first.kind == second.kind && first.detail == second.detail && first.number == second.number;
}

static inline const struct cows_token *cows_after(const struct cows_token *token)
{
    return token + (token->kind >= COWS_SUM ? token->number : 1);
}

/* The service inside a receive, a replication, a block or a declaration. It ends at cows_after(head). */
static inline const struct cows_token *cows_inside(const struct cows_token *head)
{
    return head + (head->kind == COWS_RECEIVE       ? COWS_ARGUMENTS + head->detail
                   : head->kind == COWS_DECLARATION ? 2
                                                    : 1);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `unit` is a name being declared. */
#define FOR_UNITS(unit, head)                                                                                \
    for (const struct cows_token *unit = cows_inside(head); unit < cows_after(head); unit = cows_after(unit))
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
