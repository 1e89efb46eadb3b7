/* Making and checking certificates. Both go through the pairs and their steps; where a step leaves the set,
 * making adds a pair, and checking fails. */
#include "cspt/reference/interpreter.h"
#include "fcva/audit/task.h"

/* Work is counted in steps, each once for every so many parts of its state. */
enum { PARTS_PER_UNIT = 8, WORK_OF_CERTIFICATE = 400000, WORK_OF_REPORT = 2000000, CERTIFICATE_FORMAT = 1 };
static const char TOO_LARGE[] = "it is larger than a certificate may be";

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
    GArray *pairs;
    GHashTable *numbers; /* of pairs, each plus one */
    GArray *edges;       /* along which progress may be reached */
    GArray *hopeful;     /* of bool: progress can be reached from the pair */
    /* Only while making. */
    json_t *made;
    GHashTable *event_numbers;
    size_t work, work_limit;
};

size_t certificate_work_of_report(void)
{
    return WORK_OF_REPORT;
}

static bool has_specification(const struct task *task)
{
    return task->kind == TASK_TRACES || task->kind == TASK_FAILURES;
}

static size_t number_of(const struct closure *closure, struct pair pair)
{
    g_autoptr(GBytes) key = g_bytes_new_static(&pair, sizeof pair);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(closure->numbers, key));
}

static void add_pair(struct closure *closure, struct pair pair)
{
    g_array_append_val(closure->pairs, pair);
    g_hash_table_insert(closure->numbers, g_bytes_new(&pair, sizeof pair),
                        GSIZE_TO_POINTER(closure->pairs->len));
}

static struct closure closure_new(const struct basis *basis, const struct task *task)
{
    struct closure closure = {
        .basis = basis,
        .task = task,
        .interpreter = interpreter_new(basis->script, basis->diagnostics),
        .pairs = g_array_new(FALSE, FALSE, sizeof(struct pair)),
        .numbers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .edges = g_array_new(FALSE, FALSE, sizeof(struct edge)),
        .hopeful = g_array_new(FALSE, FALSE, sizeof(bool)),
        .work_limit = SIZE_MAX};
    closure.interpreter->subset_limit = CERTIFICATE_MOST_PAIRS;
    /* What the obligation speaks of and its components lack is up to the rest of the system, and so free. */
    struct assembly assembly = {task->strict, task->kind == TASK_DEADLOCK,
                                has_specification(task)     ? task->statement->alphabet
                                : task->kind == TASK_BOUNDS ? task->events
                                                            : &(const struct event_set){0}};
    const struct process *start = state_of(closure.interpreter, scope_process(basis, &task->scope, assembly));
    add_pair(&closure,
             (struct pair){start, has_specification(task)
                                      ? subset_of(closure.interpreter, task->statement->specification)
                                      : NULL});
    return closure;
}

