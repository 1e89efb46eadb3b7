/* Building prefixes: every event that the fields allow, and the timing around them. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/set.h"
#include "cspt/process/markers.h"

/* A prefix whose fields are being gone through. The pattern of an unrestricted input is taken apart at its
 * dots, and each part is an element, as is any other field. */
struct offer {
    struct script *script;
    const struct node *node;
    struct list *fields, *patterns; /* one of each for an element */
    size_t chosen;                  /* so many elements are settled internally, by $ */
    struct list *atoms, *steps;
    const struct process *target; /* NULL once a variable that it captures has changed */
};

int64_t expect_duration(struct script *script, const struct value *value)
{
    int64_t duration = expect_integer(script, value);
    if (duration < 0)
        fail_about(script, NULL, "a length of time cannot be negative, and this one is %s", value, NULL);
    return duration;
}

static int64_t evaluate_duration(struct script *script, const struct node *node)
{
    if (node == NULL)
        return 0;
    const struct value *value = evaluate(script, node);
    script->context.at = node;
    return expect_duration(script, value);
}

/* `body` under the node's window, deadline or instant. */
static const struct process *with_timing(struct script *script, const struct node *node,
                                         enum window_kind kind, const struct process *body)
{
    const struct node *timing = node->timing;
    int64_t length = evaluate_duration(script, timing->left),
            offset = evaluate_duration(script, timing->right);
    script->context.at = timing;
    if (length + offset >= INTEGER_MAXIMUM - 1)
        fail(script, "integer overflow in this length of time");
    struct window window = {kind, offset, offset + length, body};
    if (timing->kind == NODE_INSTANT) {
        window.opens = length;
        return term_read(script, &ORIGIN, window);
    }
    return timing->symbol != NULL ? term_read(script, timing->symbol, window) : term_window(script, window);
}

static const struct process *continuation(struct script *script, const struct node *node)
{
    const struct process *target = build_later(script, node->right);
    return node->symbol != NULL ? term_mark(script, node->symbol, target) : target;
}

static bool has_window(const struct node *node)
{
    return node->timing != NULL && node->timing->kind != NODE_DURATION;
}

static bool has_tock(const struct list *steps, size_t first)
{
    for (size_t i = first; i < step_count(steps); i++)
        if (step_event(steps, i) == EVENT_TOCK)
            return true;
    return false;
}

/* Closes `steps`. In CSP+T, `tock -> P` waits for exactly one unit. */
static const struct process *finish_menu(struct script *script, const struct node *node, struct list *steps)
{
    if (!has_window(node) && node->time != TIME_NONE && !(node->time == TIME_NATIVE && has_tock(steps, 0)))
        add_step(script, steps, EVENT_TOCK, ITSELF);
    script->context.at = node;
    const struct process *menu = term_menu(script, steps);
    if (!has_window(node))
        return menu;
    return with_timing(script, node, node->timing->kind == NODE_DEADLINE ? WINDOW_DEADLINE : WINDOW_OFFER,
                       menu);
}

static struct atoms atoms_so_far(const struct offer *offer)
{
    return (struct atoms){offer->atoms->values, offer->atoms->count};
}

/* In a Timed section, the event takes time before what follows it. */
static const struct process *after_duration(struct offer *offer)
{
    struct script *script = offer->script;
    const struct node *function = offer->node->timing->left;
    int64_t duration = 1;
    if (function != NULL) {
        const struct value *timer = evaluate(script, function);
        struct list *arguments = list_open(script);
        list_add(script, arguments, dot_of(script, offer->atoms->values, offer->atoms->count));
        script->context.at = offer->node;
        duration = expect_duration(script, apply(script, timer, arguments));
    }
    return term_window(script, (struct window){WINDOW_DELAY, 0, duration, offer->target});
}

