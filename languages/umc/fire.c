/* Transitions that fire together do so in every order. Most orders agree, so the search over them stops
 * where it comes to a point halfway that it has met before: n independent transitions cost 2^n, not n!. */
#include "languages/umc/fire.h"

#include "languages/umc/control.h"

/* What a visit costs, in the units of UMC_MOST_WORK. It bounds the steps from one state. */
enum { WORK_OF_A_STEP = 100 };

static void fire_from(struct umc_stepper *stepper, size_t done, bool in_order);

static void begin(struct umc_stepper *stepper)
{
    struct umc_runner *runner = &stepper->runner;
    memcpy(runner->cells, stepper->before, umc_cell_count(stepper->class) * sizeof(umc_value));
    runner->cells[UMC_CELL_QUEUE] = stepper->queue;
    runner->cells[UMC_CELL_SUSPENSION] = UMC_ZERO;
    runner->send_count = 0;
    g_ptr_array_set_size(runner->labels, 0);
    g_ptr_array_set_size(stepper->order, 0);
    umc_observe_step(runner);
}

static event_id event_of(struct umc_runner *runner)
{
    return runner->labels->len == 0
               ? EVENT_TAU
               : labels_event(runner->system->labels, (const struct datum **)runner->labels->pdata,
                              runner->labels->len);
}

static void visit(struct umc_stepper *stepper, size_t fired_count, bool is_cancelled)
{
    struct umc_runner *runner = &stepper->runner;
    if (runner->heap->failed) {
        runner->fault.limit = UMC_LIMIT_BUDGET;
        return;
    }
    struct umc_step step = {
        .event = is_cancelled ? labels_event(runner->system->labels, &runner->error, 1) : event_of(runner),
        .cells = is_cancelled ? stepper->before : runner->cells,
        .sends = runner->sends,
        .send_count = is_cancelled ? 0 : runner->send_count,
        .taken = stepper->taken,
        .fired = (const struct umc_transition **)stepper->order->pdata,
        .fired_count = fired_count,
        .is_cancelled = is_cancelled,
    };
    runner->heap->work += WORK_OF_A_STEP + umc_cell_count(stepper->class);
    stepper->step_count++;
    stepper->visit(&step, stepper->context);
}

bool umc_may_go_on(struct umc_stepper *stepper, const struct umc_transition *transition)
{
    struct umc_runner *runner = &stepper->runner;
    if (!umc_has_faulted(stepper) && ++runner->heap->work > runner->work_limit)
        runner->fault = (struct umc_fault){UMC_LIMIT_ORDERS, transition->span};
    return !umc_has_faulted(stepper);
}

void umc_bind_trigger(struct umc_stepper *stepper)
{
    struct umc_runner *runner = &stepper->runner;
    runner->locals[0] = UMC_NULL;
    for (size_t i = UMC_MESSAGE_CALLER, length = umc_length(runner->heap, stepper->trigger); i < length; i++)
        runner->locals[i - UMC_MESSAGE_CALLER] = umc_item(runner->heap, stepper->trigger, i);
}

static void swap(GPtrArray *order, size_t first, size_t second)
{
    void *kept = order->pdata[first];
    order->pdata[first] = order->pdata[second];
    order->pdata[second] = kept;
}

static umc_value number_of(const void *transition)
{
    return umc_integer(((const struct umc_transition *)transition)->number);
}

/* The order of the transitions after the one that has called is a part of the state, so each is a step. Those
 * before `settled` have their places. */
static void suspend(struct umc_stepper *stepper, size_t caller, uint32_t place, size_t settled)
{
    struct umc_runner *runner = &stepper->runner;
    GPtrArray *order = stepper->order;
    for (size_t i = settled; i < order->len && umc_may_go_on(stepper, order->pdata[i]); i++) {
        swap(order, settled, i);
        suspend(stepper, caller, place, settled + 1);
        swap(order, settled, i);
    }
    if (settled < order->len)
        return;
    umc_value head[UMC_SUSPENSION_REST] = {umc_integer(place), number_of(order->pdata[caller]),
                                           stepper->trigger, umc_integer((int64_t)(order->len - caller - 1))};
    umc_draft_add_all(runner->heap, head, G_N_ELEMENTS(head));
    for (size_t i = caller + 1; i < order->len; i++)
        umc_draft_add(runner->heap, number_of(order->pdata[i]));
    umc_draft_add_all(runner->heap, runner->locals, umc_code_at(runner->system, place - 1)->count);
    runner->cells[UMC_CELL_SUSPENSION] = umc_draft_finish(runner->heap);
    visit(stepper, caller + 1, false);
}

static int compare_values(const void *first, const void *second)
{
    umc_value left = *(const umc_value *)first, right = *(const umc_value *)second;
    return (left > right) - (left < right);
}

static int compare_targets(const void *first, const void *second)
{
    return (int)((const struct umc_send *)first)->target - (int)((const struct umc_send *)second)->target;
}

