#include "umlrt-import/action/headers.h"

#include <glib/gstdio.h>
#include <string.h>

enum { LARGEST_HEADER = 4 << 20 };

static struct header *read_header(struct headers *headers, const char *folder, const char *name)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autofree char *path = g_canonicalize_filename(name, folder), *bytes = NULL;
    struct header *header = g_hash_table_lookup(headers->read, path);
    GStatBuf status;
    gsize length;
    if (header != NULL || g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_HEADER || !g_file_get_contents(path, &bytes, &length, NULL) ||
        strlen(bytes) != length)
        return header;
    const char *text = bytes + (g_str_has_prefix(bytes, byte_order_mark) ? strlen(byte_order_mark) : 0);
    header = UML_NEW(headers->pool, struct header);
    header->folder = uml_pool_take(headers->pool, g_path_get_dirname(path));
    header->text = uml_pool_keep(headers->pool, g_utf8_make_valid(text, -1), g_free);
    g_hash_table_insert(headers->read, (char *)uml_pool_text(headers->pool, path), header);
    if (headers->paths != NULL && !g_ptr_array_find_with_equal_func(headers->paths, path, g_str_equal, NULL))
        g_ptr_array_add(headers->paths, g_strdup(path));
    return header;
}

struct header *headers_find(struct headers *headers, const char *name, const struct header *includer)
{
    g_autofree char *relative = g_strdelimit(g_strdup(name), "\\", '/');
    if (headers->folders == NULL)
        return NULL;
    struct header *header = includer != NULL ? read_header(headers, includer->folder, relative) : NULL;
    for (guint i = 0; header == NULL && i < headers->folders->len; i++) {
        g_autofree char *folder = g_canonicalize_filename(headers->folders->pdata[i], NULL);
        header = read_header(headers, folder, relative);
    }
    return header;
}
