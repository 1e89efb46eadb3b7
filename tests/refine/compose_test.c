/* Reduced products of random transition systems, against their plain product. */
#include "cspt/machine/reachability.h"
#include "refine/compose/compose.h"
#include "refine/compose/confine.h"
#include "refine/compose/extend.h"
#include "refine/compose/receptive.h"
#include "refine/reduce/reduce.h"
#include "tests/support/suite.h"

enum { MOST_ELEMENTS = 6, MOST_STATES = 5, NO_LIMIT = 1 << 20 };

struct sample {
    guint32 seed;
    struct budget *budget;
    GPtrArray *systems; /* of struct lts */
    struct topology *topology;
    struct event_set *observed;
    struct product *plain;
};

/* Element i has a private event, and shares one with each of the next two. */
static event_id event_of(uint32_t element, uint32_t kind)
{
    return EVENT_FIRST_DECLARED + 3 * element + kind;
}

static struct lts *random_system(GRand *random, const struct event_set *alphabet, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    int states = g_rand_int_range(random, 2, MOST_STATES + 1), eager = g_rand_int_range(random, 0, 3);
    for (int state = 0; state < states; state++) {
        bool waits = g_rand_boolean(random);
        if (waits)
            lts_builder_add(&builder, state, EVENT_TOCK, g_rand_int_range(random, 0, states));
        else if (g_rand_boolean(random))
            lts_builder_add(&builder, state, EVENT_TAU, (state + 1) % states);
        for (int i = g_rand_int_range(random, !waits, 3); i > 0; i--)
            lts_builder_add(&builder, state,
                            alphabet->items[g_rand_int_range(random, 0, (int)alphabet->count)],
                            g_rand_int_range(random, 0, states));
        for (size_t i = 0; eager > 0 && i < alphabet->count / 2; i++)
            lts_builder_add(&builder, state, alphabet->items[i],
                            eager == 1 ? state : g_rand_int_range(random, 0, states));
    }
    return lts_builder_finish(&builder, states);
}

static struct sample sample_new(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct sample sample = {seed, budget_new(0, 0),
                            .systems = g_ptr_array_new_with_free_func((GDestroyNotify)lts_free)};
    GPtrArray *elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free);
    uint32_t count = g_rand_int_range(random, 2, MOST_ELEMENTS + 1);
    for (uint32_t i = 0; i < count; i++) {
        event_id events[] = {event_of(i, 0), event_of(i, 1), event_of((i + count - 1) % count, 1),
                             event_of(i, 2), event_of((i + count - 2) % count, 2)};
        g_autofree struct event_set *alphabet =
            event_set_new(events, g_rand_int_range(random, 2, G_N_ELEMENTS(events) + 1));
        struct lts *lts = random_system(random, alphabet, sample.budget);
        g_ptr_array_add(sample.systems, lts);
        enum element_kind kind = g_rand_int_range(random, 0, 6) == 0 ? ELEMENT_BUFFER : ELEMENT_COMPONENT;
        g_ptr_array_add(elements, element_new(kind, lts_as_machine(lts), alphabet, MOST_STATES - seed % 2,
                                              sample.budget));
    }
    sample.topology = topology_new(elements);
    sample.observed =
        event_set_new((event_id[]){event_of(0, seed % 2), event_of(count - 1, 0)}, 1 + seed % 3 / 2);
    g_autofree struct event_set *all = topology_scope_events(elements);
    sample.plain =
        compose(&(struct composition){elements, {.state_limit = NO_LIMIT}, .noted = all}, sample.budget);
    return sample;
}

static void sample_clear(struct sample *sample)
{
    product_free(sample->plain);
    topology_free(sample->topology);
    g_ptr_array_unref(sample->systems);
    g_free(sample->observed);
    EXPECT(budget_used(sample->budget) == 0, "seed %u: memory is still charged", sample->seed);
    budget_free(sample->budget);
}

