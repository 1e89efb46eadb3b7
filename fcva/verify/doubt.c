#include "fcva/verify/doubt.h"

#include "cctl2cspt/digitisation.h"
#include "cctl2cspt/monitor.h"

struct assessment {
    const struct checking *checking;
    const struct import_timing *timing;
    const struct verify_options *options;
    bool is_alone; /* components are checked alone, and their assumptions are about their environment */
    struct model_clocks clocks;
    /* Of the assumptions about the environment. */
    uint64_t period;              /* in tocks, or 0 if they have no bounds */
    const struct claim *strict;   /* one that the rounding of a run may break, or NULL */
    const struct claim *lenient;  /* one that a run on ticks may meet only there, or NULL */
    bool may_stop_time;           /* one of them restricts the runs by a deadline */
    struct claim *closed_claims;  /* all claims, with the closure in place of each such assumption */
    struct verification *closure; /* of those claims, once it is needed */
};

/* What has been found on ticks. */
struct finding {
    enum verdict verdict;
    bool rests_on_a_run, rests_on_all_runs; /* with neither, on both */
    unsigned cuts;
    uint64_t period; /* of its own bounds */
    /* Beside all runs, it needs some to exist: one that has the delay, or that leads on from each state. */
    bool needs_delay, needs_event, needs_tock;
};

size_t doubt_counterpart(const struct verification *verification, size_t index,
                         const struct verification *other)
{
    if (index >= verification->result_count)
        return index - verification->result_count + other->result_count;
    /* The claims of the file come first, in one order. Any that the verifier adds may differ. */
    bool is_same =
        index < other->result_count &&
        g_str_equal(verification->results[index].claim->name, other->results[index].claim->name) &&
        g_str_equal(verification->results[index].claim->written, other->results[index].claim->written);
    return is_same ? index : SIZE_MAX;
}

static bool restricts_runs(const struct assessment *assessment, const struct claim *claim)
{
    if (!assessment->is_alone)
        return claim->role == CLAIM_ASSUME && claim->owner == OWNER_SYSTEM;
    const struct verification *verification = assessment->checking->verification;
    for (size_t i = 0; claim->role == CLAIM_ASSUME && i < verification->result_count; i++)
        if (verification->results[i].claim == claim)
            return true;
    return false;
}

static void read_assumptions(struct assessment *assessment)
{
    const struct claims *claims = assessment->checking->claims;
    assessment->closed_claims = g_new(struct claim, claims->count + 1);
    for (size_t i = 0; i < claims->count; i++) {
        const struct claim *claim = &claims->items[i];
        assessment->closed_claims[i] = *claim;
        if (!restricts_runs(assessment, claim))
            continue;
        assessment->period = formula_period(claim->formula, assessment->period);
        assessment->may_stop_time |= formula_fragment(claim->formula, NULL) != FRAGMENT_NONE &&
                                     assumption_may_stop_time(claim->formula);
        bool is_kept = assumption_keeps_grid_runs(claim->formula);
        if (!is_kept)
            assessment->lenient = claim;
        if (!is_kept || !assessment->timing->is_punctual)
            assessment->closed_claims[i].formula = assumption_closure(claims->pool, claim->formula);
        if (assessment->closed_claims[i].formula != claim->formula)
            assessment->strict = claim;
    }
}

static void drop_findings_not_in(struct verification *verification, const struct verification *other)
{
    g_autoptr(GHashTable) messages = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < other->findings->len; i++)
        g_hash_table_add(messages, g_array_index(other->findings, struct probe_finding, i).message);
    for (guint i = verification->findings->len; i-- > 0;) {
        const struct probe_finding *finding = &g_array_index(verification->findings, struct probe_finding, i);
        if ((finding->kind == FINDING_UNREACHABLE_STATE || finding->kind == FINDING_DEAD_TRANSITION) &&
            !g_hash_table_contains(messages, finding->message))
            g_array_remove_index(verification->findings, i);
    }
}

