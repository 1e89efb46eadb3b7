#include "verify/results.h"

#include <inttypes.h>
#include <string.h>

#include "cctl2cspt/decide.h"
#include "verify/attempt.h"
#include "verify/contracts.h"
#include "verify/entries.h"
#include "verify/runs.h"
#include "verify/strategies.h"

/* What has been shown of a claim, before the side conditions have their say. */
struct conclusion {
    enum verdict verdict;
    enum method method;
    const struct inquiry *inquiry; /* that it comes from, or NULL */
    struct proof proof;
};

static void rest_on(struct verifier *verifier, struct proof *proof, struct obligation *obligation)
{
    g_assert(obligation != NULL);
    verification_list(verifier->verification, obligation);
    if (proof->obligations == NULL)
        proof->obligations = g_ptr_array_new();
    g_ptr_array_add(proof->obligations, obligation);
}

static struct proof proof_of_inquiry(struct verifier *verifier, const struct inquiry *inquiry)
{
    enum goal_kind kind = inquiry->goal.kind;
    bool whole = inquiry->method == METHOD_WHOLE;
    struct proof proof = {.rule = inquiry->verdict == VERDICT_UNKNOWN ? RULE_NONE
                                  : inquiry->verdict == VERDICT_FAIL  ? RULE_COUNTEREXAMPLE
                                  : whole                             ? RULE_WHOLE_SYSTEM
                                  : kind == GOAL_TIMELOCK             ? RULE_TIMELOCK_GROUPS
                                  : kind == GOAL_DEADLOCK             ? RULE_DEADLOCK_GROUPS
                                                                      : RULE_REDUCED_SYSTEM};
    for (guint i = 0; inquiry->obligations != NULL && i < inquiry->obligations->len; i++)
        rest_on(verifier, &proof, inquiry->obligations->pdata[i]);
    proof.needs_timelock_free = proof.rule != RULE_NONE && kind == GOAL_DEADLOCK && !whole &&
                                verifier->timelock.verdict == VERDICT_PASS;
    return proof;
}

static struct conclusion from_inquiry(struct verifier *verifier, const struct inquiry *inquiry)
{
    return (struct conclusion){inquiry->verdict, verifier->composing ? inquiry->method : METHOD_WHOLE,
                               inquiry, proof_of_inquiry(verifier, inquiry)};
}

static struct conclusion from_component(struct verifier *verifier, const struct entry *entry)
{
    struct proof proof = {.rule = entry->circular              ? RULE_CIRCULAR
                                  : entry->local.uses->len > 0 ? RULE_ASSUME_GUARANTEE
                                                               : RULE_PROJECTION};
    rest_on(verifier, &proof, entry->circular ? entry->local.strict_obligation : entry->local.obligation);
    return (struct conclusion){VERDICT_PASS, METHOD_COMPOSITIONAL, NULL, proof};
}

static struct conclusion from_premises(struct verifier *verifier, const struct entry *entry)
{
    struct conclusion conclusion = {VERDICT_PASS, METHOD_COMPOSITIONAL, NULL, {.rule = RULE_CONTRACTS}};
    rest_on(verifier, &conclusion.proof, entry->implication);
    for (guint i = 0; i < entry->premises->len; i++) {
        const struct entry *premise = entry->premises->pdata[i];
        if (!premise->derived)
            conclusion.method = MAX(conclusion.method, premise->on_traces.method);
    }
    return conclusion;
}

/* Whether the traces have the last word. A monitor may demand more than its formula, and then a run that
 * breaks it counts only if the direct checker has no answer and the run breaks the formula as well. */
static bool traces_decide(const struct verifier *verifier, const struct entry *entry)
{
    if (entry->fragment != FRAGMENT_SUFFICIENT)
        return entry->fragment == FRAGMENT_EXACT;
    if (entry->on_traces.verdict == VERDICT_UNKNOWN || entry->on_meaning.verdict != VERDICT_UNKNOWN)
        return entry->on_traces.verdict == VERDICT_UNKNOWN;
    return runs_refute(verifier, entry->on_traces.run, entry->claim->formula);
}

