/* Deriving the system's claims from the obligations again, by the rules of doc/proofs/composition.md. The
 * name that a proof gives its rule is not believed: only the obligations that it cites count. A conclusion is
 * worth as much as the least of what it rests on. */
#include "fcva/audit/auditor.h"

/* NULL unless the report says that it has passed. */
static const struct task *if_passed(const struct task *task)
{
    return task != NULL && task->passed ? task : NULL;
}

/* The task, with all that it assumes worth what `traces` says; or `earlier`, for a premise that it outlasts.
 */
static enum status_of_check with_timely_premises(const struct auditor *auditor, const struct task *task,
                                                 const enum status_of_check *traces,
                                                 const enum status_of_check *earlier)
{
    enum status_of_check worth = task->status;
    for (size_t i = 0; i < task->scope.assumed->len; i++) {
        const struct statement *premise = task->scope.assumed->pdata[i];
        /* Such a claim may hold in the system only because another component's event comes in between. */
        if (premise->sees_others && !statement_is_of_environment(premise))
            return CHECK_BROKEN;
        worth = MIN(worth,
                    (task_outlasts(task, premise) ? earlier : traces)[premise - auditor->basis->statements]);
    }
    return worth;
}

static enum status_of_check with_premises(const struct auditor *auditor, const struct task *task)
{
    return with_timely_premises(auditor, task, auditor->traces, auditor->traces);
}

/* The task that is to show that no trace breaks the i-th statement, or NULL. */
static const struct task *ground_of(const struct auditor *auditor, size_t index)
{
    size_t results = field_count(auditor->report, "results");
    return if_passed(index < results
                         ? task_cited_first(auditor->tasks, field_item(auditor->report, "results", index))
                         : &g_array_index(auditor->tasks, struct task,
                                          field_count(auditor->report, "obligations") + index - results));
}

/* What holds of a trace, given that `earlier` holds of it without its last step. A trace of the system
 * projects to one of any scope whose assumptions it keeps, so an obligation about traces carries over from
 * any scope. */
static void derive_step(const struct auditor *auditor, const struct task *const *grounds,
                        const enum status_of_check *earlier, enum status_of_check *now)
{
    size_t count = auditor->basis->statement_count;
    for (size_t i = 0; i < count; i++)
        now[i] = statement_restricts_system(&auditor->basis->statements[i]) ? CHECK_HOLDS : CHECK_BROKEN;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < count; i++) {
            enum status_of_check worth =
                grounds[i] == NULL ? CHECK_BROKEN : with_timely_premises(auditor, grounds[i], now, earlier);
            grew |= worth > now[i];
            now[i] = MAX(now[i], worth);
        }
    }
}

/* The greatest set of claims that holds of the empty trace and is kept by every step. */
static void derive_traces(struct auditor *auditor)
{
    size_t count = auditor->basis->statement_count;
    g_autofree const struct task **grounds = g_new0(const struct task *, count);
    g_autofree enum status_of_check *earlier = g_new(enum status_of_check, count);
    for (size_t i = 0; i < count; i++) {
        const struct statement *statement = &auditor->basis->statements[i];
        const struct task *task = ground_of(auditor, i);
        if (task != NULL && task->kind == TASK_TRACES && task->statement == statement &&
            !statement->broken_at_start)
            grounds[i] = task;
        auditor->traces[i] =
            grounds[i] != NULL || statement_restricts_system(statement) ? CHECK_HOLDS : CHECK_BROKEN;
    }
    do {
        memcpy(earlier, auditor->traces, count * sizeof *earlier);
        derive_step(auditor, grounds, earlier, auditor->traces);
    } while (memcmp(earlier, auditor->traces, count * sizeof *earlier) != 0);
}

static bool overlap(const struct event_set *first, const struct event_set *second)
{
    for (size_t i = 0; i < first->count; i++)
        if (event_set_has(second, first->items[i]))
            return true;
    return false;
}

