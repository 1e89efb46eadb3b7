#include "cctl2cspt/direct/story.h"

#include <inttypes.h>

#include "cctl2cspt/formula/text.h"

enum { LONG_SENTENCE = 70, MOST_FACTS = 6 };

void story_init(struct story *story, struct evaluator *evaluator, const struct formula *clock,
                struct decision *decision)
{
    *story = (struct story){
        evaluator, {0}, decision, clock, g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    trail_init(&story->trail, &evaluator->paths);
}

static void end_sentence(struct story *story)
{
    if (story->sentence->len > 0)
        g_ptr_array_add(story->decision->explanation, g_strdup(story->sentence->str));
    g_string_truncate(story->sentence, 0);
}

bool story_finish(struct story *story)
{
    end_sentence(story);
    story->decision->result.counterexample = trail_run(&story->trail, story->decision->findings);
    trail_clear(&story->trail);
    g_string_free(story->sentence, true);
    g_ptr_array_unref(story->texts);
    return story->decision->result.counterexample != NULL;
}

void story_say(struct story *story, const char *format, ...)
{
    if (story->sentence->len > LONG_SENTENCE)
        end_sentence(story);
    if (story->sentence->len > 0)
        g_string_append(story->sentence, "; ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(story->sentence, format, arguments);
    va_end(arguments);
}

void story_break_off(struct story *story)
{
    const char *reason = budget_reason(story->evaluator->graph->budget);
    story_say(story, "the rest of the run is not shown: %s", reason != NULL ? reason : "it is too long");
}

void story_find(struct story *story, const struct formula *formula, bool value)
{
    struct finding finding = {formula, value, story->trail.edges->len,
                              graph_is_event(story->evaluator->graph, trail_end(&story->trail))};
    if (formula->oldest_variable == FORMULA_CLOSED)
        g_array_append_val(story->decision->findings, finding);
}

static const char *keep(struct story *story, char *text)
{
    g_ptr_array_add(story->texts, text);
    return text;
}

const char *story_formula(struct story *story, const struct formula *formula)
{
    return keep(story, formula_excerpt(formula));
}

const char *story_time(struct story *story, uint64_t tocks)
{
    return keep(story, formula_time_text(story->clock, tocks));
}

const char *story_now(struct story *story)
{
    const struct trail *trail = &story->trail;
    const struct graph *graph = story->evaluator->graph;
    if (graph->timed || trail->time > 0)
        return keep(story, g_strdup_printf("at %s", story_time(story, trail->time)));
    if (trail->events == 0)
        return "before any event";
    return keep(story,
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

const char *story_facts(struct story *story, const struct formula *propositional)
{
    const struct graph *graph = story->evaluator->graph;
    uint32_t node = trail_end(&story->trail);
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
    return keep(story, g_string_free(text, false));
}

const char *story_ending(const struct story *story)
{
    if (graph_has_terminated(story->evaluator->graph, trail_end(&story->trail)))
        return "the process terminates";
    return trail_has_stopped(&story->trail) ? "nothing more can happen" : "the loop can repeat for ever";
}
