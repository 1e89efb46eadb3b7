/* Lazy sequences of interned cells. Arguments may be thunks. */
#ifndef CSPT_EVALUATE_SEQUENCE_H
#define CSPT_EVALUATE_SEQUENCE_H
#include "cspt/evaluate/value.h"

/* Of a forced sequence that is not empty. */
static inline const struct value *sequence_tail(struct script *script, const struct value *sequence)
{
    return expect(script, sequence->items[1], VALUE_SEQUENCE);
}

/* The items of `heads`, which it closes, and then `rest`. A thunk if there are no heads and `rest` is one. */
const struct value *sequence_from(struct script *script, struct list *heads, const struct value *rest);
/* Adds the items, which may be thunks, to `list`. */
void sequence_items(struct script *script, const struct value *sequence, struct list *list);
size_t sequence_length(struct script *script, const struct value *sequence);
const struct value *sequence_append(struct script *script, const struct value *first,
                                    const struct value *second);
const struct value *sequence_concat(struct script *script, const struct value *sequences);
const struct value *sequence_range(struct script *script, int64_t first, int64_t last);
const struct value *sequence_of_text(struct script *script, const char *text);
bool sequence_has(struct script *script, const struct value *sequence, const struct value *item);
#endif
