/* What each rule does to a packed state, in the cheapest form that fits. A leaf that always moves to the same
 * state, or by the same distance, costs nothing beyond one mask and one addition for the whole word. */
#include "cspt/compile/network/rulebook.h"

/* Neighbouring leaves of a wide rule share one lookup of up to so many bits. */
enum { LOOKUP_BITS = 9 };

struct varying {
    struct field field;
    const struct label *label;
};

struct drafter {
    struct rulebook *rulebook;
    const struct leaf_facts *facts;
    GArray *varying;
    struct effect *effect;
};

static struct change *change_of(struct drafter *drafter, uint32_t word)
{
    struct rulebook *rulebook = drafter->rulebook;
    struct effect *effect = drafter->effect;
    if (rulebook->changes != NULL)
        return &rulebook->changes[(effect - rulebook->effects) * rulebook->layout.words + word];
    GArray *patches = rulebook->patches;
    if (effect->patch_count == 0 || g_array_index(patches, struct patch, patches->len - 1).word != word) {
        g_array_append_val(patches, ((struct patch){word, {.keep = UINT64_MAX}}));
        effect->patch_count++;
    }
    return &g_array_index(patches, struct patch, patches->len - 1).change;
}

static int64_t distance(const struct label_edge *edge)
{
    return (int64_t)edge->target - edge->source;
}

/* False if the leaf's move has to be looked for among its edges. */
static bool draft_move(struct drafter *drafter, const struct clause *clause)
{
    const struct leaf_facts *facts = &drafter->facts[clause->subject];
    const struct label *label = facts->labels == NULL ? NULL : labels_find(facts->labels, clause->low);
    if (label == NULL || label->count != label->sources)
        return false;
    struct field field = drafter->rulebook->layout.fields[clause->subject];
    bool same_target = true, same_distance = true;
    for (size_t i = 1; i < label->count && (same_target || same_distance); i++) {
        same_target &= label->edges[i].target == label->edges->target;
        same_distance &= distance(&label->edges[i]) == distance(label->edges);
    }
    if (same_distance) {
        if (distance(label->edges) != 0)
            change_of(drafter, field.word)->add += (uint64_t)distance(label->edges) << field.shift;
    } else if (same_target) {
        struct change *change = change_of(drafter, field.word);
        change->keep &= ~((uint64_t)field.mask << field.shift);
        change->add += (uint64_t)label->edges->target << field.shift;
    } else if (facts->tabled) {
        g_array_append_val(drafter->varying, ((struct varying){field, label}));
    }
    return same_distance || same_target || facts->tabled;
}

static bool add_lookup(struct drafter *drafter, const struct varying *leaves, size_t count,
                       struct field field)
{
    struct rulebook *rulebook = drafter->rulebook;
    int16_t *differences = budget_allocate(rulebook->network->budget, field.mask + 1, sizeof *differences);
    if (differences == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        unsigned shift = leaves[i].field.shift - field.shift;
        uint32_t others = field.mask & ~(leaves[i].field.mask << shift);
        for (size_t k = 0; k < leaves[i].label->count; k++) {
            const struct label_edge *edge = &leaves[i].label->edges[k];
            uint32_t rest = 0;
            do {
                differences[rest | edge->source << shift] += distance(edge) * (1 << shift);
                rest = (rest - others) & others;
            } while (rest != 0);
        }
    }
    g_array_append_val(rulebook->lookups, ((struct lookup){field, differences}));
    drafter->effect->lookup_count++;
    return true;
}

static int compare_varying(const void *first, const void *second)
{
    const struct varying *a = first, *b = second;
    return (int)(a->field.word * 64 + a->field.shift) - (int)(b->field.word * 64 + b->field.shift);
}

static bool add_lookups(struct drafter *drafter)
{
    g_array_sort(drafter->varying, compare_varying);
    const struct varying *leaves = (const struct varying *)drafter->varying->data;
    for (size_t start = 0, end = 0; start < drafter->varying->len; start = end) {
        struct field field = leaves[start].field;
        for (end = start + 1; end < drafter->varying->len; end++) {
            unsigned bits = leaves[end].field.shift + g_bit_storage(leaves[end].field.mask) - field.shift;
            if (leaves[end].field.word != field.word || bits > LOOKUP_BITS)
                break;
            field.mask = (1U << bits) - 1;
        }
        if (!add_lookup(drafter, leaves + start, end - start, field))
            return false;
    }
    return true;
}

static bool draft_effect(struct drafter *drafter, uint32_t number)
{
    struct rulebook *rulebook = drafter->rulebook;
    const struct rule *rule = network_rule(rulebook->network, number);
    *drafter->effect = (struct effect){.event = rule->event,
                                       .first_lookup = rulebook->lookups->len,
                                       .first_branch = rulebook->branches->len,
                                       .first_patch = rulebook->patches->len,
                                       .rule = number};
    if (!rule->fires)
        return true;
    for (uint32_t word = 0; rulebook->changes != NULL && word < rulebook->layout.words; word++)
        change_of(drafter, word)->keep = UINT64_MAX;
    g_array_set_size(drafter->varying, 0);
    NETWORK_FOR_CLAUSES(clause, rulebook->network, rule)
    {
        if (clause->kind == CLAUSE_NONE || (clause->kind == CLAUSE_MOVE && draft_move(drafter, clause)))
            continue;
        g_array_append_val(rulebook->branches, *clause);
        drafter->effect->branch_count++;
    }
    return add_lookups(drafter);
}

bool rulebook_make_effects(struct rulebook *rulebook, const struct leaf_facts *facts)
{
    struct budget *budget = rulebook->network->budget;
    rulebook->effects = budget_allocate(budget, rulebook->bit_count, sizeof *rulebook->effects);
    if (rulebook->layout.words <= DENSE_STATE_WORDS)
        rulebook->changes =
            budget_allocate(budget, rulebook->bit_count, rulebook->layout.words * sizeof(struct change));
    g_autoptr(GArray) varying = g_array_new(FALSE, FALSE, sizeof(struct varying));
    bool ok = budget_is_open(budget);
    for (uint32_t i = 0; ok && i < rulebook->network->rules->len; i++)
        if (rulebook->bit_of_rule[i] != RULEBOOK_NO_BIT)
            ok = draft_effect(
                &(struct drafter){rulebook, facts, varying, rulebook->effects + rulebook->bit_of_rule[i]}, i);
    return ok;
}
