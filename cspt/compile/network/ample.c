#include "cspt/compile/network/ample.h"

#include <string.h>

struct ample {
    const struct rulebook *rulebook;
    const struct leaf_rows *leaves;
    uint32_t leaf_count, words, tock;
    uint64_t *observed; /* a bit for each rule */
    /* For each clause, the word of its leaf's planes that has the bit of its rule. */
    uint32_t *column_of_clause;

    /* Of the state in hand. A rule is pending if it is disabled, but might be enabled before the next tock.
     */
    const uint64_t *const *rows;
    const uint64_t *enabled;
    uint64_t *pending;

    /* The set that is being closed, and the best one so far. A member is stamped with the set's number. */
    uint64_t sets, *stamps;
    uint32_t *members, member_count, *chosen, chosen_count;
};

static uint32_t column_of(const struct leaf_rows *leaf, uint32_t word)
{
    uint32_t column = 0;
    while (leaf->columns[column] != word)
        column++;
    return column;
}

struct ample *ample_new(const struct rulebook *rulebook)
{
    const struct network *network = rulebook->network;
    uint32_t count = network->leaves->len;
    g_assert(network->lazy_rows && rulebook->row_count == count &&
             rulebook->tabled_count == network->rules->len);
    struct ample *ample = g_new(struct ample, 1);
    *ample = (struct ample){.rulebook = rulebook,
                            .leaves = rulebook->rows,
                            .leaf_count = count,
                            .words = rulebook->tabled_words,
                            .observed = g_new0(uint64_t, rulebook->tabled_words),
                            .column_of_clause = g_new(uint32_t, network->clauses->len),
                            .pending = g_new(uint64_t, rulebook->tabled_words),
                            .stamps = g_new0(uint64_t, count),
                            .members = g_new(uint32_t, count),
                            .chosen = g_new(uint32_t, count)};
    for (uint32_t bit = 0; bit < network->rules->len; bit++) {
        const struct rule *rule = network_rule(network, bit);
        if (rule->event == EVENT_TOCK)
            ample->tock = bit;
        else if (network->ample->observed != NULL && event_set_has(network->ample->observed, rule->event))
            ample->observed[bit / 64] |= UINT64_C(1) << bit % 64;
        for (uint32_t i = 0; i < rule->clause_count; i++)
            ample->column_of_clause[rule->first_clause + i] =
                column_of(&ample->leaves[network_clauses(network, rule)[i].subject], bit / 64);
    }
    return ample;
}

void ample_free(struct ample *ample)
{
    if (ample == NULL)
        return;
    g_free(ample->observed);
    g_free(ample->column_of_clause);
    g_free(ample->pending);
    g_free(ample->stamps);
    g_free(ample->members);
    g_free(ample->chosen);
    g_free(ample);
}

static const uint64_t *plane_of(const struct ample *ample, uint32_t leaf, enum plane plane)
{
    return ample->rows[leaf] + (size_t)plane * ample->leaves[leaf].width;
}

/* Whether the leaf of a clause of the rule offers its event. */
static bool allows(const struct ample *ample, uint32_t leaf, uint32_t clause, uint32_t bit)
{
    return ample->rows[leaf][ample->column_of_clause[clause]] >> bit % 64 & 1;
}

static bool is_member(const struct ample *ample, uint32_t leaf)
{
    return ample->stamps[leaf] == ample->sets;
}

static void join(struct ample *ample, uint32_t leaf)
{
    if (!is_member(ample, leaf)) {
        ample->stamps[leaf] = ample->sets;
        ample->members[ample->member_count++] = leaf;
    }
}

/* An enabled rule brings in all its leaves. Returns 1 for the first of them, so that it is counted once. */
static unsigned add_enabled(struct ample *ample, uint32_t leaf, uint32_t bit)
{
    const struct network *network = ample->rulebook->network;
    const struct rule *rule = network_rule(network, bit);
    NETWORK_FOR_CLAUSES(clause, network, rule)
    join(ample, clause->subject);
    return network_clauses(network, rule)->subject == leaf;
}

/* A pending rule has to stay disabled, so one of the leaves that refuse it must be in the set. */
static void add_pending(struct ample *ample, uint32_t bit)
{
    const struct network *network = ample->rulebook->network;
    const struct rule *rule = network_rule(network, bit);
    uint32_t refuser = UINT32_MAX;
    for (uint32_t i = 0; i < rule->clause_count; i++) {
        uint32_t leaf = network_clauses(network, rule)[i].subject;
        if (allows(ample, leaf, rule->first_clause + i, bit))
            continue;
        if (is_member(ample, leaf))
            return;
        refuser = MIN(refuser, leaf);
    }
    join(ample, refuser);
}

