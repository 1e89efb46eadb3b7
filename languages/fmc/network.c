#include "languages/fmc/network.h"

#include "refine/store/hash.h"

/* A component that is found to have few local states needs few bits. All of them share this much looking. */
enum { LOOKING_IN_ALL = 1 << 15, LEAST_LOOKING = 1 << 9, WIDEST = 32 };

/* A longer state gets a line for each component. */
enum { LONGEST_LINE = 100 };

static bool refuse(struct fmc_network *network, struct span span, const char *message)
{
    network->workspace.fault = (struct arithmetic_fault){span, message, "make the net smaller"};
    return false;
}

static bool add_component(struct fmc_network *network, const struct fmc_term *start)
{
    uint32_t number = network->components->len;
    if (number == FMC_MAXIMUM_COMPONENTS)
        return refuse(network, start->span, "the net has more than 1000 sequential components");
    g_array_append_val(network->nodes,
                       ((struct fmc_node){.component = number, .end = network->nodes->len + 1}));
    g_array_set_size(network->components, number + 1);
    return fmc_component_init(fmc_network_component(network, number), &network->workspace, start);
}

static bool add_net(struct fmc_network *network, const struct fmc_net *net, unsigned depth)
{
    if (depth > SCANNER_MAXIMUM_DEPTH)
        return refuse(network, net->span, "the net is nested more than 500 deep");
    if (net->kind == FMC_INSTANCE)
        return net->call->callee->net != NULL ? add_net(network, net->call->callee->net, depth + 1)
                                              : add_component(network, net->call);
    guint index = network->nodes->len;
    if (index - network->components->len == FMC_MAXIMUM_OPERATORS)
        return refuse(network, net->span, "the net has more than 100000 operators");
    g_array_append_val(network->nodes, ((struct fmc_node){.net = net}));
    for (uint32_t i = 0; i < net->operand_count; i++)
        if (!add_net(network, net->operands[i], depth + 1))
            return false;
    g_array_index(network->nodes, struct fmc_node, index).end = network->nodes->len;
    return true;
}

/* No component straddles two words. */
static void lay_out(struct fmc_network *network)
{
    uint32_t limit = MAX(LEAST_LOOKING, LOOKING_IN_ALL / network->components->len);
    for (guint i = 0; i < network->components->len; i++) {
        struct fmc_component *component = fmc_network_component(network, i);
        uint32_t bound = fmc_component_bound(component, limit);
        component->width = bound == 0 ? WIDEST : MAX(1, bit_width(bound - 1));
        if (network->bits % 64 + component->width > 64)
            network->bits += 64 - network->bits % 64;
        component->offset = network->bits;
        network->bits += component->width;
    }
    network->words = (network->bits + 63) / 64;
}

bool fmc_network_init(struct fmc_network *network, const struct fmc_definition *system, struct labels *labels,
                      struct budget *budget)
{
    *network = (struct fmc_network){.workspace = {.labels = labels, .budget = budget},
                                    .nodes = g_array_new(false, false, sizeof(struct fmc_node)),
                                    .components = g_array_new(false, false, sizeof(struct fmc_component))};
    if (!(system->net != NULL ? add_net(network, system->net, 0) : add_component(network, system->term)))
        return false;
    lay_out(network);
    return budget_is_open(budget);
}

void fmc_network_clear(struct fmc_network *network)
{
    for (guint i = 0; i < network->components->len; i++)
        fmc_component_clear(fmc_network_component(network, i));
    g_array_unref(network->components);
    g_array_unref(network->nodes);
    arena_clear(&network->workspace.arena);
    arena_clear(&network->agreements);
    budget_release(network->offers);
    budget_release(network->parties);
}

char *fmc_network_state_text(const struct fmc_network *network, const uint64_t *state)
{
    GString *text = g_string_new("");
    for (guint i = 0; i < network->components->len; i++) {
        const struct fmc_component *component = fmc_network_component(network, i);
        g_string_append(text, i > 0 ? " | " : "");
        fmc_component_write(component, fmc_local_state_in(component, state), text);
    }
    if (text->len > LONGEST_LINE)
        g_string_replace(text, " | ", "\n| ", 0);
    return g_string_free(text, false);
}
