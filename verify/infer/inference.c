#include "verify/infer/inference.h"

#include "verify/infer/chain.h"
#include "verify/neighbourhood.h"
#include "verify/random_runs.h"

/* A unit gets this fraction of a round's states. A run that is to show a deadline too short gets a multiple.
 */
enum { UNIT_FRACTION = 4, RUN_FACTOR = 16 };
/* With fewer components, a unit is not much smaller than the system. */
enum { FEWEST_COMPONENTS = 6 };
/* With more, a system that has needed lemmas is not worth a search for advice. */
enum { MOST_SURVEYED_ELEMENTS = 32 };

void inference_clear(struct verifier *verifier)
{
    g_clear_pointer(&verifier->pacing, pacing_free);
    lemmas_clear(verifier);
}

static const struct pacing *pacing_within(struct verifier *verifier, size_t limit)
{
    limit = MAX(1, limit / UNIT_FRACTION);
    if (verifier->pacing != NULL && verifier->pacing->limit < limit)
        g_clear_pointer(&verifier->pacing, pacing_free);
    if (verifier->pacing == NULL)
        verifier->pacing = pacing_new(verifier, limit);
    return verifier->pacing;
}

static bool add_step(GPtrArray *steps, struct obligation *step)
{
    if (step != NULL)
        g_ptr_array_add(steps, step);
    return step != NULL;
}

static bool prove_bounds(struct verifier *verifier, const struct pacing *pacing, const struct goal *goal,
                         GPtrArray *steps)
{
    for (guint i = 0; i < pacing->units->len; i++) {
        struct unit *unit = pacing->units->pdata[i];
        g_autofree struct event_set *own = event_set_intersection(unit->events, goal->events);
        if (own->count > 0 &&
            !add_step(steps,
                      pacing_prove(verifier, pacing, &(struct goal){GOAL_BOUNDS, .events = own}, &unit, 1)))
            return false;
    }
    return true;
}

static bool prove_timelock_free(struct verifier *verifier, const struct pacing *pacing, size_t limit,
                                GPtrArray *steps)
{
    const struct topology *topology = verifier->topology;
    for (guint group = 0; group < topology->groups->len; group++) {
        g_autoptr(GPtrArray) lemmas = g_ptr_array_new();
        for (guint i = 0; i < pacing->messages->len; i++) {
            const struct message *message = pacing->messages->pdata[i];
            const struct element *sender = message->sender->elements->pdata[0];
            if (message->lemma != NULL && topology->group_of[sender->index] == group)
                g_ptr_array_add(lemmas, message->lemma->element);
        }
        if (!add_step(steps, neighbourhood_prove_time_goes_on(verifier, topology->groups->pdata[group],
                                                              lemmas, limit)))
            return false;
    }
    return true;
}

/* On each unit that has all its events, and then on those together that have any. */
static bool prove_nearby(struct verifier *verifier, const struct pacing *pacing, const struct goal *goal,
                         GPtrArray *steps)
{
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    for (guint i = 0; i < pacing->units->len; i++) {
        struct unit *unit = pacing->units->pdata[i];
        g_autofree struct event_set *own = event_set_intersection(unit->events, goal->events);
        if (own->count == 0)
            continue;
        if (own->count == goal->events->count &&
            add_step(steps, pacing_prove(verifier, pacing, goal, &unit, 1)))
            return true;
        g_ptr_array_add(touched, unit);
    }
    return touched->len > 1 && add_step(steps, pacing_prove(verifier, pacing, goal,
                                                            (struct unit **)touched->pdata, touched->len));
}

