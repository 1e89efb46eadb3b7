/* Values. Integers, booleans, characters and processes are held in the pointer itself; the rest are interned.
 *
 * A value is forced if it is no thunk, and normal if nothing in it is left to evaluate. Equal normal values
 * are equal pointers. Functions take and return forced values unless they say otherwise. */
#ifndef CSPT_EVALUATE_VALUE_H
#define CSPT_EVALUATE_VALUE_H
#include "cspt/evaluate/runtime.h"

enum value_kind {
    VALUE_INTEGER,
    VALUE_BOOLEAN,
    VALUE_CHARACTER,
    VALUE_PROCESS,
    VALUE_SYMBOL,   /* a channel or constructor */
    VALUE_DOT,      /* two or more normal atoms, none of them a dot, so that dot associates */
    VALUE_TUPLE,    /* items, perhaps thunks */
    VALUE_SEQUENCE, /* no items, or the head and the tail, perhaps thunks */
    VALUE_SET,      /* normal items, ascending; a large one has a RULE_SHARED as its normal form */
    VALUE_RULE,     /* a set given by a rule; `form` is an enum rule */
    VALUE_MAP,      /* normal keys, ascending, each followed by its value, perhaps a thunk; or MAP_SHARED */
    VALUE_FUNCTION, /* node; its captured values, then the arguments of the first `form` parameter lists */
    VALUE_BUILTIN,  /* `form` is the builtin; the enum time_kind of its name, then any arguments so far */
    VALUE_BRANCH,   /* a part of a large set or map; see shared.c */
    VALUE_THUNK,    /* `form` is an enum thunk */
};

enum thunk {
    THUNK_EXPRESSION, /* node; its captured values */
    THUNK_DEFINITION, /* symbol; the captured values of its declaration */
    THUNK_CALL,       /* node, a function; its captured values and all its arguments */
    THUNK_APPEND,     /* two sequences */
    THUNK_CONCAT,     /* a sequence of sequences */
    THUNK_RANGE,      /* the first and the last integer */
    THUNK_SOLUTIONS,  /* node, a comprehension; its captured values, then where each statement stands */
};

struct value {
    uint8_t kind, form;
    bool normal;
    bool unsettled; /* making it normal has been tried and has failed */
    uint32_t count;
    uint32_t number;
    uint32_t size; /* the length of a normal sequence; for a rule, see set.c */
    union {
        const void *head;
        const struct node *node;
        const struct symbol *symbol;
    };
    /* A thunk's value; a rule's listed set; a listed set's events; else, if it is not normal, its normal
     * form. */
    const void *memo;
    const struct value *items[];
};

#define INTEGER_MAXIMUM (((int64_t)1 << 61) - 1)
#define INTEGER_MINIMUM (-INTEGER_MAXIMUM - 1)
enum { TAG_MASK = 3, TAG_INTEGER = 1, TAG_PROCESS = 2, TAG_SMALL = 3, TAG_CHARACTER = 7 };

static inline enum value_kind kind_of(const struct value *value)
{
    uintptr_t bits = (uintptr_t)value;
    if ((bits & TAG_MASK) == 0)
        return value->kind;
    if ((bits & TAG_MASK) != TAG_SMALL)
        return (bits & TAG_MASK) == TAG_INTEGER ? VALUE_INTEGER : VALUE_PROCESS;
    return (bits & TAG_CHARACTER) == TAG_CHARACTER ? VALUE_CHARACTER : VALUE_BOOLEAN;
}

static inline bool is_normal(const struct value *value)
{
    return ((uintptr_t)value & TAG_MASK) != 0 || value->normal;
}

static inline const struct value *value_integer(int64_t integer)
{
    return (const struct value *)((uintptr_t)integer << 2 | TAG_INTEGER);
}

static inline int64_t integer_of(const struct value *value)
{
    return (intptr_t)value >> 2;
}

static inline const struct value *value_boolean(bool boolean)
{
    return (const struct value *)((uintptr_t)boolean << 3 | TAG_SMALL);
}

static inline const struct value *value_character(gunichar character)
{
    return (const struct value *)((uintptr_t)character << 3 | TAG_CHARACTER);
}

static inline gunichar character_of(const struct value *value)
{
    return (uintptr_t)value >> 3;
}

static inline const struct value *value_process(const struct process *process)
{
    return (const struct value *)((uintptr_t)process | TAG_PROCESS);
}

static inline const struct process *process_of(const struct value *value)
{
    return (const struct process *)((uintptr_t)value - TAG_PROCESS);
}

/* For the members that are not part of a value's identity. */
static inline struct value *value_notes(const struct value *value)
{
    return (struct value *)value;
}

const struct value *value_new(struct script *script, enum value_kind kind, unsigned form, const void *head,
                              const struct value *const *items, size_t count);
/* The same from the items of a list, which it closes. */
const struct value *value_from(struct script *script, enum value_kind kind, unsigned form, const void *head,
                               struct list *items);
/* Where to keep something that is worked out from `value`, for one whose own memo is taken. */
enum purpose { PURPOSE_SHARED, PURPOSE_TRANSPOSED };
const void **value_memo(struct script *script, enum purpose purpose, const struct value *value);
const struct value *value_symbol(struct script *script, const struct symbol *symbol);
const struct value *value_pair(struct script *script, const struct value *first, const struct value *second);

const struct value *force_thunk(struct script *script, const struct value *thunk);
static inline const struct value *force(struct script *script, const struct value *value)
{
    return kind_of(value) == VALUE_THUNK ? force_thunk(script, value) : value;
}

/* These three accept thunks. An infinite set counts as normal. */
const struct value *normalise(struct script *script, const struct value *value);
/* The normal form if it can be had with bounded work and without an error, or else the value itself. States
 * hold settled values, so that equal data gives equal states while unused errors stay harmless. */
const struct value *value_settle(struct script *script, const struct value *value);
bool values_equal(struct script *script, const struct value *first, const struct value *second);
/* A total order on normal values, in which a dotted value comes before its extensions. */
int value_compare(struct script *script, const struct value *first, const struct value *second);

_Noreturn void fail_kind(struct script *script, const struct value *value, enum value_kind wanted);
/* Forces `value`, and fails unless it has this kind. */
static inline const struct value *expect(struct script *script, const struct value *value,
                                         enum value_kind kind)
{
    value = force(script, value);
    if (G_UNLIKELY(kind_of(value) != kind))
        fail_kind(script, value, kind);
    return value;
}

static inline int64_t expect_integer(struct script *script, const struct value *value)
{
    return integer_of(expect(script, value, VALUE_INTEGER));
}

/* A tuple of two. */
const struct value *expect_pair(struct script *script, const struct value *value);

/* The atoms of the dotted value at `address`; any other value is its own only atom. */
struct atoms {
    const struct value *const *at;
    size_t count;
};
static inline struct atoms atoms_of(const struct value *const *address)
{
    const struct value *value = *address;
    return kind_of(value) == VALUE_DOT ? (struct atoms){value->items, value->count}
                                       : (struct atoms){address, 1};
}
#endif
