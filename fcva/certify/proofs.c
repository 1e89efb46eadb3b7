#include "fcva/certify/proofs.h"

enum { FIRST_LIMIT = 20000, GROWTH_BITS = 3 };

/* The tasks about one scope of several components. One product may serve them all. */
struct group {
    struct event_set *observed;
    size_t task_count, most_states;
};

static void group_free(void *group)
{
    g_free(((struct group *)group)->observed);
    g_free(group);
}

/* NULL if the task cannot share a product. */
static char *group_key(const struct task *task)
{
    if (task->scope.components->len < 2 || task->strict || !task->passed ||
        (task->kind == TASK_TRACES
             ? task->statement->sees_others
             : task->kind != TASK_BOUNDS && task->kind != TASK_TIMELOCK && task->kind != TASK_DEADLOCK))
        return NULL;
    GString *key = g_string_new(NULL);
    for (guint i = 0; i < task->scope.components->len; i++)
        g_string_append_printf(key, "%p", task->scope.components->pdata[i]);
    for (guint i = 0; i < task->scope.assumed->len; i++)
        g_string_append_printf(key, "%p", task->scope.assumed->pdata[i]);
    return g_string_free(key, FALSE);
}

struct prover *prover_new(const struct basis *basis, const json_t *report, const GPtrArray *tasks,
                          size_t work)
{
    struct prover *prover = g_new(struct prover, 1);
    *prover = (struct prover){drafts_new(basis, work), basis, report, g_hash_table_new(NULL, NULL),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, group_free)};
    FOR_ITEMS (instance, json_object_get(report, "model"), "instances")
        g_hash_table_add(prover->capsules,
                         g_hash_table_lookup(basis->component_names, field_text(instance, "component")));
    for (guint i = 0; i < tasks->len; i++) {
        const struct task *task = tasks->pdata[i];
        g_autofree char *key = group_key(task);
        struct group *group = key == NULL ? NULL : g_hash_table_lookup(prover->groups, key);
        if (key == NULL)
            continue;
        if (group == NULL) {
            group = g_new0(struct group, 1);
            group->observed = event_set_new(NULL, 0);
            g_hash_table_insert(prover->groups, g_steal_pointer(&key), group);
        }
        if (task->kind == TASK_TRACES)
            events_update(&group->observed, task->statement->mentioned, event_set_union);
        group->task_count++;
        group->most_states = MAX(group->most_states, task->states);
    }
    return prover;
}

void prover_free(struct prover *prover)
{
    drafts_free(prover->drafts);
    g_hash_table_unref(prover->capsules);
    g_hash_table_unref(prover->groups);
    g_free(prover);
}

/* One round of work on a task. */
struct attempt {
    struct prover *prover;
    struct task *task;
    GPtrArray *leaves;
    size_t limit;
};

static bool all_may_end(const struct basis *basis, const struct task *task)
{
    for (size_t i = 0; i < basis->architecture->component_count; i++) {
        const struct component *component = &basis->architecture->components[i];
        if (statement_concerns(basis, task->statement, i) && component->ending == component->process)
            return false;
    }
    return true;
}

static const struct event_set *events_asked_about(const struct task *task)
{
    return task->kind == TASK_TRACES || task->kind == TASK_FAILURES ? statement_read_events(task->statement)
                                                                    : task->events;
}

/* Once it is broken, none of the `watched` events may follow. */
static struct draft *lenient_monitor(struct drafts *drafts, const struct statement *statement,
                                     const struct event_set *watched)
{
    g_autofree struct event_set *also = event_set_difference(watched, statement->alphabet);
    return draft_leaf(drafts,
                      json_pack("{s:s, s:s, s:s, s:o}", "rule", "monitor", "claim", statement->claim->name,
                                "process", "lenient", "also", drafts_names(drafts, also)));
}

