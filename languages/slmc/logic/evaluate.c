#include "languages/slmc/logic/evaluate.h"

#include "cspt/base/thread.h"
#include "languages/slmc/process/canonical.h"
#include "languages/slmc/process/packing.h"

enum { SITUATIONS_BETWEEN_REPORTS = 4096 };

static term_id stop(struct spatial_evaluator *evaluator, const char *trouble)
{
    evaluator->space->has_stopped = true;
    if (evaluator->trouble == NULL)
        evaluator->trouble = trouble;
    return TERM_UNKNOWN;
}

static bool define_variable(void *context, uint32_t tag, term_id *right_side)
{
    struct spatial_evaluator *evaluator = context;
    struct pi_space *space = evaluator->space;
    struct pool_mark mark = space->pool.top;
    struct pi_situation situation = pi_unpack(space, numbering_key(evaluator->situations, tag, NULL), false);
    *right_side = TERM_UNKNOWN;
    if (situation.state.count <= evaluator->thread_limit) {
        const struct spatial_formula *fixpoint = evaluator->check->fixpoints[situation.tag];
        pi_name *environment = POOL_TAKE(&space->pool, pi_name, SPATIAL_SLOTS), *next = situation.names.items;
        for (uint32_t i = 0; i < fixpoint->around.count; i++)
            environment[fixpoint->around.items[i]] = *next++;
        for (uint32_t i = 0; i < fixpoint->parameters.count; i++)
            environment[fixpoint->parameters.items[i]] = *next++;
        const struct spatial_grounds *grounds = g_steal_pointer(&evaluator->grounds);
        *right_side = spatial_evaluate(evaluator, fixpoint->left, &situation.state, environment);
        evaluator->grounds = grounds;
    }
    space->pool.top = mark;
    return pi_space_goes_on(space, situation.state.count);
}

struct spatial_evaluator *spatial_evaluator_new(const struct slmc_file *file,
                                                const struct spatial_check *check,
                                                const struct search_options *options)
{
    struct spatial_evaluator *evaluator = g_new(struct spatial_evaluator, 1);
    *evaluator =
        (struct spatial_evaluator){.check = check,
                                   .options = options,
                                   .space = pi_space_new(file, options->budget),
                                   .equations = equations_new(options->budget, define_variable, evaluator),
                                   .situations = numbering_new(0, options->budget)};
    return evaluator;
}

void spatial_evaluator_free(struct spatial_evaluator *evaluator)
{
    pi_space_free(evaluator->space);
    equations_free(evaluator->equations);
    numbering_free(evaluator->situations);
    budget_release(evaluator->variables);
    budget_release(evaluator->operands);
    g_free(evaluator);
}

static term_id add_variable(struct spatial_evaluator *evaluator, const struct spatial_formula *fixpoint,
                            struct pi_packed key)
{
    const struct search_options *options = evaluator->options;
    uint32_t count = numbering_count(evaluator->situations);
    uint32_t number = numbering_add(evaluator->situations, key.bytes, key.length);
    if (number < count)
        return evaluator->variables[number];
    if (number == NUMBERING_NONE ||
        !budget_reserve(options->budget, &evaluator->variables, (size_t)number + 1, sizeof(term_id)))
        return stop(evaluator, NULL);
    evaluator->variables[number] = equations_variable(evaluator->equations, fixpoint->priority, number);
    if (++evaluator->reached.states % SITUATIONS_BETWEEN_REPORTS == 0 && options->report_progress != NULL)
        options->report_progress(&evaluator->reached, options->progress_context);
    if (options->state_limit != 0 && evaluator->reached.states > options->state_limit)
        return stop(evaluator, "too many states");
    return evaluator->variables[number];
}

term_id spatial_variable(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                         const struct pi_state *state, const pi_name *environment, bool only_looks)
{
    struct pi_space *space = evaluator->space;
    if (space->has_stopped)
        return TERM_UNKNOWN;
    struct pool_mark mark = space->pool.top;
    const struct spatial_formula *fixpoint = formula->kind == SPATIAL_RECURSION ? formula->binder : formula;
    struct pi_names names = {POOL_TAKE(&space->pool, pi_name, fixpoint->around.count + formula->names.count),
                             0};
    for (uint32_t i = 0; i < fixpoint->around.count; i++)
        names.items[names.count++] = environment[fixpoint->around.items[i]];
    for (uint32_t i = 0; i < formula->names.count; i++)
        names.items[names.count++] = environment[formula->names.items[i]];
    struct pi_situation situation = {fixpoint->number, names, pi_canonical_order(space, state, names)};
    struct pi_packed key = pi_pack(space, &situation, false);
    term_id variable = TERM_UNKNOWN;
    if (only_looks) {
        uint32_t number = numbering_find(evaluator->situations, key.bytes, key.length);
        variable = number == NUMBERING_NONE ? TERM_UNKNOWN : evaluator->variables[number];
    } else {
        variable = add_variable(evaluator, fixpoint, key);
    }
    space->pool.top = mark;
    return variable;
}

