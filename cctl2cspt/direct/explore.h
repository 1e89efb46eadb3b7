/* Exploring no further than an answer needs. */
#ifndef CCTL2CSPT_DIRECT_EXPLORE_H
#define CCTL2CSPT_DIRECT_EXPLORE_H
#include "cctl2cspt/direct/evaluate.h"

/* Grows the graph until the formula's value at node 0 is sure. Unknown if that takes more than `limit` nodes,
 * or if the evaluator is no longer sound. Otherwise the evaluator is ready for questions. */
enum verdict explore_until_sure(struct evaluator *evaluator, const struct formula *formula, size_t limit,
                                const struct search_options *options);
/* The same until nothing is open. */
bool explore_all(struct evaluator *evaluator, size_t limit, const struct search_options *options);
#endif
