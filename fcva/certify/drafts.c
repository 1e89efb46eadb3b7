#include "fcva/certify/drafts.h"

#include "fcva/certify/witnesses.h"
#include "refine/reduce/reduce.h"

/* No product may have more states, or more states times parts. */
enum { MOST_STATES = 8000000, MOST_WORDS = 64000000 };

struct failure {
    enum fault fault;
    const char *detail;
    size_t most_states;
};

static void draft_free(void *item)
{
    struct draft *draft = item;
    json_decref(draft->fields);
    g_ptr_array_unref(draft->parts);
    automaton_close(draft->automaton);
    g_free(draft);
}

struct drafts *drafts_new(const struct basis *basis, size_t work)
{
    struct drafts *drafts = g_new(struct drafts, 1);
    *drafts = (struct drafts){checker_open(basis), g_ptr_array_new_with_free_func(draft_free),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              .originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    drafts->checker->work_limit = work;
    return drafts;
}

void drafts_free(struct drafts *drafts)
{
    g_hash_table_unref(drafts->made);
    g_hash_table_unref(drafts->given_up);
    g_hash_table_unref(drafts->originals);
    g_ptr_array_unref(drafts->all);
    checker_close(drafts->checker);
    g_free(drafts);
}

json_t *drafts_names(const struct drafts *drafts, const struct event_set *events)
{
    json_t *names = json_array();
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i] >= EVENT_FIRST_DECLARED)
            json_array_append_new(
                names, text_value(script_event_name(drafts->checker->basis->script, events->items[i])));
    return names;
}

/* Puts the node to the checker: as a judgement, if there is a task. */
static struct draft *submit(struct drafts *drafts, json_t *fields, struct draft *const *parts, size_t count,
                            struct task *task)
{
    struct draft *draft = g_new(struct draft, 1);
    *draft = (struct draft){fields, .parts = g_ptr_array_new()};
    g_autoptr(GPtrArray) automata = g_ptr_array_new();
    for (size_t i = 0; i < count && parts[i] != NULL; i++) {
        g_ptr_array_add(draft->parts, parts[i]);
        g_ptr_array_add(automata, parts[i]->automaton);
    }
    struct finder finder = finder_open(fields);
    struct node node = {fields, automata, &finder.witnesses};
    bool accepted = automata->len == count &&
                    (task != NULL ? checker_judge(drafts->checker, &node, task)
                                  : (draft->automaton = checker_build(drafts->checker, &node)) != NULL);
    finder_close(&finder);
    if (accepted)
        g_ptr_array_add(drafts->all, draft);
    else
        g_clear_pointer(&draft, draft_free);
    return draft;
}

struct draft *draft_judgement(struct drafts *drafts, json_t *fields, struct draft *const *parts, size_t count,
                              struct task *task)
{
    return submit(drafts, fields, parts, count, task);
}

static char *key_of(const json_t *fields, struct draft *const *parts, size_t count)
{
    g_autofree char *text = json_dumps(fields, JSON_COMPACT);
    GString *key = g_string_new(text);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(key, " %p", (void *)parts[i]);
    return g_string_free(key, FALSE);
}

static struct draft *build_once(struct drafts *drafts, json_t *fields, struct draft *const *parts,
                                size_t count, size_t most_states)
{
    g_autofree char *key = key_of(fields, parts, count);
    struct draft *draft = g_hash_table_lookup(drafts->made, key);
    const struct failure *failure = g_hash_table_lookup(drafts->given_up, key);
    bool hopeless =
        failure != NULL && (failure->fault != FAULT_NOT_CLOSED || failure->most_states >= most_states);
    if (draft != NULL || hopeless) {
        drafts->checker->fault = draft != NULL ? FAULT_NONE : failure->fault;
        drafts->checker->detail = draft != NULL ? NULL : failure->detail;
        json_decref(fields);
        return draft;
    }
    bool is_product = field_is(fields, "rule", "product");
    if (is_product)
        json_object_set_new(fields, "states", json_integer((json_int_t)most_states));
    draft = submit(drafts, fields, parts, count, NULL);
    if (draft != NULL && is_product)
        json_object_set_new(draft->fields, "states", json_integer(draft->automaton->count));
    if (draft != NULL)
        g_hash_table_insert(drafts->made, g_steal_pointer(&key), draft);
    else
        g_hash_table_insert(
            drafts->given_up, g_steal_pointer(&key),
            g_memdup2(&(struct failure){drafts->checker->fault, drafts->checker->detail, most_states},
                      sizeof *failure));
    return draft;
}

struct draft *draft_leaf(struct drafts *drafts, json_t *fields)
{
    return build_once(drafts, fields, NULL, 0, 1);
}

static uint32_t number_in_order(event_id event, void *numbers)
{
    if (!g_hash_table_contains(numbers, GUINT_TO_POINTER(event)))
        g_hash_table_insert(numbers, GUINT_TO_POINTER(event), GUINT_TO_POINTER(g_hash_table_size(numbers)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(event)));
}

