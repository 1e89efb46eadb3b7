/* Names and types. We may not see every header, so what is a type is judged from the words around it. */
#include "umlrt-import/action/grammar.h"

enum { MAXIMUM_TEMPLATE_WORDS = 200 };

static const char builtin_words[] = "void bool char wchar_t short int long float double signed unsigned auto";
static const char qualifiers[] =
    "const constexpr static volatile register mutable extern inline thread_local "
    "typename struct class enum union final";

bool grammar_is_identifier(const struct word *word)
{
    return word->kind == WORD_NAME && !word_is_among(word, builtin_words) &&
           (!word_is_among(word, qualifiers) || word_is(word, "final")) &&
           !word_is_among(word,
                          "if else while do for switch case default break continue return goto try catch "
                          "throw new delete sizeof true false nullptr using typedef namespace template "
                          "operator static_cast dynamic_cast const_cast reinterpret_cast");
}

bool grammar_is_builtin_type(const char *name)
{
    g_autofree char *first = g_strndup(name, strcspn(name, " "));
    return word_is_among(&(struct word){.kind = WORD_NAME, .text = first}, builtin_words) ||
           g_str_has_suffix(name, "_t");
}

/* How many words the template arguments that come next have; 0 if they cannot be template arguments. */
static size_t measure_template(const struct reading *reading, bool may_have_commas)
{
    int depth = 0, brackets = 0;
    for (size_t i = 0; i < MAXIMUM_TEMPLATE_WORDS; i++) {
        const struct word *word = reading_peek(reading, i);
        depth += word_is(word, "<") - word_is(word, ">") - 2 * word_is(word, ">>");
        brackets += word_is_among(word, "( [") - word_is_among(word, ") ]");
        if (depth <= 0 || brackets < 0)
            return depth == 0 && brackets == 0 ? i + 1 : 0;
        bool fits = word_is_among(word, "* &")
                        ? word_is_among(reading_peek(reading, i + 1), "> >> , * & ) const")
                    : word_is(word, ",") ? may_have_commas
                                         : word->kind == WORD_NAME || word->kind == WORD_NUMBER ||
                                               word_is_among(word, "< > >> :: ( ) [ ]");
        if (!fits)
            return 0;
    }
    return 0;
}

static void append_word(GString *text, const struct word *word)
{
    bool after_name =
        text->len > 0 && (g_ascii_isalnum(text->str[text->len - 1]) || text->str[text->len - 1] == '_');
    if (after_name && word->kind != WORD_SYMBOL)
        g_string_append_c(text, ' ');
    g_string_append(text, word->text);
}

static void read_template(struct reading *reading, bool is_type, GString *name)
{
    if (!reading_sees(reading, "<"))
        return;
    size_t length = measure_template(reading, is_type || strchr(name->str, ':') != NULL);
    if (is_type || word_is_among(reading_peek(reading, length), "( :: {"))
        while (length-- > 0)
            append_word(name, reading_next(reading));
}

const char *grammar_name(struct reading *reading, bool is_type)
{
    if (!grammar_is_identifier(reading_peek(reading, reading_sees(reading, "::"))))
        return NULL;
    bool is_global = reading_accept(reading, "::") && !is_type && !word_is(reading_peek(reading, 1), "::");
    GString *name = g_string_new(is_global ? "::" : NULL);
    for (;;) {
        g_string_append(name, reading_next(reading)->text);
        read_template(reading, is_type, name);
        if (!reading_sees(reading, "::") || reading_peek(reading, 1)->kind != WORD_NAME)
            return uml_pool_take(reading->pool, g_string_free(name, FALSE));
        g_string_append(name, reading_next(reading)->text);
    }
}

static void read_qualifiers(struct reading *reading, struct action_type *type)
{
    /* Java's `final` is an ordinary name in C++. */
    while (word_is_among(reading_peek(reading, 0), qualifiers) &&
           (!reading_sees(reading, "final") || reading_peek(reading, 1)->kind == WORD_NAME)) {
        const struct word *word = reading_next(reading);
        type->is_const |= word_is_among(word, "const constexpr final");
        type->is_constexpr |= word_is(word, "constexpr");
        type->is_fixed = type->is_const;
        type->is_static |= word_is_among(word, "static thread_local");
        type->is_foreign |= word_is(word, "extern");
    }
}

const struct action_type *grammar_alias(const struct reading *reading, const char *name)
{
    const struct survey *scopes[] = {reading->own_types, reading->outer_types};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++) {
        const struct action_traits *traits = scopes[i] != NULL ? survey_find(scopes[i], name) : NULL;
        if (traits != NULL && (traits->alias != NULL || traits->is_ambiguous))
            return traits->alias;
    }
    return NULL;
}

/* `const` before an alias of a pointer or a reference does not reach what that leads to. */
static void resolve_alias(const struct reading *reading, struct action_type *type)
{
    const struct action_type *alias = grammar_alias(reading, type->name);
    if (alias == NULL)
        return;
    type->name = alias->name;
    type->record = alias->record;
    type->pointers = alias->pointers;
    type->is_reference = alias->is_reference;
    type->is_fixed = alias->is_fixed || (type->is_fixed && !alias->is_reference);
    type->is_const = alias->is_const || (type->is_const && alias->pointers == 0 && !alias->is_reference);
}

/* One spelling for each type, whatever the order of its words: `long unsigned int` is "unsigned long". */
static const char *builtin_name(const struct reading *reading, size_t start)
{
    const char *sign = "", *size = NULL, *base = "int";
    for (const struct word *word = &reading->words[start]; word < &reading->words[reading->at]; word++)
        if (word_is_among(word, "signed unsigned"))
            sign = word->text;
        else if (word_is_among(word, "short long"))
            size = word->text;
        else if (word_is_among(word, builtin_words))
            base = word->text;
    bool has_sign = *sign == 'u' || (*sign == 's' && strcmp(base, "char") == 0);
    bool is_long_double = size != NULL && strcmp(base, "double") == 0;
    return uml_pool_take(reading->pool, g_strconcat(has_sign ? sign : "", has_sign ? " " : "",
                                                    is_long_double ? "long double"
                                                    : size != NULL ? size
                                                                   : base,
                                                    NULL));
}

bool grammar_base_type(struct reading *reading, struct action_type *type)
{
    size_t start = reading->at;
    struct action_type read = {0};
    read_qualifiers(reading, &read);
    if (word_is_among(reading_peek(reading, 0), builtin_words)) {
        while (word_is_among(reading_peek(reading, 0), builtin_words)) {
            reading_next(reading);
            read_qualifiers(reading, &read);
        }
        read.name = builtin_name(reading, start);
    } else if ((read.name = grammar_name(reading, true)) == NULL) {
        reading->at = start;
        return false;
    }
    read_qualifiers(reading, &read);
    resolve_alias(reading, &read);
    *type = read;
    return true;
}

void grammar_pointers(struct reading *reading, struct action_type *type)
{
    while (reading_accept(reading, "*")) {
        type->pointers++;
        struct action_type pointer = {0};
        read_qualifiers(reading, &pointer);
        type->is_fixed = pointer.is_const || type->is_constexpr;
    }
    type->is_reference |= reading_accept(reading, "&") || reading_accept(reading, "&&");
}

bool grammar_type(struct reading *reading, struct action_type *type)
{
    if (!grammar_base_type(reading, type))
        return false;
    grammar_pointers(reading, type);
    return true;
}
