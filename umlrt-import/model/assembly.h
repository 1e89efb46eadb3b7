/* The steps of uml_instantiate. Internal to this folder. */
#ifndef UMLRT_IMPORT_MODEL_ASSEMBLY_H
#define UMLRT_IMPORT_MODEL_ASSEMBLY_H
#include "umlrt-import/model/system.h"

struct assembly {
    struct uml_model *model;
    struct uml_system *system;
    struct diagnostics *diagnostics;
    /* What the code of the classes in use says: from an optional part to the list of the classes that it
     * incarnates there, and from a port to the name of the service that it registers. */
    GHashTable *incarnated, *registered;
    GPtrArray *births;     /* of struct uml_part: the optional ones, as the code first incarnates them */
    GHashTable *moved;     /* the optional parts that some code incarnates on a thread of its choice */
    GHashTable *scattered; /* and those whose replicas it may fill in any order */
    GHashTable *changed;   /* and those that it may destroy; also the plug-in parts that it imports into */
};

/* top.c: NULL after an error. */
const struct uml_class *assembly_top_capsule(struct assembly *assembly, const char *wanted);
/* The class that the user named, among those with `is_eligible`. `what` is "capsule" or "state machine". */
const struct uml_class *assembly_named_class(struct assembly *assembly, const char *wanted, const char *what,
                                             bool (*is_eligible)(const struct uml_class *));

/* dynamics.c: adds to what the code says. */
void assembly_read_code(struct assembly *assembly, const struct uml_class *class);

/* wiring.c: fills in the ends of every instance. */
void assembly_wire(struct assembly *assembly);

/* controllers.c */
void assembly_assign_controllers(struct assembly *assembly);

static inline struct span assembly_file_span(const struct assembly *assembly)
{
    const GPtrArray *sources = assembly->model->sources;
    return sources->len > 0 ? source_line(sources->pdata[0], 1) : NO_SPAN;
}
#endif
