/* Telling the user what the code that can run has been assumed to do. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"

enum { MOST_CALLS_NAMED = 6 };

static void attach(const struct origin *origin, struct abstraction *abstraction)
{
    if (origin->host != NULL && origin->host->abstraction == NULL)
        origin->host->abstraction = abstraction;
}

static void report_calls(struct translation *translation, const struct origin *origin, struct span span)
{
    GString *text = g_string_new("outside code is assumed to take no time and to send nothing:");
    for (unsigned i = 0; i < MIN(origin->calls->len, MOST_CALLS_NAMED); i++)
        g_string_append_printf(text, "%s %s", i > 0 ? "," : "", (const char *)origin->calls->pdata[i]);
    if (origin->calls->len > MOST_CALLS_NAMED)
        g_string_append_printf(text, " and %u more", origin->calls->len - MOST_CALLS_NAMED);
    /* No run gets a footnote for it: this assumption can spoil a pass, but is no guess. */
    translation_abstract(translation, origin, span, pool_finish(translation->pool, text));
}

void report_notes(struct behaviour *behaviour)
{
    struct translation *translation = behaviour->translation;
    g_autoptr(GPtrArray) first_calls = g_ptr_array_new();
    UML_EACH (struct node, node, behaviour->nodes) {
        GPtrArray *calls = node->origin->calls;
        if (node->kind == NODE_REFUSE)
            translation_refuse(translation, node->origin, node->span, node->text);
        if (node->kind != NODE_NOTE)
            continue;
        node->kind = NODE_SKIP;
        if (node->note == NOTE_WARNING)
            translation_say(translation, SEVERITY_WARNING, node->span, "in %s: %s", node->origin->owner,
                            node->text);
        else if (node->note == NOTE_ABSTRACTION)
            attach(node->origin, translation_abstract(translation, node->origin, node->span, node->text));
        else if (calls->len == 0)
            g_ptr_array_add(first_calls, node);
        if (node->note == NOTE_CALL &&
            !g_ptr_array_find_with_equal_func(calls, node->text, g_str_equal, NULL))
            g_ptr_array_add(calls, (char *)node->text);
    }
    UML_EACH (const struct node, node, first_calls)
        report_calls(translation, node->origin, node->span);
    graph_tidy(behaviour);
}

void report_dropped_check(struct behaviour *behaviour, const struct node *node)
{
    struct translation *translation = behaviour->translation;
    if (node->kind == NODE_CHECK && node->text != NULL)
        translation_abstract(
            translation,
            &(struct origin){.owner = pool_format(translation->pool, "'%s'", behaviour->class->name)},
            node->span, node->text);
}

void report_defaults(struct behaviour *behaviour)
{
    struct translation *translation = behaviour->translation;
    /* The same words are said once, so an array's elements go by its name. */
    UML_EACH (const struct node, node, behaviour->nodes)
        if (node->is_default)
            translation_abstract(translation, node->origin, node->span,
                                 pool_format(translation->pool,
                                             "'%.*s' has no initial value and may be read before it is set; "
                                             "it is taken to start as %s",
                                             (int)strcspn(node->variable->name, "["), node->variable->name,
                                             node->variable->sort == SORT_BOOLEAN  ? "false"
                                             : node->variable->sort == SORT_STRING ? "the empty string"
                                                                                   : "0"));
}
