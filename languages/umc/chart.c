#include "languages/umc/parser.h"

static void number_states(struct umc_state *state, GPtrArray *states, uint32_t *count)
{
    state->number = (*count)++;
    states->pdata[state->number] = state;
    for (guint i = 0; i < state->children->len; i++)
        number_states(state->children->pdata[i], states, count);
    state->end = *count;
}

static struct umc_state *common_ancestor(struct umc_state *state, const struct umc_state *other)
{
    while (!umc_state_contains(state, other))
        state = state->parent;
    return state;
}

/* Widens `owner` until it properly contains the ends. NULL if not even the top state does. */
static struct umc_state *owner_of_ends(struct umc_state *owner, const GPtrArray *ends)
{
    for (guint i = 0; owner != NULL && i < ends->len; i++) {
        const struct umc_state *parent = ((struct umc_state *)ends->pdata[i])->parent;
        owner = parent == NULL ? NULL : common_ancestor(owner, parent);
    }
    return owner;
}

static bool is_initial(const struct umc_state *state)
{
    return g_str_equal(state->name, "initial") && state->children->len == 0;
}

/* `initial -> s` is no step: it makes s the default. With a trigger, a guard or actions it has to be one. */
static bool sets_default(struct umc_parser *parser, const struct umc_transition *transition)
{
    struct umc_state *source = transition->sources->pdata[0];
    if (!is_initial(source) || transition->sources->len > 1)
        return false;
    if (transition->trigger != UMC_NONE || transition->conjuncts->len > 0 ||
        umc_code_at(parser->system, transition->action)->opcode != UMC_OP_END) {
        umc_warn(parser, transition->span, "rename the state, and list it first",
                 "this transition has a body, so `initial` is an ordinary state in which its parent starts");
        source->parent->initial = source;
        return false;
    }
    for (guint i = 0; i < transition->targets->len; i++)
        for (struct umc_state *state = transition->targets->pdata[i]; state != transition->owner;
             state = state->parent)
            state->parent->initial = state;
    return true;
}

static void settle_state(struct umc_state *state, bool owns_transitions)
{
    bool all_composite = state->children->len >= 2;
    for (guint i = 0; i < state->children->len; i++) {
        struct umc_state *child = state->children->pdata[i];
        all_composite &= child->children->len > 0;
        if (state->initial == NULL && (!is_initial(child) || state->children->len == 1))
            state->initial = child;
    }
    state->has_regions |= all_composite && !owns_transitions;
}

static void check_ends(struct umc_parser *parser, const struct umc_transition *transition,
                       const GPtrArray *ends)
{
    for (guint i = 0; i < ends->len; i++) {
        for (guint k = 0; k < i; k++) {
            struct umc_state *first = ends->pdata[k], *second = ends->pdata[i];
            const struct umc_state *around = common_ancestor(first, second);
            if (!around->has_regions && around != first && around != second)
                scan_fail(parser->scanner, transition->span,
                          "the ends of a join or a fork lie in different regions",
                          "'%s' and '%s' cannot be active together", first->name, second->name);
        }
    }
}

void umc_finish_chart(struct umc_parser *parser)
{
    struct umc_class *class = parser->class;
    if (class->states->len == 0 || parser->scanner->failed)
        return;
    uint32_t count = 0;
    number_states(class->states->pdata[0], class->states, &count);
    g_autofree bool *owns_transitions = g_new0(bool, count);
    for (guint i = 0; i < class->transitions->len; i++) {
        struct umc_transition *transition = class->transitions->pdata[i];
        struct umc_state *source = transition->sources->pdata[0];
        transition->owner = owner_of_ends(owner_of_ends(source, transition->sources), transition->targets);
        if (transition->owner == NULL) {
            scan_fail(parser->scanner, transition->span,
                      "put a state within it around the others, and use that",
                      "the top state cannot be left or entered");
            return;
        }
        owns_transitions[transition->owner->number] = true;
        if (!sets_default(parser, transition))
            g_ptr_array_add(source->leaving, transition);
    }
    for (guint i = 0; i < count; i++)
        settle_state(class->states->pdata[i], owns_transitions[i]);
    for (guint i = 0; i < class->transitions->len; i++) {
        const struct umc_transition *transition = class->transitions->pdata[i];
        if (transition->owner->has_regions)
            scan_fail(parser->scanner, transition->span,
                      "keep it within one region, or leave the whole state",
                      "this transition leaves a region of '%s' without leaving '%s'", transition->owner->name,
                      transition->owner->name);
        check_ends(parser, transition, transition->sources);
        check_ends(parser, transition, transition->targets);
    }
}
