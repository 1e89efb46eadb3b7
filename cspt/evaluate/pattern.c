#include "cspt/evaluate/dot.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"

/* How many items a sequence must have to match, or NOT_FOUND if that varies. */
static size_t fixed_length(struct script *script, const struct node *pattern)
{
    check_depth(script);
    if (pattern->kind == NODE_SEQUENCE)
        return pattern->items.count;
    if (pattern->kind == NODE_STRING)
        return g_utf8_strlen(pattern->text, -1);
    if (pattern->kind != NODE_CONCATENATE && pattern->kind != NODE_BOTH)
        return NOT_FOUND;
    size_t left = fixed_length(script, pattern->left), right = fixed_length(script, pattern->right);
    if (pattern->kind == NODE_BOTH)
        return MIN(left, right);
    return left == NOT_FOUND || right == NOT_FOUND ? NOT_FOUND : left + right;
}

/* Matches the items against the front of `*sequence`, and leaves the rest there, perhaps as a thunk. */
static bool match_front(struct script *script, const struct nodes *items, const struct value **sequence)
{
    for (size_t i = 0; i < items->count; i++) {
        const struct value *cell = expect(script, *sequence, VALUE_SEQUENCE);
        if (cell->count == 0 || !match(script, items->at[i], cell->items[0]))
            return false;
        *sequence = cell->items[1];
    }
    return true;
}

static bool match_concatenation(struct script *script, const struct node *pattern,
                                const struct value *sequence)
{
    if (pattern->left->kind == NODE_SEQUENCE)
        return match_front(script, &pattern->left->items, &sequence) &&
               match(script, pattern->right, sequence);
    size_t length = fixed_length(script, pattern->left);
    if (length == NOT_FOUND) {
        size_t whole = sequence_length(script, sequence), back = fixed_length(script, pattern->right);
        if (back > whole)
            return false;
        length = whole - back;
    }
    struct list *front = list_open(script);
    while (front->count < length && (sequence = expect(script, sequence, VALUE_SEQUENCE))->count > 0) {
        list_add(script, front, sequence->items[0]);
        sequence = sequence->items[1];
    }
    bool long_enough = front->count == length;
    const struct value *first = sequence_from(script, front, script->empty_sequence);
    return long_enough && match(script, pattern->left, first) && match(script, pattern->right, sequence);
}

/* Where the atoms end that a pattern takes when more follows it, or NOT_FOUND. A constructor takes only
 * itself, so that its fields are left to the patterns after it. */
static size_t pattern_end(struct script *script, const struct node *pattern, struct atoms atoms, size_t start)
{
    check_depth(script);
    if (start >= atoms.count)
        return NOT_FOUND;
    if (pattern->kind == NODE_NAME)
        return start + 1;
    if (pattern->kind == NODE_BOTH) {
        size_t left = pattern_end(script, pattern->left, atoms, start);
        size_t right = pattern_end(script, pattern->right, atoms, start);
        return MAX(left, right);
    }
    if (pattern->kind != NODE_DOT)
        return field_end(script, atoms, start);
    for (size_t i = 0; i < pattern->items.count; i++)
        start = pattern_end(script, pattern->items.at[i], atoms, start);
    return start;
}

/* The last pattern takes all that remains. */
static bool match_dot(struct script *script, const struct nodes *patterns, const struct value *value)
{
    struct atoms atoms = atoms_of(&value);
    for (size_t i = 0, start = 0; i < patterns->count; i++) {
        size_t end =
            i + 1 == patterns->count ? atoms.count : pattern_end(script, patterns->at[i], atoms, start);
        if (end == NOT_FOUND || end == start ||
            !match(script, patterns->at[i], dot_of(script, atoms.at + start, end - start)))
            return false;
        start = end;
    }
    return true;
}

static bool match_items(struct script *script, const struct nodes *patterns, const struct value *value)
{
    if (value->count != patterns->count)
        return false;
    for (size_t i = 0; i < patterns->count; i++)
        if (!match(script, patterns->at[i], value->items[i]))
            return false;
    return true;
}

bool match(struct script *script, const struct node *pattern, const struct value *value)
{
    check_depth(script);
    switch (pattern->kind) {
    case NODE_VARIABLE:
        bind_symbol(script, pattern->symbol, value);
        return true;
    case NODE_WILDCARD:
        return true;
    case NODE_BOTH:
        return match(script, pattern->left, value) && match(script, pattern->right, value);
    case NODE_TUPLE:
        value = force(script, value);
        return kind_of(value) == VALUE_TUPLE && match_items(script, &pattern->items, value);
    case NODE_DOT:
        return match_dot(script, &pattern->items, force(script, value));
    case NODE_SET:
        if (set_size(script, value) == SET_ENDLESS && !set_is_empty(script, value))
            return false;
        return set_count(script, value) == pattern->items.count &&
               match_items(script, &pattern->items, set_listed(script, value));
    case NODE_SEQUENCE:
        return match_front(script, &pattern->items, &value) &&
               expect(script, value, VALUE_SEQUENCE)->count == 0;
    case NODE_CONCATENATE:
        return match_concatenation(script, pattern, value);
    default:
        return values_equal(script, evaluate(script, pattern), value);
    }
}