/* The parts of the system that are outside the scope. */
static struct scope rest_of_system(const struct auditor *auditor, const struct scope *scope)
{
    struct scope rest = scope_of_system(auditor->basis);
    for (size_t i = 0; i < scope->components->len; i++)
        g_ptr_array_remove_fast(rest.components, scope->components->pdata[i]);
    for (size_t i = 0; i < scope->assumed->len; i++)
        g_ptr_array_remove_fast(rest.assumed, scope->assumed->pdata[i]);
    return rest;
}

enum extent { EXTENT_OPEN, EXTENT_CLOSED, EXTENT_WHOLE };

/* A scope is closed if it shares nothing but time with the rest of the system. Monitors that are not the
 * system's own change nothing once they are known to hold, which the caller must see to. */
static enum extent extent_of(const struct auditor *auditor, const struct scope *scope)
{
    g_autofree struct event_set *events = scope_events(scope);
    struct scope rest = rest_of_system(auditor, scope);
    g_autofree struct event_set *others = scope_events(&rest);
    bool open = overlap(events, others);
    for (size_t i = 0; i < rest.assumed->len; i++)
        open |= overlap(statement_read_events(rest.assumed->pdata[i]), events);
    for (size_t i = 0; i < scope->assumed->len; i++)
        open |= overlap(statement_read_events(scope->assumed->pdata[i]), others);
    bool whole = rest.components->len + rest.assumed->len == 0;
    scope_clear(&rest);
    return open ? EXTENT_OPEN : whole ? EXTENT_WHOLE : EXTENT_CLOSED;
}

/* Time goes on in the system if it does in closed scopes that cover it. */
static enum status_of_check derive_timelock_free(const struct auditor *auditor, const json_t *owner)
{
    enum status_of_check worth = CHECK_HOLDS;
    struct scope covered = scope_empty();
    g_autoptr(GPtrArray) cited = tasks_cited(auditor->tasks, owner);
    for (guint i = 0; i < cited->len; i++) {
        const struct task *task = if_passed(cited->pdata[i]);
        if (task == NULL || task->kind != TASK_TIMELOCK || extent_of(auditor, &task->scope) == EXTENT_OPEN) {
            worth = CHECK_BROKEN;
            break;
        }
        enum status_of_check own = with_premises(auditor, task);
        worth = MIN(MIN(worth, own), task->needs_bounds ? auditor->within_bounds : CHECK_HOLDS);
        g_ptr_array_extend(covered.components, task->scope.components, NULL, NULL);
        g_ptr_array_extend(covered.assumed, task->scope.assumed, NULL, NULL);
    }
    bool whole = extent_of(auditor, &covered) == EXTENT_WHOLE;
    scope_clear(&covered);
    return whole ? worth : CHECK_BROKEN;
}

static enum status_of_check derive_within_bounds(const struct auditor *auditor, const json_t *owner)
{
    enum status_of_check worth = CHECK_HOLDS;
    g_autofree struct event_set *open =
        event_set_intersection(auditor->basis->bound_events, auditor->basis->events);
    g_autoptr(GPtrArray) cited = tasks_cited(auditor->tasks, owner);
    for (guint i = 0; i < cited->len; i++) {
        const struct task *task = if_passed(cited->pdata[i]);
        if (task == NULL || task->kind != TASK_BOUNDS)
            return CHECK_BROKEN;
        enum status_of_check own = with_premises(auditor, task);
        worth = MIN(worth, own);
        g_autofree struct event_set *before = open;
        open = event_set_difference(before, task->events);
    }
    return open->count == 0 ? worth : CHECK_BROKEN;
}

void derive_premises(struct auditor *auditor)
{
    derive_traces(auditor);
    auditor->within_bounds = derive_within_bounds(
        auditor, field_find(auditor->report, "side_conditions", "name", "bounds-respected"));
    auditor->timelock_free = derive_timelock_free(
        auditor, field_find(auditor->report, "side_conditions", "name", "timelock-free"));
}

