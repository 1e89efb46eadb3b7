#include "tests/cctl2cspt/sample.h"

static unsigned below(struct sample *sample, unsigned count)
{
    return g_rand_int_range(sample->random, 0, (gint32)count);
}

const char *sample_event_name(event_id event)
{
    static const char *const names[] = {"tau", "tick", "timeout", "tock", "other", "a", "b", "c", "d"};
    return names[event];
}

static char *set_text(const struct event_set *set)
{
    GString *text = g_string_new(set->count > 1 ? "{" : "");
    for (size_t i = 0; i < set->count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : ", ", sample_event_name(set->items[i]));
    return g_string_free(g_string_append(text, set->count > 1 ? "}" : ""), false);
}

static struct event_set *some_events(struct sample *sample, bool with_tock)
{
    event_id events[2];
    for (size_t i = 0; i < 2; i++)
        events[i] =
            with_tock && below(sample, 4) == 0 ? EVENT_TOCK : SAMPLE_A + below(sample, SAMPLE_EVENTS - 1);
    return event_set_new(events, below(sample, 4) == 0 ? 2 : 1);
}

static struct lts *random_lts(struct sample *sample, struct sample_shape shape)
{
    static const event_id events[] = {EVENT_TAU, EVENT_TOCK,   EVENT_TOCK,   EVENT_TOCK,
                                      SAMPLE_A,  SAMPLE_A + 1, SAMPLE_A + 2, SAMPLE_A + 3};
    struct lts_builder builder = {.budget = sample->budget};
    uint32_t count = 1 + below(sample, shape.most_states), reach = 2 + below(sample, count);
    for (uint32_t state = 0; state < count; state++) {
        /* A ring through all states with one tock on it lets time pass from everywhere. */
        bool ringed = shape.timelock_free || below(sample, 8) != 0;
        event_id event = shape.timelock_free && state == count - 1
                             ? EVENT_TOCK
                             : events[below(sample, G_N_ELEMENTS(events))];
        if (ringed)
            lts_builder_add(&builder, state, event, state + 1 < count ? state + 1 : below(sample, count));
        for (unsigned more = below(sample, 5) / 2; more > 0; more--)
            lts_builder_add(&builder, state, events[below(sample, G_N_ELEMENTS(events))],
                            (state + count - 1 + below(sample, reach + 1)) % count);
        if (!shape.timelock_free && below(sample, 6 * count) == 0)
            lts_builder_add(&builder, state, EVENT_TICK, count);
    }
    return lts_builder_finish(&builder, count + 1);
}

struct sample sample_new(uint32_t seed, struct sample_shape shape)
{
    struct sample sample = {
        .random = g_rand_new_with_seed(seed), .budget = budget_new(0, 0), .pool = formula_pool_new(0)};
    for (size_t i = 0; i < SAMPLE_FLUENTS; i++) {
        g_autofree struct event_set *from = some_events(&sample, false), *to = some_events(&sample, false);
        sample.fluents[i] = formula_new(sample.pool, (struct formula){.kind = FORMULA_FLUENT,
                                                                      .events = from,
                                                                      .until = to,
                                                                      .initially = below(&sample, 3) == 0,
                                                                      .name = i == 0 ? "p" : "q"});
    }
    sample.lts = random_lts(&sample, shape);
    return sample;
}

void sample_clear(struct sample *sample)
{
    lts_free(sample->lts);
    formula_pool_free(sample->pool);
    budget_free(sample->budget);
    g_rand_free(sample->random);
}

char *sample_props_text(const struct sample *sample)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < SAMPLE_FLUENTS; i++) {
        const struct formula *fluent = sample->fluents[i];
        g_autofree char *from = set_text(fluent->events), *to = set_text(fluent->until);
        g_string_append_printf(text, "prop %s = from %s to %s%s\n", fluent->name, from, to,
                               fluent->initially ? " initially true" : "");
    }
    return g_string_free(text, false);
}

static const struct formula *with_events(struct sample *sample, struct formula parts)
{
    g_autofree struct event_set *events = some_events(sample, parts.kind == FORMULA_AFTER);
    g_autofree char *name = set_text(events);
    parts.events = events;
    parts.name = name;
    return formula_new(sample->pool, parts);
}

const struct formula *sample_condition(struct sample *sample)
{
    unsigned choice = below(sample, 24);
    if (choice < 7)
        return with_events(sample, (struct formula){.kind = FORMULA_EVENTS});
    if (choice < 13)
        return sample->fluents[choice % SAMPLE_FLUENTS];
    if (choice < 19)
        return formula_connect(sample->pool, FORMULA_NOT, NULL, sample_condition(sample));
    if (choice < 20)
        return formula_connect(sample->pool, FORMULA_TRUE + below(sample, 2), NULL, NULL);
    const struct formula *left = sample_condition(sample);
    return formula_connect(sample->pool, FORMULA_AND + choice % 4, left, sample_condition(sample));
}

