/* The leaves: a process of the script as the reference interpreter unfolds it, as far as it is reached. */
#include "cspt/reference/interpreter.h"
#include "fcva/audit/checker/rules.h"
#include "fcva/audit/formulas.h"

/* The interpreter is this much slower than a look at an edge. What the evaluator does beside that is counted
 * by the bytes that it takes. */
enum { WORK_OF_STATE = 200, WORK_OF_STEP = 20, WORK_OF_TARGET = 100 };
enum { MOST_FORESIGHT = 1024, MOST_STATES_OF_SUBSET = 200000 };

struct leaf {
    const struct event_set *alphabet;
    GArray *rows; /* by state; NULL until it is unfolded */
    /* A state is a term. That of a specification is a subset, which lives in an interpreter of its own. */
    GPtrArray *states;
    GHashTable *numbers; /* each plus one */
    struct interpreter *subsets;
    /* A replica has the states of `original`, and for each event of its alphabet one of that leaf. */
    struct leaf *original;
    event_id *images;
    struct event_set *also; /* of a lenient monitor: further events, which it lets through until it stops */
};

void leaf_close(struct leaf *leaf)
{
    for (guint i = 0; i < leaf->rows->len; i++)
        budget_release(g_array_index(leaf->rows, struct row, i).begin);
    g_array_unref(leaf->rows);
    g_ptr_array_unref(leaf->states);
    g_hash_table_unref(leaf->numbers);
    g_clear_pointer(&leaf->subsets, interpreter_free);
    g_free(leaf->images);
    g_free(leaf->also);
    g_free(leaf);
}

static uint32_t number_of(struct leaf *leaf, const void *state)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(leaf->numbers, state));
    if (number == 0) {
        g_ptr_array_add(leaf->states, (void *)state);
        g_hash_table_insert(leaf->numbers, (void *)state, GUINT_TO_POINTER(number = leaf->states->len));
    }
    return number - 1;
}

/* Whether the interpreter's last answers hold. One that has failed is replaced. */
static bool was_evaluated(struct checker *checker, const struct leaf *leaf, size_t work)
{
    bool failed = checker->interpreter->failed || (leaf->subsets != NULL && leaf->subsets->failed);
    if (checker->interpreter->failed) {
        interpreter_free(checker->interpreter);
        checker->interpreter = interpreter_new(checker->basis->script, checker->basis->diagnostics);
    }
    const char *reason = failed ? budget_reason(checker->budget) : NULL;
    checker_require(checker, !failed, FAULT_UNFINISHED,
                    reason != NULL ? reason : "the reference interpreter could not evaluate all its states");
    return checker_spend(checker, work);
}

static size_t bytes_since(const struct checker *checker, size_t used)
{
    return MAX(budget_used(checker->budget), used) - used;
}

static void add_edge(GArray *edges, event_id event, uint32_t target)
{
    g_array_append_val(edges, ((struct edge){event, target}));
}

/* An event outside the alphabet is blocked, as in the system. Termination is a loop. */
static void add_step(const struct leaf *leaf, uint32_t state, event_id event, GArray *edges)
{
    if (event == EVENT_TAU || event == EVENT_TOCK || event_set_has(leaf->alphabet, event))
        add_edge(edges, event, event == EVENT_TICK ? state : TARGET_UNKNOWN);
}

static void add_steps(struct checker *checker, const struct leaf *leaf, uint32_t state, GArray *edges)
{
    const struct process *term = leaf->states->pdata[state];
    interpreter_rest(checker->interpreter);
    /* A menu is the list of its steps. */
    if (term->kind == PROCESS_MENU) {
        for (size_t i = 0; i < term->count; i++)
            add_step(leaf, state, term->events[i], edges);
        return;
    }
    g_autofree struct event_set *initials = state_initials(checker->interpreter, term);
    for (size_t i = 0; i < initials->count; i++)
        for (size_t k = moves_on(checker->interpreter, term, initials->items[i])->count; k > 0; k--)
            add_step(leaf, state, initials->items[i], edges);
}

/* The i-th of tock and the alphabet. */
static event_id event_at(const struct leaf *leaf, size_t index)
{
    return index == 0 ? EVENT_TOCK : leaf->alphabet->items[index - 1];
}

static void add_subset_steps(struct leaf *leaf, uint32_t state, GArray *edges)
{
    for (size_t i = 0; i <= leaf->alphabet->count; i++) {
        struct subset *after = subset_after(leaf->subsets, leaf->states->pdata[state], event_at(leaf, i));
        if (after->states->len > 0)
            add_edge(edges, event_at(leaf, i), number_of(leaf, after));
    }
}

static event_id image_of(const struct leaf *leaf, event_id event)
{
    const event_id *found =
        bsearch(&event, leaf->alphabet->items, leaf->alphabet->count, sizeof event, event_compare);
    return found == NULL ? event : leaf->images[found - leaf->alphabet->items];
}

