/* A state is the machine's words, then the monitor's state, then the view. */
#include "fcva/conform/observed.h"

#include <string.h>

#include "cctl2cspt/monitor.h"

/* A loop of local steps must not keep the other instances from theirs. */
enum { MOST_LOCAL_STEPS = 200 };

struct observed_model {
    struct machine *machine;
    struct machine_cursor *cursor;
    struct observer *observer;
    struct monitor *monitor;
    struct event_set *monitored;
    bool reduce;
    struct budget *budget;
};

struct observed_model *observed_new(struct machine *machine, struct observer *observer,
                                    const struct formula *kept, bool reduce, struct budget *budget)
{
    struct observed_model *model = g_new(struct observed_model, 1);
    *model = (struct observed_model){
        .machine = machine,
        .cursor = machine->operations->open(machine),
        .observer = observer,
        .monitor = kept == NULL ? NULL : monitor_new(kept, budget),
        .monitored = kept == NULL ? event_set_new(NULL, 0) : formula_events(kept),
        .reduce = reduce && (kept == NULL || !formula_sees_other_events(kept)),
        .budget = budget,
    };
    return model;
}

void observed_free(struct observed_model *model)
{
    g_clear_pointer(&model->cursor, model->machine->operations->close);
    g_clear_pointer(&model->monitor, monitor_free);
    g_free(model->monitored);
    g_free(model);
}

struct observer *observed_observer(const struct observed_model *model)
{
    return model->observer;
}

static size_t machine_bytes(const struct observed_model *model)
{
    return model->machine->words * sizeof(uint64_t);
}

size_t observed_state_bytes(const struct observed_model *model)
{
    return machine_bytes(model) + (observer_view_words(model->observer) + 2) / 2 * sizeof(uint64_t);
}

static uint32_t *monitor_state(const struct observed_model *model, void *state)
{
    return (uint32_t *)((char *)state + machine_bytes(model));
}

uint32_t *observed_view(const struct observed_model *model, void *state)
{
    return monitor_state(model, state) + 1;
}

bool observed_start(struct observed_model *model, void *state)
{
    memset(state, 0, observed_state_bytes(model));
    memcpy(state, model->machine->initial, machine_bytes(model));
    observer_start(model->observer, observed_view(model, state));
    *monitor_state(model, state) = model->monitor == NULL ? 0 : monitor_start(model->monitor);
    return *monitor_state(model, state) < MONITOR_BROKEN;
}

/* False, with `state` spoilt, if the observer or the monitor rules the step out. */
static bool take_step(struct observed_model *model, void *state, const struct steps *steps, uint32_t step)
{
    uint32_t *monitor = monitor_state(model, state);
    memcpy(state, steps->targets + (size_t)step * model->machine->words, machine_bytes(model));
    if (model->monitor != NULL)
        *monitor = monitor_step(model->monitor, *monitor, steps->events[step]);
    return *monitor < MONITOR_BROKEN &&
           observer_step(model->observer, observed_view(model, state), steps->events[step]);
}

/* A local step that is all that its instance can do, while time stands still. Every run has it next for that
 * instance, and it commutes with the others' steps, so nothing is lost by taking it first. */
static bool find_forced_step(struct observed_model *model, const struct steps *steps, uint32_t *found)
{
    for (*found = steps->first[0]; *found < steps->first[1]; ++*found) {
        struct event_facts facts = observer_facts(model->observer, steps->events[*found]);
        bool is_forced = facts.is_local && !event_set_has(model->monitored, steps->events[*found]);
        for (uint32_t other = steps->first[0]; is_forced && other < steps->first[1]; other++)
            is_forced = other == *found ||
                        (steps->events[other] != EVENT_TOCK &&
                         observer_facts(model->observer, steps->events[other]).instance != facts.instance);
        if (is_forced)
            return true;
    }
    return false;
}

static bool take_forced_steps(struct observed_model *model, void *state)
{
    g_autofree void *next = g_memdup2(state, observed_state_bytes(model));
    for (unsigned count = 0; count < MOST_LOCAL_STEPS; count++) {
        struct steps steps;
        uint32_t step = 0;
        if (!model->machine->operations->expand(model->cursor, state, 1, &steps))
            return false;
        if (!find_forced_step(model, &steps, &step) || !take_step(model, next, &steps, step))
            break;
        memcpy(state, next, observed_state_bytes(model));
    }
    return true;
}

bool observed_expand(struct observed_model *model, const void *state, GArray *events, GArray *targets)
{
    size_t bytes = observed_state_bytes(model);
    g_autofree void *target = g_malloc(bytes);
    struct steps steps;
    if (model->cursor == NULL || !model->machine->operations->expand(model->cursor, state, 1, &steps))
        return false;
    g_array_set_size(events, 0);
    g_array_set_size(targets, 0);
    for (uint32_t step = steps.first[0]; step < steps.first[1]; step++)
        if (take_step(model, memcpy(target, state, bytes), &steps, step)) {
            g_array_append_val(events, steps.events[step]);
            g_array_append_vals(targets, target, 1);
        }
    for (guint i = 0; model->reduce && i < targets->len; i++)
        if (!take_forced_steps(model, targets->data + i * bytes))
            return false;
    return budget_is_open(model->budget);
}
