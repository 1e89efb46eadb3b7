/* What a search looks for. Every property is some choice of wrong states, forbidden steps and traps in the
 * product of a machine with a normal form, or in the machine alone. */
#ifndef REFINE_SEARCH_QUESTION_H
#define REFINE_SEARCH_QUESTION_H
#include "refine/check.h"
#include "refine/normal/normal_form.h"

/* The kinds of a step, and what is found at a state: the kinds of all its steps, and the last two. */
enum {
    STEP_TAU = 1,
    STEP_VISIBLE = 2, /* a step of neither kind is not followed */
    STEP_FOLLOWED = STEP_TAU | STEP_VISIBLE,
    STEP_GOAL = 4,
    STEP_FORBIDDEN = 8,
    STATE_WRONG = 16,
    STATE_SUSPECT = 32, /* it may lie in a trap */
};

/* A trap is a set of states that are wrong for what can follow them. */
enum trap_rule {
    TRAP_NONE,
    TRAP_DIVERGENCE, /* taus can go on for ever */
    TRAP_NO_GOAL,    /* no goal step can be reached */
};

struct question {
    uint64_t identity; /* as in struct check */
    struct machine *machine;

    /* With a specification, a step that it cannot match is forbidden, and a state that refuses too much is
     * wrong. */
    struct machine *specification;
    enum normal_kind normal_kind;
    /* The specification is this trace, with its nodes numbered along it. Steps that leave it are then
     * ignored, and so is all that comes at its end. */
    bool follows_trace;
    const event_id *trace;
    size_t trace_length;

    /* Without one, the kinds of visible steps depend on their events alone. */
    const struct event_set *listed; /* or NULL */
    uint8_t listed_kind, other_kind, tick_kind;
    bool forbids_deadlock;
    /* A state is wrong if it has a tau, or two steps with one event. That is no failure of any property, so
     * there is no counterexample. */
    bool forbids_choice;

    enum trap_rule trap_rule;
    enum counterexample_kind step_failure, trap_failure;
    /* If given, it points at NULL, and receives the visible events of all reachable steps. */
    struct event_set **occurring;
};

struct check_result question_decide(const struct question *question, const struct search_options *options);
#endif
