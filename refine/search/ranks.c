#include "refine/search/ranks.h"

#include <pthread.h>
#include <string.h>

#include "refine/cluster/cluster.h"
#include "refine/store/hash.h"

enum { PROBE_STEPS = 512 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return hash_word(hash ^ hash >> 29 ^ word);
}

/* Hashes all that a wandering run through the machine sees. */
static bool probe_machine(struct machine *machine, uint64_t *hash)
{
    size_t words = machine->words;
    g_autofree uint64_t *state = g_memdup2(machine->initial, words * sizeof *state);
    struct machine_cursor *cursor = machine->operations->open(machine);
    struct steps steps;
    bool expanded = true;
    for (size_t i = 0; i < PROBE_STEPS && (expanded = machine->operations->expand(cursor, state, 1, &steps));
         i++) {
        size_t count = steps.first[1];
        *hash = mix(*hash, count + 1);
        for (size_t k = 0; k < count; k++)
            *hash = mix(mix(*hash, steps.events[k]), hash_words(steps.targets + k * words, words));
        memcpy(state, count == 0 ? machine->initial : steps.targets + hash_scale(*hash, count) * words,
               words * sizeof *state);
    }
    machine->operations->close(cursor);
    return expanded;
}

bool ranks_can_split(const struct question *question, struct cluster *cluster, struct budget *budget)
{
    uint64_t hash = mix(question->identity, question->machine->bits);
    bool can = !question->machine->on_demand && probe_machine(question->machine, &hash);
    size_t bytes = 0;
    uint64_t *all =
        cluster_gather(cluster, can ? &(struct parcel){&hash, sizeof hash} : NULL, budget, &bytes);
    can = all != NULL && bytes == cluster_size(cluster) * sizeof hash;
    for (size_t rank = 0; can && rank < cluster_size(cluster); rank++)
        can = all[rank] == hash;
    budget_release(all);
    return can;
}

static void *gather(struct space *space, const void *data, size_t bytes, size_t *total_bytes)
{
    void *all = cluster_gather(space->cluster, &(struct parcel){data, bytes}, space->budget, total_bytes);
    space->cluster_stopped = all == NULL;
    return all;
}

bool ranks_conclude(struct space *space, bool succeeded)
{
    if (space->cluster == NULL)
        return succeeded;
    if (succeeded)
        return ranks_tally(space, &(struct tally){0});
    size_t bytes = 0;
    if (!space->cluster_stopped)
        cluster_gather(space->cluster, NULL, space->budget, &bytes);
    return false;
}

bool ranks_tally(struct space *space, struct tally *tally)
{
    if (space->cluster == NULL)
        return true;
    size_t bytes = 0;
    struct tally *all = gather(space, tally, sizeof *tally, &bytes);
    if (all == NULL)
        return false;
    *tally = (struct tally){0};
    for (const struct tally *one = all; one < all + bytes / sizeof *all; one++)
        *tally =
            (struct tally){tally->sum + one->sum, MAX(tally->most, one->most), tally->flags | one->flags};
    budget_release(all);
    return true;
}

bool ranks_share(struct space *space, void *address, size_t *count, size_t size)
{
    if (space->cluster == NULL)
        return true;
    void *own = NULL;
    size_t bytes = 0;
    memcpy(&own, address, sizeof own);
    void *all = gather(space, own, *count * size, &bytes);
    if (all == NULL)
        return false;
    budget_release(own);
    memcpy(address, &all, sizeof all);
    *count = bytes / size;
    return true;
}

static bool unfold_all(struct space *space, const uint64_t *keys, size_t count, uint64_t *rows)
{
    for (size_t done = 0; done < count; done += WALKER_MOST_STATES) {
        size_t size = MIN(WALKER_MOST_STATES, count - done);
        const uint64_t *some = folder_unfold(space->walkers[0]->folder, keys + done, size);
        if (some == NULL)
            return false;
        memcpy(rows + done * space->words, some, size * space->words * sizeof *rows);
    }
    return true;
}

