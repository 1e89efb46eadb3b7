/* One run of the program: what a command is given, and where its answer goes. */
#ifndef FCVA_COMMAND_INVOCATION_H
#define FCVA_COMMAND_INVOCATION_H
#include "fcva/command/progress.h"
#include "fcva/model.h"
#include "fcva/options.h"
#include "fcva/output/terminal.h"

enum status { STATUS_PASSED, STATUS_FAILED, STATUS_BAD_INPUT, STATUS_UNKNOWN };

struct invocation {
    struct options options;
    struct diagnostics *diagnostics;
    struct search_options search;
    /* A command fills in both, and --json decides which is printed. */
    json_t *answer;
    struct terminal terminal;
    struct model *model; /* once loaded; freed at the end */

    bool watches_all_states, watches_steps; /* as in struct import_options; set them before loading */
    bool speaks;                            /* of several ranks, only the first does */
    size_t diagnostics_shown;
    struct progress_line progress;
};

/* The argument, or NULL if there are fewer. */
const char *invocation_argument(const struct invocation *invocation, unsigned index);
struct import_options invocation_import_options(const struct invocation *invocation);
/* Loads the first argument. `requirements_path` may be NULL. */
bool invocation_load(struct invocation *invocation, const char *requirements_path);
/* The two halves of that. The first gives NULL after an error, or if `path` is; the second takes the result.
 */
struct requirements *invocation_read_requirements(struct invocation *invocation, const char *path);
bool invocation_load_with(struct invocation *invocation, struct requirements *requirements);

/* Prints the new diagnostics, and the text so far. */
void invocation_flush(struct invocation *invocation);
/* The same, and adds the diagnostics so far to the answer, replacing any added earlier. */
void invocation_record_diagnostics(struct invocation *invocation);
/* Writes the file that a given option names, whole or not at all. False after an error. */
bool invocation_write(struct invocation *invocation, enum option option, const char *text);
/* Writes the command's product to --output, whole or not at all, or else answers with it. */
enum status invocation_deliver(struct invocation *invocation, const char *text);

/* For a command that could not go on: bad input after an error, and otherwise unknown, with the reason. */
enum status invocation_give_up(struct invocation *invocation);
/* What the answer's results call for, unless there was an error. */
enum status invocation_status(const struct invocation *invocation);
#endif
