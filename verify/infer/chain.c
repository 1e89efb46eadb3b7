/* Dijkstra's algorithm over the messages. */
#include "verify/infer/chain.h"

/* An atom that is known to follow the trigger, and the step by which it does so soonest. */
struct link {
    const struct formula *atom;
    uint64_t time, latest;
    const struct link *previous;
    struct unit *unit;
    bool is_settled;
};

bool chain_applies(const struct formula *formula)
{
    const struct formula *body = formula->right;
    if (formula->kind != FORMULA_ALWAYS || !formula->all || body->kind != FORMULA_IMPLIES)
        return false;
    const struct formula *response = body->right;
    return body->left->kind == FORMULA_EVENTS && response->kind == FORMULA_EVENTUALLY && response->all &&
           response->low == 0 && response->high != FORMULA_UNBOUNDED &&
           response->right->kind == FORMULA_EVENTS;
}

static void relax(struct verifier *verifier, const struct pacing *pacing, struct unit *unit,
                  const struct link *from, struct link *to)
{
    if (to->is_settled || !event_set_is_subset(to->atom->events, unit->events))
        return;
    g_autofree struct event_set *noted = event_set_union(from->atom->events, to->atom->events);
    struct product *product = pacing_explore(verifier, pacing, unit, noted);
    uint64_t latest = product == NULL ? DELAY_INFINITE
                                      : lemmas_measure(verifier, product->graph.lts, from->atom, to->atom,
                                                       true, &(bool){false});
    product_free(product);
    if (latest != DELAY_INFINITE && from->time + latest < to->time)
        *to = (struct link){to->atom, from->time + latest, latest, from, unit, false};
}

static struct link *nearest(struct link *links, guint count)
{
    struct link *best = NULL;
    for (struct link *link = links; link < links + count; link++)
        if (!link->is_settled && link->time < (best != NULL ? best->time : DELAY_INFINITE))
            best = link;
    return best;
}

static GPtrArray *prove_links(struct verifier *verifier, const struct pacing *pacing, const struct link *last)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (const struct link *link = last; link->previous != NULL; link = link->previous) {
        struct entry *lemma = lemma_response(verifier, link->previous->atom, link->atom, link->latest);
        if (lemma == NULL || (lemma_of(lemma)->proof = pacing_prove(verifier, pacing, &lemma->on_traces.goal,
                                                                    &link->unit, 1)) == NULL)
            return NULL;
        g_ptr_array_insert(chain, 0, lemma);
    }
    return g_steal_pointer(&chain);
}

GPtrArray *chain_find(struct verifier *verifier, const struct pacing *pacing, const struct formula *formula,
                      uint64_t *time)
{
    guint count = pacing->messages->len;
    g_autofree struct link *links = g_new(struct link, count + 2);
    struct link *last = &links[0], *by_message = &links[2];
    *last = (struct link){formula->right->right->right, .time = DELAY_INFINITE};
    links[1] = (struct link){formula->right->left, .time = 0};
    for (guint i = 0; i < count; i++)
        by_message[i] =
            (struct link){((const struct message *)pacing->messages->pdata[i])->atom, .time = DELAY_INFINITE};
    for (struct link *from; (from = nearest(links, count + 2)) != NULL && from != last;) {
        from->is_settled = true;
        for (guint i = 0; i < pacing->units->len && budget_is_open(verifier->search.budget); i++) {
            struct unit *unit = pacing->units->pdata[i];
            if (!event_set_is_subset(from->atom->events, unit->events) ||
                (from >= by_message &&
                 ((const struct message *)pacing->messages->pdata[from - by_message])->sender == unit))
                continue;
            relax(verifier, pacing, unit, from, last);
            for (guint k = 0, place = 0; k < unit->outputs->len; k++)
                if (g_ptr_array_find(pacing->messages, unit->outputs->pdata[k], &place))
                    relax(verifier, pacing, unit, from, &by_message[place]);
        }
    }
    *time = last->time;
    return last->time != DELAY_INFINITE ? prove_links(verifier, pacing, last) : NULL;
}
