#include "fcva/verify/fingerprint.h"

#include <string.h>

#include "fcva/verify/definition.h"

/* Part of every key, so that no entry that was filed under other rules is ever found. */
static const char KEY_FORMAT[] = "fcva cache key 2";

void fingerprint_number(GChecksum *sum, uint64_t number)
{
    g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static void add_bytes(GChecksum *sum, const void *bytes, size_t length)
{
    fingerprint_number(sum, length);
    g_checksum_update(sum, bytes, (gssize)length);
}

void fingerprint_text(GChecksum *sum, const char *text)
{
    add_bytes(sum, text, strlen(text));
}

GChecksum *fingerprint_start(const struct verification *verification, const char *purpose)
{
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    fingerprint_text(sum, KEY_FORMAT);
    fingerprint_text(sum, purpose);
    fingerprint_text(sum, verification->options->version);
    fingerprint_number(sum, verification->search.reduce);
    fingerprint_number(sum, verification->model->import != NULL);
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
            fingerprint_number(sum, rank);
    }
    fingerprint_number(sum, UINT64_MAX - (events == NULL));
}

static uint32_t rank_in(event_id event, void *alphabet)
{
    return rank_of(event, alphabet);
}

void fingerprint_formula(GChecksum *sum, const struct formula *formula, const struct event_set *alphabet)
{
    g_autofree char *key = formula == NULL ? g_strdup("") : formula_key(formula, rank_in, (void *)alphabet);
    fingerprint_text(sum, key);
}

void fingerprint_scope(GChecksum *sum, const struct verification *verification, const GPtrArray *scope,
                       const struct event_set *alphabet)
{
    fingerprint_number(sum, scope->len);
    for (guint i = 0; i < scope->len; i++) {
        const struct element *element = scope->pdata[i];
        fingerprint_text(sum, g_hash_table_lookup(verification->fingerprints, element));
        fingerprint_events(sum, element->alphabet, alphabet);
    }
}

char *fingerprint_of_script(const struct verification *verification)
{
    GChecksum *sum = fingerprint_start(verification, "script");
    const struct source *source = NULL;
    for (size_t i = 0; (source = script_source(verification->script, i)) != NULL; i++)
        add_bytes(sum, source->text, source->length);
    for (const char *const *setting = verification->model->settings; setting && *setting; setting++)
        fingerprint_text(sum, *setting);
    return fingerprint_finish(sum);
}

char *fingerprint_of_component(const struct verification *verification, struct element *element,
                               const struct component *component, size_t state_limit)
{
    const struct lts *lts = automaton_lts(element_automaton(element, state_limit));
    GChecksum *sum = fingerprint_start(verification, lts != NULL ? "transitions" : "text");
    if (lts == NULL) {
        if (!definition_digest(definition_of(verification->script, component), sum))
            fingerprint_text(sum, verification->text_fingerprint);
        fingerprint_text(sum, component->name.full);
        /* Ranks say which events are meant only if the order of the events is fixed as well. */
        for (size_t i = 0; i < element->alphabet->count; i++)
            fingerprint_text(sum, script_event_name(verification->script, element->alphabet->items[i]));
        return fingerprint_finish(sum);
    }
    g_autofree struct lts_edge *ranked = g_memdup2(lts->edges, lts_edge_count(lts) * sizeof *ranked);
    for (uint32_t i = 0; i < lts_edge_count(lts); i++)
        ranked[i].event = rank_of(ranked[i].event, element->alphabet);
    fingerprint_number(sum, element->alphabet->count);
    add_bytes(sum, lts->first, (lts->state_count + 1) * sizeof *lts->first);
    add_bytes(sum, ranked, lts_edge_count(lts) * sizeof *ranked);
    return fingerprint_finish(sum);
}

char *fingerprint_of_monitor(const struct verification *verification, const struct entry *entry)
{
    GChecksum *sum = fingerprint_start(verification, entry_is_environment(entry) ? "assumed" : "proved");
    fingerprint_formula(sum, entry->claim->formula, entry->element->alphabet);
    return fingerprint_finish(sum);
}
