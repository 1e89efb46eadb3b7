#include "fcva/verify/whole.h"

#include "cspt/compile/compile.h"
#include "cspt/process/process.h"
#include "fcva/verify/entries.h"
#include "fcva/verify/evidence.h"
#include "refine/reach.h"
#include "refine/reduce/reduce.h"

const struct process *whole_operand(const struct verification *verification, size_t index)
{
    const struct entry *entry =
        g_hash_table_lookup(verification->monitored, ensemble_element(verification->ensemble, index));
    return entry != NULL ? entries_process(verification, entry, AS_MONITOR)
                         : verification->architecture->components[index].process;
}

/* `first`, which stands for the components flagged in `inside`, in parallel with all other elements. */
static const struct process *with_the_rest(const struct verification *verification,
                                           const struct process *first, const struct event_set *alphabet,
                                           const bool *inside)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new(), alphabets = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(operands, (void *)first);
    g_ptr_array_add(alphabets, sharing_union(&alphabet, 1));
    for (guint i = 0; i < verification->ensemble->elements->len; i++) {
        if (inside[i])
            continue;
        const struct event_set *own = ensemble_element(verification->ensemble, i)->alphabet;
        g_ptr_array_add(operands, (void *)whole_operand(verification, i));
        g_ptr_array_add(alphabets, sharing_union(&own, 1));
    }
    for (guint i = 0; i < alphabets->len; i++)
        sharing_add_event((struct event_set **)&alphabets->pdata[i], EVENT_TOCK);
    return operands->len == 1
               ? first
               : process_alphabetised(verification->script, (const struct process **)operands->pdata,
                                      (const struct event_set **)alphabets->pdata, operands->len);
}

static size_t member_count(const struct verification *verification, const struct subsystem *members)
{
    return members != NULL ? members->member_count : verification->architecture->component_count;
}

static size_t member_index(const struct subsystem *members, size_t place)
{
    return members != NULL ? members->members[place] : place;
}

/* With `signal_end`, EVENT_OTHER can be repeated for ever once all members have terminated. */
static const struct process *assemble(const struct verification *verification,
                                      const struct subsystem *members, const struct event_set *events,
                                      bool signal_end)
{
    struct script *script = verification->script;
    size_t count = member_count(verification, members);
    g_autofree const struct component **components = g_new(const struct component *, count);
    g_autofree bool *inside = g_new0(bool, verification->ensemble->elements->len);
    for (size_t i = 0; i < count; i++) {
        components[i] = &verification->architecture->components[member_index(members, i)];
        inside[member_index(members, i)] = true;
    }
    const struct process *system = process_system(script, components, count, signal_end);
    g_autofree struct event_set *alphabet = sharing_union(&events, 1);
    if (signal_end) {
        g_autofree struct event_set *signal = event_set_new((event_id[]){EVENT_TOCK, EVENT_OTHER}, 2);
        system = process_sequence(script, system, process_run(script, signal));
        sharing_add_event(&alphabet, EVENT_OTHER);
    }
    return with_the_rest(verification, system, alphabet, inside);
}

const struct process *whole_process(struct verification *verification)
{
    if (verification->whole_process == NULL)
        verification->whole_process = assemble(verification, NULL, verification->events, false);
    return verification->whole_process;
}

static struct machine *compile(const struct verification *verification, const struct process *process)
{
    struct compile_options options = {.quotient = reduce_quotient,
                                      .compress = reduce_compress,
                                      .reduce = verification->search.reduce,
                                      .keep_branching = true,
                                      .budget = verification->budget};
    return process == NULL
               ? NULL
               : compile_process(verification->script, process, &options, verification->diagnostics);
}

struct machine *whole_machine(struct verification *verification)
{
    if (verification->whole_machine == NULL)
        verification->whole_machine = compile(verification, whole_process(verification));
    return verification->whole_machine;
}

bool whole_members_can_end(const struct verification *verification, const struct question *question)
{
    bool can_end = true;
    for (size_t i = 0; i < member_count(verification, question->members); i++) {
        const struct component *component =
            &verification->architecture->components[member_index(question->members, i)];
        can_end &= component->ending != component->process;
    }
    return can_end;
}

