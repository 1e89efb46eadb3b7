#include "fcva/output/wording.h"

char *wording_number(uint64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT, number);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}

char *wording_count(uint64_t count, const char *noun)
{
    g_autofree char *number = wording_number(count);
    return g_strdup_printf("%s %s%s", number, noun, count == 1 ? "" : "s");
}

char *wording_key(const json_t *value)
{
    return value == NULL || json_is_string(value) ? g_strdup(text_of(value))
                                                  : json_dumps(value, JSON_ENCODE_ANY);
}

char *wording_place(const json_t *place)
{
    if (!field_has(place, "line"))
        return g_strdup(field_text(place, "file"));
    return g_strdup_printf("%s:%d:%d", field_text(place, "file"), (int)field_number(place, "line"),
                           (int)field_number(place, "column"));
}

const char *standing_name(enum standing standing)
{
    static const char *const names[STANDING_COUNT] = {"pass", "fail", "unknown", "assumed", "value"};
    return names[standing];
}

bool result_is_alone(const json_t *result)
{
    return field_has(result, "local") && !field_has(result, "verdict");
}

enum standing result_standing(const json_t *result)
{
    if (field_has(result, "value") && !field_is(result, "verdict", "unknown"))
        return STANDING_VALUE;
    for (enum standing standing = STANDING_PASS; standing < STANDING_VALUE; standing++)
        if (field_is(result, result_is_alone(result) ? "local" : "verdict", standing_name(standing)))
            return standing;
    return STANDING_UNKNOWN;
}

enum standing condition_standing(const json_t *condition)
{
    const json_t *holds = json_object_get(condition, "holds");
    return json_is_true(holds) ? STANDING_PASS : json_is_false(holds) ? STANDING_FAIL : STANDING_UNKNOWN;
}

const char *wording_condition(enum standing standing)
{
    return standing == STANDING_PASS ? "holds" : standing == STANDING_FAIL ? "broken" : "unknown";
}

bool result_fails_only_alone(const json_t *result)
{
    return field_is(result, "local", "fail") && result_standing(result) != STANDING_FAIL;
}

struct tally tally_results(const json_t *answer)
{
    struct tally tally = {0};
    FOR_ITEMS (result, answer, "results") {
        tally.count[result_standing(result)]++;
        tally.failing_alone += result_fails_only_alone(result);
        tally.vacuous += field_has(result, "vacuous") && result_standing(result) == STANDING_PASS;
    }
    return tally;
}

bool tally_all_passed(struct tally tally)
{
    return tally.count[STANDING_FAIL] + tally.count[STANDING_UNKNOWN] == 0 && tally.count[STANDING_PASS] > 0;
}

char *wording_tally(struct tally tally)
{
    static const char *const words[STANDING_COUNT] = {"passed", "failed", "unknown", "assumed", "measured"};
    GString *text = g_string_new(NULL);
    for (enum standing standing = STANDING_PASS; standing < STANDING_COUNT; standing++) {
        if (tally.count[standing] > 0)
            g_string_append_printf(text, "%s%zu %s", text->len == 0 ? "" : ", ", tally.count[standing],
                                   words[standing]);
        if (standing == STANDING_PASS && tally.vacuous > 0)
            g_string_append_printf(text, " (%zu vacuously)", tally.vacuous);
    }
    if (text->len == 0)
        g_string_append(text, "nothing to check");
    if (tally.failing_alone > 0)
        g_string_append_printf(text, "; %zu not met by %s component alone", tally.failing_alone,
                               tally.failing_alone == 1 ? "its" : "their");
    return g_string_free(text, FALSE);
}

char *wording_identifier(const json_t *result)
{
    const char *text = field_text(result, "text");
    size_t length = strcspn(text, " :\t");
    bool is_identifier = g_ascii_isalpha(*text) && strcspn(text, G_CSET_DIGITS) < length;
    return g_strndup(text, is_identifier ? length : 0);
}

const char *wording_model_name(const json_t *report)
{
    const char *path = field_text(field_find(report, "inputs", "role", "model"), "path"),
               *slash = strrchr(path, '/');
    return slash == NULL ? path : slash + 1;
}

char *wording_value(const json_t *result)
{
    if (field_has(result, "value_text"))
        return g_strdup(field_text(result, "value_text"));
    const json_t *value = json_object_get(result, "value");
    return json_is_integer(value) ? wording_number(json_integer_value(value)) : g_strdup(text_of(value));
}

char *wording_coverage(const json_t *matrix)
{
    g_autoptr(json_t) counts = json_object();
    size_t drifted = 0;
    FOR_ITEMS (row, matrix, "requirements") {
        const char *status = field_text(row, "status");
        json_object_set_new(counts, status, json_integer(field_number(counts, status) + 1));
        drifted += field_has(row, "drifted");
    }
    g_autofree char *all = wording_count(field_count(matrix, "requirements"), "listed requirement");
    GString *text = g_string_new(all);
    const char *joint = ": ", *status = NULL;
    json_t *count = NULL;
    json_object_foreach (counts, status, count) {
        g_string_append_printf(text, "%s%d %s", joint, (int)json_integer_value(count), status);
        joint = ", ";
    }
    if (drifted > 0)
        g_string_append_printf(text, "; %zu worded otherwise in a claim", drifted);
    return g_string_free(text, FALSE);
}

