/* What the user adds to a model: the command's options, and the lines of the `model` block. */
#ifndef UMLRT_IMPORT_SETTINGS_SETTINGS_H
#define UMLRT_IMPORT_SETTINGS_SETTINGS_H
#include "umlrt-import/action/tree.h"
#include "umlrt-import/settings/words.h"

struct translation;
struct import_options;

/* Durations are kept in billionths: of a second, or of the model's own unit. */
#define ONE_UNIT INT64_C(1000000000)

struct interval {
    int64_t low, high;
};

struct settings {
    unsigned queue, timers;
    /* All capsules on one thread, or each on its own. With neither, as the model may be deployed. */
    bool single_scheduler, free_scheduler;
    bool has_queue, has_latency; /* the option was given */
    struct interval latency;
    int64_t tick, grid, step_time; /* 0 unless given */
};

bool settings_read(struct translation *translation, const struct import_options *options);
/* Warns if the options go against the model's own assignment to threads. Needs the system. */
void settings_check_threads(struct translation *translation);
/* Reads "1ms..30ms" or "5s" at `*text`. False if it is neither. */
bool settings_read_interval(struct translation *translation, const char **text, struct span span,
                            struct interval *interval);
/* Nanoseconds in "ms" and the like, or 0. */
int64_t settings_unit(const char *name);
/* "250 ms", or "250" if the model's time has no units. */
const char *settings_time_text(const struct translation *translation, int64_t billionths);
/* The same, for any thread. Free with g_free. */
char *settings_time_string(const struct translation *translation, int64_t billionths);

enum directive_kind {
    DIRECTIVE_RANGE,     /* target : interval */
    DIRECTIVE_TAKES,     /* target : interval */
    DIRECTIVE_LATENCY,   /* target : interval */
    DIRECTIVE_TIMER,     /* target : interval */
    DIRECTIVE_REPLACE,   /* target with code */
    DIRECTIVE_OBSERVE,   /* code as target */
    DIRECTIVE_CRASH,     /* target */
    DIRECTIVE_LOSE,      /* target */
    DIRECTIVE_SET,       /* target = code; once it is read, it is a DIRECTIVE_REPLACE with `is_value` */
    DIRECTIVE_REPLICATE, /* target : interval.low */
    DIRECTIVE_RETURNS,   /* code : interval */
    DIRECTIVE_REST,      /* code: a condition; it covers no instance */
    DIRECTIVE_IGNORE,    /* member; it covers no instance */
};

struct directive {
    enum directive_kind kind;
    struct span span;
    const char *text;
    GPtrArray *target; /* of char */
    /* The first `owner_words` of the target name instances, or else a class; the rest a member of it. */
    unsigned owner_words;
    const struct uml_class *class;
    const char *member;
    struct interval interval;
    struct action_code code;
    bool is_value; /* the code is the first value of an attribute */
    bool is_applied;
};

/* Reads the lines, and makes the replacements that hold for a whole class. Needs the model. */
bool directives_read(struct translation *translation, const GArray *lines);
/* Works out whom each line speaks of. Needs the system. */
bool directives_bind(struct translation *translation);
bool directive_covers(const struct directive *directive, const struct uml_instance *instance);
/* Makes the replacement in the line's class, and in those that inherit the code. */
void directive_replace_in_class(struct translation *translation, struct directive *directive);
/* Gives a part or a port of the line's class, and of its heirs, the line's replication. */
void directive_replicate(struct translation *translation, struct directive *directive);
/* Reports what is unread in the classes of the system, less what `ignore` lines name. */
void directives_check_unread(struct translation *translation);
/* Where the code stands that a line for some instances of the class replaces. NULL after an error. */
struct action_code **directive_instance_slot(struct translation *translation,
                                             const struct directive *directive,
                                             const struct uml_class *class);
/* Reports each line that has had no effect. */
void directives_check_applied(struct translation *translation);

/* The transitions that the words from `first` up to `end` name. */
GPtrArray *select_transitions(struct uml_pool *pool, const struct uml_machine *machine,
                              const GPtrArray *words, unsigned first, unsigned end);
/* The same for states: `Inner`, or `Outer.Inner` to tell twins apart. */
GPtrArray *select_states(struct uml_pool *pool, const struct uml_machine *machine, const GPtrArray *words,
                         unsigned first, unsigned end);
/* Whether the word can be the last of those that name the vertex: its name, its ID, or what it goes by if it
 * has no name of its own: `final`, `choice_2`, or `Idle_2` for the second of twins. */
bool select_word_names(const struct uml_machine *machine, const struct uml_vertex *vertex, const char *word);
/* The shortest words that name it alone. */
const char *selector_of_state(struct uml_pool *pool, const struct uml_machine *machine,
                              const struct uml_vertex *state);
const char *selector_of_transition(struct uml_pool *pool, const struct uml_machine *machine,
                                   const struct uml_transition *transition);
#endif
