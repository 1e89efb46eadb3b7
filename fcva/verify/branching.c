#include "fcva/verify/branching.h"

#include "fcva/verify/evidence.h"
#include "fcva/verify/whole.h"
#include "refine/compose/extend.h"

static GPtrArray *scope_of(const struct verification *verification, const struct question *question)
{
    return question->sees_others ? g_ptr_array_ref(verification->ensemble->elements)
                                 : ensemble_around(verification->ensemble, question->events, UINT_MAX);
}

/* What the question can see of the attempt's scope, or NULL. */
static struct part *minimise(struct verification *verification, struct attempt *attempt)
{
    const struct question *question = attempt->question;
    struct composition composition = {
        .search = {question->sees_others ? ORDERS_ALL : ORDERS_FOR_BRANCHING, question->events},
        .residue = question->sees_others ? RESIDUE_OTHER : RESIDUE_NONE};
    if (attempt_compose(verification, attempt, composition) != GRAPH_COMPLETE)
        return NULL;
    return product_minimise(attempt->product,
                            &(struct concealment){question->events, composition.residue, NULL});
}

static json_t *real_run(struct verification *verification, const struct part *part,
                        const struct decision *decision)
{
    const struct counterexample *found = decision->result.counterexample;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct lts_edge));
    for (guint i = 0; i < found->run->len; i++) {
        struct run_step step = g_array_index(found->run, struct run_step, i);
        g_array_append_val(path, ((struct lts_edge){.event = step.event, .target = step.cause}));
    }
    struct walk *walk = extend_routes(verification->ensemble,
                                      &(struct route){part->product, part, path, found->loop_start}, 1);
    json_t *run = evidence_of_walk(verification, walk, COUNTEREXAMPLE_RUN, NULL, decision);
    if (run != NULL && found->loop_start != COUNTEREXAMPLE_NO_LOOP &&
        walk->loop_start == COUNTEREXAMPLE_NO_LOOP)
        field_append(
            run, "explanation",
            json_string("The end of this run repeats for ever as far as the formula can see. It is shown "
                        "once, since the other components take very long to repeat with it."));
    walk_free(walk);
    return run;
}

static void decide_on_quotient(struct verification *verification, struct attempt *attempt)
{
    struct part *part = minimise(verification, attempt);
    if (part == NULL)
        return;
    struct machine *machine = part_as_machine(part);
    struct decision decision = whole_decide(verification, attempt->question, machine, 0);
    attempt->verdict = decision.result.verdict;
    attempt->reason = g_strdup(decision.result.reason);
    attempt->delay = decision.delay;
    if (decision.result.counterexample != NULL) {
        attempt->run = real_run(verification, part, &decision);
        evidence_explain(attempt->run, decision.explanation);
        if (attempt->run == NULL)
            attempt_withdraw(attempt);
    }
    decision_clear(&decision);
    machine_free(machine);
    part_free(part);
}

void branching_decide(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    g_autoptr(GPtrArray) scope = scope_of(verification, &inquiry->question);
    struct attempt attempt =
        attempt_make(verification, "branching", decide_on_quotient, &inquiry->question, scope, limit);
    attempt_conclude(verification, &attempt, inquiry, METHOD_REDUCED);
}

char *branching_advise_bound(struct verification *verification, const struct entry *entry)
{
    const struct question *question = &entry->on_meaning.question;
    g_autoptr(GPtrArray) scope = scope_of(verification, question);
    struct attempt attempt = {
        .question = question, .scope = scope, .limit = inquiry_state_limit(verification, 1)};
    struct decide_options options = {
        .search = verification->search, .timed = true, .timelock_free = true, .state_limit = attempt.limit};
    options.search.cluster = NULL;
    if (!verification->composing)
        return whole_machine(verification) == NULL
                   ? NULL
                   : advise_bound(verification->whole_machine, question->formula, &options);
    struct part *part = minimise(verification, &attempt);
    struct machine *machine = part == NULL ? NULL : part_as_machine(part);
    char *advice = machine == NULL ? NULL : advise_bound(machine, question->formula, &options);
    machine_free(machine);
    part_free(part);
    attempt_clear(&attempt);
    return advice;
}
