#include "umlrt-import/settings/words.h"

#include <string.h>

static void skip_blanks(const char **text)
{
    while (g_ascii_isspace(**text))
        ++*text;
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

bool words_accept(const char **text, const char *token)
{
    size_t length = strlen(token);
    if (strncmp(*text, token, length) != 0 || (is_letter(token[0]) && is_letter((*text)[length])))
        return false;
    *text += length;
    skip_blanks(text);
    return true;
}

char *words_read_quoted(struct uml_pool *pool, const char **text)
{
    if (**text != '"')
        return NULL;
    g_autoptr(GString) content = g_string_new(NULL);
    for (const char *at = *text + 1; *at != '\0'; at++) {
        if (*at == '"') {
            *text = at + 1;
            skip_blanks(text);
            return pool_format(pool, "%s", content->str);
        }
        at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
        g_string_append_c(content, *at);
    }
    return NULL;
}

static char *read_word(struct uml_pool *pool, const char **text)
{
    const char *quoted = words_read_quoted(pool, text);
    g_autoptr(GString) word = g_string_new(quoted);
    for (; quoted == NULL &&
           (is_letter(**text) || (word->len == 0 && **text == '-' && g_ascii_isdigit((*text)[1])));
         ++*text)
        g_string_append_c(word, **text);
    if (quoted == NULL && word->len == 0)
        return NULL;
    while (**text == '[' && strchr(*text, ']') != NULL)
        do
            if (**text != ' ')
                g_string_append_c(word, **text);
        while (*(*text)++ != ']');
    skip_blanks(text);
    return pool_format(pool, "%s", word->str);
}

GPtrArray *words_read(struct uml_pool *pool, const char **text)
{
    GPtrArray *words = uml_pool_list(pool);
    skip_blanks(text);
    for (const char *at = *text;;) {
        char *word = read_word(pool, &at);
        if (word == NULL)
            return words;
        g_ptr_array_add(words, word);
        *text = at;
        if (words_accept(&at, "->"))
            g_ptr_array_add(words, "->");
        else if (!words_accept(&at, "."))
            return words;
    }
}

char *words_join(struct uml_pool *pool, const GPtrArray *words, unsigned first, unsigned end)
{
    GString *joined = g_string_new(NULL);
    for (unsigned i = first; i < end; i++)
        g_string_append_printf(joined, "%s%s", i > first ? "." : "", (const char *)words->pdata[i]);
    return pool_finish(pool, joined);
}

static const char *past_index(const char *text)
{
    text += strcspn(text, "]");
    return text + (*text == ']');
}

/* What is left of `name` when `written` covers its start, or NULL. */
static const char *cover_start(const char *written, const char *name)
{
    while (*written != '\0' || *name == '[') {
        if (*name == '[' && *written != '[') {
            name = past_index(name);
        } else if (*name == '[' && written[1 + strspn(written + 1, "0123456789")] != ']') {
            name = past_index(name);
            written = past_index(written);
        } else if (*written++ != *name++) {
            return NULL;
        }
    }
    return name;
}

bool words_cover(const char *written, const char *name)
{
    const char *rest = cover_start(written, name);
    return rest != NULL && *rest == '\0';
}

unsigned words_match_instance(const GPtrArray *words, const struct uml_instance *instance)
{
    const char *rest = instance->path;
    for (unsigned i = 0; i < words->len; i++) {
        rest = cover_start(words->pdata[i], rest);
        if (rest != NULL && *rest == '\0')
            return i + 1;
        if (rest == NULL || *rest++ != '.')
            break;
    }
    return 0;
}

bool words_is_identifier(const char *name)
{
    const char *at = name;
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return *at == '\0' && (g_ascii_isalpha(*name) || *name == '_');
}

const char *words_quote(struct uml_pool *pool, const char *name)
{
    if (words_is_identifier(name))
        return name;
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return pool_format(pool, "\"%s\"", (char *)pool_finish(pool, quoted));
}

const char *words_quote_path(struct uml_pool *pool, const char *path)
{
    g_auto(GStrv) words = g_strsplit(path, ".", -1);
    for (char **word = words; *word != NULL; word++) {
        char *whole = *word;
        size_t length = g_str_has_suffix(whole, "]") ? strcspn(whole, "[") : strlen(whole);
        *word = g_strconcat(words_quote(pool, pool_format(pool, "%.*s", (int)length, whole)), whole + length,
                            NULL);
        g_free(whole);
    }
    return pool_keep(pool, g_strjoinv(".", words));
}
