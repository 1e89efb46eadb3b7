/* The first half of a step: which message is taken, and which sets of transitions fire. */
#include "languages/umc/step.h"

#include "languages/umc/control.h"
#include "languages/umc/fire.h"

/* Choosing and firing recurse once for each. */
enum { MOST_FIRED_TOGETHER = 1000 };

bool umc_stepper_start(struct umc_stepper *stepper, const struct umc_system *system, struct umc_heap *heap)
{
    *stepper = (struct umc_stepper){.active = g_ptr_array_new(),
                                    .enabled = g_ptr_array_new(),
                                    .chosen = g_ptr_array_new(),
                                    .order = g_ptr_array_new()};
    return umc_runner_start(&stepper->runner, system, heap) &&
           (stepper->runner.cells = budget_allocate(heap->budget, system->cell_count, sizeof(umc_value))) !=
               NULL;
}

void umc_stepper_clear(struct umc_stepper *stepper)
{
    budget_release(stepper->runner.cells);
    umc_runner_clear(&stepper->runner);
    g_ptr_array_unref(stepper->active);
    g_ptr_array_unref(stepper->enabled);
    g_ptr_array_unref(stepper->chosen);
    g_ptr_array_unref(stepper->order);
}

void umc_stepper_turn_to(struct umc_stepper *stepper, uint32_t object, const umc_value *cells,
                         void (*visit)(const struct umc_step *step, void *context), void *context)
{
    struct umc_runner *runner = &stepper->runner;
    stepper->class = umc_object_at(runner->system, object)->class;
    stepper->before = cells;
    stepper->visit = visit;
    stepper->context = context;
    stepper->step_count = 0;
    stepper->taken = stepper->trigger = UMC_ZERO;
    stepper->queue = cells[UMC_CELL_QUEUE];
    runner->object = object;
    runner->queue_size = umc_length(runner->heap, cells[UMC_CELL_QUEUE]);
    runner->work_limit = runner->heap->work + UMC_MOST_WORK;
    runner->fault = (struct umc_fault){0};
    umc_bind_trigger(stepper);
}

bool umc_conjunct_holds(struct umc_stepper *stepper, uint32_t place)
{
    /* A guard writes nothing, so it may look at the cells themselves. */
    umc_value *own = stepper->runner.cells, value = UMC_ZERO;
    stepper->runner.cells = (umc_value *)stepper->before;
    bool holds = umc_run(&stepper->runner, &place, &value) == UMC_FINISHED && umc_holds(value);
    stepper->runner.cells = own;
    return holds;
}

static bool guard_holds(struct umc_stepper *stepper, const struct umc_transition *transition)
{
    for (guint i = 0; i < transition->conjuncts->len; i++)
        if (!umc_conjunct_holds(stepper, g_array_index(transition->conjuncts, uint32_t, i)))
            return false;
    return true;
}

/* Leaves them in the preorder of their first sources. */
static void find_enabled(struct umc_stepper *stepper, uint32_t trigger, bool tests_guards)
{
    g_ptr_array_set_size(stepper->enabled, 0);
    for (guint i = 0; i < stepper->active->len; i++) {
        const GPtrArray *leaving = ((const struct umc_state *)stepper->active->pdata[i])->leaving;
        for (guint k = 0; k < leaving->len && !umc_has_faulted(stepper); k++) {
            struct umc_transition *transition = leaving->pdata[k];
            if (transition->trigger == trigger &&
                umc_sources_allow(stepper->runner.heap, stepper->class, stepper->before[UMC_CELL_CONTROL],
                                  transition) &&
                (!tests_guards || guard_holds(stepper, transition)))
                g_ptr_array_add(stepper->enabled, transition);
        }
    }
}

const GPtrArray *umc_completions(struct umc_stepper *stepper)
{
    umc_list_active(stepper->runner.heap, stepper->class, stepper->before[UMC_CELL_CONTROL], stepper->active);
    find_enabled(stepper, UMC_NONE, false);
    return stepper->enabled;
}

static const struct umc_transition *enabled_at(const struct umc_stepper *stepper, size_t index)
{
    return stepper->enabled->pdata[index];
}

/* A transition from a state within another's source takes precedence. In preorder, such a state is the next.
 */
static void drop_outer_transitions(struct umc_stepper *stepper)
{
    GPtrArray *enabled = stepper->enabled;
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < enabled->len; i++) {
        const struct umc_state *source = enabled_at(stepper, i)->sources->pdata[0];
        for (next = MAX(next, i);
             next < enabled->len && enabled_at(stepper, next)->sources->pdata[0] == source;)
            next++;
        if (next == enabled->len || !umc_state_contains(source, enabled_at(stepper, next)->sources->pdata[0]))
            enabled->pdata[kept++] = enabled->pdata[i];
    }
    g_ptr_array_set_size(enabled, (int)kept);
}

static int compare_owners(const void *first, const void *second)
{
    return (int)(*(struct umc_transition *const *)first)->owner->number -
           (int)(*(struct umc_transition *const *)second)->owner->number;
}

/* Extends the chosen transitions to each maximal set without conflict, from those at `first` and after. They
 * are in the preorder of their owners, so none of them has an owner around the first one's. Either one
 * transition of that owner is taken, or some of those within it are. */
