#include "refine/compose/walk.h"

#include <string.h>

#include "refine/compose/product.h"

/* Passes over a group: how many favour urgent elements, and how many are made at most. */
enum { DIRECT_PASSES = 256, AWAIT_PASSES = 100000, SETTLE_PASSES = 256 };
enum { STUCK_STEPS_PER_ELEMENT = 16, LOOP_PASSES = 2048, MOST_FOLLOWED_TAUS = 64 };

struct walk *walk_new(const struct topology *topology)
{
    guint count = topology->elements->len;
    struct walk *walk = g_new(struct walk, 1);
    *walk = (struct walk){.topology = topology,
                          .automata = g_new(struct automaton *, count + 1),
                          .states = g_new0(uint32_t, count + 1),
                          .steps = g_array_new(FALSE, FALSE, sizeof(struct walk_step)),
                          .moves = g_array_new(FALSE, FALSE, sizeof(struct walk_move)),
                          .loop_start = COUNTEREXAMPLE_NO_LOOP};
    for (guint i = 0; i < count; i++)
        walk->automata[i] = element_automaton(topology_element(topology, i), 0);
    return walk;
}

void walk_free(struct walk *walk)
{
    if (walk == NULL)
        return;
    g_array_unref(walk->steps);
    g_array_unref(walk->moves);
    g_free(walk->automata);
    g_free(walk->states);
    g_free(walk);
}

static void apply(struct walk *walk, const struct walk_move *moves, size_t count)
{
    for (size_t i = 0; i < count; i++)
        walk->states[moves[i].element] = moves[i].target;
}

void walk_add_step(struct walk *walk, event_id event, const struct walk_move *moves, size_t count)
{
    g_array_append_val(walk->steps, ((struct walk_step){event, walk->moves->len}));
    g_array_append_vals(walk->moves, moves, count);
    apply(walk, moves, count);
}

static uint32_t first_move(const struct walk *walk, size_t step)
{
    return step < walk->steps->len ? g_array_index(walk->steps, struct walk_step, step).first_move
                                   : walk->moves->len;
}

void walk_truncate(struct walk *walk, size_t length)
{
    g_array_set_size(walk->moves, first_move(walk, length));
    g_array_set_size(walk->steps, length);
    memset(walk->states, 0, walk->topology->elements->len * sizeof *walk->states);
    apply(walk, (const struct walk_move *)walk->moves->data, walk->moves->len);
}

struct edges walk_edges(const struct walk *walk, uint32_t element)
{
    static const struct lts_edge none;
    struct edges edges;
    return automaton_edges(walk->automata[element], walk->states[element], &edges) ? edges
                                                                                   : (struct edges){&none, 0};
}

bool walk_is_intact(const struct walk *walk)
{
    struct edges edges;
    for (guint i = 0; i < walk->topology->elements->len; i++) {
        if (!automaton_edges(walk->automata[i], walk->states[i], &edges))
            return false;
    }
    return true;
}

static struct edges offered(const struct walk *walk, uint32_t element, event_id event)
{
    return edges_with(walk_edges(walk, element), event);
}

uint32_t walk_refuser(const struct walk *walk, event_id event)
{
    struct holders holders = sharing_holders(&walk->topology->sharing, event);
    for (uint32_t i = 0; i < holders.count; i++) {
        if (offered(walk, holders.items[i], event).count == 0)
            return holders.items[i];
    }
    return UINT32_MAX;
}

static struct walk_move first_move_on(const struct walk *walk, uint32_t element, event_id event)
{
    return (struct walk_move){element,
                              automaton_target(walk->automata[element], offered(walk, element, event).items)};
}

static bool get_ready(struct walk *walk, uint32_t element, event_id event)
{
    for (unsigned taus = 0; offered(walk, element, event).count == 0; taus++) {
        if (taus == MOST_FOLLOWED_TAUS || offered(walk, element, EVENT_TAU).count == 0)
            return false;
        struct walk_move move = first_move_on(walk, element, EVENT_TAU);
        if (move.target == EXPANSION_FAILED)
            return false;
        walk_add_step(walk, EVENT_TAU, &move, 1);
    }
    return true;
}

bool walk_follow(struct walk *walk, event_id event)
{
    struct holders holders = event == EVENT_TOCK ? (struct holders){NULL, walk->topology->elements->len}
                                                 : sharing_holders(&walk->topology->sharing, event);
    g_autofree struct walk_move *moves = g_new(struct walk_move, holders.count + 1);
    for (uint32_t i = 0; i < holders.count; i++) {
        uint32_t element = holders.items != NULL ? holders.items[i] : i;
        if (!get_ready(walk, element, event))
            return false;
        moves[i] = first_move_on(walk, element, event);
        if (moves[i].target == EXPANSION_FAILED)
            return false;
    }
    if (holders.count > 0)
        walk_add_step(walk, event, moves, holders.count);
    return holders.count > 0;
}

/* Knuth's linear congruential generator: GRand is too slow to seed once for every tock. */
static uint32_t pick(uint64_t *chance, uint32_t count)
{
    *chance = *chance * 6364136223846793005U + 1442695040888963407U;
    return (*chance >> 33) % count;
}

