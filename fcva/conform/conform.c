#include "fcva/conform/conform.h"

#include "cctl2cspt/claims.h"
#include "cctl2cspt/monitor.h"
#include "cspt/compile/compile.h"
#include "fcva/conform/follow.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"

struct session {
    const struct model *model;
    const struct run_log *log;
    struct claims *claims;
    GPtrArray *atoms; /* of const struct formula */
    struct machine *system;
    struct log_clock clock;
    const struct search_options *options;
    struct diagnostics *diagnostics;
};

void conform_prepare(const struct run_log *log, struct requirements *requirements)
{
    for (guint i = 0; i < log->atoms->len; i++) {
        const struct log_atom *atom = &g_array_index(log->atoms, struct log_atom, i);
        requirements_add_atom(requirements,
                              (struct written_atom){atom->span, atom->formula->text, NULL, false});
    }
    /* This says that time has units, and asks nothing of the tick. */
    if (log->has_units)
        requirements_add_duration(requirements, (struct written_duration){log->first_time, 0});
}

static bool bind_atom(struct session *session, const struct log_atom *atom)
{
    struct diagnostics *problems = diagnostics_new();
    const struct formula *formula =
        claims_bind_formula(session->claims, source_whole(atom->formula), problems);
    for (size_t i = 0; i < diagnostics_count(problems); i++) {
        const struct diagnostic *problem = diagnostics_get(problems, i);
        diagnostics_add(session->diagnostics, problem->severity, atom->span, "%s", problem->message)->hint =
            g_strdup(problem->hint);
    }
    diagnostics_free(problems);
    g_ptr_array_add(session->atoms, (void *)formula);
    if (formula == NULL || formula->kind == FORMULA_EVENTS || formula->kind == FORMULA_FLUENT)
        return formula != NULL;
    diagnostic_hint(diagnostics_error(session->diagnostics, atom->span, "this is not one event or one state"),
                    "write one on each line, as in pinger.port?pong or pinger@Playing");
    return false;
}

static bool bind_log(struct session *session)
{
    enum { MOST_ERRORS = 20 };
    const struct run_log *log = session->log;
    const struct vocabulary *vocabulary = model_vocabulary(session->model);
    int64_t nanoseconds = vocabulary == NULL ? 0 : vocabulary->tock_nanoseconds;
    session->clock.tock = nanoseconds != 0 ? nanoseconds : DURATION_OF_BARE_ONE;
    if (log->first_time.source != NULL && log->has_units != (nanoseconds != 0)) {
        diagnostic_hint(
            diagnostics_error(session->diagnostics, log->first_time,
                              "this time has %s, but the model's have %s",
                              log->has_units ? "a unit" : "no unit", log->has_units ? "none" : "one"),
            log->has_units ? "count the log's times in tocks" : "give each a unit, such as 1.5s or 200ms");
        return false;
    }
    unsigned errors = 0;
    for (guint i = 0; i < log->atoms->len && errors < MOST_ERRORS; i++)
        errors += !bind_atom(session, &g_array_index(log->atoms, struct log_atom, i));
    return errors == 0;
}

/* One pass over the log. */
struct pass {
    struct budget *budget;
    struct observer *observer;
    struct observed_model *observed;
    struct estimator *estimator;
    struct following following;
};

/* `only` is as for observer_new, and `kept` as for observed_new. */
static struct pass pass_run(const struct session *session, struct machine *machine,
                            const struct event_set *only, const struct formula *kept, size_t count)
{
    struct pass pass = {.budget = budget_share(session->options->budget, 0, 0),
                        .observer = observer_new(
                            session->model, script_architecture(session->model->script, session->diagnostics),
                            session->atoms, only)};
    pass.observed = observed_new(machine, pass.observer, kept, session->options->reduce, pass.budget);
    pass.estimator = estimator_new(pass.observed, pass.budget);
    pass.following = follow_log(pass.estimator, session->log, count, session->clock, pass.budget);
    return pass;
}

static void pass_clear(struct pass *pass)
{
    estimator_free(pass->estimator);
    observed_free(pass->observed);
    observer_free(pass->observer);
    budget_free(pass->budget);
}

static json_t *pass_failure(const struct pass *pass)
{
    return json_string(budget_is_open(pass->budget) ? "out of memory" : budget_reason(pass->budget));
}

