#include "verify/advice.h"

#include "verify/branching.h"
#include "verify/infer/suggestion.h"
#include "verify/strategies.h"
#include "verify/survey.h"
#include "verify/zones/strategy.h"

/* A run of a larger system is long and slow to make, so it is given only on request. */
enum { MOST_WITNESSED_COMPONENTS = 32, ADVICE_ROUND = 1, WITNESS_ROUND = 2, MOST_ADVISED_ENTRIES = 16 };
/* States for all witnesses together, and for the vacuity of all triggers that are not simple. */
enum { WITNESS_ALLOWANCE = 100000, VACUITY_ALLOWANCE = 1000000 };

/* The events whose occurrence at any time triggers the entry's formula, if it is as simple as that. */
static const struct event_set *trigger_of(const struct verifier *verifier, const struct entry *entry)
{
    const struct formula *formula = entry->claim->formula;
    if (formula->kind != FORMULA_ALWAYS || !formula->all || formula->low > 0 ||
        formula->high != FORMULA_UNBOUNDED)
        return NULL;
    const struct formula *body = formula->right;
    const struct event_set *events = NULL;
    if (body->kind == FORMULA_AFTER && body->all)
        events = body->events;
    else if (body->kind == FORMULA_IMPLIES &&
             (body->left->kind == FORMULA_EVENTS ||
              (body->left->kind == FORMULA_FLUENT && !body->left->initially)))
        events = body->left->events;
    if (events == NULL || event_set_has(events, EVENT_TOCK))
        return NULL;
    /* The response may have a trigger of its own. */
    return formula_exercise(verifier->claims->pool, body->right) == NULL ? events : NULL;
}

static bool wants_witnesses(const struct verifier *verifier)
{
    return verifier->options->witnesses ||
           (verifier->architecture->component_count <= MOST_WITNESSED_COMPONENTS && !verifier->is_vast);
}

static void set_vacuous(struct result *result, enum verdict triggered)
{
    result->vacuity = triggered == VERDICT_UNKNOWN ? VACUITY_UNKNOWN
                      : triggered == VERDICT_FAIL  ? VACUITY_VACUOUS
                                                   : VACUITY_EXERCISED;
    if (triggered == VERDICT_FAIL)
        result_add_note(result, "It holds only because its trigger never occurs.");
}

/* Adds the states that it took to `*spent`. */
static enum verdict exercise(struct verifier *verifier, struct entry *entry, const struct formula *formula,
                             uint64_t *spent)
{
    struct inquiry inquiry = {.goal = entry->on_meaning.goal};
    inquiry.goal.formula = formula;
    /* Some run has the trigger whether or not other events come in between, which saves a larger product. */
    if (trigger_of(verifier, entry) == NULL)
        inquiry.goal.sees_others |= formula_sees_other_events(formula);
    inquiry.whole_spent = verifier->composing;
    if (verifier->composing && !zones_go_first(verifier, formula) &&
        branching_holds_in_survey(verifier, &inquiry.goal, wants_witnesses(verifier) ? &inquiry.run : NULL))
        inquiry.verdict = VERDICT_PASS;
    inquiry_pursue(verifier, &inquiry, verifier->options->witnesses ? WITNESS_ROUND : 0);
    if (inquiry.verdict == VERDICT_PASS && inquiry.run != NULL && wants_witnesses(verifier))
        entry->result->run = inquiry.run;
    enum verdict verdict = inquiry.verdict;
    /* A system that was too large for one such goal will be for the next. */
    *spent += verdict == VERDICT_UNKNOWN ? VACUITY_ALLOWANCE : inquiry.states;
    inquiry_clear(&inquiry);
    return verdict;
}

/* One survey answers for all simple triggers together. Removes the entries that it settles. */
static void survey_triggers(struct verifier *verifier, GPtrArray *entries, unsigned round)
{
    g_autofree const struct event_set **triggers = g_new(const struct event_set *, entries->len);
    for (guint i = 0; i < entries->len; i++)
        triggers[i] = trigger_of(verifier, entries->pdata[i]);
    g_autofree struct event_set *wanted = sharing_union(triggers, entries->len);
    struct survey survey = survey_make(verifier, wanted, round_limit(verifier, round));
    for (guint i = entries->len; i-- > 0;) {
        enum verdict triggered = survey_finds(&survey, triggers[i]);
        set_vacuous(((struct entry *)entries->pdata[i])->result, triggered);
        if (triggered != VERDICT_UNKNOWN)
            g_ptr_array_remove_index_fast(entries, i);
    }
    survey_clear(&survey);
}

