/* Naming states and transitions, both ways. */
#include <string.h>

#include "umlrt-import/flow/translation.h"

/* Whether the words name `vertex`: its own name last, and before it those of states around it. */
static bool names_vertex(const struct uml_vertex *vertex, const GPtrArray *words, unsigned first,
                         unsigned end)
{
    if (end == first + 1 && strcmp(vertex->id, words->pdata[first]) == 0)
        return true;
    if (end == first || strcmp(vertex->name, words->pdata[--end]) != 0)
        return false;
    for (vertex = vertex->parent; vertex != NULL && end > first; vertex = vertex->parent)
        end -= strcmp(vertex->name, words->pdata[end - 1]) == 0;
    return end == first;
}

static unsigned depth(const struct uml_vertex *vertex)
{
    return vertex == NULL ? 0 : 1 + depth(vertex->parent);
}

GPtrArray *select_states(struct uml_pool *pool, const struct uml_machine *machine, const GPtrArray *words,
                         unsigned first, unsigned end)
{
    GPtrArray *found = uml_pool_list(pool), *whole = uml_pool_list(pool);
    UML_EACH (struct uml_vertex, vertex, machine->vertices)
        if (vertex->kind <= UML_FINAL && names_vertex(vertex, words, first, end)) {
            g_ptr_array_add(found, vertex);
            if (depth(vertex) == end - first)
                g_ptr_array_add(whole, vertex);
        }
    /* A state has no longer name than its path from the top, so that path is its own. */
    return whole->len > 0 ? whole : found;
}

static bool names_transition(const struct uml_transition *transition, const GPtrArray *words, unsigned first,
                             unsigned end)
{
    for (unsigned i = first; i < end; i++)
        if (strcmp(words->pdata[i], "->") == 0)
            return names_vertex(transition->source, words, first, i) &&
                   names_vertex(transition->target, words, i + 1, end);
    if (end == first + 1 && strcmp(transition->id, words->pdata[first]) == 0)
        return true;
    return end > first && strcmp(transition->name, words->pdata[end - 1]) == 0 &&
           (end == first + 1 || names_vertex(transition->source, words, first, end - 1));
}

/* `State.message`, or `State.port.message`. */
static bool names_trigger(const struct uml_transition *transition, const GPtrArray *words, unsigned first,
                          unsigned end)
{
    UML_EACH (const struct uml_trigger, trigger, transition->triggers) {
        if (end < first + 2 || trigger->message == NULL ||
            strcmp(trigger->message->name, words->pdata[end - 1]) != 0)
            continue;
        bool has_port = trigger->port != NULL && strcmp(trigger->port->name, words->pdata[end - 2]) == 0;
        if (names_vertex(transition->source, words, first, end - 1) ||
            (has_port && names_vertex(transition->source, words, first, end - 2)))
            return true;
    }
    return false;
}

GPtrArray *select_transitions(struct uml_pool *pool, const struct uml_machine *machine,
                              const GPtrArray *words, unsigned first, unsigned end)
{
    GPtrArray *found = uml_pool_list(pool), *leaving = uml_pool_list(pool);
    UML_EACH (struct uml_transition, transition, machine->transitions)
        if (names_transition(transition, words, first, end))
            g_ptr_array_add(found, transition);
        else if (names_vertex(transition->source, words, first, end) ||
                 names_trigger(transition, words, first, end))
            g_ptr_array_add(leaving, transition);
    return found->len > 0 ? found : leaving;
}

typedef GPtrArray *selector(struct uml_pool *pool, const struct uml_machine *machine, const GPtrArray *words,
                            unsigned first, unsigned end);

static bool is_unique(struct uml_pool *pool, const struct uml_machine *machine, selector *select,
                      const void *meant, const char *text)
{
    const GPtrArray *words = words_read(pool, &text);
    const GPtrArray *found = select(pool, machine, words, 0, words->len);
    return found->len == 1 && found->pdata[0] == meant;
}

const char *selector_of_state(struct uml_pool *pool, const struct uml_machine *machine,
                              const struct uml_vertex *state)
{
    const char *text = NULL;
    for (const struct uml_vertex *outer = state; *outer->name != '\0'; outer = outer->parent) {
        const char *word = words_quote(pool, outer->name);
        text = text == NULL ? word : pool_format(pool, "%s.%s", word, text);
        if (is_unique(pool, machine, select_states, state, text))
            return text;
        if (outer->parent == NULL)
            break;
    }
    return words_quote(pool, state->id);
}

const char *selector_of_transition(struct uml_pool *pool, const struct uml_machine *machine,
                                   const struct uml_transition *transition)
{
    const char *name = words_quote(pool, transition->name);
    const char *source = words_quote(pool, transition->source->name);
    const char *target = words_quote(pool, transition->target->name);
    const struct uml_trigger *trigger = transition->triggers->len > 0 ? transition->triggers->pdata[0] : NULL;
    const char *message = words_quote(pool, trigger && trigger->message ? trigger->message->name : "");
    const char *port = words_quote(pool, trigger && trigger->port ? trigger->port->name : "");
    const char *ways[] = {
        name, pool_format(pool, "%s.%s", source, name), pool_format(pool, "%s->%s", source, target),
        pool_format(pool, "%s.%s", source, message), pool_format(pool, "%s.%s.%s", source, port, message)};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (strstr(ways[i], "\"\"") == NULL &&
            is_unique(pool, machine, select_transitions, transition, ways[i]))
            return ways[i];
    return words_quote(pool, transition->id);
}
