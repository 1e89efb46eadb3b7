/* Evaluating a term as far as its first steps. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/markers.h"

void term_inherit_site(struct script *script, const struct process *process)
{
    const struct site *site = &term_of(process)->site;
    script->context.at = site->node;
    script->context.site = (struct site){.within = site->within};
    if (process->kind == PROCESS_PARALLEL)
        script->context.site.written = site->written != NULL ? site->written : process;
}

/* The first of the pairs whose `from` is not below `event`. */
static size_t first_pair(const struct process_details *details, event_id event)
{
    size_t low = 0, high = details->pair_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (details->pairs[middle].from < event)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool renames(const struct process_details *details, size_t index, event_id event)
{
    return index < details->pair_count && details->pairs[index].from == event;
}

static const struct process *compose_renamings(struct script *script, const struct process_details *outer,
                                               const struct process *operand)
{
    const struct process_details *inner = operand->details;
    struct list *events = list_open(script);
    for (size_t i = 0; i < inner->pair_count; i++) {
        struct event_pair pair = inner->pairs[i];
        size_t next = first_pair(outer, pair.to);
        do {
            list_add(script, events, value_integer(pair.from));
            list_add(script, events,
                     value_integer(renames(outer, next, pair.to) ? outer->pairs[next].to : pair.to));
        } while (renames(outer, ++next, pair.to));
    }
    for (size_t i = 0; i < outer->pair_count; i++) {
        struct event_pair pair = outer->pairs[i];
        if (!renames(inner, first_pair(inner, pair.from), pair.from)) {
            list_add(script, events, value_integer(pair.from));
            list_add(script, events, value_integer(pair.to));
        }
    }
    return term_rename(script, operand->operands[0], events);
}

/* Merges an operator with one of its kind directly beneath, so that recursion through it stays finite. */
static const struct process *tidy(struct script *script, const struct process *process)
{
    const struct process *operand = process->operands[0];
    if (process->kind == PROCESS_CHOICE)
        return term_tidy_choice(script, process);
    if (process->kind != operand->kind)
        return process;
    switch (process->kind) {
    case PROCESS_HIDE:
        return term_with_set(script, PROCESS_HIDE,
                             events_union(script, operand->details->set, process->details->set),
                             operand->operands, 1);
    case PROCESS_RENAME:
        return compose_renamings(script, process->details, operand);
    case PROCESS_PROJECT:
    case PROCESS_PRIORITY:
    case PROCESS_CHASE:
    case PROCESS_COMPRESS:
        return process->details == operand->details ? operand : process;
    default:
        return process;
    }
}

static const struct process *shape_operator(struct script *script, const struct process *process)
{
    struct list *operands = list_open(script);
    list_add_all(script, operands, process->operands, process->count);
    bool changed = false;
    for (size_t i = 0; i < active_operand_count(process); i++) {
        operands->at[i] = term_shape(script, process->operands[i]);
        changed |= operands->at[i] != process->operands[i];
    }
    if (changed)
        process = term_operator(script, process->kind, process->details, operands->terms, operands->count);
    list_close(script, operands);
    const struct process *known = term_of(process)->shaped;
    if (changed && known != NULL && (const void *)known != IN_PROGRESS)
        return known;
    return tidy(script, process);
}

_Noreturn static void fail_unguarded(struct script *script, const struct process *process)
{
    const struct process *call = is_lazy(process, LAZY_CALL) ? process : script->context.site.within;
    const char *hint = "put an event or a delay before the recursive call";
    if (call == NULL)
        fail_about(script, hint, "unguarded recursion", NULL, NULL);
    fail_about(script, hint, "unguarded recursion: %s calls itself before it does anything",
               value_process(call), NULL);
}

const struct process *term_shape(struct script *script, const struct process *process)
{
    struct term *term = term_of(process);
    if ((const void *)term->shaped == IN_PROGRESS)
        fail_unguarded(script, process);
    if (term->shaped != NULL)
        return term->shaped;
    check_depth(script);
    struct site site = script->context.site;
    const struct node *at = script->context.at;
    size_t mark = script->trail_count;
    trail_set(script, &term->shaped, IN_PROGRESS);
    term_inherit_site(script, process);
    const struct process *shaped = process->kind != PROCESS_LAZY ? shape_operator(script, process)
                                   : is_lazy(process, LAZY_AGED) ? shape_aged(script, process)
                                   : is_lazy(process, LAZY_WINDOW)
                                       ? shape_window(script, process)
                                       : term_shape(script, build_lazy(script, process));
    trail_undo(script, mark);
    script->context.site = site;
    script->context.at = at;
    return term->shaped = term_of(shaped)->shaped = shaped;
}

const struct process *term_unfold(struct script *script, const struct process *process)
{
    const struct process *shaped = term_shape(script, process);
    return term_of(shaped)->needs_markers ? unfold_without_markers(script, shaped) : shaped;
}

static bool shows_termination(struct script *script, const struct process *process);

static bool operands_show_termination(struct script *script, const struct process *process)
{
    if (process->kind == PROCESS_SEQUENCE || process->kind == PROCESS_PARALLEL) {
        for (size_t i = 0; i < process->count; i++)
            if (!shows_termination(script, process->operands[i]))
                return false;
        return true;
    }
    for (size_t i = 0; i < process->count; i++)
        if (process->operands[i] != process && shows_termination(script, process->operands[i]))
            return true;
    return process->kind == PROCESS_TERMINATED;
}

/* Judges lazy parts by their text. */
static bool shows_termination(struct script *script, const struct process *process)
{
    struct term *term = term_of(process);
    if (term->may_terminate == ANSWER_UNKNOWN) {
        check_depth(script);
        bool may = process->kind != PROCESS_LAZY ? operands_show_termination(script, process)
                   : term->form <= LAZY_CALL     ? may_terminate(script, process->code)
                                                 : (term->form > LAZY_LOOP || term->form == LAZY_DETER) &&
                                                   shows_termination(script, lazy_body(process));
        term->may_terminate = may ? ANSWER_YES : ANSWER_NO;
    }
    return term->may_terminate == ANSWER_YES;
}

bool term_may_terminate(struct script *script, const struct process *process)
{
    return shows_termination(script, process) && shows_termination(script, term_shape(script, process));
}
