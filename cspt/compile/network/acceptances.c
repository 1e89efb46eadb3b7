/* The highest bit of such a leaf's state says that it is no node. The first of those states has no edges, and
 * stands for an acceptance that is still to be chosen. A state that has a tau even so has one whatever is
 * chosen, which cuts the search for stable combinations short. */
#include "cspt/compile/network/acceptances.h"

#include <stdlib.h>
#include <string.h>

#include "cspt/compile/leaf/lift.h"
#include "cspt/compile/network/layout.h"

enum { BATCH_STATES = 256 };
#define UNNUMBERED UINT32_MAX

struct noded_leaf {
    uint32_t index;
    struct field field;
    uint32_t unchosen; /* the state with the highest bit alone */
    /* The acceptances of node n are the states `unchosen` + first[n] up to `unchosen` + first[n + 1]. */
    uint32_t *first;
    uint32_t *node_of; /* by a state's distance from `unchosen` */
};

struct acceptances {
    struct origin origin;
    struct origin *inner;
    struct budget *budget;
    GArray *leaves;
    uint64_t *chosen_bits; /* the highest bits of all those leaves, as a state */
    bool ignores_refusals;
};

static struct noded_leaf *leaf_at(const struct acceptances *acceptances, size_t index)
{
    return &g_array_index(acceptances->leaves, struct noded_leaf, index);
}

static bool is_acceptance(const struct lts *lts, uint32_t node, const struct lts_edge *tau)
{
    if (tau->event != EVENT_TAU || !lift_is_stable(lts, tau->target))
        return false;
    LTS_FOR_EDGES (edge, lts, tau->target)
        if (bsearch(edge, lts->edges + lts->first[node], lts->first[node + 1] - lts->first[node],
                    sizeof *edge, lts_compare_edges) == NULL)
            return false;
    return true;
}

/* The states that are reached without an acceptance, numbered breadth first. */
struct nodes {
    uint32_t *states, *numbers;
    uint32_t count, acceptance_count;
};

static void find_nodes(const struct lts *lts, struct nodes *nodes)
{
    memset(nodes->numbers, 0xff, lts->state_count * sizeof *nodes->numbers);
    nodes->numbers[0] = nodes->states[nodes->count++] = 0;
    for (uint32_t node = 0; node < nodes->count; node++) {
        LTS_FOR_EDGES (edge, lts, nodes->states[node]) {
            if (is_acceptance(lts, nodes->states[node], edge)) {
                nodes->acceptance_count++;
            } else if (nodes->numbers[edge->target] == UNNUMBERED) {
                nodes->numbers[edge->target] = nodes->count;
                nodes->states[nodes->count++] = edge->target;
            }
        }
    }
}

/* The same machine, in which each acceptance has a state of its own. */
static struct lts *renumber(const struct lts *lts, const struct nodes *nodes, struct noded_leaf *leaf,
                            struct budget *budget)
{
    leaf->unchosen = UINT32_C(1) << g_bit_storage(MAX(nodes->count - 1, nodes->acceptance_count));
    leaf->first = budget_allocate(budget, (size_t)nodes->count + 1, sizeof *leaf->first);
    leaf->node_of = budget_allocate(budget, (size_t)nodes->acceptance_count + 1, sizeof *leaf->node_of);
    if (leaf->first == NULL || leaf->node_of == NULL)
        return NULL;
    struct lts_builder builder = {.budget = budget};
    uint32_t next = leaf->first[0] = 1;
    for (uint32_t node = 0; node < nodes->count; leaf->first[++node] = next) {
        LTS_FOR_EDGES (edge, lts, nodes->states[node]) {
            if (!is_acceptance(lts, nodes->states[node], edge)) {
                lts_builder_add(&builder, node, edge->event, nodes->numbers[edge->target]);
                continue;
            }
            lts_builder_add(&builder, node, EVENT_TAU, leaf->unchosen + next);
            LTS_FOR_EDGES (offered, lts, edge->target)
                lts_builder_add(&builder, leaf->unchosen + next, offered->event,
                                nodes->numbers[offered->target]);
            leaf->node_of[next++] = node;
        }
    }
    return lts_builder_finish(&builder, leaf->unchosen + next);
}

static void take_leaf(struct acceptances *acceptances, struct leaf *leaf, uint32_t index)
{
    uint32_t *room = budget_allocate(acceptances->budget, leaf->lts->state_count, 2 * sizeof *room);
    if (room == NULL)
        return;
    struct nodes nodes = {.states = room, .numbers = room + leaf->lts->state_count};
    find_nodes(leaf->lts, &nodes);
    if (nodes.acceptance_count > 0) {
        struct noded_leaf noded = {.index = index};
        struct lts *renumbered = renumber(leaf->lts, &nodes, &noded, acceptances->budget);
        g_array_append_val(acceptances->leaves, noded);
        if (renumbered != NULL) {
            lts_free(leaf->lts);
            leaf->lts = renumbered;
            leaf->pinned = true;
        }
    }
    budget_release(room);
}

