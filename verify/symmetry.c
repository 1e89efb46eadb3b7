#include "verify/symmetry.h"

#include "cspt/machine/reachability.h"
#include "verify/families.h"
#include "verify/formulas.h"
#include "verify/runs.h"
#include "verify/safety.h"
#include "verify/shared.h"

/* From so many replicas on, counting them comes first, and gets so many times a round's states. */
enum { USUAL_LEAST_REPLICAS = 6, LEADING_FACTOR = 64, HUB_FRACTION = 4 };
/* From so many on, a search of the real replicas is worth only a few states. */
enum { VAST_REPLICAS = 8, SMALL_STATES = 2000 };
/* How many replicas may be fixed in turn because a run did not carry over to them. */
enum { MOST_SUSPECTS = 2 };
/* How often a run that breaks some replica's claim is retraced, until it breaks that of the replica in hand.
 */
enum { CASTS_PER_REPLICA = 12 };

/* The search without an observer, which answers for the bounds, timelock and deadlock at once. */
struct census {
    size_t limit;
    struct check_summary check; /* a pass if it is complete */
    bool too_large, time_goes_on, events_go_on;
    struct event_set *possible;
    struct run *overflow, *timelock, *deadlock;
};

/* The crowd that is left when some replicas are fixed. */
struct gathering {
    struct crowd *crowd; /* NULL if a hub is too large */
    size_t hub_limit;
    GHashTable *twins; /* from the key of a claim about each replica to its struct check_summary */
};

struct symmetry {
    uint32_t *replica_of, replica_count;
    struct plain_queue **queues;
    guint element_count;
    bool has_queues, queues_are_read, asks_deadlock, leads;
    struct event_set *faults, *noted;
    GHashTable *gatherings; /* by the flags of the fixed replicas */
    struct census census;
};

static void free_gathering(void *data)
{
    struct gathering *gathering = data;
    crowd_free(gathering->crowd);
    g_hash_table_unref(gathering->twins);
    g_free(gathering);
}

static struct gathering *gather(struct verifier *verifier, const bool *fixed, size_t limit)
{
    const struct symmetry *symmetry = verifier->symmetry;
    g_autoptr(GBytes) key = g_bytes_new(fixed, symmetry->replica_count);
    struct gathering *gathering = g_hash_table_lookup(symmetry->gatherings, key);
    if (gathering == NULL) {
        gathering = g_new0(struct gathering, 1);
        gathering->twins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(symmetry->gatherings, g_bytes_ref(key), gathering);
    }
    if (gathering->crowd != NULL && crowd_is_spent(gathering->crowd)) {
        g_clear_pointer(&gathering->crowd, crowd_free);
        g_hash_table_remove_all(gathering->twins);
    }
    if (gathering->crowd != NULL || gathering->hub_limit >= limit / HUB_FRACTION)
        return gathering;
    g_autofree uint32_t *replica_of =
        g_memdup2(symmetry->replica_of, symmetry->element_count * sizeof *replica_of);
    for (guint i = 0; i < symmetry->element_count; i++)
        if (replica_of[i] != CROWD_NONE && fixed[replica_of[i]])
            replica_of[i] = CROWD_NONE;
    gathering->hub_limit = limit / HUB_FRACTION;
    gathering->crowd = crowd_new(&(struct crowd_plan){verifier->topology, replica_of, symmetry->replica_count,
                                                      symmetry->queues, symmetry->faults, symmetry->noted,
                                                      gathering->hub_limit},
                                 verifier->search.budget);
    return gathering;
}

static struct event_set *noted_events(const struct verifier *verifier)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (size_t i = 0; i < verifier->entry_count; i++)
        if (verifier->entries[i].claim->kind != CLAIM_DEADLOCK_FREE)
            g_ptr_array_add(sets, verifier->entries[i].events);
    for (size_t i = 0; i < verifier->system->probe_count; i++) {
        g_ptr_array_add(sets, verifier->system->probes[i].events);
        g_ptr_array_add(sets, verifier->system->probes[i].given);
    }
    return sharing_union((const struct event_set *const *)sets->pdata, sets->len);
}

