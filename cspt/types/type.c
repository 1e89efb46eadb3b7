#include "cspt/types/type.h"

#include "cspt/base/thread.h"

struct type *type_new(struct typing *typing, enum type_kind kind, size_t count)
{
    struct type *type = forest_allocate(typing->forest, sizeof *type + count * sizeof type->parts[0]);
    type->kind = kind;
    type->count = (uint32_t)count;
    typing->fuel -= 4 + (int64_t)count / 2;
    return type;
}

struct type *type_variable(struct typing *typing, unsigned classes)
{
    struct type *variable = type_new(typing, TYPE_VARIABLE, 0);
    variable->classes = classes;
    return variable;
}

struct type *type_of(struct typing *typing, enum type_kind kind, struct type *element)
{
    struct type *type = type_new(typing, kind, 1);
    type->parts[0] = element;
    return type;
}

struct type *type_pair(struct typing *typing, enum type_kind kind, struct type *first, struct type *second)
{
    struct type *type = type_new(typing, kind, 2);
    type->parts[0] = first;
    type->parts[1] = second;
    return type;
}

struct type *type_resolve(struct type *type)
{
    while (type->link != NULL)
        type = type->link;
    return type;
}

bool typing_step(struct typing *typing)
{
    if (thread_stack_is_low())
        typing->fuel = 0;
    return --typing->fuel > 0;
}

/* Types share their parts, so a walk enters each only once. */
static bool enter(struct typing *typing, struct type *type)
{
    if (type->ground || type->visit == typing->visit || !typing_step(typing))
        return false;
    type->visit = typing->visit;
    return true;
}

static void generalise(struct typing *typing, struct type *type)
{
    if (!enter(typing, type))
        return;
    if (type->kind == TYPE_VARIABLE || type->kind == TYPE_RIGID)
        type->kind = TYPE_GENERIC;
    bool ground = type->kind != TYPE_GENERIC;
    for (size_t i = 0; i < type->count; i++) {
        type->parts[i] = type_resolve(type->parts[i]);
        generalise(typing, type->parts[i]);
        ground &= type->parts[i]->ground;
    }
    type->ground = ground;
}

void type_generalise(struct typing *typing, struct type *type)
{
    typing->visit++;
    generalise(typing, type_resolve(type));
}

static struct type *instantiate(struct typing *typing, struct type *type)
{
    type = type_resolve(type);
    if (!enter(typing, type))
        return type->ground ? type : typing->fuel > 0 ? type->copy : typing->basic[TYPE_ANY];
    struct type *copy = type->kind == TYPE_GENERIC ? type_variable(typing, type->classes) : type;
    for (size_t i = 0; i < type->count; i++) {
        struct type *part = instantiate(typing, type->parts[i]);
        if (copy == type && part != type_resolve(type->parts[i])) {
            copy = type_new(typing, type->kind, type->count);
            for (size_t j = 0; j < i; j++)
                copy->parts[j] = type->parts[j];
        }
        if (copy != type)
            copy->parts[i] = part;
    }
    type->copy = copy;
    return copy;
}

struct type *type_instantiate(struct typing *typing, struct type *type)
{
    typing->visit++;
    return instantiate(typing, type);
}

static bool mentions(struct typing *typing, struct type *type, const struct type *variable)
{
    type = type_resolve(type);
    if (type->kind == TYPE_VARIABLE)
        return variable == NULL || type == variable;
    if (!enter(typing, type))
        return typing->fuel <= 0;
    for (size_t i = 0; i < type->count; i++)
        if (mentions(typing, type->parts[i], variable))
            return true;
    return false;
}

bool type_mentions(struct typing *typing, struct type *type, const struct type *variable)
{
    typing->visit++;
    return mentions(typing, type, variable);
}
