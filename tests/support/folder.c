#include "tests/support/folder.h"

#include <glib.h>
#include <stdio.h>

void remove_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = g_dir_read_name(folder); name != NULL; name = g_dir_read_name(folder)) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        remove(file);
    }
    remove(path);
}
