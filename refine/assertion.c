#include "refine/assertion.h"

#include "cspt/compile/compile.h"
#include "cspt/reference/reference.h"
#include "refine/cluster/cluster.h"
#include "refine/reduce/reduce.h"
#include "refine/zones/assertion.h"

/* In zones or states. With small constants, a zone costs about as much as STATES_PER_ZONE states. */
enum { GLANCE = 200, FIRST_TURN = 1 << 20, TURN_GROWTH = 16, STATES_PER_ZONE = 32 };

static bool compile_check(struct script *script, const struct assertion *assertion,
                          const struct search_options *options, struct check *check,
                          struct diagnostics *diagnostics)
{
    struct compile_options compiling = {
        .quotient = reduce_quotient,
        .compress = reduce_compress,
        .reduce = options->reduce,
        /* What stays reachable, or follows a refusal, is more than failures and divergences tell. */
        .keep_branching = assertion->property == PROPERTY_TIMED_DEADLOCK_FREE ||
                          assertion->property == PROPERTY_TIMELOCK_FREE ||
                          model_sees_revivals(assertion->model),
        .ignores_refusals =
            assertion->model == MODEL_TRACES || assertion->property == PROPERTY_DIVERGENCE_FREE,
        .budget = options->budget,
    };
    if (assertion->property == PROPERTY_REFINEMENT) {
        check->specification = compile_process(script, assertion->specification, &compiling, diagnostics);
        if (check->specification == NULL)
            return false;
    }
    compiling.eager = options->cluster != NULL;
    check->implementation = compile_process(script, assertion->implementation, &compiling, diagnostics);
    if (options->cluster != NULL)
        check->identity =
            script_event_order(script) ^ g_str_hash(assertion->text == NULL ? "" : assertion->text);
    return check->implementation != NULL;
}

static void withdraw(struct check_result *result, char *reason)
{
    struct check_result unknown = {.reason = reason, .reached = result->reached};
    check_result_clear(result);
    *result = unknown;
}

/* A script that fails without an error has run out of its own budget, which may have less memory than ours.
 */
static char *reason_for_stopping(struct budget *budget, const struct diagnostics *found)
{
    if (diagnostics_error_count(found) > 0)
        return g_strdup(CHECK_MACHINE_FAILED);
    return g_strdup(budget_is_open(budget) ? "out of memory" : budget_reason(budget));
}

static void confirm(struct script *script, const struct assertion *assertion, struct budget *budget,
                    struct check_result *result, struct diagnostics *found)
{
    g_autofree char *problem = NULL;
    result->replayed = reference_replay(script, assertion, result->counterexample, &problem, found);
    if (result->replayed == NULL)
        withdraw(result,
                 problem == NULL
                     ? reason_for_stopping(budget, found)
                     : g_strdup_printf("the reference interpreter did not confirm the counterexample (%s); "
                                       "try --no-reduce, and please report this",
                                       problem));
}

/* An assertion on its way to a verdict. Each engine keeps what it has built from one turn to the next. */
struct race {
    struct script *script;
    const struct assertion *assertion;
    const struct search_options *options;
    struct diagnostics *found;
    struct check check;
    struct budget *tick_budget, *zone_budget;
    struct timed_automaton *automaton;
    bool ticks_spent, zones_spent;
    struct check_result result; /* of the last turn that has more to say than that it met its limit */
};

static void keep_result(struct race *race, struct check_result result, struct budget *budget)
{
    if (diagnostics_error_count(race->found) > 0 || g_strcmp0(result.reason, CHECK_MACHINE_FAILED) == 0)
        withdraw(&result, reason_for_stopping(budget, race->found));
    if (result.verdict == VERDICT_FAIL)
        confirm(race->script, race->assertion, budget, &result, race->found);
    check_result_clear(&race->result);
    race->result = result;
}

static void release_ticks(struct race *race)
{
    g_clear_pointer(&race->check.specification, machine_free);
    g_clear_pointer(&race->check.implementation, machine_free);
    race->ticks_spent = true;
}

/* Returns whether it is the last turn that the caller's limit allows. A limit of 0 is none. */
static bool limit_turn(struct search_options *options, uint64_t limit)
{
    if (limit == 0 || (options->state_limit != 0 && options->state_limit <= limit))
        return true;
    options->state_limit = limit;
    return false;
}

