/* More ways of writing formulas, for messages. Free the results with g_free. */
#ifndef CCTL2CSPT_FORMULA_TEXT_H
#define CCTL2CSPT_FORMULA_TEXT_H
#include "cctl2cspt/formula.h"

/* For the middle of a sentence: in parentheses if it has a connective on top, and cut short if it is long. */
char *formula_excerpt(const struct formula *formula);
/* So many tocks as a bound of a formula: "4s", "0" or "inf". */
char *formula_bound_text(const struct formula *formula, uint64_t tocks);
#endif
