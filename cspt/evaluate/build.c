#include "cspt/evaluate/build.h"

#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/process/term.h"

static const struct process *lazy_from(struct script *script, enum lazy_form form, const struct node *code,
                                       const struct node *place, struct list *items)
{
    for (size_t i = 0; i < items->count; i++)
        if (!is_normal(items->values[i]))
            items->at[i] = value_settle(script, items->values[i]);
    script->context.at = place;
    const struct process *lazy = term_lazy(script, form, code, items->values, items->count);
    list_close(script, items);
    return lazy;
}

const struct process *build_closure(struct script *script, const struct node *node)
{
    struct list *items = list_open(script);
    capture(script, items, node);
    return lazy_from(script, LAZY_CLOSURE, node, node, items);
}

const struct process *build_call(struct script *script, const struct node *node)
{
    struct list *items = list_open(script);
    add_call_items(script, items, node);
    return lazy_from(script, LAZY_CALL, called_declaration(node), node, items);
}

/* A call is evaluated as far as its arguments where that is quick, since equal calls are then equal terms. */
const struct process *build_later(struct script *script, const struct node *node)
{
    bool quick = node->kind == NODE_APPLY && node->left->kind == NODE_NAME && is_named_process(script, node);
    for (size_t i = 0; quick && i < node->items.count; i++)
        quick = !is_costly(script, node->items.at[i]);
    if (quick)
        return build_call(script, node);
    const struct value *value = node->kind == NODE_NAME ? look_up(script, node) : NULL;
    return value != NULL && kind_of(value) == VALUE_PROCESS ? process_of(value) : build_closure(script, node);
}

static bool is_failed_thunk(const struct value *value)
{
    return kind_of(value) == VALUE_THUNK && value->unsettled;
}

/* An argument that failed is harmless while it is unused. One that is computed from such an argument would
 * make new states for ever, so its error is raised. */
static void refuse_growing_failures(struct script *script, const struct process *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const struct value *argument = lazy_items(call)[i];
        for (size_t j = 0; is_failed_thunk(argument) && j < argument->count; j++)
            if (is_failed_thunk(argument->items[j]))
                force(script, argument);
    }
}

const struct process *build_lazy(struct script *script, const struct process *lazy)
{
    const struct node *node = lazy->code;
    size_t mark = script->trail_count;
    if (is_lazy(lazy, LAZY_CALL)) {
        script->context.site.within = lazy;
        refuse_growing_failures(script, lazy);
        node = enter_call(script, node, lazy_items(lazy));
    } else if (is_lazy(lazy, LAZY_CLOSURE)) {
        restore(script, node, lazy_items(lazy));
    } else {
        return build_builtin_lazy(script, lazy);
    }
    const struct process *process = build(script, node);
    trail_undo(script, mark);
    return process;
}

const struct event_set *evaluate_events(struct script *script, const struct node *node)
{
    const struct value *set = evaluate(script, node);
    script->context.at = node;
    return events_of(script, set);
}

const struct event_set *synchronised_events(struct script *script, const struct node *node)
{
    const struct event_set *events =
        node->events == NULL ? script->no_events : evaluate_events(script, node->events);
    return node->time == TIME_NONE ? events : events_union(script, events, script->only_tock);
}

/* `alternatives` collects the operands of an external choice. Plain prefixes, which most are, put their steps
 * straight into the list that was opened after it, and so become one menu. */
static void add_alternatives(struct script *script, const struct node *node, enum time_kind time,
                             struct list *alternatives);

static void add_replicated_alternative(struct script *script, const struct node *node,
                                       struct list *alternatives)
{
    add_alternatives(script, node->right, node->time, alternatives);
}

