/* Results as JSON, from which every output is made. doc/reference/report-format.md describes the fields. */
#ifndef FCVA_OUTPUT_DESCRIBE_H
#define FCVA_OUTPUT_DESCRIBE_H
#include <jansson.h>

#include "cspt/counterexample.h"
#include "fcva/model.h"

/* `replayed` is what reference_replay gave for it. */
json_t *describe_counterexample(const struct model *model, const struct counterexample *counterexample,
                                const GPtrArray *replayed);
/* The way back. NULL if `described` is malformed or names an event that the script lacks. */
struct counterexample *describe_read_counterexample(struct script *script, const json_t *described);
/* One step at `time`, in the form that a counterexample lists. */
json_t *describe_step(const struct model *model, struct run_step step, int64_t time);
/* Where each sequential part of `process` stands. */
json_t *describe_parts(const struct model *model, const struct process *process);
/* An array of the events' names. */
json_t *describe_events(const struct model *model, const struct event_set *events);
/* {"file", "line", "column"}, or null for no place. */
json_t *describe_place(struct span span);
json_t *describe_diagnostic(const struct diagnostic *diagnostic);
#endif
