#include "umlrt-import/action/survey.h"

#include "umlrt-import/action/grammar.h"

const struct action_traits *survey_find(const struct survey *survey, const char *name)
{
    static const struct action_traits none;
    const struct action_traits *traits = g_hash_table_lookup(survey->traits, name);
    return traits != NULL ? traits : &none;
}

static struct action_traits *traits_of(struct survey *survey, const char *name)
{
    struct action_traits *traits = g_hash_table_lookup(survey->traits, name);
    if (traits == NULL)
        g_hash_table_insert(survey->traits, (char *)name,
                            traits = UML_NEW(survey->pool, struct action_traits));
    return traits;
}

static bool is_same_type(const struct action_type *left, const struct action_type *right)
{
    return strcmp(left->name, right->name) == 0 && left->record == right->record &&
           left->pointers == right->pointers && left->is_reference == right->is_reference &&
           left->is_const == right->is_const;
}

void survey_alias(struct survey *survey, const char *name, const struct action_type *type)
{
    struct action_traits *traits = traits_of(survey, name);
    traits->is_ambiguous |= type == NULL || (traits->alias != NULL && !is_same_type(traits->alias, type));
    traits->alias =
        traits->is_ambiguous ? NULL : uml_pool_keep(survey->pool, g_memdup2(type, sizeof *type), g_free);
}

static bool agree(const struct action_function *left, const struct action_function *right)
{
    bool is_same =
        left->parameters->len == right->parameters->len && (left->body == NULL || right->body == NULL);
    for (guint i = 0; is_same && i < left->parameters->len; i++)
        is_same = is_same_type(&((const struct action_variable *)left->parameters->pdata[i])->type,
                               &((const struct action_variable *)right->parameters->pdata[i])->type);
    return is_same;
}

void survey_function(struct survey *survey, const char *name, const struct action_function *function,
                     const char *scope)
{
    struct action_traits *traits = traits_of(survey, name);
    const struct action_function *earlier = traits->function;
    traits->is_ambiguous |=
        function == NULL ||
        (earlier != NULL && (!agree(earlier, function) || g_strcmp0(scope, traits->scope) != 0));
    traits->function = traits->is_ambiguous                       ? NULL
                       : earlier != NULL && earlier->body != NULL ? earlier
                                                                  : function;
    traits->scope = scope;
}

static bool names_function(const struct word *word)
{
    return grammar_is_identifier(word) && word_is(word + 1, "(");
}

const char *survey_function_name(const struct word *words)
{
    for (const struct word *word = words;
         word->kind != WORD_END && word->kind < WORD_IF && !word_is_among(word, "; { } ="); word++)
        if (word > words && names_function(word))
            return word_is(word - 1, "::") ? NULL : word->text;
    return NULL;
}

/* What the words of one parameter have shown so far. */
struct parameter {
    bool has_words, is_const, is_plain, is_reference, is_pointer, has_default;
};

static void note_word(const struct survey *survey, struct parameter *parameter, const struct word *word)
{
    const struct action_type *alias = word->kind == WORD_NAME ? survey_find(survey, word->text)->alias : NULL;
    parameter->has_words = true;
    parameter->has_default |= word_is(word, "=");
    if (parameter->has_default)
        return;
    bool points = word_is_among(word, "* [") || (alias != NULL && alias->pointers > 0 && !alias->is_const);
    bool refers = word_is_among(word, "& &&") || (alias != NULL && alias->is_reference && !alias->is_const);
    parameter->is_pointer |= word_is(word, "...") || (points && (!parameter->is_const || alias != NULL));
    parameter->is_reference |=
        word_is(word, "reference_wrapper") || (refers && (!parameter->is_const || alias != NULL));
    parameter->is_plain |= alias != NULL || word_is_among(word, "std string const enum * [ ...") ||
                           (word->kind == WORD_NAME && grammar_is_builtin_type(word->text));
    parameter->is_const = word_is(word, "const") || (parameter->is_const && !word_is(word, "*"));
}

/* A type that is not known may be a reference or a pointer. */
static void note_parameter(struct action_traits *traits, const struct parameter *parameter, unsigned position,
                           bool is_pack)
{
    position = MIN(position, ACTION_LAST_PARAMETER);
    uint64_t bits = (is_pack ? UINT64_MAX : 1) << position;
    if (!parameter->has_words)
        return;
    traits->references |= parameter->is_reference || !parameter->is_plain ? bits : 0;
    traits->pointers |= parameter->is_pointer ? bits : 0;
    traits->most_arguments = is_pack ? G_MAXUINT : MAX(traits->most_arguments, position + 1);
}

