#include "cspt/evaluate/relation.h"

#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/shared.h"

/* Never gives a MAP_SHARED, but its flat form. */
static const struct value *expect_map(struct script *script, const struct value *value)
{
    return flat_form(script, expect(script, value, VALUE_MAP));
}

const struct value *map_from(struct script *script, struct list *entries)
{
    struct list *list = list_open(script);
    for (size_t i = 0; i < entries->count; i += 2) {
        entries->at[i] = normalise(script, entries->values[i]);
        list_add(script, list, entries->values[i]);
    }
    const struct value *keys = set_from(script, list);
    list = list_open(script);
    list_add_all(script, list, entries->at, 2 * (size_t)keys->count);
    for (size_t i = 0; i < entries->count; i += 2)
        memcpy(list->at + 2 * set_position(script, keys, entries->values[i]), entries->at + i,
               2 * sizeof *list->at);
    const struct value *map = value_from(script, VALUE_MAP, 0, NULL, list);
    list_close(script, entries);
    return map;
}

const struct value *map_find(struct script *script, const struct value *map, const struct value *key)
{
    map = expect(script, map, VALUE_MAP);
    key = normalise(script, key);
    if (is_shared(map))
        return shared_find(script, map, key);
    size_t index = lower_bound(script, map, 2, key);
    return index < map->count && map->items[index] == key ? map->items[index + 1] : NULL;
}

const struct value *map_with(struct script *script, const struct value *map, const struct value *key,
                             const struct value *value)
{
    map = expect(script, map, VALUE_MAP);
    key = normalise(script, key);
    if (entry_count(map) > LARGEST_FLAT)
        return shared_with(script, shared_form(script, map), key, value);
    size_t index = lower_bound(script, map, 2, key);
    struct list *entries = list_open(script);
    list_add_all(script, entries, map->items, index);
    if (value != NULL)
        list_add_all(script, entries, (const struct value *[]){key, value}, 2);
    if (index < map->count && map->items[index] == key)
        index += 2;
    list_add_all(script, entries, map->items + index, map->count - index);
    return value_from(script, VALUE_MAP, 0, NULL, entries);
}

const struct value *map_with_all(struct script *script, const struct value *map, const struct value *pairs,
                                 bool backwards)
{
    map = expect_map(script, map);
    struct list *entries = list_open(script), *items = list_open(script);
    list_add_all(script, entries, map->items, map->count);
    sequence_items(script, pairs, items);
    for (size_t i = 0; i < items->count; i++)
        list_add_all(script, entries,
                     expect_pair(script, items->values[backwards ? items->count - 1 - i : i])->items, 2);
    return map_from(script, entries);
}

const struct value *map_pairs(struct script *script, const struct value *map)
{
    map = expect_map(script, map);
    struct list *pairs = list_open(script);
    for (size_t i = 0; i < map->count; i += 2)
        list_add(script, pairs, value_pair(script, map->items[i], map->items[i + 1]));
    return sequence_from(script, pairs, script->empty_sequence);
}

const struct value *relation_transpose(struct script *script, const struct value *relation)
{
    relation = set_listed(script, relation);
    const void **memo = value_memo(script, PURPOSE_TRANSPOSED, relation);
    if (*memo != NULL)
        return *memo;
    struct list *pairs = list_open(script);
    for (size_t i = 0; i < relation->count; i++) {
        const struct value *pair = expect_pair(script, relation->items[i]);
        list_add(script, pairs, value_pair(script, pair->items[1], pair->items[0]));
    }
    return *memo = set_from(script, pairs);
}

const struct value *relation_image(struct script *script, const struct value *relation, size_t side,
                                   const struct value *key)
{
    relation = side == 0 ? set_listed(script, relation) : relation_transpose(script, relation);
    key = normalise(script, key);
    /* A tuple comes just before those that begin with it. */
    size_t first = lower_bound(script, relation, 1, value_new(script, VALUE_TUPLE, 0, NULL, &key, 1));
    struct list *members = list_open(script);
    for (size_t i = first; i < relation->count && expect_pair(script, relation->items[i])->items[0] == key;
         i++)
        list_add(script, members, relation->items[i]->items[1]);
    return value_from(script, VALUE_SET, 0, NULL, members);
}

/* Union-find with path halving, over indices held as integers. */
static size_t root_of(struct list *parents, size_t index)
{
    while (parents->values[index] != value_integer((int64_t)index)) {
        parents->at[index] = parents->at[integer_of(parents->values[index])];
        index = integer_of(parents->values[index]);
    }
    return index;
}

const struct value *relation_representatives(struct script *script, const struct value *relation,
                                             const struct value *domain)
{
    relation = set_listed(script, relation);
    domain = set_listed(script, domain);
    struct list *pairs = list_open(script), *mentioned = list_open(script);
    list_add_all(script, mentioned, domain->items, domain->count);
    for (size_t i = 0; i < relation->count; i++)
        list_add_all(script, mentioned, expect_pair(script, relation->items[i])->items, 2);
    const struct value *all = set_from(script, mentioned);
    struct list *parents = list_open(script), *representatives = list_open(script);
    for (size_t i = 0; i < all->count; i++) {
        list_add(script, parents, value_integer((int64_t)i));
        list_add(script, representatives, NULL);
    }
    for (size_t i = 0; i < relation->count; i++) {
        size_t first = root_of(parents, set_position(script, all, relation->items[i]->items[0]));
        size_t second = root_of(parents, set_position(script, all, relation->items[i]->items[1]));
        parents->at[first] = value_integer((int64_t)second);
    }
    for (size_t i = 0; i < domain->count; i++) {
        size_t root = root_of(parents, set_position(script, all, domain->items[i]));
        if (representatives->at[root] == NULL)
            representatives->at[root] = domain->items[i];
        else
            list_add(script, pairs, value_pair(script, representatives->values[root], domain->items[i]));
    }
    return set_from(script, pairs);
}

static bool is_prefix(struct script *script, const struct value *first, const struct value *second)
{
    for (; first->count > 0; first = sequence_tail(script, first), second = second->items[1]) {
        spend(script, 1);
        second = expect(script, second, VALUE_SEQUENCE);
        if (second->count == 0 || !values_equal(script, first->items[0], second->items[0]))
            return false;
    }
    return true;
}

bool value_at_most(struct script *script, const struct value *first, const struct value *second)
{
    check_depth(script);
    first = force(script, first);
    switch (kind_of(first)) {
    case VALUE_SET:
    case VALUE_RULE:
        return set_is_subset(script, first, second);
    case VALUE_SEQUENCE:
        return is_prefix(script, first, second);
    case VALUE_TUPLE:
        second = expect(script, second, VALUE_TUPLE);
        for (size_t i = 0; i < first->count && i < second->count; i++)
            if (!values_equal(script, first->items[i], second->items[i]))
                return value_at_most(script, first->items[i], second->items[i]);
        return true;
    case VALUE_MAP:
        first = expect_map(script, first);
        for (size_t i = 0; i < first->count; i += 2) {
            const struct value *other = map_find(script, second, first->items[i]);
            if (other == NULL || !value_at_most(script, first->items[i + 1], other))
                return false;
        }
        return true;
    default:
        return value_compare(script, normalise(script, first), normalise(script, second)) <= 0;
    }
}
