/* A state of the pi-calculus: a multiset of threads, some of whose names are private. States and threads are
 * immutable, and live in the pool of their space until its top is set back. */
#ifndef LANGUAGES_SLMC_PROCESS_STATE_H
#define LANGUAGES_SLMC_PROCESS_STATE_H
#include "cspt/base/numbering.h"
#include "languages/slmc/syntax/syntax.h"

/* From the top: the spelling to show, in 32 bits; an index that no other name in use has; and one bit that is
 * set if the name is private. A global name's index is its spelling. */
typedef uint64_t pi_name;
enum { PI_PRIVATE = 1 };
#define PI_NO_NAME UINT64_MAX

static inline pi_name pi_name_of(uint32_t spelling, uint32_t index)
{
    return (pi_name)spelling << 32 | (pi_name)index << 1;
}

static inline uint32_t pi_index(pi_name name)
{
    return (uint32_t)name >> 1;
}

static inline uint32_t pi_spelling(pi_name name)
{
    return name >> 32;
}

/* A thread of the text, together with which of its variables hold the same name. */
struct pi_form {
    const struct pi_part *part;
    uint32_t number;
    /* Forms that are the same process, given the same names, share this: the number of the first of them. */
    uint32_t shape;
    uint32_t arity;
    struct pi_variables variables; /* the free ones that it really uses, globals included */
    const uint32_t *places;        /* by variable: which of a thread's names it holds */
    const uint32_t *channels;      /* by branch: the same for the channel */
};

struct pi_thread {
    const struct pi_form *form;
    pi_name names[]; /* distinct */
};

struct pi_state {
    const struct pi_thread **threads;
    uint32_t count;
    uint32_t next_index; /* above that of every name in use, in the state or around it */
};

/* The workspace for the states of one file. One thread at a time may use it. */
struct pi_space {
    const struct slmc_file *file;
    struct pool pool;
    pi_name *values; /* by variable, while a thread is being unfolded */
    struct pi_forms *forms;
    /* By the index of a name. All zero between calls. */
    uint32_t *marks, mark_count;
    uint64_t work; /* counts roughly the threads that were handled */
    uint64_t next_poll;
    bool has_stopped;
};

/* Borrows both. It cannot run definitions that the file gains afterwards. */
struct pi_space *pi_space_new(const struct slmc_file *file, struct budget *budget);
void pi_space_free(struct pi_space *space);
/* Counts some work, and now and then asks the budget. Once false, it stays so. */
bool pi_space_goes_on(struct pi_space *space, uint32_t work);
/* `marks`, with room for the names of this state. */
uint32_t *pi_space_marks(struct pi_space *space, const struct pi_state *state);

/* False if the process has more than SLMC_MAXIMUM_THREADS threads. */
bool pi_start(struct pi_space *space, const struct pi_instance *process, struct pi_state *state);
/* How many threads a process starts; more than SLMC_MAXIMUM_THREADS is not exact. */
uint32_t pi_threads_of(const struct pi_process *process);
/* Gives the variables of the thread their names, in `values`. */
void pi_load(struct pi_space *space, const struct pi_thread *thread);
/* Appends the threads of a process whose free variables have their `values`. The state has room for them. */
void pi_unfold(struct pi_space *space, const struct pi_process *process, struct pi_state *state);

bool pi_same_thread(const struct pi_thread *first, const struct pi_thread *second);
bool pi_occurs(const struct pi_state *state, pi_name name);

struct pi_names {
    pi_name *items;
    uint32_t count;
};
/* The private names of the state, or else its free names and the `others`. Each comes once. */
struct pi_names pi_names_of(struct pi_space *space, const struct pi_state *state, bool private,
                            struct pi_names others);
/* The state with `from` replaced by `to`, which does not occur in it. */
struct pi_state pi_rename(struct pi_space *space, const struct pi_state *state, pi_name from, pi_name to);
/* The state with all its private names made free. */
struct pi_state pi_open(struct pi_space *space, const struct pi_state *state);
#endif
