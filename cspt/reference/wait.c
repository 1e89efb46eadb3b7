/* Long waits. The rules decide the first tock, and whether the state after it can go on; the tocks that
 * follow while nothing opens or closes are taken together. */
#include "cspt/process/waiting.h"
#include "cspt/reference/interpreter.h"

int64_t state_stride(struct interpreter *interpreter, const struct process *state, int64_t most)
{
    interpreter_rest(interpreter);
    const struct moves *moves = moves_on(interpreter, state, EVENT_TOCK);
    if (moves->count != 1 || interpreter->failed)
        return 0;
    const struct process *next = move_target(interpreter, moves->at[0]);
    if (most == 1 || moves_on(interpreter, next, EVENT_TOCK)->count != 1 ||
        state_can(interpreter, next, EVENT_TAU))
        return 1;
    int64_t steady = process_steady_for(interpreter->script, state);
    return 1 + MIN(most - 1, steady);
}

const struct process *state_after_stride(struct interpreter *interpreter, const struct process *state,
                                         int64_t tocks)
{
    if (tocks > 1)
        return state_of(interpreter, process_after_waiting(interpreter->script, state, tocks));
    const struct moves *moves = moves_on(interpreter, state, EVENT_TOCK);
    return moves->count == 0 ? state : move_target(interpreter, moves->at[0]);
}

const struct process *state_after_waiting(struct interpreter *interpreter, const struct process *state,
                                          int64_t tocks)
{
    while (tocks > 0) {
        int64_t stride = state_stride(interpreter, state, tocks);
        if (stride == 0)
            return NULL;
        const struct process *later = state_after_stride(interpreter, state, stride);
        tocks = later == state && stride == 1 ? 0 : tocks - stride;
        state = later;
    }
    return state;
}
