#include "fcva/output/terminal.h"

#include <unistd.h>

enum {
    WIDEST_NAME_COLUMN = 40,
    RUNS_SHOWN_UNASKED = 12,
    UNCOVERED_SHOWN_UNASKED = 12,
    LEMMAS_SHOWN_UNASKED = 4,
    LIKE_FINDINGS_SHOWN = 4
};

bool terminal_wants_colour(FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(fileno(stream)) && (refusal == NULL || *refusal == '\0');
}

void terminal_print(const char *text, FILE *stream)
{
    g_autofree char *pattern =
        g_strconcat("[\\x01-\\x08\\x0b-\\x1a\\x1c-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]|\\x1b",
                    terminal_wants_colour(stream) ? "(?!\\[(?:0|1|(?:1;)?3[1-6])m)" : "", NULL);
    g_autoptr(GRegex) control = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *harmless = g_regex_replace_literal(control, text, -1, 0, "\ufffd", 0, NULL);
    fputs(harmless, stream);
}

void terminal_standing(struct terminal *terminal, enum standing standing, const char *word)
{
    static const char *const colours[STANDING_COUNT] = {"\033[32m", "\033[1;31m", "\033[1;33m", "\033[36m",
                                                        "\033[36m"};
    g_string_append_printf(terminal->text, "%s%-8s%s ", terminal->colour ? colours[standing] : "", word,
                           terminal->colour ? "\033[0m" : "");
}

void terminal_heading(struct terminal *terminal, const char *format, ...)
{
    g_string_append(terminal->text, terminal->colour ? "\n\033[1m" : "\n");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(terminal->text, format, arguments);
    va_end(arguments);
    g_string_append(terminal->text, terminal->colour ? "\033[0m\n" : "\n");
}

void terminal_verdict(struct terminal *terminal, const json_t *result, int name_width)
{
    enum standing standing = result_standing(result);
    g_autofree char *value = standing == STANDING_VALUE ? wording_value(result) : NULL;
    terminal_standing(terminal, standing, value != NULL ? value : standing_name(standing));

    g_autoptr(json_t) remarks = json_array();
    if (field_has(result, "method"))
        json_array_append(remarks, json_object_get(result, "method"));
    if (field_number(result, "states") > 0)
        json_array_append_new(remarks,
                              text_value_take(wording_count(field_number(result, "states"), "state")));
    if (result_is_alone(result))
        json_array_append_new(remarks, json_string("the component alone"));
    if (field_has(result, "before_fault"))
        json_array_append_new(remarks, json_string("UP TO THE FAULT"));
    if (field_has(result, "reused"))
        json_array_append_new(remarks, json_string("reused"));
    const json_t *margin = json_object_get(json_object_get(result, "margin"), "holds_at");
    if (margin != NULL)
        json_array_append_new(
            remarks,
            json_sprintf("margin %s%s", field_text(margin, "text"),
                         field_has(json_object_get(result, "margin"), "fails_at") ? "" : " or more"));
    if (field_has(result, "vacuous"))
        json_array_append_new(remarks, json_string("VACUOUS"));
    if (result_fails_only_alone(result))
        json_array_append_new(remarks, json_string("FAILS ALONE"));
    g_autofree char *joined = texts_joined(remarks, ", ");
    if (*joined == '\0')
        g_string_append_printf(terminal->text, "%s\n", field_text(result, "name"));
    else
        g_string_append_printf(terminal->text, "%-*s  (%s)\n", name_width, field_text(result, "name"),
                               joined);
}

void terminal_verdicts(struct terminal *terminal, const json_t *answer)
{
    int width = 0;
    FOR_ITEMS (result, answer, "results")
        width = MAX(width, (int)MIN(strlen(field_text(result, "name")), WIDEST_NAME_COLUMN));
    FOR_ITEMS (result, answer, "results")
        terminal_verdict(terminal, result, width);
}

/* What the parts of the details share. */
struct details {
    struct terminal *terminal;
    const json_t *model;
    size_t runs;        /* met so far, shown or not */
    const json_t *last; /* the run shown last */
    bool among_findings;
};

