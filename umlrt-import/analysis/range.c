/* Abstract interpretation of all capsules together over sets of values (Cousot and Cousot 1977), with tests
 * narrowing the sets. A variable that is still growing after it has passed every
 * constant it could start from or be compared with is given a limit, and the analysis starts again. Whatever
 * may pass a limit gets a check, so the result is sound however the limit was chosen. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/analysis/slots.h"

/* A variable that grows for ever keeps the values of its first so many steps. */
enum { STEPS_KEPT = 16, LARGEST_COUNT = 20000 };

struct growth {
    unsigned steps;
    bool is_computed;
    bool has_floor, has_ceiling; /* these outlast a restart */
    struct values early;
};

/* A value that may leave its variable's range; or with no variable, a test whose outcome is always `outcome`.
 */
struct finding {
    struct behaviour *behaviour;
    struct node *node;
    struct term **place;
    struct variable *variable;
    struct values values;
    bool outcome;
};

struct analyser {
    struct translation *translation;
    struct growth *growths; /* by index */
    int64_t largest;        /* of the constants that are compared with */
    int64_t
        largest_given; /* of those that are assigned or sent: where a countdown starts, or a stored bound */
    int64_t sweeps;    /* since the last restart */
    bool has_changed, must_restart;
    /* Of struct finding, in the last round, which changes no values; else NULL. */
    GArray *findings;
};

/* The state of the analysis in one behaviour. */
struct walk {
    struct analyser *analyser;
    struct behaviour *behaviour;
    struct slots slots;
    struct values **arrivals; /* at each node, or NULL */
};

/* After so many steps of growth, no comparison is going to stop it. */
static int64_t patience(const struct analyser *analyser)
{
    return 2 * MAX(analyser->largest, analyser->largest_given) + (int64_t)4 * STEPS_KEPT;
}

/* Limits each side on which the variable has been growing, unless it has a limit there. Tells whether it did.
 */
static bool limit(struct analyser *analyser, struct variable *variable)
{
    /* A byte that wraps round is followed all the way. */
    if (variable->maximum - variable->minimum == UINT8_MAX && !variable->is_limited)
        return false;
    struct growth *growth = &analyser->growths[variable->index];
    int64_t low = values_low(&variable->values), high = values_high(&variable->values);
    bool sinks = low < values_low(&growth->early) && !growth->has_floor;
    bool rises = high > values_high(&growth->early) && !growth->has_ceiling;
    if (sinks)
        variable->minimum = MAX(low, MIN(values_low(&growth->early), -analyser->largest - 1));
    if (rises)
        variable->maximum = MIN(high, MAX(values_high(&growth->early), analyser->largest + 1));
    growth->has_floor |= sinks;
    growth->has_ceiling |= rises;
    variable->is_limited |= sinks || rises;
    analyser->must_restart |= sinks || rises;
    return sinks || rises;
}

/* Walking up to a distant limit one value at a time would take too long. */
static void widen(const struct growth *growth, struct variable *variable, struct values *values)
{
    if (variable->is_ranged || growth->has_floor)
        values_add(values, variable->minimum);
    if (variable->is_ranged || growth->has_ceiling)
        values_add(values, variable->maximum);
    *values = values_between(values_low(values), values_high(values));
    values_join(&variable->values, values);
}

/* Adds what lies within the variable's limits to its values, and yields that. */
static struct values record(struct analyser *analyser, struct variable *variable, struct values values)
{
    struct growth *growth = &analyser->growths[variable->index];
    values = values_clip(&values, variable->minimum, variable->maximum);
    if (!values_join(&variable->values, &values))
        return values;
    analyser->has_changed = true;
    /* A local may be a sum over a counted loop, which is no longer than the largest constant. */
    if (++growth->steps == STEPS_KEPT + (variable->is_local ? analyser->largest : 0))
        growth->early = variable->values;
    if (growth->is_computed && growth->steps > patience(analyser) && !analyser->must_restart &&
        (variable->is_ranged || !limit(analyser, variable)))
        widen(growth, variable, &values);
    return values;
}

static void find(struct walk *walk, struct finding finding)
{
    finding.behaviour = walk->behaviour;
    if (walk->analyser->findings != NULL)
        g_array_append_val(walk->analyser->findings, finding);
}

static struct values give(struct walk *walk, struct node *node, const struct values *state,
                          struct variable *variable, struct term **place)
{
    struct values values = slots_evaluate(&walk->slots, state, *place);
    /* A timer's delay, alone in having no upper bound, feeds nothing. */
    walk->analyser->growths[variable->index].is_computed |=
        (*place)->left != NULL && variable->maximum != INT64_MAX;
    if (!values_is_empty(&values) &&
        (values_low(&values) < variable->minimum || values_high(&values) > variable->maximum))
        find(walk, (struct finding){.node = node, .place = place, .variable = variable, .values = values});
    return record(walk->analyser, variable, values);
}