static void choose(struct umc_stepper *stepper, size_t first)
{
    size_t count = stepper->enabled->len;
    if (first == count) {
        umc_fire_chosen(stepper);
        return;
    }
    const struct umc_state *owner = enabled_at(stepper, first)->owner;
    size_t beyond = first;
    while (beyond < count && umc_state_contains(owner, enabled_at(stepper, beyond)->owner))
        beyond++;
    if (stepper->chosen->len == MOST_FIRED_TOGETHER)
        stepper->runner.work_limit = 0;
    for (size_t i = first; i < beyond && umc_may_go_on(stepper, enabled_at(stepper, i)); i++) {
        if (enabled_at(stepper, i)->owner != owner) {
            choose(stepper, i);
            return;
        }
        g_ptr_array_add(stepper->chosen, stepper->enabled->pdata[i]);
        choose(stepper, beyond);
        g_ptr_array_set_size(stepper->chosen, (int)stepper->chosen->len - 1);
    }
}

static void fire_enabled(struct umc_stepper *stepper)
{
    drop_outer_transitions(stepper);
    g_ptr_array_sort(stepper->enabled, compare_owners);
    g_ptr_array_set_size(stepper->chosen, 0);
    choose(stepper, 0);
}

static bool is_deferred(const struct umc_stepper *stepper, uint32_t event)
{
    for (guint i = 0; i < stepper->active->len; i++) {
        const GArray *deferred = ((const struct umc_state *)stepper->active->pdata[i])->deferred;
        for (guint k = 0; k < deferred->len; k++)
            if (g_array_index(deferred, uint32_t, k) == event)
                return true;
    }
    return false;
}

static uint32_t event_at(const struct umc_stepper *stepper, size_t index)
{
    const struct umc_heap *heap = stepper->runner.heap;
    return umc_integer_of(
        umc_item(heap, umc_item(heap, stepper->before[UMC_CELL_QUEUE], index), UMC_MESSAGE_EVENT));
}

static void take_message(struct umc_stepper *stepper, size_t index)
{
    stepper->taken = umc_item(stepper->runner.heap, stepper->before[UMC_CELL_QUEUE], index);
    stepper->queue = umc_without_item(stepper->runner.heap, stepper->before[UMC_CELL_QUEUE], index);
}

static void dispatch(struct umc_stepper *stepper, size_t index)
{
    stepper->trigger = umc_item(stepper->runner.heap, stepper->before[UMC_CELL_QUEUE], index);
    umc_bind_trigger(stepper);
    find_enabled(stepper, event_at(stepper, index), true);
    if (umc_has_faulted(stepper) ||
        (stepper->enabled->len == 0 && is_deferred(stepper, event_at(stepper, index))))
        return;
    take_message(stepper, index);
    (stepper->enabled->len > 0 ? fire_enabled : umc_lose_taken)(stepper);
}

void umc_visit_steps(struct umc_stepper *stepper)
{
    size_t waiting = stepper->runner.queue_size;
    if (stepper->before[UMC_CELL_SUSPENSION] != UMC_ZERO) {
        if (waiting > 0 && event_at(stepper, 0) == UMC_EVENT_ANSWER) {
            take_message(stepper, 0);
            umc_resume(stepper);
        }
        return;
    }
    umc_list_active(stepper->runner.heap, stepper->class, stepper->before[UMC_CELL_CONTROL], stepper->active);
    find_enabled(stepper, UMC_NONE, true);
    if (stepper->enabled->len > 0) {
        fire_enabled(stepper);
        return;
    }
    for (size_t i = 0; i < waiting && !umc_has_faulted(stepper) &&
                       (stepper->step_count == 0 || stepper->class->has_random_queue);
         i++)
        dispatch(stepper, i);
}

void umc_visit_step_of(struct umc_stepper *stepper, const struct umc_transition *transition)
{
    g_ptr_array_set_size(stepper->chosen, 0);
    g_ptr_array_add(stepper->chosen, (void *)transition);
    umc_fire_chosen(stepper);
}

int64_t umc_priority(const struct umc_class *class, const umc_value *cells)
{
    return class->priority_cell == UMC_NONE ? 0 : umc_integer_of(cells[class->priority_cell]);
}

static bool is_answer(const struct umc_heap *heap, umc_value message)
{
    return umc_item(heap, message, UMC_MESSAGE_EVENT) == umc_integer(UMC_EVENT_ANSWER);
}

umc_value umc_delivery(struct umc_heap *heap, const struct umc_step *step, uint32_t target)
{
    umc_value answer = UMC_ZERO;
    for (size_t i = 0; i < step->send_count; i++)
        if (step->sends[i].target == target && is_answer(heap, step->sends[i].message))
            answer = step->sends[i].message;
    umc_draft_add(heap, answer);
    for (size_t i = 0; i < step->send_count; i++)
        if (step->sends[i].target == target && !is_answer(heap, step->sends[i].message))
            umc_draft_add(heap, step->sends[i].message);
    return umc_draft_finish(heap);
}

umc_value umc_deliver(struct umc_heap *heap, umc_value queue, umc_value delivery)
{
    umc_draft_add_part(heap, delivery, 0, umc_item(heap, delivery, 0) != UMC_ZERO);
    umc_draft_add_part(heap, queue, 0, SIZE_MAX);
    umc_draft_add_part(heap, delivery, 1, SIZE_MAX);
    return umc_draft_finish(heap);
}
