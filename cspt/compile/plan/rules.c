/* From a plan to the rules of a network: the leaves' offers, and the operators that keep their shape. */
#include "cspt/compile/leaf/term_steps.h"
#include "cspt/compile/plan/offers.h"

/* An operator that changes shape has a leaf too, which comes before those of its operands. */
static void number_leaves(struct plan_node *node, struct network *network)
{
    node->first_leaf = network->leaves->len;
    if (node->kind == NODE_LEAF || (node->kind == NODE_OPERATOR && term_switches(node->term)))
        g_ptr_array_add(network->leaves, g_steal_pointer(&node->leaf));
    for (size_t i = 0; i < node->children->len; i++)
        number_leaves(node_child(node, i), network);
    node->end_leaf = network->leaves->len;
}

static void cut_at_bounds(GArray *cuts, const struct ranges *set, const struct ranges *wanted)
{
    g_autofree struct ranges *part = ranges_combine(set, RANGES_AND, wanted);
    g_array_append_vals(cuts, part->bounds, part->count);
}

static void cut_at_events(GArray *cuts, const struct ranges *set, const struct ranges *wanted)
{
    g_autofree struct ranges *part = ranges_combine(set, RANGES_AND, wanted);
    for (size_t i = 0; i < part->count; i += 2)
        for (event_id event = part->bounds[i]; event <= part->bounds[i + 1]; event++)
            g_array_append_val(cuts, event);
}

static void cut_for_priority(GArray *cuts, const struct process_details *details, const struct ranges *wanted)
{
    for (size_t i = 0; i < details->rule_count; i++) {
        g_autofree struct ranges *lower = ranges_from_set(details->rules[i].lower);
        g_autofree struct ranges *higher = ranges_from_set(details->rules[i].higher);
        cut_at_bounds(cuts, lower, wanted);
        cut_at_bounds(cuts, higher, wanted);
    }
}

/* Nobody knows what a leaf will do that is expanded on demand. Its wanted events are cut into intervals that
 * every operator above treats alike, and it offers each of those. */
static struct event_set *find_cuts(const struct plan_node *node)
{
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(event_id));
    const event_id fixed[] = {EVENT_TAU, EVENT_TICK, EVENT_TIMEOUT, EVENT_TIMEOUT + 1, EVENT_FIRST_FAULT};
    g_array_append_vals(cuts, fixed, G_N_ELEMENTS(fixed));
    g_array_append_vals(cuts, node->wanted->bounds, node->wanted->count);
    for (const struct plan_node *below = node; below->parent != NULL; below = below->parent) {
        const struct plan_node *above = below->parent;
        enum process_kind kind = above->term->kind;
        g_array_append_vals(cuts, below->wanted->bounds, below->wanted->count);
        if (kind == PROCESS_PRIORITY)
            cut_for_priority(cuts, above->term->details, node->wanted);
        else if (kind == PROCESS_HIDE || kind == PROCESS_PROJECT || kind == PROCESS_EXCEPTION)
            cut_at_bounds(cuts, above->set, node->wanted);
        else
            cut_at_events(cuts, above->set, node->wanted);
    }
    return event_set_new((const event_id *)cuts->data, cuts->len);
}

static void add_leaf_offer(struct rule_maker *maker, const struct plan_node *node, event_id low,
                           event_id high, GArray *offers)
{
    if (!ranges_has(node->wanted, low))
        return;
    struct offer offer = offer_new(maker, low, (struct clause){CLAUSE_MOVE, node->first_leaf, low, high});
    g_array_append_val(offers, offer);
}

static GArray *offers_of_leaf(struct rule_maker *maker, const struct plan_node *node)
{
    GArray *offers = offers_new();
    if (network_leaf(maker->network, node->first_leaf)->lts == NULL) {
        g_autofree struct event_set *cuts = find_cuts(node);
        for (size_t i = 0; i + 1 < cuts->count; i++)
            add_leaf_offer(maker, node, cuts->items[i], cuts->items[i + 1], offers);
        return offers;
    }
    for (size_t i = 0; i < node->possible->count; i += 2)
        for (event_id event = node->possible->bounds[i]; event < node->possible->bounds[i + 1]; event++)
            add_leaf_offer(maker, node, event, event + 1, offers);
    return offers;
}

static GArray *offers_of_parallel(struct rule_maker *maker, const struct plan_node *node, const GArray *below)
{
    GArray *offers = offers_new();
    g_autoptr(GArray) shared = offers_new();
    for (size_t i = 0; i < below->len; i++) {
        struct offer offer = g_array_index(below, struct offer, i);
        if (node->alphabets != NULL && !ranges_has(node->alphabets->pdata[offer.operand], offer.event))
            continue;
        g_array_append_val(offer.event == EVENT_TICK || ranges_has(node->set, offer.event) ? shared : offers,
                           offer);
    }
    offers_join(maker, node, shared, offers);
    return offers;
}