static struct pair pair_after(struct closure *closure, struct pair pair, event_id event,
                              const struct process *target)
{
    bool seen = pair.subset != NULL &&
                (event == EVENT_TOCK || event_set_has(closure->task->statement->alphabet, event));
    return (struct pair){target, seen ? subset_after(closure->interpreter, pair.subset, event) : pair.subset};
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

static void record_step(struct closure *closure, size_t source, event_id event, size_t ordinal)
{
    if (!g_hash_table_contains(closure->event_numbers, GUINT_TO_POINTER(event))) {
        g_hash_table_insert(closure->event_numbers, GUINT_TO_POINTER(event),
                            GSIZE_TO_POINTER(field_count(closure->made, "events")));
        field_append(closure->made, "events",
                     event == EVENT_TAU ? json_null()
                                        : text_value(script_event_name(closure->basis->script, event)));
    }
    json_int_t number =
        (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(closure->event_numbers, GUINT_TO_POINTER(event)));
    field_append(closure->made, "pairs",
                 json_pack("[I, I, I]", (json_int_t)source, number, (json_int_t)ordinal));
}

/* What is wrong with the pair or with its steps, or NULL. */
static const char *examine(struct closure *closure, size_t index)
{
    struct interpreter *interpreter = closure->interpreter;
    struct pair pair = g_array_index(closure->pairs, struct pair, index);
    interpreter_rest(interpreter);
    g_autofree struct event_set *initials = state_initials(interpreter, pair.state);
    const char *fault = interpreter->failed ? NULL : fault_of(closure, pair, initials);
    bool hopeful = interpreter->failed || shows_progress(closure, pair.state, initials);
    g_array_append_val(closure->hopeful, hopeful);
    for (size_t i = 0; i < initials->count && fault == NULL; i++) {
        event_id event = initials->items[i];
        /* The moves are asked for anew, since following the specification may let them go. */
        for (size_t k = 0;
             k < moves_on(interpreter, pair.state, event)->len && closure->work <= closure->work_limit; k++) {
            closure->work += 1 + pair.state->count / PARTS_PER_UNIT;
            struct pair next =
                pair_after(closure, pair, event,
                           move_target(interpreter, moves_on(interpreter, pair.state, event)->pdata[k]));
            if (number_of(closure, next) == 0) {
                if (closure->made == NULL)
                    return "the certificate is not closed under steps";
                record_step(closure, index, event, k);
                add_pair(closure, next);
            }
            if (!hopeful &&
                (closure->task->kind != TASK_WAITING || event == EVENT_TAU || event == EVENT_TOCK))
                g_array_append_val(closure->edges, ((struct edge){index, number_of(closure, next) - 1}));
        }
    }
    return fault;
}

/* Spreads hope backwards along the edges. */
static bool all_hopeful(struct closure *closure)
{
    size_t count = closure->pairs->len, reached = 0;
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
    return closure->work > closure->work_limit ||
           (closure->made != NULL && closure->pairs->len > CERTIFICATE_MOST_PAIRS);
}

/* Examines all pairs unless there is a `fault` already, and frees the closure. */
static struct certificate_outcome conclude(struct closure *closure, const char *fault)
{
    for (size_t i = 0;
         i < closure->pairs->len && fault == NULL && !closure->interpreter->failed && !is_too_large(closure);
         i++)
        fault = examine(closure, i);
    struct certificate_outcome outcome = {CHECK_UNCHECKED, NULL};
    if (closure->interpreter->failed)
        outcome.detail = g_strdup("the reference interpreter could not evaluate all its states");
    else if (fault == NULL && is_too_large(closure))
        outcome.detail = g_strdup(TOO_LARGE);
    else if (fault != NULL || !all_hopeful(closure))
        outcome = (struct certificate_outcome){
            CHECK_BROKEN,
            g_strdup(fault != NULL ? fault : "a state can be reached from which there is no progress")};
    else
        outcome = (struct certificate_outcome){
            CHECK_HOLDS, g_strdup_printf("a set of %u, closed under steps", closure->pairs->len)};
    interpreter_free(closure->interpreter);
    g_array_unref(closure->pairs);
    g_hash_table_unref(closure->numbers);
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

struct certificate_outcome certificate_make(const struct basis *basis, const struct task *task, size_t *work,
                                            json_t **certificate)
{
    if (obstacle_of(task) != NULL)
        return (struct certificate_outcome){CHECK_UNCHECKED, g_strdup(obstacle_of(task))};
    if (task->states > CERTIFICATE_MOST_PAIRS)
        return (struct certificate_outcome){CHECK_UNCHECKED, g_strdup(TOO_LARGE)};
    if (*work == 0)
        return (struct certificate_outcome){
            CHECK_UNCHECKED, g_strdup("the report's certificates have reached their size in all")};
    g_autoptr(json_t) made = json_pack("{s:i, s:[], s:[]}", "format", CERTIFICATE_FORMAT, "events", "pairs");
    g_autoptr(GHashTable) event_numbers = g_hash_table_new(NULL, NULL);
    struct closure closure = closure_new(basis, task);
    closure.made = made;
    closure.event_numbers = event_numbers;
    closure.work_limit = MIN(*work, WORK_OF_CERTIFICATE);
    struct certificate_outcome outcome = conclude(&closure, NULL);
    *work -= MIN(*work, closure.work);
    if (outcome.status == CHECK_HOLDS)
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
            !script_find_event(closure->basis->script, text_of(name), &events[name_index]))
            return "its certificate names an event that the model lacks";
    FOR_ITEMS (triple, certificate, "pairs") {
        if (index_at(triple, 0) >= closure->pairs->len || index_at(triple, 1) >= event_count)
            return "its certificate cannot be read";
        struct pair source = g_array_index(closure->pairs, struct pair, index_at(triple, 0));
        event_id event = events[index_at(triple, 1)];
        interpreter_rest(closure->interpreter);
        const GPtrArray *moves = moves_on(closure->interpreter, source.state, event);
        if (index_at(triple, 2) >= moves->len)
            return "its certificate names a step that the process cannot take";
        struct pair pair = pair_after(closure, source, event,
                                      move_target(closure->interpreter, moves->pdata[index_at(triple, 2)]));
        if (number_of(closure, pair) != 0)
            return "its certificate names a pair twice";
        add_pair(closure, pair);
    }
    return NULL;
}

struct certificate_outcome certificate_check(const struct basis *basis, const struct task *task,
                                             const json_t *certificate)
{
    if (obstacle_of(task) != NULL)
        return (struct certificate_outcome){CHECK_BROKEN,
                                            g_strdup("it has a certificate, but none can show it")};
    struct closure closure = closure_new(basis, task);
    return conclude(&closure, read_pairs(&closure, certificate));
}
