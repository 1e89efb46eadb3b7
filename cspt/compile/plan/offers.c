#include "cspt/compile/plan/offers.h"

enum {
    /* The ways of doing an event together are multiplied out only up to this many. */
    LARGEST_PRODUCT = 64,
    CHARGED_AT_ONCE = 1 << 12,
    /* An action with its share of offers, rules and clauses. */
    ACTION_BYTES = 128,
};

/* A clause, or else both of two earlier actions. */
struct action {
    bool is_pair;
    uint32_t left, right;
    struct clause clause;
};

struct rule_maker rule_maker_new(struct network *network)
{
    return (struct rule_maker){.network = network,
                               .actions = g_array_new(FALSE, FALSE, sizeof(struct action)),
                               .clauses = g_array_new(FALSE, FALSE, sizeof(struct clause)),
                               .pending = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

void rule_maker_clear(struct rule_maker *maker)
{
    budget_refund(maker->network->budget, maker->charged);
    g_array_unref(maker->actions);
    g_array_unref(maker->clauses);
    g_array_unref(maker->pending);
}

static uint32_t add_action(struct rule_maker *maker, struct action action)
{
    if (maker->actions->len % CHARGED_AT_ONCE == CHARGED_AT_ONCE - 1) {
        size_t bytes = (size_t)CHARGED_AT_ONCE * ACTION_BYTES;
        maker->charged += budget_charge(maker->network->budget, bytes) ? bytes : 0;
        maker->failed = !budget_is_open(maker->network->budget);
    }
    return maker->failed ? 0 : g_array_append_val(maker->actions, action)->len - 1;
}

GArray *offers_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct offer));
}

struct offer offer_new(struct rule_maker *maker, event_id event, struct clause clause)
{
    return (struct offer){event, event, add_action(maker, (struct action){.clause = clause}),
                          .rule = OFFER_NO_RULE};
}

static struct offer both(struct rule_maker *maker, struct offer first, struct offer second)
{
    first.action =
        add_action(maker, (struct action){.is_pair = true, .left = first.action, .right = second.action});
    first.rule = OFFER_NO_RULE;
    first.ranked |= second.ranked;
    return first;
}

struct offer offer_with(struct rule_maker *maker, struct offer offer, struct clause clause)
{
    return both(maker, offer, offer_new(maker, offer.event, clause));
}

static int resets_last(const void *first, const void *second)
{
    return (((const struct clause *)first)->kind == CLAUSE_RESET) -
           (((const struct clause *)second)->kind == CLAUSE_RESET);
}

uint32_t offer_rule(struct rule_maker *maker, struct offer *offer)
{
    if (offer->rule != OFFER_NO_RULE)
        return offer->rule;
    struct rule rule = {0};
    bool resets = false;
    g_array_set_size(maker->clauses, 0);
    g_array_append_val(maker->pending, offer->action);
    while (maker->pending->len > 0) {
        uint32_t next = g_array_index(maker->pending, uint32_t, maker->pending->len - 1);
        const struct action *action = &g_array_index(maker->actions, struct action, next);
        g_array_set_size(maker->pending, maker->pending->len - 1);
        if (action->is_pair) {
            g_array_append_vals(maker->pending, ((uint32_t[]){action->right, action->left}), 2);
            continue;
        }
        g_array_append_val(maker->clauses, action->clause);
        rule.wide |= action->clause.kind == CLAUSE_MOVE && action->clause.high - action->clause.low > 1;
        resets |= action->clause.kind == CLAUSE_RESET;
    }
    if (resets)
        g_array_sort(maker->clauses, resets_last);
    offer->rule = network_add_rule(maker->network, rule, (const struct clause *)maker->clauses->data,
                                   maker->clauses->len);
    return offer->rule;
}

uint32_t rule_maker_add_group(struct rule_maker *maker, GArray *rules)
{
    g_ptr_array_add(maker->network->groups, rules);
    return maker->network->groups->len - 1;
}

/* One offer that stands for any of `count`. A leaf that moves in it could not be merged with one that moves
 * beside it. */
static struct offer any_of(struct rule_maker *maker, struct offer *offers, size_t count)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        uint32_t rule = offer_rule(maker, &offers[i]);
        g_array_append_val(rules, rule);
        NETWORK_FOR_CLAUSES(clause, maker->network, network_rule(maker->network, rule))
        if (clause->kind == CLAUSE_MOVE && network_leaf(maker->network, clause->subject) != NULL)
            network_leaf(maker->network, clause->subject)->pinned = true;
    }
    return offer_new(maker, offers->event,
                     (struct clause){.kind = CLAUSE_ANY, .subject = rule_maker_add_group(maker, rules)});
}

static size_t operand_end(const struct offer *offers, size_t start, size_t count)
{
    size_t end = start;
    while (end < count && offers[end].operand == offers[start].operand)
        end++;
    return end;
}

/* `offers` are all on one event, in the order of their operands. */
static void join_event(struct rule_maker *maker, struct offer *offers, size_t count, size_t needed,
                       GArray *joint)
{
    size_t present = 0, product = 1;
    for (size_t start = 0, end = 0; start < count; start = end, present++) {
        end = operand_end(offers, start, count);
        product = MIN(product * (end - start), UINT32_MAX);
    }
    if (present != needed)
        return;
    bool multiplies = !maker->always_groups && product <= MAX(LARGEST_PRODUCT, count);
    size_t first = joint->len;
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = operand_end(offers, start, count);
        size_t ways = end - start, made = joint->len - first;
        if (!multiplies && ways > 1) {
            offers[start] = any_of(maker, offers + start, ways);
            ways = 1;
        }
        if (start == 0)
            g_array_append_vals(joint, offers, ways);
        for (size_t i = first; i < first + made; i++) {
            struct offer so_far = g_array_index(joint, struct offer, i);
            g_array_index(joint, struct offer, i) = both(maker, so_far, offers[start]);
            for (size_t k = 1; k < ways; k++) {
                struct offer way = both(maker, so_far, offers[start + k]);
                g_array_append_val(joint, way);
            }
        }
    }
}

static int compare_offers(const void *first, const void *second)
{
    const struct offer *a = first, *b = second;
    return (a->event > b->event) - (a->event < b->event);
}

void offers_join(struct rule_maker *maker, const struct plan_node *node, GArray *shared, GArray *joint)
{
    /* The sort is stable, and the offers came operand by operand. */
    g_array_sort(shared, compare_offers);
    struct offer *offers = (struct offer *)shared->data;
    for (size_t start = 0, end = 0; start < shared->len && !maker->failed; start = end) {
        event_id event = offers[start].event;
        while (end < shared->len && offers[end].event == event)
            end++;
        size_t needed =
            node->participants == NULL || event == EVENT_TICK
                ? node->children->len
                : GPOINTER_TO_UINT(g_hash_table_lookup(node->participants, GUINT_TO_POINTER(event)));
        join_event(maker, offers + start, end - start, needed, joint);
    }
}
