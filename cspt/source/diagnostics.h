/* Errors and warnings, collected for the caller to show. A diagnostic copies what it needs from its source,
 * so it outlives it. Any thread may add to a list; read it when they have finished. */
#ifndef CSPT_SOURCE_DIAGNOSTICS_H
#define CSPT_SOURCE_DIAGNOSTICS_H
#include <glib.h>

#include "cspt/source/source.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* Every string is valid UTF-8. */
struct diagnostic {
    enum severity severity;
    char *message;
    char *hint;               /* how to mend it, or NULL */
    char *path;               /* or NULL */
    struct position position; /* line 0 if there is none */
    char *excerpt;            /* the line and a line of carets, or NULL */
    GPtrArray *notes;         /* of struct diagnostic: a chain of calls, an earlier definition */
};

struct diagnostics;
struct diagnostics *diagnostics_new(void);
void diagnostics_free(struct diagnostics *list);

/* The result belongs to the list. */
struct diagnostic *diagnostics_add(struct diagnostics *list, enum severity severity, struct span span,
                                   const char *format, ...) G_GNUC_PRINTF(4, 5);
struct diagnostic *diagnostics_add_list(struct diagnostics *list, enum severity severity, struct span span,
                                        const char *format, va_list arguments) G_GNUC_PRINTF(4, 0);
#define diagnostics_error(list, ...) diagnostics_add(list, SEVERITY_ERROR, __VA_ARGS__)
#define diagnostics_warning(list, ...) diagnostics_add(list, SEVERITY_WARNING, __VA_ARGS__)
void diagnostic_hint(struct diagnostic *diagnostic, const char *format, ...) G_GNUC_PRINTF(2, 3);
void diagnostic_note(struct diagnostic *diagnostic, struct span span, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Appends everything in `from` to `list`, and empties `from`. */
void diagnostics_move(struct diagnostics *list, struct diagnostics *from);

size_t diagnostics_count(const struct diagnostics *list);
size_t diagnostics_error_count(const struct diagnostics *list);
const struct diagnostic *diagnostics_get(const struct diagnostics *list, size_t index);

/* `file:line:column: error: message`, the excerpt, the notes and the hint. */
void diagnostic_write(const struct diagnostic *diagnostic, bool colour, GString *out);
/* The whole list, without colour. Free with g_free. */
char *diagnostics_text(const struct diagnostics *list);

/* Of `count` names, the one that `misspelt` most likely stands for, or NULL if none is near. */
const char *diagnostics_near_name(const char *misspelt, const char *const *names, size_t count);
#endif
