/* What formulas can see of a model: sets of labels such as `request(card,[1,2])`. Equal data are one object,
 * so compare pointers. Any number of threads may use a table; each call takes a lock, so keep what it
 * returns. The memory is charged to the budget. Nothing fails here when that ends: the caller's loop stops.
 */
#ifndef LANGUAGES_KANDISTI_LABELS_H
#define LANGUAGES_KANDISTI_LABELS_H
#include <glib.h>

#include "cspt/base/budget.h"
#include "cspt/base/event.h"

enum datum_kind { DATUM_INTEGER, DATUM_NAME, DATUM_VECTOR, DATUM_LABEL, DATUM_SET };

/* Immutable, and owned by its table. */
struct datum {
    enum datum_kind kind;
    uint32_t serial; /* counts the table's data from 0; see datum_numbered */
    int64_t integer;
    const char *name; /* of a name */
    uint32_t count;
    /* A vector's elements; a label's head and then its arguments; a set's labels, in datum_compare's order.
     */
    const struct datum *items[];
};

struct labels;
struct labels *label_table_new(struct budget *budget);
void label_table_free(struct labels *labels);

const struct datum *datum_integer(struct labels *labels, int64_t integer);
/* Also for booleans, `null` and objects. `True` and `TRUE` give `true`; so with `false` and `null`. */
const struct datum *datum_name(struct labels *labels, const char *name);
const struct datum *datum_vector(struct labels *labels, const struct datum *const *items, size_t count);
const struct datum *datum_label(struct labels *labels, const struct datum *head,
                                const struct datum *const *arguments, size_t count);
const struct datum *datum_numbered(struct labels *labels, uint32_t serial);

/* A total order that does not depend on when data were made. */
int datum_compare(const struct datum *first, const struct datum *second);
void datum_write(const struct datum *datum, GString *out);

/* Sets of labels are numbered as events, those of states too. The empty set is EVENT_TAU, and the others
 * count from EVENT_FIRST_DECLARED. `members` may be in any order, with repeats. */
event_id labels_event(struct labels *labels, const struct datum *const *members, size_t count);
const struct datum *labels_of_event(struct labels *labels, event_id event);
/* `a(1)` for one label, `{a(1),b}` for several, and `tau` for none. Free with g_free. */
char *labels_event_text(struct labels *labels, event_id event);
#endif
