/* Nodes that the checker has accepted. Each is made once, and only those that a proof needs are written. */
#ifndef FCVA_CERTIFY_DRAFTS_H
#define FCVA_CERTIFY_DRAFTS_H
#include "fcva/audit/checker/automaton.h"

struct draft {
    json_t *fields;
    GPtrArray *parts;            /* of struct draft */
    struct automaton *automaton; /* NULL for a judgement */
    size_t number;               /* among the nodes, once it has been written */
    bool written;
};

struct drafts {
    struct checker *checker;
    GPtrArray *all;
    GHashTable *made;      /* from what was asked for to the draft */
    GHashTable *given_up;  /* from the same to why it could not be made */
    GHashTable *originals; /* from the shape of a formula to the first monitor that has it */
    size_t written_count;
};

struct drafts *drafts_new(const struct basis *basis, size_t work);
void drafts_free(struct drafts *drafts);

/* The functions that return a draft give NULL if the checker did not accept it, and pass on a part that is
 * NULL. Those that have `fields` take them. */
struct draft *draft_leaf(struct drafts *drafts, json_t *fields);
/* The claim's "monitor", "observer" or "specification", which replicas share. */
struct draft *draft_monitor(struct drafts *drafts, const struct statement *statement, const char *process);
struct draft *draft_product(struct drafts *drafts, json_t *fields, const GPtrArray *parts,
                            size_t most_states);
/* All the states of a leaf. */
struct draft *draft_whole(struct drafts *drafts, struct draft *leaf, size_t most_states);
/* With only the `kept` events; or the draft itself, if that makes it no smaller. */
struct draft *draft_minimal(struct drafts *drafts, struct draft *draft, const struct event_set *kept);
struct draft *draft_judgement(struct drafts *drafts, json_t *fields, struct draft *const *parts, size_t count,
                              struct task *task);

/* The names of the declared ones among `events`. */
json_t *drafts_names(const struct drafts *drafts, const struct event_set *events);
/* Appends it, after those of its parts that are not yet there, to a JSON array that has been begun. */
void draft_write(struct drafts *drafts, struct draft *draft, GString *text);
#endif
