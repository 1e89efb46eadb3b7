/* A network made ready for finding successors. Each rule that can ever be enabled has a bit.
 *
 * The bits of rules over small leaves come from tables: the state is cut into chunks of a few leaves, each
 * chunk selects a row of the rules that it allows, and the rows are ANDed. A large leaf has rows of its own,
 * which are made on demand. If it has too many rules for that, each is instead triggered by the edges of its
 * most selective leaf. Groups then clear the bits of rules that depend on them. */
#ifndef CSPT_COMPILE_NETWORK_RULEBOOK_H
#define CSPT_COMPILE_NETWORK_RULEBOOK_H
#include "cspt/compile/leaf/labels.h"
#include "cspt/compile/network/rows.h"

enum {
    /* Up to this many words of tabled rules, a row has them all. */
    DENSE_ROW_WORDS = 8,
    /* Up to this many words of state, an effect has a change for each. */
    DENSE_STATE_WORDS = 4,
};
#define RULEBOOK_NO_BIT UINT32_MAX

struct chunk {
    struct field field;
    uint32_t width;    /* of a row, in words */
    uint32_t *columns; /* which word of the bits each word of a row stands for; NULL if rows are dense */
    uint64_t *rows;    /* start at a cache line within `block` */
    uint64_t *block;
};

struct driver {
    uint32_t leaf;
    GArray *triggers; /* ascending */
};

struct sparse_word {
    uint32_t word;
    uint64_t bits;
};

/* Each is a GArray of struct sparse_word. */
struct group_masks {
    GArray *members, *need_any, *need_none;
};

/* Turns a word into (word & keep) + add. */
struct change {
    uint64_t keep, add;
};

struct patch {
    uint32_t word;
    struct change change;
};

/* Adds to a field a difference that depends on its value. */
struct lookup {
    struct field field;
    int16_t *differences;
};

static inline uint64_t lookup_difference(const struct lookup *lookup, uint64_t word)
{
    return (uint64_t)(int64_t)lookup->differences[(word >> lookup->field.shift) & lookup->field.mask]
           << lookup->field.shift;
}

/* What a rule does to a state: the changes or patches, the lookups, and then every way to meet the clauses
 * that are left, called branches. A leaf that never moves in the rule is in none of these. */
struct effect {
    event_id event;
    uint32_t lookup_count, branch_count, patch_count;
    uint32_t first_lookup, first_branch, first_patch;
    uint32_t rule;
};

struct rulebook {
    struct network *network;
    struct layout layout;
    /* The tabled rules have the first bits; the others start with the next word. */
    uint32_t tabled_count, tabled_words, bit_count, bit_words;
    uint32_t *bit_of_rule;
    uint64_t *all_tabled, *firing;
    uint64_t *firing_taus; /* those of `firing` that make a tau or a fault */
    GArray *chunks, *drivers, *groups;
    struct leaf_rows *rows;
    uint32_t row_count;
    struct effect *effects; /* for each bit */
    struct change *changes; /* for each bit and word, if states are short */
    GArray *patches, *lookups, *branches;
};

/* What the parts of the construction know about each leaf. */
struct leaf_facts {
    struct labels *labels; /* NULL for a leaf that is expanded on demand */
    GArray *mentions;      /* of struct trigger: the tabled rules that it constrains */
    bool tabled, has_rows; /* at most one */
};

/* Takes the network. NULL once the budget has ended. */
struct rulebook *rulebook_new(struct network *network);
void rulebook_free(struct rulebook *rulebook);

/* Parts of rulebook_new. They fail only once the budget has ended. */
bool rulebook_make_tables(struct rulebook *rulebook, const struct leaf_facts *facts);
bool rulebook_make_effects(struct rulebook *rulebook, const struct leaf_facts *facts);
#endif
