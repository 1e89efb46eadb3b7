/* Definitions, blocks and claims. After an error, parsing goes on at the next claim or block. */
#include "cctl2cspt/digitisation.h"
#include "cctl2cspt/syntax/parser.h"

#define ROLES "assume guarantee require query"
#define TOP_KEYWORDS "const prop component subsystem system model"

enum { MAXIMUM_ERRORS = 20 };

static bool parse_parameters(struct cctl_parser *parser)
{
    do {
        if (cctl_name(parser, "the name of a parameter") == NULL)
            return false;
    } while (cctl_accept(parser, ","));
    return cctl_expect(parser, ")", "after the parameters");
}

static bool parse_from_to(struct cctl_parser *parser, const struct cctl_node **from,
                          const struct cctl_node **to)
{
    return cctl_expect(parser, "from", "after 'delay'") && (*from = cctl_formula(parser)) != NULL &&
           cctl_expect(parser, "to", "after 'from ...'") && (*to = cctl_formula(parser)) != NULL;
}

static bool parse_prop(struct cctl_parser *parser, struct definition *definition)
{
    if (!token_is(parser->at, "from") || token_is_one_of(parser->at + 1, ". & | ->")) {
        definition->kind = DEFINITION_ABBREVIATION;
        return (definition->body = cctl_formula(parser)) != NULL;
    }
    definition->kind = DEFINITION_FLUENT;
    if (!parse_from_to(parser, &definition->body, &definition->until))
        return false;
    if (!cctl_accept(parser, "initially"))
        return true;
    definition->initially = token_is(parser->at, "true");
    if (cctl_accept(parser, "true false"))
        return true;
    cctl_expected(parser, "'true' or 'false'", "true false");
    return false;
}

static bool parse_definition(struct cctl_parser *parser, GPtrArray *definitions)
{
    const struct token *first = parser->at;
    bool constant = token_is(parser->at++, "const");
    struct definition definition = {.kind = DEFINITION_CONSTANT, .name = cctl_name(parser, "a name")};
    if (definition.name == NULL)
        return false;
    if (!constant && token_is(parser->at, "(")) {
        definition.parameters = parser->at++;
        if (!parse_parameters(parser))
            return false;
    }
    if (!cctl_expect(parser, "=", "after the name") ||
        !(constant ? cctl_expression(parser, REACH_COMPARISON, "a value", &definition.value)
                   : parse_prop(parser, &definition)))
        return false;
    struct written_definition written = {definition.name->text,
                                         phrase_span((struct phrase){first, parser->at}), parser->block};
    g_array_append_val(parser->file->written_definitions, written);
    g_ptr_array_add(definitions, cctl_keep(parser, &definition, sizeof definition));
    return true;
}

static bool parse_claim_body(struct cctl_parser *parser, struct written_claim *claim)
{
    if (claim->role == CLAIM_QUERY) {
        claim->kind = token_is(parser->at, "min") ? CLAIM_MIN_DELAY : CLAIM_MAX_DELAY;
        if (cctl_accept(parser, "min max"))
            return cctl_expect(parser, "delay", "in a query") &&
                   parse_from_to(parser, &claim->from, &claim->to);
        cctl_expected(parser, "'min delay from ... to ...' or 'max delay from ... to ...'", "min max");
        return false;
    }
    const struct token *first = parser->at;
    if (token_is_one_of(first, "deadlock timelock")) {
        const struct token *last = first + 1 + token_is(first + 1, "-");
        if (token_is(last, "free")) {
            claim->kind = token_is(first, "deadlock") ? CLAIM_DEADLOCK_FREE : CLAIM_TIMELOCK_FREE;
            parser->at = last + 1;
            if (claim->role == CLAIM_REQUIRE)
                return true;
            diagnostic_hint(diagnostics_error(parser->diagnostics,
                                              phrase_span((struct phrase){first, last + 1}),
                                              "freedom from %s is a fact about the whole", first->text),
                            "write it as a 'require' in a 'system' or 'subsystem' block");
            return false;
        }
    }
    return (claim->formula = cctl_formula_or_pattern(parser)) != NULL;
}

static const char *roles_of(enum claim_owner owner)
{
    return owner == OWNER_COMPONENT ? "assume guarantee"
           : owner == OWNER_SYSTEM  ? "assume require query"
                                    : "require query";
}

