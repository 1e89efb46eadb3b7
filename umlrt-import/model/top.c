/* Which capsule is the system. */
#include <string.h>

#include "umlrt-import/model/assembly.h"

static bool is_capsule(const struct uml_class *class)
{
    return class->is_capsule;
}

static bool answers_to(const struct uml_class *class, const char *name)
{
    g_autofree char *suffix = g_strconcat("::", name, NULL);
    return strcmp(class->name, name) == 0 || strcmp(class->qualified_name, name) == 0 ||
           g_str_has_suffix(class->qualified_name, suffix);
}

/* Qualified where a name alone would not do. */
static char *list_names(const GPtrArray *classes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_twins = false;
    UML_EACH (struct uml_class, class, classes)
        has_twins |= !g_hash_table_add(seen, (char *)class->name);
    GString *text = g_string_new(NULL);
    UML_EACH (struct uml_class, class, classes)
        g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "",
                               has_twins ? class->qualified_name : class->name);
    return g_string_free(text, FALSE);
}

const struct uml_class *assembly_named_class(struct assembly *assembly, const char *wanted, const char *what,
                                             bool (*is_eligible)(const struct uml_class *))
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    UML_EACH (struct uml_class, class, assembly->model->classes) {
        if (!is_eligible(class))
            continue;
        if (strcmp(class->qualified_name, wanted) == 0 && strcmp(class->name, wanted) != 0)
            return class;
        g_ptr_array_add(all, class);
        if (answers_to(class, wanted))
            g_ptr_array_add(named, class);
    }
    if (named->len == 1)
        return named->pdata[0];
    g_autofree char *names = list_names(named->len > 0 ? named : all);
    struct diagnostic *error = diagnostics_error(assembly->diagnostics, assembly_file_span(assembly),
                                                 "the model has %s %s named '%s'",
                                                 named->len > 0 ? "more than one" : "no", what, wanted);
    diagnostic_hint(error, "give --top one of: %s", names);
    return NULL;
}

/* Whether it, or a class that it extends, is the type of a part. */
static bool can_fill_a_part(const struct uml_class *class, GHashTable *part_types)
{
    for (; class != NULL; class = class->base)
        if (g_hash_table_contains(part_types, class))
            return true;
    return false;
}

/* The capsules that nothing contains; those that do something, if there are any. */
static GPtrArray *candidates(const struct uml_model *model)
{
    g_autoptr(GHashTable) part_types = g_hash_table_new(NULL, NULL);
    UML_EACH (struct uml_class, class, model->classes)
        UML_EACH (struct uml_part, part, class->parts)
            g_hash_table_add(part_types, part->class);
    GPtrArray *found = g_ptr_array_new();
    for (int pass = 0; pass < 3 && found->len == 0; pass++)
        UML_EACH (struct uml_class, class, model->classes) {
            bool is_outermost = !class->is_abstract && !can_fill_a_part(class, part_types);
            bool is_active = class->machine != NULL || class->parts->len > 0;
            if (class->is_capsule && !class->is_imported && (is_outermost || pass == 2) &&
                (is_active || pass > 0))
                g_ptr_array_add(found, class);
        }
    return found;
}

/* The one capsule that the builds agree on. */
static const struct uml_class *built_top(const struct uml_model *model)
{
    const struct uml_class *top = NULL;
    UML_EACH (struct uml_build, build, model->builds) {
        if (top != NULL && top != build->top)
            return NULL;
        top = build->top;
    }
    return top;
}

static const char *default_top(const struct uml_model *model)
{
    if (model->top_name != NULL || model->runtime != UML_RUNTIME_PAPYRUS_RT)
        return model->top_name;
    UML_EACH (struct uml_class, class, model->classes)
        if (class->is_capsule && !class->is_imported && strcmp(class->name, "Top") == 0)
            return class->name;
    return NULL;
}

const struct uml_class *assembly_top_capsule(struct assembly *assembly, const char *wanted)
{
    if (wanted == NULL && built_top(assembly->model) != NULL)
        return built_top(assembly->model);
    wanted = wanted != NULL ? wanted : default_top(assembly->model);
    const struct uml_class *top =
        wanted != NULL ? assembly_named_class(assembly, wanted, "capsule", is_capsule) : NULL;
    g_autoptr(GPtrArray) found = candidates(assembly->model);
    g_autofree char *names = list_names(found);
    if (wanted == NULL && found->len == 1)
        return found->pdata[0];
    if (wanted == NULL) {
        struct diagnostic *error = diagnostics_error(assembly->diagnostics, assembly_file_span(assembly),
                                                     "the model does not say which capsule is the top one");
        diagnostic_hint(error, "give --top one of: %s", names);
    } else if (top != NULL && top->machine == NULL && top->parts->len == 0 &&
               !g_ptr_array_find(found, top, NULL)) {
        struct diagnostic *warning =
            diagnostics_warning(assembly->diagnostics, top->span,
                                "the top capsule '%s' has no state machine and no parts", top->name);
        diagnostic_hint(warning, "give --top one of: %s", names);
    }
    return top;
}
