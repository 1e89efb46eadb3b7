#include "tests/cctl2cspt/naive.h"

#include <string.h>

enum { PER_STATE = (1 << SAMPLE_FLUENTS) * (SAMPLE_EVENTS + 1), MOST_VARIABLES = 4 };

struct move {
    unsigned from, to;
    event_id event; /* EVENT_TAU for all that is neither visible nor a tock */
};

struct naive {
    const struct sample *sample;
    bool timed;
    unsigned count;
    GArray *positions, *moves;
    unsigned *numbers;  /* of the positions that can be reached, from 1 */
    GHashTable *closed; /* from a formula to where it holds */
    bool *variables[MOST_VARIABLES];
};

#define FOR_MOVES(move, naive)                                                                               \
    for (const struct move *(move) = (const struct move *)(naive)->moves->data,                              \
                           *end = (move) + (naive)->moves->len;                                              \
         (move) != end; (move)++)

static unsigned number_of(struct naive *naive, struct naive_position position)
{
    unsigned kind = position.event == EVENT_TAU ? 0 : position.event - SAMPLE_A + 1;
    unsigned *number =
        &naive->numbers[position.state * PER_STATE + (kind << SAMPLE_FLUENTS) + position.fluents];
    if (*number == 0)
        *number = g_array_append_val(naive->positions, position)->len;
    return *number - 1;
}

struct naive_position naive_start(const struct naive *naive)
{
    struct naive_position start = {0};
    for (unsigned i = 0; i < SAMPLE_FLUENTS; i++)
        start.fluents |= (unsigned)naive->sample->fluents[i]->initially << i;
    return start;
}

struct naive_position naive_follow(const struct naive *naive, struct naive_position from,
                                   struct lts_edge edge)
{
    struct naive_position to = {edge.target, from.fluents, edge.event >= SAMPLE_A ? edge.event : EVENT_TAU};
    for (unsigned i = 0; i < SAMPLE_FLUENTS; i++) {
        if (event_set_has(naive->sample->fluents[i]->until, edge.event))
            to.fluents &= ~(1U << i);
        if (event_set_has(naive->sample->fluents[i]->events, edge.event))
            to.fluents |= 1U << i;
    }
    return to;
}

static void add_move(struct naive *naive, unsigned from, event_id event, struct naive_position to)
{
    g_array_append_val(naive->moves,
                       ((struct move){from, number_of(naive, to), event == EVENT_TICK ? EVENT_TAU : event}));
}

