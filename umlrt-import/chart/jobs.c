#include "umlrt-import/chart/internal.h"

struct job {
    job_function *function;
    const void *subject;
    struct node *label;
};

struct node *job_label(struct chart *chart, job_function *function, const void *subject, const char *name)
{
    char *key = g_strdup_printf("%" PRIxPTR " %p", (uintptr_t)function, subject);
    struct node *label = g_hash_table_lookup(chart->labels, key);
    if (label != NULL) {
        g_free(key);
        return label;
    }
    struct job *job = UML_NEW(chart->pool, struct job);
    *job = (struct job){function, subject, build_label(chart->builder, name)};
    g_hash_table_insert(chart->labels, pool_keep(chart->pool, key), job->label);
    g_ptr_array_add(chart->jobs, job);
    return job->label;
}

void run_chart_jobs(struct chart *chart)
{
    struct builder *builder = chart->builder;
    UML_EACH (const struct job, job, chart->jobs) {
        if (!builder_has_room(builder))
            return;
        builder->at = job->label;
        builder->like.name = job->label->name;
        job->function(chart, job->subject);
    }
}
