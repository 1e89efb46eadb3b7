#include "fcva/verify/grid.h"

#include "cctl2cspt/decide.h"
#include "cctl2cspt/monitor.h"
#include "fcva/verify/doubt.h"

/* Shorter ticks multiply the states, and nobody has asked for them: they get only so much memory. */
enum { FINER_BYTES = 256 << 20, MOST_PARTS = 1000 };

/* A checking on one length of tick. */
struct attempt {
    struct checking *checking;
    struct model *model;
    struct doubt *doubts;
};

static size_t doubt_count(const struct attempt *attempt)
{
    const struct verification *verification = attempt->checking->verification;
    return verification->result_count + verification->side_conditions->len;
}

/* `index` is that of a doubt. */
static struct side_condition *condition_at(const struct attempt *attempt, size_t index)
{
    const struct verification *verification = attempt->checking->verification;
    return &g_array_index(verification->side_conditions, struct side_condition,
                          index - verification->result_count);
}

static struct result *result_at(const struct attempt *attempt, size_t index)
{
    const struct verification *verification = attempt->checking->verification;
    return index < verification->result_count ? &verification->results[index] : NULL;
}

static enum verdict verdict_at(const struct attempt *attempt, size_t index)
{
    const struct result *result = result_at(attempt, index);
    return result != NULL ? given_verdict(result) : condition_at(attempt, index)->holds;
}

static bool is_settled(const struct attempt *attempt, size_t index)
{
    return attempt->doubts[index].kind == DOUBT_NONE && verdict_at(attempt, index) != VERDICT_UNKNOWN;
}

static int64_t tick_of(const struct attempt *attempt)
{
    return import_timing(attempt->model->import)->tick;
}

/* The longest part of the tick that each doubt finds short enough, or 0 if none asks for one. */
static int64_t finer_tick(const struct attempt *attempt)
{
    int64_t tick = tick_of(attempt), wanted = tick;
    for (size_t i = 0; i < doubt_count(attempt); i++)
        if (attempt->doubts[i].tick != 0)
            wanted = MIN(wanted, attempt->doubts[i].tick);
    for (int64_t parts = 2; wanted < tick && parts <= MOST_PARTS; parts++)
        if (tick % parts == 0 && tick / parts <= wanted)
            return tick / parts;
    return 0;
}

/* Whether some doubt is of a kind that zones can decide, to which nanoseconds cost no more than seconds. */
static bool suits_zones(const struct attempt *attempt)
{
    for (size_t i = 0; i < doubt_count(attempt); i++) {
        const struct claim *claim = result_at(attempt, i) != NULL ? result_at(attempt, i)->claim : NULL;
        if ((attempt->doubts[i].kind == DOUBT_TICKS || attempt->doubts[i].kind == DOUBT_ASSUMPTION) &&
            (claim == NULL ||
             (claim->formula == NULL ? claim->role != CLAIM_QUERY
                                     : formula_fragment(claim->formula, NULL) != FRAGMENT_NONE)))
            return true;
    }
    return false;
}

static bool agree(const struct attempt *one, size_t index, const struct attempt *other, size_t place)
{
    const struct result *result = result_at(one, index), *same = result_at(other, place);
    if (verdict_at(one, index) != verdict_at(other, place))
        return false;
    return result == NULL || !result->has_delay ||
           (result->delay == same->delay && result->delay == DELAY_INFINITE) ||
           result->delay * tick_of(one) == same->delay * tick_of(other);
}

/* Removes the doubts that the other attempt has settled in the same way. Tells whether it has settled one in
 * another way. */
static bool confirm(const struct attempt *attempt, const struct attempt *other)
{
    bool is_refuted = false;
    g_autofree char *tick = model_time_text(other->model, 1);
    for (size_t i = 0; i < doubt_count(attempt); i++) {
        size_t place = doubt_counterpart(attempt->checking->verification, i, other->checking->verification);
        if (attempt->doubts[i].kind == DOUBT_NONE || place == SIZE_MAX || !is_settled(other, place))
            continue;
        if (!agree(attempt, i, other, place)) {
            is_refuted = true;
            continue;
        }
        attempt->doubts[i] = other->doubts[place];
        if (result_at(attempt, i) != NULL)
            result_add_note(result_at(attempt, i),
                            "It was also checked on ticks of %s, which decide it for every nanosecond.",
                            tick);
    }
    return is_refuted;
}

static void exchange(struct attempt *attempt, struct attempt *other)
{
    struct checking checking = *attempt->checking;
    struct doubt *doubts = attempt->doubts;
    *attempt->checking = *other->checking;
    attempt->doubts = other->doubts;
    *other->checking = checking;
    other->doubts = doubts;
    model_swap(attempt->model, other->model);
    attempt->checking->system.context = attempt->model;
    other->checking->system.context = other->model;
}

