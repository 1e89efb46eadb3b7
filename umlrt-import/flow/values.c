#include "umlrt-import/flow/values.h"

#include "umlrt-import/action/compute.h"

/* Stands for "no bound": far beyond any variable, and small enough to add to itself. */
static const int64_t FAR = INT64_MAX / 4;

struct values values_between(int64_t low, int64_t high)
{
    struct values values = {0};
    if (low > high)
        return values;
    if ((uint64_t)high - (uint64_t)low >= VALUES_LISTED)
        return (struct values){.is_interval = true, .count = 2, .items = {low, high}};
    for (int64_t step = 0; step <= high - low; step++)
        values.items[values.count++] = low + step;
    return values;
}

bool values_is_empty(const struct values *values)
{
    return values->count == 0;
}

int64_t values_low(const struct values *values)
{
    return values->items[0];
}

int64_t values_high(const struct values *values)
{
    return values->items[MAX(values->count, 1) - 1];
}

uint64_t values_size(const struct values *values)
{
    return values->is_interval ? (uint64_t)values_high(values) - (uint64_t)values_low(values) + 1
                               : values->count;
}

bool values_has(const struct values *values, int64_t value)
{
    if (values->is_interval)
        return values_low(values) <= value && value <= values_high(values);
    for (unsigned i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return true;
    return false;
}

bool values_add(struct values *values, int64_t value)
{
    if (values_has(values, value))
        return false;
    if (values->is_interval || values->count == VALUES_LISTED) {
        *values = values_between(MIN(values_low(values), value), MAX(values_high(values), value));
        return true;
    }
    unsigned place = values->count++;
    for (; place > 0 && values->items[place - 1] > value; place--)
        values->items[place] = values->items[place - 1];
    values->items[place] = value;
    return true;
}

bool values_join(struct values *values, const struct values *other)
{
    bool grown = false;
    if (other->is_interval && !values->is_interval) {
        struct values few = *values;
        *values = *other;
        values_join(values, &few);
        return true;
    }
    for (unsigned i = 0; i < other->count; i++)
        grown |= values_add(values, other->items[i]);
    return grown;
}

struct values values_clip(const struct values *values, int64_t low, int64_t high)
{
    if (values->is_interval)
        return values_between(MAX(low, values_low(values)), MIN(high, values_high(values)));
    struct values kept = {0};
    for (unsigned i = 0; i < values->count; i++)
        if (low <= values->items[i] && values->items[i] <= high)
            kept.items[kept.count++] = values->items[i];
    return kept;
}

static struct values without(const struct values *values, int64_t value)
{
    struct values kept = values_clip(values, INT64_MIN, value - 1);
    struct values above = values_clip(values, value + 1, INT64_MAX);
    values_join(&kept, &above);
    return kept;
}

static struct values common(const struct values *values, const struct values *other)
{
    if (other->is_interval)
        return values_clip(values, values_low(other), values_high(other));
    struct values kept = {0};
    for (unsigned i = 0; i < other->count; i++)
        if (values_has(values, other->items[i]))
            values_add(&kept, other->items[i]);
    return kept;
}

struct values values_filter(const struct values *values, enum action_operator comparison,
                            const struct values *other)
{
    if (values_is_empty(other))
        return *other;
    switch (comparison) {
    case ACTION_LESS:
    case ACTION_LESS_EQUAL:
        return values_clip(values, INT64_MIN, values_high(other) - (comparison == ACTION_LESS));
    case ACTION_GREATER:
    case ACTION_GREATER_EQUAL:
        return values_clip(values, values_low(other) + (comparison == ACTION_GREATER), INT64_MAX);
    case ACTION_EQUAL:
        return common(values, other);
    default:
        return values_size(other) == 1 ? without(values, values_low(other)) : *values;
    }
}

bool values_compute(enum action_operator operation, int64_t left, int64_t right, int64_t *result)
{
    return action_compute(operation, left, right, result) && *result >= -FAR && *result <= FAR;
}

/* For an operation that is monotone in each operand while the other stays fixed. */
static struct values corners(enum action_operator operation, const struct values *left,
                             const struct values *right)
{
    int64_t low = FAR, high = -FAR;
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t result;
        if (!values_compute(operation, corner & 1 ? values_high(left) : values_low(left),
                            corner & 2 ? values_high(right) : values_low(right), &result))
            return values_between(-FAR, FAR);
        low = MIN(low, result);
        high = MAX(high, result);
    }
    return values_between(low, high);
}

static int64_t magnitude(const struct values *values)
{
    return MAX(-MAX(values_low(values), -FAR), MIN(values_high(values), FAR));
}

static struct values bitwise_bounds(enum action_operator operation, const struct values *left,
                                    const struct values *right)
{
    if (operation == ACTION_BIT_AND && values_low(right) >= 0)
        return values_between(0, values_high(right));
    int64_t all_ones = 1;
    while (all_ones < magnitude(left) || all_ones < magnitude(right))
        all_ones = 2 * all_ones + 1;
    return values_between(values_low(left) >= 0 && values_low(right) >= 0 ? 0 : -all_ones - 1, all_ones);
}

static struct values wrapped_bounds(const struct values *values, int64_t code)
{
    int64_t low, high, first, last;
    action_wrap_limits(code, &low, &high);
    action_compute(ACTION_WRAP, values_low(values), code, &first);
    action_compute(ACTION_WRAP, values_high(values), code, &last);
    bool is_shifted = values_size(values) <= (uint64_t)(high - low) && first <= last;
    return is_shifted ? values_between(first, last) : values_between(low, high);
}

static struct values apply_to_bounds(enum action_operator operation, const struct values *left,
                                     const struct values *right)
{
    switch (operation) {
    case ACTION_DIVIDE:
        if (values_low(right) <= 0 && values_high(right) >= 0)
            return values_between(values_low(left) >= 0 && values_low(right) == 0 ? 0 : -magnitude(left),
                                  magnitude(left));
        return corners(operation, left, right);
    case ACTION_ADD:
    case ACTION_SUBTRACT:
    case ACTION_MULTIPLY:
    case ACTION_SHIFT_LEFT:
    case ACTION_SHIFT_RIGHT:
        return corners(operation, left, right);
    case ACTION_WRAP:
        return wrapped_bounds(left, values_low(right));
    case ACTION_REMAINDER:
        return values_between(CLAMP(values_low(left), 1 - MAX(magnitude(right), 1), 0),
                              CLAMP(values_high(left), 0, MAX(magnitude(right), 1) - 1));
    case ACTION_BIT_AND:
    case ACTION_BIT_OR:
    case ACTION_BIT_XOR:
        return bitwise_bounds(operation, left, right);
    default:
        return values_between(0, 1);
    }
}

struct values values_apply(enum action_operator operation, const struct values *left,
                           const struct values *right)
{
    struct values results = {0};
    if (values_is_empty(left) || values_is_empty(right))
        return results;
    if (left->is_interval || right->is_interval)
        return apply_to_bounds(operation, left, right);
    for (unsigned i = 0; i < left->count; i++)
        for (unsigned j = 0; j < right->count; j++) {
            int64_t result;
            if (values_compute(operation, left->items[i], right->items[j], &result))
                values_add(&results, result);
            else if (right->items[j] != 0)
                return values_between(-FAR, FAR);
        }
    return results;
}
