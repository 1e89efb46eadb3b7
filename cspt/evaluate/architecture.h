/* Evaluating the `component` and `subsystem` declarations. */
#ifndef CSPT_EVALUATE_ARCHITECTURE_H
#define CSPT_EVALUATE_ARCHITECTURE_H
#include "cspt/evaluate/runtime.h"

const struct architecture *evaluate_architecture(struct script *script);
#endif
