/* Branching bisimilarity lets any state of a class match an edge of the quotient after concealed steps that
 * stay in the class. So a path is followed downwards: each part finds those steps in its source, and has the
 * parts or the element that the source was made of take them. */
#include "refine/compose/extend.h"

enum { MOST_LOOPING_MOVES = 1 << 21 };

struct extension {
    struct walk *walk;
    GHashTable *positions; /* from a product to its state */
    bool *busy;            /* by group */
};

static bool advance(struct extension *extension, const struct part *part, struct lts_edge edge,
                    GArray *moves);

static uint32_t position(const struct extension *extension, const struct product *product)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(extension->positions, product));
}

static bool is_private(event_id event)
{
    return event == EVENT_TAU || event == EVENT_OTHER;
}

static bool has_loop(const struct part *part, uint32_t state, event_id event)
{
    struct edges edges;
    if (!automaton_edges(part->automaton, state, &edges))
        return false;
    edges = edges_with(edges, event);
    for (uint32_t i = 0; i < edges.count; i++) {
        if (automaton_target(part->automaton, &edges.items[i]) == state)
            return true;
    }
    return false;
}

/* The part whose own step on `event` leads from `source` to the part states in `targets`. */
static uint32_t mover_of(const struct product *product, uint32_t source, event_id event,
                         const uint32_t *targets)
{
    g_autofree uint32_t *sources = g_new(uint32_t, product->part_count);
    product_read_state(product, source, sources);
    uint32_t part = 0;
    while (part < product->part_count && sources[part] == targets[part])
        part++;
    if (part < product->part_count)
        return part;
    for (part = 0; part + 1 < product->part_count; part++) {
        if (has_loop(product->parts[part], sources[part], event))
            break;
    }
    return part;
}

/* All that take an edge here append the elements' last moves to `moves`, and leave it to the caller to make a
 * step of them. Private steps they make at once. */
static bool take_product_edge(struct extension *extension, const struct product *product,
                              struct lts_edge edge, GArray *moves)
{
    uint32_t source = position(extension, product);
    g_autofree uint32_t *targets = g_new(uint32_t, product->part_count);
    product_read_state(product, edge.target, targets);
    uint32_t mover = is_private(edge.event) ? mover_of(product, source, edge.event, targets) : UINT32_MAX;
    g_hash_table_insert(extension->positions, (void *)product, GUINT_TO_POINTER(edge.target));
    for (uint32_t i = 0; i < product->part_count; i++) {
        const struct part *part = product->parts[i];
        if ((i == mover || edge.event == EVENT_TOCK || event_set_has(part->alphabet, edge.event)) &&
            !advance(extension, part, (struct lts_edge){edge.event, targets[i]}, moves))
            return false;
    }
    return true;
}

static void make_step(struct extension *extension, event_id event, GArray *moves)
{
    if (moves->len > 0)
        walk_add_step(extension->walk, event, (const struct walk_move *)moves->data, moves->len);
    g_array_set_size(moves, 0);
}

static bool take_source_edge(struct extension *extension, const struct part *part, struct lts_edge edge,
                             GArray *moves)
{
    bool concealed = is_private(part_label(part, edge.event));
    g_autoptr(GArray) own = concealed ? g_array_new(FALSE, FALSE, sizeof(struct walk_move)) : NULL;
    if (concealed)
        moves = own;
    if (part->element != NULL)
        g_array_append_val(moves, ((struct walk_move){part->element->index, edge.target}));
    else if (!take_product_edge(extension, part->product, edge, moves))
        return false;
    if (concealed)
        make_step(extension, edge.event, own);
    return true;
}

struct visit {
    struct lts_edge edge;
    uint32_t previous;
};

/* The edges of the source from `start` that match `wanted`, last first. Empty if there are none. */
static GArray *match(const struct part *part, uint32_t start, struct lts_edge wanted)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct lts_edge));
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(struct visit));
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_array_append_val(visits, ((struct visit){.edge.target = start}));
    for (uint32_t next = 0; next < visits->len; next++) {
        uint32_t state = g_array_index(visits, struct visit, next).edge.target;
        LTS_FOR_EDGES (edge, part->source, state) {
            event_id label = part_label(part, edge->event);
            if (label == wanted.event && part->classes[edge->target] == wanted.target) {
                g_array_append_vals(found, edge, 1);
                for (uint32_t at = next; at != 0; at = g_array_index(visits, struct visit, at).previous)
                    g_array_append_val(found, g_array_index(visits, struct visit, at).edge);
                return found;
            }
            if (label == EVENT_TAU && part->classes[edge->target] == part->classes[start] &&
                g_hash_table_add(met, GUINT_TO_POINTER(edge->target)))
                g_array_append_val(visits, ((struct visit){*edge, next}));
        }
    }
    return found;
}

