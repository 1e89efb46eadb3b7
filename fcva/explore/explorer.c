#include "fcva/explore/explorer.h"

#include "fcva/check_script.h"
#include "fcva/explore/prompt.h"
#include "fcva/explore/replay.h"
#include "fcva/output/describe.h"

/* A short wait is a step for each tock, so that `back` can stop within it. */
enum { LONGEST_SHORT_WAIT = 1000, MOST_URGENT_STEPS = 1000 };

static const json_t *imported_description(const struct explorer *explorer)
{
    const struct import *import = explorer->walk.model->import;
    return import == NULL ? NULL : import_description(import);
}

/* What differs after the choice, to tell it from others of the same name. */
static void add_outcome(struct explorer *explorer, const json_t *now, const struct process *target)
{
    g_autoptr(json_t) then = describe_parts(explorer->walk.model, target);
    const char *separator = "  -> ";
    for (size_t i = 0; i < json_array_size(then); i++) {
        const json_t *part = json_array_get(then, i);
        if (field_is(json_array_get(now, i), "state", field_text(part, "state")))
            continue;
        g_string_append_printf(explorer->terminal->text, "%s%s", separator, field_text(part, "state"));
        separator = ", ";
    }
}

static void list(struct explorer *explorer, const char *unused)
{
    (void)unused;
    const struct walk *walk = &explorer->walk;
    g_autoptr(GArray) choices = walk_choices(walk);
    if (choices == NULL)
        return;
    GString *out = explorer->terminal->text;
    g_autofree char *time = model_time_text(walk->model, walk_time(walk));
    if (script_is_timed(walk->model->script) || walk_time(walk) > 0)
        g_string_append_printf(out, "At time %s, after step %zu", time, walk->position);
    else
        g_string_append_printf(out, "After step %zu", walk->position);
    g_string_append(out, choices->len == 0 ? ", nothing can happen.\n" : ":\n");
    g_autoptr(json_t) now = describe_parts(walk->model, walk_term(walk));
    for (size_t i = 0; i < choices->len; i++) {
        const struct reference_step *choice = &g_array_index(choices, struct reference_step, i);
        g_autoptr(json_t) step = describe_step(walk->model, choice->step, 0);
        g_autofree char *text = choice->step.event == EVENT_TOCK ? g_strdup("tock") : wording_step(step);
        g_string_append_printf(out, "  %2zu  %s", i + 1, text);
        if (walk->model->import == NULL)
            add_outcome(explorer, now, choice->target);
        g_string_append_c(out, '\n');
    }
}

static bool read_count(const struct explorer *explorer, const char *text, size_t most, const char *excess,
                       size_t *count)
{
    *count = prompt_count(text, most, excess, explorer->walk.diagnostics);
    return *count != 0;
}

static void step(struct explorer *explorer, const char *choice)
{
    if (*choice != '\0' && !g_ascii_isdigit(*choice)) {
        if (walk_perform(&explorer->walk, choice))
            list(explorer, "");
        return;
    }
    g_autoptr(GArray) choices = walk_choices(&explorer->walk);
    size_t number = 0;
    if (choices == NULL || !read_count(explorer, choice, choices->len, "there is no such choice", &number))
        return;
    walk_take(&explorer->walk, &g_array_index(choices, struct reference_step, number - 1));
    list(explorer, "");
}

static const struct formula *read_formula(struct explorer *explorer, const char *text)
{
    struct source *source = source_from_text("formula", text);
    g_ptr_array_add(explorer->formulas, source);
    return claims_bind_formula(explorer->claims, source_whole(source), explorer->walk.diagnostics);
}

/* A time with a unit is read as a formula's bound would be. */
static char *time_in_tocks(struct explorer *explorer, const char *time)
{
    if (!g_ascii_isdigit(*time) || strpbrk(time, "smh") == NULL)
        return g_strdup(time);
    g_autofree char *text = g_strdup_printf("AX[%s] true", time);
    const struct formula *next = read_formula(explorer, text);
    return next == NULL ? NULL : g_strdup_printf("%" G_GUINT64_FORMAT, next->high);
}