static bool refuse_role(struct cctl_parser *parser, enum claim_owner owner)
{
    static const char *const hints[] = {
        [OWNER_SYSTEM] = "a 'system' block takes 'assume', 'require' and 'query'",
        [OWNER_COMPONENT] = "a 'component' block takes 'assume' and 'guarantee'",
        [OWNER_SUBSYSTEM] = "a 'subsystem' block takes 'require' and 'query'",
    };
    diagnostic_hint(diagnostics_error(parser->diagnostics, parser->at->span,
                                      "'%s' does not belong in this block", parser->at->text),
                    "%s", hints[owner]);
    return false;
}

static bool parse_claim(struct cctl_parser *parser, struct block *block)
{
    struct written_claim claim = {.whole.first = parser->at};
    if (!token_is_one_of(parser->at, roles_of(block->owner)))
        return refuse_role(parser, block->owner);
    while (!token_is(parser->at, claim_role_name(claim.role)))
        claim.role++;
    parser->at++;
    if ((claim.name = cctl_name(parser, "a name for the requirement")) == NULL)
        return false;
    if (parser->at->kind == TOKEN_STRING)
        claim.description = parser->at++;
    if (!cctl_accept(parser, ":")) {
        struct diagnostic *error = cctl_expected(parser, "':' after the name", NULL);
        if (error->hint == NULL)
            diagnostic_hint(error, "write %s Name \"optional description\": ...",
                            claim_role_name(claim.role));
        return false;
    }
    claim.body.first = parser->at;
    if (!parse_claim_body(parser, &claim))
        return false;
    claim.whole.end = claim.body.end = parser->at;
    g_ptr_array_add(block->claims, cctl_keep(parser, &claim, sizeof claim));
    return true;
}

static bool parse_block_item(struct cctl_parser *parser, struct block *block)
{
    if (cctl_accept(parser, ";"))
        return true;
    if (token_is_one_of(parser->at, "const prop"))
        return parse_definition(parser, block->definitions);
    if (token_is_one_of(parser->at, ROLES))
        return parse_claim(parser, block);
    if (parser->at->starts_line || token_is(parser->at - 1, "{"))
        cctl_expected(parser, "a requirement or '}'", ROLES " const prop");
    else
        cctl_expected(parser, "an operator or the next requirement",
                      "and or precedes lasts recurs before after between");
    return false;
}

static bool has_too_many_errors(const struct cctl_parser *parser)
{
    return diagnostics_error_count(parser->diagnostics) >= MAXIMUM_ERRORS;
}

static void free_block(void *pointer)
{
    struct block *block = pointer;
    g_ptr_array_unref(block->definitions);
    g_ptr_array_unref(block->claims);
    g_free(block);
}

static const char *instance_path(struct cctl_parser *parser, struct phrase header)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (const struct token *token = header.first; token < header.end; token++) {
        g_autofree char *text = token_unquoted(token);
        g_string_append(path, text);
    }
    return g_string_chunk_insert_const(parser->file->texts, path->str);
}

