#include "languages/umc/plan.h"

/* Conjuncts share a test while its table stays small enough to be filled soon, and to stay in a core's cache.
 * Only so many of the latest tests are tried for each. */
enum { MOST_SHARED_COMBINATIONS = 2500, TESTS_TRIED = 64 };

struct planner {
    struct umc_memory *memory;
    struct umc_store *store;
    uint32_t object, cell_count;
};

struct draft_test {
    bool *used; /* by cell */
    uint64_t combinations;
    GArray *conjuncts;
};

static void clear_draft_test(void *pointer)
{
    struct draft_test *test = pointer;
    g_free(test->used);
    g_array_unref(test->conjuncts);
}

/* Joins the test that it makes grow the least. */
static void place_conjunct(const struct planner *planner, GArray *tests, struct umc_conjunct conjunct)
{
    g_autofree bool *used = g_new(bool, planner->cell_count);
    struct draft_test *best = NULL;
    uint64_t best_combinations = 0;
    for (guint i = tests->len - MIN(tests->len, TESTS_TRIED); i < tests->len; i++) {
        struct draft_test *test = &g_array_index(tests, struct draft_test, i);
        memcpy(used, test->used, planner->cell_count);
        umc_mark_cells(planner->store->system, conjunct.place, used);
        uint64_t combinations = umc_combinations(planner->store, planner->object, used);
        if (combinations <= MOST_SHARED_COMBINATIONS &&
            (best == NULL || combinations * best->combinations < best_combinations * test->combinations)) {
            best = test;
            best_combinations = combinations;
        }
    }
    if (best == NULL) {
        struct draft_test test = {g_new0(bool, planner->cell_count), 1,
                                  g_array_new(FALSE, FALSE, sizeof conjunct)};
        best = &g_array_index(g_array_append_val(tests, test), struct draft_test, tests->len - 1);
    }
    umc_mark_cells(planner->store->system, conjunct.place, best->used);
    best->combinations = umc_combinations(planner->store, planner->object, best->used);
    g_array_append_val(best->conjuncts, conjunct);
}

static void *allocate(const struct planner *planner, size_t bytes)
{
    return arena_allocate(&planner->memory->arena, planner->memory->budget, bytes);
}

static bool finish_test(const struct planner *planner, const struct draft_test *draft, struct umc_test *test)
{
    test->count = draft->conjuncts->len;
    test->memo = umc_memo_new(planner->memory, planner->store, planner->object, draft->used);
    test->conjuncts = allocate(planner, test->count * sizeof *test->conjuncts);
    for (uint32_t i = 0; test->conjuncts != NULL && i < test->count; i++) {
        test->conjuncts[i] = g_array_index(draft->conjuncts, struct umc_conjunct, i);
        test->concerns |= UINT64_C(1) << test->conjuncts[i].transition;
    }
    return test->memo != NULL && test->conjuncts != NULL;
}

static bool plan_block(const struct planner *planner, struct umc_block *block)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct draft_test));
    g_array_set_clear_func(tests, clear_draft_test);
    bool ok = true;
    for (uint32_t i = 0; ok && i < block->count; i++) {
        const struct umc_transition *transition = block->transitions[i];
        for (guint k = 0; ok && k < transition->conjuncts->len; k++) {
            place_conjunct(planner, tests,
                           (struct umc_conjunct){g_array_index(transition->conjuncts, uint32_t, k), i});
            ok = budget_is_open(planner->memory->budget);
        }
        g_autofree bool *used = g_new0(bool, planner->cell_count);
        umc_mark_cells(planner->store->system, transition->action, used);
        ok = ok && (block->actions[i] =
                        umc_memo_new(planner->memory, planner->store, planner->object, used)) != NULL;
    }
    block->test_count = tests->len;
    ok = ok && (block->tests = allocate(planner, tests->len * sizeof *block->tests)) != NULL;
    for (guint i = 0; ok && i < tests->len; i++)
        ok = finish_test(planner, &g_array_index(tests, struct draft_test, i), &block->tests[i]);
    return ok;
}

const struct umc_plan *umc_plan_new(struct umc_memory *memory, struct umc_store *store, uint32_t object,
                                    const uint32_t *codes)
{
    umc_stepper_turn_to(&store->stepper, object, umc_load_object(store, object, codes), NULL, NULL);
    const struct umc_class *class = store->stepper.class;
    const GPtrArray *completions = umc_completions(&store->stepper);
    const struct umc_transition *const *transitions = (const struct umc_transition **)completions->pdata;
    bool applies =
        class->priority_cell == UMC_NONE || !umc_attribute_at(class, class->priority_cell)->is_assigned;
    for (guint i = 1; i < completions->len; i++)
        applies &= transitions[i]->sources->pdata[0] == transitions[0]->sources->pdata[0];
    uint32_t count = applies ? (completions->len + UMC_BLOCK_SIZE - 1) / UMC_BLOCK_SIZE : 0;
    struct planner planner = {memory, store, object, umc_cell_count(class)};
    struct umc_plan *plan = allocate(&planner, sizeof *plan + count * sizeof *plan->blocks);
    if (plan == NULL)
        return NULL;
    plan->count = count;
    for (guint i = 0; applies && i < completions->len; i++) {
        struct umc_block *block = &plan->blocks[i / UMC_BLOCK_SIZE];
        block->transitions[block->count++] = transitions[i];
    }
    for (uint32_t i = 0; i < count; i++)
        if (!plan_block(&planner, &plan->blocks[i]))
            return NULL;
    return plan;
}

uint64_t umc_run_test(struct umc_store *store, uint32_t object, const uint32_t *codes,
                      const struct umc_test *test)
{
    umc_stepper_turn_to(&store->stepper, object, umc_load_object(store, object, codes), NULL, NULL);
    uint64_t word = UMC_TEST_KNOWN;
    for (uint32_t i = 0; i < test->count; i++) {
        uint64_t bit = UINT64_C(1) << test->conjuncts[i].transition;
        if (!(word & bit) && !umc_conjunct_holds(&store->stepper, test->conjuncts[i].place))
            word |= bit;
    }
    return word | (umc_has_faulted(&store->stepper) ? UMC_TEST_FAULTED : 0);
}
