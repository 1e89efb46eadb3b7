/* Where each leaf lies in a packed state. */
#ifndef CSPT_COMPILE_NETWORK_LAYOUT_H
#define CSPT_COMPILE_NETWORK_LAYOUT_H
#include "cspt/compile/network/network.h"

/* Never crosses a word. */
struct field {
    uint32_t word, shift, mask;
};

struct layout {
    struct field *fields; /* for each leaf */
    uint32_t *order;      /* the leaves from the lowest bit up, without those that were merged away */
    uint32_t count, words, bits;
};

struct layout layout_new(const struct network *network);
void layout_clear(struct layout *layout);

static inline uint32_t field_read(struct field field, const uint64_t *state)
{
    return (state[field.word] >> field.shift) & field.mask;
}

static inline void field_write(struct field field, uint64_t *state, uint32_t value)
{
    state[field.word] = (state[field.word] & ~((uint64_t)field.mask << field.shift)) | (uint64_t)value
                                                                                           << field.shift;
}
#endif
