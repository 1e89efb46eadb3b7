/* Dotted values. They are stored flat, and nest only by the number of fields of each constructor or channel:
 * with `datatype T = X.{0,1}`, the atoms X.0.X.1 are two fields. */
#ifndef CSPT_EVALUATE_DOT_H
#define CSPT_EVALUATE_DOT_H
#include "cspt/evaluate/value.h"

/* A constructor or a channel. A declared type that is several fields wide has been split into them. */
struct constructor {
    size_t arity;
    /* Of a channel whose events are numbered in a block, and whose fields are then listed; otherwise 0. */
    event_id first_event;
    const struct value *fields[];
};
const struct constructor *constructor_of(struct script *script, const struct symbol *symbol);
/* The set that a datatype or a subtype declares. */
const struct value *datatype_members(struct script *script, const struct symbol *symbol);

/* Normalises `value`, which may be a thunk. */
void add_atoms(struct script *script, struct list *atoms, const struct value *value);
/* `count` is at least 1. */
const struct value *dot_of(struct script *script, const struct value *const *atoms, size_t count);
bool begins_with(const struct value *value, const struct value *prefix);
/* Where the field that begins at `start` ends, or NOT_FOUND if it is incomplete. */
size_t field_end(struct script *script, struct atoms atoms, size_t start);

/* Adds a set for each field that the members of `set` have. */
void add_field_sets(struct script *script, struct list *fields, const struct value *set);
/* The complete values that begin with `prefix`: {| prefix |}. */
const struct value *productions(struct script *script, const struct value *prefix);
/* What completes `prefix`. */
const struct value *extensions(struct script *script, const struct value *prefix);
/* The fields that can follow `partial`, the beginning of a member of `set`. If `set` is large there may be
 * more. */
const struct value *next_fields(struct script *script, const struct value *set, struct atoms partial);
#endif
