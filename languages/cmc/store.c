/* A stored state is a list of words. A leaf is its shape and the numbers of its variables and labels, which
 * count from 1 as they first occur. Parts are sorted by what they are, and then by the numbers given so far,
 * so equal conversations mostly come out in one order. Where they do not, one state is counted twice. */
#include "languages/cmc/state.h"
#include "refine/store/hash.h"

enum { WORD_END, WORD_BLOCK, WORD_SCOPE, WORD_FIRST_SHAPE };

struct storing {
    struct cows_space *space;
    bool *is_used;     /* by the number of a label */
    uint32_t *numbers; /* by the number of a variable or label: its new one, or 0 */
    uint32_t number_count;
    uint32_t *words;
    size_t length;
};

/* Finds the shapes and the labels in use, and counts the words. False once the budget has ended. */
static bool survey(struct storing *storing, struct cows_part *part)
{
    struct cows_space *space = storing->space;
    storing->length += 4;
    for (struct cows_part *child = part->first; child != NULL; child = child->next)
        if (!survey(storing, child))
            return false;
    if (part->kind != PART_LEAF)
        return true;
    uint32_t length = part->tokens->number;
    for (uint32_t i = 0; i < length; i++)
        if (cows_is_free(part->tokens[i])) {
            storing->is_used[part->tokens[i].number] = true;
            storing->length++;
        }
    if (part->shape == NUMBERING_NONE) {
        struct cows_token *blind = pool_copy(&space->pool, part->tokens, length * sizeof *blind);
        uint64_t hash = 0;
        for (uint32_t i = 0; i < length; i++) {
            blind[i].number = cows_is_free(blind[i]) ? 0 : blind[i].number;
            hash = hash_word(
                hash + ((uint64_t)blind[i].number << 32 | (uint64_t)blind[i].detail << 5 | blind[i].kind));
        }
        part->shape = numbering_add(space->shapes, blind, length * sizeof *blind);
        if (part->shape == NUMBERING_NONE ||
            !budget_reserve(space->pool.budget, &space->hashes, (size_t)part->shape + 1, sizeof hash))
            return false;
        space->hashes[part->shape] = hash;
    }
    part->hash = space->hashes[part->shape];
    return true;
}

/* Removes one whole copy of a replicated service from among the children, if the service consists of leaves.
 */
static bool absorb_copy(struct cows_part *parent, const struct cows_token *replication)
{
    struct cows_part *taken = NULL;
    bool is_whole = true;
    FOR_UNITS (unit, replication) {
        struct cows_part **link = &parent->first;
        while (*link != NULL && !cows_same_leaf(*link, unit))
            link = &(*link)->next;
        is_whole = *link != NULL;
        if (!is_whole)
            break;
        struct cows_part *leaf = *link;
        *link = leaf->next;
        leaf->next = taken;
        taken = leaf;
    }
    while (!is_whole && taken != NULL) {
        struct cows_part *leaf = taken;
        taken = leaf->next;
        leaf->next = parent->first;
        parent->first = leaf;
    }
    return is_whole;
}

static void absorb_copies(struct storing *storing, struct cows_part *parent)
{
    struct pool *pool = &storing->space->pool;
    struct candidate {
        const struct cows_token *tokens;
        struct candidate *next;
    } *candidates = NULL;
    for (const struct cows_part *child = parent->first; child != NULL; child = child->next)
        if (child->kind == PART_LEAF && child->tokens->kind == COWS_REPLICATION &&
            child->tokens[1].kind != COWS_DECLARATION)
            candidates = pool_copy(pool, &(struct candidate){child->tokens, candidates}, sizeof *candidates);
    for (; candidates != NULL; candidates = candidates->next)
        while (absorb_copy(parent, candidates->tokens))
            continue;
}

static void tidy(struct storing *storing, struct cows_part *part)
{
    struct cows_part *waiting = part->first;
    part->first = NULL;
    while (waiting != NULL) {
        struct cows_part *child = waiting;
        waiting = child->next;
        if (child->kind == PART_SCOPE && !storing->is_used[child->label.number]) {
            for (struct cows_part *inner = child->first, *next = NULL; inner != NULL; inner = next) {
                next = inner->next;
                inner->next = waiting;
                waiting = inner;
            }
            continue;
        }
        if (child->kind != PART_LEAF) {
            tidy(storing, child);
            if (child->first == NULL)
                continue;
            if (child->kind == PART_BLOCK && child->first->kind == PART_BLOCK && child->first->next == NULL)
                child = child->first;
        }
        child->next = part->first;
        part->first = child;
    }
    absorb_copies(storing, part);
    part->hash = part->kind + ((uint64_t)part->label.detail << 2);
    for (const struct cows_part *child = part->first; child != NULL; child = child->next)
        part->hash += child->hash;
    part->hash = hash_word(part->hash);
}

