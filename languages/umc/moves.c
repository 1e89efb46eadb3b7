#include "languages/umc/moves.h"

#include "languages/umc/plan.h"
#include "languages/umc/record.h"

/* A cache that outgrows its share of the memory starts afresh. */
enum { MOST_BYTES = 64 << 20, SHARE_OF_ROOM = 16, BYTES_OF_A_DELIVERY = 32 };

/* Made when first needed. */
struct umc_object_memos {
    const struct umc_memo *moves, *plans;
};

void umc_cache_start(struct umc_cache *cache, struct umc_store *store, const bool *taken_apart)
{
    *cache = (struct umc_cache){.store = store,
                                .taken_apart = taken_apart,
                                .most_bytes = MIN(MOST_BYTES, budget_room(store->budget) / SHARE_OF_ROOM)};
}

static void forget(struct umc_cache *cache)
{
    umc_memory_clear(&cache->memory);
    g_clear_pointer(&cache->deliveries, numbering_free);
    g_clear_pointer(&cache->delivered, budget_release);
}

void umc_cache_clear(struct umc_cache *cache)
{
    forget(cache);
    budget_release(cache->found);
}

void umc_cache_lock(struct umc_cache *cache)
{
    if (!cache->holds_lock)
        pthread_mutex_lock(&cache->store->lock);
    cache->holds_lock = true;
}

void umc_cache_rest(struct umc_cache *cache)
{
    if (cache->holds_lock)
        pthread_mutex_unlock(&cache->store->lock);
    cache->holds_lock = false;
}

static bool start_afresh(struct umc_cache *cache)
{
    struct budget *budget = cache->store->budget;
    forget(cache);
    cache->memory = (struct umc_memory){.budget = budget, .table_room = cache->most_bytes / 2};
    cache->deliveries = numbering_new(3 * sizeof(uint32_t), budget);
    cache->memos = arena_allocate(&cache->memory.arena, budget,
                                  cache->store->system->objects->len * sizeof *cache->memos);
    return cache->memos != NULL;
}

static bool is_full(const struct umc_cache *cache)
{
    return cache->memory.arena.total + cache->memory.hashed_bytes > cache->most_bytes;
}

static bool start_object(struct umc_cache *cache, uint32_t object)
{
    uint32_t count = umc_cell_count(umc_object_at(cache->store->system, object)->class);
    g_autofree bool *used = g_new0(bool, count);
    struct umc_object_memos *memos = &cache->memos[object];
    umc_cache_lock(cache);
    used[UMC_CELL_CONTROL] = true;
    if (cache->taken_apart[object] &&
        (memos->plans = umc_memo_new(&cache->memory, cache->store, object, used)) == NULL)
        return false;
    memset(used, true, count);
    return (memos->moves = umc_memo_new(&cache->memory, cache->store, object, used)) != NULL;
}

/* A memo's word holds a pointer here. */
static const void *pointer_in(const uint64_t *word)
{
    const void *pointer = NULL;
    memcpy(&pointer, word, sizeof pointer);
    return pointer;
}

static const void *keep_pointer(uint64_t *word, const void *pointer)
{
    memcpy(word, &pointer, sizeof pointer);
    return pointer;
}

/* Only the objects of the greatest priority may go. */
static inline bool add_found(struct umc_cache *cache, const struct umc_moves *moves)
{
    if (moves == NULL)
        return false;
    if (moves->count == 0 && moves->fault == NULL)
        return true;
    if (cache->found_count > 0 && moves->priority != cache->found[0]->priority) {
        if (moves->priority < cache->found[0]->priority)
            return true;
        cache->found_count = 0;
    }
    if (cache->found_count == cache->found_room) {
        if (!budget_reserve(cache->store->budget, &cache->found, 2 * cache->found_room + 16,
                            sizeof *cache->found))
            return false;
        cache->found_room = 2 * cache->found_room + 16;
    }
    cache->found[cache->found_count++] = moves;
    return true;
}

static inline const struct umc_moves *recall_moves(struct umc_cache *cache, const struct umc_memo *memo,
                                                   uint32_t object, const uint32_t *codes,
                                                   const struct umc_transition *transition)
{
    uint64_t *word = umc_memo_word(&cache->memory, memo, codes);
    if (word == NULL || *word != 0)
        return word == NULL ? NULL : pointer_in(word);
    umc_cache_lock(cache);
    if (cache->misses != NULL)
        cache->misses[object]++;
    return keep_pointer(word, umc_record_moves(&cache->memory, cache->store, object, codes, transition));
}

