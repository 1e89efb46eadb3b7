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
    struct term *is_meant;     /* false in a run that takes its time in the other sense */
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
    /* Several things can go on in it at once: it has regions side by side or an activity, or a fork or an
     * entry point runs effects while it is entered. The outermost such state is the host of what it holds. */
    bool is_concurrent;
    struct scheduler *scheduler; /* of a host */
    struct strand *doing;        /* runs its activity, or NULL */
};

struct transition_notes {
    const char *name;
    const struct annotation *annotation;
    struct term *length; /* of its annotation */
    GPtrArray *receptions;
    struct origin *guard, *effect;
    /* Whether its guard held: beyond a junction or among rivals; and in an orthogonal state. */
    struct variable *is_open, *is_pending;
    struct strand *task; /* runs its effect beside others, or NULL */
    bool is_label;       /* it has no trigger, but a name that may stand for one */
    /* Papyrus-RT: the states whose history it saves, or NULL; and whether the generator leaves it out. */
    GPtrArray *saves;
    bool is_removed;
};

struct region_notes {
    /* One more than the index of a vertex, or 0. `active` is NULL outside hosts. Apart from a state, it may
     * hold a join at which the region waits, or the number of `set_finished`. */
    struct variable *active, *last;
    struct strand *strand; /* of a region of a concurrent state */
    bool may_be_corrupt;   /* Papyrus-RT: `last` may hold the region's own state */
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
    GPtrArray *alarms;     /* of struct alarm */
    GPtrArray *windows;    /* of struct uml_transition: those with an enabling interval */
    GPtrArray *deferring;  /* of struct uml_vertex: the states that defer signals */
    struct node *crashed;  /* or NULL */
    struct node *perished; /* or NULL */
    unsigned depth;        /* of the chain of junctions in hand */
    /* Where two sources disagree, which of them this run follows; or NULL. See follows_reference. */
    struct variable *reading;
    struct variable *times_are_absolute; /* of those that do not say; or NULL */
    bool
        has_true_holders; /* Papyrus-RT: the file keeps each transition in the region that the editor would */
    GHashTable *acting;   /* by the code of a guard: whether it has an effect */
    GHashTable *labels;
    GPtrArray *jobs;
};

/* Yields whether this run follows PSSM rather than UML 2.5; in RTist, the letter of its manual rather than a
 * search for any open way. Once it has been asked for, the machine picks one of the two when it starts. */
struct term *follows_reference(struct chart *chart);
/* The event that says which of several ways was taken. */
void build_pick(struct chart *chart, const char *text);
/* Goes on by the first way, and returns the label of the second. */
struct node *build_either(struct chart *chart, const char *first, const char *second);
struct term *both(struct chart *chart, struct term *left, struct term *right);
struct term *either(struct chart *chart, struct term *left, struct term *right);

/* Where things lie, and what a transition leaves and enters (shape.c). */
struct state_notes *notes_of(const struct chart *chart, const struct uml_vertex *vertex);
const GPtrArray *regions_of(const struct chart *chart, const struct uml_vertex *state);
/* Whether `inner` is `state` or lies within it. */
bool lies_in(const struct uml_vertex *state, const struct uml_vertex *inner);
bool is_point(const struct uml_vertex *vertex);
/* The region of `state` in which `inner` lies, or NULL. */
const struct uml_region *region_within(const struct uml_vertex *state, const struct uml_vertex *inner);
/* The innermost state that holds both, within it or on its border. */
const struct uml_vertex *common_state(const struct uml_vertex *one, const struct uml_vertex *other);
/* Whether they lie in different regions of one state. */
bool are_orthogonal(const struct uml_vertex *one, const struct uml_vertex *other);
/* Whether the vertex lies within a concurrent state, or is one; if so `*host` is the outermost. */
bool find_host(const struct chart *chart, const struct uml_vertex *vertex, const struct uml_vertex **host);
/* The state whose trigger or completion fires the transition; NULL if a pseudostate leads on through it. */
const struct uml_vertex *anchor_of(const struct uml_transition *transition);
/* The innermost state that is active when the transition begins, those within its anchor apart. */
const struct uml_vertex *departure(const struct uml_transition *transition);
/* The innermost state that the transition neither leaves nor enters. */
const struct uml_vertex *scope_of(const struct chart *chart, const struct uml_transition *transition);
/* Of struct uml_transition: the ways on from a pseudostate. */
GPtrArray *continuations_of(const struct chart *chart, const struct uml_vertex *vertex);
/* Whether all its ways are taken at once: a fork, or an entry point that leads into several regions. */
bool is_fork(const struct chart *chart, const struct uml_vertex *vertex);
/* Whether its target waits for other regions too: a join, or an exit point that several lead to. */
bool is_joining(const struct chart *chart, const struct uml_transition *transition);
/* Whether the way on from it was settled before the step left any state. */
bool is_decided_beforehand(const struct chart *chart, const struct uml_vertex *vertex);
bool is_completion(const struct chart *chart, const struct uml_transition *transition);
bool trigger_matches(const struct uml_trigger *trigger, const struct reception *reception);

