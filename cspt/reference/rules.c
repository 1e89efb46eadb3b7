/* The rules of cspt/process/process.h, one event at a time. */
#include "cspt/base/thread.h"
#include "cspt/reference/memory.h"

enum { MOST_WORDS_OF_ONE_STATE = 128 << 20, FEW_EVENTS = 8 };

static bool can_go_on(struct interpreter *interpreter)
{
    if (!interpreter->failed && thread_stack_is_low()) {
        if (interpreter->diagnostics != NULL)
            diagnostics_error(interpreter->diagnostics, NO_SPAN,
                              "the operators of a state are nested too deeply");
        interpreter->failed = true;
    }
    return !interpreter->failed;
}

const struct process *state_of(struct interpreter *interpreter, const struct process *process)
{
    if (!interpreter->failed)
        process = process_unfold(interpreter->script, process, interpreter->diagnostics);
    interpreter->failed |= process == NULL;
    return interpreter->failed ? process_terminated(interpreter->script) : process;
}

const struct process *move_target(struct interpreter *interpreter, struct move *move)
{
    const struct process *from = move->from;
    if (move->target == NULL && can_go_on(interpreter)) {
        g_autofree const struct process **operands =
            g_memdup2(from->operands, from->count * sizeof *operands);
        for (size_t i = 0; i < move->count; i++)
            operands[move->changes[i].operand] = move_target(interpreter, move->changes[i].move);
        if ((from->kind == PROCESS_SEQUENCE || from->kind == PROCESS_EXCEPTION) &&
            move->step.event == EVENT_TOCK)
            operands[1] = process_after_tock(interpreter->script, operands[1]);
        move->target = process_with_operands(interpreter->script, from, operands);
    }
    return move->target = state_of(interpreter, move->target);
}

/* The moves of one state on one event, being collected. */
struct collector {
    struct interpreter *interpreter;
    const struct process *state;
    event_id event;
    size_t first; /* its place in the interpreter's stack */
};

static struct move *add_move(struct collector *collector, event_id cause, const struct change *changes,
                             size_t count)
{
    struct move *move = memory_take(collector->interpreter, sizeof *move + count * sizeof *changes);
    *move = (struct move){.step = {collector->event, cause}, .from = collector->state, .count = count};
    if (collector->event == EVENT_TICK)
        move->target = process_terminated(collector->interpreter->script);
    if (count > 0)
        memcpy(move->changes, changes, count * sizeof *changes);
    g_ptr_array_add(collector->interpreter->collected, move);
    return move;
}

static void add_jump(struct collector *collector, const struct process *target)
{
    add_move(collector, collector->event, NULL, 0)->target = target;
}

static const struct moves *operand_moves(const struct collector *collector, size_t operand, event_id event)
{
    return moves_on(collector->interpreter, collector->state->operands[operand], event);
}

/* The operand does `event` and the operator stays. */
static void add_in_place(struct collector *collector, size_t operand, event_id event)
{
    const struct moves *moves = operand_moves(collector, operand, event);
    for (size_t i = 0; i < moves->count; i++) {
        struct move *move = moves->at[i];
        add_move(collector, collector->event == EVENT_TAU ? move->step.cause : collector->event,
                 &(struct change){operand, move}, 1);
    }
}

/* The operand does the event and is all that remains. */
static void add_resolving(struct collector *collector, size_t operand)
{
    const struct moves *moves = operand_moves(collector, operand, collector->event);
    for (size_t i = 0; i < moves->count; i++)
        g_ptr_array_add(collector->interpreter->collected, moves->at[i]);
}

/* Every way for all the operands that have the event in their alphabets, or else for all, to do it together.
 */
static void add_together(struct collector *collector)
{
    const struct process *state = collector->state;
    const struct event_set *const *alphabets =
        collector->event == EVENT_TICK ? NULL : state->details->alphabets;
    g_autofree struct change *changes = g_new(struct change, state->count);
    g_autofree const struct moves **options = g_new(const struct moves *, state->count);
    g_autofree size_t *chosen = g_new0(size_t, state->count);
    size_t count = 0;
    for (size_t i = 0; i < state->count; i++) {
        if (alphabets != NULL && !event_set_has(alphabets[i], collector->event))
            continue;
        options[count] = operand_moves(collector, i, collector->event);
        if (options[count]->count == 0)
            return;
        changes[count++].operand = i;
    }
    for (size_t digit = 0; digit < count && collector->interpreter->remembered < MOST_WORDS_OF_ONE_STATE;) {
        for (size_t i = 0; i < count; i++)
            changes[i].move = options[i]->at[chosen[i]];
        add_move(collector, collector->event, changes, count);
        for (digit = 0; digit < count && ++chosen[digit] == options[digit]->count; digit++)
            chosen[digit] = 0;
        if (digit == count)
            return;
    }
    collector->interpreter->failed |= count > 0;
}

