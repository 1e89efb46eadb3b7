#include "languages/slmc/logic/equations.h"

#include "languages/game/game.h"

enum {
    FIRST_GAME = 64, /* terms reached; each later game waits for four times as many */
    /* A search that has passed over many old variables defines one new one for each so many, even once it has
     * its answer. Otherwise search after search could cross the same undecided region. */
    CROSSINGS_PER_DEFINITION = 16,
};

struct term {
    uint32_t first_edge, edge_count; /* a variable has one edge once it is defined */
    uint32_t last_use;               /* the newest edge that leads here, or 0 */
    uint32_t waiting;                /* operands that are not decided */
    uint32_t place;                  /* in the queue, if it is there */
    term_id choice;                  /* the operand that decided it */
    uint32_t decided_at;             /* 0 while it is not */
    uint32_t tag;
    uint8_t priority;
    uint8_t partial_in, stuck_in; /* the round in which its right side, or its value, was found unknown */
    bool is_variable : 1, is_conjunction : 1, value : 1, is_listed : 1;
};

struct edge {
    term_id from, to;
    uint32_t previous_use;
};

struct equations {
    struct budget *budget;
    equations_definer *define;
    void *context;
    struct term *terms;
    struct edge *edges;
    term_id *queue; /* of all searches under way, the innermost last */
    uint32_t term_count, edge_count, queue_count, clock;
    uint64_t unknown_operands;
    uint8_t round;
    bool has_stopped;
};

static bool reserve(struct equations *equations, void *address, size_t count, size_t size)
{
    if (count >= UINT32_MAX)
        budget_end(equations->budget, BUDGET_OUT_OF_MEMORY);
    equations->has_stopped |= count >= UINT32_MAX || !budget_reserve(equations->budget, address, count, size);
    return !equations->has_stopped;
}

struct equations *equations_new(struct budget *budget, equations_definer *define, void *context)
{
    struct equations *equations = g_new(struct equations, 1);
    *equations = (struct equations){.budget = budget,
                                    .define = define,
                                    .context = context,
                                    .term_count = TERM_UNKNOWN + 1,
                                    .edge_count = 1,
                                    .round = 1};
    if (reserve(equations, &equations->terms, equations->term_count, sizeof *equations->terms))
        memset(equations->terms, 0, equations->term_count * sizeof *equations->terms);
    return equations;
}

void equations_free(struct equations *equations)
{
    budget_release(equations->terms);
    budget_release(equations->edges);
    budget_release(equations->queue);
    g_free(equations);
}

static term_id add_term(struct equations *equations, struct term term)
{
    if (!reserve(equations, &equations->terms, (size_t)equations->term_count + 1, sizeof term))
        return TERM_UNKNOWN;
    equations->terms[equations->term_count] = term;
    return equations->term_count++;
}

term_id equations_variable(struct equations *equations, uint8_t priority, uint32_t tag)
{
    return add_term(equations, (struct term){.tag = tag, .priority = priority, .is_variable = true});
}

static void set_operands(struct equations *equations, term_id from, const term_id *operands, size_t count)
{
    if (!reserve(equations, &equations->edges, equations->edge_count + count, sizeof *equations->edges))
        return;
    struct term *term = &equations->terms[from];
    term->first_edge = equations->edge_count;
    for (size_t i = 0; i < count; i++) {
        struct term *operand = &equations->terms[operands[i]];
        if (operand->is_listed)
            continue;
        operand->is_listed = true;
        equations->edges[equations->edge_count] = (struct edge){from, operands[i], operand->last_use};
        operand->last_use = equations->edge_count++;
        equations->unknown_operands += operands[i] == TERM_UNKNOWN;
    }
    for (size_t i = 0; i < count; i++)
        equations->terms[operands[i]].is_listed = false;
    term->waiting = term->edge_count = equations->edge_count - term->first_edge;
}

term_id equations_join(struct equations *equations, bool is_conjunction, const term_id *operands,
                       size_t count)
{
    if (count == 0)
        return is_conjunction;
    size_t alike = 1;
    while (alike < count && operands[alike] == operands[0])
        alike++;
    if (alike == count)
        return operands[0];
    term_id term = add_term(equations, (struct term){.is_conjunction = is_conjunction});
    set_operands(equations, term, operands, count);
    return equations->has_stopped ? TERM_UNKNOWN : term;
}