static term_id evaluate_fixpoint(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                                 const struct pi_state *state, const pi_name *environment)
{
    struct equations *equations = evaluator->equations;
    const struct spatial_grounds *grounds = formula->recursions == 0 ? NULL : evaluator->grounds;
    term_id variable = spatial_variable(evaluator, formula, state, environment, grounds != NULL);
    if (formula->recursions == 0)
        return equations_solve(equations, variable);
    if (grounds != NULL && !g_hash_table_contains(grounds->set, GUINT_TO_POINTER(variable)) &&
        !(grounds->allows_earlier && equations_decided_before(equations, variable, grounds->variable)))
        return TERM_UNKNOWN;
    return equations_simplify(equations, variable);
}

static term_id join_two(struct spatial_evaluator *evaluator, bool is_conjunction, term_id first,
                        term_id second)
{
    term_id neutral = is_conjunction, settling = !is_conjunction;
    if (second == settling || first == neutral)
        return second;
    if (second == neutral)
        return first;
    return equations_join(evaluator->equations, is_conjunction, (term_id[]){first, second}, 2);
}

term_id spatial_evaluate_case(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                              const struct spatial_case *found, pi_name *environment)
{
    if (found->step != NULL) {
        evaluator->reached.transitions++;
        if (found->step->is_too_large)
            return TERM_UNKNOWN;
    }
    if (formula->kind != SPATIAL_SPLIT)
        return spatial_evaluate(evaluator, formula->left, &found->state, environment);

    /* A closed side, or else the smaller one, often spares looking at the other. */
    const struct spatial_formula *sides[] = {formula->left, formula->right};
    const struct pi_state *parts[] = {&found->state, &found->rest};
    bool first = (sides[0]->recursions == 0) != (sides[1]->recursions == 0)
                     ? sides[1]->recursions == 0
                     : parts[1]->count < parts[0]->count;
    term_id value = spatial_evaluate(evaluator, sides[first], parts[first], environment);
    if (value == formula->is_dual)
        return value;
    return join_two(evaluator, !formula->is_dual, value,
                    spatial_evaluate(evaluator, sides[!first], parts[!first], environment));
}

struct gathering {
    struct spatial_evaluator *evaluator;
    const struct spatial_formula *formula;
    pi_name *environment;
    bool is_settled;
};

static bool gather_case(void *context, const struct spatial_case *found)
{
    struct gathering *gathering = context;
    struct spatial_evaluator *evaluator = gathering->evaluator;
    term_id value = spatial_evaluate_case(evaluator, gathering->formula, found, gathering->environment);
    if (value < TERM_UNKNOWN) {
        gathering->is_settled = value != gathering->formula->is_dual;
        return !gathering->is_settled;
    }
    if (!budget_reserve(evaluator->options->budget, &evaluator->operands, evaluator->operand_count + 1,
                        sizeof value)) {
        stop(evaluator, NULL);
        return false;
    }
    evaluator->operands[evaluator->operand_count++] = value;
    return true;
}

static term_id evaluate_cases(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                              const struct pi_state *state, pi_name *environment)
{
    size_t start = evaluator->operand_count;
    struct gathering gathering = {evaluator, formula, environment, false};
    bool finished = spatial_each_case(evaluator->space, formula, state, environment, gather_case, &gathering);
    size_t count = evaluator->operand_count - start;
    evaluator->operand_count = start;
    if (!finished)
        return gathering.is_settled ? !formula->is_dual : TERM_UNKNOWN;
    return count == 0
               ? formula->is_dual
               : equations_join(evaluator->equations, formula->is_dual, evaluator->operands + start, count);
}

term_id spatial_evaluate(struct spatial_evaluator *evaluator, const struct spatial_formula *formula,
                         const struct pi_state *state, pi_name *environment)
{
    if (formula->sizes[true] == 0 || formula->sizes[false] == 0)
        return formula->sizes[true] != 0;
    const uint32_t *slots = formula->names.items;
    switch (formula->kind) {
    case SPATIAL_COUNT: {
        uint32_t count = pi_component_count(evaluator->space, state);
        return (count >= formula->least && count <= formula->most) != formula->is_dual;
    }
    case SPATIAL_EQUAL:
        return (environment[slots[0]] == environment[slots[1]]) != formula->is_dual;
    case SPATIAL_FREE:
        return pi_occurs(state, environment[slots[0]]) != formula->is_dual;
    case SPATIAL_IFF: {
        term_id left = spatial_evaluate(evaluator, formula->left, state, environment);
        term_id right = spatial_evaluate(evaluator, formula->right, state, environment);
        return left == TERM_UNKNOWN || right == TERM_UNKNOWN ? TERM_UNKNOWN
                                                             : (left == right) != formula->is_dual;
    }
    case SPATIAL_OR: {
        term_id left = spatial_evaluate(evaluator, formula->left, state, environment);
        if (left == !formula->is_dual)
            return left;
        return join_two(evaluator, formula->is_dual, left,
                        spatial_evaluate(evaluator, formula->right, state, environment));
    }
    case SPATIAL_FIXPOINT:
    case SPATIAL_RECURSION:
        return evaluate_fixpoint(evaluator, formula, state, environment);
    default:
        if (thread_stack_is_low())
            return stop(evaluator, "the formula is nested too deep for the stack");
        return evaluate_cases(evaluator, formula, state, environment);
    }
}
