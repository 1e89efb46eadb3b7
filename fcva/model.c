#include "fcva/model.h"

#include <inttypes.h>

#include "cctl2cspt/formula.h"
#include "cctl2cspt/vocabulary.h"
#include "cspt/process/process.h"
#include "fcva/output/fields.h"

static bool has_ending(const char *path, const char *ending)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ending);
}

bool model_path_is_xmi(const char *path)
{
    static const char *const endings[] = {".uml", ".xmi",   ".xml",   ".emx",
                                          ".efx", ".mdxml", ".mdzip", ".uml2"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (has_ending(path, endings[i]))
            return true;
    return false;
}

static struct model *model_new(const char *path, struct requirements *requirements,
                               const struct import_options *options)
{
    struct model *model = g_new(struct model, 1);
    *model = (struct model){.path = path, .requirements = requirements, .options = *options};
    return model;
}

static bool import_into(struct model *model, struct import_counts *found, struct diagnostics *diagnostics)
{
    model->options.requirements = model->requirements;
    model->import = import_model(model->path, &model->options, found, diagnostics);
    return model->import != NULL;
}

struct model *model_import(const char *path, struct requirements *requirements,
                           const struct import_options *options, struct import_counts *found,
                           struct diagnostics *diagnostics)
{
    struct model *model = model_new(path, requirements, options);
    if (!import_into(model, found, diagnostics))
        g_clear_pointer(&model, model_free);
    return model;
}

static struct source *read_script(const struct model *model, struct diagnostics *diagnostics)
{
    if (model->import != NULL)
        return source_from_text(MODEL_IMPORTED_PATH, import_text(model->import));
    const GArray *lines = model->requirements == NULL ? NULL : requirements_model_lines(model->requirements);
    if (lines != NULL && lines->len > 0) {
        diagnostic_hint(diagnostics_error(diagnostics, g_array_index(lines, struct span, 0),
                                          "a model block adds to an XMI model, and '%s' is a script",
                                          model->path),
                        "verify the XMI file, or write the behaviour into the script and remove the block");
        return NULL;
    }
    return source_read(model->path, NO_SPAN, diagnostics);
}

/* Frees the model, and yields NULL, after an error. */
static struct model *loaded(struct model *model, const char *const *settings, struct diagnostics *diagnostics)
{
    struct import_counts found = {0};
    model->settings = settings;
    bool is_read = !model_path_is_xmi(model->path) || import_into(model, &found, diagnostics);
    struct source *source = is_read ? read_script(model, diagnostics) : NULL;
    struct script_options script_options = {.timed =
                                                model->import != NULL || has_ending(model->path, ".cspt"),
                                            .settings = settings,
                                            .budget = model->options.budget};
    model->script = source == NULL ? NULL : script_load(source, &script_options, diagnostics);
    if (model->script == NULL)
        g_clear_pointer(&model, model_free);
    return model;
}

struct model *model_load(const char *path, struct requirements *requirements,
                         const struct import_options *options, const char *const *settings,
                         struct diagnostics *diagnostics)
{
    return loaded(model_new(path, requirements, options), settings, diagnostics);
}

struct model *model_with_options(const struct model *model, const struct import_options *options,
                                 struct diagnostics *diagnostics)
{
    struct model *other = model_new(model->path, model->requirements, options);
    other->borrows_requirements = true;
    return loaded(other, model->settings, diagnostics);
}

void model_swap(struct model *model, struct model *other)
{
    struct model before = *model;
    *model = *other;
    model->borrows_requirements = before.borrows_requirements;
    before.borrows_requirements = other->borrows_requirements;
    *other = before;
}

void model_free(struct model *model)
{
    if (model == NULL)
        return;
    g_clear_pointer(&model->script, script_free);
    g_clear_pointer(&model->import, import_free);
    if (!model->borrows_requirements)
        g_clear_pointer(&model->requirements, requirements_free);
    g_free(model);
}

const struct vocabulary *model_vocabulary(const struct model *model)
{
    return model->import == NULL ? NULL : import_vocabulary(model->import);
}

char *model_time_text(const struct model *model, int64_t tocks)
{
    const struct vocabulary *vocabulary = model_vocabulary(model);
    return formula_time_text(
        &(struct formula){.tock_nanoseconds = vocabulary == NULL ? 0 : vocabulary->tock_nanoseconds}, tocks);
}

char *model_excess_of_tocks(const struct model *model, int64_t most)
{
    enum { COMFORTABLE_TOCKS = 10000 };
    const struct import_timing *timing = model->import != NULL ? import_timing(model->import) : NULL;
    if (timing == NULL || timing->longest / timing->tick <= most)
        return NULL;
    int64_t better = 1;
    while (timing->longest / better > COMFORTABLE_TOCKS)
        better *= 10;
    g_autofree char *longest = model_time_text(model, timing->longest / timing->tick),
                    *tick = model_time_text(model, 1),
                    *coarser = formula_time_text(&(struct formula){.tock_nanoseconds = 1}, better);
    g_autofree char *option = g_strdup_printf(
        "give --tick '%s', under which durations that do not fit become intervals, or ", coarser);
    return g_strdup_printf("the longest duration, %s, is %" PRId64
                           " ticks of %s, and each takes a state; %sshorten it in a model block",
                           longest, timing->longest / timing->tick, tick,
                           model_vocabulary(model)->tock_nanoseconds > 0 ? option : "");
}

const char *model_event_spelling(const struct model *model, event_id event)
{
    if (event == EVENT_TICK)
        return MODEL_TERMINATION_NAME;
    return model->script != NULL ? script_event_name(model->script, event) : model->labels->pdata[event];
}

char *model_event_name(const struct model *model, event_id event)
{
    const char *name = model_event_spelling(model, event);
    g_autoptr(json_t) about = model->import == NULL ? NULL : import_describe_event(model->import, name);
    return g_strdup(about != NULL ? json_string_value(json_object_get(about, "name")) : name);
}

char *model_component_name(const struct model *model, const char *full_name)
{
    const struct vocabulary *vocabulary = model_vocabulary(model);
    for (size_t i = 0; vocabulary != NULL && i < vocabulary->instance_count; i++)
        if (g_str_equal(vocabulary->instances[i].component, full_name))
            return g_strdup(vocabulary->instances[i].path);
    return g_strdup(full_name);
}

static const struct process *whole_system(const struct model *model, const struct architecture *architecture,
                                          struct diagnostics *diagnostics)
{
    if (architecture->component_count == 0) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN,
                                          "'%s' declares no component, so it has no system", model->path),
                        "name a process after the file");
        return NULL;
    }
    g_autofree const struct component **components =
        g_new(const struct component *, architecture->component_count);
    for (size_t i = 0; i < architecture->component_count; i++)
        components[i] = &architecture->components[i];
    return process_system(model->script, components, architecture->component_count, false);
}

const struct process *model_process(const struct model *model, const char *name,
                                    struct diagnostics *diagnostics)
{
    const struct architecture *architecture = script_architecture(model->script, diagnostics);
    if (architecture == NULL)
        return NULL;
    for (size_t i = 0; name != NULL && i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        g_autofree char *shown = model_component_name(model, component->name.full);
        if (g_str_equal(name, shown) || g_str_equal(name, component->name.full))
            return component->process;
    }
    if (name == NULL || (g_str_equal(name, "system") && !script_declares(model->script, name)))
        return whole_system(model, architecture, diagnostics);
    const struct value *value = script_evaluate_text(model->script, name, diagnostics);
    return value == NULL ? NULL : script_process(model->script, value, NO_SPAN, diagnostics);
}