/* False if no such event can occur. */
static bool pass_event(struct walk *walk, struct node *node, struct values *state, const struct event *event)
{
    const struct channel *channel = event->channel;
    for (unsigned i = 0; i < channel->fields->len; i++) {
        struct variable *field = channel->fields->pdata[i];
        if (event->given[i] != NULL && !(i == 0 && channel_has_index(channel)))
            give(walk, node, state, field, &event->given[i]);
        if (field->is_relevant && values_is_empty(&field->values))
            return false;
    }
    for (unsigned i = 0; i < channel->fields->len; i++)
        if (event->bound[i] != NULL)
            *slots_at(&walk->slots, state, event->bound[i]) =
                record(walk->analyser, event->bound[i],
                       ((const struct variable *)channel->fields->pdata[i])->values);
    return true;
}

static void arrive(struct walk *walk, const struct node *node, const struct values *state)
{
    struct values **arrival = &walk->arrivals[node->number];
    bool has_grown = *arrival == NULL;
    if (has_grown)
        *arrival = g_new0(struct values, walk->slots.count + 1);
    for (unsigned i = 1; i <= walk->slots.count; i++) {
        if (!bits_has(node->live, walk->slots.positions[i]) || !values_join(&(*arrival)[i], &state[i]))
            continue;
        has_grown = true;
        /* Growth within what the variable holds elsewhere would never bring about a limit. */
        const struct variable *variable = walk->behaviour->variables->pdata[walk->slots.positions[i]];
        if (node->entries > 1 && walk->analyser->sweeps > patience(walk->analyser))
            values_join(&(*arrival)[i], &variable->values);
    }
    walk->analyser->has_changed |= has_grown && node->entries > 1;
}

static bool pass_test(struct walk *walk, struct node *node, struct values *state, struct term **place,
                      bool outcome)
{
    bool is_possible = slots_narrow(&walk->slots, state, *place, outcome);
    if (!is_possible)
        find(walk, (struct finding){.node = node, .place = place, .outcome = !outcome});
    return is_possible;
}

static bool pass_node(struct walk *walk, struct node *node, struct values *state, bool is_other)
{
    if (node->kind == NODE_ASSIGN) {
        struct values values = give(walk, node, state, node->variable, &node->term);
        *slots_at(&walk->slots, state, node->variable) = values;
        return !values_is_empty(&values);
    }
    if (node->kind == NODE_CHECK) {
        g_autofree struct values *failing = slots_copy(&walk->slots, state);
        pass_test(walk, node, failing, &node->term, false);
    }
    if (node->kind == NODE_BRANCH || node->kind == NODE_CHECK)
        return pass_test(walk, node, state, &node->term, !is_other);
    if (node->term != NULL) {
        struct values values = slots_evaluate(&walk->slots, state, node->term);
        if (node->kind == NODE_EMIT)
            record(walk->analyser, node->event->channel->fields->pdata[0],
                   values_between(0, values_high(&values) - 1));
        else
            node->longest = MAX(node->longest, values_high(&values));
    }
    return node->kind != NODE_EMIT || pass_event(walk, node, state, node->event);
}

static bool pass_arm(struct walk *walk, struct node *node, struct arm *arm, struct values *state)
{
    if (arm->condition != NULL && !pass_test(walk, node, state, &arm->condition, true))
        return false;
    if (arm->duration != NULL) {
        struct values values = slots_evaluate(&walk->slots, state, arm->duration);
        node->longest = MAX(node->longest, values_high(&values) + arm->offset);
    }
    return arm->event == NULL || pass_event(walk, node, state, arm->event);
}

static void visit(struct walk *walk, struct node *node)
{
    struct node **next;
    g_autofree struct values *arrival = slots_copy(&walk->slots, walk->arrivals[node->number]);
    if (node->entries == 1 && node->number != 0)
        g_clear_pointer(&walk->arrivals[node->number], g_free);
    for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
        g_autofree struct values *state = slots_copy(&walk->slots, arrival);
        struct arm *arm = node->arms != NULL && i < node->arms->len ? node->arms->pdata[i] : NULL;
        if (arm != NULL ? pass_arm(walk, node, arm, state)
                        : pass_node(walk, node, state, next == &node->other))
            arrive(walk, *next, state);
    }
}

static void sweep(struct walk *walk)
{
    UML_EACH (struct node, node, walk->behaviour->nodes)
        if (walk->arrivals[node->number] != NULL)
            visit(walk, node);
    UML_EACH (const struct channel, channel, walk->behaviour->channels)
        UML_EACH (const struct channel, target, channel->targets)
            for (unsigned i = 0; i < target->fields->len; i++) {
                const struct variable *source = channel_source_field(channel, target, i);
                if (source != NULL)
                    record(walk->analyser, target->fields->pdata[i], source->values);
            }
}

