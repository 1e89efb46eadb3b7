/* From an XMI file to CSP+T text, with what is needed to speak of the result in the modeller's terms. */
#ifndef UMLRT_IMPORT_IMPORT_H
#define UMLRT_IMPORT_IMPORT_H
#include <jansson.h>

#include "cspt/base/budget.h"
#include "cspt/source/diagnostics.h"
#include "umlrt-import/timing.h"

struct requirements;
struct vocabulary;

enum { IMPORT_MOST_PLACES = 1000 };

/* The texts of the command's options, or NULL for their defaults. */
struct import_options {
    const char *top, *queue, *latency, *scheduler, *timers, *tick;
    /* If not 0, the billionths in a tock: a divisor of the tick that would be chosen. Unlike `tick`, it
     * assumes nothing. */
    int64_t grid;
    int64_t step_time; /* the billionths that each step may take, beyond its sleeps and `takes` lines */
    const char *const *include_folders; /* NULL-ended, or NULL */
    /* Or NULL. Its durations, its `model` block and the attributes it mentions shape the translation. */
    const struct requirements *requirements;
    /* Leaving any state is an event, and not only one that the requirements name. */
    bool watches_all_states;
    /* The end of each step is an event, of the kind "rest". */
    bool watches_steps;
    struct budget *budget;
};

struct import_counts {
    bool known; /* the XML could be read */
    unsigned capsules, protocols, state_machines, states, transitions;
};

struct import;
/* NULL after an error; `found` is filled in either way. Abstractions are added as warnings. */
struct import *import_model(const char *path, const struct import_options *options,
                            struct import_counts *found, struct diagnostics *diagnostics);
/* The same for a file that has been read. Takes `source`. */
struct import *import_source(struct source *source, const struct import_options *options,
                             struct import_counts *found, struct diagnostics *diagnostics);
void import_free(struct import *import);

/* Everything below belongs to the import. */
const char *import_text(const struct import *import);
/* A .cctl file that checks the basics and lists the names a formula can use. */
const char *import_starter_requirements(const struct import *import);
/* What the names and durations in requirements mean. */
const struct vocabulary *import_vocabulary(const struct import *import);
const struct import_timing *import_timing(const struct import *import);
/* The model in the modeller's terms, as doc/reference/report-format.md describes under "model". */
const json_t *import_description(const struct import *import);
/* What an event of the text (as script_event_name spells it) is to the modeller, as
 * doc/reference/report-format.md describes under "steps". The caller owns the result. NULL for an event that
 * the import did not make. */
json_t *import_describe_event(const struct import *import, const char *event);
/* Sentences on what makes the system large, and on the lines and options that would shrink it. `component` is
 * that of the text in which a search has met the most states, and `states` says how many; it is NULL if none
 * stands out. Free with g_free. */
char *import_describe_growth(const struct import *import, const char *component, const char *states);
#endif
