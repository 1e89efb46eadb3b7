/* A state machine with its inheritance resolved, still as elements: each node has the layers that define it.
 * Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_OUTLINE_H
#define UMLRT_IMPORT_XMI_OUTLINE_H
#include "umlrt-import/xmi/reader.h"

/* The machine itself, a region, a vertex or a transition. */
struct xmi_node {
    GPtrArray *layers;
    bool is_excluded;
    bool is_source;            /* of some transition */
    GPtrArray *regions;        /* of a machine or a state */
    GPtrArray *vertices;       /* of a region; of a machine or a state, its connection points */
    struct uml_vertex *vertex; /* what it has become */
};

struct xmi_outline {
    struct xmi_node *root;
    GPtrArray *vertices, *transitions; /* all that lie in regions */
    GHashTable *nodes;                 /* from each layer */
};

struct xmi_outline *xmi_outline(struct xmi_reader *reader, struct xmi_element *machine,
                                struct xmi_element *inherited);

/* The transition or state whose triggers and guards are read. */
struct xmi_trigger_site {
    struct xmi_reader *reader;
    const struct uml_class *class;
    GHashTable *members;
    const GPtrArray *layers;
    const char *description; /* "transition 'go' in 'Pinger'" */
};

/* triggers.c. False if there are triggers but none can ever fire, so that the transition is to be left out.
 */
bool xmi_read_triggers(const struct xmi_trigger_site *site, const char *feature, GPtrArray *triggers);
void xmi_read_guard(const struct xmi_trigger_site *site, struct uml_transition *transition);
#endif
