/* The assertions and the components of the exported script. */
#include "cspt/export/exporter.h"
#include "cspt/process/process.h"

/* FDR normalises the specification of a reachability check, at a cost that can be quadratic. */
enum { MOST_STATES_OF_REACHABILITY = 20000 };

static const char *process_name(struct exporter *exporter, const struct process *process, const char *hint,
                                const char *what, struct span place)
{
    struct piece *piece = export_plan(exporter, process, what, place);
    return piece != NULL ? export_piece_name(exporter, piece, hint) : NULL;
}

static void leave_out(struct exporter *exporter, const struct assertion *assertion, const char *reason,
                      const char *hint)
{
    g_string_append_printf(exporter->out, "-- Left out: %s.\n", reason);
    diagnostic_hint(
        diagnostics_warning(exporter->diagnostics, assertion->span, "this assertion is left out: %s", reason),
        "%s", hint);
}

/* The events whose reachability the assertion asks about, beside termination. */
static struct event_set *goal_events(struct exporter *exporter, const GPtrArray *states, bool wants_tock)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (guint i = 0; i < states->len; i++) {
        const GArray *steps = g_hash_table_lookup(exporter->steps, states->pdata[i]);
        for (guint j = 0; j < steps->len; j++) {
            event_id event = g_array_index(steps, struct reference_step, j).step.event;
            if (wants_tock ? event == EVENT_TOCK : event >= EVENT_FIRST_DECLARED)
                g_array_append_val(events, event);
        }
    }
    return event_set_new((const event_id *)events->data, events->len);
}

/* "From every state a goal is reachable" is no refinement of the process itself, as a refinement cannot ask
 * what a state could have done. But it is one of a process that starts in any state: that must have the trace
 * <from.n, reached> for each n. */
static bool write_reachability(struct exporter *exporter, const struct assertion *assertion)
{
    size_t errors = diagnostics_error_count(exporter->diagnostics);
    const struct process *start =
        process_unfold(exporter->script, assertion->implementation, exporter->diagnostics);
    g_autoptr(GPtrArray) states =
        start != NULL ? export_explore(exporter, start, MOST_STATES_OF_REACHABILITY, exporter->diagnostics)
                      : NULL;
    if (diagnostics_error_count(exporter->diagnostics) > errors || !budget_is_open(exporter->budget))
        return false;
    if (states == NULL) {
        leave_out(exporter, assertion,
                  "in CSPM it needs a list of all states, and there are more than 20,000",
                  "confirm it on a smaller instance of the model");
        return true;
    }
    GString *out = exporter->out;
    const char *from = exporter->own[OWN_FROM], *reached = exporter->own[OWN_REACHED];
    const char *anywhere = export_fresh_name(exporter, "Anywhere");
    g_string_append_printf(out, "%s =", anywhere);
    for (guint i = 0; i < states->len; i++) {
        export_gap(exporter);
        g_string_append_printf(out, "%s%s.%u -> %s", i > 0 ? "[] " : "", from, i,
                               export_state_name(exporter, states->pdata[i]));
    }
    g_autofree struct event_set *goals =
        goal_events(exporter, states, assertion->property == PROPERTY_TIMELOCK_FREE);
    g_string_append_printf(out, "\nassert %s((%s ; %s -> STOP) [| ", assertion->negated ? "not " : "",
                           anywhere, reached);
    export_event_set(exporter, goals);
    g_string_append_printf(out, " |> (%s -> STOP)) |\\ {| %s, %s |}\n    [T= %s?%s:{0..%u} -> %s -> STOP\n",
                           reached, from, reached, from, exporter->own[OWN_INDEX], states->len - 1, reached);
    return true;
}

static void write_property(struct exporter *exporter, const struct assertion *assertion)
{
    static const char *const words[] = {[PROPERTY_DEADLOCK_FREE] = "deadlock free",
                                        [PROPERTY_DIVERGENCE_FREE] = "divergence free",
                                        [PROPERTY_DETERMINISTIC] = "deterministic",
                                        [PROPERTY_HAS_TRACE] = "has trace"};
    g_string_append_printf(exporter->out, " :[%s [%s]]", words[assertion->property],
                           semantic_model_name(assertion->model));
    if (assertion->property != PROPERTY_HAS_TRACE)
        return;
    g_string_append(exporter->out, ": <");
    for (size_t i = 0; i < assertion->trace_length; i++) {
        if (i > 0) {
            g_string_append_c(exporter->out, ',');
            export_gap(exporter);
        }
        export_event(exporter, assertion->trace[i]);
    }
    g_string_append_c(exporter->out, '>');
}

static bool write_assertion(struct exporter *exporter, size_t index)
{
    const struct assertion *assertion = script_assertion(exporter->script, index);
    g_autofree char *heading = g_strdup_printf("Assertion %zu: %s", index + 1, assertion->text);
    g_string_append_c(exporter->out, '\n');
    export_comment(exporter, heading);
    if (assertion->property == PROPERTY_FORMULA) {
        leave_out(exporter, assertion, "CSPM has no formulas",
                  "state it in a .cctl file, and export what 'fcva translate' makes of that");
        return true;
    }
    if (!script_evaluate_assertion(exporter->script, index, exporter->diagnostics))
        return false;
    if (assertion->property == PROPERTY_TIMELOCK_FREE || assertion->property == PROPERTY_TIMED_DEADLOCK_FREE)
        return write_reachability(exporter, assertion);
    g_string_append(exporter->out, assertion->negated ? "assert not " : "assert ");
    if (assertion->property == PROPERTY_REFINEMENT) {
        const char *name = process_name(exporter, assertion->specification, "Specification",
                                        "the specification", assertion->span);
        if (name == NULL)
            return false;
        g_string_append_printf(exporter->out, "%s [%s= ", name, semantic_model_name(assertion->model));
    }
    const char *name =
        process_name(exporter, assertion->implementation, "Checked", "the process", assertion->span);
    if (name == NULL)
        return false;
    g_string_append(exporter->out, name);
    if (assertion->property != PROPERTY_REFINEMENT)
        write_property(exporter, assertion);
    g_string_append_c(exporter->out, '\n');
    return true;
}

