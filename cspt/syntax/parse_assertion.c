/* Assertions and their options. */
#include <string.h>

#include "cspt/syntax/parser.h"

static const struct {
    const char *words;
    enum property property;
} properties[] = {
    {"deadlock free", PROPERTY_DEADLOCK_FREE},   {"divergence free", PROPERTY_DIVERGENCE_FREE},
    {"livelock free", PROPERTY_DIVERGENCE_FREE}, {"timelock free", PROPERTY_TIMELOCK_FREE},
    {"deterministic", PROPERTY_DETERMINISTIC},   {"has trace", PROPERTY_HAS_TRACE},
};

static void set_model(struct parser *parser, struct assertion_syntax *assertion, const char *name,
                      struct span span)
{
    for (enum semantic_model model = 0; model < MODEL_COUNT; model++) {
        if (strcmp(name, semantic_model_name(model)) == 0) {
            assertion->model = model;
            return;
        }
    }
    parser_fail(parser, span, "the models are T, F, FD, V, VD, R and RD", "'%s' is not a semantic model",
                name);
}

/* `:[some words [qualifier]]`, and a colon after it unless that starts the next one. */
struct clause {
    struct span span, qualifier_span;
    const char *words, *qualifier;
};

static struct clause parse_clause(struct parser *parser)
{
    struct clause clause = {.span = parser->token.span};
    parser_require(parser, TOKEN_COLON);
    struct token opening = parser->token;
    parser_require(parser, TOKEN_OPEN_SQUARE);
    g_autoptr(GString) words = g_string_new(NULL);
    while (parser->token.kind == TOKEN_NAME) {
        g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", parser_token_text(parser));
        parser_advance(parser);
        parser_skip(parser, TOKEN_MINUS);
    }
    clause.words = forest_name(parser->forest, words->str);
    if (parser_skip(parser, TOKEN_OPEN_SQUARE)) {
        clause.qualifier_span = parser->token.span;
        clause.qualifier = parser_identifier(parser, "a semantic model");
        parser_require(parser, TOKEN_CLOSE_SQUARE);
    }
    parser_close(parser, TOKEN_CLOSE_SQUARE, opening);
    clause.span.end = MAX(clause.span.start, parser->consumed);
    if (parser->token.kind == TOKEN_COLON && parser_after(parser, parser->token).kind != TOKEN_OPEN_SQUARE)
        parser_advance(parser);
    return clause;
}

static void parse_property(struct parser *parser, struct node *node)
{
    struct assertion_syntax *assertion = node->assertion;
    struct clause clause = parse_clause(parser);
    size_t index = 0;
    while (index < G_N_ELEMENTS(properties) && strcmp(properties[index].words, clause.words) != 0)
        index++;
    if (index == G_N_ELEMENTS(properties)) {
        parser_fail(
            parser, clause.span,
            "the properties are deadlock free, divergence free, timelock free, deterministic and has trace",
            "'%s' is not a property", clause.words);
        return;
    }
    assertion->property = properties[index].property;
    if (clause.qualifier != NULL)
        set_model(parser, assertion, clause.qualifier, clause.qualifier_span);
    /* Failures and divergences decide every property, so a finer model adds nothing. */
    if (model_sees_revivals(assertion->model))
        assertion->model =
            model_sees_divergence(assertion->model) ? MODEL_FAILURES_DIVERGENCES : MODEL_FAILURES;
    if (assertion->property == PROPERTY_HAS_TRACE)
        node->left = parse_whole(parser);
    else if (assertion->model == MODEL_TRACES && assertion->property != PROPERTY_TIMELOCK_FREE)
        parser_fail(parser, clause.qualifier_span, "use F or FD",
                    "traces cannot show whether a process is %s", clause.words);
    if (assertion->property == PROPERTY_DEADLOCK_FREE && parser->timed)
        assertion->property = PROPERTY_TIMED_DEADLOCK_FREE;
}

