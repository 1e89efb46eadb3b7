#include "languages/slmc/process/machine.h"

#include "languages/interned.h"
#include "languages/slmc/process/canonical.h"
#include "languages/slmc/process/forms.h"
#include "languages/slmc/process/packing.h"
#include "languages/slmc/process/text.h"

struct pi_machines {
    struct pi_space *space;
    struct numbering *states, *events;
    struct pool pool;
    const uint8_t **shown; /* by state: the first guise in which it was met, with its spellings */
    GPtrArray *machines;
};

struct found_step {
    event_id event;
    uint32_t target;
};

/* The steps of one state. */
struct expansion {
    struct pi_machines *machines;
    struct pi_situation source;
    struct machine_cursor *cursor;
    const struct found_step *sought; /* or NULL */
    char *text;                      /* of the step that is sought */
};

struct pi_machines *pi_machines_new(const struct slmc_file *file)
{
    struct budget *budget = file->pool.budget;
    struct pi_machines *machines = g_new(struct pi_machines, 1);
    *machines =
        (struct pi_machines){.space = pi_space_new(file, budget),
                             .states = numbering_new(0, budget),
                             .events = numbering_new(0, budget),
                             .pool = {.budget = budget},
                             .machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free)};
    return machines;
}

void pi_machines_free(struct pi_machines *machines)
{
    if (machines == NULL)
        return;
    pi_space_free(machines->space);
    numbering_free(machines->states);
    numbering_free(machines->events);
    pool_clear(&machines->pool);
    budget_release(machines->shown);
    g_ptr_array_unref(machines->machines);
    g_free(machines);
}

static uint32_t number_state(struct pi_machines *machines, struct pi_situation situation)
{
    struct pi_space *space = machines->space;
    struct pi_situation canonical = situation;
    canonical.state = pi_canonical_order(space, &situation.state, situation.names);
    struct pi_packed key = pi_pack(space, &canonical, false);
    uint32_t count = numbering_count(machines->states);
    if (!budget_reserve(space->pool.budget, &machines->shown, (size_t)count + 1, sizeof *machines->shown))
        return NUMBERING_NONE;
    uint32_t number = numbering_add(machines->states, key.bytes, key.length);
    if (number == count) {
        struct pi_packed shown = pi_pack(space, &situation, true);
        machines->shown[number] = pool_copy(&machines->pool, shown.bytes, shown.length);
    }
    return number;
}

static struct pi_namer *namer_for(struct pi_machines *machines, const struct pi_situation *situation)
{
    struct pi_namer *namer = pi_namer_new(machines->space);
    for (uint32_t i = 0; i < situation->names.count; i++)
        pi_name_text(namer, situation->names.items[i]);
    pi_name_all(namer, &situation->state);
    return namer;
}

/* The names that a step brings in are spelt alike whatever other steps there are. */
static char *describe(const struct expansion *expansion, const struct pi_step *step,
                      char *(*text_of)(struct pi_namer *namer, const struct pi_step *step))
{
    struct pi_namer *namer = namer_for(expansion->machines, &expansion->source);
    char *text = text_of(namer, step);
    pi_namer_free(namer);
    return text;
}

/* Growth is no fault of the file, so it is only a warning, and leaves a count unknown. */
static void refuse_size(struct pi_machines *machines, enum severity severity, struct span span)
{
    diagnostic_hint(diagnostics_add(machines->space->file->diagnostics, severity, span,
                                    "the system grows beyond %d threads here", SLMC_MAXIMUM_THREADS),
                    "it may have no end of states; `check` can still decide what a finite part shows");
}

static bool add_step(void *context, const struct pi_step *step)
{
    struct expansion *expansion = context;
    struct pi_machines *machines = expansion->machines;
    if (step->is_too_large) {
        refuse_size(machines, SEVERITY_WARNING, step->actor->form->part->span);
        return false;
    }
    struct pi_situation target = {expansion->source.tag, expansion->source.names, step->target};
    struct found_step found = {EVENT_TAU, number_state(machines, target)};
    if (step->receiver == NULL && (step->prefix == PI_OUTPUT || step->prefix == PI_INPUT)) {
        g_autofree char *text = describe(expansion, step, pi_action_text);
        uint32_t number = numbering_add(machines->events, text, strlen(text) + 1);
        if (number == NUMBERING_NONE)
            return false;
        found.event = EVENT_FIRST_DECLARED + number;
    }
    if (found.target == NUMBERING_NONE)
        return false;
    if (expansion->sought != NULL) {
        if (found.event == expansion->sought->event && found.target == expansion->sought->target)
            expansion->text = describe(expansion, step, pi_step_text);
        return expansion->text == NULL;
    }
    return interned_add_step(expansion->cursor, found.event, found.target);
}

static bool find_steps(struct expansion *expansion, uint64_t state)
{
    struct pi_space *space = expansion->machines->space;
    struct pool_mark mark = space->pool.top;
    expansion->source = pi_unpack(space, expansion->machines->shown[state], true);
    struct pi_step_filter filter = {.label = {.internal = true, .outputs = true, .inputs = true},
                                    .known = expansion->source.names};
    bool finished = pi_each_step(space, &expansion->source.state, &filter, add_step, expansion);
    space->pool.top = mark;
    return finished;
}

