/* The order of work: what is cheap and local first, and then all open goals about the system in rounds of
 * growing effort, so that a limit or an interrupt leaves as many verdicts as can be. */
#include "verify/verify.h"

#include "cctl2cspt/decide.h"
#include "verify/advice.h"
#include "verify/assembly.h"
#include "verify/cache.h"
#include "verify/contracts.h"
#include "verify/entries.h"
#include "verify/findings.h"
#include "verify/fingerprint.h"
#include "verify/infer/inference.h"
#include "verify/local.h"
#include "verify/neighbourhood.h"
#include "verify/only.h"
#include "verify/pump.h"
#include "verify/results.h"
#include "verify/shared.h"
#include "verify/strategies.h"
#include "verify/symmetry.h"
#include "verify/whole.h"
#include "verify/zones/strategy.h"

/* Once a side condition is broken, the model has to be mended anyway: a search is worth only so many states.
 */
enum { BROKEN_LIMIT = 320000 };

static void pose_deadlock(const struct verifier *verifier, struct entry *entry)
{
    const struct architecture *architecture = verifier->architecture;
    const struct subsystem *members =
        entry->claim->owner == OWNER_SUBSYSTEM ? &architecture->subsystems[entry->claim->owner_index] : NULL;
    entry->on_meaning.goal = (struct goal){GOAL_DEADLOCK, entry, .events = verifier->events};
    if (members == NULL || members->member_count == architecture->component_count)
        return;
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, members->member_count + 1);
    for (size_t i = 0; i < members->member_count; i++)
        alphabets[i] = architecture->components[members->members[i]].alphabet;
    g_free(entry->events);
    entry->events = sharing_union(alphabets, members->member_count);
    entry->on_meaning.goal.events = entry->events;
    entry->on_meaning.goal.members = members;
}

static void pose_goals(struct verifier *verifier)
{
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        struct goal goal = {GOAL_TRACES,        entry, entry->claim->formula, entry->events,
                            entry->sees_others, NULL};
        entry->on_traces.goal = goal;
        goal.kind = entry->claim->role == CLAIM_QUERY ? GOAL_DELAY : GOAL_FORMULA;
        entry->on_meaning.goal = goal;
        if (entry->claim->kind == CLAIM_DEADLOCK_FREE)
            pose_deadlock(verifier, entry);
    }
    verifier->timelock.goal.kind = GOAL_TIMELOCK;
    verifier->bounds.goal = (struct goal){GOAL_BOUNDS, .events = verifier->system->faults};
    if (verifier->system->faults == NULL)
        verifier->bounds.verdict = VERDICT_PASS;
}

static unsigned worthwhile_round(const struct verifier *verifier, unsigned round)
{
    bool broken = verifier->timelock.verdict == VERDICT_FAIL || verifier->bounds.verdict == VERDICT_FAIL;
    while (broken && round > 0 && round_limit(verifier, round) > BROKEN_LIMIT)
        round--;
    return round;
}

static void pursue_side_conditions(struct verifier *verifier, unsigned round)
{
    const struct verify_options *options = verifier->options;
    bool within_bounds = verifier->bounds.verdict != VERDICT_FAIL;
    inquiry_pursue(verifier, &verifier->bounds, round);
    if (within_bounds && verifier->bounds.verdict == VERDICT_FAIL && options->gives_up != NULL)
        verifier->is_given_up = options->gives_up(options->context, verifier->bounds.run->steps);
    /* A system stops time where it exceeds a bound, so the same run serves, and says more. */
    if (verifier->bounds.verdict == VERDICT_FAIL && verifier->timelock.verdict == VERDICT_UNKNOWN) {
        verifier->timelock.verdict = VERDICT_FAIL;
        verifier->timelock.method = verifier->bounds.method;
        verifier->timelock.run = verifier->bounds.run;
    }
    bool open = verifier->timelock.verdict == VERDICT_UNKNOWN;
    inquiry_pursue(verifier, &verifier->timelock, round);
    if (open && verifier->timelock.verdict == VERDICT_FAIL && verifier->system->timelock_hint != NULL)
        g_ptr_array_add(verifier->timelock.run->explanation, g_strdup(verifier->system->timelock_hint));
}

