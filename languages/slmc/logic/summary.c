#include "languages/slmc/logic/summary.h"

#include "refine/store/hash.h"

#define ALL_SIZES UINT64_MAX
#define LARGE_SIZES (UINT64_C(1) << 63)

static void unite(struct slot_set *set, const struct slot_set *other)
{
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        set->words[i] |= other->words[i];
}

static void set_slots(struct slot_set *set, struct slots slots, bool present)
{
    for (uint32_t i = 0; i < slots.count; i++)
        if (slots.items[i] != SLOT_ANY && slot_set_has(set, slots.items[i]) != present)
            set->words[slots.items[i] / 64] ^= UINT64_C(1) << slots.items[i] % 64;
}

static uint64_t sums(uint64_t first, uint64_t second)
{
    unsigned __int128 all = 0;
    for (unsigned k = 0; k < 64; k++)
        if (first >> k & 1)
            all |= (unsigned __int128)second << k;
    return (uint64_t)all | (all >> 64 != 0 ? LARGE_SIZES : 0);
}

static void find_sizes(struct spatial_formula *formula)
{
    /* `some` is the value that one operand or case is enough for, and `none` the other. */
    bool settling = !formula->is_dual;
    uint64_t some = ALL_SIZES, none = ALL_SIZES;
    const struct spatial_formula *left = formula->left, *right = formula->right;
    switch (formula->kind) {
    case SPATIAL_CONSTANT:
        none = 0;
        break;
    case SPATIAL_COUNT:
        some = formula->least > formula->most
                   ? 0
                   : low_bits(MIN(formula->most, 63) + 1) & ~low_bits(MIN(formula->least, 63));
        none = ~some | (formula->least > 63 || formula->most < UINT32_MAX ? LARGE_SIZES : 0);
        break;
    case SPATIAL_OR:
        some = left->sizes[settling] | right->sizes[settling];
        none = left->sizes[!settling] & right->sizes[!settling];
        break;
    case SPATIAL_SPLIT:
        some = sums(left->sizes[settling], right->sizes[settling]);
        break;
    case SPATIAL_INSIDE:
    case SPATIAL_HIDDEN:
    case SPATIAL_REVEAL:
        /* Making names free never joins components. */
        some = low_bits(bit_width(left->sizes[settling]));
        break;
    case SPATIAL_STEP:
        some = left->sizes[settling] == 0 ? 0 : ALL_SIZES << 1;
        break;
    case SPATIAL_EXISTS:
    case SPATIAL_FRESH:
    case SPATIAL_FIXPOINT:
        some = left->sizes[settling];
        none = left->sizes[!settling];
        break;
    default:
        break;
    }
    formula->sizes[settling] = some;
    formula->sizes[!settling] = none;
}

static uint32_t add_supports(uint32_t first, uint32_t second)
{
    return MIN((uint64_t)first + second, UINT32_MAX);
}

/* The value that one operand or case is enough for. */
static void find_support_of_some(struct spatial_formula *formula, bool value)
{
    const struct spatial_formula *left = formula->left, *right = formula->right;
    bool *persists = &formula->persists[value];
    uint32_t *support = &formula->support[value];
    switch (formula->kind) {
    case SPATIAL_COUNT:
        *persists = formula->most == UINT32_MAX;
        *support = formula->least;
        break;
    case SPATIAL_CONSTANT:
    case SPATIAL_EQUAL:
    case SPATIAL_FREE:
        *persists = true;
        *support = formula->kind == SPATIAL_FREE;
        break;
    case SPATIAL_OR:
        *persists = left->persists[value] && right->persists[value];
        *support = MAX(left->support[value], right->support[value]);
        break;
    case SPATIAL_SPLIT:
        *persists = left->persists[value] || right->persists[value];
        *support = add_supports(left->support[value], right->support[value]);
        break;
    case SPATIAL_STEP:
        /* A listed name stops fitting a private one once another component has it free. */
        *persists = left->persists[value] && !(formula->label.outputs && formula->names.count > 1);
        if (left->persists[value])
            *support = add_supports(1 + formula->label.internal, left->support[value]);
        break;
    case SPATIAL_INSIDE:
        *persists = left->persists[value];
        if (*persists)
            *support = left->support[value];
        break;
    case SPATIAL_EXISTS:
    case SPATIAL_FIXPOINT:
        *persists = left->persists[value];
        *support = left->support[value];
        break;
    default:
        break;
    }
}

