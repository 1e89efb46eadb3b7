/* The abstract system: the kept components, which can no longer tell the other identities apart, beside one
 * process that may at any time do anything that one of the other components could. */
#include "cctl2cspt/monitor.h"
#include "cspt/compile/compile.h"
#include "cspt/process/process.h"
#include "fcva/replicas/symmetry.h"
#include "refine/reduce/reduce.h"

enum { LAST_EVENTS_SHOWN = 12 };

struct assembly {
    const struct instance *instance;
    uint64_t others;
    GPtrArray *operands, *alphabets;
    GArray *other_events, *all_events; /* collapsed, with repeats */
};

static bool is_kept(const struct assembly *assembly, const struct component *component)
{
    const struct instance *instance = assembly->instance;
    unsigned count = 0;
    uint64_t positions = identities_positions(instance->identities, component->name.family, true, &count);
    for (unsigned i = 0; i < count; i++) {
        int64_t identity = 0;
        if ((positions >> i & 1) &&
            script_integer(instance->model.script, component->name.arguments[i], NO_SPAN, &identity,
                           instance->diagnostics) &&
            identity >= instance->first && identity - instance->first < MOST_IDENTITIES &&
            (assembly->others >> (identity - instance->first) & 1))
            return false;
    }
    return true;
}

static struct event_set *with_tock(GArray *events)
{
    g_array_append_val(events, (event_id){EVENT_TOCK});
    return event_set_new((const event_id *)events->data, events->len);
}

/* NULL, or what stands in the way. */
static char *add_component(struct assembly *assembly, const struct component *component)
{
    struct script *script = assembly->instance->model.script;
    const struct event_set *alphabet = component->alphabet;
    g_autofree struct event_pair *pairs = g_new(struct event_pair, alphabet->count + 1);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < alphabet->count; i++) {
        pairs[i].from = alphabet->items[i];
        if (!symmetry_collapse(assembly->instance, pairs[i].from, assembly->others, &pairs[i].to))
            return g_strdup_printf("the event %s has an identity beside a field with dots in it",
                                   script_event_name(script, pairs[i].from));
        g_array_append_val(events, pairs[i].to);
    }
    g_array_append_vals(assembly->all_events, events->data, events->len);
    if (!is_kept(assembly, component)) {
        g_array_append_vals(assembly->other_events, events->data, events->len);
        return NULL;
    }
    g_ptr_array_add(assembly->operands,
                    (void *)process_rename(script, component->process, pairs, alphabet->count));
    g_ptr_array_add(assembly->alphabets, with_tock(events));
    return NULL;
}

/* Conceals in each kept component what neither the formula nor another of them sees. The process for the
 * others refuses nothing, so it need not see it either. */
static void minimise_kept(struct assembly *assembly, const struct formula *formula)
{
    struct script *script = assembly->instance->model.script;
    for (size_t i = 0; i < assembly->operands->len; i++) {
        g_autofree struct event_set *mentioned = formula_events(formula);
        g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(event_id));
        g_array_append_vals(seen, mentioned->items, mentioned->count);
        for (size_t k = 0; k < assembly->alphabets->len; k++) {
            const struct event_set *alphabet = assembly->alphabets->pdata[k];
            if (k != i || formula_sees_other_events(formula))
                g_array_append_vals(seen, alphabet->items, alphabet->count);
        }
        g_autofree struct event_set *visible = with_tock(seen);
        g_autofree struct event_set *unseen = event_set_difference(assembly->alphabets->pdata[i], visible);
        assembly->operands->pdata[i] = (void *)process_compress(
            script, process_hide(script, assembly->operands->pdata[i], unseen), COMPRESSION_WEAK);
    }
}

static char *describe_abstract_run(const struct instance *instance, const GArray *run)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < run->len; i++)
        if (g_array_index(run, struct run_step, i).event != EVENT_TAU)
            g_ptr_array_add(names, (char *)script_event_name(instance->model.script,
                                                             g_array_index(run, struct run_step, i).event));
    size_t first = names->len - MIN(names->len, LAST_EVENTS_SHOWN);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv(", ", (char **)names->pdata + first);
    return g_strdup_printf("if the other replicas may do anything, it is broken by <%s%s>",
                           first > 0 ? "..., " : "", joined);
}

