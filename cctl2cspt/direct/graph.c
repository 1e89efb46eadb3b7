#include "cctl2cspt/direct/graph.h"

#include <string.h>

enum { KIND_STATE, KIND_TERMINATED, FIRST_EVENT_KIND };
enum { BATCH = 256, MAXIMUM_NODES = INT32_MAX - 1 };

/* Events of one kind are covered by the same atoms. */
struct effect {
    uint32_t kind;
    bool sets_fluents;
};

static struct effect *effect_of(struct graph *graph, event_id event)
{
    if (event >= graph->effects->len)
        g_array_set_size(graph->effects, event + 1);
    return &g_array_index(graph->effects, struct effect, event);
}

static void split_kinds(struct graph *graph, const struct event_set *events)
{
    g_autoptr(GHashTable) parts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i] == EVENT_TOCK)
            continue;
        struct effect *effect = effect_of(graph, events->items[i]);
        uint32_t kind = GPOINTER_TO_UINT(g_hash_table_lookup(parts, GUINT_TO_POINTER(effect->kind)));
        if (kind == 0) {
            kind = graph->kind_events->len;
            g_array_append_val(graph->kind_events, events->items[i]);
            g_hash_table_insert(parts, GUINT_TO_POINTER(effect->kind), GUINT_TO_POINTER(kind));
        }
        effect->kind = kind;
    }
}

static void note_atoms(struct graph *graph, const struct formula *formula)
{
    if (formula == NULL)
        return;
    if (formula->kind == FORMULA_EVENTS)
        split_kinds(graph, formula->events);
    if (formula->kind == FORMULA_FLUENT) {
        g_autofree struct event_set *events = formula_events(formula);
        for (size_t i = 0; i < events->count; i++)
            effect_of(graph, events->items[i])->sets_fluents = true;
    }
    note_atoms(graph, formula->left);
    note_atoms(graph, formula->right);
}

static void lay_out_keys(struct graph *graph)
{
    /* A kind that has been split may have lost the event that it was made for. */
    for (event_id event = 0; event < graph->effects->len; event++)
        if (effect_of(graph, event)->kind != KIND_STATE)
            g_array_index(graph->kind_events, event_id, effect_of(graph, event)->kind) = event;
    effect_of(graph, EVENT_TICK)->kind = KIND_TERMINATED;
    size_t start = graph->machine->bits + graph->fluents.distinct->len,
           bits = g_bit_storage(graph->kind_events->len - 1);
    if (start % 64 + bits > 64)
        start += 64 - start % 64;
    graph->kind_word = start / 64;
    graph->kind_shift = start % 64;
    graph->kind_mask = ((UINT64_C(1) << bits) - 1) << graph->kind_shift;
    graph->words = MAX(graph->machine->words, graph->kind_word + 1);
}

static const uint64_t *key_of(const struct graph *graph, uint32_t node)
{
    return numbering_key(graph->keys, node, NULL);
}

static uint32_t kind_of(const struct graph *graph, uint32_t node)
{
    return (key_of(graph, node)[graph->kind_word] & graph->kind_mask) >> graph->kind_shift;
}

static bool fail(struct graph *graph)
{
    graph->failed = true;
    return false;
}

static bool reserve_edges(struct graph *graph, size_t more)
{
    if (graph->edge_count + more >= UINT32_MAX || graph->count + 2 * more >= MAXIMUM_NODES)
        budget_end(graph->budget, BUDGET_OUT_OF_MEMORY);
    return budget_is_open(graph->budget) &&
           budget_reserve(graph->budget, &graph->edges, graph->edge_count + more, sizeof *graph->edges);
}

static void close_with_edge(struct graph *graph, uint32_t node, event_id event, uint32_t target)
{
    graph->edges[graph->edge_count++] = (struct lts_edge){event, target};
    graph->ranges[node] = (struct edge_range){graph->edge_count - 1, graph->edge_count};
}

/* Takes in the keys that have just been numbered. Only the machine's own states are left open. */
static bool admit_new_nodes(struct graph *graph)
{
    size_t fresh = numbering_count(graph->keys) - graph->count;
    size_t most = graph->count + 2 * fresh;
    if (!reserve_edges(graph, fresh + 1) ||
        !budget_reserve(graph->budget, &graph->ranges, most, sizeof *graph->ranges) ||
        !budget_reserve(graph->budget, &graph->queue, most + 1, sizeof *graph->queue) ||
        !budget_reserve(graph->budget, &graph->is_queued, most / 64 + 1, sizeof *graph->is_queued))
        return false;
    for (; graph->count < numbering_count(graph->keys); graph->count++) {
        uint32_t node = graph->count, kind = kind_of(graph, node);
        if (node % 64 == 0)
            graph->is_queued[node / 64] = 0;
        graph->reached.states += kind < FIRST_EVENT_KIND;
        if (kind == KIND_STATE) {
            graph->ranges[node] = (struct edge_range){0};
            graph->open_count++;
        } else if (kind == KIND_TERMINATED) {
            close_with_edge(graph, node, graph->timed ? EVENT_TOCK : EDGE_STAY, node);
        } else {
            memcpy(graph->batch, key_of(graph, node), graph->words * sizeof *graph->batch);
            graph->batch[graph->kind_word] &= ~graph->kind_mask;
            uint32_t state = numbering_add(graph->keys, graph->batch, graph->words * sizeof *graph->batch);
            if (state == NUMBERING_NONE)
                return false;
            close_with_edge(graph, node, EDGE_SETTLE, state);
        }
    }
    return true;
}

