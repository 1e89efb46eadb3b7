/* Process terms, and the operational meaning of each kind.
 *
 * Terms are immutable, interned per script, and live as long as it does, so any thread may read their fields
 * without the script's lock. A state is an unfolded term: two states are the same exactly if their pointers
 * are. Functions fail as in cspt/script.h; one without diagnostics fails only when the budget has ended, and
 * passes on a NULL term, so that calls can be nested.
 *
 * Rules that hold for every kind:
 *  - A tick leads to PROCESS_TERMINATED. It is not urgent and can be refused like any event (as in FDR), so a
 *    state is stable exactly if it has no tau.
 *  - A tau of an active operand is a tau of the whole, replaces that operand only, and keeps its cause.
 *  - EVENT_TIMEOUT is a visible event that belongs to no set or renaming. It is therefore never synchronised,
 *    and resolves a choice or fires an interrupt. No alphabet blocks it and no projection hides it. Only the
 *    hiding that process_close adds lists it.
 *  - EVENT_TOCK is an ordinary event but for process_after_tock. Timed operators have it in their sets, and a
 *    waiting prefix, STOP, SKIP, a window or a deadline is a menu with or without a tock step. */
#ifndef CSPT_PROCESS_PROCESS_H
#define CSPT_PROCESS_PROCESS_H
#include "cspt/compression.h"
#include "cspt/script.h"

enum process_kind {
    /* No steps. Only ever a whole state, never an operand of an operator. */
    PROCESS_TERMINATED,
    /* Does events[i] and becomes operands[i]. `events` ascends, may repeat, and may hold tau, tick, timeout
     * and tock. This is STOP, SKIP, DIV, RUN, CHAOS, WAIT, internal choice, every prefix, and choices of
     * these. */
    PROCESS_MENU,
    /* An event of `set` needs all operands, and moves them all. Any other visible event or tick of an operand
     * resolves the choice: the whole becomes that operand's target. */
    PROCESS_CHOICE,
    /* Tick needs all operands. Without `alphabets`, so does an event of `set`, and any other is done by one
     * operand alone. With them, an event needs all operands whose alphabet has it, and at least one; an
     * operand's event outside its own alphabet is blocked. */
    PROCESS_PARALLEL,
    /* Both operands are active. An event of `set` needs both, and moves both. Any other visible event moves
     * operands[0] in place, or takes operands[1] to a target that replaces the whole. Either may tick. */
    PROCESS_INTERRUPT,
    /* In these three, operands[0] is active and operands[1] waits. When the first does tock and stays in
     * place, the second is replaced by process_after_tock of it. */
    PROCESS_SEQUENCE,  /* a tick of the first is a tau (cause tau) to the second */
    PROCESS_EXCEPTION, /* an event of `set` stays visible and leads to the second */
    PROCESS_SLIDING,   /* a visible event of the first resolves it; there is always a tau to the second */
    /* The rest have one operand, and stay in place until it ticks. */
    PROCESS_HIDE,    /* an event of `set` becomes a tau, whose cause it is */
    PROCESS_PROJECT, /* the same for every event outside `set` but tick and timeout */
    PROCESS_RENAME,  /* an event becomes each `to` that `pairs` gives it, or else stays itself */
    /* A step on an event of some rules[i].lower is removed while the operand can do tau, tick, timeout or an
     * event of rules[i].higher. */
    PROCESS_PRIORITY,
    /* A state that has taus keeps one of them, and nothing else. Which one is the implementer's choice. A run
     * lists the taus that were followed. */
    PROCESS_CHASE,
    PROCESS_COMPRESS, /* the operand's steps */
    /* Not yet evaluated; opaque. Only a menu's target or a waiting operand of an unfolded term can be lazy.
     */
    PROCESS_LAZY,
};

struct event_pair {
    event_id from, to;
};

struct priority_rule {
    const struct event_set *lower, *higher;
};