static void add_move(const struct walk *walk, uint32_t element, event_id event, uint64_t *chance,
                     GArray *moves)
{
    struct edges edges = offered(walk, element, event);
    uint32_t target = automaton_target(walk->automata[element], &edges.items[pick(chance, edges.count)]);
    g_array_append_val(moves, ((struct walk_move){element, target}));
}

/* Makes some step other than tock in which the element takes part, if there is one. */
static bool move_element(struct walk *walk, uint32_t element, uint64_t *chance)
{
    struct edges edges = walk_edges(walk, element);
    for (uint32_t i = 0, start = edges.count == 0 ? 0 : pick(chance, edges.count); i < edges.count; i++) {
        event_id event = edges.items[(start + i) % edges.count].event;
        if (event == EVENT_TOCK || event == EVENT_ENDED || walk_refuser(walk, event) != UINT32_MAX)
            continue;
        struct holders holders = event == EVENT_TAU ? (struct holders){&element, 1}
                                                    : sharing_holders(&walk->topology->sharing, event);
        g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
        for (uint32_t k = 0; k < holders.count; k++)
            add_move(walk, holders.items[k], event, chance, moves);
        walk_add_step(walk, event, (const struct walk_move *)moves->data, moves->len);
        return true;
    }
    return false;
}

static uint32_t index_in(const GPtrArray *scope, guint place)
{
    return ((const struct element *)scope->pdata[place])->index;
}

static bool is_urgent(const struct walk *walk, uint32_t element)
{
    return offered(walk, element, EVENT_TOCK).count == 0;
}

/* Lets each element of the scope, or each urgent one, make a step. Returns whether any did. */
static bool move_each(struct walk *walk, const GPtrArray *scope, bool urgent_only, uint64_t *chance)
{
    bool moved = false;
    for (guint i = 0; i < scope->len; i++) {
        if (!urgent_only || is_urgent(walk, index_in(scope, i)))
            moved |= move_element(walk, index_in(scope, i), chance);
    }
    return moved;
}

/* One step of any element, so that in the long run every sequence of steps is tried. */
static bool move_any(struct walk *walk, const GPtrArray *scope, uint64_t *chance)
{
    for (guint i = 0, start = pick(chance, scope->len); i < scope->len; i++) {
        if (move_element(walk, index_in(scope, (start + i) % scope->len), chance))
            return true;
    }
    return false;
}

static bool await_group(struct walk *walk, const GPtrArray *group, uint64_t *chance, GArray *tocks)
{
    for (unsigned pass = 0; pass < AWAIT_PASSES; pass++) {
        guint ready = 0;
        while (ready < group->len && !is_urgent(walk, index_in(group, ready)))
            ready++;
        if (ready == group->len) {
            for (guint i = 0; i < group->len; i++)
                add_move(walk, index_in(group, i), EVENT_TOCK, chance, tocks);
            return true;
        }
        if (!(pass < DIRECT_PASSES && move_each(walk, group, true, chance)) && !move_any(walk, group, chance))
            return false;
    }
    return false;
}

bool walk_await_tock(struct walk *walk, const bool *busy, GArray *tocks)
{
    const GPtrArray *groups = walk->topology->groups;
    for (guint i = 0; i < groups->len; i++) {
        uint64_t chance = 0;
        if ((busy == NULL || !busy[i]) && !await_group(walk, groups->pdata[i], &chance, tocks))
            return false;
    }
    return true;
}

bool walk_settle(struct walk *walk, bool urgent_only)
{
    size_t length = walk->steps->len;
    uint64_t chance = 0;
    for (unsigned pass = 0; pass < SETTLE_PASSES; pass++) {
        if (!move_each(walk, walk->topology->elements, urgent_only, &chance))
            return true;
    }
    walk_truncate(walk, length);
    return false;
}

bool walk_close_loop(struct walk *walk)
{
    const GPtrArray *elements = walk->topology->elements;
    /* From the states of the elements to how many steps the walk had there. */
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    size_t length = walk->steps->len;
    uint64_t chance = 0;
    for (unsigned pass = 0; pass < LOOP_PASSES; pass++) {
        g_autoptr(GBytes) states = g_bytes_new(walk->states, elements->len * sizeof *walk->states);
        void *earlier = NULL;
        if (g_hash_table_lookup_extended(seen, states, NULL, &earlier)) {
            walk->loop_start = GPOINTER_TO_SIZE(earlier);
            return true;
        }
        g_hash_table_insert(seen, g_bytes_ref(states), GSIZE_TO_POINTER(walk->steps->len));
        if (!move_each(walk, elements, true, &chance))
            break;
    }
    walk_truncate(walk, length);
    return false;
}

