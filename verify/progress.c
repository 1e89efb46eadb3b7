#include "verify/progress.h"

#include <string.h>

#include "cspt/machine/reachability.h"
#include "refine/compose/extend.h"
#include "refine/compose/receptive.h"
#include "verify/entries.h"
#include "verify/neighbourhood.h"
#include "verify/runs.h"
#include "verify/shared.h"

enum { MOST_TRIED_CONTRACTS = 8 };

/* Gives the verdict on whether one of `goals` stays reachable in the attempt's product, which is complete. */
static void find_hopeless_state(struct attempt *attempt, const struct event_set *goals)
{
    const struct lts *lts = attempt->product->graph.lts;
    struct budget *budget = attempt->product->budget;
    bool *hopeless = lts_never_reaching(lts, goals, budget);
    g_clear_pointer(&attempt->path, g_array_unref);
    attempt->check.verdict = hopeless == NULL ? VERDICT_UNKNOWN : VERDICT_PASS;
    if (hopeless != NULL && memchr(hopeless, true, lts->state_count) != NULL) {
        attempt->path = lts_earliest_path(lts, hopeless, budget);
        attempt->check.verdict = attempt->path == NULL ? VERDICT_UNKNOWN : VERDICT_FAIL;
    }
    budget_release(hopeless);
}

static void search_for_progress(struct verifier *verifier, struct attempt *attempt,
                                struct composition composition, const struct event_set *goals)
{
    composition.search.orders = ORDERS_FOR_TRACES;
    attempt->check.verdict = VERDICT_UNKNOWN;
    if (attempt_compose(verifier, attempt, composition) == GRAPH_COMPLETE)
        find_hopeless_state(attempt, goals);
}

static GPtrArray *parts_of(const struct attempt *attempt, struct composition composition)
{
    composition.scope = attempt->scope;
    composition.search.state_limit = attempt->limit;
    return compose_parts(&composition);
}

/* A failure says only that the rule does not apply. */
static void judge_receptiveness(struct verifier *verifier, struct attempt *attempt, const GPtrArray *parts,
                                bool holds)
{
    if (holds)
        attempt_pass_by_receptiveness(attempt, parts);
    else if (budget_is_open(verifier->search.budget))
        attempt->check.verdict = VERDICT_FAIL;
}

static void time_goes_on_by_receptiveness(struct verifier *verifier, struct attempt *attempt)
{
    g_autoptr(GPtrArray) parts = parts_of(attempt, (struct composition){0});
    judge_receptiveness(verifier, attempt, parts,
                        parts != NULL && receptive_timelock_free(parts, verifier->search.budget));
}

static void time_goes_on(struct verifier *verifier, struct attempt *attempt)
{
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    search_for_progress(verifier, attempt, (struct composition){0}, tock);
}

/* The obligation that proves the goal of a group without a search of its own, or NULL. */
static struct obligation *prove_cheaply(struct verifier *verifier, attempt_function *by_receptiveness,
                                        const struct goal *goal, guint group, size_t limit)
{
    struct attempt attempt =
        attempt_probe(verifier, "receptiveness", by_receptiveness,
                      (struct attempt){goal, verifier->topology->groups->pdata[group], .limit = limit});
    struct obligation *obligation = attempt_obligation_if_passed(verifier, &attempt);
    return obligation != NULL ? obligation : shared_prove_progress(verifier, goal, group, limit);
}

static struct route route_of(const struct attempt *attempt)
{
    return (struct route){attempt->product, NULL, attempt->path, COUNTEREXAMPLE_NO_LOOP};
}

/* Of two failures the earlier is kept: until then, every other group can let time pass. */
static void keep_worse(struct attempt *worst, struct attempt *attempt)
{
    bool worse = attempt->check.verdict == VERDICT_FAIL
                     ? worst->check.verdict != VERDICT_FAIL ||
                           lts_path_duration(attempt->path) < lts_path_duration(worst->path)
                     : worst->check.verdict != VERDICT_FAIL && !worst->too_large;
    attempt_clear(worse ? worst : attempt);
    if (worse)
        *worst = *attempt;
}

