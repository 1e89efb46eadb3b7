/* What the files of chart/ share. A state that is NULL is the machine itself. */
#ifndef UMLRT_IMPORT_CHART_INTERNAL_H
#define UMLRT_IMPORT_CHART_INTERNAL_H
#include "umlrt-import/chart/chart.h"
#include "umlrt-import/lower/builder.h"

/* `e >< marker`, `I(length, since + offset).e`, or with no event `I(length, since + offset)`. */
struct annotation {
    const char *marker, *since;
    struct action_code length;
    int64_t offset;
    bool is_timeout;
};

/* Where control goes on once a region has been entered, if others are still to be entered. */
struct sequel {
    struct node *label;
    const struct uml_region *region;
    const struct sequel *outer;
};

/* A transition, as one of its triggers or none brings it into question. */
struct candidate {
    const struct uml_transition *transition;
    const struct uml_trigger *trigger;
};

/* Something in plain UML that makes a transition due without a message. */
struct alarm {
    struct candidate candidate;
    const char *marker; /* NULL for a change event */
    struct term *duration;
    int64_t offset;
    bool is_absolute;
    const bool *may_matter;    /* of an absolute one, by index: the outermost states that can lead to it */
    struct variable *is_armed; /* or NULL if it cannot go off without its state being left */
    struct channel *channel;
    /* Of a change event: its condition, lowered apart; and the assignment that says whether the outside world
     * can make it true. */
    struct node *sample, *is_outside;
    struct variable *has_occurred; /* and is still to be handled */
};

struct state_notes {
    const char *name;
    GPtrArray *transitions; /* of struct uml_transition: those that it takes by a trigger or on completion */
    GPtrArray *alarms;      /* of struct alarm */
    GPtrArray *receptions;  /* of struct reception: those that can lead to the vertex */
    struct variable *is_complete;
    struct origin *entry, *exit, *activity;
    bool is_on_path;
};

struct transition_notes {
    const char *name;
    const struct annotation *annotation;
    struct term *length; /* of its annotation */
    GPtrArray *receptions;
    struct origin *guard, *effect;
    /* Whether its guard held: beyond a junction or among rivals; and in an orthogonal state. */
    struct variable *is_open, *is_pending;
};

struct region_notes {
    /* One more than the index of a state, or 0. `active` is NULL outside orthogonal states. */
    struct variable *active, *last;
};

struct chart {
    struct builder *builder;
    struct uml_pool *pool;
    struct behaviour *behaviour;
    const struct uml_machine *machine;
    enum uml_runtime runtime;
    struct state_notes *states; /* see notes_of */
    struct transition_notes *transitions;
    struct region_notes *regions;
    GPtrArray *alarms;    /* of struct alarm */
    GPtrArray *windows;   /* of struct uml_transition: those with an enabling interval */
    GPtrArray *deferring; /* of struct uml_vertex: the states that defer signals */
    struct node *crashed; /* or NULL */
    unsigned depth;       /* of the chain of junctions in hand */
    GHashTable *labels;
    GPtrArray *jobs;
};

/* The shape of the machine (shape.c). */
void shape_survey(struct chart *chart);
struct state_notes *notes_of(const struct chart *chart, const struct uml_vertex *vertex);
const GPtrArray *regions_of(const struct chart *chart, const struct uml_vertex *state);
/* Whether `inner` is `state` or lies within it. */
bool lies_in(const struct uml_vertex *state, const struct uml_vertex *inner);
bool is_point(const struct uml_vertex *vertex);
/* Whether the vertex lies within an orthogonal state, or is one; if so `*host` is the outermost. */
bool find_host(const struct chart *chart, const struct uml_vertex *vertex, const struct uml_vertex **host);
/* The state whose trigger or completion fires the transition; NULL if a pseudostate leads on through it. */
const struct uml_vertex *anchor_of(const struct uml_transition *transition);
/* The innermost state that the transition neither leaves nor enters. */
const struct uml_vertex *scope_of(const struct chart *chart, const struct uml_transition *transition);
/* Of struct uml_transition: the ways on from a pseudostate. */
GPtrArray *continuations_of(const struct chart *chart, const struct uml_vertex *vertex);
bool is_fork(const struct chart *chart, const struct uml_vertex *vertex);
bool is_completion(const struct chart *chart, const struct uml_transition *transition);
bool trigger_matches(const struct uml_trigger *trigger, const struct reception *reception);

/* Pieces of the graph that are built once, later, and jumped to (jobs.c). */
typedef void job_function(struct chart *chart, const void *subject, const struct sequel *sequel);
struct node *job_label(struct chart *chart, job_function *function, const void *subject,
                       const struct sequel *sequel, const char *name);
