#include "languages/kandisti/uctl/checker.h"

#include "languages/game/family.h"

enum { REPORT_EVERY = 1 << 16 };
/* Once a state is stuck, the rest may be endless and still not decide. So the search ends when it has grown
 * by this factor and so many states more. */
enum { PATIENCE_FACTOR = 4, PATIENCE_STATES = 1 << 18 };

/* The moves of one player that are being collected. They are the checker's, from `first` on. */
struct junction {
    bool all;
    bool is_decided; /* a constant has won it for that player, so the other moves do not matter */
    uint16_t priority;
    uint32_t first;
};

static struct junction begin(const struct uctl_checker *checker, bool all, uint16_t priority)
{
    return (struct junction){.all = all, .priority = priority, .first = checker->move_count};
}

static inline void add_move(struct uctl_checker *checker, struct junction *junction, uint32_t vertex)
{
    if (vertex <= VERTEX_TRUE) {
        junction->is_decided |= vertex != junction->all;
        return;
    }
    if (checker->move_count == checker->move_room) {
        checker->move_room = MAX(64, 2 * checker->move_room);
        checker->moves = g_renew(uint32_t, checker->moves, checker->move_room);
    }
    checker->moves[checker->move_count++] = vertex;
}

/* The vertex that stands for the junction. */
static uint32_t finish(struct uctl_checker *checker, const struct junction *junction)
{
    size_t count = checker->move_count - junction->first;
    checker->move_count = junction->first;
    if (junction->is_decided || count == 0)
        return junction->all != junction->is_decided;
    if (count == 1)
        return checker->moves[junction->first];
    uint32_t inner =
        game_add(&checker->game, (struct vertex){.priority = junction->priority, .is_inner = true});
    game_close(&checker->game, inner, junction->all, checker->moves + junction->first, count);
    return inner;
}

static uint32_t position(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state)
{
    uint32_t *cell = uctl_instance_cell(&checker->instances, instance, UCTL_BY_STATE, state);
    if (checker->assumed != NULL)
        return (bool)g_hash_table_contains(checker->assumed, GUINT_TO_POINTER(*cell)) == checker->winner;
    if (*cell == 0)
        *cell = game_add(&checker->game, (struct vertex){.meaning = {instance->number, state},
                                                         .priority = instance->formula->priority});
    return *cell;
}

static event_id labels_of_state(struct uctl_checker *checker, uint32_t state)
{
    struct kandisti_model *model = checker->model;
    event_id *labels = &checker->space.states[state].labels;
    if (*labels == UCTL_UNLABELLED)
        *labels =
            model->base.operations->state_event == NULL
                ? EVENT_TAU
                : model->base.operations->state_event(&model->base, uctl_space_words(&checker->space, state));
    return *labels;
}

/* The vertex that is won in the products that have a step with these labels, or in those that lack it. */
static uint32_t option_vertex(struct uctl_checker *checker, event_id labels, bool present)
{
    GArray *vertices = checker->option_vertices;
    if (vertices->len < 2 * (labels + 1))
        g_array_set_size(vertices, 2 * (labels + 1));
    uint32_t *known = &g_array_index(vertices, uint32_t, 2 * labels + present); /* the vertex, plus 1 */
    if (*known != 0)
        return *known - 1;
    uint32_t vertex = present;
    const struct datum *set = labels_of_event(checker->model->labels, labels);
    for (const struct datum *const *label = set->items; label < set->items + set->count; label++) {
        if ((*label)->items[0] != checker->model->may->items[0])
            continue;
        bdd having = bdd_option(checker->products, (*label)->items[1]->integer);
        vertex =
            game_add(&checker->game,
                     (struct vertex){.kind = VERTEX_SOME,
                                     .is_settled = true,
                                     .condition = present ? having : bdd_not(checker->products, having)});
    }
    *known = vertex + 1;
    return vertex;
}

static uint32_t vertex_for(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state);

static uint32_t sequel_vertex(struct uctl_checker *checker, struct uctl_instance *sequel, uint32_t state)
{
    return sequel->formula->is_local ? vertex_for(checker, sequel, state) : position(checker, sequel, state);
}