bool walk_wander(struct walk *walk, size_t length, uint32_t seed)
{
    const GPtrArray *elements = walk->topology->elements;
    g_autoptr(GArray) tocks = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
    uint64_t chance = seed;
    for (size_t end = walk->steps->len + length; walk->steps->len < end && elements->len > 0;) {
        for (uint32_t tries = pick(&chance, elements->len + 1); tries > 0; tries--)
            move_element(walk, pick(&chance, elements->len), &chance);
        size_t enough = walk->steps->len + STUCK_STEPS_PER_ELEMENT * elements->len;
        if (!await_group(walk, elements, &chance, g_array_set_size(tocks, 0))) {
            walk_truncate(walk, MIN(enough, walk->steps->len));
            return false;
        }
        walk_add_step(walk, EVENT_TOCK, (const struct walk_move *)tocks->data, tocks->len);
    }
    return true;
}

bool walk_is_timelocked(const struct walk *walk, size_t state_limit, struct budget *budget)
{
    guint count = walk->topology->elements->len;
    if (!walk_is_intact(walk))
        return false;
    g_autofree struct part *parts = g_new(struct part, count);
    g_autofree struct part **addresses = g_new(struct part *, count);
    for (guint i = 0; i < count; i++) {
        parts[i] = (struct part){.automaton = walk->automata[i],
                                 .alphabet = topology_element(walk->topology, i)->alphabet};
        addresses[i] = &parts[i];
    }
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    struct product_options options = {ORDERS_FOR_TRACES, .forbidden = tock, .state_limit = state_limit,
                                      .start = walk->states};
    struct product *product = product_explore(addresses, count, &options, budget);
    bool locked = product->graph.outcome == GRAPH_COMPLETE;
    product_free(product);
    return locked;
}

/* One element's share of a walk, and how much of it has been copied. */
struct strand {
    GArray *path, *run;
    size_t *index_in_run;
    size_t moves_done, steps_done;
};

static bool explain_strands(const struct walk *walk, struct strand *strands)
{
    for (size_t step = 0; step < walk->steps->len; step++) {
        for (uint32_t k = first_move(walk, step); k < first_move(walk, step + 1); k++) {
            struct walk_move move = g_array_index(walk->moves, struct walk_move, k);
            struct lts_edge edge = {g_array_index(walk->steps, struct walk_step, step).event, move.target};
            g_array_append_val(strands[move.element].path, edge);
        }
    }
    for (guint i = 0; i < walk->topology->elements->len; i++) {
        struct strand *strand = &strands[i];
        strand->index_in_run = g_new(size_t, strand->path->len + 1);
        if (!automaton_explain(walk->automata[i], (const struct lts_edge *)strand->path->data,
                               strand->path->len, strand->run, strand->index_in_run))
            return false;
    }
    return true;
}

/* Copies the taus of the moves that are done, up to a visible event. */
static void copy_taus(struct strand *strand, uint32_t element, GArray *run, GArray *movers)
{
    for (; strand->steps_done < strand->index_in_run[strand->moves_done]; strand->steps_done++) {
        struct run_step step = g_array_index(strand->run, struct run_step, strand->steps_done);
        if (step.event != EVENT_TAU)
            return;
        g_array_append_val(run, step);
        g_array_append_val(movers, element);
    }
}

static void weave(const struct walk *walk, struct strand *strands, struct counterexample *result,
                  GArray *movers)
{
    const struct walk_move *moves = (const struct walk_move *)walk->moves->data;
    for (guint i = 0; i < walk->topology->elements->len; i++)
        copy_taus(&strands[i], i, result->run, movers);
    for (size_t step = 0; step < walk->steps->len; step++) {
        uint32_t first = first_move(walk, step), end = first_move(walk, step + 1);
        event_id event = g_array_index(walk->steps, struct walk_step, step).event;
        if (step == walk->loop_start)
            result->loop_start = result->run->len;
        for (uint32_t k = first; k < end; k++) {
            strands[moves[k].element].moves_done++;
            copy_taus(&strands[moves[k].element], moves[k].element, result->run, movers);
        }
        if (event == EVENT_TAU)
            continue;
        g_array_append_val(result->run, ((struct run_step){event, event}));
        g_array_append_val(movers, (uint32_t){0});
        for (uint32_t k = first; k < end; k++) {
            strands[moves[k].element].steps_done++;
            copy_taus(&strands[moves[k].element], moves[k].element, result->run, movers);
        }
    }
}

struct counterexample *walk_explain(const struct walk *walk, enum counterexample_kind kind, GArray **movers)
{
    guint count = walk->topology->elements->len;
    g_autofree struct strand *strands = g_new0(struct strand, count + 1);
    for (guint i = 0; i < count; i++) {
        strands[i].path = g_array_new(FALSE, FALSE, sizeof(struct lts_edge));
        strands[i].run = g_array_new(FALSE, FALSE, sizeof(struct run_step));
    }
    struct counterexample *result = NULL;
    if (explain_strands(walk, strands)) {
        result = counterexample_new(kind);
        *movers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        weave(walk, strands, result, *movers);
    }
    for (guint i = 0; i < count; i++) {
        g_array_unref(strands[i].path);
        g_array_unref(strands[i].run);
        g_free(strands[i].index_in_run);
    }
    return result;
}
