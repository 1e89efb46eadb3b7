/* Which events can happen where. Going up, each node learns what it might do; going down, which of that the
 * rest of the network might join in. A leaf is then explored only along those events, so a wide input costs
 * no more than the few values that its partners send. */
#include "cspt/compile/plan/plan.h"

struct ranges *plan_free_events(void)
{
    g_autofree struct ranges *reserved = ranges_between(EVENT_TAU, EVENT_TIMEOUT + 1);
    g_autofree struct ranges *faults = ranges_between(EVENT_FIRST_FAULT, RANGES_END);
    return ranges_combine(reserved, RANGES_OR, faults);
}

static void replace(struct ranges **set, struct ranges *value)
{
    g_free(*set);
    *set = value;
}

static void add_events(struct ranges **set, const event_id *events, size_t count)
{
    g_autofree struct ranges *more = ranges_from_events(events, count);
    ranges_update(set, RANGES_OR, more);
}

/* The image of `set` under the node's renaming, or what has its image in `set`. */
static struct ranges *through_renaming(const struct plan_node *node, const struct ranges *set, bool backwards)
{
    const struct process_details *details = node->term->details;
    g_autofree event_id *events = g_new(event_id, details->pair_count);
    size_t count = 0;
    for (const struct event_pair *pair = details->pairs; pair != details->pairs + details->pair_count; pair++)
        if (ranges_has(set, backwards ? pair->to : pair->from))
            events[count++] = backwards ? pair->from : pair->to;
    struct ranges *result = ranges_combine(set, RANGES_MINUS, node->set);
    add_events(&result, events, count);
    return result;
}

static struct ranges *leaf_alphabet(const struct plan_node *node)
{
    if (node->leaf->lts == NULL)
        return node->explored ? expansion_alphabet(node->leaf->expansion, node->wanted)
                              : ranges_between(0, RANGES_END);
    const struct lts *lts = node->leaf->lts;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < lts_edge_count(lts); i++)
        if (g_hash_table_add(seen, GUINT_TO_POINTER(lts->edges[i].event)))
            g_array_append_val(events, lts->edges[i].event);
    return ranges_from_events((const event_id *)events->data, events->len);
}

static bool flow_into_leaf(struct plan_node *node)
{
    if (node->possible != NULL && (!node->explored || node->leaf->lts != NULL))
        return false;
    struct ranges *alphabet = leaf_alphabet(node);
    bool changed = node->possible != NULL && !ranges_equal(alphabet, node->possible);
    replace(&node->possible, alphabet);
    return changed;
}

/* The events that need some operand which can never do them. */
static struct ranges *find_blocked(const struct plan_node *node)
{
    g_autofree struct ranges **refused = g_new(struct ranges *, node->children->len);
    for (size_t i = 0; i < node->children->len; i++) {
        refused[i] = ranges_combine(node->alphabets != NULL ? node->alphabets->pdata[i] : node->set,
                                    RANGES_MINUS, node_child(node, i)->possible);
    }
    struct ranges *blocked = ranges_unite(refused, node->children->len);
    g_autofree struct ranges *free_events = plan_free_events();
    ranges_update(&blocked, RANGES_MINUS, free_events);
    return blocked;
}

static bool flow_up(struct plan_node *node)
{
    if (node->kind == NODE_LEAF)
        return flow_into_leaf(node);
    bool changed = false;
    g_autofree struct ranges **parts = g_new(struct ranges *, node->children->len);
    for (size_t i = 0; i < node->children->len; i++) {
        changed |= flow_up(node_child(node, i));
        parts[i] = ranges_copy(node_child(node, i)->possible);
        if (node->alphabets != NULL)
            ranges_update(&parts[i], RANGES_AND, node->alphabets->pdata[i]);
    }
    replace(&node->possible, ranges_unite(parts, node->children->len));
    enum process_kind kind = node->kind == NODE_OPERATOR ? node->term->kind : PROCESS_TERMINATED;
    if (kind == PROCESS_PARALLEL) {
        replace(&node->blocked, find_blocked(node));
        ranges_update(&node->possible, RANGES_MINUS, node->blocked);
    } else if (kind == PROCESS_HIDE || kind == PROCESS_PROJECT) {
        ranges_update(&node->possible, RANGES_MINUS, node->set);
    } else if (kind == PROCESS_RENAME) {
        replace(&node->possible, through_renaming(node, node->possible, false));
    } else if (kind == PROCESS_MENU) {
        add_events(&node->possible, node->term->events, node->term->count);
    }
    return changed;
}

static struct ranges *wanted_of_operands(const struct plan_node *node)
{
    const struct process *term = node->term;
    if (term->kind == PROCESS_PARALLEL)
        return ranges_combine(node->wanted, RANGES_MINUS, node->blocked);
    if (term->kind == PROCESS_HIDE || term->kind == PROCESS_PROJECT)
        return ranges_combine(node->wanted, RANGES_OR, node->set);
    if (term->kind == PROCESS_RENAME)
        return through_renaming(node, node->wanted, true);
    struct ranges *wanted = ranges_copy(node->wanted);
    for (size_t i = 0; term->kind == PROCESS_PRIORITY && i < term->details->rule_count; i++)
        add_events(&wanted, term->details->rules[i].higher->items, term->details->rules[i].higher->count);
    return wanted;
}

/* Takes `wanted`. What has once been found unwanted stays so: edges on it may be gone. */
static void flow_down(struct plan_node *node, struct ranges *wanted)
{
    if (node->wanted != NULL)
        ranges_update(&wanted, RANGES_AND, node->wanted);
    replace(&node->wanted, wanted);
    if (node->kind != NODE_OPERATOR)
        return;
    g_autofree struct ranges *below = wanted_of_operands(node);
    for (size_t i = 0; i < node->children->len; i++)
        flow_down(node_child(node, i), node->alphabets != NULL
                                           ? ranges_combine(below, RANGES_AND, node->alphabets->pdata[i])
                                           : ranges_copy(below));
}

bool plan_flow(struct plan_node *root)
{
    bool changed = flow_up(root);
    flow_down(root, ranges_between(0, RANGES_END));
    return changed;
}