/* The least number that has been given to a variable or label of the part, or UINT32_MAX. */
static uint32_t least_number(const struct storing *storing, const struct cows_part *part)
{
    uint32_t least = UINT32_MAX;
    for (const struct cows_part *child = part->first; child != NULL; child = child->next) {
        uint32_t inner = least_number(storing, child);
        least = MIN(least, inner);
    }
    for (uint32_t i = 0; part->kind == PART_LEAF && i < part->tokens->number; i++)
        if (part->tokens[i].kind == COWS_VARIABLE && storing->numbers[part->tokens[i].number] != 0)
            least = MIN(least, storing->numbers[part->tokens[i].number]);
    return least;
}

struct ranked {
    uint64_t rank;
    const struct cows_part *part;
};

static int compare_ranks(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void write_number(struct storing *storing, struct cows_token token)
{
    if (storing->numbers[token.number] == 0)
        storing->numbers[token.number] = ++storing->number_count;
    storing->words[storing->length++] = storing->numbers[token.number];
}

static void write_part(struct storing *storing, const struct cows_part *part);

static void write_children(struct storing *storing, const struct cows_part *part)
{
    size_t count = 0;
    for (const struct cows_part *child = part->first; child != NULL; child = child->next)
        count++;
    struct ranked *children = POOL_TAKE(&storing->space->pool, struct ranked, count), *next = children;
    for (const struct cows_part *child = part->first; child != NULL; child = child->next)
        *next++ = (struct ranked){child->hash, child};
    qsort(children, count, sizeof *children, compare_ranks);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && children[end].part->hash == children[start].part->hash)
            end++;
        for (size_t i = start; i < end && end - start > 1; i++)
            children[i].rank = least_number(storing, children[i].part);
        qsort(children + start, end - start, sizeof *children, compare_ranks);
        for (size_t i = start; i < end; i++)
            write_part(storing, children[i].part);
    }
    storing->words[storing->length++] = WORD_END;
}

static void write_part(struct storing *storing, const struct cows_part *part)
{
    if (part->kind == PART_LEAF) {
        storing->words[storing->length++] = WORD_FIRST_SHAPE + part->shape;
        for (uint32_t i = 0; i < part->tokens->number; i++)
            if (cows_is_free(part->tokens[i]))
                write_number(storing, part->tokens[i]);
        return;
    }
    storing->words[storing->length++] = part->kind == PART_SCOPE ? WORD_SCOPE : WORD_BLOCK;
    if (part->kind == PART_SCOPE) {
        storing->words[storing->length++] = part->label.detail;
        write_number(storing, part->label);
    }
    write_children(storing, part);
}

uint32_t cows_store(struct cows_space *space, struct cows_part *root)
{
    struct storing storing = {.space = space,
                              .is_used = POOL_ZEROED(&space->pool, bool, space->next_number),
                              .numbers = POOL_ZEROED(&space->pool, uint32_t, space->next_number)};
    if (!survey(&storing, root))
        return NUMBERING_NONE;
    tidy(&storing, root);
    storing.words = POOL_TAKE(&space->pool, uint32_t, storing.length);
    storing.length = 0;
    write_children(&storing, root);
    return numbering_add(space->states, storing.words, storing.length * sizeof *storing.words);
}

static uint32_t read_number(struct cows_space *space, const uint32_t **words)
{
    space->next_number = MAX(space->next_number, **words + 1);
    return *(*words)++;
}

static void read_children(struct cows_space *space, struct cows_part *parent, const uint32_t **words)
{
    for (uint32_t word = *(*words)++; word != WORD_END; word = *(*words)++) {
        if (word < WORD_FIRST_SHAPE) {
            struct cows_part *part = cows_add(space, parent, word == WORD_SCOPE ? PART_SCOPE : PART_BLOCK);
            if (word == WORD_SCOPE) {
                part->label = (struct cows_token){.kind = COWS_LABEL, .detail = *(*words)++};
                part->label.number = read_number(space, words);
            }
            read_children(space, part, words);
            continue;
        }
        size_t bytes = 0;
        const void *shape = numbering_key(space->shapes, word - WORD_FIRST_SHAPE, &bytes);
        struct cows_token *tokens = pool_copy(&space->pool, shape, bytes);
        for (uint32_t i = 0; i < tokens->number; i++)
            if (cows_is_free(tokens[i]))
                tokens[i].number = read_number(space, words);
        cows_add_leaf(space, parent, tokens, word - WORD_FIRST_SHAPE);
    }
}

struct cows_part *cows_fetch(struct cows_space *space, uint32_t state)
{
    const uint32_t *words = numbering_key(space->states, state, NULL);
    struct cows_part *root = cows_add(space, NULL, PART_BLOCK);
    space->next_number = 1;
    read_children(space, root, &words);
    return root;
}