static void read_queues(const struct verifier *verifier)
{
    struct symmetry *symmetry = verifier->symmetry;
    for (size_t i = 0; !symmetry->queues_are_read && i < verifier->architecture->component_count; i++)
        if (verifier->system->components[i].plain_places > 0)
            symmetry->queues[i] = plain_queue_read(topology_element(verifier->topology, i),
                                                   verifier->system->components[i].plain_places,
                                                   verifier->system->components[i].is_loose);
    symmetry->queues_are_read = true;
}

static uint32_t counted_replicas(struct verifier *verifier)
{
    read_queues(verifier);
    g_autofree bool *none = g_new0(bool, verifier->symmetry->replica_count + 1);
    const struct crowd *crowd = gather(verifier, none, LEADING_FACTOR * round_limit(verifier, 0))->crowd;
    return crowd != NULL ? crowd_size(crowd) : 0;
}

/* A small group is left to the exact searches, which can say more about it. */
static bool is_small(struct verifier *verifier, guint group)
{
    if (counted_replicas(verifier) < VAST_REPLICAS)
        return shared_survey_size(verifier, group, round_limit(verifier, 0)) > 0;
    struct product *product = compose(&(struct composition){verifier->topology->groups->pdata[group],
                                                            {ORDERS_FOR_TRACES, .state_limit = SMALL_STATES},
                                                            .flat = true},
                                      verifier->search.budget);
    bool is_complete = product->graph.outcome == GRAPH_COMPLETE;
    product_free(product);
    return is_complete;
}

/* Whether some group has so many replicas, and is not small. */
static bool is_crowded(struct verifier *verifier, unsigned least)
{
    const struct symmetry *symmetry = verifier->symmetry;
    const struct topology *topology = verifier->topology;
    g_autofree bool *met = g_new0(bool, symmetry->replica_count + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, topology->groups->len);
    for (guint i = 0; i < symmetry->element_count; i++) {
        uint32_t replica = symmetry->replica_of[i];
        if (replica == CROWD_NONE || met[replica])
            continue;
        met[replica] = true;
        if (++counts[topology->group_of[i]] == least)
            return counted_replicas(verifier) >= least && !is_small(verifier, topology->group_of[i]);
    }
    return false;
}

void symmetry_prepare(struct verifier *verifier)
{
    struct symmetry *symmetry = verifier->symmetry = g_new0(struct symmetry, 1);
    symmetry->element_count = verifier->topology->elements->len;
    symmetry->queues = g_new0(struct plain_queue *, symmetry->element_count);
    symmetry->faults = sharing_union((const struct event_set *const *)&verifier->system->faults, 1);
    symmetry->noted = noted_events(verifier);
    symmetry->gatherings =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_gathering);
    if (!verifier->composing || !verifier->search.reduce)
        return;
    symmetry->replica_of = families_guess(verifier, &symmetry->replica_count);
    for (size_t i = 0; i < verifier->architecture->component_count; i++)
        symmetry->has_queues |= verifier->system->components[i].plain_places > 0;
    for (size_t i = 0; i < verifier->entry_count; i++)
        symmetry->asks_deadlock |= verifier->entries[i].claim->kind == CLAIM_DEADLOCK_FREE;
    unsigned least =
        verifier->options->least_replicas != 0 ? verifier->options->least_replicas : USUAL_LEAST_REPLICAS;
    uint32_t size = least > 1 && is_crowded(verifier, least) ? counted_replicas(verifier) : 0;
    symmetry->leads = least == 1 || size >= least;
    verifier->is_vast = symmetry->leads && size >= VAST_REPLICAS;
}

void symmetry_free(struct symmetry *symmetry)
{
    if (symmetry == NULL)
        return;
    g_hash_table_unref(symmetry->gatherings);
    for (guint i = 0; i < symmetry->element_count; i++)
        g_free(symmetry->queues[i]);
    g_free(symmetry->queues);
    g_free(symmetry->replica_of);
    g_free(symmetry->faults);
    g_free(symmetry->noted);
    g_free(symmetry->census.possible);
    g_free(symmetry);
}

