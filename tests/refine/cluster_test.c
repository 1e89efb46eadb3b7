/* Searches that are split among ranks against the same searches alone. The program starts itself under
 * mpirun. */
#include "refine/cluster/cluster.h"
#include "tests/refine/naive_compare.h"
#include "tests/refine/samples.h"
#include "tests/support/suite.h"

enum { RANKS = 3 };

static void compare_split(struct cluster *cluster, const struct naive_check *check, unsigned seed,
                          bool reduce)
{
    const struct variant variants[] = {
        {.threads = 2, .bits = seed * 13 % 140, .seed = seed, .reduce = reduce, .cluster = cluster},
        {.threads = 1, .reduce = reduce}};
    g_autofree char *name = g_strdup_printf("seed %u, %u states", seed, check->implementation->state_count);
    struct check_result result = compare_with_naive(check, variants, G_N_ELEMENTS(variants), name);
    uint64_t total = 0;
    for (size_t rank = 0; result.rank_states != NULL && rank < RANKS; rank++)
        total += g_array_index(result.rank_states, uint64_t, rank);
    EXPECT(reduce || total == result.reached.states, "%s: the ranks have %zu states", name, (size_t)total);
    check_result_clear(&result);
}

static void split_small_machines(struct cluster *cluster, struct budget *budget)
{
    for (unsigned seed = 0; seed < suite_rounds(42); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct lts *specification = sample_small(random, budget),
                   *mutant = sample_mutant(specification, random, budget);
        struct check check = {.property = seed % PROPERTY_FORMULA,
                              .model = seed % 3,
                              .trace = (event_id[]){EVENT_A, EVENT_TOCK},
                              .trace_length = 2};
        compare_split(cluster, &(struct naive_check){check, specification, mutant}, seed, false);
        lts_free(specification);
        lts_free(mutant);
    }
}

/* The last seed's normal form blows up, after which each rank searches alone. */
static void split_grids(struct cluster *cluster, struct budget *budget)
{
    for (unsigned seed = 0; seed <= FAULT_COUNT; seed++) {
        bool blows_up = seed == FAULT_COUNT;
        struct lts *specification = sample_lenient(blows_up ? 11 : 1, budget);
        struct lts *grid =
            sample_grid(seed, blows_up ? 8 : 1000, blows_up ? 2 : 200, seed % FAULT_COUNT, budget);
        struct check check = {.property =
                                  seed == FAULT_NO_TOCK ? PROPERTY_TIMELOCK_FREE : PROPERTY_REFINEMENT,
                              .model = MODEL_FAILURES_DIVERGENCES};
        compare_split(cluster, &(struct naive_check){check, specification, grid}, seed, blows_up);
        lts_free(specification);
        lts_free(grid);
    }
}

/* Wherever one rank runs out of memory, the others must hear of it, and none may be misled. */
static void starve_one_rank(struct cluster *cluster, struct budget *budget)
{
    struct lts *specification = sample_lenient(1, budget),
               *grid = sample_grid(0, 60, 20, FAULT_TAU_CYCLE, budget);
    struct naive_check check = {{.model = MODEL_FAILURES_DIVERGENCES}, specification, grid};
    unsigned unknown = 0, rounds = suite_rounds(16);
    for (unsigned round = 0; round < rounds; round++) {
        size_t memory = round % RANKS == cluster_rank(cluster) ? 1 + round * 120000 / rounds : 0;
        struct check_result result =
            run_variant(&check, (struct variant){.threads = 1, .memory = memory, .cluster = cluster});
        EXPECT(result.verdict != VERDICT_PASS, "round %u", round);
        unknown += result.verdict == VERDICT_UNKNOWN;
        check_result_clear(&result);
    }
    EXPECT(unknown > 0 && unknown < rounds, "%u are unknown", unknown);
    lts_free(specification);
    lts_free(grid);
}

static GBytes *name_rank(size_t index, void *cluster)
{
    g_autofree char *text = g_strnfill(index, (char)('0' + cluster_rank(cluster)));
    return g_bytes_new(text, index);
}

static void share_jobs(struct cluster *cluster)
{
    g_autoptr(GPtrArray) results = cluster_share_jobs(cluster, 11, 2, name_rank, cluster);
    for (size_t index = 0; index < 11; index++) {
        gsize size = 0;
        const char *text = g_bytes_get_data(results->pdata[index], &size);
        EXPECT(size == index && (size == 0 || text[size - 1] == (char)('0' + index % RANKS)), "job %zu",
               index);
    }
    EXPECT(cluster_share_jobs(cluster, 5 + cluster_rank(cluster), 1, name_rank, cluster) == NULL,
           "counts that differ");
    if (cluster_rank(cluster) > 0)
        EXPECT(cluster_share_jobs(cluster, 5, 1, name_rank, cluster) == NULL, "a rank that has finished");
}

static void start_ranks(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL), *output = NULL;
    /* Open MPI never frees what it loads. */
    g_autofree char *command =
        g_strdup_printf("mpirun -n %d --oversubscribe --allow-run-as-root --bind-to none --timeout 600 --mca "
                        "pml ob1 --mca btl self,vader "
                        "--mca oob_tcp_if_include lo -x ASAN_OPTIONS=detect_leaks=0 \"$0\"",
                        RANKS);
    int status = 1;
    g_spawn_sync(NULL, (char *[]){"sh", "-c", command, self, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 &output, NULL, &status, NULL);
    EXPECT(status == 0, "the ranks failed:\n%s", output);
}

static void test_ranks(void)
{
    g_autofree char *problem = NULL;
    struct cluster *cluster = cluster_start(&problem);
    if (cluster == NULL) {
        if (EXPECT(problem == NULL, "%s", problem))
            start_ranks();
        return;
    }
    struct budget *budget = budget_new(0, 0);
    split_small_machines(cluster, budget);
    split_grids(cluster, budget);
    starve_one_rank(cluster, budget);
    share_jobs(cluster);
    budget_free(budget);
    cluster_finish(cluster);
}

SUITE(TEST(test_ranks))
