/* Sets. One is either listed, as its members in order, or given by a rule, which answers membership without
 * listing anything. That is how types may be huge, infinite or recursive. Arguments may be thunks. */
#ifndef CSPT_EVALUATE_SET_H
#define CSPT_EVALUATE_SET_H
#include "cspt/evaluate/value.h"

enum rule {
    RULE_INTERVAL, /* the least and the greatest integer */
    RULE_DATATYPE, /* symbol, a datatype or a subtype */
    RULE_CHARACTERS,
    RULE_PROCESSES,
    RULE_DOTS,        /* a set for each field, whose members are one field wide */
    RULE_CONSTRUCTED, /* the atoms that every member begins with, then as RULE_DOTS */
    RULE_TUPLES,
    RULE_UNION, /* of any number of sets */
    RULE_INTERSECTION,
    RULE_DIFFERENCE,
    RULE_SUBSETS,
    RULE_SEQUENCES,
    RULE_MAPS,
    RULE_STREAM, /* the items of a sequence that is taken to be infinite */
    RULE_SHARED, /* a large listed set as a tree; see shared.h */
};

/* The size of a set that is infinite, or far too large to list. */
#define SET_ENDLESS ((size_t)1 << 28)
#define NOT_FOUND SIZE_MAX

/* Never gives a RULE_SHARED, but its flat form. */
const struct value *expect_set(struct script *script, const struct value *value);
/* Closes `members`, which may be thunks, in any order. */
const struct value *set_from(struct script *script, struct list *members);
const struct value *set_rule(struct script *script, enum rule rule, const struct value *const *items,
                             size_t count);
const struct value *set_interval(struct script *script, int64_t low, int64_t high);

/* Exact for a listed set; otherwise an upper bound, at most SET_ENDLESS. */
size_t set_size(struct script *script, const struct value *set);
/* Exact. An error if it is endless. */
size_t set_count(struct script *script, const struct value *set);
/* The VALUE_SET with the same members. An error if it is endless. */
const struct value *set_listed(struct script *script, const struct value *set);
/* The members in order, lazily where the set is an interval or a stream. */
const struct value *set_sequence(struct script *script, const struct value *set);
bool set_has(struct script *script, const struct value *set, const struct value *member);
bool set_is_empty(struct script *script, const struct value *set);
bool set_is_subset(struct script *script, const struct value *part, const struct value *whole);
/* The first index, in a listed set (`stride` 1) or a map (2), whose key is not below the normal `key`. */
size_t lower_bound(struct script *script, const struct value *sorted, size_t stride, const struct value *key);
/* The index of the normal `member` in a listed set, or NOT_FOUND. */
size_t set_position(struct script *script, const struct value *listed, const struct value *member);

/* Closes `sets`. */
const struct value *set_union(struct script *script, struct list *sets);
const struct value *set_intersection(struct script *script, const struct value *first,
                                     const struct value *second);
const struct value *set_difference(struct script *script, const struct value *first,
                                   const struct value *second);
#endif
