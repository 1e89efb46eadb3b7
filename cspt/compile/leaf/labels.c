#include "cspt/compile/leaf/labels.h"

#include "cspt/base/numbering.h"

static bool count_edges(struct labels *labels, const struct lts *lts, struct budget *budget)
{
    for (size_t i = 0; i < lts_edge_count(lts); i++) {
        uint32_t number = numbering_add(labels->numbers, &lts->edges[i].event, sizeof(event_id));
        if (number == NUMBERING_NONE)
            return false;
        if (number == labels->count) {
            if (!budget_reserve(budget, &labels->items, number + 1, sizeof *labels->items))
                return false;
            labels->items[labels->count++] = (struct label){.event = lts->edges[i].event, .idle = true};
        }
        labels->items[number].count++;
    }
    return true;
}

static void place_edges(struct labels *labels, const struct lts *lts)
{
    struct label_edge *next = labels->edges;
    for (struct label *label = labels->items; label != labels->items + labels->count; label++) {
        label->edges = next;
        next += label->count;
        label->idle = label->count == lts->state_count;
        label->count = 0;
    }
    for (uint32_t state = 0; state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            struct label *label =
                &labels->items[numbering_find(labels->numbers, &edge->event, sizeof(event_id))];
            label->sources += label->count == 0 || label->edges[label->count - 1].source != state;
            label->idle &= edge->target == state;
            label->edges[label->count++] = (struct label_edge){state, edge->target};
        }
    }
}

struct labels *labels_new(const struct lts *lts, struct budget *budget)
{
    struct labels *labels = g_new0(struct labels, 1);
    labels->numbers = numbering_new(sizeof(event_id), budget);
    labels->items = budget_allocate(budget, 4, sizeof *labels->items);
    labels->edges = budget_allocate(budget, lts_edge_count(lts), sizeof *labels->edges);
    if (labels->items != NULL && labels->edges != NULL && count_edges(labels, lts, budget))
        place_edges(labels, lts);
    else
        g_clear_pointer(&labels, labels_free);
    return labels;
}

void labels_free(struct labels *labels)
{
    if (labels == NULL)
        return;
    budget_release(labels->items);
    budget_release(labels->edges);
    numbering_free(labels->numbers);
    g_free(labels);
}

const struct label *labels_find(const struct labels *labels, event_id event)
{
    uint32_t number = numbering_find(labels->numbers, &event, sizeof event);
    return number == NUMBERING_NONE ? NULL : &labels->items[number];
}
