/* The obligations that no finite trace may break. */
#include "cspt/base/numbering.h"
#include "fcva/audit/checker/rules.h"
#include "fcva/audit/formulas.h"

struct pair {
    uint32_t state, watch; /* of the automaton, and of the monitor after the same trace */
};

/* Most states are met with one state of the monitor, so the first is kept by state, plus one. */
struct pairs {
    struct checker *checker;
    uint32_t *first;
    struct numbering *further;
    struct pair *queue;
    size_t count, room;
};

static void add_pair(struct pairs *pairs, struct pair pair)
{
    if (pairs->first[pair.state] == pair.watch + 1)
        return;
    if (pairs->first[pair.state] == 0) {
        pairs->first[pair.state] = pair.watch + 1;
    } else {
        uint32_t known = numbering_count(pairs->further),
                 number = numbering_add(pairs->further, &pair, sizeof pair);
        pairs->checker->work += 4;
        checker_require(pairs->checker, number != NUMBERING_NONE, FAULT_UNFINISHED, "out of memory");
        if (number != known)
            return;
    }
    if (pairs->count == pairs->room) {
        if (!checker_reserve(pairs->checker, &pairs->queue, 2 * pairs->room + 64, sizeof pair))
            return;
        pairs->room = 2 * pairs->room + 64;
    }
    pairs->queue[pairs->count++] = pair;
}

/* `reads` says for each event up to the last of the automaton whether the monitor takes part in it. */
static void follow(struct pairs *pairs, const struct automaton *automaton, const struct automaton *monitor,
                   const bool *reads, struct pair pair)
{
    struct checker *checker = pairs->checker;
    FOR_ROW (edge, whole_row(automaton, pair.state)) {
        struct pair next = {edge->target, pair.watch};
        if (reads[edge->event]) {
            struct row allowed = row_with(row_of(checker, monitor, pair.watch), edge->event);
            bool broken = allowed.begin == allowed.end;
            if (!broken)
                next.watch = edge_target(checker, monitor, pair.watch, allowed.begin);
            /* A lenient monitor lets the step through, and stops. */
            if (!broken && monitor->provenance.loose && next.watch != pair.watch)
                broken = !row_has(row_of(checker, monitor, next.watch), EVENT_TOCK);
            if (!checker_require(checker, !broken, FAULT_REFUTED,
                                 "the process has a trace that the specification lacks"))
                return;
        }
        add_pair(pairs, next);
    }
}

/* The monitor of the claim is run along every edge. In failures, T(phi) adds only that the process must not
 * refuse everything while something is owed. */
bool judge_observed(struct checker *checker, const struct node *node, struct task *task)
{
    const struct automaton *automaton = whole_part(checker, node), *monitor = node->parts->pdata[1];
    bool failures = task->kind == TASK_FAILURES;
    if (automaton == NULL || !task->passed || (task->kind != TASK_TRACES && !failures) ||
        monitored_claim(monitor) != task->statement || automaton->provenance.confined ||
        !provenance_fits(checker, &automaton->provenance, task, failures ? SAME_STEPS : SAME_TRACES) ||
        !checker_expect(checker,
                        event_set_is_subset(monitor->provenance.alphabet, automaton->provenance.alphabet),
                        "the certificate does not show all the events that the claim is about"))
        return false;
    checker_require(checker, !task->statement->broken_at_start, FAULT_REFUTED,
                    "the empty trace breaks the claim");
    const struct event_set *events = automaton->provenance.events, *read = monitor->provenance.alphabet;
    g_autofree bool *reads =
        g_new0(bool, EVENT_FIRST_DECLARED + (events->count == 0 ? 0 : events->items[events->count - 1]));
    reads[EVENT_TOCK] = true;
    for (size_t i = 0; i < read->count; i++)
        reads[read->items[i]] = true;
    struct pairs pairs = {checker, checker_allocate(checker, automaton->count, sizeof(uint32_t)),
                          .further = numbering_new(sizeof(struct pair), checker->budget)};
    if (pairs.first != NULL)
        add_pair(&pairs, (struct pair){0, 0});
    for (size_t i = 0; i < pairs.count && checker->fault == FAULT_NONE; i++) {
        struct pair pair = pairs.queue[i];
        size_t edges = automaton->first[pair.state + 1] - automaton->first[pair.state];
        checker_require(checker, !failures || edges > 0 || leaf_may_stop(monitor->leaf, pair.watch),
                        FAULT_REFUTED, "the process can refuse more than the specification");
        follow(&pairs, automaton, monitor, reads, pair);
        checker_spend(checker, 1 + edges);
    }
    budget_release(pairs.first);
    budget_release(pairs.queue);
    numbering_free(pairs.further);
    return true;
}

