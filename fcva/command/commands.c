#include "fcva/command/commands.h"

const struct command command_table[] = {
    {"verify", "MODEL [REQS.cctl]", "Check an XMI or .cspt model against its requirements", 1, 2,
     OPTIONS_BETWEEN(OPTION_REPORT, OPTION_NO_CACHE) | OPTIONS_IMPORT, command_verify},
    {"refine", "FILE | SPEC IMPL", "Run the assertions of a script, or compare two models or .aut files", 1,
     2, OPTION_BIT(OPTION_LANGUAGE) | OPTION_BIT(OPTION_ASSERT) | OPTION_BIT(OPTION_MODEL), command_refine},
    {"check", "FILE [FORMULA...]", "Decide formulas about a UMC, FMC, VMC, CMC or SLMC model", 1, G_MAXUINT,
     OPTIONS_BETWEEN(OPTION_LANGUAGE, OPTION_ASSERT), command_check},
    {"conform", "MODEL LOG [REQS.cctl]", "Say whether a log of the real program is a run of the model", 2, 3,
     OPTION_BIT(OPTION_TOLERANCE) | OPTIONS_IMPORT, command_conform},
    {"import", "MODEL [REQS.cctl]", "Write an XMI model as CSP+T", 1, 2,
     OPTION_BIT(OPTION_REQUIREMENTS) | OPTION_BIT(OPTION_OUTPUT) | OPTIONS_IMPORT, command_import},
    {"translate", "MODEL REQS.cctl", "Write the requirements as specification processes and assertions", 2, 2,
     OPTION_BIT(OPTION_OUTPUT) | OPTIONS_IMPORT, command_translate},
    {"lint", "FILE [REQS.cctl]", "Parse and type-check only", 1, 2,
     OPTION_BIT(OPTION_LANGUAGE) | OPTION_BIT(OPTION_FORMULAS) | OPTIONS_IMPORT, command_lint},
    {"eval", "FILE EXPRESSION", "Print the value of an expression", 2, 2, 0, command_eval},
    {"explore", "FILE [PROCESS]", "Step through a process, a component or the system by hand", 1, 2,
     OPTION_BIT(OPTION_LANGUAGE) | OPTION_BIT(OPTION_WITH) | OPTIONS_IMPORT, command_explore},
    {"export", "FILE [PROCESS]", "Write a process as plain CSPM, .aut, DOT or SVG", 1, 2,
     OPTION_BIT(OPTION_LANGUAGE) | OPTIONS_BETWEEN(OPTION_TO, OPTION_WITH) | OPTION_BIT(OPTION_OUTPUT) |
         OPTIONS_IMPORT,
     command_export},
    {"audit", "DIR", "Check a report's evidence again, independently", 1, 1, 0, command_audit},
    {"diff", "OLD NEW", "Show which verdicts, assumptions and inputs differ between two reports", 2, 2, 0,
     command_diff},
    {"help", "[COMMAND]", "Show the help for the program or for a command", 0, 1, 0, command_help},
    {"manual", "", "Write the manual page, in roff", 0, 0, OPTION_BIT(OPTION_OUTPUT), command_manual},
    {"completion", "", "Write the completion script for bash", 0, 0, OPTION_BIT(OPTION_OUTPUT),
     command_completion},
    {0},
};

const struct command *command_find(const char *name, struct diagnostics *diagnostics)
{
    const char *names[G_N_ELEMENTS(command_table)];
    size_t count = 0;
    for (const struct command *command = command_table; command->name != NULL; command++) {
        if (g_str_equal(command->name, name))
            return command;
        names[count++] = command->name;
    }
    struct diagnostic *error = diagnostics_error(diagnostics, NO_SPAN, "there is no command '%s'", name);
    const char *near = diagnostics_near_name(name, names, count);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    else
        diagnostic_hint(error, "'fcva --help' lists the commands; the command comes first");
    return NULL;
}
