/* The size, the members and the membership test of each kind of rule. */
#include "cspt/evaluate/dot.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/shared.h"

static size_t times(size_t first, size_t second)
{
    return MIN(first * second, SET_ENDLESS);
}

static size_t power(size_t base, size_t exponent)
{
    size_t result = 1;
    for (; base > 1 && exponent > 0 && result < SET_ENDLESS; exponent--)
        result = times(result, base);
    return result;
}

/* The index of the first item that is a set of the product. */
static size_t first_factor(const struct value *product)
{
    return product->form == RULE_CONSTRUCTED;
}

static size_t rule_size(struct script *script, const struct value *set)
{
    const struct value *const *items = set->items;
    size_t size = set->form != RULE_UNION;
    switch (set->form) {
    case RULE_INTERVAL:
        if (integer_of(items[1]) == INTEGER_MAXIMUM)
            return SET_ENDLESS;
        return MIN((size_t)(integer_of(items[1]) - integer_of(items[0])) + 1, SET_ENDLESS);
    case RULE_DATATYPE:
        return set_size(script, datatype_members(script, set->symbol));
    case RULE_DOTS:
    case RULE_CONSTRUCTED:
    case RULE_TUPLES:
        for (size_t i = first_factor(set); i < set->count; i++)
            size = times(size, set_size(script, items[i]));
        return size;
    case RULE_UNION:
        for (size_t i = 0; i < set->count; i++)
            size += set_size(script, items[i]);
        return MIN(size, SET_ENDLESS);
    case RULE_INTERSECTION:
        return MIN(set_size(script, items[0]), set_size(script, items[1]));
    case RULE_DIFFERENCE:
        return set_size(script, items[0]);
    case RULE_SUBSETS:
        return power(2, set_size(script, items[0]));
    case RULE_SEQUENCES:
        return set_size(script, items[0]) == 0 ? 1 : SET_ENDLESS;
    case RULE_MAPS:
        return power(set_size(script, items[1]) + 1, set_size(script, items[0]));
    default:
        return SET_ENDLESS;
    }
}

/* A rule's `size` is one more than its size once that is known. */
size_t set_size(struct script *script, const struct value *set)
{
    set = force(script, set);
    set = is_shared(set) ? set : expect_set(script, set);
    if (is_shared(set) || set->kind == VALUE_SET)
        return entry_count(set);
    if (set->size > 0)
        return set->size - 1;
    if (set->memo == IN_PROGRESS) /* a recursive datatype */
        return SET_ENDLESS;
    check_depth(script);
    size_t mark = script->trail_count;
    trail_set(script, &value_notes(set)->memo, IN_PROGRESS);
    size_t size = rule_size(script, set);
    trail_undo(script, mark);
    value_notes(set)->size = size + 1;
    return size;
}

/* Extends `chosen` in every way by a member of each factor from `index` on. */
static void list_product(struct script *script, const struct value *product, size_t index,
                         struct list *chosen, struct list *members)
{
    if (index == product->count) {
        list_add(script, members,
                 product->form == RULE_TUPLES
                     ? value_new(script, VALUE_TUPLE, 0, NULL, chosen->values, chosen->count)
                     : dot_of(script, chosen->values, chosen->count));
        return;
    }
    check_depth(script);
    const struct value *factor = set_listed(script, product->items[index]);
    size_t mark = chosen->count;
    for (size_t i = 0; i < factor->count; i++) {
        if (product->form == RULE_TUPLES)
            list_add(script, chosen, factor->items[i]);
        else
            add_atoms(script, chosen, factor->items[i]);
        list_product(script, product, index + 1, chosen, members);
        chosen->count = mark;
    }
}

/* Extends `chosen` by every selection of the keys from `index` on: to a set, or with `range` to a map. */
static void list_selections(struct script *script, const struct value *keys, const struct value *range,
                            size_t index, struct list *chosen, struct list *members)
{
    list_add(
        script, members,
        value_new(script, range == NULL ? VALUE_SET : VALUE_MAP, 0, NULL, chosen->values, chosen->count));
    size_t mark = chosen->count;
    for (; index < keys->count; index++) {
        for (size_t i = 0; i < (range == NULL ? 1 : range->count); i++) {
            list_add(script, chosen, keys->items[index]);
            if (range != NULL)
                list_add(script, chosen, range->items[i]);
            list_selections(script, keys, range, index + 1, chosen, members);
            chosen->count = mark;
        }
    }
}