static bool menu_has(const struct process *menu, size_t place, event_id event)
{
    return place < menu->count && menu->events[place] == event;
}

static void add_menu(struct collector *collector)
{
    const struct process *menu = collector->state;
    for (size_t i = menu_place(menu, collector->event); menu_has(menu, i, collector->event); i++)
        add_jump(collector, menu->operands[i]);
}

static void add_concurrent(struct collector *collector)
{
    const struct process *state = collector->state;
    event_id event = collector->event;
    bool parallel = state->kind == PROCESS_PARALLEL;
    bool by_alphabet = state->details->alphabets != NULL && event != EVENT_TAU && event != EVENT_TIMEOUT;
    if (by_alphabet || event_set_has(state->details->set, event) || (parallel && event == EVENT_TICK)) {
        add_together(collector);
        return;
    }
    for (size_t i = 0; i < state->count; i++) {
        if (parallel || event == EVENT_TAU || (state->kind == PROCESS_INTERRUPT && i == 0))
            add_in_place(collector, i, event);
        else
            add_resolving(collector, i);
    }
}

static void add_handover(struct collector *collector)
{
    const struct process *state = collector->state, *first = state->operands[0];
    event_id event = collector->event;
    if (state->kind == PROCESS_SLIDING && event != EVENT_TAU) {
        add_resolving(collector, 0);
    } else if (state->kind == PROCESS_EXCEPTION && event_set_has(state->details->set, event)) {
        if (state_can(collector->interpreter, first, event))
            add_jump(collector, state->operands[1]);
    } else if (state->kind != PROCESS_SEQUENCE || event != EVENT_TICK) {
        add_in_place(collector, 0, event);
    }
    if (event == EVENT_TAU &&
        (state->kind == PROCESS_SLIDING ||
         (state->kind == PROCESS_SEQUENCE && state_can(collector->interpreter, first, EVENT_TICK))))
        add_jump(collector, state->operands[1]);
}

static bool hides(const struct process *state, event_id event)
{
    if (state->kind == PROCESS_PROJECT)
        return event > EVENT_TIMEOUT && !event_set_has(state->details->set, event);
    return state->kind == PROCESS_HIDE && event_set_has(state->details->set, event);
}

static const struct event_set *candidates_of(struct interpreter *interpreter, const struct process *state);

static void add_hiding(struct collector *collector)
{
    const struct process *state = collector->state;
    if (!hides(state, collector->event))
        add_in_place(collector, 0, collector->event);
    if (collector->event != EVENT_TAU)
        return;
    const struct event_set *events = state->details->set;
    if (state->kind == PROCESS_PROJECT || events->count > FEW_EVENTS)
        events = candidates_of(collector->interpreter, state->operands[0]);
    for (size_t i = 0; i < events->count; i++)
        if (hides(state, events->items[i]))
            add_in_place(collector, 0, events->items[i]);
}

static void add_renaming(struct collector *collector)
{
    const struct process_details *details = collector->state->details;
    bool renamed = false;
    for (size_t i = 0; i < details->pair_count; i++) {
        renamed |= details->pairs[i].from == collector->event;
        if (details->pairs[i].to == collector->event)
            add_in_place(collector, 0, details->pairs[i].from);
    }
    if (!renamed)
        add_in_place(collector, 0, collector->event);
}

static bool is_outranked(struct interpreter *interpreter, const struct process *state, event_id event)
{
    const struct process *operand = state->operands[0];
    for (size_t i = 0; i < state->details->rule_count; i++) {
        const struct priority_rule *rule = &state->details->rules[i];
        if (!event_set_has(rule->lower, event))
            continue;
        for (event_id urgent = EVENT_TAU; urgent <= EVENT_TIMEOUT; urgent++)
            if (state_can(interpreter, operand, urgent))
                return true;
        for (size_t j = 0; j < rule->higher->count; j++)
            if (state_can(interpreter, operand, rule->higher->items[j]))
                return true;
    }
    return false;
}

static void add_moves(struct collector *collector)
{
    struct interpreter *interpreter = collector->interpreter;
    const struct process *state = collector->state;
    switch (state->kind) {
    case PROCESS_TERMINATED:
    case PROCESS_LAZY:
        break;
    case PROCESS_MENU:
        add_menu(collector);
        break;
    case PROCESS_CHOICE:
    case PROCESS_PARALLEL:
    case PROCESS_INTERRUPT:
        add_concurrent(collector);
        break;
    case PROCESS_SEQUENCE:
    case PROCESS_EXCEPTION:
    case PROCESS_SLIDING:
        add_handover(collector);
        break;
    case PROCESS_HIDE:
    case PROCESS_PROJECT:
        add_hiding(collector);
        break;
    case PROCESS_RENAME:
        add_renaming(collector);
        break;
    case PROCESS_PRIORITY:
    case PROCESS_COMPRESS:
        if (!is_outranked(interpreter, state, collector->event))
            add_in_place(collector, 0, collector->event);
        break;
    case PROCESS_CHASE:
        if (collector->event == EVENT_TAU || !state_can(interpreter, state->operands[0], EVENT_TAU))
            add_in_place(collector, 0, collector->event);
        if (collector->event == EVENT_TAU && interpreter->collected->len > collector->first &&
            !interpreter->chases_any)
            g_ptr_array_set_size(interpreter->collected, (gint)collector->first + 1);
        break;
    }
}

