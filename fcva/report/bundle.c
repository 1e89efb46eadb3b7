#include "fcva/report/bundle.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>

#include "fcva/output/fields.h"

/* All that a report has at its top. report.json comes last, since it vouches for the others. */
static const char *const entries[] = {"inputs",    "generated",         "certificates", "timings.json",
                                      "junit.xml", "argument.gsn.yaml", "report.html",  "report.json"};

struct bundle {
    GHashTable *files; /* of GBytes, by path */
};

struct bundle *bundle_new(void)
{
    struct bundle *bundle = g_new(struct bundle, 1);
    bundle->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return bundle;
}

void bundle_free(struct bundle *bundle)
{
    g_hash_table_unref(bundle->files);
    g_free(bundle);
}

json_t *bundle_add(struct bundle *bundle, const char *path, const void *bytes, size_t length)
{
    g_hash_table_insert(bundle->files, g_strdup(path), g_bytes_new(bytes, length));
    return json_pack("{s:o, s:o}", "path", text_value(path), "sha256",
                     text_value_take(g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, length)));
}

bool bundle_has(const struct bundle *bundle, const char *path)
{
    return g_hash_table_contains(bundle->files, path);
}

/* The first file at or below `path` that the earlier report does not list, or NULL. */
static char *find_stranger(const char *folder, const char *path, const json_t *earlier)
{
    g_autofree char *full = g_build_filename(folder, path, NULL);
    GStatBuf status;
    if (g_lstat(full, &status) != 0)
        return NULL;
    if (!S_ISDIR(status.st_mode)) {
        bool listed = strchr(path, '/') == NULL || field_find(earlier, "files", "path", path) != NULL ||
                      field_find(earlier, "inputs", "path", path) != NULL;
        return earlier != NULL && listed ? NULL : g_steal_pointer(&full);
    }
    g_autoptr(GDir) directory = g_dir_open(full, 0, NULL);
    char *stranger = directory == NULL ? g_strdup(full) : NULL;
    for (const char *name; stranger == NULL && (name = g_dir_read_name(directory)) != NULL;) {
        g_autofree char *below = g_build_filename(path, name, NULL);
        stranger = find_stranger(folder, below, earlier);
    }
    return stranger;
}

bool bundle_may_replace(const char *folder, struct diagnostics *diagnostics)
{
    if (*folder == '\0' ||
        (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "'%s' is not a folder", folder),
                        "give --report a folder, or a name that is still free");
        return false;
    }
    g_autofree char *manifest = g_build_filename(folder, "report.json", NULL);
    g_autoptr(json_t) found = json_load_file(manifest, 0, NULL);
    const json_t *earlier = field_is(json_object_get(found, "tool"), "name", "fcva") ? found : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autofree char *stranger = find_stranger(folder, entries[i], earlier);
        if (stranger != NULL) {
            diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN,
                                              "the report would replace '%s', which no earlier report lists",
                                              stranger),
                            "move it away, or give --report another folder");
            return false;
        }
    }
    return true;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool write_files(const struct bundle *bundle, const char *folder)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, bundle->files);
    for (gpointer path, content; g_hash_table_iter_next(&files, &path, &content);) {
        g_autofree char *full = g_build_filename(folder, path, NULL);
        g_autofree char *parent = g_path_get_dirname(full);
        gsize length = 0;
        const char *bytes = g_bytes_get_data(content, &length);
        if (g_mkdir_with_parents(parent, 0777) != 0 ||
            !g_file_set_contents_full(full, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
            return false;
    }
    return true;
}

/* Moves whichever of a report's entries are there. */
static bool move_entries(const char *from, const char *to)
{
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autofree char *source = g_build_filename(from, entries[i], NULL);
        g_autofree char *target = g_build_filename(to, entries[i], NULL);
        if (g_rename(source, target) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

static bool replace_entries(const char *fresh, const char *folder, const char *old)
{
    if (g_mkdir(old, 0777) != 0)
        return false;
    bool cleared = move_entries(folder, old);
    if (cleared && move_entries(fresh, folder))
        return true;
    int cause = errno;
    if (cleared)
        move_entries(folder, fresh);
    move_entries(old, folder);
    errno = cause;
    return false;
}

bool bundle_write(const struct bundle *bundle, const char *folder, struct diagnostics *diagnostics)
{
    if (!bundle_may_replace(folder, diagnostics))
        return false;
    g_autofree char *target = g_canonicalize_filename(folder, NULL);
    bool exists = g_file_test(target, G_FILE_TEST_IS_DIR);
    g_autofree char *home = exists ? g_strdup(target) : g_path_get_dirname(target);
    g_autofree char *staging = g_build_filename(home, ".fcva-XXXXXX", NULL);
    bool staged = g_mkdir_with_parents(home, 0777) == 0 && g_mkdtemp(staging) != NULL;
    g_autofree char *fresh = g_build_filename(staging, "new", NULL);
    g_autofree char *old = g_build_filename(staging, "old", NULL);
    bool written = staged && write_files(bundle, fresh) &&
                   (exists ? replace_entries(fresh, target, old) : g_rename(fresh, target) == 0);
    if (!written)
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "cannot write the report to '%s': %s", folder,
                                          g_strerror(errno)),
                        "make room there, or give --report another folder");
    if (staged)
        nftw(staging, remove_one, 16, FTW_DEPTH | FTW_PHYS);
    return written;
}
