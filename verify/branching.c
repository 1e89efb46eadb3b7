#include "verify/branching.h"

#include "refine/compose/extend.h"
#include "verify/formulas.h"
#include "verify/runs.h"
#include "verify/shared.h"
#include "verify/whole.h"

static GPtrArray *scope_of(const struct verifier *verifier, const struct goal *goal)
{
    return goal->sees_others ? g_ptr_array_ref(verifier->topology->elements)
                             : topology_around(verifier->topology, goal->events, UINT_MAX);
}

/* What the goal can see of the attempt's scope, or NULL. */
static struct part *minimise(struct verifier *verifier, struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    struct composition composition = {
        .search = {goal->sees_others ? ORDERS_ALL : ORDERS_FOR_BRANCHING, goal->events},
        .residue = goal->sees_others ? RESIDUE_OTHER : RESIDUE_NONE};
    if (attempt_compose(verifier, attempt, composition) != GRAPH_COMPLETE)
        return NULL;
    return product_minimise(attempt->product, &(struct concealment){goal->events, composition.residue, NULL});
}

/* The run of a decision on a product, or on its quotient if `part` is given. */
static struct run *real_run(struct verifier *verifier, const struct product *product, const struct part *part,
                            const struct decision *decision)
{
    const struct counterexample *found = decision->result.counterexample;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct lts_edge));
    for (guint i = 0; i < found->run->len; i++) {
        struct run_step step = g_array_index(found->run, struct run_step, i);
        g_array_append_val(path, ((struct lts_edge){.event = step.event, .target = step.cause}));
    }
    struct walk *walk =
        extend_routes(verifier->topology, &(struct route){product, part, path, found->loop_start}, 1);
    struct run *run =
        runs_confirm_walk(verifier, walk, COUNTEREXAMPLE_RUN, (struct run_purpose){.decision = decision});
    if (run != NULL && found->loop_start != COUNTEREXAMPLE_NO_LOOP &&
        walk->loop_start == COUNTEREXAMPLE_NO_LOOP)
        g_ptr_array_add(
            run->explanation,
            g_strdup("The end of this run repeats for ever as far as the formula can see. It is shown "
                     "once, since the other components take very long to repeat with it."));
    run_explain(run, decision->explanation);
    walk_free(walk);
    return run;
}

static void decide_on_quotient(struct verifier *verifier, struct attempt *attempt)
{
    struct part *part = minimise(verifier, attempt);
    if (part == NULL)
        return;
    struct machine *machine = numbered_machine_new(automaton_lts(part->automaton));
    struct decision decision = formulas_decide(verifier, attempt->goal, machine, 0);
    attempt->check.verdict = decision.result.verdict;
    attempt->reason = g_strdup(decision.result.reason);
    attempt->delay = decision.delay;
    if (decision.result.counterexample != NULL)
        attempt_take_run(attempt, real_run(verifier, part->product, part, &decision));
    decision_clear(&decision);
    machine_free(machine);
    part_free(part);
}

void branching_decide(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    g_autoptr(GPtrArray) scope = scope_of(verifier, &inquiry->goal);
    struct attempt attempt = attempt_make(verifier, "branching", decide_on_quotient,
                                          (struct attempt){&inquiry->goal, scope, .limit = limit});
    attempt_conclude(verifier, &attempt, inquiry, METHOD_REDUCED);
}

bool branching_holds_in_survey(struct verifier *verifier, const struct goal *goal, struct run **witness)
{
    guint group = goal->formula->existential && !goal->sees_others ? shared_group_of(verifier, goal->events)
                                                                   : G_MAXUINT;
    const struct product *survey = group == G_MAXUINT ? NULL : shared_survey(verifier, group);
    const struct lts *skeleton = survey == NULL ? NULL : shared_skeleton(verifier, group);
    if (skeleton == NULL)
        return false;
    struct machine *machine = numbered_machine_new(skeleton);
    struct decision decision = formulas_decide(verifier, goal, machine, 0);
    bool holds = decision.result.verdict == VERDICT_PASS;
    if (holds && witness != NULL && decision.result.counterexample != NULL)
        holds = (*witness = real_run(verifier, survey, NULL, &decision)) != NULL;
    decision_clear(&decision);
    machine_free(machine);
    return holds;
}

char *branching_advise_bound(struct verifier *verifier, const struct entry *entry)
{
    const struct goal *goal = &entry->on_meaning.goal;
    g_autoptr(GPtrArray) scope = scope_of(verifier, goal);
    struct attempt attempt = {.goal = goal, .scope = scope, .limit = round_limit(verifier, 1)};
    struct decide_options options = formulas_options(verifier, attempt.limit);
    if (!verifier->composing)
        return whole_machine(verifier) == NULL
                   ? NULL
                   : advise_bound(whole_machine(verifier), goal->formula, &options);
    struct part *part = minimise(verifier, &attempt);
    struct machine *machine = part == NULL ? NULL : numbered_machine_new(automaton_lts(part->automaton));
    char *advice = machine == NULL ? NULL : advise_bound(machine, goal->formula, &options);
    machine_free(machine);
    part_free(part);
    attempt_clear(&attempt);
    return advice;
}
