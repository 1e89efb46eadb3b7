/* Objects: how they are built, what they inherit, and how their operations run. */
#ifndef UMLRT_IMPORT_LOWER_OBJECT_H
#define UMLRT_IMPORT_LOWER_OBJECT_H
#include "umlrt-import/lower/outside.h"

/* Gives it the values that the model declares, and otherwise zero (construct.c). */
void object_initialise(struct builder *builder, const struct operand *object, const GPtrArray *arguments);

/* What any of the class's constructors may do with its arguments. */
struct passing object_constructor_passing(struct builder *builder, const struct uml_class *class);

/* Inheritance (inheritance.c). */
/* The class that the type is, or points or refers to; or NULL. */
const struct uml_class *class_behind(struct builder *builder, const struct uml_type *type);
/* A copy of the operand. Nothing changes unless `class` is the object's or a base of it. */
struct operand *object_seen_as(struct builder *builder, const struct operand *object,
                               const struct uml_class *class);
/* The one of those that it overrides which `class` has; else, or if `class` is NULL, itself. */
const struct uml_operation *operation_within(const struct uml_operation *operation,
                                             const struct uml_class *class);
/* What runs when this operation of the object's class is called by its bare name. If the model does not say
 * that it is virtual, `unless_virtual` gets the one that runs if it is not; and else the same. */
const struct uml_operation *operation_dispatch(struct builder *builder, const struct operand *object,
                                               const struct uml_operation *operation,
                                               const struct uml_operation **unless_virtual);

/* Static members and prefaces (scope.c). */
/* The `self` of code that runs without an object. `class` is NULL for a function. */
struct operand *scope_self(struct builder *builder, const struct uml_class *class);
/* The class whose code runs with that `self`, or NULL. */
const struct uml_class *scope_class(const struct operand *self);
/* The class in `Class::member`, or NULL. */
const struct uml_class *scope_named(struct builder *builder, const char *name);
/* NULL if there is none. Only a constant's value is known. */
struct operand *scope_attribute(struct builder *builder, const struct uml_class *class, const char *name);
/* It knows the macros that the code of `self` sees. */
struct action_parser *scope_parser(struct builder *builder, const struct operand *self);
/* Whether the preface of a class other than the behaviour's has the name. */
bool scope_declares(struct builder *builder, const struct operand *self, const char *name);
/* What the prefaces that have been read so far say of the name. */
struct action_traits scope_traits(struct builder *builder, const char *name);
/* Of char: the names in the bodies that they give to functions of that name. Free with g_ptr_array_unref. */
GPtrArray *scope_mentions(struct builder *builder, const char *name);
/* What a type that the model knows only by name stands for, if they say; else itself. */
const struct uml_type *scope_type(struct builder *builder, const struct uml_type *type);
/* Stands for every attribute of that name that code outside its own instance can reach: changing it makes
 * them unknown. NULL if there is none. */
struct operand *scope_stand_in(struct builder *builder, const char *name);
/* As uml_type_is_reference, but also through a `typedef`. `type` may be NULL. */
bool scope_is_reference(struct builder *builder, const struct uml_type *type);

/* Objects and operations (object.c). */
/* NULL unless it is a record of a class. */
const struct uml_class *object_class(const struct operand *object);
bool object_is_capsule(const struct builder *builder, const struct operand *object);
/* The one with the fewest parameters that can take that many arguments, or NULL. */
const struct uml_operation *class_operation(const struct uml_class *class, const char *name,
                                            unsigned argument_count);
/* Whether it has another of that name with as many parameters. */
bool class_overloads(const struct uml_class *class, const struct uml_operation *operation);
/* Whether a const reference of that type is bound to the operand itself, and not to a converted copy. */
bool binds_directly(struct builder *builder, const struct uml_type *type, const struct operand *operand);
void object_declare_self(struct builder *builder);
/* NULL if the class has no such operation. The name may be `Base::operation`. */
struct operand *object_call(struct builder *builder, struct operand *object, const char *name,
                            const GPtrArray *arguments);
bool object_has_operation(const struct operand *object, const char *name);
/* `object symbol argument`, by the class's own operator or else as outside code. `argument` may be NULL.
 * NULL unless the object is a record. */
struct operand *object_operator(struct builder *builder, struct operand *object, const char *symbol,
                                const struct operand *argument);
/* Whether copying or converting one runs code of the model, which we do not follow (implicit.c). */
bool class_runs_implicit_code(struct builder *builder, const struct uml_class *class);
/* A new object's destructor, and the other operations that run without being named, are not followed. */
void object_note_implicit(struct builder *builder, const struct uml_class *class);
bool object_is_running(const struct builder *builder, const struct uml_operation *operation);
/* Of struct operand: the parameters, given those arguments. */
GPtrArray *object_pass(struct builder *builder, struct operand *object, const struct uml_operation *operation,
                       const GPtrArray *arguments);
/* Runs the body, which must exist. */
struct operand *object_enter(struct builder *builder, struct operand *object,
                             const struct uml_operation *operation, GPtrArray *parameters);
#endif