void progress_decide_timelock(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const GPtrArray *groups = verifier->topology->groups;
    struct attempt worst = {0};
    bool all = true;
    for (guint i = 0; i < groups->len; i++) {
        if (inquiry_rest_on(inquiry,
                            prove_cheaply(verifier, time_goes_on_by_receptiveness, &inquiry->goal, i, limit)))
            continue;
        struct attempt attempt =
            attempt_make(verifier, "progress", time_goes_on,
                         (struct attempt){&inquiry->goal, groups->pdata[i], .limit = limit});
        struct obligation *obligation =
            attempt.check.verdict == VERDICT_PASS ? attempt_obligation(verifier, &attempt)
            : attempt.too_large ? neighbourhood_prove_time_goes_on(verifier, groups->pdata[i], NULL, limit)
                                : NULL;
        all &= obligation != NULL;
        if (inquiry_rest_on(inquiry, obligation))
            attempt_clear(&attempt);
        else
            keep_worse(&worst, &attempt);
    }
    if (inquiry_pass_if(inquiry, all, METHOD_REDUCED))
        return;
    if (worst.check.verdict == VERDICT_FAIL) {
        struct route route = route_of(&worst);
        attempt_take_run(&worst,
                         runs_confirm_timelock(verifier, extend_routes(verifier->topology, &route, 1)));
    }
    attempt_conclude(verifier, &worst, inquiry, METHOD_REDUCED);
}

/* The events that count as progress: the goal's own and the marks, and perhaps termination. */
static struct event_set *signs_of_life(const struct attempt *attempt, bool with_end)
{
    g_autofree struct event_set *own = topology_scope_events(attempt->scope);
    size_t count = 0;
    for (size_t i = 0; i < own->count; i++) {
        if (event_set_has(attempt->goal->events, own->items[i]))
            own->items[count++] = own->items[i];
    }
    own->count = count;
    g_autofree struct event_set *signs = event_set_new((event_id[]){EVENT_OTHER, EVENT_ENDED}, 1 + with_end);
    return event_set_union(own, signs);
}

static void search_with_marks(struct verifier *verifier, struct attempt *attempt, enum residue residue,
                              bool with_end)
{
    g_autofree struct event_set *end = event_set_new(&(event_id){EVENT_ENDED}, verifier->can_end);
    g_autofree struct event_set *goals = signs_of_life(attempt, with_end);
    search_for_progress(verifier, attempt,
                        (struct composition){.noted = end, .residue = residue, .marked = goals}, goals);
}

/* Given freedom from timelock, these two ask whether the group never falls quiet, not even by ending. */
static void never_quiet_by_receptiveness(struct verifier *verifier, struct attempt *attempt)
{
    g_autofree struct event_set *goals = signs_of_life(attempt, false);
    g_autoptr(GPtrArray) parts =
        parts_of(attempt, (struct composition){.residue = RESIDUE_MARK_LATER, .marked = goals});
    judge_receptiveness(verifier, attempt, parts,
                        parts != NULL && receptive_keeps_going(parts, goals, verifier->search.budget));
}

static void never_quiet(struct verifier *verifier, struct attempt *attempt)
{
    g_autofree struct event_set *goals = signs_of_life(attempt, false);
    /* Marks can keep states apart, and are not needed if the shared events alone go on for ever. */
    search_for_progress(verifier, attempt, (struct composition){0}, goals);
    /* A merged part of a subsystem can be kept from waiting by an event that does not count. */
    if (attempt->check.verdict == VERDICT_FAIL)
        search_with_marks(verifier, attempt,
                          attempt->goal->members == NULL ? RESIDUE_MARK_LATER : RESIDUE_MARK_NOW, false);
}

/* The scope is a component and its proved assumptions. In a system free of timelock, it keeps events coming
 * if by waiting it always gets to an event of its own, or to where it or an assumption lets no more time
 * pass. */
static void never_waits_for_ever(struct verifier *verifier, struct attempt *attempt)
{
    const struct event_set *own = attempt->goal->events;
    if (attempt_compose(
            verifier, attempt,
            (struct composition){.noted = ((const struct element *)attempt->scope->pdata[0])->alphabet,
                                 .flat = true}) != GRAPH_COMPLETE)
        return;
    const struct lts *lts = attempt->product->graph.lts;
    struct budget *budget = attempt->product->budget;
    g_autofree struct event_set *waiting = event_set_new((event_id[]){EVENT_TAU, EVENT_TOCK}, 2);
    bool *ends = lts_offering(lts, own, budget);
    for (uint32_t state = 0; ends != NULL && state < lts->state_count; state++)
        ends[state] |= edges_with(edges_of(lts, state), EVENT_TAU).count +
                           edges_with(edges_of(lts, state), EVENT_TOCK).count ==
                       0;
    if (ends != NULL && lts_close_backwards(lts, waiting, ends, budget) &&
        memchr(ends, false, lts->state_count) == NULL)
        attempt->check.verdict = VERDICT_PASS;
    attempt->check.by = BY_WAITING;
    budget_release(ends);
}

