/* The positions of an automaton's runs, as doc/reference/requirements.md defines them: each state with the
 * values of the fluents, and one more position for each event. Position 0 is the first. */
#ifndef FCVA_AUDIT_CHECKER_POSITIONS_H
#define FCVA_AUDIT_CHECKER_POSITIONS_H
#include "cspt/base/numbering.h"
#include "fcva/audit/checker/automaton.h"

struct position_key {
    uint32_t state;
    event_id event; /* tau in a state */
    bool fluents[];
};

struct positions {
    struct checker *checker;
    GPtrArray *fluents; /* of struct formula */
    struct numbering *keys;
    /* From a state, an edge leads to the position of its event, and from there a tau to the next state. */
    struct automaton *graph;
};

/* Events that the claim cannot tell from internal steps get no positions. Close it even after a fault. */
struct positions positions_open(struct checker *checker, const struct automaton *automaton,
                                const struct statement *statement);
void positions_close(struct positions *positions);

static inline const struct position_key *position_key(const struct positions *positions, uint32_t position)
{
    return numbering_key(positions->keys, position, NULL);
}

/* The position itself, or after an event the state that follows. */
static inline uint32_t position_settled(const struct positions *positions, uint32_t position)
{
    return position_key(positions, position)->event == EVENT_TAU
               ? position
               : whole_row(positions->graph, position).begin->target;
}
#endif
