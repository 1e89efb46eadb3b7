/* Declarations. Each rule appends what it declares to the pending list, which is how includes and sections
 * dissolve into the list around them. */
#include <stdlib.h>
#include <string.h>

#include "cspt/syntax/parser.h"

static void append_declarations(struct parser *parser, bool whole_file);

static void append(struct parser *parser, struct node *declaration)
{
    g_ptr_array_add(parser->pending, declaration);
}

/* A node of `kind` that holds just the name at the current token. */
static struct node *parse_named(struct parser *parser, enum node_kind kind, const char *what)
{
    struct node *node = parser_new_node(parser, kind, parser->token.span);
    node->text = parser_identifier(parser, what);
    return node;
}

static struct nodes parse_field_sets(struct parser *parser)
{
    struct node *type = parse_whole(parser);
    return type->kind == NODE_DOT ? type->items : forest_nodes(parser->forest, &type, 1);
}

static void parse_channels(struct parser *parser)
{
    guint first = parser->pending->len;
    do
        append(parser, parse_named(parser, NODE_CHANNEL, "the name of a channel"));
    while (parser_skip(parser, TOKEN_COMMA));
    if (!parser_skip(parser, TOKEN_COLON))
        return;
    /* Each channel gets a tree of its own, by reading the type again. */
    struct token type = parser->token;
    for (guint i = first; i < parser->pending->len && !parser->failed; i++) {
        struct node *channel = parser->pending->pdata[i];
        parser->token = type;
        channel->items = parse_field_sets(parser);
    }
}

static void parse_datatype(struct parser *parser, enum node_kind kind)
{
    struct node *node = parse_named(parser, kind, "the name of a type");
    parser_require(parser, TOKEN_DEFINE);
    guint mark = parser->pending->len;
    do {
        struct node *constructor = parser_new_node(parser, NODE_CONSTRUCTOR, parser->token.span);
        if (kind == NODE_SUBTYPE && parser->token.kind == TOKEN_NAME)
            constructor->text = parse_operand(parser)->text;
        else
            constructor->text = parser_identifier(parser, "the name of a constructor");
        if (parser_skip(parser, TOKEN_DOT))
            constructor->items = parse_field_sets(parser);
        append(parser, constructor);
    } while (parser_skip(parser, TOKEN_BAR));
    node->items = parser_take(parser, mark);
    append(parser, node);
}

static void parse_nametype(struct parser *parser)
{
    struct node *node = parse_named(parser, NODE_NAMETYPE, "the name of a type");
    parser_require(parser, TOKEN_DEFINE);
    node->right = parse_whole(parser);
    append(parser, node);
}

static void parse_specials(struct parser *parser)
{
    do
        append(parser, parse_named(parser, NODE_SPECIAL, "the name of a function"));
    while (parser_skip(parser, TOKEN_COMMA));
}

/* FDR looks beside the top file; beside the including file is the second choice. */
static char *find_included(const struct parser *parser, const char *name)
{
    if (g_path_is_absolute(name))
        return g_strdup(name);
    const struct source *top = parser->forest->sources->pdata[0];
    const char *neighbours[] = {top->path, parser->text.source->path};
    char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
        g_autofree char *folder = g_path_get_dirname(neighbours[i]);
        g_free(found);
        found = strcmp(folder, ".") == 0 ? g_strdup(name) : g_build_filename(folder, name, NULL);
        if (g_file_test(found, G_FILE_TEST_EXISTS))
            break;
    }
    return found;
}

static bool is_being_read(const struct parser *parser, const char *real_path)
{
    for (guint i = 0; real_path != NULL && i < parser->including->len; i++)
        if (g_strcmp0(parser->including->pdata[i], real_path) == 0)
            return true;
    return false;
}