/* NULL if one cannot be evaluated. */
static GPtrArray *leaves_of(struct prover *prover, const struct task *task)
{
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    const struct basis *basis = prover->basis;
    bool ends = task->kind == TASK_DEADLOCK && all_may_end(basis, task);
    for (guint i = 0; i < task->scope.components->len; i++) {
        const struct component *component = task->scope.components->pdata[i];
        g_ptr_array_add(leaves, leaf_of_component(
                                    prover, component,
                                    ends && statement_concerns(basis, task->statement,
                                                               component - basis->architecture->components)));
    }
    for (guint i = 0; i < task->scope.assumed->len; i++) {
        const struct statement *statement = task->scope.assumed->pdata[i];
        if (task_outlasts(task, statement))
            g_ptr_array_add(leaves, lenient_monitor(prover->drafts, statement, events_asked_about(task)));
        else if (task->kind != TASK_TIMELOCK || statement_is_of_environment(statement))
            g_ptr_array_add(leaves, draft_monitor(prover->drafts, statement, "monitor"));
    }
    /* What the obligation speaks of and its components lack is up to the rest of the system. */
    g_autofree struct event_set *own = scope_events(&task->scope),
                                *free = event_set_difference(events_asked_about(task), own);
    if (task->kind != TASK_TRACES && task->kind != TASK_BOUNDS)
        free->count = 0;
    if (free->count > 0 || leaves->len == 0)
        g_ptr_array_add(leaves,
                        draft_leaf(prover->drafts, json_pack("{s:s, s:o}", "rule", "anything", "events",
                                                             drafts_names(prover->drafts, free))));
    return g_ptr_array_find(leaves, NULL, NULL) ? NULL : g_steal_pointer(&leaves);
}

static struct draft *judge(const struct attempt *attempt, const char *rule, struct draft *first,
                           struct draft *second)
{
    return draft_judgement(attempt->prover->drafts, json_pack("{s:s}", "rule", rule),
                           (struct draft *[]){first, second}, (first != NULL) + (second != NULL),
                           attempt->task);
}

static struct draft *judge_traces(const struct attempt *attempt, struct draft *product)
{
    struct drafts *drafts = attempt->prover->drafts;
    const struct statement *statement = attempt->task->statement;
    struct draft *proof = judge(attempt, "observed", product, draft_monitor(drafts, statement, "observer"));
    /* Only the specification knows where the process may stop. */
    if (proof == NULL && attempt->task->kind == TASK_FAILURES && drafts->checker->fault == FAULT_REFUTED)
        proof = judge(attempt, "observed", product, draft_monitor(drafts, statement, "specification"));
    return proof;
}

/* Every product here is exact for the task, so one that refutes it has the last word. Only a deadlock may be
 * due to concealed events, and a formula need not be false where a monitor that demands more is broken. */
static struct draft *judge_product(const struct attempt *attempt, struct draft *product)
{
    struct task *task = attempt->task;
    if (product == NULL || task->status == CHECK_BROKEN)
        return NULL;
    struct draft *proof = task->kind == TASK_TRACES || task->kind == TASK_FAILURES
                              ? judge_traces(attempt, product)
                              : judge(attempt,
                                      task->kind == TASK_BOUNDS    ? "absent"
                                      : task->kind == TASK_FORMULA ? "formula"
                                      : task->kind == TASK_DELAY   ? "delay"
                                                                   : "progress",
                                      product, NULL);
    if (proof == NULL && attempt->prover->drafts->checker->fault == FAULT_REFUTED && !task->converted &&
        !(task->kind == TASK_DEADLOCK && events_overlap(task->events, product->automaton->provenance.erased)))
        task->status = CHECK_BROKEN;
    return proof;
}

static struct draft *by_plain_product(const struct attempt *attempt)
{
    return judge_product(
        attempt, draft_product(attempt->prover->drafts, json_object(), attempt->leaves, attempt->limit));
}

static struct draft *by_shared_product(const struct attempt *attempt)
{
    g_autofree char *key = group_key(attempt->task);
    const struct group *group = key == NULL ? NULL : g_hash_table_lookup(attempt->prover->groups, key);
    if (group == NULL || group->task_count < 2)
        return NULL;
    g_autofree struct event_set *kept =
        event_set_union(group->observed, attempt->prover->basis->bound_events);
    return judge_product(
        attempt, compose_leaves(attempt->prover, attempt->leaves,
                                (struct composing){kept, group->observed, .flat = true,
                                                   .limit = FIRST_LIMIT / 4 + 2 * group->most_states}));
}

