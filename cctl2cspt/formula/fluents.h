/* The distinct fluents of some formulas, their values as a vector of bits, and the propositional formulas
 * over them. */
#ifndef CCTL2CSPT_FORMULA_FLUENTS_H
#define CCTL2CSPT_FORMULA_FLUENTS_H
#include "cctl2cspt/formula.h"

struct fluents {
    GPtrArray *distinct; /* of struct formula */
    GHashTable *by_content, *by_address;
};

void fluents_init(struct fluents *fluents);
void fluents_clear(struct fluents *fluents);
/* Adds all that occur in `formula`. */
void fluents_add(struct fluents *fluents, const struct formula *formula);
uint32_t fluents_index(const struct fluents *fluents, const struct formula *fluent);

static inline bool bit_get(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline void bit_put(uint64_t *bits, size_t index, bool value)
{
    bits[index / 64] = (bits[index / 64] & ~(UINT64_C(1) << index % 64)) | (uint64_t)value << index % 64;
}

/* The value of the i-th fluent is bit `offset + i`. */
void fluents_start(const struct fluents *fluents, uint64_t *bits, size_t offset);
void fluents_step(const struct fluents *fluents, uint64_t *bits, size_t offset, event_id event);
/* At the position of `event`, or at a state position if that is EVENT_TAU. The fluents are read from `bits`
 * alone, so any event that the same atoms cover will do. */
bool fluents_evaluate(const struct fluents *fluents, const uint64_t *bits, size_t offset, event_id event,
                      const struct formula *propositional);

/* False only if there is no position, of any run, at which it holds. */
bool formula_can_hold(const struct formula *propositional);
#endif
