#include "languages/cmc/reading.h"

/* While the scope of a declaration is being read, its tokens are numbered from here by its depth. */
#define PENDING (UINT32_C(1) << 31)

struct cows_scope {
    const struct cows_scope *outer;
    const struct cows_use *use; /* in whose text it stands */
    const char *word;
    struct cows_token token;
};

struct cows_use {
    const struct cows_definition *definition;
    GArray *tokens;                         /* of its arguments, back to back */
    uint32_t starts[COWS_MAXIMUM_LIST + 1]; /* by argument */
};

static struct cows_token *token_at(const struct cows_reader *reader, uint32_t index)
{
    return &g_array_index(reader->tokens, struct cows_token, index);
}

static void append(struct cows_reader *reader, const struct cows_token *tokens, uint32_t count)
{
    if (reader->tokens->len + count > COWS_MAXIMUM_TOKENS)
        scan_fail(&reader->scanner, scan_next_span(&reader->scanner), "use replication for what repeats",
                  "with its definitions written out, the service has more than %d parts",
                  COWS_MAXIMUM_TOKENS);
    g_array_append_vals(reader->tokens, tokens, reader->scanner.failed ? 1 : count);
}

/* Makes the tokens from `start` on the inside of a new head. */
static void put_head(struct cows_reader *reader, uint32_t start, enum cows_kind kind, uint32_t detail)
{
    struct cows_token head = {kind, detail, reader->tokens->len - start + 1};
    g_array_insert_val(reader->tokens, start, head);
}

bool cows_list_goes_on(struct cows_reader *reader, size_t count)
{
    if (count == COWS_MAXIMUM_LIST && scan_sees(&reader->scanner, ","))
        scan_fail(&reader->scanner, scan_next_span(&reader->scanner), "split it into several",
                  "a list may hold at most %d items", COWS_MAXIMUM_LIST);
    return scan_accept(&reader->scanner, ",");
}

static bool is_variable(const char *word)
{
    return g_unichar_isupper(g_utf8_get_char(word));
}

/* A word means the nearest declaration in the same text, or a parameter, or a declaration around the use of
 * the definition, or else a name. */
static void read_word(struct cows_reader *reader, const char *what)
{
    struct span span = scan_next_span(&reader->scanner);
    g_autofree char *word = scan_name(&reader->scanner, what);
    if (word == NULL || reader->skims) {
        append(reader, &(struct cows_token){0}, 1);
        return;
    }
    const struct cows_scope *scope = reader->scope;
    while (scope != NULL && strcmp(scope->word, word) != 0)
        scope = scope->outer;
    const struct cows_use *use = reader->use;
    unsigned index = 0;
    if (use != NULL && (scope == NULL || scope->use != use) &&
        g_ptr_array_find_with_equal_func(use->definition->parameters, word, g_str_equal, &index)) {
        append(reader, &g_array_index(use->tokens, struct cows_token, use->starts[index]),
               use->starts[index + 1] - use->starts[index]);
        return;
    }
    const struct datum *name = datum_name(reader->labels, word);
    if (scope == NULL && is_variable(name->name)) {
        g_autofree char *hint =
            g_strdup_printf("write [%s] before its scope; a name starts with a small letter", word);
        scan_fail(&reader->scanner, span, hint, "the variable '%s' is not declared", word);
    }
    append(reader, scope != NULL ? &scope->token : &(struct cows_token){COWS_NAME, name->serial, 0}, 1);
}

static void read_expression(struct cows_reader *reader);

static void read_operand(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t at = scanner->at;
    if (scan_accept(scanner, "(") && scan_enter(scanner)) {
        read_expression(reader);
        scan_expect(scanner, ")");
        scan_leave(scanner);
    } else if (scan_accept(scanner, "-") || scan_sees_number(scanner)) {
        int64_t number = 0;
        scan_number(scanner, "a number", &number);
        number = scanner->source->text[at] == '-' && !scanner->failed ? -number : number;
        if (number != (int32_t)number)
            scan_fail(scanner, scan_span_since(scanner, at), "integers have 32 bits",
                      "this number is too large");
        append(reader, &(struct cows_token){COWS_INTEGER, 0, number}, 1);
    } else {
        read_word(reader, "a value or a variable");
    }
}

