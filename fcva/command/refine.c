/* `fcva refine`: the assertions of a script, or two systems that are .aut files or models of the other
 * languages. */
#include "fcva/check_script.h"
#include "fcva/command/commands.h"
#include "fcva/command/language_file.h"
#include "fcva/export/aut.h"
#include "fcva/export/compare.h"
#include "fcva/languages/events.h"
#include "fcva/output/describe.h"
#include "fcva/turns.h"

/* Takes `result`. Its verdict is shown at once, since the next may take long. */
static void announce(struct invocation *invocation, json_t *result)
{
    field_append(invocation->answer, "results", result);
    terminal_verdict(&invocation->terminal, result, 0);
    invocation_flush(invocation);
}

/* The chosen assertions of a script. */
struct agenda {
    struct invocation *invocation;
    size_t first, count;
    json_t **results; /* each one's latest */
    bool *finished;
    size_t announced;
};

static bool run_assertion(size_t index, struct budget *turn, void *context)
{
    struct agenda *agenda = context;
    struct invocation *invocation = agenda->invocation;
    struct script *script = invocation->model->script;
    const struct assertion *assertion = script_assertion(script, agenda->first + index);
    struct search_options options = invocation->search;
    options.budget = turn;
    script_set_turn(script, turn);
    size_t errors = diagnostics_error_count(invocation->diagnostics);
    struct decision decision =
        check_script_assertion(script, agenda->first + index, &options, invocation->diagnostics);
    script_set_turn(script, NULL);
    json_decref(agenda->results[index]);
    agenda->results[index] =
        check_describe(invocation->model, assertion->text, &decision, assertion->negated);
    json_object_set_new(agenda->results[index], "place", describe_place(assertion->span));
    agenda->finished[index] = decision.result.verdict != VERDICT_UNKNOWN ||
                              budget_state(turn) != BUDGET_OUT_OF_TIME ||
                              diagnostics_error_count(invocation->diagnostics) > errors;
    decision_clear(&decision);
    while (agenda->announced < agenda->count && agenda->finished[agenda->announced])
        announce(invocation, agenda->results[agenda->announced++]);
    return agenda->finished[index];
}

/* The results come in the order of the script, whichever is decided first. */
static void run_assertions(struct invocation *invocation, size_t first, size_t count, gint64 deadline)
{
    g_autofree json_t **results = g_new0(json_t *, count);
    g_autofree bool *finished = g_new0(bool, count);
    struct agenda agenda = {invocation, first, count, results, finished, 0};
    turns_take(count, invocation->search.budget, deadline, run_assertion, &agenda);
    while (agenda.announced < count)
        announce(invocation, results[agenda.announced++]);
}

/* False if one of them has no value. */
static bool run_prints(struct invocation *invocation)
{
    bool printed = true;
    struct script *script = invocation->model->script;
    for (size_t i = 0; script_print(script, i).source != NULL; i++) {
        const struct value *value =
            script_evaluate(script, script_print(script, i), NULL, 0, invocation->diagnostics);
        g_autofree char *shown = value == NULL ? NULL : script_show(script, value, invocation->diagnostics);
        printed &= shown != NULL;
        if (shown == NULL)
            continue;
        g_autofree char *expression = span_text(script_print(script, i));
        field_append(invocation->answer, "prints",
                     json_pack("{s:s, s:o}", "expression", expression, "value", text_value(shown)));
        g_string_append_printf(invocation->terminal.text, "%-8s %s = %s\n", "print", expression, shown);
    }
    return printed;
}

static bool refine_script(struct invocation *invocation)
{
    /* Ranks have clocks of their own, and could not agree on turns. */
    double seconds = invocation->search.cluster == NULL ? MIN(invocation->options.timeout, G_MAXINT) : 0;
    gint64 deadline = seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC) : 0;
    unsigned chosen = 0;
    if (!options_number(&invocation->options, OPTION_ASSERT, G_MAXINT, &chosen, invocation->diagnostics) ||
        !invocation_load(invocation, NULL))
        return false;
    size_t count = script_assertion_count(invocation->model->script);
    if (chosen > count) {
        diagnostics_error(invocation->diagnostics, NO_SPAN, "there is no assertion %u: '%s' has %zu", chosen,
                          invocation->model->path, count);
        return false;
    }
    if (count == 0 && script_print(invocation->model->script, 0).source == NULL)
        diagnostic_hint(
            diagnostics_warning(invocation->diagnostics, NO_SPAN, "'%s' has no assertions",
                                invocation->model->path),
            "add one, such as 'assert P :[deadlock free]', or check its components with 'fcva verify'");
    run_assertions(invocation, chosen == 0 ? 0 : chosen - 1, chosen == 0 ? count : 1, deadline);
    if (chosen == 0 && !run_prints(invocation))
        invocation_give_up(invocation);
    return true;
}

/* SPEC or IMPL, with the events that they share. */
struct operand {
    struct language_file *file; /* NULL for an .aut file */
    struct lts *lts;
    struct machine *machine;
};

static bool is_aut(const char *path)
{
    return path_has_ending(path, ".aut");
}

