#include "cspt/evaluate/value.h"

#include <string.h>

#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/shared.h"
#include "cspt/process/process.h"

enum { SETTLING_FUEL = 4 << 20, LONGEST_SETTLED_SEQUENCE = 1 << 16 };

static bool is_large_and_flat(const struct value *value)
{
    return (value->kind == VALUE_SET || value->kind == VALUE_MAP) && value->count > LARGEST_FLAT &&
           entry_count(value) > LARGEST_FLAT;
}

static bool is_born_normal(const struct value *value)
{
    if (value->kind == VALUE_THUNK || value->kind == VALUE_RULE || is_large_and_flat(value))
        return value->kind == VALUE_RULE && value->form == RULE_SHARED;
    if (value->kind == VALUE_SET || value->kind == VALUE_DOT)
        return true;
    for (size_t i = 0; i < value->count; i++)
        if (!is_normal(value->items[i]))
            return false;
    return true;
}

const struct value *value_new(struct script *script, enum value_kind kind, unsigned form, const void *head,
                              const struct value *const *items, size_t count)
{
    spend(script, 1 + count / 8);
    uint64_t state = hash_step(kind << 8 | form, (uintptr_t)head);
    for (size_t i = 0; i < count; i++)
        state = hash_step(state, (uintptr_t)items[i]);
    if (!intern_prepare(&script->values, script->budget))
        unwind(script, FAILURE_BUDGET);
    uint32_t hash = hash_finish(state), position = hash;
    size_t bytes = count * sizeof *items;
    for (const struct value *found; (found = intern_next(&script->values, hash, &position)) != NULL;)
        if (found->kind == kind && found->form == form && found->head == head && found->count == count &&
            (count == 0 || memcmp(found->items, items, bytes) == 0))
            return found;
    struct value *value = allocate(script, sizeof *value + bytes);
    *value = (struct value){
        .kind = kind, .form = form, .count = count, .number = script->values.count, .head = head};
    if (count > 0)
        memcpy(value->items, items, bytes);
    value->normal = is_born_normal(value);
    if (kind == VALUE_SEQUENCE && count > 0 && value->normal)
        value->size = items[1]->size + 1;
    intern_put(&script->values, hash, position, value);
    return value;
}

const struct value *value_from(struct script *script, enum value_kind kind, unsigned form, const void *head,
                               struct list *items)
{
    const struct value *value = value_new(script, kind, form, head, items->values, items->count);
    list_close(script, items);
    return value;
}

const void **value_memo(struct script *script, enum purpose purpose, const struct value *value)
{
    return &value_notes(value_new(script, VALUE_THUNK, purpose, NULL, &value, 1))->memo;
}

const struct value *value_symbol(struct script *script, const struct symbol *symbol)
{
    return value_new(script, VALUE_SYMBOL, 0, symbol, NULL, 0);
}

const struct value *value_pair(struct script *script, const struct value *first, const struct value *second)
{
    return value_new(script, VALUE_TUPLE, 0, NULL, (const struct value *[]){first, second}, 2);
}

static const struct value *normalise_within(struct script *script, const struct value *value, size_t longest);

static const struct value *normalise_sequence(struct script *script, const struct value *sequence,
                                              size_t longest)
{
    struct list *heads = list_open(script);
    const struct value *rest = sequence;
    for (; !rest->normal && rest->memo == NULL; rest = sequence_tail(script, rest)) {
        spend(script, 1);
        if (heads->count == longest || (rest->unsettled && longest != SIZE_MAX)) {
            /* Its tails would be just as long, and each of them is likely to be the next state. */
            for (; sequence != rest; sequence = sequence_tail(script, sequence))
                value_notes(sequence)->unsettled = true;
            unwind(script, FAILURE_FUEL);
        }
        list_add(script, heads, normalise_within(script, rest->items[0], longest));
    }
    return sequence_from(script, heads, rest->normal ? rest : rest->memo);
}

static const struct value *normalise_within(struct script *script, const struct value *value, size_t longest)
{
    value = force(script, value);
    if (is_normal(value))
        return value;
    if (value->kind == VALUE_RULE)
        return set_size(script, value) == SET_ENDLESS
                   ? value
                   : normalise_within(script, set_listed(script, value), longest);
    if (is_large_and_flat(value))
        return normalise_within(script, shared_form(script, value), longest);
    if (value->memo != NULL)
        return value->memo;
    check_depth(script);
    if (value->kind == VALUE_SEQUENCE)
        return value_notes(value)->memo = normalise_sequence(script, value, longest);
    struct list *items = list_open(script);
    for (size_t i = 0; i < value->count; i++)
        list_add(script, items, normalise_within(script, value->items[i], longest));
    const struct value *normal = value_from(script, value->kind, value->form, value->head, items);
    if (value->kind == VALUE_BRANCH)
        value_notes(normal)->size = value->size;
    return value_notes(value)->memo = normal;
}

const struct value *normalise(struct script *script, const struct value *value)
{
    return is_normal(value) ? value : normalise_within(script, value, SIZE_MAX);
}

