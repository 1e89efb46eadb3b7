/* Random parity games that grow on demand, against the nested fixpoint that defines who wins. */
#include "languages/game/family.h"
#include "tests/support/suite.h"

enum { PRIORITIES = 4, MOST_MOVES = 3, OPTIONS = 3, PRODUCTS = 1 << OPTIONS };

struct plan {
    bool all;
    int option; /* that decides it, or -1 */
    unsigned priority, count, moves[MOST_MOVES];
};

struct trial {
    struct plan *plans;
    unsigned size;
    struct game game;
    struct bdd_table *table; /* NULL for one system, which has no option */
};

/* Moves mostly go a little way, so that parts are settled while others are open. */
static struct plan *random_plans(GRand *random, unsigned size)
{
    struct plan *plans = g_new0(struct plan, size);
    for (unsigned i = 0; i < size; i++) {
        struct plan *plan = &plans[i];
        plan->all = g_rand_boolean(random);
        plan->option =
            i > 0 && g_rand_int_range(random, 0, 12) == 0 ? g_rand_int_range(random, 0, OPTIONS) : -1;
        plan->priority = g_rand_int_range(random, 0, PRIORITIES);
        plan->count = g_rand_int_range(random, 0, 40) == 0 ? 0 : g_rand_int_range(random, 1, MOST_MOVES + 1);
        for (unsigned k = 0; k < plan->count; k++)
            plan->moves[k] = g_rand_int_range(random, 0, 3) == 0
                                 ? (unsigned)g_rand_int_range(random, 0, (int)size)
                                 : (i + size + g_rand_int_range(random, -2, 3)) % size;
    }
    return plans;
}

/* sets[p][v] has a bit for each product. A move to v is judged by the set of v's priority. */
static void iterate(const struct trial *trial, int priority, guint8 **sets, guint8 *result)
{
    static const guint8 having[OPTIONS] = {0xaa, 0xcc, 0xf0};
    if (priority >= 0) {
        memset(result, priority % 2 == 0 ? 0xff : 0, trial->size);
        do {
            memcpy(sets[priority], result, trial->size);
            iterate(trial, priority - 1, sets, result);
        } while (memcmp(sets[priority], result, trial->size) != 0);
        return;
    }
    for (unsigned i = 0; i < trial->size; i++) {
        const struct plan *plan = &trial->plans[i];
        guint8 wins = plan->all ? 0xff : 0;
        for (unsigned k = 0; k < plan->count; k++) {
            guint8 there = sets[trial->plans[plan->moves[k]].priority][plan->moves[k]];
            wins = plan->all ? wins & there : wins | there;
        }
        result[i] = plan->option >= 0 ? having[plan->option] : wins;
    }
}

static guint8 *winning_products(const struct trial *trial)
{
    g_autofree guint8 *room = g_malloc((size_t)PRIORITIES * trial->size);
    guint8 *sets[PRIORITIES], *result = g_malloc(trial->size);
    for (unsigned i = 0; i < PRIORITIES; i++)
        sets[i] = room + i * trial->size;
    iterate(trial, PRIORITIES - 1, sets, result);
    return result;
}

/* Plan i is the vertex i + 2. */
static bool expand(void *context, const uint32_t *vertices, size_t count)
{
    struct trial *trial = context;
    for (size_t i = 0; i < count; i++) {
        const struct plan *plan = &trial->plans[vertices[i] - 2];
        uint32_t moves[MOST_MOVES];
        for (unsigned k = 0; k < plan->count; k++)
            moves[k] = plan->moves[k] + 2;
        game_close(&trial->game, vertices[i], plan->option < 0 && plan->all, moves,
                   plan->option < 0 ? plan->count : 0);
        if (plan->option >= 0 && trial->table != NULL)
            trial->game.vertices[vertices[i]].condition = bdd_option(trial->table, plan->option);
    }
    return true;
}

static void solve(void *context, const struct game_region *region)
{
    struct trial *trial = context;
    if (trial->table != NULL)
        game_solve_family(&trial->game, region, trial->table);
    else
        game_solve(&trial->game, region);
}

static guint8 products_at(const struct trial *trial, const struct vertex *vertex)
{
    if (trial->table == NULL)
        return vertex->verifier_wins;
    guint8 products = 0;
    for (unsigned product = 0; product < PRODUCTS; product++) {
        bdd rest = vertex->condition;
        for (unsigned option = 0; option < OPTIONS; option++)
            rest = bdd_given(trial->table, rest, option, product >> option & 1);
        products |= rest << product;
    }
    return products;
}

static bool settled_vertices_are_right(const struct trial *trial)
{
    g_autofree guint8 *expected = winning_products(trial);
    for (unsigned i = 0; i < trial->size; i++) {
        const struct vertex *vertex = &trial->game.vertices[i + 2];
        if (vertex->is_settled &&
            products_at(trial, vertex) != (expected[i] & (trial->table == NULL ? 1 : 0xff)))
            return false;
    }
    return true;
}

/* Leaves each winner only the move that was chosen. */
static void keep_to_strategies(struct trial *trial)
{
    for (unsigned i = 0; i < trial->size; i++) {
        const struct vertex *vertex = &trial->game.vertices[i + 2];
        if (vertex->is_settled && vertex->count > 0 && vertex->verifier_wins != trial->plans[i].all) {
            trial->plans[i].count = 1;
            trial->plans[i].moves[0] = vertex->choice - 2;
        }
    }
}

static void try_games(bool of_families)
{
    struct budget *budget = budget_new(0, 0);
    unsigned left_open = 0;
    for (unsigned seed = 0; seed < suite_rounds(200); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        unsigned size = seed % 20 == 0 ? 700 : 3 + seed % 30;
        struct trial trial = {
            random_plans(random, size), size, {0}, of_families ? bdd_table_new(budget) : NULL};
        game_init(&trial.game, budget);
        for (unsigned i = 0; i < size; i++)
            game_add(&trial.game, (struct vertex){.priority = trial.plans[i].priority});
        for (uint32_t root = 2; root < size + 2; root += 1 + size / 4) {
            EXPECT(game_settle(&trial.game, root, &(struct game_search){expand, solve, &trial}), "seed %u",
                   seed);
            left_open += root == 2 && size > 100 && trial.game.move_count < size;
        }
        EXPECT(settled_vertices_are_right(&trial), "the winners of seed %u", seed);
        if (!of_families) {
            keep_to_strategies(&trial);
            EXPECT(settled_vertices_are_right(&trial), "the strategies of seed %u", seed);
        }
        game_clear(&trial.game);
        bdd_table_free(trial.table);
        g_free(trial.plans);
    }
    EXPECT(left_open > 0, "some large game is settled by a part");
    EXPECT(budget_used(budget) == 0, "all memory is given back");
    budget_free(budget);
}

static void test_one_system(void)
{
    try_games(false);
}

static void test_all_products_at_once(void)
{
    try_games(true);
}

SUITE(TEST(test_one_system), TEST(test_all_products_at_once))
