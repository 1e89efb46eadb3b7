/* Types, and equations between them.
 *
 * Dot is associative, and a channel or a constructor consumes the values after it, so one type has many
 * spellings: (Int=>Event).Int is Event. A dotted type is therefore kept as written, and reduced when enough
 * of it is known. An equation that has several solutions, such as a.b = Int.Int.Int, is postponed. */
#ifndef CSPT_TYPES_TYPE_H
#define CSPT_TYPES_TYPE_H
#include "cspt/syntax/forest.h"

enum type_kind {
    TYPE_ANY, /* of something that is already in error, or not known: it equals every type */
    TYPE_INT,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_PROC,
    TYPE_EVENT,
    TYPE_COMPONENT,
    TYPE_NOTHING, /* no fields at all: the unit of dot */
    TYPE_DATA,    /* name; each datatype has one type, so that addresses tell them apart */
    TYPE_VARIABLE,
    TYPE_RIGID,   /* name: a variable of an annotation, while its definition is checked */
    TYPE_GENERIC, /* a variable that each use of a definition replaces */
    TYPE_SET,     /* of parts[0] */
    TYPE_SEQUENCE,
    TYPE_MAP, /* parts[0] to parts[1] */
    TYPE_TUPLE,
    TYPE_FUNCTION, /* the parameters, then the result */
    TYPE_DOT,      /* parts[0].parts[1] */
    TYPE_DOTABLE,  /* given the fields parts[0], it is a parts[1] */
};

enum type_class {
    CLASS_EQ = 1 << 0,
    CLASS_ORD = 1 << 1,
    CLASS_SET = 1 << 2,
    CLASS_COMPLETE = 1 << 3,  /* lacks no field */
    CLASS_YIELDABLE = 1 << 4, /* an event or a datatype */
    /* These say how many fields a variable stands for; with neither, it is one or more. */
    CLASS_ONE_FIELD = 1 << 5,
    CLASS_OPTIONAL = 1 << 6, /* perhaps none: `a =>* b` is a TYPE_DOTABLE whose fields are optional */
};

struct type {
    enum type_kind kind;
    unsigned classes;
    uint32_t count, visit;
    bool ground;       /* known to hold no variable */
    uint8_t rank;      /* bounds the length of the chains of links that end here */
    struct type *link; /* what a variable has been bound to */
    struct type *copy; /* valid during one visit */
    const char *name;
    struct type *parts[];
};

/* Two types that must be equal, because of what stands at `span`. */
struct equation {
    struct type *expected, *found;
    struct span span;
};

/* Why the last equation failed, if it was not simply that two types differ. */
struct failure {
    enum type_class missing_class;
    struct type *outside_class;
    bool circular;
};

struct typing {
    struct forest *forest;
    struct type *basic[TYPE_DATA];
    GArray *trail;     /* the changes to undo if the current equation fails */
    GArray *postponed; /* of struct equation */
    struct span span;  /* of the current equation */
    struct failure failure;
    bool guessing;
    uint32_t visit;
    int64_t fuel; /* types can grow exponentially, so work on them is counted */
};

/* type.c */
struct type *type_new(struct typing *typing, enum type_kind kind, size_t count);
struct type *type_variable(struct typing *typing, unsigned classes);
struct type *type_of(struct typing *typing, enum type_kind kind, struct type *element);
struct type *type_pair(struct typing *typing, enum type_kind kind, struct type *first, struct type *second);
/* Follows the links of bound variables. */
struct type *type_resolve(struct type *type);
/* Counts a step of a walk. False if the fuel or the stack has run out. */
bool typing_step(struct typing *typing);
/* Makes every variable of `type` generic, in place. */
void type_generalise(struct typing *typing, struct type *type);
struct type *type_instantiate(struct typing *typing, struct type *type);
/* Whether `variable` occurs in `type`; if it is NULL, whether any unbound variable does. */
bool type_mentions(struct typing *typing, struct type *type, const struct type *variable);

/* unify.c. Each changes nothing if it fails. */
void typing_init(struct typing *typing, struct forest *forest);
void typing_clear(struct typing *typing);
/* Solves the equation, or postpones what is still ambiguous. */
bool type_unify(struct typing *typing, struct equation equation);
/* Settles an ambiguous equation, one side of which is known, as FDR does: each variable but the last takes
 * one field. */
bool type_guess(struct typing *typing, struct equation equation);
/* With the channel or constructor at its front applied as far as possible. NULL if a field has the wrong
 * type. */
struct type *type_reduce(struct typing *typing, struct type *type);
/* The first of the dotted parts of `type`, and the others. False if it has none. */
bool type_split(struct typing *typing, struct type *type, struct type **first, struct type **rest);

/* show.c: in CSPM's notation. `variables` lists those named so far in the message. Free with g_free. */
char *type_show(struct typing *typing, struct type *type, GPtrArray *variables);
#endif
