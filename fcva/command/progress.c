#include "fcva/command/progress.h"

#include <stdio.h>

#include "fcva/output/wording.h"

enum { REDRAW_MICROSECONDS = 250 * 1000 };

void progress_line_start(struct progress_line *line, struct budget *budget)
{
    *line = (struct progress_line){
        .lock = PTHREAD_MUTEX_INITIALIZER, .budget = budget, .drawn_at = g_get_monotonic_time()};
}

void progress_line_update(const struct progress *progress, void *context)
{
    struct progress_line *line = context;
    pthread_mutex_lock(&line->lock);
    gint64 now = g_get_monotonic_time();
    if (now - line->drawn_at >= REDRAW_MICROSECONDS) {
        /* Fewer states than before: another search is speaking. */
        uint64_t gained =
            progress->states - (progress->states >= line->drawn_states ? line->drawn_states : 0);
        g_autofree char *states = wording_count(progress->states, "state");
        g_autofree char *rate = wording_number(gained * G_USEC_PER_SEC / (uint64_t)(now - line->drawn_at));
        g_autofree char *memory = g_format_size_full(budget_used(line->budget), G_FORMAT_SIZE_IEC_UNITS);
        fprintf(stderr, "\r%s, %s a second, depth %" G_GUINT64_FORMAT ", %s\033[K", states, rate,
                progress->depth, memory);
        line->drawn_at = now;
        line->drawn_states = progress->states;
        line->visible = true;
    }
    pthread_mutex_unlock(&line->lock);
}

void progress_line_erase(struct progress_line *line)
{
    pthread_mutex_lock(&line->lock);
    if (line->visible)
        fputs("\r\033[K", stderr);
    line->visible = false;
    pthread_mutex_unlock(&line->lock);
}
