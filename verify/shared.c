#include "verify/shared.h"

#include "cspt/machine/reachability.h"
#include "verify/safety.h"

/* A survey does the work of several goals, so in the first round it gets so many times their limit. Not so in
 * a group of many elements, where a state costs more and the survey is seldom complete. */
enum { SURVEY_FACTOR = 4, MOST_FAVOURED_ELEMENTS = 32 };
/* An ordered graph is tried for at least so many claims, with half the states that they need apart. */
enum { FEWEST_ORDERED_CLAIMS = 3 };

/* The last search of its kind. */
struct search {
    size_t limit;
    struct product *product;   /* NULL unless it is complete */
    struct lts *skeleton;      /* of the product, once it is needed */
    struct state_graph ending; /* its outcome and its size alone */
};

struct group {
    const GPtrArray *scope;
    struct event_set *shown, *faults; /* in its survey */
    struct event_set *ordered_events; /* NULL until they are needed */
    size_t ordered_claims;
    struct search survey, ordered;
};

struct shared {
    struct group *groups;
    guint count;
};

static void add_events(const struct verifier *verifier, const struct event_set *events, GPtrArray *by_group)
{
    for (size_t i = 0; events != NULL && i < events->count; i++) {
        struct holders holders = sharing_holders(&verifier->topology->sharing, events->items[i]);
        if (holders.count > 0)
            g_array_append_vals(by_group->pdata[verifier->topology->group_of[holders.items[0]]],
                                &events->items[i], 1);
    }
}

static struct event_set *set_of(const GArray *events)
{
    return event_set_new((const event_id *)events->data, events->len);
}

struct shared *shared_new(const struct verifier *verifier)
{
    const struct system *system = verifier->system;
    struct shared *shared = g_new(struct shared, 1);
    shared->count = verifier->topology->groups->len;
    shared->groups = g_new0(struct group, shared->count);
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < shared->count; i++)
        g_ptr_array_add(events, g_array_new(FALSE, FALSE, sizeof(event_id)));
    add_events(verifier, system->faults, events);
    for (guint i = 0; i < shared->count; i++)
        shared->groups[i] =
            (struct group){verifier->topology->groups->pdata[i], .faults = set_of(events->pdata[i])};
    for (size_t i = 0; i < verifier->entry_count; i++)
        if (verifier->entries[i].claim->formula != NULL)
            add_events(verifier, verifier->entries[i].events, events);
    for (size_t i = 0; i < system->probe_count; i++)
        add_events(verifier, system->probes[i].events, events);
    for (guint i = 0; i < shared->count; i++)
        shared->groups[i].shown = set_of(events->pdata[i]);
    return shared;
}

static void search_clear(struct search *search)
{
    lts_free(search->skeleton);
    product_free(search->product);
}

void shared_free(struct shared *shared)
{
    if (shared == NULL)
        return;
    for (struct group *group = shared->groups; group < shared->groups + shared->count; group++) {
        search_clear(&group->survey);
        search_clear(&group->ordered);
        g_free(group->shown);
        g_free(group->faults);
        g_free(group->ordered_events);
    }
    g_free(shared->groups);
    g_free(shared);
}

guint shared_group_of(const struct verifier *verifier, const struct event_set *events)
{
    guint group = G_MAXUINT;
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&verifier->topology->sharing, events->items[i]);
        if (holders.count == 0 || (i > 0 && verifier->topology->group_of[holders.items[0]] != group))
            return G_MAXUINT;
        group = verifier->topology->group_of[holders.items[0]];
    }
    return group;
}

/* Explores unless that was last done with the same limit, and returns the product if it is complete. */
static const struct product *search_once(struct verifier *verifier, struct search *search,
                                         struct composition composition)
{
    if (search->limit == composition.search.state_limit)
        return search->product;
    search_clear(search);
    composition.flat = true;
    composition.search.threads = verifier->search.threads;
    struct product *product = compose(&composition, verifier->search.budget);
    *search = (struct search){composition.search.state_limit,
                              product,
                              NULL,
                              {.outcome = product->graph.outcome, .reached = product->graph.reached}};
    if (product->graph.outcome != GRAPH_COMPLETE)
        g_clear_pointer(&search->product, product_free);
    return search->product;
}

static size_t survey_limit(const struct verifier *verifier, const struct group *group, size_t limit)
{
    return group->scope->len > MOST_FAVOURED_ELEMENTS ? limit
                                                      : MAX(limit, SURVEY_FACTOR * round_limit(verifier, 0));
}

static const struct product *survey_within(struct verifier *verifier, struct group *group, size_t limit)
{
    struct product_options search = {ORDERS_FOR_TRACES, .forbidden = group->faults, .state_limit = limit};
    return search_once(verifier, &group->survey,
                       (struct composition){group->scope, search, .noted = group->shown});
}

static struct group *group_of_attempt(const struct verifier *verifier, const struct attempt *attempt)
{
    const struct element *first = attempt->scope->pdata[0];
    return &verifier->shared->groups[verifier->topology->group_of[first->index]];
}

/* A failure stands for any outcome that proves nothing, other than a limit. */
static void judge(struct attempt *attempt, const struct state_graph *graph, bool holds)
{
    attempt_note_graph(attempt, graph);
    attempt->check.verdict = holds ? VERDICT_PASS
                             : graph->outcome == GRAPH_COMPLETE || graph->outcome == GRAPH_STOPPED
                                 ? VERDICT_FAIL
                                 : VERDICT_UNKNOWN;
}

