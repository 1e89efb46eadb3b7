#include "fcva/export/label.h"

#include <string.h>

GPtrArray *label_split(const char *text, char separator)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    /* For mCRL2 only parentheses protect a bar. */
    const char *opening = separator == '|' ? "(" : "([{", *closing = separator == '|' ? ")" : ")]}";
    int depth = 0;
    for (const char *start = text, *at = text;; at++) {
        if (*at == '\0' || (*at == separator && depth == 0)) {
            g_ptr_array_add(parts, g_strstrip(g_strndup(start, at - start)));
            start = at + 1;
        }
        if (*at == '\0')
            return parts;
        depth += (strchr(opening, *at) != NULL) - (strchr(closing, *at) != NULL);
    }
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

char *label_join(GPtrArray *actions)
{
    g_ptr_array_sort(actions, compare_texts);
    GString *label = g_string_new(actions->len == 0 ? "tau" : "");
    for (guint i = 0; i < actions->len; i++)
        g_string_append_printf(label, "%s%s", i == 0 ? "" : "|", (char *)actions->pdata[i]);
    return g_string_free(label, FALSE);
}

static bool parentheses_pair(const char *text)
{
    int depth = 0;
    for (; *text != '\0' && depth >= 0; text++)
        depth += (*text == '(') - (*text == ')');
    return depth == 0;
}

char *label_escape(const char *name)
{
    const char *special = parentheses_pair(name) ? "\"|\r\n" : "\"|\r\n()";
    GString *label = g_string_new(NULL);
    for (const char *at = name; *at != '\0'; at++) {
        if (strchr(special, *at) != NULL ||
            (*at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])))
            g_string_append_printf(label, "%%%02X", *at);
        else
            g_string_append_c(label, *at);
    }
    return g_string_free(label, FALSE);
}

bool label_begins_with(const char *action, const char *item)
{
    size_t length = strlen(item);
    return strncmp(action, item, length) == 0 && strchr(".!?@[(< ", action[length]) != NULL;
}

void alphabet_start(struct alphabet *alphabet, bool ignores_blanks)
{
    *alphabet =
        (struct alphabet){g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), ignores_blanks};
    static const char *const reserved[EVENT_FIRST_DECLARED] = {[EVENT_TAU] = "tau", [EVENT_TOCK] = "tock"};
    for (event_id event = 0; event < EVENT_FIRST_DECLARED; event++) {
        g_ptr_array_add(alphabet->names, g_strdup(reserved[event]));
        if (reserved[event] != NULL)
            g_hash_table_insert(alphabet->events, g_strdup(reserved[event]), GUINT_TO_POINTER(event));
    }
}

void alphabet_clear(struct alphabet *alphabet)
{
    g_ptr_array_unref(alphabet->names);
    g_hash_table_unref(alphabet->events);
}

/* Equal for labels that mean the same. One with quotes in it is the name of one event, which other tools do
 * not escape. */
static char *key_of(const struct alphabet *alphabet, const char *label)
{
    if (strchr(label, '"') != NULL)
        return label_escape(label);
    g_autoptr(GString) key = g_string_new(label);
    if (alphabet->ignores_blanks)
        g_string_replace(key, " ", "", 0);
    g_autoptr(GPtrArray) actions = label_split(key->str, '|');
    return actions->len == 1 ? g_strdup(key->str) : label_join(actions);
}

event_id alphabet_event(struct alphabet *alphabet, const char *label)
{
    gpointer event = NULL;
    /* Most labels are their own keys. */
    if (g_hash_table_lookup_extended(alphabet->events, label, NULL, &event))
        return GPOINTER_TO_UINT(event);
    g_autofree char *key = key_of(alphabet, label);
    if (!g_hash_table_lookup_extended(alphabet->events, key, NULL, &event)) {
        event = GUINT_TO_POINTER(alphabet->names->len);
        g_ptr_array_add(alphabet->names, g_strdup(label));
        g_hash_table_insert(alphabet->events, g_steal_pointer(&key), event);
    }
    return GPOINTER_TO_UINT(event);
}