static struct conclusion conclude_formula(struct verifier *verifier, const struct entry *entry)
{
    if (entry->traces_hold) {
        struct conclusion conclusion = !entry->derived           ? from_inquiry(verifier, &entry->on_traces)
                                       : entry->premises != NULL ? from_premises(verifier, entry)
                                                                 : from_component(verifier, entry);
        conclusion.proof.about_traces = true;
        return conclusion;
    }
    if (!entry->local.by_traces && contracts_carry_over(entry))
        return from_component(verifier, entry);
    if (entry->crowds_monitor && entry->on_meaning.verdict != VERDICT_UNKNOWN)
        return from_inquiry(verifier, &entry->on_meaning);
    return from_inquiry(verifier, traces_decide(verifier, entry) ? &entry->on_traces : &entry->on_meaning);
}

static struct conclusion conclude(struct verifier *verifier, const struct entry *entry)
{
    if (entry_is_about_bounds(entry))
        return from_inquiry(verifier, &verifier->bounds);
    if (entry->claim->kind == CLAIM_TIMELOCK_FREE)
        return from_inquiry(verifier, &verifier->timelock);
    if (entry->claim->kind == CLAIM_FORMULA)
        return conclude_formula(verifier, entry);
    return from_inquiry(verifier, &entry->on_meaning);
}

static char *why_undecided(const struct verifier *verifier, const struct inquiry *inquiry)
{
    const char *limit = budget_reason(verifier->search.budget);
    if (limit == NULL && inquiry->reason != NULL)
        return g_strdup(inquiry->reason);
    if (limit == NULL)
        limit =
            budget_is_open(verifier->budget) ? "the system is too large" : budget_reason(verifier->budget);
    return inquiry->states == 0 ? g_strdup(limit)
                                : g_strdup_printf("%s, after %" PRIu64 " states", limit, inquiry->states);
}

/* Why a side condition keeps a result from being a pass, or NULL. */
static char *unmet(const struct verifier *verifier, const struct inquiry *condition)
{
    bool bounds = condition == &verifier->bounds;
    if (condition->verdict == VERDICT_PASS)
        return NULL;
    if (condition->verdict == VERDICT_FAIL)
        return g_strdup(
            bounds ? "a queue can overflow or a variable leave its range, and the model says nothing of "
                     "what follows (see bounds-respected)"
                   : "time can stop in the system, and what holds only because of that is no evidence "
                     "(see timelock-free)");
    g_autofree char *why = why_undecided(verifier, condition);
    return g_strdup_printf("the side condition %s is not established: %s",
                           bounds ? "bounds-respected" : "timelock-free", why);
}

static bool is_about_progress(const struct claim *claim)
{
    return claim->kind == CLAIM_DEADLOCK_FREE || claim->kind == CLAIM_TIMELOCK_FREE;
}

/* Whether it only says that something happens in the end, which no finite run contradicts. */
static bool is_pure_liveness(const struct formula *formula)
{
    switch (formula->kind) {
    case FORMULA_EVENTUALLY:
        return formula->high == FORMULA_UNBOUNDED;
    case FORMULA_ALWAYS:
    case FORMULA_IMPLIES:
        return is_pure_liveness(formula->right);
    case FORMULA_AFTER:
        return formula->all && is_pure_liveness(formula->right);
    case FORMULA_AND:
        return is_pure_liveness(formula->left) && is_pure_liveness(formula->right);
    case FORMULA_OR:
        return is_pure_liveness(formula->left) || is_pure_liveness(formula->right);
    default:
        return false;
    }
}

/* The first assumption about the environment that restricts no check; with `finite`, the first of those that
 * may rule out a finite run. NULL if there is none. */
static const struct entry *unusable_assumption(const struct verifier *verifier, bool finite)
{
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry_is_environment(entry) && !entry_can_restrict(entry) &&
            !(finite && is_pure_liveness(entry->claim->formula)))
            return entry;
    return NULL;
}

/* An assumption that the checks left out and that might change this verdict, or NULL. Leaving one out adds
 * runs, which only a pass of a universal claim survives; progress may lie on just the finite runs that it
 * rules out. */
static const struct entry *missed_assumption(const struct verifier *verifier, const struct entry *entry,
                                             enum verdict verdict)
{
    const struct claim *claim = entry->claim;
    bool universal = entry_is_about_bounds(entry) || (claim->formula != NULL && claim->formula->universal);
    if (verdict == VERDICT_PASS && universal)
        return NULL;
    return unusable_assumption(verifier, verdict == VERDICT_PASS && is_about_progress(claim));
}

