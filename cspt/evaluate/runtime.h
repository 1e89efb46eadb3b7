/* The state of a script's evaluation, private to cspt/evaluate/, cspt/process/ and cspt/script.c.
 *
 * A failure unwinds to the nearest `attempt` with longjmp. That leaks nothing, because evaluation holds only
 * permanent records, scratch lists and trail entries, and `attempt` gives the last two back.
 *
 * Variables are bound shallowly: each symbol has one slot, and the trail restores it. Closures copy the
 * values of their free variables, so nothing ever looks at a slot that its own scope has not set. */
#ifndef CSPT_EVALUATE_RUNTIME_H
#define CSPT_EVALUATE_RUNTIME_H
#include <setjmp.h>

#include "cspt/evaluate/intern.h"
#include "cspt/script.h"
#include "cspt/syntax/program.h"

enum failure {
    FAILURE_NONE,
    FAILURE_ERROR,  /* the script is at fault */
    FAILURE_DEPTH,  /* recursion too deep, which is reported as an error */
    FAILURE_FUEL,   /* more steps than the attempt allowed */
    FAILURE_BUDGET, /* passes through every attempt but the outermost */
};

/* Scratch space, opened and closed like a stack. */
struct list {
    union {
        const void **at;
        const struct value **values;
        const struct process **terms;
        const struct node **nodes;
        const struct symbol **symbols;
    };
    size_t count, capacity, depth;
};

struct trail_entry {
    const void **address;
    const void *old;
};

/* A function call in progress. `items` are its captured values, then its arguments. */
struct frame {
    const struct frame *caller;
    const struct node *declaration, *place;
    const struct value *const *items;
};

/* Where a term came from. It is not part of the term's identity: the first to make a term sets it. */
struct site {
    const struct process *within; /* the call of the named process */
    const struct node *node;
    const struct value *markers;
    const struct process *written; /* the operator as it was first built */
};

/* What an attempt restores. */
struct context {
    jmp_buf *handler;
    struct diagnostics *diagnostics; /* NULL while errors are not to be reported */
    const struct frame *frame;
    const struct node *at;   /* where an error is placed */
    struct span outer_place; /* the same while `at` is NULL */
    struct site site;
    uint64_t step_limit;
    uintptr_t stack_floor;
    bool speculating;
};

struct symbol_state {
    const struct value *value; /* the slot of a variable, or the value of a global */
    const struct constructor *constructor;
    uint32_t stamp;
    bool plain; /* a local definition that is bound like a variable */
};

struct script {
    struct program *program;
    struct budget *budget, *turn;
    GRecMutex lock;
    struct context context;
    enum failure failure;
    uint64_t steps, checkpoint, next_clock;
    uintptr_t stack_top;

    struct arena arena;
    struct intern_table values, terms, blobs;
    struct symbol_state *symbols; /* by id */
    struct node_facts *facts;     /* by id */
    size_t symbol_count, node_count, declaration_count;
    struct trail_entry *trail;
    size_t trail_count, trail_capacity;
    struct list **lists;
    size_t open_lists, list_count;
    uint32_t stamp; /* a fresh mark for each walk over nodes or terms */

    const struct value *empty_sequence, *empty_set;
    const struct event_set *no_events, *only_tock;
    struct event_table *events;
    struct marker_table *markers;
    const struct process *stop, *timed_stop, *skip, *timed_skip, *divergence, *terminated;
    struct script_contents *contents;
};

/* Runs `work` under the script's lock, reporting to `diagnostics`, which may be NULL. False if it failed. */
bool runtime_enter(struct script *script, struct span place, struct diagnostics *diagnostics,
                   void (*work)(struct script *script, void *argument), void *argument);
/* Runs `work` for at most `fuel` steps, without reporting its errors. */
enum failure attempt(struct script *script, uint64_t fuel,
                     void (*work)(struct script *script, void *argument), void *argument);
void runtime_clear(struct script *script);

_Noreturn void unwind(struct script *script, enum failure failure);
/* An error at context.at, with the chain of calls. */
_Noreturn void fail(struct script *script, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, where each %s of `format` stands for the next of two values. `hint` may be NULL. */
_Noreturn void fail_about(struct script *script, const char *hint, const char *format,
                          const struct value *first, const struct value *second);
/* Adds the error, for the caller to add to before it unwinds. NULL if errors are not being reported. */
struct diagnostic *report(struct script *script, const char *format, ...) G_GNUC_PRINTF(2, 3);

void runtime_checkpoint(struct script *script);
/* Accounts for work, and now and then reads the clock. */
static inline void spend(struct script *script, uint64_t steps)
{
    script->steps += steps;
    if (G_UNLIKELY(script->steps >= script->checkpoint))
        runtime_checkpoint(script);
}

static inline size_t stack_used(const struct script *script)
{
    return script->stack_top - (uintptr_t)__builtin_frame_address(0);
}

_Noreturn void fail_too_deep(struct script *script);
void runtime_deepen(struct script *script);
/* Every recursion asks on each level. */
static inline void check_depth(struct script *script)
{
    if (G_UNLIKELY((uintptr_t)__builtin_frame_address(0) < script->context.stack_floor))
        runtime_deepen(script);
}

/* Zeroed, and kept for the script's life. */
void *allocate(struct script *script, size_t bytes);
/* budget_reserve, unwinding on failure. */
void reserve(struct script *script, void *address, size_t count, size_t size);
/* The one permanent copy of these bytes. */
const void *intern_bytes(struct script *script, const void *bytes, size_t size);

struct list *list_open(struct script *script);
/* Closes `list`, and any opened after it. */
void list_close(struct script *script, struct list *list);
void list_reserve(struct script *script, struct list *list, size_t count);
static inline void list_add(struct script *script, struct list *list, const void *item)
{
    if (G_UNLIKELY(list->count == list->capacity))
        list_reserve(script, list, list->count + 1);
    list->at[list->count++] = item;
}
void list_add_all(struct script *script, struct list *list, const void *items, size_t count);

void trail_grow(struct script *script);
/* Sets the pointer at `address` until the trail is undone. */
static inline void trail_set(struct script *script, void *address, const void *value)
{
    if (G_UNLIKELY(script->trail_count == script->trail_capacity))
        trail_grow(script);
    const void **pointer = address;
    script->trail[script->trail_count++] = (struct trail_entry){pointer, *pointer};
    *pointer = value;
}

static inline void trail_undo(struct script *script, size_t mark)
{
    for (size_t i = script->trail_count; i-- > mark;)
        *script->trail[i].address = script->trail[i].old;
    script->trail_count = mark;
}

static inline void bind_symbol(struct script *script, const struct symbol *symbol, const struct value *value)
{
    trail_set(script, &script->symbols[symbol->id].value, value);
}

/* What a memo holds while its value is being worked out. */
extern const char IN_PROGRESS[];
#endif
