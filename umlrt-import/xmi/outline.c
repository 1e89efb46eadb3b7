/* Lays each state machine of a lineage over those before it. */
#include "umlrt-import/xmi/outline.h"

struct overlay {
    struct xmi_reader *reader;
    struct xmi_outline *outline;
    GHashTable *current; /* nodes that the machine being laid has made */
    unsigned generation;
};

static void lay_regions(struct overlay *overlay, struct xmi_node *owner, const struct xmi_element *element,
                        unsigned depth);

static bool is_vertex(const struct xmi_element *element)
{
    return xmi_is(element, "State") || xmi_is(element, "FinalState") || xmi_is(element, "Pseudostate");
}

static bool is_initial(const struct xmi_element *element)
{
    return xmi_is(element, "Pseudostate") &&
           (!xmi_has(element, "kind") || xmi_value_is(element, "kind", "initial"));
}

static struct xmi_node *new_node(struct overlay *overlay, GPtrArray *siblings)
{
    struct uml_pool *scratch = overlay->reader->scratch;
    struct xmi_node *node = UML_NEW(scratch, struct xmi_node);
    *node = (struct xmi_node){.layers = uml_pool_list(scratch),
                              .regions = uml_pool_list(scratch),
                              .vertices = uml_pool_list(scratch)};
    g_hash_table_add(overlay->current, node);
    if (siblings != NULL)
        g_ptr_array_add(siblings, node);
    return node;
}

/* Adds the element to the node that it redefines, or else to `unmarked`, or else to a new one among
 * `siblings`. */
static struct xmi_node *lay(struct overlay *overlay, struct xmi_element *element, GPtrArray *siblings,
                            struct xmi_node *unmarked)
{
    struct xmi_reader *reader = overlay->reader;
    const struct xmi_element *redefined = xmi_redefined(reader, element);
    struct xmi_node *node = g_hash_table_lookup(overlay->outline->nodes, redefined);
    if (node != NULL && (is_vertex(element) ? !is_vertex(redefined) : !xmi_is(redefined, element->type)))
        node = NULL;
    if (redefined != NULL && node == NULL &&
        xmi_is_present(reader, redefined, "what '%s' redefines", xmi_name(reader, element)))
        xmi_error(reader, element, "%s '%s' redefines '%s', which it does not inherit", element->type,
                  xmi_name(reader, element), xmi_name(reader, redefined));
    node = node != NULL ? node : unmarked != NULL ? unmarked : new_node(overlay, siblings);
    g_ptr_array_add(node->layers, element);
    xmi_take(element);
    if (is_vertex(element) && element->id != NULL &&
        g_hash_table_lookup(element->file->by_id, element->id) != element)
        xmi_doubt(reader, element, "id", "has the ID of another element, so no transition can reach it");
    /* Some tools write it outside the machine. */
    if (element->parent == NULL || !element->parent->is_read)
        xmi_link(reader, xmi_last(overlay->outline->root->layers), element);
    node->generation = overlay->generation;
    node->is_excluded = xmi_excludes(reader, element);
    g_hash_table_insert(overlay->outline->nodes, element, node);
    return node;
}

static bool is_new(struct overlay *overlay, const struct xmi_element *element)
{
    return xmi_is_present(overlay->reader, element, "a part of the state machine") &&
           !g_hash_table_contains(overlay->outline->nodes, element) &&
           xmi_may_copy(overlay->reader, element->span, 1);
}

static void lay_vertex(struct overlay *overlay, struct xmi_node *owner, struct xmi_element *element,
                       unsigned depth)
{
    /* A pseudostate cannot say that it redefines another, but a region has only one initial point. */
    if (is_initial(element))
        UML_EACH (struct xmi_node, other, owner->vertices)
            other->is_excluded |=
                is_initial(xmi_last(other->layers)) && !g_hash_table_contains(overlay->current, other);
    struct xmi_node *node = lay(overlay, element, owner->vertices, NULL);
    if (node->layers->len == 1)
        g_ptr_array_add(overlay->outline->vertices, node);
    lay_regions(overlay, node, element, depth + 1);
}

