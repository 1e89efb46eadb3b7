/* A state machine with its inheritance resolved, still as elements: each node has the layers that define it.
 * Internal to this folder. */
#ifndef UMLRT_IMPORT_XMI_OUTLINE_H
#define UMLRT_IMPORT_XMI_OUTLINE_H
#include "umlrt-import/xmi/reader.h"

/* The machine itself, a region, a vertex or a transition. */
struct xmi_node {
    GPtrArray *layers;
    bool is_excluded;
    bool is_source, is_target; /* of some transition */
    unsigned generation;       /* of the machine that holds its last layer, counting from the first base */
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
    bool goes_on;            /* it leaves a pseudostate, in the middle of a step */
};

/* triggers.c. False if there are triggers but none can ever fire, so that the transition is to be left out.
 */
bool xmi_read_triggers(const struct xmi_trigger_site *site, const char *feature, GPtrArray *triggers);

/* guards.c */
/* Rewrites a condition of plain UML: in OCL and in everyday notation `=` compares, where C++ would assign. */
struct action_code *xmi_as_condition(struct xmi_reader *reader, struct action_code *code);
/* The constraint on that trigger which the last of the transition's layers owns, or NULL. */
struct action_code *xmi_trigger_guard(const struct xmi_trigger_site *site, const struct xmi_element *trigger);
void xmi_read_guard(const struct xmi_trigger_site *site, struct uml_transition *transition);
#endif