static bool open_model(struct operand *operand, struct alphabet *alphabet)
{
    struct language_model *model = operand->file->model;
    struct machine *machine = model->operations->machine(model, NULL);
    operand->machine = machine == NULL ? NULL : language_machine_over(model, machine, alphabet);
    return machine != NULL;
}

/* A model keeps the states that it has met, whose memory the next comparison may need. */
static bool start_afresh(struct invocation *invocation, struct operand *operand, struct alphabet *alphabet)
{
    if (operand->file == NULL || language_file_is_fresh(operand->file) ||
        !budget_is_open(invocation->search.budget))
        return true;
    g_clear_pointer(&operand->machine, machine_free);
    return language_file_renew(operand->file, invocation) && open_model(operand, alphabet);
}

/* Here --language is only for a file whose ending says nothing, since the two may differ. */
static bool load_operand(struct invocation *invocation, unsigned index, struct alphabet *alphabet,
                         struct operand *operand)
{
    const char *path = invocation_argument(invocation, index);
    if (is_aut(path)) {
        operand->lts = aut_read(path, alphabet, invocation->search.budget, invocation->diagnostics);
        operand->machine = operand->lts == NULL ? NULL : lts_as_machine(operand->lts);
    } else if ((operand->file = language_file_load(invocation, path, language_by_ending(path))) != NULL) {
        if (operand->file->model->operations->draw_state != NULL) {
            diagnostic_hint(
                diagnostics_error(invocation->diagnostics, NO_SPAN,
                                  "'%s' makes names at run time, so its traces cannot be compared", path),
                "state what it must do as a formula, for 'fcva check'");
            return false;
        }
        return open_model(operand, alphabet);
    }
    return operand->machine != NULL;
}

static void clear_operand(struct operand *operand)
{
    machine_free(operand->machine);
    lts_free(operand->lts);
    language_file_free(operand->file);
}

static void compare_in_model(struct invocation *invocation, const struct lts *specification,
                             const struct operand *implementation, const struct alphabet *alphabet,
                             enum semantic_model model)
{
    static const char *const operators[] = {
        [MODEL_TRACES] = "[T=", [MODEL_FAILURES] = "[F=", [MODEL_FAILURES_DIVERGENCES] = "[FD="};
    struct search_options options = implementation->file == NULL
                                        ? invocation->search
                                        : language_file_search(implementation->file, invocation);
    options.patience = SEARCH_USUAL_PATIENCE;
    struct decision decision = {.result =
                                    compare_systems(specification, implementation->machine, model, &options)};
    if (implementation->file != NULL)
        diagnostics_move(invocation->diagnostics, implementation->file->later);
    g_autofree char *name = g_strjoin(" ", invocation_argument(invocation, 0), operators[model],
                                      invocation_argument(invocation, 1), NULL);
    announce(invocation, check_describe(&(struct model){.labels = alphabet->names}, name, &decision, false));
    check_result_clear(&decision.result);
}

static bool refine_pair(struct invocation *invocation)
{
    unsigned model = G_MAXUINT, position = 0;
    if (!options_choice(&invocation->options, OPTION_MODEL, &model, invocation->diagnostics) ||
        !options_number(&invocation->options, OPTION_ASSERT, MODEL_FAILURES_DIVERGENCES + 1, &position,
                        invocation->diagnostics))
        return false;
    /* Other tools write `a(1, 2)` where the models' labels are `a(1,2)`. */
    struct alphabet alphabet;
    alphabet_start(&alphabet, !is_aut(invocation_argument(invocation, 0)) ||
                                  !is_aut(invocation_argument(invocation, 1)));
    struct operand specification = {0}, implementation = {0};
    bool ready = load_operand(invocation, 0, &alphabet, &specification);
    ready = load_operand(invocation, 1, &alphabet, &implementation) && ready;
    if (ready && specification.lts == NULL)
        ready = (specification.lts =
                     lts_from_machine(specification.machine, 0, invocation->search.budget, NULL)) != NULL;
    for (unsigned i = MODEL_TRACES; ready && i <= MODEL_FAILURES_DIVERGENCES; i++) {
        if (model != G_MAXUINT ? model != i : position != 0 && position != i + 1)
            continue;
        ready = start_afresh(invocation, &implementation, &alphabet);
        if (ready)
            compare_in_model(invocation, specification.lts, &implementation, &alphabet, i);
    }
    clear_operand(&specification);
    clear_operand(&implementation);
    alphabet_clear(&alphabet);
    return ready;
}

enum status command_refine(struct invocation *invocation)
{
    const char *first = invocation_argument(invocation, 0), *second = invocation_argument(invocation, 1);
    bool compares = is_aut(first) || language_is_meant(invocation);
    if (compares != (second != NULL) || (!compares && invocation->options.given[OPTION_MODEL])) {
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          "refine takes one script, or two .aut files or models"),
                        "fcva refine SCRIPT, or fcva refine SPEC IMPL [--model T|F|FD] [--language L]; 'fcva "
                        "check' decides formulas about one model");
        return STATUS_BAD_INPUT;
    }
    json_object_set_new(invocation->answer, "results", json_array());
    if (!(compares ? refine_pair(invocation) : refine_script(invocation)))
        return invocation_give_up(invocation);
    terminal_details(&invocation->terminal, invocation->answer);
    return invocation_status(invocation);
}
