/* A front end's events as the labels of .aut files, by which they are exported and compared. */
#ifndef FCVA_LANGUAGES_EVENTS_H
#define FCVA_LANGUAGES_EVENTS_H
#include "fcva/export/label.h"
#include "languages/language.h"

/* The labels that the event has; none for EVENT_TAU. The array frees them. */
GPtrArray *language_actions(struct language_model *model, event_id event);

/* The model's `machine` with the events of `alphabet`, and without the mark of optional steps. Borrows its
 * arguments. Nothing else may use the alphabet during a search. */
struct machine *language_machine_over(struct language_model *model, struct machine *machine,
                                      struct alphabet *alphabet);
#endif
