/* Longer steps only add runs, so a universal claim passes up to some step time and not beyond. That is found
 * digit by digit, since round figures keep the ticks long. All claims share the verifications. */
#include "fcva/verify/margin.h"

#include "cctl2cspt/formula.h"
#include "cctl2cspt/vocabulary.h"
#include "fcva/output/fields.h"

enum { DIGITS = 3, TRIAL_BYTES = 512 << 20 };
/* A step time is tried from this part of the tick, up to this multiple of the longest duration. */
enum { SMALLEST_PART = 1000, LARGEST_MULTIPLE = 10 };

struct trials {
    const struct model *model;
    const struct verify_options *options;
    const struct import_timing *timing;
    GHashTable *answers; /* by step time */
};

/* Step times are in billionths. */
struct bracket {
    int64_t holds, breaks; /* the second is 0 until one is known at which the claim does not pass */
    bool is_stuck;         /* at `breaks` nothing could be decided */
};

static bool has_units(const struct model *model)
{
    return model_vocabulary(model)->tock_nanoseconds > 0;
}

static json_t *describe_time(const struct model *model, int64_t billionths)
{
    char *text =
        formula_time_text(&(struct formula){.tock_nanoseconds = has_units(model) ? 1 : -1}, billionths);
    return has_units(model)
               ? json_pack("{s:I, s:o}", "nanoseconds", (json_int_t)billionths, "text", text_value_take(text))
               : json_pack("{s:f, s:o}", "units", (double)billionths / DURATION_OF_BARE_ONE, "text",
                           text_value_take(text));
}

/* The answer with that step time, and its `tick`. It has no results if it could not be had. */
static const json_t *answer_at(const struct trials *trials, int64_t time)
{
    json_t *answer = g_hash_table_lookup(trials->answers, &time);
    if (answer != NULL)
        return answer;
    struct diagnostics *repeated = diagnostics_new();
    struct verify_options options = *trials->options;
    struct import_options importing = trials->model->options;
    options.search.budget = importing.budget = budget_share(options.search.budget, TRIAL_BYTES, 0);
    importing.step_time = time;
    importing.grid = 0;
    struct model *slower = model_with_options(trials->model, &importing, repeated);
    answer = slower == NULL ? NULL : verify_model(slower, &options, NULL, repeated);
    if (answer != NULL)
        json_object_set(answer, "tick", json_object_get(import_description(slower->import), "tick"));
    else
        answer = json_object();
    model_free(slower);
    budget_free(importing.budget);
    diagnostics_free(repeated);
    g_hash_table_insert(trials->answers, g_memdup2(&time, sizeof time), answer);
    return answer;
}

/* The result or side condition whose run keeps the claim from passing, or NULL. */
static const json_t *culprit(const json_t *answer, const char *name)
{
    const json_t *owners[] = {field_find(answer, "results", "name", name),
                              field_find(answer, "side_conditions", "name", "bounds-respected"),
                              field_find(answer, "side_conditions", "name", "timelock-free")};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        if (field_has(owners[i], "counterexample"))
            return owners[i];
    return NULL;
}

static void try_time(const struct trials *trials, const char *name, int64_t time, struct bracket *bracket)
{
    const json_t *answer = answer_at(trials, time);
    if (field_is(field_find(answer, "results", "name", name), "verdict", "pass")) {
        bracket->holds = time;
        return;
    }
    bracket->breaks = time;
    bracket->is_stuck = culprit(answer, name) == NULL;
}

static struct bracket find_bracket(const struct trials *trials, const char *name)
{
    const struct import_timing *timing = trials->timing;
    int64_t unit = 1;
    while (unit <= timing->tick / 10)
        unit *= 10;
    unit = timing->is_tick_given ? timing->tick : unit;
    int64_t finest = timing->is_tick_given ? unit : unit / SMALLEST_PART;
    struct bracket bracket = {0};
    for (; bracket.breaks == 0 && bracket.holds / LARGEST_MULTIPLE < timing->longest_of_all &&
           unit < INT64_MAX / 100;
         unit *= 10)
        try_time(trials, name, unit, &bracket);
    /* The next digit lies between `holds` and `breaks`, which are at most ten units apart. */
    unit = bracket.breaks / 10;
    for (unsigned digits = 0; digits < DIGITS && unit >= MAX(finest, 1) && !bracket.is_stuck; unit /= 10) {
        if (bracket.holds == 0)
            try_time(trials, name, unit, &bracket);
        while (bracket.breaks - bracket.holds > unit && !bracket.is_stuck)
            try_time(trials, name, bracket.holds + (bracket.breaks - bracket.holds) / unit / 2 * unit,
                     &bracket);
        digits += bracket.holds > 0;
    }
    return bracket;
}

static char *sentence_of(const json_t *margin)
{
    const char *holds = field_text(json_object_get(margin, "holds_at"), "text"),
               *breaks = field_text(json_object_get(margin, "fails_at"), "text");
    GString *text = g_string_new(NULL);
    if (g_ascii_strtod(holds, NULL) == 0)
        g_string_append(text, field_has(margin, "reason") ? "No margin was established."
                                                          : "It holds only while steps take no time.");
    else
        g_string_printf(text, "It holds while every step takes up to %s.", holds);
    if (field_has(margin, "reason"))
        g_string_append_printf(text, " It may hold with longer steps, but %s%s", field_text(margin, "reason"),
                               g_str_has_suffix(field_text(margin, "reason"), ".") ? "" : ".");
    else if (*breaks == '\0')
        g_string_append(
            text,
            " That is ten times every duration in the model and its requirements, so no more was tried.");
    else
        g_string_append_printf(text, " With steps of %s, %s.", breaks,
                               field_is(margin, "fails", "bounds-respected")
                                   ? "a bound of the model is exceeded"
                               : field_is(margin, "fails", "timelock-free") ? "time can stop"
                                                                            : "it fails");
    return g_string_free(text, FALSE);
}

static json_t *describe_margin(const struct trials *trials, const char *name)
{
    struct bracket bracket = find_bracket(trials, name);
    json_t *margin = json_pack("{s:o}", "holds_at", describe_time(trials->model, bracket.holds));
    if (bracket.breaks != 0) {
        g_autoptr(json_t) time = describe_time(trials->model, bracket.breaks);
        const json_t *answer = answer_at(trials, bracket.breaks), *broken = culprit(answer, name);
        const char *why = field_text(field_find(answer, "results", "name", name), "reason");
        json_object_update_new(
            margin, broken != NULL
                        ? json_pack("{s:O, s:O, s:O, s:O}", "fails_at", time, "fails",
                                    json_object_get(broken, "name"), "tick", json_object_get(answer, "tick"),
                                    "counterexample", json_object_get(broken, "counterexample"))
                        : json_pack("{s:o}", "reason",
                                    json_sprintf("at %s it is unknown: %s", field_text(time, "text"),
                                                 *why != '\0' ? why : "the model could not be checked")));
    }
    json_object_set_new(margin, "text", text_value_take(sentence_of(margin)));
    return margin;
}

void margins_add(json_t *answer, const struct model *model, const struct verify_options *options)
{
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)json_decref);
    struct trials trials = {model, options, import_timing(model->import), answers};
    FOR_ITEMS (result, answer, "results")
        if (field_is(result, "verdict", "pass") && field_has(result, "universal"))
            json_object_set_new(result, "margin", describe_margin(&trials, field_text(result, "name")));
}