static unsigned depth_of(const struct cows_token *expression)
{
    if (expression->kind < COWS_SUM)
        return 0;
    unsigned left = depth_of(expression + 1), right = depth_of(cows_after(expression + 1));
    return 1 + MAX(left, right);
}

static void join(struct cows_reader *reader, uint32_t start, enum cows_kind kind, uint32_t at)
{
    put_head(reader, start, kind, kind == COWS_SUM ? at : 0);
    if (!reader->scanner.failed && depth_of(token_at(reader, start)) > SCANNER_MAXIMUM_DEPTH)
        scan_fail(&reader->scanner, scan_span_since(&reader->scanner, at), "split it into smaller parts",
                  "this expression is nested more than %d deep", SCANNER_MAXIMUM_DEPTH);
}

static void read_sum(struct cows_reader *reader)
{
    uint32_t start = reader->tokens->len;
    read_operand(reader);
    for (uint32_t at = reader->scanner.at; scan_accept(&reader->scanner, "+"); at = reader->scanner.at) {
        read_operand(reader);
        join(reader, start, COWS_SUM, at);
    }
}

static void read_expression(struct cows_reader *reader)
{
    uint32_t start = reader->tokens->len;
    read_sum(reader);
    for (uint32_t at = reader->scanner.at; scan_accept(&reader->scanner, "="); at = reader->scanner.at) {
        read_sum(reader);
        join(reader, start, COWS_COMPARISON, at);
    }
}

/* `start` is where the partner is among the tokens, and `count` how many arguments follow the operation. */
static void check_message(struct cows_reader *reader, struct span span, uint32_t start, bool is_receive,
                          uint32_t count)
{
    struct scanner *scanner = &reader->scanner;
    const struct cows_token *tokens = token_at(reader, start);
    uint32_t length = reader->tokens->len - start;
    if (tokens[0].kind >= COWS_SUM || tokens[1].kind >= COWS_SUM || (is_receive && length != count + 2))
        scan_fail(scanner, span, "compute it in an invoke",
                  "only an argument of an invoke may be an expression");
    for (uint32_t i = 0; i < length && !scanner->failed; i++) {
        if (tokens[i].kind == COWS_BOUND_LABEL)
            scan_fail(scanner, span, "a private name is declared as [n#]",
                      "'%s' is a kill label, and not a name",
                      datum_numbered(reader->labels, tokens[i].detail)->name);
        if (!is_receive || tokens[i].kind != COWS_BOUND_VARIABLE)
            continue;
        if (i < 2)
            scan_fail(scanner, span, "only an invoke may have one there",
                      "the partner or operation of a receive is a variable");
        for (uint32_t k = 0; k < i; k++)
            if (cows_same(tokens[k], tokens[i]))
                scan_fail(scanner, span, "receive into two variables, and compare them with `=`",
                          "'%s' occurs twice in one receive",
                          datum_numbered(reader->labels, tokens[i].detail)->name);
    }
}

static void read_unit(struct cows_reader *reader);

static void read_activity(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t start = reader->tokens->len, at = scanner->at, count = 0;
    read_word(reader, "a partner");
    scan_expect(scanner, ".");
    read_word(reader, "an operation");
    bool is_receive = scan_accept(scanner, "?");
    if (!is_receive && !scan_accept(scanner, "!"))
        scan_expected(scanner, "`!` or `?`", "an invoke is p.o!<...>, and a receive p.o?<...>");
    if (scan_expect(scanner, "<") && !scan_accept(scanner, ">")) {
        do
            read_expression(reader);
        while (cows_list_goes_on(reader, ++count));
        scan_expect(scanner, ">");
    }
    if (!reader->skims && !scanner->failed)
        check_message(reader, scan_span_since(scanner, at), start, is_receive, count);
    if (!is_receive && scan_sees(scanner, "."))
        scan_fail(scanner, scan_next_span(scanner), "put what follows beside it, with `|`",
                  "an invoke has no continuation");
    if (scan_accept(scanner, ".")) {
        unsigned replications = reader->replications;
        reader->replications = 0;
        read_unit(reader);
        reader->replications = replications;
    }
    put_head(reader, start, is_receive ? COWS_RECEIVE : COWS_INVOKE, count);
    if (is_receive)
        put_head(reader, start, COWS_CHOICE, 0);
}

