/* The order of work: what is cheap and local first, and then all open questions about the system in rounds of
 * growing effort, so that a limit or an interrupt leaves as many verdicts as can be. */
#include "fcva/verify/verify.h"

#include "fcva/verify/advice.h"
#include "fcva/verify/assembly.h"
#include "fcva/verify/cache.h"
#include "fcva/verify/contracts.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/findings.h"
#include "fcva/verify/fingerprint.h"
#include "fcva/verify/local.h"
#include "fcva/verify/nearby.h"
#include "fcva/verify/results.h"

/* Once a side condition is broken, the model has to be mended anyway: a search is worth only so many states.
 */
enum { BROKEN_LIMIT = 320000 };

static void pose_deadlock(const struct verification *verification, struct entry *entry)
{
    const struct architecture *architecture = verification->architecture;
    const struct subsystem *members =
        entry->claim->owner == OWNER_SUBSYSTEM ? &architecture->subsystems[entry->claim->owner_index] : NULL;
    entry->on_meaning.question = (struct question){QUESTION_DEADLOCK, entry, .events = verification->events};
    if (members == NULL || members->member_count == architecture->component_count)
        return;
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, members->member_count + 1);
    for (size_t i = 0; i < members->member_count; i++)
        alphabets[i] = architecture->components[members->members[i]].alphabet;
    g_free(entry->events);
    entry->events = sharing_union(alphabets, members->member_count);
    entry->on_meaning.question.events = entry->events;
    entry->on_meaning.question.members = members;
}

static bool pose_questions(struct verification *verification)
{
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        struct question question = {QUESTION_TRACES,    entry, entry->claim->formula, entry->events,
                                    entry->sees_others, NULL};
        entry->on_traces.question = question;
        question.kind = entry->claim->role == CLAIM_QUERY ? QUESTION_DELAY : QUESTION_FORMULA;
        entry->on_meaning.question = question;
        if (entry->claim->kind == CLAIM_DEADLOCK_FREE)
            pose_deadlock(verification, entry);
    }
    const struct import *import = verification->model->import;
    if (import != NULL)
        verification->bound_events =
            entries_events(verification, field_text(import_description(import), "bound_events"));
    verification->timelock.question.kind = QUESTION_TIMELOCK;
    verification->bounds.question = (struct question){QUESTION_BOUNDS, .events = verification->bound_events};
    if (import == NULL)
        verification->bounds.verdict = VERDICT_PASS;
    return import == NULL || verification->bound_events != NULL;
}

static unsigned worthwhile_round(const struct verification *verification, unsigned round)
{
    bool broken =
        verification->timelock.verdict == VERDICT_FAIL || verification->bounds.verdict == VERDICT_FAIL;
    while (broken && round > 0 && inquiry_state_limit(verification, round) > BROKEN_LIMIT)
        round--;
    return round;
}

static void pursue_side_conditions(struct verification *verification, unsigned round)
{
    inquiry_pursue(verification, &verification->bounds, round);
    /* An imported model stops time where it exceeds a bound, so the same run serves, and says more. */
    if (verification->bounds.verdict == VERDICT_FAIL && verification->timelock.verdict == VERDICT_UNKNOWN) {
        verification->timelock.verdict = VERDICT_FAIL;
        verification->timelock.method = verification->bounds.method;
        verification->timelock.run = json_incref(verification->bounds.run);
    }
    bool open = verification->timelock.verdict == VERDICT_UNKNOWN;
    inquiry_pursue(verification, &verification->timelock, round);
    if (open && verification->timelock.verdict == VERDICT_FAIL && verification->model->import != NULL) {
        const json_t *description = import_description(verification->model->import);
        if (field_has(description, "timelock_hint"))
            field_append(verification->timelock.run, "explanation",
                         text_value(field_text(description, "timelock_hint")));
    }
}

static bool is_settled_alone(const struct entry *entry)
{
    return entry->traces_hold || entry_is_environment(entry) || contracts_carry_over(entry);
}

static void pursue_deadlock(struct verification *verification, struct inquiry *inquiry, unsigned round)
{
    if (!inquiry_is_over(&verification->timelock) && round < INQUIRY_LAST_ROUND)
        return;
    bool overflows = verification->bounds.verdict == VERDICT_FAIL;
    if (overflows) {
        /* Full queues leave little to reduce, and the whole system is searched far more quickly. */
        inquiry_pursue(verification, inquiry, 0);
        inquiry->reduced_spent = true;
    }
    inquiry_pursue(verification, inquiry,
                   overflows || verification->composing ? worthwhile_round(verification, round) : round);
}

