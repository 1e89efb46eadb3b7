#include "fcva/conform/estimator.h"

#include <string.h>

#include "cspt/base/numbering.h"

enum { ROOM_BEFORE_FORGETTING = 64 << 20, NOT_EXPANDED = UINT32_MAX };

enum operation { OPERATION_UNION, OPERATION_TOCK, OPERATION_WAIT, OPERATION_READ, OPERATION_FAULT };

struct question {
    uint32_t operation, first, second;
};

struct edge {
    event_id event;
    uint32_t target;
    enum sight sight;
};

struct state_notes {
    uint32_t first_edge, end_edge;
    uint32_t gathered_in; /* the last gathering that had it */
};

struct estimator {
    struct observed_model *model;
    struct budget *budget;
    bool has_failed;
    size_t crowded_at; /* bytes of the budget */

    struct numbering *states;
    struct state_notes *notes; /* by state */
    struct edge *edges;
    uint32_t edge_count;

    struct numbering *estimates; /* each an ascending array of states */
    struct numbering *questions;
    uint32_t *answers; /* by question */

    /* The estimate that is being gathered. */
    uint32_t *members;
    uint32_t member_count, gathering;
    GArray *step_events, *step_targets;
    void *state;
};

static bool check(struct estimator *estimator, bool has_worked)
{
    estimator->has_failed |= !has_worked;
    return !estimator->has_failed;
}

static void start_tables(struct estimator *estimator)
{
    estimator->states = numbering_new(observed_state_bytes(estimator->model), estimator->budget);
    estimator->estimates = numbering_new(0, estimator->budget);
    estimator->questions = numbering_new(sizeof(struct question), estimator->budget);
    estimator->edge_count = 0;
    check(estimator, numbering_add(estimator->estimates, "", 0) == ESTIMATE_EMPTY);
}

struct estimator *estimator_new(struct observed_model *model, struct budget *budget)
{
    struct estimator *estimator = g_new(struct estimator, 1);
    *estimator = (struct estimator){
        .model = model,
        .budget = budget,
        .crowded_at = budget_used(budget) + MIN(ROOM_BEFORE_FORGETTING, budget_room(budget) / 4),
        .step_events = g_array_new(false, false, sizeof(event_id)),
        .step_targets = g_array_new(false, false, observed_state_bytes(model)),
        .state = g_malloc(observed_state_bytes(model)),
    };
    start_tables(estimator);
    return estimator;
}

static void free_tables(struct estimator *estimator)
{
    numbering_free(estimator->states);
    numbering_free(estimator->estimates);
    numbering_free(estimator->questions);
    budget_release(estimator->notes);
    budget_release(estimator->edges);
    budget_release(estimator->answers);
}

void estimator_free(struct estimator *estimator)
{
    free_tables(estimator);
    budget_release(estimator->members);
    g_array_unref(estimator->step_events);
    g_array_unref(estimator->step_targets);
    g_free(estimator->state);
    g_free(estimator);
}

bool estimator_has_failed(const struct estimator *estimator)
{
    return estimator->has_failed;
}

static uint32_t number_state(struct estimator *estimator, const void *state)
{
    uint32_t count = numbering_count(estimator->states);
    if (!check(estimator,
               budget_reserve(estimator->budget, &estimator->notes, count + 1, sizeof *estimator->notes)))
        return NUMBERING_NONE;
    uint32_t number = numbering_add(estimator->states, state, observed_state_bytes(estimator->model));
    if (check(estimator, number != NUMBERING_NONE) && number == count)
        estimator->notes[number] = (struct state_notes){.first_edge = NOT_EXPANDED};
    return number;
}

/* A copy, which is valid until the next one. */
static void *state_of(struct estimator *estimator, uint32_t number)
{
    return memcpy(estimator->state, numbering_key(estimator->states, number, NULL),
                  observed_state_bytes(estimator->model));
}