static void read_kill(struct cows_reader *reader)
{
    uint32_t start = reader->tokens->len;
    scan_expect(&reader->scanner, "(");
    struct span span = scan_next_span(&reader->scanner);
    read_word(reader, "a kill label");
    if (!reader->skims && token_at(reader, start)->kind != COWS_BOUND_LABEL)
        scan_fail(&reader->scanner, span, "declare it around what is to be killed, as in [k] (...)",
                  "this is no kill label");
    scan_expect(&reader->scanner, ")");
    put_head(reader, start, COWS_KILL, 0);
}

/* Gives the declaration its number, or leaves it out if nothing uses it. */
static void close_declaration(struct cows_reader *reader, uint32_t start, struct cows_token pending)
{
    struct cows_token bound = {pending.kind, pending.detail, 1};
    bool is_used = false;
    for (uint32_t i = start; i < reader->tokens->len; i++)
        if (cows_is_bound(*token_at(reader, i)) && token_at(reader, i)->number < PENDING)
            bound.number = MAX(bound.number, token_at(reader, i)->number + 1);
    for (uint32_t i = start; i < reader->tokens->len; i++)
        if (cows_same(*token_at(reader, i), pending)) {
            *token_at(reader, i) = bound;
            is_used = true;
        }
    if (is_used) {
        g_array_insert_val(reader->tokens, start, bound);
        put_head(reader, start, COWS_DECLARATION, 0);
    }
}

/* After the `[`. */
static void read_declaration(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct span span = scan_next_span(scanner);
    g_autofree char *word = scan_name(scanner, "a variable, a name with `#`, or a kill label");
    if (word == NULL)
        return;
    bool is_name = scan_accept(scanner, "#");
    if (is_name && is_variable(word))
        scan_fail(scanner, span, "start it with a small letter", "a private name is spelt like a variable");
    if (!scan_accept(scanner, "]"))
        scan_expected(scanner, "`]`", "each declaration has brackets of its own, as in [X][Y]");
    enum cows_kind kind = is_name             ? COWS_BOUND_NAME
                          : is_variable(word) ? COWS_BOUND_VARIABLE
                                              : COWS_BOUND_LABEL;
    struct cows_scope scope = {reader->scope,
                               reader->use,
                               word,
                               {kind, datum_name(reader->labels, word)->serial, PENDING + scanner->depth}};
    uint32_t start = reader->tokens->len;
    reader->scope = &scope;
    read_unit(reader);
    reader->scope = scope.outer;
    close_declaration(reader, start, scope.token);
}

static struct cows_definition *find_definition(struct cows_reader *reader, struct span span, const char *name,
                                               uint32_t count)
{
    struct scanner *scanner = &reader->scanner;
    struct cows_definition *definition = g_hash_table_lookup(reader->definitions, name);
    if (definition == NULL) {
        unsigned known = 0;
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(reader->definitions, &known);
        const char *near = diagnostics_near_name(name, names, known);
        g_autofree char *hint =
            near == NULL ? g_strdup("define it after `let`") : g_strdup_printf("did you mean '%s'?", near);
        scan_fail(scanner, span, hint, "no service is called '%s'", name);
    } else if (definition->is_open) {
        scan_fail(scanner, span, "definitions are macros; repeat a service with `*`", "'%s' is recursive",
                  name);
    } else if (definition->parameters->len != count) {
        scan_fail(scanner, span, "give one for each of its parameters",
                  "'%s' takes %u argument%s, but is given %u", name, definition->parameters->len,
                  definition->parameters->len == 1 ? "" : "s", count);
    } else if ((reader->bytes_read += definition->length) > 4 * (size_t)COWS_MAXIMUM_BYTES) {
        scan_fail(scanner, span, "use replication for what repeats",
                  "with its definitions written out, the service is larger than %d MiB",
                  COWS_MAXIMUM_BYTES >> 18);
    }
    return scanner->failed ? NULL : definition;
}

