#include "fcva/languages/answer.h"

#include "fcva/output/describe.h"

/* Unless everything is asked for, a long story shows its two ends. */
enum { FIRST_LINES = 20, LAST_LINES = 45, FEWEST_SKIPPED = 10, DEEPEST_INDENT = 12 };

json_t *answer_describe_run(const GArray *explanation)
{
    json_t *run = json_pack("{s:s, s:[], s:[], s:[]}", "kind", "run", "trace", "steps", "story");
    for (size_t i = 0; i < explanation->len; i++) {
        const struct explanation_line *line = &g_array_index(explanation, struct explanation_line, i);
        json_int_t step = (json_int_t)field_count(run, "steps");
        json_t *told = json_pack("{s:i}", "depth", line->depth);
        field_append(run, "story", told);
        if (line->starts_loop) {
            json_object_set_new(told, "starts_loop", json_true());
            json_object_set_new(run, "loop_start", json_integer(step));
        }
        if (line->state != NULL)
            json_object_set_new(told, "state", text_value(line->state));
        json_object_set_new(told, "text", text_value(line->text));
        if (!line->is_step)
            continue;
        json_object_set_new(told, "step", json_integer(step));
        field_append(run, "trace", text_value(line->text));
        field_append(run, "steps",
                     json_pack("{s:i, s:s, s:s, s:o}", "time", 0, "at", "0", "kind", "event", "event",
                               text_value(line->text)));
    }
    return run;
}

json_t *answer_describe(const struct language_question *question, const struct language_answer *answer)
{
    static const char *const variants[] = {
        [VARIANTS_ALL] = "all", [VARIANTS_NONE] = "none", [VARIANTS_SOME] = "some"};
    json_t *result =
        json_pack("{s:o, s:s, s:I, s:I, s:I, s:o, s:s*}", "name", text_value(question->name), "verdict",
                  verdict_name(answer->verdict), "states", (json_int_t)answer->reached.states, "transitions",
                  (json_int_t)answer->reached.transitions, "depth", (json_int_t)answer->reached.depth,
                  "place", describe_place(question->span), "variants", variants[answer->variants]);
    if (answer->reason != NULL)
        json_object_set_new(result, "reason", text_value(answer->reason));
    if (answer->holds_in != NULL)
        json_object_set_new(result, "holds_in", text_value(answer->holds_in));
    if (answer->verdict != VERDICT_UNKNOWN && answer->explanation != NULL && answer->explanation->len > 0)
        json_object_set_new(result, answer->verdict == VERDICT_FAIL ? "counterexample" : "witness",
                            answer_describe_run(answer->explanation));
    return result;
}

void answer_write_verdict(struct terminal *terminal, const json_t *result)
{
    terminal_verdict(terminal, result, 0);
    if (field_is(result, "variants", "some"))
        g_string_append_printf(terminal->text, "%-8s holds in some products: %s\n", "",
                               field_text(result, "holds_in"));
    else if (field_has(result, "variants"))
        g_string_append_printf(terminal->text, "%-8s holds in %s\n", "",
                               field_is(result, "variants", "all") ? "all products" : "no product");
}

void answer_write_indented(GString *out, int indent, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line != NULL; line++)
        if (**line != '\0')
            g_string_append_printf(out, "%*s%s\n", indent, "", *line);
}

void answer_write_story(struct terminal *terminal, const json_t *run)
{
    size_t count = field_count(run, "story"), kept = FIRST_LINES + LAST_LINES;
    size_t skipped = terminal->verbose || count < kept + FEWEST_SKIPPED ? 0 : count - kept;
    FOR_ITEMS (line, run, "story") {
        int indent = 2 + 2 * (int)MIN(field_number(line, "depth"), DEEPEST_INDENT);
        if (line_index == FIRST_LINES && skipped > 0)
            g_string_append_printf(terminal->text, "    ... %zu lines; --verbose shows them ...\n", skipped);
        if (field_has(line, "starts_loop"))
            answer_write_indented(terminal->text, indent + 2, "and then, again and again:");
        if (line_index >= FIRST_LINES && line_index < FIRST_LINES + skipped)
            continue;
        size_t number = field_has(line, "step") ? (size_t)field_number(line, "step") + 1 : 0;
        g_autofree char *text = number == 0 ? g_strdup(field_text(line, "text"))
                                            : g_strdup_printf("%3zu. %s", number, field_text(line, "text"));
        answer_write_indented(terminal->text, indent, text);
        if (terminal->verbose || number == 0 || number == field_count(run, "steps"))
            answer_write_indented(terminal->text, indent + 7, field_text(line, "state"));
    }
}

void answer_write_reason(struct terminal *terminal, const json_t *result)
{
    const json_t *run = json_object_get(result, "counterexample");
    if (run == NULL && terminal->verbose)
        run = json_object_get(result, "witness");
    if (run == NULL && !field_has(result, "reason"))
        return;
    g_autofree char *place = wording_place(json_object_get(result, "place"));
    terminal_heading(terminal, "%s: %s%s%s", field_text(result, "name"), field_text(result, "verdict"),
                     *place == '\0' ? "" : "  at ", place);
    if (field_has(result, "reason"))
        g_string_append_printf(terminal->text, "  Reason: %s\n", field_text(result, "reason"));
    answer_write_story(terminal, run);
}