/* Says where the state's edges are. It has none after a failure. */
static struct state_notes expand(struct estimator *estimator, uint32_t state)
{
    if (estimator->notes[state].first_edge != NOT_EXPANDED)
        return estimator->notes[state];
    GArray *events = estimator->step_events, *targets = estimator->step_targets;
    if (estimator->has_failed ||
        !check(estimator,
               observed_expand(estimator->model, state_of(estimator, state), events, targets) &&
                   budget_reserve(estimator->budget, &estimator->edges,
                                  (size_t)estimator->edge_count + events->len + 1, sizeof(struct edge))))
        return (struct state_notes){0};
    estimator->notes[state].first_edge = estimator->edge_count;
    for (guint i = 0; i < events->len; i++) {
        event_id event = g_array_index(events, event_id, i);
        estimator->edges[estimator->edge_count++] = (struct edge){
            event, number_state(estimator, targets->data + i * observed_state_bytes(estimator->model)),
            observer_facts(observed_observer(estimator->model), event).sight};
    }
    estimator->notes[state].end_edge = estimator->edge_count;
    return estimator->notes[state];
}

static void begin_gathering(struct estimator *estimator)
{
    estimator->gathering++;
    estimator->member_count = 0;
}

static void gather(struct estimator *estimator, uint32_t state)
{
    if (estimator->has_failed || estimator->notes[state].gathered_in == estimator->gathering ||
        !check(estimator, budget_reserve(estimator->budget, &estimator->members, estimator->member_count + 1,
                                         sizeof(uint32_t))))
        return;
    estimator->notes[state].gathered_in = estimator->gathering;
    estimator->members[estimator->member_count++] = state;
}

static int compare_states(const void *first, const void *second)
{
    uint32_t left = *(const uint32_t *)first, right = *(const uint32_t *)second;
    return (left > right) - (left < right);
}

/* What has been gathered, and all that hidden steps lead to from there. */
static estimate end_gathering(struct estimator *estimator, bool lets_time_pass)
{
    for (uint32_t i = 0; i < estimator->member_count; i++) {
        struct state_notes notes = expand(estimator, estimator->members[i]);
        for (uint32_t k = notes.first_edge; k < notes.end_edge; k++)
            if (estimator->edges[k].event == EVENT_TOCK ? lets_time_pass
                                                        : estimator->edges[k].sight == SIGHT_HIDDEN)
                gather(estimator, estimator->edges[k].target);
    }
    if (estimator->has_failed || estimator->member_count == 0)
        return ESTIMATE_EMPTY;
    qsort(estimator->members, estimator->member_count, sizeof(uint32_t), compare_states);
    estimate number =
        numbering_add(estimator->estimates, estimator->members, estimator->member_count * sizeof(uint32_t));
    return check(estimator, number != NUMBERING_NONE) ? number : ESTIMATE_EMPTY;
}

/* Valid until the next gathering ends. The members have been expanded. */
static const uint32_t *members_of(const struct numbering *estimates, estimate number, size_t *count)
{
    const uint32_t *members = numbering_key(estimates, number, count);
    *count /= sizeof *members;
    return members;
}

static void gather_all(struct estimator *estimator, estimate number)
{
    size_t count = 0;
    const uint32_t *members = members_of(estimator->estimates, number, &count);
    for (size_t i = 0; i < count; i++)
        gather(estimator, members[i]);
}

/* Gathers the targets of `events`, or of tock if that is NULL. */
static void gather_targets(struct estimator *estimator, estimate number, const struct event_set *events)
{
    size_t count = 0;
    const uint32_t *members = members_of(estimator->estimates, number, &count);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = estimator->notes[members[i]].first_edge; k < estimator->notes[members[i]].end_edge;
             k++)
            if (events == NULL ? estimator->edges[k].event == EVENT_TOCK
                               : event_set_has(events, estimator->edges[k].event))
                gather(estimator, estimator->edges[k].target);
}

static void gather_confirmed(struct estimator *estimator, estimate number, uint32_t atom)
{
    size_t count = 0;
    const uint32_t *members = members_of(estimator->estimates, number, &count);
    for (size_t i = 0; i < count; i++) {
        void *state = state_of(estimator, members[i]);
        if (observer_confirm(observed_observer(estimator->model), observed_view(estimator->model, state),
                             atom))
            gather(estimator, number_state(estimator, state));
    }
}

static event_id find_fault(const struct estimator *estimator, estimate number)
{
    size_t count = 0;
    const uint32_t *members = members_of(estimator->estimates, number, &count);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = estimator->notes[members[i]].first_edge; k < estimator->notes[members[i]].end_edge;
             k++)
            if (estimator->edges[k].sight == SIGHT_FAULT)
                return estimator->edges[k].event;
    return EVENT_TAU;
}