void run_chart_jobs(struct chart *chart);

/* Entering and leaving states (states.c). */
void enter_state(struct chart *chart, const struct uml_vertex *state);
/* Leaves `state` and those around it, up to `scope`. */
void leave_up_to(struct chart *chart, const struct uml_vertex *state, const struct uml_vertex *scope);
void leave_regions(struct chart *chart, const struct uml_vertex *state);
/* Enters every region of a state that is active: towards one of the `targets` or by default. */
void enter_regions(struct chart *chart, const struct uml_vertex *state, const GPtrArray *targets,
                   const struct sequel *sequel);
void enter_towards(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *targets,
                   const struct sequel *sequel);
void resume_region(struct chart *chart, const struct uml_region *region, const struct uml_vertex *history,
                   bool is_deep, const struct sequel *sequel);
void revisit_state(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel);
void complete_simple_state(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel);
/* Whether every region of the state has reached a final state. */
struct term *is_finished(struct chart *chart, const struct uml_vertex *state);
void forget_what_is_due(struct chart *chart, const struct uml_vertex *state);
/* The configuration is complete, with `state` innermost. */
void land(struct chart *chart, const struct uml_vertex *state, const struct sequel *sequel);

/* Taking transitions (transitions.c). */
/* `innermost` is the active state, where the graph knows it; else the transition's anchor. */
void take_transition(struct chart *chart, const struct uml_transition *transition,
                     const struct uml_vertex *innermost, const struct sequel *sequel);
void arrive(struct chart *chart, const struct uml_vertex *vertex, const struct sequel *sequel);
/* Whether the way on from it was settled before the step left any state. */
bool is_decided_beforehand(const struct chart *chart, const struct uml_vertex *vertex);
/* Goes on from a pseudostate by one of its transitions. */
void go_on_from(struct chart *chart, const struct uml_vertex *vertex, const struct sequel *sequel);

/* Choosing among transitions (choose.c). Candidates are GArrays of struct candidate. */
GArray *candidates_new(void);
/* Takes one whose guard holds; goes on only if there is none. */
void choose_transition(struct chart *chart, const GArray *candidates, const struct uml_vertex *innermost,
                       const struct sequel *sequel);
/* Sets `is_pending` for those that may be taken, and yields whether there is one. */
struct term *mark_pending(struct chart *chart, const GArray *candidates);
/* Takes one of the transitions whose flag is set; goes on only if there is none. */
void take_flagged(struct chart *chart, const GPtrArray *transitions, bool by_pending,
                  const struct uml_vertex *innermost, const struct sequel *sequel);
void choose_completion(struct chart *chart, const struct uml_vertex *state,
                       const struct uml_vertex *innermost);

/* Waiting, and starting a step (wait.c, alarms.c). */
struct node *rest_label(struct chart *chart, const struct uml_vertex *state);
/* Where an orthogonal state goes on after each transition in it. */
struct node *settle_label(struct chart *chart, const struct uml_vertex *host);
/* Shows the attributes that requirements speak of. */
void publish_attributes(struct chart *chart);
/* Whether both are change events with one condition, and so occur as one. */
bool is_same_change(const struct uml_trigger *one, const struct uml_trigger *other);
void fire_in(struct chart *chart, const struct uml_vertex *state, const struct candidate *candidate);
/* Adds an arm that starts a step, and goes on from there. `invoked` is the port of an invocation, or NULL. */
struct arm *add_step(struct chart *chart, struct node *wait, struct event *event,
                     const struct uml_port *invoked);
/* A NODE_WAIT that takes every message and fires nothing. `*after_step` ends a step and leads to it. */
struct node *build_idle(struct chart *chart, const char *name, bool is_dropping, struct node **after_step);
void finish_machine(struct chart *chart);
void alarms_declare(struct chart *chart);
/* Call it once the graph is built. */
void alarms_finish(struct chart *chart);
void alarms_start(struct chart *chart, const struct uml_vertex *state, struct event *entry);
/* Disarms each `at` whose state cannot be reached from this one, so that its clock is forgotten. */
void alarms_abandon(struct chart *chart, const struct uml_vertex *state);
void alarms_stop(struct chart *chart, const struct uml_vertex *state);
/* Notes which change events have occurred in the step that has just ended. */
void alarms_sample_changes(struct chart *chart);
/* Handles those; goes on only if none fires a transition. */
void alarms_watch_changes(struct chart *chart, const struct uml_vertex *state);
void alarms_add_arms(struct chart *chart, const struct uml_vertex *state, struct node *wait);
/* Whether the anchor of a transition is active while the graph rests at `state`. */
struct term *is_active_at(struct chart *chart, const struct uml_vertex *anchor,
                          const struct uml_vertex *state);
#endif
