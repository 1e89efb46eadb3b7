/* The run-time's services (payload.c, message.c, recall.c, service.c, timer.c, frame.c, controller.c). */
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
/* `destroy`, `import`, `deport` and `incarnationAt`. */
struct operand *frame_method(struct builder *builder, const char *name, const GPtrArray *arguments);
/* `bindingNotification`. */
struct operand *port_switch_notification(struct builder *builder, const struct uml_port *port,
                                         const struct operand *wanted);
/* The most routes that an index of the port has, which may be NULL; and whether it or a peer has several. */
unsigned port_route_count(const struct builder *builder, const struct uml_port *port);
bool port_forks(const struct builder *builder, const struct uml_port *port);
/* The registry's answer about that index: for one route, or with -1 for any. */
void build_question(struct builder *builder, enum role answer, const struct uml_port *port,
                    struct term *index, int route);
/* `registerSAP` or `registerSPP`. */
void frame_register(struct builder *builder, const struct uml_port *port);
/* Whether some index of the port gets its peer only while the system runs. */
bool port_binds_late(const struct builder *builder, const struct uml_port *port);
/* Jumps to `absent` unless that index, which exists, has all that it awaits by now. */
void build_unless_present(struct builder *builder, const struct uml_port *port, struct term *index,
                          struct node *absent);
/* `port.isBoundAt(index)`. */
struct operand *port_is_bound_at(struct builder *builder, const struct uml_port *port, struct term *index);
/* The virtual functions that the run-time calls by itself: runs `logMsg`, and refuses most others. */
void hooks_run_before_message(struct builder *builder);
void hooks_check(struct builder *builder);
/* `context()->abort()` and `context()->exit()`. */
struct operand *controller_halt(struct builder *builder);
/* Ends the program here and now. */
struct operand *controller_quit(struct builder *builder);
/* In plain UML, sends the signal of that name, through the port or to the attribute `way` unless that is
 * NULL. False if there is no such signal. */
bool signal_raise(struct builder *builder, const char *way, const char *name, const GPtrArray *arguments);
int priority_of(struct builder *builder, const struct operand *operand);
struct operand *timer_start(struct builder *builder, const struct uml_port *port, const char *method,
                            const GPtrArray *arguments);
struct operand *timer_cancel(struct builder *builder, const struct operand *id);
/* `id.isValid()`, also for the id of a capsule. */
struct operand *timer_is_valid(struct builder *builder, const struct operand *id);
/* The id that a timer gets when it is stored in `target`. */
struct term *timer_adopt(struct builder *builder, const struct operand *timer, const struct operand *target);
void timers_finish(struct builder *builder);
#endif