struct draft *draft_monitor(struct drafts *drafts, const struct statement *statement, const char *process)
{
    const struct claim *claim = statement->claim;
    g_autofree char *key = g_strjoin(" ", process, claim->name, NULL);
    struct draft *draft = g_hash_table_lookup(drafts->made, key);
    if (draft != NULL)
        return draft;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autofree char *formula = formula_key(claim->formula, number_in_order, numbers),
                    *shape = g_strconcat(process, formula, NULL);
    struct draft *original = g_hash_table_lookup(drafts->originals, shape);
    if (original != NULL)
        draft = submit(drafts, json_pack("{s:s, s:s}", "rule", "replica", "claim", claim->name), &original, 1,
                       NULL);
    if (draft == NULL)
        draft = submit(
            drafts, json_pack("{s:s, s:s, s:s}", "rule", "monitor", "claim", claim->name, "process", process),
            NULL, 0, NULL);
    if (original == NULL)
        g_hash_table_insert(drafts->originals, g_steal_pointer(&shape), draft);
    g_hash_table_insert(drafts->made, g_steal_pointer(&key), draft);
    return draft;
}

struct draft *draft_product(struct drafts *drafts, json_t *fields, const GPtrArray *parts, size_t most_states)
{
    json_t *complete = json_pack("{s:s}", "rule", "product");
    json_object_update_new(complete, fields);
    return build_once(drafts, complete, (struct draft **)parts->pdata, parts->len,
                      MIN(most_states, MIN(MOST_STATES, MOST_WORDS / MAX(1, parts->len))));
}

struct draft *draft_whole(struct drafts *drafts, struct draft *leaf, size_t most_states)
{
    return build_once(drafts, json_pack("{s:s}", "rule", "product"), &leaf, 1, MIN(most_states, MOST_STATES));
}

/* The search's own minimisation proposes the classes. It gets no loop of one internal step, which it would
 * keep as divergence. NULL if they merge no states. */
static json_t *propose_classes(struct budget *budget, const struct automaton *automaton,
                               const struct event_set *kept, enum compression equivalence)
{
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < automaton->count; state++) {
        FOR_ROW (edge, whole_row(automaton, state)) {
            event_id event = edge->event == EVENT_TICK ? EVENT_OTHER
                             : edge->event < EVENT_FIRST_DECLARED || event_set_has(kept, edge->event)
                                 ? edge->event
                                 : EVENT_TAU;
            if (event != EVENT_TAU || edge->target != state)
                lts_builder_add(&builder, state, event, edge->target);
        }
    }
    AUTO_RELEASE uint32_t *classes = NULL;
    struct lts *lts = lts_builder_finish(&builder, automaton->count),
               *quotient = lts == NULL ? NULL : reduce_quotient(lts, equivalence, budget, &classes);
    json_t *text = quotient != NULL && quotient->state_count < automaton->count
                       ? numbers_text(classes, automaton->count)
                       : NULL;
    lts_free(lts);
    lts_free(quotient);
    return text;
}

/* `draft` itself if there is nothing to merge, and NULL if the checker does not accept the classes. */
static struct draft *merge_states(struct drafts *drafts, struct draft *draft, const struct event_set *kept,
                                  enum compression equivalence)
{
    json_t *classes = propose_classes(drafts->checker->budget, draft->automaton, kept, equivalence);
    return classes == NULL ? draft
                           : submit(drafts,
                                    json_pack("{s:s, s:o, s:o}", "rule",
                                              equivalence == COMPRESSION_TAU_LOOPS ? "cycles" : "quotient",
                                              "kept", drafts_names(drafts, kept), "classes", classes),
                                    &draft, 1, NULL);
}

struct draft *draft_minimal(struct drafts *drafts, struct draft *draft, const struct event_set *kept)
{
    if (draft == NULL || drafts->checker->work > drafts->checker->work_limit)
        return draft;
    g_autofree struct event_set *own = event_set_intersection(draft->automaton->provenance.events, kept);
    g_autoptr(json_t) names = drafts_names(drafts, own);
    g_autofree char *key = key_of(names, &draft, 1);
    struct draft *minimal = g_hash_table_lookup(drafts->made, key);
    if (minimal != NULL)
        return minimal;
    /* Most automata have no cycle of internal steps, so the quotient is tried at once. */
    minimal = merge_states(drafts, draft, own, COMPRESSION_BRANCHING);
    struct draft *acyclic = minimal != NULL ? NULL : merge_states(drafts, draft, own, COMPRESSION_TAU_LOOPS);
    if (acyclic != NULL && acyclic != draft)
        minimal = merge_states(drafts, acyclic, own, COMPRESSION_BRANCHING);
    minimal = minimal != NULL ? minimal : draft;
    g_hash_table_insert(drafts->made, g_steal_pointer(&key), minimal);
    return minimal;
}

void draft_write(struct drafts *drafts, struct draft *draft, GString *text)
{
    if (draft->written)
        return;
    g_autoptr(json_t) node = json_pack("{s:O}", "rule", json_object_get(draft->fields, "rule"));
    for (guint i = 0; i < draft->parts->len; i++) {
        struct draft *part = draft->parts->pdata[i];
        draft_write(drafts, part, text);
        field_append(node, "parts", json_integer((json_int_t)part->number));
    }
    json_object_update(node, draft->fields);
    g_autofree char *line = json_dumps(node, JSON_COMPACT);
    g_string_append(g_string_append(text, drafts->written_count == 0 ? "\n" : ",\n"), line);
    draft->number = drafts->written_count++;
    draft->written = true;
}
