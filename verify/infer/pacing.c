#include "verify/infer/pacing.h"

#include "verify/neighbourhood.h"
#include "verify/safety.h"

/* How often a unit is looked at, on average, before the lemmas are given up. */
enum { MOST_VISITS_PER_UNIT = 8 };

static void free_unit(void *data)
{
    struct unit *unit = data;
    g_ptr_array_unref(unit->elements);
    g_ptr_array_unref(unit->inputs);
    g_ptr_array_unref(unit->outputs);
    g_free(unit->events);
    g_free(unit);
}

static void free_message(void *data)
{
    g_ptr_array_unref(((struct message *)data)->receivers);
    g_free(data);
}

/* Fills in `unit_of`, by component. */
static void add_units(const struct verifier *verifier, struct pacing *pacing, struct unit **unit_of)
{
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        struct element *element = topology_element(verifier->topology, i);
        struct unit **unit = &unit_of[neighbourhood_reader_of(verifier, element)->index];
        if (*unit == NULL) {
            *unit = g_new(struct unit, 1);
            **unit = (struct unit){g_ptr_array_new(), NULL, g_ptr_array_new(), g_ptr_array_new(), true};
            g_ptr_array_add(pacing->units, *unit);
        }
        g_ptr_array_add((*unit)->elements, element);
        unit_of[i] = *unit;
    }
    for (guint i = 0; i < pacing->units->len; i++) {
        struct unit *unit = pacing->units->pdata[i];
        unit->events = topology_scope_events(unit->elements);
    }
}

static void add_message(const struct verifier *verifier, struct pacing *pacing, struct unit **unit_of,
                        struct unit *sender, const struct formula *atom)
{
    struct message message = {atom, sender, g_ptr_array_new(), DELAY_INFINITE, NULL};
    for (size_t i = 0; i < atom->events->count; i++) {
        struct holders holders = sharing_holders(&verifier->topology->sharing, atom->events->items[i]);
        for (uint32_t k = 0; k < holders.count && holders.items[k] < verifier->architecture->component_count;
             k++) {
            struct unit *unit = unit_of[holders.items[k]];
            if (unit != sender && event_set_is_subset(atom->events, unit->events) &&
                !g_ptr_array_find(message.receivers, unit, NULL))
                g_ptr_array_add(message.receivers, unit);
        }
    }
    if (message.receivers->len == 0) {
        g_ptr_array_unref(message.receivers);
        return;
    }
    struct message *kept = g_memdup2(&message, sizeof message);
    g_ptr_array_add(pacing->messages, kept);
    g_ptr_array_add(sender->outputs, kept);
    for (guint i = 0; i < kept->receivers->len; i++)
        g_ptr_array_add(((struct unit *)kept->receivers->pdata[i])->inputs, kept);
}

GPtrArray *pacing_scope(const struct verifier *verifier, struct unit *const *units, size_t count)
{
    GPtrArray *scope = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_extend(scope, units[i]->elements, NULL, NULL);
    g_autofree struct event_set *events = topology_scope_events(scope);
    for (const struct entry *entry = verifier->entries; entry < verifier->entries + verifier->entry_count;
         entry++)
        if (entry->traces_hold && entry_can_be_lemma(entry) && entry->events->count > 0 &&
            event_set_is_subset(entry->element->alphabet, events))
            g_ptr_array_add(scope, entry->element);
    for (size_t i = 0; i < count; i++)
        for (guint k = 0; k < units[i]->inputs->len; k++) {
            const struct message *input = units[i]->inputs->pdata[k];
            if (input->lemma != NULL && !g_ptr_array_find(scope, input->lemma->element, NULL))
                g_ptr_array_add(scope, input->lemma->element);
        }
    return scope;
}

struct product *pacing_explore(struct verifier *verifier, const struct pacing *pacing, struct unit *unit,
                               const struct event_set *noted)
{
    g_autoptr(GPtrArray) scope = pacing_scope(verifier, &unit, 1);
    struct product *product = compose(
        &(struct composition){scope, {ORDERS_FOR_TRACES, noted, .state_limit = pacing->limit}, .flat = true},
        verifier->search.budget);
    if (product->graph.outcome != GRAPH_COMPLETE)
        g_clear_pointer(&product, product_free);
    return product;
}

