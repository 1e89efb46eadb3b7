#include "languages/umc/machine.h"

#include "languages/umc/moves.h"
#include "refine/store/hash.h"

/* Up to so many steps of a state are compared with each other to find repeats. */
enum { FEW_STEPS = 24 };
/* The trial goes depth first, so that it meets the values that come late, but now and then starts from
 * another state that it has seen. It stops early on a model whose states are dear. */
enum { TRIAL_STRIDE = 100, TRIAL_SEED = 1, TRIAL_WORK = 20 * 1000 * 1000, TRIAL_BYTES = 16 << 20 };
enum { PROBE_WORK = 5 * UMC_MOST_WORK };

struct cursor {
    struct umc_machine *machine;
    struct umc_cache cache;
    bool is_trial;
    uint32_t *codes, *target_codes;
    /* The steps so far. All from the budget. */
    uint32_t *first;
    event_id *events;
    uint64_t *targets;
    size_t count, room;
};

static struct machine_cursor *open_cursor(struct machine *base)
{
    struct umc_machine *machine = (struct umc_machine *)base;
    struct cursor *cursor = g_new(struct cursor, 1);
    *cursor = (struct cursor){.machine = machine,
                              .codes = g_new(uint32_t, machine->store->field_count),
                              .target_codes = g_new(uint32_t, machine->store->field_count)};
    umc_cache_start(&cursor->cache, machine->store, machine->taken_apart);
    return (struct machine_cursor *)cursor;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct cursor *cursor = (struct cursor *)opaque;
    umc_cache_clear(&cursor->cache);
    g_free(cursor->codes);
    g_free(cursor->target_codes);
    budget_release(cursor->first);
    budget_release(cursor->events);
    budget_release(cursor->targets);
    g_free(cursor);
}

static bool make_room(struct cursor *cursor, size_t more)
{
    const struct umc_store *store = cursor->machine->store;
    size_t room = 2 * (cursor->count + more);
    if (!budget_reserve(store->budget, &cursor->events, room, sizeof *cursor->events) ||
        !budget_reserve(store->budget, &cursor->targets, room * store->words, sizeof *cursor->targets))
        return false;
    cursor->room = room;
    return true;
}

/* NUMBERING_NONE once the budget has ended. */
static inline uint32_t code_after(struct cursor *cursor, const struct umc_move *move, uint32_t index)
{
    struct umc_change change = move->changes[index];
    return index < move->change_count ? change.code
                                      : umc_delivered(&cursor->cache, change, cursor->codes[change.field]);
}

static bool move_by_codes(struct cursor *cursor, const struct umc_move *move, uint64_t *target)
{
    struct umc_store *store = cursor->machine->store;
    memcpy(cursor->target_codes, cursor->codes, store->field_count * sizeof *cursor->codes);
    for (uint32_t i = 0; i < move->change_count + move->delivery_count; i++)
        if ((cursor->target_codes[move->changes[i].field] = code_after(cursor, move, i)) == NUMBERING_NONE)
            return false;
    umc_cache_lock(&cursor->cache);
    return umc_pack(store, cursor->target_codes, target);
}

/* Patches a copy of the source, unless either state is an outlier. */
__attribute__((always_inline)) static inline bool apply_move(struct cursor *cursor, const uint64_t *source,
                                                             size_t words, const struct umc_move *move,
                                                             uint64_t *target)
{
    if (source[0] & UMC_OUTLIER)
        return move_by_codes(cursor, move, target);
    const struct umc_field *fields = cursor->machine->store->fields;
    for (size_t i = 0; i < words; i++)
        target[i] = source[i];
    for (uint32_t i = 0, count = move->change_count + move->delivery_count; i < count; i++) {
        uint32_t number = move->changes[i].field, code = code_after(cursor, move, i);
        if (code > fields[number].largest || code == NUMBERING_NONE)
            return move_by_codes(cursor, move, target);
        target[words == 1 ? 0 : fields[number].word] ^= (uint64_t)(code ^ cursor->codes[number])
                                                        << fields[number].shift;
    }
    return true;
}

