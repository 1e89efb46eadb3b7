/* A .cctl file, parsed. This needs no model, so an importer can ask what the requirements speak of before it
 * writes one. cctl2cspt/claims.h then binds them to a script. */
#ifndef CCTL2CSPT_REQUIREMENTS_H
#define CCTL2CSPT_REQUIREMENTS_H
#include "cspt/source/diagnostics.h"

struct requirements;

/* Takes `source`. NULL after an error. Free the result after any script that it has been bound to. */
struct requirements *requirements_parse(struct source *source, struct diagnostics *diagnostics);
/* None at all, and no source. */
struct requirements *requirements_new(void);
void requirements_free(struct requirements *requirements);
const struct source *requirements_source(const struct requirements *requirements);
/* Whether there is a claim or a `model` block, and not only definitions. */
bool requirements_say_something(const struct requirements *requirements);
/* An atom outside every temporal operator is most likely a slip, and so an error. The file in a stored report
 * may have one all the same, and must still be read. */
void requirements_allow_bare_atoms(struct requirements *requirements);

/* A number with a unit of time. */
struct written_duration {
    struct span span;
    int64_t nanoseconds;
};

/* Whatever stands where an event or a condition may, and is not the name of a `prop`. */
struct written_atom {
    struct span span;
    /* Without comments, and with at most one space between words. Names that are no identifiers keep their
     * double quotes. */
    const char *text;
    /* The instance path of the enclosing `component` block, or NULL. */
    const char *instance;
    /* It stands in an assumption about the environment. Only binding knows that, and sets it. */
    bool is_about_environment;
};

/* A `const` or a `prop`. */
struct written_definition {
    const char *name;
    struct span span;
    struct span block; /* NO_SPAN at the top of the file */
};

/* These arrays are in source order, and belong to the requirements. */

/* Of struct written_duration: all that stand outside `model` blocks, and a divisor of each quotient. */
const GArray *requirements_durations(const struct requirements *requirements);
/* Of struct written_atom. Variables and constants still stand by name, as in `lock[i]@open`, and a `prop` at
 * the top of the file has no instance, although a block that uses it lends it its own. */
const GArray *requirements_atoms(const struct requirements *requirements);
/* Of struct written_definition. */
const GArray *requirements_definitions(const struct requirements *requirements);
/* Of struct span: each line of the `model` blocks, without its comment and the space around it. */
const GArray *requirements_model_lines(const struct requirements *requirements);

/* Makes the requirements speak of more than their file does. The atom's texts are borrowed. */
void requirements_add_atom(struct requirements *requirements, struct written_atom atom);
void requirements_add_duration(struct requirements *requirements, struct written_duration duration);

enum { DURATION_OF_BARE_ONE = 1000000000 };
/* Reads a number and its unit, if it has one, and moves `*text` past them. The result is in nanoseconds, or
 * in billionths for a bare number; -1 if there is no number, or if it is too fine or too large. */
int64_t duration_read(const char **text, const char *end, bool *has_unit);
#endif
