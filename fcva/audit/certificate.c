/* Making and checking certificates. Both go through the pairs and their steps; where a step leaves the set,
 * making adds a pair, and checking fails. */
#include "cspt/base/numbering.h"
#include "cspt/reference/interpreter.h"
#include "fcva/audit/task.h"

/* Work is counted, and not timed, so that the same inputs give the same certificates. */
enum {
    WORK_OF_STEP = 2,
    WORK_OF_NEW_STEP = 4, /* and one more for each part of its state */
    WORK_OF_SPECIFICATION_STATE = 60,
    WORK_OF_CERTIFICATE = 8000000,
    /* What is spent on looking for a fault in an obligation that is expected to be too large. */
    WORK_OF_SAMPLE = 200000,
    CERTIFICATE_FORMAT = 1
};
static const char TOO_LARGE[] = "it is larger than a certificate may be";

/* The obligations of a report have many states in common, so their steps are kept. */
struct certifier {
    const struct basis *basis;
    struct interpreter *interpreter;
    GHashTable *steps;     /* from a state to its state_steps */
    GHashTable *too_large; /* the first states of the attempts that met a limit */
    size_t work_left;
};

struct pair {
    const struct process *state;
    struct subset *subset; /* NULL without a specification */
};

struct edge {
    uint32_t source, target;
};

struct closure {
    struct certifier *certifier;
    const struct task *task;
    struct interpreter *interpreter;
    struct numbering *pairs;
    GArray *edges;   /* along which progress may be reached */
    GArray *hopeful; /* of bool: progress can be reached from the pair */
    size_t work;
    /* Only while making. */
    json_t *made;
    GHashTable *event_numbers;
    size_t work_limit;
};

static void start_afresh(struct certifier *certifier)
{
    g_clear_pointer(&certifier->interpreter, interpreter_free);
    g_hash_table_remove_all(certifier->steps);
    certifier->interpreter = interpreter_new(certifier->basis->script, certifier->basis->diagnostics);
    certifier->interpreter->subset_limit = CERTIFICATE_MOST_PAIRS;
}

struct certifier *certifier_new(const struct basis *basis, size_t work)
{
    struct certifier *certifier = g_new(struct certifier, 1);
    *certifier = (struct certifier){basis, NULL,
                                    g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                    g_hash_table_new(NULL, NULL), work};
    start_afresh(certifier);
    return certifier;
}

void certifier_free(struct certifier *certifier)
{
    interpreter_free(certifier->interpreter);
    g_hash_table_unref(certifier->steps);
    g_hash_table_unref(certifier->too_large);
    g_free(certifier);
}