static struct check_result check_deadlock(struct verification *verification, const struct question *question,
                                          const struct search_options *search)
{
    struct machine *own = NULL;
    if (whole_members_can_end(verification, question)) {
        own = compile(verification, assemble(verification, question->members, question->events, true));
        if (own == NULL)
            return (struct check_result){0};
    }
    g_autofree struct event_set *goals = sharing_union(&question->events, 1);
    sharing_add_event(&goals, EVENT_OTHER);
    /* The reference interpreter knows only the deadlock of a whole process. */
    struct reach_goal goal = {goals, .kind = question->members == NULL ? COUNTEREXAMPLE_DEADLOCK
                                                                       : COUNTEREXAMPLE_RUN};
    struct check_result result =
        reach_always(own != NULL ? own : verification->whole_machine, &goal, search, NULL);
    machine_free(own);
    return result;
}

static struct check_result check_traces(struct verification *verification, const struct entry *entry,
                                        const struct search_options *search)
{
    if (entry->broken_at_start)
        return (struct check_result){VERDICT_FAIL, .counterexample = counterexample_new(COUNTEREXAMPLE_RUN)};
    struct check check = {.property = PROPERTY_REFINEMENT,
                          .model = MODEL_TRACES,
                          .specification = monitor_as_machine(entry->monitor, verification->events),
                          .implementation = verification->whole_machine};
    struct check_result result = check_machines(&check, search);
    machine_free(check.specification);
    return result;
}

static struct check_result search_whole(struct verification *verification, const struct attempt *attempt)
{
    const struct question *question = attempt->question;
    struct search_options search = verification->search;
    search.state_limit = attempt->limit;
    if (question->kind == QUESTION_TRACES)
        return check_traces(verification, question->entry, &search);
    if (question->kind == QUESTION_BOUNDS)
        return reach_never(verification->whole_machine, question->events, &search);
    if (question->kind == QUESTION_DEADLOCK)
        return check_deadlock(verification, question, &search);
    struct check check = {.property = PROPERTY_TIMELOCK_FREE, .implementation = verification->whole_machine};
    return check_machines(&check, &search);
}

struct decision whole_decide(const struct verification *verification, const struct question *question,
                             struct machine *machine, size_t limit)
{
    struct decide_options options = {
        .search = verification->search, .timed = true, .timelock_free = true, .state_limit = limit};
    options.search.cluster = NULL;
    if (question->kind == QUESTION_FORMULA)
        return decide_formula(machine, question->formula, &options);
    const struct claim *claim = question->entry->claim;
    return decide_delay(machine, claim->from, claim->to, claim->kind == CLAIM_MAX_DELAY, &options);
}

static void take_result(struct verification *verification, struct attempt *attempt,
                        const struct check_result *result, const struct decision *told)
{
    const struct question *question = attempt->question;
    attempt->verdict = result->verdict;
    attempt->reached = result->reached;
    attempt->reason = g_strdup(result->reason);
    attempt->too_large =
        result->verdict == VERDICT_UNKNOWN && attempt->limit > 0 && result->reached.states >= attempt->limit;
    if (result->counterexample == NULL)
        return;
    attempt->run = evidence_of_run(verification, result->counterexample,
                                   question->kind == QUESTION_TRACES ? question->entry : NULL, told);
    if (attempt->run == NULL)
        attempt_withdraw(attempt);
}

void whole_attempt(struct verification *verification, struct attempt *attempt)
{
    enum question_kind kind = attempt->question->kind;
    if (whole_machine(verification) == NULL)
        return;
    if (kind == QUESTION_FORMULA || kind == QUESTION_DELAY) {
        struct decision decision =
            whole_decide(verification, attempt->question, verification->whole_machine, attempt->limit);
        take_result(verification, attempt, &decision.result, &decision);
        evidence_explain(attempt->run, decision.explanation);
        attempt->delay = decision.delay;
        attempt->by = g_strdup("direct");
        decision_clear(&decision);
    } else {
        struct check_result result = search_whole(verification, attempt);
        take_result(verification, attempt, &result, NULL);
        attempt->by = g_strdup(kind == QUESTION_TRACES ? "refinement" : "search");
        check_result_clear(&result);
    }
}