static void try_tick(struct attempt *attempt, int64_t tick, const struct verify_options *options,
                     GString *generated)
{
    struct diagnostics *repeated = diagnostics_new();
    struct import_options importing = attempt->model->options;
    importing.grid = tick;
    struct checking checking;
    struct attempt finer = {&checking, model_with_options(attempt->model, &importing, repeated), NULL};
    struct verify_options limited = *options;
    limited.gives_up = NULL;
    limited.search.budget = budget_share(options->search.budget, FINER_BYTES, 0);
    g_autoptr(GString) finer_text = generated != NULL ? g_string_new(NULL) : NULL;
    if (finer.model != NULL && checking_run(&checking, finer.model, &limited, finer_text, repeated)) {
        finer.doubts = doubts_find(&checking, import_timing(finer.model->import), &limited);
        if (confirm(attempt, &finer)) {
            exchange(attempt, &finer);
            confirm(attempt, &finer);
            if (generated != NULL)
                g_string_assign(generated, finer_text->str);
        }
    }
    if (finer.model != NULL)
        checking_clear(&checking);
    g_free(finer.doubts);
    model_free(finer.model);
    budget_free(limited.search.budget);
    diagnostics_free(repeated);
}

static char *reason_for(const struct attempt *attempt, size_t index)
{
    const struct doubt *doubt = &attempt->doubts[index];
    const struct result *result = result_at(attempt, index);
    if (doubt->kind == DOUBT_LATENCY)
        return g_strdup(
            "the model has no timer, so nothing says how long a message takes; give --latency, such as "
            "--latency 0..1ms");
    if (doubt->kind == DOUBT_CONDITION)
        return g_strdup("a side condition is not established between ticks");
    g_autofree char *tick = model_time_text(attempt->model, 1),
                    *delay = result != NULL && result->has_delay && result->delay != DELAY_INFINITE
                                 ? model_time_text(attempt->model, (int64_t)result->delay)
                                 : NULL,
                    *cause = doubt->assumption == NULL
                                 ? g_strdup("its formula can tell what happens between them")
                                 : g_strdup_printf("the assumption %s means something else between them",
                                                   doubt->assumption->name);
    return g_strdup_printf("on ticks of %s the answer is '%s', but %s; give --tick if nothing happens there",
                           tick,
                           delay != NULL                         ? delay
                           : result != NULL && result->has_delay ? "inf"
                                                                 : verdict_name(verdict_at(attempt, index)),
                           cause);
}

static void withdraw_condition(struct side_condition *condition, char *detail)
{
    g_free(condition->detail);
    g_clear_pointer(&condition->proof.obligations, g_ptr_array_unref);
    *condition = (struct side_condition){.name = condition->name, .holds = VERDICT_UNKNOWN, .detail = detail};
}

static void withdraw_result(struct result *result, char *reason)
{
    g_clear_pointer(&result->proof.obligations, g_ptr_array_unref);
    g_clear_pointer(&result->notes, g_ptr_array_unref);
    result->proof = (struct proof){.rule = RULE_NONE};
    result->verdict = VERDICT_UNKNOWN;
    result->reason = reason;
    result->run = NULL;
    result->has_delay = false;
    result->before_fault = false;
    result->vacuity = VACUITY_NOT_ASKED;
}

static void withdraw_doubted(const struct attempt *attempt)
{
    const char *assumption = NULL;
    for (size_t i = 0; i < doubt_count(attempt); i++) {
        struct result *result = result_at(attempt, i);
        struct side_condition *condition = result == NULL ? condition_at(attempt, i) : NULL;
        if (attempt->doubts[i].kind != DOUBT_NONE && result != NULL && result->is_alone) {
            result_withdraw_local(result, reason_for(attempt, i));
        } else if (attempt->doubts[i].kind != DOUBT_NONE && result != NULL) {
            withdraw_result(result, reason_for(attempt, i));
            assumption = result->claim->role == CLAIM_ASSUME ? result->claim->name : assumption;
        } else if (attempt->doubts[i].kind != DOUBT_NONE) {
            withdraw_condition(condition, reason_for(attempt, i));
        } else if (condition != NULL && assumption != NULL && condition->holds == VERDICT_PASS &&
                   g_str_equal(condition->name, "assumptions-discharged")) {
            withdraw_condition(condition, g_strdup_printf("Not established in the system: %s.", assumption));
        }
    }
}

void grid_settle(struct checking *checking, struct model *model, const struct verify_options *options,
                 GString *generated)
{
    if (model->import == NULL || import_timing(model->import)->is_tick_given)
        return;
    /* Only the first verification may be given up. */
    struct verify_options further = *options;
    further.gives_up = NULL;
    struct attempt attempt = {checking, model, doubts_find(checking, import_timing(model->import), &further)};
    int64_t tick = finer_tick(&attempt);
    if (tick != 0)
        try_tick(&attempt, tick, &further, generated);
    if (suits_zones(&attempt))
        try_tick(&attempt, 1, &further, generated);
    withdraw_doubted(&attempt);
    g_free(attempt.doubts);
}