/* Closes the set that starts with `seed`, and returns about how many steps it has: 1 only if it has exactly
 * one. It is no use, and the result is `too_many`, if it has that many, an observed one, or only loops. */
static unsigned close_set(struct ample *ample, uint32_t seed, unsigned too_many)
{
    unsigned steps = 0;
    bool moves = false;
    ample->sets++;
    ample->member_count = 0;
    join(ample, seed);
    for (uint32_t next = 0; next < ample->member_count; next++) {
        uint32_t leaf = ample->members[next];
        for (uint32_t column = 0; column < ample->leaves[leaf].width; column++) {
            uint32_t word = ample->leaves[leaf].columns[column];
            uint64_t offered = plane_of(ample, leaf, PLANE_OFFERED)[column],
                     enabled = offered & ample->enabled[word];
            moves |= (enabled & plane_of(ample, leaf, PLANE_MOVES)[column]) != 0;
            steps += (enabled & plane_of(ample, leaf, PLANE_BRANCHES)[column]) != 0;
            for (uint64_t bits = enabled; bits != 0; bits &= bits - 1)
                steps += add_enabled(ample, leaf, word * 64 + __builtin_ctzll(bits));
            if (steps >= too_many || (enabled & ample->observed[word]) != 0)
                return too_many;
            for (uint64_t bits = offered & ample->pending[word]; bits != 0; bits &= bits - 1)
                add_pending(ample, word * 64 + __builtin_ctzll(bits));
        }
    }
    return moves ? steps : too_many;
}

static void find_pending(struct ample *ample)
{
    for (uint32_t word = 0; word < ample->words; word++)
        ample->pending[word] = ~ample->enabled[word];
    ample->pending[ample->tock / 64] &= ~(UINT64_C(1) << ample->tock % 64);
    for (uint32_t leaf = 0; leaf < ample->leaf_count; leaf++) {
        const uint64_t *later = plane_of(ample, leaf, PLANE_ALLOWED_LATER);
        for (uint32_t column = 0; column < ample->leaves[leaf].width; column++)
            ample->pending[ample->leaves[leaf].columns[column]] &= later[column];
    }
}

static bool has_several(const uint64_t *bits, uint32_t words)
{
    bool any = false;
    for (uint32_t word = 0; word < words; word++) {
        if (bits[word] != 0 && (any || (bits[word] & (bits[word] - 1)) != 0))
            return true;
        any |= bits[word] != 0;
    }
    return false;
}

static void keep_chosen(struct ample *ample, uint64_t *enabled)
{
    uint64_t *kept = memset(ample->pending, 0, ample->words * sizeof *kept);
    for (const uint32_t *leaf = ample->chosen; leaf < ample->chosen + ample->chosen_count; leaf++)
        for (uint32_t column = 0; column < ample->leaves[*leaf].width; column++)
            kept[ample->leaves[*leaf].columns[column]] |= plane_of(ample, *leaf, PLANE_OFFERED)[column];
    for (uint32_t word = 0; word < ample->words; word++)
        enabled[word] &= kept[word];
}

void ample_restrict(struct ample *ample, const uint64_t *const *rows, uint64_t *enabled)
{
    if ((enabled[ample->tock / 64] >> ample->tock % 64 & 1) != 0 || !has_several(enabled, ample->words))
        return;
    ample->rows = rows;
    ample->enabled = enabled;
    ample->chosen_count = 0;
    find_pending(ample);
    const struct network *network = ample->rulebook->network;
    uint32_t tock_clauses = network_rule(network, ample->tock)->first_clause;
    unsigned too_many = network->ample->single_steps ? 2 : UINT_MAX;
    for (uint32_t seed = 0; seed < ample->leaf_count && too_many > 1; seed++) {
        unsigned steps = allows(ample, seed, tock_clauses + seed, ample->tock)
                             ? too_many
                             : close_set(ample, seed, too_many);
        if (steps == too_many)
            continue;
        too_many = steps;
        ample->chosen_count = ample->member_count;
        memcpy(ample->chosen, ample->members, ample->member_count * sizeof *ample->chosen);
    }
    if (ample->chosen_count > 0)
        keep_chosen(ample, enabled);
}
