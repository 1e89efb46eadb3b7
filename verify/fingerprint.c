#include "verify/fingerprint.h"

#include "verify/definition.h"

/* Part of every key, so that no entry that was filed under other rules is ever found. */
static const char KEY_FORMAT[] = "fcva cache key 2";

struct fingerprints {
    char *script;
    pthread_mutex_t lock;
    GHashTable *elements; /* from an element to its own */
};

GChecksum *fingerprint_start(const struct verifier *verifier, const char *purpose)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_text(sum, KEY_FORMAT);
    digest_text(sum, purpose);
    digest_text(sum, verifier->options->version);
    digest_number(sum, verifier->search.reduce);
    return sum;
}

char *fingerprint_finish(GChecksum *sum)
{
    char *digest = g_strdup(g_checksum_get_string(sum));
    g_checksum_free(sum);
    return digest;
}

/* Reserved events keep their numbers. UINT32_MAX if the alphabet lacks the event. */
static uint32_t rank_of(event_id event, const struct event_set *alphabet)
{
    if (event < EVENT_FIRST_DECLARED)
        return event;
    const event_id *found = bsearch(&event, alphabet->items, alphabet->count, sizeof event, event_compare);
    return found == NULL ? UINT32_MAX : EVENT_FIRST_DECLARED + (found - alphabet->items);
}

void fingerprint_events(GChecksum *sum, const struct event_set *events, const struct event_set *alphabet)
{
    for (size_t i = 0; events != NULL && i < events->count; i++) {
        uint32_t rank = rank_of(events->items[i], alphabet);
        if (rank != UINT32_MAX)
            digest_number(sum, rank);
    }
    digest_number(sum, UINT64_MAX - (events == NULL));
}

static uint32_t rank_in(event_id event, void *alphabet)
{
    return rank_of(event, alphabet);
}

void fingerprint_formula(GChecksum *sum, const struct formula *formula, const struct event_set *alphabet)
{
    g_autofree char *key = formula == NULL ? g_strdup("") : formula_key(formula, rank_in, (void *)alphabet);
    digest_text(sum, key);
}

void fingerprint_scope(GChecksum *sum, const struct verifier *verifier, const GPtrArray *scope,
                       const struct event_set *alphabet)
{
    digest_number(sum, scope->len);
    for (guint i = 0; i < scope->len; i++) {
        const struct element *element = scope->pdata[i];
        digest_text(sum, g_hash_table_lookup(verifier->fingerprints->elements, element));
        fingerprint_events(sum, element->alphabet, alphabet);
    }
}

void fingerprint_script(GChecksum *sum, const struct verifier *verifier)
{
    digest_text(sum, verifier->fingerprints->script);
}

struct fingerprints *fingerprints_new(const struct system *system)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    const struct source *source = NULL;
    for (size_t i = 0; (source = script_source(system->script, i)) != NULL; i++)
        digest_bytes(sum, source->text, source->length);
    for (const char *const *setting = system->settings; setting && *setting; setting++)
        digest_text(sum, *setting);
    struct fingerprints *fingerprints = g_new(struct fingerprints, 1);
    *fingerprints = (struct fingerprints){fingerprint_finish(sum), PTHREAD_MUTEX_INITIALIZER,
                                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return fingerprints;
}

void fingerprints_free(struct fingerprints *fingerprints)
{
    g_hash_table_unref(fingerprints->elements);
    g_free(fingerprints->script);
    g_free(fingerprints);
}

static void add_element(struct fingerprints *fingerprints, struct element *element, GChecksum *sum)
{
    pthread_mutex_lock(&fingerprints->lock);
    g_hash_table_insert(fingerprints->elements, element, fingerprint_finish(sum));
    pthread_mutex_unlock(&fingerprints->lock);
}

void fingerprints_add_component(const struct verifier *verifier, struct element *element, size_t index,
                                size_t state_limit)
{
    const struct component *component = &verifier->architecture->components[index];
    const struct lts *lts = automaton_lts(element_automaton(element, state_limit));
    GChecksum *sum = fingerprint_start(verifier, lts != NULL ? "transitions" : "text");
    digest_number(sum, verifier->system->components[index].kind);
    if (lts == NULL) {
        if (!definition_digest(definition_of(verifier->script, component), sum))
            fingerprint_script(sum, verifier);
        digest_text(sum, component->name.full);
        /* Ranks say which events are meant only if the order of the events is fixed as well. */
        for (size_t i = 0; i < element->alphabet->count; i++)
            digest_text(sum, script_event_name(verifier->script, element->alphabet->items[i]));
        add_element(verifier->fingerprints, element, sum);
        return;
    }
    g_autofree struct lts_edge *ranked = g_memdup2(lts->edges, lts_edge_count(lts) * sizeof *ranked);
    for (uint32_t i = 0; i < lts_edge_count(lts); i++)
        ranked[i].event = rank_of(ranked[i].event, element->alphabet);
    digest_number(sum, element->alphabet->count);
    digest_bytes(sum, lts->first, (lts->state_count + 1) * sizeof *lts->first);
    digest_bytes(sum, ranked, lts_edge_count(lts) * sizeof *ranked);
    add_element(verifier->fingerprints, element, sum);
}

void fingerprints_add_monitor(const struct verifier *verifier, const struct entry *entry)
{
    GChecksum *sum = fingerprint_start(verifier, entry_is_environment(entry) ? "assumed" : "proved");
    fingerprint_formula(sum, entry->claim->formula, entry->element->alphabet);
    add_element(verifier->fingerprints, entry->element, sum);
}
