#include "languages/umc/facts.h"

#include "languages/umc/step.h"

struct valuation {
    const struct umc_system *system;
    struct umc_heap *heap;
    const umc_value *cells;
    bool is_final;
    umc_value variables[PATTERN_MAXIMUM_VARIABLES];
};

static umc_value longest_queue(const struct valuation *valuation)
{
    size_t longest = 0;
    for (guint i = 0; i < valuation->system->objects->len; i++) {
        size_t length =
            umc_length(valuation->heap,
                       valuation->cells[umc_object_at(valuation->system, i)->first_cell + UMC_CELL_QUEUE]);
        longest = MAX(longest, length);
    }
    return umc_integer((int64_t)longest);
}

static umc_value value_of(const struct valuation *valuation, const struct umc_term *term)
{
    const GPtrArray *parts = term->parts;
    switch (term->kind) {
    case UMC_TERM_CONSTANT:
        return term->constant;
    case UMC_TERM_VARIABLE:
        return valuation->variables[term->number];
    case UMC_TERM_CELL:
        return valuation->cells[term->number];
    case UMC_TERM_LONGEST_QUEUE:
        return longest_queue(valuation);
    case UMC_TERM_LENGTH:
        return umc_integer((int64_t)umc_length(valuation->heap, value_of(valuation, parts->pdata[0])));
    case UMC_TERM_INDEX: {
        umc_value value = value_of(valuation, parts->pdata[0]);
        for (guint i = 1; i < parts->len; i++)
            value = umc_index(valuation->heap, value, value_of(valuation, parts->pdata[i]));
        return value;
    }
    default: {
        g_autofree umc_value *items = g_new(umc_value, parts->len);
        for (guint i = 0; i < parts->len; i++)
            items[i] = value_of(valuation, parts->pdata[i]);
        umc_draft_add_all(valuation->heap, items, parts->len);
        return umc_draft_finish(valuation->heap);
    }
    }
}

/* An object that waits for an answer has left the simple sources of its transition. */
static bool is_in_state(const struct valuation *valuation, const struct umc_object *object,
                        const struct umc_state *state)
{
    const struct umc_heap *heap = valuation->heap;
    const umc_value *cells = valuation->cells + object->first_cell;
    const struct umc_transition *interrupted =
        cells[UMC_CELL_SUSPENSION] == UMC_ZERO
            ? NULL
            : object->class->transitions->pdata[umc_integer_of(
                  umc_item(heap, cells[UMC_CELL_SUSPENSION], UMC_SUSPENSION_TRANSITION))];
    for (size_t i = 0; i < umc_length(heap, cells[UMC_CELL_CONTROL]); i++) {
        const struct umc_state *simple =
            object->class->states->pdata[umc_integer_of(umc_item(heap, cells[UMC_CELL_CONTROL], i))];
        if (umc_state_contains(state, simple) &&
            (interrupted == NULL || !g_ptr_array_find(interrupted->sources, simple, NULL)))
            return true;
    }
    return false;
}

static bool fact_holds(struct valuation *valuation, const struct umc_fact *fact)
{
    switch (fact->kind) {
    case UMC_FACT_COMPARISON:
        return umc_relation_holds(fact->relation, value_of(valuation, fact->left),
                                  value_of(valuation, fact->right));
    case UMC_FACT_BINDING:
        valuation->variables[fact->right->number] = value_of(valuation, fact->left);
        return true;
    case UMC_FACT_IN_STATE:
        return is_in_state(valuation, fact->object, fact->state);
    default:
        return valuation->is_final;
    }
}

bool umc_rules_ask_final(const struct umc_system *system)
{
    for (guint i = 0; i < system->state_rules->len; i++) {
        const GArray *facts = ((const struct umc_state_rule *)system->state_rules->pdata[i])->facts;
        for (guint k = 0; k < facts->len; k++)
            if (g_array_index(facts, struct umc_fact, k).kind == UMC_FACT_FINAL)
                return true;
    }
    return false;
}

event_id umc_state_labels(const struct umc_system *system, struct umc_heap *heap, const umc_value *cells,
                          bool is_final)
{
    struct valuation valuation = {system, heap, cells, is_final, {0}};
    g_autoptr(GPtrArray) found = NULL;
    for (guint i = 0; i < system->state_rules->len; i++) {
        const struct umc_state_rule *rule = system->state_rules->pdata[i];
        guint holding = 0;
        while (holding < rule->facts->len &&
               fact_holds(&valuation, &g_array_index(rule->facts, struct umc_fact, holding)))
            holding++;
        if (holding < rule->facts->len)
            continue;
        struct bindings bindings = {0};
        for (uint32_t k = 0; k < rule->variable_count; k++)
            bindings.values[k] = umc_datum(system, heap, valuation.variables[k]);
        if (found == NULL)
            found = g_ptr_array_new();
        g_ptr_array_add(found, (void *)label_template_fill(rule->label, system->labels, &bindings));
    }
    return found == NULL ? EVENT_TAU
                         : labels_event(system->labels, (const struct datum **)found->pdata, found->len);
}
