/* Breadth-first search with persistent sets. So that no step is put off for ever, every state must reach one
 * in which all steps were explored. That is tested afterwards, since it can only fail where steps cycle in
 * zero time; the search is then repeated, reducing only where a chosen step leads to a new state. */
#include "refine/compose/product.h"

#include <string.h>

#include "cspt/base/numbering.h"
#include "refine/compose/paths.h"

enum { EDGES_PER_STATE = 16, STATES_BETWEEN_LOOKS = 256 };

struct state_field {
    uint32_t word, shift;
    uint64_t mask;
};

struct exploration {
    struct product *product;
    const struct product_options *options;
    struct ample *ample;
    struct lts_builder builder;
    bool cautious;
    bool *exhausted; /* by state: all its steps were explored */
    uint32_t current;
    uint64_t *source, *target;
    uint32_t *part_states;
    uint32_t *everyone; /* 0, 1, 2, ... */
    /* For each holder of the event in hand: its edges on it, and which of them is being taken. */
    struct edges *choices;
    uint32_t *picks;
    struct lts_edge stop;
};

/* The field after the parts' is the observer's. */
static void lay_out(struct product *product, bool observed)
{
    product->fields = g_new(struct state_field, product->part_count + 1);
    uint32_t word = 0, shift = 0;
    for (uint32_t i = 0; i < product->part_count + observed; i++) {
        uint32_t bits = 32;
        if (i < product->part_count) {
            const struct lts *lts = automaton_lts(product->parts[i]->automaton);
            bits = lts != NULL ? g_bit_storage(lts->state_count - 1) : AUTOMATON_ON_DEMAND_BITS;
        }
        if (shift + bits > 64) {
            word++;
            shift = 0;
        }
        product->fields[i] = (struct state_field){word, shift, (UINT64_C(1) << bits) - 1};
        shift += bits;
    }
    product->words = word + 1;
}

static uint32_t get_field(const struct state_field *field, const uint64_t *state)
{
    return state[field->word] >> field->shift & field->mask;
}

static void set_field(const struct state_field *field, uint64_t *state, uint32_t value)
{
    state[field->word] &= ~(field->mask << field->shift);
    state[field->word] |= (uint64_t)value << field->shift;
}

uint32_t product_part_state(const struct product *product, uint32_t state, uint32_t part)
{
    return get_field(&product->fields[part], numbering_key(product->states, state, NULL));
}

uint32_t product_observer_state(const struct product *product, uint32_t state)
{
    return product_part_state(product, state, product->part_count);
}

static bool going(const struct exploration *exploration)
{
    return exploration->product->outcome == PRODUCT_COMPLETE;
}

/* Records the step from the current state to `target`. */
static void add_step(struct exploration *exploration, event_id event)
{
    struct product *product = exploration->product;
    const struct product_options *options = exploration->options;
    uint32_t watched = 0;
    if (options->observer != NULL && event != EVENT_TAU) {
        const struct state_field *field = &product->fields[product->part_count];
        watched =
            options->observer->step(options->observer->context, get_field(field, exploration->source), event);
        set_field(field, exploration->target, watched);
    }
    uint32_t target = numbering_add(product->states, exploration->target, product->words * sizeof(uint64_t));
    lts_builder_add(&exploration->builder, exploration->current, event, target);
    if (watched == OBSERVER_FAILED || target == NUMBERING_NONE || exploration->builder.failed) {
        product->outcome = PRODUCT_FAILED;
    } else if (watched == OBSERVER_BROKEN ||
               (options->forbidden != NULL && event_set_has(options->forbidden, event))) {
        product->outcome = PRODUCT_STOPPED;
        exploration->stop = (struct lts_edge){event, target};
    } else if (target >= options->state_limit ||
               exploration->builder.count / EDGES_PER_STATE > options->state_limit) {
        product->outcome = PRODUCT_TOO_LARGE;
    }
}