/* Without a branch, which could not be predicted. */
static void enqueue(struct graph *graph, uint32_t node)
{
    graph->queue[graph->queued] = node;
    graph->queued += !bit_get(graph->is_queued, node);
    bit_put(graph->is_queued, node, true);
}

static bool add_initial_node(struct graph *graph, const struct decide_options *options)
{
    graph->batch = budget_allocate(graph->budget, (size_t)BATCH * graph->words, sizeof *graph->batch);
    if (graph->batch == NULL)
        return false;
    memcpy(graph->batch, graph->machine->initial, graph->machine->words * sizeof *graph->batch);
    fluents_start(&graph->fluents, graph->batch, graph->machine->bits);
    for (size_t i = 0; i < options->history_length; i++)
        fluents_step(&graph->fluents, graph->batch, graph->machine->bits, options->history[i]);
    return numbering_add(graph->keys, graph->batch, graph->words * sizeof *graph->batch) == 0 &&
           admit_new_nodes(graph);
}

struct graph *graph_of_machine(struct machine *machine, const struct formula *const *formulas,
                               size_t formula_count, const struct decide_options *options,
                               struct budget *budget)
{
    struct graph *graph = g_new(struct graph, 1);
    *graph = (struct graph){
        .machine = machine,
        .budget = budget,
        .timed = options->timed,
        .cursor = machine->operations->open(machine),
        .effects = g_array_new(false, true, sizeof(struct effect)),
        .kind_events = g_array_set_size(g_array_new(false, true, sizeof(event_id)), FIRST_EVENT_KIND),
    };
    fluents_init(&graph->fluents);
    for (size_t i = 0; i < formula_count; i++) {
        fluents_add(&graph->fluents, formulas[i]);
        note_atoms(graph, formulas[i]);
    }
    lay_out_keys(graph);
    graph->keys = numbering_new(graph->words * sizeof(uint64_t), budget);
    graph->failed = graph->cursor == NULL || !add_initial_node(graph, options);
    if (!graph->failed)
        enqueue(graph, 0);
    return graph;
}

static void forget_reverse(struct graph *graph)
{
    g_clear_pointer(&graph->first_entering, budget_release);
    g_clear_pointer(&graph->entering, budget_release);
}

void graph_free(struct graph *graph)
{
    if (graph->cursor != NULL)
        graph->machine->operations->close(graph->cursor);
    forget_reverse(graph);
    budget_release(graph->ranges);
    budget_release(graph->edges);
    budget_release(graph->batch);
    budget_release(graph->numbers);
    budget_release(graph->queue);
    budget_release(graph->is_queued);
    numbering_free(graph->keys);
    fluents_clear(&graph->fluents);
    g_array_unref(graph->effects);
    g_array_unref(graph->kind_events);
    g_free(graph);
}

/* The bits of a key's word that belong to the machine. */
static uint64_t machine_mask(const struct graph *graph, size_t word)
{
    size_t bits = graph->machine->bits;
    return word < bits / 64 ? UINT64_MAX : word == bits / 64 ? (UINT64_C(1) << bits % 64) - 1 : 0;
}

void graph_state(const struct graph *graph, uint32_t node, uint64_t *state)
{
    const uint64_t *key = key_of(graph, node);
    for (size_t word = 0; word < graph->machine->words; word++)
        state[word] = key[word] & machine_mask(graph, word);
}

/* Writes the keys of the targets of one node's steps into the batch. */
static void write_targets(struct graph *graph, uint32_t node, const struct steps *steps, uint32_t first,
                          uint32_t end)
{
    const size_t words = graph->words, machine_words = graph->machine->words, known = graph->effects->len;
    const struct effect *effects = (const struct effect *)graph->effects->data;
    const uint64_t *source = key_of(graph, node);
    uint64_t *keys = graph->batch;
    for (size_t word = 0; word < words; word++) {
        uint64_t fluents = source[word] & ~machine_mask(graph, word);
        for (size_t step = first; step < end; step++)
            keys[step * words + word] =
                fluents | (word < machine_words ? steps->targets[step * machine_words + word] : 0);
    }
    for (size_t step = first; step < end; step++) {
        event_id event = steps->events[step];
        if (event >= known || event == EVENT_TAU)
            continue;
        keys[step * words + graph->kind_word] |= (uint64_t)effects[event].kind << graph->kind_shift;
        if (effects[event].sets_fluents)
            fluents_step(&graph->fluents, keys + step * words, graph->machine->bits, event);
    }
}

