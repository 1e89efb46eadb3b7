/* The commands that read a model and check nothing: lint, eval, import and translate. */
#include "cctl2cspt/claims.h"
#include "fcva/command/commands.h"
#include "fcva/command/language_file.h"
#include "fcva/verify/verify.h"

enum status command_lint(struct invocation *invocation)
{
    if (language_is_meant(invocation))
        return language_lint(invocation);
    const char *path = invocation_argument(invocation, 0),
               *requirements_path = invocation_argument(invocation, 1);
    if (g_str_has_suffix(path, ".cctl") && requirements_path == NULL) {
        /* With no model to give its names a meaning, only the syntax can be checked. */
        struct requirements *requirements = invocation_read_requirements(invocation, path);
        if (requirements == NULL)
            return invocation_give_up(invocation);
        requirements_free(requirements);
        return STATUS_PASSED;
    }
    if (!invocation_load(invocation, requirements_path))
        return invocation_give_up(invocation);
    if (requirements_path == NULL)
        return STATUS_PASSED;
    const struct model *model = invocation->model;
    struct claims *claims =
        claims_bind(model->requirements, model->script, model_vocabulary(model), invocation->diagnostics);
    if (claims == NULL)
        return invocation_give_up(invocation);
    claims_free(claims);
    return STATUS_PASSED;
}

enum status command_eval(struct invocation *invocation)
{
    if (!invocation_load(invocation, NULL))
        return invocation_give_up(invocation);
    struct script *script = invocation->model->script;
    const struct value *value =
        script_evaluate_text(script, invocation_argument(invocation, 1), invocation->diagnostics);
    g_autofree char *shown = value == NULL ? NULL : script_show(script, value, invocation->diagnostics);
    if (shown == NULL)
        return invocation_give_up(invocation);
    json_object_set_new(invocation->answer, "value", text_value(shown));
    g_string_append_printf(invocation->terminal.text, "%s\n", shown);
    return STATUS_PASSED;
}

enum status command_import(struct invocation *invocation)
{
    struct import_options options = invocation_import_options(invocation);
    struct import_counts found = {0};
    struct requirements *requirements =
        invocation_read_requirements(invocation, invocation_argument(invocation, 1));
    if (requirements == NULL && invocation_argument(invocation, 1) != NULL)
        return invocation_give_up(invocation);
    invocation->model = model_import(invocation_argument(invocation, 0), requirements, &options, &found,
                                     invocation->diagnostics);
    if (found.known)
        json_object_set_new(invocation->answer, "found",
                            json_pack("{s:i, s:i, s:i, s:i, s:i}", "capsules", found.capsules, "protocols",
                                      found.protocols, "state_machines", found.state_machines, "states",
                                      found.states, "transitions", found.transitions));
    if (invocation->model == NULL)
        return invocation_give_up(invocation);
    const struct import *import = invocation->model->import;
    return invocation_deliver(invocation, invocation->options.given[OPTION_REQUIREMENTS]
                                              ? import_starter_requirements(import)
                                              : import_text(import));
}

enum status command_translate(struct invocation *invocation)
{
    if (!invocation_load(invocation, invocation_argument(invocation, 1)))
        return invocation_give_up(invocation);
    g_autofree char *text = verify_translation(invocation->model, invocation->diagnostics);
    return text == NULL ? invocation_give_up(invocation) : invocation_deliver(invocation, text);
}