/* Adds a step for every way in which all of `holders`, who offer `event`, can do it. */
static void add_joint_steps(struct exploration *exploration, event_id event, struct holders holders)
{
    const struct product *product = exploration->product;
    for (uint32_t i = 0; i < holders.count; i++) {
        exploration->choices[i] = edges_with(exploration->ample->edges[holders.items[i]], event);
        exploration->picks[i] = 0;
    }
    memcpy(exploration->target, exploration->source, product->words * sizeof(uint64_t));
    for (bool more = true; more && going(exploration);) {
        for (uint32_t i = 0; i < holders.count; i++)
            set_field(&product->fields[holders.items[i]], exploration->target,
                      exploration->choices[i].items[exploration->picks[i]].target);
        add_step(exploration, event);
        more = false;
        for (uint32_t i = 0; !more && i < holders.count; i++) {
            more = ++exploration->picks[i] < exploration->choices[i].count;
            if (!more)
                exploration->picks[i] = 0;
        }
    }
}

/* The steps other than tock whose first holder is among `parts`. */
static void add_steps_of(struct exploration *exploration, const uint32_t *parts, uint32_t count)
{
    const struct ample *ample = exploration->ample;
    for (const uint32_t *part = parts; part < parts + count; part++) {
        struct edges edges = ample->edges[*part];
        for (uint32_t k = 0; k < edges.count; k++) {
            event_id event = edges.items[k].event;
            if (event == EVENT_TOCK || (k > 0 && edges.items[k - 1].event == event))
                continue;
            struct holders holders = sharing_holders(&ample->sharing, event);
            if (event == EVENT_TAU || event == EVENT_OTHER)
                add_joint_steps(exploration, event, (struct holders){part, 1});
            else if (ample_enable(ample, event) && holders.items[0] == *part)
                add_joint_steps(exploration, event, holders);
        }
    }
}

static void expand(struct exploration *exploration)
{
    struct product *product = exploration->product;
    struct ample *ample = exploration->ample;
    memcpy(exploration->source, numbering_key(product->states, exploration->current, NULL),
           product->words * sizeof(uint64_t));
    for (uint32_t i = 0; i < product->part_count; i++)
        exploration->part_states[i] = get_field(&product->fields[i], exploration->source);
    if (!ample_load(ample, exploration->part_states) ||
        !budget_reserve(product->budget, &exploration->exhausted, exploration->current + 1, sizeof(bool)) ||
        (exploration->current % STATES_BETWEEN_LOOKS == 0 && !budget_is_open(product->budget))) {
        product->outcome = PRODUCT_FAILED;
        return;
    }
    exploration->exhausted[exploration->current] = false;
    if (ample_choose(ample, exploration->options->orders)) {
        uint32_t before = numbering_count(product->states);
        add_steps_of(exploration, ample->chosen, ample->chosen_count);
        if (!exploration->cautious || numbering_count(product->states) > before)
            return;
    }
    exploration->exhausted[exploration->current] = true;
    add_steps_of(exploration, exploration->everyone, product->part_count);
    if (ample->urgent_count == 0)
        add_joint_steps(exploration, EVENT_TOCK,
                        (struct holders){exploration->everyone, product->part_count});
}

static void search(struct exploration *exploration)
{
    struct product *product = exploration->product;
    size_t bytes = product->words * sizeof(uint64_t);
    g_clear_pointer(&product->states, numbering_free);
    g_clear_pointer(&product->lts, lts_free);
    product->states = numbering_new(bytes, product->budget);
    exploration->builder = (struct lts_builder){.budget = product->budget};
    memset(exploration->target, 0, bytes);
    for (uint32_t i = 0; exploration->options->start != NULL && i < product->part_count; i++)
        set_field(&product->fields[i], exploration->target, exploration->options->start[i]);
    if (exploration->options->observer != NULL)
        set_field(&product->fields[product->part_count], exploration->target,
                  exploration->options->observer->start);
    product->outcome = numbering_add(product->states, exploration->target, bytes) == NUMBERING_NONE
                           ? PRODUCT_FAILED
                           : PRODUCT_COMPLETE;
    for (uint32_t next = 0; going(exploration) && next < numbering_count(product->states); next++) {
        exploration->current = next;
        expand(exploration);
    }
    exploration->builder.failed |= product->outcome == PRODUCT_FAILED;
    product->lts = lts_builder_finish(&exploration->builder, MAX(1, numbering_count(product->states)));
    if (product->lts == NULL)
        product->outcome = PRODUCT_FAILED;
}