static bool expand(void *context, uint32_t state, struct machine_cursor *cursor)
{
    return find_steps(&(struct expansion){.machines = context, .cursor = cursor}, state);
}

struct machine *pi_machine(struct pi_machines *machines, const struct pi_instance *process)
{
    struct pi_space *space = machines->space;
    struct pool_mark mark = space->pool.top;
    struct pi_situation start = {.tag = machines->machines->len};
    if (!pi_start(space, process, &start.state)) {
        refuse_size(machines, SEVERITY_ERROR, process->definition->span);
        return NULL;
    }
    start.names = pi_names_of(space, &start.state, false, (struct pi_names){0});
    uint32_t initial = number_state(machines, start);
    space->pool.top = mark;
    if (initial == NUMBERING_NONE)
        return NULL;
    struct machine *machine = interned_machine_new(initial, expand, machines, machines->pool.budget);
    g_ptr_array_add(machines->machines, machine);
    return machine;
}

char *pi_machines_event_text(struct pi_machines *machines, event_id event)
{
    return g_strdup(event == EVENT_TAU ? "tau"
                                       : numbering_key(machines->events, event - EVENT_FIRST_DECLARED, NULL));
}

char *pi_machines_state_text(struct pi_machines *machines, uint64_t state)
{
    struct pool_mark mark = machines->space->pool.top;
    struct pi_situation situation = pi_unpack(machines->space, machines->shown[state], true);
    struct pi_namer *namer = namer_for(machines, &situation);
    char *text = pi_state_text(namer, &situation.state, SLMC_MAXIMUM_THREADS);
    pi_namer_free(namer);
    machines->space->pool.top = mark;
    return text;
}

static pi_name name_in(const struct slmc_file *file, struct pi_namer *namer, pi_name name)
{
    uint32_t spelling = pi_spelling(name);
    bool is_global =
        !(name & PI_PRIVATE) && g_str_equal(pi_name_text(namer, name), slmc_word(file, spelling));
    return pi_name_of(spelling, is_global ? spelling : file->words->len + pi_index(name)) |
           (name & PI_PRIVATE);
}

struct pi_state pi_machines_state_in(struct pi_machines *machines, uint64_t state, struct pi_space *space)
{
    struct pool_mark mark = machines->space->pool.top;
    struct pi_situation situation = pi_unpack(machines->space, machines->shown[state], true);
    struct pi_namer *namer = namer_for(machines, &situation);
    struct pi_state copy = {POOL_TAKE(&space->pool, const struct pi_thread *, situation.state.count),
                            situation.state.count, space->file->words->len + situation.state.next_index};
    for (uint32_t i = 0; i < copy.count; i++) {
        const struct pi_thread *thread = situation.state.threads[i];
        const struct pi_form *form = thread->form;
        for (uint32_t k = 0; k < form->variables.count; k++)
            space->values[form->variables.items[k]->number] =
                name_in(space->file, namer, thread->names[form->places[k]]);
        copy.threads[i] = pi_thread_new(space, form->part);
    }
    pi_namer_free(namer);
    machines->space->pool.top = mark;
    return copy;
}

char *pi_machines_step_text(struct pi_machines *machines, uint64_t source, event_id event, uint64_t target)
{
    struct expansion expansion = {.machines = machines, .sought = &(struct found_step){event, target}};
    find_steps(&expansion, source);
    return expansion.text != NULL ? expansion.text : pi_machines_event_text(machines, event);
}

/* What the thread can do with its name at `place` right now: "!", "?", both or neither. */
static const char *offers_on(const struct pi_thread *thread, uint32_t place)
{
    static const char *const marks[] = {"", "!", "?", "!?"};
    const struct pi_part *part = thread->form->part;
    unsigned found = 0;
    for (uint32_t i = 0; i < part->branch_count; i++)
        if (part->branches[i].channel != NULL && thread->form->channels[i] == place)
            found |= part->branches[i].prefix == PI_OUTPUT ? 1 : 2;
    return marks[found];
}

void pi_machines_draw(struct pi_machines *machines, uint64_t state, const struct state_picture *picture)
{
    struct pi_space *space = machines->space;
    struct pool_mark mark = space->pool.top;
    struct pi_situation situation = pi_unpack(space, machines->shown[state], true);
    struct pi_namer *namer = namer_for(machines, &situation);
    uint32_t *nodes = POOL_TAKE(&space->pool, uint32_t, situation.state.next_index), count = 0;
    for (int private = 0; private <= 1; private ++) {
        struct pi_names names = pi_names_of(space, &situation.state, private, (struct pi_names){0});
        for (uint32_t i = 0; i < names.count; i++) {
            g_autofree char *label =
                g_strconcat(private ? "new " : "", pi_name_text(namer, names.items[i]), NULL);
            picture->node(picture->context, label, true);
            nodes[pi_index(names.items[i])] = count++;
        }
    }
    for (uint32_t i = 0; i < situation.state.count; i++, count++) {
        const struct pi_thread *thread = situation.state.threads[i];
        g_autofree char *label = pi_thread_text(namer, thread);
        picture->node(picture->context, label, false);
        for (uint32_t k = 0; k < thread->form->arity; k++)
            picture->edge(picture->context, count, nodes[pi_index(thread->names[k])], offers_on(thread, k));
    }
    pi_namer_free(namer);
    space->pool.top = mark;
}
