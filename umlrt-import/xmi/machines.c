/* From the outline of a state machine to the model's, with each submachine written out in its state. */
#include "umlrt-import/xmi/outline.h"

struct building {
    struct xmi_reader *reader;
    const struct uml_class *class;
    GHashTable *members;
    struct uml_machine *machine;
    GHashTable *ids;
    GPtrArray *open_machines; /* elements: the machine, and the submachines that we are in */
};

static void build_outline(struct building *building, const struct xmi_outline *outline,
                          struct uml_vertex *state);
static void build_inside(struct building *building, const struct xmi_node *node, struct uml_vertex *state);

static const char *unique_id(struct building *building, const struct xmi_node *node)
{
    const char *written = ((const struct xmi_element *)node->layers->pdata[0])->id;
    const char *id = uml_pool_text(building->reader->pool, written != NULL ? written : "element");
    while (g_hash_table_contains(building->ids, id))
        id = xmi_format(building->reader, "%s_%u", id, g_hash_table_size(building->ids));
    g_hash_table_add(building->ids, (char *)id);
    return id;
}

/* Takes `description`. */
static const char *in_class(struct building *building, char *description)
{
    const char *text = xmi_format(building->reader, "%s in '%s'", description, building->class->name);
    g_free(description);
    return text;
}

static enum uml_vertex_kind vertex_kind(struct building *building, const struct xmi_node *node)
{
    static const char *const kinds[] = {
        [UML_FINAL] = "final",
        [UML_INITIAL] = "initial",
        [UML_CHOICE] = "choice",
        [UML_JUNCTION] = "junction",
        [UML_DEEP_HISTORY] = "deepHistory",
        [UML_SHALLOW_HISTORY] = "shallowHistory",
        [UML_ENTRY_POINT] = "entryPoint",
        [UML_EXIT_POINT] = "exitPoint",
        [UML_FORK] = "fork",
        [UML_JOIN] = "join",
        [UML_TERMINATE] = "terminate",
    };
    const struct xmi_element *element = xmi_last(node->layers), *layer = xmi_layer_with(node->layers, "kind");
    if (xmi_is(element, "FinalState"))
        return UML_FINAL;
    if (xmi_is(element, "State") || xmi_is(element, "StateMachine"))
        return UML_STATE;
    if (layer == NULL)
        return UML_INITIAL;
    for (enum uml_vertex_kind kind = UML_FINAL; kind < G_N_ELEMENTS(kinds); kind++)
        if (xmi_value_is(layer, "kind", kinds[kind]))
            return kind;
    xmi_error(building->reader, layer, "pseudostate '%s' in '%s' is of the unknown kind '%s'",
              xmi_name(building->reader, layer), building->class->name, xmi_value(layer, "kind"));
    return UML_JUNCTION;
}

static bool is_point(enum uml_vertex_kind kind)
{
    return kind == UML_ENTRY_POINT || kind == UML_EXIT_POINT;
}

static unsigned depth_of(const struct uml_vertex *vertex)
{
    unsigned depth = 0;
    for (; vertex != NULL; vertex = vertex->parent)
        depth++;
    return depth;
}

/* A reference to a connection point becomes that point of the state's own copy of the submachine. */
static void bind_reference(struct building *building, struct xmi_node *reference,
                           const struct xmi_outline *inner, const char *state)
{
    struct xmi_reader *reader = building->reader;
    const struct xmi_element *element = xmi_last(reference->layers);
    const GPtrArray *entries = xmi_targets(reader, element, "entry"),
                    *exits = xmi_targets(reader, element, "exit");
    const struct xmi_node *point =
        entries->len + exits->len == 1 && inner != NULL
            ? g_hash_table_lookup(inner->nodes, (entries->len > 0 ? entries : exits)->pdata[0])
            : NULL;
    if (point == NULL || point->vertex == NULL)
        xmi_error(reader, element, "connection '%s' of %s does not name exactly one point of its submachine",
                  xmi_name(reader, element), state);
    else
        reference->vertex = point->vertex;
}