/* With the lowest limit that suffices, so that parts are merged where that helps. */
static struct product *reduced(const struct sample *sample, enum orders orders)
{
    for (size_t limit = 8;; limit *= 2) {
        struct composition composition = {.scope = sample->topology->elements,
                                          .search = {orders, sample->observed, .state_limit = limit}};
        struct product *product = compose(&composition, sample->budget);
        if (product->graph.outcome != GRAPH_TOO_LARGE)
            return product;
        product_free(product);
    }
}

static struct lts *without_divergence(const struct lts *lts, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            if (edge->event != EVENT_TAU || edge->target != state)
                lts_builder_add(&builder, state, edge->event, edge->target);
        }
    }
    return lts_builder_finish(&builder, lts->state_count);
}

static bool bisimilar(const struct lts *first, const struct lts *second, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    const struct lts *both[] = {first, second};
    for (uint32_t side = 0; side < 2; side++) {
        struct lts *lts = without_divergence(both[side], budget);
        uint32_t offset = side * first->state_count;
        for (uint32_t state = 0; state < lts->state_count; state++) {
            LTS_FOR_EDGES (edge, lts, state)
                lts_builder_add(&builder, offset + state, edge->event, offset + edge->target);
        }
        lts_free(lts);
    }
    struct lts *joined = lts_builder_finish(&builder, first->state_count + second->state_count);
    uint32_t *classes = NULL;
    lts_free(reduce_quotient(joined, COMPRESSION_BRANCHING, budget, &classes));
    bool same = classes[0] == classes[first->state_count];
    budget_release(classes);
    lts_free(joined);
    return same;
}

static void test_one_order_is_branching_bisimilar_to_all(void)
{
    unsigned merged = 0;
    for (guint32 seed = 0; seed < suite_rounds(300); seed++) {
        struct sample sample = sample_new(seed);
        struct product *product = reduced(&sample, ORDERS_FOR_BRANCHING);
        struct concealment concealment = {sample.observed, RESIDUE_NONE, NULL};
        struct part *ours = product_minimise(product, &concealment),
                    *theirs = product_minimise(sample.plain, &concealment);
        EXPECT(bisimilar(automaton_lts(ours->automaton), automaton_lts(theirs->automaton), sample.budget),
               "seed %u", seed);
        merged += product->own_parts != NULL && product->own_parts->len > 0;
        part_free(ours);
        part_free(theirs);
        product_free(product);
        sample_clear(&sample);
    }
    EXPECT(merged > 10, "only %u samples were merged", merged);
}

/* The earliest path to where none of `events` can occur any more, or NULL. */
static GArray *path_to_loss(const struct product *product, const struct event_set *events)
{
    bool *hopeless = lts_never_reaching(product->graph.lts, events, product->budget);
    GArray *path = lts_earliest_path(product->graph.lts, hopeless, product->budget);
    budget_release(hopeless);
    return path;
}

/* Whether each element really has its moves, and all holders of an event make them together. */
static bool is_real(const struct sample *sample, const struct walk *walk)
{
    uint32_t states[MOST_ELEMENTS] = {0};
    bool real = true;
    for (guint step = 0, move = 0; step < walk->steps->len; step++) {
        event_id event = g_array_index(walk->steps, struct walk_step, step).event;
        guint count = event == EVENT_TAU    ? 1
                      : event == EVENT_TOCK ? sample->systems->len
                                            : sharing_holders(&sample->topology->sharing, event).count;
        real &= g_array_index(walk->steps, struct walk_step, step).first_move == move;
        for (guint end = move + count; real && move < end; move++) {
            struct walk_move made = g_array_index(walk->moves, struct walk_move, move);
            struct edges edges;
            automaton_edges(walk->automata[made.element], states[made.element], &edges);
            edges = edges_with(edges, event);
            real = false;
            for (uint32_t i = 0; i < edges.count; i++)
                real |= edges.items[i].target == made.target;
            states[made.element] = made.target;
        }
    }
    return real;
}