const struct moves *moves_on(struct interpreter *interpreter, const struct process *state, event_id event)
{
    static const struct moves none = {0};
    if (state->kind == PROCESS_MENU && !menu_has(state, menu_place(state, event), event))
        return &none;
    const struct moves *known = memory_recall(interpreter, state, event);
    if (known != NULL)
        return known;
    size_t first = interpreter->collected->len;
    if (can_go_on(interpreter))
        add_moves(&(struct collector){interpreter, state, event, first});
    return memory_keep(interpreter, state, event, first);
}

const struct moves *moves_hiding(struct interpreter *interpreter, const struct process *state, event_id cause)
{
    size_t first = interpreter->collected->len;
    if (hides(state, cause))
        add_in_place(&(struct collector){interpreter, state, EVENT_TAU, first}, 0, cause);
    return memory_gather(interpreter, first);
}

bool state_can(struct interpreter *interpreter, const struct process *state, event_id event)
{
    return moves_on(interpreter, state, event)->count > 0;
}

/* Whether every operand that the event needs has it among its candidates, as far as that is quick to tell. */
static bool may_synchronise(struct interpreter *interpreter, const struct process *state, event_id event)
{
    bool shared = state->kind == PROCESS_PARALLEL && event_set_has(state->details->set, event);
    for (size_t i = 0; shared && i < state->count; i++)
        if (!event_set_has(candidates_of(interpreter, state->operands[i]), event))
            return false;
    return true;
}

/* Some events, among which are all that the state can do but perhaps tau. */
static const struct event_set *candidates_of(struct interpreter *interpreter, const struct process *state)
{
    struct event_set *candidates = g_hash_table_lookup(interpreter->candidates, state);
    if (candidates != NULL)
        return candidates;
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    size_t active = state->kind >= PROCESS_SEQUENCE ? 1 : state->count;
    if (state->kind == PROCESS_MENU)
        g_array_append_vals(events, state->events, state->count);
    for (size_t i = 0; state->kind != PROCESS_MENU && i < active && can_go_on(interpreter); i++) {
        const struct event_set *inner = candidates_of(interpreter, state->operands[i]);
        for (size_t j = 0; j < inner->count; j++)
            if (!hides(state, inner->items[j]) && may_synchronise(interpreter, state, inner->items[j]))
                g_array_append_val(events, inner->items[j]);
        for (size_t j = 0; j < state->details->pair_count; j++)
            if (event_set_has(inner, state->details->pairs[j].from))
                g_array_append_val(events, state->details->pairs[j].to);
    }
    candidates = event_set_new((const event_id *)events->data, events->len);
    g_hash_table_insert(interpreter->candidates, (void *)state, candidates);
    interpreter->remembered += 8 + candidates->count;
    return candidates;
}

struct event_set *state_initials(struct interpreter *interpreter, const struct process *state)
{
    const struct event_set *candidates = candidates_of(interpreter, state);
    struct event_set *initials =
        g_malloc(sizeof *initials + (candidates->count + 1) * sizeof *initials->items);
    initials->count = 0;
    if (state_can(interpreter, state, EVENT_TAU))
        initials->items[initials->count++] = EVENT_TAU;
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i] != EVENT_TAU && state_can(interpreter, state, candidates->items[i]))
            initials->items[initials->count++] = candidates->items[i];
    return initials;
}

GArray *state_steps(struct interpreter *interpreter, const struct process *state)
{
    interpreter_rest(interpreter);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
    g_autofree struct event_set *initials = state_initials(interpreter, state);
    for (size_t i = 0; i < initials->count; i++) {
        const struct moves *moves = moves_on(interpreter, state, initials->items[i]);
        for (size_t j = 0; j < moves->count; j++) {
            struct move *move = moves->at[j];
            struct reference_step step = {move->step, move_target(interpreter, move)};
            g_array_append_val(steps, step);
        }
    }
    return steps;
}

bool reference_steps(struct script *script, const struct process *process, GArray *steps,
                     struct diagnostics *diagnostics)
{
    struct interpreter *interpreter = interpreter_new(script, diagnostics);
    g_autoptr(GArray) found = state_steps(interpreter, state_of(interpreter, process));
    bool succeeded = !interpreter->failed;
    if (succeeded)
        g_array_append_vals(steps, found->data, found->len);
    interpreter_free(interpreter);
    return succeeded;
}
