/* Listed sets, and the algebra of sets. What each rule means is in set_rules.c. */
#include "cspt/evaluate/set.h"

#include <stdlib.h>

#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/shared.h"

enum {
    LONGEST_LISTED_INTERVAL = 64,
    /* A large set is changed member by member if the other is so many times smaller. */
    FEW_ONE_IN = 128,
};

const struct value *expect_set(struct script *script, const struct value *value)
{
    value = force(script, value);
    if (kind_of(value) != VALUE_RULE)
        return expect(script, value, VALUE_SET);
    return value->form == RULE_SHARED ? flat_form(script, value) : value;
}

static bool is_listed_or_shared(const struct value *set)
{
    return kind_of(set) == VALUE_SET || (kind_of(set) == VALUE_RULE && set->form == RULE_SHARED);
}

/* For forced sets: whether the first is large and listed, and the second has few members beside it. */
static bool dwarfs(const struct value *large, const struct value *few)
{
    return is_listed_or_shared(large) && entry_count(large) > LARGEST_FLAT && kind_of(few) == VALUE_SET &&
           few->count < entry_count(large) / FEW_ONE_IN;
}

static const struct value *with_few(struct script *script, const struct value *large, const struct value *few)
{
    for (size_t i = 0; i < few->count; i++)
        large = shared_with(script, shared_form(script, large), few->items[i], few->items[i]);
    return large;
}

size_t set_count(struct script *script, const struct value *set)
{
    set = force(script, set);
    return entry_count(is_listed_or_shared(set) ? set : set_listed(script, set));
}

static size_t ascending_until(struct script *script, const struct list *list, size_t start)
{
    size_t end = start + 1;
    while (end < list->count && value_compare(script, list->values[end - 1], list->values[end]) < 0)
        end++;
    return MIN(end, list->count);
}

/* Merges neighbouring runs without repeats, since members mostly come in a few ascending runs. It is written
 * out because a comparison may unwind. */
static void merge_runs(struct script *script, const struct list *from, struct list *to)
{
    spend(script, from->count);
    to->count = 0;
    for (size_t left = 0; left < from->count;) {
        size_t middle = ascending_until(script, from, left), right = middle;
        size_t end = ascending_until(script, from, middle);
        while (left < middle && right < end) {
            int order = value_compare(script, from->values[left], from->values[right]);
            list_add(script, to, from->values[order <= 0 ? left : right]);
            left += order <= 0;
            right += order >= 0;
        }
        list_add_all(script, to, from->values + left, middle - left);
        list_add_all(script, to, from->values + right, end - right);
        left = end;
    }
}

const struct value *set_from(struct script *script, struct list *members)
{
    for (size_t i = 0; i < members->count; i++)
        members->at[i] = normalise(script, members->values[i]);
    struct list *from = members, *to = list_open(script);
    while (ascending_until(script, from, 0) < from->count) {
        merge_runs(script, from, to);
        struct list *merged = to;
        to = from;
        from = merged;
    }
    const struct value *set = value_new(script, VALUE_SET, 0, NULL, from->values, from->count);
    list_close(script, from == members ? to : from);
    list_close(script, members);
    return set;
}

const struct value *set_rule(struct script *script, enum rule rule, const struct value *const *items,
                             size_t count)
{
    return value_new(script, VALUE_RULE, rule, NULL, items, count);
}

const struct value *set_interval(struct script *script, int64_t low, int64_t high)
{
    if (low > high)
        return script->empty_set;
    const struct value *bounds[] = {value_integer(low), value_integer(high)};
    const struct value *set = set_rule(script, RULE_INTERVAL, bounds, 2);
    return high - low < LONGEST_LISTED_INTERVAL ? set_listed(script, set) : set;
}

static bool is_interval(const struct value *set)
{
    return set->kind == VALUE_RULE && set->form == RULE_INTERVAL;
}

static int64_t low_of(const struct value *interval)
{
    return integer_of(interval->items[0]);
}

static int64_t high_of(const struct value *interval)
{
    return integer_of(interval->items[1]);
}

const struct value *set_sequence(struct script *script, const struct value *set)
{
    set = expect_set(script, set);
    if (is_interval(set))
        return sequence_range(script, low_of(set), high_of(set));
    if (set->kind == VALUE_RULE && set->form == RULE_STREAM)
        return force(script, set->items[0]);
    set = set_listed(script, set);
    struct list *heads = list_open(script);
    list_add_all(script, heads, set->items, set->count);
    return sequence_from(script, heads, script->empty_sequence);
}