/* Whether a list of names follows, and not the next option or declaration. */
static bool starts_list(const struct parser *parser)
{
    struct token token = parser->token;
    if (!token.starts_line)
        return token.kind != TOKEN_COLON && token.kind != TOKEN_END;
    struct token next = parser_after(parser, token);
    return token.kind == TOKEN_NAME && (next.starts_line || next.kind == TOKEN_END ||
                                        next.kind == TOKEN_COMMA || next.kind == TOKEN_COLON);
}

static void parse_option(struct parser *parser, struct node *node)
{
    struct clause clause = parse_clause(parser);
    if (strcmp(clause.words, "tau priority") == 0 || strcmp(clause.words, "tau priority over") == 0) {
        if (node->events != NULL)
            parser_fail(parser, clause.span, "give it the union of the sets",
                        "'tau priority' is given twice");
        node->events = parse_whole(parser);
        return;
    }
    static const char *const tunings[] = {"partial order reduce", "symmetry reduce", "static", NULL};
    if (!g_strv_contains(tunings, clause.words)) {
        parser_fail(parser, clause.span,
                    "the options are tau priority over, partial order reduce, symmetry reduce and static",
                    "'%s' is not an option", clause.words);
        return;
    }
    if (parser->consumed > clause.span.end && starts_list(parser))
        parse_list(parser, parse_whole);
    diagnostics_add(parser->forest->diagnostics, SEVERITY_NOTE, clause.span,
                    "'%s' only tunes FDR's search, and has no effect here", clause.words);
}

static void parse_formula(struct parser *parser, struct assertion_syntax *assertion)
{
    static const char *const hint = "write: assert P |= CCTL: \"formula\"";
    if (!parser_accept_word(parser, "CCTL"))
        parser_unexpected(parser, "'CCTL'", hint);
    parser_require(parser, TOKEN_COLON);
    struct span quoted = parser->token.span;
    assertion->property = PROPERTY_FORMULA;
    if (parser_skip(parser, TOKEN_STRING))
        assertion->formula = (struct span){quoted.source, quoted.start + 1, quoted.end - 1};
    else
        parser_unexpected(parser, "a formula in double quotes", hint);
}

/* The tokens of `span`, with one space wherever it has spaces or comments. */
static const char *one_line(struct parser *parser, struct span span)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (struct token token = lexer_next(span); token.kind != TOKEN_END; token = lexer_next(span)) {
        g_autofree char *text = span_text(token.span);
        g_string_append_printf(line, "%s%s", token.span.start > span.start ? " " : "", text);
        span.start = token.span.end;
    }
    return forest_name(parser->forest, line->str);
}

struct node *parse_assertion(struct parser *parser)
{
    struct node *node = parser_new_node(parser, NODE_ASSERTION, parser->token.span);
    struct assertion_syntax *assertion = forest_allocate(parser->forest, sizeof *assertion);
    node->assertion = assertion;
    assertion->model = MODEL_FAILURES_DIVERGENCES;
    parser_advance(parser);
    uint32_t start = parser->token.span.start;
    assertion->negated = parser_skip(parser, TOKEN_NOT);
    node->right = parse_whole(parser);
    struct span sign = parser->token.span;
    if (parser_skip(parser, TOKEN_REFINES)) {
        g_autofree char *model = span_text((struct span){sign.source, sign.start + 1, sign.end - 1});
        set_model(parser, assertion, model, sign);
        assertion->property = PROPERTY_REFINEMENT;
        node->left = node->right;
        node->right = parse_whole(parser);
    } else if (parser_skip(parser, TOKEN_SATISFIES)) {
        parse_formula(parser, assertion);
    } else if (parser->token.kind == TOKEN_COLON) {
        parse_property(parser, node);
    } else {
        parser_fail(parser, node->right->span,
                    "add a refinement such as '[T= Q', or a property such as ':[deadlock free]'",
                    "this assertion does not say what to check");
    }
    while (parser->token.kind == TOKEN_COLON)
        parse_option(parser, node);
    assertion->text = one_line(parser, (struct span){sign.source, start, MAX(start, parser->consumed)});
    return parser_finish(parser, node);
}
