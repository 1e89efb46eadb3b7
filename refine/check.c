/* Each property as a question for the search. Termination is Hoare's: tick is an event like any other, which
 * can be refused, and after which a process is deadlocked. */
#include "refine/check.h"

#include "cspt/machine/lts.h"
#include "refine/cluster/cluster.h"
#include "refine/normal/refusals.h"
#include "refine/reach.h"
#include "refine/search/question.h"

static struct question goal_question(struct machine *machine, const struct reach_goal *goal)
{
    return (struct question){.machine = machine,
                             .listed = goal->events,
                             .listed_kind = STEP_VISIBLE | (goal->all_but ? 0 : STEP_GOAL),
                             .other_kind = STEP_VISIBLE | (goal->all_but ? STEP_GOAL : 0),
                             .tick_kind = STEP_GOAL,
                             .trap_rule = TRAP_NO_GOAL,
                             .trap_failure = goal->kind};
}

struct check_result reach_always(struct machine *machine, const struct reach_goal *goal,
                                 const struct search_options *options, struct event_set **occurring)
{
    struct question question = goal_question(machine, goal);
    question.occurring = occurring;
    if (occurring != NULL)
        *occurring = NULL;
    return question_decide(&question, options);
}

struct check_result reach_events(struct machine *machine, const struct search_options *options,
                                 struct event_set **occurring)
{
    *occurring = NULL;
    return question_decide(
        &(struct question){.machine = machine, .other_kind = STEP_VISIBLE, .occurring = occurring}, options);
}

struct check_result reach_never(struct machine *machine, const struct event_set *events,
                                const struct search_options *options)
{
    return question_decide(
        &(struct question){.machine = machine,
                           .listed = events,
                           .listed_kind = STEP_FORBIDDEN,
                           .other_kind = STEP_VISIBLE,
                           .tick_kind = event_set_has(events, EVENT_TICK) ? STEP_FORBIDDEN : 0,
                           .step_failure = COUNTEREXAMPLE_TRACE},
        options);
}

static struct check_result check_time(const struct check *check, const struct search_options *options)
{
    bool is_deadlock = check->property == PROPERTY_TIMED_DEADLOCK_FREE;
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    struct reach_goal goal = {tock, is_deadlock,
                              is_deadlock ? COUNTEREXAMPLE_DEADLOCK : COUNTEREXAMPLE_TIMELOCK};
    struct question question = goal_question(check->implementation, &goal);
    question.identity = check->identity;
    return question_decide(&question, options);
}

static struct check_result check_trace(struct question question, const struct search_options *options)
{
    struct budget *budget = budget_share(options->budget, 0, 0);
    struct lts_builder builder = {.budget = budget};
    for (size_t i = 0; i < question.trace_length; i++)
        lts_builder_add(&builder, i, question.trace[i], i + 1);
    struct lts *line = lts_builder_finish(&builder, question.trace_length + 1);
    struct check_result result = {0};
    if (line == NULL) {
        result.reason = g_strdup(budget_reason(budget));
    } else {
        question.specification = lts_as_machine(line);
        result = question_decide(&question, options);
        machine_free(question.specification);
        lts_free(line);
    }
    budget_free(budget);
    return result;
}

/* A process is deterministic if it refines its own normal form with every choice made external. A machine
 * without choices is its own normal form, which a plain search shows far more cheaply. */
static struct check_result check_determinism(struct question question, const struct search_options *options)
{
    struct question plain = question;
    plain.forbids_choice = true;
    plain.trap_rule = TRAP_NONE;
    struct check_result result = question_decide(&plain, options);
    if (result.verdict != VERDICT_FAIL)
        return result;
    check_result_clear(&result);
    question.specification = question.machine;
    question.normal_kind = NORMAL_DETERMINISTIC;
    return question_decide(&question, options);
}

static struct check_result check_refusals(const struct check *check, const struct search_options *options)
{
    struct search_options own = *options;
    own.budget = budget_share(options->budget, 0, 0);
    struct question question = {.machine = refusals_product(check, own.budget),
                                .other_kind = STEP_VISIBLE,
                                .tick_kind = STEP_VISIBLE,
                                .forbids_deadlock = true,
                                .trap_rule =
                                    model_sees_divergence(check->model) ? TRAP_DIVERGENCE : TRAP_NONE};
    struct check_result result = {0};
    bool failed = question.machine == NULL;
    if (failed) {
        /* The other ranks then search without this one. */
        cluster_gather(own.cluster, NULL, own.budget, &(size_t){0});
    } else {
        result = question_decide(&question, &own);
        failed = result.verdict == VERDICT_FAIL && result.counterexample->kind == COUNTEREXAMPLE_DEADLOCK &&
                 !refusals_interpret(question.machine, result.counterexample);
    }
    if (failed) {
        check_result_clear(&result);
        result.reason =
            g_strdup(budget_is_open(own.budget) ? CHECK_MACHINE_FAILED : budget_reason(own.budget));
    }
    machine_free(question.machine);
    budget_free(own.budget);
    return result;
}

struct check_result check_machines(const struct check *check, const struct search_options *options)
{
    if (model_sees_revivals(check->model))
        return check_refusals(check, options);
    static const enum normal_kind normal_kinds[] = {
        [MODEL_TRACES] = NORMAL_TRACES,
        [MODEL_FAILURES] = NORMAL_FAILURES,
        [MODEL_FAILURES_DIVERGENCES] = NORMAL_FAILURES_DIVERGENCES,
    };
    struct question question = {
        .identity = check->identity,
        .machine = check->implementation,
        .normal_kind = normal_kinds[check->model],
        .other_kind = STEP_VISIBLE,
        .tick_kind = STEP_VISIBLE,
        .trap_rule = check->model == MODEL_FAILURES_DIVERGENCES ? TRAP_DIVERGENCE : TRAP_NONE,
        .step_failure = COUNTEREXAMPLE_TRACE,
    };
    switch (check->property) {
    case PROPERTY_REFINEMENT:
        question.specification = check->specification;
        break;
    case PROPERTY_DEADLOCK_FREE:
        question.forbids_deadlock = true;
        question.tick_kind = STEP_FORBIDDEN;
        question.step_failure = COUNTEREXAMPLE_TERMINATION;
        break;
    case PROPERTY_DIVERGENCE_FREE:
        question.trap_rule = TRAP_DIVERGENCE;
        break;
    case PROPERTY_DETERMINISTIC:
        return check_determinism(question, options);
    case PROPERTY_HAS_TRACE:
        question.follows_trace = true;
        question.trace = check->trace;
        question.trace_length = check->trace_length;
        return check_trace(question, options);
    case PROPERTY_TIMED_DEADLOCK_FREE:
    case PROPERTY_TIMELOCK_FREE:
        return check_time(check, options);
    case PROPERTY_FORMULA:
        g_assert_not_reached();
    }
    return question_decide(&question, options);
}
