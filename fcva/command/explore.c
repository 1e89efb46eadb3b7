/* `fcva explore`: feeds the explorer from a terminal, through libedit, or from a pipe. */
#include <histedit.h>
#include <locale.h>
#include <unistd.h>

#include "fcva/command/commands.h"
#include "fcva/command/language_file.h"
#include "fcva/explore/explorer.h"
#include "fcva/languages/tour.h"

enum { HISTORY_LINES = 500 };

/* Exactly one of the two is set. */
struct session {
    struct explorer *explorer;
    struct tour *tour;
};

/* A model of the other languages has a share of its own, which running out of memory ends alone. */
static bool has_budget(const struct invocation *invocation, const struct session *session)
{
    return budget_is_open(session->tour != NULL ? session->tour->search.budget : invocation->search.budget);
}

static bool execute(struct invocation *invocation, struct session *session, const char *line)
{
    bool goes_on =
        session->tour != NULL ? tour_execute(session->tour, line) : explorer_execute(session->explorer, line);
    field_append(invocation->answer, "transcript",
                 json_pack("{s:o, s:o}", "command", text_value_take(g_strstrip(g_strdup(line))), "output",
                           text_value(invocation->terminal.text->str)));
    invocation_flush(invocation);
    return goes_on && has_budget(invocation, session);
}

static void read_pipe(struct invocation *invocation, struct session *session)
{
    char *line = NULL;
    size_t room = 0;
    bool goes_on = true;
    while (goes_on && getline(&line, &room, stdin) >= 0)
        goes_on = execute(invocation, session, line);
    free(line);
}

static char *prompt(EditLine *editor)
{
    (void)editor;
    return "fcva> ";
}

/* Extends the last word as far as all commands and events that begin with it agree. */
static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const struct session *session = NULL;
    el_get(editor, EL_CLIENTDATA, &session);
    const LineInfo *line = el_line(editor);
    const char *start = line->cursor;
    while (start > line->buffer && start[-1] != ' ')
        start--;
    size_t typed = line->cursor - start;
    g_autoptr(GPtrArray) words =
        session->tour != NULL ? tour_words(session->tour) : explorer_words(session->explorer);
    char *common = NULL;
    for (size_t i = 0; i < words->len; i++) {
        char *word = words->pdata[i];
        if (strncmp(word, start, typed) != 0)
            continue;
        common = common == NULL ? word : common;
        size_t shared = typed;
        while (common[shared] != '\0' && common[shared] == word[shared])
            shared++;
        common[shared] = '\0';
    }
    return common != NULL && el_insertstr(editor, common + typed) == 0 ? CC_REFRESH : CC_ERROR;
}

static void read_terminal(struct invocation *invocation, struct session *session)
{
    setlocale(LC_CTYPE, "");
    EditLine *editor = el_init("fcva", stdin, stdout, stderr);
    History *lines = history_init();
    HistEvent event;
    history(lines, &event, H_SETSIZE, HISTORY_LINES);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_HIST, history, lines);
    el_set(editor, EL_CLIENTDATA, session);
    el_set(editor, EL_ADDFN, "complete", "Complete a command or an event", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    int length = 0;
    for (const char *line; (line = el_gets(editor, &length)) != NULL && execute(invocation, session, line);)
        history(lines, &event, H_ENTER, line);
    el_end(editor);
    history_end(lines);
}

static enum status converse(struct invocation *invocation, struct session *session)
{
    bool interactive = isatty(STDIN_FILENO) && !invocation->options.given[OPTION_JSON];
    if (interactive)
        g_string_append(invocation->terminal.text,
                        "Type a number or an event to take a step; 'help' lists the commands.\n");
    if (execute(invocation, session, "list"))
        (interactive ? read_terminal : read_pipe)(invocation, session);
    json_object_set_new(invocation->answer, "run",
                        session->tour != NULL ? tour_describe_run(session->tour)
                                              : explorer_describe_run(session->explorer));
    if (!has_budget(invocation, session))
        return invocation_give_up(invocation);
    /* A slip at the prompt has been seen and mended; one in a script of commands has not. */
    return interactive ? STATUS_PASSED : invocation_status(invocation);
}

static enum status explore_language(struct invocation *invocation)
{
    struct language_file *file = language_file_load(invocation, invocation_argument(invocation, 0), NULL);
    struct machine *machine =
        file == NULL ? NULL
                     : file->model->operations->machine(file->model, invocation_argument(invocation, 1));
    enum status status = STATUS_BAD_INPUT;
    if (machine == NULL) {
        status = invocation_give_up(invocation);
    } else {
        struct tour tour = {file->model,
                            machine,
                            language_file_search(file, invocation),
                            file->sources,
                            invocation->diagnostics,
                            .terminal = &invocation->terminal};
        tour_start(&tour);
        status = converse(invocation, &(struct session){.tour = &tour});
        tour_clear(&tour);
    }
    language_file_free(file);
    return status;
}

enum status command_explore(struct invocation *invocation)
{
    if (language_is_meant(invocation))
        return explore_language(invocation);
    invocation->watches_all_states = true;
    if (!invocation_load(invocation, options_text(&invocation->options, OPTION_WITH)))
        return invocation_give_up(invocation);
    struct model *model = invocation->model;
    struct explorer explorer = {
        .process = model_process(model, invocation_argument(invocation, 1), invocation->diagnostics),
        .search = &invocation->search,
        .terminal = &invocation->terminal,
    };
    if (explorer.process != NULL)
        explorer.claims =
            claims_bind(model->requirements, model->script, model_vocabulary(model), invocation->diagnostics);
    if (explorer.claims == NULL)
        return invocation_give_up(invocation);
    explorer.formulas = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    walk_start(&explorer.walk, model, explorer.process, invocation->diagnostics);
    enum status status = converse(invocation, &(struct session){.explorer = &explorer});
    walk_clear(&explorer.walk);
    claims_free(explorer.claims);
    g_clear_pointer(&invocation->model, model_free);
    g_ptr_array_unref(explorer.formulas);
    return status;
}
