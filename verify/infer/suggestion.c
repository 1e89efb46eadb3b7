#include "verify/infer/suggestion.h"

#include "verify/infer/lemmas.h"
#include "verify/safety.h"

enum { SUGGESTION_ROUND = 1, MOST_PAIRS = 32 };

struct suggesting {
    struct verifier *verifier;
    const struct entry *guarantee;
    const struct lts *system; /* with the order of the component's inputs and outputs */
    GPtrArray *candidates;    /* of struct entry: those that hold in it, the most telling first */
};

/* `lemma` may be NULL. */
static void consider(struct suggesting *suggesting, struct entry *lemma)
{
    if (lemma == NULL)
        return;
    const struct verifier *verifier = suggesting->verifier;
    struct observer observer = safety_observer(lemma->monitor);
    struct budget *budget = budget_share(verifier->search.budget, 0, 0);
    if (state_graph_observe(suggesting->system, &observer, round_limit(verifier, SUGGESTION_ROUND), budget)
            .outcome == GRAPH_COMPLETE)
        g_ptr_array_add(suggesting->candidates, lemma);
    budget_free(budget);
}

static void consider_pair(struct suggesting *suggesting, const struct formula *cause,
                          const struct formula *input)
{
    struct verifier *verifier = suggesting->verifier;
    bool never = false;
    uint64_t latest = lemmas_measure(verifier, suggesting->system, cause, input, true, &never);
    uint64_t soonest = lemmas_measure(verifier, suggesting->system, cause, input, false, &never);
    if (never)
        return;
    consider(suggesting, lemma_solicited(verifier, cause, input));
    if (latest != DELAY_INFINITE)
        consider(suggesting, lemma_response(verifier, cause, input, latest));
    if (soonest != DELAY_INFINITE && soonest > 0)
        consider(suggesting, lemma_delayed(verifier, cause, input, soonest));
}

static void gather_candidates(struct suggesting *suggesting, const struct component *component)
{
    struct verifier *verifier = suggesting->verifier;
    g_autoptr(GPtrArray) inputs = lemmas_messages(verifier, component->inputs);
    g_autoptr(GPtrArray) causes = lemmas_messages(verifier, component->outputs);
    g_ptr_array_extend(causes, inputs, NULL, NULL);
    for (guint i = 0; i < inputs->len; i++)
        consider(suggesting,
                 lemma_of_gap(verifier, inputs->pdata[i],
                              lemmas_measure_gap(verifier, suggesting->system, inputs->pdata[i])));
    for (guint pair = 0; pair < MIN(causes->len * inputs->len, MOST_PAIRS); pair++)
        if (causes->pdata[pair / inputs->len] != inputs->pdata[pair % inputs->len])
            consider_pair(suggesting, causes->pdata[pair / inputs->len], inputs->pdata[pair % inputs->len]);
}

static bool suffices(const struct suggesting *suggesting)
{
    struct verifier *verifier = suggesting->verifier;
    const struct claim *claim = suggesting->guarantee->claim;
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    g_ptr_array_add(scope, topology_element(verifier->topology, claim->owner_index));
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry->claim->owner == OWNER_COMPONENT && entry->claim->owner_index == claim->owner_index &&
            entry->claim->role == CLAIM_ASSUME && entry_can_be_lemma(entry))
            g_ptr_array_add(scope, entry->element);
    for (guint i = 0; i < suggesting->candidates->len; i++)
        g_ptr_array_add(scope, ((const struct entry *)suggesting->candidates->pdata[i])->element);
    struct attempt attempt = attempt_probe(
        verifier, "traces", safety_search,
        (struct attempt){&suggesting->guarantee->on_traces.goal, scope, .limit = round_limit(verifier, 0)});
    bool passes = attempt.check.verdict == VERDICT_PASS;
    attempt_clear(&attempt);
    return passes;
}

void suggestion_add(struct verifier *verifier, const struct entry *guarantee)
{
    if (!entry_can_be_lemma(guarantee) || guarantee->broken_at_start)
        return;
    const struct component *component = &verifier->architecture->components[guarantee->claim->owner_index];
    g_autofree struct event_set *ports = event_set_union(component->inputs, component->outputs);
    g_autoptr(GPtrArray) scope = topology_around(verifier->topology, ports, UINT_MAX);
    struct product *product = compose(
        &(struct composition){scope, .search = {ORDERS_FOR_TRACES, ports,
                                                .state_limit = round_limit(verifier, SUGGESTION_ROUND)}},
        verifier->search.budget);
    struct part *part = product->graph.outcome == GRAPH_COMPLETE
                            ? product_minimise(product, &(struct concealment){.kept = ports})
                            : NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    struct suggesting suggesting = {verifier, guarantee, part != NULL ? automaton_lts(part->automaton) : NULL,
                                    candidates};
    if (part != NULL)
        gather_candidates(&suggesting, component);
    part_free(part);
    product_free(product);
    if (candidates->len == 0 || !suffices(&suggesting))
        return;
    for (guint i = candidates->len; i-- > 0;) {
        void *candidate = g_ptr_array_remove_index(candidates, i);
        if (!suffices(&suggesting))
            g_ptr_array_insert(candidates, (int)i, candidate);
    }
    guarantee->result->suggestions = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        struct lemma *lemma = lemma_of(candidates->pdata[i]);
        g_ptr_array_add(guarantee->result->suggestions, lemma);
        result_add_note(guarantee->result, "%s `assume`: %s", i == 0 ? "It holds alone if you" : "And if you",
                        lemma->claim.written);
    }
}
