/* From an event of the script back to the modeller's words. */
#include <string.h>

#include "umlrt-import/names/names.h"

struct occurrence {
    const struct translation *translation;
    const struct actor *actor;
    const struct channel *channel;
    const int64_t *values; /* by position */
    unsigned index;
};

static void append_real(GString *text, const struct variable *field, int64_t region)
{
    char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
    const GArray *points = field->points;
    bool has_high = region >= 0 && region / 2 < points->len,
         has_low = region >= 2 && region / 2 <= points->len;
    if (has_high)
        g_ascii_formatd(high, sizeof high, "%g", g_array_index(points, double, region / 2));
    if (has_low)
        g_ascii_formatd(low, sizeof low, "%g", g_array_index(points, double, region / 2 - 1));
    if (region == NAN_REGION)
        g_string_append(text, "= NaN");
    else if (has_high && region % 2 == 1)
        g_string_append_printf(text, "= %s", high);
    else if (has_high && has_low)
        g_string_append_printf(text, "between %s and %s", low, high);
    else if (has_high || has_low)
        g_string_append_printf(text, has_high ? "< %s" : "> %s", has_high ? high : low);
    else
        g_string_append(text, "= any");
}

static void append_value(const struct occurrence *occurrence, GString *text, const char *name,
                         const struct variable *field)
{
    int64_t value = occurrence->values[field->position];
    const GPtrArray *strings = occurrence->translation->strings;
    g_string_append_printf(text, "%s ", name);
    if (field->type != NULL && field->type->kind == UML_TYPE_ENUMERATION)
        UML_EACH (const struct uml_literal, literal, field->type->literals)
            if (literal->value == value) {
                g_string_append_printf(text, "= %s", literal->name);
                return;
            }
    if (field->sort == SORT_REAL)
        append_real(text, field, value);
    else if (field->sort == SORT_BOOLEAN)
        g_string_append(text, value != 0 ? "= true" : "= false");
    else if (field->sort == SORT_INTEGER)
        g_string_append_printf(text, "= %" PRId64, value);
    else if (value >= 0 && value < strings->len)
        g_string_append_printf(text, "= \"%s\"", (const char *)strings->pdata[value]);
    else
        g_string_append(text, "= another string");
}

static void append_payload(const struct occurrence *occurrence, GString *text)
{
    bool is_first = true;
    UML_EACH (const struct variable, field, occurrence->channel->fields)
        if (field->is_relevant && field->position >= occurrence->channel->payload_start) {
            g_string_append(text, is_first ? "(" : ", ");
            append_value(occurrence, text, field->name, field);
            is_first = false;
        }
    if (!is_first)
        g_string_append_c(text, ')');
}

static void append_message(const struct occurrence *occurrence, GString *text, char direction)
{
    const struct channel *channel = occurrence->channel;
    if (channel->port != NULL)
        g_string_append_printf(text, ".%s", channel->port->name);
    if (channel->port != NULL && channel_has_index(channel))
        g_string_append_printf(text, "[%u]", occurrence->index);
    g_string_append_printf(text, "%c%s", direction,
                           channel->message != NULL ? channel->message->name : "(no reply)");
    append_payload(occurrence, text);
}

static void append_timer(const struct occurrence *occurrence, GString *text)
{
    const struct channel *channel = occurrence->channel;
    const struct variable *delay = channel->fields->pdata[0];
    int64_t count = delay->is_relevant ? occurrence->values[0] : values_low(&delay->values);
    g_autofree char *time = settings_time_string(occurrence->translation, count * channel->scale);
    g_string_append_printf(text, ".%s.%s(%s)", channel->port->name,
                           channel->is_periodic ? "informEvery" : "informIn",
                           channel->has_any_delay ? "any time" : time);
}

static void append_fault(const struct occurrence *occurrence, GString *text)
{
    const struct channel *channel = occurrence->channel;
    const struct settings *settings = &occurrence->translation->settings;
    if (channel->role != ROLE_OVERFLOW)
        g_string_append_printf(text, ": %s%s", channel->subject,
                               channel->variable != NULL && channel->variable->is_limited &&
                                       channel->variable->maximum <= INT32_MAX
                                   ? " (inferred; a `range` line sets another)"
                                   : "");
    else if (strcmp(channel->subject, "timers") == 0)
        g_string_append_printf(text, ": more than %u timers or timeouts on one port (see --timers)",
                               settings->timers);
    else if (settings->single_scheduler)
        g_string_assign(text, "the controller's queue overflows (see --queue)");
    else
        g_string_append(text, ": its queue overflows (see --queue and --scheduler)");
}

