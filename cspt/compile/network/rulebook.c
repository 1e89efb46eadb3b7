#include "cspt/compile/network/rulebook.h"

/* A leaf is tabled if it has few states and few rules, and its rows stay within so many words. With few rules
 * but more states, its rows are made on demand. */
enum { TABLED_STATES = 1 << 15, TABLED_MENTIONS = 2048, TABLED_WORDS = 1 << 18 };

static bool gather_facts(const struct network *network, struct leaf_facts *facts)
{
    g_autofree size_t *mentions = g_new0(size_t, network->leaves->len);
    for (size_t i = 0; i < network->rules->len; i++)
        NETWORK_FOR_CLAUSES(clause, network, network_rule(network, i))
    if (clause->kind == CLAUSE_MOVE)
        mentions[clause->subject]++;
    for (size_t i = 0; i < network->leaves->len; i++) {
        const struct leaf *leaf = network_leaf(network, i);
        facts[i].mentions = g_array_new(FALSE, FALSE, sizeof(struct trigger));
        facts[i].has_rows = leaf != NULL && (network->lazy_rows ||
                                             (mentions[i] <= TABLED_MENTIONS && !network->prefers_triggers));
        if (leaf == NULL || leaf->lts == NULL || network->lazy_rows)
            continue;
        facts[i].labels = labels_new(leaf->lts, network->budget);
        if (facts[i].labels == NULL)
            return false;
        size_t width = MIN(mentions[i], network->rules->len / 64 + 1);
        facts[i].tabled = leaf->lts->state_count <= TABLED_STATES && mentions[i] <= TABLED_MENTIONS &&
                          leaf->lts->state_count * width <= TABLED_WORDS;
        facts[i].has_rows &= !facts[i].tabled;
    }
    return true;
}

enum rule_class { RULE_NEVER_ENABLED, RULE_TABLED, RULE_TRIGGERED };

static enum rule_class classify(const struct network *network, const struct rule *rule,
                                const struct leaf_facts *facts)
{
    enum rule_class class = rule->retired ? RULE_NEVER_ENABLED : RULE_TABLED;
    NETWORK_FOR_CLAUSES(clause, network, rule)
    {
        if (clause->kind != CLAUSE_MOVE || class == RULE_NEVER_ENABLED)
            continue;
        const struct leaf_facts *leaf = &facts[clause->subject];
        if (leaf->labels != NULL && labels_find(leaf->labels, clause->low) == NULL)
            class = RULE_NEVER_ENABLED;
        else if (!leaf->tabled && !leaf->has_rows)
            class = RULE_TRIGGERED;
    }
    return class;
}

static void number_rules(struct rulebook *rulebook, const struct leaf_facts *facts)
{
    const struct network *network = rulebook->network;
    g_autoptr(GArray) triggered = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    rulebook->bit_of_rule = g_new(uint32_t, network->rules->len);
    for (uint32_t i = 0; i < network->rules->len; i++) {
        enum rule_class class = classify(network, network_rule(network, i), facts);
        rulebook->bit_of_rule[i] = class == RULE_TABLED ? rulebook->tabled_count++ : RULEBOOK_NO_BIT;
        if (class == RULE_TRIGGERED)
            g_array_append_val(triggered, i);
    }
    uint32_t words = MAX((rulebook->tabled_count + 63) / 64, 1);
    /* Dense rows come in a few widths, each with code of its own. */
    rulebook->tabled_words = words > 2 && words <= DENSE_ROW_WORDS ? (words + 3) / 4 * 4 : words;
    rulebook->bit_count = rulebook->tabled_words * 64;
    for (size_t i = 0; i < triggered->len; i++)
        rulebook->bit_of_rule[g_array_index(triggered, uint32_t, i)] = rulebook->bit_count++;
    rulebook->bit_words = (rulebook->bit_count + 63) / 64;
}

/* The share of its states in which the leaf offers the clause's event; a guess, if that is not known. */
static double density(const struct network *network, const struct clause *clause,
                      const struct leaf_facts *facts)
{
    const struct labels *labels = facts[clause->subject].labels;
    if (labels == NULL)
        return 0.25;
    return (double)labels_find(labels, clause->low)->sources /
           network_leaf(network, clause->subject)->lts->state_count;
}

static void add_trigger(const struct network *network, const struct rule *rule, uint32_t bit,
                        const struct leaf_facts *facts, GArray **triggers)
{
    const struct clause *best = NULL;
    NETWORK_FOR_CLAUSES(clause, network, rule)
    if (clause->kind == CLAUSE_MOVE &&
        (best == NULL || density(network, clause, facts) < density(network, best, facts)))
        best = clause;
    g_assert(best != NULL);
    if (triggers[best->subject] == NULL)
        triggers[best->subject] = g_array_new(FALSE, FALSE, sizeof(struct trigger));
    g_array_append_val(triggers[best->subject], ((struct trigger){best->low, best->high, bit}));
}

static void index_rules(struct rulebook *rulebook, const struct leaf_facts *facts)
{
    const struct network *network = rulebook->network;
    g_autofree GArray **triggers = g_new0(GArray *, network->leaves->len);
    rulebook->all_tabled = g_new0(uint64_t, rulebook->tabled_words);
    rulebook->firing = g_new0(uint64_t, rulebook->bit_words);
    rulebook->firing_taus = g_new0(uint64_t, rulebook->bit_words);
    for (size_t i = 0; i < network->rules->len; i++) {
        const struct rule *rule = network_rule(network, i);
        uint32_t bit = rulebook->bit_of_rule[i];
        if (bit == RULEBOOK_NO_BIT)
            continue;
        rulebook->firing[bit / 64] |= (uint64_t)rule->fires << bit % 64;
        if (rule->event == EVENT_TAU || rule->event >= EVENT_FIRST_FAULT)
            rulebook->firing_taus[bit / 64] |= (uint64_t)rule->fires << bit % 64;
        if (bit >= rulebook->tabled_count) {
            add_trigger(network, rule, bit, facts, triggers);
            continue;
        }
        rulebook->all_tabled[bit / 64] |= 1ULL << bit % 64;
        NETWORK_FOR_CLAUSES(clause, network, rule)
        if (clause->kind == CLAUSE_MOVE)
            g_array_append_val(facts[clause->subject].mentions,
                               ((struct trigger){clause->low, clause->high, bit}));
    }
    for (uint32_t i = 0; i < network->leaves->len; i++) {
        if (triggers[i] != NULL) {
            triggers_sort(triggers[i]);
            g_array_append_val(rulebook->drivers, ((struct driver){i, triggers[i]}));
        }
    }
}

