#include "languages/cmc/effect.h"

struct cows_birth {
    struct cows_token unborn, name;
    struct cows_birth *next;
};

/* Marks the numbers below `room` that names of this spelling have, and returns how often such names occur. */
static uint32_t mark_numbers(const struct cows_part *part, uint32_t spelling, bool *is_taken, uint32_t room)
{
    uint32_t count = 0;
    for (const struct cows_part *child = part->first; child != NULL; child = child->next)
        count += mark_numbers(child, spelling, is_taken, room);
    for (uint32_t i = 0; part->kind == PART_LEAF && i < part->tokens->number; i++)
        if (part->tokens[i].kind == COWS_PRIVATE && part->tokens[i].detail == spelling) {
            count++;
            if (part->tokens[i].number < room)
                is_taken[part->tokens[i].number] = true;
        }
    return count;
}

struct cows_token cows_settle(struct cows_effect *effect, struct cows_token token)
{
    if (token.kind != COWS_UNBORN)
        return token;
    uint32_t room = 2;
    for (const struct cows_birth *birth = effect->births; birth != NULL; birth = birth->next, room++)
        if (cows_same(birth->unborn, token))
            return birth->name;
    struct pool *pool = &effect->space->pool;
    room += mark_numbers(effect->source, token.detail, NULL, 0);
    g_autofree bool *is_taken = g_new0(bool, room);
    mark_numbers(effect->source, token.detail, is_taken, room);
    for (const struct cows_birth *birth = effect->births; birth != NULL; birth = birth->next)
        if (birth->name.detail == token.detail)
            is_taken[birth->name.number] = true;
    struct cows_birth birth = {token, {COWS_PRIVATE, token.detail, 1}, effect->births};
    while (is_taken[birth.name.number])
        birth.name.number++;
    effect->births = pool_copy(pool, &birth, sizeof birth);
    return birth.name;
}

/* Writes the expression at `out`, and returns where it ends. */
static struct cows_token *fold(const struct cows_program *program, const struct cows_token *expression,
                               struct cows_token *out)
{
    *out = *expression;
    if (expression->kind < COWS_SUM)
        return out + 1;
    struct cows_token *left = out + 1, *right = fold(program, expression + 1, left);
    struct cows_token *end = fold(program, cows_after(expression + 1), right);
    int32_t sum = 0;
    if (out->kind == COWS_COMPARISON && cows_is_value(*left) && cows_is_value(*right)) {
        *out = program->truth[cows_same(*left, *right)];
    } else if (left->kind == COWS_INTEGER && right->kind == COWS_INTEGER &&
               !__builtin_add_overflow((int32_t)left->number, (int32_t)right->number, &sum)) {
        *out = (struct cows_token){COWS_INTEGER, 0, sum};
    } else {
        out->number = end - out;
        return end;
    }
    return out + 1;
}

const struct cows_token *cows_evaluate(struct cows_space *space, const struct cows_token *invoke)
{
    if (invoke->number == (uint32_t)COWS_ARGUMENTS + invoke->detail)
        return invoke;
    struct cows_token *result = POOL_TAKE(&space->pool, struct cows_token, invoke->number), *end = result + 1;
    FOR_UNITS (expression, invoke)
        end = fold(space->program, expression, end);
    *result = (struct cows_token){COWS_INVOKE, invoke->detail, end - result};
    return result;
}

/* Writes what a kill leaves of a service under replication, and returns where that ends. */
static struct cows_token *keep_protected(const struct cows_token *unit, struct cows_token *out)
{
    if (unit->kind == COWS_BLOCK)
        return (struct cows_token *)memcpy(out, unit, unit->number * sizeof *unit) + unit->number;
    if (unit->kind != COWS_REPLICATION && unit->kind != COWS_DECLARATION)
        return out;
    size_t head = cows_inside(unit) - unit;
    struct cows_token *end = out + head;
    FOR_UNITS (inner, unit)
        end = keep_protected(inner, end);
    if (end == out + head)
        return out;
    memcpy(out, unit, head * sizeof *unit);
    out->number = end - out;
    return end;
}

static struct cows_token value_after(struct cows_effect *effect, struct cows_token token)
{
    for (uint32_t i = 0;
         effect->receive != NULL && token.kind == COWS_VARIABLE && i < effect->receive->detail; i++)
        if (cows_same(effect->receive[COWS_ARGUMENTS + i], token))
            token = effect->actor->tokens[COWS_ARGUMENTS + i];
    return cows_settle(effect, token);
}

static void carry_leaf(struct cows_effect *effect, const struct cows_part *leaf, struct cows_part *parent,
                       bool is_killed)
{
    struct cows_space *space = effect->space;
    const struct cows_token *tokens = leaf->tokens;
    struct cows_token *changed = NULL;
    if (is_killed) {
        tokens = changed = POOL_TAKE(&space->pool, struct cows_token, tokens->number);
        if (keep_protected(leaf->tokens, changed) == changed)
            return;
    }
    for (uint32_t i = 0; i < tokens->number; i++) {
        if (tokens[i].kind != COWS_VARIABLE && tokens[i].kind != COWS_UNBORN)
            continue;
        struct cows_token value = value_after(effect, tokens[i]);
        if (value.kind == COWS_VARIABLE)
            continue;
        if (changed == NULL)
            tokens = changed = pool_copy(&space->pool, tokens, tokens->number * sizeof *tokens);
        changed[i] = value;
    }
    uint32_t shape = changed == NULL ? leaf->shape : NUMBERING_NONE;
    if (shape == NUMBERING_NONE && tokens->kind == COWS_INVOKE)
        tokens = cows_evaluate(space, tokens);
    cows_add_leaf(space, parent, tokens, shape);
}

static bool holds(const struct cows_part *part, const struct cows_part *leaf)
{
    while (leaf != NULL && leaf != part)
        leaf = leaf->parent;
    return leaf != NULL;
}

/* Adds to `target` what becomes of the children of `source`. */
static void carry(struct cows_effect *effect, const struct cows_part *source, struct cows_part *target,
                  bool is_killed)
{
    struct cows_space *space = effect->space;
    const struct cows_part *actor = effect->actor;
    for (const struct cows_part *part = source->first; part != NULL; part = part->next) {
        if (part == actor)
            continue;
        if (part == effect->choice) {
            struct cows_part *continuation = cows_add(space, NULL, PART_COPY);
            cows_activate(space, continuation, effect->receive);
            carry(effect, continuation, target, false);
        } else if (part->kind == PART_LEAF) {
            carry_leaf(effect, part, target, is_killed);
        } else if (part->kind == PART_COPY) {
            if (holds(part, actor) || holds(part, effect->choice))
                carry(effect, part, target, is_killed);
        } else if (part->kind == PART_BLOCK) {
            carry(effect, part, cows_add(space, target, PART_BLOCK), is_killed && holds(part, actor));
        } else {
            struct cows_part *scope = cows_add(space, target, PART_SCOPE);
            scope->label = part->label;
            carry(effect, part, scope,
                  is_killed || (actor != NULL && actor->tokens->kind == COWS_KILL &&
                                cows_same(actor->tokens[1], part->label)));
        }
    }
}

uint32_t cows_apply(struct cows_effect *effect)
{
    struct cows_space *space = effect->space;
    uint32_t next_number = space->next_number;
    struct cows_part *target = cows_add(space, NULL, PART_BLOCK);
    carry(effect, effect->source, target, false);
    uint32_t state = cows_store(space, target);
    space->next_number = next_number;
    return state;
}
