/* A loaded CSPM or CSP+T script: parsed, type-checked, and evaluated on demand. This is what the rest of the
 * program sees of the language. Values, processes and strings that it returns live as long as the script.
 *
 * A function that fails (NULL or false) has either added an error to `diagnostics` or found the script's
 * budget ended. Every function here, in cspt/process/ and in cspt/reference/ takes the script's lock, so any
 * thread may call them. */
#ifndef CSPT_SCRIPT_H
#define CSPT_SCRIPT_H
#include "cspt/base/budget.h"
#include "cspt/base/event.h"
#include "cspt/property.h"
#include "cspt/source/diagnostics.h"

struct script;
struct value;
struct process;
struct program;

struct script_options {
    bool timed;                  /* CSP+T rather than plain CSPM */
    const char *const *settings; /* "NAME=VALUE" replacements of top-level constants; NULL, or NULL-ended */
    struct budget *budget;       /* borrowed for the script's life */
};

/* Takes `source`. Evaluates nothing. */
struct script *script_load(struct source *source, const struct script_options *options,
                           struct diagnostics *diagnostics);
void script_free(struct script *script);
/* Takes `source` and adds its declarations, which see all earlier ones, at a cost that follows its size
 * alone. After a failure the script is as it was. */
bool script_extend(struct script *script, struct source *source, struct diagnostics *diagnostics);
bool script_is_timed(const struct script *script);
bool script_declares(struct script *script, const char *name);
struct budget *script_budget(const struct script *script);
/* Until the next call, evaluation also gives up once `turn` has ended, as if its own budget had. That leaves
 * the script fit for more work. Nothing is charged to `turn`, which may be NULL. A timed script ignores it.
 */
void script_set_turn(struct script *script, struct budget *turn);
/* Whether neither its budget nor its turn has ended. */
bool script_may_go_on(const struct script *script);
/* The syntax, for cspt/syntax/program.h. */
struct program *script_program(const struct script *script);
/* The top file, then the files it includes. NULL past the end. */
const struct source *script_source(const struct script *script, size_t index);

/* The lock is recursive. Hold it to read terms directly. */
void script_lock(struct script *script);
void script_unlock(struct script *script);

/* A name that an expression may use beside the script's own. */
struct binding {
    const char *name;
    const struct value *value;
};

/* Parses, type-checks and evaluates the expression that `text` covers, whose source must outlive the
 * script. */
const struct value *script_evaluate(struct script *script, struct span text, const struct binding *bindings,
                                    size_t binding_count, struct diagnostics *diagnostics);
/* The same for text that stands in no file. */
const struct value *script_evaluate_text(struct script *script, const char *text,
                                         struct diagnostics *diagnostics);

/* Conversions. A value of the wrong kind is an error at `place`. */
bool script_integer(struct script *script, const struct value *value, struct span place, int64_t *integer,
                    struct diagnostics *diagnostics);
/* The members of a finite set or sequence, in order. */
GPtrArray *script_members(struct script *script, const struct value *value, struct span place,
                          struct diagnostics *diagnostics);
/* The events that an event, a channel with some of its fields, or a set of those covers. Free with g_free. */
struct event_set *script_events(struct script *script, const struct value *value, struct span place,
                                struct diagnostics *diagnostics);
/* The process as a check sees it: in a timed script, with timeouts hidden and maximal progress applied. */
const struct process *script_process(struct script *script, const struct value *value, struct span place,
                                     struct diagnostics *diagnostics);
/* In CSPM's notation. Free with g_free. */
char *script_show(struct script *script, const struct value *value, struct diagnostics *diagnostics);
/* As the script would spell it; the reserved events are "tau", "tick", "timeout", "tock" and "other". */
const char *script_event_name(struct script *script, event_id event);
/* Every event numbered so far is below this. Those of very large channels are numbered on first use. */
size_t script_event_count(struct script *script);
/* A hash of the events that were numbered on first use, in their order. Two runs on one script that agree on
 * it give their events the same numbers. */
uint64_t script_event_order(struct script *script);
/* False if `name` spells no event. */
bool script_find_event(struct script *script, const char *name, event_id *event);

struct assertion {
    struct span span;
    const char *text; /* as written, without `assert`, on one line */
    bool negated;
    enum property property;
    enum semantic_model model;
    struct span formula; /* PROPERTY_FORMULA: what stands between the quotes */
    /* These are set by script_evaluate_assertion, with options such as `tau priority` applied. */
    const struct process *specification, *implementation;
    const event_id *trace;
    size_t trace_length;
};
size_t script_assertion_count(const struct script *script);
const struct assertion *script_assertion(const struct script *script, size_t index);
bool script_evaluate_assertion(struct script *script, size_t index, struct diagnostics *diagnostics);
/* The expression of each `print`, for script_evaluate; NO_SPAN past the end. */
struct span script_print(const struct script *script, size_t index);

/* One member of a `component` or `subsystem` declaration. */
struct instance_name {
    struct span span;
    const char *family; /* "client" */
    const char *full;   /* "client(0)" */
    const struct value *const *arguments;
    size_t argument_count;
};

struct component {
    struct instance_name name;
    /* With maximal progress applied. Its termination is a tau, after which it idles; it never ticks. */
    const struct process *process;
    /* The same, but offering tick while it idles, for deadlock checks. Equal to `process` if its text shows
     * that it cannot terminate. */
    const struct process *ending;
    const struct event_set *inputs, *outputs, *labels;
    const struct event_set *alphabet; /* their union, without tock */
};

struct subsystem {
    struct instance_name name;
    const size_t *members; /* indices of components */
    size_t member_count;
};

struct architecture {
    const struct component *components;
    size_t component_count;
    const struct subsystem *subsystems;
    size_t subsystem_count;
};
const struct architecture *script_architecture(struct script *script, struct diagnostics *diagnostics);
#endif