bool ranks_share_keys(struct space *space, uint64_t **keys, size_t *count)
{
    if (space->cluster == NULL)
        return true;
    size_t row_bytes = space->words * sizeof(uint64_t);
    uint64_t *rows = budget_allocate(space->budget, *count, row_bytes);
    bool shared = rows != NULL && unfold_all(space, *keys, *count, rows) &&
                  ranks_share(space, &rows, count, row_bytes) &&
                  budget_reserve(space->budget, keys, *count, sizeof **keys) &&
                  folder_fold(space->walkers[0]->folder, rows, NULL, *count, *keys);
    budget_release(rows);
    return shared;
}

bool ranks_share_wanted(struct space *space)
{
    if (space->cluster == NULL)
        return true;
    size_t count = 0, bytes = 0;
    const uint32_t *own = normal_form_wanted(space->normal_form, &count);
    uint32_t *all = gather(space, own, count * sizeof *own, &bytes);
    if (all == NULL)
        return false;
    for (size_t i = 0; i < bytes / sizeof *all; i++)
        normal_form_want(space->normal_form, all[i]);
    budget_release(all);
    return true;
}

/* Hashes once more than the tables do, so that a rank's rows still spread over all of its own. */
static size_t owner_of(const uint64_t *row, size_t words, size_t rank_count)
{
    return hash_scale(mix(hash_words(row, words), 0), rank_count);
}

bool ranks_is_mine(const struct space *space, const uint64_t *row)
{
    return owner_of(row, space->words, cluster_size(space->cluster)) == cluster_rank(space->cluster);
}

struct sack {
    uint64_t *rows;
    size_t count;
};

struct post {
    struct space *space;
    pthread_mutex_t lock;
    struct sack sacks[]; /* by rank */
};

struct post *post_new(struct space *space)
{
    struct post *post = g_malloc0(sizeof *post + cluster_size(space->cluster) * sizeof *post->sacks);
    post->space = space;
    pthread_mutex_init(&post->lock, NULL);
    return post;
}

void post_free(struct post *post)
{
    if (post == NULL)
        return;
    for (unsigned rank = 0; rank < cluster_size(post->space->cluster); rank++)
        budget_release(post->sacks[rank].rows);
    g_free(post);
}

bool post_take(struct post *post, struct walker *walker)
{
    const struct space *space = post->space;
    size_t words = space->words, kept = 0, size = cluster_size(space->cluster),
           own = cluster_rank(space->cluster);
    bool fits = true;
    pthread_mutex_lock(&post->lock);
    for (struct sack *sack = post->sacks; fits && sack < post->sacks + size; sack++)
        fits = budget_reserve(space->budget, &sack->rows, (sack->count + walker->picked_count) * words,
                              sizeof(uint64_t));
    for (size_t i = 0; fits && i < walker->picked_count; i++) {
        const uint64_t *row = walker->picked_rows + i * words;
        size_t owner = owner_of(row, words, size);
        struct sack *sack = &post->sacks[owner];
        for (size_t word = 0; word < words; word++)
            sack->rows[sack->count * words + word] = walker->picked_rows[kept * words + word] = row[word];
        walker->picked_steps[kept] = walker->picked_steps[i];
        sack->count += owner != own;
        kept += owner == own;
    }
    pthread_mutex_unlock(&post->lock);
    walker->picked_count = kept;
    return fits;
}

uint64_t *post_deliver(struct post *post, size_t *count)
{
    struct space *space = post->space;
    size_t size = cluster_size(space->cluster), row_bytes = space->words * sizeof(uint64_t);
    g_autofree struct parcel *parcels = g_new(struct parcel, size);
    g_autofree size_t *received = g_new0(size_t, size);
    for (size_t rank = 0; rank < size; rank++) {
        parcels[rank] = (struct parcel){post->sacks[rank].rows, post->sacks[rank].count * row_bytes};
        post->sacks[rank].count = 0;
    }
    uint64_t *rows = cluster_exchange(space->cluster, parcels, space->budget, received);
    space->cluster_stopped = rows == NULL;
    *count = 0;
    for (size_t rank = 0; rank < size; rank++)
        *count += received[rank] / row_bytes;
    return rows;
}
