#include "fcva/audit/lemmas.h"

#include "cctl2cspt/translate.h"

char *lemmas_translate(const struct basis *basis, json_t *inferred)
{
    GString *text = g_string_new(NULL);
    const struct statement *lemmas = basis->statements + basis->statement_count - json_array_size(inferred);
    for (size_t i = 0; i < json_array_size(inferred); i++) {
        const struct claim *claim = lemmas[i].claim;
        struct translation *made =
            claim->formula == NULL || claim->formula->oldest_variable != FORMULA_CLOSED
                ? NULL
                : translate_formula(basis->script, claim->formula, lemmas[i].mentioned, claim->name);
        if (made == NULL)
            continue;
        g_string_append_printf(text, "%s\n", made->text);
        json_object_set_new(json_array_get(inferred, i), "process",
                            json_pack("{s:s, s:s, s:s, s:b}", "specification", made->specification, "monitor",
                                      made->monitor, "lenient", made->lenient, "broken_at_start",
                                      made->broken_at_start));
        translation_free(made);
    }
    return g_string_free(text, FALSE);
}
