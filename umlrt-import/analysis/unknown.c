/* A forward analysis finds where a variable may hold a value that we do not know. A test on such a value, and
 * an assignment of it to a variable with few possible values, becomes a visible guess: every run of the real
 * code is then a run of the graph. A delay of unknown length takes any time, perhaps for ever. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"

struct finder {
    struct behaviour *behaviour;
    size_t words;
    uint64_t *unknown; /* for each node, on arrival */
    bool has_changed;
};

/* What makes the term unknown, or NULL. */
static const char *cause(const struct term *term, const uint64_t *unknown)
{
    if (term == NULL)
        return NULL;
    if (term->kind == TERM_UNKNOWN)
        return term->text;
    if (term->variable != NULL)
        return term->variable->is_volatile || bits_has(unknown, term->variable->position)
                   ? term->variable->name
                   : NULL;
    const char *text = cause(term->condition, unknown);
    text = text != NULL ? text : cause(term->left, unknown);
    return text != NULL ? text : cause(term->right, unknown);
}

static void lose_field(struct finder *finder, struct variable *field)
{
    finder->has_changed |= !field->is_unknown;
    field->is_unknown = true;
}

static void pass_event(struct finder *finder, const struct event *event, uint64_t *unknown)
{
    const struct channel *channel = event->channel;
    for (unsigned i = 0; i < channel->fields->len; i++) {
        struct variable *field = channel->fields->pdata[i];
        const struct term *given = event->given[i];
        /* No guess at the end of a step covers an attribute that others change between steps. */
        bool is_fleeting = channel->role == ROLE_PUBLISH && given != NULL && given->variable != NULL &&
                           given->variable->is_volatile;
        if (i >= channel->payload_start && cause(given, unknown) != NULL &&
            (is_fleeting || !variable_is_guessable(field)))
            lose_field(finder, field);
    }
    for (unsigned i = 0; i < channel->fields->len; i++)
        if (event->bound[i] != NULL)
            bits_put(unknown, event->bound[i]->position,
                     ((const struct variable *)channel->fields->pdata[i])->is_unknown &&
                         !variable_is_guessable(event->bound[i]));
}

static void visit(struct finder *finder, struct node *node, uint64_t *unknown)
{
    struct node **next;
    for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
        const struct arm *arm = node->arms != NULL && i < node->arms->len ? node->arms->pdata[i] : NULL;
        const struct event *event = arm != NULL ? arm->event : node->event;
        memcpy(unknown, finder->unknown + finder->words * node->number, finder->words * sizeof *unknown);
        if (node->kind == NODE_ASSIGN)
            bits_put(unknown, node->variable->position,
                     cause(node->term, unknown) != NULL && !variable_is_guessable(node->variable));
        if (event != NULL)
            pass_event(finder, event, unknown);
        finder->has_changed |=
            bits_join(finder->unknown + finder->words * (*next)->number, unknown, finder->words);
    }
}

static void follow_links(struct finder *finder)
{
    UML_EACH (const struct channel, channel, finder->behaviour->channels) {
        for (unsigned i = channel->payload_start; channel->is_from_outside && i < channel->fields->len; i++)
            if (!variable_is_guessable(channel->fields->pdata[i]))
                lose_field(finder, channel->fields->pdata[i]);
        UML_EACH (const struct channel, target, channel->targets)
            for (unsigned i = target->payload_start; i < target->fields->len; i++) {
                const struct variable *source = channel_source_field(channel, target, i);
                if (source == NULL || source->is_unknown)
                    lose_field(finder, target->fields->pdata[i]);
            }
    }
}

/* Puts a guess of `variable` before what the node does, and returns where that now is. */
static struct node *guess_before(struct behaviour *behaviour, struct node *node, struct variable *variable,
                                 const char *subject, const char *sentence)
{
    struct translation *translation = behaviour->translation;
    struct node *rest = node_push_down(behaviour, node);
    struct channel *channel = behaviour_channel(
        behaviour, ROLE_GUESS, pool_format(translation->pool, "%u", behaviour->channels->len), NULL);
    struct variable *field = channel_add_field(channel, "value", variable->sort, variable->type);
    unsigned index = field->index;
    *field = *variable;
    field->index = index;
    field->position = 0;
    field->is_attribute = field->is_observed = false;
    channel->is_used = true;
    channel->text = subject;
    channel->abstraction = translation_abstract(translation, node->origin, node->span, sentence);
    if (variable->class != NULL)
        variable->class->stands_for_many |= variable->is_split && !variable->is_ranged;
    node->kind = NODE_EMIT;
    node->event = event_new(channel);
    node->event->bound[0] = variable;
    return rest;
}

