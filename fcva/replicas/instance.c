#include "fcva/replicas/instance.h"

bool instance_open(struct instance *instance, const struct model *model, const char *constant, int64_t size,
                   struct budget *budget)
{
    g_autofree char *prefix = g_strconcat(constant, "=", NULL);
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    for (const char *const *setting = model->settings; setting != NULL && *setting != NULL; setting++)
        if (!g_str_has_prefix(*setting, prefix))
            g_strv_builder_add(settings, *setting);
    g_autofree char *own = g_strdup_printf("%s%" G_GINT64_FORMAT, prefix, size);
    g_strv_builder_add(settings, own);
    instance->settings = g_strv_builder_end(settings);
    instance->diagnostics = diagnostics_new();
    instance->model = (struct model){.path = model->path,
                                     .requirements = model->requirements,
                                     .settings = (const char *const *)instance->settings};

    const struct source *text = script_source(model->script, 0);
    struct script_options options = {.timed = true, .settings = instance->model.settings, .budget = budget};
    struct script *script =
        script_load(source_from_bytes(text->path, text->text, text->length), &options, instance->diagnostics);
    instance->model.script = script;
    instance->architecture = script == NULL ? NULL : script_architecture(script, instance->diagnostics);
    instance->claims = instance->architecture == NULL
                           ? NULL
                           : claims_bind(model->requirements, script, NULL, instance->diagnostics);
    return instance->claims != NULL;
}

void instance_close(struct instance *instance)
{
    claims_free(instance->claims);
    g_clear_pointer(&instance->model.script, script_free);
    diagnostics_free(instance->diagnostics);
    g_strfreev(instance->settings);
}

char *instance_problem(const struct instance *instance, struct budget *budget)
{
    for (size_t i = 0; i < diagnostics_count(instance->diagnostics); i++)
        if (diagnostics_get(instance->diagnostics, i)->severity == SEVERITY_ERROR)
            return g_strdup(diagnostics_get(instance->diagnostics, i)->message);
    return g_strdup(budget_is_open(budget) ? "out of memory" : budget_reason(budget));
}
