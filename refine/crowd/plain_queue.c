#include "refine/crowd/plain_queue.h"

enum { MOST_SILENT_STEPS = 4 };

/* What the automaton offers once it has taken an edge, and then the taus that are all it can do. */
static bool offers_after(struct automaton *automaton, const struct lts_edge *edge, struct edges *edges)
{
    for (unsigned i = 0; i < MOST_SILENT_STEPS; i++) {
        if (!automaton_edges(automaton, automaton_target(automaton, edge), edges))
            return false;
        if (edges->count != 1 || edges->items[0].event != EVENT_TAU)
            return true;
        edge = edges->items;
    }
    return false;
}

/* The one event that is offered now, and not when the queue is empty; or EVENT_TAU. */
static event_id only_new_event(struct edges now, struct edges empty)
{
    event_id found = EVENT_TAU;
    for (uint32_t i = 0; i < now.count; i++) {
        event_id event = now.items[i].event;
        if (event < EVENT_FIRST_DECLARED || (edges_with(empty, event).count == 0 && found != EVENT_TAU))
            return EVENT_TAU;
        if (edges_with(empty, event).count == 0)
            found = event;
    }
    return now.count == empty.count ? found : EVENT_TAU;
}

struct plain_queue *plain_queue_read(struct element *element, uint32_t places, bool is_loose)
{
    struct automaton *automaton = element_automaton(element, 0);
    struct edges empty;
    if (!automaton_edges(automaton, 0, &empty) || empty.count == 0 || empty.items[0].event != EVENT_TOCK)
        return NULL;
    g_autofree struct plain_queue *queue = g_malloc(sizeof *queue + empty.count * sizeof queue->links[0]);
    queue->places = places;
    queue->is_loose = is_loose;
    queue->count = 0;
    for (const struct lts_edge *edge = empty.items + 1; edge < empty.items + empty.count; edge++) {
        struct edges holding;
        event_id taken = offers_after(automaton, edge, &holding) ? only_new_event(holding, empty) : EVENT_TAU;
        if (taken == EVENT_TAU || edge->event == edge[-1].event)
            return NULL;
        queue->links[queue->count++] = (struct queue_link){edge->event, taken};
    }
    return g_steal_pointer(&queue);
}
