/* Fitting a state into one word, which the store handles fastest. Leaves that constrain each other have fewer
 * joint states than their bits could count, so their product takes fewer bits. No state is gained or lost. */
#ifndef CSPT_COMPILE_NETWORK_PACK_H
#define CSPT_COMPILE_NETWORK_PACK_H
#include "cspt/compile/network/network.h"

/* Unless `always`, does nothing for a state that fits already or is far too wide. Fails only once the budget
 * has ended. */
bool network_pack(struct network *network, bool always);
#endif
