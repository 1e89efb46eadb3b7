/* There is no term here for the reference interpreter to replay, so a counterexample's visible trace is
 * followed through the sets of states that it can lead to. */
#include "fcva/export/aut.h"
#include "refine/reduce/closure.h"
#include "refine/reduce/reduce.h"

static void follow_event(struct closure *states, event_id event)
{
    size_t count = states->count;
    g_autofree uint32_t *before = g_memdup2(states->states, count * sizeof *before);
    closure_clear(states);
    for (size_t i = 0; i < count; i++)
        LTS_FOR_EDGES (edge, states->lts, before[i])
            if (edge->event == event)
                closure_add(states, edge->target);
}

/* Whether some state is stable and offers nothing outside `offered`. */
static bool can_offer_only(const struct closure *states, const struct event_set *offered)
{
    for (size_t i = 0; i < states->count; i++) {
        bool within = true;
        LTS_FOR_EDGES (edge, states->lts, states->states[i])
            within &= edge->event != EVENT_TAU && event_set_has(offered, edge->event);
        if (within)
            return true;
    }
    return false;
}

/* `looping` has, for each state, whether it is on a loop of taus. */
static bool can_diverge(const struct closure *states, const bool *looping)
{
    for (size_t i = 0; i < states->count; i++)
        if (looping[states->states[i]])
            return true;
    return false;
}

struct side {
    struct closure states;
    bool *looping;
};

static bool side_start(struct side *side, const struct lts *lts, struct budget *budget)
{
    uint32_t *classes = NULL;
    struct lts *collapsed = reduce_quotient(lts, COMPRESSION_TAU_LOOPS, budget, &classes);
    side->looping = budget_allocate(budget, lts->state_count, sizeof *side->looping);
    bool ok = closure_start(&side->states, lts, budget) && collapsed != NULL && side->looping != NULL;
    for (uint32_t state = 0; ok && state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            side->looping[state] |= edge->event == EVENT_TAU && classes[edge->target] == classes[state];
    if (ok)
        closure_add(&side->states, 0);
    budget_release(classes);
    lts_free(collapsed);
    return ok;
}

static bool shows_its_claim(const struct counterexample *counterexample, enum semantic_model model,
                            struct side *specification, struct side *implementation)
{
    for (size_t i = 0;; i++) {
        /* In this model, a specification that has diverged allows everything. */
        if (model == MODEL_FAILURES_DIVERGENCES &&
            can_diverge(&specification->states, specification->looping))
            return false;
        if (i == counterexample->run->len)
            break;
        event_id event = g_array_index(counterexample->run, struct run_step, i).event;
        if (event != EVENT_TAU) {
            follow_event(&specification->states, event);
            follow_event(&implementation->states, event);
        }
    }
    if (counterexample->kind == COUNTEREXAMPLE_DIVERGENCE)
        return can_diverge(&implementation->states, implementation->looping);
    if (counterexample->kind == COUNTEREXAMPLE_REFUSAL)
        return can_offer_only(&implementation->states, counterexample->offered) &&
               !can_offer_only(&specification->states, counterexample->offered);
    return implementation->states.count > 0 && specification->states.count == 0;
}

static bool is_confirmed(const struct aut_pair *pair, enum semantic_model model,
                         const struct counterexample *counterexample, struct budget *budget)
{
    struct side sides[2] = {0};
    bool confirmed = side_start(&sides[0], pair->specification, budget) &&
                     side_start(&sides[1], pair->implementation, budget) &&
                     shows_its_claim(counterexample, model, &sides[0], &sides[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        closure_release(&sides[i].states);
        budget_release(sides[i].looping);
    }
    return confirmed;
}

struct check_result aut_check(const struct aut_pair *pair, enum semantic_model model,
                              const struct search_options *options)
{
    struct check check = {
        .property = PROPERTY_REFINEMENT,
        .model = model,
        .specification = lts_as_machine(pair->specification),
        .implementation = lts_as_machine(pair->implementation),
    };
    struct search_options own = *options;
    own.budget = budget_share(options->budget, 0, 0);
    struct check_result result = check_machines(&check, &own);
    if (result.verdict == VERDICT_FAIL && !is_confirmed(pair, model, result.counterexample, own.budget)) {
        result.verdict = VERDICT_UNKNOWN;
        result.reason =
            g_strdup(budget_is_open(own.budget) ? "the counterexample that was found could not be confirmed"
                                                : budget_reason(own.budget));
        g_clear_pointer(&result.counterexample, counterexample_free);
    }
    budget_free(own.budget);
    machine_free(check.specification);
    machine_free(check.implementation);
    return result;
}
