/* Runs of the assembled system, confirmed by the reference interpreter and described for the report. */
#ifndef FCVA_VERIFY_EVIDENCE_H
#define FCVA_VERIFY_EVIDENCE_H
#include "cctl2cspt/decide.h"
#include "fcva/output/describe.h"
#include "fcva/verify/verification.h"

/* Both give NULL unless the reference interpreter confirms the run. If `broken` is given, the run must also
 * break its monitor, and is explained by its formula. If `told` is given, the run ends where its explanation
 * does. */
json_t *evidence_of_run(struct verification *verification, const struct counterexample *run,
                        const struct entry *broken, const struct decision *told);
json_t *evidence_of_walk(struct verification *verification, const struct walk *walk,
                         enum counterexample_kind kind, const struct entry *broken,
                         const struct decision *told);

/* These add to the "explanation" of a described run, which may be NULL. */
void evidence_explain(json_t *described, const GPtrArray *sentences);
void evidence_explain_trace(const struct verification *verification, json_t *described,
                            const struct formula *formula, const struct counterexample *run);
/* Who keeps time from passing at the end of the walk, and whom they wait for. */
void evidence_explain_standstill(const struct verification *verification, json_t *described,
                                 const struct walk *walk);
/* Takes the generated process of an assumption out of a described run, where it would look like a component.
 */
void evidence_omit_monitor(json_t *described, const struct entry *assumption);
#endif
