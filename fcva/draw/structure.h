/* Drawings of a model. Each is an <svg> element to free with g_free, or NULL if it is too
 * large to lay out. `outline` has the form of a report's "model". */
#ifndef FCVA_DRAW_STRUCTURE_H
#define FCVA_DRAW_STRUCTURE_H
#include <glib.h>
#include <jansson.h>

/* Each instance links to #machine-N, counted from 1. */
char *draw_architecture(const json_t *outline);
/* The k-th state has the class "state-k", and the k-th transition "transition-k", counted from 0. Elements
 * whose IDs are keys of `unreached` are marked. */
char *draw_machine(const char *id, const json_t *machine, const json_t *unreached);
#endif
