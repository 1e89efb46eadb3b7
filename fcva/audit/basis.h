/* What the evidence is checked against: the CSP+T that a report has stored, and its claims as it states them.
 * Nothing here is imported or translated again, so a report can be checked by any later release. */
#ifndef FCVA_AUDIT_BASIS_H
#define FCVA_AUDIT_BASIS_H
#include "cctl2cspt/claims.h"
#include "cspt/process/process.h"
#include "fcva/model.h"
#include "fcva/output/fields.h"

/* A claim with its specification processes, which are NULL if it has none. */
struct statement {
    struct claim *claim;
    const struct process *specification, *monitor, *lenient;
    struct event_set *alphabet;  /* of those processes */
    struct event_set *mentioned; /* the system's events that it names, and perhaps more of `alphabet` */
    bool universal, exact, broken_at_start, sees_others;
    uint64_t value;    /* that the report gives a query */
    bool is_lemma;     /* the verifier has inferred it, and no result is about it */
    bool about_bounds; /* it is the claim that an imported model keeps within its bounds */
};

#define VALUE_ENDLESS UINT64_MAX
#define VALUE_NONE (UINT64_MAX - 1)

struct basis {
    struct model model; /* the script, without import or requirements */
    struct script *script;
    struct diagnostics *diagnostics;
    const struct architecture *architecture;
    struct event_set *events, *bound_events;
    struct formula_pool *formulas;
    struct statement *statements; /* those of the results, and then the lemmas */
    size_t statement_count;
    bool has_unused_assumption; /* about the environment, which no monitor can stand for */
    GHashTable *statement_names, *component_names;
};

/* The texts of generated/, or in place of the first the script that the user wrote. */
struct basis_texts {
    struct source *model, *specifications;
    const json_t *formulas; /* NULL in a report of release 0.1.0, whose claims then have none */
};

/* Takes the sources, and borrows the rest. NULL if they cannot be loaded, or do not fit the report. */
struct basis *basis_new(struct basis_texts texts, const json_t *report, const char *const *settings,
                        struct budget *budget);
void basis_free(struct basis *basis);
/* Gives the lemmas their monitors, once. Takes `text`, which may be NULL. False if it lacks one. */
bool basis_add_lemmas(struct basis *basis, struct source *text, const json_t *report);
/* The events that are listed by name at `field`, or NULL if the script lacks one. Free with g_free. */
struct event_set *basis_events(const struct basis *basis, const json_t *object, const char *field);

/* An assumption about the environment; one that the system is taken to keep to; and any other. */
bool statement_is_of_environment(const struct statement *statement);
bool statement_restricts_system(const struct statement *statement);
bool statement_is_unused(const struct statement *statement);
/* Whether its monitor may be put in parallel with components, once it is known to hold. */
bool statement_can_restrict(const struct statement *statement);
/* The events that can change the state of its monitor. */
const struct event_set *statement_read_events(const struct statement *statement);
/* Of a deadlock claim: whether the component is one of those that it is about. */
bool statement_concerns(const struct basis *basis, const struct statement *statement, size_t component);
/* The events of all those components. Free with g_free. */
struct event_set *statement_concerned_events(const struct basis *basis, const struct statement *statement);

/* Some components, and the claims whose monitors restrict them. */
struct scope {
    GPtrArray *components; /* of struct component */
    GPtrArray *assumed;    /* of struct statement */
};
struct scope scope_empty(void);
void scope_clear(struct scope *scope);
/* All components, within the environment's assumptions. */
struct scope scope_of_system(const struct basis *basis);
/* The events of its components. Free with g_free. */
struct event_set *scope_events(const struct scope *scope);

struct assembly {
    bool lenient; /* the monitors let through the step that breaks them */
    bool ending;  /* the components offer tick once they have terminated */
    /* Events that can happen although no component of the scope has them. With this, the whole never ticks.
     */
    const struct event_set *free;
};
/* An alphabetised parallel, whose first operands are the scope's components. */
const struct process *scope_process(const struct basis *basis, const struct scope *scope,
                                    struct assembly assembly);
#endif
