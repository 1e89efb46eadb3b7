/* What the stages of verify share. doc/composition.md states and proves the rules that they apply. */
#ifndef FCVA_VERIFY_VERIFICATION_H
#define FCVA_VERIFY_VERIFICATION_H
#include "cctl2cspt/claims.h"
#include "cctl2cspt/monitor.h"
#include "cctl2cspt/translate.h"
#include "fcva/output/fields.h"
#include "fcva/verify/inquiry.h"
#include "fcva/verify/verify.h"
#include "refine/compose/walk.h"

/* What a component does alone, under its own assumptions. */
struct local {
    enum verdict verdict;
    bool by_traces;  /* it passed by refinement of T(phi) */
    GPtrArray *uses; /* of struct entry: the assumptions that the pass needs */
    /* The obligations that show the pass, and that it outlasts those assumptions by a step; or NULL. */
    json_t *obligation, *strict_obligation;
};

/* A claim, and what is known of it so far. */
struct entry {
    const struct claim *claim;
    json_t *result;
    struct event_set *events; /* those it mentions that the system has */
    bool sees_others;         /* formula_sees_other_events */

    /* These are set if it has a T(phi). */
    enum fragment fragment;
    bool crowds_monitor; /* so the direct checker is tried beside T(phi) */
    struct monitor *monitor;
    bool broken_at_start;
    struct translation *translation;  /* made when it is first needed */
    const struct event_set *alphabet; /* of the translation */
    /* The monitor, if it may restrict a check. That of an environment's assumption is in the ensemble. */
    struct element *element;

    struct local local;
    /* If proved claims would imply it: which (of struct entry), and the obligation that says so. */
    GPtrArray *premises;
    json_t *implication;

    /* On the system: about its finite traces, and about whatever those do not settle. */
    struct inquiry on_traces, on_meaning;
    bool traces_hold; /* no finite trace of the system breaks T(phi) */
    bool derived;     /* that follows from `local` or `premises` */
    bool circular;    /* and needs `local.strict_obligation` */
};

struct verification {
    struct model *model;
    struct script *script;
    const struct verify_options *options;
    struct search_options search; /* without the cluster, unless every rank makes the same checks */
    struct diagnostics *diagnostics;
    /* For errors in states that a component reaches alone, and the system perhaps never. */
    struct diagnostics *tentative;
    struct budget *budget; /* the share of the elements and monitors */
    GString *generated;
    json_t *report;

    const struct architecture *architecture;
    struct event_set *events; /* of all components */
    bool can_end;             /* every component may terminate */
    bool composing;
    struct claims *claims;
    struct entry *entries;
    size_t entry_count;
    /* An assumption about the environment that restricts no check, and one of those that may also rule out a
     * finite run; or NULL. */
    const struct entry *unusable_assumption, *unusable_restriction;

    /* The components in their order, and then the environment's assumptions. */
    struct ensemble *ensemble;
    GHashTable *monitored; /* from the element of a monitor to its entry */
    struct cache *cache;
    GHashTable *fingerprints; /* from an element to its own */
    char *text_fingerprint;

    /* The system within the environment's assumptions; made on first use. */
    const struct process *whole_process;
    struct machine *whole_machine;
    size_t whole_exceeds; /* it is known to have more states than this */

    struct event_set *bound_events; /* NULL unless the model is imported */
    struct inquiry bounds, timelock;
    struct walk *locked; /* the run into a timelock, if it was found by composing */
};

static inline bool entry_is_environment(const struct entry *entry)
{
    return entry->claim->role == CLAIM_ASSUME && entry->claim->owner == OWNER_SYSTEM;
}

/* Whether its monitor reads a trace of the system just as it reads any component's share of that trace, and
 * so may be a link in a proof. */
static inline bool entry_can_be_lemma(const struct entry *entry)
{
    return entry->element != NULL && !entry->sees_others;
}

static inline bool verification_has_errors(const struct verification *verification)
{
    return diagnostics_error_count(verification->diagnostics) > 0;
}

/* Whether the side conditions hold under which a proof about traces or runs is a pass. */
static inline bool verification_is_well_behaved(const struct verification *verification)
{
    return verification->timelock.verdict == VERDICT_PASS && verification->bounds.verdict == VERDICT_PASS;
}

static inline void result_add_note(json_t *result, char *takes)
{
    field_append(result, "notes", text_value_take(takes));
}
#endif
