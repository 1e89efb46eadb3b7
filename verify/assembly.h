/* The components as the elements of a topology, and the side conditions that concern their alphabets. */
#ifndef VERIFY_ASSEMBLY_H
#define VERIFY_ASSEMBLY_H
#include "verify/verifier.h"

/* Compiles the components side by side, and fills in the topology, the monitors' elements and the
 * fingerprints. False after an error or once the budget has ended. */
bool assembly_build(struct verifier *verifier);

/* Reports each component that has been seen to offer an event outside its alphabet. False if any has. */
bool assembly_respects_alphabets(const struct verifier *verifier);
void assembly_report_stray(const struct verifier *verifier, const struct component *component, event_id stray,
                           struct diagnostics *diagnostics);
/* Warns of each component that can refuse to let time pass while it offers nothing but inputs. */
void assembly_warn_of_input_deadlines(const struct verifier *verifier);
/* Adds the three conditions of disjointness to the verification, and returns whether all hold. */
bool assembly_is_disjoint(struct verifier *verifier);
#endif
