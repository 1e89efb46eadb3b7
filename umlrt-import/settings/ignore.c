/* What the reader left unread stops the import, unless an `ignore` line names it. */
#include <string.h>

#include "umlrt-import/flow/translation.h"

static bool is_ignored(struct translation *translation, const struct uml_unread *unread)
{
    bool is_named = false;
    UML_EACH (struct directive, directive, translation->directives)
        if (directive->kind == DIRECTIVE_IGNORE && strcmp(directive->member, unread->name) == 0)
            is_named = directive->is_applied = true;
    return is_named;
}

/* A base class's elements are listed by each of its heirs. */
static unsigned count_places(const GPtrArray *alike)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    UML_EACH (const struct uml_unread, unread, alike)
        g_hash_table_add(places, unread->span.source->text + unread->span.start);
    return g_hash_table_size(places);
}

void directives_check_unread(struct translation *translation)
{
    struct uml_pool *pool = translation->pool;
    UML_EACH (const struct uml_instance, instance, translation->system->instances)
        uml_use_class(translation->model, instance->class, translation->diagnostics);
    GHashTable *by_name = pool_table(pool);
    GPtrArray *groups = uml_pool_list(pool);
    UML_EACH (struct uml_unread, unread, translation->model->unread) {
        if (is_ignored(translation, unread))
            continue;
        GPtrArray *alike = g_hash_table_lookup(by_name, unread->name);
        if (alike == NULL) {
            g_hash_table_insert(by_name, (char *)unread->name, alike = uml_pool_list(pool));
            g_ptr_array_add(groups, alike);
        }
        g_ptr_array_add(alike, unread);
    }
    UML_EACH (const GPtrArray, alike, groups) {
        const struct uml_unread *first = alike->pdata[0];
        const char *name = words_quote_path(pool, first->name);
        unsigned others = count_places(alike) - 1;
        struct diagnostic *error =
            diagnostics_error(translation->diagnostics, first->span, "%s%s", first->fault,
                              others > 0 ? pool_format(pool, " (and %u more like it)", others) : "");
        diagnostic_hint(error, "if that cannot matter, say so in the requirements file: model { ignore %s }",
                        name);
    }
}
