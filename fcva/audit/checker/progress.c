/* Freedom from timelock and from deadlock: by ranks on a product, or by the two rules of
 * doc/proofs/composition.md that look at one part at a time. */
#include "fcva/audit/checker/parallel.h"
#include "fcva/audit/checker/paths.h"
#include "fcva/audit/checker/rules.h"

/* Whether tick means that all the components which the claim is about have terminated. `*may_end` is whether
 * the model leaves that possible at all. */
static bool shows_the_end(const struct basis *basis, const struct provenance *provenance,
                          const struct task *task, bool *may_end)
{
    size_t concerned = 0;
    *may_end = true;
    for (size_t i = 0; i < basis->architecture->component_count; i++) {
        const struct component *component = &basis->architecture->components[i];
        if (statement_concerns(basis, task->statement, i)) {
            concerned++;
            *may_end &= component->ending != component->process;
        }
    }
    for (guint i = 0; i < provenance->ending->len; i++)
        if (!statement_concerns(basis, task->statement,
                                (const struct component *)provenance->ending->pdata[i] -
                                    basis->architecture->components))
            return false;
    return provenance->ending->len == concerned;
}

static bool is_waiting(event_id event)
{
    return event == EVENT_TAU || event == EVENT_TOCK;
}

static bool shows_progress(const struct task *task, struct row row, bool ends)
{
    if (task->kind == TASK_TIMELOCK)
        return row_has(row, EVENT_TOCK);
    FOR_ROW (edge, row)
        if (event_set_has(task->events, edge->event) || (ends && edge->event == EVENT_TICK))
            return true;
    return task->kind == TASK_WAITING && !row_has(row, EVENT_TAU) && !row_has(row, EVENT_TOCK);
}

bool judge_progress(struct checker *checker, const struct node *node, struct task *task)
{
    const struct automaton *automaton = whole_part(checker, node);
    bool waiting = task->kind == TASK_WAITING, may_end = false;
    if (automaton == NULL || (task->kind != TASK_TIMELOCK && task->kind != TASK_DEADLOCK && !waiting) ||
        automaton->provenance.confined ||
        !provenance_fits(checker, &automaton->provenance, task, waiting ? SAME_STEPS : SAME_PROSPECTS))
        return false;
    bool ends =
        task->kind == TASK_DEADLOCK && shows_the_end(checker->basis, &automaton->provenance, task, &may_end);
    /* To show a deadlock, no sign of life may be hidden. */
    if (!task->passed && (task->kind != TASK_DEADLOCK || (may_end && !ends) ||
                          events_overlap(task->events, automaton->provenance.erased)))
        return false;
    struct paths paths = paths_open(checker, automaton->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < automaton->count; state++) {
        if (shows_progress(task, whole_row(automaton, state), ends)) {
            paths.base[state] = 0;
            continue;
        }
        FOR_ROW (edge, whole_row(automaton, state))
            if (!waiting || is_waiting(edge->event))
                paths_add(&paths, state, edge->target, 1);
    }
    return checker_require(checker, paths_all_end(&paths, node->witnesses) == task->passed, FAULT_REFUTED,
                           task->passed ? "a state can be reached from which there is no progress"
                                        : "there is progress from every state");
}

uint32_t rise_of_debt(struct checker *checker, const struct automaton *part, const uint32_t *debts,
                      event_id event, struct witnesses *witnesses)
{
    for (uint32_t state = 0; state < part->count; state++)
        if (!row_has(whole_row(part, state), event) && !row_has(whole_row(part, state), EVENT_TAU))
            return ENDLESS;
    if (part->leaf != NULL)
        return ENDLESS;
    struct paths paths = paths_open(checker, part->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < part->count; state++) {
        FOR_ROW (edge, row_with(whole_row(part, state), event))
            paths.base[state] = MIN(paths.base[state], debts == NULL ? 0 : debts[edge->target]);
        FOR_ROW (edge, row_with(whole_row(part, state), EVENT_TAU))
            paths_add(&paths, state, edge->target, 0);
    }
    AUTO_RELEASE uint32_t *least = paths_measure(&paths, witnesses);
    uint32_t rise = least == NULL ? ENDLESS : 0;
    for (uint32_t state = 0; rise != ENDLESS && state < part->count; state++) {
        uint32_t debt = debts == NULL ? 0 : debts[state];
        rise = least[state] == ENDLESS ? ENDLESS : MAX(rise, least[state] - MIN(least[state], debt));
    }
    return rise;
}

struct ledger {
    struct provenance provenance;
    struct parallel parallel;
    GPtrArray *debts; /* by part; NULL where there are none */
    uint32_t *rises;  /* beside parallel.holders */
};

