/* What a controller does besides passing messages. It calls some of a capsule's virtual functions, and it
 * ends the program: at once, or by a command that it takes between steps. */
#include <string.h>

#include "umlrt-import/lower/service.h"

static bool has_code(const struct uml_operation *operation)
{
    return operation->body != NULL && operation->body->text[strspn(operation->body->text, " \t\r\n")] != '\0';
}

static struct origin *origin_of(struct builder *builder, const struct uml_operation *operation)
{
    return builder_origin(builder, operation->body->owner, operation->name, operation->span, NULL);
}

/* Papyrus-RT always calls it. Whether RTist does depends on how its library was built. */
void hooks_run_before_message(struct builder *builder)
{
    enum uml_runtime runtime = builder->translation->model->runtime;
    UML_EACH (const struct uml_operation, operation, builder->behaviour->class->operations) {
        if (runtime == UML_RUNTIME_PLAIN || strcmp(operation->name, "logMsg") != 0 ||
            operation->parameters->len > 0 || !has_code(operation))
            continue;
        struct action_code *call = UML_NEW(builder->pool, struct action_code);
        *call = (struct action_code){
            .text = "logMsg();", .language = "C++", .owner = operation->body->owner, .span = operation->span};
        struct node *end =
            build_if(builder, runtime == UML_RUNTIME_PAPYRUS_RT
                                  ? term_boolean(builder->pool, true)
                                  : term_unknown(builder->pool, SORT_BOOLEAN, "whether logMsg is called"));
        lower_action(builder, &(struct piece){.code = call,
                                              .origin = origin_of(builder, operation),
                                              .receptions = builder->receptions});
        build_at(builder, end);
    }
}

void hooks_check(struct builder *builder)
{
    const char *hooks = builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT ? "bindPort unbindPort"
                        : builder->behaviour->is_optional
                            ? "enterStateV exitStateV rtsBehavior messageReceivedBeforeInitialized"
                            : "enterStateV exitStateV rtsBehavior";
    UML_EACH (const struct uml_operation, operation, builder->behaviour->class->operations) {
        if (is_among(operation->name, hooks) && has_code(operation))
            translation_refuse(builder->translation, origin_of(builder, operation), operation->span,
                               "the run-time calls this operation by itself, which has no translation");
    }
}

struct operand *controller_quit(struct builder *builder)
{
    build_signal(builder, ROLE_QUIT);
    build_node(builder, NODE_WAIT);
    return operand_opaque(builder, "exit");
}

/* RTist's abort ends one controller, and the program only if that is the main one. */
static bool may_spare(const struct builder *builder, const struct actor *other)
{
    UML_EACH (const struct uml_instance, instance, builder->behaviour->instances)
        if (builder->translation->model->runtime == UML_RUNTIME_RTIST && instance->moved_with != NULL &&
            instance->moved_with != other->instance->moved_with)
            return true;
    return false;
}

/* Papyrus-RT queues the command like a message. RTist looks for it before any message. */
struct operand *controller_halt(struct builder *builder)
{
    const struct translation *translation = builder->translation;
    unsigned count = translation_halt_count(translation);
    bool is_new;
    struct channel *order = behaviour_channel(builder->behaviour, ROLE_ORDER, "", &is_new);
    order->priority = translation->model->runtime == UML_RUNTIME_PAPYRUS_RT ? PRIORITY_NORMAL : 0;
    if (is_new && count > 1) {
        channel_add_field(order, "index", SORT_INTEGER, NULL)->values = values_between(0, count - 1);
        order->payload_start = 1;
    }
    build_event(builder, behaviour_channel(builder->behaviour, ROLE_QUIT, "soon", NULL));
    for (unsigned i = 0; i < count; i++) {
        struct node *end = build_label(builder, NULL);
        if (count > 1 && may_spare(builder, translation->actors->pdata[i])) {
            struct node *pick = build_node(builder, NODE_PICK), *ordering = build_label(builder, NULL);
            node_add_arm(builder->behaviour, pick, ordering);
            node_add_arm(builder->behaviour, pick, builder->at);
            build_event(builder, behaviour_channel(builder->behaviour, ROLE_LOSE,
                                                   "the order to halt, since the thread is another", NULL));
            build_jump(builder, end);
            builder->at = ordering;
        }
        build_event(builder, order)->given[0] = count > 1 ? term_integer(builder->pool, i) : NULL;
        build_at(builder, end);
    }
    return operand_opaque(builder, "abort");
}
