/* The steps of a net, from the leaves up. The offers are a stack: each node takes those of its operands from
 * the top, and leaves its own in their place. */
#include "languages/fmc/network.h"

enum { ASK_BUDGET_EVERY = 1 << 14, STALE_BYTES = 1 << 16 };

static bool push(struct fmc_network *network, struct fmc_offer offer, struct fmc_party party)
{
    struct budget *budget = network->workspace.budget;
    if (network->party_count == UINT32_MAX)
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
    if (((network->party_count + 1) % ASK_BUDGET_EVERY == 0 && !budget_is_open(budget)) ||
        !budget_reserve(budget, &network->offers, network->offer_count + 1, sizeof offer) ||
        !budget_reserve(budget, &network->parties, network->party_count + 1, sizeof party))
        return false;
    offer.party = network->party_count;
    network->parties[network->party_count++] = party;
    network->offers[network->offer_count++] = offer;
    return true;
}

static bool offer_moves(struct fmc_network *network, uint32_t number, const uint64_t *state)
{
    struct fmc_component *component = fmc_network_component(network, number);
    const struct fmc_local_state *local =
        fmc_component_unfold(component, fmc_local_state_in(component, state));
    if (local == NULL)
        return false;
    for (struct fmc_move *move = local->moves; move < local->moves + local->move_count; move++) {
        const struct fmc_term *prefix = move->prefix;
        struct fmc_offer offer = {.arguments = move->arguments,
                                  .count = prefix->argument_count,
                                  .channel = prefix->channel,
                                  .sign = prefix->sign,
                                  .is_open = move->is_open,
                                  .is_optional = prefix->is_optional,
                                  .is_internal = prefix->channel == FMC_TAU};
        if (!push(network, offer, (struct fmc_party){move, number, 0}))
            return false;
    }
    return true;
}

static bool agree(const struct fmc_offer *first, const struct fmc_offer *second)
{
    if (first->channel != second->channel || first->count != second->count || second->is_internal)
        return false;
    for (uint32_t i = 0; i < first->count; i++)
        if (first->arguments[i] != second->arguments[i] && first->arguments[i] != NULL &&
            second->arguments[i] != NULL)
            return false;
    return true;
}

/* Offers what two offers that agree do together. */
static bool join(struct fmc_network *network, struct fmc_offer first, struct fmc_offer second)
{
    struct fmc_offer joint = first.is_open ? second : first;
    joint.is_optional = first.is_optional || second.is_optional;
    joint.is_internal = first.sign != FMC_PLAIN;
    joint.sign = FMC_PLAIN;
    if (joint.is_open) {
        const struct datum **arguments =
            arena_allocate(&network->agreements, network->workspace.budget, joint.count * sizeof *arguments);
        if (arguments == NULL)
            return false;
        joint.arguments = arguments;
        joint.is_open = false;
        for (uint32_t i = 0; i < joint.count; i++) {
            arguments[i] = first.arguments[i] != NULL ? first.arguments[i] : second.arguments[i];
            joint.is_open |= arguments[i] == NULL;
        }
    }
    return push(network, joint, (struct fmc_party){NULL, first.party, second.party});
}

/* Joins the offer at `index` with each offer from `begin` up to `end` that has this sign and agrees. */
static bool join_with_each(struct fmc_network *network, size_t index, enum fmc_sign sign, size_t begin,
                           size_t end)
{
    struct fmc_offer offer = network->offers[index];
    for (size_t i = begin; i < end; i++)
        if (network->offers[i].sign == sign && agree(&offer, &network->offers[i]) &&
            !join(network, offer, network->offers[i]))
            return false;
    return true;
}

static bool is_listed(const struct fmc_net *net, const struct fmc_offer *offer)
{
    return net->channels->count > 0 && !offer->is_internal && event_set_has(net->channels, offer->channel);
}

/* The offers of operand k are those from starts[k] up to starts[k + 1]. */
static bool shake_hands(struct fmc_network *network, const struct fmc_net *net, const size_t *starts)
{
    size_t end = starts[net->operand_count];
    for (uint32_t k = 0; k < net->operand_count; k++)
        for (size_t i = starts[k]; i < starts[k + 1]; i++) {
            const struct fmc_offer *offer = &network->offers[i];
            if (offer->sign == FMC_PLAIN || offer->is_internal)
                continue;
            if (net->operand_count > 2 && is_listed(net, offer)) {
                network->is_ill_formed = true;
                network->workspace.fault = (struct arithmetic_fault){
                    net->span,
                    "a channel in this list is used with `!` or `?`, but there are more than two operands",
                    "use `//` and restrict the channel with `\\`, or group the operands in pairs"};
                return false;
            }
            if (!join_with_each(network, i, offer->sign == FMC_SEND ? FMC_RECEIVE : FMC_SEND, starts[k + 1],
                                end))
                return false;
        }
    return true;
}

