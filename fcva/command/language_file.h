/* A file in one of the modelling languages beside CSP, loaded as the command line asks. */
#ifndef FCVA_COMMAND_LANGUAGE_FILE_H
#define FCVA_COMMAND_LANGUAGE_FILE_H
#include "fcva/command/invocation.h"
#include "languages/language.h"

struct language_file {
    const char *path;
    const struct language *language;
    struct language_model *model;
    struct budget *budget;     /* the model's share */
    size_t loaded_bytes;       /* what it took of that before any search */
    struct diagnostics *later; /* what a model that was loaded again has to say */
    GPtrArray *sources;        /* of the model, and then of its formulas */
    /* Formulas that the command line gives take the place of the file's own, and start at this question. */
    size_t first_question;
};

/* Whether `path` ends so, in either case. */
bool path_has_ending(const char *path, const char *ending);
/* The language that the ending of `path` stands for, or NULL. */
const struct language *language_by_ending(const char *path);
/* Whether --language, --formulas or its ending says that the first argument is such a file. */
bool language_is_meant(const struct invocation *invocation);

/* Loads `path` as `language`. If that is NULL, --language decides, or else the ending. NULL after an error or
 * once the budget has ended. */
struct language_file *language_file_load(struct invocation *invocation, const char *path,
                                         const struct language *language);
void language_file_free(struct language_file *file);
/* Whether all that the model has stored in searches is next to nothing beside the memory that is left. */
bool language_file_is_fresh(const struct language_file *file);
/* Loads the model and its formulas again, which frees all that it has stored in searches. Its warnings are
 * not repeated. False, with no model left, if the budget ends. */
bool language_file_renew(struct language_file *file, struct invocation *invocation);

/* Adds the arguments after the first, and then the files of --formulas. False after an error. */
bool language_file_add_given_formulas(struct language_file *file, struct invocation *invocation);
/* The invocation's, as far as the model's machine allows, and within the model's budget. */
struct search_options language_file_search(const struct language_file *file,
                                           const struct invocation *invocation);

/* `fcva lint` for such a file. A second argument is a file of formulas, like those of --formulas. */
enum status language_lint(struct invocation *invocation);
#endif