static void verify_closure(struct assessment *assessment)
{
    const struct checking *checking = assessment->checking;
    struct claims claims = {assessment->closed_claims, checking->claims->count, checking->claims->pool};
    struct diagnostics *repeated = diagnostics_new();
    struct verify_options options = *assessment->options;
    options.gives_up = NULL;
    assessment->closure = verify_system(&checking->system, &claims, &options, NULL, repeated);
    diagnostics_free(repeated);
    if (assessment->closure != NULL)
        drop_findings_not_in(checking->verification, assessment->closure);
}

static struct doubt doubt_of(const struct assessment *assessment, struct finding found, bool closure_agrees)
{
    const struct import_timing *timing = assessment->timing;
    if (found.verdict == VERDICT_UNKNOWN)
        return (struct doubt){DOUBT_NONE, 0, NULL};
    if (timing->lacks_latency && (found.period != 0 || assessment->period != 0))
        return (struct doubt){DOUBT_LATENCY, 0, NULL};
    if (timing->tick == 1)
        return (struct doubt){DOUBT_NONE, 0, NULL};
    uint64_t period = period_of_both(period_of_both(found.period, assessment->period), timing->period);
    if (found.cuts >= CUTS_NEVER_ENOUGH)
        return (struct doubt){DOUBT_TICKS, 0, NULL};
    /* With no duration anywhere, one tick is as good as many. */
    if (period != 0 && period < found.cuts)
        return (struct doubt){DOUBT_TICKS, MAX((int64_t)period * timing->tick / found.cuts, 1), NULL};
    /* A deadline may demand an input that an assumption forbids, and neither ticks nor the closure show it.
     */
    bool may_clash = (found.needs_event || found.needs_tock) && assessment->may_stop_time;
    if ((!found.rests_on_all_runs || found.needs_delay || found.needs_event || may_clash) &&
        assessment->lenient != NULL)
        return (struct doubt){DOUBT_ASSUMPTION, 0, assessment->lenient};
    if (!found.rests_on_a_run && assessment->strict != NULL &&
        (may_clash || !found.rests_on_all_runs || !closure_agrees))
        return (struct doubt){DOUBT_ASSUMPTION, found.rests_on_all_runs ? timing->tick / 2 : 0,
                              assessment->strict};
    return (struct doubt){DOUBT_NONE, 0, NULL};
}

/* Of deadlock, timelock or an exceeded bound. */
static struct finding finding_of_safety(const struct assessment *assessment, enum verdict verdict,
                                        bool is_timelock, bool is_deadlock)
{
    bool passes = verdict == VERDICT_PASS;
    return (struct finding){verdict,
                            !passes,
                            passes,
                            is_timelock && passes && assessment->timing->has_windows ? 2 : 1,
                            .needs_event = is_deadlock && passes,
                            .needs_tock = is_timelock && passes};
}

static struct finding finding_of_result(const struct assessment *assessment, const struct result *result)
{
    const struct claim *claim = result->claim;
    const struct formula *formula = claim->formula;
    bool passes = given_verdict(result) == VERDICT_PASS;
    if (claim->role == CLAIM_QUERY) {
        /* A delay is a bound in the answer. */
        bool is_plain = claim->from->propositional && claim->to->propositional;
        return (struct finding){result->verdict,    false, true, is_plain ? 1 : CUTS_NEVER_ENOUGH, 1,
                                .needs_delay = true};
    }
    if (formula == NULL)
        return finding_of_safety(assessment, result->verdict, claim->kind == CLAIM_TIMELOCK_FREE,
                                 claim->kind == CLAIM_DEADLOCK_FREE);
    bool is_monitored =
        (passes && result->proof.about_traces) || formula_fragment(formula, NULL) == FRAGMENT_EXACT;
    /* The pass of a component alone also says that it does not stop time. */
    return (struct finding){given_verdict(result),
                            passes ? formula->existential : formula->universal,
                            passes ? formula->universal : formula->existential,
                            formula_cuts(formula, passes, is_monitored, assessment->clocks),
                            .period = formula_period(formula, 0),
                            .needs_tock = result->is_alone && passes};
}