/* The transitions that the block's tests rule out, with the flags of their words. */
static inline bool run_tests(struct umc_cache *cache, uint32_t object, const uint32_t *codes,
                             const struct umc_block *block, uint64_t *result)
{
    uint64_t ruled_out = 0;
    for (const struct umc_test *test = block->tests, *end = test + block->test_count; test < end; test++) {
        /* A look into a table is cheaper than a mispredicted branch around it. */
        if (test->memo->table == NULL && (test->concerns & ~ruled_out) == 0)
            continue;
        uint64_t *word = umc_memo_word(&cache->memory, test->memo, codes);
        if (word == NULL)
            return false;
        if (G_UNLIKELY(*word == 0)) {
            umc_cache_lock(cache);
            *word = umc_run_test(cache->store, object, codes, test);
        }
        ruled_out |= *word;
    }
    *result = ruled_out;
    return true;
}

/* `*settled` tells whether the plan has found the object's moves. It has not if no transition is enabled, so
 * that the queue has its turn; or if a test has faulted, which a guard that is run in order might not. */
static bool follow_plan(struct umc_cache *cache, uint32_t object, const uint32_t *codes, bool *settled)
{
    uint64_t *word = umc_memo_word(&cache->memory, cache->memos[object].plans, codes);
    if (word != NULL && *word == 0) {
        umc_cache_lock(cache);
        keep_pointer(word, umc_plan_new(&cache->memory, cache->store, object, codes));
    }
    const struct umc_plan *plan = word == NULL ? NULL : pointer_in(word);
    if (plan == NULL)
        return false;
    for (const struct umc_block *block = plan->blocks; block < plan->blocks + plan->count; block++) {
        uint64_t ruled_out = 0;
        if (!run_tests(cache, object, codes, block, &ruled_out))
            return false;
        if (ruled_out & UMC_TEST_FAULTED) {
            *settled = false;
            return true;
        }
        for (uint64_t left = ~ruled_out & ((UINT64_C(1) << block->count) - 1); left != 0; left &= left - 1) {
            unsigned i = __builtin_ctzll(left);
            if (!add_found(cache,
                           recall_moves(cache, block->actions[i], object, codes, block->transitions[i])))
                return false;
            *settled = true;
        }
    }
    /* With an empty queue, which has code 0, there is nothing else. */
    *settled |= plan->count > 0 && codes[cache->store->first_field[object] + UMC_CELL_QUEUE] == 0;
    return true;
}

bool umc_find_moves(struct umc_cache *cache, const uint32_t *codes)
{
    if ((cache->memos == NULL || is_full(cache)) && !start_afresh(cache))
        return false;
    const struct umc_store *store = cache->store;
    cache->found_count = 0;
    for (const uint32_t *active = store->active; active < store->active + store->active_count; active++) {
        uint32_t object = *active;
        if (cache->memos[object].moves == NULL && !start_object(cache, object))
            return false;
        bool settled = false, is_suspended = codes[store->first_field[object] + UMC_CELL_SUSPENSION] != 0;
        if (cache->taken_apart[object] && !is_suspended && !follow_plan(cache, object, codes, &settled))
            return false;
        if (!settled &&
            !add_found(cache, recall_moves(cache, cache->memos[object].moves, object, codes, NULL)))
            return false;
    }
    return true;
}

uint32_t umc_delivered(struct umc_cache *cache, struct umc_change delivery, uint32_t queue)
{
    struct umc_store *store = cache->store;
    uint32_t key[] = {delivery.field, delivery.code, queue},
             number = numbering_find(cache->deliveries, key, sizeof key);
    if (number != NUMBERING_NONE)
        return cache->delivered[number];
    umc_cache_lock(cache);
    umc_value after =
        umc_deliver(&store->heap, umc_value_of(store, delivery.field, queue), umc_vector(delivery.code));
    uint32_t code = umc_code_of(store, delivery.field, after);
    if (!budget_reserve(store->budget, &cache->delivered, numbering_count(cache->deliveries) + 1,
                        sizeof code) ||
        (number = numbering_add(cache->deliveries, key, sizeof key)) == NUMBERING_NONE)
        return NUMBERING_NONE;
    cache->memory.hashed_bytes += BYTES_OF_A_DELIVERY;
    return cache->delivered[number] = code;
}