static void pursue_meaning(struct verification *verification, struct entry *entry, unsigned round)
{
    if (entry->claim->kind == CLAIM_DEADLOCK_FREE) {
        pursue_deadlock(verification, &entry->on_meaning, round);
        return;
    }
    bool left_open = entry->fragment == FRAGMENT_NONE ||
                     (entry->fragment == FRAGMENT_SUFFICIENT && entry->on_traces.verdict == VERDICT_FAIL) ||
                     (entry->crowds_monitor && entry->on_traces.verdict == VERDICT_UNKNOWN);
    if (entry->claim->role == CLAIM_QUERY ||
        (entry->claim->formula != NULL && left_open && !is_settled_alone(entry))) {
        if (verification_is_well_behaved(verification))
            inquiry_pursue(verification, &entry->on_meaning, round);
    }
}

static void pursue_traces(struct verification *verification, enum claim_role role, unsigned round)
{
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        if (entry->claim->role != role || entry->fragment == FRAGMENT_NONE || is_settled_alone(entry))
            continue;
        /* A search of the whole that has no limit would never hand over. */
        if (entry->crowds_monitor && !verification->composing) {
            inquiry_pursue(verification, &entry->on_traces, 0);
            pursue_meaning(verification, entry, round);
        }
        if (entry->crowds_monitor && entry->on_meaning.verdict != VERDICT_UNKNOWN)
            continue;
        inquiry_pursue(verification, &entry->on_traces, worthwhile_round(verification, round));
        entry->traces_hold = entry->on_traces.verdict == VERDICT_PASS;
        if (entry->traces_hold && verification->composing)
            contracts_derive(verification);
    }
}

static void pursue_all(struct verification *verification)
{
    /* With only one way to go, each search runs to its end at once. */
    for (unsigned round = verification->composing ? 0 : INQUIRY_LAST_ROUND; round <= INQUIRY_LAST_ROUND;
         round++) {
        pursue_side_conditions(verification, round);
        pursue_traces(verification, CLAIM_ASSUME, round);
        pursue_traces(verification, CLAIM_GUARANTEE, round);
        pursue_traces(verification, CLAIM_REQUIRE, round);
        for (size_t i = 0; i < verification->entry_count; i++)
            pursue_meaning(verification, &verification->entries[i], round);
    }
}

static void check(struct verification *verification)
{
    bool composable = assembly_is_disjoint(verification);
    json_object_set_new(verification->report, "composable", json_boolean(composable));
    verification->composing = composable && !verification->options->whole;
    if (!assembly_build(verification) || !assembly_respects_alphabets(verification))
        return;
    assembly_warn_of_input_deadlines(verification);
    local_check_all(verification);
    if (verification->composing) {
        contracts_reason(verification);
        nearby_sweep(verification, inquiry_state_limit(verification, 0));
    }
    pursue_all(verification);
    assembly_respects_alphabets(verification);
}

static void verification_clear(struct verification *verification)
{
    inquiry_clear(&verification->timelock);
    inquiry_clear(&verification->bounds);
    walk_free(verification->locked);
    machine_free(verification->whole_machine);
    ensemble_free(verification->ensemble);
    entries_clear(verification);
    g_hash_table_unref(verification->monitored);
    g_hash_table_unref(verification->fingerprints);
    cache_free(verification->cache);
    diagnostics_free(verification->tentative);
    budget_free(verification->budget);
    json_decref(verification->report);
    g_free(verification->text_fingerprint);
    g_free(verification->bound_events);
}

json_t *verify_model(struct model *model, const struct verify_options *options, GString *generated,
                     struct diagnostics *diagnostics)
{
    struct verification verification = {
        .model = model,
        .script = model->script,
        .options = options,
        .search = options->search,
        .diagnostics = diagnostics,
        .tentative = diagnostics_new(),
        .budget = budget_share(options->search.budget, 0, 0),
        .generated = generated,
        .report = json_pack("{s:[], s:n, s:[], s:[], s:[], s:[], s:[]}", "results", "composable",
                            "side_conditions", "components", "subsystems", "obligations", "findings"),
        .monitored = g_hash_table_new(NULL, NULL),
        /* The yardstick trusts no earlier run. */
        .cache = cache_new(options->whole ? NULL : options->cache_folder),
        .fingerprints = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    /* Ranks that may find different things in the cache cannot share a search. */
    if (!options->whole)
        verification.search.cluster = NULL;
    verification.text_fingerprint = fingerprint_of_script(&verification);
    if (entries_prepare(&verification) && pose_questions(&verification))
        check(&verification);
    /* Without entries, a limit was reached before anything could be claimed. */
    bool reports = verification.entries != NULL && !verification_has_errors(&verification);
    if (reports) {
        results_conclude(&verification);
        results_describe_architecture(&verification);
    }
    if (reports && verification.ensemble != NULL)
        advice_add(&verification);
    if (reports)
        findings_add(&verification);
    json_t *report =
        reports && !verification_has_errors(&verification) ? json_incref(verification.report) : NULL;
    verification_clear(&verification);
    return report;
}