static struct formula temporal_parts(struct sample *sample, bool all)
{
    struct formula parts = {.kind = FORMULA_EVENTUALLY + below(sample, 8), .all = all};
    if (parts.kind >= FORMULA_NEXT) {
        parts.high = below(sample, 4);
        return parts;
    }
    parts.low = below(sample, 2) == 0 ? 0 : below(sample, SAMPLE_LARGEST_BOUND - 1);
    parts.high = below(sample, 3) == 0 ? FORMULA_UNBOUNDED : parts.low + below(sample, 3);
    return parts;
}

static bool has_left(enum formula_kind kind)
{
    return kind != FORMULA_EVENTUALLY && kind != FORMULA_ALWAYS && kind != FORMULA_NEXT;
}

/* Bit i of `usable` says that variable i may stand here, and bit i of `negated` that it may under one
 * negation. */
struct scope {
    unsigned count, usable, negated;
};

static struct scope negate(struct scope scope)
{
    return (struct scope){scope.count, scope.negated, scope.usable};
}

static const struct formula *any_formula(struct sample *sample, unsigned depth, struct scope scope)
{
    static const char *const names[] = {"Z", "Y", "V"};
    unsigned variable = below(sample, MAX(scope.count, 1)), choice = below(sample, scope.count > 0 ? 26 : 17);
    if ((depth == 0 || choice == 0) && (scope.usable >> variable & 1) && below(sample, 4) != 0)
        return formula_new(
            sample->pool,
            (struct formula){.kind = FORMULA_VARIABLE, .variable = variable, .name = names[variable]});
    if (depth == 0 || choice == 0)
        return sample_condition(sample);
    struct formula parts = {.kind = FORMULA_AFTER, .all = below(sample, 2)};
    if (choice < 3 && scope.count < G_N_ELEMENTS(names)) {
        parts = (struct formula){
            .kind = FORMULA_LEAST + below(sample, 2), .variable = scope.count, .name = names[scope.count]};
        scope.usable |= 1U << scope.count++;
        depth += depth < 3 && scope.count == 1;
    } else if (choice >= 5 && choice < 12) {
        parts = temporal_parts(sample, parts.all);
    } else if (choice >= 12 && choice < 21) {
        parts = (struct formula){.kind = choice < 17 ? FORMULA_NOT + choice - 12 : FORMULA_AND + choice % 2};
    }
    if (parts.kind == FORMULA_IFF)
        scope.usable = scope.negated = 0;
    bool left_negated = parts.kind == FORMULA_IMPLIES || parts.kind == FORMULA_CONDITIONAL;
    if (parts.kind != FORMULA_NOT && parts.kind < FORMULA_AFTER && has_left(parts.kind))
        parts.left = any_formula(sample, below(sample, depth), left_negated ? negate(scope) : scope);
    parts.right = any_formula(sample, depth - 1, parts.kind == FORMULA_NOT ? negate(scope) : scope);
    return parts.kind == FORMULA_AFTER ? with_events(sample, parts) : formula_new(sample->pool, parts);
}

const struct formula *sample_formula(struct sample *sample, unsigned depth)
{
    return any_formula(sample, depth, (struct scope){0});
}

/* `all` is false under an odd number of negations. */
static const struct formula *safety_formula(struct sample *sample, unsigned depth, bool all)
{
    unsigned choice = below(sample, 16);
    if (depth == 0)
        return sample_condition(sample);
    if (choice == 0)
        return formula_connect(sample->pool, FORMULA_NOT, NULL, safety_formula(sample, depth, !all));
    struct formula parts = {.kind = FORMULA_AFTER, .all = all};
    if (choice < 6)
        parts = (struct formula){.kind = FORMULA_AND + choice % 3};
    else if (choice < 14)
        parts = temporal_parts(sample, all);
    bool left_negated = parts.kind == FORMULA_IMPLIES || parts.kind == FORMULA_CONDITIONAL;
    if (parts.kind != FORMULA_AFTER && has_left(parts.kind))
        parts.left = safety_formula(sample, below(sample, 3) == 0 ? depth - 1 : 0, all != left_negated);
    parts.right = safety_formula(sample, depth - 1, all);
    return parts.kind == FORMULA_AFTER ? with_events(sample, parts) : formula_new(sample->pool, parts);
}

const struct formula *sample_safety_formula(struct sample *sample, unsigned depth)
{
    const struct formula *formula = safety_formula(sample, 1 + below(sample, depth), true);
    if (below(sample, 2) == 0)
        formula = formula_connect(sample->pool, FORMULA_IMPLIES, sample_condition(sample), formula);
    return below(sample, 3) == 0 ? formula
                                 : formula_new(sample->pool, (struct formula){.kind = FORMULA_ALWAYS,
                                                                              .all = true,
                                                                              .high = FORMULA_UNBOUNDED,
                                                                              .right = formula});
}
