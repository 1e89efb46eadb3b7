#include "verify/zones/scope.h"

#include "cctl2cspt/monitor/clocked.h"
#include "cctl2cspt/zones/decide.h"
#include "cspt/compile/timed/cases.h"
#include "cspt/compile/timed/process.h"
#include "cspt/process/process.h"
#include "cspt/reference/reference.h"
#include "verify/assembly.h"
#include "verify/entries.h"
#include "verify/runs.h"

/* How many locations the look for constants expands: of a component, of a buffer, and of all together. */
enum { LOOK_AT_COMPONENT = 40, LOOK_AT_BUFFER = 3, LOOK_AT_ALL = 600, LOOKED_AT_MEMBERS = 2 };

struct zone_searcher {
    const struct verifier *verifier;
    struct budget *budget;
    struct timed_automaton *automaton;
    GHashTable *monitors; /* by the formula's address plus an enum watch */
    GHashTable *systems;  /* from the bytes of a list of components to their start */
    bool has_looked;
    int64_t largest_constant;

    /* What a search that gives up may leave behind. */
    struct zone_task task;
    GPtrArray *components, *operands, *alphabets;
};

static void start_afresh(struct zone_searcher *searcher)
{
    g_hash_table_remove_all(searcher->systems);
    timed_automaton_free(searcher->automaton);
    g_clear_pointer(&searcher->budget, budget_free);
    searcher->budget = budget_share(searcher->verifier->search.budget, 0, 0);
    searcher->automaton = timed_automaton_new(searcher->verifier->script, searcher->budget);
}

struct zone_searcher *zone_searcher_new(const struct verifier *verifier)
{
    struct zone_searcher *searcher = g_new(struct zone_searcher, 1);
    *searcher = (struct zone_searcher){
        verifier,
        .monitors = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)clocked_monitor_free),
        .systems = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .components = g_ptr_array_new(),
        .operands = g_ptr_array_new(),
        .alphabets = g_ptr_array_new_with_free_func(g_free)};
    start_afresh(searcher);
    return searcher;
}

void zone_searcher_free(struct zone_searcher *searcher)
{
    if (searcher == NULL)
        return;
    timed_automaton_free(searcher->automaton);
    budget_free(searcher->budget);
    g_hash_table_unref(searcher->monitors);
    g_hash_table_unref(searcher->systems);
    g_ptr_array_unref(searcher->components);
    g_ptr_array_unref(searcher->operands);
    g_ptr_array_unref(searcher->alphabets);
    g_free(searcher);
}

struct look {
    struct timed_automaton *automaton;
    const struct process *process;
    size_t most, count;
    struct location *seen[LOOK_AT_COMPONENT];
};

static void look_at_component(void *argument)
{
    struct look *look = argument;
    look->seen[look->count++] = timed_process(look->automaton, look->process);
    for (size_t i = 0; i < look->count; i++) {
        struct timed_edges edges = timed_edges_of(look->automaton, look->seen[i]);
        /* Internal steps come first, and a few of the others do not crowd out what lies deeper. */
        for (size_t k = 0; k < MIN(edges.count, LOOK_AT_BUFFER) && look->count < look->most; k++) {
            uint32_t known = look->automaton->location_count;
            struct location *target = timed_follow(look->automaton, look->seen[i], &edges.at[k]);
            if (target->number >= known)
                look->seen[look->count++] = target;
        }
    }
}

static void look_for_constants(struct zone_searcher *searcher)
{
    const struct verifier *verifier = searcher->verifier;
    const struct component *components = verifier->architecture->components;
    searcher->has_looked = true;
    for (size_t i = 0, spent = 0; i < verifier->architecture->component_count && spent < LOOK_AT_ALL; i++) {
        if (i >= LOOKED_AT_MEMBERS &&
            g_str_equal(components[i].name.family, components[i - LOOKED_AT_MEMBERS].name.family))
            continue;
        bool buffer = verifier->system->components[i].kind == COMPONENT_BUFFER;
        struct look look = {searcher->automaton, components[i].process,
                            .most = buffer ? LOOK_AT_BUFFER : LOOK_AT_COMPONENT};
        timed_try(searcher->automaton, look_at_component, &look);
        spent += look.count;
    }
}

int64_t zone_searcher_largest_constant(struct zone_searcher *searcher)
{
    if (!searcher->has_looked)
        look_for_constants(searcher);
    return MAX(searcher->largest_constant, searcher->automaton->largest_constant);
}

struct idling {
    struct timed_automaton *automaton;
    const struct process *process;
    GArray *offered, *moving; /* of event_id */
    bool waits;
};

