/* The value of a formula in a state, on demand. Between fixpoints a formula is evaluated directly. A fixpoint
 * in a state is a variable of a system of equations, shared by all renamings of that state and of the names
 * that the fixpoint depends on. So a system that makes new names for ever still has finitely many. */
#ifndef LANGUAGES_SLMC_LOGIC_EVALUATE_H
#define LANGUAGES_SLMC_LOGIC_EVALUATE_H
#include "languages/slmc/logic/cases.h"
#include "languages/slmc/logic/equations.h"
#include "refine/check.h"

/* The variables that may be relied on when one variable's value is worked out again for an explanation. */
struct spatial_grounds {
    term_id variable;
    GHashTable *set;
    bool allows_earlier; /* also those that were decided before it */
};

struct spatial_evaluator {
    const struct spatial_check *check;
    const struct search_options *options;
    struct pi_space *space;
    struct equations *equations;
    struct numbering *situations; /* a fixpoint, its names and a state, packed */
    term_id *variables;           /* by situation */
    term_id *operands;            /* a stack, for the junctions that are being built */
    size_t operand_count;
    uint32_t thread_limit;   /* a fixpoint is unknown in a state with more threads */
    struct progress reached; /* `states` counts situations */
    const char *trouble;     /* why it has stopped, if not for the budget */
    /* If set, a fixpoint that is not closed is unknown unless it is among these. */
    const struct spatial_grounds *grounds;
};

struct spatial_evaluator *spatial_evaluator_new(const struct slmc_file *file,
                                                const struct spatial_check *check,
                                                const struct search_options *options);
void spatial_evaluator_free(struct spatial_evaluator *evaluator);

/* For a closed formula the result is a constant. `environment` has SPATIAL_SLOTS entries; those of the
 * formula's own binders are overwritten. */
term_id spatial_evaluate(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                         const struct pi_state *state, pi_name *environment);
/* The value of the formula's operands in one of its cases. */
term_id spatial_evaluate_case(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                              const struct spatial_case *found, pi_name *environment);
/* The variable of a fixpoint or a recursion in a state. It is made if need be, unless `only_looks`; otherwise
 * TERM_UNKNOWN. */
term_id spatial_variable(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                         const struct pi_state *state, const pi_name *environment, bool only_looks);
#endif
