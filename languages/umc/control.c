#include "languages/umc/control.h"

static const struct umc_state *child_to_enter(const struct umc_state *state, const GPtrArray *targets)
{
    for (guint i = 0; targets != NULL && i < targets->len; i++)
        for (const struct umc_state *inner = targets->pdata[i]; inner != NULL; inner = inner->parent)
            if (inner->parent == state)
                return inner;
    return state->initial;
}

/* Adds the simple states to the heap's draft. */
static void enter(struct umc_heap *heap, const struct umc_state *state, const GPtrArray *targets)
{
    if (state->children->len == 0)
        umc_draft_add(heap, umc_integer(state->number));
    else if (!state->has_regions)
        enter(heap, child_to_enter(state, targets), targets);
    else
        for (guint i = 0; i < state->children->len; i++)
            enter(heap, state->children->pdata[i], targets);
}

umc_value umc_initial_control(struct umc_heap *heap, const struct umc_class *class)
{
    enter(heap, class->states->pdata[0], NULL);
    return umc_draft_finish(heap);
}

/* How many of the active simple states have a number below this one. */
static size_t count_before(const struct umc_heap *heap, umc_value control, uint32_t number)
{
    const umc_value *simple = umc_items(heap, control);
    size_t low = 0, high = umc_length(heap, control);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (simple[middle] < umc_integer(number))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

umc_value umc_control_after(struct umc_heap *heap, umc_value control, const struct umc_transition *transition)
{
    umc_draft_add_part(heap, control, 0, count_before(heap, control, transition->owner->number));
    enter(heap, transition->owner, transition->targets);
    umc_draft_add_part(heap, control, count_before(heap, control, transition->owner->end), SIZE_MAX);
    return umc_draft_finish(heap);
}

/* Lists the state and those around it, as far as they are not around `previous` too. */
static void list_downwards(const struct umc_state *state, const struct umc_state *previous, GPtrArray *states)
{
    if (state == NULL || (previous != NULL && umc_state_contains(state, previous)))
        return;
    list_downwards(state->parent, previous, states);
    g_ptr_array_add(states, (void *)state);
}

void umc_list_active(const struct umc_heap *heap, const struct umc_class *class, umc_value control,
                     GPtrArray *states)
{
    g_ptr_array_set_size(states, 0);
    const struct umc_state *previous = NULL;
    for (size_t i = 0, count = umc_length(heap, control); i < count; i++) {
        const struct umc_state *simple = class->states->pdata[umc_integer_of(umc_item(heap, control, i))];
        list_downwards(simple, previous, states);
        previous = simple;
    }
}

/* A composite state is complete if each active simple state within it is final, or is a whole region. */
static bool completes(const struct umc_state *simple, const struct umc_state *source)
{
    return simple == source || simple->parent->has_regions || g_str_equal(simple->name, "final");
}

bool umc_sources_allow(const struct umc_heap *heap, const struct umc_class *class, umc_value control,
                       const struct umc_transition *transition)
{
    for (guint i = 0; i < transition->sources->len; i++) {
        const struct umc_state *source = transition->sources->pdata[i];
        size_t first = count_before(heap, control, source->number),
               end = count_before(heap, control, source->end);
        if (first == end)
            return false;
        for (size_t k = first; k < end && transition->trigger == UMC_NONE; k++)
            if (!completes(class->states->pdata[umc_integer_of(umc_item(heap, control, k))], source))
                return false;
    }
    return true;
}