static bool parse_block(struct cctl_parser *parser, enum claim_owner owner)
{
    struct block *block = g_new(struct block, 1);
    *block = (struct block){owner, {0}, g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(parser->file->blocks, block);
    if (owner != OWNER_SYSTEM) {
        if (parser->at->kind != TOKEN_NAME && parser->at->kind != TOKEN_STRING) {
            cctl_expected(parser, "a name", NULL);
            return false;
        }
        if (!cctl_expression(parser, REACH_EVENT, "a name", &block->header))
            return false;
        if (token_is(parser->at, "("))
            parser->at = block->header.end = token_skip(parser->at);
    }
    const struct token *closing = parser->at + parser->at->length;
    if (!cctl_expect(parser, "{", "to begin the block"))
        return false;
    parser->block = phrase_span((struct phrase){parser->at - 1, closing + 1});
    parser->instance = owner == OWNER_COMPONENT ? instance_path(parser, block->header) : NULL;
    while (parser->at < closing && !has_too_many_errors(parser)) {
        const struct token *first = parser->at;
        if (parse_block_item(parser, block))
            continue;
        parser->at = token_skip(first);
        while (parser->at < closing && !cctl_sees_declaration(parser->at))
            parser->at = token_skip(parser->at);
    }
    parser->block = NO_SPAN;
    parser->instance = NULL;
    parser->at = closing + 1;
    return true;
}

static bool parse_model_block(struct cctl_parser *parser)
{
    const struct token *closing = parser->at + parser->at->length;
    if (!cctl_expect(parser, "{", "to begin the block"))
        return false;
    parser->file->has_model_block = true;
    while (parser->at < closing) {
        struct phrase line = {parser->at, token_skip(parser->at)};
        while (line.end < closing && !line.end->starts_line)
            line.end = token_skip(line.end);
        struct span span = phrase_span(line);
        g_array_append_val(parser->file->model_lines, span);
        parser->at = line.end;
    }
    parser->at++;
    return true;
}

/* What is divided may be any sum of the durations so far, so a tick must divide that part of each. */
static void add_quotient(GArray *durations, const struct token *divisor)
{
    guint64 parts = 0, period = 0;
    for (guint i = 0; i < durations->len; i++)
        period = period_of_both(period, g_array_index(durations, struct written_duration, i).nanoseconds);
    if (period != 0 && divisor->kind == TOKEN_NUMBER &&
        g_ascii_string_to_unsigned(divisor->text, 10, 1, G_MAXUINT64, &parts, NULL))
        g_array_append_val(durations, ((struct written_duration){
                                          divisor->span, (int64_t)(period / period_of_both(period, parts))}));
}

static void collect_durations(struct cctl_parser *parser, const struct token *first)
{
    for (const struct token *token = first; token < parser->at; token++) {
        if (token_is(token, "/"))
            add_quotient(parser->file->durations, token + 1);
        if (token->kind != TOKEN_DURATION)
            continue;
        struct written_duration duration = {token->span, token->nanoseconds};
        if (token->nanoseconds >= 0)
            g_array_append_val(parser->file->durations, duration);
        else if (!has_too_many_errors(parser))
            diagnostics_error(parser->diagnostics, token->span,
                              "a duration must be a whole number of nanoseconds, and under 292 years");
    }
}

static bool parse_top_item(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    bool parsed = false;
    if (cctl_accept(parser, "model"))
        return parse_model_block(parser);
    if (cctl_accept(parser, ";"))
        return true;
    if (token_is_one_of(first, "const prop"))
        parsed = parse_definition(parser, parser->file->definitions);
    else if (cctl_accept(parser, "component subsystem"))
        parsed = parse_block(parser, token_is(first, "component") ? OWNER_COMPONENT : OWNER_SUBSYSTEM);
    else if (cctl_accept(parser, "system"))
        parsed = parse_block(parser, OWNER_SYSTEM);
    else if (token_is_one_of(first, ROLES))
        diagnostic_hint(
            diagnostics_error(parser->diagnostics, first->span, "this requirement is in no block"),
            "put it inside 'component NAME { ... }' or 'system { ... }'");
    else
        cctl_expected(parser, "'const', 'prop', 'component', 'subsystem', 'system' or 'model'", TOP_KEYWORDS);
    collect_durations(parser, first);
    return parsed;
}

static void parse_file(struct cctl_parser *parser)
{
    while (parser->at->kind != TOKEN_END && !has_too_many_errors(parser)) {
        const struct token *first = parser->at;
        if (parse_top_item(parser))
            continue;
        parser->at = token_skip(first);
        while (parser->at->kind != TOKEN_END &&
               !(parser->at->starts_line && token_is_one_of(parser->at, TOP_KEYWORDS)))
            parser->at = token_skip(parser->at);
    }
}

static void parse_lone_formula(struct cctl_parser *parser)
{
    const struct token *first = parser->at;
    parser->file->formula = cctl_formula_or_pattern(parser);
    if (parser->file->formula != NULL && parser->at->kind != TOKEN_END)
        cctl_expected(parser, "an operator or the end of the formula", NULL);
    collect_durations(parser, first);
}

static void note_prop_names(const GPtrArray *definitions, GHashTable *names)
{
    for (guint i = 0; i < definitions->len; i++) {
        const struct definition *definition = definitions->pdata[i];
        if (definition->kind != DEFINITION_CONSTANT)
            g_hash_table_add(names, (void *)definition->name->text);
    }
}

/* A prop may be used before it is defined, so its uses can be told from atoms only at the end. */
static void drop_props_from_atoms(struct requirements *file)
{
    g_autoptr(GHashTable) props = g_hash_table_new(g_str_hash, g_str_equal);
    note_prop_names(file->definitions, props);
    for (guint i = 0; i < file->blocks->len; i++)
        note_prop_names(((const struct block *)file->blocks->pdata[i])->definitions, props);
    struct written_atom *atoms = (struct written_atom *)file->atoms->data;
    guint kept = 0;
    for (guint i = 0; i < file->atoms->len; i++) {
        g_autofree char *head = g_strndup(atoms[i].text, strcspn(atoms[i].text, "("));
        if (!g_hash_table_contains(props, head))
            atoms[kept++] = atoms[i];
    }
    g_array_set_size(file->atoms, kept);
}

struct requirements *requirements_new(void)
{
    struct requirements *file = g_new(struct requirements, 1);
    *file = (struct requirements){
        .texts = g_string_chunk_new(1024),
        .memory = g_ptr_array_new_with_free_func(g_free),
        .definitions = g_ptr_array_new(),
        .blocks = g_ptr_array_new_with_free_func(free_block),
        .durations = g_array_new(false, false, sizeof(struct written_duration)),
        .atoms = g_array_new(false, false, sizeof(struct written_atom)),
        .written_definitions = g_array_new(false, false, sizeof(struct written_definition)),
        .model_lines = g_array_new(false, false, sizeof(struct span)),
    };
    return file;
}

static struct requirements *parse(struct source *owned, struct span text,
                                  void (*start)(struct cctl_parser *parser), struct diagnostics *diagnostics)
{
    struct requirements *file = requirements_new();
    file->source = owned;
    struct cctl_parser parser = {.file = file, .diagnostics = diagnostics_new()};
    file->tokens = tokens_read(text, file->texts, parser.diagnostics);
    if (file->tokens != NULL) {
        parser.at = (const struct token *)file->tokens->data;
        start(&parser);
        drop_props_from_atoms(file);
    }
    if (diagnostics_error_count(parser.diagnostics) > 0)
        g_clear_pointer(&file, requirements_free);
    diagnostics_move(diagnostics, parser.diagnostics);
    diagnostics_free(parser.diagnostics);
    return file;
}

struct requirements *requirements_parse(struct source *source, struct diagnostics *diagnostics)
{
    return parse(source, source_whole(source), parse_file, diagnostics);
}

void requirements_allow_bare_atoms(struct requirements *requirements)
{
    requirements->allows_bare_atoms = true;
}

bool requirements_say_something(const struct requirements *requirements)
{
    for (guint i = 0; i < requirements->blocks->len; i++)
        if (((const struct block *)requirements->blocks->pdata[i])->claims->len > 0)
            return true;
    return requirements->has_model_block;
}

struct requirements *requirements_parse_formula(struct span text, struct diagnostics *diagnostics)
{
    return parse(NULL, text, parse_lone_formula, diagnostics);
}

void requirements_free(struct requirements *requirements)
{
    if (requirements == NULL)
        return;
    source_free(requirements->source);
    g_string_chunk_free(requirements->texts);
    g_clear_pointer(&requirements->tokens, g_array_unref);
    g_ptr_array_unref(requirements->memory);
    g_ptr_array_unref(requirements->definitions);
    g_ptr_array_unref(requirements->blocks);
    g_array_unref(requirements->durations);
    g_array_unref(requirements->atoms);
    g_array_unref(requirements->model_lines);
    g_array_unref(requirements->written_definitions);
    g_free(requirements);
}

const struct source *requirements_source(const struct requirements *requirements)
{
    return requirements->source;
}

const GArray *requirements_durations(const struct requirements *requirements)
{
    return requirements->durations;
}

const GArray *requirements_atoms(const struct requirements *requirements)
{
    return requirements->atoms;
}

const GArray *requirements_definitions(const struct requirements *requirements)
{
    return requirements->written_definitions;
}

const GArray *requirements_model_lines(const struct requirements *requirements)
{
    return requirements->model_lines;
}

void requirements_add_atom(struct requirements *requirements, struct written_atom atom)
{
    g_array_append_val(requirements->atoms, atom);
}

void requirements_add_duration(struct requirements *requirements, struct written_duration duration)
{
    g_array_append_val(requirements->durations, duration);
}

const char *claim_role_name(enum claim_role role)
{
    static const char *const names[] = {"assume", "guarantee", "require", "query"};
    return names[role];
}
