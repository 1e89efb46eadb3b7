#include "verify/infer/lemmas.h"

#include <string.h>

#include "verify/fingerprint.h"
#include "verify/formulas.h"

/* An imported event is called `a.p!m(1, 2)`, and one of a script `c.1.2`. */
static bool is_imported(const char *name)
{
    return strpbrk(name, "!?") != NULL;
}

/* The message's name, and for a script also who takes part: the fields of a channel may be addresses. */
static char *message_key(const struct verifier *verifier, event_id event, const char *name)
{
    GString *key = g_string_new_len(name, (gssize)strcspn(name, is_imported(name) ? "(" : "."));
    struct holders holders = sharing_holders(&verifier->topology->sharing, event);
    for (uint32_t i = 0; !is_imported(name) && i < holders.count; i++)
        g_string_append_printf(key, " %u", holders.items[i]);
    return g_string_free(key, FALSE);
}

static const struct formula *atom_of(const struct verifier *verifier, const GArray *events)
{
    g_autofree struct event_set *set = event_set_new((const event_id *)events->data, events->len);
    g_autofree char *first = verifier_event_name(verifier, set->items[0]);
    g_autoptr(GString) name = g_string_new(first);
    if (is_imported(first))
        g_string_truncate(name, strcspn(first, "("));
    for (size_t i = 1; !is_imported(first) && i < set->count; i++) {
        g_autofree char *next = verifier_event_name(verifier, set->items[i]);
        g_string_append_printf(i == 1 ? g_string_prepend_c(name, '{') : name, ", %s%s", next,
                               i + 1 == set->count ? "}" : "");
    }
    return formula_new(verifier->claims->pool,
                       (struct formula){FORMULA_EVENTS, .events = set, .name = name->str});
}

GPtrArray *lemmas_messages(const struct verifier *verifier, const struct event_set *events)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < events->count; i++) {
        g_autofree char *name = verifier_event_name(verifier, events->items[i]);
        char *key = message_key(verifier, events->items[i], name);
        GArray *list = g_hash_table_lookup(by_key, key);
        if (list == NULL)
            g_ptr_array_add(lists, list = g_array_new(FALSE, FALSE, sizeof(event_id)));
        g_hash_table_insert(by_key, key, list);
        g_array_append_vals(list, &events->items[i], 1);
    }
    GPtrArray *atoms = g_ptr_array_new();
    for (guint i = 0; i < lists->len; i++)
        g_ptr_array_add(atoms, (void *)atom_of(verifier, lists->pdata[i]));
    return atoms;
}

/* Takes `sentence`. */
static struct entry *lemma_new(struct verifier *verifier, const struct formula *formula, char *sentence)
{
    const struct lemma *lemma = verification_add_lemma(verifier->verification, formula, sentence);
    struct monitor *monitor = monitor_new(formula, verifier->budget);
    if (monitor == NULL)
        return NULL;
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.claim = &lemma->claim,
                            .events = formula_events(formula),
                            .fragment = FRAGMENT_EXACT,
                            .monitor = monitor};
    g_assert(!formula_sees_other_events(formula));
    entry->alphabet = entry->events;
    entry->element = element_new(ELEMENT_MONITOR, monitor_as_machine(monitor, entry->events), entry->events,
                                 0, verifier->budget);
    entry->on_traces.goal = (struct goal){GOAL_TRACES, entry, formula, .events = entry->events};
    g_hash_table_insert(verifier->monitored, entry->element, entry);
    fingerprints_add_monitor(verifier, entry);
    if (verifier->lemmas == NULL)
        verifier->lemmas = g_ptr_array_new();
    g_ptr_array_add(verifier->lemmas, entry);
    return entry;
}

void lemmas_clear(struct verifier *verifier)
{
    for (guint i = 0; verifier->lemmas != NULL && i < verifier->lemmas->len; i++) {
        struct entry *entry = verifier->lemmas->pdata[i];
        element_free(entry->element);
        monitor_free(entry->monitor);
        g_free(entry->events);
        g_free(entry);
    }
    g_clear_pointer(&verifier->lemmas, g_ptr_array_unref);
}

static const struct formula *bounded(const struct verifier *verifier, enum formula_kind kind, uint64_t high,
                                     const struct formula *left, const struct formula *right)
{
    return formula_new(verifier->claims->pool,
                       (struct formula){kind, .all = true, .left = left, .right = right,
                                        .high = high == DELAY_INFINITE ? FORMULA_UNBOUNDED : high});
}

