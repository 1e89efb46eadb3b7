#include "refine/crowd/contents.h"

#include <string.h>

/* The words of a state. The first two are 0 before any arrival, then one more than the sender or the message,
 * and CROWD_NONE once there have been different ones. */
enum { SENDERS, MESSAGES, ARRIVALS, PASSED_OVER, HEAD };

struct numbering *contents_new(struct budget *budget)
{
    struct numbering *contents = numbering_new(0, budget);
    numbering_add(contents, (uint32_t[HEAD]){0}, HEAD * sizeof(uint32_t));
    return contents;
}

uint32_t contents_length(const struct numbering *contents, uint32_t state)
{
    size_t bytes = 0;
    numbering_key(contents, state, &bytes);
    return bytes / sizeof(uint32_t) - HEAD;
}

uint32_t contents_head(const struct numbering *contents, uint32_t state)
{
    size_t bytes = 0;
    const uint32_t *words = numbering_key(contents, state, &bytes);
    return bytes > HEAD * sizeof *words ? words[HEAD] : CROWD_NONE;
}

bool contents_may_overtake(const struct numbering *contents, uint32_t state, const struct roster *roster,
                           uint32_t message)
{
    size_t bytes = 0;
    const uint32_t *words = numbering_key(contents, state, &bytes);
    uint32_t sender = roster->actions[message].sender;
    for (size_t place = HEAD; place < bytes / sizeof *words; place++)
        if (words[place] == message ||
            (sender != CROWD_NONE && roster->actions[words[place]].sender == sender))
            return words[place] == message;
    return false;
}

uint32_t contents_take(struct numbering *contents, uint32_t state, uint32_t message)
{
    size_t bytes = 0, place = HEAD;
    const uint32_t *old = numbering_key(contents, state, &bytes);
    while (old[place] != message)
        place++;
    uint32_t *words = memcpy(g_alloca(bytes), old, place * sizeof *old);
    memcpy(words + place, old + place + 1, bytes - (place + 1) * sizeof *words);
    return numbering_add(contents, words, bytes - sizeof *words);
}

uint32_t contents_pass_over(struct numbering *contents, uint32_t state)
{
    uint32_t words[HEAD];
    memcpy(words, numbering_key(contents, state, NULL), sizeof words);
    words[PASSED_OVER] = true;
    return numbering_add(contents, words, sizeof words);
}

static uint32_t joined(uint32_t so_far, uint32_t next)
{
    return next != CROWD_NONE && (so_far == 0 || so_far == next + 1) ? next + 1 : CROWD_NONE;
}

uint32_t contents_add(struct numbering *contents, uint32_t state, struct arrival arrival,
                      unsigned *presumptions)
{
    size_t bytes = 0;
    const uint32_t *old = numbering_key(contents, state, &bytes);
    uint32_t *words = memcpy(g_alloca(bytes + sizeof *old), old, bytes);
    words[bytes / sizeof *words] = arrival.message;
    if ((*presumptions & PRESUME_NO_RACE) != 0) {
        words[SENDERS] = joined(words[SENDERS], arrival.sender);
        words[MESSAGES] = joined(words[MESSAGES], arrival.message);
    }
    words[ARRIVALS] += (*presumptions & PRESUME_ROOM) != 0;
    if (words[SENDERS] == CROWD_NONE && words[MESSAGES] == CROWD_NONE)
        *presumptions &= ~PRESUME_NO_RACE;
    if (words[ARRIVALS] > arrival.places)
        *presumptions &= ~PRESUME_ROOM;
    if (words[PASSED_OVER])
        *presumptions &= ~PRESUME_NO_LATECOMER;
    return numbering_add(contents, words, bytes + sizeof *words);
}
