#include "languages/slmc/logic/cases.h"

#include "languages/slmc/process/canonical.h"

struct ranging {
    struct pi_space *space;
    const struct spatial_formula *formula;
    const struct pi_state *state;
    pi_name *environment;
    spatial_visitor *visit;
    void *context;
};

static struct pi_names names_of_formula(const struct ranging *ranging)
{
    const struct slot_set *set = &ranging->formula->free;
    size_t room = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        room += __builtin_popcountll(set->words[i]);
    struct pi_names names = {POOL_TAKE(&ranging->space->pool, pi_name, room), 0};
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        for (uint64_t bits = set->words[i]; bits != 0; bits &= bits - 1)
            names.items[names.count++] = ranging->environment[64 * i + __builtin_ctzll(bits)];
    return names;
}

static bool offer(const struct ranging *ranging, struct spatial_case found)
{
    return pi_space_goes_on(ranging->space, 1 + found.state.count + found.rest.count) &&
           ranging->visit(ranging->context, &found);
}

static bool offer_name(const struct ranging *ranging, struct pi_state state, pi_name name)
{
    ranging->environment[ranging->formula->names.items[0]] = name;
    return offer(ranging, (struct spatial_case){.state = state, .name = name});
}

static bool offer_new_name(const struct ranging *ranging)
{
    struct pi_state state = *ranging->state;
    pi_name name = pi_name_of(ranging->formula->spelling, state.next_index++);
    return offer_name(ranging, state, name);
}

static bool each_name(const struct ranging *ranging)
{
    if (slot_set_has(&ranging->formula->left->free, ranging->formula->names.items[0])) {
        struct pi_names names = pi_names_of(ranging->space, ranging->state, false, names_of_formula(ranging));
        for (uint32_t i = 0; i < names.count; i++)
            if (!offer_name(ranging, *ranging->state, names.items[i]))
                return false;
    }
    return offer_new_name(ranging);
}

/* `hidden` frees a private name under its own spelling, and `reveal` as the name `given`. */
static bool each_revelation(const struct ranging *ranging, pi_name given)
{
    struct pi_space *space = ranging->space;
    if (given != PI_NO_NAME && pi_occurs(ranging->state, given))
        return true;
    struct pi_names private = pi_names_of(space, ranging->state, true, (struct pi_names){0});
    struct pool_mark mark = space->pool.top;
    for (uint32_t i = 0; i < private.count; i++, space->pool.top = mark) {
        pi_name freed = given != PI_NO_NAME ? given : private.items[i] & ~(pi_name)PI_PRIVATE;
        struct pi_state state = pi_rename(space, ranging->state, private.items[i], freed);
        if (given == PI_NO_NAME
                ? !offer_name(ranging, state, freed)
                : !offer(ranging, (struct spatial_case){.state = state, .name = private.items[i]}))
            return false;
    }
    return given == PI_NO_NAME
               ? offer_new_name(ranging)
               : offer(ranging, (struct spatial_case){.state = *ranging->state, .name = PI_NO_NAME});
}

static bool offer_step(void *context, const struct pi_step *step)
{
    return offer(context, (struct spatial_case){.state = step->target, .step = step, .name = PI_NO_NAME});
}

static bool each_step(struct ranging *ranging)
{
    struct slots slots = ranging->formula->names;
    pi_name *names = POOL_TAKE(&ranging->space->pool, pi_name, slots.count);
    for (uint32_t i = 0; i < slots.count; i++)
        names[i] = slots.items[i] == SLOT_ANY ? PI_NO_NAME : ranging->environment[slots.items[i]];
    struct pi_step_filter filter = {.label = ranging->formula->label};
    if (filter.label.has_channel) {
        filter.channel = names[0];
        filter.list = (struct pi_names){names + 1, slots.count - 1};
    }
    if (filter.label.inputs && !filter.label.has_list)
        filter.known = names_of_formula(ranging);
    return pi_each_step(ranging->space, ranging->state, &filter, offer_step, ranging);
}

struct dealing {
    const struct ranging *ranging;
    struct pi_components components;
    bool *is_chosen;
    bool chosen_go_left;
    const struct pi_thread **left, **right;
};

