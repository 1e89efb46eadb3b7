/* Tarjan's algorithm (SIAM J. Computing 1(2), 1972), without recursion. */
#include "refine/reduce/tau_loops.h"

#define OPEN UINT32_MAX

struct frame {
    uint32_t state, next_edge, index;
};

struct walk {
    const struct lts *lts;
    uint32_t *classes;
    uint32_t *lowest; /* 0 until the state is visited */
    uint32_t *unplaced;
    struct frame *frames;
    uint32_t visited, unplaced_count, depth, class_count;
};

static void enter(struct walk *walk, uint32_t state)
{
    walk->lowest[state] = ++walk->visited;
    walk->classes[state] = OPEN;
    walk->unplaced[walk->unplaced_count++] = state;
    walk->frames[walk->depth++] = (struct frame){state, walk->lts->first[state], walk->visited};
}

static void leave(struct walk *walk)
{
    const struct frame *frame = &walk->frames[--walk->depth];
    if (walk->lowest[frame->state] != frame->index)
        return;
    while (walk->classes[frame->state] == OPEN)
        walk->classes[walk->unplaced[--walk->unplaced_count]] = walk->class_count;
    walk->class_count++;
}

static void visit(struct walk *walk, uint32_t root)
{
    const struct lts *lts = walk->lts;
    for (enter(walk, root); walk->depth > 0;) {
        struct frame *frame = &walk->frames[walk->depth - 1];
        if (frame->next_edge == lts->first[frame->state + 1] ||
            lts->edges[frame->next_edge].event != EVENT_TAU) {
            leave(walk);
            continue;
        }
        uint32_t target = lts->edges[frame->next_edge].target;
        if (walk->lowest[target] == 0) {
            /* The same edge is looked at again on the way back. */
            enter(walk, target);
            continue;
        }
        if (walk->classes[target] == OPEN)
            walk->lowest[frame->state] = MIN(walk->lowest[frame->state], walk->lowest[target]);
        frame->next_edge++;
    }
}

struct lts *tau_loops_collapse(const struct lts *lts, struct budget *budget, uint32_t *classes)
{
    struct walk walk = {
        .lts = lts,
        .classes = classes,
        .lowest = budget_allocate(budget, lts->state_count, sizeof *walk.lowest),
        .unplaced = budget_allocate(budget, lts->state_count, sizeof *walk.unplaced),
        .frames = budget_allocate(budget, lts->state_count, sizeof *walk.frames),
    };
    bool ok = walk.lowest != NULL && walk.unplaced != NULL && walk.frames != NULL;
    for (uint32_t state = 0; ok && state < lts->state_count; state++)
        if (walk.lowest[state] == 0)
            visit(&walk, state);
    budget_release(walk.lowest);
    budget_release(walk.unplaced);
    budget_release(walk.frames);

    struct lts_builder builder = {.budget = budget, .failed = !ok};
    for (uint32_t state = 0; ok && state < lts->state_count; state++) {
        LTS_FOR_EDGES (edge, lts, state) {
            bool loops = edge->event == EVENT_TAU && classes[edge->target] == classes[state];
            lts_builder_add(&builder, classes[state], loops ? EVENT_DIVERGES : edge->event,
                            loops ? 0 : classes[edge->target]);
        }
    }
    return lts_builder_finish(&builder, walk.class_count);
}