static bool prove_by_chain(struct verifier *verifier, const struct pacing *pacing, struct inquiry *inquiry,
                           size_t limit, GPtrArray *steps)
{
    const struct formula *formula = inquiry->goal.formula;
    uint64_t time = 0;
    g_autoptr(GPtrArray) chain = chain_applies(formula) ? chain_find(verifier, pacing, formula, &time) : NULL;
    if (chain == NULL)
        return false;
    if (time > formula->right->right->high) {
        if (verifier->is_vast)
            random_runs_refute_safety(verifier, inquiry, RUN_FACTOR * limit);
        g_autofree char *text = formula_time_text(formula, time);
        if (inquiry->verdict == VERDICT_FAIL)
            result_add_note(inquiry->goal.entry->result, "It would hold with a bound of %s.", text);
        return false;
    }
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    for (guint i = 0; i < chain->len; i++)
        g_ptr_array_add(scope, ((const struct entry *)chain->pdata[i])->element);
    return add_step(steps,
                    attempt_obligation(verifier, &(struct attempt){&inquiry->goal, scope,
                                                                   .check = {VERDICT_PASS, BY_CHAIN, 0, 0}}));
}

/* Lists the lemmas that the steps assume, and those that their own proofs do. */
static void list_lemmas(struct verifier *verifier, const GPtrArray *steps)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_extend(pending, (GPtrArray *)steps, NULL, NULL);
    for (guint next = 0; next < pending->len; next++) {
        const GPtrArray *assuming = ((const struct obligation *)pending->pdata[next])->assuming;
        for (guint i = 0; i < assuming->len; i++) {
            struct lemma *lemma = verification_lemma_of(verifier->verification, assuming->pdata[i]);
            if (lemma != NULL && verification_list_lemma(verifier->verification, lemma))
                g_ptr_array_add(pending, lemma->proof);
        }
    }
}

static void prove(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    if (goal->sees_others || (goal->kind == GOAL_TRACES && goal->entry->broken_at_start))
        return;
    const struct pacing *pacing = pacing_within(verifier, limit);
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    bool proved = goal->kind == GOAL_BOUNDS     ? prove_bounds(verifier, pacing, goal, steps)
                  : goal->kind == GOAL_TIMELOCK ? prove_timelock_free(verifier, pacing, limit, steps)
                                                : prove_nearby(verifier, pacing, goal, steps) ||
                                                      prove_by_chain(verifier, pacing, inquiry, limit, steps);
    if (!proved || steps->len == 0)
        return;
    struct attempt attempt = {goal, verifier->topology->elements,
                              .check = {VERDICT_PASS, BY_INFERENCE, 0, 0}};
    for (guint i = 0; i < steps->len; i++) {
        attempt.check.states += ((const struct obligation *)steps->pdata[i])->check.states;
        attempt.check.transitions += ((const struct obligation *)steps->pdata[i])->check.transitions;
    }
    list_lemmas(verifier, steps);
    struct obligation *obligation = attempt_obligation(verifier, &attempt);
    obligation->steps = g_steal_pointer(&steps);
    inquiry_pass_if(inquiry, inquiry_rest_on(inquiry, obligation), METHOD_COMPOSITIONAL);
}

static bool comes_first(const struct verifier *verifier)
{
    return verifier->options->infers || (verifier->is_vast && verifier->pacing != NULL);
}

void inference_prove_first(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (comes_first(verifier))
        prove(verifier, inquiry, limit);
}

void inference_prove_last(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (comes_first(verifier) || verifier->architecture->component_count < FEWEST_COMPONENTS)
        return;
    prove(verifier, inquiry, limit);
    verifier->is_vast |=
        inquiry->verdict == VERDICT_PASS && verifier->topology->elements->len > MOST_SURVEYED_ELEMENTS;
}

void inference_list_all(struct verifier *verifier)
{
    if (!verifier->options->infers || !verifier->composing)
        return;
    const struct pacing *pacing = pacing_within(verifier, round_limit(verifier, 0));
    g_autoptr(GPtrArray) proofs = g_ptr_array_new();
    for (guint i = 0; i < pacing->messages->len; i++) {
        const struct entry *entry = ((const struct message *)pacing->messages->pdata[i])->lemma;
        if (entry != NULL && verification_list_lemma(verifier->verification, lemma_of(entry)))
            g_ptr_array_add(proofs, lemma_of(entry)->proof);
    }
    list_lemmas(verifier, proofs);
}