static void lay_contents(struct overlay *overlay, struct xmi_node *region, const struct xmi_element *element,
                         unsigned depth)
{
    XMI_CHILDREN (written, element) {
        if (!xmi_has_tag(written, "subvertex") && !xmi_has_tag(written, "transition") &&
            !xmi_has_tag(written, "ownedMember"))
            continue;
        struct xmi_element *child = xmi_resolve(overlay->reader, written);
        if (!is_new(overlay, child))
            continue;
        if (g_str_has_suffix(child->type, "Transition"))
            lay(overlay, child, overlay->outline->transitions, NULL);
        else if (is_vertex(child))
            lay_vertex(overlay, region, child, depth);
        else if (xmi_has_tag(written, "subvertex"))
            diagnostic_hint(xmi_error(overlay->reader, child, "vertex '%s' is a '%s', which is not supported",
                                      xmi_name(overlay->reader, child), child->type),
                            "use a state or a pseudostate");
    }
}

/* Older files do not say which region they extend: it is the only one, or the one of the same name. */
static struct xmi_node *inherited_region(struct overlay *overlay, const struct xmi_node *owner,
                                         const struct xmi_element *element)
{
    if (!g_hash_table_contains(overlay->current, owner))
        UML_EACH (struct xmi_node, region, owner->regions)
            if (!g_hash_table_contains(overlay->current, region) &&
                (xmi_is_real_time(overlay->reader) ||
                 strcmp(xmi_layered_name(overlay->reader, region->layers),
                        xmi_name(overlay->reader, element)) == 0))
                return region;
    return NULL;
}

/* Visual Paradigm writes vertices straight into their owner, with no region between. */
static void lay_loose_vertices(struct overlay *overlay, struct xmi_node *owner,
                               const struct xmi_element *element, unsigned depth)
{
    bool has_some = false;
    XMI_CHILDREN (child, element)
        has_some |= is_vertex(child) && !xmi_has_tag(child, "connectionPoint") &&
                    !g_hash_table_contains(overlay->outline->nodes, child);
    if (!has_some)
        return;
    if (owner->regions->len == 0)
        g_ptr_array_add(new_node(overlay, owner->regions)->layers, (void *)element);
    lay_contents(overlay, owner->regions->pdata[0], element, depth);
}

static void lay_regions(struct overlay *overlay, struct xmi_node *owner, const struct xmi_element *element,
                        unsigned depth)
{
    struct xmi_reader *reader = overlay->reader;
    if (depth > UML_MAXIMUM_NESTING) {
        xmi_error(reader, element, "'%s' lies more than %d states deep", xmi_name(reader, element),
                  UML_MAXIMUM_NESTING);
        return;
    }
    XMI_CHILDREN (written, element) {
        bool is_region = xmi_has_tag(written, "region");
        if (!is_region && !xmi_has_tag(written, "connectionPoint") && !xmi_has_tag(written, "connection"))
            continue;
        struct xmi_element *child = xmi_resolve(reader, written);
        if (!is_new(overlay, child))
            continue;
        if (is_region)
            lay_contents(overlay,
                         lay(overlay, child, owner->regions, inherited_region(overlay, owner, child)), child,
                         depth);
        else
            lay(overlay, child, owner->vertices, NULL);
    }
    lay_loose_vertices(overlay, owner, element, depth);
}

/* Visual Paradigm also keeps a diagram's states in a package, apart from the machine that has their
 * transitions. Enterprise Architect lets a transition end at another state machine, which is then a state of
 * this one. */
static void adopt_end(struct overlay *overlay, const struct xmi_element *transition, const char *feature)
{
    struct xmi_outline *outline = overlay->outline;
    struct xmi_element *end = xmi_target(overlay->reader, transition, feature);
    if (end == NULL || end->absence != NULL || g_hash_table_contains(outline->nodes, end))
        return;
    if (overlay->reader->tool == XMI_VISUAL_PARADIGM) {
        while (is_vertex(end->parent) || xmi_is(end->parent, "Region"))
            end = end->parent;
        if (is_vertex(end) && end->parent != NULL)
            lay_loose_vertices(overlay, outline->root, end->parent, 0);
    } else if (overlay->reader->tool == XMI_ENTERPRISE_ARCHITECT && xmi_is(end, "StateMachine") &&
               end != xmi_last(outline->root->layers) && outline->root->regions->len > 0) {
        struct xmi_node *region = g_hash_table_lookup(outline->nodes, transition->parent);
        lay_vertex(overlay,
                   region != NULL && xmi_is(transition->parent, "Region") ? region
                                                                          : outline->root->regions->pdata[0],
                   end, 0);
    }
}

