/* Windows and markers.
 *
 * Markers are scoped dynamically, so evaluation leaves them out: it gives terms that say where a marker is
 * set (LAZY_MARK) and read (LAZY_READ). A LAZY_AGED pairs such a term with the ages of the markers that it
 * sees, and unfolding it hands them down to its operands and targets, one unit older after a tock. A read
 * subtracts the age from its window, which from then on counts down by itself.
 *
 * Invariant: in a state, each age is at most the cap of its marker for the term that holds it, and a marker
 * that the term can no longer read is absent. All ages from the cap upwards behave alike. The origin is a
 * marker without a name, which is set when a check starts and by each instantiation. */
#ifndef CSPT_PROCESS_MARKERS_H
#define CSPT_PROCESS_MARKERS_H
#include "cspt/process/term.h"

extern const struct symbol ORIGIN;

enum window_kind {
    WINDOW_OFFER,    /* the steps of the menu `body` from `opens` to `closes`, and then STOP */
    WINDOW_DEADLINE, /* the same steps, and no time beyond `closes` */
    WINDOW_DELAY,    /* only time until `closes`, and then, without a step, `body` */
};

struct window {
    enum window_kind kind;
    int64_t opens, closes;
    const struct process *body;
};
/* Measured from now, or from a marker. */
const struct process *term_window(struct script *script, struct window window);
const struct process *term_read(struct script *script, const struct symbol *marker, struct window window);
struct window window_of(const struct process *lazy);
const struct process *term_mark(struct script *script, const struct symbol *marker,
                                const struct process *body);

/* With the origin set to now, for a process that is about to be checked. */
const struct process *term_started(struct script *script, const struct process *process);
const struct process *term_after_tock(struct script *script, const struct process *waiting);
/* A LAZY_AGED with another body, and its markers so much older. They are capped once it is shaped. */
const struct process *term_older(struct script *script, const struct process *lazy,
                                 const struct process *body, int64_t tocks);

const struct process *shape_window(struct script *script, const struct process *lazy);
const struct process *shape_aged(struct script *script, const struct process *lazy);
const struct process *unfold_without_markers(struct script *script, const struct process *shaped);
/* "t1 = 2, t2 > 5", from a term's notes. */
void show_markers(const struct value *markers, GString *out);

/* The rest is in marker_caps.c. */
struct marker_table *marker_table_new(struct budget *budget);
void marker_table_free(struct marker_table *table);
/* Notes where a new declaration or expression reads markers. */
void note_marker_reads(struct script *script, const struct node *node);
void note_start(struct script *script, const struct process *process);

#define MARKER_DEAD (-1)
/* The least age from which on `process` treats all ages of the marker alike, or some age above that. */
int64_t marker_cap(struct script *script, const struct symbol *marker, const struct process *process);
bool marker_is_ever_read(struct script *script, const struct symbol *marker);
/* For a marker that is: a cap for every term, from the text alone. Fails only once the budget has ended.
 * Unlike the others, these two take the lock and do not unwind. */
bool marker_textual_cap(struct script *script, const struct symbol *marker, int64_t *cap);
/* Says that the marker of a LAZY_READ is not set, and by which calls it is reached so. */
_Noreturn void fail_unset(struct script *script, const struct process *read);
#endif
