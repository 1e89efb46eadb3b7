/* Operators that change shape: prefix, choice, interrupt, sequence, exception and sliding choice. Each gets a
 * leaf of its own, whose state is its mode: 0 while it stands as written, and then one for each operand that
 * may be left alone. Every rule from below also asks for a mode, so each mode has a rule set of its own.
 * Invariant: the leaves of an operand that is not running are all in state 0. */
#include "cspt/compile/plan/offers.h"

/* What a rule asks of the mode, for an operand whose own mode is m. */
enum gate {
    GATE_ONLY,   /* m stays */
    GATE_EITHER, /* 0 or m stays */
    GATE_WIN,    /* 0 or m becomes m */
    GATE_ENTER,  /* 0 becomes m */
    GATE_COUNT,
};

struct switcher {
    struct rule_maker *maker;
    const struct plan_node *node;
    struct lts_builder modes;
    uint32_t mode_count;
    GArray *offers;
};

/* Counted from the last, since the first operand of some operators is never left alone. */
static uint32_t mode_of(const struct switcher *switcher, size_t operand)
{
    return switcher->node->children->len - operand;
}

static struct clause gate_clause(struct switcher *switcher, enum gate gate, uint32_t mode)
{
    event_id label = EVENT_FIRST_DECLARED + mode * GATE_COUNT + gate;
    if (gate != GATE_ONLY)
        lts_builder_add(&switcher->modes, 0, label, gate == GATE_EITHER ? 0 : mode);
    if (gate != GATE_ENTER)
        lts_builder_add(&switcher->modes, mode, label, mode);
    switcher->mode_count = MAX(switcher->mode_count, mode + 1);
    return (struct clause){CLAUSE_MOVE, switcher->node->first_leaf, label, label + 1};
}

static struct offer gated(struct switcher *switcher, struct offer offer, enum gate gate, uint32_t mode)
{
    return offer_with(switcher->maker, offer, gate_clause(switcher, gate, mode));
}

static struct offer with_reset(struct switcher *switcher, struct offer offer, uint32_t first, uint32_t end)
{
    return first == end ? offer
                        : offer_with(switcher->maker, offer, (struct clause){CLAUSE_RESET, 0, first, end});
}

static void add(struct switcher *switcher, struct offer offer)
{
    g_array_append_val(switcher->offers, offer);
}

static void add_winning(struct switcher *switcher, struct offer offer)
{
    const struct plan_node *node = switcher->node, *winner = node_child(node, offer.operand);
    offer = gated(switcher, offer, GATE_WIN, mode_of(switcher, offer.operand));
    offer = with_reset(switcher, offer, node->first_leaf + 1, winner->first_leaf);
    add(switcher, with_reset(switcher, offer, winner->end_leaf, node->end_leaf));
}

/* A step from mode 0 into a waiting operand, together with `offer` if that is not NULL. */
static void add_entering(struct switcher *switcher, const struct offer *offer, event_id event, size_t operand)
{
    const struct plan_node *node = switcher->node, *restarts = node_child(node, operand)->restarts;
    struct clause gate = restarts != NULL ? gate_clause(switcher, GATE_ONLY, 0)
                                          : gate_clause(switcher, GATE_ENTER, mode_of(switcher, operand));
    struct offer step =
        offer == NULL ? offer_new(switcher->maker, event, gate) : offer_with(switcher->maker, *offer, gate);
    step.event = step.cause = event;
    if (restarts != NULL)
        step = with_reset(switcher, step, restarts->first_leaf, restarts->end_leaf);
    else if (node->term->kind != PROCESS_MENU)
        step = with_reset(switcher, step, node->first_leaf + 1, node_child(node, 0)->end_leaf);
    add(switcher, step);
}

static void add_from_operand(struct switcher *switcher, struct offer offer, GArray *shared)
{
    const struct plan_node *node = switcher->node;
    enum process_kind kind = node->term->kind;
    uint32_t mode = mode_of(switcher, offer.operand);
    bool in_set = ranges_has(node->set, offer.event);
    bool stays_in_place = kind == PROCESS_SEQUENCE || kind == PROCESS_EXCEPTION ||
                          (kind == PROCESS_INTERRUPT && offer.operand == 0 && offer.event != EVENT_TICK);
    if (node_child(node, offer.operand)->entered) {
        add(switcher, gated(switcher, offer, GATE_ONLY, mode));
    } else if (kind == PROCESS_SEQUENCE && offer.event == EVENT_TICK) {
        add_entering(switcher, &offer, EVENT_TAU, 1);
    } else if (kind == PROCESS_EXCEPTION && in_set) {
        add_entering(switcher, &offer, offer.event, 1);
    } else if (in_set) {
        g_array_append_val(shared, offer);
        if (!stays_in_place)
            add(switcher, gated(switcher, offer, GATE_ONLY, mode));
    } else if (stays_in_place) {
        add(switcher, gated(switcher, offer, GATE_ONLY, 0));
    } else if (offer.event == EVENT_TAU) {
        add(switcher, gated(switcher, offer, GATE_EITHER, mode));
    } else {
        add_winning(switcher, offer);
    }
}

GArray *offers_of_switch(struct rule_maker *maker, const struct plan_node *node, const GArray *below)
{
    struct budget *budget = maker->network->budget;
    struct switcher switcher = {maker, node, {.budget = budget}, 1, offers_new()};
    g_autoptr(GArray) shared = offers_new();
    g_autoptr(GArray) joint = offers_new();
    for (size_t i = 0; i < below->len; i++)
        add_from_operand(&switcher, g_array_index(below, struct offer, i), shared);
    offers_join(maker, node, shared, joint);
    for (size_t i = 0; i < joint->len; i++)
        add(&switcher, gated(&switcher, g_array_index(joint, struct offer, i), GATE_ONLY, 0));
    if (node->term->kind == PROCESS_SLIDING)
        add_entering(&switcher, NULL, EVENT_TAU, 1);
    for (size_t i = 0; node->term->kind == PROCESS_MENU && i < node->term->count; i++)
        add_entering(&switcher, NULL, node->term->events[i], node->child_of_operand[i]);
    struct leaf *modes = leaf_from_lts(lts_builder_finish(&switcher.modes, switcher.mode_count), budget);
    modes->pinned = true;
    maker->failed |= modes->lts == NULL;
    maker->network->leaves->pdata[node->first_leaf] = modes;
    return switcher.offers;
}
