/* The typed expressions that action code is lowered to. They have no side effects, and their constructors
 * fold constants. Booleans, whole numbers and the rest keep C++'s meaning; a string is its number in the
 * translation's table. */
#ifndef UMLRT_IMPORT_FLOW_TERM_H
#define UMLRT_IMPORT_FLOW_TERM_H
#include "umlrt-import/action/compute.h"
#include "umlrt-import/flow/values.h"
#include "umlrt-import/model/model.h"

/* No variable holds more, so that a sum fits the script's integers and a double is exact. */
#define LARGEST_VALUE (INT64_C(1) << 53)

enum sort { SORT_BOOLEAN, SORT_INTEGER, SORT_REAL, SORT_STRING };

/* One scalar: an attribute, a local, a member of either, a field of an event, or a note of the machine's. */
struct variable {
    const char *name; /* as the modeller would write it: "parcel.number" */
    enum sort sort;
    const struct uml_type *type; /* or NULL */
    struct behaviour *behaviour;
    struct span span;
    unsigned index;       /* in the translation */
    unsigned position;    /* in the behaviour, or of a field in its channel */
    size_t last_assigned; /* how many nodes there were when an assignment to it was last built */
    bool is_attribute, is_local;
    bool is_constant; /* not even code that we do not see can change it */
    bool is_unset;    /* an attribute with no initial value, and as yet no assignment */
    /* A static variable is shared by all that run the code of this class; else NULL. */
    const struct uml_class *shared_in;
    bool is_copied;      /* a timer's id, or a pointer to text, that other variables may hold too */
    bool is_overwritten; /* in place, so that another pointer to it would see the change */
    bool is_open;        /* of an enumeration: a number is cast to it, so it need be none of the literals */
    bool is_volatile;    /* code that we do not see may change it at any time */
    /* It must stay within these. A `range` line sets them and `is_ranged`; otherwise they are the type's,
     * until the variable is found to grow for ever. */
    int64_t minimum, maximum;
    bool is_ranged, is_limited;
    unsigned fallback_count; /* a port's index: if it is unknown, it is any up to and including this */
    /* Requirements speak of it; if `needs_exact`, otherwise than by comparing it with `points`. */
    bool is_observed, needs_exact;
    /* Of double, ascending, or NULL: the constants that it is compared with. If `is_split`, one value stands
     * for all that compare alike. A real is then 2i + 1 at the i-th point and 2i just below it. */
    GArray *points;
    bool is_split;
    /* One of those that are copied to one another speaks for all: whether such a stand-in is ever chosen. */
    struct variable *class;
    bool stands_for_many;
    bool tells_beyond_ascii; /* some test tells a number outside 0..127 from all within */
    bool is_unknown;         /* a field whose value is not always known */
    bool is_relevant;        /* a field that something depends on; events have no others */
    struct values values;
    /* Of an attribute, and of its field of ROLE_PUBLISH: the constant that it starts with, or NULL. */
    struct term *first_value;
};

enum term_kind {
    TERM_CONSTANT,    /* value, or real */
    TERM_VARIABLE,    /* variable */
    TERM_NOT,         /* left */
    TERM_BINARY,      /* left operation right */
    TERM_CONDITIONAL, /* condition ? left : right */
    TERM_CONVERSION,  /* left, as another sort */
    TERM_TEXT,        /* the character at `right` of the string `left`, or with no `right` its length */
    TERM_UNKNOWN,     /* text: what the code says there */
    TERM_INSTANCE,    /* table: a constant for each instance of the behaviour; text: what it is */
};

struct term {
    enum term_kind kind;
    enum sort sort;
    enum action_operator operation;
    struct term *condition, *left, *right;
    int64_t value;
    double real;
    const char *text; /* of a constant: its name in the model, or NULL */
    struct variable *variable;
    const int64_t *table;
    unsigned table_length;
    unsigned size;        /* of the tree, capped */
    bool has_unknown;     /* anywhere in the tree */
    bool has_negative;    /* the analysis of ranges met a negative operand */
    bool is_not_negative; /* ACTION_WRAP: a test has shown that of `left` */
    /* TERM_TEXT and ACTION_WRAP last until that analysis has found the values of `left`, which go here. */
    struct values *met;
    const GPtrArray *texts; /* of a TERM_TEXT: the translation's strings */
};

/* The text of the unknown value that reading the clock gives. */
#define TIME_OF_DAY "the time of day"

/* The text of an unknown condition that holds unless the model's own code may make a NaN. */
#define IS_A_NUMBER "whether a real is NaN"
/* What stands for NaN in a real that has been split. */
enum { NAN_REGION = -1 };

struct uml_pool;
struct term *term_constant(struct uml_pool *pool, enum sort sort, int64_t value);
struct term *term_integer(struct uml_pool *pool, int64_t value);
struct term *term_boolean(struct uml_pool *pool, bool value);
struct term *term_real(struct uml_pool *pool, double value);
struct term *term_variable(struct uml_pool *pool, struct variable *variable);
/* These two borrow their texts and tables. */
struct term *term_unknown(struct uml_pool *pool, enum sort sort, const char *text);
struct term *term_instance(struct uml_pool *pool, enum sort sort, const int64_t *table, unsigned length,
                           const char *text);
/* Unknown, except that it is not zero: what strcmp yields for different strings. */
struct term *term_nonzero(struct uml_pool *pool, const char *text);
/* These convert their operands as C++ does. */
struct term *term_convert(struct uml_pool *pool, struct term *term, enum sort sort);
struct term *term_not(struct uml_pool *pool, struct term *term);
struct term *term_operation(struct uml_pool *pool, enum action_operator operation, struct term *left,
                            struct term *right);
struct term *term_conditional(struct uml_pool *pool, struct term *condition, struct term *left,
                              struct term *right);
/* `term operator number` */
struct term *term_with(struct uml_pool *pool, struct term *term, enum action_operator operation,
                       int64_t number);
struct term *term_within(struct uml_pool *pool, struct term *term, int64_t low, int64_t high);

/* What an integer type whose values run from `low` to `high` makes of it. */
struct term *term_wrap(struct uml_pool *pool, struct term *term, int64_t low, int64_t high);
/* A character of a string, which is 0 past its end; or if `index` is NULL, its length. Borrows `texts`. */
struct term *term_text_part(struct uml_pool *pool, const GPtrArray *texts, struct term *string,
                            struct term *index);

/* A superset of its values, from the limits of its variables alone. */
struct values term_limits(const struct term *term);
bool term_fits(const struct term *term, int64_t low, int64_t high);
bool term_is(const struct term *term, int64_t value);
bool term_is_comparison(const struct term *term);
/* `<`, `<=`, `>` or `>=` on reals, which NaN fails together with its opposite. */
bool term_orders_reals(const struct term *term);
bool term_reads(const struct term *term, const struct variable *variable);
/* Whether it reads a variable whose `last_assigned` is later. */
bool term_is_assigned_since(const struct term *term, size_t moment);
/* The comparison with its operands exchanged. */
enum action_operator term_mirror(enum action_operator operation);
enum action_operator term_opposite(enum action_operator operation);

/* Asks `replace` about each part, outer ones first, and rebuilds the term around what it returns. It returns
 * NULL to have the part's operands looked at instead. */
typedef struct term *term_replacer(struct term *term, void *data);
struct term *term_rewrite(struct uml_pool *pool, struct term *term, term_replacer *replace, void *data);
#endif
