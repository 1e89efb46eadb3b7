#include "fcva/report/junit.h"

#include "fcva/output/terminal.h"
#include "fcva/report/markup.h"

static bool is_failure(const json_t *result)
{
    return result_standing(result) == STANDING_FAIL || result_fails_only_alone(result);
}

static void add_failure(GString *out, const json_t *report, const json_t *result)
{
    bool alone = result_fails_only_alone(result);
    const json_t *run = json_object_get(result, alone ? "local_counterexample" : "counterexample");
    g_autoptr(GString) timeline = g_string_new(NULL);
    if (run != NULL)
        terminal_run(&(struct terminal){.text = timeline}, run, json_object_get(report, "model"));
    markup(out, "      <failure message=\"%s: %s\">%s</failure>\n",
           alone ? "not met by the component alone" : "not met", field_text(result, "formula"),
           timeline->str);
}

static void add_case(GString *out, const json_t *report, const json_t *result)
{
    g_autofree char *identifier = wording_identifier(result);
    markup(out, "    <testcase classname=\"%s\" name=\"%s%s%s\">\n", field_text(result, "owner"),
           field_text(result, "name"), *identifier == '\0' ? "" : " ", identifier);
    enum standing standing = result_standing(result);
    if (is_failure(result))
        add_failure(out, report, result);
    else if (standing == STANDING_UNKNOWN)
        markup(out, "      <error message=\"unknown: %s\"/>\n", field_text(result, "reason"));
    else if (standing == STANDING_ASSUMED)
        markup(out, "      <skipped message=\"assumed, not checked\"/>\n");
    else if (field_has(result, "vacuous"))
        markup(out, "      <skipped message=\"vacuous: its trigger never occurs\"/>\n");
    g_autofree char *value = wording_value(result);
    markup(out, "      <system-out>%s\n%s%s%s", field_text(result, "text"), field_text(result, "formula"),
           standing == STANDING_VALUE ? " = " : "", standing == STANDING_VALUE ? value : "");
    FOR_ITEMS (note, result, "notes")
        markup(out, "\n%s", text_of(note));
    g_string_append(out, "</system-out>\n    </testcase>\n");
}

char *junit_text(const json_t *report)
{
    struct tally tally = tally_results(report);
    size_t errors = 0, skipped = 0;
    FOR_ITEMS (result, report, "results") {
        if (is_failure(result))
            continue;
        errors += result_standing(result) == STANDING_UNKNOWN;
        skipped += result_standing(result) == STANDING_ASSUMED || field_has(result, "vacuous");
    }
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fcva\">\n");
    markup(out, "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
           wording_model_name(report), field_count(report, "results"),
           tally.count[STANDING_FAIL] + tally.failing_alone, errors, skipped);
    FOR_ITEMS (result, report, "results")
        add_case(out, report, result);
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
    return markup_finish(out);
}
