/* One assertion of a script, of whatever kind, and its result as JSON. */
#ifndef FCVA_CHECK_SCRIPT_H
#define FCVA_CHECK_SCRIPT_H
#include "cctl2cspt/decide.h"
#include "fcva/model.h"

/* Evaluates and decides the assertion, leaving `negated` to the caller. Free with decision_clear. */
struct decision check_script_assertion(struct script *script, size_t index,
                                       const struct search_options *options, struct diagnostics *diagnostics);

/* An entry of "results". The decision's lists may be NULL. */
json_t *check_describe(const struct model *model, const char *name, const struct decision *decision,
                       bool negated);
#endif