static void write_out(struct cows_reader *reader, struct cows_definition *definition, struct cows_use *use)
{
    struct scanner *scanner = &reader->scanner, resumed = *scanner;
    const struct cows_use *outer = reader->use;
    use->definition = definition;
    reader->use = use;
    definition->is_open = true;
    scanner->at = definition->start;
    cows_read_service(reader);
    definition->is_open = false;
    reader->use = outer;
    if (!scanner->failed)
        *scanner = resumed;
}

static void read_use(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct span span = scan_next_span(scanner);
    g_autofree char *name = scan_name(scanner, "a service");
    g_autofree struct cows_use *use = g_new0(struct cows_use, 1);
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(struct cows_token));
    GArray *tokens = reader->tokens;
    reader->tokens = use->tokens = arguments;
    uint32_t count = 0;
    if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            read_expression(reader);
            use->starts[++count] = arguments->len;
        } while (cows_list_goes_on(reader, count));
        scan_expect(scanner, ")");
    }
    reader->tokens = tokens;
    struct cows_definition *definition =
        reader->skims || scanner->failed ? NULL : find_definition(reader, span, name, count);
    if (definition != NULL)
        write_out(reader, definition, use);
}

static void read_replication(struct cows_reader *reader)
{
    if (++reader->replications > COWS_MAXIMUM_REPLICATIONS)
        scan_fail(&reader->scanner, scan_next_span(&reader->scanner),
                  "one `*` already gives any number of copies", "replications nest more than %d deep",
                  COWS_MAXIMUM_REPLICATIONS);
    read_unit(reader);
    reader->replications--;
}

static bool sees_activity(const struct scanner *scanner)
{
    struct scanner ahead = scan_beyond(scanner);
    return scan_sees(&ahead, ".") || scan_sees(&ahead, "!") || scan_sees(&ahead, "?");
}

static void read_unit(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t start = reader->tokens->len;
    if (!scan_enter(scanner))
        return;
    bool is_block = scan_accept(scanner, "{");
    if (is_block || scan_accept(scanner, "(")) {
        cows_read_service(reader);
        scan_expect(scanner, is_block ? "}" : ")");
        if (is_block && reader->tokens->len > start)
            put_head(reader, start, COWS_BLOCK, 0);
    } else if (scan_accept(scanner, "*")) {
        read_replication(reader);
        if (reader->tokens->len > start)
            put_head(reader, start, COWS_REPLICATION, 0);
    } else if (scan_accept(scanner, "[")) {
        read_declaration(reader);
    } else if (scan_sees_name(scanner) && sees_activity(scanner)) {
        read_activity(reader);
    } else if (scan_accept(scanner, "kill")) {
        read_kill(reader);
    } else if (!scan_sees_name(scanner) || scan_sees(scanner, "in") || scan_sees(scanner, "end")) {
        scan_expected(scanner, "a service", "write `nil` for the service that does nothing");
    } else if (!scan_accept(scanner, "nil")) {
        read_use(reader);
    }
    scan_leave(scanner);
}

/* Takes the head off the choice that was just read, which leaves its receives. */
static void open_choice(struct cows_reader *reader, uint32_t start, uint32_t at)
{
    uint32_t length = reader->tokens->len - start;
    if (length > 0 && token_at(reader, start)->kind == COWS_CHOICE &&
        token_at(reader, start)->number == length)
        g_array_remove_index(reader->tokens, start);
    else if (!reader->skims)
        scan_fail(&reader->scanner, (struct span){reader->scanner.source, at, at + 1},
                  "declare variables around the whole choice, as in [X] (p.a?<X> + p.b?<X>)",
                  "each side of `+` must be a receive");
}

static void read_choice(struct cows_reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t start = reader->tokens->len, at = scanner->at;
    read_unit(reader);
    if (!scan_sees(scanner, "+"))
        return;
    open_choice(reader, start, at);
    while (scan_accept(scanner, "+")) {
        uint32_t next = reader->tokens->len;
        at = scanner->at;
        read_unit(reader);
        open_choice(reader, next, at);
    }
    put_head(reader, start, COWS_CHOICE, 0);
}

void cows_read_service(struct cows_reader *reader)
{
    do
        read_choice(reader);
    while (scan_accept(&reader->scanner, "|"));
}