struct naive *naive_new(const struct sample *sample, bool timed)
{
    const struct lts *lts = sample->lts;
    struct naive *naive = g_new(struct naive, 1);
    *naive = (struct naive){sample,
                            timed,
                            .positions = g_array_new(false, false, sizeof(struct naive_position)),
                            .moves = g_array_new(false, false, sizeof(struct move)),
                            .numbers = g_new0(unsigned, lts->state_count *PER_STATE),
                            .closed = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (number_of(naive, naive_start(naive)); naive->count < naive->positions->len; naive->count++) {
        struct naive_position at = g_array_index(naive->positions, struct naive_position, naive->count);
        bool terminated = at.state == lts->state_count - 1,
             stuck = lts->first[at.state] == lts->first[at.state + 1];
        if (at.event != EVENT_TAU)
            add_move(naive, naive->count, EVENT_TAU,
                     (struct naive_position){at.state, at.fluents, EVENT_TAU});
        else if (stuck)
            add_move(naive, naive->count, terminated && timed ? EVENT_TOCK : EVENT_TAU, at);
        else
            LTS_FOR_EDGES (edge, lts, at.state)
                add_move(naive, naive->count, edge->event, naive_follow(naive, at, *edge));
    }
    return naive;
}

void naive_free(struct naive *naive)
{
    g_array_unref(naive->positions);
    g_array_unref(naive->moves);
    g_hash_table_unref(naive->closed);
    g_free(naive->numbers);
    g_free(naive);
}

/* What is known about a path formula on a run so far. */
enum status { PENDING, MET, BROKEN, STATUSES };

/* Looks at a position `time` tocks after the beginning, where the operands are `f` and `g`. */
static enum status look(const struct formula *formula, uint32_t time, bool f, bool g)
{
    bool within = time >= formula->low && time <= formula->high, past = time > formula->high;
    switch (formula->kind) {
    case FORMULA_EVENTUALLY:
        return within && g ? MET : past ? BROKEN : PENDING;
    case FORMULA_ALWAYS:
        return within && !g ? BROKEN : past ? MET : PENDING;
    case FORMULA_UNTIL:
        return within && g ? MET : past || !f ? BROKEN : PENDING;
    case FORMULA_WEAK_UNTIL:
        return (within && g) || past ? MET : !f ? BROKEN : PENDING;
    case FORMULA_RELEASE:
        return within && !g ? BROKEN : past || f ? MET : PENDING;
    default:
        if (time == formula->high)
            return g ? MET : BROKEN;
        return f || formula->kind == FORMULA_NEXT     ? PENDING
               : formula->kind == FORMULA_CONDITIONAL ? MET
                                                      : BROKEN;
    }
}

/* A position, the time up to the largest that matters, and the status before the position is looked at. */
struct product {
    const struct naive *naive;
    const struct formula *formula;
    const bool *left, *right;
    unsigned times;
};

static size_t place(const struct product *product, unsigned position, unsigned time, enum status status)
{
    return (position * product->times + (status == PENDING ? MIN(time, product->times - 1) : 0)) * STATUSES +
           status;
}

/* One round: whether any place with a move into `reaching`, or with a move that counts into `endless`, is
 * new. Only places whose status is `wanted`, or PENDING if `patient`, count. */
static bool spread(const struct product *product, enum status wanted, bool patient, const bool *endless,
                   bool *reaching)
{
    bool grown = false;
    FOR_MOVES (move, product->naive)
        for (unsigned variant = 0; variant <= product->times; variant++) {
            unsigned time = variant % product->times;
            enum status before = variant < product->times ? PENDING : wanted;
            enum status after = before != PENDING ? before
                                                  : look(product->formula, time, product->left[move->from],
                                                         product->right[move->from]);
            size_t from = place(product, move->from, time, before),
                   to = place(product, move->to, time + (move->event == EVENT_TOCK), after);
            bool counts = (move->event == EVENT_TOCK || !product->naive->timed) &&
                          (after == wanted || (after == PENDING && patient));
            if (!reaching[from] && (reaching[to] || (counts && endless[to])))
                grown = reaching[from] = true;
        }
    return grown;
}

/* Emerson and Lei: the greatest set from which a move that counts can be reached that leads into the set. */
static void evaluate_temporal(const struct naive *naive, const struct formula *formula, const bool *left,
                              const bool *right, bool *holds)
{
    struct product product = {naive, formula, left != NULL ? left : right, right,
                              (formula->high == FORMULA_UNBOUNDED ? formula->low : formula->high) + 2};
    bool weak = formula->kind == FORMULA_ALWAYS || formula->kind == FORMULA_WEAK_UNTIL ||
                formula->kind == FORMULA_RELEASE;
    size_t size = place(&product, naive->count, 0, PENDING);
    bool *endless = g_new(bool, size), *reaching = memset(g_new(bool, size), true, size);
    do {
        memcpy(endless, reaching, size);
        memset(reaching, false, size);
        while (spread(&product, formula->all ? BROKEN : MET, weak != formula->all, endless, reaching))
            continue;
    } while (memcmp(endless, reaching, size) != 0);
    for (unsigned i = 0; i < naive->count; i++)
        holds[i] = endless[place(&product, i, 0, PENDING)] != formula->all;
    g_free(endless);
    g_free(reaching);
}

static void evaluate_modality(struct naive *naive, const struct formula *formula, const bool *right,
                              bool *holds)
{
    memset(holds, formula->all, naive->count);
    for (bool grown = true; grown;) {
        grown = false;
        FOR_MOVES (move, naive) {
            struct naive_position after = g_array_index(naive->positions, struct naive_position, move->to);
            after.event = EVENT_TAU;
            bool decides = move->event == EVENT_TAU ? holds[move->to] != formula->all
                                                    : event_set_has(formula->events, move->event) &&
                                                          right[number_of(naive, after)] != formula->all;
            if (decides && holds[move->from] == formula->all) {
                holds[move->from] = !formula->all;
                grown = true;
            }
        }
    }
}

static bool holds_locally(const struct naive *naive, const struct formula *formula, unsigned number,
                          bool left, bool right)
{
    struct naive_position position = g_array_index(naive->positions, struct naive_position, number);
    switch (formula->kind) {
    case FORMULA_EVENTS:
        return event_set_has(formula->events, position.event);
    case FORMULA_FLUENT:
        return position.fluents >> (formula->name[0] - 'p') & 1;
    case FORMULA_NOT:
        return !right;
    case FORMULA_AND:
        return left && right;
    case FORMULA_OR:
        return left || right;
    case FORMULA_IMPLIES:
        return !left || right;
    case FORMULA_IFF:
        return left == right;
    case FORMULA_VARIABLE:
        return naive->variables[formula->variable][number];
    default:
        return formula->kind == FORMULA_TRUE;
    }
}

static bool *evaluate(struct naive *naive, const struct formula *formula)
{
    if (formula == NULL)
        return NULL;
    bool *holds = memset(g_new(bool, naive->count), formula->kind == FORMULA_GREATEST, naive->count);
    while (formula->kind == FORMULA_LEAST || formula->kind == FORMULA_GREATEST) {
        naive->variables[formula->variable] = holds;
        g_autofree bool *next = evaluate(naive, formula->right);
        if (memcmp(next, holds, naive->count) == 0)
            return holds;
        memcpy(holds, next, naive->count);
    }
    g_autofree bool *left = evaluate(naive, formula->left), *right = evaluate(naive, formula->right);
    if (formula->kind == FORMULA_AFTER)
        evaluate_modality(naive, formula, right, holds);
    else if (formula->kind >= FORMULA_EVENTUALLY && formula->kind <= FORMULA_SUCCESSOR)
        evaluate_temporal(naive, formula, left, right, holds);
    else
        for (unsigned i = 0; i < naive->count; i++)
            holds[i] = holds_locally(naive, formula, i, left != NULL && left[i], right != NULL && right[i]);
    return holds;
}

bool naive_holds(struct naive *naive, const struct formula *formula, struct naive_position position)
{
    if (!g_hash_table_contains(naive->closed, formula))
        g_hash_table_insert(naive->closed, (void *)formula, evaluate(naive, formula));
    return ((const bool *)g_hash_table_lookup(naive->closed, formula))[number_of(naive, position)];
}
