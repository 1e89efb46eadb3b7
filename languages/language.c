#include "languages/language.h"

void language_answer_clear(struct language_answer *answer)
{
    g_free(answer->reason);
    g_free(answer->holds_in);
    for (size_t i = 0; answer->explanation != NULL && i < answer->explanation->len; i++) {
        struct explanation_line *line = &g_array_index(answer->explanation, struct explanation_line, i);
        g_clear_pointer(&line->text, g_free);
        g_clear_pointer(&line->state, g_free);
    }
    g_clear_pointer(&answer->explanation, g_array_unref);
    *answer = (struct language_answer){0};
}