static void add_sequels(struct uctl_checker *checker, struct junction *junction,
                        struct uctl_instance *instance, struct lts_edge step)
{
    struct uctl_instance *const *sequel = uctl_instance_sequels(&checker->instances, instance, step.event);
    bool takes_turn =
        instance->formula->all_bindings != junction->all && (sequel[0] == NULL || sequel[1] != NULL);
    struct junction bindings = begin(checker, !junction->all, junction->priority);
    struct junction *receiver = takes_turn ? &bindings : junction;
    for (; *sequel != NULL && !receiver->is_decided; sequel++)
        add_move(checker, receiver, sequel_vertex(checker, *sequel, step.target));
    if (takes_turn)
        add_move(checker, junction, finish(checker, &bindings));
}

/* In a family, "every step" asks that the product lacks the step or else ..., and "some step" that it has the
 * step and ... */
static void add_step(struct uctl_checker *checker, struct junction *junction, struct uctl_instance *instance,
                     struct lts_edge step)
{
    uint32_t option =
        checker->products == NULL ? VERTEX_TRUE : option_vertex(checker, step.event, !junction->all);
    if (option <= VERTEX_TRUE) {
        add_sequels(checker, junction, instance, step);
        return;
    }
    struct junction guarded = begin(checker, !junction->all, junction->priority);
    add_move(checker, &guarded, option);
    add_sequels(checker, &guarded, instance, step);
    add_move(checker, junction, finish(checker, &guarded));
}

/* Adds the instance to the junction: by its parts if they belong to the same player, and else as one move. */
static void add_instance(struct uctl_checker *checker, struct junction *junction,
                         struct uctl_instance *instance, uint32_t state)
{
    const struct uctl *formula = instance->formula;
    if ((formula->kind != UCTL_JUNCTION && formula->kind != UCTL_STEP) || formula->all != junction->all) {
        add_move(checker, junction, vertex_for(checker, instance, state));
    } else if (formula->kind == UCTL_JUNCTION) {
        for (int i = 0; i < 2 && !junction->is_decided; i++)
            add_instance(checker, junction, uctl_instance_operand(&checker->instances, instance, i), state);
    } else {
        const struct uctl_state *source = &checker->space.states[state];
        if (source->is_stuck)
            add_move(checker, junction, checker->assumed != NULL ? !checker->winner : checker->unknown);
        for (uint32_t i = 0; i < source->count && !junction->is_decided; i++)
            add_step(checker, junction, instance, checker->space.edges[source->first + i]);
    }
}

static uint32_t vertex_for(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state)
{
    const struct uctl *formula = instance->formula;
    switch (formula->kind) {
    case UCTL_CONSTANT:
        return formula->all;
    case UCTL_LABEL:
        return uctl_instance_holds(&checker->instances, instance, labels_of_state(checker, state));
    case UCTL_COMPARISON:
        return uctl_instance_holds(&checker->instances, instance, EVENT_TAU);
    case UCTL_FIXPOINT:
        return position(checker, instance, state);
    default:
        break;
    }
    struct junction junction = begin(checker, formula->all, formula->priority);
    add_instance(checker, &junction, instance, state);
    return finish(checker, &junction);
}

static void close_position(struct uctl_checker *checker, uint32_t vertex)
{
    struct game *game = &checker->game;
    struct uctl_instance *instance = checker->instances.all->pdata[game->vertices[vertex].meaning[0]];
    if (instance->formula->kind == UCTL_FIXPOINT)
        instance = uctl_instance_operand(&checker->instances, instance, 0);
    uint32_t body = vertex_for(checker, instance, game->vertices[vertex].meaning[1]);
    if (body <= VERTEX_TRUE) {
        game_close(game, vertex, body, NULL, 0);
    } else if (game->vertices[body].is_inner && body == game->vertex_count - 1) {
        /* Nothing else moves to that vertex, so the position takes its place. */
        struct vertex inner = game->vertices[--game->vertex_count], *closed = &game->vertices[vertex];
        closed->kind = inner.kind;
        closed->first = inner.first;
        closed->count = inner.count;
    } else {
        game_close(game, vertex, false, &body, 1);
    }
}

