/* A B-tree whose shape depends on its keys alone (as in Golovin, "B-treaps", ICALP 2009), so that equal trees
 * are one interned value. A hash gives each key a height, and one key in eight is higher than the next level
 * down. A branch has the highest keys of its range, and between them the branches of the lower ones:
 *
 *     branch, entry, branch, entry, ..., branch
 *
 * An entry is a member, or a key and its value. A branch's `form` is its height, its `size` counts the
 * entries in and below it, and it has at least one of its own. */
#include "cspt/evaluate/shared.h"

#include "cspt/process/process.h"

enum { BITS_A_LEVEL = 3 };
#define NO_BRANCH value_integer(0)

struct tree {
    struct script *script;
    size_t width; /* of an entry */
};

static size_t width_of(const struct value *collection)
{
    return collection->kind == VALUE_MAP ? 2 : 1;
}

/* Numbers are hashed and not addresses, so that the work is the same in every run. */
static unsigned height_of(const struct value *key)
{
    uint64_t number = kind_of(key) < VALUE_PROCESS    ? (uintptr_t)key
                      : kind_of(key) == VALUE_PROCESS ? process_of(key)->number
                                                      : key->number;
    return __builtin_clz(hash_finish(hash_step(1, number)) | 1) / BITS_A_LEVEL;
}

static size_t size_of(const struct value *branch)
{
    return branch == NO_BRANCH ? 0 : branch->size;
}

/* Closes `items`. */
static const struct value *branch_from(struct tree tree, unsigned height, struct list *items)
{
    const struct value *branch = items->values[0];
    if (items->count > 1) {
        branch = value_new(tree.script, VALUE_BRANCH, height, NULL, items->values, items->count);
        size_t size = items->count / (tree.width + 1);
        for (size_t i = 0; i < items->count; i += tree.width + 1)
            size += size_of(items->values[i]);
        value_notes(branch)->size = size;
    }
    list_close(tree.script, items);
    return branch;
}

static const struct value *plant(struct tree tree, const struct value *const *entries, size_t count)
{
    unsigned height = 0;
    if (count == 0)
        return NO_BRANCH;
    for (size_t i = 0; i < count; i += tree.width)
        height = MAX(height, height_of(entries[i]));
    struct list *items = list_open(tree.script);
    size_t start = 0;
    for (size_t i = 0; i < count; i += tree.width) {
        if (height_of(entries[i]) < height)
            continue;
        list_add(tree.script, items, plant(tree, entries + start, i - start));
        list_add_all(tree.script, items, entries + i, tree.width);
        start = i + tree.width;
    }
    list_add(tree.script, items, plant(tree, entries + start, count - start));
    return branch_from(tree, height, items);
}

static void add_entries(struct tree tree, const struct value *branch, struct list *entries)
{
    for (size_t i = 0; branch != NO_BRANCH && i < branch->count; i += tree.width + 1) {
        add_entries(tree, branch->items[i], entries);
        if (i + 1 < branch->count)
            list_add_all(tree.script, entries, branch->items + i + 1, tree.width);
    }
}