/* Joins the first operand's offers with the second's, the results with the third's, and so on. Only the last
 * results stay. */
static bool synchronise(struct fmc_network *network, const struct fmc_net *net, const size_t *starts)
{
    size_t base = network->offer_count, begin = starts[0], end = starts[1];
    for (uint32_t k = 1; k < net->operand_count; k++) {
        size_t results = network->offer_count;
        for (size_t i = begin; i < end; i++)
            if (network->offers[i].sign == FMC_PLAIN && is_listed(net, &network->offers[i]) &&
                !join_with_each(network, i, FMC_PLAIN, starts[k], starts[k + 1]))
                return false;
        begin = results;
        end = network->offer_count;
    }
    for (network->offer_count = base; begin < end; begin++)
        network->offers[network->offer_count++] = network->offers[begin];
    return true;
}

/* Takes out those from `begin` up to `end` that are on the net's channels. */
static void block(struct fmc_network *network, const struct fmc_net *net, size_t begin, size_t end)
{
    size_t kept = begin;
    for (size_t i = begin; i < network->offer_count; i++)
        if (i >= end || !is_listed(net, &network->offers[i]))
            network->offers[kept++] = network->offers[i];
    network->offer_count = kept;
}

static void rename_channel(struct fmc_network *network, const struct fmc_net *net, size_t begin)
{
    for (size_t i = begin; i < network->offer_count; i++) {
        struct fmc_offer *offer = &network->offers[i];
        if (offer->channel == net->old_channel && !offer->is_internal) {
            offer->channel = net->new_channel;
            offer->is_internal = net->new_channel == FMC_TAU;
        }
    }
}

static bool offer_node(struct fmc_network *network, uint32_t index, const uint64_t *state)
{
    const struct fmc_node *nodes = (const struct fmc_node *)network->nodes->data;
    const struct fmc_net *net = nodes[index].net;
    if (net == NULL)
        return offer_moves(network, nodes[index].component, state);
    /* All the nodes on a path have no more operands than the net has components and levels. */
    size_t starts[net->operand_count + 1];
    starts[0] = network->offer_count;
    for (uint32_t k = 0, operand = index + 1; k < net->operand_count; k++, operand = nodes[operand].end) {
        if (!offer_node(network, operand, state))
            return false;
        starts[k + 1] = network->offer_count;
    }
    if (net->kind == FMC_RENAMING) {
        rename_channel(network, net, starts[0]);
        return true;
    }
    if (net->kind == FMC_PARALLEL && !shake_hands(network, net, starts))
        return false;
    if (net->channels->count == 0)
        return true;
    if (net->kind == FMC_PARALLEL && !synchronise(network, net, starts))
        return false;
    block(network, net, starts[0], starts[net->operand_count]);
    return true;
}

bool fmc_network_offer(struct fmc_network *network, const uint64_t *state)
{
    network->workspace.fault.message = NULL;
    network->offer_count = network->party_count = 0;
    if (network->agreements.total > STALE_BYTES) {
        arena_clear(&network->agreements);
        network->agreements = (struct arena){0};
    }
    return offer_node(network, 0, state);
}

static bool move_party(struct fmc_network *network, const struct fmc_party *party,
                       const struct datum *const *arguments, uint64_t *state)
{
    if (party->move == NULL)
        return move_party(network, &network->parties[party->first], arguments, state) &&
               move_party(network, &network->parties[party->second], arguments, state);
    struct fmc_component *component = fmc_network_component(network, party->first);
    uint32_t target = fmc_component_take(component, party->move, arguments);
    uint64_t change = target ^ fmc_local_state_in(component, state);
    state[component->offset / 64] ^= change << component->offset % 64;
    return target != FMC_NO_STATE;
}

bool fmc_network_take(struct fmc_network *network, const struct fmc_offer *offer, uint64_t *state)
{
    return move_party(network, &network->parties[offer->party], offer->arguments, state);
}
