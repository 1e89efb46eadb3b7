/* Requirements bound to a script: names resolved, bounds in tocks, and families, quantifiers, abbreviations
 * and patterns expanded. */
#ifndef CCTL2CSPT_CLAIMS_H
#define CCTL2CSPT_CLAIMS_H
#include "cctl2cspt/formula.h"
#include "cctl2cspt/vocabulary.h"
#include "cspt/script.h"

enum claim_role { CLAIM_ASSUME, CLAIM_GUARANTEE, CLAIM_REQUIRE, CLAIM_QUERY };
enum claim_kind { CLAIM_FORMULA, CLAIM_DEADLOCK_FREE, CLAIM_TIMELOCK_FREE, CLAIM_MIN_DELAY, CLAIM_MAX_DELAY };
enum claim_owner { OWNER_SYSTEM, OWNER_COMPONENT, OWNER_SUBSYSTEM };

/* A component has assumptions and guarantees, which are formulas. A subsystem has requirements and queries.
 * The system has those too, and assumptions about the environment. */
struct claim {
    enum claim_role role;
    enum claim_kind kind;
    enum claim_owner owner;
    size_t owner_index;              /* in the script's architecture */
    struct span span;                /* from the keyword to the end */
    const char *name;                /* "Polite(0)" */
    const char *description;         /* the text in quotes, or NULL */
    const char *written;             /* what follows the colon, on one line */
    const char *expansion;           /* the formula that a pattern stands for, or NULL */
    const struct formula *formula;   /* CLAIM_FORMULA */
    const struct formula *from, *to; /* a delay */
};

struct claims {
    const struct claim *items; /* in source order, with the members of a family next to each other */
    size_t count;
    struct formula_pool *pool; /* holds their formulas */
};

/* Borrows its arguments. `requirements` may be NULL, which gives no claims, and so may `vocabulary`. NULL
 * after an error or once the script's budget has ended. Whether a contract keeps to its component's events is
 * left to the caller: see formula_atom_outside. */
struct claims *claims_bind(const struct requirements *requirements, struct script *script,
                           const struct vocabulary *vocabulary, struct diagnostics *diagnostics);
void claims_free(struct claims *claims);

/* One more formula or pattern, which sees the constants and props at the top of the file. The source of
 * `text` must outlive the script. The result belongs to `claims`. NULL after an error. */
const struct formula *claims_bind_formula(struct claims *claims, struct span text,
                                          struct diagnostics *diagnostics);

/* "assume", "guarantee", "require" or "query". */
const char *claim_role_name(enum claim_role role);
#endif
