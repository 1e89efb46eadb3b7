/* How the model is built: where its headers are, and what RTist's transformation configurations beside it say
 * of the top capsule, the threads, and the C++ that comes before all code. */
#include "umlrt-import/xmi/reader.h"
#include "umlrt-import/xmi/tcjs.h"

struct configuration {
    const struct source *source;
    json_t *properties;
};

static void release_properties(void *properties)
{
    json_decref(properties);
}

static void add_folder(struct uml_model *model, const struct source *from, const char *written)
{
    g_autofree char *home = g_path_get_dirname(from->path);
    g_autofree char *portable = g_strdelimit(g_strdup(written), "\\", '/');
    const char *folder =
        uml_pool_take(model->pool, *portable == '\0'              ? g_strdup(home)
                                   : g_path_is_absolute(portable) ? g_strdup(portable)
                                                                  : g_build_filename(home, portable, NULL));
    if (!g_ptr_array_find(model->include_folders, folder, NULL))
        g_ptr_array_add(model->include_folders, (char *)folder);
}

/* False after an error. The caller frees the source, or hands it to `gather`. */
static bool open_configuration(struct xmi_reader *reader, const char *path, struct configuration *opened)
{
    opened->source = source_read(path, NO_SPAN, reader->diagnostics);
    if (opened->source == NULL)
        return false;
    opened->properties = uml_pool_keep(
        reader->scratch, tcjs_properties(opened->source->text + opened->source->start), release_properties);
    return true;
}

/* NULL if it is not set, or is computed. */
static const json_t *property(struct xmi_reader *reader, const struct configuration *configuration,
                              const char *name)
{
    const json_t *value = json_object_get(configuration->properties, name);
    if (!json_is_null(value))
        return value;
    diagnostics_warning(reader->diagnostics, source_line(configuration->source, 1),
                        "the script computes '%s', so its value is not known", name);
    return NULL;
}

static const char *text_or_empty(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

/* `-DNAME=VALUE` and `-IFOLDER`, or with a slash as Microsoft's compiler takes them. */
static void read_compile_arguments(struct xmi_reader *reader, const struct configuration *configuration,
                                   GString *preface)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text_or_empty(property(reader, configuration, "compileArguments")), NULL, &words,
                            NULL))
        return;
    for (char **word = words; *word != NULL; word++) {
        char option = **word == '-' || **word == '/' ? (*word)[1] : '\0';
        if (option != 'D' && option != 'I')
            continue;
        const char *value = (*word)[2] == '\0' && word[1] != NULL ? *++word : *word + 2;
        int length = (int)strcspn(value, "=");
        if (option == 'I')
            add_folder(reader->model, configuration->source, value);
        else
            g_string_append_printf(preface, "#define %.*s %s\n", length, value,
                                   value[length] == '=' ? value + length + 1 : "1");
    }
}

static bool is_among_sources(const struct uml_model *model, const char *path, const struct source **found)
{
    g_autofree char *wanted = g_canonicalize_filename(path, NULL);
    UML_EACH (struct source, source, model->sources) {
        g_autofree char *known = g_canonicalize_filename(source->path, NULL);
        *found = source;
        if (strcmp(known, wanted) == 0)
            return true;
    }
    return false;
}

/* Adds the folders of the configuration, and to `preface` its C++, after that of those it builds on. `seen`
 * holds the paths that have been followed. */
static void gather(struct xmi_reader *reader, struct configuration *configuration, GString *preface,
                   GHashTable *seen)
{
    const struct source *known = NULL;
    if (is_among_sources(reader->model, configuration->source->path, &known)) {
        source_free((struct source *)configuration->source);
        configuration->source = known;
    } else {
        g_ptr_array_add(reader->model->sources, (void *)configuration->source);
    }
    if (!g_hash_table_add(seen, (void *)configuration->source) || g_hash_table_size(seen) > XMI_MAXIMUM_FILES)
        return;
    size_t index;
    const json_t *item;
    const json_t *lists[] = {property(reader, configuration, "parents"),
                             property(reader, configuration, "prerequisites")};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        json_array_foreach (lists[i], index, item) {
            g_autofree char *path = xmi_find_file(configuration->source, text_or_empty(item));
            struct configuration earlier;
            if (path != NULL && open_configuration(reader, path, &earlier))
                gather(reader, &earlier, preface, seen);
        }
    const json_t *folders = property(reader, configuration, "inclusionPaths");
    json_array_foreach (folders, index, item)
        add_folder(reader->model, configuration->source, text_or_empty(item));
    read_compile_arguments(reader, configuration, preface);
    g_string_append_printf(preface, "%s\n", text_or_empty(property(reader, configuration, "commonPreface")));
}

