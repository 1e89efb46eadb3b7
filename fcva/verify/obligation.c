#include "fcva/verify/obligation.h"

enum { MOST_LISTED_NAMES = 4 };

json_t *obligation_new(const struct verification *verification, const char *kind, const struct entry *entry,
                       const GPtrArray *scope, const json_t *check)
{
    json_t *obligation = json_pack("{s:s, s:[], s:[]}", "kind", kind, "components", "assuming");
    if (entry != NULL)
        json_object_set_new(obligation, "claim", text_value(entry->claim->name));
    for (guint i = 0; i < scope->len; i++) {
        const struct element *element = scope->pdata[i];
        const struct entry *assumed = g_hash_table_lookup(verification->monitored, element);
        if (assumed != NULL)
            field_append(obligation, "assuming", text_value(assumed->claim->name));
        else
            field_append(obligation, "components",
                         text_value(verification->architecture->components[element->index].name.full));
    }
    static const char *const copied[] = {"verdict", "by", "states", "transitions"};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_object_set(obligation, copied[i], json_object_get(check, copied[i]));
    return obligation;
}

static void append_names(GString *text, const struct model *model, const json_t *obligation,
                         const char *field)
{
    size_t count = field_count(obligation, field);
    bool components = g_str_equal(field, "components");
    if (count > MOST_LISTED_NAMES) {
        g_string_append_printf(text, "%zu %s", count, components ? "components" : "claims");
        return;
    }
    FOR_ITEMS (item, obligation, field) {
        g_autofree char *name =
            components ? model_component_name(model, text_of(item)) : g_strdup(text_of(item));
        g_string_append_printf(text, "%s%s", item_index == 0 ? "" : " || ", name);
    }
}

static char *obligation_text(const struct model *model, const json_t *obligation)
{
    static const struct {
        const char *kind, *before, *after;
        bool names_claim;
    } forms[] = {
        {"traces", "T(", ") [T= ", true},
        {"failures", "T(", ") [F= ", true},
        {"formula", "", " holds of ", true},
        {"delay", "", " measured on ", true},
        {"timelock", "no timelock in ", "", false},
        {"deadlock", "no deadlock in ", "", false},
        {"bounds", "no bound is exceeded in ", "", false},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (field_is(obligation, "kind", forms[i].kind))
            g_string_append_printf(text, "%s%s%s", forms[i].before,
                                   forms[i].names_claim ? field_text(obligation, "claim") : "",
                                   forms[i].after);
    }
    append_names(text, model, obligation, "components");
    if (!field_has(obligation, "components"))
        g_string_append(text, "any process");
    if (field_has(obligation, "assuming")) {
        g_string_append(text,
                        field_has(obligation, "strict") ? ", until a step after it leaves " : ", within ");
        append_names(text, model, obligation, "assuming");
    }
    return g_string_free(text, FALSE);
}

void obligation_record(struct verification *verification, json_t *obligation)
{
    if (obligation == NULL || json_object_get(obligation, "id") != NULL)
        return;
    json_object_set_new(obligation, "id",
                        json_integer((json_int_t)field_count(verification->report, "obligations")));
    json_object_set_new(obligation, "text",
                        text_value_take(obligation_text(verification->model, obligation)));
    field_append(verification->report, "obligations", json_incref(obligation));
}
