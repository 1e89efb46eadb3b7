#include <errno.h>
#include <float.h>

#include "umlrt-import/action/grammar.h"

/* Reads what follows the digits: a C suffix, or a unit of std::chrono. */
static void read_suffix(struct reading *reading, struct action_expression *number, const char *suffix)
{
    if (word_is_among(&(struct word){.kind = WORD_NAME, .text = suffix}, "ns us ms s min h"))
        number->name = uml_pool_text(reading->pool, suffix);
    else if (suffix[strspn(suffix, number->kind == ACTION_REAL ? "fFlLdD" : "uUlLzZ")] != '\0')
        reading_fail(reading, "this is not a number");
}

/* NULL for int. Only a decimal literal is never unsigned without a suffix. */
static const char *integer_type(int64_t value, bool is_decimal, const char *suffix)
{
    bool is_unsigned = strpbrk(suffix, "uU") != NULL;
    if (strpbrk(suffix, "lLzZ") != NULL || value > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX))
        return is_unsigned ? "unsigned long" : "long";
    return is_unsigned || value > INT32_MAX ? "unsigned" : NULL;
}

static void read_number(struct reading *reading, struct action_expression *number, const char *written)
{
    g_autoptr(GString) digits = g_string_new(written);
    g_string_replace(digits, "'", "", 0);
    bool is_binary = g_ascii_strncasecmp(digits->str, "0b", 2) == 0;
    bool is_hexadecimal = g_ascii_strncasecmp(digits->str, "0x", 2) == 0;
    char *suffix;
    if (strpbrk(digits->str, is_hexadecimal ? ".pP" : ".eE") != NULL) {
        number->kind = ACTION_REAL;
        number->real = g_ascii_strtod(digits->str, &suffix);
        if (g_ascii_tolower(*suffix) == 'f' && number->real <= FLT_MAX) {
            number->real = (float)number->real;
            number->type.name = "float";
        }
    } else {
        errno = 0;
        guint64 value = g_ascii_strtoull(digits->str + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
        if (errno != 0 || value > INT64_MAX)
            reading_fail(reading, "this number does not fit in 63 bits");
        number->value = (int64_t)MIN(value, INT64_MAX);
        number->type.name = integer_type(number->value, digits->str[0] != '0', suffix);
    }
    read_suffix(reading, number, suffix);
}

static const char *read_strings(struct reading *reading)
{
    GString *joined = g_string_new(NULL);
    while (reading_peek(reading, 0)->kind == WORD_STRING)
        g_string_append(joined, reading_next(reading)->text);
    return uml_pool_take(reading->pool, g_string_free(joined, FALSE));
}

struct action_expression *grammar_literal(struct reading *reading)
{
    const struct word *word = reading_peek(reading, 0);
    bool is_boolean = word_is_among(word, "true false");
    if (word->kind != WORD_NUMBER && word->kind != WORD_STRING && word->kind != WORD_CHARACTER &&
        !is_boolean && !word_is_among(word, "NULL nullptr"))
        return NULL;
    size_t start = reading->at;
    struct action_expression *literal =
        grammar_node(reading, is_boolean ? ACTION_BOOLEAN : ACTION_INTEGER, start);
    if (word->kind == WORD_STRING) {
        literal->kind = ACTION_STRING;
        literal->name = read_strings(reading);
        literal->span = reading_span(reading, start);
        return literal;
    }
    if (word->kind == WORD_NUMBER)
        read_number(reading, literal, word->text);
    else if (word->kind == WORD_CHARACTER && g_utf8_strlen(word->text, -1) > 1)
        reading_fail(reading, "a character literal holds one character; a string takes double quotes");
    else if (word->kind == WORD_CHARACTER && (guchar)word->text[0] > G_MAXINT8)
        *literal = (struct action_expression){.kind = ACTION_NAME,
                                              .span = literal->span,
                                              .arguments = literal->arguments,
                                              .name = "a character beyond ASCII"};
    else
        literal->value = word->kind == WORD_CHARACTER ? g_utf8_get_char(word->text) : word_is(word, "true");
    if (word->kind == WORD_CHARACTER && literal->kind == ACTION_INTEGER)
        literal->type.name = "char";
    reading_next(reading);
    return literal;
}
