/* Whether a script treats the numbers up to some constant as mere identities, so that a few of them behave
 * like any number. doc/reference/any-number.md states the conditions and what follows from them.
 *
 * The analysis starts from the components. Whatever it does not know to be harmless is an obstacle. */
#ifndef CSPT_IDENTITY_IDENTITY_H
#define CSPT_IDENTITY_IDENTITY_H
#include "cspt/source/diagnostics.h"

struct identities;
struct program;
struct symbol;

/* `size` is the constant. Borrows the program. */
struct identities *identities_new(struct program *program, const struct symbol *size);
void identities_free(struct identities *identities);

/* Expressions from outside the script, which may use names of their own. Declare all of those first. */
void identities_declare(struct identities *identities, const char *name, struct span place);
/* `name` is applied to values, which the declared names in `parameters` then stand for. */
void identities_declare_parameters(struct identities *identities, const char *name,
                                   const GPtrArray *parameters);

enum identity_use {
    USE_ATOM,      /* events or a condition */
    USE_NUMBER,    /* must not depend on identities */
    USE_VALUE,     /* what `name` stands for */
    USE_EACH,      /* a set: the claim is made separately for each member as `name` */
    USE_COMBINED,  /* a set: the claim combines what holds of its members as `name` */
    USE_COMPONENT, /* a family of components or subsystems with its arguments, for each of which claims are
                      made */
};
void identities_use(struct identities *identities, enum identity_use use, const char *name, struct span text);

struct identity_facts {
    /* The first thing that breaks a condition, or NULL. The other fields are then not to be used. */
    const char *obstacle;
    struct span obstacle_place;
    /* The identities run from `first` to the constant plus `last_offset`. */
    int64_t first, last_offset;
    const GArray *named; /* of int64_t, ascending: those that the text singles out */
    /* With this many identities beside the named ones, more make no difference. */
    unsigned threshold;
};
/* Call once, after all uses. The strings and the array belong to `identities`. */
struct identity_facts identities_conclude(struct identities *identities);

/* For a channel or a family of components: bit i is set if its i-th field or parameter is an identity.
 * `count` receives how many it has. */
uint64_t identities_positions(const struct identities *identities, const char *name, bool is_family,
                              unsigned *count);
#endif