/* Only the events that the node lists under "disposal" get rises. */
static struct ledger ledger_open(struct checker *checker, const struct node *node, const struct task *task)
{
    struct ledger ledger = {provenance_new(), .debts = g_ptr_array_new_with_free_func(budget_release)};
    struct parallel *parallel = &ledger.parallel;
    *parallel = parallel_open(checker, node->parts, node->parts->len, &ledger.provenance);
    provenance_fits(checker, &ledger.provenance, task, SAME_BRANCHING);
    size_t held = 0;
    for (uint32_t i = 0; i < parallel->count; i++) {
        const json_t *debts = field_item(node->fields, "debts", i);
        g_ptr_array_add(ledger.debts,
                        debts == NULL ? NULL : numbers_of(checker, debts, parallel->parts[i]->count));
        held += parallel->parts[i]->provenance.events->count;
    }
    ledger.rises = memset(g_new(uint32_t, held + 1), 0xff, (held + 1) * sizeof(uint32_t));
    g_autofree struct event_set *disposal = node_events(checker, node, "disposal");
    for (size_t i = 0; checker->fault == FAULT_NONE && i < disposal->count; i++) {
        event_id event = disposal->items[i];
        if (event != EVENT_TICK && event_set_has(ledger.provenance.events, event))
            FOR_HOLDERS (holder, parallel, event)
                ledger.rises[holder - parallel->holders] = rise_of_debt(
                    checker, parallel->parts[*holder], ledger.debts->pdata[*holder], event, node->witnesses);
    }
    return ledger;
}

static void ledger_close(struct ledger *ledger)
{
    parallel_close(&ledger->parallel);
    provenance_clear(&ledger->provenance);
    g_ptr_array_unref(ledger->debts);
    g_free(ledger->rises);
}

/* By how much the others' debts may rise if the part takes the event; ENDLESS unless it is at its disposal.
 */
static uint32_t burden_of(const struct ledger *ledger, uint32_t part, event_id event)
{
    if (event < EVENT_FIRST_DECLARED)
        return event == EVENT_TAU ? 0 : ENDLESS;
    uint32_t burden = 0;
    FOR_HOLDERS (holder, &ledger->parallel, event)
        if (*holder != part)
            burden = lengthened(burden, ledger->rises[holder - ledger->parallel.holders]);
    return burden;
}

/* A state without debt offers tock, and any other has a step that lowers the sum of all debts. */
static bool can_pay(const struct ledger *ledger, uint32_t part, uint32_t state)
{
    const uint32_t *debts = ledger->debts->pdata[part];
    FOR_ROW (edge, whole_row(ledger->parallel.parts[part], state))
        if (debts[state] == 0
                ? edge->event == EVENT_TOCK
                : lengthened(debts[edge->target], burden_of(ledger, part, edge->event)) < debts[state])
            return debts[state] != ENDLESS;
    return false;
}

bool judge_debts(struct checker *checker, const struct node *node, struct task *task)
{
    if (task->kind != TASK_TIMELOCK || !task->passed ||
        field_count(node->fields, "debts") != node->parts->len)
        return false;
    struct ledger ledger = ledger_open(checker, node, task);
    for (uint32_t part = 0; part < ledger.parallel.count; part++) {
        const struct automaton *automaton = ledger.parallel.parts[part];
        checker_expect(checker, automaton->leaf == NULL, "a leaf stands where its product must");
        for (uint32_t state = 0; checker_spend(checker, 4) && state < automaton->count; state++)
            checker_expect(checker, can_pay(&ledger, part, state), "a part has a debt that it cannot lower");
    }
    task->needs_bounds = ledger.provenance.within_bounds;
    ledger_close(&ledger);
    return true;
}

/* In a system that is free of timelock, one part can always wait for an event that is at its disposal. */
bool judge_going(struct checker *checker, const struct node *node, struct task *task)
{
    const struct automaton *automaton = whole_part(checker, node);
    if (automaton == NULL || task->kind != TASK_DEADLOCK || !task->passed ||
        !event_set_is_subset(automaton->provenance.events, task->events))
        return false;
    struct ledger ledger = ledger_open(checker, node, task);
    struct paths paths = paths_open(checker, automaton->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < automaton->count; state++) {
        FOR_ROW (edge, whole_row(automaton, state)) {
            if (is_waiting(edge->event))
                paths_add(&paths, state, edge->target, 1);
            else if (burden_of(&ledger, 0, edge->event) != ENDLESS)
                paths.base[state] = 0;
        }
    }
    bool goes_on = paths_all_end(&paths, node->witnesses) && !ledger.provenance.confined;
    ledger_close(&ledger);
    task->needs_timelock_free = true;
    return checker_expect(checker, goes_on, "the part cannot always get to an event at its disposal");
}