/* Yields the word after them. */
static const struct word *survey_parameters(struct survey *survey, const struct word *name)
{
    struct action_traits *traits = traits_of(survey, name->text);
    struct parameter parameter = {0};
    const struct word *word = name + 2;
    bool is_pack = false;
    int brackets = 0, angles = 0;
    for (unsigned position = 0; word->kind != WORD_END && brackets >= 0 && !word_is(word, ";"); word++) {
        brackets += word_is_among(word, "( {") - word_is_among(word, ") }");
        if (!parameter.has_default)
            angles += word_is(word, "<") - word_is(word, ">") - 2 * word_is(word, ">>");
        is_pack |= word_is(word, "...");
        if (brackets < 0 || (brackets == 0 && angles <= 0 && word_is(word, ","))) {
            note_parameter(traits, &parameter, position++, is_pack);
            parameter = (struct parameter){0};
        } else if (!word_is(word, "const") || angles <= 0) {
            note_word(survey, &parameter, word);
        }
    }
    return word;
}

/* Yields the word after the function's declaration, which goes on at `word`. */
static const struct word *survey_body(struct survey *survey, struct action_traits *traits,
                                      const struct word *word)
{
    const struct word *first = word;
    int depth = 0;
    for (; word->kind != WORD_END && (depth > 0 || !word_is_among(word, "; }")); word++) {
        depth += word_is(word, "{") - word_is(word, "}");
        if (word_is(word, "{") && traits->mentions == NULL)
            traits->mentions = uml_pool_list(survey->pool);
        /* Braces in a constructor's initialiser list are followed by a comma or by the body. */
        if (depth > 0 || !word_is(word, "}") || word_is_among(word + 1, ", {"))
            continue;
        for (; first < word && traits->mentions != NULL; first++)
            if (first->kind == WORD_NAME)
                g_ptr_array_add(traits->mentions, (char *)first->text);
        return word + 1;
    }
    return word;
}

/* The traits of such a name as "operator|" mention the names in its parameters. */
static void survey_operands(struct survey *survey, const struct word *keyword)
{
    if (keyword[1].kind == WORD_END || !word_is(keyword + 2, "("))
        return;
    struct action_traits *traits =
        traits_of(survey, uml_pool_take(survey->pool, g_strconcat(keyword->text, keyword[1].text, NULL)));
    if (traits->mentions == NULL)
        traits->mentions = uml_pool_list(survey->pool);
    for (const struct word *word = keyword + 2; word->kind != WORD_END && !word_is_among(word, "; { )");
         word++)
        if (word->kind == WORD_NAME)
            g_ptr_array_add(traits->mentions, (char *)word->text);
}

/* A type that has operators of its own does not behave as what it stands for. Printing it is harmless. */
static void survey_operator(struct survey *survey, const struct word *keyword)
{
    bool prints = word_is(keyword + 1, "<<");
    if (!prints)
        survey_operands(survey, keyword);
    for (const struct word *word = keyword + 1; word->kind != WORD_END && !word_is_among(word, "; {"); word++)
        if (word->kind == WORD_NAME && survey_find(survey, word->text)->alias != NULL &&
            (!prints || (word_is(word + 1, "&") && !word_is(word - 1, "const"))))
            survey_alias(survey, word->text, NULL);
}

void survey_declarations(struct survey *survey, const struct word *words, bool is_in_class)
{
    unsigned class_depth = 0;
    bool is_class_head = false, is_initialiser = false;
    for (const struct word *word = words; word->kind != WORD_END;) {
        if (word_is(word, "operator")) {
            if (class_depth == 0)
                survey_operator(survey, word);
            word = survey_body(survey, traits_of(survey, word->text), word);
            is_class_head = false;
            continue;
        }
        if (names_function(word) && !is_initialiser) {
            struct action_traits *traits = traits_of(survey, word->text);
            bool is_method = class_depth > 0 || (word > words && word_is(word - 1, "::"));
            word = survey_body(survey, traits, survey_parameters(survey, word));
            traits->is_method |= is_method;
            traits->is_function |= !is_method;
            traits->is_member |= !is_method && is_in_class;
            traits->is_defined |= !is_method && traits->mentions != NULL;
            is_class_head = false;
            continue;
        }
        if (word_is_among(word, "struct class union") && grammar_is_identifier(word + 1) &&
            word_is_among(word + 2, "{ : final"))
            traits_of(survey, word[1].text)->is_type = true;

        if (word_is(word, "{") && (is_class_head || class_depth > 0))
            class_depth++;
        else if (word_is(word, "}") && class_depth > 0)
            class_depth--;
        is_class_head =
            word_is_among(word, "struct class union") || (is_class_head && !word_is_among(word, "; { }"));
        is_initialiser = word_is(word, "=") || (is_initialiser && !word_is(word, ";"));
        word++;
    }
}