static void read_included(struct parser *parser, const char *path, struct span mention)
{
    struct source *source = source_read(path, mention, parser->forest->diagnostics);
    if (source == NULL) {
        parser->forest->error_count++;
        return;
    }
    g_ptr_array_add(parser->forest->sources, source);
    parser->included_bytes += source->length;
    struct span text = parser->text;
    parser_start(parser, source_whole(source));
    append_declarations(parser, true);
    if (parser->token.kind != TOKEN_END)
        parser_unexpected(parser, "a declaration", NULL);
    parser_start(parser, (struct span){text.source, mention.end, text.end});
}

static void parse_include(struct parser *parser)
{
    struct span mention = parser->token.span;
    if (!parser_skip(parser, TOKEN_STRING)) {
        parser_unexpected(parser, "the name of a file in double quotes", NULL);
        return;
    }
    g_autofree char *name =
        g_strndup(mention.source->text + mention.start + 1, mention.end - mention.start - 2);
    g_autofree char *path = find_included(parser, name);
    char *real_path = realpath(path, NULL);
    if (is_being_read(parser, real_path))
        parser_fail(parser, mention, "remove one include of the cycle", "'%s' includes itself", name);
    else if (parser->including->len > PARSE_DEEPEST_INCLUDE ||
             ++parser->include_count > PARSE_MOST_INCLUDES || parser->included_bytes > SOURCE_MAXIMUM_BYTES)
        parser_fail(parser, mention, "include each file once",
                    "too many includes (the limits are %d deep, %d in all, and 256 MiB)",
                    PARSE_DEEPEST_INCLUDE, PARSE_MOST_INCLUDES);
    g_ptr_array_add(parser->including, real_path);
    if (!parser->failed)
        read_included(parser, path, mention);
    g_ptr_array_set_size(parser->including, (gint)parser->including->len - 1);
}

static void parse_section_body(struct parser *parser, enum time_kind time, const char *duration)
{
    enum time_kind outer_time = parser->time;
    const char *outer_duration = parser->duration;
    struct token opening = parser->token;
    parser->time = time;
    parser->duration = duration;
    parser_require(parser, TOKEN_OPEN_SET);
    append_declarations(parser, false);
    parser_close(parser, TOKEN_CLOSE_SET, opening);
    parser->time = outer_time;
    parser->duration = outer_duration;
}

/* The section's function becomes a binding, under a name that no script can spell. */
static void parse_timed(struct parser *parser, struct span keyword)
{
    const char *duration = NULL;
    struct token opening = parser->token;
    struct node *section = parser_new_node(parser, NODE_TIMED, keyword);
    append(parser, section);
    if (parser_skip(parser, TOKEN_OPEN)) {
        g_autofree char *name = g_strdup_printf("the function of Timed section %u", section->id);
        struct node *binding = parser_new_node(parser, NODE_BINDING, keyword);
        binding->left = parser_new_node(parser, NODE_NAME, keyword);
        binding->left->text = duration = forest_name(parser->forest, name);
        binding->right = parse_enclosed(parser);
        parser_close(parser, TOKEN_CLOSE, opening);
        append(parser, parser_finish(parser, binding));
    }
    parse_section_body(parser, TIME_SECTION, duration);
}

static void parse_module(struct parser *parser, struct token opening)
{
    struct node *node = parse_named(parser, NODE_MODULE, "the name of a module");
    if (parser->token.kind == TOKEN_OPEN && !parser->token.starts_line) {
        node->left = parser_new_node(parser, NODE_PARAMETERS, parser->token.span);
        node->left->items = parse_arguments(parser);
    }
    parser->module_depth++;
    node->statements = parse_declarations(parser);
    if (parser_skip(parser, TOKEN_EXPORTS))
        node->items = parse_declarations(parser);
    parser->module_depth--;
    parser_close(parser, TOKEN_ENDMODULE, opening);
    append(parser, node);
}

static void parse_instance(struct parser *parser)
{
    struct node *node = parse_named(parser, NODE_INSTANCE, "the name of an instance");
    parser_require(parser, TOKEN_DEFINE);
    if (parser->token.kind != TOKEN_NAME)
        parser_unexpected(parser, "the name of a module", NULL);
    node->left = parse_operand(parser);
    if (parser->token.kind == TOKEN_OPEN && !parser->token.starts_line)
        node->items = parse_arguments(parser);
    append(parser, node);
}