static void compare_losses(const struct sample *sample, const struct product *product,
                           const struct event_set *events)
{
    g_autoptr(GArray) ours = path_to_loss(product, events), theirs = path_to_loss(sample->plain, events);
    if (!EXPECT((ours == NULL) == (theirs == NULL), "seed %u: what stays reachable differs", sample->seed) ||
        ours == NULL)
        return;
    EXPECT(lts_path_duration(ours) == lts_path_duration(theirs), "seed %u: it is lost at another time",
           sample->seed);
    struct walk *walk =
        extend_routes(sample->topology, &(struct route){product, NULL, ours, COUNTEREXAMPLE_NO_LOOP}, 1);
    EXPECT(walk != NULL && is_real(sample, walk), "seed %u: the path was not extended", sample->seed);
    walk_free(walk);
}

static void test_fewer_orders_keep_what_stays_reachable(void)
{
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    unsigned receptive = 0;
    for (guint32 seed = 0; seed < suite_rounds(500); seed++) {
        struct sample sample = sample_new(seed);
        struct product *product = reduced(&sample, ORDERS_FOR_TRACES);
        compare_losses(&sample, product, tock);
        compare_losses(&sample, product, sample.observed);
        g_autoptr(GPtrArray) parts = compose_parts(&(struct composition){.scope = sample.topology->elements});
        if (receptive_timelock_free(parts, sample.budget)) {
            g_autoptr(GArray) timelock = path_to_loss(sample.plain, tock);
            EXPECT(timelock == NULL, "seed %u: receptive, but with a timelock", seed);
            receptive++;
        }
        product_free(product);
        sample_clear(&sample);
    }
    EXPECT(receptive > 10, "only %u samples were receptive", receptive);
}

static bool is_hopeless(const struct sample *sample, const struct walk *walk)
{
    guint count = sample->systems->len;
    struct part parts[MOST_ELEMENTS], *addresses[MOST_ELEMENTS];
    for (guint i = 0; i < count; i++) {
        parts[i] = (struct part){.automaton = walk->automata[i],
                                 .alphabet = topology_element(sample->topology, i)->alphabet};
        addresses[i] = &parts[i];
    }
    struct product *product = product_explore(
        addresses, count, &(struct product_options){.state_limit = NO_LIMIT, .start = walk->states},
        sample->budget);
    bool hopeless = true;
    for (uint32_t i = 0; i < lts_edge_count(product->graph.lts); i++)
        hopeless &= product->graph.lts->edges[i].event != EVENT_TOCK;
    product_free(product);
    return hopeless;
}

static void test_a_walk_is_timelocked_only_if_no_order_of_steps_helps(void)
{
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    unsigned locked = 0, rounds = suite_rounds(60);
    for (guint32 seed = 0; seed < rounds; seed++) {
        struct sample sample = sample_new(seed);
        struct walk *walk = walk_new(sample.topology);
        walk_wander(walk, 20, seed);
        bool claimed = walk_is_timelocked(walk, NO_LIMIT, sample.budget);
        g_autoptr(GArray) timelock = path_to_loss(sample.plain, tock);
        EXPECT(is_real(&sample, walk) && claimed == is_hopeless(&sample, walk) &&
                   (!claimed || timelock != NULL),
               "seed %u", seed);
        locked += claimed;
        walk_free(walk);
        sample_clear(&sample);
    }
    EXPECT(locked > 0 && locked < rounds, "%u walks were timelocked", locked);
}

/* At most `most` of the event in one instant. */
static struct lts *rate_limit(event_id event, uint32_t most, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t count = 0; count <= most; count++) {
        lts_builder_add(&builder, count, EVENT_TOCK, 0);
        if (count < most)
            lts_builder_add(&builder, count, event, count + 1);
    }
    return lts_builder_finish(&builder, most + 1);
}

static bool changes_nothing(const struct sample *sample, struct element *monitor)
{
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_extend(scope, sample->topology->elements, NULL, NULL);
    g_ptr_array_add(scope, monitor);
    g_autofree struct event_set *all = topology_scope_events(scope);
    struct product *product =
        compose(&(struct composition){scope, {.state_limit = NO_LIMIT}, .noted = all}, sample->budget);
    bool same = bisimilar(product->graph.lts, sample->plain->graph.lts, sample->budget);
    product_free(product);
    return same;
}

