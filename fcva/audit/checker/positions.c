#include "fcva/audit/checker/positions.h"

#include <string.h>

static void collect_fluents(const struct formula *formula, GHashTable *seen, GPtrArray *fluents)
{
    if (formula == NULL || !g_hash_table_add(seen, (void *)formula))
        return;
    if (formula->kind == FORMULA_FLUENT)
        g_ptr_array_add(fluents, (void *)formula);
    collect_fluents(formula->left, seen, fluents);
    collect_fluents(formula->right, seen, fluents);
}

static size_t key_bytes(const struct positions *positions)
{
    return sizeof(struct position_key) + (positions->fluents->len + 3) / 4 * 4;
}

/* Adds an edge from the last position to `key`, after the event has changed it. */
static void add_edge(struct positions *positions, struct position_key *key, event_id event, uint32_t state)
{
    struct automaton *graph = positions->graph;
    key->state = state;
    key->event = event == EVENT_TOCK ? EVENT_TAU : event;
    for (guint i = 0; key->event != EVENT_TAU && i < positions->fluents->len; i++) {
        const struct formula *fluent = positions->fluents->pdata[i];
        key->fluents[i] =
            event_set_has(fluent->events, event) || (key->fluents[i] && !event_set_has(fluent->until, event));
    }
    uint32_t target = numbering_add(positions->keys, key, key_bytes(positions)),
             *end = &graph->first[graph->count + 1];
    if (checker_require(positions->checker, target != NUMBERING_NONE, FAULT_UNFINISHED, "out of memory") &&
        checker_reserve(positions->checker, &graph->edges, *end + 1, sizeof(struct edge)))
        graph->edges[(*end)++] = (struct edge){event, target};
    checker_spend(positions->checker, 8 + positions->fluents->len);
}

struct positions positions_open(struct checker *checker, const struct automaton *automaton,
                                const struct statement *statement)
{
    struct positions positions = {checker, g_ptr_array_new(), .graph = automaton_open()};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    collect_fluents(statement->claim->formula, seen, positions.fluents);
    collect_fluents(statement->claim->from, seen, positions.fluents);
    collect_fluents(statement->claim->to, seen, positions.fluents);
    size_t bytes = key_bytes(&positions);
    g_autofree struct position_key *here = g_malloc0(bytes), *next = g_malloc0(bytes);
    for (guint i = 0; i < positions.fluents->len; i++)
        here->fluents[i] = ((const struct formula *)positions.fluents->pdata[i])->initially;
    positions.keys = numbering_new(bytes, checker->budget);
    checker_require(checker, numbering_add(positions.keys, here, bytes) == 0, FAULT_UNFINISHED,
                    "out of memory");
    struct automaton *graph = positions.graph;
    for (; graph->count < numbering_count(positions.keys) &&
           checker_reserve(checker, &graph->first, graph->count + 2, sizeof(uint32_t));
         graph->count++) {
        graph->first[0] = 0;
        graph->first[graph->count + 1] = graph->first[graph->count];
        memcpy(here, position_key(&positions, graph->count), bytes);
        if (here->event != EVENT_TAU) {
            add_edge(&positions, here, EVENT_TAU, here->state);
            continue;
        }
        FOR_ROW (edge, whole_row(automaton, here->state)) {
            bool shown = edge->event == EVENT_TOCK || statement->sees_others ||
                         event_set_has(statement->mentioned, edge->event);
            add_edge(&positions, memcpy(next, here, bytes), shown ? edge->event : EVENT_TAU, edge->target);
        }
    }
    return positions;
}

void positions_close(struct positions *positions)
{
    g_ptr_array_unref(positions->fluents);
    numbering_free(positions->keys);
    automaton_close(positions->graph);
}
