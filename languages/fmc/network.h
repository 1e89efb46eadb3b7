/* A net with its definitions written out, and the steps that its components can take together. One thread at
 * a time may use it. A function that fails has either set the workspace's `fault` or ended the budget. */
#ifndef LANGUAGES_FMC_NETWORK_H
#define LANGUAGES_FMC_NETWORK_H
#include "languages/fmc/component.h"

enum { FMC_MAXIMUM_COMPONENTS = 1000, FMC_MAXIMUM_OPERATORS = 100000 };

/* A step that a part of the net is ready for. */
struct fmc_offer {
    const struct datum *const *arguments;
    uint32_t count;
    uint32_t channel;
    uint32_t party; /* who takes it */
    uint8_t sign;
    bool is_open, is_optional;
    bool is_internal; /* a handshake, or on the channel tau */
};

/* The move of one component, or else two parties together. */
struct fmc_party {
    struct fmc_move *move;
    uint32_t first, second; /* with a move, `first` is its component */
};

/* The operands of a node come after it, each with its own before the next. */
struct fmc_node {
    const struct fmc_net *net; /* NULL for a component */
    uint32_t component;
    uint32_t end; /* the first node that is not within it */
};

struct fmc_network {
    struct fmc_workspace workspace;
    bool is_ill_formed; /* the fault lies in how the net is put together, not in its values */
    GArray *nodes, *components;
    uint32_t words, bits;

    struct fmc_offer *offers;
    struct fmc_party *parties;
    size_t offer_count, party_count;
    struct arena agreements; /* the arguments of those offers to which both sides have given values */
};

/* `system` has no parameters. Clear the network whatever the result. Its initial state is all zeros. */
bool fmc_network_init(struct fmc_network *network, const struct fmc_definition *system, struct labels *labels,
                      struct budget *budget);
void fmc_network_clear(struct fmc_network *network);
/* Free with g_free. */
char *fmc_network_state_text(const struct fmc_network *network, const uint64_t *state);

/* Replaces `offers` by those of the whole net. The open ones among them are no steps. */
bool fmc_network_offer(struct fmc_network *network, const uint64_t *state);
/* Turns a copy of that state into the target of one of them. */
bool fmc_network_take(struct fmc_network *network, const struct fmc_offer *offer, uint64_t *state);

static inline struct fmc_component *fmc_network_component(const struct fmc_network *network, uint32_t number)
{
    return &g_array_index(network->components, struct fmc_component, number);
}

static inline uint32_t fmc_local_state_in(const struct fmc_component *component, const uint64_t *state)
{
    return (state[component->offset / 64] >> component->offset % 64) &
           ((UINT64_C(1) << component->width) - 1);
}
#endif
