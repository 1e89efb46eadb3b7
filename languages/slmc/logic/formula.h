/* A formula as it is evaluated: properties expanded, negations pushed down to the atoms, and every name given
 * a slot in an environment. Global names have slots too, so that a formula's truth depends only on how its
 * slots' names occur in the state, and survives any renaming of both. */
#ifndef LANGUAGES_SLMC_LOGIC_FORMULA_H
#define LANGUAGES_SLMC_LOGIC_FORMULA_H
#include "languages/slmc/syntax/syntax.h"

enum {
    SPATIAL_SLOTS = 256,            /* global names, and bound names in scope at once */
    SPATIAL_MAXIMUM_FIXPOINTS = 64, /* inside each other */
    SPATIAL_MAXIMUM_DEPTH = 1000,   /* once properties are expanded */
    SPATIAL_MAXIMUM_SIZE = 200000,
};

/* Each kind also stands for its dual. */
enum spatial_kind {
    SPATIAL_CONSTANT, /* true */
    SPATIAL_COUNT,    /* between `least` and `most` components */
    SPATIAL_EQUAL,
    SPATIAL_FREE,
    SPATIAL_IFF,
    SPATIAL_OR,
    SPATIAL_SPLIT,
    SPATIAL_INSIDE,
    SPATIAL_EXISTS,
    SPATIAL_FRESH,
    SPATIAL_HIDDEN,
    SPATIAL_REVEAL,
    SPATIAL_STEP,
    SPATIAL_FIXPOINT, /* least */
    SPATIAL_RECURSION,
};

struct slot_set {
    uint64_t words[SPATIAL_SLOTS / 64];
};

struct slots {
    uint32_t count;
    uint32_t *items;
};
/* The `_` of an output label. */
#define SLOT_ANY UINT32_MAX

struct spatial_formula {
    enum spatial_kind kind;
    bool is_dual; /* and, `||`, forall, a box, a greatest fixpoint; an atom or `<=>` is negated */
    struct spatial_formula *left, *right;
    struct slots names; /* as in the phrase */
    uint32_t spelling;  /* of the name that a quantifier binds */
    uint32_t least, most;
    struct step_label label;

    /* Of a fixpoint. One that nothing refers to, with priority 0, only serves to remember results. */
    uint32_t number, level;
    uint8_t priority; /* odd for a least fixpoint, and higher further out */
    struct slots parameters;
    struct slots around;                  /* the other slots that its body depends on */
    const struct spatial_formula *binder; /* of a recursion */

    struct slot_set free;
    uint64_t recursions; /* by level, the fixpoints outside that it refers to; without any it is closed */
    /* Bit k of sizes[v] is clear if the value cannot be v in a state of k components. The last bit stands
     * for all larger states too. */
    uint64_t sizes[2];
    /* Also by value. If the formula has it in a state, then it has it in every state with further components
     * (`persists`), and in some part of at most `support` components (UINT32_MAX if that is not known). */
    bool persists[2];
    uint32_t support[2];
    uint32_t branching; /* how deep steps and splits nest in it, up to the next fixpoint */
    bool has_fixpoint;

    struct span span;
    bool is_negated;  /* it stands for the negation of the text at `span` */
    bool is_property; /* that text is the use of a property */
};

struct spatial_check {
    struct pi_check source;
    const struct spatial_formula *formula;
    const struct spatial_formula **fixpoints; /* by number */
    struct spellings globals;                 /* the i-th is in slot SPATIAL_SLOTS - 1 - i */
};

/* The result lives in the file's pool. False after an error. */
bool spatial_compile(struct slmc_file *file, const struct pi_check *source, struct spatial_check *check);

static inline bool slot_set_has(const struct slot_set *set, uint32_t slot)
{
    return set->words[slot / 64] >> slot % 64 & 1;
}

static inline bool spatial_may_be(const struct spatial_formula *formula, bool value, uint32_t components)
{
    return formula->sizes[value] >> MIN(components, 63) & 1;
}
#endif
