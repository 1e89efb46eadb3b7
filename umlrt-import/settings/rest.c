#include "umlrt-import/settings/rest.h"

#include <string.h>

enum { LONGEST_CONDITION = 4000 };

struct reader {
    struct translation *translation;
    struct span span;
    rest_speller *spell;
    void *context;
    bool is_negated;
};

/* Past a quoted name, a pair of brackets, a word, or else one character. */
static const char *skip(const char *at)
{
    bool is_quoted = false;
    int depth = 0;
    do {
        is_quoted ^= *at == '"';
        depth += is_quoted ? 0 : (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at += is_quoted && *at == '\\' && at[1] != '\0' ? 2 : 1;
    } while (*at != '\0' &&
             (is_quoted || depth > 0 || (g_ascii_isalnum(at[-1]) && (g_ascii_isalnum(*at) || *at == '_'))));
    return at;
}

static const char *read_condition(const struct reader *reader, char *text);

/* NULL unless the text has the connective, as its sign or its word, outside all brackets. */
static const char *read_connective(const struct reader *reader, char *text, char sign, const char *word)
{
    for (const char *at = text; *at != '\0'; at = skip(at)) {
        const char *right = at + (*at != sign ? 0 : at[1] == sign ? 2 : 1);
        if (right == at && !(at > text && at[-1] == ' ' && words_accept(&right, word)))
            continue;
        struct uml_pool *pool = reader->translation->pool;
        const char *left = read_condition(reader, pool_format(pool, "%.*s", (int)(at - text), text));
        return pool_format(pool, "(%s %s %s)", left, word, read_condition(reader, text + (right - text)));
    }
    return NULL;
}

static const char *read_condition(const struct reader *reader, char *text)
{
    struct uml_pool *pool = reader->translation->pool;
    const char *rest = g_strstrip(text), *read = read_connective(reader, text, '|', "or");
    if (read != NULL || (read = read_connective(reader, text, '&', "and")) != NULL)
        return read;
    if (words_accept(&rest, "!") || words_accept(&rest, "not")) {
        struct reader negated = *reader;
        negated.is_negated = !reader->is_negated;
        return pool_format(pool, "(not %s)", read_condition(&negated, text + (rest - text)));
    }
    if (*text == '(' && *skip(text) == '\0' && g_str_has_suffix(text, ")"))
        return read_condition(reader, pool_format(pool, "%.*s", (int)strlen(text) - 2, text + 1));
    if (g_str_equal(text, "true") || g_str_equal(text, "false"))
        return text;
    struct written_atom *atom = UML_NEW(pool, struct written_atom);
    *atom = (struct written_atom){.span = reader->span, .text = text};
    return reader->spell(reader->context, atom, reader->is_negated);
}

const char *rest_condition(struct translation *translation, rest_speller *spell, void *context)
{
    const char *any = NULL;
    UML_EACH (struct directive, directive, translation->directives) {
        if (directive->kind != DIRECTIVE_REST)
            continue;
        directive->is_applied = true;
        if (strlen(directive->code.text) > LONGEST_CONDITION) {
            translation_say(translation, SEVERITY_ERROR, directive->span,
                            "this condition has over %d characters", LONGEST_CONDITION);
            continue;
        }
        const char *own =
            read_condition(&(struct reader){translation, directive->span, spell, context, false},
                           pool_format(translation->pool, "%s", directive->code.text));
        any = any == NULL ? own : pool_format(translation->pool, "%s or %s", any, own);
    }
    return any;
}

static const char *collect(void *translation, const struct written_atom *atom, bool is_negated)
{
    (void)is_negated;
    atoms_add(translation, atom);
    return "";
}

void rest_collect_atoms(struct translation *translation)
{
    translation->may_rest =
        rest_condition(translation, collect, translation) != NULL && !translation->watches_steps;
}