static void add_event(struct offer *offer, const struct event_cursor *cursor)
{
    struct script *script = offer->script;
    const struct node *node = offer->node;
    spend(script, 1);
    script->context.at = node;
    event_id event = event_finish(script, cursor, atoms_so_far(offer));
    if (offer->target == NULL)
        offer->target = continuation(script, node);
    bool takes_time = node->timing != NULL && node->timing->kind == NODE_DURATION;
    add_step(script, offer->steps, event, takes_time ? after_duration(offer) : offer->target);
}

static void offer_from(struct offer *offer, size_t index, const struct event_cursor *cursor);

/* Appends a value that the script states, and which must therefore suit the channel. */
static void offer_value(struct offer *offer, size_t next, struct event_cursor cursor,
                        const struct value *value, const struct node *place)
{
    struct script *script = offer->script;
    size_t length = offer->atoms->count;
    script->context.at = place;
    add_atoms(script, offer->atoms, value);
    if (!event_advance(script, &cursor, atoms_so_far(offer)))
        event_finish(script, &cursor, atoms_so_far(offer));
    offer_from(offer, next, &cursor);
    offer->atoms->count = length;
}

static bool names(struct script *script, const struct node *node, const struct symbol *symbol)
{
    struct symbols free = free_symbols(script, node);
    for (size_t i = 0; i < free.count; i++)
        if (free.at[i] == symbol)
            return true;
    return false;
}

/* One input, which takes fields from the channel's type. */
struct input {
    size_t index, first_atom;
    const struct node *pattern; /* NULL if nothing needs the value */
    bool captured;              /* by what follows the arrow */
    bool takes_rest;
};

static void offer_input(struct offer *offer, const struct input *input, const struct event_cursor *cursor)
{
    struct script *script = offer->script;
    struct list *atoms = offer->atoms;
    size_t length = atoms->count, mark = script->trail_count;
    script->context.at = offer->fields->nodes[input->index];
    check_depth(script);
    if (cursor->field == cursor->channel->arity)
        fail_about(script, NULL, "%s has no field left for this input", dot_of(script, atoms->values, length),
                   NULL);
    const struct value *options = cursor->channel->fields[cursor->field];
    if (cursor->start < length)
        options = next_fields(script, options,
                              (struct atoms){atoms->values + cursor->start, length - cursor->start});
    options = set_listed(script, options);
    for (size_t i = 0; i < options->count; i++, atoms->count = length) {
        add_atoms(script, atoms, options->items[i]);
        struct event_cursor next = *cursor;
        if (cursor->start == length)
            next = (struct event_cursor){next.channel, next.field + 1, atoms->count,
                                         next.rank * options->count + i};
        else if (!event_advance(script, &next, atoms_so_far(offer)))
            continue;
        if (input->takes_rest && next.field < next.channel->arity) {
            offer_input(offer, input, &next);
            continue;
        }
        if (input->captured)
            offer->target = NULL;
        if (input->pattern == NULL ||
            match(script, input->pattern,
                  dot_of(script, atoms->values + input->first_atom, atoms->count - input->first_atom)))
            offer_from(offer, input->index + 1, &next);
        trail_undo(script, mark);
    }
}

static void offer_unrestricted(struct offer *offer, size_t index, struct event_cursor cursor)
{
    struct script *script = offer->script;
    const struct node *pattern = offer->patterns->nodes[index];
    size_t length = offer->atoms->count;
    if (pattern->kind <=
        NODE_NAME) { /* a literal, or a constructor, which the next elements may go on with */
        add_atoms(script, offer->atoms, evaluate(script, pattern));
        if (event_advance(script, &cursor, atoms_so_far(offer)))
            offer_from(offer, index + 1, &cursor);
        offer->atoms->count = length;
        return;
    }
    bool open = pattern->kind == NODE_VARIABLE || pattern->kind == NODE_WILDCARD;
    bool captured = !open || names(script, offer->node->right, pattern->symbol), needed = captured;
    for (size_t i = index + 1; i < offer->fields->count && !needed; i++)
        needed = names(script, offer->fields->nodes[i], pattern->symbol);
    struct input input = {index, length, needed ? pattern : NULL, captured,
                          open && index + 1 == offer->fields->count};
    offer_input(offer, &input, &cursor);
}

