/* A goal is tried on the whole system if that is quick, then on its independent groups, then on
 * neighbourhoods, and then on the whole system in earnest. */
#include "verify/zones/strategy.h"

#include "cctl2cspt/zones/decide.h"
#include "verify/entries.h"
#include "verify/runs.h"
#include "verify/zones/extend.h"

/* Above the first constant, zones go before the compositional rules. Above the second, ticks get no turn
 * while zones can still go on; below it, they get theirs from TICKS_ROUND on. */
enum { LARGE_CONSTANT = 500, HOPELESS_CONSTANT = 100000, TICKS_ROUND = 2 };
/* Zones for each state of a round where they go first, and states for each zone where they do not. */
enum { ZONES_PER_STATE = 8, STATES_PER_ZONE = 16 };
enum { QUICK_FRACTION = 8, SURVEY_LIMIT = 20000, NEIGHBOURHOOD_FRACTION = 16, FARTHEST_NEIGHBOURS = 3 };
enum { ADVICE_FRACTION = 32, MOST_SECOND_GROUPS = 3 };

struct zoning {
    struct zone_searcher *searcher; /* NULL if only ticks may be used */
    int64_t largest_bound;          /* in the assumptions about the environment */
    struct zone_groups *groups;     /* or NULL */
    size_t grouping_limit;          /* with which none were found; SIZE_MAX if none will be */
    /* Events that the system can do; and some among which are all that it can, or NULL. */
    struct event_set *seen, *possible;
    bool surveyed;
};

struct zoning *zoning_new(const struct verifier *verifier)
{
    struct zoning *zoning = g_new0(struct zoning, 1);
    if (verifier->search.reduce && verifier->search.cluster == NULL && script_is_timed(verifier->script))
        zoning->searcher = zone_searcher_new(verifier);
    zoning->seen = event_set_new(NULL, 0);
    for (size_t i = 0; i < verifier->entry_count; i++) {
        const struct entry *entry = &verifier->entries[i];
        int64_t bound = entry_is_environment(entry) ? formula_largest_bound(entry->claim->formula) : 0;
        zoning->largest_bound = MAX(zoning->largest_bound, bound);
    }
    /* The look for constants is made now, since later several threads may ask. */
    if (zoning->searcher != NULL)
        zone_searcher_largest_constant(zoning->searcher);
    return zoning;
}

void zoning_free(struct zoning *zoning)
{
    if (zoning == NULL)
        return;
    zone_searcher_free(zoning->searcher);
    g_clear_pointer(&zoning->groups, zone_groups_free);
    g_free(zoning->seen);
    g_free(zoning->possible);
    g_free(zoning);
}

static int64_t largest_constant(const struct zoning *zoning, const struct formula *formula)
{
    if (zoning == NULL || zoning->searcher == NULL)
        return 0;
    int64_t in_model = zone_searcher_largest_constant(zoning->searcher),
            in_formula = formula_largest_bound(formula);
    return MAX(MAX(in_model, in_formula), zoning->largest_bound);
}

bool zones_go_first(const struct verifier *verifier, const struct formula *formula)
{
    return verifier->options->prefers_zones ||
           largest_constant(verifier->zoning, formula) >
               (verifier->composing ? LARGE_CONSTANT : LARGEST_SMALL_CONSTANT);
}

static void add_events(struct event_set **set, const struct event_set *events)
{
    g_autofree struct event_set *old = *set;
    *set = sharing_union((const struct event_set *[]){old, events}, 2);
}

static struct run *take_run(struct verifier *verifier, struct zone_task task, struct zone_answer *answer)
{
    struct check_result *result = &answer->result;
    struct zoning *zoning = verifier->zoning;
    if (!zone_task_confirm(verifier, task, result->counterexample, &result->replayed))
        return NULL;
    struct run *run = NULL;
    if (task.scope->len == verifier->topology->elements->len) {
        run = verification_add_run(verifier->verification, g_steal_pointer(&result->counterexample),
                                   g_steal_pointer(&result->replayed));
    } else {
        struct counterexample *whole = zone_groups_extend(zoning->groups, zoning->searcher, task.scope,
                                                          result->counterexample, task.limit);
        run = whole == NULL ? NULL : verification_add_run(verifier->verification, whole, NULL);
        if (result->counterexample->loop_start != COUNTEREXAMPLE_NO_LOOP)
            g_ptr_array_add(answer->explanation, g_strdup("the run can go on like this for ever"));
    }
    run_explain(run, answer->explanation);
    if (run != NULL && task.goal->kind == GOAL_TRACES)
        runs_explain_trace(verifier, run, task.goal->formula);
    return run;
}

