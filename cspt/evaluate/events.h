/* The numbers of events. Channels of moderate size get a block each, in the order of their declarations, so
 * that a number is a sum of products and does not depend on the order of work. The events of larger channels
 * are numbered as they turn up. */
#ifndef CSPT_EVALUATE_EVENTS_H
#define CSPT_EVALUATE_EVENTS_H
#include "cspt/evaluate/dot.h"

struct event_table *event_table_new(void);
void event_table_free(struct event_table *table);

/* How far an event has been read, field by field. */
struct event_cursor {
    const struct constructor *channel;
    size_t field;
    size_t start; /* the atom at which that field begins */
    size_t rank;  /* of the fields so far, among their possible values */
};
struct event_cursor event_begin(struct script *script, const struct value *first_atom);
/* Passes over the complete fields. False, at that field, if one is outside its type or one too many. */
bool event_advance(struct script *script, struct event_cursor *cursor, struct atoms atoms);
/* Fails, saying why, unless the cursor has read a whole event. */
event_id event_finish(struct script *script, const struct event_cursor *cursor, struct atoms atoms);

event_id event_of(struct script *script, const struct value *value);
/* Of tock or a declared event. */
const struct value *event_value(struct script *script, event_id event);
const char *event_name(struct script *script, event_id event);
/* Gives blocks to the channels that have been declared since the last time. */
void number_channels(struct script *script);
size_t event_count(struct script *script);
uint64_t event_order(struct script *script);
/* An event that no script can name, for a link between two others. It reads as the first. */
event_id event_for_link(struct script *script, event_id first, event_id second);

/* The set Events: those of the channels among so many declarations. */
const struct value *all_events(struct script *script, size_t declaration_count);
/* These give interned sets. In `set`, an incomplete event stands for its completions. */
const struct event_set *events_of(struct script *script, const struct value *set);
/* Closes `events`, whose items are made by value_integer. */
const struct event_set *events_from(struct script *script, struct list *events);
const struct event_set *events_copy(struct script *script, const struct event_set *events);
const struct event_set *events_union(struct script *script, const struct event_set *first,
                                     const struct event_set *second);
#endif