static void offer_element(struct offer *offer, size_t index, const struct event_cursor *cursor)
{
    struct script *script = offer->script;
    if (index == offer->fields->count) {
        add_event(offer, cursor);
        return;
    }
    check_depth(script);
    const struct node *field = offer->fields->nodes[index];
    if (field->right == NULL) {
        offer_unrestricted(offer, index, *cursor);
        return;
    }
    const struct value *value = evaluate(script, field->right);
    if (field->kind == NODE_OUTPUT) {
        offer_value(offer, index + 1, *cursor, value, field);
        return;
    }
    script->context.at = field->right;
    const struct value *options = set_listed(script, value);
    for (size_t i = 0, mark = script->trail_count; i < options->count; i++) {
        offer->target = NULL;
        if (match(script, field->left, options->items[i]))
            offer_value(offer, index + 1, *cursor, options->items[i], field);
        trail_undo(script, mark);
    }
}

static void offer_from(struct offer *offer, size_t index, const struct event_cursor *cursor)
{
    if (offer->chosen == 0 || index != offer->chosen) {
        offer_element(offer, index, cursor);
        return;
    }
    struct list *choices = offer->steps;
    offer->steps = list_open(offer->script);
    offer_element(offer, index, cursor);
    add_step(offer->script, choices, EVENT_TAU, finish_menu(offer->script, offer->node, offer->steps));
    offer->steps = choices;
}

/* Returns whether the steps are the taus of an internal choice. */
static bool add_offers(struct script *script, struct list *steps, const struct node *node)
{
    struct offer offer = {.script = script, .node = node, .steps = steps, .fields = list_open(script)};
    offer.patterns = list_open(script);
    offer.atoms = list_open(script);
    for (size_t i = 0; i < node->items.count; i++) {
        struct node *field = node->items.at[i];
        bool dotted = field->right == NULL && field->left->kind == NODE_DOT;
        struct nodes parts = dotted ? field->left->items : (struct nodes){1, &field->left};
        list_add_all(script, offer.patterns, parts.at, parts.count);
        while (offer.fields->count < offer.patterns->count)
            list_add(script, offer.fields, field);
        if (field->kind == NODE_CHOOSE)
            offer.chosen = offer.fields->count;
    }
    const struct value *head = normalise(script, evaluate(script, node->left));
    script->context.at = node->left;
    offer_value(&offer, 0, event_begin(script, atoms_of(&head).at[0]), head, node->left);
    list_close(script, offer.fields);
    return offer.chosen > 0;
}

bool add_prefix_steps(struct script *script, struct list *steps, const struct node *node)
{
    for (size_t i = 0; i < node->items.count; i++)
        if (node->items.at[i]->kind == NODE_CHOOSE)
            return false;
    if (has_window(node))
        return false;
    size_t length = steps->count, first = step_count(steps);
    add_offers(script, steps, node);
    if (node->time == TIME_NONE || !has_tock(steps, first))
        return true;
    steps->count = length;
    return false;
}

const struct process *build_prefix(struct script *script, const struct node *node)
{
    if (node->kind == NODE_INSTANTIATE) {
        const struct process *body = term_mark(script, &ORIGIN, continuation(script, node));
        return node->timing == NULL ? body : with_timing(script, node, WINDOW_DELAY, body);
    }
    struct list *steps = list_open(script);
    if (node->kind == NODE_TIMEOUT) {
        add_step(script, steps, EVENT_TIMEOUT, continuation(script, node));
        script->context.at = node;
        return with_timing(script, node, WINDOW_DELAY, term_menu(script, steps));
    }
    if (!add_offers(script, steps, node))
        return finish_menu(script, node, steps);
    script->context.at = node;
    if (steps->count == 0)
        fail(script, "$ has nothing to choose from");
    return term_menu(script, steps);
}
