#include "fcva/verify/inquiry.h"

#include "fcva/verify/branching.h"
#include "fcva/verify/progress.h"
#include "fcva/verify/safety.h"
#include "fcva/verify/whole.h"

/* The compiled engine is faster by far, so it gets more states for the same effort. */
enum { FIRST_LIMIT = 20000, GROWTH_BITS = 4, WHOLE_FACTOR = 4 };

size_t inquiry_state_limit(const struct verification *verification, unsigned round)
{
    size_t first = verification->options->first_limit;
    return (first != 0 ? first : FIRST_LIMIT) << (GROWTH_BITS * round);
}

static void try_reduced(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    switch (inquiry->question.kind) {
    case QUESTION_TRACES:
    case QUESTION_BOUNDS:
        safety_decide(verification, inquiry, limit);
        break;
    case QUESTION_TIMELOCK:
        progress_decide_timelock(verification, inquiry, limit);
        break;
    case QUESTION_DEADLOCK:
        progress_decide_deadlock(verification, inquiry, limit);
        break;
    case QUESTION_FORMULA:
    case QUESTION_DELAY:
        branching_decide(verification, inquiry, limit);
        break;
    }
}

static void try_whole(struct verification *verification, struct inquiry *inquiry, size_t limit)
{
    struct attempt attempt = attempt_make(verification, "whole", whole_attempt, &inquiry->question,
                                          verification->ensemble->elements, limit);
    inquiry->whole_spent = !attempt.too_large;
    if (attempt.too_large && inquiry->question.entry == NULL)
        verification->whole_exceeds = MAX(verification->whole_exceeds, limit);
    attempt_conclude(verification, &attempt, inquiry, METHOD_WHOLE);
}

bool inquiry_is_over(const struct inquiry *inquiry)
{
    return inquiry->verdict != VERDICT_UNKNOWN || (inquiry->reduced_spent && inquiry->whole_spent);
}

static bool may_go_on(const struct verification *verification, const struct inquiry *inquiry)
{
    return !inquiry_is_over(inquiry) && budget_is_open(verification->search.budget) &&
           !verification_has_errors(verification);
}

void inquiry_pursue(struct verification *verification, struct inquiry *inquiry, unsigned round)
{
    for (; inquiry->rounds_done <= round && may_go_on(verification, inquiry); inquiry->rounds_done++) {
        size_t limit = inquiry_state_limit(verification, inquiry->rounds_done);
        inquiry->reduced_spent |= !verification->composing || inquiry->rounds_done == INQUIRY_LAST_ROUND;
        if (!inquiry->reduced_spent)
            try_reduced(verification, inquiry, limit);
        /* With nothing else to try, there is no point in stopping the whole system's search to begin again.
         */
        bool only_hope = inquiry->reduced_spent && round == INQUIRY_LAST_ROUND;
        /* Where a side condition has found the product too large, it could only show a failure, as the
         * reduced system will. */
        bool futile = !inquiry->reduced_spent && WHOLE_FACTOR * limit <= verification->whole_exceeds;
        if (!inquiry->whole_spent && !futile && may_go_on(verification, inquiry))
            try_whole(verification, inquiry, only_hope ? 0 : WHOLE_FACTOR * limit);
    }
}

void inquiry_clear(struct inquiry *inquiry)
{
    g_free(inquiry->reason);
    json_decref(inquiry->obligations);
    json_decref(inquiry->run);
    *inquiry = (struct inquiry){0};
}
