#include "fcva/languages/events.h"

#include <pthread.h>

GPtrArray *language_actions(struct language_model *model, event_id event)
{
    GPtrArray *actions = g_ptr_array_new_with_free_func(g_free);
    if (event == EVENT_TAU)
        return actions;
    char *text = model->operations->event_text(model, event);
    if (text[0] == '{') {
        text[strlen(text) - 1] = '\0';
        g_ptr_array_extend_and_steal(actions, label_split(text + 1, ','));
        g_free(text);
    } else {
        g_ptr_array_add(actions, text);
    }
    return actions;
}

struct renamed_machine {
    struct machine base, *inner;
    struct language_model *model;
    struct alphabet *alphabet;
    pthread_mutex_t lock; /* guards the model and the alphabet */
};

struct renamed_cursor {
    struct renamed_machine *machine;
    struct machine_cursor *inner;
    GArray *known; /* for each of the model's events, the alphabet's plus one; or 0 */
    GArray *events;
};

static event_id rename_event(struct renamed_machine *machine, event_id event)
{
    pthread_mutex_lock(&machine->lock);
    g_autoptr(GPtrArray) actions = language_actions(machine->model, event);
    for (guint i = actions->len; i-- > 0;)
        if (g_strcmp0(actions->pdata[i], machine->model->optional_mark) == 0)
            g_ptr_array_remove_index(actions, i);
    g_autofree char *label = label_join(actions);
    /* A label that happens to be called so is visible all the same. */
    event_id renamed =
        alphabet_event(machine->alphabet, actions->len > 0 && g_str_equal(label, "tau") ? "tau()" : label);
    pthread_mutex_unlock(&machine->lock);
    return renamed;
}

static struct machine_cursor *open_cursor(struct machine *base)
{
    struct renamed_machine *machine = (struct renamed_machine *)base;
    struct renamed_cursor *cursor = g_new(struct renamed_cursor, 1);
    *cursor = (struct renamed_cursor){machine, machine->inner->operations->open(machine->inner),
                                      g_array_new(FALSE, TRUE, sizeof(event_id)),
                                      g_array_sized_new(FALSE, FALSE, sizeof(event_id), 1)};
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct renamed_cursor *cursor = (struct renamed_cursor *)opaque;
    if (!cursor->machine->inner->operations->expand(cursor->inner, states, count, steps))
        return false;
    g_array_set_size(cursor->events, steps->first[count]);
    for (size_t i = 0; i < steps->first[count]; i++) {
        if (steps->events[i] >= cursor->known->len)
            g_array_set_size(cursor->known, steps->events[i] + 1);
        event_id *known = &g_array_index(cursor->known, event_id, steps->events[i]);
        if (*known == 0)
            *known = rename_event(cursor->machine, steps->events[i]) + 1;
        g_array_index(cursor->events, event_id, i) = *known - 1;
    }
    steps->events = (const event_id *)cursor->events->data;
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct renamed_cursor *cursor = (struct renamed_cursor *)opaque;
    cursor->machine->inner->operations->close(cursor->inner);
    g_array_unref(cursor->known);
    g_array_unref(cursor->events);
    g_free(cursor);
}

static void free_machine(struct machine *machine)
{
    g_free(machine);
}

struct machine *language_machine_over(struct language_model *model, struct machine *machine,
                                      struct alphabet *alphabet)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    struct renamed_machine *renamed = g_new(struct renamed_machine, 1);
    *renamed = (struct renamed_machine){*machine, machine, model, alphabet, PTHREAD_MUTEX_INITIALIZER};
    renamed->base.operations = &operations;
    renamed->base.on_demand = true;
    return &renamed->base;
}