enum standing coverage_standing(const json_t *row)
{
    return field_is(row, "status", "covered")    ? STANDING_PASS
           : field_is(row, "status", "failing")  ? STANDING_FAIL
           : field_is(row, "status", "measured") ? STANDING_VALUE
           : field_is(row, "status", "assumed")  ? STANDING_ASSUMED
                                                 : STANDING_UNKNOWN;
}

char *wording_step(const json_t *step)
{
    const json_t *about = json_object_get(step, "about");
    if (field_has(about, "dropped"))
        return g_strdup_printf("%s drops %s", field_text(about, "instance"), field_text(about, "dropped"));
    if (field_is(about, "kind", "lost") && field_has(about, "message"))
        return g_strdup_printf("%s, which is lost", field_text(about, "name"));
    if (field_has(about, "name"))
        return g_strdup(field_text(about, "name"));
    if (field_is(step, "kind", "event"))
        return g_strdup(field_text(step, "event"));
    if (field_is(step, "kind", "hidden"))
        return g_strdup_printf("(%s, hidden)", field_text(step, "event"));
    if (field_is(step, "kind", "tock"))
        return g_strdup_printf("time passes until %s", field_text(step, "until"));
    if (field_is(step, "kind", "repeat")) {
        g_autofree char *times = wording_number(field_number(step, "repeat"));
        return g_strdup_printf("and so on every %s, %s times, until %s", field_text(step, "period"), times,
                               field_text(step, "until"));
    }
    if (field_is(step, "kind", "termination"))
        return g_strdup("terminates");
    return g_strdup(field_is(step, "kind", "timeout") ? "(timeout)" : "(internal step)");
}

bool step_is_quiet(const json_t *step)
{
    return field_is(step, "kind", "internal") || field_has(json_object_get(step, "about"), "quiet");
}

GArray *run_abstractions(const json_t *run)
{
    GArray *indices = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_ITEMS (step, run, "steps") {
        const json_t *about = json_object_get(step, "about");
        size_t index = (size_t)field_number(about, "abstraction");
        if (field_has(about, "abstraction") && g_hash_table_add(seen, GSIZE_TO_POINTER(index)))
            g_array_append_val(indices, index);
    }
    return indices;
}

static void append_set(GString *text, const json_t *events)
{
    g_autofree char *joined = texts_joined(events, ", ");
    if (json_array_size(events) == 0)
        g_string_append(text, "nothing");
    else
        g_string_append_printf(text, "{%s}", joined);
}

static void append_refusal(GString *text, const json_t *run)
{
    g_string_append(text, "Here the process may offer ");
    g_string_append(text, field_has(run, "offered") ? "only " : "");
    append_set(text, json_object_get(run, "offered"));
    g_string_append(text, field_has(run, "needed") ? "; the specification needs all of "
                                                   : "; the specification is never stable here");
    FOR_ITEMS (needed, run, "needed") {
        g_string_append(text, needed_index == 0 ? "" : " or all of ");
        append_set(text, needed);
    }
    g_string_append_c(text, '.');
}

static void append_revival(GString *text, const json_t *run)
{
    g_string_append(text, "Here the process may offer only ");
    append_set(text, json_object_get(run, "offered"));
    g_string_append_printf(text, "; no stable state of the specification offers %s and refuses as much.",
                           field_text(run, "event"));
}

static char *ending_of_kind(const json_t *run)
{
    static const struct {
        const char *kind, *before_event, *after_event;
    } endings[] = {
        {"divergence", "The process can take the steps of the loop for ever, and all of them are hidden.",
         ""},
        {"deadlock", "From here on, no event can happen.", ""},
        {"termination", "The process terminates. As in FDR, that fails a deadlock check in plain CSPM.", ""},
        {"timelock", "From here on, time cannot pass.", ""},
        {"nondeterminism", "After this trace the process can both perform and refuse ", "."},
        {"missing-trace", "The process cannot be relied on to go on with ", "."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (field_is(run, "kind", endings[i].kind))
            return g_strconcat(endings[i].before_event, field_text(run, "event"), endings[i].after_event,
                               NULL);
    GString *text = g_string_new(NULL);
    size_t length = field_count(run, "trace");
    const json_t *last = json_object_get(field_item(run, "steps", field_count(run, "steps") - 1), "about");
    if (field_is(run, "kind", "refusal"))
        append_refusal(text, run);
    else if (field_is(run, "kind", "revival"))
        append_revival(text, run);
    else if (field_is(last, "kind", "overflow") || field_is(last, "kind", "range"))
        g_string_append(text, "The model is not followed beyond this step.");
    else if (field_is(run, "kind", "trace") && length > 0 && !field_has(run, "explanation"))
        g_string_printf(text, "The specification does not allow %s at this point.",
                        text_of(field_item(run, "trace", length - 1)));
    return g_string_free(text, text->len == 0);
}

json_t *wording_ending(const json_t *run)
{
    json_t *sentences = json_array();
    char *first = ending_of_kind(run);
    if (first != NULL)
        json_array_append_new(sentences, text_value_take(first));
    FOR_ITEMS (sentence, run, "explanation")
        json_array_append(sentences, sentence);
    if (field_has(run, "perhaps_not_shortest"))
        json_array_append_new(
            sentences, json_string("A depth-first search found this run, so a shorter one may exist."));
    return sentences;
}
