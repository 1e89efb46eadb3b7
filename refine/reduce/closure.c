#include "refine/reduce/closure.h"

bool closure_start(struct closure *closure, const struct lts *lts, struct budget *budget)
{
    *closure = (struct closure){
        .lts = lts,
        .states = budget_allocate(budget, lts->state_count, sizeof *closure->states),
        .has = budget_allocate(budget, lts->state_count, sizeof *closure->has),
    };
    return closure->states != NULL && closure->has != NULL;
}

void closure_release(struct closure *closure)
{
    budget_release(closure->states);
    budget_release(closure->has);
}

void closure_clear(struct closure *closure)
{
    while (closure->count > 0)
        closure->has[closure->states[--closure->count]] = false;
}

static void admit(struct closure *closure, uint32_t state)
{
    if (!closure->has[state])
        closure->states[closure->count++] = state;
    closure->has[state] = true;
}

void closure_add(struct closure *closure, uint32_t state)
{
    uint32_t next = closure->count;
    for (admit(closure, state); next < closure->count; next++) {
        LTS_FOR_EDGES (edge, closure->lts, closure->states[next]) {
            if (edge->event != EVENT_TAU)
                break;
            admit(closure, edge->target);
        }
    }
}