static const struct {
    const char *kind, *words;
    bool is_quiet;
} ROLES[] = {[ROLE_SEND] = {"send", NULL, false},
             [ROLE_INVOKE] = {"send", NULL, false},
             [ROLE_REPLY] = {"send", NULL, false},
             [ROLE_DEFER] = {"defer", " defers ", false},
             [ROLE_RECALL] = {"recall", " recalls ", false},
             [ROLE_BIND] = {"schedule", " sends rtBound for ", true},
             [ROLE_ORDER] = {"schedule", " queues the order to halt", true},
             [ROLE_INCARNATE] = {"incarnate", " incarnates ", false},
             [ROLE_DESTROY] = {"schedule", " destroys ", true},
             [ROLE_PERISH] = {"schedule", " is being destroyed", true},
             [ROLE_CLEAR] = {"schedule", " is destroyed", false},
             [ROLE_QUIT] = {"quit", ".exit", false},
             [ROLE_TAKE] = {"take", NULL, false},
             [ROLE_SERVE] = {"take", NULL, false},
             [ROLE_RETAKE] = {"take", NULL, false},
             [ROLE_TIMEOUT] = {"timeout", ": ", false},
             [ROLE_START] = {"start", " starts", true},
             [ROLE_HALT] = {"schedule", " takes the order to halt", true},
             [ROLE_ANSWER] = {"take", NULL, false},
             [ROLE_SET] = {"timer", NULL, false},
             [ROLE_CANCEL] = {"timer", " cancels a timer", false},
             [ROLE_LAPSE] = {"schedule", " has a timer that is over", true},
             [ROLE_BUSY] = {"schedule", " is busy", true},
             [ROLE_READY] = {"schedule", " goes on", true},
             [ROLE_DONE] = {"schedule", " ends its step", true},
             [ROLE_HOLD] = {"schedule", " may have to wait for its thread", true},
             [ROLE_FREE] = {"schedule", " may run", true},
             [ROLE_HALTED] = {"schedule", " halts", false},
             [ROLE_CLAIM] = {"schedule", " registers ", true},
             [ROLE_RELEASE] = {"schedule", " has registered", true},
             [ROLE_PRESENT] = {"schedule", " finds its peers there", true},
             [ROLE_ABSENT] = {"schedule", " finds no peer yet on ", true},
             [ROLE_STOP] = {"schedule", " stops ", true},
             [ROLE_ENTER] = {"enter", "@", false},
             [ROLE_EXIT] = {"exit", " leaves ", true},
             [ROLE_FIRE] = {"transition", " fires ", true},
             [ROLE_PICK] = {"schedule", " ", false},
             [ROLE_DROP] = {"dropped", ".dropped", false},
             [ROLE_LOSE] = {"lost", " loses ", false},
             [ROLE_CRASH] = {"crash", ".crash", false},
             [ROLE_CALL] = {"call", ".", false},
             [ROLE_PUBLISH] = {"assign", " now has ", false},
             [ROLE_REST] = {"rest", " rests", true},
             [ROLE_RANDOM] = {"random", ": ", false},
             [ROLE_GUESS] = {"abstraction", ": suppose ", false},
             [ROLE_OVERFLOW] = {"overflow", NULL, false},
             [ROLE_HAZARD] = {"range", NULL, false},
             [ROLE_FAULT] = {"range", NULL, false}};

static void append_name(const struct occurrence *occurrence, GString *text)
{
    const struct channel *channel = occurrence->channel;
    enum role role = channel->role;
    if (role == ROLE_SET) {
        append_timer(occurrence, text);
    } else if (role >= ROLE_OVERFLOW) {
        append_fault(occurrence, text);
    } else if (ROLES[role].words == NULL ||
               (channel->message != NULL && (role == ROLE_TIMEOUT || role == ROLE_LOSE))) {
        append_message(occurrence, text, role_passes_message(role, true) ? '!' : '?');
    } else if (role == ROLE_RANDOM || role == ROLE_GUESS) {
        g_string_append(text, ROLES[role].words);
        append_value(occurrence, text, channel->text, channel->fields->pdata[0]);
    } else if (role == ROLE_CANCEL && *channel->subject != '\0') {
        g_string_append(text, " asks whether a timer runs");
    } else {
        /* Words that end in neither a blank nor a sign, as " halts" does, are complete. */
        const char *words = ROLES[role].words;
        g_string_append_printf(text, "%s%s", words,
                               g_ascii_isalpha(words[strlen(words) - 1]) ? ""
                               : channel->text != NULL                   ? channel->text
                                                                         : channel->subject);
        if (role == ROLE_CALL || role == ROLE_PUBLISH)
            append_payload(occurrence, text);
    }
}

