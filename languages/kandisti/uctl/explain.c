/* An explanation is one play of the game, in which the winner follows the strategy. Where the loser has the
 * choice of two subformulas, the play takes the one that has more to show. Where the loser has the choice of
 * a step, it ends with a remark, since no one run proves a claim about every step. */
#include "languages/kandisti/uctl/checker.h"

enum { MOST_LINES = 100000 };

struct narrator {
    struct uctl_checker *checker;
    GArray *lines;
    GHashTable *visited; /* from a vertex to how many lines there were when the play came to it */
    uint32_t state;
    unsigned depth;
};

/* Whether the winner is the one who moves. */
static bool winner_chooses(const struct narrator *narrator, const struct uctl *formula)
{
    return formula->all != narrator->checker->winner;
}

static bool can_show_step(const struct narrator *narrator, const struct uctl *formula)
{
    if (formula == NULL)
        return false;
    if (formula->kind == UCTL_STEP)
        return winner_chooses(narrator, formula) && !formula->is_final;
    return formula->kind == UCTL_RECURSION || can_show_step(narrator, formula->operands[0]) ||
           can_show_step(narrator, formula->operands[1]);
}

static void add_remark(struct narrator *narrator, char *text)
{
    g_array_append_val(narrator->lines, ((struct explanation_line){.depth = narrator->depth, .text = text}));
}

static void write_values(const struct uctl_variable *variable, const struct bindings *bindings, GString *out)
{
    if (variable == NULL)
        return;
    write_values(variable->outer, bindings, out);
    if (bindings->values[variable->slot] == NULL)
        return;
    g_string_append_printf(out, "%s %%%s = ", out->len == 0 ? ", with" : ",", variable->name);
    datum_write(bindings->values[variable->slot], out);
}

/* Says how the instance, which the winner wins, stands in this state. */
static void remark_on(struct narrator *narrator, const struct uctl_instance *instance)
{
    const struct uctl *formula = instance->formula;
    bool holds = narrator->checker->winner != formula->is_negated;
    if (formula->is_final && (holds || formula->text.source != NULL)) {
        add_remark(narrator, g_strdup(holds ? "no step is possible here" : "a step is possible here"));
    } else if (formula->text.source != NULL && formula->kind != UCTL_CONSTANT) {
        g_autofree char *text = uctl_text(formula->text);
        g_autoptr(GString) values = g_string_new("");
        struct bindings bindings = uctl_instance_bindings(instance);
        write_values(formula->scope, &bindings, values);
        add_remark(narrator,
                   g_strdup_printf("`%s` %s here%s", text, holds ? "holds" : "does not hold", values->str));
    }
}

static void add_step(struct narrator *narrator, struct lts_edge step)
{
    struct language_model *model = &narrator->checker->model->base;
    const struct language_operations *operations = model->operations;
    const uint64_t *source = uctl_space_words(&narrator->checker->space, narrator->state);
    const uint64_t *target = uctl_space_words(&narrator->checker->space, step.target);
    struct explanation_line line = {.depth = narrator->depth, .is_step = true};
    line.text = operations->step_text != NULL ? operations->step_text(model, source, step.event, target)
                                              : operations->event_text(model, step.event);
    line.state = operations->state_text(model, target);
    g_array_append_val(narrator->lines, line);
    narrator->state = step.target;
}

/* Assumes the positions to which the strategy may lead from `vertex`. */
static void assume_strategy(struct uctl_checker *checker, uint32_t vertex)
{
    const struct game *game = &checker->game;
    const struct vertex *from = &game->vertices[vertex];
    bool chooses = (from->kind == VERTEX_SOME) == checker->winner;
    for (uint32_t i = 0; i < (chooses ? 1 : from->count); i++) {
        uint32_t next = chooses ? from->choice : game->moves[from->first + i];
        if (game->vertices[next].is_inner)
            assume_strategy(checker, next);
        else
            g_hash_table_add(checker->assumed, GUINT_TO_POINTER(next));
    }
}

/* False if the play has been here before. It then repeats the steps since. */
static bool come_to_position(struct narrator *narrator, struct uctl_instance *instance)
{
    struct uctl_checker *checker = narrator->checker;
    uint32_t vertex = *uctl_instance_cell(&checker->instances, instance, UCTL_BY_STATE, narrator->state);
    void *earlier = NULL;
    if (g_hash_table_lookup_extended(narrator->visited, GUINT_TO_POINTER(vertex), NULL, &earlier)) {
        for (guint i = GPOINTER_TO_UINT(earlier); i < narrator->lines->len; i++) {
            struct explanation_line *line = &g_array_index(narrator->lines, struct explanation_line, i);
            line->starts_loop = line->is_step;
            if (line->is_step)
                break;
        }
        return false;
    }
    g_hash_table_insert(narrator->visited, GUINT_TO_POINTER(vertex), GUINT_TO_POINTER(narrator->lines->len));
    g_hash_table_remove_all(checker->assumed);
    assume_strategy(checker, vertex);
    return true;
}

