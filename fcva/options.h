/* One table of options, which feeds parsing, the help, the manual page, completion and the report. */
#ifndef FCVA_OPTIONS_H
#define FCVA_OPTIONS_H
#include "cspt/source/diagnostics.h"

enum option {
    OPTION_REPORT,
    OPTION_ONLY,
    OPTION_WHOLE,
    OPTION_ANY,
    OPTION_SYMMETRY,
    OPTION_CONTRACTS,
    OPTION_WITNESSES,
    OPTION_MARGIN,
    OPTION_TRACE,
    OPTION_CACHE,
    OPTION_NO_CACHE,
    OPTION_TOLERANCE,
    OPTION_LANGUAGE,
    OPTION_FORMULAS,
    OPTION_COUNT_STATES,
    OPTION_PRODUCTS,
    OPTION_ASSERT,
    OPTION_MODEL,
    OPTION_TO,
    OPTION_OBSERVE,
    OPTION_WITH,
    OPTION_REQUIREMENTS,
    OPTION_OUTPUT,
    OPTION_TOP,
    OPTION_INCLUDE,
    OPTION_QUEUE,
    OPTION_LATENCY,
    OPTION_SCHEDULER,
    OPTION_TIMERS,
    OPTION_TICK,
    OPTION_SET,
    OPTION_JSON,
    OPTION_VERBOSE,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_TIMEOUT,
    OPTION_NO_REDUCE,
    OPTION_HELP,
    OPTION_COUNT
};

/* Sets of options. */
#define OPTION_BIT(option) (UINT64_C(1) << (option))
#define OPTIONS_BETWEEN(first, last) (OPTION_BIT((last) + 1) - OPTION_BIT(first))
#define OPTIONS_IMPORT OPTIONS_BETWEEN(OPTION_TOP, OPTION_TICK)
#define OPTIONS_COMMON OPTIONS_BETWEEN(OPTION_SET, OPTION_HELP)

struct option_description {
    const char *name;
    char letter;
    const char *value; /* what stands for its value in the help; NULL for a switch */
    const char *help;
    bool shapes_results; /* a report records it, and repeats it in its command */
};
extern const struct option_description option_table[OPTION_COUNT];

struct options {
    char **arguments; /* what is no option; NULL-ended */
    unsigned argument_count;
    /* Each value that an option was given, NULL-ended; NULL if it was not. A switch has none. */
    char **values[OPTION_COUNT];
    gboolean given[OPTION_COUNT];
    /* Checked, and with the defaults filled in. */
    unsigned threads;
    size_t memory;
    double timeout;
};

/* `words` begins with the command's name. Clear the options whatever the result. */
bool options_parse(struct options *options, char **words, uint64_t allowed, struct diagnostics *diagnostics);
void options_clear(struct options *options);
/* The last value given, or NULL. */
const char *options_text(const struct options *options, enum option option);
/* Leaves `*number` alone if the option is absent. False after an error. */
bool options_number(const struct options *options, enum option option, unsigned most, unsigned *number,
                    struct diagnostics *diagnostics);
/* The index of the value among those that the table lists between bars. The same conventions. */
bool options_choice(const struct options *options, enum option option, unsigned *index,
                    struct diagnostics *diagnostics);
#endif