static bool advance(struct extension *extension, const struct part *part, struct lts_edge edge, GArray *moves)
{
    if (part->source == NULL)
        return take_source_edge(extension, part, edge, moves);
    uint32_t start = part->element != NULL ? extension->walk->states[part->element->index]
                                           : position(extension, part->product);
    g_autoptr(GArray) found = match(part, start, edge);
    bool ok = found->len > 0;
    for (guint i = found->len; ok && i-- > 0;)
        ok = take_source_edge(extension, part, g_array_index(found, struct lts_edge, i), moves);
    return ok;
}

/* Says of every element under the product whether a route steers it. */
static void steer(struct extension *extension, const struct product *product, bool steered)
{
    for (uint32_t i = 0; i < product->part_count; i++) {
        const struct part *part = product->parts[i];
        if (part->element == NULL) {
            steer(extension, part->product, steered);
            continue;
        }
        size_t index = part->element->index;
        extension->walk->automata[index] = part->source != NULL ? part->element->whole : part->automaton;
        extension->busy[extension->walk->topology->group_of[index]] = steered;
    }
}

/* Takes one edge of a route. The moves of a tock are left in `tocks`. */
static bool follow(struct extension *extension, const struct route *route, size_t index, GArray *tocks)
{
    struct lts_edge edge = g_array_index(route->path, struct lts_edge, index);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
    GArray *moves = edge.event == EVENT_TOCK ? tocks : own;
    bool ok = route->minimised != NULL ? advance(extension, route->minimised, edge, moves)
                                       : take_product_edge(extension, route->product, edge, moves);
    make_step(extension, edge.event, own);
    return ok;
}

static bool is_tock(const struct route *route, size_t index)
{
    return g_array_index(route->path, struct lts_edge, index).event == EVENT_TOCK;
}

static bool pass_time(struct extension *extension, GArray *tocks)
{
    if (!walk_await_tock(extension->walk, extension->busy, tocks))
        return false;
    walk_add_step(extension->walk, EVENT_TOCK, (const struct walk_move *)tocks->data, tocks->len);
    g_array_set_size(tocks, 0);
    return true;
}

static bool follow_side_by_side(struct extension *extension, const struct route *routes, size_t count)
{
    g_autofree size_t *done = g_new0(size_t, count + 1);
    g_autoptr(GArray) tocks = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
    for (;;) {
        bool any_waits = false;
        for (size_t i = 0; i < count; i++) {
            bool waits = false;
            for (; !waits && done[i] < routes[i].path->len; done[i]++) {
                waits = is_tock(&routes[i], done[i]);
                if (!follow(extension, &routes[i], done[i], tocks))
                    return false;
            }
            if (!waits)
                steer(extension, routes[i].product, false);
            any_waits |= waits;
        }
        if (!any_waits)
            return true;
        if (!pass_time(extension, tocks))
            return false;
    }
}

static bool follow_stretch(struct extension *extension, const struct route *route, size_t start, size_t end)
{
    g_autoptr(GArray) tocks = g_array_new(FALSE, FALSE, sizeof(struct walk_move));
    for (size_t i = start; i < end; i++) {
        if (!follow(extension, route, i, tocks) || (is_tock(route, i) && !pass_time(extension, tocks)))
            return false;
    }
    return true;
}

static bool follow_loop(struct extension *extension, const struct route *route)
{
    struct walk *walk = extension->walk;
    g_autoptr(GHashTable) met =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    if (!follow_stretch(extension, route, 0, route->loop_start))
        return false;
    for (size_t once = 0; walk->loop_start == COUNTEREXAMPLE_NO_LOOP;) {
        g_autoptr(GBytes) state = g_bytes_new(walk->states, walk->topology->elements->len * sizeof(uint32_t));
        void *before = NULL;
        if (g_hash_table_lookup_extended(met, state, NULL, &before)) {
            walk->loop_start = GPOINTER_TO_SIZE(before);
        } else if (once > 0 && walk->moves->len > MOST_LOOPING_MOVES) {
            walk_truncate(walk, once);
            break;
        } else {
            g_hash_table_insert(met, g_steal_pointer(&state), GSIZE_TO_POINTER(walk->steps->len));
            if (!follow_stretch(extension, route, route->loop_start, route->path->len))
                return false;
            once = once == 0 ? walk->steps->len : once;
        }
    }
    return true;
}

struct walk *extend_routes(const struct topology *topology, const struct route *routes, size_t count)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autofree bool *busy = g_new0(bool, topology->groups->len + 1);
    struct extension extension = {walk_new(topology), positions, busy};
    for (size_t i = 0; i < count; i++)
        steer(&extension, routes[i].product, true);
    bool loops = count == 1 && routes->loop_start < routes->path->len;
    if (!(loops ? follow_loop(&extension, routes) : follow_side_by_side(&extension, routes, count)))
        g_clear_pointer(&extension.walk, walk_free);
    return extension.walk;
}
