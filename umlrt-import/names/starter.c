/* A first requirements file: the basic checks, and in comments every name that a formula can use. */
#include <string.h>

#include "umlrt-import/names/names.h"

enum { LINE_WIDTH = 100 };

static void write_list(struct writer *writer, GString *out, const char *title, const GPtrArray *items)
{
    size_t line = 0;
    for (unsigned i = 0; i < items->len; i++) {
        const char *item = comment_text(writer, items->pdata[i]);
        if (i == 0 || out->len - line + strlen(item) > LINE_WIDTH) {
            line = out->len;
            g_string_append_printf(out, "%s--   %-12s", i > 0 ? "\n" : "", i == 0 ? title : "");
        }
        g_string_append_printf(out, "  %s", item);
    }
    if (items->len > 0)
        g_string_append_c(out, '\n');
}

static GPtrArray *message_names(struct uml_pool *pool, const struct actor *actor, const char *path,
                                bool is_sending)
{
    GPtrArray *names = uml_pool_list(pool);
    UML_EACH (const struct channel, channel, actor->behaviour->channels) {
        if (!channel->is_used || channel->message == NULL || !role_passes_message(channel->role, is_sending))
            continue;
        GString *name = g_string_new(path);
        if (channel->port != NULL)
            g_string_append_printf(name, ".%s", words_quote(pool, channel->port->name));
        if (channel->port != NULL && channel_has_index(channel))
            g_string_append_printf(name, "[0..%u]", channel->port->count - 1);
        g_string_append_printf(name, "%c%s", is_sending ? '!' : '?',
                               words_quote(pool, channel->message->name));
        for (unsigned i = channel->payload_start; channel->role != ROLE_TIMEOUT && i < channel->fields->len;
             i++)
            g_string_append_printf(name, "%s%s%s", i == channel->payload_start ? "(" : ", ",
                                   ((const struct variable *)channel->fields->pdata[i])->name,
                                   i + 1 == channel->fields->len ? ")" : "");
        char *text = pool_finish(pool, name);
        if (!g_ptr_array_find_with_equal_func(names, text, g_str_equal, NULL))
            g_ptr_array_add(names, text);
    }
    return names;
}

static void write_actor(struct writer *writer, GString *out, const struct actor *actor)
{
    struct uml_pool *pool = writer->pool;
    const struct behaviour *behaviour = actor->behaviour;
    const char *path = words_quote_path(pool, actor->instance->path);
    GPtrArray *states = uml_pool_list(pool), *transitions = uml_pool_list(pool),
              *attributes = uml_pool_list(pool), *others = uml_pool_list(pool);
    g_ptr_array_add(others, pool_format(pool, "%s.dropped", path));
    UML_EACH (const struct channel, channel, behaviour->channels)
        if (channel->role == ROLE_ENTER)
            g_ptr_array_add(states, pool_format(pool, "%s@%s", path, channel->subject));
        else if (channel->role == ROLE_FIRE)
            g_ptr_array_add(transitions, pool_format(pool, "%s.%s", path, channel->subject));
        else if (channel->role == ROLE_CALL || channel->role == ROLE_CRASH)
            g_ptr_array_add(others, pool_format(pool, "%s.%s", path,
                                                channel->role == ROLE_CALL ? channel->subject : "crash"));
    UML_EACH (const struct variable, attribute, behaviour->attributes)
        if (attribute->type == NULL || attribute->type->kind < UML_TYPE_CLASS)
            g_ptr_array_add(attributes, pool_format(pool, "%s.%s", path, attribute->name));
    g_string_append_printf(out, "\n-- %s : %s\n", comment_text(writer, path),
                           comment_text(writer, behaviour->class->name));
    write_list(writer, out, "sends", message_names(pool, actor, path, true));
    write_list(writer, out, "takes", message_names(pool, actor, path, false));
    write_list(writer, out, "states", states);
    write_list(writer, out, "attributes", attributes);
    write_list(writer, out, "events", others);
    write_list(writer, out, "model block", transitions);
}

const char *names_starter_requirements(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    GString *out = g_string_new("system {\n"
                                "  require Live: deadlock free\n"
                                "  require Time: timelock free\n"
                                "}\n\n"
                                "-- The names that a formula can use are below. Inside `component NAME { ... "
                                "}` the instance may be left\n"
                                "-- out. An index or a condition on a payload is optional: hub.out[1]!go, "
                                "router.in?parcel(dest == 2).\n");
    g_string_append_printf(
        out, "-- A deadline reads: require Answered: AG (client.port!ask -> AF[0,%s] client.port?answer)\n",
        translation->has_units ? "2s" : "2");
    g_string_append(out, "-- A `model { ... }` block names transitions: takes NAME : LOW..HIGH, replace "
                         "NAME.effect with \"...\"\n");
    UML_EACH (const struct actor, actor, translation->actors)
        write_actor(writer, out, actor);
    return pool_finish(writer->pool, out);
}
