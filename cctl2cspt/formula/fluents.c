#include "cctl2cspt/formula/fluents.h"

#include <string.h>

static guint hash_fluent(const void *pointer)
{
    const struct formula *fluent = pointer;
    guint hash = fluent->initially;
    for (size_t i = 0; i < fluent->events->count; i++)
        hash = hash * 31 + fluent->events->items[i];
    for (size_t i = 0; i < fluent->until->count; i++)
        hash = hash * 37 + fluent->until->items[i];
    return hash;
}

static bool same_set(const struct event_set *first, const struct event_set *second)
{
    return first->count == second->count && event_set_is_subset(first, second);
}

static gboolean same_fluent(const void *first_pointer, const void *second_pointer)
{
    const struct formula *first = first_pointer, *second = second_pointer;
    return first->initially == second->initially && same_set(first->events, second->events) &&
           same_set(first->until, second->until);
}

void fluents_init(struct fluents *fluents)
{
    *fluents = (struct fluents){g_ptr_array_new(), g_hash_table_new(hash_fluent, same_fluent),
                                g_hash_table_new(NULL, NULL)};
}

void fluents_clear(struct fluents *fluents)
{
    g_ptr_array_unref(fluents->distinct);
    g_hash_table_unref(fluents->by_content);
    g_hash_table_unref(fluents->by_address);
}

void fluents_add(struct fluents *fluents, const struct formula *formula)
{
    if (formula == NULL)
        return;
    fluents_add(fluents, formula->left);
    fluents_add(fluents, formula->right);
    if (formula->kind != FORMULA_FLUENT)
        return;
    void *index = NULL;
    if (!g_hash_table_lookup_extended(fluents->by_content, formula, NULL, &index)) {
        index = GUINT_TO_POINTER(fluents->distinct->len);
        g_hash_table_insert(fluents->by_content, (void *)formula, index);
        g_ptr_array_add(fluents->distinct, (void *)formula);
    }
    g_hash_table_insert(fluents->by_address, (void *)formula, index);
}

uint32_t fluents_index(const struct fluents *fluents, const struct formula *fluent)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(fluents->by_address, fluent));
}

void fluents_start(const struct fluents *fluents, uint64_t *bits, size_t offset)
{
    for (guint i = 0; i < fluents->distinct->len; i++)
        bit_put(bits, offset + i, ((const struct formula *)fluents->distinct->pdata[i])->initially);
}

enum truth { TRUTH_FALSE, TRUTH_OPEN, TRUTH_TRUE };

static enum truth set_by(const struct formula *fluent, event_id event)
{
    if (event == EVENT_TAU || event == EVENT_TOCK)
        return TRUTH_OPEN;
    return event_set_has(fluent->events, event)  ? TRUTH_TRUE
           : event_set_has(fluent->until, event) ? TRUTH_FALSE
                                                 : TRUTH_OPEN;
}

void fluents_step(const struct fluents *fluents, uint64_t *bits, size_t offset, event_id event)
{
    for (guint i = 0; i < fluents->distinct->len; i++) {
        enum truth truth = set_by(fluents->distinct->pdata[i], event);
        if (truth != TRUTH_OPEN)
            bit_put(bits, offset + i, truth == TRUTH_TRUE);
    }
}

#define ALL_KNOWN SIZE_MAX

/* A position at which only the first `known` fluents have been given a value. */
struct valuation {
    const struct fluents *fluents;
    const uint64_t *bits;
    size_t offset, known;
    event_id event;
};

static enum truth truth_of(bool value)
{
    return value ? TRUTH_TRUE : TRUTH_FALSE;
}

static enum truth evaluate(const struct valuation *at, const struct formula *formula)
{
    if (formula->kind <= FORMULA_FALSE)
        return truth_of(formula->kind == FORMULA_TRUE);
    if (formula->kind == FORMULA_EVENTS)
        return truth_of(at->event != EVENT_TAU && event_set_has(formula->events, at->event));
    if (formula->kind == FORMULA_FLUENT) {
        uint32_t index = fluents_index(at->fluents, formula);
        enum truth forced = at->known == ALL_KNOWN ? TRUTH_OPEN : set_by(formula, at->event);
        return forced != TRUTH_OPEN || index >= at->known ? forced
                                                          : truth_of(bit_get(at->bits, at->offset + index));
    }
    if (formula->kind == FORMULA_NOT)
        return TRUTH_TRUE - evaluate(at, formula->right);
    enum truth left = evaluate(at, formula->left);
    left = formula->kind == FORMULA_IMPLIES ? TRUTH_TRUE - left : left;
    if (formula->kind != FORMULA_IFF && left == truth_of(formula->kind != FORMULA_AND))
        return left;
    enum truth right = evaluate(at, formula->right);
    if (formula->kind == FORMULA_IFF)
        return left == TRUTH_OPEN || right == TRUTH_OPEN ? TRUTH_OPEN : truth_of(left == right);
    return formula->kind == FORMULA_AND ? MIN(left, right) : MAX(left, right);
}

bool fluents_evaluate(const struct fluents *fluents, const uint64_t *bits, size_t offset, event_id event,
                      const struct formula *propositional)
{
    return evaluate(&(struct valuation){fluents, bits, offset, ALL_KNOWN, event}, propositional) ==
           TRUTH_TRUE;
}

/* Gives up, with true, when the work runs out or the fluents fill one word. */
static bool can_be_completed(struct valuation at, uint64_t bits, const struct formula *formula, int64_t *work)
{
    at.bits = &bits;
    *work -= formula->size;
    enum truth truth = evaluate(&at, formula);
    if (truth != TRUTH_OPEN || *work < 0 || at.known == 64)
        return truth != TRUTH_FALSE || *work < 0;
    uint64_t next = UINT64_C(1) << at.known++;
    return can_be_completed(at, bits | next, formula, work) || can_be_completed(at, bits, formula, work);
}

bool formula_can_hold(const struct formula *propositional)
{
    int64_t work = 4000000;
    if (propositional->size > work)
        return true;
    struct fluents fluents;
    fluents_init(&fluents);
    fluents_add(&fluents, propositional);
    g_autofree struct event_set *events = formula_events(propositional);
    bool can = false;
    for (size_t i = 0; i <= events->count && !can; i++) {
        struct valuation at = {.fluents = &fluents, .event = i == 0 ? EVENT_TAU : events->items[i - 1]};
        can = can_be_completed(at, 0, propositional, &work);
    }
    fluents_clear(&fluents);
    return can;
}