static struct node *guess_value(struct behaviour *behaviour, struct node *node, struct variable *variable,
                                const char *why)
{
    struct uml_pool *pool = behaviour->translation->pool;
    bool is_guard = variable->is_local && strcmp(variable->name, "guard") == 0;
    if (variable->is_ranged && g_str_has_suffix(variable->name, "()"))
        return guess_before(
            behaviour, node, variable, variable->name,
            pool_format(pool, "'%s' may yield any number that its `returns` line allows", variable->name));
    return guess_before(
        behaviour, node, variable, is_guard ? pool_format(pool, "the guard on %s", why) : variable->name,
        is_guard
            ? pool_format(pool, "the guard depends on an unknown value (%s), so it may go either way", why)
            : pool_format(pool, "'%s' gets an unknown value (%s), so it may be any", variable->name, why));
}

/* A condition keeps what is known of it: in `ready && sensor()`, only the second half is guessed. */
static struct term *guess_condition(struct behaviour *behaviour, struct node **node, struct term *term,
                                    const uint64_t *unknown, bool is_guard)
{
    struct uml_pool *pool = behaviour->translation->pool;
    const char *why = cause(term, unknown);
    if (why == NULL)
        return term;
    if (term->kind == TERM_NOT)
        return term_not(pool, guess_condition(behaviour, node, term->left, unknown, is_guard));
    if (term->kind == TERM_BINARY && (term->operation == ACTION_AND || term->operation == ACTION_OR) &&
        (cause(term->left, unknown) == NULL || cause(term->right, unknown) == NULL)) {
        struct term *left = guess_condition(behaviour, node, term->left, unknown, is_guard);
        return term_operation(pool, term->operation, left,
                              guess_condition(behaviour, node, term->right, unknown, is_guard));
    }
    struct variable *outcome = behaviour_variable(behaviour, "outcome", SORT_BOOLEAN, NULL);
    const char *what = is_guard                ? "the guard"
                       : (*node)->text != NULL ? pool_format(pool, "the test '%s'", (*node)->text)
                                               : "a test";
    *node = guess_before(
        behaviour, *node, outcome, pool_format(pool, "the test of %s", why),
        pool_format(pool, "%s depends on an unknown value (%s), so it may go either way", what, why));
    return term_variable(pool, outcome);
}

static void refuse(struct behaviour *behaviour, const struct node *node, const char *what, const char *why)
{
    struct translation *translation = behaviour->translation;
    bool is_attribute = uml_class_attribute(behaviour->class, why) != NULL;
    translation_refuse(
        translation, node->origin, node->span,
        pool_format(translation->pool, "%s is unknown (%s)%s", what, why,
                    is_attribute ? pool_format(translation->pool,
                                               "; `range %s.%s : LOW..HIGH` in a model block would bound it",
                                               behaviour_selector(behaviour), why)
                                 : ""));
}

static void allow_any_delay(struct behaviour *behaviour, const struct node *start, const char *why)
{
    struct translation *translation = behaviour->translation;
    start->event->given[0] = term_integer(translation->pool, 0);
    start->event->channel->has_any_delay = true;
    start->event->channel->abstraction = translation_abstract(
        translation, start->origin, start->span,
        pool_format(translation->pool,
                    "the delay of a timer is unknown (%s), so it may take any time, perhaps for ever", why));
}

static void resolve_given(struct behaviour *behaviour, struct node *node, const uint64_t *unknown)
{
    struct event *event = node->event;
    for (unsigned i = 0; i < event->channel->fields->len; i++) {
        const struct variable *field = event->channel->fields->pdata[i];
        const char *why = field->is_unknown ? NULL : cause(event->given[i], unknown);
        if (why != NULL && i == 0 && event->channel->role == ROLE_SET) {
            allow_any_delay(behaviour, node, why);
        } else if (why != NULL &&
                   (i < event->channel->payload_start || event->channel->role == ROLE_CANCEL)) {
            refuse(behaviour, node, pool_format(behaviour->translation->pool, "the %s", field->name), why);
        } else if (why != NULL) {
            struct variable *value = behaviour_variable(behaviour, field->name, field->sort, field->type),
                            place = *value;
            *value = *field;
            value->index = place.index;
            value->position = place.position;
            node = guess_value(behaviour, node, value, why);
            event->given[i] = term_variable(behaviour->translation->pool, value);
        }
    }
    if (event->channel->role == ROLE_CANCEL &&
        ((const struct variable *)event->channel->fields->pdata[0])->is_unknown)
        refuse(behaviour, node, "the timer to cancel", "its id is kept outside the model");
}

