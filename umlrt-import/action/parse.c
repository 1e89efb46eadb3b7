#include "umlrt-import/action/grammar.h"
#include "umlrt-import/action/survey.h"

struct action_parser {
    struct uml_pool *pool;
    GHashTable *macros;
    struct headers headers;
    struct survey survey;
};

struct action_parser *action_parser_new(void)
{
    struct action_parser *parser = g_new(struct action_parser, 1);
    parser->pool = uml_pool_new();
    parser->macros = uml_pool_table(parser->pool, g_str_hash, g_str_equal);
    parser->survey = (struct survey){parser->pool, uml_pool_table(parser->pool, g_str_hash, g_str_equal)};
    parser->headers =
        (struct headers){.pool = parser->pool, .read = uml_pool_table(parser->pool, g_str_hash, g_str_equal)};
    return parser;
}

void action_parser_search(struct action_parser *parser, const GPtrArray *folders)
{
    parser->headers.folders = folders;
}

void action_parser_list_headers(struct action_parser *parser, GPtrArray *paths)
{
    parser->headers.paths = paths;
}

bool action_lacks_header(const struct action_parser *parser)
{
    return parser->headers.has_lost;
}

void action_parser_free(struct action_parser *parser)
{
    if (parser == NULL)
        return;
    uml_pool_free(parser->pool);
    g_free(parser);
}

const struct action_traits *action_traits_of(const struct action_parser *parser, const char *name)
{
    return survey_find(&parser->survey, name);
}

GPtrArray *action_undecided_macro(const struct action_parser *parser, const char *name)
{
    return action_macro_words(parser->macros, name);
}

static struct reading begin(struct action_parser *parser, const struct action_code *code)
{
    g_autoptr(GArray) written = action_scan(code, parser->pool);
    GArray *words = action_preprocess(written, parser->macros, &parser->headers, parser->pool);
    size_t count = words->len;
    struct survey *own = UML_NEW(parser->pool, struct survey);
    *own = (struct survey){parser->pool, uml_pool_table(parser->pool, g_str_hash, g_str_equal)};
    return (struct reading){.pool = parser->pool,
                            .words = (struct word *)g_array_free(words, FALSE),
                            .count = count,
                            .outer_types = &parser->survey,
                            .own_types = own,
                            .omitted = g_array_new(FALSE, FALSE, sizeof(struct span))};
}

static void release(struct reading *reading)
{
    g_free((void *)reading->words);
    g_array_unref(reading->omitted);
}

static void report(const struct reading *reading, const struct action_code *code,
                   struct diagnostics *diagnostics)
{
    const char *owner = code->owner != NULL ? code->owner : "action code";
    if (reading->fault != NULL) {
        struct diagnostic *error = diagnostics_error(diagnostics, reading->fault_span,
                                                     "cannot read %s as C++: %s", owner, reading->fault);
        diagnostic_hint(error, "mend the code, or say what it does with a `replace` line in a `model` block");
        return;
    }
    for (guint i = 0; i < reading->omitted->len; i++)
        diagnostics_warning(diagnostics, g_array_index(reading->omitted, struct span, i),
                            "this logging in %s is not valid C++, and is left out", owner);
}

/* Whether all of the code was read, as `tree`. */
static bool finish(struct reading *reading, const struct action_statement *tree,
                   const struct action_code *code, struct diagnostics *diagnostics)
{
    if (reading_peek(reading, 0)->kind != WORD_END)
        reading_lacks(reading, "the end of the code");
    if (reading->fault == NULL && action_is_too_deep(tree))
        reading_fail(reading, "the code is nested too deeply");
    if (diagnostics != NULL)
        report(reading, code, diagnostics);
    release(reading);
    return reading->fault == NULL;
}

struct action_statement *action_parse_body(struct action_parser *parser, const struct action_code *code,
                                           struct diagnostics *diagnostics)
{
    struct reading reading = begin(parser, code);
    struct action_statement *block = grammar_statements(&reading);
    return finish(&reading, block, code, diagnostics) ? block : NULL;
}

struct action_expression *action_parse_expression(struct action_parser *parser,
                                                  const struct action_code *code,
                                                  struct diagnostics *diagnostics)
{
    struct reading reading = begin(parser, code);
    struct action_statement *holder = grammar_statement_node(&reading, ACTION_EXPRESSION, 0);
    holder->expression = grammar_expression(&reading);
    reading_accept(&reading, ";");
    return finish(&reading, holder, code, diagnostics) ? holder->expression : NULL;
}

GPtrArray *action_mentions(struct action_parser *parser, const struct action_code *code)
{
    struct reading reading = begin(parser, code);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < reading.count; i++)
        if (reading.words[i].kind == WORD_NAME)
            g_ptr_array_add(names, (char *)reading.words[i].text);
    release(&reading);
    return names;
}