/* Which operand the play goes on with. */
static int pass_junction(struct narrator *narrator, struct uctl_instance *instance)
{
    struct uctl_checker *checker = narrator->checker;
    const struct uctl *formula = instance->formula;
    if (winner_chooses(narrator, formula))
        return !uctl_checker_wins(checker, uctl_instance_operand(&checker->instances, instance, 0),
                                  narrator->state);
    int interest[2];
    for (int i = 0; i < 2; i++)
        interest[i] = 2 * formula->operands[i]->is_recursive + can_show_step(narrator, formula->operands[i]);
    int taken = interest[1] >= interest[0];
    if (!formula->is_recursive)
        remark_on(narrator, uctl_instance_operand(&checker->instances, instance, !taken));
    return taken;
}

/* What the play goes on with after the step, or NULL. */
static struct uctl_instance *pass_step(struct narrator *narrator, struct uctl_instance *instance)
{
    struct uctl_checker *checker = narrator->checker;
    const struct uctl_state *source = &checker->space.states[narrator->state];
    const struct lts_edge *step = &checker->space.edges[source->first], *last = step + source->count - 1;
    while (step < last && !uctl_checker_wins_step(checker, instance, *step))
        step++;
    add_step(narrator, *step);
    struct uctl_instance *const *sequels = uctl_instance_sequels(&checker->instances, instance, step->event);
    if (*sequels == NULL)
        add_remark(narrator, g_strdup("that step fits no action that the formula allows here"));
    bool chooses = instance->formula->all_bindings != checker->winner;
    while (*sequels != NULL && sequels[1] != NULL &&
           !(chooses && uctl_checker_wins_sequel(checker, *sequels, step->target)))
        sequels++;
    return *sequels;
}

/* Plays one move, and tells whether what follows has a vertex of its own. */
static struct uctl_instance *pass(struct narrator *narrator, struct uctl_instance *instance,
                                  bool *is_position)
{
    struct uctl_instances *instances = &narrator->checker->instances;
    const struct uctl *formula = instance->formula;
    struct uctl_instance *next = NULL;
    if (formula->kind == UCTL_STEP)
        next = pass_step(narrator, instance);
    else
        next = uctl_instance_operand(instances, instance,
                                     formula->kind == UCTL_JUNCTION ? pass_junction(narrator, instance) : 0);
    *is_position = next != NULL && (next->formula->kind == UCTL_FIXPOINT ||
                                    (formula->kind == UCTL_STEP && !next->formula->is_local));
    return next;
}

/* A temporal operator that the play enters for the first time is named, and its run is indented. */
static void name_once(struct narrator *narrator, const struct uctl_instance *instance, GHashTable *named)
{
    const struct uctl *formula = instance->formula;
    if (formula->kind == UCTL_FIXPOINT && g_hash_table_add(named, (void *)formula) &&
        instance != narrator->checker->formula) {
        remark_on(narrator, instance);
        narrator->depth++;
    }
}

static void narrate(struct narrator *narrator)
{
    struct uctl_checker *checker = narrator->checker;
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    bool is_position = true;
    for (struct uctl_instance *instance = checker->formula; instance != NULL && !checker->instances.failed;) {
        const struct uctl *formula = instance->formula;
        if (narrator->lines->len >= MOST_LINES) {
            add_remark(narrator, g_strdup("the run goes on, but is too long to show"));
            return;
        }
        if (is_position && !come_to_position(narrator, instance))
            return;
        /* A junction that the user wrote, or one that guards against a final state, is worth taking apart. */
        if (formula->kind != UCTL_JUNCTION && !can_show_step(narrator, formula)) {
            if (instance != checker->formula)
                remark_on(narrator, instance);
            return;
        }
        name_once(narrator, instance, named);
        instance = pass(narrator, instance, &is_position);
    }
}

GArray *uctl_explain(struct uctl_checker *checker)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL), assumed = g_hash_table_new(NULL, NULL);
    struct narrator narrator = {checker, g_array_new(false, false, sizeof(struct explanation_line)), visited,
                                0, 0};
    checker->assumed = assumed;
    checker->winner = checker->game.vertices[checker->root].verifier_wins;
    narrate(&narrator);
    checker->assumed = NULL;
    if (narrator.lines->len == 0)
        g_clear_pointer(&narrator.lines, g_array_unref);
    return narrator.lines;
}
