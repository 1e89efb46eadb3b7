/* The reductions that nobody asked for. They all keep the network branching bisimilar, with divergence, which
 * every operator respects, priority included. */
#ifndef CSPT_COMPILE_NETWORK_MINIMISE_H
#define CSPT_COMPILE_NETWORK_MINIMISE_H
#include "cspt/compile/network/network.h"

/* Minimises the explicit leaves, and the products of leaves that share hidden events while that pays. Fails
 * only once the budget has ended. */
bool network_minimise(struct network *network, const struct compile_options *options);
/* For a network under `chase`: minimises each long leaf alone, with the hidden events that it shares with no
 * other. The chase then takes a run of those at once, which is one of the orders that it may choose. */
bool network_shorten_leaves(struct network *network, const struct compile_options *options);
#endif