term_id equations_simplify(const struct equations *equations, term_id term)
{
    return term > TERM_UNKNOWN && equations->terms[term].decided_at != 0 ? equations->terms[term].value
                                                                         : term;
}

static void enqueue(struct equations *equations, term_id term)
{
    if (reserve(equations, &equations->queue, (size_t)equations->queue_count + 1, sizeof term))
        equations->queue[equations->queue_count++] = term;
}

/* Queues the term for `spread`. */
static void decide(struct equations *equations, term_id id, bool value, term_id choice, uint32_t time)
{
    struct term *term = &equations->terms[id];
    term->value = value;
    term->choice = choice;
    term->decided_at = time;
    enqueue(equations, id);
}

/* Tells the users of the terms that were queued from `start` on, and takes those terms off the queue. */
static void spread(struct equations *equations, uint32_t start)
{
    for (uint32_t next = start; next < equations->queue_count; next++) {
        term_id decided = equations->queue[next];
        bool value = equations->terms[decided].value;
        for (uint32_t use = equations->terms[decided].last_use; use != 0;
             use = equations->edges[use].previous_use) {
            struct term *user = &equations->terms[equations->edges[use].from];
            if (user->decided_at == 0 && (value != user->is_conjunction || --user->waiting == 0))
                decide(equations, equations->edges[use].from, value, decided, ++equations->clock);
        }
    }
    equations->queue_count = start;
}

/* The edge to an earlier, partial right side stays, because a value that comes along it is right too. */
static void define(struct equations *equations, term_id variable)
{
    uint64_t unknown_before = equations->unknown_operands;
    term_id right_side = TERM_UNKNOWN;
    if (!equations->define(equations->context, equations->terms[variable].tag, &right_side))
        equations->has_stopped = true;
    if (equations->has_stopped)
        return;
    if (right_side < TERM_UNKNOWN) {
        uint32_t start = equations->queue_count;
        decide(equations, variable, right_side, right_side, ++equations->clock);
        spread(equations, start);
        return;
    }
    set_operands(equations, variable, &right_side, 1);
    equations->terms[variable].partial_in =
        equations->unknown_operands != unknown_before ? equations->round : 0;
}

/* The terms that one search has reached are in the queue from `start` on, and those before `next` have had
 * their operands queued. */
struct search {
    uint32_t start, next;
};

static bool is_among(const struct equations *equations, term_id term, uint32_t start, uint32_t end)
{
    uint32_t place = equations->terms[term].place;
    return place >= start && place < end && equations->queue[place] == term;
}

/* The terms that the search has explored are the vertices from FIRST_TERM on, in its order. One more, which
 * is open and only there if a move leads to it, stands for all that is unknown or not yet explored. */
enum { FIRST_TERM = VERTEX_TRUE + 1 };

static void write_game(const struct equations *equations, struct search search, struct game *game)
{
    uint32_t rest = FIRST_TERM + search.next - search.start, *moves = NULL;
    bool is_open = false;
    for (uint32_t i = search.start; i < search.next && !game->failed; i++) {
        const struct term *term = &equations->terms[equations->queue[i]];
        uint32_t vertex = game_add(game, (struct vertex){.priority = term->priority}), count = 0;
        game->failed |= !budget_reserve(game->budget, &moves, (size_t)term->edge_count + 1, sizeof *moves);
        for (uint32_t k = 0; k < term->edge_count && term->decided_at == 0 && !game->failed; k++) {
            term_id operand = equations->edges[term->first_edge + k].to;
            if (equations->terms[operand].decided_at != 0)
                continue;
            bool is_inside = is_among(equations, operand, search.start, search.next);
            moves[count++] = is_inside ? FIRST_TERM + equations->terms[operand].place - search.start : rest;
            is_open |= !is_inside;
        }
        /* A decided term has no moves, and no move leads to it. An undecided one without any is unknown. */
        if (count > 0 || term->decided_at != 0)
            game_close(game, vertex, term->is_conjunction, moves, count);
    }
    if (is_open)
        game_add(game, (struct vertex){.kind = VERTEX_OPEN});
    budget_release(moves);
}

