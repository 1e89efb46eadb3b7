/* A log of the real program, read but not yet bound to a model. doc/reference/conform.md has the format. */
#ifndef FCVA_CONFORM_LOG_H
#define FCVA_CONFORM_LOG_H
#include "cspt/source/diagnostics.h"

enum { LOG_NO_TIME = -1 };

/* A line that says something. */
struct log_entry {
    uint32_t line;
    uint32_t atom; /* an index of `atoms` */
    int64_t time;  /* as duration_read gives it, or LOG_NO_TIME */
};

/* An event or a state that the log has, however often. */
struct log_atom {
    struct span span;       /* where it first stands */
    struct source *formula; /* the same in the syntax of requirements */
};

struct run_log {
    struct source *source;
    GArray *entries;        /* of struct log_entry; never empty */
    GArray *atoms;          /* of struct log_atom */
    struct span first_time; /* NO_SPAN if there is none */
    bool has_units;
};

/* NULL after an error. */
struct run_log *log_read(const char *path, struct diagnostics *diagnostics);
void log_free(struct run_log *log);
#endif