bool symmetry_leads(const struct verifier *verifier)
{
    return verifier->symmetry != NULL && verifier->symmetry->leads;
}

static struct check_summary summary_of(const struct crowd_graph *graph)
{
    struct progress reached = crowd_reached(graph);
    return (struct check_summary){crowd_outcome(graph) == GRAPH_COMPLETE ? VERDICT_PASS : VERDICT_UNKNOWN,
                                  BY_SYMMETRY, reached.states, .transitions = reached.transitions};
}

/* Takes `path`, which may be NULL. If the real components cannot follow it, a replica may be `fixed` for the
 * next try, and `*again` then says so. */
static struct walk *retrace(const struct crowd_graph *graph, GArray *path, bool *fixed, bool *again)
{
    uint32_t suspect = CROWD_NONE;
    struct walk *walk = path != NULL ? crowd_walk(graph, path, 1, &suspect) : NULL;
    g_clear_pointer(&path, g_array_unref);
    *again = walk == NULL && suspect != CROWD_NONE;
    if (*again)
        fixed[suspect] = true;
    return walk;
}

/* A confirmed run to where the search has stopped, or NULL. */
static struct run *run_to_stop(struct verifier *verifier, const struct crowd_graph *graph,
                               const struct goal *goal, bool *fixed, bool *again)
{
    struct walk *walk = retrace(graph, crowd_stop_path(graph), fixed, again);
    struct run *run = walk != NULL ? runs_confirm_if_violated(verifier, walk, goal) : NULL;
    walk_free(walk);
    return run;
}

/* A walk to a state after which a complete graph has no tock, or with `events` no declared event; or NULL.
 * The real components have no more runs from there than the graph has. */
static struct walk *walk_to_standstill(struct verifier *verifier, struct crowd_graph *graph, bool events)
{
    const struct lts *lts = crowd_lts(graph);
    g_autofree struct event_set *wanted =
        sharing_union((const struct event_set *[]){events ? verifier->events : NULL}, 1);
    sharing_add_event(&wanted, events ? EVENT_OTHER : EVENT_TOCK);
    bool *hopeless = lts != NULL ? lts_never_reaching(lts, wanted, verifier->search.budget) : NULL;
    g_autoptr(GArray) path =
        hopeless != NULL ? lts_earliest_path(lts, hopeless, verifier->search.budget) : NULL;
    budget_release(hopeless);
    return path != NULL ? crowd_walk(graph, path, 0, &(uint32_t){0}) : NULL;
}

static void judge_progress(struct verifier *verifier, struct census *census, struct crowd_graph *graph)
{
    census->possible = crowd_events(graph);
    census->time_goes_on = crowd_goes_on(graph, false);
    census->events_go_on = census->time_goes_on && crowd_goes_on(graph, true);
    bool asks_time = !census->time_goes_on && verifier->timelock.verdict == VERDICT_UNKNOWN;
    bool asks_events = census->time_goes_on && !census->events_go_on && !verifier->can_end &&
                       verifier->symmetry->asks_deadlock;
    struct walk *walk = asks_time || asks_events ? walk_to_standstill(verifier, graph, asks_events) : NULL;
    if (walk != NULL && asks_time)
        census->timelock = runs_confirm_timelock(verifier, g_steal_pointer(&walk));
    else if (walk != NULL)
        census->deadlock = runs_confirm_standstill(verifier, walk, COUNTEREXAMPLE_DEADLOCK);
    walk_free(walk);
}

