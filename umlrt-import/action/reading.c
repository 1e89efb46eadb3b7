#include "umlrt-import/action/grammar.h"

const struct word *reading_peek(const struct reading *reading, size_t ahead)
{
    size_t last = reading->count - 1;
    return &reading->words[reading->fault != NULL ? last : MIN(reading->at + ahead, last)];
}

const struct word *reading_next(struct reading *reading)
{
    const struct word *word = reading_peek(reading, 0);
    reading->at += word->kind != WORD_END;
    return word;
}

bool reading_sees(const struct reading *reading, const char *text)
{
    return word_is(reading_peek(reading, 0), text);
}

bool reading_accept(struct reading *reading, const char *text)
{
    bool is_there = reading_sees(reading, text);
    reading->at += is_there;
    return is_there;
}

void reading_fail(struct reading *reading, const char *message)
{
    if (reading->fault != NULL)
        return;
    const struct word *word = reading_peek(reading, 0);
    reading->fault_span = word->kind == WORD_END && reading->at > 0 ? word[-1].span : word->span;
    reading->fault = word->kind == WORD_FAULT ? word->text : message;
}

void reading_lacks(struct reading *reading, const char *wanted)
{
    if (reading->fault != NULL)
        return;
    const struct word *word = reading_peek(reading, 0);
    char *message = word->kind == WORD_END ? g_strdup_printf("expected %s before the end", wanted)
                    : word->kind == WORD_STRING
                        ? g_strdup_printf("expected %s, not a string", wanted)
                        : g_strdup_printf("expected %s, not '%s'", wanted, word->text);
    reading_fail(reading, uml_pool_take(reading->pool, message));
}

void reading_expect(struct reading *reading, const char *text)
{
    if (reading_accept(reading, text))
        return;
    g_autofree char *wanted = g_strdup_printf("'%s'", text);
    reading_lacks(reading, wanted);
}

struct span reading_span(const struct reading *reading, size_t start)
{
    struct span span = reading->words[start].span;
    if (reading->at > start)
        span.end = MAX(span.end, reading->words[reading->at - 1].span.end);
    return span;
}

void reading_descend(struct reading *reading)
{
    if (++reading->depth > ACTION_MAXIMUM_DEPTH)
        reading_fail(reading, "the code is nested too deeply");
}

void reading_ascend(struct reading *reading)
{
    reading->depth--;
}

void reading_skip(struct reading *reading)
{
    int depth = 0;
    do {
        const struct word *word = reading_next(reading);
        depth += word_is_among(word, "( [ {") - word_is_among(word, ") ] }");
        if (word->kind == WORD_END && depth > 0) {
            reading_lacks(reading, "a closing bracket");
            return;
        }
    } while (depth > 0);
}
