/* What makes a system too large to search. The search tells which component grew most; what can grow within
 * that component is known from the translation. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/names/names.h"

enum { MANY_VALUES = 16, MANY_REPLICAS = 3 };

/* The largest of the things that can take many values, and what to do about it. */
struct suspect {
    uint64_t size;
    const char *text;
};

static void consider(struct suspect *largest, uint64_t size, const char *text)
{
    if (size >= MANY_VALUES && size > largest->size)
        *largest = (struct suspect){size, text};
}

static void consider_wait(struct writer *writer, struct suspect *largest, const struct actor *actor,
                          const char *what, const char *line, int64_t count, int64_t scale)
{
    struct translation *translation = writer->translation;
    int64_t ticks = duration_tocks(translation, term_integer(writer->pool, count), scale, true)->value;
    consider(largest, MAX(ticks, 0),
             pool_format(
                 writer->pool,
                 "%s of %s counts up to %" PRId64 " ticks of %s; a coarser --tick%s would shrink that", what,
                 actor->instance->path, ticks, settings_time_text(translation, translation->tick), line));
}

static void consider_resting(struct writer *writer, struct suspect *largest, const struct actor *actor,
                             const struct node *wait)
{
    UML_EACH (const struct variable, attribute, actor->behaviour->attributes)
        if (wait->live != NULL && bits_has(wait->live, attribute->position) &&
            values_size(&attribute->values) > largest->size)
            consider(largest, values_size(&attribute->values),
                     pool_format(writer->pool,
                                 "the variable %s.%s has up to %" PRIu64
                                 " values; model { range %s.%s : LOW..HIGH } would shrink that",
                                 actor->instance->path, attribute->name,
                                 (uint64_t)values_size(&attribute->values),
                                 behaviour_selector(actor->behaviour), attribute->name));
    UML_EACH (const struct arm, arm, wait->arms)
        if (arm->marker != NULL && arm->duration->kind == TERM_CONSTANT)
            consider_wait(writer, largest, actor, "a time event", "", arm->duration->value, arm->scale);
}

static void consider_capsule(struct writer *writer, struct suspect *largest, const struct actor *actor)
{
    UML_EACH (const struct node, node, actor->behaviour->nodes)
        if (node->kind == NODE_WAIT)
            consider_resting(writer, largest, actor, node);
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_SET)
            consider_wait(
                writer, largest, actor, pool_format(writer->pool, "the timer '%s'", channel->port->name),
                pool_format(writer->pool, ", or model { timer %s.%s : DURATION },",
                            behaviour_selector(actor->behaviour),
                            words_quote(writer->pool, channel->port->name)),
                values_high(&((const struct variable *)channel->fields->pdata[0])->values), channel->scale);
}

static void consider_payloads(struct writer *writer, struct suspect *largest, const struct actor *actor)
{
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        UML_EACH (const struct variable, field, channel->fields)
            if (channel->is_used && channel->role == ROLE_TAKE && field->is_relevant &&
                field->position >= channel->payload_start)
                consider(largest, values_size(&field->values),
                         pool_format(writer->pool,
                                     "the parameter '%s' of %s has %" PRIu64
                                     " values; model { range %s.%s.%s : LOW..HIGH } would shrink that",
                                     field->name, channel->subject, (uint64_t)values_size(&field->values),
                                     behaviour_selector(actor->behaviour), channel->subject, field->name));
}

static void append_replicas(struct writer *writer, GString *text)
{
    const struct uml_instance *most = NULL;
    UML_EACH (const struct uml_instance, instance, writer->translation->system->instances)
        if (instance->part != NULL && instance->part->count >= MANY_REPLICAS &&
            (most == NULL || instance->part->count > most->part->count))
            most = instance;
    if (most != NULL)
        g_string_append_printf(
            text, " The part '%s' has %u replicas; model { replicate %s.%s : 2 } would shrink that.",
            most->part->name, most->part->count, words_quote(writer->pool, most->container->class->name),
            words_quote(writer->pool, most->part->name));
}

char *names_describe_growth(struct writer *writer, const char *component, const char *states)
{
    const struct translation *translation = writer->translation;
    bool has_scheduler =
        translation->model->runtime != UML_RUNTIME_PLAIN && !translation->settings.single_scheduler;
    const struct actor *blamed = NULL;
    UML_EACH (const struct actor, actor, translation->actors)
        if (component != NULL &&
            (g_strcmp0(actor->component, component) == 0 || g_strcmp0(actor->queue, component) == 0))
            blamed = actor;
    bool is_queue = blamed != NULL && g_strcmp0(blamed->queue, component) == 0;
    bool is_of_all = blamed == NULL || (is_queue && translation->settings.single_scheduler);
    struct suspect largest = {0};
    UML_EACH (const struct actor, actor, translation->actors) {
        if ((is_of_all || actor == blamed) && !is_queue)
            consider_capsule(writer, &largest, actor);
        if (is_of_all || actor == blamed)
            consider_payloads(writer, &largest, actor);
    }
    GString *text = g_string_new(NULL);
    if (blamed == NULL)
        g_string_printf(text, "No capsule or queue stands out, but the states of all %u instances multiply",
                        translation->actors->len);
    else
        g_string_printf(text, "What grew most is %s%s, to %s", is_queue ? "the queue of " : "",
                        is_of_all ? "the controller" : blamed->instance->path, states);
    g_string_append_printf(text, "%s%s.", largest.text != NULL ? ": " : "",
                           largest.text != NULL ? largest.text : "");
    append_replicas(writer, text);
    if (is_queue && !is_of_all)
        g_string_append(
            text, " Each order of its messages is a state; a smaller --queue or a `takes` line for their "
                  "senders would shrink that.");
    if (has_scheduler && (is_queue || blamed == NULL))
        g_string_append(text, " --scheduler single runs the steps in one order.");
    if (blamed == NULL)
        g_string_append(text, " --only checks one component alone.");
    return g_string_free(text, FALSE);
}