static const struct census *take_census(struct verifier *verifier, size_t limit)
{
    struct census *census = &verifier->symmetry->census;
    if (census->limit != 0 && (census->limit >= limit || !census->too_large))
        return census;
    g_autofree bool *fixed = g_new0(bool, verifier->symmetry->replica_count + 1);
    bool again = true;
    for (unsigned try = 0; again && try <= MOST_SUSPECTS; try++) {
        struct crowd *crowd = gather(verifier, fixed, limit)->crowd;
        *census = (struct census){limit, {VERDICT_UNKNOWN, .by = BY_SYMMETRY}, .too_large = true};
        if (crowd == NULL)
            break;
        struct crowd_graph *graph = crowd_explore(crowd, &(struct crowd_watch){.subject = CROWD_NONE}, limit);
        census->check = summary_of(graph);
        census->too_large = crowd_outcome(graph) == GRAPH_TOO_LARGE;
        again = false;
        if (crowd_outcome(graph) == GRAPH_STOPPED)
            census->overflow = run_to_stop(verifier, graph, &verifier->bounds.goal, fixed, &again);
        if (crowd_outcome(graph) == GRAPH_COMPLETE)
            judge_progress(verifier, census, graph);
        crowd_graph_free(graph);
    }
    return census;
}

static void ask_census(struct verifier *verifier, struct attempt *attempt)
{
    const struct census *census = take_census(verifier, attempt->limit);
    enum goal_kind kind = attempt->goal->kind;
    attempt->check = census->check;
    attempt->too_large = census->too_large;
    attempt->run = kind == GOAL_BOUNDS     ? census->overflow
                   : kind == GOAL_TIMELOCK ? census->timelock
                                           : census->deadlock;
    if (attempt->run != NULL)
        attempt->check.verdict = VERDICT_FAIL;
    else if (kind != GOAL_BOUNDS && !(kind == GOAL_TIMELOCK ? census->time_goes_on : census->events_go_on))
        attempt->check.verdict = VERDICT_UNKNOWN;
}

static void find_singled_out(const struct crowd *crowd, const struct formula *formula, bool *fixed)
{
    if (formula == NULL)
        return;
    if (formula->events != NULL)
        crowd_find_singled_out(crowd, formula->events, fixed);
    if (formula->until != NULL)
        crowd_find_singled_out(crowd, formula->until, fixed);
    find_singled_out(crowd, formula->left, fixed);
    find_singled_out(crowd, formula->right, fixed);
}

/* The gathering whose counted replicas the claim does not tell apart. It fixes more of them as needed. */
static struct crowd *crowd_for_claim(struct verifier *verifier, const struct claim *claim, bool *fixed,
                                     size_t limit)
{
    for (struct crowd *crowd = NULL, *last = NULL;; last = crowd) {
        crowd = gather(verifier, fixed, limit)->crowd;
        if (crowd == NULL || crowd == last)
            return crowd;
        find_singled_out(crowd, claim->formula, fixed);
        find_singled_out(crowd, claim->from, fixed);
        find_singled_out(crowd, claim->to, fixed);
    }
}

/* The one counted replica that the events mention, or CROWD_NONE. */
static uint32_t only_replica(const struct crowd *crowd, const struct event_set *events)
{
    uint32_t only = CROWD_NONE;
    for (size_t i = 0; i < events->count; i++) {
        uint32_t replica = crowd_replica_of(crowd, events->items[i]);
        if (replica != CROWD_NONE && only != CROWD_NONE && replica != only)
            return CROWD_NONE;
        only = replica != CROWD_NONE ? replica : only;
    }
    return only;
}

static uint32_t action_number(event_id event, void *crowd)
{
    return crowd_action_of(crowd, event);
}

/* The graph has stopped where the claim of some replica is broken. A run that breaks the goal's, or NULL. */
static struct run *recast(struct verifier *verifier, const struct crowd_graph *graph, const struct goal *goal)
{
    g_autoptr(GArray) path = crowd_stop_path(graph);
    for (uint32_t seed = 1; seed <= CASTS_PER_REPLICA * verifier->symmetry->replica_count; seed++) {
        struct walk *walk = crowd_walk(graph, path, seed, &(uint32_t){0});
        if (walk == NULL)
            break;
        struct run *run = runs_confirm_if_violated(verifier, walk, goal);
        walk_free(walk);
        if (run != NULL)
            return run;
    }
    return NULL;
}

/* A claim about one replica is checked of all at once, which settles its twins as well. Returns whether there
 * is no use in fixing that replica. */
