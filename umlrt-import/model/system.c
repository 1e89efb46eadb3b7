/* Unfolds the top capsule into instances. */
#include <string.h>

#include "umlrt-import/model/assembly.h"

struct unfolding {
    struct assembly assembly;
    GHashTable *used;  /* classes whose problems have been reported */
    GHashTable *paths; /* those taken */
    size_t errors_before, port_instances;
};

static bool has_failed(const struct unfolding *unfolding)
{
    return diagnostics_error_count(unfolding->assembly.diagnostics) > unfolding->errors_before;
}

static void check_count(struct assembly *assembly, const struct uml_class *class, const char *what,
                        const char *name, struct span span, unsigned count, const struct action_code *code)
{
    if (count > 0)
        return;
    struct diagnostic *error =
        diagnostics_error(assembly->diagnostics, span,
                          "the replication of %s '%s' in '%s' is '%s', which is no fixed number above 0",
                          what, name, class->name, code != NULL ? code->text : "0");
    diagnostic_hint(error, "give a number, or an expression over attributes that have default values");
}

/* The classes that may fill the part, in turn; NULL past the last. */
static const struct uml_class *filling(const struct assembly *assembly, const struct uml_part *part,
                                       unsigned variant)
{
    const GPtrArray *classes = g_hash_table_lookup(assembly->incarnated, part);
    if (part->kind == UML_PART_FIXED)
        return variant == 0 ? part->class : NULL;
    return classes != NULL && variant < classes->len ? classes->pdata[variant] : NULL;
}

static void check_part(struct assembly *assembly, const struct uml_class *class, const struct uml_part *part)
{
    if (filling(assembly, part, 0) != NULL || g_hash_table_contains(assembly->changed, part))
        check_count(assembly, class, "part", part->name, part->span, part->count, part->count_code);
    else if (part->kind == UML_PART_FIXED)
        diagnostic_hint(diagnostics_error(assembly->diagnostics, part->span,
                                          "part '%s' of '%s' has no capsule as its type", part->name,
                                          class->name),
                        "give it one, or delete the part");
    else if (part->kind == UML_PART_OPTIONAL)
        diagnostics_warning(assembly->diagnostics, part->span,
                            "no code incarnates optional part '%s' of '%s', so it stays empty", part->name,
                            class->name);
}

static void use_class(struct unfolding *unfolding, const struct uml_class *class)
{
    struct assembly *assembly = &unfolding->assembly;
    if (!g_hash_table_add(unfolding->used, (void *)class))
        return;
    uml_use_class(assembly->model, class, assembly->diagnostics);
    if (has_failed(unfolding))
        return;
    assembly_read_code(assembly, class);
    UML_EACH (struct uml_port, port, class->ports)
        check_count(assembly, class, "port", port->name, port->span, port->count, port->count_code);
    UML_EACH (struct uml_part, part, class->parts)
        check_part(assembly, class, part);
}

/* Takes `path`. */
static struct uml_instance *add_instance(struct unfolding *unfolding, const struct uml_class *class,
                                         char *path)
{
    struct uml_pool *pool = unfolding->assembly.model->pool;
    GPtrArray *instances = unfolding->assembly.system->instances;
    struct uml_instance *instance = UML_NEW(pool, struct uml_instance);
    *instance = (struct uml_instance){.path = uml_pool_take(pool, path),
                                      .index = instances->len,
                                      .class = class,
                                      .children = uml_pool_list(pool)};
    g_ptr_array_add(instances, instance);
    g_hash_table_add(unfolding->paths, (char *)instance->path);
    use_class(unfolding, class);
    UML_EACH (struct uml_port, port, class->ports)
        unfolding->port_instances += port->count;
    if (instances->len > UML_MAXIMUM_INSTANCES || unfolding->port_instances > UML_MAXIMUM_PORT_INSTANCES)
        diagnostic_hint(
            diagnostics_error(unfolding->assembly.diagnostics, class->span,
                              "with '%s' the system has more than %d capsule instances or %d port instances",
                              instance->path, UML_MAXIMUM_INSTANCES, UML_MAXIMUM_PORT_INSTANCES),
            "lower the replication, or choose a smaller capsule with --top");
    return instance;
}

