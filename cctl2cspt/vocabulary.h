/* What the modeller's names and units mean in a script that an importer wrote. The importer embeds this as
 * the first member of its own type. */
#ifndef CCTL2CSPT_VOCABULARY_H
#define CCTL2CSPT_VOCABULARY_H
#include "cctl2cspt/requirements.h"

struct vocabulary_instance {
    const char *path;      /* "door1.lock[2]", with no quotes */
    const char *component; /* its full name in the script */
};

enum meaning_kind {
    MEANING_NONE,   /* not in the modeller's names: it is evaluated as an expression of the script */
    MEANING_ERROR,  /* a diagnostic has been added */
    MEANING_EVENTS, /* holds at the position of any of `events` */
    MEANING_FLUENT, /* holds from any of `events` up to, but not at, the next of `until` */
};

/* The texts are CSPM expressions for sets of events. The caller frees them with g_free. */
struct meaning {
    enum meaning_kind kind;
    char *events, *until;
    bool initially;
};

struct vocabulary {
    /* The length of a tock. If the model's time has no units it is 0 for one of the model's own, and else
     * minus its billionths of that. */
    int64_t tock_nanoseconds;
    bool is_tock_given; /* by the user, so that a requirement may speak of the next one */
    const struct vocabulary_instance *instances;
    size_t instance_count;
    /* In `atom->text`, variables and constants have been replaced by their values, and `atom->instance` is
     * one of `instances` or NULL. */
    struct meaning (*resolve)(const struct vocabulary *vocabulary, const struct written_atom *atom,
                              struct diagnostics *diagnostics);
};
#endif
