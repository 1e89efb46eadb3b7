#include "languages/fmc/system.h"

#include "cspt/machine/lts.h"
#include "refine/store/hash.h"

/* So many states are looked at on loading, to tell early if the net is ill formed. */
enum { PROBED_STATES = 2000 };

struct fmc_cursor {
    struct fmc_machine *machine;
    uint32_t *first;
    event_id *events;
    uint64_t *targets;
    size_t count;
    uint32_t *slots; /* a hash table of the present state's steps: each is 0, or a step's number plus 1 */
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    struct fmc_cursor *cursor = g_new0(struct fmc_cursor, 1);
    cursor->machine = (struct fmc_machine *)machine;
    return (struct machine_cursor *)cursor;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct fmc_cursor *cursor = (struct fmc_cursor *)opaque;
    budget_release(cursor->first);
    budget_release(cursor->events);
    budget_release(cursor->targets);
    budget_release(cursor->slots);
    g_free(cursor);
}

/* Counts in the step that has just been written, unless the state has the same one already. */
static void keep_if_new(struct fmc_cursor *cursor, size_t slot_count)
{
    size_t words = cursor->machine->base.words;
    const uint64_t *target = cursor->targets + cursor->count * words;
    event_id event = cursor->events[cursor->count];
    size_t slot = hash_scale(hash_word(hash_words(target, words) ^ event), slot_count);
    for (; cursor->slots[slot] != 0; slot = slot + 1 == slot_count ? 0 : slot + 1) {
        size_t other = cursor->slots[slot] - 1;
        if (cursor->events[other] == event &&
            memcmp(cursor->targets + other * words, target, words * sizeof *target) == 0)
            return;
    }
    cursor->slots[slot] = ++cursor->count;
}

static bool add_steps(struct fmc_cursor *cursor, const uint64_t *state)
{
    struct fmc_system *system = cursor->machine->system;
    struct fmc_network *network = &system->network;
    struct budget *budget = network->workspace.budget;
    if (!fmc_network_offer(network, state))
        return false;
    size_t words = network->words, most = cursor->count + network->offer_count,
           slot_count = 2 * network->offer_count;
    if (most >= UINT32_MAX)
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
    if (most >= UINT32_MAX || !budget_reserve(budget, &cursor->events, most, sizeof *cursor->events) ||
        !budget_reserve(budget, &cursor->targets, most * words, sizeof *cursor->targets) ||
        !budget_reserve(budget, &cursor->slots, slot_count, sizeof *cursor->slots))
        return false;
    memset(cursor->slots, 0, slot_count * sizeof *cursor->slots);
    for (size_t i = 0; i < network->offer_count; i++) {
        const struct fmc_offer *offer = &network->offers[i];
        if (offer->is_open)
            continue;
        uint64_t *target = memcpy(cursor->targets + cursor->count * words, state, words * sizeof *state);
        cursor->events[cursor->count] = fmc_event_of(system, offer, cursor->machine->view);
        if (cursor->events[cursor->count] == FMC_NONE || !fmc_network_take(network, offer, target))
            return false;
        keep_if_new(cursor, slot_count);
    }
    return true;
}

/* A probe keeps quiet about values, since no formula may ever lead to them. */
static void report_fault(struct fmc_system *system)
{
    const struct arithmetic_fault *fault = &system->network.workspace.fault;
    if (fault->message == NULL || system->has_reported ||
        (system->model->is_probing && !system->network.is_ill_formed))
        return;
    arithmetic_fault_report(fault, system->model->diagnostics);
    system->has_reported = true;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct fmc_cursor *cursor = (struct fmc_cursor *)opaque;
    struct fmc_system *system = cursor->machine->system;
    struct budget *budget = system->network.workspace.budget;
    if (!budget_is_open(budget) || !budget_reserve(budget, &cursor->first, count + 1, sizeof *cursor->first))
        return false;
    cursor->first[0] = cursor->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!add_steps(cursor, states + i * system->network.words)) {
            report_fault(system);
            return false;
        }
        cursor->first[i + 1] = cursor->count;
    }
    *steps = (struct steps){cursor->first, cursor->events, cursor->targets};
    return true;
}

