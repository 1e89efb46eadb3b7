/* Which instances run a state machine, and which of them can share one definition. */
#include "umlrt-import/chart/chart.h"

static bool is_optional(const struct uml_instance *instance)
{
    return instance != NULL && (instance->is_optional || is_optional(instance->container));
}

static const char *unique_name(const struct translation *translation, const struct uml_instance *instance)
{
    UML_EACH (const struct behaviour, other, translation->behaviours)
        if (g_strcmp0(other->name, instance->class->name) == 0)
            return pool_format(translation->pool, "%s as %s", instance->class->name, instance->path);
    return instance->class->name;
}

static struct behaviour *behaviour_for(struct translation *translation, GHashTable *known,
                                       const struct uml_instance *instance)
{
    GString *key = g_string_new(NULL);
    g_autoptr(GPtrArray) directives = g_ptr_array_new();
    g_string_printf(key, "%p %d %d", (const void *)instance->class, is_optional(instance),
                    instance->is_mortal);
    for (const struct uml_instance *outer = instance; translation->keeps_parts_apart && outer != NULL;
         outer = outer->container)
        g_string_append_printf(key, " %p", (const void *)outer->part);
    UML_EACH (struct directive, directive, translation->directives)
        if (directive->kind != DIRECTIVE_LATENCY && directive_covers(directive, instance)) {
            g_string_append_printf(key, " %p", (void *)directive);
            g_ptr_array_add(directives, directive);
        }
    char *text = pool_finish(translation->pool, key);
    struct behaviour *behaviour = g_hash_table_lookup(known, text);
    if (behaviour != NULL)
        return behaviour;
    behaviour = behaviour_new(translation, instance->class);
    behaviour->name = unique_name(translation, instance);
    behaviour->is_optional = is_optional(instance);
    behaviour->is_mortal = instance->is_mortal;
    g_ptr_array_extend(behaviour->directives, directives, NULL, NULL);
    UML_EACH (struct directive, directive, directives)
        if (directive->kind == DIRECTIVE_CRASH)
            behaviour->may_crash = directive->is_applied = true;
    g_hash_table_insert(known, text, behaviour);
    return behaviour;
}

bool cast_actors(struct translation *translation)
{
    const GPtrArray *instances = translation->system->instances;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    translation->actor_of = pool_array(translation->pool, struct actor *, instances->len);
    UML_EACH (struct uml_instance, instance, instances) {
        if (instance->class->machine == NULL)
            continue;
        struct actor *actor = translation->actor_of[instance->index] =
            UML_NEW(translation->pool, struct actor);
        struct behaviour *behaviour = behaviour_for(translation, known, instance);
        *actor = (struct actor){.instance = instance,
                                .behaviour = behaviour,
                                .position = behaviour->instances->len,
                                .inward = uml_pool_list(translation->pool),
                                .outward = uml_pool_list(translation->pool)};
        g_ptr_array_add(behaviour->instances, instance);
        g_ptr_array_add(translation->actors, actor);
    }
    UML_EACH (const struct uml_assumption, assumption, translation->model->assumptions)
        translation_abstract(translation, &(struct origin){.owner = "the model"}, assumption->span,
                             assumption->text);
    const struct uml_instance *top = translation->system->top;
    if (translation->actors->len == 0)
        diagnostic_hint(
            diagnostics_warning(
                translation->diagnostics, top != NULL ? top->class->span : NO_SPAN,
                "neither '%s' nor any of its parts has a state machine, so the system does nothing",
                top != NULL ? top->class->name : translation->model->name),
            "if another capsule is the top, name it with --top");
    if (translation->settings.single_scheduler && translation->model->runtime == UML_RUNTIME_PLAIN)
        diagnostics_error(translation->diagnostics, NO_SPAN,
                          "--scheduler single is for capsules; plain state machines have no controller");
    return translation_goes_on(translation);
}