/* Searches the whole system or a union of groups, and makes the outcome the attempt's. Adds the events that
 * the scope may do to `*possible`. */
static void search_scope(struct verifier *verifier, struct attempt *attempt, const GPtrArray *scope,
                         size_t limit, struct event_set **possible)
{
    struct zoning *zoning = verifier->zoning;
    g_autofree struct event_set *shared =
        zoning->groups == NULL ? event_set_new(NULL, 0) : zone_groups_withheld(zoning->groups, scope);
    struct zone_task task = {attempt->goal, scope, shared, limit};
    struct zone_answer answer = zone_searcher_ask(zoning->searcher, task, verifier->diagnostics);
    attempt->check.verdict = answer.result.verdict;
    attempt->check.states += answer.result.reached.states;
    attempt->check.transitions += answer.result.reached.transitions;
    attempt->check.abstraction = MAX(attempt->check.abstraction, answer.abstraction);
    attempt->too_large = answer.too_large;
    g_autofree struct event_set *seen = event_set_difference(answer.seen, shared);
    if (zoning->groups == NULL || zoning->groups->stirring->len == 0)
        add_events(&zoning->seen, seen);
    if (answer.enabled != NULL) {
        g_autofree struct event_set *enabled = event_set_difference(answer.enabled, shared);
        add_events(possible, enabled);
    }
    if (answer.result.counterexample != NULL && (attempt->run = take_run(verifier, task, &answer)) == NULL)
        attempt->check.verdict = VERDICT_UNKNOWN;
    attempt->delay = answer.delay;
    zone_answer_clear(&answer);
}

static bool is_decided(const struct attempt *attempt)
{
    return attempt->check.verdict != VERDICT_UNKNOWN;
}

/* Each of the scopes must pass, and together they are the system. */
static void search_all(struct verifier *verifier, struct attempt *attempt, const GPtrArray *const *scopes,
                       size_t count, size_t limit)
{
    struct event_set *possible = NULL;
    attempt->check = (struct check_summary){VERDICT_PASS, .by = BY_ZONES};
    for (size_t i = 0; i < count && attempt->check.verdict == VERDICT_PASS; i++)
        search_scope(verifier, attempt, scopes[i], limit, &possible);
    bool complete = count == 1 || verifier->zoning->groups->stirring->len == 0;
    if (attempt->check.verdict == VERDICT_PASS && complete && verifier->zoning->possible == NULL)
        verifier->zoning->possible = g_steal_pointer(&possible);
    g_free(possible);
}

static void search_whole(struct verifier *verifier, struct attempt *attempt, size_t limit)
{
    search_all(verifier, attempt, (const GPtrArray *const *)&verifier->topology->elements, 1, limit);
}

/* For a task whose pass is enough, and whose failure says nothing. */
static void accept_pass(struct verifier *verifier, struct attempt *attempt, struct zone_task task)
{
    struct zone_answer answer = zone_searcher_ask(verifier->zoning->searcher, task, NULL);
    if (answer.result.verdict == VERDICT_PASS)
        attempt->check = (struct check_summary){VERDICT_PASS, BY_ZONES, answer.result.reached.states,
                                                answer.result.reached.transitions, answer.abstraction};
    zone_answer_clear(&answer);
}

/* Where time never stops, a group that can always go on does so whatever the others do. */
static void prove_deadlock_free(struct verifier *verifier, struct attempt *attempt)
{
    const struct zoning *zoning = verifier->zoning;
    if (verifier->timelock.verdict != VERDICT_PASS || members_can_end(verifier, attempt->goal->members))
        return;
    for (guint i = 0; i < zoning->groups->scopes->len && !is_decided(attempt); i++) {
        const GPtrArray *group = zoning->groups->scopes->pdata[i];
        g_autofree struct event_set *shared = zone_groups_withheld(zoning->groups, group);
        accept_pass(verifier, attempt, (struct zone_task){attempt->goal, group, shared, attempt->limit});
    }
}

