#include "verify/whole.h"

#include "cspt/compile/compile.h"
#include "cspt/machine/reachability.h"
#include "refine/reach.h"
#include "refine/reduce/reduce.h"
#include "verify/entries.h"
#include "verify/formulas.h"
#include "verify/runs.h"
#include "verify/terms.h"

/* A queue alone has far too many states, so without reductions it is not worth more states and steps than
 * this to find out whether a leaf can be held whole. */
enum { UNREDUCED_LEAF_WORK = 1 << 11 };

struct whole {
    struct machine *machine;
    size_t exceeds; /* it has more states than this */
    /* A few edges of every state. They are explored once, and only kept if that is complete. */
    bool tried_thin;
    struct state_graph thin;
    struct budget *thin_budget;
};

struct whole *whole_new(void)
{
    return g_new0(struct whole, 1);
}

void whole_free(struct whole *whole)
{
    state_graph_clear(&whole->thin);
    g_clear_pointer(&whole->thin_budget, budget_free);
    machine_free(whole->machine);
    g_free(whole);
}

bool whole_is_larger(const struct verifier *verifier, size_t states)
{
    return states <= verifier->whole->exceeds;
}

static bool has_buffers(const struct verifier *verifier)
{
    for (size_t i = 0; i < verifier->architecture->component_count; i++)
        if (verifier->system->components[i].kind == COMPONENT_BUFFER)
            return true;
    return false;
}

static struct machine *compile(const struct verifier *verifier, const struct process *process)
{
    struct compile_options options = {
        .quotient = reduce_quotient,
        .compress = reduce_compress,
        .reduce = verifier->search.reduce,
        .keep_branching = true,
        .leaf_work = !verifier->search.reduce && has_buffers(verifier) ? UNREDUCED_LEAF_WORK : 0,
        .budget = verifier->budget};
    return process == NULL ? NULL
                           : compile_process(verifier->script, process, &options, verifier->diagnostics);
}

struct machine *whole_machine(struct verifier *verifier)
{
    if (verifier->whole->machine == NULL)
        verifier->whole->machine = compile(verifier, terms_of_system(verifier));
    return verifier->whole->machine;
}

static struct check_result check_deadlock(struct verifier *verifier, const struct goal *goal,
                                          const struct search_options *search)
{
    struct machine *own = NULL;
    if (members_can_end(verifier, goal->members)) {
        own = compile(verifier, terms_of_ending_system(verifier, goal));
        if (own == NULL)
            return (struct check_result){0};
    }
    g_autofree struct event_set *goals = sharing_union(&goal->events, 1);
    sharing_add_event(&goals, EVENT_OTHER);
    /* The reference interpreter knows only the deadlock of a whole process. */
    struct reach_goal progress = {goals, .kind = goal->members == NULL ? COUNTEREXAMPLE_DEADLOCK
                                                                       : COUNTEREXAMPLE_RUN};
    struct check_result result =
        reach_always(own != NULL ? own : verifier->whole->machine, &progress, search, NULL);
    machine_free(own);
    return result;
}

static struct check_result check_traces(struct verifier *verifier, const struct entry *entry,
                                        const struct search_options *search)
{
    if (entry->broken_at_start)
        return (struct check_result){VERDICT_FAIL, .counterexample = counterexample_new(COUNTEREXAMPLE_RUN)};
    struct check check = {.property = PROPERTY_REFINEMENT,
                          .model = MODEL_TRACES,
                          .specification = monitor_as_machine(entry->monitor, verifier->events),
                          .implementation = verifier->whole->machine};
    struct check_result result = check_machines(&check, search);
    machine_free(check.specification);
    return result;
}

static struct check_result search_whole(struct verifier *verifier, const struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    struct search_options search = verifier->search;
    search.state_limit = attempt->limit;
    if (goal->kind == GOAL_TRACES)
        return check_traces(verifier, goal->entry, &search);
    if (goal->kind == GOAL_BOUNDS)
        return reach_never(verifier->whole->machine, goal->events, &search);
    if (goal->kind == GOAL_DEADLOCK)
        return check_deadlock(verifier, goal, &search);
    struct check check = {.property = PROPERTY_TIMELOCK_FREE, .implementation = verifier->whole->machine};
    return check_machines(&check, &search);
}

