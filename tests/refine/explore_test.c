/* Explicit graphs and the algorithms on them, each against a naive second route. */
#include <string.h>

#include "cspt/base/scc.h"
#include "cspt/machine/reachability.h"
#include "refine/compose/compose.h"
#include "refine/compose/topology.h"
#include "tests/support/suite.h"

enum { MOST_STATES = 12, FIRST = EVENT_FIRST_DECLARED };

static struct lts *random_lts(GRand *random, struct budget *budget)
{
    static const event_id events[] = {EVENT_TAU, EVENT_TOCK, EVENT_TOCK, FIRST, FIRST + 1, FIRST + 2};
    int count = g_rand_int_range(random, 1, MOST_STATES + 1);
    struct lts_builder builder = {.budget = budget};
    for (int i = g_rand_int_range(random, 0, 4 * count); i > 0; i--) {
        int source = g_rand_int_range(random, 0, count),
            event = g_rand_int_range(random, 0, G_N_ELEMENTS(events));
        lts_builder_add(&builder, source, events[event], g_rand_int_range(random, 0, count));
    }
    return lts_builder_finish(&builder, count);
}

/* Warshall's algorithm, along the events in `through` if that is given. */
static void find_reach(const struct lts *lts, const struct event_set *through, bool reach[][MOST_STATES])
{
    memset(reach, false, MOST_STATES * sizeof *reach);
    for (uint32_t state = 0; state < lts->state_count; state++) {
        reach[state][state] = true;
        LTS_FOR_EDGES (edge, lts, state)
            reach[state][edge->target] |= through == NULL || event_set_has(through, edge->event);
    }
    for (uint32_t via = 0; via < lts->state_count; via++)
        for (uint32_t from = 0; from < lts->state_count; from++)
            for (uint32_t to = 0; to < lts->state_count; to++)
                reach[from][to] |= reach[from][via] && reach[via][to];
}

static uint32_t next_target(const void *graph, uint32_t state, uint32_t *position)
{
    struct edges edges = edges_of(graph, state);
    return *position < edges.count ? edges.items[(*position)++].target : SCC_NONE;
}

static void check_components(guint32 seed, const struct lts *lts)
{
    bool reach[MOST_STATES][MOST_STATES];
    uint32_t component[MOST_STATES], order[MOST_STATES], stack[MOST_STATES],
        spare[SCC_SPARE_WORDS * MOST_STATES];
    find_reach(lts, NULL, reach);
    scc_find(&(struct scc_search){next_target, lts, lts->state_count, component, order, stack, spare, 0});
    bool right = true;
    for (uint32_t from = 0; from < lts->state_count; from++)
        for (uint32_t to = 0; to < lts->state_count; to++)
            right &= (component[from] == component[to]) == (reach[from][to] && reach[to][from]) &&
                     (!reach[from][to] || component[to] <= component[from]) &&
                     component[order[component[to]]] == component[to];
    EXPECT(right, "seed %u: the components are wrong", seed);
}

static void check_closure(guint32 seed, GRand *random, const struct lts *lts, struct budget *budget)
{
    bool reach[MOST_STATES][MOST_STATES], given[MOST_STATES] = {0}, flags[MOST_STATES] = {0};
    g_autofree struct event_set *through =
        seed % 2 ? event_set_new((event_id[]){EVENT_TAU, EVENT_TOCK}, 2) : NULL;
    find_reach(lts, through, reach);
    for (uint32_t state = 0; state < lts->state_count; state++)
        flags[state] = given[state] = g_rand_int_range(random, 0, 5) == 0;
    bool right = lts_close_backwards(lts, through, flags, budget);
    for (uint32_t from = 0; from < lts->state_count; from++) {
        bool reaches = false;
        for (uint32_t to = 0; to < lts->state_count; to++)
            reaches |= given[to] && reach[from][to];
        right &= flags[from] == reaches;
    }
    EXPECT(right, "seed %u: the backward closure is wrong", seed);
}

static void test_components_and_closures(void)
{
    struct budget *budget = budget_new(0, 0);
    for (guint32 seed = 0; seed < suite_rounds(2000); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *lts = random_lts(random, budget);
        check_components(seed, lts);
        check_closure(seed, random, lts, budget);
        lts_free(lts);
    }
    budget_free(budget);
}

/* Counts the first event up and the second down, and is broken at 3. */
static uint32_t count_events(void *unused G_GNUC_UNUSED, uint32_t state, event_id event)
{
    state += (event == FIRST) - (event == FIRST + 1 && state > 0);
    return state == 3 ? OBSERVER_BROKEN : state;
}

static bool has_edge(const struct lts *lts, uint32_t state, const struct lts_edge *edge)
{
    struct edges edges = edges_of(lts, state);
    return bsearch(edge, edges.items, edges.count, sizeof *edge, lts_compare_edges) != NULL;
}

static void check_skeleton(guint32 seed, const struct lts *lts, struct budget *budget)
{
    struct lts *skeleton = lts_skeleton(lts, budget);
    bool right = true;
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, skeleton, state)
            right &= has_edge(lts, state, edge);
    for (uint32_t k = 0; k < lts_edge_count(lts); k++) {
        g_autofree struct event_set *event = event_set_new(&lts->edges[k].event, 1);
        g_autoptr(GArray) path = lts_earliest_event(skeleton, event, budget);
        right &= path != NULL;
    }
    EXPECT(right, "seed %u: the skeleton has a new edge, or lacks an event", seed);
    lts_free(skeleton);
}