/* Its type holds only what a signed and an unsigned char both do, and a requirement may ask about more.
 */
static void note_plain_char(const struct channel *channel, const struct variable *field)
{
    const struct uml_type *type = field->type;
    if (type != NULL && type->minimum == 0 && type->maximum == INT8_MAX && type->kind == UML_TYPE_INTEGER &&
        !field->is_ranged && field->is_observed)
        translation_abstract(channel->behaviour->translation, &(struct origin){.owner = "the model"},
                             channel->behaviour->class->span,
                             "a plain char that comes from outside is assumed to lie in 0..127");
}

static void seed_field(const struct channel *channel, struct variable *field)
{
    if (channel_has_index(channel) && field->position == 0)
        return;
    field->values = (struct values){0};
    if (channel->role == ROLE_CANCEL && field->sort == SORT_BOOLEAN) {
        field->values = values_between(false, true);
    } else if ((channel->role == ROLE_GUESS || channel->is_from_outside) && field->is_relevant) {
        note_plain_char(channel, field);
        g_autoptr(GArray) guesses = variable_guesses(field);
        for (unsigned i = 0; i < guesses->len; i++)
            values_add(&field->values, g_array_index(guesses, int64_t, i));
        if (channel->role == ROLE_GUESS && field->sort == SORT_REAL && field->points->len > 0 &&
            field->behaviour->translation->may_make_nan)
            values_add(&field->values, NAN_REGION);
    }
}

static void restart(struct walk *walk)
{
    const struct behaviour *behaviour = walk->behaviour;
    for (unsigned i = 0; i < behaviour->nodes->len; i++) {
        g_clear_pointer(&walk->arrivals[i], g_free);
        ((struct node *)behaviour->nodes->pdata[i])->longest = 0;
    }
    walk->arrivals[0] = g_new0(struct values, walk->slots.count + 1);
    UML_EACH (struct variable, variable, behaviour->variables)
        variable->values = (struct values){0};
    UML_EACH (const struct channel, channel, behaviour->channels)
        UML_EACH (struct variable, field, channel->fields)
            seed_field(channel, field);
}

static struct term *note_constant(struct term *term, void *data)
{
    struct analyser *analyser = data;
    if (term_is_comparison(term) && term->right->kind == TERM_CONSTANT && term->right->sort == SORT_INTEGER &&
        ABS(term->right->value) <= LARGEST_COUNT)
        analyser->largest = MAX(analyser->largest, ABS(term->right->value));
    return NULL;
}

static void note_given(struct analyser *analyser, const struct variable *variable, const struct term *value)
{
    if (value == NULL || (variable->type != NULL && variable->type->kind == UML_TYPE_TIMER_ID))
        return;
    if (value->operation == ACTION_WRAP)
        value = value->left;
    if (value->kind == TERM_CONSTANT && value->sort == SORT_INTEGER && ABS(value->value) <= LARGEST_COUNT)
        analyser->largest_given = MAX(analyser->largest_given, ABS(value->value));
    note_given(analyser, variable, value->left);
    note_given(analyser, variable, value->right);
}

static void note_constants(struct analyser *analyser, struct node *node)
{
    node_rewrite_terms(analyser->translation->pool, node, note_constant, analyser);
    if (node->kind == NODE_ASSIGN)
        note_given(analyser, node->variable, node->term);
    if (node->kind != NODE_EMIT || node->event->channel->role == ROLE_CANCEL)
        return;
    const struct channel *channel = node->event->channel;
    for (unsigned i = channel->payload_start; i < channel->fields->len; i++)
        note_given(analyser, channel->fields->pdata[i], node->event->given[i]);
}

/* A value must fit the field that receives it as well as the one that sends it. */
static void set_field_limits(const struct channel *channel)
{
    if (channel->role == ROLE_SET) {
        struct variable *delay = channel->fields->pdata[0];
        delay->minimum = 0;
        delay->maximum = INT64_MAX;
    }
    UML_EACH (const struct channel, target, channel->targets)
        UML_EACH (const struct variable, filled, target->fields) {
            struct variable *source = channel_source_field(channel, target, filled->position);
            if (source != NULL) {
                source->minimum = MAX(source->minimum, filled->minimum);
                source->maximum = MIN(source->maximum, filled->maximum);
                source->is_ranged |= filled->is_ranged;
            }
        }
}