static void prepare_rows(struct rulebook *rulebook, struct leaf_facts *facts)
{
    const struct network *network = rulebook->network;
    rulebook->rows = g_new(struct leaf_rows, network->leaves->len);
    for (uint32_t i = 0; i < network->leaves->len; i++)
        if (facts[i].has_rows && facts[i].mentions->len > 0)
            leaf_rows_init(&rulebook->rows[rulebook->row_count++], network, i, rulebook->layout.fields[i],
                           g_steal_pointer(&facts[i].mentions));
}

static void add_to_mask(GArray *mask, uint32_t bit)
{
    if (bit == RULEBOOK_NO_BIT)
        return;
    if (mask->len == 0 || g_array_index(mask, struct sparse_word, mask->len - 1).word != bit / 64)
        g_array_append_val(mask, ((struct sparse_word){.word = bit / 64}));
    g_array_index(mask, struct sparse_word, mask->len - 1).bits |= 1ULL << bit % 64;
}

static GArray *new_mask(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct sparse_word));
}

static void mask_groups(struct rulebook *rulebook)
{
    const struct network *network = rulebook->network;
    for (size_t i = 0; i < network->groups->len; i++) {
        const GArray *rules = network->groups->pdata[i];
        struct group_masks masks = {new_mask(), new_mask(), new_mask()};
        for (size_t k = 0; k < rules->len; k++)
            add_to_mask(masks.members, rulebook->bit_of_rule[g_array_index(rules, uint32_t, k)]);
        g_array_append_val(rulebook->groups, masks);
    }
    for (size_t i = 0; i < network->rules->len; i++) {
        NETWORK_FOR_CLAUSES(clause, network, network_rule(network, i))
        {
            if (clause->kind != CLAUSE_ANY && clause->kind != CLAUSE_NONE)
                continue;
            struct group_masks *masks = &g_array_index(rulebook->groups, struct group_masks, clause->subject);
            add_to_mask(clause->kind == CLAUSE_ANY ? masks->need_any : masks->need_none,
                        rulebook->bit_of_rule[i]);
        }
    }
}

static void clear_chunk(void *item)
{
    struct chunk *chunk = item;
    g_free(chunk->columns);
    budget_release(chunk->block);
}

static void clear_driver(void *item)
{
    g_array_unref(((struct driver *)item)->triggers);
}

static void clear_masks(void *item)
{
    struct group_masks *masks = item;
    g_array_unref(masks->members);
    g_array_unref(masks->need_any);
    g_array_unref(masks->need_none);
}

static void clear_lookup(void *item)
{
    budget_release(((struct lookup *)item)->differences);
}

static GArray *new_array(size_t item_size, GDestroyNotify clear)
{
    GArray *array = g_array_sized_new(FALSE, FALSE, item_size, 1);
    g_array_set_clear_func(array, clear);
    return array;
}

struct rulebook *rulebook_new(struct network *network)
{
    struct rulebook *rulebook = g_new(struct rulebook, 1);
    *rulebook = (struct rulebook){
        .network = network,
        .layout = layout_new(network),
        .chunks = new_array(sizeof(struct chunk), clear_chunk),
        .drivers = new_array(sizeof(struct driver), clear_driver),
        .groups = new_array(sizeof(struct group_masks), clear_masks),
        .patches = new_array(sizeof(struct patch), NULL),
        .lookups = new_array(sizeof(struct lookup), clear_lookup),
        .branches = new_array(sizeof(struct clause), NULL),
    };
    g_autofree struct leaf_facts *facts = g_new0(struct leaf_facts, network->leaves->len);
    bool ok = gather_facts(network, facts);
    if (ok) {
        number_rules(rulebook, facts);
        index_rules(rulebook, facts);
        prepare_rows(rulebook, facts);
        mask_groups(rulebook);
        ok = rulebook_make_tables(rulebook, facts) && rulebook_make_effects(rulebook, facts);
    }
    for (size_t i = 0; i < network->leaves->len; i++) {
        labels_free(facts[i].labels);
        g_clear_pointer(&facts[i].mentions, g_array_unref);
    }
    if (!ok)
        g_clear_pointer(&rulebook, rulebook_free);
    return rulebook;
}

void rulebook_free(struct rulebook *rulebook)
{
    for (uint32_t i = 0; i < rulebook->row_count; i++)
        leaf_rows_clear(&rulebook->rows[i]);
    g_free(rulebook->rows);
    network_free(rulebook->network);
    layout_clear(&rulebook->layout);
    g_free(rulebook->bit_of_rule);
    g_free(rulebook->all_tabled);
    g_free(rulebook->firing);
    g_free(rulebook->firing_taus);
    budget_release(rulebook->effects);
    budget_release(rulebook->changes);
    GArray *arrays[] = {rulebook->chunks,  rulebook->drivers, rulebook->groups,
                        rulebook->patches, rulebook->lookups, rulebook->branches};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(rulebook);
}
