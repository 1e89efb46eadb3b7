#include "fcva/audit/pairs.h"

#include "cspt/base/numbering.h"
#include "cspt/reference/interpreter.h"

enum { MOST_PAIRS = 200000 };

struct pair {
    const struct process *state;
    struct subset *subset; /* NULL without a specification */
};

struct edge {
    uint32_t source, target;
};

struct closure {
    const struct basis *basis;
    const struct task *task;
    struct interpreter *interpreter;
    struct numbering *pairs;
    GArray *edges;     /* along which progress may be reached */
    GArray *hopeful;   /* of bool: progress can be reached from the pair */
    GHashTable *steps; /* from a state to its state_steps */
};

static const GArray *steps_of(struct closure *closure, const struct process *state)
{
    GArray *steps = g_hash_table_lookup(closure->steps, state);
    if (steps == NULL) {
        steps = state_steps(closure->interpreter, state);
        g_hash_table_insert(closure->steps, (void *)state, steps);
    }
    return steps;
}

static event_id event_at(const GArray *steps, size_t index)
{
    return g_array_index(steps, struct reference_step, index).step.event;
}

static bool has_specification(const struct task *task)
{
    return task->kind == TASK_TRACES || task->kind == TASK_FAILURES;
}

static size_t pair_count(const struct closure *closure)
{
    return numbering_count(closure->pairs);
}

static struct pair pair_at(const struct closure *closure, size_t index)
{
    return *(const struct pair *)numbering_key(closure->pairs, index, NULL);
}

/* Its number, which is the former count if it is new. */
static uint32_t add_pair(struct closure *closure, struct pair pair)
{
    uint32_t number = numbering_add(closure->pairs, &pair, sizeof pair);
    closure->interpreter->failed |= number == NUMBERING_NONE;
    return number;
}

static struct closure closure_new(const struct basis *basis, const struct task *task)
{
    struct closure closure = {.basis = basis,
                              .task = task,
                              .interpreter = interpreter_new(basis->script, basis->diagnostics),
                              .steps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                              .pairs = numbering_new(sizeof(struct pair), script_budget(basis->script)),
                              .edges = g_array_new(FALSE, FALSE, sizeof(struct edge)),
                              .hopeful = g_array_new(FALSE, FALSE, sizeof(bool))};
    closure.interpreter->subset_limit = MOST_PAIRS;
    /* What the obligation speaks of and its components lack is up to the rest of the system, and so free. */
    g_autofree struct event_set *own = scope_events(&task->scope),
                                *free =
                                    event_set_difference(has_specification(task) ? task->statement->alphabet
                                                         : task->kind == TASK_BOUNDS ? task->events
                                                                                     : own,
                                                         own);
    struct assembly assembly = {task->strict, task->kind == TASK_DEADLOCK, free};
    struct pair first = {state_of(closure.interpreter, scope_process(basis, &task->scope, assembly)), NULL};
    if (has_specification(task))
        first.subset = subset_of(closure.interpreter, task->statement->specification);
    add_pair(&closure, first);
    return closure;
}

static struct pair pair_after(struct closure *closure, struct pair pair, const GArray *steps, size_t index)
{
    event_id event = event_at(steps, index);
    if (pair.subset != NULL &&
        (event == EVENT_TOCK || event_set_has(closure->task->statement->alphabet, event)))
        pair.subset = subset_after(closure->interpreter, pair.subset, event);
    return (struct pair){g_array_index(steps, struct reference_step, index).target, pair.subset};
}

/* Whether all the components that the deadlock claim is about are in the scope, and have terminated. */
static bool has_ended(struct closure *closure, const struct process *state)
{
    const struct architecture *architecture = closure->basis->architecture;
    const struct claim *claim = closure->task->statement->claim;
    size_t running = claim->owner == OWNER_SUBSYSTEM
                         ? architecture->subsystems[claim->owner_index].member_count
                         : architecture->component_count;
    const GPtrArray *components = closure->task->scope.components;
    for (size_t i = 0; i < components->len; i++)
        running -=
            state_can(closure->interpreter, state->operands[i], EVENT_TICK) &&
            statement_concerns(closure->basis, closure->task->statement,
                               (const struct component *)components->pdata[i] - architecture->components);
    return running == 0;
}

static bool shows_progress(struct closure *closure, const struct process *state,
                           const struct event_set *initials)
{
    const struct task *task = closure->task;
    if (task->kind == TASK_TIMELOCK)
        return event_set_has(initials, EVENT_TOCK);
    if (task->kind != TASK_DEADLOCK && task->kind != TASK_WAITING)
        return true;
    g_autofree struct event_set *signs = event_set_intersection(initials, task->events);
    if (signs->count > 0)
        return true;
    return task->kind == TASK_DEADLOCK
               ? has_ended(closure, state)
               : !event_set_has(initials, EVENT_TAU) && !event_set_has(initials, EVENT_TOCK);
}

/* How the pair breaks the obligation, or NULL. */
static const char *fault_of(struct closure *closure, struct pair pair, const struct event_set *initials)
{
    const struct task *task = closure->task;
    if (pair.subset != NULL && (pair.subset->states->len == 0 || task->statement->broken_at_start))
        return "the process has a trace that the specification lacks";
    if (task->kind == TASK_FAILURES && !event_set_has(initials, EVENT_TAU) &&
        !subset_can_offer_only(closure->interpreter, pair.subset, initials))
        return "the process can refuse more than the specification";
    for (size_t i = 0; task->kind == TASK_BOUNDS && i < initials->count; i++)
        if (event_set_has(task->events, initials->items[i]))
            return "a bound can be exceeded";
    return NULL;
}