static void add_renamed_steps(struct checker *checker, const struct leaf *leaf, uint32_t state, GArray *edges)
{
    struct row row = leaf_row(checker, leaf->original, state);
    for (size_t i = 0; i <= leaf->alphabet->count + 1; i++) {
        event_id event = i == 0 ? EVENT_TAU : event_at(leaf, i - 1);
        FOR_ROW (edge, row_with(row, image_of(leaf, event)))
            add_edge(edges, event, edge->target);
    }
}

struct row leaf_row(struct checker *checker, struct leaf *leaf, uint32_t state)
{
    if (state >= leaf->rows->len)
        g_array_set_size(leaf->rows, state + 1);
    struct row *row = &g_array_index(leaf->rows, struct row, state);
    if (row->begin != NULL)
        return *row;
    g_autoptr(GArray) edges = g_array_sized_new(FALSE, FALSE, sizeof(struct edge), 1);
    size_t used = budget_used(checker->budget);
    if (leaf->original != NULL)
        add_renamed_steps(checker, leaf, state, edges);
    else if (leaf->subsets != NULL)
        add_subset_steps(leaf, state, edges);
    else
        add_steps(checker, leaf, state, edges);
    if (leaf->also != NULL && edges->len > 0) {
        for (size_t i = 0; i < leaf->also->count; i++)
            add_edge(edges, leaf->also->items[i], state);
        g_array_sort(edges, event_compare); /* which is stable, and an edge begins with its event */
    }
    size_t work = leaf->original != NULL
                      ? edges->len
                      : WORK_OF_STATE + (size_t)edges->len * WORK_OF_STEP + bytes_since(checker, used);
    struct edge *kept =
        was_evaluated(checker, leaf, work) ? checker_allocate(checker, edges->len, sizeof *kept) : NULL;
    if (kept != NULL)
        *row = (struct row){memcpy(kept, edges->data, edges->len * sizeof *kept), kept + edges->len};
    return *row;
}

uint32_t leaf_target(struct checker *checker, struct leaf *leaf, uint32_t state, struct edge *edge)
{
    size_t ordinal = (size_t)(edge - row_with(leaf_row(checker, leaf, state), edge->event).begin);
    if (leaf->original != NULL) {
        struct row row = row_with(leaf_row(checker, leaf->original, state), image_of(leaf, edge->event));
        struct edge *image = row.begin + ordinal;
        if (image->target == TARGET_UNKNOWN)
            leaf_target(checker, leaf->original, state, image);
        edge->target = image->target;
        return edge->target == TARGET_UNKNOWN ? 0 : edge->target;
    }
    size_t used = budget_used(checker->budget);
    const struct moves *moves = moves_on(checker->interpreter, leaf->states->pdata[state], edge->event);
    const struct process *target =
        ordinal < moves->count ? move_target(checker->interpreter, moves->at[ordinal]) : NULL;
    return was_evaluated(checker, leaf, WORK_OF_TARGET + bytes_since(checker, used))
               ? edge->target = number_of(leaf, target)
               : 0;
}

bool leaf_may_stop(struct leaf *leaf, uint32_t state)
{
    if (leaf->original != NULL)
        return leaf_may_stop(leaf->original, state);
    return leaf->subsets != NULL &&
           subset_can_offer_only(leaf->subsets, leaf->states->pdata[state], &(struct event_set){0}) &&
           !leaf->subsets->failed;
}

/* Without `process` it has no state yet. */
static struct automaton *leaf_new(struct checker *checker, const struct process *process,
                                  const struct event_set *alphabet)
{
    struct automaton *automaton = automaton_open();
    events_update(&automaton->provenance.events, alphabet, event_set_union);
    events_update(&automaton->provenance.alphabet, alphabet, event_set_union);
    struct leaf *leaf = automaton->leaf = g_new(struct leaf, 1);
    *leaf = (struct leaf){automaton->provenance.alphabet, g_array_new(FALSE, TRUE, sizeof(struct row)),
                          g_ptr_array_new(), .numbers = g_hash_table_new(NULL, NULL)};
    if (process != NULL)
        number_of(leaf, state_of(checker->interpreter, process));
    was_evaluated(checker, leaf, 0);
    return automaton;
}

struct automaton *build_component(struct checker *checker, const struct node *node)
{
    const struct component *component =
        g_hash_table_lookup(checker->basis->component_names, field_text(node->fields, "name"));
    checker_expect(checker, component != NULL, "a node names a component that the model lacks");
    if (component == NULL)
        return NULL;
    bool ending = field_has(node->fields, "ending");
    g_autofree struct event_set *tick = event_set_new(&(event_id){EVENT_TICK}, ending),
                                *alphabet = event_set_union(component->alphabet, tick);
    struct automaton *automaton =
        leaf_new(checker, ending ? component->ending : component->process, alphabet);
    g_ptr_array_add(automaton->provenance.scope.components, (void *)component);
    if (ending)
        g_ptr_array_add(automaton->provenance.ending, (void *)component);
    automaton->passive = component->inputs;
    automaton->foresight = CLAMP(field_number(node->fields, "foresight"), 0, MOST_FORESIGHT);
    return automaton;
}

/* A monitor has no timeouts to hide and no internal step to make urgent, so it needs no closing. */
static const struct process *unclosed(const struct process *process)
{
    while (process->kind == PROCESS_PRIORITY || process->kind == PROCESS_HIDE)
        process = process->operands[0];
    return process;
}

