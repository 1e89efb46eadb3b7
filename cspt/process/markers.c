/* A set of markers is a tuple: each marker, by ascending id, and then its age. */
#include "cspt/process/markers.h"

const struct symbol ORIGIN = {.kind = SYMBOL_MARKER, .id = UINT32_MAX, .name = "origin"};

static const struct process *window_term(struct script *script, enum lazy_form form,
                                         const struct symbol *marker, struct window window)
{
    const struct value *items[] = {value_process(window.body), value_integer(window.kind),
                                   value_integer(window.kind == WINDOW_DELAY ? 0 : MAX(window.opens, 0)),
                                   value_integer(window.closes)};
    return term_lazy(script, form, marker, items, G_N_ELEMENTS(items));
}

const struct process *term_window(struct script *script, struct window window)
{
    if (window.kind == WINDOW_DELAY && window.closes <= 0)
        return window.body;
    if (window.closes < 0)
        return window.kind == WINDOW_OFFER ? script->timed_stop : script->stop;
    return window_term(script, LAZY_WINDOW, NULL, window);
}

const struct process *term_read(struct script *script, const struct symbol *marker, struct window window)
{
    return window_term(script, LAZY_READ, marker, window);
}

struct window window_of(const struct process *lazy)
{
    const struct value *const *items = lazy_items(lazy);
    return (struct window){integer_of(items[1]), integer_of(items[2]), integer_of(items[3]), lazy_body(lazy)};
}

static const struct process *window_after(struct script *script, struct window window, int64_t time)
{
    return term_window(script,
                       (struct window){window.kind, window.opens - time, window.closes - time, window.body});
}

const struct process *shape_window(struct script *script, const struct process *lazy)
{
    struct window window = window_of(lazy);
    struct list *steps = list_open(script);
    for (size_t i = 0; window.kind != WINDOW_DELAY && window.opens == 0 && i < window.body->count; i++)
        add_step(script, steps, window.body->events[i], window.body->operands[i]);
    if (window.kind != WINDOW_DEADLINE || window.closes > 0)
        add_step(script, steps, EVENT_TOCK, window_after(script, window, 1));
    return term_menu(script, steps);
}

const struct process *term_mark(struct script *script, const struct symbol *marker,
                                const struct process *body)
{
    return term_lazy(script, LAZY_MARK, marker, (const struct value *[]){value_process(body)}, 1);
}

static const struct value *no_markers(struct script *script)
{
    return value_new(script, VALUE_TUPLE, 0, NULL, NULL, 0);
}

static const struct value *with_marker_set(struct script *script, const struct value *markers,
                                           const struct symbol *marker)
{
    size_t index = 0;
    while (index < markers->count && markers->items[index]->symbol->id < marker->id)
        index += 2;
    struct list *items = list_open(script);
    list_add_all(script, items, markers->items, index);
    list_add(script, items, value_symbol(script, marker));
    list_add(script, items, value_integer(0));
    if (index < markers->count && markers->items[index]->symbol == marker)
        index += 2;
    list_add_all(script, items, markers->items + index, markers->count - index);
    return value_from(script, VALUE_TUPLE, 0, NULL, items);
}

static const struct value *older(struct script *script, const struct value *markers, int64_t tocks)
{
    struct list *items = list_open(script);
    list_add_all(script, items, markers->items, markers->count);
    for (size_t i = 1; i < items->count; i += 2)
        items->at[i] = value_integer(integer_of(items->values[i]) + tocks);
    return value_from(script, VALUE_TUPLE, 0, NULL, items);
}

/* Capped for `process`, and without those that it cannot read. With `for_people`, a capped age is negated. */
static const struct value *capped(struct script *script, const struct value *markers,
                                  const struct process *process, bool for_people)
{
    if (markers->count == 0)
        return markers;
    struct list *items = list_open(script);
    for (size_t i = 0; i < markers->count; i += 2) {
        int64_t cap = marker_cap(script, markers->items[i]->symbol, process),
                age = integer_of(markers->items[i + 1]);
        if (cap == MARKER_DEAD)
            continue;
        list_add(script, items, markers->items[i]);
        list_add(script, items, value_integer(age < cap ? age : for_people ? -cap - 1 : cap));
    }
    return value_from(script, VALUE_TUPLE, 0, NULL, items);
}

