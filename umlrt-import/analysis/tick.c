/* The length of a tock: the one that the user gives, or else the greatest common divisor of all durations.
 * That is only the grid on which the model is searched, so nothing that the model means may depend on it. */
#include "cctl2cspt/requirements.h"
#include "umlrt-import/analysis/analysis.h"

struct survey {
    struct translation *translation;
    int64_t divisor, shortest, longest;
    struct span shortest_place;
};

static int64_t gcd(int64_t left, int64_t right)
{
    return right == 0 ? ABS(left) : gcd(right, left % right);
}

static int64_t common_factor(const struct term *term)
{
    int64_t factor = 0;
    if (term->kind == TERM_CONSTANT)
        return ABS(term->value);
    if (term->kind == TERM_CONDITIONAL || term->operation == ACTION_ADD || term->operation == ACTION_SUBTRACT)
        return gcd(common_factor(term->left), common_factor(term->right));
    if (term->operation == ACTION_MULTIPLY &&
        values_compute(ACTION_MULTIPLY, common_factor(term->left), common_factor(term->right), &factor))
        return factor;
    if (term->variable == NULL || term->variable->values.is_interval)
        return 1;
    for (unsigned i = 0; i < term->variable->values.count; i++)
        factor = gcd(factor, term->variable->values.items[i]);
    return factor;
}

/* Divides the parts and not the whole, since the whole may not fit the script's integers. */
static struct term *divide(struct uml_pool *pool, struct term *term, int64_t factor)
{
    if (term->kind == TERM_CONDITIONAL)
        return term_conditional(pool, term->condition, divide(pool, term->left, factor),
                                divide(pool, term->right, factor));
    if (term->operation == ACTION_ADD || term->operation == ACTION_SUBTRACT)
        return term_operation(pool, term->operation, divide(pool, term->left, factor),
                              divide(pool, term->right, factor));
    if (term->operation != ACTION_MULTIPLY)
        return term_with(pool, term, ACTION_DIVIDE, factor);
    int64_t share = gcd(common_factor(term->right), factor);
    return term_operation(pool, ACTION_MULTIPLY, divide(pool, term->left, factor / share),
                          divide(pool, term->right, share));
}

static int64_t draw_factor(struct uml_pool *pool, struct term **term)
{
    int64_t factor = common_factor(*term);
    *term = factor == 0 ? term_integer(pool, 0) : divide(pool, *term, factor);
    return factor;
}

/* Every value of the duration is a multiple of `step`. */
static void note(struct survey *survey, int64_t step, int64_t longest, struct span span)
{
    struct translation *translation = survey->translation;
    int64_t tick = translation->settings.tick;
    survey->divisor = gcd(survey->divisor, step);
    survey->longest = MAX(survey->longest, longest);
    if (step > 0 && (survey->shortest == 0 || step < survey->shortest)) {
        survey->shortest = step;
        survey->shortest_place = span;
    }
    if (tick == 0 || step % tick == 0)
        return;
    translation->rounds = true;
    const char *text = pool_format(
        translation->pool,
        "%s %s does not fit the tick, so it is anything from the tick below to the tick above",
        step == longest ? "the duration" : "a multiple of", settings_time_text(translation, step));
    translation_abstract(translation, &(struct origin){.owner = "the model's timing"}, span, text);
}

static void note_timer(struct survey *survey, struct node *node)
{
    struct channel *channel = node->event->channel;
    struct variable *delay = channel->fields->pdata[0];
    struct values values = delay->values;
    survey->translation->has_timers = true;
    if (values_is_empty(&values))
        node->event->given[0] = term_integer(survey->translation->pool, 0);
    channel->scale = draw_factor(survey->translation->pool, &node->event->given[0]);
    int64_t step = values.is_interval ? channel->scale : 0, scale = MAX(channel->scale, 1);
    for (unsigned i = 0; !values.is_interval && i < values.count; i++)
        step = gcd(step, values.items[i]);
    note(survey, step, values_high(&values), node->span);
    if (values.is_interval)
        delay->values = values_between(values_low(&values) / scale, values_high(&values) / scale);
    for (unsigned i = 0; !values.is_interval && i < values.count; i++)
        delay->values.items[i] /= scale;
    delay->is_relevant = node->event->given[0]->kind != TERM_CONSTANT;
}

static void note_node(struct survey *survey, struct node *node)
{
    struct uml_pool *pool = survey->translation->pool;
    if (node->kind == NODE_EMIT && node->event->channel->role == ROLE_SET)
        note_timer(survey, node);
    if (node->kind == NODE_DELAY) {
        node->scale = draw_factor(pool, &node->term);
        note(survey, node->scale, node->longest, node->span);
        note(survey, node->spread + (node->spread > 0 ? node->longest : 0), node->longest + node->spread,
             node->span);
    }
    for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++) {
        struct arm *arm = node->arms->pdata[i];
        if (arm->duration == NULL)
            continue;
        survey->translation->has_timers = true;
        arm->duration = term_with(pool, arm->duration, ACTION_ADD, arm->offset);
        arm->scale = draw_factor(pool, &arm->duration);
        note(survey, arm->scale, arm->duration->kind == TERM_CONSTANT ? arm->scale : node->longest,
             arm->target->span);
        note(survey, arm->offset, arm->offset, arm->target->span);
    }
}

static void note_interval(struct survey *survey, struct interval interval, struct span span)
{
    note(survey, interval.low, interval.low, span);
    note(survey, interval.high, interval.high, span);
}

