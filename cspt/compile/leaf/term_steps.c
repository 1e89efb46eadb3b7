/* Each operator finds the steps of its operands at the end of one shared array, and replaces them by its
 * own. */
#include "cspt/compile/leaf/term_steps.h"

#include <stdlib.h>
#include <string.h>

#include "cspt/base/thread.h"
#include "cspt/compile/faults.h"

struct stepper {
    struct script *script;
    GArray *steps;
    size_t widest, operators;
    enum term_outcome outcome;
};

/* A step that an operand cannot take alone. */
struct shared_step {
    event_id event;
    uint32_t operand, order;
    const struct process *target;
};

/* `wanted` is NULL for all events. */
static void add_steps(struct stepper *stepper, const struct process *term, const struct ranges *wanted);

static bool going(const struct stepper *stepper)
{
    return stepper->outcome == TERM_STEPPED;
}

static struct term_step *step_at(const struct stepper *stepper, size_t index)
{
    return &g_array_index(stepper->steps, struct term_step, index);
}

static void add(struct stepper *stepper, event_id event, event_id cause, const struct process *target)
{
    if (target == NULL)
        stepper->outcome = TERM_OUT_OF_BUDGET;
    else if (stepper->steps->len < stepper->widest)
        g_array_append_val(stepper->steps, ((struct term_step){event, cause, target}));
    else if (going(stepper))
        stepper->outcome = TERM_TOO_WIDE;
}

static void add_menu(struct stepper *stepper, const struct process *menu, const struct ranges *wanted)
{
    size_t passed = 0;
    for (size_t i = 0; i < menu->count && going(stepper); i++) {
        event_id event = menu->events[i];
        while (wanted != NULL && passed < wanted->count && wanted->bounds[passed] <= event)
            passed++;
        if (wanted == NULL || passed % 2 == 1)
            add(stepper, event, event, menu->operands[i]);
    }
}

/* `operands` is a copy of the term's, and is left as it was. */
static const struct process *with_operand(struct stepper *stepper, const struct process *term,
                                          const struct process **operands, size_t index,
                                          const struct process *operand)
{
    operands[index] = operand;
    const struct process *result = process_with_operands(stepper->script, term, operands);
    operands[index] = term->operands[index];
    return result;
}

static int compare_shared(const void *first, const void *second)
{
    const struct shared_step *a = first, *b = second;
    if (a->event != b->event)
        return a->event < b->event ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static size_t operands_needed(const struct process *term, event_id event)
{
    if (term->details->alphabets == NULL || event == EVENT_TICK)
        return term->count;
    size_t needed = 0;
    for (size_t i = 0; i < term->count; i++)
        needed += event_set_has(term->details->alphabets[i], event);
    return needed;
}

/* One step for each way of picking one of `shared`, which are all on one event, from each operand there. */
static void add_joint_steps(struct stepper *stepper, const struct process *term,
                            const struct process **operands, const struct shared_step *shared, size_t count)
{
    g_autofree size_t *starts = g_new(size_t, 2 * count + 1);
    size_t *picks = starts + count + 1, present = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || shared[i].operand != shared[i - 1].operand)
            starts[present] = picks[present] = i, present++;
    starts[present] = count;
    if (present != operands_needed(term, shared->event))
        return;
    if (shared->event == EVENT_TICK) {
        add(stepper, EVENT_TICK, EVENT_TICK, process_terminated(stepper->script));
        return;
    }
    for (size_t turning = 0; turning < present && going(stepper);) {
        for (size_t i = 0; i < present; i++)
            operands[shared[picks[i]].operand] = shared[picks[i]].target;
        add(stepper, shared->event, shared->event, process_with_operands(stepper->script, term, operands));
        for (turning = 0; turning < present && ++picks[turning] == starts[turning + 1]; turning++)
            picks[turning] = starts[turning];
    }
    for (size_t i = 0; i < present; i++)
        operands[shared[starts[i]].operand] = term->operands[shared[starts[i]].operand];
}

enum role { ROLE_IN_PLACE, ROLE_RESOLVES, ROLE_SHARED, ROLE_BLOCKED };

static enum role role_of(const struct process *term, size_t operand, event_id event)
{
    if (event == EVENT_TAU)
        return ROLE_IN_PLACE;
    if (event == EVENT_TICK)
        return term->kind == PROCESS_PARALLEL ? ROLE_SHARED : ROLE_RESOLVES;
    if (term->details->alphabets != NULL && event != EVENT_TIMEOUT)
        return event_set_has(term->details->alphabets[operand], event) ? ROLE_SHARED : ROLE_BLOCKED;
    if (event_set_has(term->details->set, event))
        return ROLE_SHARED;
    bool stays = term->kind == PROCESS_PARALLEL || (term->kind == PROCESS_INTERRUPT && operand == 0);
    return stays ? ROLE_IN_PLACE : ROLE_RESOLVES;
}