/* Fills in the notes (survey.c). */
void chart_survey(struct chart *chart);
/* "state 'Idle' in 'Pinger'" */
const char *vertex_text(struct chart *chart, const struct uml_vertex *vertex);
const char *transition_text(struct chart *chart, const struct uml_transition *transition);

/* Refuses what has no meaning, and warns of what is surely a slip (vet.c). False after an error. */
bool chart_vet(struct chart *chart);
/* Comes before the survey. */
void chart_disarm_joins(struct chart *chart);

/* Pieces of the graph that are built once, later, and jumped to (jobs.c). */
typedef void job_function(struct chart *chart, const void *subject);
struct node *job_label(struct chart *chart, job_function *function, const void *subject, const char *name);
void run_chart_jobs(struct chart *chart);

/* What goes on side by side within a host (strands.c). */
void strands_declare(struct chart *chart);
/* Call it once all jobs have run. */
void strands_finish(struct chart *chart);
/* Where each piece of work in a host ends, so that the next can go on. Once none is left, the host rests. */
struct node *settle_label(struct chart *chart, const struct uml_vertex *host);
/* The strand that enters and leaves the vertex; NULL outside hosts. */
struct strand *strand_of(const struct chart *chart, const struct uml_vertex *vertex);
/* The strand of the region of `scope` that holds `inner`, or else that of `scope`. */
struct strand *strand_within(const struct chart *chart, const struct uml_vertex *scope,
                             const struct uml_vertex *inner);
/* Makes the strand start at the label; the code in hand goes on. */
void strand_start(struct chart *chart, struct strand *strand, struct node *label);
void strand_stop(struct chart *chart, struct strand *strand);
struct term *strand_is_idle(struct chart *chart, const struct strand *strand);
/* Ends the piece of work in hand. */
void strand_end(struct chart *chart, const struct strand *strand);
/* Lets other strands go first. Call it before anything whose order can be seen. `strand` may be NULL. */
void strand_yield(struct chart *chart, struct strand *strand);
void strand_await(struct chart *chart, struct strand *strand, struct term *condition);
/* Waits, on the state's own strand, until nothing is under way within it. */
void strand_await_inside(struct chart *chart, const struct uml_vertex *state);
/* Says that all are idle as the host is entered, so that their variables can be forgotten outside it. */
void strands_clear(struct chart *chart, const struct uml_vertex *host);
/* Lets the activities within the host go on between steps. */
void strands_add_arms(struct chart *chart, const struct uml_vertex *host, struct node *wait);

/* Starts the state's `do` activity (activity.c). */
void activity_start(struct chart *chart, const struct uml_vertex *state);
/* Whether the node changes an attribute or has an event. */
bool node_changes_shared(const struct node *node);

/* Entering and leaving states (states.c). A `way` is the transition whose target is to be reached. */
void set_state(struct chart *chart, struct variable *variable, const struct uml_vertex *vertex);
struct term *holds_state(struct chart *chart, struct variable *variable, const struct uml_vertex *vertex);
/* Whether the state is active while the graph rests at `resting`. */
struct term *is_active_at(struct chart *chart, const struct uml_vertex *state,
                          const struct uml_vertex *resting);
void enter_state(struct chart *chart, const struct uml_vertex *state);
/* Leaves `state` and those around it, up to `scope`. */
void leave_up_to(struct chart *chart, const struct uml_vertex *state, const struct uml_vertex *scope);
void leave_region(struct chart *chart, const struct uml_region *region);
void leave_regions(struct chart *chart, const struct uml_vertex *state);
/* Enters every region of a state that is active: by one of the `ways`, which may be NULL, or by default. */
void enter_regions(struct chart *chart, const struct uml_vertex *state, const GPtrArray *ways);
void enter_towards(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *ways);
void resume_region(struct chart *chart, const struct uml_region *region, const struct uml_vertex *history,
                   bool is_deep);
/* The region has no active state, and counts as finished. */
void set_finished(struct chart *chart, const struct uml_region *region);
/* Whether the state's activity has ended and each of its regions has finished. */
struct term *is_finished(struct chart *chart, const struct uml_vertex *state);
/* Completes the state if it has finished, and lands with `innermost` active. */
void land_and_complete(struct chart *chart, const struct uml_vertex *state,
                       const struct uml_vertex *innermost);
/* The configuration is complete, with `state` innermost. */
void land(struct chart *chart, const struct uml_vertex *state);

/* Taking transitions (transitions.c). */
/* `innermost` is the active state, where the graph knows it; else the transition's anchor. */
void take_transition(struct chart *chart, const struct uml_transition *transition,
                     const struct uml_vertex *innermost);