static const GArray *steps_of(struct closure *closure, const struct process *state)
{
    GArray *steps = g_hash_table_lookup(closure->certifier->steps, state);
    if (steps == NULL) {
        steps = state_steps(closure->interpreter, state);
        g_hash_table_insert(closure->certifier->steps, (void *)state, steps);
        closure->work += (size_t)steps->len * (WORK_OF_NEW_STEP + state->count);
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

static struct closure closure_new(struct certifier *certifier, const struct task *task)
{
    const struct basis *basis = certifier->basis;
    struct closure closure = {.certifier = certifier,
                              .task = task,
                              .interpreter = certifier->interpreter,
                              .pairs = numbering_new(sizeof(struct pair), script_budget(basis->script)),
                              .edges = g_array_new(FALSE, FALSE, sizeof(struct edge)),
                              .hopeful = g_array_new(FALSE, FALSE, sizeof(bool))};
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
        (event == EVENT_TOCK || event_set_has(closure->task->statement->alphabet, event))) {
        size_t known = g_hash_table_size(closure->interpreter->subsets);
        pair.subset = subset_after(closure->interpreter, pair.subset, event);
        if (g_hash_table_size(closure->interpreter->subsets) > known)
            closure->work += (size_t)pair.subset->states->len * WORK_OF_SPECIFICATION_STATE;
    }
    return (struct pair){g_array_index(steps, struct reference_step, index).target, pair.subset};
}

/* Whether all the components that the deadlock claim is about are in the scope, and have terminated. */
static bool has_ended(struct closure *closure, const struct process *state)
{
    const struct architecture *architecture = closure->certifier->basis->architecture;
    const struct claim *claim = closure->task->statement->claim;
    size_t running = claim->owner == OWNER_SUBSYSTEM
                         ? architecture->subsystems[claim->owner_index].member_count
                         : architecture->component_count;
    const GPtrArray *components = closure->task->scope.components;
    for (size_t i = 0; i < components->len; i++)
        running -=
            state_can(closure->interpreter, state->operands[i], EVENT_TICK) &&
            statement_concerns(closure->certifier->basis, closure->task->statement,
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

static void record_step(struct closure *closure, size_t source, event_id event, size_t ordinal)
{
    if (!g_hash_table_contains(closure->event_numbers, GUINT_TO_POINTER(event))) {
        g_hash_table_insert(closure->event_numbers, GUINT_TO_POINTER(event),
                            GSIZE_TO_POINTER(field_count(closure->made, "events")));
        field_append(closure->made, "events",
                     event == EVENT_TAU
                         ? json_null()
                         : text_value(script_event_name(closure->certifier->basis->script, event)));
    }
    json_int_t number =
        (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(closure->event_numbers, GUINT_TO_POINTER(event)));
    field_append(closure->made, "pairs",
                 json_pack("[I, I, I]", (json_int_t)source, number, (json_int_t)ordinal));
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
    closure->work += (size_t)steps->len * WORK_OF_STEP;
    for (size_t i = 0, ordinal = 0; i < steps->len && fault == NULL; i++) {
        ordinal = i > 0 && events[i] == events[i - 1] ? ordinal + 1 : 0;
        size_t count = pair_count(closure);
        uint32_t next = add_pair(closure, pair_after(closure, pair, steps, i));
        if (next == count && closure->made == NULL)
            return "the certificate is not closed under steps";
        if (next == count)
            record_step(closure, index, events[i], ordinal);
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

static bool is_too_large(const struct closure *closure)
{
    return closure->made != NULL &&
           (closure->work > closure->work_limit || pair_count(closure) > CERTIFICATE_MOST_PAIRS);
}

/* Examines all pairs unless there is a `fault` already, and frees the closure. */
static struct certificate_outcome conclude(struct closure *closure, const char *fault)
{
    for (size_t i = 0;
         i < pair_count(closure) && fault == NULL && !closure->interpreter->failed && !is_too_large(closure);
         i++)
        fault = examine(closure, i);
    struct certificate_outcome outcome = {CHECK_UNCHECKED, NULL};
    struct budget *budget = script_budget(closure->certifier->basis->script);
    if (closure->interpreter->failed)
        outcome.detail =
            g_strdup(budget_is_open(budget) ? "the reference interpreter could not evaluate all its states"
                                            : budget_reason(budget));
    else if (fault == NULL && is_too_large(closure))
        outcome.detail = g_strdup(TOO_LARGE);
    else if (fault != NULL || !all_hopeful(closure))
        outcome = (struct certificate_outcome){
            CHECK_BROKEN,
            g_strdup(fault != NULL ? fault : "a state can be reached from which there is no progress")};
    else
        outcome = (struct certificate_outcome){
            CHECK_HOLDS, g_strdup_printf("a set of %zu, closed under steps", pair_count(closure))};
    if (closure->interpreter->failed)
        start_afresh(closure->certifier);
    numbering_free(closure->pairs);
    g_array_unref(closure->edges);
    g_array_unref(closure->hopeful);
    return outcome;
}

/* Why the task can have no certificate, or NULL. */
static const char *obstacle_of(const struct task *task)
{
    if (task->kind >= TASK_FORMULA)
        return "it was decided directly, and not by refinement";
    /* Its specification is over its component's events, and it was decided with all the system's. */
    if (has_specification(task) && task->statement->sees_others &&
        task->statement->claim->owner == OWNER_COMPONENT && task->scope.components->len > 1)
        return "it was decided with other components' events in view, which its specification lacks";
    return NULL;
}

struct certificate_outcome certificate_make(struct certifier *certifier, const struct task *task,
                                            json_t **certificate)
{
    if (obstacle_of(task) != NULL)
        return (struct certificate_outcome){CHECK_UNCHECKED, g_strdup(obstacle_of(task))};
    if (task->states > CERTIFICATE_MOST_PAIRS && certificate != NULL)
        return (struct certificate_outcome){CHECK_UNCHECKED, g_strdup(TOO_LARGE)};
    if (certifier->work_left == 0)
        return (struct certificate_outcome){
            CHECK_UNCHECKED, g_strdup("the limit on the work for all certificates was reached")};
    g_autoptr(json_t) made = json_pack("{s:i, s:[], s:[]}", "format", CERTIFICATE_FORMAT, "events", "pairs");
    g_autoptr(GHashTable) event_numbers = g_hash_table_new(NULL, NULL);
    struct closure closure = closure_new(certifier, task);
    closure.made = made;
    closure.event_numbers = event_numbers;
    void *first = closure.interpreter->failed ? NULL : (void *)pair_at(&closure, 0).state;
    bool hopeless =
        task->states > CERTIFICATE_MOST_PAIRS || g_hash_table_contains(certifier->too_large, first);
    closure.work_limit = MIN(certifier->work_left, hopeless ? WORK_OF_SAMPLE : WORK_OF_CERTIFICATE);
    struct certificate_outcome outcome = conclude(&closure, NULL);
    if (outcome.status == CHECK_UNCHECKED && !hopeless)
        g_hash_table_add(certifier->too_large, first);
    certifier->work_left -= MIN(certifier->work_left, closure.work);
    if (outcome.status == CHECK_HOLDS && certificate != NULL)
        *certificate = g_steal_pointer(&made);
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
    if (field_number(certificate, "format") != CERTIFICATE_FORMAT ||
        !json_is_array(json_object_get(certificate, "pairs")))
        return "its certificate cannot be read";
    FOR_ITEMS (name, certificate, "events")
        if (!json_is_null(name) &&
            !script_find_event(closure->certifier->basis->script, text_of(name), &events[name_index]))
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

struct certificate_outcome certificate_check(struct certifier *certifier, const struct task *task,
                                             const json_t *certificate)
{
    if (obstacle_of(task) != NULL)
        return (struct certificate_outcome){CHECK_BROKEN,
                                            g_strdup("it has a certificate, but none can show it")};
    struct closure closure = closure_new(certifier, task);
    return conclude(&closure, read_pairs(&closure, certificate));
}
