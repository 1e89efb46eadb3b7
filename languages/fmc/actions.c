/* From what a step does to what is seen of it. Each action is worked out once. */
#include "languages/fmc/system.h"
#include "languages/game/bdd.h"

enum { OPTIONAL_BIT = 1, INTERNAL_BIT = 2, SIGN_SHIFT = 2, CHANNEL_SHIFT = 4 };

static const struct datum *signed_name(const struct fmc_system *system, const struct fmc_offer *offer)
{
    static const char *const signs[] = {[FMC_PLAIN] = "", [FMC_SEND] = "!", [FMC_RECEIVE] = "?"};
    g_autofree char *name =
        g_strconcat(signs[offer->sign], fmc_channel(system->syntax, offer->channel)->name, NULL);
    return datum_name(system->model->labels, name);
}

const struct datum *fmc_label_of(const struct fmc_system *system, const struct fmc_offer *offer)
{
    return datum_label(system->model->labels, signed_name(system, offer), offer->arguments, offer->count);
}

/* The rules see `may` or `must` as an extra first argument. */
static void apply_rules(const struct fmc_system *system, const struct fmc_offer *offer, GPtrArray *found)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments,
                    (void *)datum_name(system->model->labels, offer->is_optional ? "may" : "must"));
    for (uint32_t i = 0; i < offer->count; i++)
        g_ptr_array_add(arguments, (void *)offer->arguments[i]);
    struct happening happening = {.name = signed_name(system, offer),
                                  .arguments = (const struct datum **)arguments->pdata,
                                  .count = arguments->len};
    rules_apply(system->syntax->rules, &happening, found);
    for (guint i = found->len; i-- > 0;)
        if (((const struct datum *)found->pdata[i])->items[0] == system->model->may->items[0])
            g_ptr_array_remove_index_fast(found, i);
}

static event_id labels_of(const struct fmc_system *system, const struct fmc_offer *offer, enum fmc_view view)
{
    struct labels *labels = system->model->labels;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (!offer->is_internal && rules_count(system->syntax->rules) > 0)
        apply_rules(system, offer, found);
    else if (!offer->is_internal)
        g_ptr_array_add(found, (void *)fmc_label_of(system, offer));
    if (offer->is_optional) {
        const struct datum *option = datum_integer(labels, system->channel_options[offer->channel]);
        g_ptr_array_add(found, (void *)datum_label(labels, system->model->may->items[0], &option,
                                                   view == FMC_BY_OPTIONS));
    }
    return labels_event(labels, (const struct datum **)found->pdata, found->len);
}

static void add_option(struct fmc_system *system, uint32_t channel)
{
    if (system->channel_options[channel] != FMC_NONE)
        return;
    system->channel_options[channel] = system->option_channels->len;
    g_array_append_val(system->option_channels, channel);
}

static bool mentions(const struct fmc_constraint *constraint, uint32_t channel)
{
    for (uint32_t i = 0; i < constraint->count; i++)
        if (constraint->features[i].channel == channel)
            return true;
    return false;
}

/* A decision diagram is small if options that constrain each other are neighbours. */
static bool make_option(struct fmc_system *system, uint32_t channel)
{
    const GArray *constraints = system->syntax->constraints;
    if (system->channel_options[channel] == FMC_NONE) {
        add_option(system, channel);
        for (guint i = 0; i < constraints->len; i++) {
            const struct fmc_constraint *constraint = &g_array_index(constraints, struct fmc_constraint, i);
            for (uint32_t k = mentions(constraint, channel) ? 0 : constraint->count; k < constraint->count;
                 k++)
                add_option(system, constraint->features[k].channel);
        }
    }
    if (system->option_channels->len > BDD_MAXIMUM_OPTIONS)
        system->network.workspace.fault =
            (struct arithmetic_fault){system->definition->span, "this family has more than 2000 options",
                                      "check it without --products"};
    return system->option_channels->len <= BDD_MAXIMUM_OPTIONS;
}

static uint32_t action_of(struct fmc_system *system, const struct fmc_offer *offer)
{
    if (system->key->len <= offer->count)
        g_array_set_size(system->key, offer->count + 1);
    uint64_t *key = (uint64_t *)system->key->data;
    size_t bytes = (offer->count + 1) * sizeof *key;
    key[0] = (uint64_t)offer->channel << CHANNEL_SHIFT | offer->sign << SIGN_SHIFT |
             offer->is_internal * INTERNAL_BIT | offer->is_optional * OPTIONAL_BIT;
    for (uint32_t i = 0; i < offer->count; i++)
        key[i + 1] = offer->arguments[i]->serial;
    uint32_t number = numbering_find(system->action_keys, key, bytes);
    if (number != NUMBERING_NONE)
        return number;
    if (!budget_reserve(system->network.workspace.budget, &system->actions,
                        (size_t)numbering_count(system->action_keys) + 1, sizeof *system->actions) ||
        (number = numbering_add(system->action_keys, key, bytes)) == NUMBERING_NONE)
        return FMC_NONE;
    key[0] ^= OPTIONAL_BIT;
    uint32_t twin = numbering_find(system->action_keys, key, bytes);
    system->actions[number] =
        (struct fmc_action){offer->channel, offer->is_optional, twin, {FMC_NONE, FMC_NONE, FMC_NONE}};
    if (twin != FMC_NONE)
        system->actions[twin].twin = number;
    return number;
}

static event_id refuse_incoherent(struct fmc_system *system, const struct fmc_offer *offer)
{
    GString *message = g_string_new("in this net the action `");
    datum_write(fmc_label_of(system, offer), message);
    g_string_append(message, "` is both optional and mandatory");
    system->network.is_ill_formed = true;
    system->network.workspace.fault =
        (struct arithmetic_fault){system->definition->span, message->str,
                                  "write `may` in all of its uses or in none, or rename some of them"};
    g_ptr_array_add(system->model->blocks, g_string_free(message, false));
    return FMC_NONE;
}

event_id fmc_event_of(struct fmc_system *system, const struct fmc_offer *offer, enum fmc_view view)
{
    uint32_t number = action_of(system, offer);
    if (number == FMC_NONE)
        return FMC_NONE;
    struct fmc_action *action = &system->actions[number];
    if (action->twin != FMC_NONE && system->definition->net != NULL && !offer->is_internal)
        return refuse_incoherent(system, offer);
    if (action->events[view] != FMC_NONE)
        return action->events[view];
    if (view != FMC_BY_LABELS && offer->is_optional && !make_option(system, offer->channel))
        return FMC_NONE;
    action->events[view] =
        view == FMC_BY_ACTIONS ? EVENT_FIRST_DECLARED + number : labels_of(system, offer, view);
    return action->events[view];
}
