#include "refine/parallel/jobs.h"

#include <glib.h>
#include <stdatomic.h>

#include "refine/parallel/crew.h"

struct jobs {
    atomic_size_t next;
    size_t count;
    void (*job)(size_t index, void *context);
    void *context;
};

static void take_jobs(unsigned member, void *context)
{
    (void)member;
    struct jobs *jobs = context;
    for (size_t index = jobs->next++; index < jobs->count; index = jobs->next++)
        jobs->job(index, jobs->context);
}

void jobs_run(size_t count, unsigned threads, void (*job)(size_t index, void *context), void *context)
{
    struct jobs jobs = {.count = count, .job = job, .context = context};
    struct crew *crew = crew_new(MIN(count, threads));
    crew_run(crew, threads, take_jobs, &jobs);
    crew_free(crew);
}
