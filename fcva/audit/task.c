#include "fcva/audit/task.h"

static enum task_kind kind_of(const json_t *obligation)
{
    static const char *const names[TASK_MALFORMED] = {
        [TASK_TRACES] = "traces",     [TASK_FAILURES] = "failures", [TASK_BOUNDS] = "bounds",
        [TASK_TIMELOCK] = "timelock", [TASK_DEADLOCK] = "deadlock", [TASK_FORMULA] = "formula",
        [TASK_DELAY] = "delay"};
    enum task_kind kind = TASK_TRACES;
    while (kind < TASK_MALFORMED && (names[kind] == NULL || !field_is(obligation, "kind", names[kind])))
        kind++;
    return kind == TASK_DEADLOCK && field_is(obligation, "by", "waiting") ? TASK_WAITING : kind;
}

/* A part that is named twice would be two copies in step, which do less than one. */
static bool read_names(const json_t *obligation, const char *field, GHashTable *known, GPtrArray *parts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_ITEMS (name, obligation, field) {
        void *part = g_hash_table_lookup(known, text_of(name));
        if (part == NULL || !g_hash_table_add(seen, part))
            return false;
        g_ptr_array_add(parts, part);
    }
    return true;
}

/* The component's events that neither another component nor an assumption about the environment can hold up.
 */
static struct event_set *unshared_events(const struct basis *basis, const struct component *component)
{
    struct scope others = scope_of_system(basis);
    g_ptr_array_remove(others.components, (void *)component);
    g_autofree struct event_set *shared = scope_events(&others);
    struct event_set *own = event_set_difference(component->alphabet, shared);
    for (size_t i = 0; i < others.assumed->len; i++) {
        g_autofree struct event_set *before = own;
        own = event_set_difference(before, statement_read_events(others.assumed->pdata[i]));
    }
    scope_clear(&others);
    return own;
}

static bool suits_its_claim(const struct task *task)
{
    const struct statement *statement = task->statement;
    if (task->kind == TASK_BOUNDS || task->kind == TASK_TIMELOCK)
        return true;
    if (statement == NULL)
        return false;
    if (task->kind == TASK_DEADLOCK || task->kind == TASK_WAITING)
        return statement->claim->kind == CLAIM_DEADLOCK_FREE &&
               (task->kind == TASK_DEADLOCK || task->scope.components->len == 1);
    if (task->kind == TASK_DELAY)
        return statement->claim->role == CLAIM_QUERY;
    return task->kind == TASK_FORMULA ? statement->claim->kind == CLAIM_FORMULA && !statement->about_bounds
                                      : statement->specification != NULL;
}

static bool read_task(const struct basis *basis, const json_t *obligation, struct task *task)
{
    if (task->kind == TASK_MALFORMED ||
        !read_names(obligation, "components", basis->component_names, task->scope.components) ||
        !read_names(obligation, "assuming", basis->statement_names, task->scope.assumed) ||
        !suits_its_claim(task) || (task->strict && task->kind != TASK_TRACES))
        return false;
    for (size_t i = 0; i < task->scope.assumed->len; i++)
        if (!statement_can_restrict(task->scope.assumed->pdata[i]))
            return false;
    task->events = task->kind == TASK_DEADLOCK  ? statement_concerned_events(basis, task->statement)
                   : task->kind == TASK_WAITING ? unshared_events(basis, task->scope.components->pdata[0])
                                                : basis_events(basis, obligation, "events");
    return task->events != NULL;
}

static void clear_task(void *task)
{
    scope_clear(&((struct task *)task)->scope);
    g_free(((struct task *)task)->events);
}

static struct task *task_at(const GArray *tasks, size_t index)
{
    struct task *task = index < tasks->len ? &g_array_index(tasks, struct task, index) : NULL;
    return task != NULL && task->kind != TASK_MALFORMED ? task : NULL;
}

