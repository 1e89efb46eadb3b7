/* The program's description of itself: help, manual page and completion, all from the same tables. */
#include "fcva/command/commands.h"
#include "fcva/version.h"

static const char purpose[] = "checks timed UML-RT models and CSP processes against their requirements";
static const char *const statuses[] = {
    [STATUS_PASSED] = "everything passed",
    [STATUS_FAILED] = "something failed",
    [STATUS_BAD_INPUT] = "bad input or usage",
    [STATUS_UNKNOWN] = "nothing failed, but something is unknown",
};

static char *option_synopsis(const struct option_description *option)
{
    GString *text = g_string_new(NULL);
    if (option->letter != 0)
        g_string_append_printf(text, "-%c, ", option->letter);
    g_string_append_printf(text, "--%s", option->name);
    if (option->value != NULL)
        g_string_append_printf(text, " %s", option->value);
    return g_string_free(text, FALSE);
}

static void write_options(const char *heading, uint64_t options, GString *out)
{
    if (options != 0)
        g_string_append_printf(out, "\n%s:\n", heading);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        g_autofree char *synopsis = option_synopsis(&option_table[option]);
        if (options & OPTION_BIT(option))
            g_string_append_printf(out, "  %-25s %s\n", synopsis, option_table[option].help);
    }
}

void command_write_help(const struct command *command, GString *out)
{
    if (command != NULL) {
        g_string_append_printf(out, "Usage: fcva %s %s [OPTION...]\n%s.\n", command->name, command->arguments,
                               command->summary);
        write_options("Options", command->options, out);
    } else {
        g_string_append_printf(out, "Usage: fcva COMMAND [ARGUMENT...] [OPTION...]\nfcva %s.\n\nCommands:\n",
                               purpose);
        for (command = command_table; command->name != NULL; command++) {
            g_autofree char *synopsis = g_strconcat(command->name, " ", command->arguments, NULL);
            g_string_append_printf(out, "  %-32s %s\n", synopsis, command->summary);
        }
        g_string_append(
            out, "\n'fcva COMMAND --help' lists a command's options, and 'fcva --version' the version.\n");
    }
    write_options("Options of every command", OPTIONS_COMMON, out);
    g_string_append(out, "\nExit status:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        g_string_append_printf(out, "  %zu  %s\n", i, statuses[i]);
}

enum status command_help(struct invocation *invocation)
{
    const char *name = invocation_argument(invocation, 0);
    const struct command *command = name == NULL ? NULL : command_find(name, invocation->diagnostics);
    if (name != NULL && command == NULL)
        return STATUS_BAD_INPUT;
    g_autoptr(GString) help = g_string_new(NULL);
    command_write_help(command, help);
    return invocation_deliver(invocation, help->str);
}

static void write_option_names(uint64_t options, GString *out)
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (options & OPTION_BIT(option))
            g_string_append_printf(out, " --%s", option_table[option].name);
}

enum status command_manual(struct invocation *invocation)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(page,
                    ".TH FCVA 1 \"\" \"fcva " FCVA_VERSION "\"\n.SH NAME\nfcva - %s\n"
                    ".SH SYNOPSIS\n.B fcva\n.I COMMAND\n[ARGUMENT...] [OPTION...]\n.SH COMMANDS\n",
                    purpose);
    for (const struct command *command = command_table; command->name != NULL; command++) {
        g_string_append_printf(page, ".TP\n\\fB%s\\fR %s\n%s.\n", command->name, command->arguments,
                               command->summary);
        if (command->options != 0) {
            g_string_append(page, "Its own options:");
            write_option_names(command->options, page);
            g_string_append(page, ".\n");
        }
    }
    g_string_append(page, ".SH OPTIONS\n");
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        g_autofree char *synopsis = option_synopsis(&option_table[option]);
        g_string_append_printf(page, ".TP\n.B %s\n%s\n", synopsis, option_table[option].help);
    }
    g_string_append(page, ".SH EXIT STATUS\n");
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
        g_string_append_printf(page, ".TP\n.B %zu\n%s\n", i, statuses[i]);
    g_string_append(page,
                    ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n"
                    ".TP\n.B XDG_CACHE_HOME\nholds the folder fcva, where verify keeps results\n"
                    ".SH SEE ALSO\nThe manual and the example models are installed in share/doc/fcva.\n");
    g_string_replace(page, "-", "\\-", 0);
    return invocation_deliver(invocation, page->str);
}

enum status command_completion(struct invocation *invocation)
{
    g_autoptr(GString) script =
        g_string_new("# Completion for fcva in bash, as written by `fcva completion`.\n"
                     "_fcva() {\n    local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
                     "    case ${COMP_WORDS[1]}:$word in\n");
    g_autoptr(GString) names = g_string_new("--help --version");
    for (const struct command *command = command_table; command->name != NULL; command++) {
        g_string_append_printf(names, " %s", command->name);
        g_string_append_printf(script, "    %s:-*) choices='", command->name);
        write_option_names(command->options | OPTIONS_COMMON, script);
        g_string_append(script, "' ;;\n");
    }
    g_string_append(script, "    esac\n    case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        g_autofree char *choices = g_strdup(option_table[option].value);
        if (choices != NULL && strchr(choices, '|') != NULL)
            g_string_append_printf(script, "    --%s) choices='%s' ;;\n", option_table[option].name,
                                   g_strdelimit(choices, "|", ' '));
    }
    g_string_append_printf(script,
                           "    esac\n    [ \"$COMP_CWORD\" = 1 ] && choices='%s'\n"
                           "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\n"
                           "complete -o default -F _fcva fcva\n",
                           names->str);
    return invocation_deliver(invocation, script->str);
}
