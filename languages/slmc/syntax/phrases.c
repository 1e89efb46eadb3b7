/* The grammar of formulas, and of `defprop`. */
#include "languages/slmc/syntax/parser.h"

struct keyword {
    const char *text;
    enum phrase_kind kind;
};

static const struct keyword connectives[] = {{"and", PHRASE_AND},
                                             {"or", PHRASE_OR},
                                             {"=>", PHRASE_IMPLIES},
                                             {"<=>", PHRASE_IFF},
                                             {"||", PHRASE_EVERY_SPLIT},
                                             {"|", PHRASE_SOME_SPLIT},
                                             {0}};
static const struct keyword constants[] = {
    {"true", PHRASE_TRUE}, {"false", PHRASE_FALSE}, {"void", PHRASE_EXACTLY}, {0}};
static const struct keyword prefixes[] = {{"not", PHRASE_NOT},
                                          {"inside", PHRASE_INSIDE},
                                          {"always", PHRASE_ALWAYS},
                                          {"eventually", PHRASE_EVENTUALLY},
                                          {"inevitably", PHRASE_INEVITABLY},
                                          {0}};
static const struct keyword quantifiers[] = {{"exists", PHRASE_EXISTS},
                                             {"forall", PHRASE_FORALL},
                                             {"fresh", PHRASE_FRESH},
                                             {"hidden", PHRASE_HIDDEN},
                                             {"reveal", PHRASE_REVEAL},
                                             {"revealall", PHRASE_REVEAL_ALL},
                                             {0}};
static const struct keyword fixpoints[] = {{"minfix", PHRASE_LEAST}, {"maxfix", PHRASE_GREATEST}, {0}};

static bool accept_keyword(struct scanner *scanner, const struct keyword *table, enum phrase_kind *kind)
{
    for (; table->text != NULL; table++)
        if (scan_accept(scanner, table->text)) {
            *kind = table->kind;
            return true;
        }
    return false;
}

static struct spellings keep(struct slmc_parser *parser, const uint32_t *items, uint32_t count)
{
    return (struct spellings){count, pool_copy(&parser->file->pool, items, count * sizeof *items)};
}

static struct spellings parse_one_name(struct slmc_parser *parser)
{
    uint32_t name = slmc_parse_name(parser);
    return keep(parser, &name, 1);
}

static void parse_count(struct slmc_parser *parser, struct phrase *phrase, enum phrase_kind kind)
{
    int64_t number = 0;
    scan_number(&parser->scanner, "a number of components", &number);
    phrase->kind = kind;
    phrase->number = MIN(number, INT32_MAX);
}

static void parse_label(struct slmc_parser *parser, struct phrase *phrase, const char *closer)
{
    struct scanner *scanner = &parser->scanner;
    struct step_label *label = &phrase->label;
    if (scan_sees(scanner, closer) ||
        (scan_sees(scanner, "tau") && slmc_sees_after_word(parser, closer) && scan_accept(scanner, "tau"))) {
        label->internal = true;
    } else if (scan_accept(scanner, "*")) {
        label->internal = label->outputs = label->inputs = true;
    } else {
        label->has_channel = !scan_sees(scanner, "!") && !scan_sees(scanner, "?");
        if (label->has_channel)
            phrase->names = parse_one_name(parser);
        label->inputs = !scan_accept(scanner, "!");
        label->outputs = !label->inputs || !scan_accept(scanner, "?");
        label->has_list = label->has_channel && label->inputs != label->outputs && scan_sees(scanner, "(");
    }
    if (label->has_list) {
        struct spellings list = slmc_parse_brackets(parser, label->outputs ? LIST_WILDCARDS : 0);
        uint32_t *names = POOL_TAKE(&parser->file->pool, uint32_t, list.count + 1);
        names[0] = phrase->names.items[0];
        for (uint32_t i = 0; i < list.count; i++)
            names[i + 1] = list.items[i];
        phrase->names = (struct spellings){list.count + 1, names};
    }
    scan_expect(scanner, closer);
}

static const struct phrase *parse_unary(struct slmc_parser *parser);

static void parse_fixpoint(struct slmc_parser *parser, struct phrase *phrase)
{
    phrase->number = slmc_parse_capital(parser, "the variable of the fixpoint");
    phrase->parameters = slmc_parse_brackets(parser, LIST_DISTINCT);
    scan_expect(&parser->scanner, ".");
    void *key = GUINT_TO_POINTER(phrase->number), *shadowed = g_hash_table_lookup(parser->scope, key);
    g_hash_table_insert(parser->scope, key, GUINT_TO_POINTER(phrase->parameters.count + 1));
    phrase->left = parse_unary(parser);
    g_hash_table_insert(parser->scope, key, shadowed);
}

