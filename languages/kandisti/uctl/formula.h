/* Formulas of UCTL, ACTL, SocL and v-ACTL, reduced to a modal mu-calculus in which only atoms are negated. An
 * until becomes a fixpoint, and FINAL becomes `[true] false`. */
#ifndef LANGUAGES_KANDISTI_UCTL_FORMULA_H
#define LANGUAGES_KANDISTI_UCTL_FORMULA_H
#include "languages/kandisti/expression.h"
#include "languages/kandisti/uctl/action.h"

enum uctl_kind {
    UCTL_CONSTANT,
    UCTL_LABEL,
    UCTL_COMPARISON,
    UCTL_JUNCTION,
    UCTL_STEP,
    UCTL_FIXPOINT,
    UCTL_RECURSION
};

/* A `$x` in scope. Those around it have the slots below its own. */
struct uctl_variable {
    const char *name;
    uint32_t slot;
    const struct uctl_variable *outer;
};

/* A tree: no subformula is shared. */
struct uctl {
    enum uctl_kind kind;
    /* Which of two duals it is: true, and, every step, or the greatest fixpoint. */
    bool all;
    /* A step is followed by operands[i] under each binding with which it fits actions[i]. This says whether
     * all of those must hold, or one. */
    bool all_bindings;
    bool is_negated; /* it means the opposite of its text, or of its atom */
    bool is_final;   /* FINAL, or its negation */
    struct uctl *operands[2];
    const struct uctl_action *actions[2]; /* a state label is the first */
    struct comparison comparison;
    struct uctl *fixpoint; /* that a recursion goes back to */

    struct span text; /* no place if it is only a piece of what was written */
    const struct uctl_variable *scope;

    /* Set by uctl_analyse. */
    uint64_t uses;     /* the slots on which its value depends */
    bool is_local;     /* it looks at no step */
    bool is_recursive; /* it goes back to a fixpoint around it */
    unsigned nesting;  /* of a fixpoint: how many are around it */
    uint16_t priority; /* of the innermost fixpoint that holds it: even for a greatest one, and no less than
                          that of any within */
};

void uctl_negate(struct uctl *formula);
void uctl_analyse(struct uctl *formula);

/* A formula as it was written, on one line and without comments. Free with g_free. */
char *uctl_text(struct span text);

struct uctl_syntax {
    struct labels *labels;
    GPtrArray *blocks;          /* is given all that is allocated, to free with g_free */
    bool of_families;           /* `#`, `!c` and `?c` may be written */
    const struct source *model; /* as in struct kandisti_model, or NULL */
};

/* Reads one formula, and analyses it. NULL after an error. */
const struct uctl *uctl_parse(struct scanner *scanner, const struct uctl_syntax *syntax);
#endif
