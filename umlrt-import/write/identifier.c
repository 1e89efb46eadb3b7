#include <string.h>

#include "umlrt-import/write/write.h"

/* The language's own words, and those of the run-time's processes. */
static const char RESERVED[] =
    "and assert channel datatype else endmodule exports external false if include instance let module "
    "nametype not or "
    "print subtype then Timed Untimed transparent true within True False component subsystem inputs outputs "
    "labels "
    "tock tau tick timeout other I D WAIT STOP SKIP DIV CHAOS RUN BUFFER WEAK_BUFFER SIGNAL_BUFFER TSTOP "
    "TSKIP Int Bool Char Proc Event Events "
    "union inter diff Union Inter member card empty set seq Set Seq Map length null head tail concat elem "
    "error show extensions productions "
    "emptyMap mapDelete mapFromList mapLookup mapMember mapToList mapUpdate mapUpdateMultiple "
    "normal normalise sbisim wbisim dbisim diamond explicate chase prioritise timed_priority model_compress "
    "tau_loop_factor "
    "Clock Timekeeper Slot Number Latency wound headed wind_clock ring_clock late_clock stop_clock "
    "head_clock "
    "Fault Queue Timers Slots Turns Threads Registry Rest may_rest Program quot rem bit_and bit_or bit_xor "
    "power self "
    "event "
    "Instance";

static char *tidy(const char *text)
{
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    GString *name = g_string_new(NULL);
    for (const char *at = ascii; *at != '\0' && name->len < 72; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(name, *at);
        else if (name->len > 0 && name->str[name->len - 1] != '_')
            g_string_append_c(name, '_');
    if (name->len > 0 && name->str[name->len - 1] == '_')
        g_string_truncate(name, name->len - 1);
    if (!g_ascii_isalpha(name->str[0]))
        g_string_prepend(name, name->len == 0 ? "unnamed" : "n");
    return g_string_free(name, FALSE);
}

const char *identifier_local(struct writer *writer, GHashTable *scope, const char *text)
{
    char *stem = pool_keep(writer->pool, tidy(text)), *name = stem;
    unsigned *uses = g_hash_table_lookup(scope, stem);
    unsigned number = uses != NULL ? *uses : 1;
    while (g_hash_table_contains(scope, name) ||
           g_hash_table_contains(scope == writer->taken ? writer->locals : writer->taken, name))
        name = pool_format(writer->pool, "%s_%u", stem, ++number);
    if (uses != NULL)
        *uses = number;
    uses = UML_NEW(writer->pool, unsigned);
    *uses = 1;
    g_hash_table_insert(scope, name, uses);
    if (scope != writer->taken)
        g_hash_table_add(writer->locals, name);
    return name;
}

const char *identifier_new(struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return identifier_local(writer, writer->taken, text);
}

const char *identifier_for(struct writer *writer, const char *key, const char *text, bool *is_new)
{
    const char *name = g_hash_table_lookup(writer->identifiers, key);
    if (is_new != NULL)
        *is_new = name == NULL;
    if (name == NULL)
        g_hash_table_insert(writer->identifiers, pool_format(writer->pool, "%s", key),
                            (char *)(name = identifier_new(writer, "%s", text)));
    return name;
}

const char *comment_text(struct writer *writer, const char *text)
{
    char *copy = pool_format(writer->pool, "%s", text);
    for (char *at = copy; *at != '\0'; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return copy;
}

static void name_channel(struct writer *writer, struct channel *channel)
{
    static const char *const verbs[] = {
        [ROLE_SEND] = "send",       [ROLE_INVOKE] = "invoke",     [ROLE_REPLY] = "reply",
        [ROLE_DEFER] = "defer",     [ROLE_RECALL] = "recall",     [ROLE_INCARNATE] = "incarnate",
        [ROLE_QUIT] = "quit",       [ROLE_TAKE] = "take",         [ROLE_SERVE] = "serve",
        [ROLE_RETAKE] = "retake",   [ROLE_TIMEOUT] = "timeout",   [ROLE_START] = "start",
        [ROLE_ANSWER] = "answer",   [ROLE_SET] = "set",           [ROLE_CANCEL] = "cancel",
        [ROLE_BUSY] = "busy",       [ROLE_READY] = "ready",       [ROLE_DONE] = "done",
        [ROLE_HOLD] = "hold",       [ROLE_FREE] = "free",         [ROLE_STOP] = "stop",
        [ROLE_ENTER] = "enter",     [ROLE_EXIT] = "exit",         [ROLE_FIRE] = "fire",
        [ROLE_DROP] = "drop",       [ROLE_LOSE] = "lose",         [ROLE_CRASH] = "crash",
        [ROLE_CALL] = "call",       [ROLE_PUBLISH] = "values",    [ROLE_RANDOM] = "random",
        [ROLE_GUESS] = "guess",     [ROLE_OVERFLOW] = "overflow", [ROLE_FAULT] = "fault",
        [ROLE_REST] = "rest",       [ROLE_BIND] = "bind",         [ROLE_ORDER] = "order",
        [ROLE_HALT] = "halt",       [ROLE_HALTED] = "halted",     [ROLE_CLAIM] = "claim",
        [ROLE_RELEASE] = "release", [ROLE_PRESENT] = "present",   [ROLE_ABSENT] = "absent",
        [ROLE_HAZARD] = "hazard",   [ROLE_PICK] = "pick",         [ROLE_DESTROY] = "destroy",
        [ROLE_PERISH] = "perish",   [ROLE_CLEAR] = "clear",       [ROLE_LAPSE] = "lapse"};
    const char *subject =
        channel->role == ROLE_RANDOM || channel->role == ROLE_GUESS || channel->role == ROLE_HAZARD ? ""
        : channel->variable != NULL                                  ? channel->variable->name
        : channel->text != NULL                                      ? channel->text
        : channel->role == ROLE_SET || channel->role == ROLE_TIMEOUT ? channel->port->name
                                                                     : channel->subject;
    channel->identifier =
        identifier_new(writer, "%s %s %s", verbs[channel->role], channel->behaviour->name, subject);
    g_hash_table_insert(writer->channels, (char *)channel->identifier, channel);
}

void identifiers_assign(struct writer *writer)
{
    struct translation *translation = writer->translation;
    char **reserved = g_strsplit(RESERVED, " ", -1);
    for (char **word = reserved; *word != NULL; word++)
        g_hash_table_insert(writer->taken, pool_keep(writer->pool, *word), NULL);
    g_free(reserved);
    UML_EACH (struct actor, actor, translation->actors)
        actor->component = identifier_new(writer, "%s", actor->instance->path);
    UML_EACH (struct actor, actor, translation->actors) {
        if (actor->behaviour->instances->len > 1)
            actor->self = identifier_new(writer, "at %s", actor->component);
        if (translation->settings.single_scheduler)
            actor->queue = identifier_for(writer, "controller", "controller", NULL);
        else if (actor->queue != NULL)
            actor->queue = identifier_new(writer, "%s queue", actor->component);
    }
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        UML_EACH (struct channel, channel, behaviour->channels)
            if (channel->is_used)
                name_channel(writer, channel);
}
