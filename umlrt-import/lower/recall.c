/* Recalling and purging deferred messages. */
#include <string.h>

#include "umlrt-import/lower/service.h"

static unsigned count_incoming(const struct uml_port *port)
{
    unsigned count = 0;
    UML_EACH (const struct uml_message, message, port->protocol->messages)
        count += uml_port_receives(port, message);
    return count;
}

/* `index` is negative for every index. */
static void recall(struct builder *builder, const struct channel *like, int index)
{
    const char *subject =
        pool_format(builder->pool, "%s%s%s%s %s%s", like->port->name,
                    index >= 0 ? pool_format(builder->pool, "[%d]", index) : "",
                    like->message != NULL ? "." : "", like->message != NULL ? like->message->name : "",
                    like->purges      ? "purge"
                    : like->takes_all ? "all"
                                      : "one",
                    like->goes_first ? " first" : "");
    struct channel *channel = behaviour_channel(builder->behaviour, ROLE_RECALL, subject, NULL);
    channel->port = like->port;
    channel->message = like->message;
    channel->purges = like->purges;
    channel->takes_all = like->takes_all;
    channel->goes_first = like->goes_first;
    channel->has_one_index = index >= 0;
    channel->bound_index = MAX(index, 0);
    build_event(builder, channel);
}

/* Papyrus-RT looks at a message's name only in purgeAt. */
static void follow_papyrus_rt(struct builder *builder, struct channel *like, const char *method)
{
    if (like->message != NULL && strcmp(method, "purgeAt") != 0) {
        if (count_incoming(like->port) > 1)
            build_note(builder, NOTE_WARNING,
                       pool_format(builder->pool,
                                   "in Papyrus-RT, %s.%s().%s() acts on the port's messages of every name",
                                   like->port->name, like->message->name, method));
        like->message = NULL;
    }
    if (like->takes_all && like->goes_first)
        build_note(builder, NOTE_WARNING,
                   "Papyrus-RT reverses the messages that are recalled to the front together");
}

struct operand *lower_recall(struct builder *builder, const struct uml_port *port, const char *message,
                             const char *method, const GPtrArray *arguments)
{
    if (!is_among(method,
                  "recall recallAll recallFront recallAllFront purge purgeAll recallAt recallAllAt purgeAt"))
        return NULL;
    unsigned at = g_str_has_suffix(method, "At");
    bool purges = g_str_has_prefix(method, "purge");
    const struct term *front = arguments->len > at ? operand_value(builder, arguments->pdata[at]) : NULL;
    struct channel like = {.port = port,
                           .message = message != NULL ? uml_port_incoming(port, message) : NULL,
                           .purges = purges,
                           .takes_all = purges || strstr(method, "All") != NULL,
                           .goes_first =
                               g_str_has_suffix(method, "Front") || (front != NULL && front->value != 0)};
    if (arguments->len < at || arguments->len > at + !purges ||
        (front != NULL && front->kind != TERM_CONSTANT) || (message != NULL && like.message == NULL))
        return NULL;
    if (builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT)
        follow_papyrus_rt(builder, &like, method);
    /* Papyrus-RT's recallAt takes every match at once unless the oldest message is one. */
    if (strcmp(method, "recallAt") == 0 && port->count > 1 &&
        builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT)
        return NULL;
    if (at == 0) {
        recall(builder, &like, -1);
    } else {
        struct term *index = build_snapshot(
            builder, "index",
            term_convert(builder->pool, operand_value(builder, arguments->pdata[0]), SORT_INTEGER));
        for (int k = -1; k < (int)port->count; k++) {
            /* On a port, but not on a signal, -1 stands for every index. */
            struct node *next = build_if(builder, k < 0 && message != NULL
                                                      ? term_boolean(builder->pool, false)
                                                      : term_with(builder->pool, index, ACTION_EQUAL, k));
            recall(builder, &like, k);
            build_at(builder, next);
        }
    }
    return operand_opaque(builder, pool_format(builder->pool, "the result of %s.%s()", port->name, method));
}

void reception_recall_all(struct builder *builder)
{
    struct channel *channel = behaviour_channel(builder->behaviour, ROLE_RECALL, "all", NULL);
    channel->takes_all = channel->goes_first = true;
    build_event(builder, channel);
}
