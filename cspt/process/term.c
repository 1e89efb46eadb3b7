/* Interning terms. */
#include "cspt/process/term.h"

#include <string.h>

static struct term *new_term(struct script *script, enum process_kind kind, size_t count, size_t extra_bytes)
{
    struct term *term = allocate(script, sizeof *term + count * sizeof *term->process.operands + extra_bytes);
    term->site = script->context.site;
    term->site.node = script->context.at;
    term->process.kind = kind;
    term->process.count = count;
    term->process.number = script->terms.count;
    return term;
}

static uint32_t begin_search(struct script *script, uint64_t state, size_t count)
{
    spend(script, 1 + count / 8);
    if (!intern_prepare(&script->terms, script->budget))
        unwind(script, FAILURE_BUDGET);
    return hash_finish(state);
}

static const struct process *intern_term(struct script *script, enum process_kind kind, enum lazy_form form,
                                         const void *head, const void *items, size_t count)
{
    const void *const *words = items;
    uint64_t state = hash_step(kind << 8 | form, (uintptr_t)head);
    for (size_t i = 0; i < count; i++)
        state = hash_step(state, (uintptr_t)words[i]);
    uint32_t hash = begin_search(script, state, count), position = hash;
    for (const struct process *found; (found = intern_next(&script->terms, hash, &position)) != NULL;)
        if (found->kind == kind && is_lazy(found, form) && found->code == head && found->count == count &&
            (count == 0 || memcmp(found->operands, words, count * sizeof *words) == 0))
            return found;
    struct term *term = new_term(script, kind, count, 0);
    struct process *process = &term->process;
    term->form = form;
    process->code = head;
    if (count > 0)
        memcpy(process->operands, words, count * sizeof *words);
    process->holds_markers = form == LAZY_AGED;
    term->needs_markers = form == LAZY_READ || form == LAZY_MARK;
    for (size_t i = 0; kind != PROCESS_LAZY && i < count; i++) {
        process->holds_markers |= process->operands[i]->holds_markers;
        term->needs_markers |=
            i < active_operand_count(process) && term_of(process->operands[i])->needs_markers;
    }
    if (kind == PROCESS_TERMINATED || form == LAZY_READ || form == LAZY_MARK)
        term->shaped = process;
    intern_put(&script->terms, hash, position, process);
    return process;
}

const struct process *term_lazy(struct script *script, enum lazy_form form, const void *code,
                                const struct value *const *items, size_t count)
{
    return intern_term(script, PROCESS_LAZY, form, code, items, count);
}

const struct process *term_operator(struct script *script, enum process_kind kind,
                                    const struct process_details *details,
                                    const struct process *const *operands, size_t count)
{
    return intern_term(script, kind, LAZY_NOT, details, operands, count);
}

static size_t run_end(const struct list *steps, size_t start)
{
    size_t end = start + 1;
    while (end < step_count(steps) && step_event(steps, end - 1) <= step_event(steps, end))
        end++;
    return MIN(end, step_count(steps));
}

/* A stable merge of neighbouring runs. A wide menu is mostly a few long runs, one for each prefix. */
static void merge_runs(struct script *script, const struct list *from, struct list *to)
{
    list_reserve(script, to, from->count);
    to->count = 0;
    for (size_t left = 0; left < step_count(from);) {
        size_t middle = run_end(from, left), right = middle, end = run_end(from, middle);
        while (left < middle || right < end) {
            bool take_left =
                right == end || (left < middle && step_event(from, left) <= step_event(from, right));
            size_t next = take_left ? left++ : right++;
            to->at[to->count++] = from->at[2 * next];
            to->at[to->count++] = from->at[2 * next + 1];
        }
        left = end;
    }
}

/* Of sorted steps. Targets are stamped only where an event repeats. */
static void drop_repeats(struct script *script, struct list *steps)
{
    size_t kept = 0, count = step_count(steps);
    uint32_t loop_stamp = 0;
    for (size_t i = 0; i < count; i++) {
        event_id event = step_event(steps, i);
        const struct process *target = steps->terms[2 * i + 1];
        bool follows = kept > 0 && step_event(steps, kept - 1) == event;
        if (follows || (i + 1 < count && step_event(steps, i + 1) == event)) {
            script->stamp += !follows;
            uint32_t *stamp = target == ITSELF ? &loop_stamp : &term_of(target)->stamp;
            if (*stamp == script->stamp)
                continue;
            *stamp = script->stamp;
        }
        steps->at[2 * kept] = value_integer(event);
        steps->at[2 * kept++ + 1] = target;
    }
    steps->count = 2 * kept;
}

static bool has_steps(const struct process *menu, const struct list *steps)
{
    if (menu->kind != PROCESS_MENU || menu->count != step_count(steps))
        return false;
    for (size_t i = 0; i < menu->count; i++) {
        const struct process *target = steps->terms[2 * i + 1];
        if (menu->events[i] != step_event(steps, i) ||
            menu->operands[i] != (target == ITSELF ? menu : target))
            return false;
    }
    return true;
}

static const struct process *intern_menu(struct script *script, const struct list *steps)
{
    size_t count = step_count(steps);
    uint64_t state = count;
    for (size_t i = 0; i < count; i++)
        state = hash_step(state, (uint64_t)step_event(steps, i) << 40 ^ (uintptr_t)steps->at[2 * i + 1]);
    uint32_t hash = begin_search(script, state, count), position = hash;
    for (const struct process *found; (found = intern_next(&script->terms, hash, &position)) != NULL;)
        if (has_steps(found, steps))
            return found;
    struct term *term = new_term(script, PROCESS_MENU, count, count * sizeof(event_id));
    struct process *menu = &term->process;
    event_id *events = (event_id *)(menu->operands + count);
    for (size_t i = 0; i < count; i++) {
        const struct process *target = steps->terms[2 * i + 1];
        events[i] = step_event(steps, i);
        menu->operands[i] = target == ITSELF ? menu : target;
        menu->holds_markers |= menu->operands[i]->holds_markers;
    }
    menu->events = events;
    term->shaped = menu;
    intern_put(&script->terms, hash, position, menu);
    return menu;
}

const struct process *term_menu(struct script *script, struct list *steps)
{
    struct list *from = steps, *to = list_open(script);
    while (run_end(from, 0) < step_count(from)) {
        merge_runs(script, from, to);
        struct list *merged = to;
        to = from;
        from = merged;
    }
    drop_repeats(script, from);
    const struct process *menu = intern_menu(script, from);
    list_close(script, steps);
    return menu;
}

static const struct process *constant(struct script *script, bool ticks, bool loops, event_id loop)
{
    struct list *steps = list_open(script);
    if (ticks)
        add_step(script, steps, EVENT_TICK, script->terminated);
    if (loops)
        add_step(script, steps, loop, ITSELF);
    return term_menu(script, steps);
}

void terms_start(struct script *script)
{
    script->terminated = intern_term(script, PROCESS_TERMINATED, LAZY_NOT, NULL, NULL, 0);
    script->stop = constant(script, false, false, EVENT_TOCK);
    script->timed_stop = constant(script, false, true, EVENT_TOCK);
    script->skip = constant(script, true, false, EVENT_TOCK);
    script->timed_skip = constant(script, true, true, EVENT_TOCK);
    script->divergence = constant(script, false, true, EVENT_TAU);
}

const char *term_constant_name(const struct script *script, const struct process *process)
{
    if (process == script->stop || process == script->timed_stop)
        return "STOP";
    if (process == script->skip || process == script->timed_skip)
        return "SKIP";
    return process == script->divergence ? "DIV" : process == script->terminated ? "terminated" : "a process";
}