/* Choice, parallel and interrupt. */
static void add_side_by_side(struct stepper *stepper, const struct process *term, const struct ranges *wanted)
{
    g_autofree const struct process **operands = g_memdup2(term->operands, term->count * sizeof *operands);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(struct shared_step));
    for (uint32_t operand = 0; operand < term->count && going(stepper); operand++) {
        size_t kept = stepper->steps->len;
        add_steps(stepper, term->operands[operand], wanted);
        for (size_t i = kept; i < stepper->steps->len && going(stepper); i++) {
            struct term_step step = *step_at(stepper, i);
            enum role role = role_of(term, operand, step.event);
            if (role == ROLE_SHARED)
                g_array_append_val(shared,
                                   ((struct shared_step){step.event, operand, shared->len, step.target}));
            if (role == ROLE_IN_PLACE)
                step.target = with_operand(stepper, term, operands, operand, step.target);
            if (step.target == NULL)
                stepper->outcome = TERM_OUT_OF_BUDGET;
            if (role == ROLE_IN_PLACE || role == ROLE_RESOLVES)
                *step_at(stepper, kept++) = step;
        }
        g_array_set_size(stepper->steps, kept);
    }
    g_array_sort(shared, compare_shared);
    const struct shared_step *all = (const struct shared_step *)shared->data;
    for (size_t start = 0, end = 0; start < shared->len && going(stepper); start = end) {
        while (end < shared->len && all[end].event == all[start].event)
            end++;
        add_joint_steps(stepper, term, operands, all + start, end - start);
    }
}

/* Sequence, exception and sliding choice. */
static struct term_step before_waiting(struct stepper *stepper, const struct process *term,
                                       struct term_step step)
{
    const struct process *waiting = term->operands[1];
    if (term->kind == PROCESS_SEQUENCE && step.event == EVENT_TICK)
        return (struct term_step){EVENT_TAU, EVENT_TAU, waiting};
    if (step.event == EVENT_TICK || (term->kind == PROCESS_SLIDING && step.event != EVENT_TAU))
        return step;
    if (term->kind == PROCESS_EXCEPTION && event_set_has(term->details->set, step.event))
        return (struct term_step){step.event, step.cause, waiting};
    if (step.event == EVENT_TOCK)
        waiting = process_after_tock(stepper->script, waiting);
    const struct process *operands[] = {step.target, waiting};
    step.target = waiting == NULL ? NULL : process_with_operands(stepper->script, term, operands);
    return step;
}

static void add_with_waiting(struct stepper *stepper, const struct process *term, const struct ranges *wanted)
{
    size_t start = stepper->steps->len;
    add_steps(stepper, term->operands[0], wanted);
    for (size_t i = start; i < stepper->steps->len && going(stepper); i++) {
        *step_at(stepper, i) = before_waiting(stepper, term, *step_at(stepper, i));
        if (step_at(stepper, i)->target == NULL)
            stepper->outcome = TERM_OUT_OF_BUDGET;
    }
    if (term->kind == PROCESS_SLIDING)
        add(stepper, EVENT_TAU, EVENT_TAU, term->operands[1]);
}

bool term_hides(const struct process *term, event_id event)
{
    if (term->kind == PROCESS_HIDE)
        return event_set_has(term->details->set, event);
    return event > EVENT_TIMEOUT && event < EVENT_FIRST_FAULT && !event_set_has(term->details->set, event);
}

const struct event_pair *term_renamings(const struct process *term, event_id event, size_t *count)
{
    const struct event_pair *pairs = term->details->pairs;
    size_t low = 0, high = term->details->pair_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pairs[middle].from < event)
            low = middle + 1;
        else
            high = middle;
    }
    for (*count = 0; low + *count < term->details->pair_count && pairs[low + *count].from == event;)
        ++*count;
    return *count == 0 ? NULL : pairs + low;
}

static void hide_steps(struct stepper *stepper, const struct process *term, size_t start)
{
    for (size_t i = start; i < stepper->steps->len; i++)
        if (term_hides(term, step_at(stepper, i)->event))
            step_at(stepper, i)->event = EVENT_TAU;
}

static void rename_steps(struct stepper *stepper, const struct process *term, size_t start)
{
    for (size_t i = start, end = stepper->steps->len; i < end; i++) {
        size_t count = 0;
        const struct event_pair *pairs = term_renamings(term, step_at(stepper, i)->event, &count);
        if (count > 0)
            step_at(stepper, i)->event = step_at(stepper, i)->cause = pairs->to;
        for (size_t k = 1; k < count; k++)
            add(stepper, pairs[k].to, pairs[k].to, step_at(stepper, i)->target);
    }
}