static const struct formula *always(const struct verifier *verifier, const struct formula *formula)
{
    return bounded(verifier, FORMULA_ALWAYS, DELAY_INFINITE, NULL, formula);
}

static const struct formula *without(const struct verifier *verifier, const struct formula *atom)
{
    return formula_connect(verifier->claims->pool, FORMULA_NOT, NULL, atom);
}

static const struct formula *after_each(const struct verifier *verifier, const struct formula *atom,
                                        const struct formula *formula)
{
    return always(verifier, formula_new(verifier->claims->pool,
                                        (struct formula){FORMULA_AFTER, .all = true, .right = formula,
                                                         .events = atom->events, .name = atom->name}));
}

static const struct formula *whenever(const struct verifier *verifier, const struct formula *atom,
                                      const struct formula *formula)
{
    return always(verifier, formula_connect(verifier->claims->pool, FORMULA_IMPLIES, atom, formula));
}

struct entry *lemma_never(struct verifier *verifier, const struct formula *message)
{
    return lemma_new(verifier, always(verifier, without(verifier, message)),
                     g_strdup_printf("%s never happens", message->name));
}

struct entry *lemma_spaced(struct verifier *verifier, const struct formula *message, uint64_t gap)
{
    bool once = gap == DELAY_INFINITE;
    g_autofree char *time = once ? NULL : formula_time_text(message, gap);
    const struct formula *pause =
        bounded(verifier, FORMULA_ALWAYS, once ? gap : gap - 1, NULL, without(verifier, message));
    return lemma_new(verifier, after_each(verifier, message, pause),
                     once ? g_strdup_printf("%s happens at most once", message->name)
                          : g_strdup_printf("%s happens at most once in %s", message->name, time));
}

struct entry *lemma_response(struct verifier *verifier, const struct formula *cause,
                             const struct formula *effect, uint64_t latest)
{
    g_autofree char *time = formula_time_text(cause, latest);
    return lemma_new(verifier,
                     whenever(verifier, cause, bounded(verifier, FORMULA_EVENTUALLY, latest, NULL, effect)),
                     g_strdup_printf("%s follows %s within %s", effect->name, cause->name, time));
}

struct entry *lemma_delayed(struct verifier *verifier, const struct formula *cause,
                            const struct formula *effect, uint64_t soonest)
{
    g_autofree char *time = formula_time_text(cause, soonest);
    const struct formula *pause =
        bounded(verifier, FORMULA_ALWAYS, soonest - 1, NULL, without(verifier, effect));
    return lemma_new(verifier, whenever(verifier, cause, pause),
                     g_strdup_printf("%s comes no sooner than %s after %s", effect->name, time, cause->name));
}

struct entry *lemma_solicited(struct verifier *verifier, const struct formula *cause,
                              const struct formula *effect)
{
    const struct formula *waits =
        bounded(verifier, FORMULA_WEAK_UNTIL, DELAY_INFINITE, without(verifier, effect), cause);
    return lemma_new(
        verifier,
        formula_connect(verifier->claims->pool, FORMULA_AND, waits, after_each(verifier, effect, waits)),
        g_strdup_printf("%s comes only in answer to %s, and once", effect->name, cause->name));
}

uint64_t lemmas_measure(const struct verifier *verifier, const struct lts *lts, const struct formula *from,
                        const struct formula *to, bool greatest, bool *never)
{
    struct machine *machine = lts_as_machine(lts);
    struct decide_options options = formulas_options(verifier, 0);
    struct decision decision = decide_delay(machine, from, to, greatest, &options);
    bool known = decision.result.verdict == VERDICT_PASS;
    uint64_t delay = known && decision.delay <= FORMULA_MAXIMUM_BOUND ? decision.delay : DELAY_INFINITE;
    *never = known && decision.vacuous;
    decision_clear(&decision);
    machine_free(machine);
    return delay;
}

uint64_t lemmas_measure_gap(const struct verifier *verifier, const struct lts *lts,
                            const struct formula *message)
{
    bool never = false;
    uint64_t gap = lemmas_measure(verifier, lts, message, message, false, &never);
    return never ? DELAY_INFINITE : MIN(gap, DELAY_INFINITE - 1);
}

struct entry *lemma_of_gap(struct verifier *verifier, const struct formula *message, uint64_t gap)
{
    return gap == 0 ? NULL
           : gap == DELAY_INFINITE
               ? lemma_never(verifier, message)
               : lemma_spaced(verifier, message, gap == DELAY_INFINITE - 1 ? DELAY_INFINITE : gap);
}
