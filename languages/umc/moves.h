/* The steps of each object as changes to fields, remembered so that the model's code seldom runs.
 *
 * Most objects have few states of their own, and their moves are remembered for each. An object that holds a
 * whole system in its attributes never has the same state twice, and is taken apart instead: each conjunct of
 * a guard, and each action, is remembered by only the fields that it uses.
 *
 * Each thread has a cache of its own. It takes the store's lock when it first needs it, and keeps it until
 * umc_cache_rest. */
#ifndef LANGUAGES_UMC_MOVES_H
#define LANGUAGES_UMC_MOVES_H
#include "languages/umc/memo.h"

struct umc_change {
    uint32_t field, code;
};

/* Each field comes at most once. The `change_count` changes are followed by `delivery_count` others, whose
 * field is a queue and whose code stands for what is added to it. */
struct umc_move {
    event_id event;
    uint32_t change_count, delivery_count;
    struct umc_change changes[];
};
static inline const struct umc_move *umc_next_move(const struct umc_move *move)
{
    return (const struct umc_move *)(move->changes + move->change_count + move->delivery_count);
}

struct umc_moves {
    int64_t priority;
    const struct umc_fault *fault; /* or NULL */
    uint32_t count;
    uint32_t moves[]; /* of struct umc_move, back to back */
};

struct umc_cache {
    struct umc_store *store;
    const bool *taken_apart; /* by object */
    uint64_t *misses;        /* optional: by object, how often its moves had to be worked out */
    bool holds_lock;
    size_t most_bytes;
    struct umc_memory memory;
    struct umc_object_memos *memos; /* by object */
    struct numbering *deliveries;
    uint32_t *delivered;
    /* What umc_find_moves has found: the moves of the objects that may go. */
    const struct umc_moves **found;
    size_t found_count, found_room;
};

/* Borrows its arguments. */
void umc_cache_start(struct umc_cache *cache, struct umc_store *store, const bool *taken_apart);
void umc_cache_clear(struct umc_cache *cache);
void umc_cache_lock(struct umc_cache *cache);
void umc_cache_rest(struct umc_cache *cache);

/* Sets `found`, which is valid until the next call. False once the budget has ended. */
bool umc_find_moves(struct umc_cache *cache, const uint32_t *codes);
/* The code of a queue after a delivery. NUMBERING_NONE once the budget has ended. */
uint32_t umc_delivered(struct umc_cache *cache, struct umc_change delivery, uint32_t queue);
#endif
