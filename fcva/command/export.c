/* `fcva export`. */
#include "cspt/export/export.h"
#include "fcva/command/commands.h"
#include "fcva/command/language_file.h"
#include "fcva/draw/behaviour.h"
#include "fcva/export/aut.h"
#include "fcva/export/observe.h"
#include "fcva/languages/behaviour.h"

/* In the order of the choices of --to. */
enum format { FORMAT_CSPM, FORMAT_AUT, FORMAT_DOT, FORMAT_SVG, FORMAT_UNKNOWN };

/* Graphviz keeps several hundred bytes for each edge, outside the budget. */
enum { MOST_DOT_EDGES = 1000000 };
/* In one duration. */
enum { MOST_TOCKS = 1000000 };

static enum format format_by_ending(const char *path)
{
    static const char *const endings[] = {".csp", ".aut", ".dot", ".svg"};
    enum format format = FORMAT_CSPM;
    while (format < FORMAT_UNKNOWN && (path == NULL || !path_has_ending(path, endings[format])))
        format++;
    return format;
}

/* Takes `graph`, which is NULL if there is too much to draw. NULL after an error. */
static char *finish_drawing(struct invocation *invocation, Agraph_t *graph, const struct lts *lts,
                            enum format format)
{
    char *text = graph == NULL          ? NULL
                 : format == FORMAT_DOT ? graph_finish_dot(graph)
                                        : graph_finish_svg(graph);
    if (text == NULL && lts == NULL)
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          "cannot lay out this state: the limit is %d nodes and edges",
                                          GRAPH_MOST_DRAWN),
                        "export --to dot");
    else if (text == NULL)
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          "cannot draw %u states and %u transitions: the limit is %d",
                                          lts->state_count, lts_edge_count(lts),
                                          format == FORMAT_DOT ? MOST_DOT_EDGES : GRAPH_MOST_DRAWN),
                        "keep fewer events with --observe, or export --to aut");
    return text;
}

static void record_size(struct invocation *invocation, const struct lts *lts)
{
    json_object_set_new(invocation->answer, "states", json_integer(lts->state_count));
    json_object_set_new(invocation->answer, "transitions", json_integer(lts_edge_count(lts)));
}

static char *write_machine(struct invocation *invocation, const struct lts *lts, enum format format)
{
    if (format == FORMAT_AUT)
        return aut_write(lts, invocation->model, invocation->diagnostics);
    bool has_time =
        script_is_timed(invocation->model->script) || script_declares(invocation->model->script, "tock");
    bool folds = has_time && invocation->options.given[OPTION_OBSERVE];
    return finish_drawing(invocation,
                          lts_edge_count(lts) > MOST_DOT_EDGES
                              ? NULL
                              : draw_behaviour("process", lts, invocation->model, folds),
                          lts, format);
}

static char *export_machine(struct invocation *invocation, const struct process *process, enum format format)
{
    const char *events = options_text(&invocation->options, OPTION_OBSERVE);
    struct budget *budget = invocation->search.budget;
    struct lts *lts = observe_all(invocation->model, process, 0, budget, invocation->diagnostics);
    if (lts != NULL && events != NULL) {
        struct lts *whole = lts;
        lts = observe_some(invocation->model, whole, events, budget, invocation->diagnostics);
        lts_free(whole);
    }
    if (lts == NULL)
        return NULL;
    record_size(invocation, lts);
    char *text = write_machine(invocation, lts, format);
    lts_free(lts);
    return text;
}