static bool watch_each(struct verifier *verifier, struct attempt *attempt, const struct observer *observer)
{
    g_autofree bool *none = g_new0(bool, verifier->symmetry->replica_count + 1);
    struct gathering *gathering = gather(verifier, none, attempt->limit);
    struct crowd *crowd = gathering->crowd;
    uint32_t subject = crowd != NULL ? only_replica(crowd, attempt->goal->events) : CROWD_NONE;
    if (subject == CROWD_NONE)
        return false;
    g_autofree char *statement = formula_key(attempt->goal->formula, action_number, crowd);
    g_autofree char *key = g_strdup_printf("%u %zu %s", crowd_size(crowd), attempt->limit, statement);
    const struct check_summary *known = g_hash_table_lookup(gathering->twins, key);
    if (known != NULL) {
        attempt->check = *known;
    } else {
        struct crowd_graph *graph = crowd_explore(
            crowd, &(struct crowd_watch){attempt->goal->events, observer, subject}, attempt->limit);
        enum graph_outcome outcome = crowd_outcome(graph);
        attempt->check = summary_of(graph);
        if (outcome == GRAPH_COMPLETE || outcome == GRAPH_TOO_LARGE)
            g_hash_table_insert(gathering->twins, g_steal_pointer(&key),
                                g_memdup2(&attempt->check, sizeof attempt->check));
        if (outcome == GRAPH_STOPPED && !crowd_stopped_at_fault(graph) &&
            (attempt->run = recast(verifier, graph, attempt->goal)) != NULL)
            attempt->check.verdict = VERDICT_FAIL;
        crowd_graph_free(graph);
    }
    attempt->too_large = attempt->check.verdict == VERDICT_UNKNOWN && attempt->check.states > attempt->limit;
    return attempt->check.verdict != VERDICT_UNKNOWN || attempt->too_large;
}

/* No run is slower than the slowest in the graph, so one that follows it attains the delay. */
static void measure(struct verifier *verifier, struct attempt *attempt, struct crowd_graph *graph,
                    bool *fixed, bool *again)
{
    const struct lts *lts = crowd_lts(graph);
    attempt->check.verdict = VERDICT_UNKNOWN;
    if (lts == NULL)
        return;
    struct machine *machine = numbered_machine_new(lts);
    struct decision decision = formulas_decide(verifier, attempt->goal, machine, 0);
    const struct counterexample *found = decision.result.counterexample;
    if (decision.result.verdict == VERDICT_PASS && found != NULL && decision.delay != DELAY_INFINITE) {
        GArray *path = g_array_new(FALSE, FALSE, sizeof(struct lts_edge));
        for (guint i = 0; i < found->run->len; i++) {
            struct run_step step = g_array_index(found->run, struct run_step, i);
            g_array_append_val(path, ((struct lts_edge){.event = step.event, .target = step.cause}));
        }
        struct walk *walk = retrace(graph, path, fixed, again);
        attempt->run = runs_confirm_walk(verifier, walk, COUNTEREXAMPLE_RUN, (struct run_purpose){0});
        attempt->check.verdict = attempt->run != NULL ? VERDICT_PASS : VERDICT_UNKNOWN;
        attempt->delay = decision.delay;
        run_explain(attempt->run, decision.explanation);
        walk_free(walk);
    }
    decision_clear(&decision);
    machine_free(machine);
}

/* Whether it holds exactly if it holds of each run alone, however the runs branch. */
static bool is_linear(const struct formula *formula)
{
    if (formula->propositional)
        return true;
    switch (formula->kind) {
    case FORMULA_AND:
        return is_linear(formula->left) && is_linear(formula->right);
    case FORMULA_IMPLIES:
        return formula->left->propositional && is_linear(formula->right);
    case FORMULA_ALWAYS:
        return formula->all && is_linear(formula->right);
    case FORMULA_EVENTUALLY:
        return formula->all && formula->right->propositional;
    case FORMULA_UNTIL:
    case FORMULA_WEAK_UNTIL:
        return formula->all && formula->left->propositional && formula->right->propositional;
    default:
        return false;
    }
}