/* Defines the process under a name like `name`, even if it already has another. */
static bool write_named(struct exporter *exporter, const struct process *process, const char *name,
                        struct span place)
{
    g_autofree char *what = g_strdup_printf("'%s'", name);
    struct piece *piece = export_plan(exporter, process, what, place);
    if (piece == NULL)
        return false;
    const char *identifier = export_fresh_name(exporter, name);
    g_string_append_printf(exporter->out, "%s = %s\n", identifier, export_piece_name(exporter, piece, name));
    return true;
}

static bool write_system(struct exporter *exporter)
{
    const struct architecture *architecture = script_architecture(exporter->script, exporter->diagnostics);
    if (architecture == NULL || architecture->component_count == 0)
        return architecture != NULL;
    size_t count = architecture->component_count;
    g_autofree const struct component **components = g_new(const struct component *, count);
    for (size_t i = 0; i < count; i++)
        components[i] = &architecture->components[i];
    g_string_append(exporter->out, "\n-- All the components in parallel.\n");
    return write_named(exporter, process_system(exporter->script, components, count, false), "System",
                       components[0]->name.span);
}

static bool write_script(struct exporter *exporter, const struct process *process, const char *name)
{
    static const char *const own_names[OWN_NAME_COUNT] = {"tau",  "timeout", "from",     "reached",
                                                          "link", "part",    "alphabet", "i"};
    GString *out = exporter->out;
    g_autofree char *file = g_path_get_basename(script_source(exporter->script, 0)->path);
    g_autofree char *shown = g_utf8_make_valid(file, -1);
    g_autofree char *heading = g_strdup_printf("%s as plain CSPM, written by 'fcva export'.", shown);
    export_comment(exporter, heading);
    g_string_append(out, "external prioritise\n");
    export_reserve_names(exporter);
    if (!export_data(exporter))
        return false;
    for (size_t i = 0; i < OWN_NAME_COUNT; i++)
        exporter->own[i] = export_fresh_name(exporter, own_names[i]);
    g_string_append_printf(out, "-- Internal steps, which each part hides.\nchannel %s, %s\n",
                           exporter->own[OWN_TAU], exporter->own[OWN_TIMEOUT]);
    if (process != NULL) {
        g_string_append_c(out, '\n');
        return write_named(exporter, process, name, NO_SPAN) && export_definitions(exporter);
    }
    bool probes = false;
    for (size_t i = 0; i < script_assertion_count(exporter->script); i++) {
        enum property property = script_assertion(exporter->script, i)->property;
        probes |= property == PROPERTY_TIMELOCK_FREE || property == PROPERTY_TIMED_DEADLOCK_FREE;
    }
    if (probes)
        g_string_append_printf(out,
                               "-- For asking whether an event can be reached from each state.\n"
                               "channel %s : {0..%d}\nchannel %s\n",
                               exporter->own[OWN_FROM], MOST_STATES_OF_REACHABILITY - 1,
                               exporter->own[OWN_REACHED]);
    bool ok = write_system(exporter);
    for (size_t i = 0; ok && i < script_assertion_count(exporter->script); i++)
        ok = write_assertion(exporter, i);
    return ok && export_definitions(exporter);
}

static void free_steps(void *steps)
{
    g_array_unref(steps);
}

static void free_piece(void *piece)
{
    g_free(((struct piece *)piece)->operands);
    g_free(piece);
}

char *export_cspm(struct script *script, const struct process *process, const char *name,
                  struct budget *budget, struct diagnostics *diagnostics)
{
    struct exporter exporter = {.script = script,
                                .budget = budget,
                                .diagnostics = diagnostics,
                                .out = g_string_new(NULL),
                                .strings = g_string_chunk_new(4096),
                                .taken = g_hash_table_new(g_str_hash, g_str_equal),
                                .identifiers = g_hash_table_new(g_str_hash, g_str_equal),
                                .avoided = g_hash_table_new(g_str_hash, g_str_equal),
                                .links = g_hash_table_new(NULL, NULL),
                                .spellings = g_hash_table_new(g_str_hash, g_str_equal),
                                .steps = g_hash_table_new_full(NULL, NULL, NULL, free_steps),
                                .pieces = g_hash_table_new_full(NULL, NULL, NULL, free_piece),
                                .state_names = g_hash_table_new(NULL, NULL)};
    script_lock(script);
    bool ok = write_script(&exporter, process, name);
    script_unlock(script);
    budget_refund(budget, exporter.charged);
    g_queue_clear(&exporter.unwritten_pieces);
    g_queue_clear(&exporter.unwritten_states);
    g_hash_table_unref(exporter.taken);
    g_hash_table_unref(exporter.identifiers);
    g_hash_table_unref(exporter.avoided);
    g_hash_table_unref(exporter.links);
    g_hash_table_unref(exporter.spellings);
    g_hash_table_unref(exporter.steps);
    g_hash_table_unref(exporter.pieces);
    g_hash_table_unref(exporter.state_names);
    g_string_chunk_free(exporter.strings);
    return g_string_free(exporter.out, !ok);
}
