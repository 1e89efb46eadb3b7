/* The evaluator's own view of terms. Everything here unwinds on failure, and takes interned event sets.
 *
 * A term is shaped once its active operands have been evaluated and its operators tidied. A shaped term is a
 * state unless it `needs_markers`: some active part of it sets or reads one, which markers.h then resolves.
 */
#ifndef CSPT_PROCESS_TERM_H
#define CSPT_PROCESS_TERM_H
#include "cspt/evaluate/value.h"
#include "cspt/process/process.h"

/* The operands of a lazy term are values. From LAZY_LOOP on, the first is a process: its body. */
enum lazy_form {
    LAZY_NOT,
    LAZY_CLOSURE, /* code is an expression; its captured values */
    LAZY_CALL,    /* code is a declaration; its captured values and arguments */
    LAZY_CHAOS,   /* code is the set; whether it is timed */
    LAZY_BUFFER,  /* code is its description; the contents */
    /* For these two, code is the alphabet; the specification, and what follows an event that it forbids. */
    LAZY_TRACE_WATCHDOG,
    LAZY_FAILURE_WATCHDOG,
    LAZY_DETER, /* the process, which sees no markers from outside */
    LAZY_LOOP,
    LAZY_WINDOW, /* the members of struct window */
    LAZY_READ,   /* the same, measured from the marker that code is */
    LAZY_MARK,   /* code is the marker that it sets */
    LAZY_AGED,   /* the markers that the body sees */
};

struct term {
    const struct process *shaped;
    struct site site;
    uint32_t stamp;
    uint8_t form;
    uint8_t may_terminate; /* an enum answer */
    bool needs_markers;
    struct process process;
};

static inline struct term *term_of(const struct process *process)
{
    return (struct term *)((char *)process - offsetof(struct term, process));
}

static inline bool is_lazy(const struct process *process, enum lazy_form form)
{
    return term_of(process)->form == form;
}

static inline const struct value *const *lazy_items(const struct process *lazy)
{
    return (const struct value *const *)(const void *)lazy->operands;
}

static inline const struct process *lazy_body(const struct process *lazy)
{
    return process_of(lazy_items(lazy)[0]);
}

static inline size_t active_operand_count(const struct process *process)
{
    return process->kind >= PROCESS_SEQUENCE ? 1 : process->count;
}

/* The steps of a menu are collected in a list, as an event and a target in turn. */
#define ITSELF NULL /* as a target: the menu that is being made */
static inline void add_step(struct script *script, struct list *steps, event_id event,
                            const struct process *target)
{
    list_add(script, steps, value_integer(event));
    list_add(script, steps, target);
}

static inline size_t step_count(const struct list *steps)
{
    return steps->count / 2;
}

static inline event_id step_event(const struct list *steps, size_t index)
{
    return integer_of(steps->values[2 * index]);
}

/* Makes the script's constant processes. */
void terms_start(struct script *script);
/* "STOP", "SKIP" and the like, or else "a process". */
const char *term_constant_name(const struct script *script, const struct process *process);

/* Closes `steps`, which may be in any order and have repeats. */
const struct process *term_menu(struct script *script, struct list *steps);
const struct process *term_lazy(struct script *script, enum lazy_form form, const void *code,
                                const struct value *const *items, size_t count);
const struct process *term_operator(struct script *script, enum process_kind kind,
                                    const struct process_details *details,
                                    const struct process *const *operands, size_t count);

const struct process *term_run(struct script *script, const struct event_set *events);
const struct process *term_with_set(struct script *script, enum process_kind kind,
                                    const struct event_set *set, const struct process *const *operands,
                                    size_t count);
const struct process *term_binary(struct script *script, enum process_kind kind, const struct event_set *set,
                                  const struct process *left, const struct process *right);
const struct process *term_alphabetised(struct script *script, const struct process *const *operands,
                                        const struct event_set *const *alphabets, size_t count);
/* Closes `events`, which holds each `from` and its `to` in turn, made by value_integer. */
const struct process *term_rename(struct script *script, const struct process *operand, struct list *events);
/* Closes `rules`, which holds each lower set and its higher set in turn. */
const struct process *term_prioritise(struct script *script, const struct process *operand,
                                      struct list *rules);
const struct process *term_compress(struct script *script, const struct process *operand,
                                    enum compression compression);
/* `component` is NULL, or a name that lives as long as the script. */
const struct process *term_maximal_progress(struct script *script, const struct process *operand,
                                            const char *component);
const struct process *term_close(struct script *script, const struct process *operand, const char *component);
const struct process *term_labelled_sequence(struct script *script, const struct process *first,
                                             const struct process *second, const char *component);

/* Makes new terms take their notes from `process`. */
void term_inherit_site(struct script *script, const struct process *process);
const struct process *term_shape(struct script *script, const struct process *process);
const struct process *term_unfold(struct script *script, const struct process *process);
/* A choice over shaped operands, with nested choices flattened and its menus merged. */
const struct process *term_tidy_choice(struct script *script, const struct process *choice);
/* Errs towards yes. */
bool term_may_terminate(struct script *script, const struct process *process);
#endif