void announce(struct chart *chart, const struct uml_transition *transition);
/* `strand` may be NULL. */
void run_effect(struct chart *chart, const struct uml_transition *transition, struct strand *strand);
/* Enters what lies between `scope` and the targets. `is_whole`: no region of the scope is active. */
void descend(struct chart *chart, const struct uml_vertex *scope, const GPtrArray *ways, bool is_whole);
GPtrArray *only_way(struct chart *chart, const struct uml_transition *transition);
void arrive(struct chart *chart, const struct uml_vertex *vertex);
/* Goes on from a pseudostate by one of its transitions. */
void go_on_from(struct chart *chart, const struct uml_vertex *vertex);

/* Forks, joins, and the points that act like them (forks.c). */
/* Editors put a fork or a join in whatever region it is drawn over. This moves it beside the state whose
 * regions it connects, unless it is a fork that is reached from within. */
void lift_forks_and_joins(const struct uml_machine *machine);
void fork_from(struct chart *chart, const struct uml_vertex *fork);
/* Takes a way from an entry point of a concurrent state, which has just been entered. */
void traverse_inwards(struct chart *chart, const struct uml_transition *way);
/* Takes a transition into a join, or the triggered one out of it. */
void traverse_join(struct chart *chart, const struct uml_transition *transition);
/* Whether the regions come to the join one by one, as in PSSM, and not in one step. */
struct term *joins_stepwise(struct chart *chart, const struct uml_vertex *join);
/* Whether the transition only brings its own region to a join, where that waits for others. */
struct term *goes_alone(struct chart *chart, const struct uml_transition *transition);

/* Of the transitions that are due in a host, drops those that conflict with this one (conflict.c). */
void rule_out_rivals(struct chart *chart, const struct uml_transition *taken);

/* Guards (guards.c). */
/* Yields whether the candidate's guards hold, and those beyond it that count beforehand. `held` may be NULL;
 * it is set once its own guards have held. */
struct term *is_enabled(struct chart *chart, const struct candidate *candidate, struct variable *held);
/* Whether one of those guards changes an attribute or has an event. */
bool guards_act(struct chart *chart, const struct candidate *candidate);
/* No guard of the ways has held. If there are two that cannot both fail, takes the later. */
void take_complement(struct chart *chart, const GPtrArray *ways);
/* Whether PSSM has settled the way on from the initial point before the step began; and the end of that. */
struct variable *default_is_decided(struct chart *chart, const struct uml_vertex *initial);
void forget_defaults(struct chart *chart);

/* Choosing among transitions in RTist and plain UML (choose.c). Candidates are GArrays of struct candidate.
 */
GArray *candidates_new(void);
GArray *candidates_of(const GPtrArray *ways);
/* Takes one whose guard holds; goes on only if there is none. */
void choose_transition(struct chart *chart, const GArray *candidates, const struct uml_vertex *innermost);
/* Sets `is_pending`, or else `is_open`, for those that may be taken, and yields whether there is one. */
struct term *mark_enabled(struct chart *chart, const GArray *candidates, bool by_pending);
/* Takes one of the transitions that are open; goes on only if there is none. */
void take_open(struct chart *chart, const GPtrArray *transitions, const struct uml_vertex *innermost);
void choose_completion(struct chart *chart, const struct uml_vertex *state,
                       const struct uml_vertex *innermost);

/* What Papyrus-RT's generator makes of a machine (generator.c, generator_dispatch.c). */
void generator_survey(struct chart *chart);
/* Sorts transitions as the generator meets them. */
void generator_sort(GPtrArray *transitions);
/* Whether the state has a region there, if only for its internal transitions. */
bool generator_is_composite(const struct chart *chart, const struct uml_vertex *state);
/* The transition that is taken when this one's trigger and guard hold. */
const struct uml_transition *generator_taken_for(const struct chart *chart,
                                                 const struct uml_transition *transition);
void generator_save_history(struct chart *chart, const struct uml_transition *transition);
void generator_go_on_from(struct chart *chart, const struct uml_vertex *vertex);
/* Goes on only if the message fires nothing. Tells whether it had a transition at all. */
bool generator_dispatch(struct chart *chart, const struct uml_vertex *state,
                        const struct reception *reception);

/* Waiting, and starting a step (wait.c, alarms.c). */
struct node *rest_label(struct chart *chart, const struct uml_vertex *state);
/* Whether the transition's message is on offer only during an enabling interval. */
bool has_window(const struct chart *chart, const struct uml_transition *transition);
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
/* The capsule stays between states, and ignores every message from now on. */
void maroon_machine(struct chart *chart);
void alarms_declare(struct chart *chart);
/* Call it once the graph is built. */
void alarms_finish(struct chart *chart);
void alarms_start(struct chart *chart, const struct uml_vertex *state, struct event *entry);
/* Disarms each `at` whose state cannot be reached from this one, so that its clock is forgotten. */
void alarms_abandon(struct chart *chart, const struct uml_vertex *state);
void alarms_stop(struct chart *chart, const struct uml_vertex *state);
/* Notes which change events have occurred in the step that has just ended. */
void alarms_sample_changes(struct chart *chart);
/* The same as the machine comes to rest, where they are then due at once. */
void alarms_watch_changes(struct chart *chart);
void alarms_add_arms(struct chart *chart, const struct uml_vertex *state, struct node *wait);
#endif