struct obligation *pacing_prove(struct verifier *verifier, const struct pacing *pacing,
                                const struct goal *goal, struct unit *const *units, size_t count)
{
    g_autoptr(GPtrArray) scope = pacing_scope(verifier, units, count);
    struct attempt attempt = attempt_probe(verifier, "traces", safety_search,
                                           (struct attempt){goal, scope, .limit = pacing->limit});
    return attempt_obligation_if_passed(verifier, &attempt);
}

static void weaken(struct verifier *verifier, struct message *message, uint64_t gap, GQueue *due)
{
    if (gap >= message->gap)
        return;
    message->gap = gap;
    message->lemma = lemma_of_gap(verifier, message->atom, gap);
    for (guint i = 0; i < message->receivers->len; i++) {
        struct unit *receiver = message->receivers->pdata[i];
        if (!receiver->is_due)
            g_queue_push_tail(due, receiver);
        receiver->is_due = true;
    }
}

static void visit(struct verifier *verifier, const struct pacing *pacing, struct unit *unit, GQueue *due)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (guint i = 0; i < unit->outputs->len; i++)
        if (((const struct message *)unit->outputs->pdata[i])->lemma != NULL)
            g_ptr_array_add(sets, (void *)((const struct message *)unit->outputs->pdata[i])->atom->events);
    g_autofree struct event_set *noted =
        sharing_union((const struct event_set *const *)sets->pdata, sets->len);
    struct product *product = sets->len > 0 ? pacing_explore(verifier, pacing, unit, noted) : NULL;
    for (guint i = 0; i < unit->outputs->len; i++) {
        struct message *output = unit->outputs->pdata[i];
        if (output->lemma != NULL)
            weaken(verifier, output,
                   product != NULL ? lemmas_measure_gap(verifier, product->graph.lts, output->atom) : 0, due);
        if (output->lemma == NULL)
            continue;
        struct obligation *proof = pacing_prove(verifier, pacing, &output->lemma->on_traces.goal, &unit, 1);
        lemma_of(output->lemma)->proof = proof;
        if (proof != NULL)
            proof->strict = true;
        else
            weaken(verifier, output, 0, due);
    }
    product_free(product);
}

static void settle(struct verifier *verifier, struct pacing *pacing)
{
    g_autoptr(GQueue) due = g_queue_new();
    for (guint i = 0; i < pacing->units->len; i++)
        g_queue_push_tail(due, pacing->units->pdata[i]);
    for (guint i = 0; i < pacing->messages->len; i++) {
        struct message *message = pacing->messages->pdata[i];
        message->lemma = lemma_of_gap(verifier, message->atom, message->gap);
    }
    for (size_t left = (size_t)MOST_VISITS_PER_UNIT * pacing->units->len;
         left > 0 && due->length > 0 && budget_is_open(verifier->search.budget); left--) {
        struct unit *unit = g_queue_pop_head(due);
        unit->is_due = false;
        visit(verifier, pacing, unit, due);
    }
    for (guint i = 0; due->length > 0 && i < pacing->messages->len; i++)
        ((struct message *)pacing->messages->pdata[i])->lemma = NULL;
}

struct pacing *pacing_new(struct verifier *verifier, size_t limit)
{
    struct pacing *pacing = g_new(struct pacing, 1);
    *pacing = (struct pacing){g_ptr_array_new_with_free_func(free_unit),
                              g_ptr_array_new_with_free_func(free_message), limit};
    g_autofree struct unit **unit_of = g_new0(struct unit *, verifier->architecture->component_count);
    add_units(verifier, pacing, unit_of);
    for (size_t i = 0; i < verifier->architecture->component_count; i++) {
        g_autoptr(GPtrArray) atoms = lemmas_messages(verifier, verifier->architecture->components[i].outputs);
        for (guint k = 0; k < atoms->len; k++)
            add_message(verifier, pacing, unit_of, unit_of[i], atoms->pdata[k]);
    }
    settle(verifier, pacing);
    return pacing;
}

void pacing_free(struct pacing *pacing)
{
    if (pacing == NULL)
        return;
    g_ptr_array_unref(pacing->units);
    g_ptr_array_unref(pacing->messages);
    g_free(pacing);
}
