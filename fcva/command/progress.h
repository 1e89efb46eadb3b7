/* The live line that a long search keeps on a terminal. */
#ifndef FCVA_COMMAND_PROGRESS_H
#define FCVA_COMMAND_PROGRESS_H
#include <pthread.h>

#include "refine/check.h"

struct progress_line {
    pthread_mutex_t lock;
    struct budget *budget;
    gint64 drawn_at;
    uint64_t drawn_states;
    bool visible;
};

void progress_line_start(struct progress_line *line, struct budget *budget);
/* For search_options.report_progress, with the line as its context. */
void progress_line_update(const struct progress *progress, void *context);
/* Call before printing anything else. */
void progress_line_erase(struct progress_line *line);
#endif
