#include "cspt/evaluate/sequence.h"

enum { RANGE_CHUNK = 256 };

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

const struct value *sequence_append(struct script *script, const struct value *first,
                                    const struct value *second)
{
    first = expect(script, first, VALUE_SEQUENCE);
    if (second == script->empty_sequence)
        return first;
    struct list *heads = list_open(script);
    for (; first->kind == VALUE_SEQUENCE && first->count > 0; first = first->items[1])
        list_add(script, heads, first->items[0]);
    if (first->kind == VALUE_THUNK)
        second =
            value_new(script, VALUE_THUNK, THUNK_APPEND, NULL, (const struct value *[]){first, second}, 2);
    return force(script, sequence_from(script, heads, second));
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