/* Whether no other order has come to the same cells, labels and queues with the same transitions left. */
static bool is_new_halfway(struct umc_stepper *stepper, size_t done)
{
    struct umc_runner *runner = &stepper->runner;
    g_autoptr(GArray) key = g_array_new(FALSE, FALSE, sizeof(umc_value));
    g_array_append_vals(key, (umc_value[]){done, runner->labels->len}, 2);
    for (size_t i = done; i < stepper->order->len; i++)
        g_array_append_vals(key, (umc_value[]){number_of(stepper->order->pdata[i])}, 1);
    for (guint i = 0; i < runner->labels->len; i++)
        g_array_append_vals(
            key, (umc_value[]){(umc_value)((struct datum *)runner->labels->pdata[i])->serial << 2 | 1}, 1);
    qsort(&g_array_index(key, umc_value, 2), key->len - 2, sizeof(umc_value), compare_values);
    g_array_append_vals(key, runner->cells, umc_cell_count(stepper->class));
    g_autoptr(GArray) sends = g_array_new(FALSE, FALSE, sizeof(struct umc_send));
    g_array_sort(g_array_append_vals(sends, runner->sends, runner->send_count), compare_targets); /* stable */
    for (guint i = 0; i < sends->len; i++) {
        struct umc_send send = g_array_index(sends, struct umc_send, i);
        if (umc_is_active(umc_object_at(runner->system, send.target)))
            g_array_append_vals(key, (umc_value[]){send.target, send.message}, 2);
    }
    runner->heap->work += key->len;
    uint32_t known = numbering_count(stepper->halfway),
             number = numbering_add(stepper->halfway, key->data, key->len * sizeof(umc_value));
    if (number == NUMBERING_NONE)
        runner->fault.limit = UMC_LIMIT_BUDGET;
    return number == known;
}

/* Runs the transition at `index` of the order from `place`, and then those after it. */
static void run_transition(struct umc_stepper *stepper, size_t index, uint32_t place, umc_value answer,
                           bool in_order)
{
    struct umc_runner *runner = &stepper->runner;
    enum umc_ending ending = umc_run(runner, &place, &answer);
    if (ending == UMC_SUSPENDED) {
        suspend(stepper, index, place, in_order ? stepper->order->len : index + 1);
    } else if (ending == UMC_CANCELLED) {
        visit(stepper, index + 1, true);
    } else if (ending == UMC_FINISHED) {
        umc_value *control = &runner->cells[UMC_CELL_CONTROL];
        *control = umc_control_after(runner->heap, *control, stepper->order->pdata[index]);
        if (in_order || index == 0 || is_new_halfway(stepper, index + 1))
            fire_from(stepper, index + 1, in_order);
    }
}

static void start_transition(struct umc_stepper *stepper, size_t index, bool in_order)
{
    umc_bind_trigger(stepper);
    run_transition(stepper, index, ((const struct umc_transition *)stepper->order->pdata[index])->action,
                   UMC_ZERO, in_order);
}

static void fire_from(struct umc_stepper *stepper, size_t done, bool in_order)
{
    struct umc_runner *runner = &stepper->runner;
    GPtrArray *order = stepper->order;
    if (done == order->len) {
        visit(stepper, done, false);
        return;
    }
    if (in_order || done + 1 == order->len) {
        start_transition(stepper, done, in_order);
        return;
    }
    size_t bytes = umc_cell_count(stepper->class) * sizeof(umc_value), send_count = runner->send_count;
    g_autofree umc_value *cells = g_memdup2(runner->cells, bytes);
    guint label_count = runner->labels->len;
    for (size_t i = done; i < order->len && umc_may_go_on(stepper, order->pdata[i]); i++) {
        swap(order, done, i);
        start_transition(stepper, done, false);
        swap(order, done, i);
        memcpy(runner->cells, cells, bytes);
        runner->send_count = send_count;
        g_ptr_array_set_size(runner->labels, (int)label_count);
    }
}

void umc_fire_chosen(struct umc_stepper *stepper)
{
    begin(stepper);
    if (stepper->trigger != UMC_ZERO)
        umc_observe_trigger(&stepper->runner, stepper->trigger, false);
    g_ptr_array_extend(stepper->order, stepper->chosen, NULL, NULL);
    bool in_order = stepper->class->fires_in_order || stepper->chosen->len == 1;
    stepper->halfway = in_order ? NULL : numbering_new(0, stepper->runner.heap->budget);
    fire_from(stepper, 0, in_order);
    g_clear_pointer(&stepper->halfway, numbering_free);
}

void umc_resume(struct umc_stepper *stepper)
{
    struct umc_runner *runner = &stepper->runner;
    begin(stepper);
    umc_value suspension = stepper->before[UMC_CELL_SUSPENSION];
    const umc_value *items = umc_items(runner->heap, suspension);
    size_t first_local = UMC_SUSPENSION_REST + umc_integer_of(items[UMC_SUSPENSION_COUNT]);
    void *const *transitions = stepper->class->transitions->pdata;
    g_ptr_array_add(stepper->order, transitions[umc_integer_of(items[UMC_SUSPENSION_TRANSITION])]);
    for (size_t i = UMC_SUSPENSION_REST; i < first_local; i++)
        g_ptr_array_add(stepper->order, transitions[umc_integer_of(items[i])]);
    memcpy(runner->locals, items + first_local,
           (umc_length(runner->heap, suspension) - first_local) * sizeof *items);
    stepper->trigger = items[UMC_SUSPENSION_TRIGGER];
    run_transition(stepper, 0, umc_integer_of(items[UMC_SUSPENSION_PLACE]),
                   umc_item(runner->heap, stepper->taken, UMC_MESSAGE_ARGUMENTS), true);
}

void umc_lose_taken(struct umc_stepper *stepper)
{
    begin(stepper);
    umc_observe_trigger(&stepper->runner, stepper->taken, true);
    visit(stepper, 0, false);
}
