#include "tests/support/front_end.h"

#include <string.h>

#include "tests/support/suite.h"

struct program *front_end_load(const char *text, bool timed, char **messages)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct program *program = program_load(source_from_text("test", text), timed, NULL, diagnostics);
    if (messages != NULL)
        *messages = diagnostics_text(diagnostics);
    diagnostics_free(diagnostics);
    return program;
}

void front_end_expect(const char *prelude, const struct load_row *rows, size_t count, bool timed)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = g_strconcat(prelude, rows[i].text, NULL);
        g_autofree char *messages = NULL;
        struct program *program = front_end_load(text, timed, &messages);
        bool right = rows[i].message == NULL ? program != NULL && messages[0] == '\0'
                                             : program == NULL && strstr(messages, rows[i].message) != NULL;
        EXPECT(right, "%s\nshould give: %s\nbut gives: %s", rows[i].text,
               rows[i].message != NULL ? rows[i].message : "nothing", messages);
        program_free(program);
    }
}