static bool offer_split(const struct dealing *dealing)
{
    const struct pi_components *components = &dealing->components;
    struct spatial_case split = {.state = {dealing->left, 0, components->state.next_index},
                                 .rest = {dealing->right, 0, components->state.next_index},
                                 .name = PI_NO_NAME};
    for (uint32_t i = 0; i < components->count; i++) {
        struct pi_state *side = dealing->is_chosen[i] == dealing->chosen_go_left ? &split.state : &split.rest;
        for (uint32_t k = components->starts[i]; k < components->starts[i + 1]; k++)
            side->threads[side->count++] = components->state.threads[k];
    }
    return offer(dealing->ranging, split);
}

/* Chooses `wanted` more components from `first` on. Of equal ones it takes the earliest. */
static bool choose(const struct dealing *dealing, uint32_t first, uint32_t wanted)
{
    if (wanted == 0)
        return offer_split(dealing);
    for (uint32_t i = first; i + wanted <= dealing->components.count; i++) {
        if (i > first && dealing->components.repeats[i])
            continue;
        dealing->is_chosen[i] = true;
        bool goes_on = choose(dealing, i + 1, wanted - 1);
        dealing->is_chosen[i] = false;
        if (!goes_on)
            return false;
    }
    return true;
}

/* If one side stays true when it gets more components, the other needs no more than its support: for
 * `<a!> true | true`, one component on the left will do. */
static bool is_worth_trying(const struct spatial_formula *split, uint32_t on_the_left, uint32_t on_the_right)
{
    bool value = !split->is_dual;
    const struct spatial_formula *left = split->left, *right = split->right;
    uint32_t most_left = right->persists[value] ? left->support[value] : UINT32_MAX;
    uint32_t most_right = left->persists[value] ? right->support[value] : UINT32_MAX;
    return spatial_may_be(left, value, on_the_left) && spatial_may_be(right, value, on_the_right) &&
           (most_left <= most_right ? on_the_left <= most_left : on_the_right <= most_right);
}

/* The lopsided splits come first, because they are few. */
static bool each_split(const struct ranging *ranging)
{
    struct pool *pool = &ranging->space->pool;
    struct dealing dealing = {.ranging = ranging,
                              .components =
                                  pi_components(ranging->space, ranging->state, names_of_formula(ranging))};
    uint32_t count = dealing.components.count;
    dealing.is_chosen = POOL_ZEROED(pool, bool, count);
    dealing.left = POOL_TAKE(pool, const struct pi_thread *, ranging->state->count);
    dealing.right = POOL_TAKE(pool, const struct pi_thread *, ranging->state->count);
    for (uint32_t turn = 0; turn <= count; turn++) {
        dealing.chosen_go_left = turn % 2 == 0;
        uint32_t chosen = turn / 2, on_the_left = dealing.chosen_go_left ? chosen : count - chosen;
        if (is_worth_trying(ranging->formula, on_the_left, count - on_the_left) &&
            !choose(&dealing, 0, chosen))
            return false;
    }
    return true;
}

static bool each_case(struct ranging *ranging)
{
    switch (ranging->formula->kind) {
    case SPATIAL_SPLIT:
        return each_split(ranging);
    case SPATIAL_INSIDE:
        return offer(ranging, (struct spatial_case){.state = pi_open(ranging->space, ranging->state),
                                                    .name = PI_NO_NAME});
    case SPATIAL_EXISTS:
        return each_name(ranging);
    case SPATIAL_FRESH:
        return offer_new_name(ranging);
    case SPATIAL_HIDDEN:
        return each_revelation(ranging, PI_NO_NAME);
    case SPATIAL_REVEAL:
        return each_revelation(ranging, ranging->environment[ranging->formula->names.items[0]]);
    default:
        return each_step(ranging);
    }
}

bool spatial_each_case(struct pi_space *space, const struct spatial_formula *formula,
                       const struct pi_state *state, pi_name *environment, spatial_visitor *visit,
                       void *context)
{
    struct pool_mark mark = space->pool.top;
    bool finished = each_case(&(struct ranging){space, formula, state, environment, visit, context});
    space->pool.top = mark;
    return finished;
}
