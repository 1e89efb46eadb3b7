/* How old a marker can usefully get. This is the location-dependent maximal constant of timed automata
 * (Behrmann, Bouyer, Fleury and Larsen, TACAS 2003). Bounds may depend on parameters and inputs, so it is
 * taken not from the text but from the graph of terms without ages: the cap of a term is the greatest that a
 * read needs among those it reaches without setting the marker again.
 *
 * That graph can be infinite where only a partner bounds a counter. Past a limit the text decides instead:
 * the greatest bound of any read of the marker if they are all constants, and otherwise no cap at all. */
#include <stdlib.h>

#include "cspt/base/numbering.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/markers.h"

enum { FIRST_LIMIT = 200000, LATER_LIMIT = 64, EVALUATION_FUEL = 16 << 20, PATH_CALLS_SHOWN = 12 };
#define NO_CAP (INTEGER_MAXIMUM - 1)
#define CAP_UNKNOWN INT64_MIN

struct marker_reads {
    GPtrArray *timings;
    bool outgrown; /* an exploration has met its limit */
};

/* What is known of one marker in one term. While `stamp` is that of an exploration, `index` is its place
 * there. */
struct entry {
    int64_t cap;
    uint32_t stamp, index;
};

struct marker_table {
    GHashTable *reads;      /* from a marker to its struct marker_reads */
    struct numbering *keys; /* of a marker's id and a term's number */
    struct entry *entries;
    GHashTable *started;
    GPtrArray *starts;
};

static void free_reads(void *data)
{
    g_ptr_array_unref(((struct marker_reads *)data)->timings);
    g_free(data);
}

struct marker_table *marker_table_new(struct budget *budget)
{
    struct marker_table *table = g_new0(struct marker_table, 1);
    table->reads = g_hash_table_new_full(NULL, NULL, NULL, free_reads);
    table->keys = numbering_new(2 * sizeof(uint32_t), budget);
    table->started = g_hash_table_new(NULL, NULL);
    table->starts = g_ptr_array_new();
    return table;
}

void marker_table_free(struct marker_table *table)
{
    g_hash_table_unref(table->reads);
    numbering_free(table->keys);
    budget_release(table->entries);
    g_hash_table_unref(table->started);
    g_ptr_array_unref(table->starts);
    g_free(table);
}

void note_start(struct script *script, const struct process *process)
{
    if (g_hash_table_add(script->markers->started, (void *)process))
        g_ptr_array_add(script->markers->starts, (void *)process);
}

static void note_read(struct marker_table *table, const struct symbol *marker, const struct node *timing)
{
    struct marker_reads *reads = g_hash_table_lookup(table->reads, marker);
    if (reads == NULL) {
        reads = g_new0(struct marker_reads, 1);
        reads->timings = g_ptr_array_new();
        g_hash_table_insert(table->reads, (void *)marker, reads);
    }
    g_ptr_array_add(reads->timings, (void *)timing);
}

void note_marker_reads(struct script *script, const struct node *node)
{
    struct list *pending = list_open(script);
    list_add(script, pending, node);
    while (pending->count > 0) {
        node = pending->nodes[--pending->count];
        if (node->kind == NODE_INSTANT)
            note_read(script->markers, &ORIGIN, node);
        else if ((node->kind == NODE_WINDOW || node->kind == NODE_DEADLINE) && node->symbol != NULL)
            note_read(script->markers, node->symbol, node);
        for (size_t i = 0; i < node_child_count(node); i++)
            if (node_child(node, i) != NULL)
                list_add(script, pending, node_child(node, i));
    }
    list_close(script, pending);
}

struct textual_cap {
    const GPtrArray *timings;
    int64_t cap;
};

static void find_textual_cap(struct script *script, void *argument)
{
    struct textual_cap *result = argument;
    int64_t cap = 0;
    for (size_t i = 0; i < result->timings->len; i++) {
        const struct node *timing = result->timings->pdata[i];
        if (free_symbols(script, timing).count > 0)
            return;
        int64_t closes = integer_of(evaluate_as(script, timing->left, VALUE_INTEGER));
        if (timing->right != NULL)
            closes += integer_of(evaluate_as(script, timing->right, VALUE_INTEGER));
        cap = MAX(cap, closes + 1);
    }
    result->cap = MIN(cap, NO_CAP);
}

static int64_t textual_cap(struct script *script, const struct marker_reads *reads)
{
    struct textual_cap result = {reads->timings, NO_CAP};
    attempt(script, EVALUATION_FUEL, find_textual_cap, &result);
    return result.cap;
}

static const struct marker_reads *reads_of(struct script *script, const struct symbol *marker)
{
    script_lock(script);
    const struct marker_reads *reads = g_hash_table_lookup(script->markers->reads, marker);
    script_unlock(script);
    return reads;
}

bool marker_is_ever_read(struct script *script, const struct symbol *marker)
{
    return reads_of(script, marker) != NULL;
}

static void try_textual_cap(struct script *script, void *argument)
{
    attempt(script, EVALUATION_FUEL, find_textual_cap, argument);
}