static void close_nodes(struct graph *graph, const uint32_t *nodes, size_t count, const struct steps *steps)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t first = graph->edge_count;
        for (uint32_t step = steps->first[i]; step < steps->first[i + 1]; step++)
            graph->edges[graph->edge_count++] = (struct lts_edge){steps->events[step], graph->numbers[step]};
        graph->reached.transitions += graph->edge_count - first;
        if (first < graph->edge_count)
            graph->ranges[nodes[i]] = (struct edge_range){first, graph->edge_count};
        else if (!graph->dead_ends_are_open)
            close_with_edge(graph, nodes[i], EDGE_STAY, nodes[i]);
        graph->open_count -= !graph_is_open(graph, nodes[i]);
    }
}

static bool expand_nodes(struct graph *graph, const uint32_t *nodes, size_t count)
{
    forget_reverse(graph);
    for (size_t i = 0; i < count; i++)
        graph_state(graph, nodes[i], graph->batch + i * graph->machine->words);
    struct steps steps;
    if (!graph->machine->operations->expand(graph->cursor, graph->batch, count, &steps))
        return fail(graph);
    size_t first = steps.first[0], end = steps.first[count];
    if (!reserve_edges(graph, end + count) ||
        !budget_reserve(graph->budget, &graph->batch, end * graph->words, sizeof *graph->batch) ||
        !budget_reserve(graph->budget, &graph->numbers, end + 1, sizeof *graph->numbers))
        return fail(graph);
    for (size_t i = 0; i < count; i++)
        write_targets(graph, nodes[i], &steps, steps.first[i], steps.first[i + 1]);
    if (!numbering_add_all(graph->keys, graph->batch + first * graph->words, end - first,
                           graph->numbers + first))
        return fail(graph);
    close_nodes(graph, nodes, count, &steps);
    return admit_new_nodes(graph) || fail(graph);
}

bool graph_expand(struct graph *graph, uint32_t node)
{
    return !graph->failed && (!graph_is_open(graph, node) || expand_nodes(graph, &node, 1));
}

bool graph_grow(struct graph *graph, size_t count)
{
    while (!graph->failed && graph->count < count && graph_can_grow(graph)) {
        uint32_t nodes[BATCH], taken = 0;
        uint32_t end = MIN(graph->queued, graph->scanned + MIN(BATCH, (count - graph->count) / 8 + 1));
        for (uint32_t i = graph->scanned; i < end; i++)
            if (graph_is_open(graph, graph->queue[i]))
                nodes[taken++] = graph->queue[i];
        if (taken > 0 && !expand_nodes(graph, nodes, taken))
            break;
        for (; graph->scanned < end; graph->scanned++)
            FOR_LEAVING (edge, graph, graph->queue[graph->scanned])
                enqueue(graph, edge->target);
    }
    return !graph->failed;
}

bool graph_reverse(struct graph *graph)
{
    if (graph->entering != NULL || graph->failed)
        return !graph->failed;
    uint32_t *first = graph->first_entering = budget_allocate(graph->budget, graph->count + 2, sizeof *first);
    if (first == NULL || (graph->entering = budget_allocate(graph->budget, graph->edge_count,
                                                            sizeof *graph->entering)) == NULL)
        return fail(graph);
    for (size_t i = 0; i < graph->edge_count; i++)
        first[graph->edges[i].target + 2]++;
    for (uint32_t node = 0; node < graph->count; node++)
        first[node + 2] += first[node + 1];
    for (uint32_t node = 0; node < graph->count; node++)
        FOR_LEAVING (edge, graph, node)
            graph->entering[first[edge->target + 1]++] = (struct lts_edge){edge->event, node};
    return true;
}

bool graph_has_terminated(const struct graph *graph, uint32_t node)
{
    return kind_of(graph, node) == KIND_TERMINATED;
}

bool graph_holds(const struct graph *graph, uint32_t node, const struct formula *propositional)
{
    return fluents_evaluate(&graph->fluents, key_of(graph, node), graph->machine->bits,
                            g_array_index(graph->kind_events, event_id, kind_of(graph, node)), propositional);
}

struct nodes *graph_nodes_of_atom(const struct graph *graph, const struct formula *atom)
{
    struct nodes *nodes = nodes_new(graph->count, false);
    const uint64_t *key = key_of(graph, 0);
    size_t bit =
        atom->kind == FORMULA_FLUENT ? graph->machine->bits + fluents_index(&graph->fluents, atom) : 0;
    for (uint32_t node = 0; node < graph->count; node++, key += graph->words) {
        uint32_t kind = (key[graph->kind_word] & graph->kind_mask) >> graph->kind_shift;
        if (atom->kind == FORMULA_FLUENT
                ? bit_get(key, bit)
                : kind >= FIRST_EVENT_KIND &&
                      event_set_has(atom->events, g_array_index(graph->kind_events, event_id, kind)))
            nodes_put(nodes, node, true);
    }
    return nodes;
}

struct nodes *graph_open_nodes(const struct graph *graph)
{
    struct nodes *nodes = nodes_new(graph->count, false);
    for (uint32_t node = 0; node < graph->count && graph->open_count > 0; node++)
        if (graph_is_open(graph, node))
            nodes_put(nodes, node, true);
    return nodes;
}
