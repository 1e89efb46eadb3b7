/* A menu's step on tock leads to its windows one unit shorter and its markers one unit older. Until a window
 * opens or closes, further tocks do the same, so they can be added up. */
#include "cspt/process/waiting.h"

#include "cspt/process/markers.h"

enum { IDLING_FUEL = 16 << 20 };

/* NULL unless the term is a menu with just one step on tock. */
static const struct process *tock_target(const struct process *menu)
{
    if (menu->kind != PROCESS_MENU)
        return NULL;
    size_t place = menu_place(menu, EVENT_TOCK);
    return menu_place(menu, EVENT_TOCK + 1) == place + 1 ? menu->operands[place] : NULL;
}

struct idling {
    const struct process *term;
    bool idles;
};

static void test_idling(struct script *script, void *argument)
{
    struct idling *idling = argument;
    const struct process *menu = term_shape(script, idling->term), *target = tock_target(menu);
    idling->idles = target != NULL && term_shape(script, target) == menu;
}

static bool is_timed_choice(const struct script *script, const struct process *term)
{
    return term->kind == PROCESS_CHOICE && term->details->set == script->only_tock;
}

/* For how many tocks the target of a tock keeps its offers. */
static int64_t target_steady_for(struct script *script, const struct process *term)
{
    check_depth(script);
    if (is_lazy(term, LAZY_AGED))
        return target_steady_for(script, lazy_body(term));
    if (is_lazy(term, LAZY_WINDOW)) {
        struct window window = window_of(term);
        return window.opens > 0 ? window.opens - 1 : MAX(0, window.closes - (window.kind != WINDOW_OFFER));
    }
    if (!is_timed_choice(script, term)) {
        struct idling idling = {term, false};
        attempt(script, IDLING_FUEL, test_idling, &idling);
        return idling.idles ? STEADY_FOR_EVER : 0;
    }
    int64_t tocks = STEADY_FOR_EVER;
    for (size_t i = 0; i < term->count && tocks > 0; i++) {
        int64_t own = target_steady_for(script, term->operands[i]);
        tocks = MIN(tocks, own);
    }
    return tocks;
}

/* Whether a tock of the operator is one of each active operand, and leaves it in place. */
static bool passes_tock_on(const struct process *state)
{
    const struct process_details *details = state->details;
    for (size_t i = 0; i < details->pair_count; i++)
        if ((details->pairs[i].from == EVENT_TOCK) != (details->pairs[i].to == EVENT_TOCK))
            return false;
    for (size_t i = 0; details->alphabets != NULL && i < state->count; i++)
        if (!event_set_has(details->alphabets[i], EVENT_TOCK))
            return false;
    bool lists_tock = details->alphabets != NULL || event_set_has(details->set, EVENT_TOCK);
    return state->kind != PROCESS_SLIDING &&
           lists_tock == (state->kind <= PROCESS_INTERRUPT || state->kind == PROCESS_PROJECT);
}

static int64_t state_steady_for(struct script *script, const struct process *state)
{
    check_depth(script);
    if (state->kind <= PROCESS_MENU) {
        const struct process *target = tock_target(state);
        return target == NULL ? 0 : target == state ? STEADY_FOR_EVER : target_steady_for(script, target);
    }
    int64_t tocks = passes_tock_on(state) ? STEADY_FOR_EVER : 0;
    for (size_t i = 0; i < active_operand_count(state) && tocks > 0; i++) {
        int64_t own = state_steady_for(script, state->operands[i]);
        tocks = MIN(tocks, own);
    }
    return tocks;
}

static const struct process *with_operands(struct script *script, const struct process *term,
                                           struct list *operands)
{
    term_inherit_site(script, term);
    term = term_operator(script, term->kind, term->details, operands->terms, operands->count);
    list_close(script, operands);
    return term;
}

static const struct process *target_after(struct script *script, const struct process *term, int64_t tocks)
{
    if (is_lazy(term, LAZY_AGED))
        return term_older(script, term, target_after(script, lazy_body(term), tocks), tocks);
    if (is_lazy(term, LAZY_WINDOW)) {
        struct window window = window_of(term);
        term_inherit_site(script, term);
        return term_window(
            script, (struct window){window.kind, window.opens - tocks, window.closes - tocks, window.body});
    }
    if (!is_timed_choice(script, term))
        return term;
    struct list *operands = list_open(script);
    for (size_t i = 0; i < term->count; i++)
        list_add(script, operands, target_after(script, term->operands[i], tocks));
    return with_operands(script, term, operands);
}

static const struct process *state_after(struct script *script, const struct process *state, int64_t tocks)
{
    if (state->kind == PROCESS_MENU)
        return tock_target(state) == state ? state : target_after(script, tock_target(state), tocks - 1);
    struct list *operands = list_open(script);
    for (size_t i = 0; i < state->count; i++) {
        const struct process *operand = state->operands[i];
        if (i < active_operand_count(state))
            operand = state_after(script, operand, tocks);
        else if (is_lazy(operand, LAZY_AGED))
            operand = term_after_tock(script, term_older(script, operand, lazy_body(operand), tocks - 1));
        list_add(script, operands, operand);
    }
    return with_operands(script, state, operands);
}

struct waiting {
    const struct process *state;
    int64_t tocks;
};

static void measure(struct script *script, void *argument)
{
    struct waiting *waiting = argument;
    waiting->tocks = state_steady_for(script, waiting->state);
}

int64_t process_steady_for(struct script *script, const struct process *state)
{
    struct waiting waiting = {state, 0};
    return runtime_enter(script, NO_SPAN, NULL, measure, &waiting) ? waiting.tocks : 0;
}

static void advance(struct script *script, void *argument)
{
    struct waiting *waiting = argument;
    waiting->state = state_after(script, waiting->state, waiting->tocks);
}

const struct process *process_after_waiting(struct script *script, const struct process *state, int64_t tocks)
{
    struct waiting waiting = {state, tocks};
    return runtime_enter(script, NO_SPAN, NULL, advance, &waiting) ? waiting.state : NULL;
}
