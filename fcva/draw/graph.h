/* Graphs drawn by Graphviz, which is not thread-safe: use these on one thread only. */
#ifndef FCVA_DRAW_GRAPH_H
#define FCVA_DRAW_GRAPH_H
#include <cgraph.h>
#include <glib.h>
#include <stdbool.h>

/* Layout takes far more than linear time, so nothing with more nodes and edges than this is laid out, and
 * a layout that takes longer than this is given up. */
enum { GRAPH_MOST_DRAWN = 1500, GRAPH_MOST_SECONDS = 30 };

/* `id` must differ from that of any other drawing in the same page. `direction` is "TB" or "LR". */
Agraph_t *graph_new(const char *id, const char *direction);
/* Each of these shows `label` as the plain text that it is. */
Agnode_t *graph_node(Agraph_t *graph, const char *label, const char *shape);
Agedge_t *graph_edge(Agnode_t *from, Agnode_t *to, const char *label);
Agraph_t *graph_cluster(Agraph_t *parent, const char *label);
/* Sets an attribute of a graph, node or edge, to a value that holds no user's text. */
void graph_set(void *object, const char *attribute, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each frees the graph. Free the text with g_free. */
char *graph_finish_dot(Agraph_t *graph);
/* One <svg> element. NULL if the graph is too large, or Graphviz cannot lay it out. */
char *graph_finish_svg(Agraph_t *graph);

/* `text` broken into lines of about `width` characters, and cut after `most_lines`. Free with g_free. */
char *graph_wrap(const char *text, int width, int most_lines);
#endif
