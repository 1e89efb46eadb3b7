#include "refine/compose/element.h"

#include "refine/compose/sharing.h"

enum { COMPONENT_FORESIGHT = 128 };

/* A part, and what it was asked for with. */
struct made_part {
    struct part *part;
    struct event_set *marked;
};

static void free_made_part(void *data)
{
    struct made_part *made = data;
    part_free(made->part);
    g_free(made->marked);
    g_free(made);
}

struct element *element_new(enum element_kind kind, struct machine *machine, const struct event_set *alphabet,
                            size_t least_limit, struct budget *budget)
{
    struct element *element = g_new(struct element, 1);
    *element = (struct element){.kind = kind,
                                .machine = machine,
                                .alphabet = event_set_new(alphabet->items, alphabet->count),
                                .least_limit = least_limit,
                                .budget = budget,
                                .parts = g_ptr_array_new_with_free_func(free_made_part)};
    return element;
}

void element_free(struct element *element)
{
    if (element == NULL)
        return;
    g_ptr_array_unref(element->parts);
    automaton_free(element->whole);
    automaton_free(element->on_demand);
    machine_free(element->machine);
    g_free(element->alphabet);
    g_free(element);
}

struct automaton *element_automaton(struct element *element, size_t state_limit)
{
    bool component = element->kind == ELEMENT_COMPONENT;
    size_t limit = MAX(state_limit, element->least_limit);
    if (component && element->whole == NULL && limit > element->tried_limit) {
        element->whole = automaton_whole(element->machine, element->alphabet, limit, element->budget);
        element->tried_limit = limit;
    }
    if (element->whole != NULL && automaton_lts(element->whole)->state_count <= limit)
        return element->whole;
    if (element->on_demand == NULL)
        element->on_demand = automaton_on_demand(element->machine, element->alphabet,
                                                 component ? COMPONENT_FORESIGHT : 0, element->budget);
    return element->on_demand;
}

event_id element_stray_event(const struct element *element)
{
    const struct automaton *automaton = element->whole != NULL ? element->whole : element->on_demand;
    return automaton == NULL ? EVENT_TAU : automaton_stray_event(automaton);
}

static bool same_events(const struct event_set *first, const struct event_set *second)
{
    return first->count == second->count && event_set_is_subset(first, second);
}

static struct part *unreduced_part(struct automaton *automaton, const struct event_set *alphabet)
{
    struct part *part = g_new0(struct part, 1);
    part->automaton = automaton;
    part->alphabet = event_set_new(alphabet->items, alphabet->count);
    return part;
}

struct part *element_part(struct element *element, const struct concealment *concealment, size_t state_limit)
{
    struct automaton *automaton = element_automaton(element, state_limit);
    const struct lts *source = automaton_lts(automaton);
    const struct event_set *alphabet = element->alphabet;
    g_autofree struct event_set *kept =
        event_set_intersection(alphabet, source ? concealment->kept : alphabet);
    if (element->kind != ELEMENT_MONITOR && event_set_has(concealment->kept, EVENT_ENDED))
        sharing_add_event(&kept, EVENT_ENDED);
    g_autofree struct event_set *marked =
        event_set_intersection(alphabet, concealment->marked != NULL ? concealment->marked : alphabet);
    enum residue residue = source != NULL ? concealment->residue : RESIDUE_NONE;

    for (guint i = 0; i < element->parts->len; i++) {
        const struct made_part *made = element->parts->pdata[i];
        if (made->part->source == source && made->part->residue == residue &&
            same_events(made->part->alphabet, kept) && same_events(made->marked, marked))
            return made->part;
    }
    struct part *part =
        source == NULL ? unreduced_part(automaton, kept)
                       : part_minimise(source, &(struct concealment){kept, residue, marked}, element->budget);
    if (part == NULL)
        return NULL;
    part->element = element;
    struct made_part made = {part, g_steal_pointer(&marked)};
    g_ptr_array_add(element->parts, g_memdup2(&made, sizeof made));
    return part;
}

size_t element_states_met(const struct element *element)
{
    const struct automaton *automaton = element->whole != NULL ? element->whole : element->on_demand;
    return automaton != NULL ? automaton_state_count(automaton) : 0;
}