static bool outranks(const struct stepper *stepper, const struct priority_rule *rule, size_t start)
{
    for (size_t i = start; i < stepper->steps->len; i++) {
        event_id event = step_at(stepper, i)->event;
        if (event <= EVENT_TIMEOUT || event_set_has(rule->higher, event))
            return true;
    }
    return false;
}

static void prioritise_steps(struct stepper *stepper, const struct process_details *details, size_t start)
{
    g_autofree const struct event_set **blocked = g_new(const struct event_set *, details->rule_count);
    size_t blocked_count = 0, kept = start;
    for (size_t i = 0; i < details->rule_count; i++)
        if (outranks(stepper, &details->rules[i], start))
            blocked[blocked_count++] = details->rules[i].lower;
    for (size_t i = start; i < stepper->steps->len; i++) {
        size_t k = 0;
        while (k < blocked_count && !event_set_has(blocked[k], step_at(stepper, i)->event))
            k++;
        if (k == blocked_count)
            *step_at(stepper, kept++) = *step_at(stepper, i);
    }
    g_array_set_size(stepper->steps, kept);
}

static void chase_steps(struct stepper *stepper, size_t start)
{
    for (size_t i = start; i < stepper->steps->len; i++) {
        if (step_at(stepper, i)->event == EVENT_TAU) {
            *step_at(stepper, start) = *step_at(stepper, i);
            g_array_set_size(stepper->steps, start + 1);
        }
    }
}

/* Whether the operand's steps on unwanted events can have no effect on the wanted steps of the whole. */
static bool passes_filter_on(const struct process *term)
{
    const struct process_details *details = term->details;
    for (size_t i = 0; i < details->rule_count; i++)
        if (details->rules[i].higher->count > 0)
            return false;
    if (term->kind == PROCESS_HIDE)
        return details->set->count == 0 || details->set->items[details->set->count - 1] <= EVENT_TIMEOUT;
    return term->kind != PROCESS_PROJECT && term->kind != PROCESS_RENAME;
}

static void add_wrapped(struct stepper *stepper, const struct process *term, const struct ranges *wanted)
{
    size_t start = stepper->steps->len, kept = start;
    add_steps(stepper, term->operands[0], passes_filter_on(term) ? wanted : NULL);
    if (term->kind == PROCESS_HIDE || term->kind == PROCESS_PROJECT)
        hide_steps(stepper, term, start);
    else if (term->kind == PROCESS_RENAME)
        rename_steps(stepper, term, start);
    else if (term->kind == PROCESS_PRIORITY)
        prioritise_steps(stepper, term->details, start);
    else if (term->kind == PROCESS_CHASE)
        chase_steps(stepper, start);
    const struct process *operand = NULL, *wrapped = NULL;
    for (size_t i = start; i < stepper->steps->len && going(stepper); i++) {
        struct term_step step = *step_at(stepper, i);
        if (wanted != NULL && !ranges_has(wanted, step.event))
            continue;
        if (step.event != EVENT_TICK) {
            /* A wide input, or a renaming of one event to many, has one target many times over. */
            if (step.target != operand)
                wrapped = process_with_operands(stepper->script, term, &step.target);
            operand = step.target;
            step.target = wrapped;
        }
        if (step.target == NULL)
            stepper->outcome = TERM_OUT_OF_BUDGET;
        *step_at(stepper, kept++) = step;
    }
    g_array_set_size(stepper->steps, kept);
}

static void add_steps(struct stepper *stepper, const struct process *term, const struct ranges *wanted)
{
    if (term->kind == PROCESS_TERMINATED)
        return;
    stepper->operators += term->kind != PROCESS_MENU;
    if (term->kind == PROCESS_MENU)
        add_menu(stepper, term, wanted);
    else if (thread_stack_is_low())
        stepper->outcome = TERM_TOO_DEEP;
    else if (term->kind == PROCESS_CHOICE || term->kind == PROCESS_PARALLEL ||
             term->kind == PROCESS_INTERRUPT)
        add_side_by_side(stepper, term, wanted);
    else if (term->kind == PROCESS_SEQUENCE || term->kind == PROCESS_EXCEPTION ||
             term->kind == PROCESS_SLIDING)
        add_with_waiting(stepper, term, wanted);
    else
        add_wrapped(stepper, term, wanted);
}

enum term_outcome term_steps(struct script *script, const struct process *term, const struct ranges *wanted,
                             size_t widest, GArray *steps, size_t *operators)
{
    struct stepper stepper = {.script = script, .steps = steps, .widest = widest};
    add_steps(&stepper, term, wanted);
    *operators += stepper.operators;
    return stepper.outcome;
}