static bool is_settled_alone(const struct entry *entry)
{
    return entry->traces_hold || entry_is_environment(entry) || contracts_carry_over(entry);
}

static void pursue_deadlock(struct verifier *verifier, struct inquiry *inquiry, unsigned round)
{
    if (!inquiry_is_over(&verifier->timelock) && round < LAST_ROUND)
        return;
    bool overflows = verifier->bounds.verdict == VERDICT_FAIL;
    if (overflows) {
        /* Full queues leave little to reduce, and the whole system is searched far more quickly. */
        inquiry_pursue(verifier, inquiry, 0);
        inquiry->reduced_spent = true;
    }
    inquiry_pursue(verifier, inquiry,
                   overflows || verifier->composing ? worthwhile_round(verifier, round) : round);
}

/* The direct checker would need the real replicas, so a run that breaks the formula as well has to do. */
static bool is_refuted_in_crowd(const struct verifier *verifier, const struct entry *entry)
{
    return symmetry_leads(verifier) &&
           trace_refutes(entry->claim->formula, entry->on_traces.run->steps->run, verifier->search.budget);
}

static void pursue_meaning(struct verifier *verifier, struct entry *entry, unsigned round)
{
    if (entry->claim->kind == CLAIM_DEADLOCK_FREE) {
        pursue_deadlock(verifier, &entry->on_meaning, round);
        return;
    }
    bool left_open = entry->fragment == FRAGMENT_NONE ||
                     (entry->fragment == FRAGMENT_SUFFICIENT && entry->on_traces.verdict == VERDICT_FAIL &&
                      !is_refuted_in_crowd(verifier, entry)) ||
                     (entry->crowds_monitor && entry->on_traces.verdict == VERDICT_UNKNOWN);
    if (entry->claim->role == CLAIM_QUERY ||
        (entry->claim->formula != NULL && left_open && !is_settled_alone(entry))) {
        if (verifier_is_well_behaved(verifier))
            inquiry_pursue(verifier, &entry->on_meaning, round);
    }
}

static void pursue_traces(struct verifier *verifier, enum claim_role role, unsigned round)
{
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        if (entry->claim->role != role || entry->fragment == FRAGMENT_NONE || is_settled_alone(entry))
            continue;
        /* A search of the whole that has no limit would never hand over. */
        if (entry->crowds_monitor && !verifier->composing) {
            inquiry_pursue(verifier, &entry->on_traces, 0);
            pursue_meaning(verifier, entry, round);
        }
        if (entry->crowds_monitor && entry->on_meaning.verdict != VERDICT_UNKNOWN)
            continue;
        inquiry_pursue(verifier, &entry->on_traces, worthwhile_round(verifier, round));
        entry->traces_hold = entry->on_traces.verdict == VERDICT_PASS;
        if (entry->traces_hold && verifier->composing)
            contracts_derive(verifier);
    }
}

static void pursue_all(struct verifier *verifier)
{
    /* With only one way to go, each search runs to its end at once. */
    for (unsigned round = verifier->composing ? 0 : LAST_ROUND; round <= LAST_ROUND; round++) {
        pursue_side_conditions(verifier, round);
        if (verifier->is_given_up)
            return;
        pursue_traces(verifier, CLAIM_ASSUME, round);
        pursue_traces(verifier, CLAIM_GUARANTEE, round);
        pursue_traces(verifier, CLAIM_REQUIRE, round);
        for (size_t i = 0; i < verifier->entry_count; i++)
            pursue_meaning(verifier, &verifier->entries[i], round);
    }
}

