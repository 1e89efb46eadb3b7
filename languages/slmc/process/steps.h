/* The steps of a state, made one at a time. Of equal threads that stand side by side, only one is tried. */
#ifndef LANGUAGES_SLMC_PROCESS_STEPS_H
#define LANGUAGES_SLMC_PROCESS_STEPS_H
#include "languages/slmc/process/state.h"

struct pi_step {
    const struct pi_thread *actor;    /* in a communication, the sender */
    const struct pi_thread *receiver; /* of a communication, or NULL */
    enum pi_prefix prefix;            /* the actor's */
    pi_name channel;
    struct pi_names names; /* passed or compared */
    bool is_too_large;     /* it leads to more than SLMC_MAXIMUM_THREADS threads, and there is no target */
    struct pi_state target;
};

struct pi_step_filter {
    struct step_label label;
    pi_name channel;
    /* PI_NO_NAME fits any name that is sent. A name that is not in the state fits a private name, which
     * becomes that name. */
    struct pi_names list;
    /* Without a list, an input receives these names, those that are free in the state, and new ones. */
    struct pi_names known;
};

/* The step is gone once `visit` returns. False if `visit` was false or the space has stopped. */
typedef bool pi_step_visitor(void *context, const struct pi_step *step);
bool pi_each_step(struct pi_space *space, const struct pi_state *state, const struct pi_step_filter *filter,
                  pi_step_visitor *visit, void *context);
#endif