/* The other value. A support of 0 says that the empty state has it too. */
static void find_support_of_none(struct spatial_formula *formula, bool value)
{
    enum spatial_kind kind = formula->kind;
    formula->persists[value] = kind == SPATIAL_CONSTANT || kind == SPATIAL_EQUAL;
    if (formula->persists[value] || kind == SPATIAL_FREE || kind == SPATIAL_STEP ||
        (kind == SPATIAL_COUNT && formula->least > 0))
        formula->support[value] = 0;
    if (kind == SPATIAL_OR && formula->left->persists[value] && formula->right->persists[value]) {
        formula->persists[value] = true;
        formula->support[value] = add_supports(formula->left->support[value], formula->right->support[value]);
    }
    if (kind == SPATIAL_FIXPOINT) {
        formula->persists[value] = formula->left->persists[value];
        formula->support[value] = formula->left->support[value];
    }
}

static void find_supports(struct spatial_formula *formula)
{
    formula->support[false] = formula->support[true] = UINT32_MAX;
    find_support_of_some(formula, !formula->is_dual);
    find_support_of_none(formula, formula->is_dual);
    for (int value = false; value <= true; value++)
        if (!(formula->sizes[value] & LARGE_SIZES))
            formula->support[value] = MIN(formula->support[value], bit_width(formula->sizes[value] >> 1));
}

static bool branches(const struct spatial_formula *formula)
{
    return formula->kind == SPATIAL_STEP || formula->kind == SPATIAL_SPLIT;
}

struct spatial_formula *spatial_summarise(struct spatial_formula *formula)
{
    const struct spatial_formula *operands[] = {formula->left, formula->right};
    for (size_t i = 0; i < 2 && operands[i] != NULL; i++) {
        unite(&formula->free, &operands[i]->free);
        formula->recursions |= operands[i]->recursions;
        formula->has_fixpoint |= operands[i]->has_fixpoint;
        formula->branching = MAX(formula->branching, operands[i]->branching);
    }
    formula->branching += branches(formula);
    enum spatial_kind kind = formula->kind;
    set_slots(&formula->free, formula->parameters, false);
    set_slots(&formula->free, formula->names,
              kind != SPATIAL_EXISTS && kind != SPATIAL_FRESH && kind != SPATIAL_HIDDEN);
    if (kind == SPATIAL_RECURSION)
        formula->recursions = UINT64_C(1) << formula->binder->level;
    if (kind == SPATIAL_FIXPOINT) {
        if (formula->priority != 0)
            formula->recursions &= ~(UINT64_C(1) << formula->level);
        formula->has_fixpoint = true;
        formula->branching = 0;
    }
    find_sizes(formula);
    find_supports(formula);
    return formula;
}

struct completion {
    struct pool *pool;
    GPtrArray *fixpoints;
    struct slot_set around[SPATIAL_MAXIMUM_FIXPOINTS]; /* by level */
};

static void add_outer_names(const struct completion *completion, uint64_t recursions, struct slot_set *set)
{
    for (; recursions != 0; recursions &= recursions - 1)
        unite(set, &completion->around[__builtin_ctzll(recursions)]);
}

static void complete_fixpoint(struct completion *completion, struct spatial_formula *fixpoint)
{
    struct slot_set around = fixpoint->left->free;
    set_slots(&around, fixpoint->parameters, false);
    add_outer_names(completion, fixpoint->recursions, &around);
    if (fixpoint->priority != 0)
        completion->around[fixpoint->level] = around;
    uint32_t slots[SPATIAL_SLOTS], count = 0;
    for (uint32_t slot = 0; slot < SPATIAL_SLOTS; slot++)
        if (slot_set_has(&around, slot))
            slots[count++] = slot;
    fixpoint->around = (struct slots){count, pool_copy(completion->pool, slots, count * sizeof *slots)};
    fixpoint->number = completion->fixpoints->len;
    g_ptr_array_add(completion->fixpoints, fixpoint);
}

/* `is_met_often` says that a step or split above may lead to one state in many ways. */
static void complete(struct completion *completion, struct spatial_formula **link, bool is_met_often)
{
    struct spatial_formula *formula = *link;
    if (is_met_often && branches(formula) && formula->branching > 1) {
        struct spatial_formula *memory = POOL_TAKE(completion->pool, struct spatial_formula, 1);
        *memory = (struct spatial_formula){.kind = SPATIAL_FIXPOINT,
                                           .left = formula,
                                           .span = formula->span,
                                           .is_negated = formula->is_negated};
        *link = formula = spatial_summarise(memory);
    }
    add_outer_names(completion, formula->recursions, &formula->free);
    if (formula->kind == SPATIAL_FIXPOINT)
        complete_fixpoint(completion, formula);
    is_met_often = formula->kind != SPATIAL_FIXPOINT && (is_met_often || branches(formula));
    if (formula->left != NULL)
        complete(completion, &formula->left, is_met_often);
    if (formula->right != NULL)
        complete(completion, &formula->right, is_met_often);
}

void spatial_complete(struct spatial_formula **formula, struct pool *pool, GPtrArray *fixpoints)
{
    complete(&(struct completion){.pool = pool, .fixpoints = fixpoints}, formula, false);
}