static void hide_offers(const struct plan_node *node, GArray *offers)
{
    for (size_t i = 0; i < offers->len; i++)
        if (ranges_has(node->set, g_array_index(offers, struct offer, i).event))
            g_array_index(offers, struct offer, i).event = EVENT_TAU;
}

static void rename_offers(const struct plan_node *node, GArray *offers)
{
    for (size_t i = 0, end = offers->len; i < end; i++) {
        struct offer offer = g_array_index(offers, struct offer, i);
        size_t count = 0;
        const struct event_pair *pairs = term_renamings(node->term, offer.event, &count);
        for (size_t k = 0; k < count; k++) {
            offer.event = offer.cause = pairs[k].to;
            if (k == 0)
                g_array_index(offers, struct offer, i) = offer;
            else
                g_array_append_val(offers, offer);
            offer.rule = OFFER_NO_RULE;
        }
    }
}

#define NO_GROUP UINT32_MAX

/* The offers on `events`, or else the urgent ones. */
static uint32_t group_of_offers(struct rule_maker *maker, GArray *offers, const struct event_set *events)
{
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < offers->len; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        if (events == NULL ? offer->event <= EVENT_TIMEOUT : event_set_has(events, offer->event))
            g_array_append_val(rules, (uint32_t){offer_rule(maker, offer)});
    }
    return rules->len == 0 ? NO_GROUP : rule_maker_add_group(maker, g_steal_pointer(&rules));
}

static struct offer unless(struct rule_maker *maker, struct offer offer, uint32_t group)
{
    return group == NO_GROUP
               ? offer
               : offer_with(maker, offer, (struct clause){.kind = CLAUSE_NONE, .subject = group});
}

static void prioritise_offers(struct rule_maker *maker, const struct process_details *details, GArray *offers)
{
    uint32_t urgent = group_of_offers(maker, offers, NULL);
    g_autofree uint32_t *higher = g_new(uint32_t, details->rule_count);
    for (size_t k = 0; k < details->rule_count; k++)
        higher[k] = group_of_offers(maker, offers, details->rules[k].higher);
    for (size_t i = 0; i < offers->len; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        bool is_low = false;
        for (size_t k = 0; k < details->rule_count; k++) {
            if (event_set_has(details->rules[k].lower, offer->event)) {
                *offer = unless(maker, *offer, higher[k]);
                is_low = true;
            }
        }
        *offer = unless(maker, *offer, is_low ? urgent : NO_GROUP);
        offer->ranked |= offer->event != EVENT_TAU;
    }
}

static GArray *offers_of(struct rule_maker *maker, const struct plan_node *node)
{
    if (node->kind == NODE_LEAF)
        return offers_of_leaf(maker, node);
    g_autoptr(GArray) below = offers_new();
    for (uint32_t i = 0; i < node->children->len && !maker->failed; i++) {
        g_autoptr(GArray) offers = offers_of(maker, node_child(node, i));
        for (size_t k = 0; k < offers->len; k++)
            g_array_index(offers, struct offer, k).operand = i;
        g_array_append_vals(below, offers->data, offers->len);
    }
    if (node->kind == NODE_RESTART || maker->failed)
        return offers_new();
    if (term_switches(node->term))
        return offers_of_switch(maker, node, below);
    if (node->term->kind == PROCESS_PARALLEL)
        return offers_of_parallel(maker, node, below);
    if (node->term->kind == PROCESS_RENAME)
        rename_offers(node, below);
    else if (node->term->kind == PROCESS_PRIORITY)
        prioritise_offers(maker, node->term->details, below);
    else
        hide_offers(node, below);
    return g_steal_pointer(&below);
}

/* Taus and faults first. */
static int compare_for_chase(const void *first, const void *second)
{
    event_id one = ((const struct offer *)first)->event, other = ((const struct offer *)second)->event;
    return event_compare(&(event_id){one >= EVENT_FIRST_FAULT ? EVENT_TAU : one},
                         &(event_id){other >= EVENT_FIRST_FAULT ? EVENT_TAU : other});
}

struct network *plan_to_network(struct plan_node *root, const struct compile_options *options)
{
    struct network *network = network_new(options->budget);
    number_leaves(root, network);
    struct rule_maker maker = rule_maker_new(network);
    maker.always_groups = options->cramped;
    g_autoptr(GArray) offers = offers_of(&maker, root);
    /* A chase looks at the taus alone, which then lie in few words. The sort is stable. */
    if (root->setting.unreduced)
        g_array_sort(offers, compare_for_chase);
    for (size_t i = 0; i < offers->len && !maker.failed; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        uint32_t number = offer_rule(&maker, offer);
        struct rule *rule = network_rule(network, number);
        rule->event = offer->event;
        rule->cause = offer->cause;
        rule->ranked = offer->ranked;
        rule->fires = true;
    }
    bool failed = maker.failed;
    rule_maker_clear(&maker);
    if (failed)
        g_clear_pointer(&network, network_free);
    return network;
}
