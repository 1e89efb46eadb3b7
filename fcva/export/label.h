/* Labels as .aut files write them. A label may be a multi-action, `a(1)|b`: several actions at once, in any
 * order, as in mCRL2. Free every text with g_free. */
#ifndef FCVA_EXPORT_LABEL_H
#define FCVA_EXPORT_LABEL_H
#include "cspt/base/event.h"

#include <glib.h>

/* The parts of `text` between the separators that are outside all brackets, without blanks around them. The
 * array frees them. */
GPtrArray *label_split(const char *text, char separator);
/* The multi-action of these actions, which it sorts; `tau` for none. */
char *label_join(GPtrArray *actions);
/* The name of one event as a label. What mCRL2 would misread is written as `%` and two hexadecimal digits:
 * quotes, bars, line ends, parentheses that do not pair, and a `%` that would look like this. */
char *label_escape(const char *name);
/* Whether the action is `item`, or begins with it up to a separator, as `a(1)` does with `a`. */
bool label_begins_with(const char *action, const char *item);

/* Numbers the labels of two systems alike. */
struct alphabet {
    GPtrArray *names; /* by event, as first spelt */
    GHashTable *events;
    bool ignores_blanks;
};
void alphabet_start(struct alphabet *alphabet, bool ignores_blanks);
void alphabet_clear(struct alphabet *alphabet);
/* `tau` is EVENT_TAU. */
event_id alphabet_event(struct alphabet *alphabet, const char *label);
#endif