static struct draft *by_own_product(const struct attempt *attempt)
{
    static const struct event_set none;
    const struct task *task = attempt->task;
    struct composing composing = {events_asked_about(task), &none, .limit = attempt->limit};
    if (task->kind == TASK_TRACES)
        composing.observed = composing.kept;
    if (task->kind == TASK_FORMULA || task->kind == TASK_DELAY) {
        composing.observed = composing.kept =
            task->statement->sees_others ? attempt->prover->basis->events : task->statement->mentioned;
        composing.branching = true;
    }
    /* The events that components share often go on for ever, and then the others need not be kept. */
    struct draft *proof =
        task->kind != TASK_DEADLOCK || !task->passed
            ? NULL
            : judge_product(attempt,
                            compose_leaves(attempt->prover, attempt->leaves,
                                           (struct composing){&none, &none, .limit = attempt->limit}));
    if (proof != NULL || task->status == CHECK_BROKEN)
        return proof;
    struct draft *product = compose_leaves(attempt->prover, attempt->leaves, composing);
    return judge_product(attempt, composing.branching
                                      ? draft_minimal(attempt->prover->drafts, product, composing.kept)
                                      : product);
}

static struct draft *by_receptiveness(const struct attempt *attempt)
{
    struct task *task = attempt->task;
    if (task->kind == TASK_DEADLOCK && task->passed)
        return prove_by_going(attempt->prover, task, attempt->leaves, attempt->limit);
    struct draft *proof = task->kind != TASK_TIMELOCK
                              ? NULL
                              : prove_by_debts(attempt->prover, task, attempt->leaves, attempt->limit);
    return proof != NULL || task->kind != TASK_TIMELOCK
               ? proof
               : prove_by_confined_debts(attempt->prover, task, attempt->leaves, attempt->limit);
}

static struct draft *find_proof(const struct attempt *attempt, unsigned round)
{
    const struct task *task = attempt->task;
    if (task->kind == TASK_FAILURES || task->kind == TASK_WAITING)
        return by_plain_product(attempt);
    const struct {
        bool applies;
        struct draft *(*find)(const struct attempt *attempt);
    } ways[] = {
        {round > 0 || field_is(task->described, "by", "receptiveness"), by_receptiveness},
        {round == 0, by_shared_product},
        {task->scope.components->len < 2 && task->kind != TASK_TIMELOCK && task->kind != TASK_DEADLOCK,
         by_plain_product},
        {true, by_own_product},
    };
    struct draft *proof = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && proof == NULL && task->status != CHECK_BROKEN; i++)
        proof = ways[i].applies ? ways[i].find(attempt) : NULL;
    return proof;
}

struct draft *prove(struct prover *prover, struct task *task, unsigned round)
{
    struct checker *checker = prover->drafts->checker;
    struct attempt attempt = {prover, task, NULL, (FIRST_LIMIT + 2 * task->states) << (GROWTH_BITS * round)};
    checker->fault = FAULT_NONE;
    const char *by = field_text(task->described, "by");
    struct draft *proof =
        g_str_equal(by, "conjunction") || g_str_equal(by, "chain") ? judge(&attempt, by, NULL, NULL) : NULL;
    /* These two rules are about formulas alone, so a larger search would not help. */
    if (checker->fault == FAULT_INVALID)
        task->status = CHECK_BROKEN;
    g_autoptr(GPtrArray) leaves = attempt.leaves =
        proof == NULL && checker_spend(checker, 1) ? leaves_of(prover, task) : NULL;
    if (leaves != NULL)
        proof = find_proof(&attempt, round);
    if (proof != NULL)
        task->status = CHECK_HOLDS;
    else if (task->status == CHECK_BROKEN || checker->fault == FAULT_UNFINISHED ||
             checker->fault == FAULT_INVALID)
        task->detail = checker->detail;
    else if (task->converted && checker->fault == FAULT_REFUTED)
        task->detail = "the formula alone does not bear it out, as can be where time stops";
    else if (task->detail == NULL)
        task->detail = TOO_LARGE;
    if (task->status == CHECK_UNCHECKED && !budget_is_open(checker->budget))
        task->detail = budget_reason(checker->budget);
    return proof;
}