static void add_alternatives(struct script *script, const struct node *node, enum time_kind time,
                             struct list *alternatives)
{
    check_depth(script);
    switch (node->time == time ? node->kind : NODE_NAME) {
    case NODE_EXTERNAL_CHOICE:
        add_alternatives(script, node->left, time, alternatives);
        add_alternatives(script, node->right, time, alternatives);
        return;
    case NODE_REPLICATED_EXTERNAL_CHOICE:
        for_each_solution(script, &node->statements, add_replicated_alternative, node, alternatives);
        return;
    case NODE_GUARD:
        if (evaluate_condition(script, node->condition))
            add_alternatives(script, node->right, time, alternatives);
        return;
    case NODE_IF:
        node = evaluate_condition(script, node->condition) ? node->left : node->right;
        add_alternatives(script, node, time, alternatives);
        return;
    case NODE_PREFIX:
        if (add_prefix_steps(script, script->lists[alternatives->depth + 1], node))
            return;
        G_GNUC_FALLTHROUGH;
    default:
        list_add(script, alternatives, build(script, node));
    }
}

static const struct process *choice_from(struct script *script, const struct node *node,
                                         const struct event_set *set, struct list *operands)
{
    script->context.at = node;
    const struct process *choice = node->time == TIME_NONE ? script->stop : script->timed_stop;
    if (operands->count > 0)
        choice = operands->count == 1
                     ? operands->terms[0]
                     : term_with_set(script, PROCESS_CHOICE, set, operands->terms, operands->count);
    list_close(script, operands);
    return choice;
}

static const struct process *build_external_choice(struct script *script, const struct node *node)
{
    struct list *alternatives = list_open(script), *steps = list_open(script);
    add_alternatives(script, node, node->time, alternatives);
    if (steps->count > 0) {
        if (node->time != TIME_NONE)
            add_step(script, steps, EVENT_TOCK, ITSELF);
        script->context.at = node;
        list_add(script, alternatives, term_menu(script, steps));
    }
    return choice_from(script, node, node->time == TIME_NONE ? script->no_events : script->only_tock,
                       alternatives);
}

static void add_body(struct script *script, const struct node *node, struct list *operands)
{
    list_add(script, operands, build(script, node->right));
}

static void add_later_body(struct script *script, const struct node *node, struct list *operands)
{
    list_add(script, operands, build_later(script, node->right));
}

static const struct process *build_synchronising_choice(struct script *script, const struct node *node)
{
    struct list *operands = list_open(script);
    if (node->kind == NODE_SYNCHRONISING_CHOICE)
        list_add(script, operands, build(script, node->left));
    for_each_solution(script, &node->statements, add_body, node, operands);
    return choice_from(script, node, synchronised_events(script, node), operands);
}

static void add_internal_step(struct script *script, const struct node *node, struct list *steps)
{
    add_step(script, steps, EVENT_TAU, build_later(script, node->right));
}

static const struct process *build_internal_choice(struct script *script, const struct node *node)
{
    struct list *steps = list_open(script);
    if (node->kind == NODE_INTERNAL_CHOICE)
        add_step(script, steps, EVENT_TAU, build_later(script, node->left));
    for_each_solution(script, &node->statements, add_internal_step, node, steps);
    script->context.at = node;
    if (steps->count == 0)
        fail(script, "an internal choice has nothing to choose from");
    return term_menu(script, steps);
}

static const struct process *build_replicated_sequence(struct script *script, const struct node *node)
{
    struct list *parts = list_open(script);
    for_each_solution(script, &node->statements, add_later_body, node, parts);
    script->context.at = node;
    const struct process *rest = node->time == TIME_NONE ? script->skip : script->timed_skip;
    if (parts->count > 0)
        rest = parts->terms[--parts->count];
    while (parts->count > 0)
        rest = term_binary(script, PROCESS_SEQUENCE, script->no_events, parts->terms[--parts->count], rest);
    list_close(script, parts);
    return rest;
}

/* `P ; Q ; R` groups to the left, but is built to the right, so that a step of P changes one operator only.
 */
