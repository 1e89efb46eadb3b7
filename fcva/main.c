#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "cspt/base/thread.h"
#include "fcva/command/commands.h"
#include "fcva/version.h"
#include "refine/cluster/cluster.h"

/* A signal handler has no other way to find it. */
static struct budget *_Atomic interruptible;
static _Atomic int64_t first_signal_time;

/* The first signal ends the work and keeps the results so far; a later one ends the program. One that follows
 * at once is an echo: timeout(1) and mpirun signal a process and then its group. */
static void interrupt(int signal_number)
{
    int64_t now = g_get_monotonic_time(), first = 0;
    if (!atomic_compare_exchange_strong(&first_signal_time, &first, now) &&
        now - first > G_USEC_PER_SEC / 2) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    struct budget *budget = interruptible;
    if (budget != NULL)
        budget_end(budget, BUDGET_INTERRUPTED);
}

static void start_search_options(struct invocation *invocation)
{
    struct search_options *search = &invocation->search;
    search->budget = budget_new(invocation->options.memory, invocation->options.timeout);
    search->threads = invocation->options.threads;
    search->reduce = !invocation->options.given[OPTION_NO_REDUCE];
    progress_line_start(&invocation->progress, search->budget);
    if (invocation->speaks && isatty(STDERR_FILENO)) {
        search->report_progress = progress_line_update;
        search->progress_context = &invocation->progress;
    }
    interruptible = search->budget;
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static enum status dispatch(struct invocation *invocation, char **words)
{
    if (words[0] == NULL) {
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN, "no command is given"),
                        "try 'fcva verify MODEL', or 'fcva --help'");
        return STATUS_BAD_INPUT;
    }
    if (g_str_equal(words[0], "--version"))
        return options_parse(&invocation->options, words, OPTIONS_COMMON, invocation->diagnostics)
                   ? invocation_deliver(invocation, "fcva " FCVA_VERSION "\n")
                   : STATUS_BAD_INPUT;
    bool wants_help = g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h");
    const struct command *command = command_find(wants_help ? "help" : words[0], invocation->diagnostics);
    if (command == NULL || !options_parse(&invocation->options, words, command->options | OPTIONS_COMMON,
                                          invocation->diagnostics))
        return STATUS_BAD_INPUT;
    if (invocation->options.given[OPTION_HELP]) {
        g_autoptr(GString) help = g_string_new(NULL);
        command_write_help(command, help);
        return invocation_deliver(invocation, help->str);
    }
    unsigned count = invocation->options.argument_count;
    if (count < command->fewest_arguments || count > command->most_arguments) {
        diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN, "too %s arguments",
                                          count < command->fewest_arguments ? "few" : "many"),
                        "fcva %s %s", command->name, command->arguments);
        return STATUS_BAD_INPUT;
    }
    invocation->terminal.verbose = invocation->options.given[OPTION_VERBOSE];
    /* A closed pipe must not cost the report. */
    if (invocation->options.given[OPTION_REPORT])
        signal(SIGPIPE, SIG_IGN);
    start_search_options(invocation);
    return command->run(invocation);
}

static enum status answer(struct invocation *invocation, enum status status)
{
    invocation_record_diagnostics(invocation);
    if (invocation->speaks && invocation->options.given[OPTION_JSON]) {
        json_dumpf(invocation->answer, stdout, JSON_INDENT(1));
        putchar('\n');
    }
    /* A reader that has gone away, as `head` does, has all that it wants. */
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    fprintf(stderr, "fcva: error: cannot write the answer: %s\n", g_strerror(errno));
    return STATUS_BAD_INPUT;
}

struct program {
    char **words;
    enum status status;
};

static void run(void *argument)
{
    struct program *program = argument;
    g_autofree char *problem = NULL;
    struct cluster *cluster = cluster_start(&problem);
    struct invocation invocation = {
        .diagnostics = diagnostics_new(),
        .search = {.cluster = cluster},
        .answer = json_pack("{s:i}", "format", FCVA_FORMAT),
        .terminal = {.text = g_string_new(NULL), .colour = terminal_wants_colour(stdout)},
        .speaks = cluster_rank(cluster) == 0,
    };
    progress_line_start(&invocation.progress, NULL);
    if (problem != NULL)
        diagnostics_error(invocation.diagnostics, NO_SPAN, "%s", problem);
    enum status status = problem != NULL ? STATUS_BAD_INPUT : dispatch(&invocation, program->words);
    /* Whoever asks for JSON gets it, even if the command line made no sense. */
    if (status == STATUS_BAD_INPUT)
        invocation.options.given[OPTION_JSON] =
            g_strv_contains((const char *const *)program->words, "--json");
    program->status = answer(&invocation, status);

    cluster_finish(cluster);
    interruptible = NULL;
    model_free(invocation.model);
    budget_free(invocation.search.budget);
    json_decref(invocation.answer);
    g_string_free(invocation.terminal.text, TRUE);
    diagnostics_free(invocation.diagnostics);
    options_clear(&invocation.options);
}

int main(int count, char **arguments)
{
    struct program program = {.words = arguments + MIN(count, 1)};
    /* GLib allocates its C locale when it first reads a number. If that is on a thread, and memory is short,
     * malloc succeeds but sets errno, and GLib refuses the number. */
    g_ascii_strtod("0", NULL);
    /* Recursion over deep input needs more stack than the first thread has. */
    struct thread *thread = thread_start(run, &program);
    if (thread == NULL)
        run(&program);
    thread_join(thread);
    return (int)program.status;
}