static const struct xmi_outline *build_submachine(struct building *building, const struct xmi_node *node,
                                                  struct uml_vertex *state, const char *description)
{
    struct xmi_reader *reader = building->reader;
    struct xmi_element *submachine =
        xmi_target(reader, xmi_layer_with(node->layers, "submachine"), "submachine");
    if (submachine == NULL || !xmi_is_present(reader, submachine, "the submachine of %s", description))
        return NULL;
    if (g_ptr_array_find(building->open_machines, submachine, NULL)) {
        xmi_error(reader, xmi_last(node->layers), "the submachine of %s contains that state itself",
                  description);
        return NULL;
    }
    g_ptr_array_add(building->open_machines, submachine);
    /* Visual Paradigm wraps the diagram's machine in another. */
    if (!xmi_has(submachine, "region") && xmi_is(xmi_peek_child(submachine, "ownedBehavior"), "StateMachine"))
        submachine = xmi_child(submachine, "ownedBehavior");
    const struct xmi_outline *inner = xmi_outline(reader, submachine, NULL);
    build_outline(building, inner, state);
    g_ptr_array_remove_index(building->open_machines, building->open_machines->len - 1);
    return inner;
}

/* Enterprise Architect lists a state's actions in its extension, also where it does not export them. */
static void check_extension(struct xmi_reader *reader, const struct xmi_element *state)
{
    const struct xmi_element *operations = xmi_peek_child(xmi_extension(reader, state), "operations");
    if (operations == NULL)
        return;
    XMI_CHILDREN (operation, operations) {
        const char *id = xmi_peek(operation, "idref");
        const struct xmi_element *exported = id != NULL ? g_hash_table_lookup(state->file->by_id, id) : NULL;
        if (exported == NULL)
            xmi_doubt(reader, state, "operations", "has an action '%s' that only the tool's extension holds",
                      xmi_name(reader, operation));
    }
}

static void build_state(struct building *building, const struct xmi_node *node, struct uml_vertex *state)
{
    struct xmi_reader *reader = building->reader;
    const char *description = in_class(building, uml_vertex_describe(state));
    if (depth_of(state) > UML_MAXIMUM_NESTING) {
        xmi_error(reader, xmi_last(node->layers), "%s lies more than %d states deep", description,
                  UML_MAXIMUM_NESTING);
        return;
    }
    state->entry = xmi_behaviour(reader, node->layers, "entry",
                                 xmi_format(reader, "the entry action of %s", description));
    state->exit =
        xmi_behaviour(reader, node->layers, "exit", xmi_format(reader, "the exit action of %s", description));
    state->activity = xmi_behaviour(reader, node->layers, "doActivity",
                                    xmi_format(reader, "the activity of %s", description));
    xmi_read_triggers(&(struct xmi_trigger_site){reader, building->class, building->members, node->layers,
                                                 description, false},
                      "deferrableTrigger", state->deferred);
    if (!xmi_is_real_time(reader) &&
        g_regex_match_simple("(^|\\n)\\s*(entry|exit|do)\\s*/", state->name, 0, 0))
        xmi_doubt(reader, xmi_last(node->layers), "State.name",
                  "has an action in its name, where it is only a label");
    check_extension(reader, xmi_last(node->layers));
    build_inside(building, node, state);
    const struct xmi_outline *inner = build_submachine(building, node, state, description);
    UML_EACH (struct xmi_node, point, node->vertices)
        if (xmi_is(xmi_last(point->layers), "ConnectionPointReference"))
            bind_reference(building, point, inner, description);
}

static struct uml_region *new_region(struct building *building, const struct xmi_node *node,
                                     struct uml_vertex *state)
{
    struct uml_machine *machine = building->machine;
    struct uml_region *region = UML_NEW(building->reader->pool, struct uml_region);
    *region = (struct uml_region){xmi_layered_name(building->reader, node->layers),
                                  xmi_last(node->layers)->span,
                                  machine->all_regions->len,
                                  state,
                                  uml_pool_list(building->reader->pool),
                                  NULL};
    g_ptr_array_add(machine->all_regions, region);
    g_ptr_array_add(state != NULL ? state->regions : machine->regions, region);
    return region;
}

static struct uml_vertex *new_vertex(struct building *building, struct xmi_node *node,
                                     enum uml_vertex_kind kind, struct uml_vertex *parent)
{
    struct uml_pool *pool = building->reader->pool;
    struct uml_vertex *vertex = node->vertex = UML_NEW(pool, struct uml_vertex);
    *vertex = (struct uml_vertex){
        .kind = kind,
        .name = xmi_layered_name(building->reader, node->layers),
        .id = unique_id(building, node),
        .span = xmi_last(node->layers)->span,
        .index = building->machine->vertices->len,
        .generation = node->generation,
        .parent = parent,
        .incoming = uml_pool_list(pool),
        .outgoing = uml_pool_list(pool),
        .regions = uml_pool_list(pool),
        .points = uml_pool_list(pool),
        .deferred = uml_pool_list(pool),
    };
    g_ptr_array_add(building->machine->vertices, vertex);
    if (is_point(kind) && parent != NULL)
        g_ptr_array_add(parent->points, vertex);
    return vertex;
}

