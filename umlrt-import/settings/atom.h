/* What requirements say in the modeller's names. Atoms are read twice: leniently before the translation,
 * which must keep all that they might mean, and strictly when their events are asked for. */
#ifndef UMLRT_IMPORT_SETTINGS_ATOM_H
#define UMLRT_IMPORT_SETTINGS_ATOM_H
#include "cctl2cspt/requirements.h"
#include "umlrt-import/flow/translation.h"

enum atom_kind {
    ATOM_SEND,      /* path!message(condition) */
    ATOM_TAKE,      /* path?message(condition) */
    ATOM_STATE,     /* path@state */
    ATOM_PATH,      /* path(condition): `dropped`, `crash`, an observed call, or a boolean attribute */
    ATOM_CONDITION, /* any other expression */
};

struct atom {
    enum atom_kind kind;
    const struct written_atom *written;
    GPtrArray *path;   /* of char */
    GPtrArray *member; /* of char: the message or the state */
    /* In C++'s syntax; NULL if there is none or `is_malformed`. The whole text of a path is one too. */
    const struct action_expression *condition, *whole;
    bool is_malformed;
};

struct atom *atom_read(struct translation *translation, const struct written_atom *written);
/* Whether the path can start with that instance, written or implied; if so `*words` spell it. An atom outside
 * any component block implies every instance if `is_lenient`. */
bool atom_starts_with(const struct atom *atom, const GPtrArray *path, const struct uml_instance *instance,
                      bool is_lenient, unsigned *words);
/* The words of `a.b[2].c`, or NULL if the expression is no path. */
GPtrArray *atom_operand_path(struct translation *translation, const struct action_expression *expression);
/* Whether a condition's name means the field: by its whole name, or by what follows a dot in it. */
bool atom_names_field(const char *written, const struct variable *field);

/* Adds to the translation's. `written` must last as long as that. */
void atoms_add(struct translation *translation, const struct written_atom *written);
void atoms_collect(struct translation *translation, const struct requirements *requirements);
bool atoms_mention_state(const struct behaviour *behaviour, const struct uml_vertex *state);
/* These mark what must not be sliced away. The first also gives ROLE_PUBLISH its fields. */
void atoms_observe_attributes(struct behaviour *behaviour);
void atoms_observe_payloads(struct behaviour *behaviour);
#endif
