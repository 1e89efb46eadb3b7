/* The edges of an explicit leaf, gathered by event. */
#ifndef CSPT_COMPILE_LEAF_LABELS_H
#define CSPT_COMPILE_LEAF_LABELS_H
#include "cspt/machine/lts.h"

struct label_edge {
    uint32_t source, target;
};

struct label {
    event_id event;
    uint32_t count;
    uint32_t sources;         /* how many states offer it */
    bool idle;                /* every state offers it, and only stays where it is */
    struct label_edge *edges; /* ascending by source */
};

struct labels {
    size_t count;
    struct label *items; /* in the order of their first edges */
    struct label_edge *edges;
    struct numbering *numbers;
};

/* NULL once the budget has ended. */
struct labels *labels_new(const struct lts *lts, struct budget *budget);
void labels_free(struct labels *labels);
/* NULL if no edge has the event. */
const struct label *labels_find(const struct labels *labels, event_id event);
#endif