static const struct value *list_rule(struct script *script, const struct value *set)
{
    const struct value *const *items = set->items;
    if (set->form == RULE_DATATYPE)
        return set_listed(script, datatype_members(script, set->symbol));
    if (set->form == RULE_DIFFERENCE)
        return set_listed(script, set_difference(script, set_listed(script, items[0]), items[1]));
    if (set->form == RULE_INTERSECTION) {
        size_t smaller = set_size(script, items[1]) < set_size(script, items[0]);
        return set_intersection(script, set_listed(script, items[smaller]), items[1 - smaller]);
    }
    struct list *members = list_open(script), *chosen = list_open(script);
    if (set->form == RULE_INTERVAL) {
        spend(script, set_size(script, set));
        for (int64_t i = integer_of(items[0]); i <= integer_of(items[1]); i++)
            list_add(script, members, value_integer(i));
    } else if (set->form == RULE_UNION) {
        for (size_t i = 0; i < set->count; i++) {
            const struct value *part = set_listed(script, items[i]);
            list_add_all(script, members, part->items, part->count);
        }
    } else if (set->form == RULE_SEQUENCES) {
        list_add(script, members, script->empty_sequence);
    } else if (set->form == RULE_SUBSETS || set->form == RULE_MAPS) {
        const struct value *keys = set_listed(script, items[0]);
        list_selections(script, keys, set->count == 2 ? set_listed(script, items[1]) : NULL, 0, chosen,
                        members);
    } else {
        if (set->form == RULE_CONSTRUCTED)
            add_atoms(script, chosen, items[0]);
        list_product(script, set, first_factor(set), chosen, members);
    }
    return set_from(script, members);
}

const struct value *set_listed(struct script *script, const struct value *set)
{
    set = expect_set(script, set);
    if (set->kind == VALUE_SET)
        return set;
    size_t size = set_size(script, set);
    if (size == SET_ENDLESS)
        fail_about(script, "use a finite set here, such as {0..9}; an input can be restricted with ?x:S",
                   "cannot go through the members of %s, which is infinite or too large", set, NULL);
    check_depth(script);
    if (set->memo == NULL)
        value_notes(set)->memo = size == 0 ? script->empty_set : list_rule(script, set);
    return set->memo;
}

static bool dots_have(struct script *script, const struct value *product, const struct value *member)
{
    struct atoms atoms = atoms_of(&member);
    size_t start = 0;
    if (product->form == RULE_CONSTRUCTED) {
        if (!begins_with(member, product->items[0]))
            return false;
        start = atoms_of(&product->items[0]).count;
    }
    for (size_t i = first_factor(product); i < product->count; i++) {
        size_t end = field_end(script, atoms, start);
        if (end == NOT_FOUND ||
            !set_has(script, product->items[i], dot_of(script, atoms.at + start, end - start)))
            return false;
        start = end;
    }
    return start == atoms.count;
}

/* Whether the items of `member` belong to the sets of `rule` in turn, over and over. */
static bool items_belong(struct script *script, const struct value *rule, const struct value *member)
{
    for (size_t i = 0; i < member->count; i++)
        if (!set_has(script, rule->items[i % rule->count], member->items[i]))
            return false;
    return true;
}

static bool rule_has(struct script *script, const struct value *set, const struct value *member)
{
    const struct value *const *items = set->items;
    enum value_kind kind = kind_of(member);
    switch ((enum rule)set->form) {
    case RULE_INTERVAL:
        return kind == VALUE_INTEGER && integer_of(items[0]) <= integer_of(member) &&
               integer_of(member) <= integer_of(items[1]);
    case RULE_DATATYPE:
        return set_has(script, datatype_members(script, set->symbol), member);
    case RULE_CHARACTERS:
        return kind == VALUE_CHARACTER;
    case RULE_PROCESSES:
        return kind == VALUE_PROCESS;
    case RULE_DOTS:
    case RULE_CONSTRUCTED:
        return dots_have(script, set, member);
    case RULE_TUPLES:
        return kind == VALUE_TUPLE && member->count == set->count && items_belong(script, set, member);
    case RULE_UNION:
        for (size_t i = 0; i < set->count; i++)
            if (set_has(script, items[i], member))
                return true;
        return false;
    case RULE_INTERSECTION:
    case RULE_DIFFERENCE:
        return set_has(script, items[0], member) &&
               set_has(script, items[1], member) == (set->form == RULE_INTERSECTION);
    case RULE_SUBSETS:
        return (kind == VALUE_SET || kind == VALUE_RULE) && set_is_subset(script, member, items[0]);
    case RULE_SEQUENCES:
        for (; kind == VALUE_SEQUENCE && member->count > 0; member = member->items[1])
            if (!set_has(script, items[0], member->items[0]))
                return false;
        return kind == VALUE_SEQUENCE;
    case RULE_MAPS:
        return kind == VALUE_MAP && items_belong(script, set, flat_form(script, member));
    case RULE_SHARED:
        return shared_find(script, set, member) != NULL;
    case RULE_STREAM:
        return sequence_has(script, items[0], member);
    }
    return false;
}

bool set_has(struct script *script, const struct value *set, const struct value *member)
{
    set = force(script, set);
    set = kind_of(set) == VALUE_RULE ? set : expect_set(script, set);
    member = normalise(script, member);
    if (set->kind == VALUE_RULE && set->memo != NULL && set->memo != IN_PROGRESS)
        set = set->memo;
    if (set->kind == VALUE_SET)
        return set_position(script, set, member) != NOT_FOUND;
    spend(script, 1);
    check_depth(script);
    return rule_has(script, set, member);
}
