#include "fcva/languages/tour.h"

#include "cspt/base/numbering.h"
#include "fcva/explore/prompt.h"
#include "fcva/languages/answer.h"
#include "fcva/languages/behaviour.h"
#include "fcva/languages/events.h"

/* How many states are searched for the silent steps that lead to a label. */
enum { MOST_SILENT_STATES = 100000 };

static size_t state_bytes(const struct tour *tour)
{
    return tour->machine->words * sizeof(uint64_t);
}

static const uint64_t *state_at(const struct tour *tour, size_t position)
{
    return (const uint64_t *)(tour->states->data + position * state_bytes(tour));
}

void tour_start(struct tour *tour)
{
    tour->cursor = tour->machine->operations->open(tour->machine);
    tour->states =
        g_array_append_vals(g_array_new(FALSE, FALSE, state_bytes(tour)), tour->machine->initial, 1);
    tour->events = g_array_new(FALSE, FALSE, sizeof(event_id));
}

void tour_clear(struct tour *tour)
{
    tour->machine->operations->close(tour->cursor);
    g_array_unref(tour->states);
    g_array_unref(tour->events);
}

static bool choices_at(const struct tour *tour, const uint64_t *state, struct steps *steps)
{
    return tour->machine->operations->expand(tour->cursor, state, 1, steps);
}

static char *step_text(const struct tour *tour, const uint64_t *source, event_id event,
                       const uint64_t *target)
{
    const struct language_operations *operations = tour->model->operations;
    return operations->step_text != NULL ? operations->step_text(tour->model, source, event, target)
           : event == EVENT_TAU          ? g_strdup("tau")
                                         : operations->event_text(tour->model, event);
}

static void list(struct tour *tour, const char *unused)
{
    (void)unused;
    struct steps steps;
    const uint64_t *state = state_at(tour, tour->position);
    if (!choices_at(tour, state, &steps))
        return;
    g_string_append_printf(tour->terminal->text, "After step %zu%s\n", tour->position,
                           steps.first[1] == 0 ? ", nothing can happen." : ":");
    for (size_t i = 0; i < steps.first[1] && budget_is_open(tour->search.budget); i++) {
        g_autofree char *text =
            step_text(tour, state, steps.events[i], steps.targets + i * tour->machine->words);
        g_string_append_printf(tour->terminal->text, "  %2zu  %s\n", i + 1, text);
    }
}

static void take(struct tour *tour, event_id event, const void *target)
{
    g_array_append_vals(g_array_set_size(tour->events, tour->position), &event, 1);
    g_array_append_vals(g_array_set_size(tour->states, ++tour->position), target, 1);
}

static bool has_label(const struct tour *tour, event_id event, const char *label)
{
    g_autoptr(GPtrArray) actions = language_actions(tour->model, event);
    for (guint i = 0; i < actions->len; i++)
        if (label_begins_with(actions->pdata[i], label))
            return true;
    return false;
}

static void take_silent_path(struct tour *tour, const struct numbering *seen, const GArray *parents,
                             uint32_t last)
{
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof last);
    for (; last != 0; last = g_array_index(parents, uint32_t, last))
        g_array_append_val(path, last);
    for (guint i = path->len; i-- > 0;)
        take(tour, EVENT_TAU, numbering_key(seen, g_array_index(path, uint32_t, i), NULL));
}

/* Takes the first step that has this label, after as few silent steps as it needs. */
static bool perform(struct tour *tour, const char *label)
{
    struct numbering *seen = numbering_new(state_bytes(tour), tour->search.budget);
    g_autoptr(GArray) parents =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)), (uint32_t[]){0}, 1);
    bool ok = numbering_add(seen, state_at(tour, tour->position), state_bytes(tour)) != NUMBERING_NONE,
         found = false;
    uint32_t next = 0;
    for (; ok && !found && next < MIN(numbering_count(seen), MOST_SILENT_STATES); next++) {
        g_autofree uint64_t *state = g_memdup2(numbering_key(seen, next, NULL), state_bytes(tour));
        struct steps steps;
        ok = budget_is_open(tour->search.budget) && choices_at(tour, state, &steps);
        for (size_t i = 0; ok && !found && i < steps.first[1]; i++) {
            const uint64_t *target = steps.targets + i * tour->machine->words;
            found = has_label(tour, steps.events[i], label);
            if (found) {
                take_silent_path(tour, seen, parents, next);
                take(tour, steps.events[i], target);
            } else if (steps.events[i] == EVENT_TAU &&
                       numbering_add(seen, target, state_bytes(tour)) == parents->len) {
                g_array_append_val(parents, next);
            }
        }
    }
    if (ok && !found)
        diagnostic_hint(diagnostics_error(tour->diagnostics, NO_SPAN,
                                          "'%s' is no command, and no step with this label follows%s", label,
                                          next < numbering_count(seen) ? " soon" : ""),
                        "'list' shows the steps, and 'help' the commands");
    numbering_free(seen);
    return found;
}

static void step(struct tour *tour, const char *choice)
{
    struct steps steps;
    size_t number = 0;
    if (*choice != '\0' && !g_ascii_isdigit(*choice)) {
        if (!perform(tour, choice))
            return;
    } else if (choices_at(tour, state_at(tour, tour->position), &steps) &&
               (number = prompt_count(choice, steps.first[1], "there is no such choice",
                                      tour->diagnostics)) != 0) {
        take(tour, steps.events[number - 1], steps.targets + (number - 1) * tour->machine->words);
    } else {
        return;
    }
    list(tour, "");
}

static void back(struct tour *tour, const char *steps)
{
    size_t count =
        prompt_count(steps, tour->position, "there are not so many steps to take back", tour->diagnostics);
    tour->position -= count;
    if (count > 0)
        list(tour, "");
}