/* The machines are parts of their system. */
static void keep_machine(struct machine *machine)
{
    (void)machine;
}

static const struct machine_operations operations = {
    .open = open_cursor, .expand = expand, .close = close_cursor, .free = keep_machine};

static void probe(struct fmc_system *system, struct budget *budget)
{
    system->model->is_probing = true;
    lts_free(lts_from_machine(&system->machines[FMC_BY_LABELS].base, PROBED_STATES, budget, NULL));
    system->model->is_probing = false;
}

struct fmc_system *fmc_system_new(struct kandisti_model *model, const struct fmc_syntax *syntax,
                                  const struct fmc_definition *definition, struct budget *budget)
{
    struct fmc_system *system = g_new(struct fmc_system, 1);
    *system = (struct fmc_system){.model = model,
                                  .syntax = syntax,
                                  .definition = definition,
                                  .action_keys = numbering_new(0, budget),
                                  .option_channels = g_array_new(false, false, sizeof(uint32_t)),
                                  .channel_options = g_new(uint32_t, syntax->channels->len),
                                  .key = g_array_new(false, false, sizeof(uint64_t))};
    for (guint i = 0; i < syntax->channels->len; i++)
        system->channel_options[i] = FMC_NONE;
    struct fmc_network *network = &system->network;
    if (fmc_network_init(network, definition, model->labels, budget)) {
        system->initial = g_new0(uint64_t, network->words);
        struct machine machine = {&operations, network->words, network->bits, system->initial,
                                  .on_demand = true};
        for (enum fmc_view view = 0; view < FMC_VIEWS; view++)
            system->machines[view] = (struct fmc_machine){machine, system, view};
        if (definition->net != NULL)
            probe(system, budget);
    } else {
        report_fault(system);
    }
    if (system->has_reported || !budget_is_open(budget))
        g_clear_pointer(&system, fmc_system_free);
    return system;
}

void fmc_system_free(struct fmc_system *system)
{
    fmc_network_clear(&system->network);
    numbering_free(system->action_keys);
    budget_release(system->actions);
    g_array_unref(system->option_channels);
    g_free(system->channel_options);
    g_free(system->initial);
    g_array_unref(system->key);
    g_free(system);
}

/* NULL if the budget ends first. */
static const struct fmc_offer *find_offer(struct fmc_system *system, const uint64_t *source, event_id event,
                                          const uint64_t *target)
{
    struct fmc_network *network = &system->network;
    size_t bytes = network->words * sizeof *source;
    g_autofree uint64_t *reached = g_malloc(bytes);
    if (!fmc_network_offer(network, source))
        return NULL;
    for (size_t i = 0; i < network->offer_count; i++) {
        const struct fmc_offer *offer = &network->offers[i];
        if (!offer->is_open && fmc_event_of(system, offer, FMC_BY_LABELS) == event &&
            fmc_network_take(network, offer, memcpy(reached, source, bytes)) &&
            memcmp(reached, target, bytes) == 0)
            return offer;
    }
    return NULL;
}

char *fmc_system_step_text(struct fmc_system *system, const uint64_t *source, event_id event,
                           const uint64_t *target)
{
    const struct fmc_offer *offer = find_offer(system, source, event, target);
    g_autofree char *seen = labels_event_text(system->model->labels, event);
    if (offer == NULL)
        return g_steal_pointer(&seen);
    GString *text = g_string_new(offer->is_internal && offer->channel != FMC_TAU ? "handshake on " : "");
    datum_write(fmc_label_of(system, offer), text);
    if (offer->is_optional)
        g_string_append(text, ", which is optional");
    if (!offer->is_internal && rules_count(system->syntax->rules) > 0)
        g_string_append_printf(text, ", seen as %s", seen);
    return g_string_free(text, false);
}