static void add_particulars(const struct occurrence *occurrence, json_t *about)
{
    const struct channel *channel = occurrence->channel;
    if (channel->role == ROLE_BUSY)
        json_object_set_new(about, "holds_up", json_true());
    if (channel->role == ROLE_OVERFLOW)
        json_object_set_new(about, "bound", json_string(channel->subject));
    if (channel->role == ROLE_HAZARD ||
        (channel->role == ROLE_OVERFLOW && occurrence->translation->settings.single_scheduler))
        json_object_set_new(about, "of_all", json_true());
    if (channel->role == ROLE_ENTER) {
        /* The translation's own pool is not for other threads. */
        struct uml_pool *pool = uml_pool_new();
        json_object_set_new(about, "atom",
                            json_sprintf("%s@%s", words_quote_path(pool, occurrence->actor->instance->path),
                                         channel->subject));
        uml_pool_free(pool);
    }
}

static json_t *describe(const struct occurrence *occurrence)
{
    const struct channel *channel = occurrence->channel;
    const char *kind = ROLES[channel->role].kind;
    const struct actor *peer = NULL;
    UML_EACH (const struct link, link, occurrence->actor->outward)
        if (link->from.channel == channel && link->from.index == occurrence->index &&
            channel->role <= ROLE_REPLY) {
            peer = link->to.actor;
            kind = link->kind == LINK_LOST ? "lost" : kind;
        }
    g_autoptr(GString) name = g_string_new(occurrence->actor->instance->path);
    append_name(occurrence, name);
    bool is_quiet = ROLES[channel->role].is_quiet && channel->abstraction == NULL;
    json_t *about = json_pack(
        "{ss ss ss ss* ss* ss*}", "name", name->str, "kind", kind, "instance",
        occurrence->actor->instance->path, "peer", peer != NULL ? peer->instance->path : NULL, "message",
        channel->message != NULL ? channel->message->name : NULL, "element", channel->element);
    if (channel->abstraction != NULL)
        json_object_set_new(about, "abstraction", json_integer(channel->abstraction->index));
    if (is_quiet)
        json_object_set_new(about, "quiet", json_true());
    add_particulars(occurrence, about);
    return about;
}

json_t *names_describe_event(const struct writer *writer, const char *event)
{
    g_auto(GStrv) parts = g_strsplit(event, ".", -1);
    char **part = parts;
    const struct channel *channel = *part != NULL ? g_hash_table_lookup(writer->channels, *part++) : NULL;
    if (channel == NULL)
        return parts[0] != NULL && g_str_has_suffix(parts[0], "_clock")
                   ? json_pack("{ss ss sb}", "name", "the run-time keeps time", "kind", "schedule", "quiet",
                               true)
                   : NULL;
    const struct behaviour *behaviour = channel->behaviour;
    g_autofree int64_t *values = g_new0(int64_t, channel->fields->len + 1);
    struct occurrence occurrence = {writer->translation, behaviour_actor(behaviour, 0), channel, values, 0};
    for (unsigned i = 0; behaviour->instances->len > 1 && i < behaviour->instances->len; i++)
        if (g_strcmp0(behaviour_actor(behaviour, i)->self, *part) == 0)
            occurrence.actor = behaviour_actor(behaviour, i);
    part += behaviour->instances->len > 1 && *part != NULL;
    UML_EACH (const struct variable, field, channel->fields)
        if (field->is_relevant && *part != NULL) {
            values[field->position] = g_ascii_strcasecmp(*part, "true") == 0
                                          ? 1
                                          : g_ascii_strtoll(*part + (**part == '('), NULL, 10);
            part++;
        }
    occurrence.index = channel_has_index(channel) ? values[0] : 0;
    return describe(&occurrence);
}
