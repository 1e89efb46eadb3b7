/* `fcva export`. */
#include "cspt/export/export.h"
#include "fcva/command/commands.h"
#include "fcva/draw/behaviour.h"
#include "fcva/export/aut.h"
#include "fcva/export/observe.h"

/* In the order of the choices of --to. */
enum format { FORMAT_CSPM, FORMAT_AUT, FORMAT_DOT, FORMAT_SVG, FORMAT_UNKNOWN };

/* Graphviz keeps several hundred bytes for each edge, outside the budget. */
enum { MOST_DOT_EDGES = 1000000 };

static enum format format_by_ending(const char *path)
{
    static const char *const endings[] = {".csp", ".aut", ".dot", ".svg"};
    enum format format = FORMAT_CSPM;
    while (format < FORMAT_UNKNOWN && (path == NULL || !g_str_has_suffix(path, endings[format])))
        format++;
    return format;
}

static char *write_machine(struct invocation *invocation, const struct lts *lts, enum format format)
{
    if (format == FORMAT_AUT)
        return aut_write(lts, invocation->model, invocation->diagnostics);
    char *text = NULL;
    if (lts_edge_count(lts) <= MOST_DOT_EDGES) {
        bool has_time =
            script_is_timed(invocation->model->script) || script_declares(invocation->model->script, "tock");
        Agraph_t *graph = draw_behaviour("process", lts, invocation->model,
                                         has_time && invocation->options.given[OPTION_OBSERVE]);
        text = format == FORMAT_DOT ? graph_finish_dot(graph) : graph_finish_svg(graph);
    }
    if (text == NULL)
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                          "cannot draw %u states and %u transitions: the limit is %d",
                                          lts->state_count, lts_edge_count(lts),
                                          format == FORMAT_DOT ? MOST_DOT_EDGES : GRAPH_MOST_DRAWN),
                        "keep fewer events with --observe, or export --to aut");
    return text;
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
    json_object_set_new(invocation->answer, "states", json_integer(lts->state_count));
    json_object_set_new(invocation->answer, "transitions", json_integer(lts_edge_count(lts)));
    char *text = write_machine(invocation, lts, format);
    lts_free(lts);
    return text;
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
