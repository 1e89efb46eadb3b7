#include "refine/compose/part.h"

#include "cspt/machine/reachability.h"
#include "refine/reduce/reduce.h"

event_id part_label(const struct part *part, event_id event)
{
    if (event < EVENT_FIRST_DECLARED || event_set_has(part->alphabet, event))
        return event;
    return part->residue == RESIDUE_OTHER ? EVENT_OTHER : EVENT_TAU;
}

static bool leaves_mark(const struct part *part, const struct event_set *marked, event_id event)
{
    return event == EVENT_OTHER || (event != EVENT_TAU && part_label(part, event) == EVENT_TAU &&
                                    (marked == NULL || event_set_has(marked, event)));
}

/* `marks` is NULL, or has a flag for each state. */
static struct lts *relabel(const struct part *part, const bool *marks, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    bool ends = event_set_has(part->alphabet, EVENT_ENDED);
    for (uint32_t state = 0; state < part->source->state_count; state++) {
        LTS_FOR_EDGES (edge, part->source, state) {
            if (ends || edge->event != EVENT_ENDED)
                lts_builder_add(&builder, state, part_label(part, edge->event), edge->target);
        }
        if (marks != NULL && marks[state])
            lts_builder_add(&builder, state, EVENT_OTHER, state);
    }
    return lts_builder_finish(&builder, part->source->state_count);
}

static struct lts *conceal(const struct part *part, const struct event_set *marked, struct budget *budget)
{
    struct lts *plain = relabel(part, NULL, budget);
    if (plain == NULL || part->residue == RESIDUE_NONE || part->residue == RESIDUE_OTHER)
        return plain;

    struct lts *result = NULL;
    bool *marks = budget_allocate(budget, plain->state_count, sizeof *marks);
    for (uint32_t state = 0; marks != NULL && state < plain->state_count; state++) {
        LTS_FOR_EDGES (edge, part->source, state)
            marks[state] = marks[state] || leaves_mark(part, marked, edge->event);
    }
    g_autofree struct event_set *through =
        event_set_new((event_id[]){EVENT_TAU, EVENT_TOCK}, part->residue == RESIDUE_MARK_LATER ? 2 : 1);
    if (marks != NULL && lts_close_backwards(plain, through, marks, budget))
        result = relabel(part, marks, budget);
    budget_release(marks);
    lts_free(plain);
    return result;
}

struct part *part_minimise(const struct lts *source, const struct concealment *concealment,
                           struct budget *budget)
{
    struct part *part = g_new0(struct part, 1);
    part->alphabet = event_set_new(concealment->kept->items, concealment->kept->count);
    part->source = source;
    part->residue = concealment->residue;
    struct lts *concealed = conceal(part, concealment->marked, budget);
    if (concealed != NULL)
        part->automaton = automaton_of_lts(
            reduce_quotient(concealed, COMPRESSION_BRANCHING, budget, &part->classes), part->alphabet);
    lts_free(concealed);
    if (part->automaton == NULL)
        g_clear_pointer(&part, part_free);
    return part;
}

void part_free(struct part *part)
{
    if (part == NULL)
        return;
    if (part->classes != NULL)
        automaton_free(part->automaton);
    budget_release(part->classes);
    g_free(part->alphabet);
    g_free(part);
}

struct numbered_machine {
    struct machine machine;
    struct machine_operations operations;
    struct machine *plain;
};

static struct machine_cursor *open_plain(struct machine *machine)
{
    struct machine *plain = ((struct numbered_machine *)machine)->plain;
    return plain->operations->open(plain);
}

static bool explain_by_numbers(struct machine *machine G_GNUC_UNUSED, const uint64_t *states,
                               const event_id *events, size_t length, size_t loop_start G_GNUC_UNUSED,
                               GArray *run, size_t *index_in_run)
{
    for (size_t i = 0; index_in_run != NULL && i <= length; i++)
        index_in_run[i] = run->len + i;
    for (size_t i = 0; i < length; i++)
        g_array_append_val(run, ((struct run_step){.event = events[i], .cause = states[i + 1]}));
    return true;
}

static void free_numbered(struct machine *machine)
{
    machine_free(((struct numbered_machine *)machine)->plain);
    g_free(machine);
}

struct machine *numbered_machine_new(const struct lts *lts)
{
    struct numbered_machine *result = g_new(struct numbered_machine, 1);
    result->plain = lts_as_machine(lts);
    result->operations = *result->plain->operations;
    result->operations.open = open_plain;
    result->operations.explain = explain_by_numbers;
    result->operations.free = free_numbered;
    result->machine = *result->plain;
    result->machine.operations = &result->operations;
    return &result->machine;
}
