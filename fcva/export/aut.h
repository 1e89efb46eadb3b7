/* Transition systems in the Aldebaran (.aut) format, and refinement between two of them. */
#ifndef FCVA_EXPORT_AUT_H
#define FCVA_EXPORT_AUT_H
#include "cspt/machine/lts.h"
#include "fcva/model.h"
#include "refine/check.h"

/* Free with g_free. NULL after an error: a visible event that the format would read as hidden. */
char *aut_write(const struct lts *lts, const struct model *model, struct diagnostics *diagnostics);

struct aut_pair {
    struct lts *specification, *implementation;
    GPtrArray *labels; /* the name of each event */
};
/* False after an error or once the budget has ended. Clear the pair either way. */
bool aut_pair_read(struct aut_pair *pair, const char *specification_path, const char *implementation_path,
                   struct budget *budget, struct diagnostics *diagnostics);
void aut_pair_clear(struct aut_pair *pair);

/* A counterexample is followed again through both systems, and the result is unknown if it does not hold. */
struct check_result aut_check(const struct aut_pair *pair, enum semantic_model model,
                              const struct search_options *options);
#endif