static void wait_for(struct explorer *explorer, const char *time)
{
    g_autofree char *tocks = time_in_tocks(explorer, time);
    size_t count = 0;
    if (tocks == NULL ||
        !read_count(explorer, tocks, FORMULA_MAXIMUM_BOUND, "that is too long a wait", &count))
        return;
    if (count > LONGEST_SHORT_WAIT)
        walk_wait(&explorer->walk, (int64_t)count);
    while (count > 0 && count <= LONGEST_SHORT_WAIT && walk_perform(&explorer->walk, "tock"))
        count--;
    list(explorer, "");
}

static bool can_tock(const GArray *choices)
{
    for (size_t i = 0; i < choices->len; i++)
        if (g_array_index(choices, struct reference_step, i).step.event == EVENT_TOCK)
            return true;
    return false;
}

static void settle(struct explorer *explorer, const char *unused)
{
    struct walk *walk = &explorer->walk;
    for (size_t taken = 0; taken < MOST_URGENT_STEPS; taken++) {
        g_autoptr(GArray) choices = walk_choices(walk);
        if (choices == NULL || choices->len == 0 || can_tock(choices))
            break;
        const struct reference_step *first = &g_array_index(choices, struct reference_step, 0);
        g_autoptr(json_t) step = describe_step(walk->model, first->step, 0);
        g_autofree char *text = wording_step(step);
        g_string_append_printf(explorer->terminal->text, "      %s\n", text);
        walk_take(walk, first);
    }
    list(explorer, unused);
}

static void back(struct explorer *explorer, const char *steps)
{
    size_t count = 0;
    if (read_count(explorer, steps, explorer->walk.position, "there are not so many steps to take back",
                   &count)) {
        explorer->walk.position -= count;
        list(explorer, "");
    }
}

static void forward(struct explorer *explorer, const char *steps)
{
    size_t count = 0;
    if (read_count(explorer, steps, explorer->walk.run->len - explorer->walk.position,
                   "there are not so many steps to take again", &count)) {
        explorer->walk.position += count;
        list(explorer, "");
    }
}

static void restart(struct explorer *explorer, const char *unused)
{
    explorer->walk.position = 0;
    list(explorer, unused);
}

/* The states that have been entered and not left, in the modeller's names. */
static void show_active_states(struct explorer *explorer)
{
    const struct walk *walk = &explorer->walk;
    g_autoptr(json_t) active = json_object();
    for (size_t i = 0; i < walk->position; i++) {
        g_autoptr(json_t) step = describe_step(walk->model, g_array_index(walk->run, struct run_step, i), 0);
        const json_t *about = json_object_get(step, "about");
        g_autofree char *key =
            g_strconcat(field_text(about, "instance"), "@", field_text(about, "element"), NULL);
        if (field_is(about, "kind", "enter"))
            json_object_set(active, key, json_object_get(about, "name"));
        else if (field_is(about, "kind", "exit"))
            json_object_del(active, key);
    }
    for (void *item = json_object_iter(active); item != NULL; item = json_object_iter_next(active, item))
        g_string_append_printf(explorer->terminal->text, "    %s\n", text_of(json_object_iter_value(item)));
    g_string_append(explorer->terminal->text, "  In the imported text, with timers and queues:\n");
}

static void show_state(struct explorer *explorer, const char *unused)
{
    (void)unused;
    if (explorer->walk.model->import != NULL)
        show_active_states(explorer);
    g_autoptr(json_t) parts = describe_parts(explorer->walk.model, walk_term(&explorer->walk));
    terminal_parts(explorer->terminal, parts, NULL);
}

json_t *explorer_describe_run(const struct explorer *explorer)
{
    const struct walk *walk = &explorer->walk;
    struct counterexample *run = counterexample_new(COUNTEREXAMPLE_RUN);
    g_array_append_vals(run->run, walk->run->data, walk->position);
    bool has_long_step = false;
    for (size_t i = 0; i < walk->position; i++)
        has_long_step |= g_array_index(walk->waits, int64_t, i) > 1;
    if (has_long_step)
        run->waits = g_array_set_size(g_array_copy(walk->waits), walk->position);
    g_autoptr(GPtrArray) terms = g_ptr_array_copy(walk->terms, NULL, NULL);
    g_ptr_array_set_size(terms, (int)walk->position + 1);
    json_t *described = describe_counterexample(walk->model, run, terms);
    counterexample_free(run);
    return described;
}