/* A language that can draw a state does so, unless its behaviour is asked for. */
static char *export_model(struct invocation *invocation, const struct language_file *file, enum format format)
{
    struct language_model *model = file->model;
    struct behaviour_request request = {options_text(&invocation->options, OPTION_OBSERVE),
                                        format != FORMAT_AUT};
    struct machine *machine = model->operations->machine(model, invocation_argument(invocation, 1));
    if (machine == NULL)
        return NULL;
    if (model->operations->draw_state != NULL && format != FORMAT_AUT && request.observed == NULL)
        return finish_drawing(invocation, language_draw_state(model, machine->initial), NULL, format);
    struct behaviour behaviour;
    char *text = NULL;
    if (behaviour_explore(&behaviour, model, machine, request, file->budget, invocation->diagnostics)) {
        const struct lts *lts = behaviour.lts;
        record_size(invocation, lts);
        text = format == FORMAT_AUT
                   ? aut_write(lts, &(struct model){.labels = behaviour.labels}, invocation->diagnostics)
                   : finish_drawing(
                         invocation,
                         lts_edge_count(lts) > MOST_DOT_EDGES
                             ? NULL
                             : behaviour_draw(&behaviour, model, machine, invocation->terminal.verbose),
                         lts, format);
    }
    behaviour_clear(&behaviour);
    return text;
}

static enum status export_language(struct invocation *invocation, enum format format)
{
    if (format == FORMAT_CSPM || format == FORMAT_UNKNOWN) {
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          format == FORMAT_CSPM
                                              ? "only CSP scripts and XMI models can be written as CSPM"
                                              : "no format is given"),
                        "add --to aut, dot or svg");
        return STATUS_BAD_INPUT;
    }
    struct language_file *file = language_file_load(invocation, invocation_argument(invocation, 0), NULL);
    g_autofree char *text = file == NULL ? NULL : export_model(invocation, file, format);
    /* A front end that meets a limit of its own has said so in a warning. */
    bool is_stuck = file != NULL && text == NULL && budget_is_open(file->budget) &&
                    diagnostics_error_count(invocation->diagnostics) == 0;
    language_file_free(file);
    if (is_stuck) {
        json_object_set_new(invocation->answer, "reason", json_string(CHECK_MACHINE_FAILED));
        return STATUS_UNKNOWN;
    }
    return text == NULL ? invocation_give_up(invocation) : invocation_deliver(invocation, text);
}

enum status command_export(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    bool observes = options->given[OPTION_OBSERVE];
    unsigned format = format_by_ending(options_text(options, OPTION_OUTPUT));
    if (format == FORMAT_UNKNOWN && observes)
        format = FORMAT_DOT;
    if (!options_choice(options, OPTION_TO, &format, invocation->diagnostics))
        return STATUS_BAD_INPUT;
    if (language_is_meant(invocation))
        return export_language(invocation, format);
    if (format == FORMAT_UNKNOWN || (format == FORMAT_CSPM && observes)) {
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          observes ? "CSPM cannot conceal events without making them urgent"
                                                   : "no format is given"),
                        "add --to %s", observes ? "aut, dot or svg" : "cspm, aut, dot or svg");
        return STATUS_BAD_INPUT;
    }
    if (!invocation_load(invocation, options_text(options, OPTION_WITH)))
        return invocation_give_up(invocation);

    const char *name = invocation_argument(invocation, 1);
    /* A single component may well have no long duration. */
    g_autofree char *excess = name == NULL || g_str_equal(name, "system")
                                  ? model_excess_of_tocks(invocation->model, MOST_TOCKS)
                                  : NULL;
    if (excess != NULL) {
        diagnostics_error(invocation->diagnostics, NO_SPAN, "the system is too large to export: %s", excess);
        return STATUS_BAD_INPUT;
    }
    /* With no process named, CSPM is the whole script with its assertions. */
    bool whole_script = format == FORMAT_CSPM && name == NULL;
    const struct process *process =
        whole_script ? NULL : model_process(invocation->model, name, invocation->diagnostics);
    if (process == NULL && !whole_script)
        return invocation_give_up(invocation);
    g_autofree char *text = format == FORMAT_CSPM
                                ? export_cspm(invocation->model->script, process, name,
                                              invocation->search.budget, invocation->diagnostics)
                                : export_machine(invocation, process, format);
    return text == NULL ? invocation_give_up(invocation) : invocation_deliver(invocation, text);
}