/* The thin graph is far larger than a search's own tables, so it gets only half the memory that is left. */
static const struct lts *thin_graph(struct verifier *verifier)
{
    struct whole *whole = verifier->whole;
    if (whole->tried_thin)
        return whole->thin.lts;
    whole->tried_thin = true;
    whole->thin_budget =
        budget_share(verifier->search.budget, MAX(1, budget_room(verifier->search.budget) / 2), 0);
    struct exploration exploration = {whole->machine, .forbidden = verifier->system->faults, .thin = true,
                                      .threads = verifier->search.threads, .reporter = &verifier->search};
    whole->thin = state_graph_explore(&exploration, whole->thin_budget);
    (whole->thin.outcome == GRAPH_COMPLETE ? state_graph_forget_states : state_graph_clear)(&whole->thin);
    return whole->thin.lts;
}

/* Only where a search would have no limit, and no other rank to share it with. */
static bool pass_on_thin_graph(struct verifier *verifier, struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    if (attempt->limit != 0 || verifier->search.cluster != NULL || goal->kind == GOAL_TRACES)
        return false;
    const struct lts *lts = thin_graph(verifier);
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    attempt_note_graph(attempt, &verifier->whole->thin);
    return lts != NULL && (goal->kind == GOAL_BOUNDS ||
                           lts_always_reaches(lts, NULL, goal->kind == GOAL_TIMELOCK ? tock : goal->events,
                                              verifier->whole->thin_budget));
}

/* Takes the result's counterexample. */
static void take_result(struct verifier *verifier, struct attempt *attempt, struct check_result *result,
                        struct run_purpose purpose)
{
    attempt->check.verdict = result->verdict;
    attempt->check.states =
        MAX(result->reached.states, result->verdict == VERDICT_UNKNOWN ? attempt->check.states : 0);
    attempt->check.transitions = result->reached.transitions;
    attempt->reason = g_strdup(result->reason);
    attempt->too_large =
        result->verdict == VERDICT_UNKNOWN && attempt->limit > 0 && result->reached.states >= attempt->limit;
    if (result->counterexample == NULL)
        return;
    attempt_take_run(attempt, runs_confirm(verifier, result->counterexample, NULL, purpose));
    result->counterexample = NULL;
}

static void attempt_whole(struct verifier *verifier, struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    if (whole_machine(verifier) == NULL)
        return;
    if (goal->kind == GOAL_FORMULA || goal->kind == GOAL_DELAY) {
        struct decision decision = formulas_decide(verifier, goal, verifier->whole->machine, attempt->limit);
        attempt->check.by = BY_DIRECT_CHECK;
        attempt->delay = decision.delay;
        take_result(verifier, attempt, &decision.result, (struct run_purpose){.decision = &decision});
        run_explain(attempt->run, decision.explanation);
        decision_clear(&decision);
        return;
    }
    attempt->check.by = goal->kind == GOAL_TRACES ? BY_REFINEMENT : BY_SEARCH;
    if (pass_on_thin_graph(verifier, attempt)) {
        attempt->check.verdict = VERDICT_PASS;
    } else if (!verifier_has_errors(verifier)) {
        struct check_result result = search_whole(verifier, attempt);
        take_result(verifier, attempt, &result,
                    (struct run_purpose){.broken = goal->kind == GOAL_TRACES ? goal->entry : NULL});
        check_result_clear(&result);
    }
}

void whole_decide(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    struct attempt attempt =
        attempt_make(verifier, "whole", attempt_whole,
                     (struct attempt){&inquiry->goal, verifier->topology->elements, .limit = limit});
    inquiry->whole_spent = !attempt.too_large;
    if (attempt.too_large && inquiry->goal.entry == NULL)
        verifier->whole->exceeds = MAX(verifier->whole->exceeds, limit);
    attempt_conclude(verifier, &attempt, inquiry, METHOD_WHOLE);
}