static const struct process *build_sequence(struct script *script, const struct node *node)
{
    const struct process *rest = build_later(script, node->right);
    for (;; node = node->left) {
        bool last = node->left->kind != NODE_SEQUENTIAL;
        const struct process *first =
            last ? build(script, node->left) : build_later(script, node->left->right);
        script->context.at = node;
        rest = term_binary(script, PROCESS_SEQUENCE, script->no_events, first, rest);
        if (last)
            return rest;
    }
}

static const struct process *build_binary(struct script *script, const struct node *node,
                                          enum process_kind kind)
{
    const struct process *left = build(script, node->left);
    bool active = kind == PROCESS_INTERRUPT;
    const struct process *right = active ? build(script, node->right) : build_later(script, node->right);
    const struct event_set *set = active                 ? synchronised_events(script, node)
                                  : node->events != NULL ? evaluate_events(script, node->events)
                                                         : script->no_events;
    script->context.at = node;
    return term_binary(script, kind, set, left, right);
}

static const struct process *build_hiding(struct script *script, const struct node *node)
{
    const struct process *operand = build(script, node->left);
    const struct event_set *set = evaluate_events(script, node->events);
    if (node->time == TIME_NATIVE && node->kind == NODE_PROJECT)
        set = events_union(script, set, script->only_tock);
    else if (node->time == TIME_NATIVE && event_set_has(set, EVENT_TOCK))
        fail_about(script, "leave it out, as in diff(Events, {tock}), or put the definition in Untimed { }",
                   "tock cannot be hidden in a timed definition", NULL, NULL);
    script->context.at = node;
    return term_with_set(script, node->kind == NODE_HIDE ? PROCESS_HIDE : PROCESS_PROJECT, set, &operand, 1);
}

static const struct process *build_let(struct script *script, const struct node *node)
{
    size_t mark = script->trail_count;
    enter_let(script, node);
    const struct process *process = build(script, node->right);
    trail_undo(script, mark);
    return process;
}

const struct process *build(struct script *script, const struct node *node)
{
    check_depth(script);
    switch (node->kind) {
    case NODE_IF:
        return build(script, evaluate_condition(script, node->condition) ? node->left : node->right);
    case NODE_LET:
        return build_let(script, node);
    case NODE_PREFIX:
    case NODE_TIMEOUT:
    case NODE_INSTANTIATE:
        return build_prefix(script, node);
    case NODE_GUARD:
    case NODE_EXTERNAL_CHOICE:
    case NODE_REPLICATED_EXTERNAL_CHOICE:
        return build_external_choice(script, node);
    case NODE_SYNCHRONISING_CHOICE:
    case NODE_REPLICATED_SYNCHRONISING_CHOICE:
        return build_synchronising_choice(script, node);
    case NODE_INTERNAL_CHOICE:
    case NODE_REPLICATED_INTERNAL_CHOICE:
        return build_internal_choice(script, node);
    case NODE_SEQUENTIAL:
        return build_sequence(script, node);
    case NODE_REPLICATED_SEQUENTIAL:
        return build_replicated_sequence(script, node);
    case NODE_SLIDING_CHOICE:
        return build_binary(script, node, PROCESS_SLIDING);
    case NODE_EXCEPTION:
        return build_binary(script, node, PROCESS_EXCEPTION);
    case NODE_INTERRUPT:
    case NODE_SYNCHRONISING_INTERRUPT:
        return build_binary(script, node, PROCESS_INTERRUPT);
    case NODE_HIDE:
    case NODE_PROJECT:
        return build_hiding(script, node);
    case NODE_RENAME:
        return build_renaming(script, node);
    case NODE_PARALLEL:
    case NODE_ALPHABETISED:
    case NODE_LINKED:
    case NODE_INTERLEAVE:
    case NODE_REPLICATED_INTERLEAVE:
    case NODE_REPLICATED_PARALLEL:
    case NODE_REPLICATED_ALPHABETISED:
    case NODE_REPLICATED_LINKED:
        return build_parallel(script, node);
    default:
        return process_of(evaluate_as(script, node, VALUE_PROCESS));
    }
}
