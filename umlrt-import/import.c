/* The stages of an import: read the model, build a graph for each capsule, analyse them, and write CSP+T. */
#include "umlrt-import/import.h"

#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/chart/chart.h"
#include "umlrt-import/names/names.h"
#include "umlrt-import/settings/advice.h"
#include "umlrt-import/settings/atom.h"
#include "umlrt-import/settings/rest.h"
#include "umlrt-import/xmi/xmi.h"

enum { MOST_TRIALS = 6, MOST_ACTORS_APART = 100 };

struct import {
    struct translation *translation;
    struct writer *writer;
    const struct vocabulary *vocabulary;
    json_t *description;
};

/* `trial` has further lines for the model block, or is NULL. */
static bool read_system(struct translation *translation, struct source *source, const struct source *trial,
                        const struct import_options *options, struct import_counts *found)
{
    struct xmi_counts counts = {0};
    translation->model = xmi_read_source(source, &counts, translation->diagnostics);
    *found = (struct import_counts){counts.known,          counts.capsules, counts.protocols,
                                    counts.state_machines, counts.states,   counts.transitions};
    if (translation->model == NULL || !settings_read(translation, options))
        return false;
    uml_add_include_folders(translation->model, options->include_folders);
    translation->watches_all_states = options->watches_all_states;
    translation->watches_steps = options->watches_steps;
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct span));
    if (options->requirements != NULL) {
        const GArray *written = requirements_model_lines(options->requirements);
        atoms_collect(translation, options->requirements);
        g_array_append_vals(lines, written->data, written->len);
    }
    for (unsigned line = 1; trial != NULL && line <= trial->line_count; line++) {
        struct span span = source_line(trial, line);
        g_array_append_val(lines, span);
    }
    if (!directives_read(translation, lines))
        return false;
    rest_collect_atoms(translation);
    translation->system = uml_instantiate(translation->model, options->top, translation->diagnostics);
    if (translation->system == NULL)
        return false;
    settings_check_threads(translation);
    return directives_bind(translation);
}

static bool for_each_behaviour(struct translation *translation, void (*pass)(struct behaviour *))
{
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (translation->budget == NULL || budget_is_open(translation->budget))
            pass(behaviour);
    return translation_goes_on(translation);
}

static bool analyse(struct translation *translation, const struct requirements *requirements)
{
    for_each_behaviour(translation, graph_tidy);
    for_each_behaviour(translation, rule_out_nan);
    add_halts(translation);
    for_each_behaviour(translation, settle_defaults);
    /* Closing the arms that nothing feeds makes constants, and constants make sends unreachable. */
    analyse_wiring(translation);
    analyse_wiring(translation);
    if (!for_each_behaviour(translation, report_notes))
        return false;
    for_each_behaviour(translation, subtract_clock);
    for_each_behaviour(translation, report_stale_ids);
    for_each_behaviour(translation, use_tests);
    keep_overflows(translation);
    slice(translation);
    for_each_behaviour(translation, report_defaults);
    for_each_behaviour(translation, zero_unset);
    split_values(translation);
    resolve_unknowns(translation);
    if (!translation_goes_on(translation))
        return false;
    for_each_behaviour(translation, substitute_temporaries);
    slice(translation);
    infer_ranges(translation);
    if (!translation_goes_on(translation) || !for_each_behaviour(translation, limit_loops))
        return false;
    analyse_wiring(translation);
    slice(translation);
    choose_tick(translation, requirements != NULL ? requirements_durations(requirements) : NULL);
    for_each_behaviour(translation, add_step_time);
    survey_timing(translation);
    directives_check_applied(translation);
    return translation_goes_on(translation);
}

static struct writer *translate(struct translation *translation, const struct import_options *options)
{
    chart_read_annotations(translation);
    if (!cast_actors(translation) || !for_each_behaviour(translation, chart_build) ||
        !analyse(translation, options->requirements))
        return NULL;
    return write_script(translation, names_vocabulary);
}

static struct import *import_once(struct source *source, const struct source *trial, bool keeps_parts_apart,
                                  const struct import_options *options, struct import_counts *found,
                                  struct diagnostics *diagnostics)
{
    /* The stages stop at the first error in their list, so it must hold none of the caller's. */
    struct translation *translation = translation_new(diagnostics_new());
    translation->budget = options->budget;
    translation->keeps_parts_apart = keeps_parts_apart;
    struct writer *writer =
        read_system(translation, source, trial, options, found) ? translate(translation, options) : NULL;
    if (writer == NULL && diagnostics_error_count(translation->diagnostics) == 0)
        diagnostics_error(translation->diagnostics, NO_SPAN, "the import stopped: %s",
                          options->budget != NULL && !budget_is_open(options->budget)
                              ? budget_reason(options->budget)
                              : "the model could not be read");
    xmi_show_code(translation->model, translation->diagnostics);
    diagnostics_move(diagnostics, translation->diagnostics);
    g_clear_pointer(&translation->diagnostics, diagnostics_free);
    if (writer == NULL) {
        translation_release(translation);
        return NULL;
    }
    struct import *import = g_new(struct import, 1);
    *import = (struct import){translation, writer, names_vocabulary(writer), names_description(writer)};
    return import;
}

