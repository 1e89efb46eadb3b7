#include "umlrt-import/action/compute.h"

bool action_compare(enum action_operator operation, double left, double right)
{
    switch (operation) {
    case ACTION_LESS:
        return left < right;
    case ACTION_LESS_EQUAL:
        return left <= right;
    case ACTION_GREATER:
        return left > right;
    case ACTION_GREATER_EQUAL:
        return left >= right;
    case ACTION_EQUAL:
        return left == right;
    default:
        return left != right;
    }
}

void action_wrap_limits(int64_t code, int64_t *low, int64_t *high)
{
    *low = MIN(code, 0);
    *high = code < 0 ? -(code + 1) : code;
}

static int64_t wrap(int64_t value, int64_t code)
{
    int64_t low, high;
    action_wrap_limits(code, &low, &high);
    return (int64_t)(((uint64_t)value - (uint64_t)low) & (uint64_t)(high - low)) + low;
}

bool action_compute(enum action_operator operation, int64_t left, int64_t right, int64_t *result)
{
    switch (operation) {
    case ACTION_ADD:
        return !__builtin_add_overflow(left, right, result);
    case ACTION_SUBTRACT:
        return !__builtin_sub_overflow(left, right, result);
    case ACTION_MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case ACTION_DIVIDE:
    case ACTION_REMAINDER:
        if (right == 0 || left == INT64_MIN)
            return false;
        *result = operation == ACTION_DIVIDE ? left / right : left % right;
        return true;
    case ACTION_SHIFT_LEFT:
        return right >= 0 && right < 62 && !__builtin_mul_overflow(left, (int64_t)1 << right, result);
    case ACTION_SHIFT_RIGHT:
        *result = left >> CLAMP(right, 0, 63);
        return right >= 0;
    case ACTION_BIT_AND:
        *result = left & right;
        return true;
    case ACTION_BIT_OR:
        *result = left | right;
        return true;
    case ACTION_BIT_XOR:
        *result = left ^ right;
        return true;
    case ACTION_AND:
        *result = left != 0 && right != 0;
        return true;
    case ACTION_OR:
        *result = left != 0 || right != 0;
        return true;
    case ACTION_WRAP:
        *result = wrap(left, right);
        return true;
    case ACTION_COMMA:
        *result = right;
        return true;
    default:
        *result = action_compare(operation, (left > right) - (left < right), 0);
        return true;
    }
}