bool action_is_else(const struct action_code *code)
{
    struct uml_pool *pool = uml_pool_new();
    g_autoptr(GArray) words = action_scan(code, pool);
    unsigned count = 0;
    bool is_else = false;
    for (const struct word *word = &g_array_index(words, struct word, 0); word->kind != WORD_END; word++)
        if (!word_is_among(word, "[ ] ;")) {
            count++;
            is_else = word->kind == WORD_NAME && g_ascii_strcasecmp(word->text, "else") == 0;
        }
    uml_pool_free(pool);
    return is_else && count == 1;
}

/* Reads what opens or closes a namespace. An unnamed one and `extern "C"` count as the one around them. */
static bool pass_namespace(struct reading *reading, GPtrArray *namespaces)
{
    char *outer = namespaces->pdata[namespaces->len - 1];
    bool is_namespace = reading_sees(reading, "namespace");
    if (reading_accept(reading, "}")) {
        g_ptr_array_set_size(namespaces, MAX((int)namespaces->len - 1, 1));
    } else if (is_namespace && word_is(reading_peek(reading, 2), "{")) {
        g_ptr_array_add(namespaces, (char *)reading_peek(reading, 1)->text);
        reading->at += 3;
    } else if (is_namespace && word_is(reading_peek(reading, 1), "{")) {
        g_ptr_array_add(namespaces, outer);
        reading->at += 2;
    } else if (reading_sees(reading, "extern") && reading_peek(reading, 1)->kind == WORD_STRING &&
               word_is(reading_peek(reading, 2), "{")) {
        g_ptr_array_add(namespaces, outer);
        reading->at += 3;
    } else {
        return false;
    }
    return true;
}

/* Passes over a class, a template, or whatever else cannot be read. */
static void skip_definition(struct reading *reading)
{
    for (bool is_over = false; !is_over;) {
        const struct word *word = reading_peek(reading, 0);
        if (word->kind == WORD_END || word->kind >= WORD_IF || word_is(word, "}"))
            return;
        is_over = word->kind == WORD_FAULT || word_is_among(word, "; {");
        reading_skip(reading);
    }
}

static void rewind_to(struct reading *reading, size_t start)
{
    reading->fault = NULL;
    reading->at = start;
}

static bool read_function(struct reading *reading, const char *scope)
{
    size_t start = reading->at;
    const char *name = survey_function_name(reading_peek(reading, 0));
    if (name == NULL)
        return false;
    struct survey *types = reading->own_types;
    g_autoptr(GHashTable) local = g_hash_table_new(g_str_hash, g_str_equal);
    struct survey local_types = {reading->pool, local};
    reading->own_types = &local_types;
    const struct action_function *function = grammar_function(reading);
    reading->own_types = types;
    survey_function(types, name, reading->undecided > 0 ? NULL : function, scope);
    if (function == NULL)
        rewind_to(reading, start);
    return function != NULL;
}

/* `int f();` reads like a variable that is constructed. */
static bool declares_function(const struct reading *reading, size_t start)
{
    for (size_t i = start; i < reading->at && !word_is_among(&reading->words[i], "= {"); i++)
        if (word_is(&reading->words[i], "("))
            return reading->words[i + 1].kind == WORD_NAME || word_is(&reading->words[i + 1], ")");
    return false;
}

static void qualify_all(struct reading *reading, GPtrArray *variables, const char *scope)
{
    for (unsigned i = 0; i < variables->len; i++) {
        struct action_variable *variable = variables->pdata[i];
        if (strchr(variable->name, ':') == NULL)
            g_ptr_array_insert(variables, (int)++i, grammar_qualify(reading, variable, scope));
    }
}

struct action_statement *action_parse_declarations(struct action_parser *parser,
                                                   const struct action_code *code)
{
    struct reading reading = begin(parser, code);
    struct action_statement *block = grammar_statement_node(&reading, ACTION_BLOCK, 0);
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    g_ptr_array_add(namespaces, NULL);
    reading.own_types = &parser->survey;
    for (const struct word *word; (word = reading_peek(&reading, 0))->kind != WORD_END;) {
        size_t start = reading.at;
        const char *scope = namespaces->pdata[namespaces->len - 1];
        if (word->kind >= WORD_IF) {
            reading.undecided += word->kind == WORD_IF;
            reading.undecided -= word->kind == WORD_ENDIF && reading.undecided > 0;
            reading_next(&reading);
            continue;
        }
        if (pass_namespace(&reading, namespaces) || read_function(&reading, scope))
            continue;
        struct action_statement *declaration = grammar_declaration(&reading);
        if (declaration == NULL || reading.fault != NULL) {
            rewind_to(&reading, start);
            skip_definition(&reading);
        } else if (reading.undecided == 0 && !declares_function(&reading, start) &&
                   !action_is_too_deep(declaration)) {
            if (scope != NULL)
                qualify_all(&reading, declaration->variables, scope);
            g_ptr_array_add(block->statements, declaration);
        }
    }
    survey_declarations(&parser->survey, reading.words, code->is_in_class);
    release(&reading);
    return block;
}