static void resolve_arm(struct behaviour *behaviour, const struct node *wait, struct arm *arm,
                        const uint64_t *unknown)
{
    if (cause(arm->duration, unknown) != NULL)
        refuse(behaviour, arm->target, "the time of a trigger", cause(arm->duration, unknown));
    for (unsigned i = 0; arm->event != NULL && i < arm->event->channel->fields->len; i++) {
        struct variable *variable = arm->event->bound[i];
        const struct variable *field = arm->event->channel->fields->pdata[i];
        if (variable == NULL || !field->is_unknown)
            continue;
        arm->event->bound[i] = NULL;
        if (!variable_is_guessable(variable))
            continue;
        struct node *skip = graph_add_node(behaviour, NODE_SKIP, wait);
        skip->next = arm->target;
        arm->target = skip;
        guess_value(behaviour, skip, variable, "it comes with a message");
    }
}

static void wait_for_any_time(struct behaviour *behaviour, struct node *delay, const char *why)
{
    struct translation *translation = behaviour->translation;
    struct node *next = delay->next;
    struct event *ready = delay->event;
    translation_abstract(
        translation, delay->origin, delay->span,
        pool_format(translation->pool, "the wait for %s may take any time, perhaps for ever", why));
    *delay = (struct node){.kind = NODE_WAIT,
                           .name = pool_format(translation->pool, "%s paused", delay->name),
                           .origin = delay->origin,
                           .span = delay->span,
                           .arms = uml_pool_list(translation->pool)};
    node_add_arm(behaviour, delay, next)->event = ready;
}

static void resolve(struct behaviour *behaviour, struct node *node, const uint64_t *unknown)
{
    const char *why = cause(node->term, unknown);
    for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++)
        resolve_arm(behaviour, node, node->arms->pdata[i], unknown);
    if (why == NULL) {
        if (node->kind == NODE_EMIT)
            resolve_given(behaviour, node, unknown);
    } else if (node->kind == NODE_DELAY) {
        wait_for_any_time(behaviour, node, why);
    } else if (node->kind == NODE_BRANCH || node->is_guessed ||
               (node->kind == NODE_ASSIGN && node->term->kind == TERM_BINARY &&
                node->variable->sort == SORT_BOOLEAN)) {
        struct term *term =
            guess_condition(behaviour, &node, node->term, unknown,
                            node->variable != NULL && strcmp(node->variable->name, "guard") == 0);
        node->term = term;
    } else if (node->kind == NODE_ASSIGN || node->kind == NODE_CHECK) {
        if (node->kind == NODE_ASSIGN && variable_is_guessable(node->variable))
            node = guess_value(behaviour, node, node->variable, why);

        *node =
            (struct node){.name = node->name, .origin = node->origin, .span = node->span, .next = node->next};
    } else {
        refuse(behaviour, node, "the bound of a random number", why);
    }
}

static void rewrite(const struct finder *finder)
{
    struct behaviour *behaviour = finder->behaviour;
    /* The variables that guesses add are never unknown, but they need room in the set. */
    size_t room = bits_words(behaviour->variables->len + 4 * (size_t)behaviour->nodes->len) + 64;
    g_autofree uint64_t *unknown = g_new0(uint64_t, room);
    for (unsigned i = 0; i < behaviour->nodes->len; i++) {
        memcpy(unknown, finder->unknown + finder->words * i, finder->words * sizeof *unknown);
        resolve(behaviour, behaviour->nodes->pdata[i], unknown);
    }
    graph_order(behaviour);
    UML_EACH (const struct channel, channel, behaviour->channels)
        UML_EACH (struct variable, field, channel->fields)
            if (channel->is_from_outside && field->class != NULL)
                field->class->stands_for_many |= field->is_split && !field->is_ranged;
    graph_tidy(behaviour);
}

void resolve_unknowns(struct translation *translation)
{
    unsigned count = translation->behaviours->len;
    struct finder *finders = pool_array(translation->pool, struct finder, count);
    for (unsigned i = 0; i < count; i++) {
        struct behaviour *behaviour = translation->behaviours->pdata[i];
        size_t words = bits_words(behaviour->variables->len);
        finders[i] = (struct finder){
            behaviour, words, pool_array(translation->pool, uint64_t, words * (behaviour->nodes->len + 1)),
            false};
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (struct finder *finder = finders; finder < finders + count; finder++) {
            const GPtrArray *nodes = finder->behaviour->nodes;
            finder->has_changed = false;
            UML_EACH (struct node, node, nodes)
                visit(finder, node, finder->unknown + finder->words * nodes->len);
            follow_links(finder);
            has_changed |= finder->has_changed;
        }
    }
    for (unsigned i = 0; i < count; i++)
        rewrite(&finders[i]);
}
