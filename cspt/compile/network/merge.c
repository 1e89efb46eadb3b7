/* The product is itself a network. It has one event for each combination of moves that some rule asks of the
 * leaves, and the outer rule then asks for that event instead. */
#include "cspt/compile/network/merge.h"

#include "cspt/base/numbering.h"

#define NOT_A_MEMBER UINT32_MAX

struct relabelling {
    uint32_t rule;
    event_id event;
};

struct merger {
    struct network *outer, *inner;
    struct leaf *product;
    uint32_t first;
    uint32_t *member_of; /* for each outer leaf, its number in the inner network */
    GArray *relabellings;
};

bool rule_is_mergeable_tau(const struct network *network, const struct rule *rule)
{
    if (!rule->fires || rule->retired || rule->ranked || rule->event != EVENT_TAU || rule->clause_count == 0)
        return false;
    NETWORK_FOR_CLAUSES(clause, network, rule)
    if (clause->kind != CLAUSE_MOVE || network_leaf(network, clause->subject)->lts == NULL ||
        network_leaf(network, clause->subject)->pinned)
        return false;
    return true;
}

static bool is_inside(const struct merger *merger, const struct clause *clause)
{
    return clause->kind == CLAUSE_MOVE && merger->member_of[clause->subject] != NOT_A_MEMBER;
}

static bool add_inner_rules(struct merger *merger, bool absorb)
{
    struct numbering *combinations = numbering_new(0, merger->outer->budget);
    g_autoptr(GArray) inside = g_array_new(FALSE, FALSE, sizeof(struct clause));
    for (uint32_t i = 0; i < merger->outer->rules->len; i++) {
        const struct rule *rule = network_rule(merger->outer, i);
        g_array_set_size(inside, 0);
        NETWORK_FOR_CLAUSES(clause, merger->outer, rule)
        if (is_inside(merger, clause))
            g_array_append_val(inside, ((struct clause){CLAUSE_MOVE, merger->member_of[clause->subject],
                                                        clause->low, clause->high}));
        if (inside->len == 0)
            continue;
        const struct clause *clauses = (const struct clause *)inside->data;
        struct rule inner = {.event = EVENT_TAU, .cause = rule->cause, .fires = true};
        bool is_new = true;
        if (clauses->low != EVENT_TAU &&
            !(absorb && inside->len == rule->clause_count && rule_is_mergeable_tau(merger->outer, rule))) {
            uint32_t count = numbering_count(combinations);
            uint32_t number = numbering_add(combinations, clauses, inside->len * sizeof *clauses);
            /* Tick keeps its name, so that no reduction takes having terminated for being stuck. */
            inner.event = inner.cause =
                clauses->low == EVENT_TICK ? EVENT_TICK : EVENT_FIRST_DECLARED + number;
            is_new = number == count;
        }
        if (is_new)
            network_add_rule(merger->inner, inner, clauses, inside->len);
        g_array_append_val(merger->relabellings, ((struct relabelling){i, inner.event}));
    }
    numbering_free(combinations);
    return budget_is_open(merger->outer->budget);
}

static void free_merger(struct merger *merger)
{
    g_free(merger->member_of);
    g_array_unref(merger->relabellings);
    g_free(merger);
}

struct merger *merger_new(struct network *network, const uint32_t *leaves, size_t count, bool absorb,
                          size_t state_limit)
{
    struct merger *merger = g_new(struct merger, 1);
    *merger = (struct merger){.outer = network,
                              .inner = network_new(network->budget),
                              .first = leaves[0],
                              .member_of = g_new(uint32_t, network->leaves->len),
                              .relabellings = g_array_new(FALSE, FALSE, sizeof(struct relabelling))};
    for (size_t i = 0; i < network->leaves->len; i++)
        merger->member_of[i] = NOT_A_MEMBER;
    /* The leaves are only borrowed until the merger is committed. */
    g_ptr_array_set_free_func(merger->inner->leaves, NULL);
    for (uint32_t i = 0; i < count; i++) {
        merger->member_of[leaves[i]] = i;
        g_ptr_array_add(merger->inner->leaves, network_leaf(network, leaves[i]));
    }
    bool ok = add_inner_rules(merger, absorb);
    struct origin *origin = network_machine(merger->inner);
    if (ok && origin != NULL)
        merger->product = leaf_enumerate(origin, state_limit, network->budget);
    if (merger->product == NULL) {
        origin_free(origin);
        free_merger(merger);
        return NULL;
    }
    merger->product->starts_late = network_leaf(network, leaves[0])->starts_late;
    merger->product->priority_scope = network_leaf(network, leaves[0])->priority_scope;
    return merger;
}

struct leaf *merger_product(const struct merger *merger)
{
    return merger->product;
}

static void relabel(const struct merger *merger, struct rule *rule, event_id event)
{
    struct clause *kept = network_clauses(merger->outer, rule);
    bool placed = false;
    NETWORK_FOR_CLAUSES(clause, merger->outer, rule)
    {
        if (!is_inside(merger, clause)) {
            *kept++ = *clause;
        } else if (!placed) {
            *kept++ = (struct clause){CLAUSE_MOVE, merger->first, event, event + 1};
            placed = true;
        }
    }
    rule->clause_count = kept - network_clauses(merger->outer, rule);
}

void merger_commit(struct merger *merger)
{
    /* The rules that became taus are all in the same groups, so one of them can stand for all. */
    bool has_tau = false;
    for (size_t i = 0; i < merger->relabellings->len; i++) {
        struct relabelling change = g_array_index(merger->relabellings, struct relabelling, i);
        struct rule *rule = network_rule(merger->outer, change.rule);
        relabel(merger, rule, change.event);
        if (change.event == EVENT_TAU && has_tau)
            *rule = (struct rule){.retired = true};
        has_tau |= change.event == EVENT_TAU;
    }
    g_ptr_array_set_free_func(merger->inner->leaves, (GDestroyNotify)leaf_free);
    for (size_t i = 0; i < merger->outer->leaves->len; i++)
        if (merger->member_of[i] != NOT_A_MEMBER)
            merger->outer->leaves->pdata[i] = i == merger->first ? merger->product : NULL;
    free_merger(merger);
}

void merger_abandon(struct merger *merger)
{
    leaf_free(merger->product);
    free_merger(merger);
}