static void look_at_survey(struct verifier *verifier, struct attempt *attempt)
{
    struct group *group = group_of_attempt(verifier, attempt);
    const struct product *product = survey_within(verifier, group, attempt->limit);
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    const struct goal *goal = attempt->goal;
    bool holds = product != NULL &&
                 (goal->kind == GOAL_BOUNDS ||
                  lts_always_reaches(product->graph.lts, NULL,
                                     goal->kind == GOAL_TIMELOCK ? tock : goal->events, product->budget));
    judge(attempt, &group->survey.ending, holds);
    if (product != NULL && !budget_is_open(product->budget))
        attempt->check.verdict = VERDICT_UNKNOWN;
}

static struct attempt ask_survey(struct verifier *verifier, const struct goal *goal,
                                 const struct group *group, size_t limit)
{
    return attempt_probe(
        verifier, "survey", look_at_survey,
        (struct attempt){goal, group->scope, survey_limit(verifier, group, limit), .context = group->shown});
}

/* How many states the survey has, or 0 unless it is complete. The cache may know without a search. */
static size_t survey_size(struct verifier *verifier, const struct group *group, size_t limit)
{
    struct attempt attempt =
        ask_survey(verifier, &(struct goal){GOAL_BOUNDS, .events = group->faults}, group, limit);
    size_t states = attempt.check.verdict == VERDICT_PASS ? attempt.check.states : 0;
    attempt_clear(&attempt);
    return states;
}

struct obligation *shared_prove_progress(struct verifier *verifier, const struct goal *goal, guint group,
                                         size_t limit)
{
    struct attempt attempt = ask_survey(verifier, goal, &verifier->shared->groups[group], limit);
    return attempt_obligation_if_passed(verifier, &attempt);
}

const struct product *shared_survey(struct verifier *verifier, guint group)
{
    unsigned round =
        CLAMP(MAX(verifier->bounds.rounds_done, verifier->timelock.rounds_done), 1, LAST_ROUND) - 1;
    return survey_within(verifier, &verifier->shared->groups[group],
                         survey_limit(verifier, &verifier->shared->groups[group],
                                      round_limit(verifier, verifier->composing ? round : 0)));
}

const struct lts *shared_skeleton(struct verifier *verifier, guint group)
{
    struct search *survey = &verifier->shared->groups[group].survey;
    if (survey->skeleton == NULL)
        survey->skeleton = lts_skeleton(survey->product->graph.lts, survey->product->budget);
    return survey->skeleton;
}

static bool prove_bounds(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    for (guint i = 0; i < verifier->shared->count; i++) {
        const struct group *group = &verifier->shared->groups[i];
        struct goal own = {GOAL_BOUNDS, .events = group->faults};
        if (group->faults->count == 0)
            continue;
        struct attempt attempt = ask_survey(verifier, &own, group, limit);
        if (!inquiry_rest_on(inquiry, attempt_obligation_if_passed(verifier, &attempt)))
            return false;
    }
    return inquiry->obligations != NULL;
}

/* The claims that are open when the first of them comes to need a search. */
static void choose_ordered_events(const struct verifier *verifier, guint index)
{
    struct group *group = &verifier->shared->groups[index];
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry->monitor != NULL && !entry->sees_others && !entry->traces_hold &&
            entry->local.obligation == NULL && entry->on_traces.verdict == VERDICT_UNKNOWN &&
            shared_group_of(verifier, entry->events) == index)
            g_ptr_array_add(sets, entry->events);
    group->ordered_events = sharing_union((const struct event_set *const *)sets->pdata, sets->len);
    group->ordered_claims = sets->len;
}

static void run_monitor(struct verifier *verifier, struct attempt *attempt)
{
    struct group *group = group_of_attempt(verifier, attempt);
    struct product_options search = {ORDERS_FOR_TRACES, group->ordered_events, .state_limit = attempt->limit};
    const struct product *product =
        search_once(verifier, &group->ordered, (struct composition){group->scope, .search = search});
    if (product == NULL) {
        judge(attempt, &group->ordered.ending, false);
        return;
    }
    struct observer observer = safety_observer(attempt->goal->entry->monitor);
    struct budget *budget = budget_share(verifier->search.budget, 0, 0);
    struct state_graph pairs = state_graph_observe(product->graph.lts, &observer, attempt->limit, budget);
    judge(attempt, &pairs, pairs.outcome == GRAPH_COMPLETE);
    budget_free(budget);
}

static bool prove_traces(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    const struct goal *goal = &inquiry->goal;
    guint index = goal->sees_others || goal->entry->broken_at_start ? G_MAXUINT
                                                                    : shared_group_of(verifier, goal->events);
    if (index == G_MAXUINT)
        return false;
    struct group *group = &verifier->shared->groups[index];
    if (group->ordered_events == NULL)
        choose_ordered_events(verifier, index);
    if (group->ordered_claims < FEWEST_ORDERED_CLAIMS ||
        !event_set_is_subset(goal->events, group->ordered_events))
        return false;
    size_t states = survey_size(verifier, group, limit);
    if (states == 0)
        return false;
    struct attempt attempt =
        attempt_probe(verifier, "ordered", run_monitor,
                      (struct attempt){goal, group->scope,
                                       MAX(round_limit(verifier, 0), states * group->ordered_claims / 2),
                                       .context = group->ordered_events});
    return inquiry_rest_on(inquiry, attempt_obligation_if_passed(verifier, &attempt));
}

void shared_prove_safety(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    inquiry_pass_if(
        inquiry, (inquiry->goal.kind == GOAL_BOUNDS ? prove_bounds : prove_traces)(verifier, inquiry, limit),
        METHOD_REDUCED);
}

size_t shared_survey_size(struct verifier *verifier, guint group, size_t limit)
{
    return survey_size(verifier, &verifier->shared->groups[group], limit);
}