/* What a listener does once it is stirred may need a second group, but seldom a third. */
static void refute_with_listeners(struct verifier *verifier, struct attempt *attempt)
{
    const struct zone_groups *groups = verifier->zoning->groups;
    attempt->check.verdict = VERDICT_UNKNOWN;
    for (guint i = 0; i < MIN(groups->scopes->len, MOST_SECOND_GROUPS) && !is_decided(attempt); i++) {
        g_autoptr(GPtrArray) scope = zone_groups_stirred(groups, groups->scopes->pdata[i]);
        g_autofree struct event_set *possible = NULL;
        search_scope(verifier, attempt, scope, attempt->limit, &possible);
        if (attempt->check.verdict == VERDICT_PASS)
            attempt->check.verdict = VERDICT_UNKNOWN;
    }
}

/* Where listeners can be stirred, the groups have more runs than the system, and say nothing of progress. */
static void search_groups(struct verifier *verifier, struct attempt *attempt)
{
    const struct zone_groups *groups = verifier->zoning->groups;
    const struct goal *goal = attempt->goal;
    bool exact = groups->stirring->len == 0;
    attempt->check = (struct check_summary){.by = BY_ZONES};
    if (goal->kind == GOAL_BOUNDS || (exact && goal->kind == GOAL_TIMELOCK)) {
        search_all(verifier, attempt, (const GPtrArray *const *)groups->scopes->pdata, groups->scopes->len,
                   attempt->limit);
        if (exact || attempt->check.verdict != VERDICT_PASS)
            return;
        g_autoptr(GPtrArray) holders = goal->events == NULL ? NULL : zone_groups_around(groups, goal->events);
        if (holders == NULL)
            refute_with_listeners(verifier, attempt);
    } else if (exact && goal->kind == GOAL_DEADLOCK) {
        prove_deadlock_free(verifier, attempt);
    } else if (!goal->sees_others && (exact || goal->kind == GOAL_TRACES)) {
        g_autoptr(GPtrArray) scope = zone_groups_around(groups, goal->events);
        g_autofree struct event_set *possible = NULL;
        if (scope == NULL)
            refute_with_listeners(verifier, attempt);
        else if (scope->len < verifier->topology->elements->len)
            search_scope(verifier, attempt, scope, attempt->limit, &possible);
    }
}

static void find_groups(const struct verifier *verifier, size_t limit)
{
    struct zoning *zoning = verifier->zoning;
    bool too_large = false;
    if (zoning->groups != NULL || (limit == 0 ? SIZE_MAX : limit) <= zoning->grouping_limit)
        return;
    zoning->groups = zone_groups_find(verifier, zoning->searcher, limit, &too_large);
    zoning->grouping_limit = too_large ? limit : SIZE_MAX;
}

/* Without the others, the components near the claim's events can only do more. So can they without
 * assumptions.
 */
static void prove_nearby(struct verifier *verifier, struct attempt *attempt)
{
    for (unsigned distance = 0, last = 0; distance <= FARTHEST_NEIGHBOURS && !is_decided(attempt);
         distance++) {
        g_autoptr(GPtrArray) scope = topology_around(verifier->topology, attempt->goal->events, distance);
        while (scope->len > 0 && g_hash_table_contains(verifier->monitored, scope->pdata[scope->len - 1]))
            g_ptr_array_set_size(scope, (int)scope->len - 1);
        if (scope->len == last || scope->len == verifier->architecture->component_count)
            continue;
        last = scope->len;
        struct zone_task task = {attempt->goal, scope, .limit = attempt->limit / NEIGHBOURHOOD_FRACTION + 1};
        accept_pass(verifier, attempt, task);
    }
}

static void attempt_on_zones(struct verifier *verifier, struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    size_t quick = MAX(1, round_limit(verifier, 0) / QUICK_FRACTION);
    bool hasty = verifier->composing && (attempt->limit == 0 || attempt->limit > quick);
    if (verifier->zoning->groups == NULL) {
        search_whole(verifier, attempt, hasty ? quick : attempt->limit);
        if (!hasty || !attempt->too_large)
            return;
        find_groups(verifier, attempt->limit);
    }
    if (verifier->zoning->groups != NULL)
        search_groups(verifier, attempt);
    if (goal->kind == GOAL_TRACES && !goal->sees_others && attempt->limit != 0)
        prove_nearby(verifier, attempt);
    if (!is_decided(attempt) && !verifier_has_errors(verifier))
        search_whole(verifier, attempt, attempt->limit);
    attempt->too_large &= !is_decided(attempt);
}