static void play(struct equations *equations, struct search search)
{
    uint32_t start = equations->queue_count, time = ++equations->clock;
    struct game game;
    game_init(&game, equations->budget);
    write_game(equations, search, &game);
    game_solve_all(&game);
    equations->has_stopped |= game.failed;
    for (uint32_t i = search.start; i < search.next && !equations->has_stopped; i++) {
        const struct vertex *vertex = &game.vertices[FIRST_TERM + i - search.start];
        const struct term *term = &equations->terms[equations->queue[i]];
        if (term->decided_at != 0 || !vertex->is_settled)
            continue;
        term_id choice = equations->edges[term->first_edge].to;
        if (!term->is_variable && vertex->verifier_wins != term->is_conjunction)
            choice = equations->queue[search.start + vertex->choice - FIRST_TERM];
        decide(equations, equations->queue[i], vertex->verifier_wins, choice, time);
    }
    game_clear(&game);
    spread(equations, start);
}

static void reach(struct equations *equations, struct search search, term_id id)
{
    struct term *term = &equations->terms[id];
    if (id == TERM_UNKNOWN || term->decided_at != 0 || term->stuck_in == equations->round ||
        is_among(equations, id, search.start, equations->queue_count))
        return;
    term->place = equations->queue_count;
    enqueue(equations, id);
}

/* Returns how far this brings the search towards its due of definitions. */
static int explore(struct equations *equations, struct search search, term_id id)
{
    const struct term *term = &equations->terms[id];
    if (term->decided_at != 0)
        return 0;
    int credit = term->is_variable ? -1 : 0;
    if (term->edge_count == 0 || (term->partial_in != 0 && term->partial_in != equations->round)) {
        define(equations, id);
        term = &equations->terms[id];
        credit = CROSSINGS_PER_DEFINITION;
    }
    for (uint32_t k = 0; k < term->edge_count && term->decided_at == 0; k++)
        reach(equations, search, equations->edges[term->first_edge + k].to);
    return credit;
}

term_id equations_solve(struct equations *equations, term_id variable)
{
    if (variable <= TERM_UNKNOWN)
        return variable;
    struct search search = {equations->queue_count, equations->queue_count};
    reach(equations, search, variable);
    int64_t credit = 0;
    for (uint64_t game = FIRST_GAME; search.next < equations->queue_count && !equations->has_stopped;) {
        credit += explore(equations, search, equations->queue[search.next++]);
        bool is_over = search.next == equations->queue_count;
        if (equations->terms[variable].decided_at != 0 && credit >= 0)
            break;
        if (equations->has_stopped || (!is_over && search.next - search.start < game))
            continue;
        game *= 4;
        play(equations, search);
        for (uint32_t i = search.start; is_over && i < search.next; i++)
            equations->terms[equations->queue[i]].stuck_in = equations->round;
    }
    equations->queue_count = search.start;
    return equations->terms[variable].decided_at != 0 ? equations->terms[variable].value : TERM_UNKNOWN;
}

void equations_retry(struct equations *equations)
{
    g_assert(equations->round < UINT8_MAX);
    equations->round++;
}

static void add_grounds(const struct equations *equations, const struct term *term, GHashTable *grounds)
{
    bool needs_all = !term->is_variable && term->value == term->is_conjunction;
    for (uint32_t k = 0; k < (needs_all ? term->edge_count : 1); k++) {
        term_id operand = needs_all ? equations->edges[term->first_edge + k].to : term->choice;
        if (equations->terms[operand].is_variable)
            g_hash_table_add(grounds, GUINT_TO_POINTER(operand));
        else if (operand > TERM_UNKNOWN)
            add_grounds(equations, &equations->terms[operand], grounds);
    }
}

void equations_grounds(const struct equations *equations, term_id variable, GHashTable *grounds)
{
    add_grounds(equations, &equations->terms[variable], grounds);
}

bool equations_decided_before(const struct equations *equations, term_id first, term_id second)
{
    return equations->terms[first].decided_at != 0 &&
           equations->terms[first].decided_at < equations->terms[second].decided_at;
}
