/* From what is known to the report: verdicts, proofs and side conditions. */
#ifndef FCVA_VERIFY_RESULTS_H
#define FCVA_VERIFY_RESULTS_H
#include "fcva/verify/verification.h"

/* Completes each entry's result, adds it to the report, and adds the remaining side conditions. */
void results_conclude(struct verification *verification);
/* Adds the components and subsystems to the report. */
void results_describe_architecture(struct verification *verification);
#endif
