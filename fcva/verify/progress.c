#include "fcva/verify/progress.h"

#include <string.h>

#include "cspt/machine/reachability.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/evidence.h"
#include "fcva/verify/nearby.h"
#include "fcva/verify/whole.h"
#include "refine/compose/extend.h"
#include "refine/compose/receptive.h"

enum { MOST_TRIED_CONTRACTS = 8 };

/* Gives the verdict on whether one of `goals` stays reachable in the attempt's product, which is complete. */
static void find_hopeless_state(struct attempt *attempt, const struct event_set *goals)
{
    const struct lts *lts = attempt->product->graph.lts;
    struct budget *budget = attempt->product->budget;
    bool *hopeless = lts_never_reaching(lts, goals, budget);
    g_clear_pointer(&attempt->path, g_array_unref);
    attempt->verdict = hopeless == NULL ? VERDICT_UNKNOWN : VERDICT_PASS;
    if (hopeless != NULL && memchr(hopeless, true, lts->state_count) != NULL) {
        attempt->path = lts_earliest_path(lts, hopeless, budget);
        attempt->verdict = attempt->path == NULL ? VERDICT_UNKNOWN : VERDICT_FAIL;
    }
    budget_release(hopeless);
}

static void search_for_progress(struct verification *verification, struct attempt *attempt,
                                struct composition composition, const struct event_set *goals)
{
    composition.search.orders = ORDERS_FOR_TRACES;
    attempt->verdict = VERDICT_UNKNOWN;
    if (attempt_compose(verification, attempt, composition) == GRAPH_COMPLETE)
        find_hopeless_state(attempt, goals);
}

static GPtrArray *parts_of(const struct attempt *attempt, struct composition composition)
{
    composition.scope = attempt->scope;
    composition.search.state_limit = attempt->limit;
    return compose_parts(&composition);
}

static void time_goes_on(struct verification *verification, struct attempt *attempt)
{
    g_autoptr(GPtrArray) parts = parts_of(attempt, (struct composition){0});
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    if (parts != NULL && receptive_timelock_free(parts, verification->search.budget))
        attempt_pass_by_receptiveness(attempt, parts);
    else
        search_for_progress(verification, attempt, (struct composition){0}, tock);
}

static struct route route_of(const struct attempt *attempt)
{
    return (struct route){attempt->product, NULL, attempt->path, COUNTEREXAMPLE_NO_LOOP};
}

static json_t *standstill(struct verification *verification, const struct walk *walk,
                          enum counterexample_kind kind)
{
    json_t *run = evidence_of_walk(verification, walk, kind, NULL, NULL);
    if (run != NULL)
        evidence_explain_standstill(verification, run, walk);
    return run;
}

/* Of two failures the earlier is kept: until then, every other group can let time pass. */
static void keep_worse(struct attempt *worst, struct attempt *attempt)
{
    bool worse = attempt->verdict == VERDICT_FAIL
                     ? worst->verdict != VERDICT_FAIL ||
                           lts_path_duration(attempt->path) < lts_path_duration(worst->path)
                     : worst->verdict != VERDICT_FAIL && !worst->too_large;
    attempt_clear(worse ? worst : attempt);
    if (worse)
        *worst = *attempt;
}

/* A system too large to search may still stop time on most of its runs. NULL if none was met. */
static struct walk *stumble_into_timelock(const struct verification *verification, size_t limit)
{
    for (uint32_t seed = 0; seed < INQUIRY_WANDERINGS; seed++) {
        struct walk *walk = walk_new(verification->ensemble);
        if (!walk_wander(walk, limit / INQUIRY_WANDERINGS, seed) &&
            walk_is_timelocked(walk, limit, verification->search.budget))
            return walk;
        walk_free(walk);
    }
    return NULL;
}

