/* Every step here is about finite traces. An assumption follows from its premises on the same trace, and so
 * does a guarantee from the assumptions it uses. A strict guarantee needs them only up to the step before,
 * which is what lets an induction on the length of the trace go round a cycle (after Abadi and Lamport,
 * "Conjoining Specifications", TOPLAS 17(3), 1995). */
#include "verify/contracts.h"

#include <string.h>

#include "verify/safety.h"

/* How far, in shared events, an assumption's premises are looked for; and up to how many are thinned out. */
enum { ASSUMPTION_REACH = 2, MOST_THINNED = 12 };

struct premise_search {
    struct verifier *verifier;
    struct sharing mentions; /* of the entries' events */
    struct entry *wanted;
};

static bool may_be_premise(const struct entry *wanted, const struct entry *entry)
{
    if (!entry_can_be_lemma(entry) || (entry->claim->role != CLAIM_GUARANTEE && !entry_is_environment(entry)))
        return false;
    if (entry->traces_hold || wanted->claim->role != CLAIM_ASSUME)
        return entry->traces_hold;
    return entry->local.by_traces &&
           (entry->local.strict_obligation != NULL || !g_ptr_array_find(entry->local.uses, wanted, NULL));
}

static void add_mentioning(const struct premise_search *search, const struct event_set *events,
                           GHashTable *met, GPtrArray *premises)
{
    for (size_t i = 0; i < events->count; i++) {
        struct holders holders = sharing_holders(&search->mentions, events->items[i]);
        for (uint32_t k = 0; k < holders.count; k++) {
            struct entry *entry = &search->verifier->entries[holders.items[k]];
            if (may_be_premise(search->wanted, entry) && g_hash_table_add(met, entry))
                g_ptr_array_add(premises, entry);
        }
    }
}

static GPtrArray *premises_within(const struct premise_search *search, unsigned distance)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    GPtrArray *premises = g_ptr_array_new();
    add_mentioning(search, search->wanted->events, met, premises);
    for (guint next = 0; --distance > 0 && next < premises->len;) {
        for (guint end = premises->len; next < end; next++)
            add_mentioning(search, ((struct entry *)premises->pdata[next])->events, met, premises);
    }
    return premises;
}

/* On a pass, makes these the wanted claim's premises. */
static enum verdict try_premises(const struct premise_search *search, struct entry *const *premises,
                                 guint count)
{
    struct entry *wanted = search->wanted;
    g_autoptr(GPtrArray) scope = g_ptr_array_new(), chosen = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(scope, premises[i]->element);
        g_ptr_array_add(chosen, premises[i]);
    }
    struct attempt attempt = attempt_probe(
        search->verifier, "implication", safety_implication,
        (struct attempt){&wanted->on_traces.goal, scope, .limit = round_limit(search->verifier, 0)});
    enum verdict verdict = attempt.check.verdict;
    if (verdict == VERDICT_PASS) {
        g_clear_pointer(&wanted->premises, g_ptr_array_unref);
        wanted->premises = g_steal_pointer(&chosen);
        wanted->implication = attempt_obligation(search->verifier, &attempt);
    }
    attempt_clear(&attempt);
    return verdict;
}

/* A premise that is not needed could close a cycle, or turn out false. */
static void thin_out(const struct premise_search *search)
{
    for (guint i = search->wanted->premises->len; search->wanted->premises->len <= MOST_THINNED && i-- > 0;) {
        g_autoptr(GPtrArray) fewer = g_ptr_array_copy(search->wanted->premises, NULL, NULL);
        g_ptr_array_remove_index(fewer, i);
        try_premises(search, (struct entry **)fewer->pdata, fewer->len);
    }
}

static uint32_t own_number(event_id event, void *unused G_GNUC_UNUSED)
{
    return event;
}

static struct entry *find_statement(const GPtrArray *candidates, const struct formula *formula)
{
    g_autofree char *statement = formula_key(formula, own_number, NULL);
    for (guint i = 0; i < candidates->len; i++) {
        struct entry *candidate = candidates->pdata[i];
        if (!candidate->traces_hold || candidate->claim->formula->size != formula->size)
            continue;
        g_autofree char *key = formula_key(candidate->claim->formula, own_number, NULL);
        if (g_str_equal(key, statement))
            return candidate;
    }
    return NULL;
}

/* The monitor of a conjunction breaks exactly when one of its conjuncts' does, so a claim that only repeats
 * proved claims needs no search. */
static bool try_conjunction(const struct premise_search *search)
{
    struct entry *wanted = search->wanted;
    g_autoptr(GPtrArray) nearest = premises_within(search, 1), conjuncts = g_ptr_array_new();
    g_autoptr(GPtrArray) premises = g_ptr_array_new(), scope = g_ptr_array_new();
    formula_conjuncts(wanted->claim->formula, conjuncts);
    for (guint i = 0; i < conjuncts->len; i++) {
        struct entry *premise = find_statement(nearest, conjuncts->pdata[i]);
        if (premise == NULL)
            return false;
        g_ptr_array_add(premises, premise);
        g_ptr_array_add(scope, premise->element);
    }
    struct attempt attempt = {&wanted->on_traces.goal, scope,
                              .check = {.verdict = VERDICT_PASS, .by = BY_CONJUNCTION}};
    wanted->premises = g_steal_pointer(&premises);
    wanted->implication = attempt_obligation(search->verifier, &attempt);
    attempt_clear(&attempt);
    return true;
}

