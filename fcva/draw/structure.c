#include "fcva/draw/structure.h"

#include "fcva/draw/graph.h"
#include "fcva/output/fields.h"

#define UNREACHED_COLOUR "#b3261e"
#define FRAME_COLOUR "#8793a3"
enum { MOST_LABELLED_CONNECTIONS = 60 };

static Agnode_t *instance_node(Agraph_t *graph, GHashTable *nodes, const char *name)
{
    Agnode_t *node = g_hash_table_lookup(nodes, name);
    if (node == NULL) {
        node = graph_node(graph, *name == '\0' ? "environment" : name, "plaintext");
        g_hash_table_insert(nodes, (char *)name, node);
    }
    return node;
}

char *draw_architecture(const json_t *outline)
{
    Agraph_t *graph = graph_new("architecture-drawing", field_count(outline, "instances") <= 6 ? "LR" : "TB");
    graph_set(graph, "packmode", "array_i");
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_ITEMS (instance, outline, "instances") {
        g_autofree char *label =
            g_strconcat(field_text(instance, "name"), field_has(instance, "class") ? "\n: " : NULL,
                        field_text(instance, "class"), NULL);
        Agnode_t *node = graph_node(graph, label, "box");
        graph_set(node, "style", "filled");
        graph_set(node, "fillcolor", "#eef2f7");
        if (json_is_integer(json_object_get(instance, "machine")))
            graph_set(node, "href", "#machine-%d", (int)field_number(instance, "machine") + 1);
        g_hash_table_insert(nodes, (char *)field_text(instance, "name"), node);
    }
    FOR_ITEMS (connection, outline, "connections") {
        bool directed = field_has(connection, "directed");
        g_autofree char *label = directed
                                     ? graph_wrap(field_text(connection, "protocol"), 24, 3)
                                     : g_strdup_printf(" %s \u2013 %s ", field_text(connection, "from_port"),
                                                       field_text(connection, "to_port"));
        Agedge_t *edge =
            graph_edge(instance_node(graph, nodes, field_text(connection, "from")),
                       instance_node(graph, nodes, field_text(connection, "to")),
                       field_count(outline, "connections") <= MOST_LABELLED_CONNECTIONS ? label : "");
        graph_set(edge, "dir", directed ? "forward" : "none");
    }
    return graph_finish_svg(graph);
}

struct machine_drawing {
    const json_t *machine, *unreached;
    GHashTable *nodes;
};

static bool is_unreached(const struct machine_drawing *drawing, const json_t *element)
{
    return field_has(element, "id") && json_object_get(drawing->unreached, field_text(element, "id")) != NULL;
}

static void mark_if_unreached(const struct machine_drawing *drawing, const json_t *element, void *object,
                              const char *style)
{
    bool unreached = is_unreached(drawing, element);
    graph_set(object, "style", "%s%s%s", style, unreached && *style != '\0' ? "," : "",
              unreached ? "dashed" : "");
    if (unreached) {
        graph_set(object, "color", UNREACHED_COLOUR);
        graph_set(object, "fontcolor", UNREACHED_COLOUR);
    }
}