static struct automaton *monitor_leaf(struct checker *checker, const struct statement *statement,
                                      const struct process *process, const struct event_set *alphabet,
                                      bool lenient)
{
    struct automaton *automaton = leaf_new(checker, process == NULL ? NULL : unclosed(process), alphabet);
    g_ptr_array_add(automaton->provenance.scope.assumed, (void *)statement);
    if (!lenient)
        g_ptr_array_add(automaton->provenance.refusing, (void *)statement);
    automaton->provenance.loose = lenient;
    automaton->passive = automaton->provenance.alphabet;
    return automaton;
}

/* Once it is broken, it stops all the events of its component, and those that the node lists. */
static struct automaton *lenient_leaf(struct checker *checker, const struct node *node,
                                      const struct statement *statement)
{
    g_autofree struct event_set *listed = node_events(checker, node, "also");
    if (listed == NULL)
        return NULL;
    g_autofree struct event_set *also = event_set_new(listed->items + 1, listed->count - 1),
                                *alphabet = event_set_union(statement->alphabet, also);
    checker_expect(checker, event_set_is_subset(also, checker->basis->events),
                   "a node names an event that no component has");
    struct automaton *automaton = monitor_leaf(checker, statement, statement->lenient, alphabet, true);
    automaton->leaf->also = event_set_difference(also, statement->alphabet);
    return automaton;
}

/* An observer is the lenient process on the events that it reads. */
struct automaton *build_monitor(struct checker *checker, const struct node *node)
{
    const struct statement *statement = node_statement(checker, node, "claim");
    if (statement == NULL)
        return NULL;
    const struct event_set *read = statement_read_events(statement);
    if (field_is(node->fields, "process", "lenient"))
        return lenient_leaf(checker, node, statement);
    if (field_is(node->fields, "process", "observer"))
        return monitor_leaf(checker, statement, statement->lenient, read, true);
    if (!field_is(node->fields, "process", "specification"))
        return monitor_leaf(checker, statement, statement->monitor, read, false);
    struct automaton *automaton = monitor_leaf(checker, statement, NULL, read, false);
    struct leaf *leaf = automaton->leaf;
    leaf->subsets = interpreter_new(checker->basis->script, checker->basis->diagnostics);
    leaf->subsets->subset_limit = MOST_STATES_OF_SUBSET;
    number_of(leaf, subset_of(leaf->subsets, statement->specification));
    was_evaluated(checker, leaf, 0);
    return automaton;
}

const struct statement *monitored_claim(const struct automaton *automaton)
{
    const GPtrArray *assumed = automaton->provenance.scope.assumed;
    return automaton->leaf != NULL && assumed->len == 1 ? assumed->pdata[0] : NULL;
}

/* The monitor of a formula depends on its shape alone, so one serves for all that differ only in their
 * events.
 */
struct automaton *build_replica(struct checker *checker, const struct node *node)
{
    const struct statement *statement = node_statement(checker, node, "claim");
    const struct automaton *original = node->parts->pdata[0];
    const struct statement *model = monitored_claim(original);
    checker_expect(checker, model != NULL, "a replica is not that of a monitor");
    if (statement == NULL || model == NULL)
        return NULL;
    g_autoptr(GHashTable) images = g_hash_table_new(NULL, NULL);
    bool alike = !statement->sees_others && statement->claim->formula != NULL &&
                 formulas_match(statement->claim->formula, model->claim->formula, images);
    struct automaton *automaton =
        monitor_leaf(checker, statement, NULL, statement->mentioned, original->provenance.loose);
    struct leaf *leaf = automaton->leaf;
    leaf->original = original->leaf;
    leaf->images = g_new(event_id, leaf->alphabet->count + 1);
    for (size_t i = 0; i < leaf->alphabet->count; i++)
        leaf->images[i] =
            GPOINTER_TO_UINT(g_hash_table_lookup(images, GUINT_TO_POINTER(leaf->alphabet->items[i])));
    /* That no two have the same image is part of this. */
    g_autofree struct event_set *mapped = event_set_new(leaf->images, leaf->alphabet->count);
    checker_expect(checker,
                   alike && mapped->count == leaf->alphabet->count &&
                       mapped->count == g_hash_table_size(images) &&
                       event_set_is_subset(mapped, original->provenance.alphabet),
                   "the formula of a replica is not that of its original with other events");
    return automaton;
}

/* It stands for components that are left out, and may do these events at any time. */
struct automaton *build_anything(struct checker *checker, const struct node *node)
{
    g_autofree struct event_set *listed = node_events(checker, node, "events");
    if (listed == NULL)
        return NULL;
    g_autofree struct event_set *events = event_set_new(listed->items + 1, listed->count - 1);
    listed->items[0] = EVENT_TOCK; /* in place of tick */
    struct automaton *automaton = leaf_new(checker, process_run(checker->basis->script, listed), events);
    automaton->provenance.loose = events->count > 0;
    automaton->passive = automaton->provenance.alphabet;
    return automaton;
}