static struct node *parse_family_parameter(struct parser *parser)
{
    struct node *generator = parser_new_node(parser, NODE_GENERATOR, parser->token.span);
    generator->left = parse_named(parser, NODE_NAME, "the name of a parameter");
    if (!parser_skip(parser, TOKEN_COLON) && !parser_skip(parser, TOKEN_FROM))
        parser_unexpected(parser, "':'", "say what the parameter ranges over, as in 'i : {0..3}'");
    generator->right = parse_enclosed(parser);
    return parser_finish(parser, generator);
}

/* Whether `word` opens one of a component's sets here, rather than a definition of that name. */
static bool at_alphabet(const struct parser *parser, const char *word)
{
    if (!token_is_word(parser->token, word))
        return false;
    struct token next = parser_after(parser, parser->token);
    bool applied = next.kind == TOKEN_OPEN && next.span.start == parser->token.span.end;
    return !parser->token.starts_line || (next.kind != TOKEN_DEFINE && next.kind != TOKEN_COLONS && !applied);
}

static struct nodes parse_alphabets(struct parser *parser, struct span component)
{
    static const char *const words[] = {"inputs", "outputs", "labels"};
    struct node *sets[G_N_ELEMENTS(words)] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(words);) {
        if (!at_alphabet(parser, words[i])) {
            i++;
            continue;
        }
        if (sets[i] != NULL)
            parser_fail(parser, parser->token.span, "give the union of the sets", "'%s' is given twice",
                        words[i]);
        parser_advance(parser);
        sets[i] = parse_whole(parser);
        i = 0;
    }
    if (parser->token.kind == TOKEN_NAME && !parser->token.starts_line)
        parser_unexpected(parser, "'inputs', 'outputs' or 'labels'", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        if (sets[i] == NULL)
            sets[i] = parser_new_node(parser, NODE_SET, component);
    return forest_nodes(parser->forest, sets, G_N_ELEMENTS(sets));
}

static void parse_family(struct parser *parser, enum node_kind kind)
{
    if (!parser->timed)
        parser_fail(parser, parser->token.span, "give the file the ending .cspt",
                    "only CSP+T has components");
    parser_advance(parser);
    struct node *node = parse_named(parser, kind, "a name");
    struct token opening = parser->token;
    if (parser_skip(parser, TOKEN_OPEN)) {
        node->statements = parse_list(parser, parse_family_parameter);
        parser_close(parser, TOKEN_CLOSE, opening);
    }
    parser_require(parser, TOKEN_DEFINE);
    node->right = parse_whole(parser);
    if (kind == NODE_COMPONENT)
        node->items = parse_alphabets(parser, node->span);
    append(parser, node);
}

static struct node *parse_annotated_name(struct parser *parser)
{
    return parse_named(parser, NODE_NAME, "a name");
}

static void parse_annotation(struct parser *parser)
{
    struct node *node = parser_new_node(parser, NODE_ANNOTATION, parser->token.span);
    node->items = parse_list(parser, parse_annotated_name);
    parser_require(parser, TOKEN_COLONS);
    node->right = parse_type_scheme(parser);
    append(parser, parser_finish(parser, node));
}

/* Turns the binding `f(a)(b) = e` into a clause that holds the function's name in `text`. */
static void convert_to_clause(struct parser *parser, struct node *node)
{
    guint mark = parser->pending->len;
    struct node *callee = g_steal_pointer(&node->left);
    while (callee->kind == NODE_APPLY) {
        callee->kind = NODE_PARAMETERS;
        append(parser, callee);
        callee = g_steal_pointer(&callee->left);
    }
    node->kind = NODE_CLAUSE;
    node->items = parser_take(parser, mark);
    for (size_t low = 0, high = node->items.count - 1; low < high; low++, high--) {
        struct node *outer = node->items.at[low];
        node->items.at[low] = node->items.at[high];
        node->items.at[high] = outer;
    }
    if (callee->kind == NODE_NAME && strchr(callee->text, ':') == NULL)
        node->text = callee->text;
    else
        parser_fail(parser, callee->span, NULL, "expected the name of the function that is being defined");
}