static bool holds_of_every_run(const struct verifier *verifier, const struct goal *goal,
                               struct crowd_graph *graph)
{
    const struct lts *lts = crowd_goes_on(graph, false) ? crowd_lts(graph) : NULL;
    if (lts == NULL)
        return false;
    struct machine *machine = lts_as_machine(lts);
    struct decision decision = formulas_decide(verifier, goal, machine, 0);
    bool holds = decision.result.verdict == VERDICT_PASS;
    decision_clear(&decision);
    machine_free(machine);
    return holds;
}

static void watch_claim(struct verifier *verifier, struct attempt *attempt)
{
    const struct goal *goal = attempt->goal;
    bool is_monitored = goal->kind == GOAL_TRACES;
    struct observer observer = is_monitored ? safety_observer(goal->entry->monitor) : (struct observer){0};
    if (observer.start >= OBSERVER_BROKEN || (is_monitored && watch_each(verifier, attempt, &observer)))
        return;
    g_autofree bool *fixed = g_new0(bool, verifier->symmetry->replica_count + 1);
    bool again = true;
    for (unsigned try = 0; again && try <= MOST_SUSPECTS; try++) {
        struct crowd *crowd = crowd_for_claim(verifier, goal->entry->claim, fixed, attempt->limit);
        if (crowd == NULL)
            return;
        struct crowd_graph *graph = crowd_explore(
            crowd, &(struct crowd_watch){goal->events, is_monitored ? &observer : NULL, CROWD_NONE},
            attempt->limit);
        attempt->check = summary_of(graph);
        attempt->too_large = crowd_outcome(graph) == GRAPH_TOO_LARGE;
        again = false;
        if (crowd_outcome(graph) == GRAPH_COMPLETE && goal->kind == GOAL_DELAY)
            measure(verifier, attempt, graph, fixed, &again);
        if (crowd_outcome(graph) == GRAPH_COMPLETE && goal->kind == GOAL_FORMULA &&
            !holds_of_every_run(verifier, goal, graph))
            attempt->check.verdict = VERDICT_UNKNOWN;
        if (crowd_outcome(graph) == GRAPH_STOPPED && !crowd_stopped_at_fault(graph) &&
            (attempt->run = run_to_stop(verifier, graph, goal, fixed, &again)) != NULL)
            attempt->check.verdict = VERDICT_FAIL;
        crowd_graph_free(graph);
    }
}

static void decide(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    bool is_claim = goal->kind == GOAL_TRACES || goal->kind == GOAL_DELAY || goal->kind == GOAL_FORMULA;
    if ((is_claim && goal->sees_others) || (goal->kind == GOAL_FORMULA && !is_linear(goal->formula)) ||
        goal->members != NULL)
        return;
    read_queues(verifier);
    struct attempt attempt =
        attempt_make(verifier, "symmetry", is_claim ? watch_claim : ask_census,
                     (struct attempt){goal, verifier->topology->elements, .limit = limit});
    /* If even the census is too large, the other rules have as much hope. */
    verifier->symmetry->leads &= is_claim || !attempt.too_large;
    if (attempt.check.verdict != VERDICT_UNKNOWN)
        attempt_conclude(verifier, &attempt, inquiry, METHOD_REDUCED);
    else
        attempt_clear(&attempt);
}

void symmetry_decide_first(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (symmetry_leads(verifier))
        decide(verifier, inquiry, LEADING_FACTOR * limit);
}

void symmetry_decide_last(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct symmetry *symmetry = verifier->symmetry;
    if (!symmetry->leads && (symmetry->has_queues || symmetry->replica_count > 1))
        decide(verifier, inquiry, limit);
}

bool symmetry_rules_out(struct verifier *verifier, event_id event)
{
    if (!symmetry_leads(verifier))
        return false;
    read_queues(verifier);
    const struct census *census = take_census(verifier, LEADING_FACTOR * round_limit(verifier, 0));
    return census->possible != NULL && !event_set_has(census->possible, event);
}