/* `stem`, or with a number after it if that is taken; then `index`. */
static char *free_path(const struct unfolding *unfolding, const char *stem, const char *index)
{
    char *path = g_strconcat(stem, index, NULL);
    for (unsigned number = 2; g_hash_table_contains(unfolding->paths, path); number++) {
        g_free(path);
        path = g_strdup_printf("%s_%u%s", stem, number, index);
    }
    return path;
}

static bool may_contain(struct unfolding *unfolding, const struct uml_instance *container,
                        const struct uml_part *part, const struct uml_class *class)
{
    unsigned depth = 0;
    for (const struct uml_instance *outer = container; outer != NULL; outer = outer->container)
        if (outer->class == class || ++depth > UML_MAXIMUM_NESTING) {
            diagnostics_error(
                unfolding->assembly.diagnostics, part->span,
                "through part '%s', capsule '%s' contains itself, or parts more than %d levels deep",
                part->name, outer->class->name, UML_MAXIMUM_NESTING);
            return false;
        }
    return true;
}

static void unfold(struct unfolding *unfolding, struct uml_instance *container);

/* Yields NULL past the last variant, and after an error. */
static struct uml_instance *fill(struct unfolding *unfolding, struct uml_instance *container,
                                 const struct uml_part *part, unsigned replica, unsigned variant)
{
    const struct assembly *assembly = &unfolding->assembly;
    const struct uml_class *class = filling(assembly, part, variant);
    if (class == NULL || has_failed(unfolding) || !may_contain(unfolding, container, part, class))
        return NULL;
    bool has_variants = filling(assembly, part, 1) != NULL,
         is_destroyed = g_hash_table_contains(assembly->changed, part);
    g_autofree char *name = has_variants          ? g_strjoin("_", part->name, class->name, NULL)
                            : *part->name != '\0' ? g_strdup(part->name)
                                                  : g_strdup(class->name);
    g_autofree char *stem =
        container->container != NULL ? g_strjoin(".", container->path, name, NULL) : g_strdup(name);
    g_autofree char *index = part->count > 1 ? g_strdup_printf("[%u]", replica) : g_strdup("");
    struct uml_instance *instance = add_instance(unfolding, class, free_path(unfolding, stem, index));
    instance->container = container;
    instance->part = part;
    instance->replica = replica;
    instance->variant = variant;
    instance->is_optional = part->kind == UML_PART_OPTIONAL;
    instance->is_mortal = is_destroyed || container->is_mortal;
    instance->is_filled_in_order =
        !has_variants && !is_destroyed && !g_hash_table_contains(assembly->scattered, part);
    instance->moved_with = g_hash_table_contains(assembly->moved, part) ? instance : container->moved_with;
    g_ptr_array_add(container->children, instance);
    unfold(unfolding, instance);
    instance->next_variant = fill(unfolding, container, part, replica, variant + 1);
    return instance;
}

static void unfold(struct unfolding *unfolding, struct uml_instance *container)
{
    UML_EACH (struct uml_part, part, container->class->parts)
        for (unsigned replica = 0; replica < part->count; replica++)
            if (fill(unfolding, container, part, replica, 0) == NULL)
                break;
}

static int compare_part_names(const void *left, const void *right)
{
    const struct uml_instance *const *one = left, *const *other = right;
    return strcmp((*one)->part->name, (*other)->part->name);
}

static void order_starts(struct assembly *assembly, struct uml_instance *instance)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_ptr_array_extend(children, instance->children, NULL, NULL);
    if (assembly->model->runtime == UML_RUNTIME_PAPYRUS_RT)
        g_ptr_array_sort(children, compare_part_names);
    g_ptr_array_add(assembly->system->start_order, instance);
    UML_EACH (struct uml_instance, child, children)
        order_starts(assembly, child);
}