static bool drop_repeats_by_table(struct cursor *cursor, size_t first, size_t words)
{
    size_t kept = first, bytes = (words + 1) * sizeof(uint64_t);
    struct numbering *seen = numbering_new(bytes, cursor->machine->store->budget);
    g_autofree uint64_t *key = g_malloc(bytes);
    uint32_t number = 0;
    for (size_t i = first; i < cursor->count && number != NUMBERING_NONE; i++) {
        key[words] = cursor->events[i];
        memcpy(key, cursor->targets + i * words, words * sizeof *key);
        if ((number = numbering_add(seen, key, bytes)) == kept - first) {
            cursor->events[kept] = cursor->events[i];
            memcpy(cursor->targets + kept++ * words, key, words * sizeof *key);
        }
    }
    cursor->count = kept;
    numbering_free(seen);
    return number != NUMBERING_NONE;
}

/* Steps with the same labels and the same target are one. */
__attribute__((always_inline)) static inline bool drop_repeats(struct cursor *cursor, size_t first,
                                                               size_t words)
{
    const uint64_t *targets = cursor->targets;
    uint64_t marks = 0;
    for (size_t i = first; i < cursor->count; i++) {
        uint64_t mark = UINT64_C(1) << (hash_words(targets + i * words, words) >> 58);
        if (marks & mark) {
            if (cursor->count - first > FEW_STEPS)
                return drop_repeats_by_table(cursor, first, words);
            for (size_t k = first; k < i; k++) {
                if (cursor->events[k] == cursor->events[i] &&
                    memcmp(targets + k * words, targets + i * words, words * sizeof *targets) == 0) {
                    cursor->count--;
                    memmove(cursor->events + i, cursor->events + i + 1,
                            (cursor->count - i) * sizeof *cursor->events);
                    memmove(cursor->targets + i * words, targets + (i + 1) * words,
                            (cursor->count - i) * words * sizeof *targets);
                    i--;
                    break;
                }
            }
        }
        marks |= mark;
    }
    return true;
}

/* All limits but that of integers take long to reach, so a probe may not go on meeting them. */
static bool keeps_quiet(const struct cursor *cursor, struct umc_fault fault)
{
    const struct umc_machine *machine = cursor->machine;
    return cursor->is_trial || (machine->is_probing != NULL && *machine->is_probing &&
                                (fault.limit == UMC_LIMIT_INTEGER || machine->store->heap.work < PROBE_WORK));
}

static bool report(struct cursor *cursor, struct umc_fault fault)
{
    umc_cache_lock(&cursor->cache);
    if (!keeps_quiet(cursor, fault) && !cursor->machine->has_reported) {
        umc_fault_report(fault, cursor->machine->diagnostics);
        cursor->machine->has_reported = true;
    }
    return false;
}

__attribute__((always_inline)) static inline bool expand_state(struct cursor *cursor, const uint64_t *state,
                                                               size_t words)
{
    struct umc_cache *cache = &cursor->cache;
    if (state[0] & UMC_OUTLIER) {
        umc_cache_lock(cache);
        umc_unpack(cache->store, state, cursor->codes);
    } else {
        umc_unpack_fitting(cache->store, state, cursor->codes);
    }
    if (!umc_find_moves(cache, cursor->codes))
        return false;
    size_t first = cursor->count;
    for (size_t i = 0; i < cache->found_count; i++) {
        const struct umc_moves *moves = cache->found[i];
        if (moves->fault != NULL)
            return report(cursor, *moves->fault);
        if (cursor->count + moves->count > cursor->room && !make_room(cursor, moves->count))
            return false;
        const struct umc_move *move = (const struct umc_move *)moves->moves;
        for (uint32_t k = 0; k < moves->count; k++, move = umc_next_move(move)) {
            cursor->events[cursor->count] = move->event;
            if (!apply_move(cursor, state, words, move, cursor->targets + cursor->count++ * words))
                return false;
        }
    }
    return drop_repeats(cursor, first, words);
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    struct cursor *cursor = (struct cursor *)opaque;
    const struct umc_store *store = cursor->machine->store;
    cursor->count = 0;
    bool ok = budget_is_open(store->budget) &&
              budget_reserve(store->budget, &cursor->first, count + 1, sizeof *cursor->first) &&
              make_room(cursor, 1);
    for (size_t i = 0; ok && i < count; i++) {
        ok = store->words == 1 ? expand_state(cursor, states + i, 1)
                               : expand_state(cursor, states + i * store->words, store->words);
        cursor->first[i + 1] = cursor->count;
    }
    umc_cache_rest(&cursor->cache);
    if (ok)
        cursor->first[0] = 0;
    *steps = (struct steps){cursor->first, cursor->events, cursor->targets};
    return ok;
}