/* What is wrong with the pair or with its steps, or NULL. */
static const char *examine(struct closure *closure, size_t index)
{
    struct pair pair = pair_at(closure, index);
    interpreter_rest(closure->interpreter);
    const GArray *steps = steps_of(closure, pair.state);
    g_autofree event_id *events = g_new(event_id, steps->len + 1);
    for (size_t i = 0; i < steps->len; i++)
        events[i] = event_at(steps, i);
    g_autofree struct event_set *initials = event_set_new(events, steps->len);
    const char *fault = fault_of(closure, pair, initials);
    bool hopeful = closure->interpreter->failed || shows_progress(closure, pair.state, initials);
    g_array_append_val(closure->hopeful, hopeful);
    for (size_t i = 0; i < steps->len && fault == NULL; i++) {
        size_t count = pair_count(closure);
        uint32_t next = add_pair(closure, pair_after(closure, pair, steps, i));
        if (next == count)
            return "the certificate is not closed under steps";
        if (!hopeful &&
            (closure->task->kind != TASK_WAITING || events[i] == EVENT_TAU || events[i] == EVENT_TOCK))
            g_array_append_val(closure->edges, ((struct edge){index, next}));
    }
    return fault;
}

/* Spreads hope backwards along the edges. */
static bool all_hopeful(struct closure *closure)
{
    size_t count = pair_count(closure), reached = 0;
    bool *hopeful = (bool *)closure->hopeful->data;
    const struct edge *edges = (const struct edge *)closure->edges->data;
    /* For each pair, a list of the edges into it, each counted from 1. */
    g_autofree size_t *first = g_new0(size_t, count), *next = g_new(size_t, closure->edges->len + 1),
                      *queue = g_new(size_t, count);
    for (size_t i = 0; i < closure->edges->len; i++) {
        next[i] = first[edges[i].target];
        first[edges[i].target] = i + 1;
    }
    for (size_t i = 0; i < count; i++)
        if (hopeful[i])
            queue[reached++] = i;
    for (size_t done = 0; done < reached; done++) {
        for (size_t edge = first[queue[done]]; edge > 0; edge = next[edge - 1]) {
            if (!hopeful[edges[edge - 1].source])
                queue[reached++] = edges[edge - 1].source;
            hopeful[edges[edge - 1].source] = true;
        }
    }
    return reached == count;
}

/* Examines all pairs unless there is a `fault` already, and frees the closure. */
static struct certificate_outcome conclude(struct closure *closure, const char *fault)
{
    for (size_t i = 0; i < pair_count(closure) && fault == NULL && !closure->interpreter->failed; i++)
        fault = examine(closure, i);
    struct certificate_outcome outcome = {CHECK_UNCHECKED, NULL};
    struct budget *budget = script_budget(closure->basis->script);
    if (closure->interpreter->failed)
        outcome.detail =
            g_strdup(budget_is_open(budget) ? "the reference interpreter could not evaluate all its states"
                                            : budget_reason(budget));
    else if (fault != NULL || !all_hopeful(closure))
        outcome = (struct certificate_outcome){
            CHECK_BROKEN,
            g_strdup(fault != NULL ? fault : "a state can be reached from which there is no progress")};
    else
        outcome = (struct certificate_outcome){
            CHECK_HOLDS, g_strdup_printf("a set of %zu, closed under steps", pair_count(closure))};
    interpreter_free(closure->interpreter);
    g_hash_table_unref(closure->steps);
    numbering_free(closure->pairs);
    g_array_unref(closure->edges);
    g_array_unref(closure->hopeful);
    return outcome;
}

static size_t index_at(const json_t *triple, size_t place)
{
    const json_t *number = json_array_get(triple, place);
    return json_is_integer(number) ? (size_t)json_integer_value(number) : SIZE_MAX;
}

static const char *read_pairs(struct closure *closure, const json_t *certificate)
{
    size_t event_count = field_count(certificate, "events");
    g_autofree event_id *events = g_new0(event_id, event_count + 1);
    if (!json_is_array(json_object_get(certificate, "pairs")))
        return "its certificate cannot be read";
    FOR_ITEMS (name, certificate, "events")
        if (!json_is_null(name) &&
            !script_find_event(closure->basis->script, text_of(name), &events[name_index]))
            return "its certificate names an event that the model lacks";
    FOR_ITEMS (triple, certificate, "pairs") {
        if (index_at(triple, 0) >= pair_count(closure) || index_at(triple, 1) >= event_count)
            return "its certificate cannot be read";
        struct pair source = pair_at(closure, index_at(triple, 0));
        event_id event = events[index_at(triple, 1)];
        const GArray *steps = steps_of(closure, source.state);
        size_t first = 0, ordinal = index_at(triple, 2), count = pair_count(closure);
        while (first < steps->len && event_at(steps, first) != event)
            first++;
        if (ordinal >= steps->len - first || event_at(steps, first + ordinal) != event)
            return "its certificate names a step that the process cannot take";
        if (add_pair(closure, pair_after(closure, source, steps, first + ordinal)) != count)
            return "its certificate names a pair twice";
    }
    return NULL;
}

struct certificate_outcome pairs_check(const struct basis *basis, const struct task *task,
                                       const json_t *certificate)
{
    if (task->kind >= TASK_FORMULA || !task->passed)
        return (struct certificate_outcome){CHECK_BROKEN, g_strdup("no set of pairs can show it")};
    struct closure closure = closure_new(basis, task);
    return conclude(&closure, read_pairs(&closure, certificate));
}