static void test_graphs_of_small_machines(void)
{
    struct budget *budget = budget_new(0, 0);
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    struct observer observer = {0, count_events, NULL};
    unsigned broken = 0, thinly_shown = 0, rounds = suite_rounds(1000);
    for (guint32 seed = 0; seed < rounds; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *lts = random_lts(random, budget);
        struct machine *machine = lts_as_machine(lts);
        struct lts *plain = lts_from_machine(machine, 0, budget, NULL);
        struct state_graph full = state_graph_explore(&(struct exploration){.machine = machine}, budget),
                           thin = state_graph_explore(&(struct exploration){machine, .thin = true}, budget),
                           watched = state_graph_explore(
                               &(struct exploration){machine, .observer = &observer}, budget),
                           watched_later = state_graph_observe(plain, &observer, SIZE_MAX, budget);
        EXPECT(full.reached.states == plain->state_count &&
                   full.reached.transitions == lts_edge_count(plain) &&
                   thin.reached.states == plain->state_count &&
                   thin.reached.transitions == lts_edge_count(plain),
               "seed %u: the sizes differ", seed);
        bool shown = lts_always_reaches(thin.lts, NULL, tock, budget);
        EXPECT(!shown || lts_always_reaches(plain, NULL, tock, budget),
               "seed %u: a thin graph hides a timelock", seed);
        EXPECT(
            watched.outcome == watched_later.outcome &&
                (watched.outcome == GRAPH_STOPPED || watched.reached.states == watched_later.reached.states),
            "seed %u: the two ways to observe differ", seed);
        check_skeleton(seed, full.lts, budget);
        broken += watched.outcome == GRAPH_STOPPED;
        thinly_shown += shown;
        state_graph_clear(&full);
        state_graph_clear(&thin);
        state_graph_clear(&watched);
        lts_free(plain);
        machine_free(machine);
        lts_free(lts);
    }
    EXPECT(broken > rounds / 20 && thinly_shown > rounds / 20 && budget_used(budget) == 0,
           "%u observers were broken, and %u thin graphs had no timelock", broken, thinly_shown);
    budget_free(budget);
}

/* Takes its two events in turn, and may wait before each; an odd one must then take a tau. */
static struct lts *cog(event_id first, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    lts_builder_add(&builder, 0, first, 1);
    lts_builder_add(&builder, 1, first + 1, first % 2 ? 2 : 0);
    lts_builder_add(&builder, 2, EVENT_TAU, 0);
    for (uint32_t state = 0; state < 2; state++)
        lts_builder_add(&builder, state, EVENT_TOCK, state);
    return lts_builder_finish(&builder, 3);
}

/* The cogs are expanded on demand, so the words of the states depend on which thread comes first. */
static struct lts *explore_cogs(enum orders orders, unsigned threads, struct budget *budget)
{
    enum { COGS = 15 };
    g_autoptr(GPtrArray) systems = g_ptr_array_new_with_free_func((GDestroyNotify)lts_free);
    g_autoptr(GPtrArray) elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free);
    for (event_id i = 0; i < COGS; i++) {
        event_id first = FIRST + (i < 3 ? i : 4 * i + (i % 5 != 0)); /* the first three mesh */
        g_autofree struct event_set *alphabet = event_set_new((event_id[]){first, first + 1}, 2);
        g_ptr_array_add(systems, cog(first, budget));
        g_ptr_array_add(elements, element_new(i % 2 ? ELEMENT_BUFFER : ELEMENT_COMPONENT,
                                              lts_as_machine(systems->pdata[i]), alphabet, 1, budget));
    }
    struct observer observer = {0, count_events, NULL};
    struct composition composition = {
        elements, {orders, .state_limit = 40000, .threads = threads}, .flat = true};
    composition.search.observer = orders == ORDERS_ALL ? &observer : NULL;
    g_autofree struct event_set *all = topology_scope_events(elements);
    composition.noted = all;
    struct product *product = compose(&composition, budget);
    struct lts *copy = lts_reverse(product->graph.lts, budget);
    product_free(product);
    return copy;
}

static void test_threads_change_no_graph(void)
{
    struct budget *budget = budget_new(0, 0);
    for (enum orders orders = ORDERS_ALL; orders <= ORDERS_FOR_TRACES; orders++) {
        struct lts *one = explore_cogs(orders, 1, budget), *many = explore_cogs(orders, 3, budget);
        EXPECT(one->state_count > 20000 && one->state_count == many->state_count &&
                   lts_edge_count(one) == lts_edge_count(many) &&
                   memcmp(one->edges, many->edges, lts_edge_count(one) * sizeof *one->edges) == 0,
               "orders %d: %u states on one thread, and %u on three", orders, one->state_count,
               many->state_count);
        lts_free(one);
        lts_free(many);
    }
    budget_free(budget);
}

SUITE(TEST(test_components_and_closures), TEST(test_graphs_of_small_machines),
      TEST(test_threads_change_no_graph))
