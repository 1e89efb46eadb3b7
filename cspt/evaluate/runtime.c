#include "cspt/evaluate/runtime.h"

#include <string.h>

#include "cspt/base/thread.h"

enum {
    STEPS_BETWEEN_CLOCKS = 1 << 13,
    /* The thread's own limit is asked about once in this many bytes of stack. */
    STACK_STRIDE = 64 << 10,
    /* AddressSanitizer cannot follow a longjmp over more than 64 MB. */
    STACK_LIMIT = 60 << 20,
    LARGEST_KEPT_LIST = 1 << 18,
};

const char IN_PROGRESS[8] __attribute__((aligned(8)));

void unwind(struct script *script, enum failure failure)
{
    script->failure = failure;
    _longjmp(*script->context.handler, 1);
}

/* The caller saves and restores the context. */
static enum failure guard(struct script *script, void (*work)(struct script *, void *), void *argument)
{
    const size_t trail_mark = script->trail_count, open_lists = script->open_lists;
    jmp_buf handler;
    script->context.handler = &handler;
    bool failed = _setjmp(handler) != 0;
    if (!failed)
        work(script, argument);
    script->context.handler = NULL;
    trail_undo(script, trail_mark);
    script->open_lists = open_lists;
    return failed ? script->failure : FAILURE_NONE;
}

void script_lock(struct script *script)
{
    g_rec_mutex_lock(&script->lock);
}

void script_unlock(struct script *script)
{
    g_rec_mutex_unlock(&script->lock);
}

bool runtime_enter(struct script *script, struct span place, struct diagnostics *diagnostics,
                   void (*work)(struct script *, void *), void *argument)
{
    script_lock(script);
    struct context outer = script->context;
    script->context = (struct context){
        .diagnostics = diagnostics,
        .outer_place = place,
        .step_limit = UINT64_MAX,
        .stack_floor = (uintptr_t)__builtin_frame_address(0) - STACK_STRIDE,
    };
    if (outer.handler == NULL)
        script->stack_top = (uintptr_t)__builtin_frame_address(0);
    enum failure failure = guard(script, work, argument);
    script->context = outer;
    script_unlock(script);
    return failure == FAILURE_NONE;
}

enum failure attempt(struct script *script, uint64_t fuel, void (*work)(struct script *, void *),
                     void *argument)
{
    struct context outer = script->context;
    script->context.diagnostics = NULL;
    script->context.step_limit = MIN(outer.step_limit, script->steps + fuel);
    script->checkpoint = MIN(script->checkpoint, script->context.step_limit);
    enum failure failure = guard(script, work, argument);
    script->context = outer;
    if (failure == FAILURE_BUDGET)
        unwind(script, failure);
    return failure;
}

bool script_may_go_on(const struct script *script)
{
    return budget_is_open(script->budget) && (script->turn == NULL || budget_is_open(script->turn));
}

void runtime_checkpoint(struct script *script)
{
    if (script->steps >= script->next_clock) {
        if (!script_may_go_on(script))
            unwind(script, FAILURE_BUDGET);
        script->next_clock = script->steps + STEPS_BETWEEN_CLOCKS;
    }
    if (script->steps >= script->context.step_limit)
        unwind(script, FAILURE_FUEL);
    script->checkpoint = MIN(script->next_clock, script->context.step_limit);
}

void runtime_deepen(struct script *script)
{
    if (thread_stack_is_low() || stack_used(script) >= STACK_LIMIT)
        fail_too_deep(script);
    script->context.stack_floor = (uintptr_t)__builtin_frame_address(0) - STACK_STRIDE;
}

void fail_too_deep(struct script *script)
{
    struct diagnostic *error = report(script, "the recursion is too deep");
    if (error != NULL)
        diagnostic_hint(error, "check that a function reaches its base case, and that a process performs an "
                               "event before it calls itself");
    unwind(script, FAILURE_DEPTH);
}

void *allocate(struct script *script, size_t bytes)
{
    void *block = arena_allocate(&script->arena, script->budget, bytes);
    if (block == NULL)
        unwind(script, FAILURE_BUDGET);
    return block;
}

void reserve(struct script *script, void *address, size_t count, size_t size)
{
    if (!budget_reserve(script->budget, address, count, size))
        unwind(script, FAILURE_BUDGET);
}

const void *intern_bytes(struct script *script, const void *bytes, size_t size)
{
    uint64_t state = size;
    for (size_t done = 0; done < size; done += sizeof state) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, MIN(sizeof word, size - done));
        state = hash_step(state, word);
    }
    if (!intern_prepare(&script->blobs, script->budget))
        unwind(script, FAILURE_BUDGET);
    uint32_t hash = hash_finish(state), position = hash;
    for (const size_t *found; (found = intern_next(&script->blobs, hash, &position)) != NULL;)
        if (*found == size && (size == 0 || memcmp(found + 1, bytes, size) == 0))
            return found + 1;
    size_t *blob = allocate(script, sizeof *blob + size);
    *blob = size;
    if (size > 0)
        memcpy(blob + 1, bytes, size);
    intern_put(&script->blobs, hash, position, blob);
    return blob + 1;
}

struct list *list_open(struct script *script)
{
    if (script->open_lists == script->list_count) {
        reserve(script, &script->lists, script->list_count + 1, sizeof *script->lists);
        struct list *fresh = allocate(script, sizeof *fresh);
        fresh->depth = script->list_count;
        script->lists[script->list_count++] = fresh;
    }
    struct list *list = script->lists[script->open_lists++];
    list->count = 0;
    if (list->capacity == 0)
        list_reserve(script, list, 1);
    return list;
}

void list_close(struct script *script, struct list *list)
{
    script->open_lists = list->depth;
    if (list->capacity > LARGEST_KEPT_LIST) {
        budget_release(list->at);
        *list = (struct list){.depth = list->depth};
    }
}

void list_reserve(struct script *script, struct list *list, size_t count)
{
    if (count <= list->capacity)
        return;
    size_t capacity = MAX(count, 2 * list->capacity + 4);
    reserve(script, &list->at, capacity, sizeof *list->at);
    list->capacity = capacity;
}

void list_add_all(struct script *script, struct list *list, const void *items, size_t count)
{
    if (count == 0)
        return;
    list_reserve(script, list, list->count + count);
    memcpy(list->at + list->count, items, count * sizeof *list->at);
    list->count += count;
}

void trail_grow(struct script *script)
{
    size_t capacity = 2 * script->trail_capacity + 64;
    reserve(script, &script->trail, capacity, sizeof *script->trail);
    script->trail_capacity = capacity;
}

void runtime_clear(struct script *script)
{
    for (size_t i = 0; i < script->list_count; i++)
        budget_release(script->lists[i]->at);
    budget_release(script->lists);
    budget_release(script->trail);
    budget_release(script->symbols);
    budget_release(script->facts);
    budget_release(script->values.slots);
    budget_release(script->terms.slots);
    budget_release(script->blobs.slots);
    arena_clear(&script->arena);
}
