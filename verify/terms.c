#include "verify/terms.h"

#include "cspt/process/process.h"
#include "verify/entries.h"

const struct process *terms_of_element(const struct verifier *verifier, size_t index)
{
    const struct entry *entry =
        g_hash_table_lookup(verifier->monitored, topology_element(verifier->topology, index));
    return entry != NULL ? entries_process(verifier, entry, AS_MONITOR)
                         : verifier->architecture->components[index].process;
}

/* `first`, which stands for the components flagged in `inside`, in parallel with all other elements. */
static const struct process *with_the_rest(const struct verifier *verifier, const struct process *first,
                                           const struct event_set *alphabet, const bool *inside)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new(), alphabets = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(operands, (void *)first);
    g_ptr_array_add(alphabets, sharing_union(&alphabet, 1));
    for (guint i = 0; i < verifier->topology->elements->len; i++) {
        if (inside[i])
            continue;
        const struct event_set *own = topology_element(verifier->topology, i)->alphabet;
        g_ptr_array_add(operands, (void *)terms_of_element(verifier, i));
        g_ptr_array_add(alphabets, sharing_union(&own, 1));
    }
    for (guint i = 0; i < alphabets->len; i++)
        sharing_add_event((struct event_set **)&alphabets->pdata[i], EVENT_TOCK);
    return operands->len == 1
               ? first
               : process_alphabetised(verifier->script, (const struct process **)operands->pdata,
                                      (const struct event_set **)alphabets->pdata, operands->len);
}

/* With `signal_end`, EVENT_OTHER can be repeated for ever once all members have terminated. */
static const struct process *assemble(const struct verifier *verifier, const struct subsystem *members,
                                      const struct event_set *events, bool signal_end)
{
    struct script *script = verifier->script;
    size_t count = members != NULL ? members->member_count : verifier->architecture->component_count;
    g_autofree const struct component **components = g_new(const struct component *, count);
    g_autofree bool *inside = g_new0(bool, verifier->topology->elements->len);
    for (size_t i = 0; i < count; i++) {
        size_t index = members != NULL ? members->members[i] : i;
        components[i] = &verifier->architecture->components[index];
        inside[index] = true;
    }
    const struct process *system = process_system(script, components, count, signal_end);
    g_autofree struct event_set *alphabet = sharing_union(&events, 1);
    if (signal_end) {
        g_autofree struct event_set *signal = event_set_new((event_id[]){EVENT_TOCK, EVENT_OTHER}, 2);
        system = process_sequence(script, system, process_run(script, signal));
        sharing_add_event(&alphabet, EVENT_OTHER);
    }
    return with_the_rest(verifier, system, alphabet, inside);
}

const struct process *terms_of_system(const struct verifier *verifier)
{
    return assemble(verifier, NULL, verifier->events, false);
}

const struct process *terms_of_ending_system(const struct verifier *verifier, const struct goal *goal)
{
    return assemble(verifier, goal->members, goal->events, true);
}
