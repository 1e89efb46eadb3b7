#include "tests/support/loaded.h"

#include "tests/support/suite.h"

struct loaded loaded_new(const char *text, bool timed, size_t bytes)
{
    struct loaded loaded = {budget_new(bytes, 0), diagnostics_new(), NULL};
    loaded.script =
        script_load(source_from_text("test", text),
                    &(struct script_options){.timed = timed, .budget = loaded.budget}, loaded.diagnostics);
    g_autofree char *errors = diagnostics_text(loaded.diagnostics);
    EXPECT(loaded.script != NULL, "the script loads:\n%s\n%s", text, errors);
    return loaded;
}

void loaded_clear(struct loaded *loaded)
{
    script_free(loaded->script);
    diagnostics_free(loaded->diagnostics);
    budget_free(loaded->budget);
}

char *loaded_show(const struct loaded *loaded, const char *expression)
{
    struct diagnostics *diagnostics = diagnostics_new();
    char *text = script_show(loaded->script, script_evaluate_text(loaded->script, expression, diagnostics),
                             diagnostics);
    if (text == NULL)
        text = diagnostics_text(diagnostics);
    diagnostics_free(diagnostics);
    return text;
}

const struct process *loaded_process(const struct loaded *loaded, const char *expression)
{
    return script_process(loaded->script,
                          script_evaluate_text(loaded->script, expression, loaded->diagnostics), NO_SPAN,
                          loaded->diagnostics);
}
