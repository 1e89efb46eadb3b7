/* What the files of the exporter share.
 *
 * It works from process terms, so time and markers need no second definition. Operators that stay in place
 * (parallel, hiding, renaming, priority) are written as CSPM's own; below them each sequential part is
 * written out as a machine, one definition a state. Those operators treat a timeout exactly as they treat
 * tau, so each machine hides its own timeouts. */
#ifndef CSPT_EXPORT_EXPORTER_H
#define CSPT_EXPORT_EXPORTER_H
#include "cspt/export/export.h"
#include "cspt/reference/reference.h"
#include "cspt/syntax/program.h"

/* The names that the export adds to the script's own. */
enum own_name {
    OWN_TAU,
    OWN_TIMEOUT,
    OWN_FROM,
    OWN_REACHED,
    OWN_LINK,
    OWN_PART,
    OWN_ALPHABET,
    OWN_INDEX,
    OWN_NAME_COUNT
};

/* How a term is written. */
struct piece {
    const struct process *term;
    struct piece **operands; /* NULL for a machine */
    bool possible;
    bool has_internal_steps;
    const char *name; /* NULL until the piece is first mentioned */
    const char *stem; /* of that name, and of those of operands that have none of their own */
};

struct exporter {
    struct script *script;
    struct budget *budget;
    struct diagnostics *diagnostics;
    GString *out;
    size_t charged;
    GStringChunk *strings;
    GHashTable *taken;       /* each identifier in use, and the last number tried after it */
    GHashTable *identifiers; /* of the script's own globals, by qualified name */
    GHashTable
        *avoided; /* names that copied text may use: builtins, and locals that a channel would capture */
    const char *own[OWN_NAME_COUNT];
    GHashTable *links; /* for each event written, its number from 1 if it is a link, or else 0 */
    guint link_count;
    GHashTable *spellings;   /* of the events written that are no links */
    GHashTable *steps;       /* of each state, as a GArray of struct reference_step */
    GHashTable *pieces;      /* by term */
    GHashTable *state_names; /* by term */
    GQueue unwritten_pieces, unwritten_states;
    unsigned sequence_depth;
};

/* names.c */
/* An identifier like `hint` that nothing else has. */
const char *export_fresh_name(struct exporter *exporter, const char *hint);
/* The name itself, if the export can keep it. */
const char *export_kept_name(struct exporter *exporter, const char *name);
void export_reserve_names(struct exporter *exporter);
/* Starts a new line if this one is long, and else writes a space. */
void export_gap(struct exporter *exporter);
/* `-- text` to the end of the line, whatever `text` holds. */
void export_comment(struct exporter *exporter, const char *text);
void export_event(struct exporter *exporter, event_id event);
/* Without the timeout. */
void export_event_set(struct exporter *exporter, const struct event_set *set);

/* data.c: the channels, and all that their types use. It names them, so it comes before any event is written.
 */
bool export_data(struct exporter *exporter);

/* plan.c */
/* The states that `term` can reach, itself first, with their steps recorded. NULL if there are more than
 * `limit`, or after a failure of the script. */
GPtrArray *export_explore(struct exporter *exporter, const struct process *term, size_t limit,
                          struct diagnostics *diagnostics);
/* NULL after an error, which names `what` if the process is too large. */
struct piece *export_plan(struct exporter *exporter, const struct process *process, const char *what,
                          struct span place);
/* Charges `bytes` until the export ends. */
bool export_charge(struct exporter *exporter, size_t bytes);

/* definitions.c. Asking for a name puts its definition on the list of those to write. */
const char *export_piece_name(struct exporter *exporter, struct piece *piece, const char *hint);
const char *export_state_name(struct exporter *exporter, const struct process *state);
bool export_definitions(struct exporter *exporter);
#endif
