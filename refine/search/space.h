/* The states that a question is about, and the threads that work on them. Several searches of one space share
 * its keys and its normal form. A state is a row of words: the machine's state, with the number of a node
 * above its bits if there is a specification. Functions that return false have met a failing machine, the end
 * of the budget, a rank that has stopped, or a reason to start again. */
#ifndef REFINE_SEARCH_SPACE_H
#define REFINE_SEARCH_SPACE_H
#include "refine/search/question.h"
#include "refine/store/dictionary.h"
#include "refine/store/folding.h"

/* Each starts false. When one turns out to be needed, it is set and the work starts again. */
struct tactics {
    bool wide_nodes;     /* leave room for any number of nodes, though a row may no longer fit a word */
    bool tree;           /* fold rows as a tree, though they are narrow enough for a tight folding */
    bool antichain;      /* prune covered pairs */
    bool keeps_suspects; /* also while the taus seem to have no cycle */
};

struct trap {
    uint64_t *keys;
    size_t count;
    struct dictionary *members; /* NULL if it is empty */
};

struct space {
    const struct question *question;
    const struct search_options *options;
    struct budget *budget;
    struct tactics tactics;
    bool starts_again;

    struct cluster *cluster; /* NULL if this rank searches alone */
    bool cluster_stopped;

    size_t words, node_offset, node_bits;
    struct folding *folding;
    struct normal_form *normal_form; /* or NULL */
    /* How each event's kind differs from `other_kind`; the last entry serves all later events. */
    uint8_t *kind_changes;
    event_id last_kind;

    /* States in the trap are wrong. Those at `last_node` have no steps, and are wrong if `seeks_last_node`.
     */
    struct trap trap;
    uint32_t last_node;
    bool seeks_last_node;

    struct crew *crew;
    struct walker **walkers; /* by member of the crew; made when first needed, but for the leader's */
    uint64_t work;           /* states handed out so far */
    struct progress progress;
    gint64 next_report;
};

/* Borrows its arguments. Call space_close whatever the result. */
bool space_open(struct space *space, const struct question *question, const struct search_options *options,
                struct tactics tactics, struct cluster *cluster);
void space_close(struct space *space);
void trap_clear(struct trap *trap);

static inline uint32_t space_node(const struct space *space, const uint64_t *row)
{
    unsigned shift = space->node_offset % 64;
    row += space->node_offset / 64;
    return row[0] >> shift | (shift + space->node_bits > 64 ? row[1] << (64 - shift) : 0);
}
/* Writes the machine's state of a row. */
void space_state(const struct space *space, const uint64_t *row, uint64_t *state);
/* Writes the first row. `*exists` is false if the specification allows everything from the start. */
bool space_initial(struct space *space, uint64_t *row, bool *exists);

/* Cuts the numbers below `count` into batches, and calls `job` once for each: on several threads if there are
 * enough, and starting them in order. Stops early when a job returns false or the budget ends, but never
 * leaves out a batch before one that it has started. */
typedef bool batch_job(struct walker *walker, uint64_t first, size_t count, void *context);
bool space_for_batches(struct space *space, uint64_t count, batch_job *job, void *context);
#endif