static void parse_definition(struct parser *parser)
{
    struct node *node = parser_new_node(parser, NODE_BINDING, parser->token.span);
    node->left = parse_whole(parser);
    if (parser->token.kind == TOKEN_END || (parser->token.starts_line && parser->token.kind != TOKEN_DEFINE))
        parser_fail(
            parser, node->left->span,
            "to continue the line above, end that line with an operator; to define something, add '= ...'",
            "expected a declaration, but found an expression");
    parser_require(parser, TOKEN_DEFINE);
    node->right = parse_whole(parser);
    if (node->left->kind == NODE_APPLY)
        convert_to_clause(parser, node);
    append(parser, parser_finish(parser, node));
}

static void check_placement(struct parser *parser, bool in_modules)
{
    if (parser->let_depth > 0 || (parser->module_depth > 0 && !in_modules))
        parser_fail(parser, parser->token.span, "move it to the top level", "'%s' cannot stand in %s",
                    parser_token_text(parser), parser->let_depth > 0 ? "a 'let'" : "a module");
}

/* The words of CSP+T are not reserved: what follows them decides. */
static void parse_unreserved(struct parser *parser)
{
    struct token first = parser->token, second = parser_after(parser, first);
    bool component = token_is_word(first, "component");
    if ((component || token_is_word(first, "subsystem")) && second.kind == TOKEN_NAME) {
        check_placement(parser, false);
        parse_family(parser, component ? NODE_COMPONENT : NODE_SUBSYSTEM);
    } else if (token_is_word(first, "Untimed") && second.kind == TOKEN_OPEN_SET && parser->timed) {
        parser_advance(parser);
        parse_section_body(parser, TIME_NONE, NULL);
    } else if (first.kind == TOKEN_NAME && (second.kind == TOKEN_COLONS || second.kind == TOKEN_COMMA)) {
        parse_annotation(parser);
    } else {
        parse_definition(parser);
    }
}

static void parse_print(struct parser *parser, struct span keyword)
{
    struct node *node = parser_new_node(parser, NODE_PRINT, keyword);
    if (parser->time == TIME_SECTION)
        parser_fail(parser, keyword, "move it to the top level", "'print' cannot stand in a Timed section");
    node->right = parse_whole(parser);
    append(parser, parser_finish(parser, node));
}

static void parse_declaration(struct parser *parser)
{
    struct token first = parser->token;
    enum token_kind kind = first.kind;
    if (kind == TOKEN_ASSERT || kind == TOKEN_PRINT)
        check_placement(parser, false);
    else if (kind == TOKEN_CHANNEL || kind == TOKEN_DATATYPE || kind == TOKEN_SUBTYPE ||
             kind == TOKEN_NAMETYPE || kind == TOKEN_MODULE || kind == TOKEN_INSTANCE)
        check_placement(parser, true);

    if (parser->token.kind == TOKEN_ASSERT)
        append(parser, parse_assertion(parser));
    else if (parser_skip(parser, TOKEN_PRINT))
        parse_print(parser, first.span);
    else if (parser_skip(parser, TOKEN_CHANNEL))
        parse_channels(parser);
    else if (parser_skip(parser, TOKEN_DATATYPE))
        parse_datatype(parser, NODE_DATATYPE);
    else if (parser_skip(parser, TOKEN_SUBTYPE))
        parse_datatype(parser, NODE_SUBTYPE);
    else if (parser_skip(parser, TOKEN_NAMETYPE))
        parse_nametype(parser);
    else if (parser_skip(parser, TOKEN_TRANSPARENT) || parser_skip(parser, TOKEN_EXTERNAL))
        parse_specials(parser);
    else if (parser_skip(parser, TOKEN_INCLUDE))
        parse_include(parser);
    else if (parser_skip(parser, TOKEN_TIMED))
        parse_timed(parser, first.span);
    else if (parser_skip(parser, TOKEN_MODULE))
        parse_module(parser, first);
    else if (parser_skip(parser, TOKEN_INSTANCE))
        parse_instance(parser);
    else
        parse_unreserved(parser);
}

