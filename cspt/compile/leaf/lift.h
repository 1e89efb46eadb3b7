/* From a path of a reduced leaf back to a shortest matching path of the leaf as it was. */
#ifndef CSPT_COMPILE_LEAF_LIFT_H
#define CSPT_COMPILE_LEAF_LIFT_H
#include "cspt/compile/leaf/leaf.h"

struct lifted {
    /* Through the unreduced states. Its loop, if any, stands for `period` turns of the reduced path's, after
     * `lead` turns. */
    struct path path;
    size_t lead, period;
    /* For each state of the reduced path, with that many turns: how many steps lead up to leaving it. */
    size_t *ends;
};

/* Fails only once the budget has ended. Clear `lifted` either way. */
bool lift_path(const struct leaf *leaf, const struct path *path, struct lifted *lifted);
/* Joins the segments of the lifted path's steps, in `inner`, into segments of the steps of `path`. */
void lifted_join(const struct path *path, const struct lifted *lifted, const struct concrete_run *inner,
                 struct concrete_run *concrete);
/* The concrete run for `path`, which is lifted to a path of `origin`. Fails like `expand`. */
bool lifted_concretise(const struct path *path, const struct lifted *lifted, struct origin *origin,
                       struct concrete_run *concrete);
void lifted_clear(struct lifted *lifted);
bool lift_is_stable(const struct lts *lts, uint32_t state);
#endif
