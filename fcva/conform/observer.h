/* What a log sees of a model's run: which events it would list, and when a line about a state is true.
 *
 * A state of the compiled model does not say which states of the diagram are active. So the observer follows
 * the events of the run, and keeps that in a *view*: a few words beside each state. */
#ifndef FCVA_CONFORM_OBSERVER_H
#define FCVA_CONFORM_OBSERVER_H
#include "cctl2cspt/formula.h"
#include "fcva/model.h"

enum sight {
    SIGHT_HIDDEN,
    SIGHT_LOGGED, /* of a kind that the log has, so it cannot happen between two lines */
    SIGHT_FAULT,  /* the model says nothing of what follows */
};

enum { NO_INSTANCE = -1 };

struct event_facts {
    enum sight sight;
    int instance;  /* whose event it is, or NO_INSTANCE */
    bool is_local; /* bookkeeping within a step, which nothing outside the instance can notice or prevent */
};

struct observer;
/* `atoms` holds the log's atoms, each a FORMULA_EVENTS or a FORMULA_FLUENT. The arguments are borrowed.
 *
 * If `only` is not NULL, the observer is for runs that need not be the model's. It then knows nothing of
 * steps, and takes on trust each line about a state that none of those events changes. */
struct observer *observer_new(const struct model *model, const struct architecture *architecture,
                              const GPtrArray *atoms, const struct event_set *only);
void observer_free(struct observer *observer);

size_t observer_view_words(const struct observer *observer);
void observer_start(const struct observer *observer, uint32_t *view);
struct event_facts observer_facts(struct observer *observer, event_id event);
/* False if the log would have named a state before this event. */
bool observer_step(struct observer *observer, uint32_t *view, event_id event);

/* The events that a line with this atom stands for; NULL if it is about a state. */
const struct event_set *observer_events(const struct observer *observer, uint32_t atom);
/* Whether a line about a state is true here. If so, notes in `view` that it has been logged. */
bool observer_confirm(const struct observer *observer, uint32_t *view, uint32_t atom);
/* Adds to the set of strings `names` the lines that would be true in place of that one, as far as they name
 * states. They belong to the observer. */
void observer_alternatives(const struct observer *observer, const uint32_t *view, uint32_t atom,
                           GHashTable *names);
#endif