struct acceptances *acceptances_new(struct network *network)
{
    struct acceptances *acceptances = g_new(struct acceptances, 1);
    *acceptances = (struct acceptances){.budget = network->budget,
                                        .leaves = g_array_new(FALSE, FALSE, sizeof(struct noded_leaf))};
    for (uint32_t i = 0; network->leaves->len > 1 && i < network->leaves->len; i++) {
        struct leaf *leaf = network_leaf(network, i);
        if (leaf->has_acceptances && !leaf->pinned)
            take_leaf(acceptances, leaf, i);
    }
    if (acceptances->leaves->len == 0 || !budget_is_open(network->budget))
        g_clear_pointer(&acceptances, acceptances_free);
    return acceptances;
}

void acceptances_free(struct acceptances *acceptances)
{
    if (acceptances == NULL)
        return;
    for (size_t i = 0; i < acceptances->leaves->len; i++) {
        budget_release(leaf_at(acceptances, i)->first);
        budget_release(leaf_at(acceptances, i)->node_of);
    }
    g_array_unref(acceptances->leaves);
    origin_free(acceptances->inner);
    g_free(acceptances->chosen_bits);
    g_free(acceptances);
}

static bool has_choices(const struct acceptances *acceptances, const uint64_t *state)
{
    uint64_t chosen = 0;
    for (size_t word = 0; word < acceptances->origin.machine.words; word++)
        chosen |= state[word] & acceptances->chosen_bits[word];
    return chosen != 0;
}

static void undo_choices(const struct acceptances *acceptances, uint64_t *state)
{
    for (size_t i = 0; i < acceptances->leaves->len; i++) {
        const struct noded_leaf *leaf = leaf_at(acceptances, i);
        uint32_t value = field_read(leaf->field, state);
        if (value > leaf->unchosen)
            field_write(leaf->field, state, leaf->node_of[value - leaf->unchosen]);
    }
}

struct acceptance_cursor {
    const struct acceptances *acceptances;
    const struct machine_operations *operations;
    struct machine_cursor *all, *taus;
    struct step_buffer buffer;
    /* Their targets are combinations in the making. */
    struct step_buffer stable, candidates;
};

/* Replaces `stable` by those of `candidates` that have no tau. */
static bool keep_stable(struct acceptance_cursor *cursor)
{
    const struct step_buffer *candidates = &cursor->candidates;
    cursor->stable.count = 0;
    for (size_t done = 0; done < candidates->count; done += BATCH_STATES) {
        const uint64_t *states = candidates->targets + done * candidates->words;
        size_t count = MIN(BATCH_STATES, candidates->count - done);
        struct steps steps;
        if ((done > 0 && !budget_is_open(candidates->budget)) ||
            !cursor->operations->expand(cursor->taus, states, count, &steps))
            return false;
        for (size_t i = 0; i < count; i++) {
            size_t tau = steps.first[i];
            while (tau < steps.first[i + 1] && steps.events[tau] != EVENT_TAU)
                tau++;
            if (tau == steps.first[i + 1] &&
                !step_buffer_add(&cursor->stable, EVENT_TAU, states + i * candidates->words))
                return false;
        }
    }
    return true;
}

static uint64_t *last_target(const struct step_buffer *buffer)
{
    return buffer->targets + (buffer->count - 1) * buffer->words;
}

/* Extends each of `stable` by every acceptance of the leaf's node. */
static bool choose_for(struct acceptance_cursor *cursor, const struct noded_leaf *leaf, uint32_t node)
{
    cursor->candidates.count = 0;
    for (size_t i = 0; i < cursor->stable.count; i++) {
        for (uint32_t choice = leaf->first[node]; choice < leaf->first[node + 1]; choice++) {
            if (!step_buffer_add(&cursor->candidates, EVENT_TAU,
                                 cursor->stable.targets + i * cursor->stable.words))
                return false;
            field_write(leaf->field, last_target(&cursor->candidates), leaf->unchosen + choice);
        }
    }
    return keep_stable(cursor);
}

