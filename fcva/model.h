/* A model as the commands use it: a script, imported first if the file is XMI, and its requirements. */
#ifndef FCVA_MODEL_H
#define FCVA_MODEL_H
#include "cspt/script.h"
#include "umlrt-import/import.h"

/* How a tick is spelled, since `tick` may be a channel. */
#define MODEL_TERMINATION_NAME "\u2713"

/* The name of an imported text, in messages and in a report. */
#define MODEL_IMPORTED_PATH "generated/model.cspt"

struct model {
    const char *path;
    struct import *import;             /* NULL unless the file is XMI */
    struct script *script;             /* the file, or the imported text */
    struct requirements *requirements; /* parsed but not bound; NULL if there is no such file */
    const char *const *settings;       /* as in struct script_options */
    struct import_options options;     /* those that it was loaded with */
    bool borrows_requirements;
    /* Two .aut files have no script, and only this: the name of each event. */
    const GPtrArray *labels;
};

/* What the modeller's names mean, or NULL if the model was not imported. */
const struct vocabulary *model_vocabulary(const struct model *model);
/* Whether the file's ending says XMI. */
bool model_path_is_xmi(const char *path);
/* Imports an XMI file, but loads no script. Otherwise as model_load. */
struct model *model_import(const char *path, struct requirements *requirements,
                           const struct import_options *options, struct import_counts *found,
                           struct diagnostics *diagnostics);
/* Takes `requirements`, which may be NULL. Borrows the path and the settings. NULL after an error. */
struct model *model_load(const char *path, struct requirements *requirements,
                         const struct import_options *options, const char *const *settings,
                         struct diagnostics *diagnostics);
/* The same XMI file with other options. It borrows the requirements of `model`. NULL after an error. */
struct model *model_with_options(const struct model *model, const struct import_options *options,
                                 struct diagnostics *diagnostics);
/* Lets two such models trade what they have imported. */
void model_swap(struct model *model, struct model *other);
void model_free(struct model *model);

/* So many tocks in the modeller's units: "4 s", or "4". Free with g_free. */
char *model_time_text(const struct model *model, int64_t tocks);
/* For what needs a state for each tock: NULL, or why it cannot cope with a model that has a duration of over
 * `most` tocks, and what to do. Free with g_free. */
char *model_excess_of_tocks(const struct model *model, int64_t most);
/* An event as the script spells it. */
const char *model_event_spelling(const struct model *model, event_id event);
/* An event, or a component's full name, as the modeller spells it. Free with g_free. */
char *model_event_name(const struct model *model, event_id event);
char *model_component_name(const struct model *model, const char *full_name);

/* The process that a user names: a component, an expression, or (if `name` is NULL, or is "system" and the
 * script has no such name) all components together. NULL after an error. */
const struct process *model_process(const struct model *model, const char *name,
                                    struct diagnostics *diagnostics);
#endif
