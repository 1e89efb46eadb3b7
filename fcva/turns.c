#include "fcva/turns.h"

enum {
    FIRST_TURNS_ONE_IN = 10,
    /* A job starts from nothing, so another turn is of use only if it is so many times as long. */
    WORTHWHILE_FACTOR = 2,
};

struct turns {
    struct budget *budget;
    gint64 deadline;
    turn_job *job;
    void *context;
    size_t count, unfinished;
    double *lengths; /* of each job's latest turn, in seconds; negative once it has finished */
};

static double seconds_left(const struct turns *turns)
{
    return (double)MAX(turns->deadline - g_get_monotonic_time(), 1) / G_USEC_PER_SEC;
}

/* The last job that is left needs no limit of its own. */
static void give_turn(struct turns *turns, size_t index, double seconds)
{
    bool is_limited = turns->deadline != 0 && turns->unfinished > 1;
    struct budget *share = is_limited ? budget_share(turns->budget, 0, seconds) : NULL;
    bool finished = turns->job(index, is_limited ? share : turns->budget, turns->context) || !is_limited;
    budget_free(share);
    turns->lengths[index] = finished ? -1 : seconds;
    turns->unfinished -= finished;
}

/* False if no job got a turn. */
static bool share_what_is_left(struct turns *turns)
{
    bool gave = false;
    for (size_t index = 0, waiting = turns->unfinished; index < turns->count; index++) {
        if (turns->lengths[index] < 0)
            continue;
        double seconds = seconds_left(turns) / (double)waiting--;
        if (budget_is_open(turns->budget) && seconds >= WORTHWHILE_FACTOR * turns->lengths[index]) {
            give_turn(turns, index, seconds);
            gave = true;
        }
    }
    return gave;
}

void turns_take(size_t count, struct budget *budget, gint64 deadline, turn_job *job, void *context)
{
    g_autofree double *lengths = g_new(double, count);
    struct turns turns = {budget, deadline, job, context, count, count, lengths};
    double first = seconds_left(&turns) / FIRST_TURNS_ONE_IN / (double)MAX(count, 1);
    for (size_t index = 0; index < count; index++)
        give_turn(&turns, index, first);
    while (share_what_is_left(&turns))
        continue;
}
