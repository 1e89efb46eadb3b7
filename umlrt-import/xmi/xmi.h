/* Reads XMI, in any of the dialects of doc/reference/importing.md, into a model. Never uses the network, and
 * expands no entity that a file declares. */
#ifndef UMLRT_IMPORT_XMI_XMI_H
#define UMLRT_IMPORT_XMI_XMI_H
#include "cspt/source/diagnostics.h"
#include "umlrt-import/model/machine.h"

/* Definitions as written in the named file and its fragments, before inheritance and replication. */
struct xmi_counts {
    bool known; /* the XML could be read */
    unsigned capsules, protocols, state_machines, states, final_states, transitions, parts, connectors,
        time_events;
};

/* Takes `source`. NULL after an error; `counts` is filled in either way. Follows references into the files
 * beside its path. */
struct uml_model *xmi_read_source(struct source *source, struct xmi_counts *counts,
                                  struct diagnostics *diagnostics);

/* Makes the diagnostics that point into the model's XML show its code, or else no excerpt at all. */
void xmi_show_code(const struct uml_model *model, struct diagnostics *diagnostics);
#endif
