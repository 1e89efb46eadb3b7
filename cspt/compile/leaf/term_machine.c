#include "cspt/compile/leaf/term_machine.h"

#include "cspt/compile/leaf/term_steps.h"

/* Terms are aligned, so an odd word is free to hold a fault. */
union term_state {
    uint64_t word;
    const struct process *term;
};

struct term_machine {
    struct origin origin;
    struct script *script;
    struct faults *faults;
    struct diagnostics *errors;
    struct ranges *wanted;
    size_t widest, operators;
    uint64_t initial;
    GArray *term_steps;
    struct step_buffer buffer;
};

static uint64_t fault_state(event_id fault)
{
    return (uint64_t)fault << 1 | 1;
}

/* The script may have a budget of its own, whose end must show in ours. */
static bool give_up(struct term_machine *machine)
{
    if (budget_is_open(machine->buffer.budget))
        budget_end(machine->buffer.budget, BUDGET_OUT_OF_MEMORY);
    return false;
}

static bool find_state(struct term_machine *machine, const struct process *term, uint64_t *word)
{
    event_id fault = faults_find(machine->faults, term);
    if (fault == EVENT_TAU) {
        union term_state state = {0};
        state.term = process_unfold(machine->script, term, machine->errors);
        *word = state.word;
        if (state.term != NULL)
            return true;
        if (diagnostics_error_count(machine->errors) == 0)
            return give_up(machine);
        fault = faults_add(machine->faults, term, machine->errors);
    }
    *word = fault_state(fault);
    return true;
}

static bool add_too_deep(struct term_machine *machine, const struct process *term)
{
    diagnostic_hint(diagnostics_error(machine->errors, NO_SPAN, "a process is nested too deeply"),
                    "look for a recursion that adds an operator on every turn");
    event_id fault = faults_add(machine->faults, term, machine->errors);
    uint64_t target = fault_state(fault);
    g_array_set_size(machine->term_steps, 0);
    return step_buffer_add(&machine->buffer, fault, &target);
}

static bool add_steps(struct term_machine *machine, uint64_t word)
{
    g_array_set_size(machine->term_steps, 0);
    if (word % 2 == 1)
        return step_buffer_add(&machine->buffer, word >> 1, &word);
    const struct process *term = (union term_state){word}.term;
    switch (term_steps(machine->script, term, machine->wanted, machine->widest, machine->term_steps,
                       &machine->operators)) {
    case TERM_TOO_WIDE:
        return false;
    case TERM_TOO_DEEP:
        return add_too_deep(machine, term);
    case TERM_OUT_OF_BUDGET:
        return give_up(machine);
    case TERM_STEPPED:
        break;
    }
    for (size_t i = 0; i < machine->term_steps->len; i++) {
        const struct term_step *step = &g_array_index(machine->term_steps, struct term_step, i);
        union term_state target = {0};
        target.term = step->target;
        process_prefetch(step->target);
        if (!step_buffer_add(&machine->buffer, step->event, &target.word))
            return false;
    }
    return true;
}

static bool expand(struct machine_cursor *cursor, const uint64_t *states, size_t count, struct steps *steps)
{
    struct term_machine *machine = (struct term_machine *)cursor;
    bool ok = step_buffer_start(&machine->buffer, count);
    script_lock(machine->script);
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_steps(machine, states[i]);
        machine->buffer.first[i + 1] = machine->buffer.count;
    }
    script_unlock(machine->script);
    *steps = step_buffer_steps(&machine->buffer);
    return ok;
}

static bool settle(struct origin *origin, uint64_t *target)
{
    struct term_machine *machine = (struct term_machine *)origin;
    if (*target % 2 == 1)
        return true;
    const struct process *term = (union term_state){*target}.term;
    script_lock(machine->script);
    union term_state known = {0};
    known.term = process_known_state(term);
    *target = known.word;
    bool found = known.term != NULL || find_state(machine, term, target);
    script_unlock(machine->script);
    return found;
}

static bool find_cause(struct term_machine *machine, const uint64_t *states, event_id *cause)
{
    struct steps steps;
    if (!expand((struct machine_cursor *)machine, states, 1, &steps))
        return false;
    for (size_t i = 0; i < machine->term_steps->len; i++) {
        uint64_t target = steps.targets[i];
        if (steps.events[i] != EVENT_TAU)
            continue;
        if (!settle(&machine->origin, &target))
            return false;
        if (target == states[1]) {
            *cause = g_array_index(machine->term_steps, struct term_step, i).cause;
            break;
        }
    }
    return true;
}

static bool concretise(struct origin *origin, const struct path *path, struct concrete_run *concrete)
{
    struct term_machine *machine = (struct term_machine *)origin;
    machine->widest = SIZE_MAX;
    concrete_run_end_segment(concrete);
    for (size_t i = 0; i < path->length; i++) {
        struct concrete_step step = {.step = {path->events[i], path->events[i]}};
        if (path->events[i] == EVENT_TAU && !find_cause(machine, path->states + i, &step.step.cause))
            return false;
        if (path->states[i + 1] % 2 == 0) {
            step.source = (union term_state){path->states[i]}.term;
            step.target = (union term_state){path->states[i + 1]}.term;
        }
        concrete_run_add(concrete, (struct segment){&step, 1});
        concrete_run_end_segment(concrete);
    }
    return true;
}

static struct machine_cursor *open_cursor(struct machine *machine)
{
    return (struct machine_cursor *)machine;
}

static void close_cursor(struct machine_cursor *cursor G_GNUC_UNUSED)
{
}

static void free_machine(struct machine *opaque)
{
    struct term_machine *machine = (struct term_machine *)opaque;
    diagnostics_free(machine->errors);
    g_free(machine->wanted);
    g_array_unref(machine->term_steps);
    step_buffer_clear(&machine->buffer);
    g_free(machine);
}

static const struct machine_operations operations = {.open = open_cursor,
                                                     .expand = expand,
                                                     .close = close_cursor,
                                                     .explain = origin_explain,
                                                     .free = free_machine};

struct origin *term_machine_new(struct script *script, const struct process *term, struct faults *faults,
                                struct budget *budget)
{
    struct term_machine *machine = g_new(struct term_machine, 1);
    *machine = (struct term_machine){
        .origin =
            {.machine = {.operations = &operations, .words = 1, .bits = 64, .initial = &machine->initial},
             .concretise = concretise,
             .settle = settle},
        .script = script,
        .faults = faults,
        .errors = diagnostics_new(),
        .wanted = ranges_between(0, RANGES_END),
        .widest = SIZE_MAX,
        .term_steps = g_array_new(FALSE, FALSE, sizeof(struct term_step)),
        .buffer = {.budget = budget, .words = 1},
    };
    if (find_state(machine, term, &machine->initial))
        return &machine->origin;
    origin_free(&machine->origin);
    return NULL;
}

size_t term_machine_operators(const struct origin *origin)
{
    return origin->machine.operations == &operations ? ((const struct term_machine *)origin)->operators : 0;
}

void term_machine_focus(struct origin *origin, const struct ranges *wanted, size_t widest)
{
    if (origin->machine.operations != &operations)
        return;
    struct term_machine *machine = (struct term_machine *)origin;
    g_free(machine->wanted);
    machine->wanted = ranges_copy(wanted);
    machine->widest = widest;
}