/* Those that are proved already come first. */
static bool try_each_alone(const struct premise_search *search)
{
    g_autoptr(GPtrArray) nearest = premises_within(search, 1);
    for (int proved = 1; proved >= 0; proved--) {
        for (guint i = 0, tried = 0; i < nearest->len && tried < MOST_THINNED; i++) {
            struct entry *premise = nearest->pdata[i];
            if (premise->traces_hold != proved ||
                !event_set_is_subset(search->wanted->events, premise->events))
                continue;
            tried++;
            if (try_premises(search, &premise, 1) == VERDICT_PASS)
                return true;
        }
    }
    return false;
}

static void find_premises(struct premise_search *search, struct entry *wanted)
{
    search->wanted = wanted;
    if (!entry_can_be_lemma(wanted) || !budget_is_open(search->verifier->search.budget) ||
        (wanted->claim->role == CLAIM_REQUIRE && try_conjunction(search)) || try_each_alone(search))
        return;
    enum verdict verdict = VERDICT_FAIL;
    guint count = G_MAXUINT;
    for (unsigned distance = 1; verdict == VERDICT_FAIL; distance *= 2) {
        g_autoptr(GPtrArray) premises = premises_within(search, distance);
        if (premises->len == count || (wanted->claim->role == CLAIM_ASSUME && distance > ASSUMPTION_REACH))
            return;
        count = premises->len;
        verdict = try_premises(search, (struct entry **)premises->pdata, count);
    }
    if (verdict == VERDICT_PASS)
        thin_out(search);
}

/* A set of entries is a flag for each. */
static bool all_in(const struct verifier *verifier, const GPtrArray *entries, const bool *set)
{
    for (guint i = 0; i < entries->len; i++) {
        if (!set[(const struct entry *)entries->pdata[i] - verifier->entries])
            return false;
    }
    return true;
}

/* Adds to `now` all that holds on a trace on which those in `now` hold, given that those in `earlier` (which
 * may be NULL) hold on the trace without its last step. */
static void close_forwards(const struct verifier *verifier, bool *now, const bool *earlier)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < verifier->entry_count; i++) {
            const struct entry *entry = &verifier->entries[i];
            const GPtrArray *grounds = entry->local.by_traces && entry->local.obligation != NULL
                                           ? entry->local.uses
                                           : entry->premises;
            if (now[i] || grounds == NULL)
                continue;
            now[i] = all_in(verifier, grounds, now) ||
                     (earlier != NULL && entry->local.strict_obligation != NULL &&
                      all_in(verifier, grounds, earlier));
            grew |= now[i];
        }
    }
}

void contracts_derive(struct verifier *verifier)
{
    size_t count = verifier->entry_count;
    g_autofree bool *plain = g_new(bool, count), *inductive = g_new(bool, count), *next = g_new(bool, count);
    for (size_t i = 0; i < count; i++)
        plain[i] = verifier->entries[i].traces_hold;
    close_forwards(verifier, plain, NULL);

    /* The greatest set that holds on the empty trace, and on any trace if it did a step before. */
    for (size_t i = 0; i < count; i++)
        next[i] = verifier->entries[i].monitor != NULL && !verifier->entries[i].broken_at_start;
    do {
        memcpy(inductive, next, count * sizeof(bool));
        memcpy(next, plain, count * sizeof(bool));
        close_forwards(verifier, next, inductive);
    } while (memcmp(next, inductive, count * sizeof(bool)) != 0);

    for (size_t i = 0; i < count; i++) {
        struct entry *entry = &verifier->entries[i];
        if (entry->traces_hold || !inductive[i])
            continue;
        entry->traces_hold = entry->derived = true;
        entry->circular = !plain[i] && entry->local.strict_obligation != NULL;
    }
}

bool contracts_carry_over(const struct entry *guarantee)
{
    for (guint i = 0; guarantee->local.obligation != NULL && i < guarantee->local.uses->len; i++) {
        if (!((const struct entry *)guarantee->local.uses->pdata[i])->traces_hold)
            return false;
    }
    return guarantee->local.obligation != NULL;
}

void contracts_reason(struct verifier *verifier)
{
    g_autofree const struct event_set **events = g_new(const struct event_set *, verifier->entry_count);
    for (size_t i = 0; i < verifier->entry_count; i++)
        events[i] = verifier->entries[i].events;
    struct premise_search search = {verifier, sharing_new(events, verifier->entry_count), NULL};
    contracts_derive(verifier);
    static const enum claim_role order[] = {CLAIM_ASSUME, CLAIM_REQUIRE};
    for (size_t stage = 0; stage < G_N_ELEMENTS(order); stage++) {
        for (size_t i = 0; i < verifier->entry_count; i++) {
            struct entry *entry = &verifier->entries[i];
            if (entry->claim->role == order[stage] && !entry_is_environment(entry))
                find_premises(&search, entry);
        }
        contracts_derive(verifier);
    }
    sharing_clear(&search.mentions);
}