struct term *duration_tocks(struct translation *translation, struct term *count, int64_t scale, bool upwards)
{
    int64_t common = gcd(scale, translation->tick), below = translation->tick / common;
    struct term *above = term_with(translation->pool, count, ACTION_MULTIPLY, scale / common);
    return term_with(translation->pool,
                     term_with(translation->pool, above, ACTION_ADD, upwards ? below - 1 : 0), ACTION_DIVIDE,
                     below);
}

/* What comes from the environment is taken directly. */
static bool can_be_kept_waiting(const struct actor *actor)
{
    UML_EACH (const struct link, link, actor->inward)
        if (link->kind != LINK_OUTSIDE)
            return true;
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_SET)
            return true;
    return false;
}

bool actor_has_queued_messages(const struct actor *actor)
{
    UML_EACH (const struct link, link, actor->inward)
        if (link->kind == LINK_QUEUED || link->kind == LINK_INITIAL)
            return true;
    return false;
}

static void set_latency(struct translation *translation, struct actor *actor)
{
    const struct interval *given = translation->settings.has_latency ? &translation->settings.latency : NULL;
    UML_EACH (struct directive, directive, translation->directives)
        if (directive->kind == DIRECTIVE_LATENCY && directive_covers(directive, actor->instance)) {
            given = &directive->interval;
            directive->is_applied |= can_be_kept_waiting(actor);
        }
    int64_t tick = translation->tick;
    struct interval latency = given != NULL ? *given : (struct interval){0, translation->usual_latency};
    actor->latency = (struct interval){latency.low / tick, (latency.high + tick - 1) / tick};
    translation->timing.lacks_latency |=
        given == NULL && latency.high > 0 && actor_has_queued_messages(actor);
    if (given != NULL && given->high > 0 && translation->settings.queue == 0)
        translation_say(translation, SEVERITY_WARNING, NO_SPAN,
                        "with --queue 0 a message is taken as it is sent, so a latency delays only timeouts");
    const struct actor *first = translation->actors->pdata[0];
    if (translation->settings.single_scheduler &&
        (actor->latency.low != first->latency.low || actor->latency.high != first->latency.high))
        translation_say(
            translation, SEVERITY_ERROR, NO_SPAN,
            "under --scheduler single all capsules share one queue, so they cannot have different latencies");
}

static void check_units(const struct survey *survey)
{
    struct translation *translation = survey->translation;
    if (translation->has_units && translation->has_bare_times) {
        struct diagnostic *error = diagnostics_error(
            translation->diagnostics, translation->without_unit, "%s has no unit, but others have one",
            translation->without_unit.source != NULL ? "this duration" : "a duration in the options");
        if (translation->with_unit.source != NULL)
            diagnostic_note(error, translation->with_unit, "this one has");
        diagnostic_hint(
            error,
            "give every duration a unit, such as 5s or 200ms; or if the model's times have none, give none");
    } else if (!translation->has_units &&
               (survey->divisor % ONE_UNIT != 0 || translation->settings.tick > ONE_UNIT)) {
        diagnostics_error(translation->diagnostics, survey->shortest_place,
                          "the model's times have no unit, so they must be whole numbers, and the tick is 1");
    }
}

/* The greatest common divisor of the model's own durations, or 0. */
static int64_t note_model(struct survey *survey)
{
    struct translation *translation = survey->translation;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        UML_EACH (struct node, node, behaviour->nodes)
            note_node(survey, node);
    note_interval(survey, translation->settings.latency, NO_SPAN);
    UML_EACH (const struct directive, directive, translation->directives)
        if (directive->kind == DIRECTIVE_LATENCY)
            note_interval(survey, directive->interval, directive->span);
    return survey->divisor;
}

void choose_tick(struct translation *translation, const GArray *durations)
{
    const struct settings *settings = &translation->settings;
    struct survey survey = {.translation = translation};
    int64_t own = note_model(&survey), longest = survey.longest;
    for (unsigned i = 0; durations != NULL && i < durations->len; i++) {
        const struct written_duration *duration = &g_array_index(durations, struct written_duration, i);
        translation_note_time(translation, true, duration->span);
        survey.longest = MAX(survey.longest, duration->nanoseconds);
        if (settings->tick == 0)
            note(&survey, duration->nanoseconds, duration->nanoseconds, duration->span);
    }
    int64_t coarsest = settings->tick != 0                             ? settings->tick
                       : translation->has_units && survey.divisor != 0 ? survey.divisor
                                                                       : ONE_UNIT;
    translation->tick = gcd(gcd(coarsest, settings->grid), settings->step_time);
    /* Without timers messages take time, or nothing would. If the model has no duration at all, how much
     * makes no difference to a claim without bounds, and the others ask for --latency. */
    if (!translation->has_timers && translation->model->runtime != UML_RUNTIME_PLAIN)
        translation->usual_latency = settings->tick == 0 && own != 0 ? own : coarsest;
    check_units(&survey);
    translation->timing = (struct import_timing){.tick = translation->tick,
                                                 .is_tick_given = settings->tick != 0,
                                                 .longest = longest,
                                                 .longest_of_all = MAX(survey.longest, coarsest)};
    UML_EACH (struct actor, actor, translation->actors)
        set_latency(translation, actor);
    if (translation->timing.lacks_latency && translation->has_units)
        translation_say(
            translation, SEVERITY_WARNING, NO_SPAN,
            "the model has no timer, so each message may wait up to %s here; give --latency to say how "
            "long messages really take",
            settings_time_text(translation, translation->usual_latency));
    translation->timing.period =
        gcd(translation->timing.lacks_latency ? translation->usual_latency : own, settings->step_time) /
        translation->tick;
}
