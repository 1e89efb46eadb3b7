/* The commands, and the table that dispatch, the help, the manual page and completion all read. */
#ifndef FCVA_COMMAND_COMMANDS_H
#define FCVA_COMMAND_COMMANDS_H
#include "fcva/command/invocation.h"

struct command {
    const char *name, *arguments, *summary;
    unsigned fewest_arguments, most_arguments;
    uint64_t options; /* beside OPTIONS_COMMON */
    enum status (*run)(struct invocation *invocation);
};
/* Ends with a command whose name is NULL. */
extern const struct command command_table[];
/* NULL after an error. */
const struct command *command_find(const char *name, struct diagnostics *diagnostics);

enum status command_verify(struct invocation *invocation);
enum status command_refine(struct invocation *invocation);
enum status command_check(struct invocation *invocation);
enum status command_conform(struct invocation *invocation);
enum status command_import(struct invocation *invocation);
enum status command_translate(struct invocation *invocation);
enum status command_lint(struct invocation *invocation);
enum status command_eval(struct invocation *invocation);
enum status command_explore(struct invocation *invocation);
enum status command_export(struct invocation *invocation);
enum status command_audit(struct invocation *invocation);
enum status command_diff(struct invocation *invocation);
enum status command_help(struct invocation *invocation);
enum status command_manual(struct invocation *invocation);
enum status command_completion(struct invocation *invocation);

/* The help for one command, or for the program if `command` is NULL. */
void command_write_help(const struct command *command, GString *out);
#endif
