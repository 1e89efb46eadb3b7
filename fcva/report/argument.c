#include "fcva/report/argument.h"

#include "fcva/report/conclusion.h"

struct builder {
    const json_t *report;
    json_t *elements;
    GHashTable *results, *obligations; /* the place in the report's list, by name */
    GHashTable *open;                  /* the goals whose support is being written */
};

static GHashTable *index_by(const json_t *report, const char *list, const char *key)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_ITEMS (item, report, list)
        g_hash_table_insert(index, wording_key(json_object_get(item, key)), GSIZE_TO_POINTER(item_index + 1));
    return index;
}

/* From 1; 0 if there is no such item. */
static size_t number_of(GHashTable *index, const json_t *name)
{
    g_autofree char *key = wording_key(name);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(index, key));
}

G_GNUC_PRINTF(3, 4)
static json_t *add_element(struct builder *builder, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *element = json_pack("{s:o}", "text", text_value_take(g_strdup_vprintf(format, arguments)));
    va_end(arguments);
    json_object_set_new(builder->elements, id, element);
    return element;
}

static void link_to(json_t *element, const char *relation, const char *id)
{
    FOR_ITEMS (known, element, relation)
        if (g_str_equal(text_of(known), id))
            return;
    field_append(element, relation, json_string(id));
}

static void set_url(json_t *element, const char *kind, size_t number)
{
    json_object_set_new(element, "url", json_sprintf("report.html#%s-%zu", kind, number));
}

static void cite_result(struct builder *builder, json_t *element, size_t number);
static void cite_condition(struct builder *builder, json_t *element, const char *name);

static void cite_obligation(struct builder *builder, json_t *element, size_t number)
{
    /* A check's ID is its index. */
    g_autofree char *id = g_strdup_printf("Sn_%zu", number - 1);
    if (json_object_get(builder->elements, id) == NULL)
        set_url(add_element(builder, id, "%s",
                            field_text(field_item(builder->report, "obligations", number - 1), "text")),
                "check", number);
    link_to(element, "supportedBy", id);
}

/* Develops `goal` from the proof of a result or a side condition. */
static void support(struct builder *builder, const char *goal_id, json_t *goal, const json_t *claim)
{
    const json_t *proof = json_object_get(claim, "proof");
    const char *text = field_has(proof, "text")     ? field_text(proof, "text")
                       : field_has(claim, "detail") ? field_text(claim, "detail")
                                                    : "Computed from the model.";
    g_autofree char *id = g_strconcat("S", goal_id + 1, NULL);
    json_t *strategy = add_element(builder, id, "%s", text);
    g_hash_table_add(builder->open, goal);
    FOR_ITEMS (name, proof, "obligations")
        if (number_of(builder->obligations, name) != 0)
            cite_obligation(builder, strategy, number_of(builder->obligations, name));
    FOR_ITEMS (name, proof, "claims")
        if (number_of(builder->results, name) != 0)
            cite_result(builder, strategy, number_of(builder->results, name));
    FOR_ITEMS (name, proof, "side_conditions")
        cite_condition(builder, strategy, text_of(name));
    g_hash_table_remove(builder->open, goal);

    if (!field_has(strategy, "supportedBy")) {
        /* The computation is all the evidence there is. */
        g_autofree char *solution = g_strconcat("Sn_Of", goal_id + 1, NULL);
        json_object_set(add_element(builder, solution, "The result recorded in the report"), "url",
                        json_object_get(goal, "url"));
        link_to(strategy, "supportedBy", solution);
    }
    link_to(goal, "supportedBy", id);
}

/* Contracts may lean on each other, since the rule for cycles is an induction over time. The notation has no
 * cycles, so the edge that would close one becomes a justification. */
static void cite_goal(struct builder *builder, json_t *element, const char *id)
{
    if (!g_hash_table_contains(builder->open, json_object_get(builder->elements, id))) {
        link_to(element, "supportedBy", id);
        return;
    }
    g_autofree char *justification = g_strconcat("J", id + 1, NULL);
    add_element(builder, justification,
                "Uses %s for the steps before the one in question (induction over the run).", id);
    link_to(element, "inContextOf", justification);
}

static void cite_condition(struct builder *builder, json_t *element, const char *name)
{
    FOR_ITEMS (condition, builder->report, "side_conditions") {
        if (!field_is(condition, "name", name))
            continue;
        g_autofree char *id = g_strdup_printf("G_Condition%zu", condition_index + 1);
        if (json_object_get(builder->elements, id) == NULL) {
            json_t *goal = add_element(builder, id, "Side condition: %s", name);
            set_url(goal, "condition", condition_index + 1);
            if (condition_standing(condition) == STANDING_PASS)
                support(builder, id, goal, condition);
            else
                json_object_set_new(goal, "undeveloped", json_true());
        }
        cite_goal(builder, element, id);
    }
}

