/* The run-time's services (payload.c, message.c, service.c, frame.c). */
#ifndef UMLRT_IMPORT_LOWER_SERVICE_H
#define UMLRT_IMPORT_LOWER_SERVICE_H
#include "umlrt-import/lower/operand.h"

struct operand *payload_named(struct builder *builder, const char *name);
/* `wanted` is the type that a cast gives it, or NULL. */
struct operand *payload_data(struct builder *builder, const struct uml_type *wanted);
struct operand *payload_at(struct builder *builder, int64_t position);
/* Of struct variable: what holds the payload while its message is handled. */
GPtrArray *payload_variables(struct builder *builder, const struct uml_message *message,
                             const struct uml_port *port);
/* These yield NULL for a method that they do not know. */
struct operand *signal_method(struct builder *builder, const struct operand *signal, const char *name,
                              const GPtrArray *arguments);
struct operand *message_method(struct builder *builder, const char *name, const GPtrArray *arguments);
struct operand *port_method(struct builder *builder, const struct operand *port, const char *name,
                            const GPtrArray *arguments);
struct operand *lower_recall(struct builder *builder, const struct uml_port *port, const char *message,
                             const char *method, const GPtrArray *arguments);
struct operand *frame_incarnate(struct builder *builder, const GPtrArray *arguments);
/* In plain UML, sends the signal of that name. False if there is none. */
bool signal_raise(struct builder *builder, const char *name, const GPtrArray *arguments);
int priority_of(struct builder *builder, const struct operand *operand);
/* The id that a timer gets when it is stored in `target`. */
struct term *timer_adopt(struct builder *builder, const struct operand *timer, const struct operand *target);
void timers_finish(struct builder *builder);
#endif
