#include "umlrt-import/write/write.h"

static void check_size(struct writer *writer, const struct channel *channel)
{
    uint64_t events = 1;
    const struct variable *widest = NULL;
    UML_EACH (const struct variable, field, channel->fields) {
        if (!field->is_relevant)
            continue;
        events = MIN(events * MIN(values_size(&field->values), MOST_EVENTS + 1), MOST_EVENTS + 1);
        widest =
            widest == NULL || values_size(&field->values) > values_size(&widest->values) ? field : widest;
    }
    if (events <= MOST_EVENTS || widest == NULL)
        return;
    const char *what = channel->text != NULL                               ? channel->text
                       : channel->port != NULL && channel->message == NULL ? channel->port->name
                                                                           : channel->subject;
    struct diagnostic *error = translation_say(
        writer->translation, SEVERITY_ERROR,
        widest->span.source != NULL ? widest->span : channel->behaviour->class->span,
        "in '%s', '%s' has over %d combinations of values; '%s' alone runs from %" PRId64 " to %" PRId64,
        channel->behaviour->class->name, what, MOST_EVENTS, widest->name, values_low(&widest->values),
        values_high(&widest->values));
    if (error != NULL)
        diagnostic_hint(error,
                        "bound it, or the attribute that it comes from, in the requirements file: model { "
                        "range %s.NAME : LOW..HIGH }",
                        behaviour_selector(channel->behaviour));
}

static void write_channel(struct writer *writer, const struct channel *channel, const char *instances)
{
    g_autoptr(GString) type = g_string_new(instances);
    g_autoptr(GString) names = g_string_new(NULL);
    UML_EACH (const struct variable, field, channel->fields)
        if (field->is_relevant) {
            g_string_append_printf(type, "%s%s", type->len > 0 ? "." : "", domain_text(writer, field));
            g_string_append_printf(
                names, "%s%s", names->len > 0 ? ", " : "  -- ",
                comment_text(writer, channel->role == ROLE_GUESS || channel->role == ROLE_RANDOM
                                         ? channel->text
                                         : field->name));
        }
    g_string_append_printf(writer->out, "channel %s%s%s%s\n", channel->identifier, type->len > 0 ? " : " : "",
                           type->str, names->str);
    check_size(writer, channel);
}

static void write_behaviour(struct writer *writer, struct behaviour *behaviour)
{
    GString *out = writer->out;
    const char *instances = NULL;
    g_string_append_printf(out, "\n-- %s %s\n\n", behaviour->class->is_capsule ? "Capsule" : "State machine",
                           comment_text(writer, behaviour->name));
    if (behaviour->instances->len > 1) {
        instances = identifier_new(writer, "%s instance", behaviour->name);
        g_string_append_printf(out, "datatype %s =", instances);
        for (unsigned i = 0; i < behaviour->instances->len; i++)
            g_string_append_printf(out, "%s %s",
                                   i == 0       ? ""
                                   : i % 6 == 0 ? " |\n "
                                                : " |",
                                   behaviour_actor(behaviour, i)->self);
        g_string_append_c(out, '\n');
    }
    UML_EACH (const struct channel, channel, behaviour->channels)
        if (channel->is_used)
            write_channel(writer, channel, instances);
    g_string_truncate(writer->definitions, 0);
    write_processes(writer, behaviour);
    if (writer->definitions->len > 0)
        g_string_append_printf(out, "\n%s", writer->definitions->str);
}

static void write_heading(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const struct source *source = translation->model->sources->pdata[0];
    const char *tick = settings_time_text(translation, translation->tick);
    g_autofree char *file = g_filename_display_basename(source->path);
    g_string_append_printf(writer->out, "-- Imported by fcva from %s (%s). One tock is %s.\n",
                           comment_text(writer, file), translation->model->tool,
                           translation->has_units ? tick
                           : translation->tick == ONE_UNIT
                               ? "one unit of the model's time"
                               : pool_format(writer->pool, "%s units of the model's time", tick));
    UML_EACH (const struct directive, directive, translation->directives)
        g_string_append_printf(writer->out, "-- Assumed: %s\n", comment_text(writer, directive->text));
    UML_EACH (const struct abstraction, abstraction, translation->abstractions)
        g_string_append_printf(writer->out, "-- Abstracted in %s: %s\n",
                               comment_text(writer, abstraction->element),
                               comment_text(writer, abstraction->text));
}

struct writer *write_script(struct translation *translation, vocabulary_maker *make_vocabulary)
{
    struct uml_pool *pool = translation->pool;
    struct writer *writer = UML_NEW(pool, struct writer);
    g_autoptr(GString) definitions = g_string_new(NULL);
    *writer = (struct writer){
        .translation = translation,
        .make_vocabulary = make_vocabulary,
        .pool = pool,
        .out = g_string_new(NULL),
        .taken = pool_table(pool),
        .locals = pool_table(pool),
        .identifiers = pool_table(pool),
        .channels = pool_table(pool),
        .definitions = definitions,
        .bounds = uml_pool_list(pool),
        .stops = uml_pool_list(pool),
        /* A requirement may compute with payloads and attributes. */
        .helpers = translation->has_computed_atoms ? HELPER_QUOTIENT | HELPER_BITS | HELPER_SHIFT : 0};
    components_plan(writer);
    identifiers_assign(writer);
    write_heading(writer);
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        write_behaviour(writer, behaviour);
    write_components(writer);
    write_runtime(writer);
    writer->text = pool_finish(pool, writer->out);
    writer->out = writer->definitions = NULL;
    writer->is_finished = true;
    return translation_goes_on(translation) ? writer : NULL;
}
