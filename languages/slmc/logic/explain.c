#include "languages/slmc/logic/explain.h"

#include "cspt/base/thread.h"
#include "languages/language.h"
#include "languages/slmc/process/canonical.h"
#include "languages/slmc/process/text.h"

enum {
    MOST_LINES = 10000,
    MOST_FORKS = 200,        /* later parts of the reason are left out */
    MOST_EXAMPLE_STEPS = 12, /* that are shown where every step would do */
    MOST_THREADS_SHOWN = 64,
    LONGEST_QUOTE = 100,
};

#define TOO_LONG "is left out for its length"

struct explainer {
    struct spatial_evaluator *evaluator;
    struct pi_namer *namer;
    struct pool pool; /* the states along the way */
    GArray *lines;
    GHashTable *visits; /* by variable */
    unsigned forks;
    const char *gap; /* why the reason is not whole, or NULL */
};

/* One thread of the argument: that `formula` has `value` in `state`. */
struct claim {
    const struct spatial_formula *formula; /* NULL once it has been shown */
    bool value;
    struct pi_state state;
    pi_name environment[SPATIAL_SLOTS];
    struct spatial_grounds grounds;
    unsigned depth, fork; /* fork 0 tells the run; the others are remarks on it */
    unsigned steps, example_steps, last_step_line;
    bool has_recurred;                    /* since the last closed fixpoint */
    const struct spatial_formula *stated; /* the last formula whose value was said in this state */
};

struct visit {
    unsigned fork, line, steps;
};

