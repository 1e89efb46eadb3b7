/* Names and lists of names. No word is reserved: `tau!()` is an output on a channel called tau. */
#include "languages/slmc/syntax/parser.h"

static gunichar next_character(const struct slmc_parser *parser)
{
    const struct scanner *scanner = &parser->scanner;
    return g_utf8_get_char_validated(scanner->source->text + scanner->at,
                                     scanner->source->length - scanner->at);
}

bool slmc_sees_capital(const struct slmc_parser *parser)
{
    return scan_sees_name(&parser->scanner) && g_unichar_isupper(next_character(parser));
}

bool slmc_sees_name(const struct slmc_parser *parser)
{
    return scan_sees_name(&parser->scanner) && g_unichar_isalpha(next_character(parser)) &&
           !slmc_sees_capital(parser);
}

bool slmc_sees_after_word(const struct slmc_parser *parser, const char *symbol)
{
    struct scanner ahead = scan_beyond(&parser->scanner);
    return scan_sees_name(&parser->scanner) && scan_sees(&ahead, symbol);
}

uint32_t slmc_spelling(struct slmc_file *file, const char *word)
{
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(file->spellings, word));
    if (known != 0)
        return known - 1;
    char *copy = pool_copy(&file->pool, word, strlen(word) + 1);
    g_ptr_array_add(file->words, copy);
    g_hash_table_insert(file->spellings, copy, GUINT_TO_POINTER(file->words->len));
    return file->words->len - 1;
}

static uint32_t parse_word(struct slmc_parser *parser, const char *what)
{
    g_autofree char *word = scan_name(&parser->scanner, what);
    return slmc_spelling(parser->file, word == NULL ? "" : word);
}

uint32_t slmc_parse_name(struct slmc_parser *parser)
{
    if (!slmc_sees_name(parser))
        scan_expected(&parser->scanner, "a name", "channels and properties start with a small letter");
    return parse_word(parser, "a name");
}

uint32_t slmc_parse_capital(struct slmc_parser *parser, const char *what)
{
    if (!slmc_sees_capital(parser))
        scan_expected(&parser->scanner, what, "it starts with a capital letter");
    return parse_word(parser, what);
}

struct spellings slmc_parse_list(struct slmc_parser *parser, unsigned rules)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t items[SLMC_MAXIMUM_LIST], count = 0;
    bool in_formulas = false;
    do {
        struct span span = scan_next_span(scanner);
        if (count == SLMC_MAXIMUM_LIST) {
            scan_fail(scanner, span, "split it into several", "a list may hold at most %d names",
                      SLMC_MAXIMUM_LIST);
            break;
        }
        in_formulas |= (rules & LIST_FORMULAS_LAST) && slmc_sees_capital(parser);
        if (in_formulas && slmc_sees_name(parser))
            scan_fail(scanner, span, "put the names first", "a name comes after a formula parameter");
        if (in_formulas)
            items[count] = slmc_parse_capital(parser, "a formula parameter");
        else if ((rules & LIST_WILDCARDS) && scan_accept(scanner, "_"))
            items[count] = SPELLING_ANY;
        else
            items[count] = slmc_parse_name(parser);
        for (uint32_t i = 0; (rules & LIST_DISTINCT) && i < count; i++)
            if (items[i] == items[count])
                scan_fail(scanner, span, "give each its own name", "'%s' is bound twice in this list",
                          slmc_word(parser->file, items[i]));
        count++;
    } while (scan_accept(scanner, ","));
    return (struct spellings){count, pool_copy(&parser->file->pool, items, count * sizeof *items)};
}

struct spellings slmc_parse_brackets(struct slmc_parser *parser, unsigned rules)
{
    if (!scan_accept(&parser->scanner, "(") || scan_accept(&parser->scanner, ")"))
        return (struct spellings){0};
    struct spellings list = slmc_parse_list(parser, rules);
    scan_expect(&parser->scanner, ")");
    return list;
}

void slmc_fail_undefined(struct slmc_parser *parser, struct span span, const char *what, uint32_t spelling,
                         GHashTable *known)
{
    if (parser->scanner.failed)
        return;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (uint32_t i = 0; i < parser->file->words->len; i++)
        if (g_hash_table_lookup(known, GUINT_TO_POINTER(i)) != NULL)
            g_ptr_array_add(words, parser->file->words->pdata[i]);
    const char *word = slmc_word(parser->file, spelling);
    const char *near = diagnostics_near_name(word, (const char *const *)words->pdata, words->len);
    g_autofree char *hint =
        near != NULL ? g_strdup_printf("did you mean '%s'?", near) : g_strdup("define it before it is used");
    scan_fail(&parser->scanner, span, hint, "no %s is called '%s'", what, word);
}

bool slmc_check_arity(struct slmc_parser *parser, struct span span, uint32_t spelling, uint32_t wanted,
                      uint32_t given)
{
    return wanted == given ||
           scan_fail(&parser->scanner, span, "give one for each of its parameters",
                     "'%s' takes %u argument%s, but is given %u", slmc_word(parser->file, spelling), wanted,
                     wanted == 1 ? "" : "s", given);
}