static void free_machine(struct machine *base)
{
    struct umc_machine *machine = (struct umc_machine *)base;
    umc_store_free(machine->store);
    g_free(machine->taken_apart);
    g_free((void *)base->initial);
    g_free(machine);
}

static void count_values(const struct umc_store *store, uint32_t *counts)
{
    for (uint32_t i = 0; i < store->field_count; i++)
        counts[i] = numbering_count(store->fields[i].values);
}

/* Before the layout, every state but the first is an outlier, and their numbers tell which are new. */
static void run_trial(struct umc_machine *machine, size_t most_states)
{
    struct umc_store *store = machine->store;
    struct cursor *cursor = (struct cursor *)open_cursor(&machine->base);
    g_autofree uint64_t *misses = cursor->cache.misses = g_new0(uint64_t, store->system->objects->len);
    g_autofree uint32_t *earlier = g_new0(uint32_t, store->field_count),
                        *later = g_new0(uint32_t, store->field_count);
    g_autoptr(GArray) waiting =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint64_t)), (uint64_t[]){0}, 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(TRIAL_SEED);
    size_t done = 0,
           most_bytes = budget_used(store->budget) + MIN(TRIAL_BYTES, budget_room(store->budget) / 8);
    uint32_t added = 1;
    bool ok = cursor->is_trial = true;
    for (; ok && waiting->len > 0 && done < most_states && store->heap.work < TRIAL_WORK &&
           budget_used(store->budget) < most_bytes;
         done++) {
        uint32_t choices = done % TRIAL_STRIDE == 0 ? waiting->len : MAX(added, 1),
                 known = numbering_count(store->outliers);
        uint32_t index = waiting->len - 1 - g_rand_int_range(random, 0, (int)choices);
        uint64_t state = g_array_index(waiting, uint64_t, index);
        g_array_remove_index_fast(waiting, index);
        struct steps steps;
        ok = expand((struct machine_cursor *)cursor, &state, 1, &steps);
        added = numbering_count(store->outliers) - known;
        for (uint64_t number = known; number < known + added; number++)
            g_array_append_vals(waiting, (uint64_t[]){number << 1 | UMC_OUTLIER}, 1);
        /* At powers of two, so that `earlier` is from a quarter to a half of the way, whenever the end comes.
         */
        if ((done & (done - 1)) == 0) {
            memcpy(earlier, later, store->field_count * sizeof *later);
            count_values(store, later);
        }
    }
    for (guint object = 0; object < store->system->objects->len; object++)
        machine->taken_apart[object] = misses[object] > done / 4;
    close_cursor((struct machine_cursor *)cursor);
    umc_store_lay_out(store, ok && waiting->len == 0 ? NULL : earlier);
}

struct umc_machine *umc_machine_new(const struct umc_system *system, size_t trial_states,
                                    struct budget *budget, struct diagnostics *diagnostics)
{
    static const struct machine_operations operations = {
        .open = open_cursor, .expand = expand, .close = close_cursor, .free = free_machine};
    struct umc_store *store = umc_store_new(system, budget, diagnostics);
    if (store == NULL)
        return NULL;
    struct umc_machine *machine = g_new(struct umc_machine, 1);
    *machine = (struct umc_machine){
        .store = store, .diagnostics = diagnostics, .taken_apart = g_new0(bool, system->objects->len)};
    run_trial(machine, trial_states);
    machine->base = (struct machine){.operations = &operations,
                                     .words = store->words,
                                     .bits = store->bits,
                                     .initial = g_new0(uint64_t, store->words),
                                     .on_demand = true};
    return machine;
}
