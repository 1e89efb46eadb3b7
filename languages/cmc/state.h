/* A state as a tree. Its leaves are the active invokes, choices, kills and replications, and its inner parts
 * are blocks and the scopes of kill labels. The scopes of variables and names have been widened to the whole
 * state. Trees live in the pool of their space until its top is set back. */
#ifndef LANGUAGES_CMC_STATE_H
#define LANGUAGES_CMC_STATE_H
#include "cspt/base/numbering.h"
#include "languages/cmc/parser.h"
#include "languages/pool.h"

enum cows_part_kind {
    PART_LEAF,
    PART_BLOCK, /* also the root */
    PART_SCOPE,
    PART_COPY, /* of a replication beside it, made to see what it could do; never stored */
};

struct cows_part {
    enum cows_part_kind kind;
    const struct cows_token *tokens; /* of a leaf */
    uint32_t shape;                  /* of a leaf: see `shapes`; NUMBERING_NONE if it is not known */
    struct cows_token label;         /* of a scope */
    bool is_second_copy;
    bool is_dying; /* a scope in which a kill of its label is active */
    uint64_t hash; /* which ignores the numbers of variables and labels */
    struct cows_part *parent, *first, *next;
};

/* The workspace for the states of one program. One thread at a time may use it. */
struct cows_space {
    const struct cows_program *program;
    struct pool pool;
    struct numbering *shapes; /* leaves, with 0 for the numbers of their variables and labels */
    uint64_t *hashes;         /* by shape */
    struct numbering *states;
    uint32_t next_number;                                /* for a new variable, label or unborn name */
    struct cows_token opened[SCANNER_MAXIMUM_DEPTH + 1]; /* by the number of a declaration being entered */
};

void cows_space_init(struct cows_space *space, const struct cows_program *program, struct budget *budget);
void cows_space_clear(struct cows_space *space);

/* A new part, which becomes the first child of `parent` unless that is NULL. */
struct cows_part *cows_add(struct cows_space *space, struct cows_part *parent, enum cows_part_kind kind);
void cows_add_leaf(struct cows_space *space, struct cows_part *parent, const struct cows_token *tokens,
                   uint32_t shape);
/* Adds the service inside `head`, with new variables, labels and unborn names for its declarations. */
void cows_activate(struct cows_space *space, struct cows_part *parent, const struct cows_token *head);
bool cows_same_leaf(const struct cows_part *part, const struct cows_token *tokens);

/* The number of the state, which ignores the order of parts, empty blocks, unused declarations, and whole
 * copies beside their replication. The tree is tidied on the way. NUMBERING_NONE once the budget has ended.
 */
uint32_t cows_store(struct cows_space *space, struct cows_part *root);
/* Sets `next_number` above the numbers in the state. */
struct cows_part *cows_fetch(struct cows_space *space, uint32_t state);
#endif