static bool ends_list(enum token_kind kind)
{
    return kind == TOKEN_END || kind == TOKEN_WITHIN || kind == TOKEN_CLOSE_SET || kind == TOKEN_EXPORTS ||
           kind == TOKEN_ENDMODULE;
}

/* Whether the line that `token` starts looks like the start of a declaration. */
static bool starts_declaration(const struct parser *parser, struct token token)
{
    static const enum token_kind keywords[] = {TOKEN_ASSERT,   TOKEN_CHANNEL, TOKEN_DATATYPE, TOKEN_INCLUDE,
                                               TOKEN_INSTANCE, TOKEN_MODULE,  TOKEN_NAMETYPE, TOKEN_PRINT,
                                               TOKEN_SUBTYPE,  TOKEN_TIMED};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (token.kind == keywords[i])
            return true;
    if (token.kind != TOKEN_NAME)
        return false;
    do
        token = parser_after(parser, token);
    while (token.kind != TOKEN_END && token.kind != TOKEN_DEFINE && token.kind != TOKEN_LET &&
           !token.starts_line);
    return token.kind == TOKEN_DEFINE;
}

/* After an error in the declaration that `first` began, goes on at the next one that is indented no further.
 * Only a file's own list does so: inside a block, there is no telling which brackets are still open. */
static void recover(struct parser *parser, struct token first)
{
    unsigned column = span_position(first.span).column;
    struct token token = parser->token;
    if (token.span.start <= first.span.start)
        token = parser_after(parser, first);
    else
        token = lexer_next((struct span){first.span.source, parser->consumed, parser->text.end});
    for (; token.span.start < parser->text.end; token = parser_after(parser, token)) {
        if (token.starts_line && span_position(token.span).column <= column &&
            starts_declaration(parser, token)) {
            parser_start(parser, (struct span){token.span.source, token.span.start, parser->text.end});
            return;
        }
    }
}

static void append_declarations(struct parser *parser, bool whole_file)
{
    enum enclosure outer = parser->enclosure;
    parser->enclosure = IN_DECLARATION;
    parser_descend(parser);
    while (!ends_list(parser->token.kind) && !forest_gave_up(parser->forest)) {
        struct token first = parser->token;
        parse_declaration(parser);
        if (!parser->token.starts_line && !ends_list(parser->token.kind))
            parser_unexpected(parser, "an operator or the end of the line", NULL);
        if (!parser->failed || !whole_file)
            continue;
        if (first.kind != TOKEN_MODULE && first.kind != TOKEN_TIMED && !token_is_word(first, "Untimed"))
            recover(parser, first);
    }
    parser->depth--;
    parser->enclosure = outer;
}

/* Makes one function of each run of clauses with the same name. */
static struct nodes group_clauses(struct parser *parser, struct nodes declarations)
{
    guint mark = parser->pending->len;
    for (uint32_t i = 0, end = 1; i < declarations.count; i = end++) {
        struct node *first = declarations.at[i];
        if (first->kind != NODE_CLAUSE) {
            append(parser, first);
            continue;
        }
        while (end < declarations.count && declarations.at[end]->kind == NODE_CLAUSE &&
               declarations.at[end]->text == first->text)
            end++;
        struct node *function = parser_new_node(parser, NODE_FUNCTION, first->span);
        function->time = first->time;
        function->text = first->text;
        function->items = (struct nodes){end - i, declarations.at + i};
        append(parser, function);
    }
    return parser_take(parser, mark);
}

struct nodes parse_declarations(struct parser *parser)
{
    guint mark = parser->pending->len;
    append_declarations(parser, parser->depth == 0);
    return group_clauses(parser, parser_take(parser, mark));
}