GPtrArray *tasks_cited(const GArray *tasks, const json_t *owner)
{
    GPtrArray *cited = g_ptr_array_new();
    FOR_ITEMS (id, json_object_get(owner, "proof"), "obligations") {
        struct task *task = task_at(tasks, json_is_integer(id) ? (size_t)json_integer_value(id) : SIZE_MAX);
        if (task == NULL || task->step_count == 0)
            g_ptr_array_add(cited, task);
        for (size_t i = 0; task != NULL && i < task->step_count; i++)
            g_ptr_array_add(cited, task_at(tasks, task->first_step + i));
    }
    return cited;
}

struct task *task_cited_first(const GArray *tasks, const json_t *owner)
{
    g_autoptr(GPtrArray) cited = tasks_cited(tasks, owner);
    return cited->len == 0 ? NULL : cited->pdata[0];
}

/* The specification of a contract is over its component's events. In the system, others may come in between.
 */
static bool misses_other_events(const struct statement *statement, size_t component_count)
{
    return statement->sees_others && statement->claim->owner == OWNER_COMPONENT && component_count > 1;
}

bool failure_needs_certificate(const struct basis *basis, const struct statement *statement)
{
    const struct claim *claim = statement->claim;
    if (claim->kind != CLAIM_FORMULA)
        return claim->kind == CLAIM_DEADLOCK_FREE && claim->owner == OWNER_SUBSYSTEM;
    return !statement->about_bounds &&
           (!statement->exact || misses_other_events(statement, basis->architecture->component_count));
}

static void convert_to_formula(struct task *task)
{
    task->converted = !task->passed;
    task->kind = TASK_FORMULA;
}

static void add_refutations(const struct basis *basis, const json_t *report, GArray *tasks)
{
    FOR_ITEMS (result, report, "results") {
        const struct statement *statement = &basis->statements[result_index];
        struct task *task = task_cited_first(tasks, result);
        if (task == NULL || task->passed || task->statement != statement ||
            !field_is(result, "verdict", "fail") || !failure_needs_certificate(basis, statement))
            continue;
        task->needs_certificate = true;
        if (task->kind == TASK_TRACES)
            convert_to_formula(task);
    }
}

static struct task *add_task(const struct basis *basis, GArray *tasks, const json_t *obligation)
{
    struct task task = {.id = tasks->len,
                        .described = obligation,
                        .kind = kind_of(obligation),
                        .statement =
                            g_hash_table_lookup(basis->statement_names, field_text(obligation, "claim")),
                        .scope = scope_empty(),
                        .strict = field_has(obligation, "strict"),
                        .states = field_number(obligation, "states"),
                        .passed = field_is(obligation, "verdict", "pass")};
    if (!read_task(basis, obligation, &task))
        task.kind = TASK_MALFORMED;
    /* A delay that a side condition keeps from being published has no value to check. */
    task.needs_certificate = task.passed && !field_has(obligation, "steps") &&
                             (task.kind != TASK_DELAY || task.statement->value != VALUE_NONE);
    if (task.kind == TASK_TRACES && task.passed && !task.strict &&
        misses_other_events(task.statement, task.scope.components->len))
        convert_to_formula(&task);
    return &g_array_index(g_array_append_val(tasks, task), struct task, task.id);
}

GArray *tasks_read(const struct basis *basis, const json_t *report)
{
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
    g_array_set_clear_func(tasks, clear_task);
    FOR_ITEMS (obligation, report, "obligations") {
        struct task *task = add_task(basis, tasks, obligation);
        if (field_number(obligation, "id") != (int64_t)obligation_index)
            task->kind = TASK_MALFORMED;
    }
    FOR_ITEMS (lemma, report, "inferred")
        add_task(basis, tasks, json_object_get(lemma, "proof"));
    FOR_ITEMS (obligation, report, "obligations") {
        g_array_index(tasks, struct task, obligation_index).first_step = tasks->len;
        g_array_index(tasks, struct task, obligation_index).step_count = field_count(obligation, "steps");
        FOR_ITEMS (step, obligation, "steps")
            add_task(basis, tasks, step);
    }
    add_refutations(basis, report, tasks);
    return tasks;
}
