#include "cspt/machine/machine.h"

bool machine_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                     GArray *run, size_t *index_in_run)
{
    return machine_explain_lasso(machine, states, events, length, length, run, index_in_run);
}

bool machine_explain_lasso(struct machine *machine, const uint64_t *states, const event_id *events,
                           size_t length, size_t loop_start, GArray *run, size_t *index_in_run)
{
    if (machine->operations->explain != NULL)
        return machine->operations->explain(machine, states, events, length, loop_start, run, index_in_run);
    for (size_t i = 0; i <= length; i++) {
        if (index_in_run != NULL)
            index_in_run[i] = run->len;
        if (i < length)
            g_array_append_val(run, ((struct run_step){events[i], events[i]}));
    }
    return true;
}