/* What an operator has beside its operands. Interned, as is each event set in it. */
struct process_details {
    const struct event_set *set;              /* empty where it is not used, never NULL */
    const struct event_set *const *alphabets; /* one for each operand, or NULL */
    const struct event_pair *pairs;           /* ascending by `from`, then `to`; neither is tau or tick */
    size_t pair_count;
    const struct priority_rule *rules;
    size_t rule_count;
    enum compression compression;
    const char *component; /* for people only: the component that this is, or NULL */
};

struct process {
    enum process_kind kind;
    uint32_t count;  /* of operands */
    uint32_t number; /* distinct and dense within a script, for indexing; it depends on the order of work */
    bool holds_markers;
    union {
        const event_id *events;                /* of a menu */
        const struct process_details *details; /* of an operator */
        const void *code;                      /* of a lazy term; private, as are its operands */
    };
    const struct process *operands[];
};

/* The place of the menu's first step on `event`, or of the next greater. */
static inline size_t menu_place(const struct process *menu, event_id event)
{
    size_t first = 0;
    for (size_t end = menu->count; first < end;) {
        size_t middle = (first + end) / 2;
        if (menu->events[middle] < event)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* The state that `process` stands for: not lazy, and with every active operand unfolded in turn. Memoised.
 * It may be of another kind, since nested hidings merge and a choice of menus becomes a menu. Evaluation
 * errors surface here, unguarded recursion among them, so unfold a target only once it is reached. */
const struct process *process_unfold(struct script *script, const struct process *process,
                                     struct diagnostics *diagnostics);
/* What process_unfold would give if that takes no work, or else NULL. The caller holds the script's lock. */
const struct process *process_known_state(const struct process *process);
/* Starts to load a term that will soon be unfolded. */
void process_prefetch(const struct process *process);
/* The same operator over `process->count` other operands, which may be lazy. Unfold it to get a state. */
const struct process *process_with_operands(struct script *script, const struct process *process,
                                            const struct process *const *operands);
/* A waiting operand with its markers one unit older: itself unless it `holds_markers`. Ages are capped, so
 * repeating this reaches a fixed point whenever the bounds are finite. */
const struct process *process_after_tock(struct script *script, const struct process *waiting);
const struct process *process_terminated(struct script *script);

/* Constructors, with the plain meanings above: none adds tock to a set. They copy their arguments, and their
 * results are not yet unfolded. `count` is at least 1 for a parallel. */
const struct process *process_menu(struct script *script, const event_id *events,
                                   const struct process *const *targets, size_t count);
const struct process *process_run(struct script *script, const struct event_set *events);
const struct process *process_parallel(struct script *script, const struct process *const *operands,
                                       size_t count, const struct event_set *synchronised);
const struct process *process_alphabetised(struct script *script, const struct process *const *operands,
                                           const struct event_set *const *alphabets, size_t count);
const struct process *process_sequence(struct script *script, const struct process *first,
                                       const struct process *second);
const struct process *process_hide(struct script *script, const struct process *process,
                                   const struct event_set *hidden);
/* `pairs` may be in any order. */
const struct process *process_rename(struct script *script, const struct process *process,
                                     const struct event_pair *pairs, size_t count);
const struct process *process_compress(struct script *script, const struct process *process,
                                       enum compression compression);
/* Hides timeouts, then applies maximal progress: no tock while tau or tick is possible. */
const struct process *process_close(struct script *script, const struct process *process);
/* Components in parallel, each on its alphabet and tock. With `may_end` it is built from their `ending`
 * processes, and can tick once all have terminated; without, it never ticks. No components idle. */
const struct process *process_system(struct script *script, const struct component *const *components,
                                     size_t count, bool may_end);

/* For people. These are notes from when a term was first made, and no part of its meaning. */
struct process_description {
    char *state;   /* the named process that it is in, with its arguments; or STOP, SKIP and the like */
    char *markers; /* "t1 = 2, t2 > 5" as ages, or "" */
    struct span place;
};
/* Free the strings with g_free. */
struct process_description process_describe(struct script *script, const struct process *process);
/* The named process that an operand of a parallel began as, or NULL. Free with g_free. */
char *process_operand_name(struct script *script, const struct process *parallel, size_t index);
#endif