static GHashTable *read_threads(struct xmi_reader *reader, const struct configuration *configuration)
{
    const json_t *threads = property(reader, configuration, "threads"), *thread, *logical;
    if (threads == NULL && (json_object_get(configuration->properties, "threads") != NULL ||
                            json_object_get(configuration->properties, "parents") != NULL))
        return NULL;
    GHashTable *table = uml_pool_table(reader->pool, g_str_hash, g_str_equal);
    char *main_thread = (char *)uml_pool_text(reader->pool, "MainThread");
    g_hash_table_insert(table, main_thread, main_thread);
    size_t outer, inner;
    json_array_foreach (threads, outer, thread) {
        char *name = (char *)uml_pool_text(reader->pool, text_or_empty(json_object_get(thread, "name")));
        if (*name == '\0')
            return NULL;
        if (strcmp(text_or_empty(json_object_get(thread, "implClass")), "RTTimerController") == 0)
            continue;
        g_hash_table_insert(table, name, name);
        json_array_foreach (json_object_get(thread, "logical"), inner, logical)
            g_hash_table_insert(table, (char *)uml_pool_text(reader->pool, text_or_empty(logical)), name);
    }
    return table;
}

/* By the ID in `platform:/resource/Project/Model.emx#id`. */
static const struct uml_class *top_capsule(const struct uml_model *model, const json_t *properties)
{
    const char *hash = strchr(text_or_empty(json_object_get(properties, "topCapsule")), '#');
    g_autofree char *id = hash != NULL ? g_strndup(hash + 1, strcspn(hash + 1, "?")) : NULL;
    UML_EACH (struct uml_class, class, model->classes)
        if (class->is_capsule && id != NULL && g_strcmp0(class->id, id) == 0)
            return class;
    return NULL;
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static GPtrArray *configurations_beside(const struct source *model)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(model->path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".tcjs") && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/* Where the builds differ, each one's C++ stands under a flag that nothing defines, so that it may or may not
 * be there. */
static void add_prefaces(struct uml_model *model, const GPtrArray *prefaces)
{
    bool differ = false;
    UML_EACH (struct action_code, preface, prefaces)
        differ |= strcmp(preface->text, ((const struct action_code *)prefaces->pdata[0])->text) != 0;
    for (guint i = 0; i < (differ ? prefaces->len : MIN(prefaces->len, 1)); i++) {
        struct action_code *preface = prefaces->pdata[i];
        if (differ)
            preface->text = uml_pool_take(
                model->pool, g_strdup_printf("#ifdef BUILD_CONFIGURATION_%u\n%s#endif\n", i, preface->text));
        g_ptr_array_insert(model->declarations, (int)i, preface);
    }
}

static void read_configurations(struct xmi_reader *reader)
{
    struct uml_model *model = reader->model;
    g_autoptr(GPtrArray) paths = configurations_beside(model->sources->pdata[0]);
    g_autoptr(GPtrArray) prefaces = g_ptr_array_new();
    UML_EACH (char, path, paths) {
        struct configuration configuration;
        if (!open_configuration(reader, path, &configuration))
            continue;
        const struct uml_class *top = top_capsule(model, configuration.properties);
        if (top == NULL) {
            source_free((struct source *)configuration.source);
            continue;
        }
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        gather(reader, &configuration, text, seen);
        struct uml_build *build = UML_NEW(reader->pool, struct uml_build);
        *build = (struct uml_build){configuration.source, top, read_threads(reader, &configuration)};
        g_ptr_array_add(model->builds, build);
        struct action_code *preface = UML_NEW(reader->pool, struct action_code);
        *preface = (struct action_code){.text = uml_pool_text(reader->pool, text->str),
                                        .language = "C++",
                                        .owner = "the common preface of the build",
                                        .span = source_line(configuration.source, 1)};
        g_ptr_array_add(prefaces, preface);
    }
    add_prefaces(model, prefaces);
}

void xmi_read_builds(struct xmi_reader *reader)
{
    UML_EACH (struct xmi_file, file, reader->files)
        add_folder(reader->model, file->source, "");
    if (reader->model->runtime == UML_RUNTIME_RTIST)
        read_configurations(reader);
}
