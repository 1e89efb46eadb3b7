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

GArray *tasks_read(const struct basis *basis, const json_t *report)
{
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(struct task));
    g_array_set_clear_func(tasks, clear_task);
    FOR_ITEMS (obligation, report, "obligations") {
        struct task task = {.kind = kind_of(obligation),
                            .statement =
                                g_hash_table_lookup(basis->statement_names, field_text(obligation, "claim")),
                            .scope = scope_empty(),
                            .strict = field_has(obligation, "strict"),
                            .states = field_number(obligation, "states"),
                            .passed = field_is(obligation, "verdict", "pass")};
        if (field_number(obligation, "id") != (int64_t)obligation_index ||
            !read_task(basis, obligation, &task))
            task.kind = TASK_MALFORMED;
        g_array_append_val(tasks, task);
    }
    return tasks;
}