static void add_vacuity(struct verifier *verifier)
{
    g_autoptr(GPtrArray) simple = g_ptr_array_new();
    uint64_t spent = 0;
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        const struct formula *formula =
            entry->claim->formula != NULL && entry->result->verdict == VERDICT_PASS
                ? formula_exercise(verifier->claims->pool, entry->claim->formula)
                : NULL;
        if (formula == NULL)
            continue;
        bool is_simple = trigger_of(verifier, entry) != NULL;
        enum verdict triggered = VERDICT_UNKNOWN;
        uint64_t allowance = !is_simple                  ? VACUITY_ALLOWANCE
                             : wants_witnesses(verifier) ? WITNESS_ALLOWANCE
                                                         : 0;
        if ((spent < allowance && !verifier->is_vast) || verifier->options->witnesses)
            triggered = exercise(verifier, entry, formula, &spent);
        if (triggered == VERDICT_UNKNOWN && is_simple)
            g_ptr_array_add(simple, entry);
        else
            set_vacuous(entry->result, triggered);
    }
    for (unsigned round = 0; simple->len > 0 && round <= (wants_witnesses(verifier) ? ADVICE_ROUND : 0);
         round++)
        survey_triggers(verifier, simple, round);
}

/* Follows a component's trace as far as the system can; the state is how far. It is for one thread. */
struct follower {
    const struct event_set *alphabet;
    GArray *trace; /* of event_id */
    uint32_t furthest;
};

static uint32_t follow_trace(void *context, uint32_t state, event_id event)
{
    struct follower *follower = context;
    uint32_t astray = follower->trace->len;
    if (state == astray || (event != EVENT_TOCK && !event_set_has(follower->alphabet, event)))
        return state;
    if (g_array_index(follower->trace, event_id, state) != event)
        return astray;
    follower->furthest = MAX(follower->furthest, state + 1);
    return state + 1;
}

/* Says at which step the component's own counterexample leaves what its neighbours do, or NULL. */
static char *first_impossible_step(struct verifier *verifier, const struct entry *entry)
{
    const GArray *run = entry->result->local_run->steps->run;
    g_autoptr(GArray) trace = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (guint i = 0; i < run->len; i++) {
        event_id event = g_array_index(run, struct run_step, i).event;
        g_array_append_vals(trace, &event, event != EVENT_TAU);
    }
    const struct event_set *alphabet = verifier->architecture->components[entry->claim->owner_index].alphabet;
    struct follower follower = {alphabet, trace, 0};
    struct observer observer = {0, follow_trace, &follower};
    g_autoptr(GPtrArray) scope = topology_around(verifier->topology, alphabet, UINT_MAX);
    struct composition composition = {.scope = scope,
                                      .search = {ORDERS_FOR_TRACES, alphabet, &observer,
                                                 .state_limit = round_limit(verifier, ADVICE_ROUND)}};
    struct product *product = compose(&composition, verifier->search.budget);
    bool found = product->graph.outcome == GRAPH_COMPLETE && follower.furthest < trace->len;
    product_free(product);
    if (!found)
        return NULL;
    int64_t tocks = 0;
    for (uint32_t i = 0; i < follower.furthest; i++)
        tocks += g_array_index(trace, event_id, i) == EVENT_TOCK;
    event_id event = g_array_index(trace, event_id, follower.furthest);
    g_autofree char *time = formula_time_text(
                        &(struct formula){.tock_nanoseconds = verifier->system->tock_nanoseconds}, tocks),
                    *name = verifier_event_name(verifier, event);
    if (event == EVENT_TOCK)
        return g_strdup_printf(
            "In the system, the run below cannot wait beyond time %s: the neighbours act first.", time);
    return g_strdup_printf(
        "In the system, the run below cannot go on with %s at time %s: the neighbours never do that there.",
        name, time);
}

/* Takes `sentence`, which may be NULL. */
static void add_sentence(struct result *result, char *sentence)
{
    if (sentence != NULL)
        result_add_note(result, "%s", sentence);
    g_free(sentence);
}

void advice_add(struct verifier *verifier)
{
    /* Advice comes from searches of the product. */
    unsigned advised = verifier->is_vast ? MOST_ADVISED_ENTRIES : 0;
    add_vacuity(verifier);
    for (size_t i = 0; i < verifier->entry_count; i++) {
        const struct entry *entry = &verifier->entries[i];
        struct result *result = entry->result;
        if (entry->claim->formula == NULL)
            continue;
        if (result->verdict == VERDICT_PASS && result->local == VERDICT_FAIL) {
            result_add_note(result,
                            "It holds in this system, but not of the component alone: the contract lacks "
                            "an assumption that rules out the run below.");
            if (advised++ < MOST_ADVISED_ENTRIES && result->local_run != NULL &&
                !zones_go_first(verifier, entry->claim->formula)) {
                add_sentence(result, first_impossible_step(verifier, entry));
                suggestion_add(verifier, entry);
            }
        }
        if (result->verdict == VERDICT_PASS && !entry->claim->formula->universal &&
            verifier->system->abstracted)
            result_add_note(result, "The formula is not universal, so this pass rests on the model's "
                                    "abstractions: the real code may lack the runs that it needs.");
        if (result->verdict == VERDICT_FAIL && entry->fragment != FRAGMENT_NONE &&
            verifier_is_well_behaved(verifier) && !zones_go_first(verifier, entry->claim->formula) &&
            advised++ < MOST_ADVISED_ENTRIES)
            add_sentence(result, branching_advise_bound(verifier, entry));
    }
}
