/* UMC's values, each in one word. Equal vectors have one number in their heap, so two values are the same
 * exactly if their words are. Queues, messages and the like are vectors too. One thread at a time may use a
 * heap. */
#ifndef LANGUAGES_UMC_VALUE_H
#define LANGUAGES_UMC_VALUE_H
#include "cspt/base/numbering.h"
#include "languages/kandisti/pattern.h"

/* The lowest two bits are the kind. */
typedef uint64_t umc_value;
enum umc_kind { UMC_INTEGER, UMC_SYMBOL, UMC_VECTOR };
enum {
    UMC_ZERO = UMC_INTEGER,
    UMC_FALSE = UMC_SYMBOL,
    UMC_TRUE = UMC_FALSE + 4,
    UMC_NULL = UMC_TRUE + 4,
    UMC_FIRST_OBJECT = UMC_NULL + 4,
    UMC_EMPTY = UMC_VECTOR,
};
#define UMC_LARGEST_INTEGER INT64_C(1000000000000000000)

static inline enum umc_kind umc_kind(umc_value value)
{
    return value & 3;
}
static inline umc_value umc_integer(int64_t integer)
{
    return (uint64_t)integer << 2;
}
/* 0 for what is no integer. */
static inline int64_t umc_integer_of(umc_value value)
{
    return umc_kind(value) == UMC_INTEGER ? (int64_t)value >> 2 : 0;
}
static inline umc_value umc_boolean(bool truth)
{
    return truth ? UMC_TRUE : UMC_FALSE;
}
static inline bool umc_holds(umc_value value)
{
    return value != UMC_ZERO && value != UMC_FALSE;
}
static inline umc_value umc_object(uint32_t number)
{
    return UMC_FIRST_OBJECT + ((umc_value)number << 2);
}
static inline bool umc_is_object(umc_value value)
{
    return umc_kind(value) == UMC_SYMBOL && value >= UMC_FIRST_OBJECT;
}
static inline uint32_t umc_object_of(umc_value value)
{
    return (value - UMC_FIRST_OBJECT) >> 2;
}
/* Vectors have numbers of 32 bits. */
static inline umc_value umc_vector(uint32_t number)
{
    return (umc_value)number << 2 | UMC_VECTOR;
}
static inline uint32_t umc_vector_of(umc_value value)
{
    return value >> 2;
}
/* 0 equals false, and only integers are less or greater than each other. */
bool umc_relation_holds(enum relation relation, umc_value left, umc_value right);

struct umc_heap {
    struct budget *budget;
    struct numbering *vectors;
    umc_value *draft; /* the vector being made */
    size_t draft_length;
    uint64_t work; /* grows with the time spent on this heap's values; limits are measured by it */
    bool failed;   /* the budget has ended, and vectors made since then are wrong */
};
void umc_heap_start(struct umc_heap *heap, struct budget *budget);
void umc_heap_clear(struct umc_heap *heap);

/* What is no vector counts as an empty one. The items are valid until the next vector is made. */
size_t umc_length(const struct umc_heap *heap, umc_value vector);
const umc_value *umc_items(const struct umc_heap *heap, umc_value vector);
/* 0 past the end. */
umc_value umc_item(const struct umc_heap *heap, umc_value vector, size_t index);
/* `vector[index]` as a model means it: the sign of the index is ignored. */
umc_value umc_index(const struct umc_heap *heap, umc_value vector, umc_value index);
/* How many items it has in all, those of inner vectors too, and how deeply they nest. */
size_t umc_weight(const struct umc_heap *heap, umc_value value);
unsigned umc_depth(const struct umc_heap *heap, umc_value value);

/* A vector is made by adding items to the heap's draft, and finishing it. */
void umc_draft_add(struct umc_heap *heap, umc_value item);
void umc_draft_add_all(struct umc_heap *heap, const umc_value *items, size_t count);
/* The items of `vector` from `start` up to `end`, as far as it has them. */
void umc_draft_add_part(struct umc_heap *heap, umc_value vector, size_t start, size_t end);
umc_value umc_draft_finish(struct umc_heap *heap);

umc_value umc_join(struct umc_heap *heap, umc_value first, umc_value second);
umc_value umc_without_item(struct umc_heap *heap, umc_value vector, size_t index);
/* What `vector[index] := item` leaves, with UMC's rules for padding and for zeros at the end. */
umc_value umc_with_item(struct umc_heap *heap, umc_value vector, size_t index, umc_value item);
#endif