static enum status_of_check derive_deadlock_free(const struct auditor *auditor, const struct task *task)
{
    enum status_of_check worth = with_premises(auditor, task);
    if (task->kind == TASK_WAITING) {
        const struct component *component = task->scope.components->pdata[0];
        g_autofree struct event_set *counted = statement_concerned_events(auditor->basis, task->statement);
        bool sound = event_set_is_subset(component->alphabet, counted);
        /* Only the component's own events may be what an assumption waits for. */
        for (size_t i = 0; i < task->scope.assumed->len; i++)
            sound &= event_set_is_subset(statement_read_events(task->scope.assumed->pdata[i]),
                                         component->alphabet);
        return sound ? MIN(worth, auditor->timelock_free) : CHECK_BROKEN;
    }
    enum extent extent = task->kind == TASK_DEADLOCK ? extent_of(auditor, &task->scope) : EXTENT_OPEN;
    return extent == EXTENT_OPEN                                  ? CHECK_BROKEN
           : extent == EXTENT_WHOLE && !task->needs_timelock_free ? worth
                                                                  : MIN(worth, auditor->timelock_free);
}

static bool is_about_own_component(const struct auditor *auditor, const struct task *task)
{
    const struct claim *claim = task->statement->claim;
    return claim->owner == OWNER_COMPONENT && task->scope.components->len == 1 &&
           task->scope.components->pdata[0] == &auditor->basis->architecture->components[claim->owner_index];
}

/* A formula or a query that was decided directly: on all that it can see, or by projection. */
static enum status_of_check derive_direct(const struct auditor *auditor, const struct task *task)
{
    const struct statement *statement = task->statement;
    if (task->kind != TASK_FORMULA && task->kind != TASK_DELAY)
        return CHECK_BROKEN;
    g_autofree struct event_set *events = scope_events(&task->scope);
    enum extent extent = extent_of(auditor, &task->scope);
    bool sees_all = extent == EXTENT_WHOLE || (extent == EXTENT_CLOSED && !statement->sees_others &&
                                               event_set_is_subset(statement->mentioned, events));
    bool projects = task->kind == TASK_FORMULA && task->passed && statement->universal &&
                    is_about_own_component(auditor, task);
    return sees_all || projects ? with_premises(auditor, task) : CHECK_BROKEN;
}

/* Whether it only says that something happens in the end, which no finite run contradicts. */
static bool is_pure_liveness(const struct formula *formula)
{
    switch (formula->kind) {
    case FORMULA_EVENTUALLY:
        return formula->high == FORMULA_UNBOUNDED;
    case FORMULA_ALWAYS:
    case FORMULA_IMPLIES:
        return is_pure_liveness(formula->right);
    case FORMULA_AFTER:
        return formula->all && is_pure_liveness(formula->right);
    case FORMULA_AND:
        return is_pure_liveness(formula->left) && is_pure_liveness(formula->right);
    case FORMULA_OR:
        return is_pure_liveness(formula->left) || is_pure_liveness(formula->right);
    default:
        return false;
    }
}

/* Progress may lie on just the finite runs that an assumption without a monitor rules out. */
static enum status_of_check derive_no_run_is_lost(const struct basis *basis)
{
    for (const struct statement *statement = basis->statements;
         statement < basis->statements + basis->statement_count; statement++) {
        if (statement_is_unused(statement) && statement->claim->formula == NULL)
            return CHECK_UNCHECKED;
        if (statement_is_unused(statement) && !is_pure_liveness(statement->claim->formula))
            return CHECK_BROKEN;
    }
    return CHECK_HOLDS;
}