static uint32_t work_out(struct estimator *estimator, struct question question)
{
    if (question.operation == OPERATION_FAULT)
        return find_fault(estimator, question.first);
    const struct event_set *events =
        question.operation == OPERATION_READ
            ? observer_events(observed_observer(estimator->model), question.second)
            : NULL;
    begin_gathering(estimator);
    if (question.operation == OPERATION_TOCK || events != NULL)
        gather_targets(estimator, question.first, events);
    else if (question.operation == OPERATION_READ)
        gather_confirmed(estimator, question.first, question.second);
    else
        gather_all(estimator, question.first);
    if (question.operation == OPERATION_UNION)
        gather_all(estimator, question.second);
    check(estimator, budget_is_open(estimator->budget));
    return end_gathering(estimator, question.operation == OPERATION_WAIT);
}

/* Every question about the empty estimate has the answer 0. */
static uint32_t ask(struct estimator *estimator, struct question question)
{
    if (estimator->has_failed || question.first == ESTIMATE_EMPTY)
        return 0;
    uint32_t count = numbering_count(estimator->questions),
             number = numbering_add(estimator->questions, &question, sizeof question);
    if (number < count)
        return estimator->answers[number];
    if (!check(estimator, number != NUMBERING_NONE && budget_reserve(estimator->budget, &estimator->answers,
                                                                     count + 1, sizeof(uint32_t))))
        return 0;
    return estimator->answers[number] = work_out(estimator, question);
}

estimate estimator_start(struct estimator *estimator)
{
    begin_gathering(estimator);
    if (observed_start(estimator->model, estimator->state))
        gather(estimator, number_state(estimator, estimator->state));
    check(estimator, budget_is_open(estimator->budget));
    return end_gathering(estimator, false);
}

estimate estimator_union(struct estimator *estimator, estimate first, estimate second)
{
    if (first == second || MIN(first, second) == ESTIMATE_EMPTY)
        return MAX(first, second);
    return ask(estimator, (struct question){OPERATION_UNION, MIN(first, second), MAX(first, second)});
}

estimate estimator_tock(struct estimator *estimator, estimate before)
{
    return ask(estimator, (struct question){OPERATION_TOCK, before, 0});
}

estimate estimator_wait(struct estimator *estimator, estimate before)
{
    return ask(estimator, (struct question){OPERATION_WAIT, before, 0});
}

estimate estimator_read(struct estimator *estimator, estimate before, uint32_t atom)
{
    return ask(estimator, (struct question){OPERATION_READ, before, atom});
}

event_id estimator_fault(struct estimator *estimator, estimate here)
{
    return ask(estimator, (struct question){OPERATION_FAULT, here, 0});
}

void estimator_offers(struct estimator *estimator, estimate here, uint32_t atom, GHashTable *events,
                      GHashTable *states)
{
    const struct observer *observer = observed_observer(estimator->model);
    size_t count = 0;
    const uint32_t *members = members_of(estimator->estimates, here, &count);
    for (size_t i = 0; i < count; i++) {
        struct state_notes notes = estimator->notes[members[i]];
        if (observer_events(observer, atom) == NULL)
            observer_alternatives(observer, observed_view(estimator->model, state_of(estimator, members[i])),
                                  atom, states);
        for (uint32_t k = notes.first_edge; k < notes.end_edge; k++)
            if (estimator->edges[k].sight == SIGHT_LOGGED)
                g_hash_table_add(events, GUINT_TO_POINTER(estimator->edges[k].event));
    }
}

bool estimator_is_crowded(const struct estimator *estimator)
{
    return budget_used(estimator->budget) > estimator->crowded_at;
}

void estimator_forget(struct estimator *estimator, estimate *const *kept, size_t count)
{
    struct estimator old = *estimator;
    estimator->notes = NULL;
    estimator->edges = NULL;
    estimator->answers = NULL;
    start_tables(estimator);
    for (size_t i = 0; i < count; i++) {
        size_t size = 0;
        const uint32_t *members = members_of(old.estimates, *kept[i], &size);
        begin_gathering(estimator);
        for (size_t k = 0; k < size; k++)
            gather(estimator, number_state(estimator, numbering_key(old.states, members[k], NULL)));
        *kept[i] = end_gathering(estimator, false);
    }
    /* If a model needs all that was forgotten, doubling the room lets it settle down. */
    size_t peak = budget_used(estimator->budget);
    free_tables(&old);
    estimator->crowded_at =
        budget_used(estimator->budget) + MIN(peak * 2, budget_room(estimator->budget) / 4);
}