static const struct log_entry *entry_at(const struct session *session, size_t index)
{
    return &g_array_index(session->log->entries, struct log_entry, index);
}

static json_t *describe_entry(const struct session *session, size_t index)
{
    struct span line = source_line(session->log->source, entry_at(session, index)->line);
    return json_pack("{s:I, s:o}", "line", (json_int_t)entry_at(session, index)->line, "text",
                     text_value_take(g_strstrip(span_text(line))));
}

static json_t *describe_allowed(const struct session *session, const struct pass *pass)
{
    g_autoptr(GHashTable) events = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) states = g_hash_table_new(g_str_hash, g_str_equal);
    estimator_offers(pass->estimator, pass->following.instead,
                     entry_at(session, pass->following.followed)->atom, events, states);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    /* In place of a state, the other states say most. */
    bool has_states = g_hash_table_size(states) > 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, has_states ? states : events);
    for (void *key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);)
        g_ptr_array_add(names,
                        has_states ? g_strdup(key) : model_event_name(session->model, GPOINTER_TO_UINT(key)));
    g_ptr_array_sort(names, text_compare_naturally);
    json_t *allowed = json_array();
    for (guint i = 0; i < names->len; i++)
        if (i == 0 || !g_str_equal(names->pdata[i], names->pdata[i - 1]))
            json_array_append_new(allowed, text_value(names->pdata[i]));
    return allowed;
}

static json_t *describe_following(const struct session *session, const struct pass *pass)
{
    static const char *const verdicts[] = {[FOLLOWED_TO_THE_END] = "follows",
                                           [FOLLOWED_TO_A_FAULT] = "fault",
                                           [FOLLOWED_UNTIL_IT_DEPARTS] = "departs",
                                           [FOLLOWED_UNTIL_FAILURE] = "unknown"};
    const struct following *following = &pass->following;
    json_t *answer =
        json_pack("{s:s, s:I, s:I}", "verdict", verdicts[following->end], "entries",
                  (json_int_t)session->log->entries->len, "followed", (json_int_t)following->followed);
    if (following->end == FOLLOWED_UNTIL_FAILURE)
        json_object_set_new(answer, "reason", pass_failure(pass));
    if (following->end == FOLLOWED_TO_THE_END || following->end == FOLLOWED_UNTIL_FAILURE)
        return answer;
    json_object_set_new(answer, "stops_at", describe_entry(session, following->followed));
    json_object_set_new(answer, "allowed", describe_allowed(session, pass));
    if (following->tock_of_entry >= 0)
        json_object_set_new(answer, "possible_from",
                            text_value_take(model_time_text(session->model, following->tock_of_entry)));
    if (following->fault != EVENT_TAU) {
        json_t *fault = describe_entry(session, following->followed_to_fault);
        json_object_set_new(fault, "name",
                            text_value_take(model_event_name(session->model, following->fault)));
        json_object_set_new(answer, "fault", fault);
    }
    return answer;
}

/* Follows `count` entries with the runs that break `formula` left out. If none remains, notes where. */
static void watch(const struct session *session, struct machine *machine, const struct event_set *only,
                  const struct formula *formula, size_t count, json_t *result)
{
    struct pass pass = pass_run(session, machine, only, formula, count);
    if (pass.following.end == FOLLOWED_UNTIL_FAILURE)
        json_object_set_new(result, "reason", pass_failure(&pass));
    else if (pass.following.end != FOLLOWED_TO_THE_END &&
             (!field_has(result, "broken_at") ||
              entry_at(session, pass.following.followed)->line <
                  field_number(json_object_get(result, "broken_at"), "line")))
        json_object_set_new(result, "broken_at", describe_entry(session, pass.following.followed));
    pass_clear(&pass);
}

/* Where the log has left the model, it is judged by its own lines: anything else may have happened. */
static void watch_without_model(const struct session *session, const struct formula *formula, json_t *result)
{
    g_autofree struct event_set *mentioned = formula_events(formula);
    struct lts_builder builder = {.budget = session->options->budget};
    lts_builder_add(&builder, 0, EVENT_TOCK, 0);
    for (size_t i = 0; i < mentioned->count; i++)
        lts_builder_add(&builder, 0, mentioned->items[i], 0);
    for (guint i = 0; i < session->atoms->len; i++) {
        const struct formula *atom = session->atoms->pdata[i];
        for (size_t k = 0; k < atom->events->count; k++)
            lts_builder_add(&builder, 0, atom->events->items[k], 0);
    }
    struct lts *anything = lts_builder_finish(&builder, 1);
    if (anything == NULL)
        return;
    struct machine *machine = lts_as_machine(anything);
    /* A line that stands for no event of the model ends this too, and through no fault of the formula. */
    struct pass plain = pass_run(session, machine, mentioned, NULL, session->log->entries->len);
    watch(session, machine, mentioned, formula, plain.following.followed, result);
    pass_clear(&plain);
    machine_free(machine);
    lts_free(anything);
}

