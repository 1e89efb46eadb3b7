/* Papyrus-RT assigns capsules to threads in TOP.controllers, with lines such as `Top.a.b = Worker`. */
#include <string.h>

#include "umlrt-import/model/assembly.h"

/* From a path below the top capsule ("" for that capsule), in lower case, to a controller. */
static void read_assignments(struct assembly *assembly, const struct source *source, GHashTable *assigned)
{
    for (unsigned number = 1; number <= source->line_count; number++) {
        struct span line = source_line(source, number);
        g_autofree char *text = g_strstrip(span_text(line));
        char *equals = strchr(text, '=');
        if (*text == '\0' || *text == '#' || g_str_has_prefix(text, "//"))
            continue;
        if (equals == NULL) {
            diagnostics_warning(assembly->diagnostics, line,
                                "expected `Top.part = Controller`; the line is ignored");
            continue;
        }
        *equals = '\0';
        const char *dot = strchr(g_strchomp(text), '.');
        g_hash_table_insert(assigned, g_ascii_strdown(dot != NULL ? dot + 1 : "", -1),
                            (char *)uml_pool_text(assembly->model->pool, g_strchug(equals + 1)));
    }
}

static const char *controller_of(const struct uml_instance *instance, GHashTable *assigned)
{
    if (instance->container == NULL)
        return g_hash_table_lookup(assigned, "");
    g_autofree char *path = g_ascii_strdown(instance->path, -1);
    const char *controller = g_hash_table_lookup(assigned, path);
    if (controller == NULL && instance->part->count > 1) {
        *strrchr(path, '[') = '\0';
        controller = g_hash_table_lookup(assigned, path);
    }
    return controller != NULL ? controller : instance->container->controller;
}

void assembly_assign_controllers(struct assembly *assembly)
{
    struct uml_model *model = assembly->model;
    if (model->runtime != UML_RUNTIME_PAPYRUS_RT || model->sources->len == 0)
        return;
    g_autofree char *folder = g_path_get_dirname(((const struct source *)model->sources->pdata[0])->path);
    g_autofree char *name = g_strconcat(assembly->system->top->class->name, ".controllers", NULL);
    g_autofree char *path = g_build_filename(folder, g_strdelimit(name, "/", '_'), NULL);
    struct source *source =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_read(path, NO_SPAN, assembly->diagnostics) : NULL;
    if (source == NULL)
        return;
    g_ptr_array_add(model->sources, source);
    g_autoptr(GHashTable) assigned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_assignments(assembly, source, assigned);
    UML_EACH (struct uml_instance, instance, assembly->system->instances)
        instance->controller = controller_of(instance, assigned);
}
