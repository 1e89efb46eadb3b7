#include "fcva/report/definitions.h"

#include "cctl2cspt/requirements.h"
#include "cspt/syntax/program.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"

static json_t *describe_definition(const char *name, struct span span)
{
    g_autoptr(GRegex) gaps = g_regex_new("(?:\\s|--.*)+", 0, 0, NULL);
    g_autofree char *text = span_text(span);
    return json_pack("{s:o, s:o, s:o}", "name", text_value(name), "text",
                     text_value_take(g_strstrip(g_regex_replace_literal(gaps, text, -1, 0, " ", 0, NULL))),
                     "place", describe_place(span));
}

/* The line that declares a name is taken for its definition. */
static void add_declarations(const struct model *model, const char *text, GHashTable *seen,
                             json_t *definitions)
{
    g_auto(GStrv) words = g_regex_split_simple("[^\\w']+", text, 0, 0);
    for (char **word = words; *word != NULL; word++) {
        const struct symbol *symbol = program_find(script_program(model->script), *word);
        if (symbol != NULL && symbol->declaration != NULL && symbol->span.source != NULL &&
            symbol != program_tock(script_program(model->script)) && g_hash_table_add(seen, (void *)symbol))
            json_array_append_new(definitions,
                                  describe_definition(*word, source_line(symbol->span.source,
                                                                         span_position(symbol->span).line)));
    }
}

json_t *definitions_describe(const struct model *model, const json_t *answer)
{
    json_t *definitions = json_array();
    if (model->requirements == NULL)
        return definitions;
    const GArray *written = requirements_definitions(model->requirements);
    for (guint i = 0; i < written->len; i++) {
        const struct written_definition *definition = &g_array_index(written, struct written_definition, i);
        json_t *described = describe_definition(definition->name, definition->span);
        struct span block = definition->block, end = {block.source, block.end, block.end};
        if (block.source != NULL)
            json_object_set_new(described, "block",
                                json_pack("{s:i, s:i}", "first_line", span_position(block).line, "last_line",
                                          span_position(end).line));
        json_array_append_new(definitions, described);
    }
    if (model->import != NULL)
        return definitions;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < written->len; i++)
        add_declarations(model, field_text(json_array_get(definitions, i), "text"), seen, definitions);
    FOR_ITEMS (result, answer, "results")
        add_declarations(model, field_text(result, "formula"), seen, definitions);
    return definitions;
}
