/* Tidying choices, so that most sequential states are one menu, and recursion through a choice stays finite.
 */
#include "cspt/process/term.h"

/* Without repeats where that keeps the meaning: in an external choice, timed or not. */
static void add_flattened(struct script *script, struct list *operands, const struct process *choice,
                          bool external)
{
    check_depth(script);
    for (size_t i = 0; i < choice->count; i++) {
        const struct process *operand = choice->operands[i];
        if (operand->kind == PROCESS_CHOICE && operand->details == choice->details) {
            add_flattened(script, operands, operand, external);
        } else if (!external || term_of(operand)->stamp != script->stamp) {
            term_of(operand)->stamp = script->stamp;
            list_add(script, operands, operand);
        }
    }
}

/* The target of the menu's first tock, or NULL. Tock is among the lowest events. */
static const struct process *const *find_tock(const struct process *menu)
{
    for (size_t i = 0; i < menu->count && menu->events[i] <= EVENT_TOCK; i++)
        if (menu->events[i] == EVENT_TOCK)
            return &menu->operands[i];
    return NULL;
}

/* Whether every step of the operand either resolves the choice or is its only tock. */
static bool can_merge(const struct process *operand, bool timed)
{
    if (operand->kind != PROCESS_MENU || (operand->count > 0 && operand->events[0] == EVENT_TAU))
        return false;
    const struct process *const *tock = timed ? find_tock(operand) : NULL;
    size_t next = tock == NULL ? operand->count : (size_t)(tock - operand->operands) + 1;
    return next == operand->count || operand->events[next] != EVENT_TOCK;
}

static const struct process *merge(struct script *script, const struct process *choice,
                                   const struct list *menus, bool timed)
{
    struct list *steps = list_open(script), *later = list_open(script);
    bool idle = true;
    for (size_t i = 0; i < menus->count; i++) {
        const struct process *menu = menus->terms[i], *const *tock = timed ? find_tock(menu) : NULL;
        for (size_t j = 0; j < menu->count; j++)
            if (&menu->operands[j] != tock)
                add_step(script, steps, menu->events[j], menu->operands[j]);
        if (tock != NULL) {
            list_add(script, later, *tock);
            idle &= *tock == menu;
        }
    }
    if (later->count == menus->count && idle) {
        add_step(script, steps, EVENT_TOCK, ITSELF);
    } else if (later->count == menus->count) {
        const struct process *nested =
            term_operator(script, PROCESS_CHOICE, choice->details, later->terms, later->count);
        later->count = 0;
        script->stamp++;
        add_flattened(script, later, nested, true);
        add_step(script, steps, EVENT_TOCK,
                 term_operator(script, PROCESS_CHOICE, choice->details, later->terms, later->count));
    }
    const struct process *merged = term_menu(script, steps);
    for (size_t i = 0; merged->holds_markers && term_of(merged)->site.markers == NULL && i < menus->count;
         i++)
        term_of(merged)->site.markers = term_of(menus->terms[i])->site.markers;
    return merged;
}

const struct process *term_tidy_choice(struct script *script, const struct process *choice)
{
    bool timed = choice->details->set == script->only_tock;
    bool external = timed || choice->details->set == script->no_events;
    const struct process *unit = timed ? script->timed_stop : script->stop;
    struct list *operands = list_open(script), *menus = list_open(script);
    script->stamp++;
    add_flattened(script, operands, choice, external);
    size_t kept = 0;
    for (size_t i = 0; i < operands->count; i++) {
        if (!external || !can_merge(operands->terms[i], timed))
            operands->at[kept++] = operands->terms[i];
        else if (operands->terms[i] != unit)
            list_add(script, menus, operands->terms[i]);
    }
    operands->count = kept;
    if (menus->count > 0)
        list_add(script, operands, menus->count == 1 ? menus->terms[0] : merge(script, choice, menus, timed));
    if (operands->count > 1)
        choice = term_operator(script, PROCESS_CHOICE, choice->details, operands->terms, operands->count);
    else
        choice = operands->count == 1 ? operands->terms[0] : unit;
    list_close(script, operands);
    return choice;
}