void progress_decide_timelock(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    const GPtrArray *groups = verification->ensemble->groups;
    g_autoptr(json_t) obligations = json_array();
    struct attempt worst = {0};
    for (guint i = 0; i < groups->len; i++) {
        struct attempt attempt =
            attempt_make(verification, "progress", time_goes_on, &inquiry->question, groups->pdata[i], limit);
        json_t *obligation = attempt.verdict == VERDICT_PASS ? attempt_obligation(verification, &attempt)
                             : attempt.too_large
                                 ? nearby_prove_time_goes_on(verification, groups->pdata[i], limit)
                                 : NULL;
        if (obligation == NULL) {
            keep_worse(&worst, &attempt);
            continue;
        }
        json_array_append_new(obligations, obligation);
        attempt_clear(&attempt);
    }
    if (json_array_size(obligations) == groups->len) {
        inquiry->verdict = VERDICT_PASS;
        inquiry->method = METHOD_REDUCED;
        inquiry->obligations = g_steal_pointer(&obligations);
        return;
    }
    g_clear_pointer(&verification->locked, walk_free);
    if (worst.verdict == VERDICT_FAIL) {
        struct route route = route_of(&worst);
        verification->locked = extend_routes(verification->ensemble, &route, 1);
    } else if (worst.too_large && inquiry->rounds_done == 1) {
        /* Not before the second round, since a search finds shorter runs. */
        verification->locked = stumble_into_timelock(verification, limit);
        worst.verdict = verification->locked != NULL ? VERDICT_FAIL : VERDICT_UNKNOWN;
    }
    if (worst.verdict == VERDICT_FAIL) {
        /* Going on until nothing urgent can happen shows who waits for whom. */
        if (verification->locked != NULL)
            walk_settle(verification->locked, true);
        worst.run = standstill(verification, verification->locked, COUNTEREXAMPLE_TIMELOCK);
        if (worst.run == NULL)
            attempt_withdraw(&worst);
    }
    attempt_conclude(verification, &worst, inquiry, METHOD_REDUCED);
}

/* The events that count as progress: the question's own and the marks, and perhaps termination. */
static struct event_set *signs_of_life(const struct attempt *attempt, bool with_end)
{
    g_autofree struct event_set *own = ensemble_scope_events(attempt->scope);
    size_t count = 0;
    for (size_t i = 0; i < own->count; i++) {
        if (event_set_has(attempt->question->events, own->items[i]))
            own->items[count++] = own->items[i];
    }
    own->count = count;
    g_autofree struct event_set *signs = event_set_new((event_id[]){EVENT_OTHER, EVENT_ENDED}, 1 + with_end);
    return event_set_union(own, signs);
}

static void search_with_marks(struct verification *verification, struct attempt *attempt,
                              enum residue residue, bool with_end)
{
    g_autofree struct event_set *end = event_set_new(&(event_id){EVENT_ENDED}, verification->can_end);
    g_autofree struct event_set *goals = signs_of_life(attempt, with_end);
    search_for_progress(verification, attempt,
                        (struct composition){.noted = end, .residue = residue, .marked = goals}, goals);
}

/* In a system free of timelock: whether the group can never fall quiet, not even by terminating. */
static void never_quiet(struct verification *verification, struct attempt *attempt)
{
    g_autofree struct event_set *goals = signs_of_life(attempt, false);
    g_autoptr(GPtrArray) parts =
        parts_of(attempt, (struct composition){.residue = RESIDUE_MARK_LATER, .marked = goals});
    if (parts != NULL && receptive_keeps_going(parts, goals, verification->search.budget)) {
        attempt_pass_by_receptiveness(attempt, parts);
        return;
    }
    /* Marks can keep states apart, and are not needed if the shared events alone go on for ever. */
    search_for_progress(verification, attempt, (struct composition){0}, goals);
    /* A merged part of a subsystem can be kept from waiting by an event that does not count. */
    if (attempt->verdict == VERDICT_FAIL)
        search_with_marks(verification, attempt,
                          attempt->question->members == NULL ? RESIDUE_MARK_LATER : RESIDUE_MARK_NOW, false);
}

