/* A network whose normalised leaves keep their acceptances on their nodes.
 *
 * In an explicit machine, an acceptance of a node is a tau to a stable state with some of the node's edges.
 * Such a state adds a refusal and no trace, yet n leaves with two of them each would make 3^n states out of
 * one. So here no leaf takes that tau alone. A state of nodes has a tau to each stable combination of their
 * acceptances, and every step from a combination leads to nodes again. This keeps traces, stable failures and
 * divergences, as the compressions do. */
#ifndef CSPT_COMPILE_NETWORK_ACCEPTANCES_H
#define CSPT_COMPILE_NETWORK_ACCEPTANCES_H
#include "cspt/compile/network/network.h"

struct acceptances;

/* Renumbers the states of the leaves that have acceptances, and pins those leaves. NULL if there are none, or
 * once the budget has ended. */
struct acceptances *acceptances_new(struct network *network);
void acceptances_free(struct acceptances *acceptances);

/* Takes `acceptances` and `inner`, the machine of that network, and passes on NULL. With `ignores_refusals`
 * there are no combinations at all. */
struct origin *acceptances_machine(struct acceptances *acceptances, struct origin *inner,
                                   bool ignores_refusals);
#endif
