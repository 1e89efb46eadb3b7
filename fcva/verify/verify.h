/* A model's way through the verifier. */
#ifndef FCVA_VERIFY_VERIFY_H
#define FCVA_VERIFY_VERIFY_H
#include "fcva/model.h"
#include "verify/verify.h"

/* One verification, and what it points into. */
struct checking {
    struct system system;
    struct claims *claims;
    struct verification *verification;
};

/* Verifies the script as it stands. False after an input error. Clear the checking in any case. */
bool checking_run(struct checking *checking, const struct model *model, const struct verify_options *options,
                  GString *generated, struct diagnostics *diagnostics);
void checking_clear(struct checking *checking);

/* Returns the object that doc/reference/report-format.md describes, without "format", "model" and the
 * diagnostics. NULL after an input error. If `generated` is given, the CSP+T that the checks added to the
 * script is appended to it, each result names its processes there, and the object has the "formulas" of
 * fcva/audit/formulas.h. An imported model may be left on a finer tick. */
json_t *verify_model(struct model *model, const struct verify_options *options, GString *generated,
                     struct diagnostics *diagnostics);

/* verify_queue_grows_for_ever for a model. */
bool verify_model_grows_for_ever(struct model *model, const struct verify_options *options,
                                 const GPtrArray *trace);

/* A script with the model, each specification process and its assertions. Free with g_free. */
char *verify_translation(struct model *model, struct diagnostics *diagnostics);
#endif
