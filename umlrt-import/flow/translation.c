#include "umlrt-import/flow/translation.h"

struct translation *translation_new(struct diagnostics *diagnostics)
{
    struct uml_pool *pool = uml_pool_new();
    struct translation *translation = pool_allocate(pool, sizeof *translation);
    *translation = (struct translation){.pool = pool,
                                        .diagnostics = diagnostics,
                                        .directives = uml_pool_list(pool),
                                        .atoms = uml_pool_list(pool),
                                        .behaviours = uml_pool_list(pool),
                                        .foreign_statics = uml_pool_list(pool),
                                        .actors = uml_pool_list(pool),
                                        .variables = uml_pool_list(pool),
                                        .strings = uml_pool_list(pool),
                                        .headers = uml_pool_list(pool),
                                        .string_numbers = pool_table(pool),
                                        .abstractions = uml_pool_list(pool),
                                        .receivers = pool_map(pool),
                                        .annotations = pool_map(pool),
                                        .parsed = pool_map(pool),
                                        .said = pool_table(pool)};
    translation_string(translation, "");
    g_ptr_array_set_free_func(translation->headers, g_free);
    return translation;
}

void translation_release(struct translation *translation)
{
    uml_model_free(translation->model);
    uml_pool_free(translation->pool);
}

int64_t translation_string(struct translation *translation, const char *text)
{
    int64_t *number = g_hash_table_lookup(translation->string_numbers, text);
    if (number == NULL) {
        char *copy = pool_format(translation->pool, "%s", text);
        number = pool_allocate(translation->pool, sizeof *number);
        *number = translation->strings->len;
        g_ptr_array_add(translation->strings, copy);
        g_hash_table_insert(translation->string_numbers, copy, number);
    }
    return *number;
}

struct diagnostic *translation_say(struct translation *translation, enum severity severity, struct span span,
                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pool_keep(translation->pool, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    if (g_hash_table_contains(translation->said, text))
        return NULL;
    g_hash_table_insert(translation->said, text, NULL);
    return diagnostics_add(translation->diagnostics, severity, span, "%s", text);
}

struct abstraction *translation_abstract(struct translation *translation, const struct origin *origin,
                                         struct span span, const char *text)
{
    char *message = pool_format(translation->pool, "in %s: %s", origin->owner, text);
    struct abstraction *abstraction = g_hash_table_lookup(translation->said, message);
    if (abstraction != NULL)
        return abstraction;
    abstraction = pool_allocate(translation->pool, sizeof *abstraction);
    *abstraction = (struct abstraction){translation->abstractions->len, origin->owner, text};
    g_ptr_array_add(translation->abstractions, abstraction);
    g_hash_table_insert(translation->said, message, abstraction);
    diagnostics_warning(translation->diagnostics, span.source != NULL ? span : origin->span, "%s", message);
    return abstraction;
}

void translation_refuse(struct translation *translation, const struct origin *origin, struct span span,
                        const char *text)
{
    struct diagnostic *error =
        translation_say(translation, SEVERITY_ERROR, span.source != NULL ? span : origin->span, "in %s: %s",
                        origin->owner, text);
    if (error != NULL && origin->selector != NULL)
        diagnostic_hint(error,
                        "say what this code does in the requirements file: model { replace %s with \"...\" }",
                        origin->selector);
}

void translation_note_time(struct translation *translation, bool has_unit, struct span span)
{
    bool *seen = has_unit ? &translation->has_units : &translation->has_bare_times;
    if (!*seen)
        *(has_unit ? &translation->with_unit : &translation->without_unit) = span;
    *seen = true;
}

bool translation_goes_on(struct translation *translation)
{
    return diagnostics_error_count(translation->diagnostics) == 0 &&
           (translation->budget == NULL || budget_is_open(translation->budget));
}

struct actor *behaviour_actor(const struct behaviour *behaviour, unsigned position)
{
    const struct uml_instance *instance = behaviour->instances->pdata[position];
    return behaviour->translation->actor_of[instance->index];
}

bool actors_may_share_thread(const struct actor *one, const struct actor *other)
{
    const struct translation *translation = one->behaviour->translation;
    if (translation->settings.single_scheduler || translation->settings.free_scheduler)
        return translation->settings.single_scheduler || one == other;
    return uml_may_share_thread(translation->model, one->instance, other->instance);
}

bool actors_may_run_apart(const struct actor *one, const struct actor *other)
{
    const struct translation *translation = one->behaviour->translation;
    if (translation->settings.single_scheduler || translation->settings.free_scheduler)
        return translation->settings.free_scheduler && one != other;
    return !uml_must_share_thread(translation->model, one->instance, other->instance);
}

/* One queue holds one order. In RTist no message goes ahead of it, so one for each thread would do. */
unsigned translation_halt_count(const struct translation *translation)
{
    bool is_one_thread = translation->model->runtime == UML_RUNTIME_RTIST;
    UML_EACH (const struct actor, actor, translation->actors)
        is_one_thread &= !actors_may_run_apart(actor, translation->actors->pdata[0]);
    return translation->settings.single_scheduler || is_one_thread ? 1 : translation->actors->len;
}