/* Some tools write a state's entry and exit points in its region. */
static void build_region(struct building *building, const struct xmi_node *node, struct uml_vertex *state)
{
    struct uml_region *region = NULL;
    UML_EACH (struct xmi_node, child, node->vertices) {
        if (child->is_excluded)
            continue;
        struct uml_vertex *vertex = new_vertex(building, child, vertex_kind(building, child), state);
        if (is_point(vertex->kind))
            continue;
        vertex->region = region = region != NULL ? region : new_region(building, node, state);
        g_ptr_array_add(region->vertices, vertex);
        if (vertex->kind == UML_INITIAL && region->initial != NULL)
            xmi_error(building->reader, xmi_last(child->layers),
                      "a region of '%s' has a second initial point",
                      state != NULL ? state->name : building->class->name);
        else if (vertex->kind == UML_INITIAL)
            region->initial = vertex;
        else if (vertex->kind == UML_STATE)
            build_state(building, child, vertex);
    }
}

static void build_inside(struct building *building, const struct xmi_node *node, struct uml_vertex *state)
{
    UML_EACH (struct xmi_node, point, node->vertices) {
        const struct xmi_element *element = xmi_last(point->layers);
        if (point->is_excluded || xmi_is(element, "ConnectionPointReference"))
            continue;
        enum uml_vertex_kind kind = vertex_kind(building, point);
        if (is_point(kind))
            new_vertex(building, point, kind, state);
        else
            xmi_error(building->reader, element,
                      "connection point '%s' in '%s' is neither an entry nor an exit point",
                      xmi_name(building->reader, element), building->class->name);
    }
    UML_EACH (struct xmi_node, region, node->regions)
        if (!region->is_excluded)
            build_region(building, region, state);
}

/* NULL if that end is excluded, or after an error. */
static struct uml_vertex *transition_end(struct building *building, const struct xmi_outline *outline,
                                         const GPtrArray *layers, const char *end)
{
    struct xmi_reader *reader = building->reader;
    const struct xmi_element *element = xmi_target(reader, xmi_layer_with(layers, end), end);
    const struct xmi_node *node = g_hash_table_lookup(outline->nodes, element);
    const char *name = xmi_layered_name(reader, layers);
    if (node != NULL && !xmi_is(element, "Region") && !xmi_is(element, "Transition"))
        return node->vertex;
    if (element == NULL || xmi_is_present(reader, element, "the %s of transition '%s' in '%s'", end, name,
                                          building->class->name))
        diagnostic_hint(xmi_error(reader, xmi_last(layers), "the %s of transition '%s' in '%s' is %s%s%s",
                                  end, name, building->class->name, element == NULL ? "missing" : "'",
                                  xmi_name(reader, element),
                                  element == NULL ? "" : "', which is no vertex of this state machine"),
                        "draw the transition again");
    return NULL;
}

static const struct uml_vertex *anchor(const struct uml_vertex *vertex)
{
    return is_point(vertex->kind) && vertex->parent != NULL ? vertex->parent : vertex;
}

static enum uml_transition_kind transition_kind(struct building *building, const GPtrArray *layers,
                                                const struct uml_transition *transition)
{
    const struct xmi_element *layer = xmi_layer_with(layers, "kind");
    const struct uml_vertex *source = anchor(transition->source), *target = anchor(transition->target);
    if (xmi_value_is(layer, "kind", "internal")) {
        if (transition->source != transition->target || transition->source->kind != UML_STATE)
            xmi_error(building->reader, layer,
                      "internal transition '%s' in '%s' does not start and end at one state",
                      transition->name, building->class->name);
        return UML_INTERNAL;
    }
    /* Enterprise Architect calls every transition local. */
    if (!xmi_value_is(layer, "kind", "local") || building->reader->tool == XMI_ENTERPRISE_ARCHITECT)
        return UML_EXTERNAL;
    if (transition->source == transition->target && transition->source->kind == UML_STATE &&
        source->regions->len == 0 && building->reader->tool != XMI_PAPYRUS_RT)
        return UML_INTERNAL;
    return source == target || uml_vertex_contains(source, target) || uml_vertex_contains(target, source)
               ? UML_LOCAL
               : UML_EXTERNAL;
}

/* A point that nothing leads to starts a step of its own, as a state does, and so may a join. */
static bool goes_on(struct xmi_reader *reader, const struct xmi_outline *outline, const struct xmi_node *node)
{
    const struct xmi_node *source = g_hash_table_lookup(
        outline->nodes, xmi_target(reader, xmi_layer_with(node->layers, "source"), "source"));
    return source->vertex->kind > UML_FINAL && source->vertex->kind != UML_JOIN &&
           (!is_point(source->vertex->kind) || source->is_target || !xmi_is_real_time(reader));
}

