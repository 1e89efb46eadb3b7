#include "fcva/report/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "fcva/output/fields.h"

#define STAGING_PREFIX ".fcva-"

/* All that a report has at its top. report.json comes last, since it vouches for the others. */
static const char *const entries[] = {"inputs",       "generated", "certificates",      "logs",
                                      "timings.json", "junit.xml", "argument.gsn.yaml", "report.html",
                                      "report.json"};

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

/* The report that a folder holds. */
struct earlier {
    const char *folder;
    json_t *report, *timings;
};

static json_t *read_json(const char *folder, const char *path)
{
    g_autofree char *full = g_build_filename(folder, path, NULL);
    g_autofree char *text = NULL;
    size_t length = 0;
    return g_file_get_contents(full, &text, &length, NULL) ? json_loadb(text, length, 0, NULL) : NULL;
}

static bool has_hash(const char *full, const char *hash)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(full, false, NULL);
    g_autoptr(GBytes) bytes = file == NULL ? NULL : g_mapped_file_get_bytes(file);
    g_autofree char *found = bytes == NULL ? NULL : g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return g_strcmp0(found, hash) == 0;
}

/* Why the file at `path` must not be replaced, or NULL. */
static const char *objection(const struct earlier *earlier, const char *path, const char *full)
{
    const json_t *entry = field_find(earlier->report, "files", "path", path);
    entry = entry != NULL ? entry : field_find(earlier->report, "inputs", "path", path);
    bool is_report = g_str_equal(path, "report.json"), is_timings = g_str_equal(path, "timings.json");
    if (earlier->report == NULL || (entry == NULL && !is_report && !is_timings))
        return "which no earlier report lists";
    /* report.json has the hashes of the others, and timings.json, which nothing else depends on, has its. */
    const char *hash =
        is_report ? field_text(earlier->timings, "report_sha256") : field_text(entry, "sha256");
    bool is_intact =
        is_timings ? earlier->timings != NULL : (is_report && *hash == '\0') || has_hash(full, hash);
    return is_intact ? NULL : "which has been edited since it was written";
}

/* Whether all that is at or below `path` is as the earlier report wrote it. */
static bool may_replace(const struct earlier *earlier, const char *path, struct diagnostics *diagnostics)
{
    g_autofree char *full = g_build_filename(earlier->folder, path, NULL);
    GStatBuf status;
    if (g_lstat(full, &status) != 0)
        return true;
    g_autoptr(GDir) directory = S_ISDIR(status.st_mode) ? g_dir_open(full, 0, NULL) : NULL;
    for (const char *name; directory != NULL && (name = g_dir_read_name(directory)) != NULL;) {
        g_autofree char *below = g_build_filename(path, name, NULL);
        if (!may_replace(earlier, below, diagnostics))
            return false;
    }
    const char *reason = directory != NULL ? NULL : objection(earlier, path, full);
    if (reason != NULL)
        diagnostic_hint(
            diagnostics_error(diagnostics, NO_SPAN, "the report would replace '%s', %s", full, reason),
            "move it away, or give --report another folder");
    return reason == NULL;
}

bool bundle_may_replace(const char *folder, struct diagnostics *diagnostics)
{
    if (*folder == '\0' ||
        (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR))) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "'%s' is not a folder", folder),
                        "give --report a folder, or a name that is still free");
        return false;
    }
    g_autoptr(json_t) report = read_json(folder, "report.json");
    g_autoptr(json_t) timings = read_json(folder, "timings.json");
    struct earlier earlier = {
        folder, field_is(json_object_get(report, "tool"), "name", "fcva") ? report : NULL, timings};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (!may_replace(&earlier, entries[i], diagnostics))
            return false;
    return true;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

/* Whoever writes a report locks the folder that holds its staging folder. So once we have the lock, any other
 * staging folder there was left by a run that was killed. Returns the descriptor that holds the lock, or -1.
 */
static int lock_and_sweep(const char *home)
{
    int lock = open(home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GDir) directory = lock >= 0 && flock(lock, LOCK_EX) == 0 ? g_dir_open(home, 0, NULL) : NULL;
    for (const char *name; directory != NULL && (name = g_dir_read_name(directory)) != NULL;) {
        if (!g_pattern_match_simple(STAGING_PREFIX "??????", name))
            continue;
        g_autofree char *staging = g_build_filename(home, name, NULL);
        g_autofree char *fresh = g_build_filename(staging, "new", NULL);
        g_autofree char *old = g_build_filename(staging, "old", NULL);
        remove_tree(fresh);
        remove_tree(old);
        g_rmdir(staging);
    }
    return lock;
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

/* Git must convert no line ending, or the hashes would break. A file of that name that is already there may
 * be the user's, and stays. */
static void add_git_attributes(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ".gitattributes", NULL);
    g_autoptr(GString) text = g_string_new("# The files of this report are known by their hashes.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        g_string_append_printf(text, "/%s%s -text\n", entries[i],
                               strchr(entries[i], '.') == NULL ? "/**" : "");
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        g_file_set_contents(path, text->str, -1, NULL);
}

bool bundle_write(const struct bundle *bundle, const char *folder, struct diagnostics *diagnostics)
{
    if (!bundle_may_replace(folder, diagnostics))
        return false;
    g_autofree char *target = g_canonicalize_filename(folder, NULL);
    bool exists = g_file_test(target, G_FILE_TEST_IS_DIR);
    g_autofree char *home = exists ? g_strdup(target) : g_path_get_dirname(target);
    g_autofree char *staging = g_build_filename(home, STAGING_PREFIX "XXXXXX", NULL);
    bool has_home = g_mkdir_with_parents(home, 0777) == 0;
    int lock = has_home ? lock_and_sweep(home) : -1;
    bool staged = has_home && g_mkdtemp(staging) != NULL;
    g_autofree char *fresh = g_build_filename(staging, "new", NULL);
    g_autofree char *old = g_build_filename(staging, "old", NULL);
    bool written = staged && write_files(bundle, fresh) &&
                   (exists ? replace_entries(fresh, target, old) : g_rename(fresh, target) == 0);
    if (written)
        add_git_attributes(target);
    else
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "cannot write the report to '%s': %s", folder,
                                          g_strerror(errno)),
                        "make room there, or give --report another folder");
    if (staged)
        remove_tree(staging);
    if (lock >= 0)
        close(lock);
    return written;
}
