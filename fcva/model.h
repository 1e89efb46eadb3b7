/* A model as the commands use it: a script, imported first if the file is XMI, and its requirements. */
#ifndef FCVA_MODEL_H
#define FCVA_MODEL_H
#include "cspt/script.h"
#include "umlrt-import/import.h"

struct model {
    const char *path;
    struct import *import;             /* NULL unless the file is XMI */
    struct script *script;             /* the file, or the imported text */
    struct requirements *requirements; /* parsed but not bound; NULL if there is no such file */
    const char *const *settings;       /* as in struct script_options */
};

/* Whether the file's ending says XMI. */
bool model_path_is_xmi(const char *path);
/* `requirements_path` may be NULL. Borrows the paths and the settings. NULL after an error. */
struct model *model_load(const char *path, const char *requirements_path,
                         const struct import_options *options, const char *const *settings,
                         struct diagnostics *diagnostics);
void model_free(struct model *model);

/* So many tocks in the modeller's units: "4 s", or "4". Free with g_free. */
char *model_time_text(const struct model *model, int64_t tocks);
/* An event, or a component's full name, as the modeller spells it. Free with g_free. */
char *model_event_name(const struct model *model, event_id event);
char *model_component_name(const struct model *model, const char *full_name);
#endif
