/* Making a report's certificates, and confirming its verdicts by them before any is shown. Nothing in this
 * folder has to be trusted: it chooses the nodes and finds their witnesses, and fcva/audit checks each. */
#ifndef FCVA_CERTIFY_CERTIFY_H
#define FCVA_CERTIFY_CERTIFY_H
#include "fcva/model.h"

#define CERTIFICATE_PATH "certificates/nodes.json"

struct certificates {
    json_t *entries;                 /* the report's "certificates" */
    char *nodes, *formulas, *lemmas; /* the texts of those files, or NULL where there is none */
};

/* `answer` is that of verify_model, which also wrote `specifications`. This takes its "formulas" out, and
 * marks each verdict as "confirmed" or says why it is "not_confirmed". If one turns out to be wrong, the
 * program is at fault: that is an error, and the result is NULL. */
struct certificates *certificates_make(const struct model *model, json_t *answer, const char *specifications,
                                       struct budget *budget, struct diagnostics *diagnostics);
void certificates_free(struct certificates *certificates);
#endif
