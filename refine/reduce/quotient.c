/* Quotients by bisimulations. The delay and weak ones are strong bisimulation after saturating the taus,
 * which is done on the branching quotient because saturation can square the number of edges. */
#include "refine/reduce/closure.h"
#include "refine/reduce/partition.h"
#include "refine/reduce/reduce.h"
#include "refine/reduce/tau_loops.h"

/* Numbers the classes from 0 in the order of their first states, and returns their count; 0 on failure. */
static uint32_t renumber(uint32_t *classes, uint32_t state_count, struct budget *budget)
{
    uint32_t *numbers = budget_allocate(budget, state_count, sizeof *numbers), count = 0;
    for (uint32_t state = 0; numbers != NULL && state < state_count; state++) {
        if (numbers[classes[state]] == 0)
            numbers[classes[state]] = ++count;
        classes[state] = numbers[classes[state]] - 1;
    }
    budget_release(numbers);
    return count;
}

/* Replaces each of `classes` by what `merged` makes of it. */
static void follow(uint32_t *classes, uint32_t count, const uint32_t *merged)
{
    for (uint32_t i = 0; i < count; i++)
        classes[i] = merged[classes[i]];
}

static struct lts *merge_strongly(const struct lts *lts, uint32_t *classes, struct budget *budget)
{
    uint32_t count = renumber(classes, lts->state_count, budget);
    struct lts_builder builder = {.budget = budget};
    /* All members of a class have the same edges, so its first speaks for it. */
    for (uint32_t state = 0, next = 0; next < count; state++) {
        if (classes[state] != next)
            continue;
        LTS_FOR_EDGES (edge, lts, state)
            lts_builder_add(&builder, next, edge->event, classes[edge->target]);
        next++;
    }
    return lts_builder_finish(&builder, count);
}

/* The quotient of a collapsed system, with its marks of divergence turned back into tau loops. `classes`
 * gives a collapsed state for each of `original_count` states, and receives their states in the result. */
static struct lts *merge_collapsed(const struct lts *collapsed, uint32_t *blocks, uint32_t *classes,
                                   uint32_t original_count, struct budget *budget)
{
    uint32_t *origins = budget_allocate(budget, collapsed->state_count, sizeof *origins);
    if (origins == NULL)
        return NULL;
    for (uint32_t state = 0; state < original_count; state++)
        origins[classes[state]] = state;
    follow(classes, original_count, blocks);
    uint32_t count = renumber(classes, original_count, budget);
    for (uint32_t state = 0; state < collapsed->state_count; state++)
        blocks[state] = classes[origins[state]];
    budget_release(origins);

    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < collapsed->state_count; state++) {
        LTS_FOR_EDGES (edge, collapsed, state) {
            if (edge->event == EVENT_DIVERGES)
                lts_builder_add(&builder, blocks[state], EVENT_TAU, blocks[state]);
            else if (edge->event != EVENT_TAU || blocks[edge->target] != blocks[state])
                lts_builder_add(&builder, blocks[state], edge->event, blocks[edge->target]);
        }
    }
    return lts_builder_finish(&builder, count);
}

/* Adds the edges that `state` has when any taus may come before each step and, if `weak`, after it. */
static void saturate_state(uint32_t state, bool weak, struct closure *before, struct closure *after,
                           struct lts_builder *builder)
{
    closure_clear(before);
    closure_add(before, state);
    for (uint32_t i = 0; i < before->count && !builder->failed; i++) {
        lts_builder_add(builder, state, EVENT_TAU, before->states[i]);
        LTS_FOR_EDGES (edge, before->lts, before->states[i]) {
            if (edge->event == EVENT_TAU)
                continue;
            lts_builder_add(builder, state, edge->event, edge->target);
            if (!weak)
                continue;
            closure_clear(after);
            closure_add(after, edge->target);
            for (uint32_t k = 1; k < after->count; k++)
                lts_builder_add(builder, state, edge->event, after->states[k]);
        }
    }
}

static bool partition_saturated(const struct lts *collapsed, bool weak, struct budget *budget,
                                uint32_t *blocks)
{
    struct closure before = {0}, after = {0};
    struct lts_builder builder = {.budget = budget};
    bool ok = closure_start(&before, collapsed, budget) && closure_start(&after, collapsed, budget);
    for (uint32_t state = 0; ok && state < collapsed->state_count && budget_is_open(budget); state++)
        saturate_state(state, weak, &before, &after, &builder);
    closure_release(&before);
    closure_release(&after);
    struct lts *saturated = lts_builder_finish(&builder, collapsed->state_count);
    ok = saturated != NULL && partition_states(saturated, false, budget, blocks);
    lts_free(saturated);
    return ok;
}

static struct lts *quotient_over_taus(const struct lts *lts, enum compression equivalence,
                                      struct budget *budget, uint32_t *classes)
{
    struct lts *collapsed = tau_loops_collapse(lts, budget, classes), *result = NULL;
    uint32_t *blocks =
        collapsed == NULL ? NULL : budget_allocate(budget, collapsed->state_count, sizeof *blocks);
    bool ok = blocks != NULL;
    if (ok && equivalence == COMPRESSION_TAU_LOOPS) {
        for (uint32_t state = 0; state < collapsed->state_count; state++)
            blocks[state] = state;
    } else if (ok && equivalence == COMPRESSION_BRANCHING) {
        ok = partition_states(collapsed, true, budget, blocks);
    } else if (ok) {
        ok = partition_saturated(collapsed, equivalence == COMPRESSION_WEAK, budget, blocks);
    }
    if (ok)
        result = merge_collapsed(collapsed, blocks, classes, lts->state_count, budget);
    budget_release(blocks);
    lts_free(collapsed);
    return result;
}

static struct lts *quotient(const struct lts *lts, enum compression equivalence, struct budget *budget,
                            uint32_t *classes)
{
    if (equivalence == COMPRESSION_STRONG)
        return partition_states(lts, false, budget, classes) ? merge_strongly(lts, classes, budget) : NULL;
    if (equivalence != COMPRESSION_DELAY && equivalence != COMPRESSION_WEAK)
        return quotient_over_taus(lts, equivalence, budget, classes);

    struct lts *smaller = quotient_over_taus(lts, COMPRESSION_BRANCHING, budget, classes), *result = NULL;
    uint32_t *merged = smaller == NULL ? NULL : budget_allocate(budget, smaller->state_count, sizeof *merged);
    if (merged != NULL)
        result = quotient_over_taus(smaller, equivalence, budget, merged);
    if (result != NULL)
        follow(classes, lts->state_count, merged);
    budget_release(merged);
    lts_free(smaller);
    return result;
}

struct lts *reduce_quotient(const struct lts *lts, enum compression equivalence, struct budget *budget,
                            uint32_t **classes)
{
    uint32_t *found = budget_allocate(budget, lts->state_count, sizeof *found);
    struct lts *result = found == NULL ? NULL : quotient(lts, equivalence, budget, found);
    if (result == NULL || classes == NULL)
        g_clear_pointer(&found, budget_release);
    if (classes != NULL)
        *classes = found;
    return result;
}