static void add_line(struct details *details, const char *label, const char *text)
{
    if (*text != '\0')
        g_string_append_printf(details->terminal->text, "  %s%s\n", label, text);
}

static void add_run(struct details *details, const json_t *owner, const char *key, const char *caption)
{
    const json_t *run = json_object_get(owner, key);
    if (!json_is_object(run))
        return;
    if (!details->terminal->verbose && json_equal(details->last, run)) {
        g_string_append_printf(details->terminal->text, "  %s: the run above.\n", caption);
        return;
    }
    if (++details->runs > RUNS_SHOWN_UNASKED && !details->terminal->verbose)
        return;
    details->last = field_has(run, "steps") ? run : NULL;
    if (field_is(run, "kind", "run"))
        g_string_append_printf(details->terminal->text, "  %s:\n", caption);
    else
        g_string_append_printf(details->terminal->text, "  %s (%s):\n", caption, field_text(run, "kind"));
    struct terminal terminal = *details->terminal;
    terminal.brief = details->among_findings || g_str_equal(key, "witness");
    terminal_run(&terminal, run, details->model);
}

static void add_result(struct details *details, const json_t *result)
{
    enum standing standing = result_standing(result);
    bool verbose = details->terminal->verbose;
    bool shows_witness = field_has(result, "witness") && (verbose || standing == STANDING_VALUE);
    if (!verbose && standing != STANDING_FAIL && standing != STANDING_UNKNOWN &&
        !result_fails_only_alone(result) && !field_has(result, "notes") && !field_has(result, "margin") &&
        !field_has(result, "expansion") && !shows_witness)
        return;
    g_autofree char *place = wording_place(json_object_get(result, "place"));
    terminal_heading(details->terminal, "%s: %s%s%s", field_text(result, "name"), standing_name(standing),
                     *place == '\0' ? "" : "  at ", place);
    add_line(details, "", field_text(result, "text"));
    add_line(details, "", field_text(result, "formula"));
    add_line(details, "means ", field_text(result, "expansion"));
    add_line(details, "Reason: ", field_text(result, "reason"));
    if (verbose)
        add_line(details, "Proof: ", field_text(json_object_get(result, "proof"), "text"));
    FOR_ITEMS (note, result, "notes")
        add_line(details, "", text_of(note));
    add_line(details, "Margin: ", field_text(json_object_get(result, "margin"), "text"));
    add_run(details, json_object_get(result, "margin"), "counterexample", "With such steps");
    add_run(details, result, "counterexample", "Counterexample");
    if (result_fails_only_alone(result) || !field_has(result, "counterexample"))
        add_run(details, result, "local_counterexample", "Counterexample for the component alone");
    if (verbose)
        add_run(details, result, "stuck_counterexample", "How the component alone can get stuck");
    if (shows_witness)
        add_run(details, result, "witness", "A run that shows it");
}

static void add_conditions(struct details *details, const json_t *answer)
{
    size_t holding = 0, count = field_count(answer, "side_conditions");
    FOR_ITEMS (condition, answer, "side_conditions")
        holding += condition_standing(condition) == STANDING_PASS;
    if (count == 0)
        return;
    terminal_heading(details->terminal, "Side conditions: %zu of %zu hold", holding, count);
    FOR_ITEMS (condition, answer, "side_conditions") {
        enum standing standing = condition_standing(condition);
        if (standing == STANDING_PASS && !details->terminal->verbose)
            continue;
        terminal_standing(details->terminal, standing, wording_condition(standing));
        g_string_append_printf(details->terminal->text, "%s\n", field_text(condition, "name"));
        add_line(details, "", field_text(condition, "detail"));
        add_run(details, condition, "counterexample", "Counterexample");
    }
}

static void add_like_findings(struct details *details, const json_t *answer, const char *kind)
{
    size_t count = 0, shown = 0;
    FOR_ITEMS (finding, answer, "findings")
        count += field_is(finding, "kind", kind);
    size_t most =
        details->terminal->verbose || count == LIKE_FINDINGS_SHOWN + 1 ? count : LIKE_FINDINGS_SHOWN;
    FOR_ITEMS (finding, answer, "findings") {
        if (!field_is(finding, "kind", kind) || shown++ >= most)
            continue;
        terminal_standing(details->terminal, STANDING_UNKNOWN, "warning");
        g_string_append_printf(details->terminal->text, "%s\n", field_text(finding, "message"));
        add_run(details, finding, "counterexample", "How it comes about");
    }
    if (count > most)
        g_string_append_printf(details->terminal->text,
                               "         ... %zu more like these; --verbose shows them\n", count - most);
}