void show_markers(const struct value *markers, GString *out)
{
    for (size_t i = 0; i < markers->count; i += 2) {
        int64_t age = integer_of(markers->items[i + 1]);
        if (age == -1) /* no age would make a difference */
            continue;
        g_string_append_printf(out, "%s%s %s %" G_GINT64_FORMAT, out->len > 0 ? ", " : "",
                               markers->items[i]->symbol->name, age < 0 ? ">" : "=",
                               age < 0 ? -age - 2 : age);
    }
}

static const struct process *aged(struct script *script, const struct process *body,
                                  const struct value *markers)
{
    return term_lazy(script, LAZY_AGED, NULL, (const struct value *[]){value_process(body), markers}, 2);
}

/* For a part that is not active yet. */
static const struct process *handed_on(struct script *script, const struct process *body,
                                       const struct value *markers)
{
    return markers->count == 0 || body->kind == PROCESS_TERMINATED ? body : aged(script, body, markers);
}

static const struct process *waiting_with(struct script *script, const struct process *body,
                                          const struct value *markers)
{
    return handed_on(script, body, capped(script, markers, body, false));
}

const struct process *term_started(struct script *script, const struct process *process)
{
    note_start(script, process);
    return waiting_with(script, process, with_marker_set(script, no_markers(script), &ORIGIN));
}

const struct process *term_after_tock(struct script *script, const struct process *waiting)
{
    if (!is_lazy(waiting, LAZY_AGED))
        return waiting;
    return waiting_with(script, lazy_body(waiting), older(script, lazy_items(waiting)[1], 1));
}

const struct process *term_older(struct script *script, const struct process *lazy,
                                 const struct process *body, int64_t tocks)
{
    return aged(script, body, older(script, lazy_items(lazy)[1], tocks));
}

static const struct process *menu_with(struct script *script, const struct process *menu,
                                       const struct value *markers)
{
    struct list *steps = list_open(script);
    for (size_t i = 0; i < menu->count; i++) {
        const struct value *then = menu->events[i] == EVENT_TOCK ? older(script, markers, 1) : markers;
        add_step(script, steps, menu->events[i], handed_on(script, menu->operands[i], then));
    }
    const struct process *result = term_menu(script, steps);
    if (result->holds_markers)
        term_of(result)->site.markers = capped(script, markers, menu, true);
    return result;
}

static const struct process *operator_with(struct script *script, const struct process *process,
                                           const struct value *markers)
{
    struct list *operands = list_open(script);
    for (size_t i = 0; i < process->count; i++) {
        const struct process *operand = process->operands[i];
        if (i >= active_operand_count(process))
            operand = waiting_with(script, operand, markers);
        else if (markers->count > 0 || term_of(operand)->needs_markers)
            operand = aged(script, operand, markers);
        list_add(script, operands, operand);
    }
    /* The handler is entered with the ages that it waited with, which a tock would have to raise. */
    if (process->kind == PROCESS_EXCEPTION && event_set_has(process->details->set, EVENT_TOCK) &&
        operands->terms[1]->holds_markers)
        fail_about(script, "use a timeout, as in 'P /\\ I(1) -> Q'",
                   "tock cannot raise an exception whose handler reads a marker or the origin", NULL, NULL);
    process = term_operator(script, process->kind, process->details, operands->terms, operands->count);
    list_close(script, operands);
    return process;
}

static const struct process *read_with(struct script *script, const struct process *read,
                                       const struct value *markers)
{
    for (size_t i = 0; i < markers->count; i += 2)
        if (markers->items[i]->symbol == read->code)
            return aged(script, window_after(script, window_of(read), integer_of(markers->items[i + 1])),
                        markers);
    fail_unset(script, read);
}

const struct process *shape_aged(struct script *script, const struct process *lazy)
{
    const struct process *body = term_shape(script, lazy_body(lazy));
    const struct value *markers = capped(script, lazy_items(lazy)[1], body, false);
    if (markers->count == 0 && !term_of(body)->needs_markers)
        return body;
    term_inherit_site(script, body);
    const struct process *next = aged(script, body, markers);
    if (next != lazy)
        return term_shape(script, next);
    if (body->kind == PROCESS_MENU)
        return menu_with(script, body, markers);
    if (is_lazy(body, LAZY_MARK))
        return term_shape(script,
                          aged(script, lazy_body(body), with_marker_set(script, markers, body->code)));
    return term_shape(script, is_lazy(body, LAZY_READ) ? read_with(script, body, markers)
                                                       : operator_with(script, body, markers));
}

const struct process *unfold_without_markers(struct script *script, const struct process *shaped)
{
    return term_shape(script, aged(script, shaped, no_markers(script)));
}