static void instantiate_capsules(struct unfolding *unfolding, const char *wanted)
{
    struct assembly *assembly = &unfolding->assembly;
    const struct uml_class *class = assembly_top_capsule(assembly, wanted);
    if (class == NULL)
        return;
    /* A part keeps its name even if the top capsule has the same. */
    bool is_shadowed = uml_class_part(class, class->name) != NULL || *class->name == '\0';
    struct uml_instance *top =
        add_instance(unfolding, class, g_strconcat(class->name, is_shadowed ? "_top" : "", NULL));
    assembly->system->top = top;
    unfold(unfolding, top);
    if (has_failed(unfolding))
        return;
    order_starts(assembly, top);
    assembly_wire(assembly);
    assembly_assign_controllers(assembly);
}

static bool has_machine(const struct uml_class *class)
{
    return class->machine != NULL;
}

static void instantiate_machines(struct unfolding *unfolding, const char *wanted)
{
    struct assembly *assembly = &unfolding->assembly;
    const struct uml_class *only =
        wanted != NULL ? assembly_named_class(assembly, wanted, "state machine", has_machine) : NULL;
    UML_EACH (struct uml_class, class, assembly->model->classes)
        if (has_machine(class) && (wanted == NULL || class == only) &&
            assembly->system->instances->len <= UML_MAXIMUM_INSTANCES)
            add_instance(unfolding, class, free_path(unfolding, class->name, ""));
        else if (has_machine(class))
            assembly->system->omits_machines = true;
}

const struct uml_system *uml_instantiate(struct uml_model *model, const char *top,
                                         struct diagnostics *diagnostics)
{
    g_autoptr(GHashTable) incarnated = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) registered = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) births = g_ptr_array_new();
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) scattered = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    struct uml_system *system = UML_NEW(model->pool, struct uml_system);
    system->instances = uml_pool_list(model->pool);
    system->start_order = uml_pool_list(model->pool);
    system->plugs = uml_pool_list(model->pool);
    struct unfolding unfolding = {
        {model, system, diagnostics, incarnated, registered, births, moved, scattered, changed},
        used,
        paths,
        diagnostics_error_count(diagnostics),
        0};
    if (model->runtime == UML_RUNTIME_PLAIN)
        instantiate_machines(&unfolding, top);
    else
        instantiate_capsules(&unfolding, top);
    return has_failed(&unfolding) ? NULL : system;
}

const struct uml_end *uml_far_end(const struct uml_instance *instance, const struct uml_port *port,
                                  unsigned index)
{
    return &instance->ends[port->index][index];
}

const struct uml_end *uml_route(const struct uml_instance *instance, const struct uml_port *port,
                                unsigned index, unsigned route)
{
    const struct uml_end *end = uml_far_end(instance, port, index);
    for (; end != NULL && route > 0; route--)
        end = end->other;
    return end;
}

const struct uml_instance *uml_born_with(const struct uml_instance *instance)
{
    return instance == NULL || instance->is_optional ? instance : uml_born_with(instance->container);
}

bool uml_is_within(const struct uml_instance *outer, const struct uml_instance *inner)
{
    return outer == NULL || (inner != NULL && (inner == outer || uml_is_within(outer, inner->container)));
}

bool uml_may_share_thread(const struct uml_model *model, const struct uml_instance *one,
                          const struct uml_instance *other)
{
    if (model->runtime == UML_RUNTIME_PLAIN)
        return one == other;
    return model->deployment == NULL || one->moved_with != NULL || other->moved_with != NULL ||
           g_strcmp0(one->controller, other->controller) == 0;
}

/* In RTist a capsule runs on its container's thread unless its incarnation names another. */
bool uml_must_share_thread(const struct uml_model *model, const struct uml_instance *one,
                           const struct uml_instance *other)
{
    return one == other ||
           ((model->deployment != NULL || model->runtime == UML_RUNTIME_RTIST) &&
            one->moved_with == other->moved_with && g_strcmp0(one->controller, other->controller) == 0);
}

bool uml_port_registers(const struct uml_port *port)
{
    return !port->is_wired && port->is_behaviour && port->protocol->kind == UML_PROTOCOL_USER;
}
