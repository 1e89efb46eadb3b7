/* Deciding a property of process terms: compile, search, and replay what is found. */
#ifndef REFINE_ASSERTION_H
#define REFINE_ASSERTION_H
#include "cspt/script.h"
#include "refine/check.h"

/* `assertion` is evaluated, and need not come from the script's text; `negated` is left to the caller. Works
 * on a share of the budget. A failure that the reference interpreter does not confirm is unknown, and so is
 * the result after an evaluation error, which is added to `diagnostics`. */
struct check_result check_assertion(struct script *script, const struct assertion *assertion,
                                    const struct search_options *options, struct diagnostics *diagnostics);
#endif
