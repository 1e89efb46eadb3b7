/* What frame.c, which brings capsules into being, shares with vacate.c, which destroys and moves them. */
#ifndef UMLRT_IMPORT_LOWER_FRAME_H
#define UMLRT_IMPORT_LOWER_FRAME_H
#include "umlrt-import/lower/service.h"

/* The instances of a behaviour share its code. `creator` is the first of them, and speaks for all. */
struct birth {
    struct builder *builder;
    const struct uml_instance *creator;
};

struct birth birth_of(struct builder *builder);
/* How many replicas of the child's part exist, if that says which; else 1 more than the variant that does. */
struct variable *census_of(struct builder *builder, const struct uml_instance *child);
struct term *child_exists(struct builder *builder, const struct uml_instance *child);
struct term *child_id(struct builder *builder, const struct uml_instance *child);
/* The instance and the fixed parts within it. Free with g_ptr_array_unref. */
GPtrArray *born_together(const struct translation *translation, const struct uml_instance *root);
/* An event that speaks of the creator, or of an instance within it. */
struct channel *birth_announce(const struct birth *birth, enum role role, const struct uml_instance *instance,
                               const char *what);
/* Sends rtBound, or rtUnbound, for each wired port of those instances. */
void birth_tell_ports(const struct birth *birth, const GPtrArray *born, bool is_ending);
/* If a message has brought an id in `holder`, that may be of an earlier capsule in the same place. */
void frame_receive_id(struct builder *builder, struct variable *holder);
/* NULL unless the operation is `==` or `!=`, and an operand is the id of a capsule. */
struct operand *frame_compare_ids(struct builder *builder, enum action_operator operation,
                                  const struct operand *left, const struct operand *right);
#endif