/* Whether the formula says that something happens in the end which no run of the system has. */
static bool awaits_the_impossible(struct verifier *verifier, const struct entry *entry,
                                  const struct formula *formula)
{
    if (formula->kind == FORMULA_AND)
        return awaits_the_impossible(verifier, entry, formula->left) ||
               awaits_the_impossible(verifier, entry, formula->right);
    if (formula->kind == FORMULA_ALWAYS)
        return formula->low == 0 && awaits_the_impossible(verifier, entry, formula->right);
    if (formula->kind != FORMULA_EVENTUALLY || !formula->right->propositional)
        return false;
    struct formula parts = *formula;
    parts.all = false;
    struct inquiry inquiry = {.goal = entry->on_meaning.goal, .whole_spent = verifier->composing};
    inquiry.goal.formula = formula_new(verifier->claims->pool, parts);
    inquiry.goal.sees_others |= formula_sees_other_events(inquiry.goal.formula);
    inquiry_pursue(verifier, &inquiry, 0);
    bool is_impossible = inquiry.verdict == VERDICT_FAIL;
    inquiry_clear(&inquiry);
    return is_impossible;
}

/* An assumption that restricts no check and that no run can meet, or NULL. One that does restrict them shows
 * its contradictions as a timelock. */
static const struct entry *impossible_assumption(struct verifier *verifier)
{
    if (verifier->topology == NULL || verifier->timelock.verdict != VERDICT_PASS ||
        verifier->bounds.verdict != VERDICT_PASS)
        return NULL;
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry_is_environment(entry) && !entry_can_restrict(entry) &&
            awaits_the_impossible(verifier, entry, entry->claim->formula))
            return entry;
    return NULL;
}

/* A fault is an event that goes on for ever, so no run with one counts as a deadlock of the whole system. */
static bool holds_before_fault(const struct verifier *verifier, const struct entry *entry,
                               const struct conclusion *conclusion)
{
    return entry->claim->kind == CLAIM_DEADLOCK_FREE && entry->claim->owner == OWNER_SYSTEM &&
           conclusion->verdict == VERDICT_PASS && verifier->bounds.verdict == VERDICT_FAIL;
}

static bool is_outgrown(const struct verifier *verifier, const struct inquiry *inquiry)
{
    return inquiry != NULL && inquiry->verdict == VERDICT_UNKNOWN && inquiry->states > 0 &&
           (inquiry->reason == NULL || !budget_is_open(verifier->search.budget) ||
            strstr(inquiry->reason, "memory") != NULL);
}

/* Why the conclusion is not the verdict, or NULL. */
static char *objection(const struct verifier *verifier, const struct entry *entry,
                       const struct conclusion *conclusion)
{
    char *reason = NULL;
    if (conclusion->verdict != VERDICT_FAIL && !entry_is_about_bounds(entry) &&
        !holds_before_fault(verifier, entry, conclusion)) {
        reason = unmet(verifier, &verifier->bounds);
        if (reason == NULL && !is_about_progress(entry->claim))
            reason = unmet(verifier, &verifier->timelock);
    }
    if (reason == NULL && conclusion->verdict == VERDICT_UNKNOWN)
        reason = why_undecided(verifier, conclusion->inquiry);
    const struct entry *missed = missed_assumption(verifier, entry, conclusion->verdict);
    if (reason == NULL && missed != NULL)
        reason =
            g_strdup_printf("without the assumption %s the answer is '%s', but that assumption has no exact "
                            "specification process and cannot restrict a check",
                            missed->claim->name, verdict_name(conclusion->verdict));
    return reason;
}

/* The sums over the proof's obligations, or else how far the search got. */
static void sum_effort(struct result *result, const struct conclusion *conclusion)
{
    const GPtrArray *obligations = conclusion->proof.obligations;
    result->method = conclusion->method;
    result->reused = obligations != NULL;
    for (guint i = 0; obligations != NULL && i < obligations->len; i++) {
        const struct obligation *obligation = obligations->pdata[i];
        result->states += obligation->check.states;
        result->transitions += obligation->check.transitions;
        result->reused &= obligation->reused;
    }
    if (conclusion->proof.rule == RULE_NONE)
        result->states = conclusion->inquiry->states;
}

static void take_answer(struct result *result, const struct inquiry *inquiry)
{
    result->run = inquiry->run;
    result->has_delay = result->claim->role == CLAIM_QUERY;
    result->delay = inquiry->delay;
    if (result->has_delay && inquiry->run == NULL) {
        result->vacuity = VACUITY_VACUOUS;
        result_add_note(result, "Its trigger never occurs, so there is no delay to measure.");
    }
}