static bool is_first_of_family(const struct verifier *verifier, size_t index)
{
    const struct component *components = verifier->architecture->components;
    return index == 0 || !g_str_equal(components[index - 1].name.family, components[index].name.family);
}

/* The obligation that shows this of some component with assumptions, or NULL. */
static struct obligation *live_by_contract(struct verifier *verifier, const struct goal *goal, size_t limit)
{
    g_autoptr(GPtrArray) assumptions = entries_by_component(verifier, CLAIM_ASSUME);
    struct obligation *obligation = NULL;
    for (guint i = 0, tried = 0; obligation == NULL && i < assumptions->len && tried < MOST_TRIED_CONTRACTS;
         i++) {
        struct element *component = topology_element(verifier->topology, i);
        const GPtrArray *own = assumptions->pdata[i];
        g_autoptr(GPtrArray) scope = g_ptr_array_new();
        g_ptr_array_add(scope, component);
        for (guint k = 0; k < own->len; k++) {
            const struct entry *assumption = own->pdata[k];
            if (assumption->traces_hold && entry_can_be_lemma(assumption))
                g_ptr_array_add(scope, assumption->element);
        }
        if (scope->len == 1 || !event_set_is_subset(component->alphabet, goal->events) ||
            !is_first_of_family(verifier, i))
            continue;
        tried++;
        g_autofree struct event_set *unshared = topology_unshared(verifier->topology, component);
        struct goal alone = {GOAL_DEADLOCK, goal->entry, .events = unshared};
        struct attempt attempt = attempt_make(verifier, "waiting", never_waits_for_ever,
                                              (struct attempt){&alone, scope, .limit = limit});
        obligation = attempt_obligation_if_passed(verifier, &attempt);
    }
    return obligation;
}

static void never_dead(struct verifier *verifier, struct attempt *attempt)
{
    search_with_marks(verifier, attempt, RESIDUE_MARK_NOW, true);
}

static void confirm_deadlock(struct verifier *verifier, struct attempt *attempt, const struct walk *walk)
{
    /* The reference interpreter knows only the deadlock of a whole process. */
    attempt_take_run(attempt, runs_confirm_standstill(verifier, walk,
                                                      attempt->goal->members == NULL ? COUNTEREXAMPLE_DEADLOCK
                                                                                     : COUNTEREXAMPLE_RUN));
}

static void confirm_routes(struct verifier *verifier, struct attempt *attempt, const struct attempt *failures,
                           size_t count)
{
    g_autofree struct route *routes = g_new(struct route, count + 1);
    for (size_t i = 0; i < count; i++)
        routes[i] = route_of(&failures[i]);
    struct walk *walk = extend_routes(verifier->topology, routes, count);
    confirm_deadlock(verifier, attempt, walk);
    walk_free(walk);
}

/* Every group can fall quiet. That is a deadlock unless all of them have then terminated. */
static struct attempt all_quiet(struct verifier *verifier, const struct goal *goal, GArray *quiet)
{
    struct attempt joint = {goal, verifier->topology->elements,
                            .check = {.verdict = VERDICT_FAIL, .by = BY_REDUCTION}};
    for (guint i = 0; i < quiet->len; i++) {
        joint.check.states += g_array_index(quiet, struct attempt, i).check.states;
        joint.check.transitions += g_array_index(quiet, struct attempt, i).check.transitions;
    }
    if (verifier->can_end)
        joint.check.verdict = VERDICT_PASS;
    for (guint i = 0; joint.check.verdict == VERDICT_PASS && i < quiet->len; i++) {
        struct attempt *attempt = &g_array_index(quiet, struct attempt, i);
        g_autoptr(GArray) path = g_steal_pointer(&attempt->path);
        g_autofree struct event_set *goals = signs_of_life(attempt, true);
        find_hopeless_state(attempt, goals);
        joint.check.verdict = attempt->check.verdict;
        if (attempt->path == NULL)
            attempt->path = g_steal_pointer(&path);
    }
    if (joint.check.verdict == VERDICT_FAIL)
        confirm_routes(verifier, &joint, (const struct attempt *)quiet->data, quiet->len);
    return joint;
}