static void take_turn(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    if (inquiry->zones_spent)
        return;
    /* Some other formula than the claim's is asked only for advice. */
    if (goal->kind == GOAL_FORMULA && goal->formula != goal->entry->claim->formula)
        limit = limit / ADVICE_FRACTION + 1;
    struct attempt attempt =
        attempt_make(verifier, "zones", attempt_on_zones,
                     (struct attempt){&inquiry->goal, verifier->topology->elements, .limit = limit});
    inquiry->zones_spent = !attempt.too_large;
    if (is_decided(&attempt) || zones_go_first(verifier, inquiry->goal.formula))
        attempt_conclude(verifier, &attempt, inquiry, METHOD_WHOLE);
    attempt_clear(&attempt);
}

/* The direct checker takes a bound at no cost, and goes through the turns of a short timer far more quickly
 * than a backward search on zones. So for its goals only the model's constants count, and only hopeless ones
 * make it wait. */
static bool is_for_direct_checker(const struct goal *goal)
{
    return goal->kind == GOAL_FORMULA || goal->kind == GOAL_DELAY;
}

static const struct formula *monitored_formula(const struct goal *goal)
{
    return is_for_direct_checker(goal) ? NULL : goal->formula;
}

static bool go_first_for(const struct verifier *verifier, const struct goal *goal)
{
    if (is_for_direct_checker(goal) && verifier->composing && !verifier->options->prefers_zones)
        return largest_constant(verifier->zoning, NULL) > HOPELESS_CONSTANT;
    return zones_go_first(verifier, monitored_formula(goal));
}

bool zones_try_first(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    if (!go_first_for(verifier, goal))
        return false;
    take_turn(verifier, inquiry, inquiry->rounds_done == LAST_ROUND ? 0 : ZONES_PER_STATE * limit);
    bool is_early =
        !is_for_direct_checker(goal) && (!verifier->composing || inquiry->rounds_done < TICKS_ROUND);
    return !inquiry->zones_spent &&
           (is_early || largest_constant(verifier->zoning, monitored_formula(goal)) > HOPELESS_CONSTANT);
}

void zones_try_afterwards(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    int64_t constant = largest_constant(verifier->zoning, monitored_formula(&inquiry->goal));
    unsigned first_round = constant > LARGEST_SMALL_CONSTANT ? 0 : 1;
    size_t fraction = constant > LARGE_CONSTANT ? 1
                      : constant > 1            ? STATES_PER_ZONE
                                                : STATES_PER_ZONE * STATES_PER_ZONE;
    if (verifier->composing && verifier->zoning->searcher != NULL &&
        !go_first_for(verifier, &inquiry->goal) && inquiry->rounds_done >= first_round &&
        inquiry->rounds_done < LAST_ROUND)
        take_turn(verifier, inquiry, MAX(1, limit / fraction));
}

static struct attempt seek(struct verifier *verifier, struct goal goal)
{
    struct attempt attempt = {&goal, verifier->topology->elements, .limit = SURVEY_LIMIT};
    attempt_on_zones(verifier, &attempt);
    attempt.goal = NULL;
    return attempt;
}

static bool has_any(const struct event_set *set, const struct event_set *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (event_set_has(set, events->items[i]))
            return true;
    return false;
}

enum verdict zones_find(struct verifier *verifier, const struct event_set *events)
{
    struct zoning *zoning = verifier->zoning;
    if (zoning->possible == NULL && !zoning->surveyed)
        seek(verifier, (struct goal){.kind = GOAL_BOUNDS});
    zoning->surveyed = true;
    return has_any(zoning->seen, events)                                   ? VERDICT_PASS
           : zoning->possible == NULL || has_any(zoning->possible, events) ? VERDICT_UNKNOWN
                                                                           : VERDICT_FAIL;
}

struct run *zones_run_to_event(struct verifier *verifier, const struct event_set *events)
{
    struct run *run = seek(verifier, (struct goal){GOAL_BOUNDS, .events = events}).run;
    if (run != NULL)
        run->steps->kind = COUNTEREXAMPLE_RUN;
    return run;
}

enum verdict zones_find_witness(struct verifier *verifier, const struct formula *formula,
                                const struct event_set *events, struct run **run)
{
    struct attempt attempt =
        seek(verifier, (struct goal){GOAL_FORMULA, .formula = formula, .events = events});
    *run = attempt.run;
    if (*run != NULL)
        g_ptr_array_set_size((*run)->explanation, 0);
    return attempt.check.verdict;
}
