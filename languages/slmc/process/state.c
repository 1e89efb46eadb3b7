#include "languages/slmc/process/state.h"

#include "languages/slmc/process/forms.h"

enum { WORK_BETWEEN_POLLS = 4096 };

struct pi_space *pi_space_new(const struct slmc_file *file, struct budget *budget)
{
    struct pi_space *space = g_new(struct pi_space, 1);
    *space = (struct pi_space){.file = file,
                               .pool = {.budget = budget},
                               .values = g_new0(pi_name, file->variable_count),
                               .forms = pi_forms_new(file, budget)};
    return space;
}

void pi_space_free(struct pi_space *space)
{
    pool_clear(&space->pool);
    pi_forms_free(space->forms);
    g_free(space->values);
    g_free(space->marks);
    g_free(space);
}

bool pi_space_goes_on(struct pi_space *space, uint32_t work)
{
    space->work += work;
    if (space->work >= space->next_poll) {
        space->next_poll = space->work + WORK_BETWEEN_POLLS;
        space->has_stopped |= !budget_is_open(space->pool.budget);
    }
    return !space->has_stopped;
}

uint32_t *pi_space_marks(struct pi_space *space, const struct pi_state *state)
{
    if (state->next_index >= space->mark_count) {
        g_free(space->marks);
        space->mark_count = 2 * state->next_index + 1;
        space->marks = g_new0(uint32_t, space->mark_count);
    }
    return space->marks;
}

uint32_t pi_threads_of(const struct pi_process *process)
{
    uint32_t threads = 0;
    for (uint32_t i = 0; i < process->count && threads <= SLMC_MAXIMUM_THREADS; i++)
        threads += process->parts[i]->is_call ? process->parts[i]->callee->threads : 1;
    return threads;
}

void pi_load(struct pi_space *space, const struct pi_thread *thread)
{
    const struct pi_form *form = thread->form;
    for (uint32_t i = 0; i < form->variables.count; i++)
        space->values[form->variables.items[i]->number] = thread->names[form->places[i]];
}

static void exchange(pi_name *values, struct pi_variables variables, pi_name *names)
{
    for (uint32_t i = 0; i < variables.count; i++) {
        pi_name held = values[variables.items[i]->number];
        values[variables.items[i]->number] = names[i];
        names[i] = held;
    }
}

/* A call may bind the very variables of its caller, as in P(x) = a!().(P(b) | x!()). So every binding is
 * undone afterwards. */
static void unfold_bound(struct pi_space *space, const struct pi_part *call, struct pi_state *state)
{
    pi_name *names = POOL_TAKE(&space->pool, pi_name, call->arguments.count);
    for (uint32_t i = 0; i < call->arguments.count; i++)
        names[i] = space->values[call->arguments.items[i]->number];
    exchange(space->values, call->callee->parameters, names);
    pi_unfold(space, &call->callee->body, state);
    exchange(space->values, call->callee->parameters, names);
}

void pi_unfold(struct pi_space *space, const struct pi_process *process, struct pi_state *state)
{
    pi_name *names = POOL_TAKE(&space->pool, pi_name, process->private.count);
    for (uint32_t i = 0; i < process->private.count; i++)
        names[i] = pi_name_of(process->private.items[i]->spelling, state->next_index++) | PI_PRIVATE;
    exchange(space->values, process->private, names);
    for (uint32_t i = 0; i < process->count; i++) {
        const struct pi_part *part = process->parts[i];
        if (!part->is_call)
            state->threads[state->count++] = pi_thread_new(space, part);
        else if (part->callee->threads > 0)
            unfold_bound(space, part, state);
    }
    exchange(space->values, process->private, names);
}

bool pi_start(struct pi_space *space, const struct pi_instance *process, struct pi_state *state)
{
    const struct pi_definition *definition = process->definition;
    if (definition->threads > SLMC_MAXIMUM_THREADS)
        return false;
    for (uint32_t i = 0; i < definition->globals.count; i++) {
        const struct pi_variable *global = definition->globals.items[i];
        space->values[global->number] = pi_name_of(global->spelling, global->spelling);
    }
    for (uint32_t i = 0; i < definition->parameters.count; i++)
        space->values[definition->parameters.items[i]->number] =
            pi_name_of(process->arguments.items[i], process->arguments.items[i]);
    *state = (struct pi_state){POOL_TAKE(&space->pool, const struct pi_thread *, definition->threads), 0,
                               space->file->words->len};
    pi_unfold(space, &definition->body, state);
    return true;
}

bool pi_same_thread(const struct pi_thread *first, const struct pi_thread *second)
{
    return first->form->shape == second->form->shape &&
           memcmp(first->names, second->names, first->form->arity * sizeof(pi_name)) == 0;
}

static bool thread_has(const struct pi_thread *thread, pi_name name)
{
    for (uint32_t i = 0; i < thread->form->arity; i++)
        if (thread->names[i] == name)
            return true;
    return false;
}

bool pi_occurs(const struct pi_state *state, pi_name name)
{
    for (uint32_t i = 0; i < state->count; i++)
        if (thread_has(state->threads[i], name))
            return true;
    return false;
}

static void add_unmarked(struct pi_names *names, uint32_t *marks, const pi_name *items, uint32_t count,
                         bool private)
{
    for (uint32_t i = 0; i < count; i++)
        if ((items[i] & PI_PRIVATE) == private && marks[pi_index(items[i])] == 0) {
            marks[pi_index(items[i])] = 1;
            names->items[names->count++] = items[i];
        }
}

struct pi_names pi_names_of(struct pi_space *space, const struct pi_state *state, bool private,
                            struct pi_names others)
{
    size_t room = others.count;
    for (uint32_t i = 0; i < state->count; i++)
        room += state->threads[i]->form->arity;
    struct pi_names names = {POOL_TAKE(&space->pool, pi_name, room), 0};
    uint32_t *marks = pi_space_marks(space, state);
    for (uint32_t i = 0; i < state->count; i++)
        add_unmarked(&names, marks, state->threads[i]->names, state->threads[i]->form->arity, private);
    add_unmarked(&names, marks, others.items, others.count, private);
    for (uint32_t i = 0; i < names.count; i++)
        marks[pi_index(names.items[i])] = 0;
    return names;
}

static struct pi_thread *copy_thread(struct pi_space *space, const struct pi_thread *thread)
{
    return pool_copy(&space->pool, thread, sizeof *thread + thread->form->arity * sizeof(pi_name));
}

struct pi_state pi_rename(struct pi_space *space, const struct pi_state *state, pi_name from, pi_name to)
{
    struct pi_state renamed = *state;
    renamed.threads = pool_copy(&space->pool, state->threads, state->count * sizeof *state->threads);
    for (uint32_t i = 0; i < state->count; i++) {
        if (!thread_has(state->threads[i], from))
            continue;
        struct pi_thread *thread = copy_thread(space, state->threads[i]);
        for (uint32_t k = 0; k < thread->form->arity; k++)
            if (thread->names[k] == from)
                thread->names[k] = to;
        renamed.threads[i] = thread;
    }
    return renamed;
}

struct pi_state pi_open(struct pi_space *space, const struct pi_state *state)
{
    struct pi_state opened = *state;
    opened.threads = POOL_TAKE(&space->pool, const struct pi_thread *, state->count);
    for (uint32_t i = 0; i < state->count; i++) {
        struct pi_thread *thread = copy_thread(space, state->threads[i]);
        for (uint32_t k = 0; k < thread->form->arity; k++)
            thread->names[k] &= ~(pi_name)PI_PRIVATE;
        opened.threads[i] = thread;
    }
    return opened;
}