static void conclude_entry(struct verifier *verifier, struct entry *entry, const struct entry *impossible)
{
    struct result *result = entry->result;
    struct conclusion conclusion = conclude(verifier, entry);
    result->reason = impossible != NULL
                         ? g_strdup_printf("no run meets the assumption %s together with the others, so "
                                           "every claim would hold; mend the assumptions",
                                           impossible->claim->name)
                         : objection(verifier, entry, &conclusion);
    result->verdict = result->reason != NULL ? VERDICT_UNKNOWN : conclusion.verdict;
    result->proof = conclusion.proof;
    sum_effort(result, &conclusion);
    if (result->reason == NULL && conclusion.inquiry != NULL)
        take_answer(result, conclusion.inquiry);
    if (conclusion.verdict == VERDICT_PASS && !entry_is_about_bounds(entry)) {
        result->proof.needs_timelock_free |=
            entry->claim->formula != NULL || entry->claim->role == CLAIM_QUERY;
        result->before_fault = result->reason == NULL && holds_before_fault(verifier, entry, &conclusion);
        result->proof.needs_bounds = verifier->system->faults != NULL && !result->before_fault;
    }
    if (result->before_fault)
        result_add_note(result,
                        "This covers only the runs up to where a bound is exceeded (see bounds-respected).");
    result->is_too_large = result->reason != NULL && (is_outgrown(verifier, conclusion.inquiry) ||
                                                      is_outgrown(verifier, &verifier->bounds) ||
                                                      is_outgrown(verifier, &verifier->timelock));
    if (conclusion.verdict == VERDICT_FAIL && result->reason != NULL) {
        g_clear_pointer(&result->proof.obligations, g_ptr_array_unref);
        result->proof = (struct proof){.rule = RULE_NONE};
    }
    g_assert(result->verdict != VERDICT_FAIL || result->run != NULL);
}

static void add_assumptions_condition(struct verifier *verifier)
{
    g_autoptr(GString) failed = g_string_new(NULL), open = g_string_new(NULL);
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++) {
        GString *names = entry->result->verdict == VERDICT_FAIL ? failed : open;
        if (entry->claim->role == CLAIM_ASSUME && !entry_is_environment(entry) &&
            entry->result->verdict != VERDICT_PASS)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", entry->claim->name);
    }
    enum verdict holds = failed->len > 0 ? VERDICT_FAIL : open->len > 0 ? VERDICT_UNKNOWN : VERDICT_PASS;
    verification_add_condition(
        verifier->verification, "assumptions-discharged", holds,
        holds == VERDICT_PASS
            ? g_strdup("Every assumption of a component holds in the system.")
            : g_strdup_printf("%s in the system: %s. No guarantee rests on an assumption that can be broken.",
                              holds == VERDICT_FAIL ? "False" : "Not established",
                              (holds == VERDICT_FAIL ? failed : open)->str));
}

static void add_inquiry_condition(struct verifier *verifier, const struct inquiry *inquiry, const char *name,
                                  const char *holding, const char *broken)
{
    enum verdict holds = inquiry->verdict;
    char *detail = holds == VERDICT_UNKNOWN ? why_undecided(verifier, inquiry)
                                            : g_strdup(holds == VERDICT_PASS ? holding : broken);
    struct side_condition *condition =
        verification_add_condition(verifier->verification, name, holds, detail);
    condition->proof = proof_of_inquiry(verifier, inquiry);
    condition->run = inquiry->run;
}

void results_conclude(struct verifier *verifier)
{
    const struct entry *impossible = impossible_assumption(verifier);
    for (struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++) {
        if (!entry_is_environment(entry)) {
            conclude_entry(verifier, entry, impossible);
            continue;
        }
        entry->result->proof.rule = RULE_ASSUMED;
        if (entry->element == NULL)
            result_add_note(entry->result,
                            "It has no exact specification process, so no check makes use of it.");
    }
    verification_add_condition(
        verifier->verification, "alphabets-respected",
        verifier->topology != NULL ? VERDICT_PASS : VERDICT_UNKNOWN,
        g_strdup("Each contract mentions only its component's events, and no component offered "
                 "any other in the states that were explored."));
    add_assumptions_condition(verifier);
    add_inquiry_condition(verifier, &verifier->timelock, "timelock-free",
                          "From every state that the system reaches, time can go on for ever.",
                          "The system can reach a state from which time never passes.");
    if (verifier->system->faults != NULL)
        add_inquiry_condition(verifier, &verifier->bounds, "bounds-respected",
                              "No queue overflows, and no variable leaves its range.",
                              "A queue can overflow, or a variable leave its range.");
}