static struct event_set *never_occurring(const struct sample *sample)
{
    struct event_set *events = topology_scope_events(sample->topology->elements);
    g_autoptr(GHashTable) occurring = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < lts_edge_count(sample->plain->graph.lts); i++)
        g_hash_table_add(occurring, GUINT_TO_POINTER(sample->plain->graph.lts->edges[i].event));
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (!g_hash_table_contains(occurring, GUINT_TO_POINTER(events->items[i])))
            events->items[count++] = events->items[i];
    }
    events->count = count;
    return events;
}

/* The elements in pairs, of which the first knows the monitors. */
static GPtrArray *confined_pairs(const struct sample *sample, GPtrArray *known)
{
    const GPtrArray *elements = sample->topology->elements;
    g_autofree struct event_set *impossible = never_occurring(sample);
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
    for (guint first = 0; first < elements->len; first += 2) {
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (guint i = first; i < MIN(first + 2, elements->len); i++)
            g_ptr_array_add(members, elements->pdata[i]);
        g_autofree struct event_set *kept = topology_boundary(sample->topology, members);
        g_ptr_array_add(parts, confine(&(struct confinement){members, known, impossible, kept, NO_LIMIT},
                                       sample->budget));
        g_ptr_array_set_size(known, 0);
    }
    return parts;
}

static void test_confining_changes_nothing_in_the_system(void)
{
    unsigned with_monitor = 0, receptive = 0;
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    for (guint32 seed = 0; seed < suite_rounds(300); seed++) {
        struct sample sample = sample_new(seed);
        g_autofree struct event_set *limited = event_set_new(&(event_id){event_of(0, 1)}, 1);
        g_ptr_array_add(sample.systems, rate_limit(limited->items[0], seed % 3, sample.budget));
        struct element *monitor =
            element_new(ELEMENT_MONITOR, lts_as_machine(sample.systems->pdata[sample.systems->len - 1]),
                        limited, 0, sample.budget);
        g_autoptr(GPtrArray) known = g_ptr_array_new();
        if (changes_nothing(&sample, monitor))
            g_ptr_array_add(known, monitor);
        with_monitor += known->len;
        GPtrArray *parts = confined_pairs(&sample, known);
        struct product *product =
            product_explore((struct part **)parts->pdata, parts->len,
                            &(struct product_options){.state_limit = NO_LIMIT}, sample.budget);
        g_autofree const struct event_set **alphabets = g_new(const struct event_set *, parts->len);
        for (guint i = 0; i < parts->len; i++)
            alphabets[i] = ((struct part *)parts->pdata[i])->alphabet;
        g_autofree struct event_set *shown = sharing_union(alphabets, parts->len);
        struct part *plain = product_minimise(sample.plain, &(struct concealment){.kept = shown});
        EXPECT(bisimilar(product->graph.lts, automaton_lts(plain->automaton), sample.budget), "seed %u",
               seed);
        if (receptive_timelock_free(parts, sample.budget)) {
            g_autoptr(GArray) timelock = path_to_loss(sample.plain, tock);
            EXPECT(timelock == NULL, "seed %u: receptive when confined, but with a timelock", seed);
            receptive++;
        }
        part_free(plain);
        product_free(product);
        g_ptr_array_unref(parts);
        element_free(monitor);
        sample_clear(&sample);
    }
    EXPECT(with_monitor > 10 && receptive > 10, "%u had a monitor, and %u were receptive", with_monitor,
           receptive);
}

SUITE(TEST(test_one_order_is_branching_bisimilar_to_all), TEST(test_confining_changes_nothing_in_the_system),
      TEST(test_a_walk_is_timelocked_only_if_no_order_of_steps_helps),
      TEST(test_fewer_orders_keep_what_stays_reachable))