/* A finite log can only break what has a monitor. */
static json_t *judge(const struct session *session, const struct claim *claim, size_t followed)
{
    json_t *result =
        json_pack("{s:o, s:s}", "name", text_value(claim->name), "role", claim_role_name(claim->role));
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    if (claim->kind == CLAIM_FORMULA)
        formula_conjuncts(claim->formula, conjuncts);
    bool is_watched = conjuncts->len > 0;
    for (guint i = 0; i < conjuncts->len; i++) {
        bool has_monitor = formula_fragment(conjuncts->pdata[i], NULL) == FRAGMENT_EXACT;
        is_watched &= has_monitor;
        if (has_monitor)
            watch(session, session->system, NULL, conjuncts->pdata[i], followed, result);
        if (has_monitor && followed < session->log->entries->len && !field_has(result, "broken_at"))
            watch_without_model(session, conjuncts->pdata[i], result);
    }
    json_object_set_new(result, "verdict",
                        json_string(field_has(result, "broken_at") ? "broken"
                                    : field_has(result, "reason")  ? "unknown"
                                    : is_watched                   ? "kept"
                                                                   : "skipped"));
    return result;
}

/* NULL, or why it is no use to begin. Free with g_free. */
static char *excess_of_tocks(const struct session *session)
{
    enum { MOST_TOCKS = 10000000 };
    int64_t end = 0;
    for (guint i = 0; i < session->log->entries->len; i++)
        if (entry_at(session, i)->time != LOG_NO_TIME)
            end = MAX(end, entry_at(session, i)->time);
    /* After the last line with a time, the model may wait for any length. */
    bool is_open = entry_at(session, session->log->entries->len - 1)->time == LOG_NO_TIME;
    return is_open || end / session->clock.tock > MOST_TOCKS
               ? model_excess_of_tocks(session->model, MOST_TOCKS)
               : NULL;
}

static json_t *follow_and_judge(const struct session *session)
{
    char *excess = excess_of_tocks(session);
    if (excess != NULL)
        return json_pack("{s:s, s:o, s:I, s:i, s:[]}", "verdict", "unknown", "reason",
                         text_value_take(excess), "entries", (json_int_t)session->log->entries->len,
                         "followed", 0, "requirements");
    struct pass pass = pass_run(session, session->system, NULL, NULL, session->log->entries->len);
    json_t *answer = describe_following(session, &pass);
    struct following following = pass.following;
    pass_clear(&pass);
    json_object_set_new(answer, "requirements", json_array());
    for (size_t i = 0; following.end != FOLLOWED_UNTIL_FAILURE && i < session->claims->count; i++)
        if (session->claims->items[i].role != CLAIM_QUERY)
            field_append(answer, "requirements",
                         judge(session, &session->claims->items[i], following.followed));
    return answer;
}

json_t *conform(const struct model *model, const struct run_log *log, int64_t tolerance,
                const struct search_options *options, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) atoms = g_ptr_array_new();
    struct session session = {model,
                              log,
                              .atoms = atoms,
                              .clock.tolerance = tolerance,
                              .options = options,
                              .diagnostics = diagnostics};
    const struct process *process = model_process(model, NULL, diagnostics);
    if (process != NULL)
        session.claims =
            claims_bind(model->requirements, model->script, model_vocabulary(model), diagnostics);
    if (session.claims != NULL && bind_log(&session))
        session.system = compile_process(
            model->script, process, &(struct compile_options){.on_demand = true, .budget = options->budget},
            diagnostics);
    json_t *answer = session.system == NULL ? NULL : follow_and_judge(&session);
    machine_free(session.system);
    claims_free(session.claims);
    if (diagnostics_error_count(diagnostics) > 0)
        g_clear_pointer(&answer, json_decref);
    return answer;
}