static void run_ticks(struct race *race, uint64_t limit)
{
    struct search_options own = *race->options;
    own.budget = race->tick_budget;
    bool last = limit_turn(&own, limit);
    struct check_result result = {0};
    if (race->check.implementation != NULL ||
        compile_check(race->script, race->assertion, &own, &race->check, race->found)) {
        result = check_machines(&race->check, &own);
        if (result.counterexample != NULL)
            result.counterexample->hints = compile_take_hints(race->check.implementation);
    } else {
        /* The other ranks then search without this one. */
        cluster_gather(own.cluster, NULL, own.budget, &(size_t){0});
        result.reason = reason_for_stopping(own.budget, race->found);
    }
    if (last || result.verdict != VERDICT_UNKNOWN || result.reached.states < limit ||
        !budget_is_open(own.budget))
        release_ticks(race);
    keep_result(race, result, own.budget);
}

static struct zone_answer search_zones(const struct race *race, uint64_t limit,
                                       struct diagnostics *diagnostics)
{
    struct search_options own = *race->options;
    bool last = limit_turn(&own, limit);
    struct zone_answer answer =
        zones_decide_assertion(race->automaton, race->assertion, 0, &own, diagnostics);
    answer.too_large &= !last;
    return answer;
}

static void run_zones(struct race *race, uint64_t limit)
{
    struct zone_answer answer = search_zones(race, limit, race->found);
    race->zones_spent = !answer.too_large;
    if (race->zones_spent)
        g_clear_pointer(&race->automaton, timed_automaton_free);
    /* Where zones cannot be used at all, what ticks have said is the better reason. */
    if (answer.result.verdict != VERDICT_UNKNOWN || !race->ticks_spent ||
        !budget_is_open(race->zone_budget)) {
        keep_result(race, answer.result, race->zone_budget);
        answer.result = (struct check_result){0};
    }
    if (race->result.verdict == VERDICT_FAIL && race->result.counterexample->kind == COUNTEREXAMPLE_REFUSAL)
        zones_describe_refusal(race->script, race->assertion, &race->result);
    zone_answer_clear(&answer);
}

static bool is_open(const struct race *race)
{
    return race->result.verdict == VERDICT_UNKNOWN && diagnostics_error_count(race->found) == 0 &&
           (budget_is_open(race->options->budget) || race->result.reason == NULL);
}

/* Effort is counted, so the same engine wins on every machine. The constants that a glance at the zones has
 * met say which engine goes first, and gets the greater share. */
static void take_turns(struct race *race)
{
    struct zone_answer glance = search_zones(race, GLANCE, NULL);
    zone_answer_clear(&glance);
    for (uint64_t effort = FIRST_TURN; is_open(race) && !(race->ticks_spent && race->zones_spent);
         effort *= TURN_GROWTH) {
        bool small = race->zones_spent || race->automaton->largest_constant <= LARGEST_SMALL_CONSTANT;
        if (!small)
            run_zones(race, race->ticks_spent ? 0 : effort);
        if (is_open(race) && !race->ticks_spent)
            run_ticks(race, race->zones_spent ? 0 : effort);
        if (small && is_open(race) && !race->zones_spent)
            run_zones(race, race->ticks_spent ? 0 : effort / STATES_PER_ZONE);
    }
}

struct check_result check_assertion(struct script *script, const struct assertion *assertion,
                                    const struct search_options *options, struct diagnostics *diagnostics)
{
    struct race race = {script,
                        assertion,
                        options,
                        diagnostics_new(),
                        .check = {.property = assertion->property,
                                  .model = assertion->model,
                                  .trace = assertion->trace,
                                  .trace_length = assertion->trace_length},
                        .tick_budget = budget_share(options->budget, 0, 0),
                        .zone_budget = budget_share(options->budget, 0, 0)};
    if (script_is_timed(script) && options->reduce && options->cluster == NULL &&
        zones_suit_assertion(assertion)) {
        race.automaton = timed_automaton_new(script, race.zone_budget);
        take_turns(&race);
    } else {
        run_ticks(&race, 0);
    }
    release_ticks(&race);
    timed_automaton_free(race.automaton);
    diagnostics_move(diagnostics, race.found);
    diagnostics_free(race.found);
    budget_free(race.tick_budget);
    budget_free(race.zone_budget);
    return race.result;
}