bool marker_textual_cap(struct script *script, const struct symbol *marker, int64_t *cap)
{
    struct textual_cap result = {reads_of(script, marker)->timings, NO_CAP};
    bool found = runtime_enter(script, NO_SPAN, NULL, try_textual_cap, &result);
    *cap = result.cap;
    return found;
}

/* Valid until the next call. */
static struct entry *entry_of(struct script *script, const struct symbol *marker,
                              const struct process *process)
{
    struct marker_table *table = script->markers;
    uint32_t count = numbering_count(table->keys), key[] = {marker->id, process->number};
    reserve(script, &table->entries, count + 1, sizeof *table->entries);
    uint32_t number = numbering_add(table->keys, key, sizeof key);
    if (number == NUMBERING_NONE)
        unwind(script, FAILURE_BUDGET);
    if (number == count)
        table->entries[number] = (struct entry){.cap = CAP_UNKNOWN};
    return &table->entries[number];
}

static void build_in_place(struct script *script, void *argument)
{
    const struct process **process = argument;
    *process = term_shape(script, *process);
}

/* Adds the terms that inherit the marker from `process`. False if they could not all be found. A term whose
 * evaluation is an error has none. */
static bool add_heirs(struct script *script, struct list *heirs, const struct symbol *marker,
                      const struct process *process)
{
    if (process->kind != PROCESS_LAZY) {
        for (size_t i = 0; i < process->count; i++)
            if (i == 0 || process->operands[i] != process->operands[i - 1])
                list_add(script, heirs, process->operands[i]);
    } else if (term_of(process)->form >= LAZY_LOOP) {
        if (!is_lazy(process, LAZY_MARK) || process->code != marker)
            list_add(script, heirs, lazy_body(process));
    } else if (term_of(process)->form <= LAZY_CALL) {
        enum failure failure = attempt(script, EVALUATION_FUEL, build_in_place, &process);
        if (failure == FAILURE_NONE)
            list_add(script, heirs, process);
        return failure == FAILURE_NONE || failure == FAILURE_ERROR;
    }
    return true;
}

static int64_t own_cap(const struct symbol *marker, const struct process *process)
{
    if (!is_lazy(process, LAZY_READ) || process->code != marker)
        return MARKER_DEAD;
    struct window window = window_of(process);
    return window.closes + (window.kind != WINDOW_DELAY);
}

/* The terms that a marker reaches from one, breadth first. Apart from `terms`, the lists hold integers. */
struct exploration {
    struct script *script;
    const struct symbol *marker;
    uint32_t stamp;
    struct list *terms;
    struct list *caps;       /* of each term, so far */
    struct list *first_edge; /* into each term, or -1 */
    struct list *edges;      /* the source of each, and the next edge into the same term */
};

static void begin_exploration(struct exploration *exploration, struct script *script,
                              const struct symbol *marker)
{
    *exploration = (struct exploration){script, marker, ++script->stamp, list_open(script), NULL, NULL, NULL};
    exploration->caps = list_open(script);
    exploration->first_edge = list_open(script);
    exploration->edges = list_open(script);
}

/* `source` is -1 for a term that the exploration starts from. */
static void reach(struct exploration *exploration, int64_t source, const struct process *process)
{
    struct script *script = exploration->script;
    struct entry *entry = entry_of(script, exploration->marker, process);
    if (entry->stamp != exploration->stamp) {
        entry->stamp = exploration->stamp;
        entry->index = exploration->terms->count;
        list_add(script, exploration->terms, process);
        list_add(script, exploration->caps,
                 value_integer(MAX(entry->cap, own_cap(exploration->marker, process))));
        list_add(script, exploration->first_edge, value_integer(-1));
    }
    if (source < 0)
        return;
    list_add(script, exploration->edges, value_integer(source));
    list_add(script, exploration->edges, exploration->first_edge->values[entry->index]);
    exploration->first_edge->at[entry->index] = value_integer((int64_t)exploration->edges->count - 2);
}

static bool expand(struct exploration *exploration, size_t index)
{
    struct script *script = exploration->script;
    spend(script, 1);
    struct list *heirs = list_open(script);
    bool complete = add_heirs(script, heirs, exploration->marker, exploration->terms->terms[index]);
    for (size_t i = 0; i < heirs->count; i++)
        reach(exploration, (int64_t)index, heirs->terms[i]);
    list_close(script, heirs);
    return complete;
}

static int by_falling_cap(const void *first, const void *second, void *caps)
{
    const struct value *const *values = ((const struct list *)caps)->values;
    int64_t left = integer_of(values[integer_of(*(const struct value *const *)first)]);
    int64_t right = integer_of(values[integer_of(*(const struct value *const *)second)]);
    return (left < right) - (left > right);
}

