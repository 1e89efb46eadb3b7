/* Which thread runs each instance. Papyrus-RT says so in TOP.controllers, with lines such as `Top.a.b =
 * Worker`; RTist in the transformation configuration that builds the top capsule. */
#include <string.h>

#include "umlrt-import/model/assembly.h"

struct assignment {
    struct span line;
    const char *controller;
    bool is_used;
};

/* The file is one of Java's properties: a blank or a colon does as well as `=`, and the last line wins. */
static GHashTable *read_assignments(struct uml_pool *pool, const struct source *source)
{
    GHashTable *assigned = uml_pool_table(pool, g_str_hash, g_str_equal);
    for (unsigned number = 1; number <= source->line_count; number++) {
        struct span line = source_line(source, number);
        g_autofree char *text = g_strstrip(span_text(line));
        if (*text == '\0' || *text == '#' || *text == '!')
            continue;
        size_t length = strcspn(text, "=: \t");
        struct assignment *assignment = UML_NEW(pool, struct assignment);
        *assignment = (struct assignment){
            .line = line, .controller = uml_pool_text(pool, text + length + strspn(text + length, "=: \t"))};
        g_hash_table_insert(assigned, (char *)uml_pool_take(pool, g_strndup(text, length)), assignment);
    }
    return assigned;
}

/* As the generator's ControllerAllocations has it: by the instance's full name, else by its class, else with
 * its container. */
static const char *controller_of(const struct assembly *assembly, const struct uml_instance *instance,
                                 GHashTable *assigned)
{
    g_autofree char *name = g_strjoin(".", assembly->system->top->class->name,
                                      instance->container != NULL ? instance->path : NULL, NULL);
    struct assignment *assignment = g_hash_table_lookup(assigned, name);
    if (assignment == NULL)
        assignment = g_hash_table_lookup(assigned, instance->class->name);
    if (assignment == NULL)
        return instance->container != NULL ? instance->container->controller
                                           : uml_pool_text(assembly->model->pool, "DefaultController");
    assignment->is_used = true;
    return assignment->controller;
}

static int compare_lines(const void *one, const void *other)
{
    return (int)((const struct assignment *)one)->line.start -
           (int)((const struct assignment *)other)->line.start;
}

static void warn_of_unused(struct assembly *assembly, GHashTable *assigned)
{
    g_autoptr(GList) lines = g_list_sort(g_hash_table_get_values(assigned), compare_lines);
    for (const GList *link = lines; link != NULL; link = link->next) {
        const struct assignment *assignment = link->data;
        if (!assignment->is_used)
            diagnostic_hint(diagnostics_warning(assembly->diagnostics, assignment->line,
                                                "this line names no instance, so the generator ignores it"),
                            "letter case counts, and a replica needs its index: `Top.worker[0] = Crew`");
    }
}

/* Java would join such a line to the next, or read another letter there. */
static void refuse_escapes(struct assembly *assembly, const struct source *source)
{
    for (unsigned number = 1; number <= source->line_count; number++) {
        g_autofree char *text = g_strstrip(span_text(source_line(source, number)));
        if (*text != '#' && *text != '!' && strchr(text, '\\') != NULL)
            diagnostic_hint(diagnostics_error(assembly->diagnostics, source_line(source, number),
                                              "a backslash in this file is not understood"),
                            "write each assignment on one line, with no escapes");
    }
}

static void deploy_papyrus_rt(struct assembly *assembly)
{
    struct uml_model *model = assembly->model;
    g_autofree char *folder = g_path_get_dirname(((const struct source *)model->sources->pdata[0])->path);
    g_autofree char *name = g_strconcat(assembly->system->top->class->name, ".controllers", NULL);
    g_autofree char *path = g_build_filename(folder, g_strdelimit(name, "/", '_'), NULL);
    struct source *source =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_read(path, NO_SPAN, assembly->diagnostics) : NULL;
    if (source == NULL)
        return;
    g_ptr_array_add(model->sources, source);
    model->deployment = source;
    model->threads = uml_pool_table(model->pool, g_str_hash, g_str_equal);
    refuse_escapes(assembly, source);
    GHashTable *assigned = read_assignments(model->pool, source);
    UML_EACH (struct uml_instance, instance, assembly->system->instances) {
        instance->controller = controller_of(assembly, instance, assigned);
        g_hash_table_add(model->threads, (char *)instance->controller);
    }
    warn_of_unused(assembly, assigned);
}

static bool have_same_threads(const struct uml_build *one, const struct uml_build *other)
{
    if (one->threads == NULL || other->threads == NULL ||
        g_hash_table_size(one->threads) != g_hash_table_size(other->threads))
        return false;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, one->threads);
    for (void *name, *physical; g_hash_table_iter_next(&entries, &name, &physical);)
        if (g_hash_table_lookup(other->threads, name) != physical)
            return false;
    return true;
}

/* Builds of the top capsule that differ in their threads leave the deployment open. */
static void deploy_rtist(struct assembly *assembly)
{
    struct uml_model *model = assembly->model;
    const struct uml_build *chosen = NULL;
    UML_EACH (struct uml_build, build, model->builds) {
        if (build->top != assembly->system->top->class)
            continue;
        chosen = chosen != NULL ? chosen : build;
        if (!have_same_threads(chosen, build))
            return;
    }
    if (chosen == NULL)
        return;
    model->deployment = chosen->source;
    model->threads = chosen->threads;
    UML_EACH (struct uml_instance, instance, assembly->system->instances)
        instance->controller = g_hash_table_lookup(model->threads, "MainThread");
}

void assembly_assign_controllers(struct assembly *assembly)
{
    if (assembly->model->runtime == UML_RUNTIME_RTIST)
        deploy_rtist(assembly);
    else if (assembly->model->sources->len > 0)
        deploy_papyrus_rt(assembly);
}