/* The state whose region holds the transition; `state` for the machine's own. */
static const struct uml_vertex *holder_of(const struct xmi_outline *outline,
                                          const struct xmi_element *transition,
                                          const struct uml_vertex *state)
{
    const struct xmi_node *node = xmi_is(transition->parent, "Region")
                                      ? g_hash_table_lookup(outline->nodes, transition->parent->parent)
                                      : NULL;
    return node != NULL ? node->vertex : state;
}

/* Enterprise Architect's extension has the guard and the effect of a transition too. */
static void check_extended_label(struct xmi_reader *reader, const struct xmi_element *transition)
{
    static const struct {
        const char *feature, *property, *in_label;
    } places[] = {{"guard", "privatedata2", "(^|\\s)\\[\\s*[^\\]\\s]"},
                  {"effect", "privatedata3", "(^|\\s)/\\s*[^\\]\\s][^\\]]*$"}};
    const struct xmi_element *extension = xmi_extension(reader, transition);
    const struct xmi_element *properties = xmi_peek_child(extension, "extendedProperties");
    const char *label = xmi_peek(xmi_peek_child(extension, "labels"), "mt");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (!xmi_has(transition, places[i].feature) &&
            (!xmi_is_blank(xmi_peek(properties, places[i].property)) ||
             (label != NULL && g_regex_match_simple(places[i].in_label, label, 0, 0))))
            xmi_doubt(reader, transition, "extendedProperties", "has its %s only in the tool's extension",
                      places[i].feature);
}

static void build_transition(struct building *building, const struct xmi_outline *outline,
                             const struct xmi_node *node, const struct uml_vertex *state)
{
    struct xmi_reader *reader = building->reader;
    struct uml_transition *transition = UML_NEW(reader->pool, struct uml_transition);
    *transition = (struct uml_transition){
        .name = xmi_layered_name(reader, node->layers),
        .id = unique_id(building, node),
        .span = xmi_last(node->layers)->span,
        .index = building->machine->transitions->len,
        .source = transition_end(building, outline, node->layers, "source"),
        .target = transition_end(building, outline, node->layers, "target"),
        .triggers = uml_pool_list(reader->pool),
        .holder = holder_of(outline, xmi_last(node->layers), state),
        .generation = node->generation,
    };
    if (transition->source == NULL || transition->target == NULL)
        return;
    transition->kind = transition_kind(building, node->layers, transition);
    struct xmi_trigger_site site = {reader,
                                    building->class,
                                    building->members,
                                    node->layers,
                                    in_class(building, uml_transition_describe(transition)),
                                    goes_on(reader, outline, node)};
    bool can_fire = xmi_read_triggers(&site, "trigger", transition->triggers);
    xmi_read_guard(&site, transition);
    transition->effect = xmi_behaviour(reader, node->layers, "effect",
                                       xmi_format(reader, "the effect of %s", site.description));
    check_extended_label(reader, xmi_last(node->layers));
    if (!can_fire)
        return;
    g_ptr_array_add(building->machine->transitions, transition);
    g_ptr_array_add(transition->source->outgoing, transition);
    g_ptr_array_add(transition->target->incoming, transition);
}

static void build_outline(struct building *building, const struct xmi_outline *outline,
                          struct uml_vertex *state)
{
    build_inside(building, outline->root, state);
    UML_EACH (struct xmi_node, transition, outline->transitions)
        if (!transition->is_excluded)
            build_transition(building, outline, transition, state);
}

struct uml_machine *xmi_read_machine(struct xmi_reader *reader, const struct uml_class *class,
                                     GHashTable *members, struct xmi_element *element,
                                     struct xmi_element *inherited)
{
    struct uml_pool *pool = reader->pool;
    const struct xmi_outline *outline = xmi_outline(reader, element, inherited);
    struct uml_machine *machine = UML_NEW(pool, struct uml_machine);
    *machine = (struct uml_machine){xmi_layered_name(reader, outline->root->layers),
                                    element->span,
                                    uml_pool_list(pool),
                                    uml_pool_list(pool),
                                    uml_pool_list(pool),
                                    uml_pool_list(pool)};
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) open_machines = g_ptr_array_new();
    g_ptr_array_add(open_machines, element);
    build_outline(&(struct building){reader, class, members, machine, ids, open_machines}, outline, NULL);
    return machine->regions->len > 0 || diagnostics_error_count(reader->problems) > 0 ? machine : NULL;
}
