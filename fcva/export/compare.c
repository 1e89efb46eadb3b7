/* There is no term here for the reference interpreter to replay, so a counterexample's visible trace is
 * followed through the sets of states that it can lead to. */
#include "fcva/export/compare.h"

#include "cspt/base/numbering.h"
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

/* The part of the implementation that a counterexample may pass through: the states that its trace, or a
 * beginning of it, leads to in no more steps than it has. A state is its words and then the length of that
 * beginning. */
struct corridor {
    struct machine_cursor *cursor;
    struct machine *machine;
    GArray *trace;
    struct numbering *states;
    struct lts_builder builder;
};

/* A step that leaves the corridor is kept as an offer. It loops, which is harmless, since the trace never
 * takes its event from this state. */
static bool widen_corridor(struct corridor *corridor, uint32_t number)
{
    size_t words = corridor->machine->words, bytes = (words + 1) * sizeof(uint64_t);
    g_autofree uint64_t *source = g_memdup2(numbering_key(corridor->states, number, NULL), bytes),
                        *target = g_malloc(bytes);
    struct steps steps;
    if (!budget_is_open(corridor->builder.budget) ||
        !corridor->machine->operations->expand(corridor->cursor, source, 1, &steps))
        return false;
    for (size_t i = 0; i < steps.first[1]; i++) {
        bool goes_on = source[words] < corridor->trace->len &&
                       steps.events[i] == g_array_index(corridor->trace, event_id, source[words]);
        memcpy(target, steps.targets + i * words, words * sizeof *target);
        target[words] = source[words] + goes_on;
        uint32_t reached =
            goes_on || steps.events[i] == EVENT_TAU ? numbering_add(corridor->states, target, bytes) : number;
        if (reached == NUMBERING_NONE)
            return false;
        lts_builder_add(&corridor->builder, number, steps.events[i], reached);
    }
    return true;
}

static struct lts *explore_corridor(struct machine *machine, const GArray *run, struct budget *budget)
{
    size_t bytes = (machine->words + 1) * sizeof(uint64_t);
    g_autoptr(GArray) trace = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (guint i = 0; i < run->len; i++)
        if (g_array_index(run, struct run_step, i).event != EVENT_TAU)
            g_array_append_val(trace, g_array_index(run, struct run_step, i).event);
    struct corridor corridor = {
        machine->operations->open(machine), machine, trace, numbering_new(bytes, budget), {.budget = budget}};
    g_autofree uint64_t *initial = memcpy(g_malloc0(bytes), machine->initial, bytes - sizeof(uint64_t));
    bool ok = numbering_add(corridor.states, initial, bytes) != NUMBERING_NONE;
    uint32_t next = 0;
    for (size_t depth = 0; ok && depth <= run->len; depth++)
        for (uint32_t end = numbering_count(corridor.states); ok && next < end; next++)
            ok = widen_corridor(&corridor, next);
    /* Those at the far end must not seem to refuse anything. */
    for (; next < numbering_count(corridor.states); next++)
        lts_builder_add(&corridor.builder, next, EVENT_OTHER, next);
    corridor.builder.failed |= !ok;
    struct lts *lts = lts_builder_finish(&corridor.builder, numbering_count(corridor.states));
    machine->operations->close(corridor.cursor);
    numbering_free(corridor.states);
    return lts;
}

static bool is_confirmed(const struct lts *specification, struct machine *implementation,
                         enum semantic_model model, const struct counterexample *counterexample,
                         struct budget *budget)
{
    struct side sides[2] = {0};
    struct lts *corridor = explore_corridor(implementation, counterexample->run, budget);
    bool confirmed = corridor != NULL && side_start(&sides[0], specification, budget) &&
                     side_start(&sides[1], corridor, budget) &&
                     shows_its_claim(counterexample, model, &sides[0], &sides[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        closure_release(&sides[i].states);
        budget_release(sides[i].looping);
    }
    lts_free(corridor);
    return confirmed;
}

struct check_result compare_systems(const struct lts *specification, struct machine *implementation,
                                    enum semantic_model model, const struct search_options *options)
{
    struct check check = {
        .property = PROPERTY_REFINEMENT,
        .model = model,
        .specification = lts_as_machine(specification),
        .implementation = implementation,
    };
    struct search_options own = *options;
    own.budget = budget_share(options->budget, 0, 0);
    struct check_result result = check_machines(&check, &own);
    if (result.verdict == VERDICT_FAIL &&
        !is_confirmed(specification, implementation, model, result.counterexample, own.budget)) {
        result.verdict = VERDICT_UNKNOWN;
        result.reason =
            g_strdup(budget_is_open(own.budget) ? "the counterexample that was found could not be confirmed"
                                                : budget_reason(own.budget));
        g_clear_pointer(&result.counterexample, counterexample_free);
    }
    budget_free(own.budget);
    machine_free(check.specification);
    return result;
}
