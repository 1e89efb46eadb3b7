#include "languages/fmc/component.h"

enum { LONGEST_EXCERPT = 48 };

/* By slot. */
struct environment {
    const struct datum *values[FMC_MAXIMUM_VARIABLES];
};

/* A key is as long as its live values need. */
struct key {
    const struct fmc_term *term;
    const struct datum *live[FMC_MAXIMUM_VARIABLES];
};

static size_t gather(uint64_t slots, const struct environment *environment, const struct datum **live)
{
    size_t count = 0;
    for (; slots != 0; slots &= slots - 1)
        live[count++] = environment->values[__builtin_ctzll(slots)];
    return count;
}

static void scatter(uint64_t slots, const struct datum *const *live, struct environment *environment)
{
    for (; slots != 0; slots &= slots - 1)
        environment->values[__builtin_ctzll(slots)] = *live++;
}

static const struct fmc_term *load(const struct fmc_component *component, uint32_t state,
                                   struct environment *environment)
{
    const void *const *key = numbering_key(component->keys, state, NULL);
    const struct fmc_term *term = key[0];
    scatter(term->live, (const struct datum *const *)key + 1, environment);
    return term;
}

static bool evaluate_arguments(struct fmc_workspace *workspace, const struct fmc_term *term,
                               const struct environment *environment, const struct datum **results)
{
    for (uint32_t i = 0; i < term->argument_count; i++) {
        const struct arithmetic *value = term->arguments[i].value;
        results[i] = value == NULL
                         ? NULL
                         : arithmetic_value(value, workspace->labels, environment->values, &workspace->fault);
        if (value != NULL && results[i] == NULL)
            return false;
    }
    return true;
}

static uint32_t state_at(struct fmc_component *component, const struct fmc_term *term,
                         const struct environment *environment)
{
    static const struct fmc_term nil = {.kind = FMC_NIL};
    struct environment callees[2];
    for (int turn = 0; term->kind == FMC_CALL; term = term->callee->term, turn = !turn) {
        if (!evaluate_arguments(component->workspace, term, environment, callees[turn].values))
            return FMC_NO_STATE;
        environment = &callees[turn];
    }
    struct key key;
    key.term = term->kind == FMC_NIL ? &nil : term;
    size_t bytes = (1 + gather(term->live, environment, key.live)) * sizeof(void *);
    uint32_t count = numbering_count(component->keys);
    if (!budget_reserve(component->workspace->budget, &component->states, (size_t)count + 1,
                        sizeof *component->states))
        return FMC_NO_STATE;
    component->states[count] = (struct fmc_local_state){0};
    return numbering_add(component->keys, &key, bytes);
}

bool fmc_component_init(struct fmc_component *component, struct fmc_workspace *workspace,
                        const struct fmc_term *start)
{
    *component = (struct fmc_component){.workspace = workspace, .keys = numbering_new(0, workspace->budget)};
    return state_at(component, start, &(struct environment){0}) != FMC_NO_STATE;
}

void fmc_component_clear(struct fmc_component *component)
{
    numbering_free(component->keys);
    budget_release(component->states);
}

/* The search for the moves of one state. It passes choices, guards and calls, and each callee only once. */
struct unfolding {
    struct fmc_component *component;
    uint32_t state;
    GArray *moves;
    GArray *callees;  /* the local states whose moves are to be added */
    GPtrArray *terms; /* the alternatives of the present one that are still to be looked at */
    struct environment environment;
};

static bool add_move(struct unfolding *unfolding, const struct fmc_term *prefix)
{
    struct fmc_workspace *workspace = unfolding->component->workspace;
    size_t count = prefix->argument_count + __builtin_popcountll(prefix->live);
    const struct datum **data = arena_allocate(&workspace->arena, workspace->budget, count * sizeof *data);
    if (data == NULL || !evaluate_arguments(workspace, prefix, &unfolding->environment, data))
        return false;
    gather(prefix->live, &unfolding->environment, data + prefix->argument_count);
    struct fmc_move move = {prefix, data, data + prefix->argument_count, false, FMC_NO_STATE};
    for (uint32_t i = 0; i < prefix->argument_count; i++)
        move.is_open |= data[i] == NULL;
    g_array_append_val(unfolding->moves, move);
    return true;
}

static bool add_callee(struct unfolding *unfolding, const struct fmc_term *call)
{
    uint32_t callee = state_at(unfolding->component, call, &unfolding->environment);
    if (callee == FMC_NO_STATE)
        return false;
    struct fmc_local_state *local = &unfolding->component->states[callee];
    if (!local->is_pending)
        g_array_append_val(unfolding->callees, callee);
    local->is_pending = true;
    return true;
}

static bool look_at(struct unfolding *unfolding, const struct fmc_term *term)
{
    struct fmc_workspace *workspace = unfolding->component->workspace;
    switch (term->kind) {
    case FMC_CALL:
        return add_callee(unfolding, term);
    case FMC_PREFIX:
        return add_move(unfolding, term);
    case FMC_GUARD:
        if (comparison_holds(&term->test, workspace->labels, unfolding->environment.values,
                             &workspace->fault))
            g_ptr_array_add(unfolding->terms, term->next);
        return workspace->fault.message == NULL;
    case FMC_CHOICE:
        g_ptr_array_add(unfolding->terms, term->other);
        g_ptr_array_add(unfolding->terms, term->next);
        return true;
    default:
        return true;
    }
}

