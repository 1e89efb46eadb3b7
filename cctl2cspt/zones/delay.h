/* Least and greatest delays on zones. */
#ifndef CCTL2CSPT_ZONES_DELAY_H
#define CCTL2CSPT_ZONES_DELAY_H
#include "cctl2cspt/decide.h"
#include "cctl2cspt/zones/decide.h"
#include "cctl2cspt/zones/explain.h"

/* For an explanation at the start, which then has a run that attains the delay. False, with no run, if the
 * first formula never becomes true. */
bool zone_measure_delay(struct zone_explanation *explanation, struct zone_query query, uint64_t *delay);
#endif
