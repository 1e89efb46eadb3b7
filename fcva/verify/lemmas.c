#include "fcva/verify/lemmas.h"

#include "fcva/output/fields.h"

static void add_claim(GString *text, const char *role, const char *stem, size_t number, const json_t *claim)
{
    g_autofree char *sentence = g_strdelimit(g_strdup(field_text(claim, "text")), "\"\\\r\n", '\'');
    g_string_append_printf(text, "  %s %s%zu \"%s\":\n    %s\n", role, stem, number, sentence,
                           field_text(claim, "formula"));
}

char *lemmas_text(const json_t *answer)
{
    GString *text = g_string_new("-- Inferred by fcva. Each line holds in the system that was verified.\n");
    if (field_has(answer, "inferred")) {
        g_string_append(text, "\nsystem {\n");
        FOR_ITEMS (lemma, answer, "inferred")
            add_claim(text, "require", "Lemma", lemma_index + 1, lemma);
        g_string_append(text, "}\n");
    }
    size_t count = 0;
    FOR_ITEMS (result, answer, "results") {
        if (!field_has(result, "suggested"))
            continue;
        g_string_append_printf(text, "\n-- What %s lacks.\ncomponent %s {\n", field_text(result, "name"),
                               field_text(result, "owner"));
        FOR_ITEMS (assumption, result, "suggested")
            add_claim(text, "assume", "Suggested", ++count, assumption);
        g_string_append(text, "}\n");
    }
    return g_string_free(text, FALSE);
}
