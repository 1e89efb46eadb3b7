#include "cspt/evaluate/sequence.h"

enum { RANGE_CHUNK = 256, MOST_REMEMBERED_APPENDS = 8 };

const struct value *sequence_from(struct script *script, struct list *heads, const struct value *rest)
{
    if (kind_of(rest) != VALUE_THUNK)
        expect(script, rest, VALUE_SEQUENCE);
    for (size_t i = heads->count; i-- > 0;)
        rest =
            value_new(script, VALUE_SEQUENCE, 0, NULL, (const struct value *[]){heads->values[i], rest}, 2);
    list_close(script, heads);
    return rest;
}

void sequence_items(struct script *script, const struct value *sequence, struct list *list)
{
    for (sequence = expect(script, sequence, VALUE_SEQUENCE); sequence->count > 0;
         sequence = sequence_tail(script, sequence)) {
        spend(script, 1);
        list_add(script, list, sequence->items[0]);
    }
}

size_t sequence_length(struct script *script, const struct value *sequence)
{
    size_t length = 0;
    for (sequence = expect(script, sequence, VALUE_SEQUENCE); !sequence->normal; length++) {
        spend(script, 1);
        sequence = sequence_tail(script, sequence);
    }
    return length + sequence->size;
}

/* A normal cell's memo lists the first few results of appending to it. A queue's tail has mostly been a queue
 * itself, so adding to a queue then costs one new cell, and not one for each item. */
struct appended {
    const struct value *second, *result;
    const struct appended *next;
    size_t count;
};

static const struct value *known_append(const struct value *first, const struct value *second)
{
    for (const struct appended *known = first->normal ? first->memo : NULL; known != NULL;
         known = known->next)
        if (known->second == second)
            return known->result;
    return NULL;
}

static void remember_append(struct script *script, const struct value *first, const struct value *second,
                            const struct value *result)
{
    const struct appended *older = first->memo;
    if (!first->normal || first->count == 0 || !is_normal(second) ||
        (older != NULL && older->count == MOST_REMEMBERED_APPENDS))
        return;
    struct appended *known = allocate(script, sizeof *known);
    *known = (struct appended){second, result, older, older == NULL ? 1 : older->count + 1};
    value_notes(first)->memo = known;
}

const struct value *sequence_append(struct script *script, const struct value *first,
                                    const struct value *second)
{
    first = expect(script, first, VALUE_SEQUENCE);
    if (second == script->empty_sequence)
        return first;
    const struct value *rest = known_append(first, second);
    if (rest != NULL)
        return rest;
    struct list *heads = list_open(script);
    const struct value *cell = first;
    while (rest == NULL && cell->kind == VALUE_SEQUENCE && cell->count > 0) {
        list_add(script, heads, cell->items[0]);
        cell = cell->items[1];
        rest = known_append(cell, second);
    }
    if (cell->kind == VALUE_THUNK)
        rest = value_new(script, VALUE_THUNK, THUNK_APPEND, NULL, (const struct value *[]){cell, second}, 2);
    const struct value *result = force(script, sequence_from(script, heads, rest != NULL ? rest : second));
    remember_append(script, first, second, result);
    return result;
}

const struct value *sequence_concat(struct script *script, const struct value *sequences)
{
    for (sequences = expect(script, sequences, VALUE_SEQUENCE); sequences->count > 0;
         sequences = sequence_tail(script, sequences)) {
        spend(script, 1);
        const struct value *first = expect(script, sequences->items[0], VALUE_SEQUENCE);
        if (first->count > 0)
            return sequence_append(
                script, first, value_new(script, VALUE_THUNK, THUNK_CONCAT, NULL, &sequences->items[1], 1));
    }
    return script->empty_sequence;
}

const struct value *sequence_range(struct script *script, int64_t first, int64_t last)
{
    struct list *heads = list_open(script);
    while (first <= last && heads->count < RANGE_CHUNK)
        list_add(script, heads, value_integer(first++));
    if (first > last)
        return sequence_from(script, heads, script->empty_sequence);
    const struct value *bounds[] = {value_integer(first), value_integer(last)};
    return sequence_from(script, heads, value_new(script, VALUE_THUNK, THUNK_RANGE, NULL, bounds, 2));
}

const struct value *sequence_of_text(struct script *script, const char *text)
{
    struct list *heads = list_open(script);
    for (; *text != '\0'; text = g_utf8_next_char(text))
        list_add(script, heads, value_character(g_utf8_get_char(text)));
    return sequence_from(script, heads, script->empty_sequence);
}

bool sequence_has(struct script *script, const struct value *sequence, const struct value *item)
{
    for (sequence = expect(script, sequence, VALUE_SEQUENCE); sequence->count > 0;
         sequence = sequence_tail(script, sequence)) {
        spend(script, 1);
        if (values_equal(script, sequence->items[0], item))
            return true;
    }
    return false;
}