static void forward(struct tour *tour, const char *steps)
{
    size_t count = prompt_count(steps, tour->events->len - tour->position,
                                "there are not so many steps to take again", tour->diagnostics);
    tour->position += count;
    if (count > 0)
        list(tour, "");
}

static void restart(struct tour *tour, const char *unused)
{
    tour->position = 0;
    list(tour, unused);
}

static void show_state(struct tour *tour, const char *unused)
{
    (void)unused;
    const struct language_operations *operations = tour->model->operations;
    const uint64_t *state = state_at(tour, tour->position);
    g_autofree char *text = operations->state_text(tour->model, state);
    answer_write_indented(tour->terminal->text, 4, text);
    event_id labels =
        operations->state_event == NULL ? EVENT_TAU : operations->state_event(tour->model, state);
    g_autofree char *shown = labels == EVENT_TAU ? NULL : operations->event_text(tour->model, labels);
    if (shown != NULL)
        g_string_append_printf(tour->terminal->text, "    labels: %s\n", shown);
}

json_t *tour_describe_run(const struct tour *tour)
{
    struct language_answer run = {.explanation = g_array_new(FALSE, FALSE, sizeof(struct explanation_line))};
    for (size_t i = 0; i < tour->position; i++) {
        struct explanation_line line = {
            .is_step = true,
            .text = step_text(tour, state_at(tour, i), g_array_index(tour->events, event_id, i),
                              state_at(tour, i + 1)),
            .state = tour->model->operations->state_text(tour->model, state_at(tour, i + 1))};
        g_array_append_val(run.explanation, line);
    }
    json_t *described = answer_describe_run(run.explanation);
    language_answer_clear(&run);
    return described;
}

static void show_trace(struct tour *tour, const char *unused)
{
    (void)unused;
    g_autoptr(json_t) run = tour_describe_run(tour);
    answer_write_story(tour->terminal, run);
    if (tour->position == 0)
        g_string_append(tour->terminal->text, "    (at the start)\n");
}

static void draw(struct tour *tour, const char *unused)
{
    (void)unused;
    if (tour->model->operations->draw_state == NULL) {
        diagnostic_hint(diagnostics_error(tour->diagnostics, NO_SPAN, "only the states of SLMC can be drawn"),
                        "'state' shows it in words");
        return;
    }
    g_autofree char *text =
        graph_finish_dot(language_draw_state(tour->model, state_at(tour, tour->position)));
    g_string_append(tour->terminal->text, text == NULL ? "" : text);
}

static void decide_here(struct tour *tour, size_t question)
{
    struct language_model *model = tour->model;
    struct search_options options = tour->search;
    options.budget = budget_share(options.budget, 0, 0);
    struct language_answer answer = model->operations->decide_at(model, question, tour->machine,
                                                                 state_at(tour, tour->position), &options);
    g_autoptr(json_t) result =
        answer_describe(&g_array_index(model->questions, struct language_question, question), &answer);
    language_answer_clear(&answer);
    budget_free(options.budget);
    answer_write_verdict(tour->terminal, result);
    answer_write_indented(tour->terminal->text, 2, field_text(result, "reason"));
    answer_write_story(tour->terminal,
                       json_object_get(result, field_has(result, "witness") ? "witness" : "counterexample"));
}

static void check(struct tour *tour, const char *text)
{
    struct language_model *model = tour->model;
    struct source *source = source_from_text("formula", text);
    g_ptr_array_add(tour->sources, source);
    size_t first = model->questions->len;
    if (!model->operations->add_formulas(model, source))
        return;
    if (model->questions->len == first)
        diagnostic_hint(diagnostics_error(tour->diagnostics, NO_SPAN, "there is no formula to check"),
                        "write it after 'check'");
    for (size_t question = first; question < model->questions->len; question++)
        decide_here(tour, question);
}

static void help(struct tour *tour, const char *unused);

static const struct {
    const char *name, *arguments, *summary;
    void (*run)(struct tour *tour, const char *arguments);
} commands[] = {
    {"list", "", "what can happen now", list},
    {"step", "N | LABEL", "take a choice, or a label after any silent steps; 'step' may be left out", step},
    {"back", "[N]", "take N steps back", back},
    {"forward", "[N]", "take them again", forward},
    {"restart", "", "go back to the start", restart},
    {"state", "", "the state, and its labels", show_state},
    {"draw", "", "the threads and names of an SLMC state, in DOT", draw},
    {"trace", "", "the run so far", show_trace},
    {"check", "FORMULA", "whether it holds in this state, and why", check},
    {"help", "", "this list", help},
    {"quit", "", "leave", NULL},
};

static void help(struct tour *tour, const char *unused)
{
    (void)unused;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(tour->terminal->text, "  %-7s %-9s  %s\n", commands[i].name,
                               commands[i].arguments, commands[i].summary);
}

bool tour_execute(struct tour *tour, const char *line)
{
    g_autofree char *text = prompt_text(line);
    for (size_t i = 0; text != NULL && i < G_N_ELEMENTS(commands); i++) {
        const char *arguments = prompt_arguments(text, commands[i].name);
        if (arguments != NULL && commands[i].run != NULL)
            commands[i].run(tour, arguments);
        if (arguments != NULL)
            return commands[i].run != NULL;
    }
    if (text != NULL)
        step(tour, text);
    return true;
}

GPtrArray *tour_words(const struct tour *tour)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_ptr_array_add(words, g_strdup(commands[i].name));
    struct steps steps;
    if (choices_at(tour, state_at(tour, tour->position), &steps))
        for (size_t i = 0; i < steps.first[1]; i++)
            g_ptr_array_extend_and_steal(words, language_actions(tour->model, steps.events[i]));
    return words;
}
