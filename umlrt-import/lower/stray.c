/* This goes by words and not by a syntax tree, as it must serve for code that cannot be parsed. */
#include "umlrt-import/lower/stray.h"

#include <string.h>

#include "umlrt-import/lower/object.h"

#define BRACKETS "(\\((?:[^()]++|(?-1))*\\))"
#define NO_CODE "(?:\"[^\"\\n]*\"|//.*|#.*)(*SKIP)(*FAIL)|"
#define COMPARISON "(?:[=!~]=|(?<![<>-])[<>](?![<>]))"
#define LOGICAL "(?:&&|\\|\\||[?,]|(?<!:):(?!:)|\\b(?:and|or|if|then|else)\\b)"
/* The rest of a statement, which goes on in the next line if an operator stands at the break. */
#define VALUE                                                                                                \
    "(?=((?:[-+*/,(\\[|&?](?<!\\+\\+|--)\\s*\\n|\\n\\s*[-+*?:|&]\\h|(?!\\h#|\\h//"                           \
    "\\h*[[:alpha:]]{3})[^;\\n}])*))"

struct search {
    struct builder *builder;
    const struct uml_class *class;
    bool is_loose;           /* a variable holds whatever it is given, and `/` may yield a fraction */
    enum uml_type_kind kind; /* of the variables in question: booleans or whole numbers */
    GHashTable *locals;      /* the names of those that may hold no value of that kind */
    bool is_refused;
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

static bool converts(const struct action_code *code)
{
    return matches("(?i)^(java|bean|beanshell|c#|csharp|alf)(?![[:alpha:]])", code->language);
}

static bool is_loose(const struct action_code *code)
{
    return matches("(?i)^(javascript|ecmascript|typescript|js|rhino|groovy|python|jython|lua|matlab|octave|"
                   "perl|php|ruby|r|julia|vbscript|smalltalk|pharo|squeak)(?![[:alpha:]])",
                   code->language);
}

static bool is_sought(const struct search *search, const struct uml_type *type)
{
    return type != NULL && type->kind == search->kind;
}

/* Whether the word is an attribute, an operation or a signal's parameter with a value of that kind. */
static bool yields(const struct search *search, const char *word, enum uml_type_kind kind)
{
    const struct uml_variable *own = uml_class_attribute(search->class, word);
    if (own != NULL)
        return own->type != NULL && own->type->kind == kind;
    const struct uml_model *model = search->builder->translation->model;
    bool found = false;
    UML_EACH (const struct uml_class, class, model->classes) {
        const struct uml_variable *member = uml_class_attribute(class, word);
        found |= member != NULL && member->type != NULL && member->type->kind == kind;
        UML_EACH (const struct uml_operation, operation, class->operations)
            found |= g_strcmp0(operation->name, word) == 0 && operation->result != NULL &&
                     operation->result->kind == kind;
    }
    UML_EACH (const struct uml_message, signal, model->signals)
        UML_EACH (const struct uml_variable, field, signal->parameters)
            found |= g_strcmp0(field->name, word) == 0 && field->type != NULL && field->type->kind == kind;
    return found;
}

static bool is_wrong_kind(const struct search *search, enum uml_type_kind kind)
{
    return kind == UML_TYPE_REAL ||
           (kind == UML_TYPE_INTEGER && search->kind == UML_TYPE_BOOLEAN && search->is_loose);
}

/* Of a text with no logical operator in it. */
static bool operand_may_stray(const struct search *search, const char *rest)
{
    bool is_boolean = search->kind == UML_TYPE_BOOLEAN;
    if (matches("^[\\s(]*+(?:!|not\\b)|" COMPARISON, rest))
        return false;
    if (search->is_loose &&
        matches(is_boolean ? "<<|~|\\b(?:len|length|int|floor|ceil|round|pow|sqrt)\\b" : "\\b(?:pow|sqrt)\\b",
                rest))
        return true;
    if (matches("\\d\\.\\d|(?<![\\w.])\\.\\d|\\b\\d+[eE]-\\d", rest) ||
        (is_boolean && matches("[-+*/%](?!>)|\\b(?:[2-9]|\\d\\d+)\\b", rest) &&
         (search->is_loose || !matches("\\w\\s+\\w", rest))) ||
        (search->is_loose &&
         matches(
             "(?<!/)/(?![/*])|\\*\\*|[\"']|\\b(?:NaN|undefined|None|null|nil|Infinity|float|parseFloat)\\b|"
             "\\b[Mm]ath\\.(?!floor|ceil|round|trunc|abs|min|max)|\\brandom\\.random\\b",
             rest)))
        return true;
    g_auto(GStrv) words = g_regex_split_simple("\\W+", rest, 0, 0);
    for (char **word = words; *word != NULL; word++)
        if (g_hash_table_contains(search->locals, *word) || yields(search, *word, UML_TYPE_REAL) ||
            (is_wrong_kind(search, UML_TYPE_INTEGER) && yields(search, *word, UML_TYPE_INTEGER)))
            return true;
    return false;
}

static bool may_stray(const struct search *search, const char *value)
{
    /* These do not go into the value: most calls' arguments, an index, and what a bracket compares. */
    g_autoptr(GRegex) aside = g_regex_new(
        "\\b(?:abs|min|max|sum|round(?=\\([^()]*,))\\((*SKIP)(*FAIL)|(?<=\\w)(?:" BRACKETS "|\\[[^]]*])|"
        "\\((?=[^()]*" COMPARISON ")(?:(?!" LOGICAL ")[^()])*\\)",
        0, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(aside, value, -1, 0, " ", 0, NULL);
    g_auto(GStrv) operands = g_regex_split_simple(LOGICAL, rest, 0, 0);
    for (char **operand = operands; *operand != NULL; operand++)
        if (operand_may_stray(search, *operand))
            return true;
    return false;
}

static void check(struct search *search, const char *name, const struct uml_type *type, const char *value)
{
    if (search->is_refused || !is_sought(search, type))
        return;
    /* C++ would wrap the value round. */
    bool wraps = search->is_loose && matches("int(8|16)|uint|unsigned|short|size_t", type->name) &&
                 !matches("^\\s*\\d\\d?\\s*$", value);
    search->is_refused = wraps || may_stray(search, value);
    if (search->is_refused)
        build_refusal(
            search->builder,
            "'%s' may be given a value outside its type '%s'; convert the value, or declare another type",
            name, type->name);
}

static void check_assignment(struct search *search, const char *target, const char *value)
{
    const char *name = target + (*target == '.');
    const struct uml_variable *own = uml_class_attribute(search->class, name);
    const struct operand *result = search->builder->frame->result;
    if (strcmp(name, "return") == 0) {
        if (result != NULL)
            check(search, "the result", result->type, value);
        return;
    }
    if (own != NULL)
        check(search, name, own->type, value);
    else if (may_stray(search, value))
        g_hash_table_add(search->locals, g_strdup(name));
    UML_EACH (const struct uml_class, class, search->builder->translation->model->classes) {
        const struct uml_variable *member =
            *target == '.' && own == NULL ? uml_class_attribute(class, name) : NULL;
        if (member != NULL)
            check(search, name, member->type, value);
    }
}

static void check_arguments(struct search *search, const GPtrArray *parameters, const char *bracketed)
{
    g_autofree char *list = g_strndup(bracketed + 1, strlen(bracketed) - 2);
    g_auto(GStrv) arguments = g_regex_split_simple("\\([^()]*\\)(*SKIP)(*FAIL)|,", list, 0, 0);
    for (unsigned i = 0; i < parameters->len && arguments[i] != NULL; i++) {
        const struct uml_variable *parameter = parameters->pdata[i];
        check(search, parameter->name, parameter->type, arguments[i]);
    }
}

static void check_call(struct search *search, const char *name, const char *bracketed)
{
    const struct uml_model *model = search->builder->translation->model;
    UML_EACH (const struct uml_class, class, model->classes)
        UML_EACH (const struct uml_operation, operation, class->operations)
            if (operation->body != NULL && g_strcmp0(operation->name, name) == 0)
                check_arguments(search, operation->parameters, bracketed);
    UML_EACH (const struct uml_message, signal, model->signals)
        if (g_strcmp0(signal->name, name) == 0)
            check_arguments(search, signal->parameters, bracketed);
}

/* Calls `visit` with the two groups of each match. */
static void each_match(struct search *search, const char *pattern,
                       void (*visit)(struct search *, const char *, const char *))
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, search->builder->frame->code->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *first = g_match_info_fetch(match, 1), *second = g_match_info_fetch(match, 2);
        visit(search, first, second);
    }
}

