/* What the stages of an audit share. Each records what it finds with audit_note. */
#ifndef FCVA_AUDIT_AUDITOR_H
#define FCVA_AUDIT_AUDITOR_H
#include "fcva/audit/task.h"

struct auditor {
    const char *folder;
    const json_t *report;
    json_t *checks;
    const struct basis *basis;
    GArray *tasks;
    /* How well it is shown, for each statement, that no trace of the system breaks its specification. */
    enum status_of_check *traces;
    enum status_of_check timelock_free, within_bounds;
    bool recalled; /* its passes must be run again, and so none counts */
    size_t confirmed;
};

void audit_note(struct auditor *auditor, enum status_of_check status, const char *subject, const char *format,
                ...) G_GNUC_PRINTF(4, 5);

/* files.c. A path of the report as one that can be opened, or NULL if it leads out of the folder. */
char *audit_path(const struct auditor *auditor, const char *path);
/* The file's text, or NULL. Free both with g_free. */
char *audit_read(const struct auditor *auditor, const char *path, size_t *length);
/* NULL also if the report has no hash for the file. */
json_t *audit_read_json(const struct auditor *auditor, const char *path);
void audit_hashes(struct auditor *auditor);
/* The path of the input that has this role, or NULL. Free with g_free. */
char *audit_input_path(const struct auditor *auditor, const char *role);
/* Notes, as `otherwise`, each file that the model has read and the report has no hash for. */
void audit_sources(struct auditor *auditor, const struct model *model, enum status_of_check otherwise);

/* origin.c. That this release makes something else than the report has is a fault only if it wrote the
 * report. */
enum status_of_check audit_worth_of_difference(const struct auditor *auditor);
void audit_note_difference(struct auditor *auditor, const char *subject, const char *problem);
/* The page, the junit and GSN files, the list of assumptions and the matrix say what the results do. */
void audit_views(struct auditor *auditor);
/* The monitors of its lemmas, which the basis must not have yet, are those of their formulas. */
void audit_lemmas(struct auditor *auditor, const struct basis *basis);
/* The report's generated texts, model, components and claims are those of the inputs. */
void audit_origin(struct auditor *auditor, const char *const *settings, struct budget *budget);

/* argument.c. These need the status of every task. The first sets `traces`, `timelock_free` and
 * `within_bounds`. */
void derive_premises(struct auditor *auditor);
/* How well the obligations that the result cites show that the statement holds in the system. */
enum status_of_check derive_pass(const struct auditor *auditor, const struct statement *statement,
                                 const json_t *result);
/* The same for a failure that needs a certificate. Without one it is unchecked, and never broken. */
enum status_of_check derive_failure(const struct auditor *auditor, const struct statement *statement,
                                    const json_t *result);
/* How well some obligation of this kind shows the guarantee of its component alone. */
enum status_of_check derive_local_pass(const struct auditor *auditor, const struct statement *statement,
                                       bool failures);

/* A sentence on what such a derivation is worth. */
const char *derivation_text(enum status_of_check worth);

/* runs.c. Each replays a counterexample, and notes whether it shows what is claimed. */
void audit_failure(struct auditor *auditor, const struct statement *statement, const char *subject,
                   const json_t *result);
void audit_timelock(struct auditor *auditor, const char *subject, const json_t *run);
void audit_excess(struct auditor *auditor, const char *subject, const json_t *run);
void audit_local_failure(struct auditor *auditor, const struct statement *statement, const char *subject,
                         const json_t *run);
/* Any other run of the system, such as a witness. */
void audit_run(struct auditor *auditor, const char *subject, const json_t *run);

/* verdicts.c. Notes whether the result's verdict is borne out, and returns that check; or NULL for an
 * assumption about the environment. */
const json_t *audit_verdict(struct auditor *auditor, size_t index);
/* A pass, a failure or a value. */
bool result_is_decided(const json_t *result);

/* conditions.c */
void audit_side_conditions(struct auditor *auditor);
#endif
