#include "fcva/report/conclusion.h"

enum standing conclusion_standing(const json_t *report)
{
    struct tally tally = tally_results(report);
    if (tally.count[STANDING_FAIL] > 0)
        return STANDING_FAIL;
    return tally_all_passed(tally) && tally.failing_alone + tally.vacuous == 0 ? STANDING_PASS
                                                                               : STANDING_UNKNOWN;
}

/* Which models were checked, if not just the one in the file. */
static void append_scope(GString *text, const json_t *report)
{
    const json_t *any = json_object_get(report, "any");
    const char *joint = " with ";
    FOR_ITEMS (setting, json_object_get(report, "options"), "set") {
        g_autofree char *name = g_strstrip(g_strndup(text_of(setting), strcspn(text_of(setting), "=")));
        if (field_is(any, "constant", name))
            continue;
        g_string_append_printf(text, "%s%s", joint, text_of(setting));
        joint = ", ";
    }
    if (any != NULL)
        g_string_append_printf(text, " for every %s from %" G_GINT64_FORMAT " on",
                               field_text(any, "constant"), field_number(any, "from"));
}

static void append_reservations(GString *text, const json_t *report, struct tally tally)
{
    if (tally.count[STANDING_ASSUMED] > 0)
        g_string_append(text, ", if its environment keeps to the assumptions");
    g_string_append_c(text, '.');
    if (field_has(json_object_get(report, "model"), "abstractions"))
        g_string_append(text, " Some of its code was abstracted.");
    if (tally.vacuous > 0)
        g_string_append_printf(text, " %zu of the passes %s vacuous.", tally.vacuous,
                               tally.vacuous == 1 ? "is" : "are");
    if (tally.failing_alone > 0)
        g_string_append(text, " A contract lacks an assumption.");
}

char *conclusion_text(const json_t *report)
{
    struct tally tally = tally_results(report);
    bool has_requirements = field_has(field_item(report, "results", 0), "place");
    if (tally.count[STANDING_FAIL] > 0)
        return g_strdup(has_requirements ? "The model does not meet all of its requirements."
                                         : "No requirements were given. The model fails a built-in check.");
    if (!tally_all_passed(tally))
        return g_strdup(has_requirements ? "It is not established that the model meets its requirements."
                                         : "No requirements were given. A built-in check was not decided.");
    GString *text =
        g_string_new(has_requirements ? "The model meets every stated requirement"
                                      : "No requirements were given. The model passes the built-in checks");
    append_scope(text, report);
    append_reservations(text, report, tally);
    return g_string_free(text, FALSE);
}