static void look_at_start(void *argument)
{
    struct idling *idling = argument;
    struct timed_automaton *automaton = idling->automaton;
    struct location *start = timed_process(automaton, idling->process);
    struct cases cases;
    cases_start(&cases, automaton, 0);
    idling->waits =
        start->clock_count == 0 && !start->kind->stops_time(automaton, start, &cases, automaton->identity);
    struct timed_edges edges = timed_edges_of(automaton, start);
    for (size_t i = 0; idling->waits && i < edges.count; i++) {
        g_array_append_val(idling->offered, edges.at[i].event);
        if (timed_follow(automaton, start, &edges.at[i]) != start)
            g_array_append_val(idling->moving, edges.at[i].event);
    }
}

struct event_set *zone_searcher_idle_events(struct zone_searcher *searcher, const struct component *component,
                                            struct event_set **offered)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(event_id)),
                      some = g_array_new(FALSE, FALSE, sizeof(event_id));
    struct idling idling = {searcher->automaton, component->process, all, some, false};
    if (!timed_try(searcher->automaton, look_at_start, &idling) || !idling.waits)
        return NULL;
    g_autofree struct event_set *moving = event_set_new((const event_id *)some->data, some->len);
    *offered = event_set_new((const event_id *)all->data, all->len);
    return event_set_difference(*offered, moving);
}

static const struct entry *assumption_of(const struct verifier *verifier, const struct element *element)
{
    return g_hash_table_lookup(verifier->monitored, element);
}

static void list_components(const struct verifier *verifier, const GPtrArray *scope, GPtrArray *components)
{
    g_ptr_array_set_size(components, 0);
    for (guint i = 0; i < scope->len; i++) {
        const struct element *element = scope->pdata[i];
        if (assumption_of(verifier, element) == NULL)
            g_ptr_array_add(components, (void *)&verifier->architecture->components[element->index]);
    }
}

static void add_operand(struct zone_searcher *searcher, const struct process *process,
                        struct event_set *alphabet)
{
    g_ptr_array_add(searcher->alphabets, alphabet);
    if (process == NULL)
        timed_give_up(searcher->automaton, NULL);
    g_ptr_array_add(searcher->operands, timed_process(searcher->automaton, process));
}

/* Takes the goal's members off the list of components, and makes one operand of them, which can repeat
 * EVENT_OTHER for ever once they have all terminated. */
static void add_ending_members(struct zone_searcher *searcher)
{
    const struct verifier *verifier = searcher->verifier;
    const struct goal *goal = searcher->task.goal;
    struct script *script = verifier->script;
    size_t count =
        goal->members != NULL ? goal->members->member_count : verifier->architecture->component_count;
    const struct component **members = timed_allocate(searcher->automaton, count * sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i] =
            &verifier->architecture->components[goal->members != NULL ? goal->members->members[i] : i];
        g_ptr_array_remove(searcher->components, (void *)members[i]);
    }
    struct event_set *signal = event_set_new((event_id[]){EVENT_TOCK, EVENT_OTHER}, 2),
                     *alphabet = event_set_union(goal->events, signal);
    const struct process *process =
        process_sequence(script, process_system(script, members, count, true), process_run(script, signal));
    g_free(signal);
    add_operand(searcher, process, alphabet);
}

static bool signals_end(const struct verifier *verifier, const struct goal *goal)
{
    return goal->kind == GOAL_DEADLOCK && members_can_end(verifier, goal->members);
}

static struct location *start_of_components(struct zone_searcher *searcher)
{
    GPtrArray *components = searcher->components;
    list_components(searcher->verifier, searcher->task.scope, components);
    g_ptr_array_set_size(searcher->operands, 0);
    g_ptr_array_set_size(searcher->alphabets, 0);
    bool ending = signals_end(searcher->verifier, searcher->task.goal);
    if (ending)
        add_ending_members(searcher);
    for (guint i = 0; i < components->len; i++) {
        const struct component *component = components->pdata[i];
        add_operand(searcher, component->process, sharing_union(&component->alphabet, 1));
    }
    GBytes *key = g_bytes_new(components->pdata, components->len * sizeof *components->pdata);
    struct location *start = ending ? NULL : g_hash_table_lookup(searcher->systems, key);
    g_bytes_unref(key);
    if (start != NULL)
        return start;
    start =
        timed_system(searcher->automaton, (struct location *const *)searcher->operands->pdata,
                     (const struct event_set *const *)searcher->alphabets->pdata, searcher->operands->len);
    if (!ending)
        g_hash_table_insert(searcher->systems,
                            g_bytes_new(components->pdata, components->len * sizeof *components->pdata),
                            start);
    return start;
}

static struct location *watched(struct zone_searcher *searcher, struct location *process,
                                const struct formula *formula, enum watch watch)
{
    void *key = (char *)formula + watch;
    struct clocked_monitor *monitor = g_hash_table_lookup(searcher->monitors, key);
    if (monitor == NULL)
        g_hash_table_insert(searcher->monitors, key, monitor = clocked_monitor_new(formula, watch));
    return clocked_monitor_watch(searcher->automaton, monitor, process);
}