/* After the first bracket of `(minfix X(a). A)(b)`. */
static void parse_applied_fixpoint(struct slmc_parser *parser, struct phrase *phrase)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t start = scanner->at;
    accept_keyword(scanner, fixpoints, &phrase->kind);
    parse_fixpoint(parser, phrase);
    if (!scan_accept(scanner, ")"))
        scan_expected(scanner, "`)`", "put the body in brackets, as in (minfix X(a).(A or B))(b)");
    phrase->names = slmc_parse_brackets(parser, 0);
    slmc_check_arity(parser, scan_span_since(scanner, start), phrase->number, phrase->parameters.count,
                     phrase->names.count);
}

static bool sees_fixpoint_with_parameters(const struct slmc_parser *parser)
{
    if (!scan_sees(&parser->scanner, "minfix") && !scan_sees(&parser->scanner, "maxfix"))
        return false;
    struct slmc_parser ahead = {.scanner = scan_beyond(&parser->scanner)};
    return slmc_sees_after_word(&ahead, "(");
}

static void parse_variable(struct slmc_parser *parser, struct phrase *phrase)
{
    struct span span = scan_next_span(&parser->scanner);
    phrase->kind = PHRASE_VARIABLE;
    phrase->number = slmc_parse_capital(parser, "a variable");
    phrase->names = slmc_parse_brackets(parser, 0);
    uint32_t arity = GPOINTER_TO_UINT(g_hash_table_lookup(parser->scope, GUINT_TO_POINTER(phrase->number)));
    if (arity == 0)
        slmc_fail_undefined(parser, span, "fixpoint variable or formula parameter", phrase->number,
                            parser->scope);
    else
        slmc_check_arity(parser, span, phrase->number, arity - 1, phrase->names.count);
}

static void parse_use_of_property(struct slmc_parser *parser, struct phrase *phrase)
{
    struct scanner *scanner = &parser->scanner;
    struct slmc_file *file = parser->file;
    struct span span = scan_next_span(scanner);
    uint32_t spelling = slmc_parse_name(parser);
    const struct pi_property *property = g_hash_table_lookup(file->properties, GUINT_TO_POINTER(spelling));
    if (property == NULL) {
        slmc_fail_undefined(parser, span, "property", spelling, file->properties);
        return;
    }
    uint32_t wanted = property->parameters.count, given = 0;
    uint32_t *names = POOL_TAKE(&file->pool, uint32_t, property->name_count);
    phrase->kind = PHRASE_PROPERTY;
    phrase->property = property;
    phrase->names = (struct spellings){property->name_count, names};
    phrase->formulas = POOL_TAKE(&file->pool, const struct phrase *, wanted - property->name_count);
    if (scan_accept(scanner, "(") && !scan_accept(scanner, ")")) {
        do {
            if (given < property->name_count)
                names[given] = slmc_parse_name(parser);
            else if (given < wanted)
                phrase->formulas[given - property->name_count] = slmc_parse_formula(parser);
            else if (slmc_sees_after_word(parser, ",") || slmc_sees_after_word(parser, ")"))
                g_free(scan_name(scanner, "an argument"));
            else
                slmc_parse_formula(parser);
            given++;
        } while (scan_accept(scanner, ","));
        scan_expect(scanner, ")");
    }
    slmc_check_arity(parser, span, spelling, wanted, given);
}

/* A file's own property goes before an operator of the same name, so files that define `inevitably` load. */
static bool sees_property(struct slmc_parser *parser)
{
    g_autofree char *word = span_text(scan_next_span(&parser->scanner));
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(parser->file->spellings, word));
    return known != 0 && g_hash_table_contains(parser->file->properties, GUINT_TO_POINTER(known - 1));
}

static void parse_worded(struct slmc_parser *parser, struct phrase *phrase)
{
    struct scanner *scanner = &parser->scanner;
    if (slmc_sees_after_word(parser, "==") || slmc_sees_after_word(parser, "!=")) {
        uint32_t compared[2] = {slmc_parse_name(parser)};
        phrase->kind = scan_accept(scanner, "!=") ? PHRASE_UNEQUAL : PHRASE_EQUAL;
        if (phrase->kind == PHRASE_EQUAL)
            scan_expect(scanner, "==");
        compared[1] = slmc_parse_name(parser);
        phrase->names = keep(parser, compared, 2);
        return;
    }
    if (sees_property(parser)) {
        parse_use_of_property(parser, phrase);
        return;
    }
    if (sees_fixpoint_with_parameters(parser))
        scan_fail(scanner, scan_next_span(scanner), "write (minfix X(a).(...))(b)",
                  "a fixpoint with parameters stands in brackets, before its arguments");
    if (accept_keyword(scanner, prefixes, &phrase->kind)) {
        phrase->left = parse_unary(parser);
    } else if (accept_keyword(scanner, quantifiers, &phrase->kind)) {
        phrase->names = parse_one_name(parser);
        scan_expect(scanner, ".");
        phrase->left = parse_unary(parser);
    } else if (accept_keyword(scanner, fixpoints, &phrase->kind)) {
        parse_fixpoint(parser, phrase);
    } else if (scan_accept(scanner, "show_fail") || scan_accept(scanner, "show_succeed")) {
        *phrase = *parse_unary(parser);
    } else if (!accept_keyword(scanner, constants, &phrase->kind)) {
        parse_use_of_property(parser, phrase);
    }
}