static bool is_over_limit(const struct uctl_checker *checker)
{
    return checker->options->state_limit != 0 &&
           checker->space.reached.states > checker->options->state_limit;
}

static bool expand(void *context, const uint32_t *vertices, size_t count)
{
    struct uctl_checker *checker = context;
    struct game *game = &checker->game;
    uint32_t states[GAME_BATCH];
    for (size_t i = 0; i < count; i++)
        states[i] = game->vertices[vertices[i]].meaning[1];
    game->failed |= !uctl_space_expand(&checker->space, states, count) || !budget_is_open(game->budget) ||
                    diagnostics_error_count(checker->model->diagnostics) > checker->error_count;
    for (size_t i = 0; i < count && !game->failed; i++) {
        close_position(checker, vertices[i]);
        game->failed |= checker->instances.failed || checker->model->is_unsure;
    }
    const struct search_options *options = checker->options;
    if (options->report_progress != NULL &&
        checker->space.reached.states >= checker->reported + REPORT_EVERY) {
        checker->reported = checker->space.reached.states;
        options->report_progress(&checker->space.reached, options->progress_context);
    }
    uint64_t met = checker->space.reached.states;
    if (checker->patience == 0 && checker->space.first_stuck != NUMBERING_NONE)
        checker->patience = PATIENCE_FACTOR * met + PATIENCE_STATES;
    return !is_over_limit(checker) && (checker->patience == 0 || met <= checker->patience);
}

static void solve(void *context, const struct game_region *region)
{
    struct uctl_checker *checker = context;
    if (checker->products != NULL)
        game_solve_family(&checker->game, region, checker->products);
    else
        game_solve(&checker->game, region);
}

void uctl_checker_init(struct uctl_checker *checker, struct kandisti_model *model, struct machine *machine,
                       const uint64_t *initial, const struct uctl *formula, struct bdd_table *products,
                       const struct search_options *options)
{
    *checker = (struct uctl_checker){.model = model,
                                     .options = options,
                                     .products = products,
                                     .error_count = diagnostics_error_count(model->diagnostics),
                                     .option_vertices = g_array_new(false, true, sizeof(uint32_t))};
    game_init(&checker->game, options->budget);
    checker->unknown = game_add(&checker->game, (struct vertex){.stays_open = true});
    checker->game.failed |= !uctl_space_init(&checker->space, machine, initial, options->budget);
    uctl_instances_init(&checker->instances, model, options->budget);
    checker->formula = uctl_instance_of(&checker->instances, formula, &(struct bindings){0});
    checker->root = position(checker, checker->formula, 0);
    checker->game.failed |= checker->instances.failed;
}

void uctl_checker_clear(struct uctl_checker *checker)
{
    game_clear(&checker->game);
    uctl_space_clear(&checker->space);
    uctl_instances_clear(&checker->instances);
    g_array_unref(checker->option_vertices);
    g_free(checker->moves);
}

bool uctl_checker_run(struct uctl_checker *checker)
{
    struct uctl_space *space = &checker->space;
    checker->model->is_unsure = false;
    checker->model->is_probing = true;
    bool is_settled =
        game_settle(&checker->game, checker->root, &(struct game_search){expand, solve, checker});
    checker->model->is_probing = false;
    if (!is_settled && !checker->game.failed && space->first_stuck != NUMBERING_NONE) {
        /* This time the machine says why it fails. */
        space->machine->operations->expand(space->cursor, uctl_space_words(space, space->first_stuck), 1,
                                           &(struct steps){0});
        checker->game.failed = true;
    }
    return is_settled;
}

bool uctl_checker_wins(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state)
{
    return vertex_for(checker, instance, state) == checker->winner;
}

bool uctl_checker_wins_step(struct uctl_checker *checker, struct uctl_instance *instance,
                            struct lts_edge step)
{
    struct junction junction = begin(checker, instance->formula->all, 0);
    add_step(checker, &junction, instance, step);
    return finish(checker, &junction) == checker->winner;
}

bool uctl_checker_wins_sequel(struct uctl_checker *checker, struct uctl_instance *instance, uint32_t state)
{
    return sequel_vertex(checker, instance, state) == checker->winner;
}
