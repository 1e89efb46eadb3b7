/* Evaluation errors, each with the calls that led to it. */
#include <string.h>

#include "cspt/evaluate/show.h"
#include "cspt/process/term.h"

enum { FUNCTION_CALLS_SHOWN = 10, PROCESS_CALLS_SHOWN = 4 };

static void note_call(struct diagnostic *error, const struct node *place, const struct node *declaration,
                      const struct value *const *items, struct script *script)
{
    g_autoptr(GString) text = g_string_new(NULL);
    show_call(script, declaration, items, text);
    diagnostic_note(error, (place != NULL ? place : declaration)->span, "in %s", text->str);
}

static void note_calls(struct script *script, struct diagnostic *error)
{
    size_t depth = 0;
    for (const struct frame *frame = script->context.frame; frame != NULL; frame = frame->caller)
        if (++depth <= FUNCTION_CALLS_SHOWN)
            note_call(error, frame->place, frame->declaration, frame->items, script);
    if (depth > FUNCTION_CALLS_SHOWN)
        diagnostic_note(error, NO_SPAN, "and in %zu more calls", depth - FUNCTION_CALLS_SHOWN);
    const struct process *call = script->context.site.within;
    for (int shown = 0; call != NULL && shown < PROCESS_CALLS_SHOWN; shown++) {
        note_call(error, term_of(call)->site.node, call->code, lazy_items(call), script);
        call = term_of(call)->site.within;
    }
}

G_GNUC_PRINTF(2, 0)
static struct diagnostic *report_list(struct script *script, const char *format, va_list arguments)
{
    const struct context *context = &script->context;
    if (context->diagnostics == NULL)
        return NULL;
    struct span place = context->at != NULL ? context->at->span : context->outer_place;
    struct diagnostic *error =
        diagnostics_add_list(context->diagnostics, SEVERITY_ERROR, place, format, arguments);
    note_calls(script, error);
    return error;
}

struct diagnostic *report(struct script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnostic *error = report_list(script, format, arguments);
    va_end(arguments);
    return error;
}

void fail(struct script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_list(script, format, arguments);
    va_end(arguments);
    unwind(script, FAILURE_ERROR);
}

void fail_about(struct script *script, const char *hint, const char *format, const struct value *first,
                const struct value *second)
{
    if (script->context.diagnostics != NULL) {
        GString *text = g_string_new(NULL);
        for (const char *gap; (gap = strstr(format, "%s")) != NULL; format = gap + 2, first = second) {
            g_string_append_len(text, format, gap - format);
            show_briefly(script, first, text);
        }
        struct diagnostic *error = report(script, "%s%s", text->str, format);
        if (hint != NULL)
            diagnostic_hint(error, "%s", hint);
        g_string_free(text, TRUE);
    }
    unwind(script, FAILURE_ERROR);
}
