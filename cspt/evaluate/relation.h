/* The builtins on maps, and on relations, which are sets of pairs. Arguments may be thunks. */
#ifndef CSPT_EVALUATE_RELATION_H
#define CSPT_EVALUATE_RELATION_H
#include "cspt/evaluate/value.h"

/* Closes `entries`: keys and values in turn, where a later entry replaces an earlier one. */
const struct value *map_from(struct script *script, struct list *entries);
/* The value, perhaps a thunk, or NULL. */
const struct value *map_find(struct script *script, const struct value *map, const struct value *key);
/* With `key` mapped to `value`, or without it if that is NULL. */
const struct value *map_with(struct script *script, const struct value *map, const struct value *key,
                             const struct value *value);
/* With each of a sequence of pairs. Of two with one key, the later counts unless `backwards`. */
const struct value *map_with_all(struct script *script, const struct value *map, const struct value *pairs,
                                 bool backwards);
const struct value *map_pairs(struct script *script, const struct value *map);

const struct value *relation_transpose(struct script *script, const struct value *relation);
/* The other sides of the pairs that have `key` on `side`, which is 0 or 1. */
const struct value *relation_image(struct script *script, const struct value *relation, size_t side,
                                   const struct value *key);
/* FDR's mtransclose: pairs (r, x) of distinct members of `domain`, where r stands for all that the symmetric
 * and transitive closure of the relation joins to x. */
const struct value *relation_representatives(struct script *script, const struct value *relation,
                                             const struct value *domain);

/* CSPM's <=: inclusion of sets and maps, prefixes of sequences, and the dictionary's order on tuples. */
bool value_at_most(struct script *script, const struct value *first, const struct value *second);
#endif
