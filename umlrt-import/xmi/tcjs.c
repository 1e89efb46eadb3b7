#include "umlrt-import/xmi/tcjs.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { DEEPEST_LITERAL = 16 };

static json_t *read_literal(const char **at, unsigned depth);

/* Comments count as blanks. */
static void skip_blanks(const char **at)
{
    for (;;) {
        *at += strspn(*at, " \t\r\n");
        if (g_str_has_prefix(*at, "//")) {
            *at = strchrnul(*at, '\n');
        } else if (g_str_has_prefix(*at, "/*")) {
            const char *end = strstr(*at + 2, "*/");
            *at = end != NULL ? end + 2 : *at + strlen(*at);
        } else {
            return;
        }
    }
}

static bool accept(const char **at, char mark)
{
    skip_blanks(at);
    bool is_there = **at == mark;
    *at += is_there;
    return is_there;
}

static bool is_quote(char mark)
{
    return mark == '\'' || mark == '"' || mark == '`';
}

/* Empty if there is none. */
static char *read_word(const char **at)
{
    const char *start = *at;
    while (g_ascii_isalnum(**at) || **at == '_' || **at == '$')
        ++*at;
    return g_strndup(start, (size_t)(*at - start));
}

/* NULL for a template that has a part to fill in. */
static json_t *read_string(const char **at)
{
    char quote = *(*at)++;
    g_autoptr(GString) text = g_string_new(NULL);
    for (; **at != '\0' && **at != quote; ++*at) {
        bool is_escaped = **at == '\\' && (*at)[1] != '\0';
        *at += is_escaped;
        const char *letters = "nrt", *letter = is_escaped ? strchr(letters, **at) : NULL;
        g_string_append_c(text, letter != NULL ? "\n\r\t"[letter - letters] : **at);
    }
    *at += **at != '\0';
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    return quote == '`' && strstr(valid, "${") != NULL ? NULL : json_string(valid);
}

static bool read_member(const char **at, json_t *object, unsigned depth)
{
    skip_blanks(at);
    json_auto_t *quoted = is_quote(**at) ? read_string(at) : NULL;
    g_autofree char *name = quoted != NULL ? g_strdup(json_string_value(quoted)) : read_word(at);
    return accept(at, ':') && json_object_set_new(object, name, read_literal(at, depth)) == 0;
}

/* The members of an object, or the items of an array, up to and with `close`. */
static json_t *read_members(const char **at, char close, unsigned depth)
{
    json_auto_t *whole = close == '}' ? json_object() : json_array();
    while (!accept(at, close)) {
        if (close == '}' ? !read_member(at, whole, depth)
                         : json_array_append_new(whole, read_literal(at, depth)) != 0)
            return NULL;
        if (!accept(at, ',') && **at != close)
            return NULL;
    }
    return json_incref(whole);
}

/* Of strings, numbers, arrays and objects. A number stays text. NULL for anything else. */
static json_t *read_literal(const char **at, unsigned depth)
{
    if (depth > DEEPEST_LITERAL)
        return NULL;
    if (accept(at, '[') || accept(at, '{'))
        return read_members(at, (*at)[-1] == '[' ? ']' : '}', depth + 1);
    if (is_quote(**at))
        return read_string(at);
    g_autofree char *word = read_word(at);
    return g_ascii_isdigit(*word) ? json_string(word) : NULL;
}

/* What follows a property's name, if that is `= LITERAL` and the statement ends there. */
static json_t *assigned_literal(const char *at)
{
    json_auto_t *value = accept(&at, '=') ? read_literal(&at, 0) : NULL;
    skip_blanks(&at);
    return *at == ';' || *at == '\0' || g_ascii_isalpha(*at) ? json_incref(value) : NULL;
}

json_t *tcjs_properties(const char *script)
{
    json_t *properties = json_object();
    /* An assignment counts only as a statement of its own, outside every block and condition. */
    int blocks = 0;
    bool is_conditional = false;
    for (const char *at = script; skip_blanks(&at), *at != '\0';) {
        if (is_quote(*at)) {
            json_decref(read_string(&at));
            continue;
        }
        bool is_property = accept(&at, '.');
        g_autofree char *word = read_word(&at);
        if (is_property) {
            json_t *value = blocks == 0 && !is_conditional && json_object_get(properties, word) == NULL
                                ? assigned_literal(at)
                                : NULL;
            json_object_set_new(properties, word, value != NULL ? value : json_null());
        } else if (*word != '\0') {
            is_conditional |=
                g_strv_contains((const char *const[]){"if", "else", "for", "while", NULL}, word);
        } else {
            blocks += (*at == '{') - (*at == '}');
            is_conditional =
                *at == '?' || *at == '&' || *at == '|' || (is_conditional && *at != ';' && *at != '}');
            at++;
        }
    }
    return properties;
}
