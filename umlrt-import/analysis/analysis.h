/* The passes between building the graphs and writing them out, in the order in which they run. Each leaves
 * every graph ordered (see graph_order). */
#ifndef UMLRT_IMPORT_ANALYSIS_ANALYSIS_H
#define UMLRT_IMPORT_ANALYSIS_ANALYSIS_H
#include "umlrt-import/flow/translation.h"

/* Settles IS_A_NUMBER, now that all code has been seen. */
void rule_out_nan(struct behaviour *behaviour);
/* An attribute that has no initial value is unknown, and so is a static one that several instances set. */
void settle_defaults(struct behaviour *behaviour);
/* If some code may order the controllers to halt, lets each capsule take that command between steps. */
void add_halts(struct translation *translation);
/* Links each send to its receiver, and removes the arms of messages that nothing can send. */
void analyse_wiring(struct translation *translation);
/* Replaces variables that only ever hold one constant, and folds what follows from that. */
void fold_constants(struct behaviour *behaviour);
/* Warns of the notes that can be reached, and refuses what must be refused. */
void report_notes(struct behaviour *behaviour);
/* Turns the time of each `informAt` into a delay, or into an unknown value unless it is now plus a delay. */
void subtract_clock(struct behaviour *behaviour);
/* Warns where Papyrus-RT may cancel one of the capsule's timers by the id of an earlier one. */
void report_stale_ids(struct behaviour *behaviour);
/* Removes the checks that the tests before them imply. */
void use_tests(struct behaviour *behaviour);
/* Keeps from the slicer each check of arithmetic that may fail although nothing reads the result. */
void keep_overflows(struct translation *translation);
/* Removes what influences no event, and works out which variables are live where. */
void slice(struct translation *translation);
/* Lets one value stand for all that compare alike, in reals and where a value may be unknown. */
void split_values(struct translation *translation);
/* Replaces every unknown value by a visible guess, or refuses it. */
void resolve_unknowns(struct translation *translation);
/* Writes temporaries into the terms that use them. */
void substitute_temporaries(struct behaviour *behaviour);
/* Gives zero to what is live at the start: a payload that no message has filled yet. Needs a slice. */
void zero_unset(struct behaviour *behaviour);
/* Finds the values of each variable and field, and checks those that could leave their range. */
void infer_ranges(struct translation *translation);
/* Makes a fault of a loop that goes round and round with no event. */
void limit_loops(struct behaviour *behaviour);
/* Chooses the length of a tock. `durations` are those of the requirements, or NULL. */
void choose_tick(struct translation *translation, const GArray *durations);
/* Lets each step take up to the settings' `step_time`, counted from STEP_MARKER. */
void add_step_time(struct behaviour *behaviour);
#define STEP_MARKER "step began"
/* Completes the translation's `timing`. */
void survey_timing(struct translation *translation);

/* Warns if the node, which is about to go, is a check that is assumed to hold. */
void report_dropped_check(struct behaviour *behaviour, const struct node *node);
/* Warns of the attributes whose lack of an initial value matters. */
void report_defaults(struct behaviour *behaviour);

/* `count` times `scale` billionths in tocks, rounded down or up. */
struct term *duration_tocks(struct translation *translation, struct term *count, int64_t scale, bool upwards);
bool actor_has_queued_messages(const struct actor *actor);
/* How many timers of the port can run or be due at once: no more than --timers allows. */
unsigned most_timers(const struct behaviour *behaviour, const struct uml_port *port);
/* Short-cuts empty nodes and decided tests. */
void graph_tidy(struct behaviour *behaviour);
/* Whether one value can be guessed from few. */
bool variable_is_guessable(const struct variable *variable);
/* Of int64_t, ascending: those few. */
GArray *variable_guesses(const struct variable *variable);
/* Compares a variable that has been split with a constant, which for a real is the number of a region. */
struct term *compare_regions(struct uml_pool *pool, enum action_operator operation, struct term *left,
                             struct term *right);
/* Whether something outside the capsule depends on the field, whatever the receivers do with it. */
bool field_is_essential(const struct channel *channel, unsigned field);
#endif
