/* `fcva diff`: what differs between two reports. As with diff(1), the status is 1 if anything does. */
#include "fcva/command/commands.h"
#include "fcva/report/assumptions.h"
#include "fcva/report/stored.h"

/* Each of these reduces one aspect of a report to texts by name. */

static void summarise_verdicts(const json_t *report, json_t *summary)
{
    FOR_ITEMS (result, report, "results") {
        enum standing standing = result_standing(result);
        g_autofree char *value = wording_value(result);
        json_object_set_new(summary, field_text(result, "name"),
                            json_sprintf("%s%s%s",
                                         standing == STANDING_VALUE ? value : standing_name(standing),
                                         field_has(result, "vacuous") ? " (vacuous)" : "",
                                         result_fails_only_alone(result) ? " (fails alone)" : ""));
    }
}

static void summarise_requirements(const json_t *report, json_t *summary)
{
    FOR_ITEMS (result, report, "results")
        json_object_set_new(summary, field_text(result, "name"),
                            json_sprintf("%s%s%s (%s, of %s)", field_text(result, "text"),
                                         field_has(result, "text") ? ": " : "", field_text(result, "formula"),
                                         field_text(result, "kind"), field_text(result, "owner")));
}

static void summarise_conditions(const json_t *report, json_t *summary)
{
    FOR_ITEMS (condition, report, "side_conditions")
        json_object_set_new(summary, field_text(condition, "name"),
                            json_string(wording_condition(condition_standing(condition))));
}

/* These two go by ID, so that a new wording is a change, and not one item gone and another come. The IDs are
 * made here, since an earlier release wrote none. */
static void summarise_assumptions(const json_t *report, json_t *summary)
{
    g_autoptr(json_t) listed = json_pack("{s:o}", "assumptions", assumptions_list(report));
    FOR_ITEMS (assumption, listed, "assumptions")
        json_object_set(summary, field_text(assumption, "id"), json_object_get(assumption, "text"));
}

static void summarise_findings(const json_t *report, json_t *summary)
{
    g_autoptr(json_t) copy =
        json_pack("{s:o*}", "findings", json_deep_copy(json_object_get(report, "findings")));
    findings_identify(copy);
    FOR_ITEMS (finding, copy, "findings")
        json_object_set(summary, field_text(finding, "id"), json_object_get(finding, "message"));
}

static void summarise_inputs(const json_t *report, json_t *summary)
{
    FOR_ITEMS (input, report, "inputs")
        json_object_set_new(summary, field_text(input, "path"),
                            json_sprintf("sha256 %s", field_text(input, "sha256")));
}

static void summarise_options(const json_t *report, json_t *summary)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(report, "options"), name, value)
        json_object_set_new(summary, name, text_value_take(wording_key(value)));
    const json_t *any = json_object_get(report, "any");
    if (any != NULL)
        json_object_set_new(summary, "any",
                            json_sprintf("%s from %" G_GINT64_FORMAT, field_text(any, "constant"),
                                         field_number(any, "from")));
    json_object_set_new(summary, "version",
                        json_string(field_text(json_object_get(report, "tool"), "version")));
}

static const struct aspect {
    const char *key, *title;
    void (*summarise)(const json_t *report, json_t *summary);
    bool changes_only; /* what comes and goes shows under another aspect */
    bool by_id;
} aspects[] = {
    {"verdicts", "Verdicts", summarise_verdicts, false, false},
    {"requirements", "Requirements", summarise_requirements, true, false},
    {"side_conditions", "Side conditions", summarise_conditions, false, false},
    {"assumptions", "Assumptions", summarise_assumptions, false, true},
    {"findings", "Warnings about the model", summarise_findings, false, true},
    {"inputs", "Inputs", summarise_inputs, false, false},
    {"options", "Options", summarise_options, false, false},
};

static void add_difference(struct invocation *invocation, const struct aspect *aspect, const char *name,
                           json_t *old, json_t *new)
{
    if (json_equal(old, new) || (aspect->changes_only && (old == NULL || new == NULL)))
        return;
    if (!field_has(invocation->answer, aspect->key))
        terminal_heading(&invocation->terminal, "%s", aspect->title);
    /* What has an ID is named by its text. If it comes or goes, its value is its kind. */
    const char *id = aspect->by_id ? name : NULL;
    g_autoptr(json_t) kind = json_stringn(name, strcspn(name, ":"));
    if (aspect->by_id && (old == NULL || new == NULL)) {
        name = text_of(old == NULL ? new : old);
        *(old == NULL ? &new : &old) = kind;
    }
    field_append(invocation->answer, aspect->key,
                 json_pack("{s:s, s:s*, s:O?, s:O?}", "name", name, "id", id, "old", old, "new", new));
    GString *out = invocation->terminal.text;
    if (old != NULL && new != NULL)
        g_string_append_printf(out, "  changed  %s: %s -> %s\n", name, text_of(old), text_of(new));
    else
        g_string_append_printf(out, "  %-8s %s (%s)\n", old == NULL ? "added" : "removed", name,
                               text_of(old == NULL ? new : old));
}

static size_t compare(struct invocation *invocation, const struct aspect *aspect, const json_t *old_report,
                      const json_t *new_report)
{
    g_autoptr(json_t) old = json_object();
    g_autoptr(json_t) new = json_object();
    aspect->summarise(old_report, old);
    aspect->summarise(new_report, new);
    json_object_set_new(invocation->answer, aspect->key, json_array());
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (old, name, value)
        add_difference(invocation, aspect, name, value, json_object_get(new, name));
    json_object_foreach (new, name, value)
        if (json_object_get(old, name) == NULL)
            add_difference(invocation, aspect, name, NULL, value);
    return field_count(invocation->answer, aspect->key);
}

enum status command_diff(struct invocation *invocation)
{
    g_autoptr(json_t) old = stored_answer_read(invocation_argument(invocation, 0), invocation->diagnostics);
    g_autoptr(json_t) new = stored_answer_read(invocation_argument(invocation, 1), invocation->diagnostics);
    if (old == NULL || new == NULL)
        return STATUS_BAD_INPUT;
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++)
        count += compare(invocation, &aspects[i], old, new);
    g_autofree char *summary = wording_count(count, "difference");
    g_string_append_printf(invocation->terminal.text, "%s%s\n", count == 0 ? "" : "\n", summary);
    return count == 0 ? STATUS_PASSED : STATUS_FAILED;
}
