/* Puts a model, and what its import says about it, as a system. */
#include "fcva/verify/verify.h"

#include "fcva/audit/formulas.h"
#include "fcva/output/fields.h"
#include "fcva/verify/answer.h"
#include "fcva/verify/grid.h"

/* The events of an expression of the script. NULL after an error or once the budget has ended. */
static struct event_set *events_of(struct script *script, const char *text, struct diagnostics *diagnostics)
{
    const struct value *value = script_evaluate_text(script, text, diagnostics);
    return value == NULL ? NULL : script_events(script, value, NO_SPAN, diagnostics);
}

static bool read_probe(struct script *script, const json_t *described, struct probe *probe,
                       struct diagnostics *diagnostics)
{
    static const char *const kinds[] = {[PROBE_STATE] = "state",
                                        [PROBE_TRANSITION] = "transition",
                                        [PROBE_DROP] = "dropped",
                                        [PROBE_STEP] = "step",
                                        [PROBE_SERVICE] = "service"};
    *probe = (struct probe){.instance = field_text(described, "instance"),
                            .class = field_text(described, "class"),
                            .element = json_string_value(json_object_get(described, "element")),
                            .name = field_text(described, "name"),
                            .events = events_of(script, field_text(described, "events"), diagnostics)};
    while (probe->kind < PROBE_SERVICE && !field_is(described, "kind", kinds[probe->kind]))
        probe->kind++;
    if (field_has(described, "given"))
        probe->given = events_of(script, field_text(described, "given"), diagnostics);
    return probe->events != NULL && (probe->given != NULL || !field_has(described, "given"));
}

static bool read_import(struct system *system, const json_t *description, struct diagnostics *diagnostics)
{
    g_autoptr(GHashTable) capsules = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_ITEMS (instance, description, "instances")
        g_hash_table_add(capsules, (void *)field_text(instance, "component"));
    for (size_t i = 0; i < system->architecture->component_count; i++)
        system->components[i].kind =
            g_hash_table_contains(capsules, system->architecture->components[i].name.full)
                ? COMPONENT_REACTIVE
                : COMPONENT_BUFFER;
    for (size_t i = 0; i < system->architecture->component_count; i++) {
        const char *name = system->architecture->components[i].name.full;
        struct system_component *component = &system->components[i];
        component->is_loose = field_has(json_object_get(description, "loose_queues"), name);
        component->plain_places = field_number(
            json_object_get(description, component->is_loose ? "loose_queues" : "plain_queues"), name);
    }
    system->abstracted = field_has(description, "abstractions");
    if (field_has(description, "timelock_hint"))
        system->timelock_hint = field_text(description, "timelock_hint");
    system->probe_count = field_count(description, "probes");
    system->probes = g_new0(struct probe, system->probe_count + 1);
    system->faults = events_of(system->script, field_text(description, "bound_events"), diagnostics);
    bool ok = system->faults != NULL;
    FOR_ITEMS (probe, description, "probes")
        ok = ok && read_probe(system->script, probe, &system->probes[probe_index], diagnostics);
    return ok;
}

static char *event_name(const void *model, event_id event)
{
    return model_event_name(model, event);
}

/* Returns the claims, or NULL after an error or once the budget has ended. Clear the system in any case. */
static struct claims *system_open(struct system *system, const struct model *model,
                                  struct diagnostics *diagnostics)
{
    static const struct architecture none;
    const struct architecture *architecture =
        script_is_timed(model->script) ? script_architecture(model->script, diagnostics) : &none;
    const struct vocabulary *vocabulary = model_vocabulary(model);
    *system = (struct system){.script = model->script,
                              .settings = model->settings,
                              .architecture = architecture != NULL ? architecture : &none,
                              .tock_nanoseconds = vocabulary != NULL ? vocabulary->tock_nanoseconds : 0,
                              .event_name = event_name,
                              .context = model};
    if (architecture == NULL)
        return NULL;
    if (architecture->component_count == 0) {
        diagnostic_hint(
            diagnostics_error(diagnostics, NO_SPAN, "%s has no components to verify", model->path),
            "declare them in a .cspt file, as in `component server = Server inputs {req} outputs "
            "{ack}`; to check a script's assertions, use `fcva refine`");
        return NULL;
    }
    system->components = g_new0(struct system_component, architecture->component_count);
    for (size_t i = 0; i < architecture->component_count; i++)
        system->components[i].name = model_component_name(model, architecture->components[i].name.full);
    if (model->import != NULL && !read_import(system, import_description(model->import), diagnostics))
        return NULL;
    return claims_bind(model->requirements, model->script, vocabulary, diagnostics);
}

static void system_clear(struct system *system)
{
    for (size_t i = 0; i < system->architecture->component_count; i++)
        g_free(system->components[i].name);
    for (size_t i = 0; i < system->probe_count; i++) {
        g_free(system->probes[i].events);
        g_free(system->probes[i].given);
    }
    g_free(system->components);
    g_free(system->probes);
    g_free(system->faults);
}

bool checking_run(struct checking *checking, const struct model *model, const struct verify_options *options,
                  GString *generated, struct diagnostics *diagnostics)
{
    checking->claims = system_open(&checking->system, model, diagnostics);
    checking->verification = checking->claims == NULL ? NULL
                                                      : verify_system(&checking->system, checking->claims,
                                                                      options, generated, diagnostics);
    return checking->verification != NULL;
}

void checking_clear(struct checking *checking)
{
    verification_free(checking->verification);
    g_clear_pointer(&checking->claims, claims_free);
    system_clear(&checking->system);
}

static json_t *formulas_of(const struct checking *checking)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    for (size_t i = 0; i < checking->verification->result_count; i++)
        g_ptr_array_add(claims, (void *)checking->verification->results[i].claim);
    for (guint i = 0; i < checking->verification->lemmas->len; i++)
        g_ptr_array_add(claims, &((struct lemma *)checking->verification->lemmas->pdata[i])->claim);
    return formulas_describe(checking->system.script, claims);
}

json_t *verify_model(struct model *model, const struct verify_options *options, GString *generated,
                     struct diagnostics *diagnostics)
{
    struct checking checking;
    json_t *answer = NULL;
    if (checking_run(&checking, model, options, generated, diagnostics)) {
        grid_settle(&checking, model, options, generated);
        answer = answer_of_verification(model, &checking.system, checking.verification);
        if (generated != NULL)
            json_object_set_new(answer, "formulas", formulas_of(&checking));
    }
    checking_clear(&checking);
    return answer;
}

bool verify_model_grows_for_ever(struct model *model, const struct verify_options *options,
                                 const GPtrArray *trace)
{
    struct diagnostics *ignored = diagnostics_new();
    struct system system;
    struct claims *claims = system_open(&system, model, ignored);
    bool grows = claims != NULL && verify_queue_grows_for_ever(&system, claims, options, trace);
    g_clear_pointer(&claims, claims_free);
    system_clear(&system);
    diagnostics_free(ignored);
    return grows;
}

char *verify_translation(struct model *model, struct diagnostics *diagnostics)
{
    struct system system;
    struct claims *claims = system_open(&system, model, diagnostics);
    char *text = claims == NULL ? NULL : verify_translate(&system, claims, diagnostics);
    g_clear_pointer(&claims, claims_free);
    system_clear(&system);
    return text;
}