static Agnode_t *pseudostate_node(Agraph_t *graph, const json_t *state)
{
    static const struct {
        const char *kind, *shape, *label;
    } looks[] = {
        {"initial", "point", ""},      {"junction", "point", ""},    {"choice", "diamond", ""},
        {"within", "circle", ""},      {"deep", "circle", "H*"},     {"shallow", "circle", "H"},
        {"final", "doublecircle", ""}, {"fork", "square", ""},       {"join", "square", ""},
        {"entry", "circle", ""},       {"exit", "circle", "\u00d7"}, {"terminate", "plaintext", "\u00d7"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(looks); i++) {
        if (g_str_has_prefix(field_text(state, "kind"), looks[i].kind)) {
            Agnode_t *node = graph_node(graph, looks[i].label, looks[i].shape);
            const char *size = g_str_equal(looks[i].shape, "point") ? "0.12"
                               : *looks[i].label == '\0'            ? "0.18"
                                                                    : "0.26";
            graph_set(node, "fixedsize", "true");
            graph_set(node, "width", "%s", size);
            graph_set(node, "height", "%s", size);
            return node;
        }
    }
    return NULL;
}

static void add_states(struct machine_drawing *drawing, Agraph_t *graph, const char *parent);

/* A composite state is a frame, with a node inside that bears its name and its own transitions. */
static void add_state(struct machine_drawing *drawing, Agraph_t *graph, const json_t *state, size_t index)
{
    const char *id = field_text(state, "id");
    bool composite = *id != '\0' && field_find(drawing->machine, "states", "parent", id) != NULL;
    Agraph_t *home = composite ? graph_cluster(graph, "") : graph;
    Agnode_t *node = pseudostate_node(home, state);
    if (node == NULL) {
        node = graph_node(home, field_text(state, "name"), composite ? "tab" : "box");
        graph_set(node, "fillcolor", "#ffffff");
        mark_if_unreached(drawing, state, node, composite ? "filled" : "rounded,filled");
    } else if (is_unreached(drawing, state)) {
        mark_if_unreached(drawing, state, node, "");
    }
    graph_set(node, "class", "state-%zu", index);
    g_hash_table_insert(drawing->nodes, (char *)id, node);
    if (composite) {
        graph_set(home, "style", "rounded");
        graph_set(home, "color", FRAME_COLOUR);
        add_states(drawing, home, id);
    }
}

static bool has_several_regions(const json_t *machine, const char *parent)
{
    const json_t *first = NULL;
    FOR_ITEMS (state, machine, "states") {
        const json_t *region = field_is(state, "parent", parent) ? json_object_get(state, "region") : NULL;
        if (first != NULL && region != NULL && !json_equal(first, region))
            return true;
        first = first != NULL ? first : region;
    }
    return false;
}

static Agraph_t *region_frame(Agraph_t *graph, GHashTable *frames, int64_t region)
{
    Agraph_t *frame = g_hash_table_lookup(frames, GINT_TO_POINTER(region));
    if (frame == NULL) {
        frame = graph_cluster(graph, "");
        graph_set(frame, "style", "dashed");
        graph_set(frame, "color", FRAME_COLOUR);
        g_hash_table_insert(frames, GINT_TO_POINTER(region), frame);
    }
    return frame;
}

/* Regions that run side by side each get a dashed frame. */
static void add_states(struct machine_drawing *drawing, Agraph_t *graph, const char *parent)
{
    bool is_divided = has_several_regions(drawing->machine, parent);
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    FOR_ITEMS (state, drawing->machine, "states")
        if (field_is(state, "parent", parent) &&
            !g_hash_table_contains(drawing->nodes, field_text(state, "id")))
            add_state(drawing,
                      is_divided && field_has(state, "region")
                          ? region_frame(graph, frames, field_number(state, "region"))
                          : graph,
                      state, state_index);
}

/* Transitions between the same states share an arrow, unless only some of them are reached. */
static void add_transitions(const struct machine_drawing *drawing)
{
    g_autoptr(json_t) arrows = json_object();
    FOR_ITEMS (transition, drawing->machine, "transitions") {
        g_autofree char *key =
            g_strdup_printf("%d\n%s\n%s", is_unreached(drawing, transition), field_text(transition, "source"),
                            field_text(transition, "target"));
        field_append(arrows, key, json_integer((json_int_t)transition_index));
    }
    const char *key = NULL;
    json_t *indices = NULL;
    json_object_foreach (arrows, key, indices) {
        g_autoptr(GString) label = g_string_new(NULL);
        g_autoptr(GString) classes = g_string_new(NULL);
        const json_t *transition = NULL;
        for (size_t i = 0; i < json_array_size(indices); i++) {
            json_int_t index = json_integer_value(json_array_get(indices, i));
            transition = field_item(drawing->machine, "transitions", index);
            g_autofree char *wrapped = graph_wrap(field_text(transition, "label"), 26, 5);
            if (*wrapped != '\0')
                g_string_append_printf(label, "%s  %s ", label->len == 0 ? "" : "\n", wrapped);
            g_string_append_printf(classes, " transition-%d", (int)index);
        }
        Agnode_t *source = g_hash_table_lookup(drawing->nodes, field_text(transition, "source"));
        Agnode_t *target = g_hash_table_lookup(drawing->nodes, field_text(transition, "target"));
        if (source == NULL || target == NULL)
            continue;
        Agedge_t *edge = graph_edge(source, target, label->str);
        graph_set(edge, "class", "%s", classes->str + 1);
        mark_if_unreached(drawing, transition, edge, "");
    }
}

char *draw_machine(const char *id, const json_t *machine, const json_t *unreached)
{
    if (field_count(machine, "states") + field_count(machine, "transitions") > GRAPH_MOST_DRAWN)
        return NULL;
    Agraph_t *graph = graph_new(id, "TB");
    graph_set(graph, "ranksep", "0.3");
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    struct machine_drawing drawing = {machine, unreached, nodes};
    add_states(&drawing, graph, "");
    add_transitions(&drawing);
    return graph_finish_svg(graph);
}