static void check(struct verifier *verifier)
{
    verifier->verification->composable = assembly_is_disjoint(verifier);
    verifier->composing = verifier->verification->composable && !verifier->options->whole;
    if (!assembly_build(verifier) || !assembly_respects_alphabets(verifier))
        return;
    verifier->shared = shared_new(verifier);
    verifier->zoning = zoning_new(verifier);
    assembly_warn_of_input_deadlines(verifier);
    local_check_all(verifier);
    if (verifier->is_alone)
        return;
    symmetry_prepare(verifier);
    if (verifier->composing)
        contracts_reason(verifier);
    if (verifier->composing && !symmetry_leads(verifier) && !zones_go_first(verifier, NULL))
        neighbourhood_sweep(verifier, round_limit(verifier, 0));
    pursue_all(verifier);
    inference_list_all(verifier);
    assembly_respects_alphabets(verifier);
}

static void verifier_clear(struct verifier *verifier)
{
    inquiry_clear(&verifier->timelock);
    inquiry_clear(&verifier->bounds);
    for (size_t i = 0; i < verifier->entry_count; i++) {
        inquiry_clear(&verifier->entries[i].on_traces);
        inquiry_clear(&verifier->entries[i].on_meaning);
    }
    walk_free(verifier->locked);
    whole_free(verifier->whole);
    inference_clear(verifier);
    symmetry_free(verifier->symmetry);
    zoning_free(verifier->zoning);
    shared_free(verifier->shared);
    topology_free(verifier->topology);
    entries_clear(verifier);
    g_hash_table_unref(verifier->monitored);
    fingerprints_free(verifier->fingerprints);
    cache_free(verifier->cache);
    diagnostics_free(verifier->tentative);
    budget_free(verifier->budget);
}

static struct verifier verifier_make(const struct system *system, struct claims *claims,
                                     const struct verify_options *options, struct diagnostics *diagnostics)
{
    struct verifier verifier = {
        .system = system,
        .script = system->script,
        .architecture = system->architecture,
        .options = options,
        .search = options->search,
        .budget = budget_share(options->search.budget, 0, 0),
        .diagnostics = diagnostics,
        .tentative = diagnostics_new(),
        .verification = verification_new(),
        .claims = claims,
        .monitored = g_hash_table_new(NULL, NULL),
        /* The yardstick trusts no earlier run. */
        .cache = cache_new(options->whole ? NULL : options->cache_folder),
        .fingerprints = fingerprints_new(system),
        .whole = whole_new(),
    };
    /* Ranks that may find different things in the cache cannot share a search. */
    if (!options->whole)
        verifier.search.cluster = NULL;
    return verifier;
}

static void count_component_states(const struct verifier *verifier)
{
    for (size_t i = 0; verifier->topology != NULL && i < verifier->architecture->component_count; i++) {
        uint64_t states = element_states_met(topology_element(verifier->topology, i));
        g_array_append_val(verifier->verification->component_states, states);
    }
}

struct verification *verify_system(const struct system *system, struct claims *claims,
                                   const struct verify_options *options, GString *generated,
                                   struct diagnostics *diagnostics)
{
    struct verifier verifier = verifier_make(system, claims, options, diagnostics);
    if (entries_prepare(&verifier, generated)) {
        pose_goals(&verifier);
        check(&verifier);
    }
    count_component_states(&verifier);
    if (!verifier_has_errors(&verifier) && verifier.is_alone) {
        only_conclude_alone(&verifier);
    } else if (!verifier_has_errors(&verifier) && !verifier.is_given_up) {
        results_conclude(&verifier);
        if (verifier.topology != NULL)
            advice_add(&verifier);
        findings_add(&verifier);
    }
    verifier_clear(&verifier);
    if (verifier_has_errors(&verifier) || verifier.is_given_up)
        g_clear_pointer(&verifier.verification, verification_free);
    return verifier.verification;
}

bool verify_queue_grows_for_ever(const struct system *system, struct claims *claims,
                                 const struct verify_options *options, const GPtrArray *trace)
{
    struct diagnostics *ignored = diagnostics_new();
    struct verifier verifier = verifier_make(system, claims, options, ignored);
    bool grows =
        entries_prepare(&verifier, NULL) && assembly_build(&verifier) && pump_overflows(&verifier, trace);
    verifier_clear(&verifier);
    verification_free(verifier.verification);
    diagnostics_free(ignored);
    return grows;
}
