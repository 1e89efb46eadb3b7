/* Checking one component alone. */
#ifndef VERIFY_ONLY_H
#define VERIFY_ONLY_H
#include "verify/verifier.h"

/* After the local checks: leaves just the guarantees as results, with no verdict on the system. */
void only_conclude_alone(struct verifier *verifier);
#endif