static struct location *start_of_task(struct timed_automaton *automaton, const void *context)
{
    struct zone_searcher *searcher = (struct zone_searcher *)context;
    const struct zone_task *task = &searcher->task;
    struct location *start = start_of_components(searcher);
    for (guint i = 0; i < task->scope->len; i++) {
        const struct entry *assumption = assumption_of(searcher->verifier, task->scope->pdata[i]);
        if (assumption != NULL && assumption->broken_at_start)
            timed_give_up(automaton, "an assumption is broken at the start");
        if (assumption != NULL)
            start = watched(searcher, start, assumption->claim->formula, WATCH_RESTRICTS);
    }
    enum goal_kind kind = task->goal->kind;
    return kind > GOAL_FAILURES ? start
                                : watched(searcher, start, task->goal->formula,
                                          kind == GOAL_TRACES ? WATCH_TRACES : WATCH_FAILURES);
}

static void report_stray(const struct zone_searcher *searcher, const struct zone_answer *answer,
                         struct diagnostics *diagnostics)
{
    size_t first = signals_end(searcher->verifier, searcher->task.goal);
    if (answer->stray == EVENT_TAU || answer->stray_operand < first || diagnostics == NULL)
        return;
    assembly_report_stray(searcher->verifier, searcher->components->pdata[answer->stray_operand - first],
                          answer->stray, diagnostics);
}

static struct zone_query query_of(const struct goal *goal)
{
    if (goal->kind == GOAL_FORMULA)
        return (struct zone_query){.formula = goal->formula};
    const struct claim *claim = goal->entry->claim;
    return (struct zone_query){NULL, claim->from, claim->to, claim->kind == CLAIM_MAX_DELAY};
}

struct zone_answer zone_searcher_ask(struct zone_searcher *searcher, struct zone_task task,
                                     struct diagnostics *diagnostics)
{
    const struct goal *goal = task.goal;
    g_autofree struct event_set *events =
        goal->kind == GOAL_BOUNDS || goal->kind == GOAL_DEADLOCK ? sharing_union(&goal->events, 1) : NULL;
    if (goal->kind == GOAL_DEADLOCK)
        sharing_add_event(&events, EVENT_OTHER);
    struct zone_question question = {goal->kind == GOAL_TIMELOCK   ? ZONES_TIMELOCK_FREE
                                     : goal->kind == GOAL_DEADLOCK ? ZONES_DEADLOCK_FREE
                                                                   : ZONES_SAFE,
                                     start_of_task, searcher, events, .withheld = task.withheld};
    struct search_options options = searcher->verifier->search;
    options.state_limit = task.limit;
    searcher->task = task;
    struct zone_answer answer =
        goal->kind == GOAL_FORMULA || goal->kind == GOAL_DELAY
            ? decide_on_zones(searcher->automaton, question, query_of(goal), &options, diagnostics)
            : zones_decide(searcher->automaton, &question, &options, diagnostics);
    report_stray(searcher, &answer, diagnostics);
    /* The reference interpreter knows only the deadlock of a whole process. */
    if (answer.result.counterexample != NULL && goal->kind == GOAL_DEADLOCK && goal->members != NULL)
        answer.result.counterexample->kind = COUNTEREXAMPLE_RUN;
    searcher->largest_constant = MAX(searcher->largest_constant, searcher->automaton->largest_constant);
    if (!budget_is_open(searcher->budget))
        start_afresh(searcher);
    return answer;
}

bool zone_task_confirm(const struct verifier *verifier, struct zone_task task,
                       const struct counterexample *run, GPtrArray **terms)
{
    g_autoptr(GPtrArray) components = g_ptr_array_new();
    list_components(verifier, task.scope, components);
    for (guint i = 0; i < task.scope->len; i++) {
        const struct entry *assumption = assumption_of(verifier, task.scope->pdata[i]);
        if (assumption != NULL && runs_monitor_after(assumption->monitor, run) >= MONITOR_BROKEN)
            return false;
    }
    if (task.goal->kind == GOAL_TRACES && task.goal->entry != NULL &&
        runs_monitor_after(task.goal->entry->monitor, run) != MONITOR_BROKEN)
        return false;
    /* What cannot happen at the end may be ruled out by an assumption, or by events that are withheld. */
    bool is_closed =
        components->len == task.scope->len && (task.withheld == NULL || task.withheld->count == 0);
    const struct process *process = process_system(
        verifier->script, (const struct component *const *)components->pdata, components->len, false);
    bool ends_stuck =
        is_closed && (run->kind == COUNTEREXAMPLE_DEADLOCK || run->kind == COUNTEREXAMPLE_TIMELOCK);
    g_autofree char *problem = NULL;
    *terms = runs_replay(verifier, process, run, ends_stuck ? run->kind : COUNTEREXAMPLE_RUN, &problem);
    if (g_strcmp0(problem, REFERENCE_TOO_LARGE) == 0)
        *terms = runs_replay(verifier, process, run, COUNTEREXAMPLE_RUN, NULL);
    return *terms != NULL;
}