/* A stage that fails hides what the later ones would refuse. So the import is tried again with the lines that
 * the errors suggest, until that brings up nothing new. */
static void find_further_errors(const char *path, const struct import_options *options,
                                struct diagnostics *diagnostics)
{
    struct source *trial = NULL;
    bool has_more = true;
    for (unsigned round = 0;
         has_more && round < MOST_TRIALS && (trial = advice_trial_lines(diagnostics)) != NULL; round++) {
        struct diagnostics *later = diagnostics_new();
        struct source *source = source_read(path, NO_SPAN, later);
        struct import_counts found;
        has_more = source != NULL;
        import_free(has_more ? import_once(source, trial, false, options, &found, later) : NULL);
        has_more = has_more && advice_adopt_errors(diagnostics, later, trial);
        diagnostics_free(later);
        source_free(trial);
    }
    advice_add_block(diagnostics);
}

static bool spans_parts(const struct behaviour *behaviour)
{
    UML_EACH (const struct uml_instance, instance, behaviour->instances)
        for (const struct uml_instance *one = instance, *first = behaviour->instances->pdata[0]; one != first;
             one = one->container, first = first->container)
            if (one->part != first->part)
                return true;
    return false;
}

/* Where capsules of one class pass a number down a line and each changes it, their shared code seems to
 * change it for ever. A static variable would be followed less well in separate copies of that code. */
static bool may_gain_apart(const struct translation *translation)
{
    bool may = false;
    UML_EACH (const struct variable, variable, translation->variables) {
        if (variable->shared_in != NULL && !variable->is_volatile)
            return false;
        may = may || (variable->is_limited && spans_parts(variable->behaviour));
    }
    return may && translation->actors->len <= MOST_ACTORS_APART;
}

static bool has_inferred_limit(const struct translation *translation)
{
    UML_EACH (const struct variable, variable, translation->variables)
        if (variable->is_limited)
            return true;
    return false;
}

/* Takes `source`. If it does without inferred limits, replaces the import and what that has said. */
static void try_apart(struct import **import, struct source *source, const struct import_options *options,
                      struct diagnostics **said)
{
    struct import_counts found;
    struct diagnostics *own = diagnostics_new();
    struct import *apart = import_once(source, NULL, true, options, &found, own);
    bool is_better = apart != NULL && !has_inferred_limit(apart->translation);
    diagnostics_free(is_better ? *said : own);
    import_free(is_better ? *import : apart);
    if (is_better) {
        *said = own;
        *import = apart;
    }
}

struct import *import_source(struct source *source, const struct import_options *options,
                             struct import_counts *found, struct diagnostics *diagnostics)
{
    g_autofree char *path = g_strdup(source->path);
    struct diagnostics *own = diagnostics_new();
    struct source *copy = source_from_bytes(path, source->text, source->length);
    struct import *import = import_once(source, NULL, false, options, found, own);
    if (import != NULL && may_gain_apart(import->translation))
        try_apart(&import, g_steal_pointer(&copy), options, &own);
    source_free(copy);
    if (import == NULL)
        find_further_errors(path, options, own);
    diagnostics_move(diagnostics, own);
    diagnostics_free(own);
    return import;
}

struct import *import_model(const char *path, const struct import_options *options,
                            struct import_counts *found, struct diagnostics *diagnostics)
{
    struct source *source = source_read(path, NO_SPAN, diagnostics);
    *found = (struct import_counts){0};
    return source != NULL ? import_source(source, options, found, diagnostics) : NULL;
}

void import_free(struct import *import)
{
    if (import == NULL)
        return;
    json_decref(import->description);
    translation_release(import->translation);
    g_free(import);
}

const char *import_text(const struct import *import)
{
    return import->writer->text;
}

const char *import_starter_requirements(const struct import *import)
{
    return names_starter_requirements(import->writer);
}

const struct vocabulary *import_vocabulary(const struct import *import)
{
    return import->vocabulary;
}

const struct import_timing *import_timing(const struct import *import)
{
    return &import->translation->timing;
}

const json_t *import_description(const struct import *import)
{
    return import->description;
}

json_t *import_describe_event(const struct import *import, const char *event)
{
    return names_describe_event(import->writer, event);
}

char *import_describe_growth(const struct import *import, const char *component, const char *states)
{
    return names_describe_growth(import->writer, component, states);
}