/* The index of the lower branch that stands before the first key which is not below `key`. */
static size_t place_of(struct tree tree, const struct value *branch, const struct value *key)
{
    size_t stride = tree.width + 1, low = 0, high = branch->count / stride;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (value_compare(tree.script, branch->items[middle * stride + 1], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low * stride;
}

static bool has_after(const struct value *branch, size_t place, const struct value *key)
{
    return place + 1 < branch->count && branch->items[place + 1] == key;
}

/* The branch with `count` other items in place of those from `start` up to `end`. */
static const struct value *spliced(struct tree tree, const struct value *branch, size_t start, size_t end,
                                   const struct value *const *others, size_t count)
{
    struct list *items = list_open(tree.script);
    list_add_all(tree.script, items, branch->items, start);
    list_add_all(tree.script, items, others, count);
    list_add_all(tree.script, items, branch->items + end, branch->count - end);
    return branch_from(tree, branch->form, items);
}

/* Into the entries below `key` and those above it; it has none with that key. */
static void split(struct tree tree, const struct value *branch, const struct value *key,
                  const struct value **below, const struct value **above)
{
    *below = *above = NO_BRANCH;
    if (branch == NO_BRANCH)
        return;
    size_t place = place_of(tree, branch, key);
    split(tree, branch->items[place], key, below, above);
    *below = spliced(tree, branch, place, branch->count, below, 1);
    *above = spliced(tree, branch, 0, place + 1, above, 1);
}

static const struct value *joined(struct tree tree, const struct value *below, const struct value *above)
{
    if (below == NO_BRANCH || above == NO_BRANCH)
        return below == NO_BRANCH ? above : below;
    bool opens_below = below->form >= above->form, opens_above = above->form >= below->form;
    const struct value *seam = joined(tree, opens_below ? below->items[below->count - 1] : below,
                                      opens_above ? above->items[0] : above);
    struct list *items = list_open(tree.script);
    list_add_all(tree.script, items, below->items, opens_below ? below->count - 1 : 0);
    list_add(tree.script, items, seam);
    list_add_all(tree.script, items, above->items + 1, opens_above ? above->count - 1 : 0);
    return branch_from(tree, MAX(below->form, above->form), items);
}

static const struct value *with_entry(struct tree tree, const struct value *branch,
                                      const struct value *const *entry, unsigned height)
{
    bool is_root = branch == NO_BRANCH || height > branch->form;
    size_t place = is_root ? 0 : place_of(tree, branch, entry[0]);
    if (!is_root && height < branch->form) {
        const struct value *lower = with_entry(tree, branch->items[place], entry, height);
        return spliced(tree, branch, place, place + 1, &lower, 1);
    }
    if (!is_root && has_after(branch, place, entry[0]))
        return spliced(tree, branch, place + 1, place + 1 + tree.width, entry, tree.width);
    const struct value *items[] = {NULL, entry[0], entry[1], NULL};
    split(tree, is_root ? branch : branch->items[place], entry[0], &items[0], &items[tree.width + 1]);
    if (!is_root)
        return spliced(tree, branch, place, place + 1, items, tree.width + 2);
    struct list *root = list_open(tree.script);
    list_add_all(tree.script, root, items, tree.width + 2);
    return branch_from(tree, height, root);
}

static const struct value *without_key(struct tree tree, const struct value *branch, const struct value *key)
{
    if (branch == NO_BRANCH)
        return branch;
    size_t place = place_of(tree, branch, key),
           last = has_after(branch, place, key) ? place + tree.width + 1 : place;
    const struct value *lower = last > place ? joined(tree, branch->items[place], branch->items[last])
                                             : without_key(tree, branch->items[place], key);
    return spliced(tree, branch, place, last + 1, &lower, 1);
}

static const struct value *flat_from(struct tree tree, const struct value *root)
{
    struct list *entries = list_open(tree.script);
    add_entries(tree, root, entries);
    return value_from(tree.script, tree.width == 1 ? VALUE_SET : VALUE_MAP, 0, NULL, entries);
}

static const struct value *shared_from(struct tree tree, const struct value *root)
{
    return tree.width == 1 ? set_rule(tree.script, RULE_SHARED, &root, 1)
                           : value_new(tree.script, VALUE_MAP, MAP_SHARED, NULL, &root, 1);
}

size_t entry_count(const struct value *collection)
{
    return is_shared(collection) ? collection->items[0]->size : collection->count / width_of(collection);
}

const struct value *shared_form(struct script *script, const struct value *collection)
{
    if (is_shared(collection))
        return collection;
    struct tree tree = {script, width_of(collection)};
    const void **memo = value_memo(script, PURPOSE_SHARED, collection);
    if (*memo == NULL) {
        const struct value *shared = shared_from(tree, plant(tree, collection->items, collection->count));
        *value_memo(script, PURPOSE_SHARED, shared) = collection;
        *memo = shared;
    }
    return *memo;
}

const struct value *flat_form(struct script *script, const struct value *collection)
{
    if (!is_shared(collection))
        return collection;
    const void **memo = value_memo(script, PURPOSE_SHARED, collection);
    if (*memo == NULL)
        *memo = flat_from((struct tree){script, width_of(collection)}, collection->items[0]);
    return *memo;
}

const struct value *shared_find(struct script *script, const struct value *shared, const struct value *key)
{
    struct tree tree = {script, width_of(shared)};
    for (const struct value *branch = shared->items[0]; branch != NO_BRANCH;) {
        size_t place = place_of(tree, branch, key);
        if (has_after(branch, place, key))
            return branch->items[place + tree.width];
        branch = branch->items[place];
    }
    return NULL;
}

const struct value *shared_with(struct script *script, const struct value *shared, const struct value *key,
                                const struct value *value)
{
    struct tree tree = {script, width_of(shared)};
    const struct value *root =
        value == NULL
            ? without_key(tree, shared->items[0], key)
            : with_entry(tree, shared->items[0], (const struct value *[]){key, value}, height_of(key));
    return size_of(root) > LARGEST_FLAT ? shared_from(tree, root) : flat_from(tree, root);
}

const struct value *const *shared_entry(const struct value *shared, size_t index)
{
    const struct value *const *items = shared->items[0]->items;
    while (index != size_of(*items)) {
        if (index < size_of(*items)) {
            items = (*items)->items;
        } else {
            index -= size_of(*items) + 1;
            items += width_of(shared) + 1;
        }
    }
    return items + 1;
}
