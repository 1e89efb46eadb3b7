/* Replacing several leaves of a network by their product. */
#ifndef CSPT_COMPILE_NETWORK_MERGE_H
#define CSPT_COMPILE_NETWORK_MERGE_H
#include "cspt/compile/network/network.h"

struct merger;

/* Whether the rule is a tau that depends on nothing but the moves of explicit leaves that may be merged. */
bool rule_is_mergeable_tau(const struct network *network, const struct rule *rule);

/* Builds the product of `count` explicit leaves, which are not pinned and share their priority scope. With
 * `absorb`, the hidden rules among them become its own taus. NULL if it has more than `state_limit` states,
 * or once the budget has ended. The network must not change until the merger is committed or abandoned. */
struct merger *merger_new(struct network *network, const uint32_t *leaves, size_t count, bool absorb,
                          size_t state_limit);
/* The product, which may be reduced before it is committed. */
struct leaf *merger_product(const struct merger *merger);
/* The product takes the place of the first leaf. Both of these free the merger. */
void merger_commit(struct merger *merger);
void merger_abandon(struct merger *merger);
#endif