static void add_findings(struct details *details, const json_t *answer)
{
    if (!field_has(answer, "findings"))
        return;
    terminal_heading(details->terminal, "Warnings about the model");
    details->among_findings = true;
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_ITEMS (finding, answer, "findings")
        if (g_hash_table_add(kinds, (char *)field_text(finding, "kind")))
            add_like_findings(details, answer, field_text(finding, "kind"));
}

static void add_traceability(struct terminal *terminal, const json_t *matrix)
{
    g_autofree char *summary = wording_coverage(matrix);
    terminal_heading(terminal, "%s", summary);
    size_t uncovered = 0;
    FOR_ITEMS (row, matrix, "requirements") {
        bool is_covered = field_is(row, "status", "covered");
        bool is_one_too_many = field_is(row, "status", "uncovered") && ++uncovered > UNCOVERED_SHOWN_UNASKED;
        if (!terminal->verbose && (is_one_too_many || (is_covered && !field_has(row, "drifted"))))
            continue;
        g_autofree char *claims = texts_joined(json_object_get(row, "claims"), ", ");
        g_autofree char *drifted = texts_joined(json_object_get(row, "drifted"), ", ");
        terminal_standing(terminal, coverage_standing(row), field_text(row, "status"));
        g_string_append_printf(terminal->text, "%s%s%s\n", field_text(row, "id"), *claims != '\0' ? ": " : "",
                               claims);
        if (*drifted != '\0')
            g_string_append_printf(terminal->text, "  The text of %s has drifted from the list's: %s\n",
                                   drifted, field_text(row, "text"));
    }
    if (!terminal->verbose && uncovered > UNCOVERED_SHOWN_UNASKED)
        g_string_append_printf(terminal->text, "  %zu more are uncovered; --verbose shows them.\n",
                               uncovered - UNCOVERED_SHOWN_UNASKED);
    FOR_ITEMS (stray, matrix, "unlisted") {
        terminal_standing(terminal, STANDING_UNKNOWN, "unlisted");
        g_string_append_printf(terminal->text, "%s: %s\n", field_text(stray, "id"),
                               field_text(stray, "claim"));
    }
}

static void add_lemmas(struct terminal *terminal, const json_t *answer)
{
    size_t count = field_count(answer, "inferred");
    if (count > 0)
        terminal_heading(terminal, "Lemmas that were inferred and proved: %zu", count);
    FOR_ITEMS (lemma, answer, "inferred")
        if (terminal->verbose || lemma_index < LEMMAS_SHOWN_UNASKED)
            g_string_append_printf(terminal->text, "  %s\n    %s\n", field_text(lemma, "text"),
                                   field_text(lemma, "formula"));
    if (!terminal->verbose && count > LEMMAS_SHOWN_UNASKED)
        g_string_append_printf(terminal->text,
                               "  %zu more; --verbose shows them, and --contracts FILE keeps them.\n",
                               count - LEMMAS_SHOWN_UNASKED);
}

void terminal_details(struct terminal *terminal, const json_t *answer)
{
    struct details details = {.terminal = terminal, .model = json_object_get(answer, "model")};
    add_conditions(&details, answer);
    add_lemmas(terminal, answer);
    FOR_ITEMS (result, answer, "results")
        add_result(&details, result);
    add_findings(&details, answer);
    if (details.runs > RUNS_SHOWN_UNASKED && !terminal->verbose)
        g_string_append_printf(terminal->text, "\n%zu more runs are left out; --verbose shows them.\n",
                               details.runs - RUNS_SHOWN_UNASKED);
    if (field_has(answer, "traceability"))
        add_traceability(terminal, json_object_get(answer, "traceability"));
    g_autofree char *tally = wording_tally(tally_results(answer));
    terminal_heading(terminal, "%s", tally);
}