/* Takes in the transitions that leave our vertices but are written outside any region, and their far ends. */
static void adopt_strays(struct overlay *overlay)
{
    const struct xmi_outline *outline = overlay->outline;
    for (guint vertex = 0, transition = 0;
         vertex < outline->vertices->len || transition < outline->transitions->len;) {
        bool is_transition = transition < outline->transitions->len;
        const struct xmi_node *node =
            is_transition ? outline->transitions->pdata[transition++] : outline->vertices->pdata[vertex++];
        const struct xmi_element *element = xmi_last(node->layers);
        if (is_transition) {
            adopt_end(overlay, element, "source");
            adopt_end(overlay, element, "target");
        }
        const GPtrArray *strays = xmi_stray_transitions(overlay->reader, element);
        UML_EACH (struct xmi_element, stray, strays)
            if (is_new(overlay, stray))
                lay(overlay, stray, outline->transitions, NULL);
    }
}

static bool redefines_anything(struct xmi_reader *reader, const struct xmi_element *machine)
{
    XMI_CHILDREN (region, machine) {
        if (!xmi_has_tag(region, "region"))
            continue;
        if (xmi_redefined(reader, region) != NULL)
            return true;
        XMI_CHILDREN (child, region)
            if (xmi_redefined(reader, child) != NULL)
                return true;
    }
    return false;
}

/* Editors leave initial points behind that lead nowhere; one of them does not count against the real one. */
static void drop_idle_initial_points(struct xmi_reader *reader, const struct xmi_outline *outline)
{
    UML_EACH (struct xmi_node, transition, outline->transitions) {
        struct xmi_node *source = g_hash_table_lookup(
            outline->nodes, xmi_target(reader, xmi_layer_with(transition->layers, "source"), "source"));
        if (source != NULL && !transition->is_excluded)
            source->is_source = true;
        struct xmi_node *target = g_hash_table_lookup(
            outline->nodes, xmi_target(reader, xmi_layer_with(transition->layers, "target"), "target"));
        if (target != NULL && !transition->is_excluded)
            target->is_target = true;
    }
    UML_EACH (struct xmi_node, node, outline->vertices)
        if (is_initial(xmi_last(node->layers)) && !node->is_source && !node->is_excluded) {
            node->is_excluded = true;
            xmi_warning(reader, xmi_last(node->layers),
                        "initial point '%s' has no transition, and is left out",
                        xmi_layered_name(reader, node->layers));
        }
}

struct xmi_outline *xmi_outline(struct xmi_reader *reader, struct xmi_element *machine,
                                struct xmi_element *inherited)
{
    GPtrArray *lineage = xmi_machine_lineage(reader, machine);
    if (lineage->len == 1 && inherited != NULL && redefines_anything(reader, machine)) {
        lineage = xmi_machine_lineage(reader, inherited);
        g_ptr_array_add(lineage, machine);
    }
    g_autoptr(GHashTable) current = g_hash_table_new(NULL, NULL);
    struct xmi_outline *outline = UML_NEW(reader->scratch, struct xmi_outline);
    struct overlay overlay = {reader, outline, current, 0};
    *outline =
        (struct xmi_outline){new_node(&overlay, NULL), uml_pool_list(reader->scratch),
                             uml_pool_list(reader->scratch), uml_pool_table(reader->scratch, NULL, NULL)};
    UML_EACH (struct xmi_element, layer, lineage) {
        g_ptr_array_add(outline->root->layers, layer);
        xmi_take(layer);
        /* RTist puts it on a machine whether or not that extends another. */
        xmi_stereotype(reader, layer, "RTRedefinableElement");
        lay_regions(&overlay, outline->root, layer, 0);
        adopt_strays(&overlay);
        g_hash_table_remove_all(current);
        overlay.generation++;
    }
    drop_idle_initial_points(reader, outline);
    return outline;
}