/* The scope is a component and its proved assumptions. In a system free of timelock, it keeps events coming
 * if by waiting it always gets to an event of its own, or to where it or an assumption lets no more time
 * pass. */
static void never_waits_for_ever(struct verification *verification, struct attempt *attempt)
{
    const struct event_set *own = attempt->question->events;
    if (attempt_compose(
            verification, attempt,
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
        attempt->verdict = VERDICT_PASS;
    attempt->by = g_strdup("waiting");
    budget_release(ends);
}

static bool is_first_of_family(const struct verification *verification, size_t index)
{
    const struct component *components = verification->architecture->components;
    return index == 0 || !g_str_equal(components[index - 1].name.family, components[index].name.family);
}

/* The obligation that shows this of some component with assumptions, or NULL. */
static json_t *live_by_contract(struct verification *verification, const struct question *question,
                                size_t limit)
{
    g_autoptr(GPtrArray) assumptions = entries_by_component(verification, CLAIM_ASSUME);
    json_t *obligation = NULL;
    for (guint i = 0, tried = 0; obligation == NULL && i < assumptions->len && tried < MOST_TRIED_CONTRACTS;
         i++) {
        struct element *component = ensemble_element(verification->ensemble, i);
        const GPtrArray *own = assumptions->pdata[i];
        g_autoptr(GPtrArray) scope = g_ptr_array_new();
        g_ptr_array_add(scope, component);
        for (guint k = 0; k < own->len; k++) {
            const struct entry *assumption = own->pdata[k];
            if (assumption->traces_hold && entry_can_be_lemma(assumption))
                g_ptr_array_add(scope, assumption->element);
        }
        if (scope->len == 1 || !event_set_is_subset(component->alphabet, question->events) ||
            !is_first_of_family(verification, i))
            continue;
        tried++;
        g_autofree struct event_set *unshared = ensemble_unshared(verification->ensemble, component);
        struct question alone = {QUESTION_DEADLOCK, question->entry, .events = unshared};
        struct attempt attempt =
            attempt_make(verification, "waiting", never_waits_for_ever, &alone, scope, limit);
        if (attempt.verdict == VERDICT_PASS)
            obligation = attempt_obligation(verification, &attempt);
        attempt_clear(&attempt);
    }
    return obligation;
}

static void never_dead(struct verification *verification, struct attempt *attempt)
{
    search_with_marks(verification, attempt, RESIDUE_MARK_NOW, true);
}

static void confirm_deadlock(struct verification *verification, struct attempt *attempt,
                             const struct walk *walk)
{
    /* The reference interpreter knows only the deadlock of a whole process. */
    attempt->run =
        standstill(verification, walk,
                   attempt->question->members == NULL ? COUNTEREXAMPLE_DEADLOCK : COUNTEREXAMPLE_RUN);
    if (attempt->run == NULL)
        attempt_withdraw(attempt);
}

static void confirm_routes(struct verification *verification, struct attempt *attempt,
                           const struct attempt *failures, size_t count)
{
    g_autofree struct route *routes = g_new(struct route, count + 1);
    for (size_t i = 0; i < count; i++)
        routes[i] = route_of(&failures[i]);
    struct walk *walk = extend_routes(verification->ensemble, routes, count);
    confirm_deadlock(verification, attempt, walk);
    walk_free(walk);
}

/* Every group can fall quiet. That is a deadlock unless all of them have then terminated. */
static struct attempt all_quiet(struct verification *verification, const struct question *question,
                                GArray *quiet)
{
    struct attempt joint = {question, verification->ensemble->elements, .verdict = VERDICT_FAIL,
                            .by = g_strdup("reduction")};
    for (guint i = 0; i < quiet->len; i++) {
        joint.reached.states += g_array_index(quiet, struct attempt, i).reached.states;
        joint.reached.transitions += g_array_index(quiet, struct attempt, i).reached.transitions;
    }
    if (verification->can_end)
        joint.verdict = VERDICT_PASS;
    for (guint i = 0; joint.verdict == VERDICT_PASS && i < quiet->len; i++) {
        struct attempt *attempt = &g_array_index(quiet, struct attempt, i);
        g_autoptr(GArray) path = g_steal_pointer(&attempt->path);
        g_autofree struct event_set *goals = signs_of_life(attempt, true);
        find_hopeless_state(attempt, goals);
        joint.verdict = attempt->verdict;
        if (attempt->path == NULL)
            attempt->path = g_steal_pointer(&path);
    }
    if (joint.verdict == VERDICT_FAIL)
        confirm_routes(verification, &joint, (const struct attempt *)quiet->data, quiet->len);
    return joint;
}

static bool is_concerned(const struct verification *verification, const struct question *question,
                         guint group)
{
    const GPtrArray *scope = verification->ensemble->groups->pdata[group];
    if (question->members == NULL)
        return ((const struct element *)scope->pdata[0])->kind != ELEMENT_MONITOR;
    for (size_t i = 0; i < question->members->member_count; i++) {
        if (verification->ensemble->group_of[question->members->members[i]] == group)
            return true;
    }
    return false;
}

static struct attempt deadlock_by_groups(struct verification *verification, const struct question *question,
                                         size_t limit)
{
    const GPtrArray *groups = verification->ensemble->groups;
    g_autoptr(GArray) quiet = g_array_new(FALSE, FALSE, sizeof(struct attempt));
    g_array_set_clear_func(quiet, (GDestroyNotify)attempt_clear);
    bool undecided = false, too_large = false;
    for (guint i = 0; i < groups->len; i++) {
        if (!is_concerned(verification, question, i))
            continue;
        struct attempt attempt =
            attempt_make(verification, "activity", never_quiet, question, groups->pdata[i], limit);
        if (attempt.verdict == VERDICT_PASS)
            return attempt;
        undecided |= attempt.verdict == VERDICT_UNKNOWN;
        too_large |= attempt.too_large;
        g_array_append_val(quiet, attempt);
    }
    /* The end of some components only is left to the whole system. */
    if (undecided || (question->members != NULL && whole_members_can_end(verification, question)))
        return (struct attempt){.too_large = too_large};
    return all_quiet(verification, question, quiet);
}

static struct attempt deadlock_in_any_case(struct verification *verification, const struct question *question,
                                           size_t limit)
{
    const GPtrArray *elements = verification->ensemble->elements;
    bool can_end = whole_members_can_end(verification, question);
    if (can_end && question->members != NULL)
        return (struct attempt){0};
    /* Where time has stopped, everything else often comes to a halt soon after. */
    struct walk *locked = verification->timelock.verdict == VERDICT_FAIL ? verification->locked : NULL;
    if (locked != NULL && !can_end && walk_settle(locked, false) && walk_is_intact(locked)) {
        struct attempt attempt = {question, elements, .verdict = VERDICT_FAIL, .by = g_strdup("reduction")};
        confirm_deadlock(verification, &attempt, locked);
        return attempt;
    }
    struct attempt attempt = attempt_make(verification, "progress", never_dead, question, elements, limit);
    if (attempt.verdict == VERDICT_FAIL)
        confirm_routes(verification, &attempt, &attempt, 1);
    return attempt;
}

void progress_decide_deadlock(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    if (verification->timelock.verdict == VERDICT_PASS)
        inquiry->obligations = json_pack("[o]", live_by_contract(verification, &inquiry->question, limit));
    if (inquiry->obligations != NULL) {
        inquiry->verdict = VERDICT_PASS;
        inquiry->method = METHOD_COMPOSITIONAL;
        return;
    }
    struct attempt attempt = verification->timelock.verdict == VERDICT_PASS
                                 ? deadlock_by_groups(verification, &inquiry->question, limit)
                                 : deadlock_in_any_case(verification, &inquiry->question, limit);
    attempt_conclude(verification, &attempt, inquiry, METHOD_REDUCED);
}