static void settle_in_place(struct script *script, void *argument)
{
    const struct value **value = argument;
    *value = normalise_within(script, *value, LONGEST_SETTLED_SEQUENCE);
}

const struct value *value_settle(struct script *script, const struct value *value)
{
    if (is_normal(value) || value->unsettled)
        return value;
    /* A speculation has too little fuel to show that the value cannot be settled, so it fails as a whole. */
    if (script->context.speculating)
        settle_in_place(script, &value);
    else if (attempt(script, SETTLING_FUEL, settle_in_place, &value) != FAILURE_NONE)
        value_notes(value)->unsettled = true;
    return value;
}

static bool is_set(const struct value *value)
{
    return kind_of(value) == VALUE_SET || kind_of(value) == VALUE_RULE;
}

bool values_equal(struct script *script, const struct value *first, const struct value *second)
{
    check_depth(script);
    /* Only as much is evaluated as tells them apart. The last item is a loop, since it may be a long tail. */
    for (;;) {
        first = force(script, first);
        second = force(script, second);
        if (is_normal(first) && is_normal(second))
            return first == second;
        if (kind_of(first) == VALUE_SET && kind_of(second) == VALUE_SET)
            return first == second;
        if (kind_of(first) == VALUE_MAP && kind_of(second) == VALUE_MAP) {
            if (entry_count(first) != entry_count(second))
                return false;
            first = flat_form(script, first);
            second = flat_form(script, second);
        }
        if (is_set(first) && is_set(second))
            return set_is_subset(script, first, second) && set_is_subset(script, second, first);
        if (kind_of(first) != kind_of(second) || first->head != second->head || first->count != second->count)
            return false;
        spend(script, 1);
        size_t last = first->count - 1;
        for (size_t i = 0; i < last; i++)
            if (!values_equal(script, first->items[i], second->items[i]))
                return false;
        first = first->items[last];
        second = second->items[last];
    }
}

static int compare_numbers(int64_t first, int64_t second)
{
    return (first > second) - (first < second);
}

static int compare_items(struct script *script, struct atoms first, struct atoms second)
{
    check_depth(script);
    for (size_t i = 0; i < first.count && i < second.count; i++)
        if (first.at[i] != second.at[i])
            return value_compare(script, first.at[i], second.at[i]);
    return compare_numbers((int64_t)first.count, (int64_t)second.count);
}

int value_compare(struct script *script, const struct value *first, const struct value *second)
{
    if (first == second)
        return 0;
    enum value_kind kind = kind_of(first);
    if (kind == VALUE_DOT || kind_of(second) == VALUE_DOT)
        return compare_items(script, atoms_of(&first), atoms_of(&second));
    if (is_shared(first) || is_shared(second))
        return value_compare(script, is_shared(first) ? flat_form(script, first) : first,
                             is_shared(second) ? flat_form(script, second) : second);
    if (kind != kind_of(second))
        return compare_numbers(kind, kind_of(second));
    switch (kind) {
    case VALUE_INTEGER:
    case VALUE_BOOLEAN:
    case VALUE_CHARACTER:
        return compare_numbers((intptr_t)first, (intptr_t)second);
    case VALUE_PROCESS:
        return compare_numbers(process_of(first)->number, process_of(second)->number);
    case VALUE_SYMBOL:
        return compare_numbers(first->symbol->id, second->symbol->id);
    case VALUE_SEQUENCE:
        while (first->count > 0 && second->count > 0 && first->items[0] == second->items[0]) {
            first = first->items[1];
            second = second->items[1];
        }
        G_GNUC_FALLTHROUGH;
    case VALUE_TUPLE:
    case VALUE_SET:
    case VALUE_MAP:
        return compare_items(script, (struct atoms){first->items, first->count},
                             (struct atoms){second->items, second->count});
    default:
        return compare_numbers(first->number, second->number);
    }
}

void fail_kind(struct script *script, const struct value *value, enum value_kind wanted)
{
    static const char *const messages[] = {
        [VALUE_INTEGER] = "expected an integer, but this is %s",
        [VALUE_BOOLEAN] = "expected true or false, but this is %s",
        [VALUE_CHARACTER] = "expected a character, but this is %s",
        [VALUE_PROCESS] = "expected a process, but this is %s",
        [VALUE_SYMBOL] = "expected a channel or a constructor, but this is %s",
        [VALUE_TUPLE] = "expected a pair, but this is %s",
        [VALUE_SEQUENCE] = "expected a sequence, but this is %s",
        [VALUE_SET] = "expected a set, but this is %s",
        [VALUE_MAP] = "expected a map, but this is %s",
        [VALUE_FUNCTION] = "expected a function, but this is %s",
    };
    fail_about(script, NULL, messages[wanted], value, NULL);
}

const struct value *expect_pair(struct script *script, const struct value *value)
{
    value = expect(script, value, VALUE_TUPLE);
    if (value->count != 2)
        fail_kind(script, value, VALUE_TUPLE);
    return value;
}
