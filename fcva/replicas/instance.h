/* The model at one value of the constant, and what can be shown of it without its product. */
#ifndef FCVA_REPLICAS_INSTANCE_H
#define FCVA_REPLICAS_INSTANCE_H
#include "cctl2cspt/claims.h"
#include "cspt/identity/identity.h"
#include "fcva/model.h"
#include "refine/check.h"

/* A set of identities is a word, whose bit 0 is the first identity. */
enum { MOST_IDENTITIES = 48 };

struct instance {
    struct model model; /* borrows the requirements */
    char **settings;
    const struct architecture *architecture;
    struct claims *claims;
    const struct identities *identities;
    int64_t first;
    uint64_t all, named;
    const struct search_options *search;
    struct diagnostics *diagnostics;
};

/* Loads the script with the constant set to `size`, and binds the claims. Close it whatever the result. */
bool instance_open(struct instance *instance, const struct model *model, const char *constant, int64_t size,
                   struct budget *budget);
void instance_close(struct instance *instance);

struct abstract_result {
    bool holds;
    char *problem; /* why not; free with g_free */
    struct progress reached;
};
/* Whether no trace breaks T(formula), shown on the components that the formula names, beside one process that
 * stands for all the others. */
struct abstract_result instance_check_safety(const struct instance *instance, const struct formula *formula);

/* NULL if time can pass for ever from every state, shown by a rule that does not depend on the number of
 * members of a family. Otherwise why that could not be shown; free with g_free. */
char *instance_check_time(const struct instance *instance);

/* Why the last step gave nothing: an error in the instance's diagnostics, or the budget. Free with g_free. */
char *instance_problem(const struct instance *instance, struct budget *budget);
#endif
