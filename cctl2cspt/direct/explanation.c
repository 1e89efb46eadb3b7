#include "cctl2cspt/direct/explanation.h"

#include <inttypes.h>

#include "cctl2cspt/formula/text.h"

enum { LONG_SENTENCE = 70, MOST_FACTS = 6 };

void explanation_init(struct explanation *explanation, struct evaluator *evaluator,
                      const struct formula *clock, struct decision *decision)
{
    *explanation = (struct explanation){
        evaluator, {0}, decision, clock, g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    trail_init(&explanation->trail, &evaluator->paths);
}

static void end_sentence(struct explanation *explanation)
{
    if (explanation->sentence->len > 0)
        g_ptr_array_add(explanation->decision->explanation, g_strdup(explanation->sentence->str));
    g_string_truncate(explanation->sentence, 0);
}

bool explanation_finish(struct explanation *explanation)
{
    end_sentence(explanation);
    explanation->decision->result.counterexample =
        trail_run(&explanation->trail, explanation->decision->findings);
    trail_clear(&explanation->trail);
    g_string_free(explanation->sentence, true);
    g_ptr_array_unref(explanation->texts);
    return explanation->decision->result.counterexample != NULL;
}

void explanation_say(struct explanation *explanation, const char *format, ...)
{
    if (explanation->sentence->len > LONG_SENTENCE)
        end_sentence(explanation);
    if (explanation->sentence->len > 0)
        g_string_append(explanation->sentence, "; ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(explanation->sentence, format, arguments);
    va_end(arguments);
}

void explanation_break_off(struct explanation *explanation)
{
    const char *reason = budget_reason(explanation->evaluator->graph->budget);
    explanation_say(explanation, "the rest of the run is not shown: %s",
                    reason != NULL ? reason : "it is too long");
}

void explanation_find(struct explanation *explanation, const struct formula *formula, bool value)
{
    struct finding finding = {formula, value, explanation->trail.edges->len,
                              graph_is_event(explanation->evaluator->graph, trail_end(&explanation->trail))};
    if (formula->oldest_variable == FORMULA_CLOSED)
        g_array_append_val(explanation->decision->findings, finding);
}

static const char *keep(struct explanation *explanation, char *text)
{
    g_ptr_array_add(explanation->texts, text);
    return text;
}

const char *explanation_formula(struct explanation *explanation, const struct formula *formula)
{
    return keep(explanation, formula_excerpt(formula));
}

const char *explanation_time(struct explanation *explanation, uint64_t tocks)
{
    return keep(explanation, formula_time_text(explanation->clock, tocks));
}

const char *explanation_now(struct explanation *explanation)
{
    const struct trail *trail = &explanation->trail;
    const struct graph *graph = explanation->evaluator->graph;
    if (graph->timed || trail->time > 0)
        return keep(explanation, g_strdup_printf("at %s", explanation_time(explanation, trail->time)));
    if (trail->events == 0)
        return "before any event";
    return keep(explanation,
                g_strdup_printf("%s event %" PRIu64, graph_is_event(graph, trail_end(trail)) ? "as" : "after",
                                trail->events));
}

/* Collects atoms that are enough to give the formula its value. */
static void collect_facts(const struct graph *graph, uint32_t node, const struct formula *formula,
                          GPtrArray *atoms)
{
    if (formula == NULL || atoms->len > MOST_FACTS)
        return;
    if (formula->kind == FORMULA_EVENTS || formula->kind == FORMULA_FLUENT) {
        for (guint i = 0; i < atoms->len; i++)
            if (g_str_equal(((const struct formula *)atoms->pdata[i])->name, formula->name))
                return;
        g_ptr_array_add(atoms, (void *)formula);
        return;
    }
    bool left_suffices = false, right_suffices = false;
    if (formula->kind >= FORMULA_AND && formula->kind <= FORMULA_IMPLIES) {
        left_suffices = graph_holds(graph, node, formula->left) == (formula->kind == FORMULA_OR);
        right_suffices = graph_holds(graph, node, formula->right) == (formula->kind != FORMULA_AND);
    }
    if (left_suffices || !right_suffices)
        collect_facts(graph, node, formula->left, atoms);
    if (!left_suffices)
        collect_facts(graph, node, formula->right, atoms);
}

const char *explanation_facts(struct explanation *explanation, const struct formula *propositional)
{
    const struct graph *graph = explanation->evaluator->graph;
    uint32_t node = trail_end(&explanation->trail);
    g_autoptr(GPtrArray) atoms = g_ptr_array_new();
    collect_facts(graph, node, propositional, atoms);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(atoms->len, MOST_FACTS); i++) {
        const struct formula *atom = atoms->pdata[i];
        bool holds = graph_holds(graph, node, atom);
        g_string_append(text, i == 0 ? "" : " and ");
        if (atom->kind == FORMULA_EVENTS)
            g_string_append_printf(text, holds ? "%s" : "no %s", atom->name);
        else
            g_string_append_printf(text, holds ? "%s holds" : "%s does not hold", atom->name);
    }
    if (atoms->len == 0)
        g_string_append(text, graph_holds(graph, node, propositional) ? "true holds" : "false is demanded");
    g_string_append(text, atoms->len > MOST_FACTS ? " and so on" : "");
    return keep(explanation, g_string_free(text, false));
}

const char *explanation_ending(const struct explanation *explanation)
{
    if (graph_has_terminated(explanation->evaluator->graph, trail_end(&explanation->trail)))
        return "the process terminates";
    return trail_has_stopped(&explanation->trail) ? "nothing more can happen"
                                                  : "the loop can repeat for ever";
}