static bool find_moves(struct unfolding *unfolding)
{
    size_t alternatives = 0;
    g_array_append_val(unfolding->callees, unfolding->state);
    for (guint i = 0; i < unfolding->callees->len; i++) {
        uint32_t state = g_array_index(unfolding->callees, uint32_t, i);
        g_ptr_array_add(unfolding->terms, (void *)load(unfolding->component, state, &unfolding->environment));
        while (unfolding->terms->len > 0) {
            const struct fmc_term *term =
                g_ptr_array_steal_index(unfolding->terms, unfolding->terms->len - 1);
            if (term->kind == FMC_CHOICE && ++alternatives == FMC_MAXIMUM_ALTERNATIVES)
                unfolding->component->workspace->fault = (struct arithmetic_fault){
                    term->span, "a process has more than a million alternatives here",
                    "put an action between the calls"};
            if (alternatives == FMC_MAXIMUM_ALTERNATIVES || !look_at(unfolding, term))
                return false;
        }
    }
    return true;
}

const struct fmc_local_state *fmc_component_unfold(struct fmc_component *component, uint32_t state)
{
    if (component->states[state].moves != NULL)
        return &component->states[state];
    g_autoptr(GArray) moves = g_array_new(false, false, sizeof(struct fmc_move));
    g_autoptr(GArray) callees = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    bool found = find_moves(&(struct unfolding){component, state, moves, callees, terms, {{0}}});
    for (guint i = 0; i < callees->len; i++)
        component->states[g_array_index(callees, uint32_t, i)].is_pending = false;
    struct fmc_workspace *workspace = component->workspace;
    struct fmc_local_state *local = &component->states[state];
    if (!found || (local->moves = arena_allocate(&workspace->arena, workspace->budget,
                                                 moves->len * sizeof *local->moves)) == NULL)
        return NULL;
    for (; local->move_count < moves->len; local->move_count++)
        local->moves[local->move_count] = g_array_index(moves, struct fmc_move, local->move_count);
    return local;
}

static bool target_depends_on_input(const struct fmc_term *prefix)
{
    return (prefix->next->live & ~prefix->live) != 0;
}

uint32_t fmc_component_take(struct fmc_component *component, struct fmc_move *move,
                            const struct datum *const *arguments)
{
    if (move->target != FMC_NO_STATE)
        return move->target;
    const struct fmc_term *prefix = move->prefix;
    struct environment environment;
    scatter(prefix->live, move->values, &environment);
    for (uint32_t i = 0; i < prefix->argument_count; i++)
        if (prefix->arguments[i].value == NULL)
            environment.values[prefix->arguments[i].slot] = arguments[i];
    uint32_t target = state_at(component, prefix->next, &environment);
    if (!target_depends_on_input(prefix))
        move->target = target;
    return target;
}

static bool take_all_moves(struct fmc_component *component, uint32_t state, size_t *work)
{
    const struct fmc_local_state *local = fmc_component_unfold(component, state);
    if (local == NULL)
        return false;
    *work += 1 + local->move_count;
    for (struct fmc_move *move = local->moves, *end = move + local->move_count; move < end; move++)
        if (target_depends_on_input(move->prefix) ||
            fmc_component_take(component, move, move->arguments) == FMC_NO_STATE)
            return false;
    return true;
}

uint32_t fmc_component_bound(struct fmc_component *component, uint32_t limit)
{
    size_t work = 0;
    for (uint32_t state = 0; state < numbering_count(component->keys); state++) {
        if (work > limit || !take_all_moves(component, state, &work)) {
            /* The rest of the net may never let it get that far. */
            component->workspace->fault.message = NULL;
            return 0;
        }
    }
    return numbering_count(component->keys);
}

/* As arguments, with `_` for those that no longer matter; or as `x = 1, y = 2`. */
static void write_values(const struct fmc_variable *variable, const struct environment *environment,
                         bool by_name, GString *out)
{
    if (variable == NULL)
        return;
    write_values(variable->outer, environment, by_name, out);
    const struct datum *value = environment->values[variable->slot];
    if (by_name && value == NULL)
        return;
    g_string_append(out, out->len == 0 ? "" : by_name ? ", " : ",");
    if (by_name)
        g_string_append_printf(out, "%s = ", variable->name);
    if (value == NULL)
        g_string_append_c(out, '_');
    else
        datum_write(value, out);
}

void fmc_component_write(const struct fmc_component *component, uint32_t state, GString *out)
{
    struct environment environment = {0};
    const struct fmc_term *term = load(component, state, &environment);
    g_autoptr(GString) values = g_string_new("");
    write_values(term->scope, &environment, term->body_of == NULL, values);
    if (term->kind == FMC_NIL)
        g_string_append(out, "nil");
    else if (term->body_of != NULL)
        g_string_append(out, term->body_of->name);
    else
        scan_write_plainly(term->span, 0, LONGEST_EXCERPT, out);
    if (values->len > 0)
        g_string_append_printf(out, term->body_of != NULL ? "(%s)" : " with %s", values->str);
}