static struct doubt doubt_of_result(const struct assessment *assessment, size_t index)
{
    const struct result *result = &assessment->checking->verification->results[index];
    size_t place = assessment->closure != NULL
                       ? doubt_counterpart(assessment->checking->verification, index, assessment->closure)
                       : SIZE_MAX;
    const struct result *closed = place != SIZE_MAX ? &assessment->closure->results[place] : NULL;
    if (result->proof.rule == RULE_ASSUMED)
        return (struct doubt){DOUBT_NONE, 0, NULL};
    return doubt_of(assessment, finding_of_result(assessment, result),
                    closed != NULL && given_verdict(closed) == given_verdict(result) &&
                        closed->delay == result->delay);
}

static struct doubt doubt_of_condition(const struct assessment *assessment, size_t index)
{
    const struct side_condition *condition =
        &g_array_index(assessment->checking->verification->side_conditions, struct side_condition, index);
    if (condition->proof.rule == RULE_NONE)
        return (struct doubt){DOUBT_NONE, 0, NULL};
    const GArray *closed = assessment->closure != NULL ? assessment->closure->side_conditions : NULL;
    return doubt_of(
        assessment,
        finding_of_safety(assessment, condition->holds, g_str_equal(condition->name, "timelock-free"), false),
        closed != NULL && g_array_index(closed, struct side_condition, index).holds == condition->holds);
}

/* Tells whether the closure of the assumptions might remove one of the doubts. */
static bool assess(const struct assessment *assessment, struct doubt *doubts)
{
    const struct verification *verification = assessment->checking->verification;
    size_t results = verification->result_count, count = results + verification->side_conditions->len;
    bool wants_closure = false, doubts_condition = false;
    for (size_t i = count; i-- > 0;) {
        doubts[i] =
            i < results ? doubt_of_result(assessment, i) : doubt_of_condition(assessment, i - results);
        wants_closure |= doubts[i].kind == DOUBT_ASSUMPTION && doubts[i].tick != 0;
        doubts_condition |= i >= results && doubts[i].kind != DOUBT_NONE;
        if (i < results && doubts_condition && doubts[i].kind == DOUBT_NONE &&
            verification->results[i].verdict == VERDICT_PASS &&
            (verification->results[i].proof.needs_bounds ||
             verification->results[i].proof.needs_timelock_free))
            doubts[i].kind = DOUBT_CONDITION;
    }
    return wants_closure;
}

struct doubt *doubts_find(const struct checking *checking, const struct import_timing *timing,
                          const struct verify_options *options)
{
    const struct verification *verification = checking->verification;
    struct assessment assessment = {.checking = checking, .timing = timing, .options = options};
    for (size_t i = 0; i < verification->result_count; i++)
        assessment.is_alone |= verification->results[i].is_alone;
    /* A component alone has no queue before it, and its inputs can come at any instant. */
    struct import_timing open = *timing;
    open.is_punctual = open.lacks_latency = false;
    if (assessment.is_alone)
        assessment.timing = timing = &open;
    read_assumptions(&assessment);
    /* An assumption with a bound has clocks too, and may have any number. */
    bool is_timed = assessment.period != 0;
    assessment.clocks = (struct model_clocks){is_timed ? CUTS_NEVER_ENOUGH : timing->clocks,
                                              is_timed || timing->has_waits, timing->is_punctual};
    struct doubt *doubts =
        g_new0(struct doubt, verification->result_count + verification->side_conditions->len);
    if (assess(&assessment, doubts)) {
        verify_closure(&assessment);
        assess(&assessment, doubts);
    }
    verification_free(assessment.closure);
    g_free(assessment.closed_claims);
    return doubts;
}