static struct walk begin(struct analyser *analyser, struct behaviour *behaviour)
{
    struct uml_pool *pool = analyser->translation->pool;
    size_t words = bits_words(behaviour->variables->len);
    uint64_t *live = pool_array(pool, uint64_t, words);
    struct walk walk = {.analyser = analyser,
                        .behaviour = behaviour,
                        .slots.of = pool_array(pool, unsigned, behaviour->variables->len),
                        .slots.positions = pool_array(pool, unsigned, behaviour->variables->len),
                        .arrivals = pool_array(pool, struct values *, behaviour->nodes->len)};
    UML_EACH (struct node, node, behaviour->nodes) {
        bits_join(live, node->live, words);
        note_constants(analyser, node);
    }
    for (unsigned position = 0; position < behaviour->variables->len; position++)
        if (bits_has(live, position))
            walk.slots.positions[walk.slots.of[position] = ++walk.slots.count] = position;
    UML_EACH (const struct variable, attribute, behaviour->attributes)
        for (unsigned i = 0;
             attribute->is_observed && attribute->points != NULL && i < attribute->points->len; i++)
            analyser->largest =
                MAX(analyser->largest,
                    (int64_t)CLAMP(g_array_index(attribute->points, double, i), 0, LARGEST_COUNT));
    UML_EACH (const struct channel, channel, behaviour->channels)
        set_field_limits(channel);
    return walk;
}

static void apply(const struct finding *finding)
{
    struct uml_pool *pool = finding->behaviour->translation->pool;
    const struct variable *variable = finding->variable;
    if (variable == NULL) {
        *finding->place = term_boolean(pool, finding->outcome);
        return;
    }
    struct term *value = *finding->place, *fits = term_boolean(pool, true);
    bool is_below = values_low(&finding->values) < variable->minimum;
    bool is_above = values_high(&finding->values) > variable->maximum;
    if (is_below)
        fits = term_with(pool, value, ACTION_GREATER_EQUAL, variable->minimum);
    if (is_above)
        fits = term_operation(pool, ACTION_AND, fits,
                              term_with(pool, value, ACTION_LESS_EQUAL, variable->maximum));
    struct channel *fault =
        behaviour_channel(finding->behaviour, ROLE_FAULT,
                          pool_format(pool, "'%s' leaves its range %" PRId64 "..%" PRId64, variable->name,
                                      is_below ? variable->minimum : values_low(&variable->values),
                                      is_above ? variable->maximum : values_high(&variable->values)),
                          NULL);
    fault->variable = variable;
    node_push_down(finding->behaviour, finding->node);
    finding->node->kind = NODE_CHECK;
    finding->node->event = event_new(fault);
    finding->node->term = fits;
    finding->node->is_kept = true;
}

struct spelling {
    struct translation *translation;
    const struct node *node;
};

static struct term *spell_out(struct term *term, void *data)
{
    const struct spelling *spelling = data;
    struct uml_pool *pool = spelling->translation->pool;
    struct term *spelt = term_rewrite(pool, term, slots_spell_out, pool);
    if (spelt->has_unknown)
        translation_refuse(
            spelling->translation, spelling->node->origin, spelling->node->span,
            "the strings that are indexed here have too many characters, or some beyond ASCII");
    return spelt;
}

void infer_ranges(struct translation *translation)
{
    unsigned count = translation->behaviours->len;
    struct analyser analyser = {.translation = translation,
                                .growths =
                                    pool_array(translation->pool, struct growth, translation->variables->len),
                                .must_restart = true};
    struct walk *walks = pool_array(translation->pool, struct walk, count);
    for (unsigned i = 0; i < count; i++)
        walks[i] = begin(&analyser, translation->behaviours->pdata[i]);
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    for (bool is_last = false; !is_last && translation_goes_on(translation);) {
        for (unsigned i = 0; analyser.must_restart && i < count; i++)
            restart(&walks[i]);
        for (unsigned i = 0; analyser.must_restart && i < translation->variables->len; i++)
            analyser.growths[i].steps = 0;
        is_last = !analyser.must_restart && !analyser.has_changed;
        analyser.findings = is_last ? findings : NULL;
        analyser.sweeps = analyser.must_restart ? 0 : analyser.sweeps + 1;
        analyser.has_changed = analyser.must_restart = false;
        for (unsigned i = 0; i < count; i++)
            sweep(&walks[i]);
    }
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < walks[i].behaviour->nodes->len; k++)
            g_free(walks[i].arrivals[k]);
    translation->has_checked_ranges = true;
    for (unsigned i = 0; i < findings->len; i++)
        apply(&g_array_index(findings, struct finding, i));
    for (unsigned i = 0; i < count; i++) {
        graph_tidy(walks[i].behaviour);
        UML_EACH (struct node, node, walks[i].behaviour->nodes)
            node_rewrite_terms(translation->pool, node, spell_out, &(struct spelling){translation, node});
        graph_tidy(walks[i].behaviour);
    }
}