enum status_of_check derive_pass(const struct auditor *auditor, const struct statement *statement,
                                 const json_t *result)
{
    const struct claim *claim = statement->claim;
    if (statement->about_bounds)
        return derive_within_bounds(auditor, result);
    const struct task *task = if_passed(task_cited_first(auditor->tasks, result));
    enum status_of_check worth = CHECK_BROKEN;
    if (claim->kind == CLAIM_TIMELOCK_FREE) {
        worth = derive_timelock_free(auditor, result);
    } else if (task != NULL && task->statement == statement && claim->kind == CLAIM_DEADLOCK_FREE) {
        worth = derive_deadlock_free(auditor, task);
    } else if (task != NULL && task->statement == statement) {
        worth = task->kind == TASK_TRACES ? auditor->traces[statement - auditor->basis->statements]
                                          : derive_direct(auditor, task);
        worth = MIN(worth, auditor->timelock_free);
    }
    /* An assumption that is left out adds runs, which a universal formula survives. */
    enum status_of_check progress =
        auditor->basis->has_unused_assumption ? derive_no_run_is_lost(auditor->basis) : CHECK_HOLDS;
    if (auditor->basis->has_unused_assumption && !statement->universal)
        worth = claim->kind == CLAIM_TIMELOCK_FREE || claim->kind == CLAIM_DEADLOCK_FREE
                    ? MIN(worth, progress)
                    : CHECK_BROKEN;
    /* Such a pass says that it covers only the runs up to where a bound is exceeded. */
    bool before_fault =
        claim->kind == CLAIM_DEADLOCK_FREE && claim->owner == OWNER_SYSTEM &&
        field_has(result, "before_fault") &&
        json_is_false(json_object_get(
            field_find(auditor->report, "side_conditions", "name", "bounds-respected"), "holds"));
    return before_fault ? worth : MIN(worth, auditor->within_bounds);
}

enum status_of_check derive_failure(const struct auditor *auditor, const struct statement *statement,
                                    const json_t *result)
{
    const struct task *task = task_cited_first(auditor->tasks, result);
    if (task == NULL || task->passed || task->statement != statement || task->status != CHECK_HOLDS)
        return CHECK_UNCHECKED;
    enum extent extent = extent_of(auditor, &task->scope);
    g_autofree struct event_set *events = scope_events(&task->scope);
    enum status_of_check worth = task->kind != TASK_DEADLOCK ? derive_direct(auditor, task)
                                 : extent != EXTENT_OPEN && event_set_is_subset(task->events, events)
                                     ? with_premises(auditor, task)
                                     : CHECK_BROKEN;
    /* The rest of the system must let time pass for as long as it takes. */
    return worth == CHECK_HOLDS && (extent == EXTENT_WHOLE || auditor->timelock_free == CHECK_HOLDS)
               ? CHECK_HOLDS
               : CHECK_UNCHECKED;
}

enum status_of_check derive_local_pass(const struct auditor *auditor, const struct statement *statement,
                                       bool failures)
{
    enum status_of_check worth = CHECK_BROKEN;
    for (size_t i = 0; i < auditor->tasks->len; i++) {
        const struct task *task = &g_array_index(auditor->tasks, struct task, i);
        if (task->statement != statement || !task->passed || !is_about_own_component(auditor, task) ||
            (failures ? task->kind != TASK_FAILURES
                      : task->kind != TASK_TRACES && task->kind != TASK_FORMULA))
            continue;
        bool own_assumptions = true;
        for (size_t k = 0; k < task->scope.assumed->len; k++) {
            const struct claim *assumed = ((const struct statement *)task->scope.assumed->pdata[k])->claim;
            own_assumptions &= assumed->role == CLAIM_ASSUME && assumed->owner == OWNER_COMPONENT &&
                               assumed->owner_index == statement->claim->owner_index;
        }
        if (own_assumptions)
            worth = MAX(worth, task->status);
    }
    return worth;
}

const char *derivation_text(enum status_of_check worth)
{
    static const char *const texts[] = {
        [CHECK_BROKEN] =
            "it does not follow from the obligations and side conditions that the report has for it",
        [CHECK_UNCHECKED] = "the argument for it is sound, but rests on something that was not checked again",
        [CHECK_HOLDS] = "it follows from obligations that were checked again",
    };
    return texts[worth];
}
