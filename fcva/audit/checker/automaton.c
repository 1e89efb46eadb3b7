#include "fcva/audit/checker/automaton.h"

/* The outlook of a state from which too many others can be reached. */
static const struct event_set ANY_EVENT;

struct provenance provenance_new(void)
{
    return (struct provenance){
        scope_empty(),          g_ptr_array_new(), event_set_new(NULL, 0),        event_set_new(NULL, 0),
        event_set_new(NULL, 0), SAME_STEPS,        .refusing = g_ptr_array_new(), .known = g_ptr_array_new()};
}

void provenance_clear(struct provenance *provenance)
{
    scope_clear(&provenance->scope);
    g_ptr_array_unref(provenance->ending);
    g_ptr_array_unref(provenance->refusing);
    g_ptr_array_unref(provenance->known);
    g_free(provenance->events);
    g_free(provenance->alphabet);
    g_free(provenance->erased);
}

static void free_outlook(void *outlook)
{
    if (outlook != &ANY_EVENT)
        g_free(outlook);
}

struct automaton *automaton_open(void)
{
    struct automaton *automaton = g_new(struct automaton, 1);
    *automaton =
        (struct automaton){provenance_new(), .outlooks = g_ptr_array_new_with_free_func(free_outlook)};
    return automaton;
}

void automaton_close(struct automaton *automaton)
{
    if (automaton == NULL)
        return;
    provenance_clear(&automaton->provenance);
    g_clear_pointer(&automaton->leaf, leaf_close);
    budget_release(automaton->first);
    budget_release(automaton->edges);
    g_ptr_array_unref(automaton->outlooks);
    g_free(automaton);
}

void events_update(struct event_set **set, const struct event_set *other,
                   struct event_set *(*operation)(const struct event_set *, const struct event_set *))
{
    g_autofree struct event_set *before = *set;
    *set = operation(before, other);
}

bool events_overlap(const struct event_set *first, const struct event_set *second)
{
    for (size_t i = 0; i < first->count; i++)
        if (event_set_has(second, first->items[i]))
            return true;
    return false;
}

void provenance_absorb(struct provenance *provenance, const struct provenance *part)
{
    g_ptr_array_extend(provenance->scope.components, part->scope.components, NULL, NULL);
    g_ptr_array_extend(provenance->scope.assumed, part->scope.assumed, NULL, NULL);
    g_ptr_array_extend(provenance->ending, part->ending, NULL, NULL);
    g_ptr_array_extend(provenance->known, part->known, NULL, NULL);
    events_update(&provenance->events, part->events, event_set_union);
    events_update(&provenance->alphabet, part->alphabet, event_set_union);
    events_update(&provenance->erased, part->erased, event_set_union);
    provenance->fidelity = MIN(provenance->fidelity, part->fidelity);
    g_ptr_array_extend(provenance->refusing, part->refusing, NULL, NULL);
    provenance->loose |= part->loose;
    provenance->confined |= part->confined;
    provenance->within_bounds |= part->within_bounds;
}

/* Takes each of `items` out of the set. False if one is not there, or comes twice: two copies in step do less
 * than one. */
static bool take_all(GHashTable *set, const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++)
        if (!g_hash_table_remove(set, items->pdata[i]))
            return false;
    return true;
}

bool provenance_fits(struct checker *checker, const struct provenance *provenance, const struct task *task,
                     enum fidelity fidelity)
{
    bool safety = task->kind == TASK_TRACES || task->kind == TASK_BOUNDS;
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < task->scope.assumed->len; i++)
        g_hash_table_add(left, task->scope.assumed->pdata[i]);
    bool fits = true;
    for (guint i = 0; i < provenance->known->len; i++)
        fits &= g_hash_table_contains(left, provenance->known->pdata[i]);
    for (guint i = 0; i < task->scope.components->len; i++)
        g_hash_table_add(left, task->scope.components->pdata[i]);
    fits = fits && take_all(left, provenance->scope.components) && take_all(left, provenance->scope.assumed);
    /* A claim that holds in the system restricts nothing there, so the system's progress does not need it. */
    for (guint i = 0; task->kind == TASK_TIMELOCK && i < task->scope.assumed->len; i++)
        if (!statement_is_of_environment(task->scope.assumed->pdata[i]))
            g_hash_table_remove(left, task->scope.assumed->pdata[i]);
    fits = fits && (safety || (g_hash_table_size(left) == 0 && !provenance->loose)) &&
           (provenance->ending->len == 0 || task->kind == TASK_DEADLOCK);
    for (guint i = 0; i < provenance->refusing->len; i++)
        fits &= !task_outlasts(task, provenance->refusing->pdata[i]);
    return checker_expect(checker, fits, "the certificate is about other components or monitors") &&
           checker_expect(checker, provenance->fidelity >= fidelity,
                          "a reduction in the certificate does not keep what the obligation is about");
}

struct automaton *whole_part(struct checker *checker, const struct node *node)
{
    struct automaton *part = node->parts->pdata[0];
    return checker_expect(checker, part->leaf == NULL, "a leaf stands where its product must") ? part : NULL;
}

static const struct event_set *outlook_of(struct checker *checker, struct automaton *automaton,
                                          uint32_t start)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_autofree uint32_t *states = g_new(uint32_t, automaton->foresight);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, GUINT_TO_POINTER(states[0] = start));
    for (uint32_t done = 0, count = 1; done < count; done++) {
        FOR_ROW (edge, row_of(checker, automaton, states[done])) {
            g_array_append_val(events, edge->event);
            uint32_t target =
                edge->event == EVENT_TOCK ? start : edge_target(checker, automaton, states[done], edge);
            if (!g_hash_table_add(seen, GUINT_TO_POINTER(target)))
                continue;
            if (count == automaton->foresight)
                return &ANY_EVENT;
            states[count++] = target;
        }
    }
    checker->work += 4 * (size_t)events->len;
    return checker->fault != FAULT_NONE ? &ANY_EVENT : event_set_new((event_id *)events->data, events->len);
}

bool may_offer_soon(struct checker *checker, struct automaton *automaton, uint32_t state, event_id event)
{
    if (automaton->foresight == 0 || checker->fault != FAULT_NONE)
        return true;
    if (state >= automaton->outlooks->len)
        g_ptr_array_set_size(automaton->outlooks, (gint)state + 1);
    const struct event_set *outlook = automaton->outlooks->pdata[state];
    if (outlook == NULL) {
        outlook = outlook_of(checker, automaton, state);
        /* A state that the system never reaches may be one that cannot be evaluated. */
        if (checker->fault != FAULT_NONE && checker->work <= checker->work_limit &&
            budget_is_open(checker->budget))
            checker->fault = FAULT_NONE;
        if (checker->fault == FAULT_NONE)
            automaton->outlooks->pdata[state] = (void *)outlook;
        else
            free_outlook((void *)outlook);
    }
    return checker->fault != FAULT_NONE || outlook == &ANY_EVENT || event_set_has(outlook, event);
}