/* For a state of nodes, some of which have acceptances. */
static bool add_combinations(struct acceptance_cursor *cursor, const uint64_t *state)
{
    const struct acceptances *acceptances = cursor->acceptances;
    cursor->candidates.count = 0;
    if (!step_buffer_add(&cursor->candidates, EVENT_TAU, state))
        return false;
    for (size_t i = 0; i < acceptances->leaves->len; i++) {
        const struct noded_leaf *leaf = leaf_at(acceptances, i);
        const uint32_t *first = leaf->first + field_read(leaf->field, state);
        if (first[1] > first[0])
            field_write(leaf->field, cursor->candidates.targets,
                        leaf->unchosen + (first[1] - first[0] == 1 ? first[0] : 0));
    }
    bool going = keep_stable(cursor);
    for (size_t i = 0; going && cursor->stable.count > 0 && i < acceptances->leaves->len; i++) {
        const struct noded_leaf *leaf = leaf_at(acceptances, i);
        uint32_t node = field_read(leaf->field, state);
        going = leaf->first[node + 1] - leaf->first[node] < 2 || choose_for(cursor, leaf, node);
    }
    for (size_t i = 0; going && i < cursor->stable.count; i++)
        going =
            step_buffer_add(&cursor->buffer, EVENT_TAU, cursor->stable.targets + i * cursor->stable.words);
    return going;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct acceptance_cursor *cursor = (struct acceptance_cursor *)opaque;
    const struct acceptances *acceptances = cursor->acceptances;
    struct step_buffer *buffer = &cursor->buffer;
    struct steps all;
    if (!cursor->operations->expand(cursor->all, states, count, &all) || !step_buffer_start(buffer, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *state = states + i * buffer->words;
        bool is_combination = has_choices(acceptances, state), may_choose = false;
        for (size_t k = all.first[i]; k < all.first[i + 1]; k++) {
            const uint64_t *target = all.targets + k * buffer->words;
            bool chooses = !is_combination && has_choices(acceptances, target);
            may_choose |= chooses;
            if (!chooses && !step_buffer_add(buffer, all.events[k], target))
                return false;
            if (is_combination)
                undo_choices(acceptances, last_target(buffer));
        }
        if (may_choose && !acceptances->ignores_refusals && !add_combinations(cursor, state))
            return false;
        buffer->first[i + 1] = buffer->count;
    }
    *steps = step_buffer_steps(buffer);
    return true;
}

/* A node has all the steps of its acceptances, so the choices are left out, but for those that end the path.
 */
static bool concretise(struct origin *origin, const struct path *path, struct concrete_run *concrete)
{
    const struct acceptances *acceptances = (struct acceptances *)origin;
    size_t words = origin->machine.words, bytes = words * sizeof(uint64_t), length = 0,
           most = path->length + acceptances->leaves->len + 1;
    g_autofree uint64_t *states = memcpy(g_malloc_n(most, bytes), path->states, bytes);
    g_autofree event_id *events = g_new(event_id, most);
    g_autofree size_t *ends = g_new0(size_t, path->length + 1);
    for (size_t i = 1; i <= path->length; ends[i++] = length) {
        if (has_choices(acceptances, path->states + i * words))
            continue;
        events[length++] = path->events[i - 1];
        memcpy(states + length * words, path->states + i * words, bytes);
    }
    for (size_t i = 0; path->loop_start == path->length && i < acceptances->leaves->len; i++) {
        const struct noded_leaf *leaf = leaf_at(acceptances, i);
        uint32_t value = field_read(leaf->field, path->states + path->length * words);
        if (value < leaf->unchosen)
            continue;
        events[length++] = EVENT_TAU;
        field_write(leaf->field, memcpy(states + length * words, states + (length - 1) * words, bytes),
                    value);
        ends[path->length] = length;
    }
    struct lifted lifted = {
        .path = {states, events, length, ends[path->loop_start]}, .period = 1, .ends = ends};
    return lifted_concretise(path, &lifted, acceptances->inner, concrete);
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    const struct acceptances *acceptances = (struct acceptances *)machine;
    struct origin *inner = acceptances->inner;
    struct step_buffer empty = {.budget = acceptances->budget, .words = machine->words};
    struct acceptance_cursor *cursor = g_new(struct acceptance_cursor, 1);
    *cursor = (struct acceptance_cursor){.acceptances = acceptances,
                                         .operations = inner->machine.operations,
                                         .all = inner->machine.operations->open(&inner->machine),
                                         .taus = inner->open_for_taus(inner),
                                         .buffer = empty,
                                         .stable = empty,
                                         .candidates = empty};
    return (struct machine_cursor *)cursor;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct acceptance_cursor *cursor = (struct acceptance_cursor *)opaque;
    cursor->operations->close(cursor->all);
    cursor->operations->close(cursor->taus);
    step_buffer_clear(&cursor->buffer);
    step_buffer_clear(&cursor->stable);
    step_buffer_clear(&cursor->candidates);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    acceptances_free((struct acceptances *)machine);
}

struct origin *acceptances_machine(struct acceptances *acceptances, struct origin *inner,
                                   bool ignores_refusals)
{
    static const struct machine_operations operations = {.open = open_cursor,
                                                         .expand = expand,
                                                         .close = close_cursor,
                                                         .explain = origin_explain,
                                                         .free = free_machine};
    if (inner == NULL) {
        acceptances_free(acceptances);
        return NULL;
    }
    acceptances->origin = (struct origin){.machine = inner->machine, .concretise = concretise};
    acceptances->origin.machine.operations = &operations;
    acceptances->inner = inner;
    acceptances->ignores_refusals = ignores_refusals;
    acceptances->chosen_bits = g_new0(uint64_t, inner->machine.words);
    for (size_t i = 0; i < acceptances->leaves->len; i++) {
        struct noded_leaf *leaf = leaf_at(acceptances, i);
        leaf->field = network_layout(inner)->fields[leaf->index];
        field_write(leaf->field, acceptances->chosen_bits, leaf->unchosen);
    }
    return &acceptances->origin;
}
