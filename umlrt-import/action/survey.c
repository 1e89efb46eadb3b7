#include "umlrt-import/action/survey.h"

#include "umlrt-import/action/grammar.h"

const struct action_traits *survey_find(const struct survey *survey, const char *name)
{
    static const struct action_traits none;
    const struct action_traits *traits = g_hash_table_lookup(survey->traits, name);
    return traits != NULL ? traits : &none;
}

static struct action_traits *traits_of(struct survey *survey, const struct word *name)
{
    struct action_traits *traits = g_hash_table_lookup(survey->traits, name->text);
    if (traits == NULL)
        g_hash_table_insert(survey->traits, (char *)name->text,
                            traits = UML_NEW(survey->pool, struct action_traits));
    return traits;
}

static bool makes_reference(const struct survey *survey, const struct word *word)
{
    return word_is_among(word, "& &&") ||
           (word->kind == WORD_NAME && survey_find(survey, word->text)->is_reference_type);
}

void survey_aliases(struct survey *survey, const struct word *words)
{
    const struct word *start = NULL;
    bool is_reference = false;
    for (const struct word *word = words; word->kind != WORD_END; word++) {
        if (word_is_among(word, "typedef using ; {")) {
            start = word->kind == WORD_NAME ? word : NULL;
            is_reference = false;
        }
        is_reference |= makes_reference(survey, word);
        if (start == NULL || !is_reference || !word_is_among(word + 1, "; ,"))
            continue;
        const struct word *name = word_is(start, "using") ? start + 1 : word;
        if (name->kind == WORD_NAME)
            traits_of(survey, name)->is_reference_type = true;
    }
}

/* Whether the word after `before` is a function's name in its declaration, and not in a call. */
static bool precedes_function(const struct word *before)
{
    return (before->kind == WORD_NAME ? !word_is_among(before, "return else")
                                      : word_is_among(before, "* & > ::")) &&
           grammar_is_identifier(before + 1) && word_is(before + 2, "(");
}

/* Yields the last word of the parameters. */
static const struct word *survey_parameters(struct survey *survey, const struct word *name)
{
    const struct word *word = name + 2;
    unsigned position = 0;
    bool is_const = false;
    for (int depth = 0; word->kind != WORD_END && depth >= 0 && !word_is_among(word, "; {"); word++) {
        if (depth == 0 && word_is(word, ",")) {
            position = MIN(position + 1, ACTION_LAST_PARAMETER);
            is_const = false;
        }
        is_const = word_is(word, "const") || (is_const && !word_is(word, "*"));
        if (depth == 0 && !is_const && makes_reference(survey, word))
            traits_of(survey, name)->references |= UINT64_C(1) << position;
        depth += word_is_among(word, "( <") - word_is_among(word, ") >") - 2 * word_is(word, ">>");
    }
    return word - 1;
}

void survey_functions(struct survey *survey, const struct word *words)
{
    for (const struct word *word = words; word->kind != WORD_END;)
        word = precedes_function(word) ? survey_parameters(survey, word + 1) : word + 1;
}

void survey_definition(struct survey *survey, const struct word *words)
{
    const struct word *name = NULL, *word = words;
    for (; word->kind != WORD_END && word->kind < WORD_IF && !word_is_among(word, "; { }"); word++)
        if (name == NULL && precedes_function(word))
            name = word + 1;
    if (name != NULL && word_is(word, "{") && !word_is(name - 1, "::"))
        traits_of(survey, name)->is_function = true;
}