size_t lower_bound(struct script *script, const struct value *sorted, size_t stride, const struct value *key)
{
    size_t low = 0, high = sorted->count / stride;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (value_compare(script, sorted->items[middle * stride], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low * stride;
}

size_t set_position(struct script *script, const struct value *listed, const struct value *member)
{
    /* Most types are ranges of integers. */
    if (listed->count > 0 && kind_of(member) == VALUE_INTEGER) {
        size_t guess = integer_of(member) - integer_of(listed->items[0]);
        if (guess < listed->count && listed->items[guess] == member)
            return guess;
    }
    size_t index = lower_bound(script, listed, 1, member);
    return index < listed->count && listed->items[index] == member ? index : NOT_FOUND;
}

/* Whether the set is sure to be larger than any that can be listed. */
static bool is_surely_endless(struct script *script, const struct value *set)
{
    check_depth(script);
    if (set_size(script, set) < SET_ENDLESS)
        return false;
    if (set->form == RULE_DIFFERENCE)
        return is_surely_endless(script, set->items[0]) && set_size(script, set->items[1]) < SET_ENDLESS / 2;
    if (set->form == RULE_UNION) {
        for (size_t i = 0; i < set->count; i++)
            if (is_surely_endless(script, set->items[i]))
                return true;
        return false;
    }
    return set->form != RULE_INTERSECTION && set->form != RULE_STREAM;
}

bool set_is_empty(struct script *script, const struct value *set)
{
    set = force(script, set);
    if (is_listed_or_shared(set))
        return entry_count(set) == 0;
    set = expect_set(script, set);
    if (set->kind == VALUE_RULE && set->form == RULE_STREAM)
        return set_sequence(script, set)->count == 0;
    return !is_surely_endless(script, set) && set_listed(script, set)->count == 0;
}

bool set_is_subset(struct script *script, const struct value *part, const struct value *whole)
{
    part = force(script, part);
    whole = force(script, whole);
    if (part == whole)
        return true;
    if (is_listed_or_shared(part) && is_listed_or_shared(whole) && entry_count(part) > entry_count(whole))
        return false;
    part = expect_set(script, part);
    whole = is_listed_or_shared(whole) ? whole : expect_set(script, whole);
    if (is_interval(part) && is_interval(whole))
        return low_of(whole) <= low_of(part) && high_of(part) <= high_of(whole);
    if (is_surely_endless(script, part) && set_size(script, whole) < SET_ENDLESS / 2)
        return false;
    part = set_listed(script, part);
    spend(script, part->count);
    for (size_t i = 0; i < part->count; i++)
        if (!set_has(script, whole, part->items[i]))
            return false;
    return true;
}

const struct value *set_union(struct script *script, struct list *sets)
{
    for (size_t i = 0; sets->count == 2 && i < 2; i++) {
        const struct value *large = force(script, sets->values[i]), *few = force(script, sets->values[1 - i]);
        if (dwarfs(large, few)) {
            list_close(script, sets);
            return with_few(script, large, few);
        }
    }
    size_t kept = 0;
    bool listed = true;
    for (size_t i = 0; i < sets->count; i++) {
        const struct value *set = expect_set(script, sets->values[i]);
        if (set != script->empty_set)
            sets->at[kept++] = set;
        listed &= set->kind == VALUE_SET;
    }
    sets->count = kept;
    if (kept > 1 && !listed)
        return value_from(script, VALUE_RULE, RULE_UNION, NULL, sets);
    const struct value *result = kept == 1 ? sets->values[0] : script->empty_set;
    if (kept > 1) {
        struct list *members = list_open(script);
        for (size_t i = 0; i < kept; i++)
            list_add_all(script, members, sets->values[i]->items, sets->values[i]->count);
        result = set_from(script, members);
    }
    list_close(script, sets);
    return result;
}

/* The members of `listed` that `other` has, or else those that it lacks. */
static const struct value *filter(struct script *script, const struct value *listed,
                                  const struct value *other, bool wanted)
{
    spend(script, listed->count);
    struct list *members = list_open(script);
    for (size_t i = 0; i < listed->count; i++)
        if (set_has(script, other, listed->items[i]) == wanted)
            list_add(script, members, listed->items[i]);
    return value_from(script, VALUE_SET, 0, NULL, members);
}

const struct value *set_intersection(struct script *script, const struct value *first,
                                     const struct value *second)
{
    first = force(script, first);
    second = force(script, second);
    if (dwarfs(first, second) || dwarfs(second, first))
        return dwarfs(first, second) ? filter(script, second, first, true)
                                     : filter(script, first, second, true);
    first = expect_set(script, first);
    second = expect_set(script, second);
    if (first->kind == VALUE_SET && (second->kind != VALUE_SET || first->count <= second->count))
        return filter(script, first, second, true);
    if (second->kind == VALUE_SET)
        return filter(script, second, first, true);
    if (is_interval(first) && is_interval(second))
        return set_interval(script, MAX(low_of(first), low_of(second)), MIN(high_of(first), high_of(second)));
    return set_rule(script, RULE_INTERSECTION, (const struct value *[]){first, second}, 2);
}

/* What is left of an interval if `taken` only shortens it from below, or else NULL. */
static const struct value *shorten(struct script *script, const struct value *interval,
                                   const struct value *taken)
{
    int64_t low = low_of(interval), high = high_of(interval);
    if (is_interval(taken))
        return low_of(taken) <= low ? set_interval(script, MAX(low, high_of(taken) + 1), high) : NULL;
    if (taken->kind != VALUE_SET)
        return NULL;
    for (size_t i = lower_bound(script, taken, 1, interval->items[0]); i < taken->count; i++)
        if (taken->items[i] != value_integer(low++))
            return NULL;
    return set_interval(script, low, high);
}

const struct value *set_difference(struct script *script, const struct value *first,
                                   const struct value *second)
{
    first = force(script, first);
    second = force(script, second);
    if (dwarfs(first, second) && entry_count(first) - second->count > LARGEST_FLAT) {
        for (size_t i = 0; i < second->count; i++)
            first = shared_with(script, shared_form(script, first), second->items[i], NULL);
        return first;
    }
    first = expect_set(script, first);
    if (first->kind == VALUE_SET)
        return filter(script, first, is_listed_or_shared(second) ? second : expect_set(script, second),
                      false);
    second = expect_set(script, second);
    const struct value *shorter = is_interval(first) ? shorten(script, first, second) : NULL;
    return shorter != NULL ? shorter
                           : set_rule(script, RULE_DIFFERENCE, (const struct value *[]){first, second}, 2);
}
