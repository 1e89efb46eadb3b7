#include "fcva/traceability/readers.h"

static char *with_single_spaces(const char *text)
{
    GString *spaced = g_string_new(NULL);
    bool owes_space = false;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isspace(character)) {
            owes_space = spaced->len > 0;
        } else if (g_unichar_type(character) != G_UNICODE_FORMAT) {
            g_string_append_unichar(g_string_append(spaced, owes_space ? " " : ""), character);
            owes_space = false;
        }
    }
    return g_string_free(spaced, FALSE);
}

char *list_key(const char *text)
{
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    g_autofree char *spaced = with_single_spaces(normal);
    GString *key = g_string_new(NULL);
    for (const char *at = spaced; *at != '\0' && !g_str_equal(at, "."); at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        bool is_quote =
            character == '"' || type == G_UNICODE_INITIAL_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION;
        g_string_append_unichar(key, is_quote                             ? '\''
                                     : type == G_UNICODE_DASH_PUNCTUATION ? '-'
                                                                          : g_unichar_tolower(character));
    }
    return g_string_free(key, FALSE);
}

int column_rank(enum column column, const char *name)
{
    /* In letters and digits alone, the least sure first. */
    static const char *const names[COLUMN_COUNT][4] = {
        [COLUMN_ID] =
            {" no nr number key tag ref reference req requirement ",
             " id uid identifier issuekey objectidentifier ",
             " reqid requirementid reqno requirementno requirementnumber foreignid reqifforeignid "},
        [COLUMN_TEXT] = {" name title summary reqifname ", " description reqifdescription requirement ",
                         " text statement objecttext primarytext reqiftext reqtext requirementtext "
                         "requirementstatement requirementdescription "},
    };
    g_autoptr(GString) word = g_string_new(" ");
    for (const char *at = name; *at != '\0'; at++)
        if (g_ascii_isalnum(*at))
            g_string_append_c(word, g_ascii_tolower(*at));
    g_string_append_c(word, ' ');
    for (int rank = 0; names[column][rank] != NULL; rank++)
        if (strstr(names[column][rank], word->str) != NULL)
            return rank + 1;
    return 0;
}

bool list_add(struct requirement_list *list, const char *id, const char *text, struct span place,
              struct diagnostics *diagnostics)
{
    g_autofree char *own_id = with_single_spaces(id);
    g_autofree char *own_text = with_single_spaces(text);
    if (*own_id == '\0') {
        if (*own_text != '\0')
            diagnostics_warning(diagnostics, place, "this entry has no ID, so it is left out of the matrix");
        return true;
    }
    if (!g_hash_table_insert(list->numbers, list_key(own_id), GUINT_TO_POINTER(list->items->len + 1))) {
        diagnostic_hint(
            diagnostics_error(diagnostics, place, "the list has a second requirement '%s'", own_id),
            "give each its own ID, or export one baseline only");
        return false;
    }
    struct listed_requirement item = {g_steal_pointer(&own_id), g_steal_pointer(&own_text)};
    g_array_append_val(list->items, item);
    return true;
}

static void clear_item(void *pointer)
{
    struct listed_requirement *item = pointer;
    g_free(item->id);
    g_free(item->text);
}

struct requirement_list *list_read(const char *path, struct diagnostics *diagnostics)
{
    struct source *source = source_read(path, NO_SPAN, diagnostics);
    if (source == NULL)
        return NULL;
    struct requirement_list *list = g_new(struct requirement_list, 1);
    *list = (struct requirement_list){source, g_array_new(false, false, sizeof(struct listed_requirement)),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(list->items, clear_item);
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool is_read = g_str_has_suffix(lower, ".reqifz")  ? list_read_reqifz(list, diagnostics)
                   : g_str_has_suffix(lower, ".reqif") ? list_read_reqif(list, source, diagnostics)
                                                       : list_read_csv(list, diagnostics);
    if (is_read && list->items->len == 0)
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "'%s' lists no requirement with an ID", path),
                        "export the requirements with a column or attribute called ID or ReqIF.ForeignID");
    if (!is_read || list->items->len == 0)
        g_clear_pointer(&list, list_free);
    return list;
}

void list_free(struct requirement_list *list)
{
    if (list == NULL)
        return;
    source_free(list->source);
    g_array_unref(list->items);
    g_hash_table_unref(list->numbers);
    g_free(list);
}