/* The monitor of a conjunction breaks exactly when that of one of its conjuncts does. */
bool judge_conjunction(struct checker *checker, const struct node *node G_GNUC_UNUSED, struct task *task)
{
    if (task->kind != TASK_TRACES || !task->passed || task->strict || task->statement->claim->formula == NULL)
        return false;
    g_autoptr(GHashTable) assumed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < task->scope.assumed->len; i++)
        g_hash_table_add(assumed,
                         (void *)((struct statement *)task->scope.assumed->pdata[i])->claim->formula);
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    formula_conjuncts(task->statement->claim->formula, conjuncts);
    /* Equal formulas are stored once. */
    for (guint i = 0; i < conjuncts->len; i++)
        checker_expect(checker, g_hash_table_contains(assumed, conjuncts->pdata[i]),
                       "a conjunct is none of the claims that are assumed");
    return true;
}

/* `AG (cause -> AF[0,bound] effect)`, for events. */
struct response {
    const struct event_set *cause, *effect;
    uint64_t bound;
};

static bool read_response(const struct formula *formula, struct response *response)
{
    if (formula == NULL || formula->kind != FORMULA_ALWAYS || !formula->all ||
        formula->right->kind != FORMULA_IMPLIES)
        return false;
    const struct formula *cause = formula->right->left, *deadline = formula->right->right;
    if (cause->kind != FORMULA_EVENTS || deadline->kind != FORMULA_EVENTUALLY || !deadline->all ||
        deadline->low != 0 || deadline->high == FORMULA_UNBOUNDED || deadline->right->kind != FORMULA_EVENTS)
        return false;
    *response = (struct response){cause->events, deadline->right->events, deadline->high};
    return true;
}

/* Within a, and then within b, is within a + b. The links are the claims that are assumed, in their order. */
bool judge_chain(struct checker *checker, const struct node *node G_GNUC_UNUSED, struct task *task)
{
    struct response goal, link;
    if (task->kind != TASK_TRACES || !task->passed || task->strict ||
        !read_response(task->statement->claim->formula, &goal))
        return false;
    for (guint i = 0; i < task->scope.assumed->len; i++) {
        const struct formula *formula =
            ((const struct statement *)task->scope.assumed->pdata[i])->claim->formula;
        bool follows = read_response(formula, &link) && formula->low == 0 &&
                       formula->high == FORMULA_UNBOUNDED && event_set_is_subset(goal.cause, link.cause) &&
                       link.bound <= goal.bound;
        if (!checker_expect(checker, follows, "the responses form no chain within the bound"))
            return false;
        goal = (struct response){link.effect, goal.effect, goal.bound - link.bound};
    }
    return checker_expect(checker, event_set_is_subset(goal.cause, goal.effect),
                          "the responses form no chain within the bound");
}

bool judge_absent(struct checker *checker, const struct node *node, struct task *task)
{
    const struct automaton *automaton = whole_part(checker, node);
    if (automaton == NULL || task->kind != TASK_BOUNDS || !task->passed || automaton->provenance.confined ||
        !provenance_fits(checker, &automaton->provenance, task, SAME_TRACES) ||
        !checker_expect(checker,
                        event_set_is_subset(task->events, automaton->provenance.events) &&
                            !events_overlap(task->events, automaton->provenance.erased),
                        "the certificate does not show all the events that exceed a bound"))
        return false;
    for (uint32_t i = 0; i < automaton->first[automaton->count]; i++)
        checker_require(checker, !event_set_has(task->events, automaton->edges[i].event), FAULT_REFUTED,
                        "a bound can be exceeded");
    return checker_spend(checker, automaton->count);
}