static bool is_concerned(const struct verifier *verifier, const struct goal *goal, guint group)
{
    const GPtrArray *scope = verifier->topology->groups->pdata[group];
    if (goal->members == NULL)
        return ((const struct element *)scope->pdata[0])->kind != ELEMENT_MONITOR;
    for (size_t i = 0; i < goal->members->member_count; i++) {
        if (verifier->topology->group_of[goal->members->members[i]] == group)
            return true;
    }
    return false;
}

static struct attempt deadlock_by_groups(struct verifier *verifier, const struct goal *goal, size_t limit)
{
    const GPtrArray *groups = verifier->topology->groups;
    g_autoptr(GArray) quiet = g_array_new(FALSE, FALSE, sizeof(struct attempt));
    g_array_set_clear_func(quiet, (GDestroyNotify)attempt_clear);
    bool undecided = false, too_large = false;
    for (guint i = 0; i < groups->len; i++) {
        if (!is_concerned(verifier, goal, i))
            continue;
        struct attempt attempt = attempt_make(verifier, "activity", never_quiet,
                                              (struct attempt){goal, groups->pdata[i], .limit = limit});
        if (attempt.check.verdict == VERDICT_PASS)
            return attempt;
        undecided |= attempt.check.verdict == VERDICT_UNKNOWN;
        too_large |= attempt.too_large;
        g_array_append_val(quiet, attempt);
    }
    /* The end of some components only is left to the whole system. */
    if (undecided || (goal->members != NULL && members_can_end(verifier, goal->members)))
        return (struct attempt){.too_large = too_large};
    return all_quiet(verifier, goal, quiet);
}

static struct attempt deadlock_in_any_case(struct verifier *verifier, const struct goal *goal, size_t limit)
{
    const GPtrArray *elements = verifier->topology->elements;
    bool can_end = members_can_end(verifier, goal->members);
    if (can_end && goal->members != NULL)
        return (struct attempt){0};
    /* Where time has stopped, everything else often comes to a halt soon after. */
    struct walk *locked = verifier->timelock.verdict == VERDICT_FAIL ? verifier->locked : NULL;
    if (locked != NULL && !can_end && walk_settle(locked, false) && walk_is_intact(locked)) {
        struct attempt attempt = {goal, elements, .check = {.verdict = VERDICT_FAIL, .by = BY_REDUCTION}};
        confirm_deadlock(verifier, &attempt, locked);
        return attempt;
    }
    struct attempt attempt =
        attempt_make(verifier, "progress", never_dead, (struct attempt){goal, elements, .limit = limit});
    if (attempt.check.verdict == VERDICT_FAIL)
        confirm_routes(verifier, &attempt, &attempt, 1);
    return attempt;
}

void progress_prove_by_waiting(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (verifier->timelock.verdict == VERDICT_PASS)
        inquiry_pass_if(inquiry, inquiry_rest_on(inquiry, live_by_contract(verifier, &inquiry->goal, limit)),
                        METHOD_COMPOSITIONAL);
}

void progress_decide_deadlock(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    for (guint i = 0; verifier->timelock.verdict == VERDICT_PASS && i < verifier->topology->groups->len;
         i++) {
        bool proved = is_concerned(verifier, &inquiry->goal, i) &&
                      inquiry_rest_on(inquiry, prove_cheaply(verifier, never_quiet_by_receptiveness,
                                                             &inquiry->goal, i, limit));
        if (inquiry_pass_if(inquiry, proved, METHOD_REDUCED))
            return;
    }
    struct attempt attempt = verifier->timelock.verdict == VERDICT_PASS
                                 ? deadlock_by_groups(verifier, &inquiry->goal, limit)
                                 : deadlock_in_any_case(verifier, &inquiry->goal, limit);
    attempt_conclude(verifier, &attempt, inquiry, METHOD_REDUCED);
}