/* Hands each cap back to all that reach it, the greatest first, so that each term changes at most once. */
static void spread_caps(struct exploration *exploration)
{
    struct script *script = exploration->script;
    struct list *caps = exploration->caps, *order = list_open(script), *pending = list_open(script);
    for (size_t i = 0; i < caps->count; i++)
        if (integer_of(caps->values[i]) != MARKER_DEAD)
            list_add(script, order, value_integer((int64_t)i));
    qsort_r(order->at, order->count, sizeof *order->at, by_falling_cap, caps);
    for (size_t i = 0; i < order->count; i++) {
        for (list_add(script, pending, order->values[i]); pending->count > 0;) {
            int64_t target = integer_of(pending->values[--pending->count]);
            for (int64_t edge = integer_of(exploration->first_edge->values[target]); edge >= 0;
                 edge = integer_of(exploration->edges->values[edge + 1])) {
                int64_t source = integer_of(exploration->edges->values[edge]);
                if (integer_of(caps->values[source]) < integer_of(caps->values[target])) {
                    caps->at[source] = caps->at[target];
                    list_add(script, pending, value_integer(source));
                }
            }
        }
    }
}

int64_t marker_cap(struct script *script, const struct symbol *marker, const struct process *process)
{
    struct marker_reads *reads = g_hash_table_lookup(script->markers->reads, marker);
    if (reads == NULL)
        return MARKER_DEAD;
    if (entry_of(script, marker, process)->cap != CAP_UNKNOWN)
        return entry_of(script, marker, process)->cap;
    struct exploration exploration;
    begin_exploration(&exploration, script, marker);
    reach(&exploration, -1, process);
    size_t limit = reads->outgrown ? LATER_LIMIT : FIRST_LIMIT;
    int64_t fallback = CAP_UNKNOWN;
    for (size_t i = 0; i < exploration.terms->count; i++) {
        bool known = entry_of(script, marker, exploration.terms->terms[i])->cap != CAP_UNKNOWN;
        if (known || (exploration.terms->count < limit && expand(&exploration, i)))
            continue;
        if (fallback == CAP_UNKNOWN)
            fallback = textual_cap(script, reads);
        reads->outgrown = true;
        exploration.caps->at[i] = value_integer(fallback);
    }
    spread_caps(&exploration);
    for (size_t i = 0; i < exploration.terms->count; i++)
        entry_of(script, marker, exploration.terms->terms[i])->cap = integer_of(exploration.caps->values[i]);
    list_close(script, exploration.terms);
    return entry_of(script, marker, process)->cap;
}

/* Adds the calls, last first, on a shortest way from a start to `read` that does not set its marker. */
static void add_path(struct script *script, struct list *calls, const struct process *read)
{
    struct exploration exploration;
    begin_exploration(&exploration, script, read->code);
    const GPtrArray *starts = script->markers->starts;
    for (size_t i = starts->len; i-- > 0 && entry_of(script, read->code, read)->stamp != exploration.stamp;) {
        size_t next = exploration.terms->count;
        reach(&exploration, -1, starts->pdata[i]);
        while (next < exploration.terms->count && next < FIRST_LIMIT &&
               entry_of(script, read->code, read)->stamp != exploration.stamp)
            expand(&exploration, next++);
    }
    const struct entry *entry = entry_of(script, read->code, read);
    for (int64_t index = entry->stamp == exploration.stamp ? (int64_t)entry->index : -1, earliest = -1;
         index >= 0; index = earliest) {
        if (is_lazy(exploration.terms->terms[index], LAZY_CALL))
            list_add(script, calls, exploration.terms->terms[index]);
        earliest = -1;
        for (int64_t edge = integer_of(exploration.first_edge->values[index]); edge >= 0;
             edge = integer_of(exploration.edges->values[edge + 1]))
            if (integer_of(exploration.edges->values[edge]) < index)
                earliest = integer_of(exploration.edges->values[edge]);
    }
    list_close(script, exploration.terms);
}

void fail_unset(struct script *script, const struct process *read)
{
    if (script->context.diagnostics == NULL)
        unwind(script, FAILURE_ERROR);
    struct list *calls = list_open(script);
    add_path(script, calls, read);
    const struct process *within = term_of(read)->site.within;
    if (within != NULL && (calls->count == 0 || calls->terms[0]->code != within->code)) {
        list_add(script, calls, within);
        memmove(calls->at + 1, calls->at, (calls->count - 1) * sizeof *calls->at);
        calls->at[0] = within;
    }
    GString *path = g_string_new(calls->count == 0                 ? ""
                                 : calls->count > PATH_CALLS_SHOWN ? " on the path ..., "
                                                                   : " on the path ");
    for (size_t i = MIN(calls->count, PATH_CALLS_SHOWN); i-- > 0;) {
        show_briefly(script, value_process(calls->terms[i]), path);
        g_string_append(path, i > 0 ? ", " : "");
    }
    const char *name = ((const struct symbol *)read->code)->name;
    script->context.site.within = NULL;
    diagnostic_hint(
        report(script, "the marker '%s' is read before it is set%s", name, path->str),
        "set it on every path that leads here, with `event >< %s ->` or `* >< %s ->`; a marker set on the "
        "left of `;` is not visible on its right",
        name, name);
    g_string_free(path, TRUE);
    unwind(script, FAILURE_ERROR);
}
