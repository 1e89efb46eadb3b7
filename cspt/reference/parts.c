/* The sequential parts of a state, for showing to people. */
#include "cspt/base/thread.h"
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"

static void clear_part(void *data)
{
    struct reference_part *part = data;
    g_free(part->name);
    g_free(part->state);
    g_free(part->markers);
}

static bool has_parallel(const struct process *state)
{
    if (state->kind <= PROCESS_MENU || state->kind == PROCESS_LAZY || thread_stack_is_low())
        return false;
    for (size_t i = 0;
         state->kind != PROCESS_PARALLEL && i < (state->kind >= PROCESS_SEQUENCE ? 1 : state->count); i++)
        if (has_parallel(state->operands[i]))
            return true;
    return state->kind == PROCESS_PARALLEL;
}

static void add_part(struct script *script, GArray *parts, const struct process *state, const char *name)
{
    const struct process *leading = state;
    while (leading->kind > PROCESS_MENU && leading->kind != PROCESS_LAZY)
        leading = leading->operands[0];
    struct process_description description = process_describe(script, leading);
    struct reference_part part = {state, g_strdup(name != NULL ? name : ""), description.state,
                                  description.markers, description.place};
    g_array_append_val(parts, part);
}

/* Within a component, every part has the component's name. */
static void add_parts(struct script *script, GArray *parts, const struct process *state, const char *name,
                      bool in_component)
{
    if (state->kind > PROCESS_MENU && state->kind != PROCESS_LAZY && state->details->component != NULL) {
        name = state->details->component;
        in_component = true;
    }
    if (state->kind >= PROCESS_HIDE && state->kind != PROCESS_LAZY && !thread_stack_is_low()) {
        add_parts(script, parts, state->operands[0], name, in_component);
        return;
    }
    if (!has_parallel(state)) {
        add_part(script, parts, state, name);
        return;
    }
    for (size_t i = 0; i < (state->kind >= PROCESS_SEQUENCE ? 1 : state->count); i++) {
        g_autofree char *own =
            state->kind == PROCESS_PARALLEL && !in_component ? process_operand_name(script, state, i) : NULL;
        add_parts(script, parts, state->operands[i], own != NULL ? own : name, in_component);
    }
}

GArray *reference_parts(struct script *script, const struct process *process)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct reference_part));
    g_array_set_clear_func(parts, clear_part);
    const struct process *state = process_unfold(script, process, NULL);
    add_parts(script, parts, state != NULL ? state : process, NULL, false);
    return parts;
}