static const char *remark_on(const json_t *result)
{
    enum standing standing = result_standing(result);
    if (standing == STANDING_FAIL || standing == STANDING_UNKNOWN)
        return standing == STANDING_FAIL ? " [FAILS]" : " [UNKNOWN]";
    if (result_fails_only_alone(result))
        return field_has(result, "vacuous") ? " [vacuous; in this assembly only]"
                                            : " [in this assembly only]";
    return field_has(result, "vacuous") ? " [vacuous]" : "";
}

static void add_result(struct builder *builder, const char *id, size_t number)
{
    const json_t *result = field_item(builder->report, "results", number - 1);
    enum standing standing = result_standing(result);
    g_autofree char *value = wording_value(result);
    json_t *element =
        add_element(builder, id, "%s%s: %s%s%s%s%s", field_text(result, "name"), remark_on(result),
                    field_text(result, "text"), field_has(result, "text") ? " \u2014 " : "",
                    field_text(result, "formula"), standing == STANDING_VALUE ? " = " : "",
                    standing == STANDING_VALUE ? value : "");
    set_url(element, "result", number);
    if (standing == STANDING_PASS || standing == STANDING_VALUE)
        support(builder, id, element, result);
    else if (standing != STANDING_ASSUMED)
        json_object_set_new(element, "undeveloped", json_true());
}

static void cite_result(struct builder *builder, json_t *element, size_t number)
{
    bool assumed = result_standing(field_item(builder->report, "results", number - 1)) == STANDING_ASSUMED;
    g_autofree char *id = g_strdup_printf("%s_%zu", assumed ? "A" : "G", number);
    if (json_object_get(builder->elements, id) == NULL)
        add_result(builder, id, number);
    if (assumed)
        link_to(element, "inContextOf", id);
    else
        cite_goal(builder, element, id);
}

static void add_context(struct builder *builder, json_t *root)
{
    const json_t *report = builder->report;
    add_element(
        builder, "C_Model", "The model %s (SHA-256 %.12s...), checked by fcva %s. The tool is not qualified.",
        wording_model_name(report), field_text(field_find(report, "inputs", "role", "model"), "sha256"),
        field_text(json_object_get(report, "tool"), "version"));
    link_to(root, "inContextOf", "C_Model");
    FOR_ITEMS (assumption, report, "assumptions") {
        if (field_is(assumption, "kind", "environment"))
            continue;
        g_autofree char *id = g_strdup_printf("A_Model%zu", assumption_index + 1);
        set_url(add_element(builder, id, "%s", field_text(assumption, "text")), "assumption",
                assumption_index + 1);
        link_to(root, "inContextOf", id);
    }
}

/* A goal is a claim that its support bears out, so a bad outcome cannot be the root as it stands. */
static json_t *add_root(struct builder *builder)
{
    struct tally tally = tally_results(builder->report);
    g_autofree char *summary = wording_tally(tally);
    g_autofree char *conclusion = conclusion_text(builder->report);
    if (tally_all_passed(tally))
        return add_element(builder, ARGUMENT_ROOT, "%s (%s)", conclusion, summary);
    return add_element(builder, ARGUMENT_ROOT,
                       "Each stated requirement has a recorded verdict (%s). It is NOT shown that the model "
                       "meets them all.",
                       summary);
}

json_t *argument_build(const json_t *report)
{
    g_autoptr(GHashTable) results = index_by(report, "results", "name");
    g_autoptr(GHashTable) obligations = index_by(report, "obligations", "id");
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    struct builder builder = {report, json_object(), results, obligations, open};
    json_t *root = add_root(&builder);
    add_context(&builder, root);
    json_t *strategy = add_element(&builder, "S_Model", "Argue over each requirement and contract.");
    link_to(root, "supportedBy", "S_Model");
    for (size_t number = 1; number <= field_count(report, "results"); number++)
        cite_result(&builder, strategy, number);
    if (!field_has(strategy, "supportedBy"))
        json_object_set_new(strategy, "undeveloped", json_true());
    return builder.elements;
}

static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\')
            g_string_append_c(out, '\\');
        if (character == ' ' || (g_unichar_isgraph(character) && !g_unichar_isspace(character)))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\U%08X", character);
    }
    g_string_append_c(out, '"');
}

char *argument_yaml(const json_t *argument)
{
    GString *out = g_string_new("module:\n  name: fcva\n  brief: Evidence from checking a timed model\n");
    const char *id = NULL, *key = NULL;
    json_t *element = NULL, *value = NULL;
    json_object_foreach ((json_t *)argument, id, element) {
        g_string_append_printf(out, "\n%s:\n", id);
        json_object_foreach (element, key, value) {
            g_autofree char *ids = texts_joined(value, ", ");
            g_string_append_printf(out, "  %s: ", key);
            if (json_is_string(value))
                append_quoted(out, text_of(value));
            else
                g_string_append_printf(out, json_is_array(value) ? "[%s]" : "true%s", ids);
            g_string_append_c(out, '\n');
        }
    }
    return g_string_free(out, FALSE);
}
