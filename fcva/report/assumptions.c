#include "fcva/report/assumptions.h"

#include "fcva/output/fields.h"

/* The topic of a modelling choice, by a phrase that its sentence has had in some release. A sentence that is
 * reworded adds a row here. */
static const struct {
    const char *pattern, *topic;
} topics[] = {
    {"A run-to-completion step*", "step-time"},
    {"One controller runs*", "threads"},
    {"Capsules run independently*", "threads"},
    {"Each capsule has a thread*", "threads"},
    {"*assignment to threads*", "threads"},
    {"There are no queues*", "queues"},
    {"*queue has * places*", "queues"},
    {"Orthogonal regions*", "regions"},
    {"Logging takes*", "logging"},
    {"Outside code and the libraries*", "outside-code"},
    {"Values that the model does not follow*", "unknown-values"},
    {"The code is built*", "build"},
    {"Clients of a service*", "services"},
    {"At most * timers*", "timers"},
    {"Everything happens at multiples*", "tick"},
    {"Everything happens at*", "tick"},
};

/* A line of the model block is in the user's own words, which no release changes. */
static const char *topic_of(const char *sentence)
{
    static const char prefix[] = "The model block says: ";
    if (g_str_has_prefix(sentence, prefix))
        return sentence + strlen(prefix);
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        if (g_pattern_match_simple(topics[i].pattern, sentence))
            return topics[i].topic;
    return sentence;
}

/* Takes `id`. The second item with the same one gets "#2" after it. */
static void identify(json_t *item, char *id, json_t *counts)
{
    json_int_t count = field_number(counts, id) + 1;
    json_object_set_new(counts, id, json_integer(count));
    json_object_set_new(item, "id", count == 1 ? text_value(id) : json_sprintf("%s#%d", id, (int)count));
    g_free(id);
}

/* Takes `text`. */
static void add_assumption(json_t *list, json_t *counts, const char *kind, const char *subject, char *text)
{
    json_t *item = json_pack("{s:s, s:o}", "kind", kind, "text", text_value_take(text));
    identify(item, g_strdup_printf("%s:%s", kind, subject), counts);
    json_array_append_new(list, item);
}

json_t *assumptions_list(const json_t *report)
{
    json_t *list = json_array();
    g_autoptr(json_t) counts = json_object();
    FOR_ITEMS (result, report, "results")
        if (field_is(result, "verdict", "assumed"))
            add_assumption(
                list, counts, "environment", field_text(result, "name"),
                g_strdup_printf("%s: %s", field_text(result, "name"), field_text(result, "formula")));
    const json_t *model = json_object_get(report, "model");
    FOR_ITEMS (choice, model, "assumptions")
        add_assumption(list, counts, "model", topic_of(text_of(choice)), g_strdup(text_of(choice)));
    FOR_ITEMS (abstraction, model, "abstractions")
        add_assumption(
            list, counts, "abstraction", field_text(abstraction, "element"),
            g_strdup_printf("%s: %s", field_text(abstraction, "element"), field_text(abstraction, "text")));
    return list;
}

void findings_identify(json_t *report)
{
    g_autoptr(json_t) counts = json_object();
    FOR_ITEMS (finding, report, "findings")
        identify(finding,
                 g_strdup_printf("%s:%s:%s", field_text(finding, "kind"), field_text(finding, "instance"),
                                 field_text(finding, "element")),
                 counts);
}
