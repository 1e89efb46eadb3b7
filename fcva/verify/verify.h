/* The verify workflow: local checks, side conditions, and the composed verdicts. */
#ifndef FCVA_VERIFY_VERIFY_H
#define FCVA_VERIFY_VERIFY_H
#include "fcva/model.h"
#include "refine/check.h"

struct verify_options {
    struct search_options search;
    bool whole;
    bool witnesses;           /* a run for each passed response, however large the system */
    const char *cache_folder; /* NULL for no cache */
    const char *version;      /* of the program, for the cache's keys */
    /* If not 0, how many states the first attempt at a question may use. Tests set it low. */
    size_t first_limit;
    /* If not 0, a component with more states counts in the cache by its text. Tests set it low. */
    size_t explicit_limit;
};

/* Returns the object that doc/report-format.md describes, without "format", "model" and the diagnostics.
 * NULL after an input error. If `generated` is given, the CSP+T that the checks added to the script is
 * appended to it, and each result names its processes there. */
json_t *verify_model(struct model *model, const struct verify_options *options, GString *generated,
                     struct diagnostics *diagnostics);

/* A script with the model, each specification process and its assertions. Free with g_free. */
char *verify_translation(struct model *model, struct diagnostics *diagnostics);
#endif
