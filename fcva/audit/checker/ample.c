/* Ample sets, after Valmari's stubborn sets. The members of one can move only by its own steps until the next
 * tock, which its seed holds up. So any run from here either has one of those steps, which may as well come
 * first, or can be followed by one. */
#include "fcva/audit/checker/parallel.h"

static bool is_member(const struct unfolding *unfolding, uint32_t part)
{
    return unfolding->stamps[part] == unfolding->stamp;
}

static void join(struct unfolding *unfolding, uint32_t part)
{
    if (!is_member(unfolding, part)) {
        unfolding->stamps[part] = unfolding->stamp;
        unfolding->members[unfolding->member_count++] = part;
    }
}

/* An event that is refused must stay so: by a member, or by a part that will not offer it in this instant. */
static void keep_refused(struct unfolding *unfolding, event_id event)
{
    const struct parallel *parallel = &unfolding->parallel;
    uint32_t refuser = UINT32_MAX;
    FOR_HOLDERS (holder, parallel, event) {
        if (row_has(unfolding->rows[*holder], event))
            continue;
        if (is_member(unfolding, *holder) ||
            !may_offer_soon(parallel->checker, parallel->parts[*holder], unfolding->states[*holder], event))
            return;
        refuser = MIN(refuser, *holder);
    }
    join(unfolding, refuser);
}

/* How many steps on the event there are, and 2^16 for any more. */
static size_t count_steps(const struct unfolding *unfolding, event_id event)
{
    size_t steps = 1;
    FOR_HOLDERS (holder, &unfolding->parallel, event) {
        struct row row = row_with(unfolding->rows[*holder], event);
        steps = MIN(steps * (size_t)(row.end - row.begin), 1 << 16);
        if (steps == 0)
            break;
    }
    return steps;
}

size_t ample_gather(struct unfolding *unfolding, uint32_t seed, size_t most)
{
    const struct parallel *parallel = &unfolding->parallel;
    if (seed >= parallel->count || row_has(unfolding->rows[seed], EVENT_TOCK))
        return 0;
    unfolding->stamp++;
    unfolding->member_count = 0;
    join(unfolding, seed);
    size_t total = 0;
    for (uint32_t next = 0; next < unfolding->member_count && total <= most; next++) {
        uint32_t part = unfolding->members[next];
        struct row row = unfolding->rows[part];
        parallel->checker->work += (size_t)(row.end - row.begin);
        FOR_ROW (edge, row) {
            event_id event = edge->event;
            total += event == EVENT_TAU;
            if (event == EVENT_TAU || event == EVENT_TOCK || (edge > row.begin && edge[-1].event == event))
                continue;
            size_t steps = count_steps(unfolding, event);
            if (steps == 0) {
                keep_refused(unfolding, event);
                continue;
            }
            if (event_set_has(unfolding->observed, event))
                return 0;
            /* The steps are counted once, for the first holder. */
            total += parallel->holders[parallel->first[event - parallel->lowest]] == part ? steps : 0;
            FOR_HOLDERS (holder, parallel, event)
                join(unfolding, *holder);
        }
    }
    return total <= most ? total : 0;
}
