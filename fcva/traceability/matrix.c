#include "fcva/traceability/matrix.h"

#include "fcva/output/wording.h"

enum { LONGEST_ID = 200 };

/* A requirement has the first of these that any of its claims has. */
enum coverage { FAILING, UNKNOWN, VACUOUS, ASSUMED, COVERED, MEASURED, UNCOVERED, COVERAGE_COUNT };
static const char *const coverage_names[COVERAGE_COUNT] = {"failing", "unknown",  "vacuous",  "assumed",
                                                           "covered", "measured", "uncovered"};

static enum coverage coverage_of(const json_t *result)
{
    static const enum coverage by_standing[STANDING_COUNT] = {[STANDING_PASS] = COVERED,
                                                              [STANDING_FAIL] = FAILING,
                                                              [STANDING_UNKNOWN] = UNKNOWN,
                                                              [STANDING_ASSUMED] = ASSUMED,
                                                              [STANDING_VALUE] = MEASURED};
    enum coverage coverage = by_standing[result_standing(result)];
    return coverage == COVERED && field_has(result, "vacuous") ? VACUOUS : coverage;
}

/* An ID does not end in the middle of REQ-12, REQ-1.2 or REQ-1-b. */
static bool may_end_id(const char *at)
{
    at += *at != '\0' && strchr(".-_/", *at) != NULL;
    return !g_unichar_isalnum(g_utf8_get_char(at));
}

/* The number of the longest ID that `*key` begins with, or 0. Moves past it, and the punctuation around it.
 */
static guint take_id(const struct requirement_list *list, const char **key)
{
    const char *start = *key + strspn(*key, "[( ");
    for (size_t length = strnlen(start, LONGEST_ID); length > 0; length--) {
        g_autofree char *id = g_strndup(start, length);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, id));
        if (number != 0 && may_end_id(start + length)) {
            *key = start + length + strspn(start + length, "]):,;.- ");
            return number;
        }
    }
    return 0;
}

struct tracing {
    const struct requirement_list *list;
    json_t *matrix;
    enum coverage *coverages;
};

/* `words` is what the claim says that the requirement is, as a key; or "". */
static void add_claim(const struct tracing *tracing, guint number, const json_t *result, const char *words)
{
    json_t *row = field_item(tracing->matrix, "requirements", number - 1);
    g_autofree char *listed = list_key(field_text(row, "text"));
    field_append(row, "claims", text_value(field_text(result, "name")));
    if (*words != '\0' && !g_str_equal(words, listed + strspn(listed, "]):,;.- ")))
        field_append(row, "drifted", text_value(field_text(result, "name")));
    tracing->coverages[number - 1] = MIN(tracing->coverages[number - 1], coverage_of(result));
}

static void trace_result(const struct tracing *tracing, const json_t *result)
{
    g_autofree char *key = list_key(field_text(result, "text"));
    const char *rest = key;
    guint first = take_id(tracing->list, &rest);
    if (first == 0) {
        g_autofree char *id = wording_identifier(result);
        if (*id != '\0')
            field_append(tracing->matrix, "unlisted",
                         json_pack("{s:o, s:o}", "claim", text_value(field_text(result, "name")), "id",
                                   text_value(id)));
        return;
    }
    /* Further IDs follow a comma. A claim for several requirements cannot repeat the text of each. */
    bool has_several = false;
    for (guint number = 0; rest - key >= 2 && (rest[-1] == ',' || rest[-2] == ',') &&
                           (number = take_id(tracing->list, &rest)) != 0;) {
        add_claim(tracing, number, result, "");
        has_several = true;
    }
    add_claim(tracing, first, result, has_several ? "" : rest);
}

json_t *matrix_build(const struct requirement_list *list, const json_t *answer)
{
    g_autofree enum coverage *coverages = g_new0(enum coverage, list->items->len);
    struct tracing tracing = {
        list,
        json_pack("{s:o, s:[], s:[]}", "file", text_value(list->source->path), "requirements", "unlisted"),
        coverages};
    for (guint i = 0; i < list->items->len; i++) {
        const struct listed_requirement *item = &g_array_index(list->items, struct listed_requirement, i);
        coverages[i] = UNCOVERED;
        field_append(tracing.matrix, "requirements",
                     json_pack("{s:o, s:o, s:[], s:[]}", "id", text_value(item->id), "text",
                               text_value(item->text), "claims", "drifted"));
    }
    FOR_ITEMS (result, answer, "results")
        trace_result(&tracing, result);
    FOR_ITEMS (row, tracing.matrix, "requirements")
        json_object_set_new(row, "status", json_string(coverage_names[coverages[row_index]]));
    return tracing.matrix;
}
