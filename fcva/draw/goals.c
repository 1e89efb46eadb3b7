/* An argument in the shapes of Goal Structuring Notation, laid out from left to right to fit a page. */
#include "fcva/draw/graph.h"
#include "fcva/draw/structure.h"
#include "fcva/output/fields.h"

enum { LEGIBLE_ELEMENTS = 70, MOST_BRANCHES = 6, MOST_UNDEVELOPED = 25, TOP_LEVELS = 2 };

struct drawing {
    const json_t *argument;
    Agraph_t *graph;
    GHashTable *drawn; /* the node of each element */
};

static Agnode_t *element_node(struct drawing *drawing, const char *id)
{
    const json_t *element = json_object_get(drawing->argument, id);
    bool is_solution = g_str_has_prefix(id, "Sn"), is_open = field_has(element, "undeveloped");
    g_autofree char *text = graph_wrap(field_text(element, "text"), *id == 'G' ? 30 : 22, 6);
    g_autofree char *label = g_strconcat(id, "\n", text, is_open ? "\n\u25c7 undeveloped" : "", NULL);
    const char *shape = is_solution || *id == 'A' || *id == 'J' ? "ellipse" : *id == 'S' ? "polygon" : "box";
    Agnode_t *node = graph_node(drawing->graph, label, shape);
    graph_set(node, "fontsize", "9");
    graph_set(node, "margin", "0.06,0.03");
    graph_set(node, "style", *id == 'C' ? "rounded,filled" : "filled");
    graph_set(node, "fillcolor",
              is_open                    ? "#fde7e5"
              : is_solution              ? "#e4f4e8"
              : *id == 'A' || *id == 'J' ? "#fff5d9"
                                         : "#ffffff");
    if (*id == 'S' && !is_solution) {
        /* Graphviz would make a slanted box twice as large as its text. */
        g_auto(GStrv) lines = g_strsplit(label, "\n", 0);
        graph_set(node, "skew", "0.12");
        graph_set(node, "fixedsize", "true");
        graph_set(node, "width", "1.8");
        graph_set(node, "height", "%.2f", 0.15 * g_strv_length(lines) + 0.1);
    }
    if (field_has(element, "url"))
        graph_set(node, "href", "%s", strchr(field_text(element, "url"), '#'));
    g_hash_table_insert(drawing->drawn, (char *)id, node);
    return node;
}

static void add_branches(struct drawing *drawing, const char *id, Agnode_t *node, int depth);

/* An element that is drawn elsewhere is only named, as the notation's away goals are. */
static void add_branch(struct drawing *drawing, Agnode_t *from, const char *id, bool is_context, int depth)
{
    bool is_away = depth >= TOP_LEVELS && (*id == 'G' || g_hash_table_contains(drawing->drawn, id));
    Agnode_t *node = is_away ? graph_node(drawing->graph, id, "note") : element_node(drawing, id);
    Agedge_t *edge = graph_edge(from, node, "");
    graph_set(edge, "arrowhead", is_context ? "empty" : "normal");
    /* Pulls the root up beside the first requirement, where a reader starts. */
    if (depth == TOP_LEVELS - 1 && agdegree(drawing->graph, from, 0, 1) == 1)
        graph_set(edge, "weight", "1000");
    if (is_away) {
        graph_set(node, "fontsize", "9");
        graph_set(node, "height", "0.2");
    } else {
        add_branches(drawing, id, node, depth + 1);
    }
}

static void add_branches(struct drawing *drawing, const char *id, Agnode_t *node, int depth)
{
    static const char *const relations[] = {"inContextOf", "supportedBy"};
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++) {
        size_t shown = 0, undeveloped = 0, skipped = 0;
        FOR_ITEMS (branch, json_object_get(drawing->argument, id), relations[i]) {
            bool is_open = field_has(json_object_get(drawing->argument, text_of(branch)), "undeveloped");
            bool is_requirement = depth == TOP_LEVELS - 1 && i == 1;
            bool fits = is_requirement ? g_hash_table_size(drawing->drawn) < LEGIBLE_ELEMENTS
                                       : shown++ < MOST_BRANCHES;
            if (fits || (is_open && undeveloped++ < MOST_UNDEVELOPED))
                add_branch(drawing, node, text_of(branch), i == 0, depth);
            else
                skipped++;
        }
        g_autofree char *label = g_strdup_printf("and %zu more", skipped);
        if (skipped > 0)
            graph_set(graph_edge(node, graph_node(drawing->graph, label, "plaintext"), ""), "style",
                      "dotted");
    }
}

char *draw_argument(const json_t *argument, const char *root, size_t *left_out)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
    struct drawing drawing = {argument, graph_new("argument-drawing", "LR"), drawn};
    graph_set(drawing.graph, "nodesep", "0.08");
    graph_set(drawing.graph, "ranksep", "0.3");
    /* The side conditions serve many goals, and stand once, by themselves, at the bottom. */
    const char *id = NULL;
    json_t *element = NULL;
    json_object_foreach ((json_t *)argument, id, element)
        if (g_str_has_prefix(id, "G_Condition"))
            add_branches(&drawing, id, element_node(&drawing, id), TOP_LEVELS);
    add_branches(&drawing, root, element_node(&drawing, root), 0);
    *left_out = json_object_size(argument) - g_hash_table_size(drawn);
    return graph_finish_svg(drawing.graph);
}
