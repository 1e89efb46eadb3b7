#include "cspt/machine/machine.h"

bool machine_explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                     GArray *run, size_t *index_in_run)
{
    if (machine->operations->explain != NULL)
        return machine->operations->explain(machine, states, events, length, run, index_in_run);
    for (size_t i = 0; i <= length; i++) {
        if (index_in_run != NULL)
            index_in_run[i] = run->len;
        if (i < length)
            g_array_append_val(run, ((struct run_step){events[i], events[i]}));
    }
    return true;
}