static const struct phrase *parse_unary(struct slmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct phrase *phrase = POOL_ZEROED(&parser->file->pool, struct phrase, 1);
    uint32_t start = scanner->at;
    if (!scan_enter(scanner))
        return phrase;
    if (scan_accept(scanner, "(")) {
        if (sees_fixpoint_with_parameters(parser)) {
            parse_applied_fixpoint(parser, phrase);
        } else {
            *phrase = *slmc_parse_formula(parser);
            scan_expect(scanner, ")");
        }
    } else if (scan_sees_number(scanner)) {
        parse_count(parser, phrase, PHRASE_EXACTLY);
    } else if (scan_accept(scanner, ">")) {
        parse_count(parser, phrase, PHRASE_MORE);
    } else if (scan_accept(scanner, "<")) {
        if (scan_sees_number(scanner)) {
            parse_count(parser, phrase, PHRASE_FEWER);
        } else {
            phrase->kind = PHRASE_SOME_STEP;
            parse_label(parser, phrase, ">");
            phrase->left = parse_unary(parser);
        }
    } else if (scan_accept(scanner, "[")) {
        phrase->kind = PHRASE_EVERY_STEP;
        parse_label(parser, phrase, "]");
        phrase->left = parse_unary(parser);
    } else if (scan_accept(scanner, "@")) {
        phrase->kind = PHRASE_FREE;
        phrase->names = parse_one_name(parser);
    } else if (slmc_sees_capital(parser)) {
        parse_variable(parser, phrase);
    } else if (slmc_sees_name(parser)) {
        parse_worded(parser, phrase);
    } else {
        scan_expected(scanner, "a formula", "a formula is, say, `true`, `<a!> 0` or `always <> true`");
    }
    scan_leave(scanner);
    phrase->span = scan_span_since(scanner, start);
    return phrase;
}

static const struct phrase *join(struct slmc_parser *parser, enum phrase_kind kind, const struct phrase *left,
                                 const struct phrase *right)
{
    struct phrase *phrase = POOL_TAKE(&parser->file->pool, struct phrase, 1);
    *phrase = (struct phrase){.kind = kind, .span = left->span, .left = left, .right = right};
    phrase->span.end = right->span.end;
    return phrase;
}

/* Operands with the same connective between them all. `|` and `||` are associative, and are nested to the
 * right: then `A | B | true` looks for an A before it tries any B. */
static const struct phrase *join_run(struct slmc_parser *parser, enum phrase_kind kind, void *const *run,
                                     uint32_t count)
{
    bool to_the_right = kind == PHRASE_SOME_SPLIT || kind == PHRASE_EVERY_SPLIT;
    const struct phrase *whole = run[to_the_right ? count - 1 : 0];
    for (uint32_t i = 1; i < count; i++)
        whole =
            to_the_right ? join(parser, kind, run[count - 1 - i], whole) : join(parser, kind, whole, run[i]);
    return whole;
}

const struct phrase *slmc_parse_formula(struct slmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    g_autoptr(GPtrArray) run = g_ptr_array_new();
    g_ptr_array_add(run, (void *)parse_unary(parser));
    enum phrase_kind kind = PHRASE_AND, next = PHRASE_AND;
    for (uint32_t at = scanner->at; accept_keyword(scanner, connectives, &next); at = scanner->at) {
        if (next != kind && run->len > 1) {
            if ((kind == PHRASE_OR && next == PHRASE_AND) ||
                (kind == PHRASE_IMPLIES && (next == PHRASE_AND || next == PHRASE_OR)))
                diagnostic_hint(diagnostics_warning(scanner->diagnostics, scan_span_since(scanner, at),
                                                    "this connective takes all that stands before it"),
                                "all connectives group to the left; brackets say what you mean");
            run->pdata[0] = (void *)join_run(parser, kind, run->pdata, run->len);
            g_ptr_array_set_size(run, 1);
        }
        kind = next;
        g_ptr_array_add(run, (void *)parse_unary(parser));
    }
    return join_run(parser, kind, run->pdata, run->len);
}

void slmc_parse_property(struct slmc_parser *parser)
{
    struct slmc_file *file = parser->file;
    uint32_t spelling = slmc_parse_name(parser);
    struct pi_property *property = POOL_ZEROED(&file->pool, struct pi_property, 1);
    property->parameters = slmc_parse_brackets(parser, LIST_DISTINCT | LIST_FORMULAS_LAST);
    scan_expect(&parser->scanner, "=");
    if (parser->scanner.failed)
        return;
    for (uint32_t i = 0; i < property->parameters.count; i++) {
        uint32_t parameter = property->parameters.items[i];
        if (g_unichar_isupper(g_utf8_get_char(slmc_word(file, parameter))))
            g_hash_table_insert(parser->scope, GUINT_TO_POINTER(parameter), GUINT_TO_POINTER(1));
        else
            property->name_count++;
    }
    property->body = slmc_parse_formula(parser);
    g_hash_table_insert(file->properties, GUINT_TO_POINTER(spelling), property);
}
