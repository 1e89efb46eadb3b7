/* What an expression is as far as identities go, found by unification (Steensgaard, POPL 1996). */
#ifndef CSPT_IDENTITY_SORT_H
#define CSPT_IDENTITY_SORT_H
#include "cspt/identity/identity.h"
#include "cspt/syntax/program.h"

enum sort_kind {
    SORT_OPEN, /* nothing is known yet; in the end, as good as data */
    SORT_DATA, /* any value with no identity anywhere in it */
    SORT_IDENTITY,
    SORT_EVENT, /* or a channel with some of its fields */
    SORT_PROCESS,
    SORT_SET,      /* parts: the member */
    SORT_FUNCTION, /* parts: the parameters, then the result. Also a channel's fields, then its event. */
};

struct sort {
    struct sort *same; /* NULL for the one that stands for its class */
    enum sort_kind kind;
    struct span cause; /* of its kind */
    size_t part_count;
    struct sort *parts[];
};

/* A value that a state can hold or a set can contain, or a literal. */
struct occurrence {
    const struct node *node;
    struct sort *sort;
};

struct identities {
    struct program *program;
    const struct symbol *size;
    GPtrArray *memory;                          /* the sorts */
    GHashTable *symbols;                        /* the sort of each symbol that has been met */
    GHashTable *families;                       /* the sort of each component and subsystem, by name */
    GHashTable *outsiders;                      /* the sort of each name from outside */
    GHashTable *patterns;                       /* the sort of each variable and wildcard node */
    GArray *held, *literals, *atoms, *combined; /* of struct occurrence */
    GHashTable *quantified;                     /* the sorts of the names of USE_EACH */
    GPtrArray *roots;                           /* the trees that were analysed, definitions included */
    GArray *named;
    bool has_range;
    bool names_tock; /* so that an event that is computed may be one */
    int64_t first, highest_first, last_offset;
    unsigned most_fields; /* identities in one event */
    char *obstacle;
    struct span obstacle_place;
};

static inline bool is_tock(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_CHANNEL && g_str_equal(symbol->name, "tock");
}

/* Only the first obstacle is kept. */
void identities_refuse(struct identities *identities, struct span place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Its parts are open. */
struct sort *sort_new(struct identities *identities, enum sort_kind kind, size_t part_count,
                      struct span cause);
struct sort *sort_class(struct sort *sort);
void sort_unify(struct identities *identities, struct sort *first, struct sort *second, struct span place);
/* The most identities that one value can hold; -1 if there is no bound. */
int sort_weight(const struct identities *identities, struct sort *sort);

struct sort *infer_expression(struct identities *identities, const struct node *node);
/* A NODE_COMPONENT or a NODE_SUBSYSTEM. */
void infer_family(struct identities *identities, const struct node *node);

/* The most identities that a component, or the evaluation of an expression, can hold at once. */
unsigned width_of_roots(struct identities *identities);
#endif
