#include "languages/umc/text.h"

static void write_message(struct umc_store *store, umc_value message, GString *out)
{
    const struct umc_event *event =
        umc_event_at(store->system, umc_integer_of(umc_item(&store->heap, message, UMC_MESSAGE_EVENT)));
    g_string_append(out, event->name);
    for (uint32_t i = 0; i < event->arity; i++) {
        g_string_append_c(out, i == 0 ? '(' : ',');
        datum_write(umc_datum(store->system, &store->heap,
                              umc_item(&store->heap, message, UMC_MESSAGE_ARGUMENTS + i)),
                    out);
    }
    g_string_append(out, event->arity > 0 ? ")" : "");
}

/* With the states around it, for as long as its name alone could mean another. */
static void write_state(const struct umc_class *class, const struct umc_state *state, GString *out)
{
    const GPtrArray *namesakes = g_hash_table_lookup(class->states_by_name, state->name);
    if (namesakes->len > 1 && state->parent != NULL && state->parent->parent != NULL) {
        write_state(class, state->parent, out);
        g_string_append_c(out, '.');
    }
    g_string_append(out, state->name);
}

static void write_ends(const struct umc_class *class, const GPtrArray *ends, GString *out)
{
    for (guint i = 0; i < ends->len; i++) {
        g_string_append(out, i > 0 ? ", " : ends->len > 1 ? "(" : "");
        write_state(class, ends->pdata[i], out);
    }
    g_string_append(out, ends->len > 1 ? ")" : "");
}

static void write_transition(const struct umc_class *class, const struct umc_transition *transition,
                             GString *out)
{
    write_ends(class, transition->sources, out);
    g_string_append(out, " -> ");
    write_ends(class, transition->targets, out);
    if (transition->label != NULL)
        g_string_append_printf(out, " (%s)", transition->label);
    else
        g_string_append_printf(out, " (line %u)", span_position(transition->span).line);
}

static void write_object(struct umc_store *store, const struct umc_object *object, GString *out)
{
    const struct umc_class *class = object->class;
    const struct umc_heap *heap = &store->heap;
    const umc_value *cells = store->cells + object->first_cell;
    g_string_append(out, object->name);
    for (size_t i = 0; i < umc_length(heap, cells[UMC_CELL_CONTROL]); i++) {
        g_string_append(out, i == 0 ? " in " : ", ");
        write_state(class, class->states->pdata[umc_integer_of(umc_item(heap, cells[UMC_CELL_CONTROL], i))],
                    out);
    }
    if (cells[UMC_CELL_SUSPENSION] != UMC_ZERO) {
        uint32_t place = umc_integer_of(umc_item(heap, cells[UMC_CELL_SUSPENSION], UMC_SUSPENSION_PLACE));
        const struct umc_instruction *call = umc_code_at(store->system, place - 1);
        g_string_append_printf(out, "; waits for the answer to %s (line %u)",
                               umc_event_at(store->system, call->operand)->name,
                               span_position(call->span).line);
    }
    const char *separator = "; ";
    for (uint32_t cell = UMC_FIRST_ATTRIBUTE; cell < umc_cell_count(class); cell++) {
        if (!umc_attribute_at(class, cell)->is_assigned)
            continue;
        g_string_append_printf(out, "%s%s = ", separator, umc_attribute_at(class, cell)->name);
        datum_write(umc_datum(store->system, heap, cells[cell]), out);
        separator = ", ";
    }
    for (size_t i = 0; i < umc_length(heap, cells[UMC_CELL_QUEUE]); i++) {
        g_string_append(out, i == 0 ? "; queue: " : ", ");
        write_message(store, umc_item(heap, cells[UMC_CELL_QUEUE], i), out);
    }
}

char *umc_state_text(struct umc_store *store, const uint64_t *state)
{
    GString *out = g_string_new(NULL);
    umc_load_state(store, state);
    for (uint32_t i = 0; i < store->active_count; i++) {
        g_string_append(out, i == 0 ? "" : "\n");
        write_object(store, umc_object_at(store->system, store->active[i]), out);
    }
    return g_string_free(out, FALSE);
}

/* The search keeps no record of who moved, so the step is found again among those of the source. */
struct seeker {
    struct umc_store *store;
    event_id event;
    const umc_value *target; /* the cells of all objects */
    uint32_t object;
    int64_t priority; /* of the object in `text` */
    GString *text;
};

static bool leads_to_target(const struct seeker *seeker, const struct umc_step *step)
{
    struct umc_store *store = seeker->store;
    for (uint32_t i = 0; i < store->active_count; i++) {
        uint32_t number = store->active[i];
        const struct umc_object *object = umc_object_at(store->system, number);
        const umc_value *cells = number == seeker->object ? step->cells : store->cells + object->first_cell;
        for (uint32_t cell = 0; cell < umc_cell_count(object->class); cell++) {
            umc_value value = cell != UMC_CELL_QUEUE ? cells[cell]
                                                     : umc_deliver(&store->heap, cells[cell],
                                                                   umc_delivery(&store->heap, step, number));
            if (value != seeker->target[object->first_cell + cell])
                return false;
        }
    }
    return true;
}

static void write_step(struct umc_store *store, const struct umc_object *object, const struct umc_step *step,
                       GString *out)
{
    g_string_assign(out, object->name);
    if (step->taken != UMC_ZERO) {
        g_string_append(out, step->fired_count == 0 ? " loses " : " takes ");
        write_message(store, step->taken, out);
    }
    for (size_t i = 0; i < step->fired_count; i++) {
        g_string_append(out, i == 0 ? ": " : ", ");
        write_transition(object->class, step->fired[i], out);
    }
    for (size_t i = 0; i < step->send_count; i++) {
        g_string_append_printf(out, "%s%s.", i == 0 ? ", sends " : ", ",
                               umc_object_at(store->system, step->sends[i].target)->name);
        write_message(store, step->sends[i].message, out);
    }
    g_string_append(out, step->is_cancelled                             ? ", which fails"
                         : step->cells[UMC_CELL_SUSPENSION] != UMC_ZERO ? " and waits"
                                                                        : "");
}

static void try_step(const struct umc_step *step, void *context)
{
    struct seeker *seeker = context;
    const struct umc_object *object = umc_object_at(seeker->store->system, seeker->object);
    int64_t priority = umc_priority(object->class, seeker->store->cells + object->first_cell);
    if (step->event == seeker->event && priority > seeker->priority && leads_to_target(seeker, step)) {
        write_step(seeker->store, object, step, seeker->text);
        seeker->priority = priority;
    }
}

char *umc_step_text(struct umc_store *store, const uint64_t *source, event_id event, const uint64_t *target)
{
    umc_load_state(store, target);
    g_autofree umc_value *after = g_memdup2(store->cells, store->system->cell_count * sizeof *after);
    struct seeker seeker = {store, event, after, .priority = INT64_MIN, .text = g_string_new(NULL)};
    umc_load_state(store, source);
    for (uint32_t i = 0; i < store->active_count; i++) {
        seeker.object = store->active[i];
        umc_stepper_turn_to(&store->stepper, seeker.object,
                            store->cells + umc_object_at(store->system, seeker.object)->first_cell, try_step,
                            &seeker);
        umc_visit_steps(&store->stepper);
    }
    g_autofree char *labels = labels_event_text(store->system->labels, event);
    if (event != EVENT_TAU)
        g_string_append_printf(seeker.text, "  => %s", labels);
    return g_string_free(seeker.text, FALSE);
}