static struct explanation_line *add_line(struct explainer *explainer, unsigned depth, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
static struct explanation_line *add_line(struct explainer *explainer, unsigned depth, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct explanation_line line = {.depth = depth, .text = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(explainer->lines, line);
    return &g_array_index(explainer->lines, struct explanation_line, explainer->lines->len - 1);
}

/* Says that the text of the claim's formula holds or fails, and then `rest`, which it frees. */
static void say(struct explainer *explainer, struct claim *claim, char *rest)
{
    const struct spatial_formula *told =
        claim->formula->kind == SPATIAL_RECURSION && claim->formula->names.count == 0 ? claim->formula->binder
                                                                                      : claim->formula;
    g_autofree char *quote = slmc_quote(told->span, LONGEST_QUOTE);
    add_line(explainer, claim->depth, "`%s` %s%s", quote,
             claim->value != told->is_negated ? "holds" : "fails", rest == NULL ? "" : rest);
    claim->stated = claim->formula;
    g_free(rest);
}

static void conclude(struct explainer *explainer, struct claim *claim, char *rest)
{
    say(explainer, claim, rest);
    claim->formula = NULL;
}

static char *state_text(struct explainer *explainer, const struct pi_state *state)
{
    return pi_state_text(explainer->namer, state, MOST_THREADS_SHOWN);
}

static term_id value_of(struct explainer *explainer, struct claim *claim,
                        const struct spatial_formula *formula)
{
    explainer->evaluator->grounds = &claim->grounds;
    term_id value = spatial_evaluate(explainer->evaluator, formula, &claim->state, claim->environment);
    explainer->evaluator->grounds = NULL;
    return value;
}

static void give_up(struct explainer *explainer, struct claim *claim)
{
    explainer->gap = explainer->lines->len >= MOST_LINES ? TOO_LONG : "could not be worked out";
    claim->formula = NULL;
}

static void argue(struct explainer *explainer, struct claim *claim);

static void argue_aside(struct explainer *explainer, const struct claim *claim,
                        const struct spatial_formula *formula, bool value)
{
    if (explainer->forks == MOST_FORKS || thread_stack_is_low()) {
        explainer->gap = explainer->gap != NULL ? explainer->gap : TOO_LONG;
        return;
    }
    g_autofree struct claim *aside = g_memdup2(claim, sizeof *claim);
    aside->formula = formula;
    aside->value = value;
    aside->depth++;
    aside->steps = aside->example_steps = 0;
    aside->fork = ++explainer->forks;
    g_hash_table_ref(aside->grounds.set);
    argue(explainer, aside);
    g_hash_table_unref(aside->grounds.set);
}

static void argue_atom(struct explainer *explainer, struct claim *claim)
{
    const struct spatial_formula *atom = claim->formula;
    bool is_so = claim->value != atom->is_dual;
    if (atom->kind == SPATIAL_COUNT) {
        uint32_t count = pi_component_count(explainer->evaluator->space, &claim->state);
        conclude(explainer, claim,
                 g_strdup_printf(": there %s %u component%s", count == 1 ? "is" : "are", count,
                                 count == 1 ? "" : "s"));
        return;
    }
    const char *first = pi_name_text(explainer->namer, claim->environment[atom->names.items[0]]);
    if (atom->kind == SPATIAL_FREE)
        conclude(explainer, claim, g_strdup_printf(": %s is %sfree here", first, is_so ? "" : "not "));
    else if (is_so)
        conclude(explainer, claim, g_strdup_printf(": both are %s", first));
    else
        conclude(explainer, claim,
                 g_strdup_printf(": %s is not %s", first,
                                 pi_name_text(explainer->namer, claim->environment[atom->names.items[1]])));
}

/* Whether more can be said of it than what one sees by looking at the state. */
static bool is_deep(const struct spatial_formula *formula)
{
    switch (formula->kind) {
    case SPATIAL_CONSTANT:
    case SPATIAL_COUNT:
    case SPATIAL_EQUAL:
    case SPATIAL_FREE:
        return false;
    case SPATIAL_OR:
        return is_deep(formula->left) || is_deep(formula->right);
    case SPATIAL_STEP:
        return formula->left->kind != SPATIAL_CONSTANT;
    case SPATIAL_FRESH:
        return is_deep(formula->left);
    default:
        return true;
    }
}

static void argue_junction(struct explainer *explainer, struct claim *claim)
{
    const struct spatial_formula *formula = claim->formula, *left = formula->left, *right = formula->right;
    if (claim->value != formula->is_dual) {
        claim->formula = value_of(explainer, claim, left) == claim->value ? left : right;
        return;
    }
    /* A fixpoint's closed operand is argued in the first state only, not in every state of a run. */
    bool follows_left =
        left->recursions != 0 || (is_deep(left) && !(formula->recursions != 0 && claim->has_recurred));
    bool follows_right = right->recursions != 0 || is_deep(right);
    if (follows_left && left->recursions == 0 && right->recursions != 0) {
        add_line(explainer, claim->depth, "in this state:");
        argue_aside(explainer, claim, left, claim->value);
        follows_left = false;
    }
    if (follows_left != follows_right) {
        if (formula->is_property && formula->recursions == 0 && claim->stated != formula)
            say(explainer, claim, NULL);
        claim->formula = follows_left ? left : right;
        return;
    }
    if (claim->stated != formula)
        say(explainer, claim, NULL);
    if (follows_left) {
        argue_aside(explainer, claim, left, claim->value);
        argue_aside(explainer, claim, right, claim->value);
    }
    claim->formula = NULL;
}

static void argue_iff(struct explainer *explainer, struct claim *claim)
{
    const struct spatial_formula *sides[] = {claim->formula->left, claim->formula->right};
    conclude(explainer, claim, NULL);
    for (size_t i = 0; i < 2; i++)
        argue_aside(explainer, claim, sides[i], value_of(explainer, claim, sides[i]) == TERM_TRUE);
}

static void argue_repetition(struct explainer *explainer, struct claim *claim, const struct visit *visit)
{
    unsigned steps = visit->fork == claim->fork ? claim->steps - visit->steps : 0;
    if (steps > 0 && claim->fork == 0) {
        struct explanation_line *line =
            &g_array_index(explainer->lines, struct explanation_line, visit->line);
        while (!line->is_step)
            line++;
        line->starts_loop = true;
    }
    conclude(explainer, claim,
             steps == 0   ? g_strdup(", as above")
             : steps == 1 ? g_strdup(": the last step repeats for ever, up to renaming")
                          : g_strdup_printf(": the last %u steps repeat for ever, up to renaming", steps));
}

static void argue_fixpoint(struct explainer *explainer, struct claim *claim)
{
    struct spatial_evaluator *evaluator = explainer->evaluator;
    const struct spatial_formula *formula = claim->formula;
    const struct spatial_formula *fixpoint = formula->kind == SPATIAL_RECURSION ? formula->binder : formula;
    if (formula->recursions == 0)
        value_of(explainer, claim, formula);
    term_id variable = spatial_variable(evaluator, formula, &claim->state, claim->environment, true);
    if (equations_simplify(evaluator->equations, variable) != claim->value) {
        give_up(explainer, claim);
        return;
    }
    const struct visit *visit = g_hash_table_lookup(explainer->visits, GUINT_TO_POINTER(variable));
    if (visit != NULL && fixpoint->priority != 0) {
        argue_repetition(explainer, claim, visit);
        return;
    }
    if (formula->is_property && claim->stated != formula)
        say(explainer, claim, NULL);
    struct visit now = {claim->fork, explainer->lines->len, claim->steps};
    g_hash_table_insert(explainer->visits, GUINT_TO_POINTER(variable),
                        pool_copy(&explainer->pool, &now, sizeof now));

    claim->has_recurred =
        formula->kind == SPATIAL_RECURSION || (formula->recursions != 0 && claim->has_recurred);
    pi_name arguments[SPATIAL_SLOTS];
    for (uint32_t i = 0; i < formula->names.count; i++)
        arguments[i] = claim->environment[formula->names.items[i]];
    for (uint32_t i = 0; i < formula->names.count; i++)
        claim->environment[fixpoint->parameters.items[i]] = arguments[i];
    g_hash_table_unref(claim->grounds.set);
    claim->grounds = (struct spatial_grounds){variable, g_hash_table_new(NULL, NULL), false};
    equations_grounds(evaluator->equations, variable, claim->grounds.set);
    claim->formula = fixpoint->left;
    claim->grounds.allows_earlier = value_of(explainer, claim, fixpoint->left) != claim->value;
    if (claim->grounds.allows_earlier && value_of(explainer, claim, fixpoint->left) != claim->value)
        give_up(explainer, claim);
}

/* The search for a case with the claim's value, or with `only_looks` for any case. */
struct picking {
    struct explainer *explainer;
    struct claim *claim;
    bool only_looks, has_cases, has_found;
    struct spatial_case found;
    char *step_text;
};

static struct pi_state keep_state(struct pool *pool, struct pi_state state)
{
    state.threads = pool_copy(pool, state.threads, state.count * sizeof *state.threads);
    for (uint32_t i = 0; i < state.count; i++)
        state.threads[i] =
            pool_copy(pool, state.threads[i],
                      sizeof(struct pi_thread) + state.threads[i]->form->arity * sizeof(pi_name));
    return state;
}

static bool pick(void *context, const struct spatial_case *found)
{
    struct picking *picking = context;
    struct explainer *explainer = picking->explainer;
    struct claim *claim = picking->claim;
    picking->has_cases = true;
    if (picking->only_looks)
        return false;
    explainer->evaluator->grounds = &claim->grounds;
    term_id value = spatial_evaluate_case(explainer->evaluator, claim->formula, found, claim->environment);
    explainer->evaluator->grounds = NULL;
    if (value != claim->value)
        return true;
    picking->has_found = true;
    picking->found = (struct spatial_case){keep_state(&explainer->pool, found->state),
                                           keep_state(&explainer->pool, found->rest), NULL, found->name};
    if (found->step != NULL)
        picking->step_text = pi_step_text(explainer->namer, found->step);
    return false;
}

static const char *all_cases_text(const struct spatial_formula *formula, bool has_cases)
{
    switch (formula->kind) {
    case SPATIAL_STEP:
        if (!has_cases)
            return formula->label.outputs || formula->label.inputs ? ": no such step is possible"
                                                                   : ": no internal step is possible";
        return ", whichever step is taken";
    case SPATIAL_SPLIT:
        return ", however the components are split";
    case SPATIAL_EXISTS:
        return ", whichever name is taken";
    default:
        return has_cases ? ", whichever private name is revealed" : ": the name is free already";
    }
}

static void argue_split(struct explainer *explainer, struct claim *claim, const struct spatial_case *found)
{
    const struct spatial_formula *sides[] = {claim->formula->left, claim->formula->right};
    const struct pi_state *parts[] = {&found->state, &found->rest};
    conclude(explainer, claim, g_strdup(" by this split:"));
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *text = state_text(explainer, parts[i]);
        add_line(explainer, claim->depth + 1, "%s: %s", i == 0 ? "on the left" : "on the right", text);
        claim->state = *parts[i];
        if (sides[i]->kind != SPATIAL_CONSTANT)
            argue_aside(explainer, claim, sides[i], claim->value);
    }
}

static void tell_name(struct explainer *explainer, struct claim *claim, const struct spatial_case *found)
{
    const struct spatial_formula *formula = claim->formula;
    const char *name = found->name == PI_NO_NAME ? NULL : pi_name_text(explainer->namer, found->name);
    const char *bound = slmc_word(explainer->evaluator->space->file, formula->spelling);
    if (formula->kind == SPATIAL_INSIDE)
        say(explainer, claim, g_strdup(" once the private names are free"));
    else if (formula->kind == SPATIAL_REVEAL && name == NULL)
        say(explainer, claim, g_strdup(" with nothing revealed"));
    else if (formula->kind == SPATIAL_REVEAL)
        say(explainer, claim,
            g_strdup_printf(" with the private name %s revealed as %s", name,
                            pi_name_text(explainer->namer, claim->environment[formula->names.items[0]])));
    else if (found->state.next_index > claim->state.next_index)
        say(explainer, claim, g_strdup_printf(" for a new name %s", name));
    else
        say(explainer, claim,
            g_strdup_printf(" for %s = %s%s", bound, name,
                            formula->kind == SPATIAL_HIDDEN ? ", which is private" : ""));
}

static void tell_step(struct explainer *explainer, struct claim *claim, const struct picking *picking)
{
    const struct spatial_formula *formula = claim->formula;
    if (claim->value == formula->is_dual && claim->example_steps++ == 0)
        say(explainer, claim, g_strdup(", whichever step is taken. For example:"));
    else if (formula->is_property && claim->stated != formula)
        say(explainer, claim, NULL);
    /* Of the steps in a remark, only the last shows its state. */
    if (claim->steps++ > 0 && claim->fork != 0)
        g_clear_pointer(
            &g_array_index(explainer->lines, struct explanation_line, claim->last_step_line).state, g_free);
    claim->last_step_line = explainer->lines->len;
    struct explanation_line *line =
        add_line(explainer, claim->depth, "%s%s", claim->fork == 0 ? "" : "then ", picking->step_text);
    line->is_step = claim->fork == 0;
    line->state = state_text(explainer, &picking->found.state);
    claim->stated = NULL;
}

static void argue_cases(struct explainer *explainer, struct claim *claim)
{
    const struct spatial_formula *formula = claim->formula;
    bool is_step = formula->kind == SPATIAL_STEP;
    bool needs_all =
        claim->value == formula->is_dual && formula->kind != SPATIAL_INSIDE && formula->kind != SPATIAL_FRESH;
    struct picking picking = {explainer, claim,
                              .only_looks =
                                  needs_all && (!is_step || claim->example_steps >= MOST_EXAMPLE_STEPS)};
    spatial_each_case(explainer->evaluator->space, formula, &claim->state, claim->environment, pick,
                      &picking);
    if (needs_all && (picking.only_looks || !picking.has_cases)) {
        conclude(explainer, claim, g_strdup(all_cases_text(formula, picking.has_cases)));
    } else if (!picking.has_found) {
        give_up(explainer, claim);
    } else if (formula->kind == SPATIAL_SPLIT) {
        argue_split(explainer, claim, &picking.found);
    } else {
        if (is_step)
            tell_step(explainer, claim, &picking);
        else
            tell_name(explainer, claim, &picking.found);
        claim->state = picking.found.state;
        claim->formula = is_step && formula->left->kind == SPATIAL_CONSTANT ? NULL : formula->left;
    }
    g_free(picking.step_text);
}

static void argue(struct explainer *explainer, struct claim *claim)
{
    while (claim->formula != NULL) {
        const struct spatial_formula *formula = claim->formula;
        if (explainer->lines->len >= MOST_LINES || !pi_space_goes_on(explainer->evaluator->space, 1))
            give_up(explainer, claim);
        else if (formula->sizes[!claim->value] == 0)
            conclude(explainer, claim, g_strdup(formula->kind == SPATIAL_CONSTANT ? "" : " in any state"));
        else if (formula->kind == SPATIAL_COUNT || formula->kind == SPATIAL_EQUAL ||
                 formula->kind == SPATIAL_FREE)
            argue_atom(explainer, claim);
        else if (formula->kind == SPATIAL_OR)
            argue_junction(explainer, claim);
        else if (formula->kind == SPATIAL_IFF)
            argue_iff(explainer, claim);
        else if (formula->kind == SPATIAL_FIXPOINT || formula->kind == SPATIAL_RECURSION)
            argue_fixpoint(explainer, claim);
        else
            argue_cases(explainer, claim);
    }
}

GArray *spatial_explain(struct spatial_evaluator *evaluator, const struct pi_state *state,
                        const pi_name *environment, bool value)
{
    struct explainer explainer = {.evaluator = evaluator,
                                  .namer = pi_namer_new(evaluator->space),
                                  .pool = {.budget = evaluator->options->budget},
                                  .lines = g_array_new(false, false, sizeof(struct explanation_line)),
                                  .visits = g_hash_table_new(NULL, NULL)};
    struct claim claim = {.formula = evaluator->check->formula,
                          .value = value,
                          .state = *state,
                          .grounds.set = g_hash_table_new(NULL, NULL)};
    memcpy(claim.environment, environment, sizeof claim.environment);
    for (uint32_t i = 0; i < evaluator->check->globals.count; i++)
        pi_name_text(explainer.namer, environment[SPATIAL_SLOTS - 1 - i]);
    g_autofree char *start = state_text(&explainer, state);
    add_line(&explainer, 0, "at the start: %s", start);
    argue(&explainer, &claim);
    if (explainer.gap != NULL)
        add_line(&explainer, 0, "(a part of the reason %s)", explainer.gap);
    g_hash_table_unref(claim.grounds.set);
    g_hash_table_unref(explainer.visits);
    pi_namer_free(explainer.namer);
    pool_clear(&explainer.pool);
    return explainer.lines;
}
