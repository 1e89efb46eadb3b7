#include "languages/umc/value.h"

#include <string.h>

/* A stored vector, and the draft, begin with a word that holds the weight above the depth. */
enum { DEPTH_BITS = 16 };

bool umc_relation_holds(enum relation relation, umc_value left, umc_value right)
{
    if (left == right || (!umc_holds(left) && !umc_holds(right)))
        return relation == RELATION_EQUAL || relation == RELATION_AT_MOST || relation == RELATION_AT_LEAST;
    if (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL)
        return relation == RELATION_UNEQUAL;
    if (umc_kind(left) != UMC_INTEGER || umc_kind(right) != UMC_INTEGER)
        return false;
    return ((int64_t)left < (int64_t)right) == (relation == RELATION_LESS || relation == RELATION_AT_MOST);
}

void umc_heap_start(struct umc_heap *heap, struct budget *budget)
{
    *heap = (struct umc_heap){.budget = budget, .vectors = numbering_new(0, budget)};
    umc_draft_finish(heap); /* UMC_EMPTY */
}

void umc_heap_clear(struct umc_heap *heap)
{
    numbering_free(heap->vectors);
    budget_release(heap->draft);
}

static const umc_value *stored(const struct umc_heap *heap, umc_value vector, size_t *length)
{
    static const umc_value nothing[2] = {0};
    *length = 0;
    if (umc_kind(vector) != UMC_VECTOR || vector == UMC_EMPTY)
        return nothing;
    const umc_value *words = numbering_key(heap->vectors, umc_vector_of(vector), length);
    *length = *length / sizeof *words - 1;
    return words;
}

size_t umc_length(const struct umc_heap *heap, umc_value vector)
{
    size_t length = 0;
    stored(heap, vector, &length);
    return length;
}

const umc_value *umc_items(const struct umc_heap *heap, umc_value vector)
{
    size_t length = 0;
    return stored(heap, vector, &length) + 1;
}

umc_value umc_item(const struct umc_heap *heap, umc_value vector, size_t index)
{
    size_t length = 0;
    const umc_value *words = stored(heap, vector, &length);
    return index < length ? words[index + 1] : UMC_ZERO;
}

umc_value umc_index(const struct umc_heap *heap, umc_value vector, umc_value index)
{
    return umc_item(heap, vector, ABS(umc_integer_of(index)));
}

size_t umc_weight(const struct umc_heap *heap, umc_value value)
{
    return umc_items(heap, value)[-1] >> DEPTH_BITS;
}

unsigned umc_depth(const struct umc_heap *heap, umc_value value)
{
    return umc_items(heap, value)[-1] & ((1 << DEPTH_BITS) - 1);
}

static bool make_room(struct umc_heap *heap, size_t more)
{
    heap->failed = heap->failed || !budget_reserve(heap->budget, &heap->draft, heap->draft_length + more + 1,
                                                   sizeof *heap->draft);
    return !heap->failed;
}

void umc_draft_add_all(struct umc_heap *heap, const umc_value *items, size_t count)
{
    if (count == 0 || !make_room(heap, count))
        return;
    memcpy(heap->draft + 1 + heap->draft_length, items, count * sizeof *items);
    heap->draft_length += count;
}

void umc_draft_add(struct umc_heap *heap, umc_value item)
{
    umc_draft_add_all(heap, &item, 1);
}

void umc_draft_add_part(struct umc_heap *heap, umc_value vector, size_t start, size_t end)
{
    end = MIN(end, umc_length(heap, vector));
    if (start < end)
        umc_draft_add_all(heap, umc_items(heap, vector) + start, end - start);
}

umc_value umc_draft_finish(struct umc_heap *heap)
{
    if (!make_room(heap, 0))
        return UMC_EMPTY;
    size_t length = heap->draft_length, weight = length;
    unsigned depth = 0;
    for (size_t i = 1; i <= length; i++) {
        weight += umc_weight(heap, heap->draft[i]);
        depth = MAX(depth, umc_depth(heap, heap->draft[i]) + 1);
    }
    heap->draft[0] = weight << DEPTH_BITS | depth;
    heap->draft_length = 0;
    heap->work += length;
    uint32_t number = numbering_add(heap->vectors, heap->draft, (length + 1) * sizeof *heap->draft);
    heap->failed = number == NUMBERING_NONE;
    return heap->failed ? UMC_EMPTY : umc_vector(number);
}

umc_value umc_join(struct umc_heap *heap, umc_value first, umc_value second)
{
    umc_draft_add_part(heap, first, 0, SIZE_MAX);
    umc_draft_add_part(heap, second, 0, SIZE_MAX);
    return umc_draft_finish(heap);
}

umc_value umc_without_item(struct umc_heap *heap, umc_value vector, size_t index)
{
    umc_draft_add_part(heap, vector, 0, index);
    umc_draft_add_part(heap, vector, index + 1, SIZE_MAX);
    return umc_draft_finish(heap);
}

static umc_value padding_for(const umc_value *items, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (umc_kind(items[i]) == UMC_SYMBOL)
            return items[i] < UMC_NULL ? UMC_FALSE : UMC_NULL;
    return UMC_ZERO;
}

umc_value umc_with_item(struct umc_heap *heap, umc_value vector, size_t index, umc_value item)
{
    size_t length = umc_length(heap, vector);
    const umc_value *items = umc_items(heap, vector);
    if (item == UMC_ZERO && index >= length)
        return vector;
    if (item == UMC_ZERO && index == length - 1) {
        while (index > 0 && items[index - 1] == UMC_ZERO)
            index--;
        umc_draft_add_all(heap, items, index);
        return umc_draft_finish(heap);
    }
    umc_draft_add_part(heap, vector, 0, index);
    umc_value padding = index > length ? padding_for(items, length) : UMC_ZERO;
    for (size_t i = length; i < index; i++)
        umc_draft_add(heap, padding);
    umc_draft_add(heap, item);
    umc_draft_add_part(heap, vector, index + 1, SIZE_MAX);
    return umc_draft_finish(heap);
}
