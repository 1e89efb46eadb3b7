/* Tokens, messages and the expressions of the model. */
#include "cctl2cspt/syntax/parser.h"

void *cctl_keep(struct cctl_parser *parser, const void *value, size_t bytes)
{
    void *copy = g_memdup2(value, bytes);
    g_ptr_array_add(parser->file->memory, copy);
    return copy;
}

const struct cctl_node *cctl_node(struct cctl_parser *parser, const struct token *first,
                                  struct cctl_node node)
{
    node.span = phrase_span((struct phrase){first, parser->at});
    return cctl_keep(parser, &node, sizeof node);
}

const struct cctl_node *cctl_join(struct cctl_parser *parser, enum formula_kind operation,
                                  void *const *operands, size_t count)
{
    if (count == 1)
        return operands[0];
    size_t half = (count + 1) / 2;
    struct cctl_node node = {.kind = NODE_OPERATOR, .operation = operation};
    node.left = cctl_join(parser, operation, operands, half);
    node.right = cctl_join(parser, operation, operands + half, count - half);
    node.span = (struct span){node.left->span.source, node.left->span.start, node.right->span.end};
    return cctl_keep(parser, &node, sizeof node);
}

bool cctl_accept(struct cctl_parser *parser, const char *texts)
{
    bool found = token_is_one_of(parser->at, texts);
    parser->at += found;
    return found;
}

static const char *common_slip(const struct cctl_parser *parser)
{
    const struct token *token = parser->at;
    bool first = token == (const struct token *)parser->file->tokens->data;
    if (!first && token->kind == TOKEN_NAME && token[-1].kind == TOKEN_NUMBER && !token->starts_line)
        return "the units of time are ns, us, ms, s, min and h";
    if (token_is_one_of(token, "\u201c \u201d \u201e"))
        return "use straight quotes: \"";
    if (token_is(token, "="))
        return token_is(token + 1, ">") ? "implication is written ->" : "a comparison is written ==";
    if (token_is_one_of(token, "U W R C S"))
        return "this operator needs A or E, and square brackets: A[f U g]";
    if (!first && token_is_one_of(token - 1, "G F X"))
        return "a temporal operator needs A (on all runs) or E (on some run) before it: AG f, EF f";
    if (token_is_one_of(token, "/ #"))
        return "a comment begins with --";
    return NULL;
}

struct diagnostic *cctl_expected(struct cctl_parser *parser, const char *expected, const char *keywords)
{
    const struct token *token = parser->at;
    struct diagnostic *error =
        token->kind == TOKEN_END
            ? diagnostics_error(parser->diagnostics, token->span, "expected %s, but the text ends", expected)
            : diagnostics_error(parser->diagnostics, token->span, "expected %s, but found '%s'", expected,
                                token->text);
    g_auto(GStrv) names = g_strsplit(keywords == NULL || token->kind != TOKEN_NAME ? "" : keywords, " ", -1);
    const char *near = diagnostics_near_name(token->text, (const char *const *)names, g_strv_length(names));
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    else if (common_slip(parser) != NULL)
        diagnostic_hint(error, "%s", common_slip(parser));
    return error;
}

bool cctl_expect(struct cctl_parser *parser, const char *text, const char *place)
{
    if (cctl_accept(parser, text))
        return true;
    g_autofree char *expected = g_strdup_printf("'%s' %s", text, place);
    cctl_expected(parser, expected, text);
    return false;
}

const struct token *cctl_name(struct cctl_parser *parser, const char *what)
{
    if (parser->at->kind == TOKEN_NAME)
        return parser->at++;
    cctl_expected(parser, what, NULL);
    return NULL;
}

bool cctl_sees_declaration(const struct token *token)
{
    if (!token_is_one_of(token, "assume guarantee require query const prop") || token[1].kind != TOKEN_NAME)
        return false;
    const struct token *after = token_is(token + 2, "(") ? token_skip(token + 2) : token + 2;
    return after->kind == TOKEN_STRING || token_is_one_of(after, ": =");
}

/* The end of the name, number, string or bracket at `token`, or NULL if there is none. */
static const struct token *skip_primary(const struct token *token)
{
    token += token_is_one_of(token, "- @");
    if (token_is_one_of(token, "( { inf"))
        return token_skip(token);
    bool word = token->kind != TOKEN_END && token->kind != TOKEN_SYMBOL;
    return word && !cctl_sees_declaration(token) ? token + 1 : NULL;
}

static bool joins_operands(const struct token *token, enum expression_reach reach)
{
    if (token_is(token, "!"))
        return !token->spaced || token[1].spaced;
    return token_is_one_of(token, ":: ? @") || (reach >= REACH_EVENT && token_is(token, ".")) ||
           (reach >= REACH_ARITHMETIC && token_is_one_of(token, "+ - * / %")) ||
           (reach >= REACH_COMPARISON && token_is_one_of(token, "== != < <= > >="));
}

bool cctl_expression(struct cctl_parser *parser, enum expression_reach reach, const char *what,
                     struct phrase *phrase)
{
    phrase->first = parser->at;
    for (;; parser->at++) {
        const struct token *end = skip_primary(parser->at);
        if (end == NULL) {
            g_autofree char *more =
                parser->at == phrase->first
                    ? g_strdup(what)
                    : g_strdup_printf("a name or a value after '%s'", parser->at[-1].text);
            cctl_expected(parser, more, NULL);
            return false;
        }
        while (!end->spaced && token_is_one_of(end, "( ["))
            end = token_skip(end);
        parser->at = phrase->end = end;
        if (!joins_operands(end, reach))
            return true;
    }
}

/* Whether the phrase is `{a, b}`, and not a range, a comprehension or a production. */
static bool is_listed_set(struct phrase phrase)
{
    if (!token_is(phrase.first, "{") || token_skip(phrase.first) != phrase.end || phrase.first->length == 1)
        return false;
    for (const struct token *token = phrase.first + 1; token < phrase.end; token = token_skip(token))
        if (token_is_one_of(token, "| || .. {"))
            return false;
    return true;
}

const struct cctl_node *cctl_atom(struct cctl_parser *parser, enum expression_reach reach)
{
    struct cctl_node node = {.kind = NODE_ATOM};
    if (!cctl_expression(parser, reach, reach == REACH_EVENT ? "an event" : "a formula", &node.phrase))
        return NULL;
    if (is_listed_set(node.phrase)) {
        /* Its members may be props, channels of different types, or in the modeller's names. */
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        parser->at = node.phrase.first + 1;
        do {
            const struct cctl_node *member = cctl_atom(parser, REACH_COMPARISON);
            if (member == NULL)
                return NULL;
            g_ptr_array_add(members, (void *)member);
        } while (cctl_accept(parser, ","));
        if (!cctl_expect(parser, "}", "to end the set"))
            return NULL;
        node.kind = NODE_SET;
        node.right = cctl_join(parser, FORMULA_OR, members->pdata, members->len);
    } else {
        g_autofree char *text = phrase_text(node.phrase);
        struct written_atom atom = {phrase_span(node.phrase),
                                    g_string_chunk_insert_const(parser->file->texts, text), parser->instance,
                                    false};
        g_array_append_val(parser->file->atoms, atom);
    }
    return cctl_node(parser, node.phrase.first, node);
}
