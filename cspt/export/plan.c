/* Decides which terms are written as operators and which as machines. A part may be endless alone, or in
 * error in states that its partners keep it from. The operator above it then becomes one machine. */
#include "cspt/base/thread.h"
#include "cspt/export/exporter.h"
#include "cspt/process/process.h"

enum {
    MOST_STATES_OF_PART = 100000,
    MOST_STATES_OF_WHOLE = 1000000,
    DEEPEST_SEQUENCE = 100, /* a chain of `;` may be endless */
    BYTES_PER_STATE = 160,
};

bool export_charge(struct exporter *exporter, size_t bytes)
{
    if (!budget_is_open(exporter->budget) || !budget_charge(exporter->budget, bytes))
        return false;
    exporter->charged += bytes;
    return true;
}

static const GArray *steps_of(struct exporter *exporter, const struct process *state,
                              struct diagnostics *diagnostics)
{
    GArray *steps = g_hash_table_lookup(exporter->steps, state);
    if (steps != NULL)
        return steps;
    steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
    bool ok = reference_steps(exporter->script, state, steps, diagnostics);
    for (guint i = 0; ok && i < steps->len; i++) {
        struct reference_step *step = &g_array_index(steps, struct reference_step, i);
        step->target = process_unfold(exporter->script, step->target, diagnostics);
        ok = step->target != NULL;
    }
    if (!ok || !export_charge(exporter, BYTES_PER_STATE + 2 * steps->len * sizeof(struct reference_step))) {
        g_array_unref(steps);
        return NULL;
    }
    g_hash_table_insert(exporter->steps, (void *)state, steps);
    return steps;
}

GPtrArray *export_explore(struct exporter *exporter, const struct process *term, size_t limit,
                          struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) states = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(states, (void *)term);
    g_hash_table_add(seen, (void *)term);
    for (guint i = 0; i < states->len; i++) {
        const GArray *steps = states->len <= limit ? steps_of(exporter, states->pdata[i], diagnostics) : NULL;
        if (steps == NULL)
            return NULL;
        for (guint j = 0; j < steps->len; j++) {
            struct reference_step step = g_array_index(steps, struct reference_step, j);
            if (step.step.event != EVENT_TICK && g_hash_table_add(seen, (void *)step.target))
                g_ptr_array_add(states, (void *)step.target);
        }
    }
    return g_steal_pointer(&states);
}

static bool plan_machine(struct exporter *exporter, struct piece *piece, size_t limit,
                         struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) states = export_explore(exporter, piece->term, limit, diagnostics);
    for (guint i = 0; states != NULL && i < states->len; i++) {
        const GArray *steps = g_hash_table_lookup(exporter->steps, states->pdata[i]);
        for (guint j = 0; j < steps->len; j++) {
            event_id event = g_array_index(steps, struct reference_step, j).step.event;
            piece->has_internal_steps |= event == EVENT_TAU || event == EVENT_TIMEOUT;
        }
    }
    return states != NULL;
}

static bool stays_in_place(const struct process *term)
{
    if (term->kind != PROCESS_PRIORITY)
        return term->kind == PROCESS_PARALLEL || term->kind == PROCESS_HIDE ||
               term->kind == PROCESS_PROJECT || term->kind == PROCESS_RENAME ||
               term->kind == PROCESS_COMPRESS;
    if (term->details->rule_count != 1)
        return false;
    g_autofree struct event_set *both =
        event_set_intersection(term->details->rules[0].lower, term->details->rules[0].higher);
    return both->count == 0;
}

/* Whether to keep a `;`: only if it hands on no markers, and saves writing out a parallel. */
static bool keeps_sequence(const struct exporter *exporter, const struct process *term)
{
    if (term->kind != PROCESS_SEQUENCE || term->operands[1]->holds_markers ||
        exporter->sequence_depth >= DEEPEST_SEQUENCE)
        return false;
    while (term->kind != PROCESS_PARALLEL && (term->kind == PROCESS_SEQUENCE || stays_in_place(term)))
        term = term->operands[0];
    return term->kind == PROCESS_PARALLEL;
}

static struct piece *plan(struct exporter *exporter, const struct process *process,
                          struct diagnostics *ignored);

static bool plan_operator(struct exporter *exporter, struct piece *piece, struct diagnostics *ignored)
{
    const struct process *term = piece->term;
    if ((!stays_in_place(term) && !keeps_sequence(exporter, term)) || thread_stack_is_low())
        return false;
    struct piece **operands = piece->operands = g_new(struct piece *, term->count);
    bool possible = true;
    exporter->sequence_depth += term->kind == PROCESS_SEQUENCE;
    for (size_t i = 0; possible && i < term->count; i++) {
        operands[i] = plan(exporter, term->operands[i], ignored);
        /* A piece that is still being planned is not yet possible, which rules out recursion through
         * operators. */
        possible = operands[i] != NULL && operands[i]->possible;
    }
    exporter->sequence_depth -= term->kind == PROCESS_SEQUENCE;
    if (!possible)
        g_clear_pointer(&piece->operands, g_free);
    return possible;
}

static struct piece *plan(struct exporter *exporter, const struct process *process,
                          struct diagnostics *ignored)
{
    const struct process *term = process_unfold(exporter->script, process, ignored);
    struct piece *piece = g_hash_table_lookup(exporter->pieces, term);
    if (term == NULL || piece != NULL)
        return piece;
    piece = g_new0(struct piece, 1);
    piece->term = term;
    g_hash_table_insert(exporter->pieces, (void *)term, piece);
    piece->possible = plan_operator(exporter, piece, ignored) ||
                      plan_machine(exporter, piece, MOST_STATES_OF_PART, ignored);
    return piece;
}

struct piece *export_plan(struct exporter *exporter, const struct process *process, const char *what,
                          struct span place)
{
    if (process == NULL || process_unfold(exporter->script, process, exporter->diagnostics) == NULL)
        return NULL;
    struct diagnostics *ignored = diagnostics_new();
    struct piece *piece = plan(exporter, process, ignored);
    diagnostics_free(ignored);
    size_t errors = diagnostics_error_count(exporter->diagnostics);
    if (piece != NULL && !piece->possible)
        piece->possible = plan_machine(exporter, piece, MOST_STATES_OF_WHOLE, exporter->diagnostics);
    if (piece != NULL && piece->possible)
        return piece;
    if (diagnostics_error_count(exporter->diagnostics) == errors && budget_is_open(exporter->budget))
        diagnostic_hint(diagnostics_error(exporter->diagnostics, place,
                                          "cannot export %s: written out, it has more than 1,000,000 states",
                                          what),
                        "bound the parameters of its sequential processes");
    return NULL;
}
