/* Which arithmetic may overflow where nothing reads its result. Following every such value would make a
 * system infinite as soon as it counts its messages for a log, so the values are first estimated, ignoring
 * all tests: every assignment is made ROUNDS times, which is enough for `n *= 2` to overflow, and what still
 * grows is carried on at that rate for LONGEST_RUN rounds. A check that may fail on these values is kept, and
 * decided exactly by the later passes. What is left is a counter such as `n++`, which is assumed not to run
 * that long. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"

enum { ROUNDS = 64, LONGEST_RUN = 65536 };

struct estimate {
    struct values values; /* an unknown value adds nothing */
    struct values before; /* the last round */
    bool grows;
};

static struct values evaluate(const struct estimate *estimates, const struct term *term)
{
    if (term->kind == TERM_UNKNOWN || term->sort > SORT_INTEGER)
        return (struct values){0};
    if (term->sort == SORT_INTEGER && term->variable != NULL)
        return estimates[term->variable->index].values;
    struct values left = {0};
    for (unsigned i = 0; i < term->table_length; i++)
        values_add(&left, term->table[i]);
    if (term->kind == TERM_INSTANCE || (term->kind == TERM_CONVERSION && term->left->sort == SORT_REAL))
        return left;
    if (term->kind == TERM_TEXT)
        return values_between(0, INT8_MAX);
    if (term->sort == SORT_BOOLEAN || (term->kind != TERM_BINARY && term->kind != TERM_CONDITIONAL))
        return term_limits(term);
    left = evaluate(estimates, term->left);
    struct values right = evaluate(estimates, term->right);
    if (term->kind == TERM_BINARY)
        return values_apply(term->operation, &left, &right);
    values_join(&left, &right);
    return left;
}

static bool give(struct estimate *estimates, const struct variable *variable, struct values values)
{
    values = values_clip(&values, variable->minimum, variable->maximum);
    return variable->sort == SORT_INTEGER && values_join(&estimates[variable->index].values, &values);
}

static bool pass_event(struct estimate *estimates, const struct event *event)
{
    bool has_grown = false;
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++) {
        const struct variable *field = event->channel->fields->pdata[i];
        has_grown |= give(estimates, field,
                          field->is_ranged ? values_between(field->minimum, field->maximum) : field->values);
        if (event->given[i] != NULL)
            has_grown |= give(estimates, field, evaluate(estimates, event->given[i]));
        if (event->bound[i] != NULL)
            has_grown |= give(estimates, event->bound[i], estimates[field->index].values);
    }
    return has_grown;
}

static bool pass_node(struct estimate *estimates, const struct node *node)
{
    bool has_grown = pass_event(estimates, node->event);
    for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++)
        has_grown |= pass_event(estimates, ((const struct arm *)node->arms->pdata[i])->event);
    if (node->kind == NODE_ASSIGN) {
        const struct variable *variable = node->variable;
        has_grown |= give(estimates, variable,
                          variable->is_ranged && node->term->has_unknown
                              ? values_between(variable->minimum, variable->maximum)
                              : evaluate(estimates, node->term));
    } else if (node->kind == NODE_EMIT && node->event->channel->role == ROLE_RANDOM) {
        struct values count = evaluate(estimates, node->term);
        has_grown |=
            give(estimates, node->event->channel->fields->pdata[0], values_between(0, values_high(&count)));
    }
    return has_grown;
}

static bool pass_round(struct estimate *estimates, const struct translation *translation)
{
    bool has_grown = false;
    for (unsigned i = 0; i < translation->variables->len; i++)
        estimates[i].before = estimates[i].values;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours) {
        UML_EACH (const struct node, node, behaviour->nodes)
            has_grown |= pass_node(estimates, node);
        UML_EACH (const struct channel, channel, behaviour->channels)
            UML_EACH (const struct channel, target, channel->targets)
                UML_EACH (const struct variable, field, target->fields) {
                    const struct variable *source = channel_source_field(channel, target, field->position);
                    has_grown |= source != NULL && give(estimates, field, estimates[source->index].values);
                }
    }
    return has_grown;
}

static int64_t carry_on(int64_t last, int64_t before)
{
    const int64_t steepest = LARGEST_VALUE / LONGEST_RUN;
    return last + CLAMP(last - before, -steepest, steepest) * LONGEST_RUN;
}

static void extrapolate(struct estimate *estimate, const struct variable *variable)
{
    if (values_is_empty(&estimate->before))
        return;
    int64_t low = carry_on(values_low(&estimate->values), values_low(&estimate->before));
    int64_t high = carry_on(values_high(&estimate->values), values_high(&estimate->before));
    estimate->grows = low != values_low(&estimate->values) || high != values_high(&estimate->values);
    if (estimate->grows)
        estimate->values = values_between(MAX(low, variable->minimum), MIN(high, variable->maximum));
}

/* The term of a check is made of comparisons that must all hold. */
static bool may_fail(const struct estimate *estimates, const struct term *term)
{
    if (term->operation == ACTION_AND)
        return may_fail(estimates, term->left) || may_fail(estimates, term->right);
    if (!term_is_comparison(term))
        return !term->has_unknown && !term_is(term, true);
    struct values left = evaluate(estimates, term->left), right = evaluate(estimates, term->right);
    left = values_filter(&left, term_opposite(term->operation), &right);
    return !values_is_empty(&left);
}

/* A variable in the term that outlasts a step and keeps growing, or NULL. */
static const struct variable *counter_in(const struct estimate *estimates, const struct term *term)
{
    if (term == NULL)
        return NULL;
    if (term->variable != NULL)
        return !term->variable->is_local && estimates[term->variable->index].grows ? term->variable : NULL;
    const struct variable *counter = counter_in(estimates, term->left);
    return counter != NULL ? counter : counter_in(estimates, term->right);
}

void keep_overflows(struct translation *translation)
{
    g_autofree struct estimate *estimates = g_new0(struct estimate, translation->variables->len + 1);
    for (unsigned round = 0;
         round < ROUNDS && translation_goes_on(translation) && pass_round(estimates, translation);)
        round++;
    UML_EACH (const struct variable, variable, translation->variables)
        extrapolate(&estimates[variable->index], variable);
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        UML_EACH (struct node, node, behaviour->nodes) {
            if (node->kind != NODE_CHECK || !node->is_overflow)
                continue;
            node->is_kept = may_fail(estimates, node->term);
            const struct variable *counter = node->is_kept ? NULL : counter_in(estimates, node->term);
            if (counter != NULL && !counter->is_volatile)
                node->text =
                    pool_format(translation->pool,
                                "the counter '%.*s' influences nothing, and is assumed never to overflow",
                                (int)strcspn(counter->name, "["), counter->name);
        }
}