static bool ignores_nothing(struct exploration *exploration)
{
    const struct product *product = exploration->product;
    if (memchr(exploration->exhausted, false, product->lts->state_count) == NULL)
        return true;
    struct lts *reverse = lts_reverse(product->lts, product->budget);
    bool spread =
        reverse != NULL && paths_spread_back(reverse, NULL, exploration->exhausted, product->budget);
    lts_free(reverse);
    return spread && memchr(exploration->exhausted, false, product->lts->state_count) == NULL;
}

static void find_stop_path(const struct exploration *exploration)
{
    struct product *product = exploration->product;
    bool *last = budget_allocate(product->budget, product->lts->state_count, sizeof *last);
    if (last != NULL) {
        last[exploration->current] = true;
        product->stop_path = paths_earliest(product->lts, last, product->budget);
    }
    budget_release(last);
    if (product->stop_path != NULL)
        g_array_append_val(product->stop_path, exploration->stop);
    else
        product->outcome = PRODUCT_FAILED;
}

struct product *product_explore(struct part *const *parts, uint32_t count,
                                const struct product_options *options, struct budget *budget)
{
    struct product *product = g_new0(struct product, 1);
    product->parts = g_memdup2(parts, count * sizeof *parts);
    product->part_count = count;
    product->budget = budget_share(budget, 0, 0);
    lay_out(product, options->observer != NULL);

    g_autofree uint64_t *words = g_new(uint64_t, 2 * product->words);
    g_autofree uint32_t *numbers = g_new(uint32_t, 3 * count + 1);
    g_autofree struct edges *choices = g_new(struct edges, count + 1);
    struct exploration exploration = {.product = product,
                                      .options = options,
                                      .ample = ample_new(product->parts, count, options->observed),
                                      .source = words,
                                      .target = words + product->words,
                                      .everyone = numbers,
                                      .part_states = numbers + count,
                                      .picks = numbers + 2 * count,
                                      .choices = choices};
    for (uint32_t i = 0; i < count; i++)
        exploration.everyone[i] = i;
    search(&exploration);
    if (product->outcome == PRODUCT_COMPLETE && !ignores_nothing(&exploration)) {
        exploration.cautious = true;
        search(&exploration);
    }
    if (product->outcome == PRODUCT_STOPPED)
        find_stop_path(&exploration);
    budget_release(exploration.exhausted);
    ample_free(exploration.ample);
    return product;
}

void product_free(struct product *product)
{
    if (product == NULL)
        return;
    for (guint i = 0; product->own_parts != NULL && i < product->own_parts->len; i++) {
        struct part *part = product->own_parts->pdata[i];
        struct product *origin = part->product;
        part_free(part);
        product_free(origin);
    }
    g_clear_pointer(&product->own_parts, g_ptr_array_unref);
    g_clear_pointer(&product->stop_path, g_array_unref);
    g_clear_pointer(&product->states, numbering_free);
    lts_free(product->lts);
    budget_free(product->budget);
    g_free(product->fields);
    g_free(product->parts);
    g_free(product);
}

struct part *product_minimise(struct product *product, const struct concealment *concealment)
{
    struct part *part = part_minimise(product->lts, concealment, product->budget);
    if (part != NULL)
        part->product = product;
    return part;
}