/* Each finds a target and its value. */
static const char *const assignments[] = {
    NO_CODE
    "(\\.?\\b\\w++)(?:\\[[^]]*])*\\h*+(?::=|=(?!=)|<-\\h|(?=(?:[-+*/%|&^]|\\*\\*|<<)=|\\+\\+|--))" VALUE,
    NO_CODE "(\\.?\\b\\w++)(?=(?:\\h*,\\h*[\\w.]++)++\\h*=(?!=)" VALUE ")",
    NO_CODE "(?=(?:\\+\\+|--)(?:\\w+(?=\\.))?(\\.?\\w++))(..)",
    NO_CODE "\\b(?:for|[Ss]et)\\h+(\\w++)\\h+(?:in|to)\\b" VALUE,
    NO_CODE "\\b(return)\\b" VALUE,
};

static const enum uml_type_kind kinds[] = {UML_TYPE_INTEGER, UML_TYPE_BOOLEAN};

void stray_refuse(struct builder *builder)
{
    const struct frame *frame = builder->frame;
    if (builder->translation->model->runtime != UML_RUNTIME_PLAIN || !frame->is_sketch || frame->is_guard ||
        converts(frame->code))
        return;
    const struct uml_class *class = scope_class(frame->self);
    struct search search = {.builder = builder,
                            .class = class != NULL ? class : builder->behaviour->class,
                            .is_loose = is_loose(frame->code)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        search.kind = kinds[i];
        search.locals = locals;
        UML_EACH (const struct operand, parameter, frame->locals)
            if (parameter->name != NULL && parameter->type != NULL &&
                is_wrong_kind(&search, parameter->type->kind))
                g_hash_table_add(locals, g_strdup(parameter->name));
        /* In a loop, a local may be read before the line that sets it. */
        unsigned known;
        do {
            known = g_hash_table_size(locals);
            for (size_t k = 0; k < G_N_ELEMENTS(assignments); k++)
                each_match(&search, assignments[k], check_assignment);
        } while (g_hash_table_size(locals) > known);
        each_match(&search, NO_CODE "\\b(\\w++)\\h*+(?=" BRACKETS ")", check_call);
    }
}

void stray_refuse_initial(struct builder *builder, const struct uml_class *class,
                          const struct action_code *code)
{
    if (class == NULL || builder->translation->model->runtime != UML_RUNTIME_PLAIN ||
        !sketch_is(builder, code) || converts(code) || matches("^\\s*-?\\d+(\\.0*)\\s*$", code->text))
        return;
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    struct search search = {.builder = builder, .class = class, .is_loose = is_loose(code), .locals = locals};
    UML_EACH (const struct uml_variable, attribute, class->attributes)
        for (size_t i = 0; i < G_N_ELEMENTS(kinds) && attribute->initial == code; i++) {
            search.kind = kinds[i];
            check(&search, attribute->name, attribute->type, code->text);
        }
}
