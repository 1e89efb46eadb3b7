#include "cspt/compile/timed/cases.h"

enum { MOST_CASES = 1 << 14 };

static struct box *box_new(struct timed_automaton *automaton, size_t count)
{
    return timed_allocate(automaton, sizeof(struct box) + count * sizeof(struct clock_range));
}

const struct box *box_of(struct timed_automaton *automaton, size_t clock, int64_t low, int64_t high)
{
    if (low <= 0 && high == NO_BOUND)
        return &BOX_EVERYTHING;
    struct box *box = box_new(automaton, 1);
    box->ranges[box->count++] = (struct clock_range){clock, low, high};
    return box;
}

const struct box *box_with(struct timed_automaton *automaton, const struct box *first,
                           const struct box *second, size_t offset)
{
    if (second->count == 0)
        return first;
    if (first->count == 0 && offset == 0)
        return second;
    struct box *box = box_new(automaton, first->count + second->count);
    for (size_t i = 0; i < first->count; i++)
        box->ranges[box->count++] = first->ranges[i];
    for (size_t i = 0; i < second->count; i++) {
        box->ranges[box->count] = second->ranges[i];
        box->ranges[box->count++].clock += offset;
    }
    return box;
}

static void forget_answers(struct cases *cases)
{
    cases->asked = 0;
    for (size_t i = 0; i <= cases->clock_count; i++) {
        cases->low[i] = 0;
        cases->high[i] = i == 0 ? 0 : NO_BOUND;
    }
}

void cases_start(struct cases *cases, struct timed_automaton *automaton, size_t clock_count)
{
    cases->automaton = automaton;
    cases->clock_count = clock_count;
    cases->count = cases->planned = 0;
    forget_answers(cases);
}

/* Each open question is answered no at first, and yes once all that follows the no has been gone through. */
bool cases_next(struct cases *cases)
{
    cases->planned = cases->asked;
    while (cases->planned > 0 && cases->answers[cases->planned - 1])
        cases->planned--;
    if (cases->planned == 0)
        return false;
    if (++cases->count == MOST_CASES)
        timed_give_up(cases->automaton, "one state has too many combinations of guards");
    cases->answers[cases->planned - 1] = true;
    forget_answers(cases);
    return true;
}

bool cases_reach(struct cases *cases, clock_source clock, int64_t value)
{
    clock &= SOURCE_CLOCK;
    if (value <= cases->low[clock])
        return true;
    if (value > cases->high[clock] || value >= NO_BOUND)
        return false;
    if (cases->asked == MOST_SPLITS)
        timed_give_up(cases->automaton, "one state has too many combinations of guards");
    if (cases->asked >= cases->planned)
        cases->answers[cases->asked] = false;
    if (cases->answers[cases->asked++]) {
        cases->low[clock] = value;
        return true;
    }
    cases->high[clock] = value - 1;
    return false;
}

bool cases_hold(struct cases *cases, const struct box *box, const clock_source *clocks)
{
    /* A range that is known to fail spares splitting on the others. */
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++) {
        size_t clock = clocks[range->clock] & SOURCE_CLOCK;
        if (range->low > cases->high[clock] || range->high < cases->low[clock])
            return false;
    }
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
        if (!cases_reach(cases, clocks[range->clock], range->low) ||
            cases_reach(cases, clocks[range->clock], range->high + 1))
            return false;
    return true;
}

bool cases_enable(struct cases *cases, struct timed_edges edges, const clock_source *clocks)
{
    for (size_t i = 0; i < edges.count; i++)
        if (edges.at[i].guard->count == 0)
            return true;
    for (size_t i = 0; i < edges.count; i++)
        if (cases_hold(cases, edges.at[i].guard, clocks))
            return true;
    return false;
}

const struct box *cases_box(const struct cases *cases)
{
    if (cases->asked == 0)
        return &BOX_EVERYTHING;
    struct box *box = box_new(cases->automaton, MIN(cases->asked, cases->clock_count));
    for (size_t i = 1; i <= cases->clock_count; i++)
        if (cases->low[i] > 0 || cases->high[i] != NO_BOUND)
            box->ranges[box->count++] = (struct clock_range){i, cases->low[i], cases->high[i]};
    return box;
}