static void show_trace(struct explorer *explorer, const char *unused)
{
    (void)unused;
    g_autoptr(json_t) run = explorer_describe_run(explorer);
    json_object_del(run, "parts");
    terminal_run(explorer->terminal, run, imported_description(explorer));
}

static void replay(struct explorer *explorer, const char *arguments)
{
    bool is_number = arguments[strspn(arguments, "0123456789")] == '\0';
    size_t number = 0;
    if (is_number && !read_count(explorer, arguments, script_assertion_count(explorer->walk.model->script),
                                 "there is no such assertion", &number))
        return;
    if (is_number ? replay_assertion(&explorer->walk, number - 1, explorer->search)
                  : replay_stored(&explorer->walk, explorer->process, arguments)) {
        show_trace(explorer, "");
        list(explorer, "");
    }
}

static void check(struct explorer *explorer, const char *text)
{
    const struct walk *walk = &explorer->walk;
    const struct formula *formula = read_formula(explorer, text);
    if (formula == NULL)
        return;
    g_autofree event_id *history = g_new(event_id, walk->position + 1);
    struct decide_options options = {.search = *explorer->search, .history = history};
    for (size_t i = 0; i < walk->position; i++)
        if (g_array_index(walk->run, struct run_step, i).event != EVENT_TAU)
            history[options.history_length++] = g_array_index(walk->run, struct run_step, i).event;
    struct decision decision =
        decide_formula_of_process(walk->model->script, walk_term(walk), formula, &options, walk->diagnostics);
    g_autoptr(json_t) result = check_describe(walk->model, text, &decision, false);
    terminal_verdict(explorer->terminal, result, 0);
    const json_t *run =
        json_object_get(result, decision.result.verdict == VERDICT_FAIL ? "counterexample" : "witness");
    if (run != NULL) {
        g_string_append(explorer->terminal->text, "  From here, with times counted from now:\n");
        terminal_run(explorer->terminal, run, imported_description(explorer));
    }
    if (field_has(result, "reason"))
        g_string_append_printf(explorer->terminal->text, "  %s\n", field_text(result, "reason"));
    decision_clear(&decision);
}

static void help(struct explorer *explorer, const char *unused);

static const struct {
    const char *name, *arguments, *summary;
    void (*run)(struct explorer *explorer, const char *arguments);
} commands[] = {
    {"list", "", "what can happen now", list},
    {"step", "N | EVENT", "take a choice, or an event after any internal steps; 'step' may be left out",
     step},
    {"wait", "[N | TIME]", "let N tocks pass, or a time such as 2s", wait_for},
    {"settle", "", "take the first choice again and again, until time can pass", settle},
    {"back", "[N]", "take N steps back", back},
    {"forward", "[N]", "take them again", forward},
    {"restart", "", "go back to the start", restart},
    {"state", "", "each component's state and the ages of its markers", show_state},
    {"trace", "", "the run so far", show_trace},
    {"replay", "N | REPORT [NAME]",
     "go through the counterexample of the N-th assertion, or of a result in a report", replay},
    {"check", "FORMULA", "decide a CCTL formula in this state", check},
    {"help", "", "this list", help},
    {"quit", "", "leave", NULL},
};

static void help(struct explorer *explorer, const char *unused)
{
    (void)unused;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(explorer->terminal->text, "  %-7s %-17s  %s\n", commands[i].name,
                               commands[i].arguments, commands[i].summary);
}

bool explorer_execute(struct explorer *explorer, const char *line)
{
    g_autofree char *text = prompt_text(line);
    if (text == NULL)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *arguments = prompt_arguments(text, commands[i].name);
        if (arguments == NULL)
            continue;
        if (commands[i].run != NULL)
            commands[i].run(explorer, arguments);
        return commands[i].run != NULL;
    }
    step(explorer, text);
    return true;
}

GPtrArray *explorer_words(const struct explorer *explorer)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_ptr_array_add(words, g_strdup(commands[i].name));
    g_autoptr(GArray) choices = walk_choices(&explorer->walk);
    for (size_t i = 0; choices != NULL && i < choices->len; i++)
        if (g_array_index(choices, struct reference_step, i).step.event != EVENT_TAU)
            g_ptr_array_add(words,
                            model_event_name(explorer->walk.model,
                                             g_array_index(choices, struct reference_step, i).step.event));
    return words;
}
