/* Large sets and maps as trees, so that one which differs from another in a few members shares the rest. A
 * normal set or map has this form exactly if it has more than LARGEST_FLAT entries. Only what gains from the
 * form knows about it: expect_set and expect_map give the flat one. */
#ifndef CSPT_EVALUATE_SHARED_H
#define CSPT_EVALUATE_SHARED_H
#include "cspt/evaluate/set.h"

enum { LARGEST_FLAT = 1024 };
/* The `form` of such a map. Like a RULE_SHARED, it has the root of its tree as its only item. */
enum { MAP_SHARED = 1 };

static inline bool is_shared(const struct value *value)
{
    return (kind_of(value) == VALUE_RULE && value->form == RULE_SHARED) ||
           (kind_of(value) == VALUE_MAP && value->form == MAP_SHARED);
}

/* The rest take a VALUE_SET, a VALUE_MAP or a RULE_SHARED. How many members or keys it has: */
size_t entry_count(const struct value *collection);
/* The same entries as a tree; there must be more than LARGEST_FLAT. */
const struct value *shared_form(struct script *script, const struct value *collection);
const struct value *flat_form(struct script *script, const struct value *collection);

/* These take a tree, and a normal key. The key's value, or the member itself; NULL if it is absent. */
const struct value *shared_find(struct script *script, const struct value *shared, const struct value *key);
/* With the entry, or without the key if `value` is NULL. A member is its own value. The result is flat if it
 * has become small. */
const struct value *shared_with(struct script *script, const struct value *shared, const struct value *key,
                                const struct value *value);
/* The items of the entry with this index, as in the flat form. It makes no value, and cannot fail. */
const struct value *const *shared_entry(const struct value *shared, size_t index);
#endif
