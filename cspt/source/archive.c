#include "cspt/source/archive.h"

#include <zip.h>

/* Returns what went wrong, or NULL. The size in the archive's directory is not trusted. */
static const char *unpack(zip_t *zip, zip_uint64_t index, GString *content, size_t *room)
{
    zip_file_t *file = zip_fopen_index(zip, index, 0);
    if (file == NULL)
        return zip_strerror(zip);
    char block[1 << 16];
    zip_int64_t length = 0;
    while ((length = zip_fread(file, block, sizeof block)) > 0 && (size_t)length <= *room) {
        g_string_append_len(content, block, length);
        *room -= length;
    }
    zip_fclose(file);
    return length == 0 ? NULL : length < 0 ? "a file in it is damaged" : "it unpacks to more than 256 MiB";
}

static const char *unpack_matches(zip_t *zip, const char *path, const char *pattern, GPtrArray *members)
{
    size_t room = SOURCE_MAXIMUM_BYTES;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        const char *name = zip_get_name(zip, i, 0);
        g_autofree char *lower = g_ascii_strdown(name != NULL ? name : "", -1);
        /* macOS packs a second file of each name, with the Finder's notes. */
        if (!g_pattern_match_simple(pattern, lower) || g_str_has_prefix(lower, "__macosx/"))
            continue;
        g_autoptr(GString) content = g_string_new(NULL);
        const char *problem = unpack(zip, i, content, &room);
        if (problem != NULL)
            return problem;
        g_autofree char *shown = g_build_filename(path, name, NULL);
        g_ptr_array_add(members, source_from_bytes(shown, content->str, content->len));
    }
    return members->len == 0 ? "it has no such file" : NULL;
}

GPtrArray *archive_members(const struct source *archive, const char *pattern, struct diagnostics *diagnostics)
{
    GPtrArray *members = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *bytes = zip_source_buffer_create(archive->text, archive->length, 0, &error);
    zip_t *zip = bytes == NULL ? NULL : zip_open_from_source(bytes, ZIP_RDONLY, &error);
    const char *problem =
        zip == NULL ? zip_error_strerror(&error) : unpack_matches(zip, archive->path, pattern, members);
    if (problem != NULL) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "cannot read %s from the archive '%s': %s",
                                          pattern, archive->path, problem),
                        "export it again, or unpack it and give the file inside");
        g_clear_pointer(&members, g_ptr_array_unref);
    }
    if (zip != NULL)
        zip_discard(zip);
    else
        zip_source_free(bytes);
    zip_error_fini(&error);
    return members;
}