static struct abstract_result refine(const struct instance *instance, const struct formula *formula,
                                     const struct process *system, const struct event_set *alphabet)
{
    struct search_options search = *instance->search;
    search.budget = budget_share(search.budget, 0, 0);
    search.cluster = NULL;
    struct compile_options options = {.quotient = reduce_quotient,
                                      .compress = reduce_compress,
                                      .reduce = search.reduce,
                                      .budget = search.budget};
    struct monitor *monitor = monitor_new(formula, search.budget);
    struct check check = {.property = PROPERTY_REFINEMENT, .model = MODEL_TRACES};
    struct abstract_result result = {0};
    if (monitor_start(monitor) == MONITOR_BROKEN) {
        result.problem = g_strdup("it is broken at the start");
    } else if (system != NULL &&
               (check.implementation = compile_process(instance->model.script, system, &options,
                                                       instance->diagnostics)) != NULL) {
        check.specification = monitor_as_machine(monitor, alphabet);
        struct check_result checked = check_machines(&check, &search);
        result.holds = checked.verdict == VERDICT_PASS;
        result.reached = checked.reached;
        if (checked.verdict == VERDICT_FAIL)
            result.problem = describe_abstract_run(instance, checked.counterexample->run);
        check_result_clear(&checked);
    }
    if (!result.holds && result.problem == NULL)
        result.problem = instance_problem(instance, search.budget);
    machine_free(check.specification);
    machine_free(check.implementation);
    monitor_free(monitor);
    budget_free(search.budget);
    return result;
}

static struct abstract_result check_among(const struct instance *instance, const struct formula *formula,
                                          uint64_t others)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(GPtrArray) alphabets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) other_events = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_autoptr(GArray) all_events = g_array_new(FALSE, FALSE, sizeof(event_id));
    struct assembly assembly = {instance, others, operands, alphabets, other_events, all_events};
    for (size_t i = 0; i < instance->architecture->component_count; i++) {
        char *problem = add_component(&assembly, &instance->architecture->components[i]);
        if (problem != NULL)
            return (struct abstract_result){.problem = problem};
    }
    minimise_kept(&assembly, formula);
    struct script *script = instance->model.script;
    g_ptr_array_add(alphabets, with_tock(other_events));
    g_ptr_array_add(operands, (void *)process_run(script, alphabets->pdata[alphabets->len - 1]));
    const struct process *system =
        process_alphabetised(script, (const struct process *const *)operands->pdata,
                             (const struct event_set *const *)alphabets->pdata, operands->len);
    g_autofree struct event_set *alphabet =
        event_set_new((const event_id *)all_events->data, all_events->len);
    return refine(instance, formula, system, alphabet);
}

struct abstract_result instance_check_safety(const struct instance *instance, const struct formula *formula)
{
    g_autoptr(GPtrArray) conjuncts = g_ptr_array_new();
    formula_conjuncts(formula, conjuncts);
    struct abstract_result all = {.holds = true};
    for (size_t i = 0; all.holds && i < conjuncts->len; i++) {
        g_autofree char *reason = NULL;
        if (formula_fragment(conjuncts->pdata[i], &reason) == FRAGMENT_NONE)
            return (struct abstract_result){
                .problem = g_strdup_printf("finite traces do not decide it (%s)", reason)};
        /* Renaming the identities that the text does not name gives another conjunct of this line of the
         * requirements, so it is enough to check those that single out the lowest ones. */
        uint64_t others = symmetry_anonymous(instance, conjuncts->pdata[i]);
        if (others != 0 && (instance->all & ~instance->named & ~others) > (others & -others))
            continue;
        struct abstract_result one = check_among(instance, conjuncts->pdata[i], others);
        /* A class of one may be an identity that the formula names. */
        if (!one.holds && __builtin_popcountll(others) == 1) {
            g_free(one.problem);
            one = check_among(instance, conjuncts->pdata[i], 0);
        }
        one.reached.states += all.reached.states;
        one.reached.transitions += all.reached.transitions;
        all = one;
    }
    return all;
}
