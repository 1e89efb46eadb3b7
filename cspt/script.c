/* Loading a script, and the public face of its evaluation. */
#include "cspt/script.h"

#include "cspt/evaluate/architecture.h"
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/markers.h"

struct assertion_entry {
    struct assertion assertion;
    const struct node *node;
};

struct script_contents {
    GPtrArray *assertions; /* of struct assertion_entry */
    GPtrArray *prints;     /* of struct node */
    GPtrArray *texts;      /* the sources of script_evaluate_text */
    const struct architecture *architecture;
};

/* The arguments of any of the functions that evaluate, and its result. */
struct request {
    const struct value *value;
    struct span text;
    const struct binding *bindings;
    size_t count;
    event_id event;
    const void *result;
};

static void add_assertion(struct script *script, const struct node *node)
{
    const struct assertion_syntax *syntax = node->assertion;
    struct assertion_entry *entry = allocate(script, sizeof *entry);
    entry->node = node;
    entry->assertion = (struct assertion){.span = node->span,
                                          .text = syntax->text,
                                          .negated = syntax->negated,
                                          .property = syntax->property,
                                          .model = syntax->model,
                                          .formula = syntax->formula};
    g_ptr_array_add(script->contents->assertions, entry);
}

static void take_new_declarations(struct script *script, G_GNUC_UNUSED void *argument)
{
    size_t first = script->declaration_count;
    analysis_grow(script);
    for (size_t i = first; i < script->declaration_count; i++) {
        const struct node *node = program_declaration(script->program, i);
        if (node->kind == NODE_ASSERTION)
            add_assertion(script, node);
        else if (node->kind == NODE_PRINT)
            g_ptr_array_add(script->contents->prints, node->right);
        else if (node->kind == NODE_COMPONENT || node->kind == NODE_SUBSYSTEM)
            script->contents->architecture = NULL;
        if (script_is_timed(script))
            note_marker_reads(script, node);
    }
}

static void start(struct script *script, void *argument)
{
    script->empty_sequence = value_new(script, VALUE_SEQUENCE, 0, NULL, NULL, 0);
    script->empty_set = value_new(script, VALUE_SET, 0, NULL, NULL, 0);
    script->no_events = events_from(script, list_open(script));
    struct list *tock = list_open(script);
    list_add(script, tock, value_integer(EVENT_TOCK));
    script->only_tock = events_from(script, tock);
    terms_start(script);
    take_new_declarations(script, argument);
}

struct script *script_load(struct source *source, const struct script_options *options,
                           struct diagnostics *diagnostics)
{
    struct program *program = program_load(source, options->timed, options->settings, diagnostics);
    if (program == NULL)
        return NULL;
    struct script *script = g_new0(struct script, 1);
    script->program = program;
    script->budget = options->budget;
    /* Loading is finished even if time is up, so that each assertion can be reported as unknown. */
    script->checkpoint = script->next_clock = UINT64_MAX;
    g_rec_mutex_init(&script->lock);
    script->events = event_table_new();
    script->markers = marker_table_new(options->budget);
    script->contents = g_new(struct script_contents, 1);
    *script->contents =
        (struct script_contents){g_ptr_array_new(), g_ptr_array_new(),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)source_free), NULL};
    if (!runtime_enter(script, NO_SPAN, diagnostics, start, NULL)) {
        script_free(script);
        return NULL;
    }
    script->checkpoint = script->next_clock = 0;
    return script;
}

void script_free(struct script *script)
{
    if (script == NULL)
        return;
    event_table_free(script->events);
    marker_table_free(script->markers);
    runtime_clear(script);
    program_free(script->program);
    g_ptr_array_unref(script->contents->assertions);
    g_ptr_array_unref(script->contents->prints);
    g_ptr_array_unref(script->contents->texts);
    g_free(script->contents);
    g_rec_mutex_clear(&script->lock);
    g_free(script);
}

bool script_extend(struct script *script, struct source *source, struct diagnostics *diagnostics)
{
    script_lock(script);
    bool extended = program_extend(script->program, source, diagnostics) &&
                    runtime_enter(script, NO_SPAN, diagnostics, take_new_declarations, NULL);
    script_unlock(script);
    return extended;
}

bool script_is_timed(const struct script *script)
{
    return program_is_timed(script->program);
}

bool script_declares(struct script *script, const char *name)
{
    script_lock(script);
    bool declared = program_find(script->program, name) != NULL;
    script_unlock(script);
    return declared;
}

void script_set_turn(struct script *script, struct budget *turn)
{
    /* The caps of markers are worked out once and kept, so that work is never cut short. */
    script->turn = script_is_timed(script) ? NULL : turn;
}

struct budget *script_budget(const struct script *script)
{
    return script->budget;
}

struct program *script_program(const struct script *script)
{
    return script->program;
}

const struct source *script_source(const struct script *script, size_t index)
{
    return program_source(script->program, index);
}

/* The result of `work`, or NULL if it fails. */
static const void *ask(struct script *script, void (*work)(struct script *, void *), struct request request,
                       struct span place, struct diagnostics *diagnostics)
{
    return runtime_enter(script, place, diagnostics, work, &request) ? request.result : NULL;
}

static const void *ask_about(struct script *script, void (*work)(struct script *, void *),
                             const struct value *value, struct span place, struct diagnostics *diagnostics)
{
    return value == NULL ? NULL : ask(script, work, (struct request){.value = value}, place, diagnostics);
}

static void evaluate_text(struct script *script, void *argument)
{
    struct request *request = argument;
    struct list *names = list_open(script), *symbols = list_open(script);
    for (size_t i = 0; i < request->count; i++)
        list_add(script, names, request->bindings[i].name);
    list_reserve(script, symbols, request->count);
    const struct node *node =
        program_expression(script->program, request->text, (const char *const *)names->at, request->count,
                           symbols->symbols, script->context.diagnostics);
    if (node == NULL)
        unwind(script, FAILURE_ERROR);
    take_new_declarations(script, NULL);
    note_marker_reads(script, node);
    for (size_t i = 0; i < request->count; i++)
        bind_symbol(script, symbols->symbols[i], request->bindings[i].value);
    request->result = evaluate(script, node);
}

const struct value *script_evaluate(struct script *script, struct span text, const struct binding *bindings,
                                    size_t binding_count, struct diagnostics *diagnostics)
{
    return ask(script, evaluate_text,
               (struct request){.text = text, .bindings = bindings, .count = binding_count}, text,
               diagnostics);
}

const struct value *script_evaluate_text(struct script *script, const char *text,
                                         struct diagnostics *diagnostics)
{
    struct source *source = source_from_text("<expression>", text);
    script_lock(script);
    g_ptr_array_add(script->contents->texts, source);
    script_unlock(script);
    return script_evaluate(script, source_whole(source), NULL, 0, diagnostics);
}

static void convert_integer(struct script *script, void *argument)
{
    struct request *request = argument;
    request->result = expect(script, request->value, VALUE_INTEGER);
}

bool script_integer(struct script *script, const struct value *value, struct span place, int64_t *integer,
                    struct diagnostics *diagnostics)
{
    value = ask_about(script, convert_integer, value, place, diagnostics);
    if (value != NULL)
        *integer = integer_of(value);
    return value != NULL;
}

static void convert_members(struct script *script, void *argument)
{
    struct request *request = argument;
    const struct value *value = force(script, request->value);
    if (kind_of(value) != VALUE_SEQUENCE) {
        request->result = set_listed(script, value);
        return;
    }
    struct list *items = list_open(script);
    sequence_items(script, normalise(script, value), items);
    request->result = value_from(script, VALUE_TUPLE, 0, NULL, items);
}

GPtrArray *script_members(struct script *script, const struct value *value, struct span place,
                          struct diagnostics *diagnostics)
{
    value = ask_about(script, convert_members, value, place, diagnostics);
    if (value == NULL)
        return NULL;
    GPtrArray *members = g_ptr_array_sized_new(value->count);
    for (size_t i = 0; i < value->count; i++)
        g_ptr_array_add(members, (void *)value->items[i]);
    return members;
}

static void convert_events(struct script *script, void *argument)
{
    struct request *request = argument;
    const struct value *value = normalise(script, request->value);
    if (kind_of(value) != VALUE_SET && kind_of(value) != VALUE_RULE)
        value = value_new(script, VALUE_SET, 0, NULL, &value, 1);
    request->result = events_of(script, value);
}

struct event_set *script_events(struct script *script, const struct value *value, struct span place,
                                struct diagnostics *diagnostics)
{
    const struct event_set *events = ask_about(script, convert_events, value, place, diagnostics);
    return events == NULL ? NULL : g_memdup2(events, sizeof *events + events->count * sizeof *events->items);
}

static const struct process *as_checked(struct script *script, const struct process *process)
{
    return script_is_timed(script) ? term_close(script, term_started(script, process), NULL) : process;
}

static void convert_process(struct script *script, void *argument)
{
    struct request *request = argument;
    request->result = as_checked(script, process_of(expect(script, request->value, VALUE_PROCESS)));
}

const struct process *script_process(struct script *script, const struct value *value, struct span place,
                                     struct diagnostics *diagnostics)
{
    return ask_about(script, convert_process, value, place, diagnostics);
}

static void convert_text(struct script *script, void *argument)
{
    struct request *request = argument;
    const struct value *value = normalise(script, request->value);
    GString *text = g_string_new(NULL);
    show_value(script, value, text);
    request->result = g_string_free(text, FALSE);
}

char *script_show(struct script *script, const struct value *value, struct diagnostics *diagnostics)
{
    return (char *)ask_about(script, convert_text, value, NO_SPAN, diagnostics);
}

static void name_event(struct script *script, void *argument)
{
    struct request *request = argument;
    request->result = event_name(script, request->event);
}

const char *script_event_name(struct script *script, event_id event)
{
    /* Results that were reached in time are still to be shown once it is up. */
    script_lock(script);
    script->checkpoint = UINT64_MAX;
    const char *name = ask(script, name_event, (struct request){.event = event}, NO_SPAN, NULL);
    script->checkpoint = 0;
    script_unlock(script);
    return name != NULL ? name : "?";
}

static void count_events(struct script *script, G_GNUC_UNUSED void *argument)
{
    number_channels(script);
}

size_t script_event_count(struct script *script)
{
    script_lock(script);
    runtime_enter(script, NO_SPAN, NULL, count_events, NULL);
    size_t count = event_count(script);
    script_unlock(script);
    return count;
}

static void hash_events(struct script *script, void *argument)
{
    *(uint64_t *)argument = event_order(script);
}

uint64_t script_event_order(struct script *script)
{
    uint64_t order = 0;
    runtime_enter(script, NO_SPAN, NULL, hash_events, &order);
    return order;
}

static void convert_event(struct script *script, void *argument)
{
    struct request *request = argument;
    request->result = value_integer(event_of(script, request->value));
}

bool script_find_event(struct script *script, const char *name, event_id *event)
{
    struct diagnostics *ignored = diagnostics_new();
    const struct value *number =
        ask_about(script, convert_event, script_evaluate_text(script, name, ignored), NO_SPAN, NULL);
    diagnostics_free(ignored);
    for (event_id reserved = EVENT_TAU; number == NULL && reserved <= EVENT_TIMEOUT; reserved++)
        if (strcmp(name, script_event_name(script, reserved)) == 0)
            number = value_integer(reserved);
    if (number != NULL)
        *event = integer_of(number);
    return number != NULL;
}

size_t script_assertion_count(const struct script *script)
{
    return script->contents->assertions->len;
}

const struct assertion *script_assertion(const struct script *script, size_t index)
{
    return &((const struct assertion_entry *)script->contents->assertions->pdata[index])->assertion;
}

static const struct process *evaluate_side(struct script *script, const struct node *assertion,
                                           const struct node *side)
{
    const struct process *process = as_checked(script, build(script, side));
    if (assertion->events == NULL)
        return process;
    struct list *rule = list_open(script);
    list_add(script, rule, evaluate_events(script, assertion->events));
    list_add(script, rule, script->no_events);
    return term_prioritise(script, process, rule);
}

static void evaluate_trace(struct script *script, const struct node *node, struct assertion *assertion)
{
    struct list *items = list_open(script);
    sequence_items(script, evaluate_as(script, node, VALUE_SEQUENCE), items);
    event_id *trace = allocate(script, items->count * sizeof *trace);
    script->context.at = node;
    for (size_t i = 0; i < items->count; i++)
        trace[i] = event_of(script, items->values[i]);
    assertion->trace = trace;
    assertion->trace_length = items->count;
}

static void evaluate_assertion(struct script *script, void *argument)
{
    struct assertion_entry *entry = script->contents->assertions->pdata[*(const size_t *)argument];
    const struct node *node = entry->node;
    if (entry->assertion.implementation != NULL)
        return;
    script->context.at = node;
    if (entry->assertion.property == PROPERTY_HAS_TRACE)
        evaluate_trace(script, node->left, &entry->assertion);
    else if (entry->assertion.property == PROPERTY_REFINEMENT)
        entry->assertion.specification = evaluate_side(script, node, node->left);
    entry->assertion.implementation = evaluate_side(script, node, node->right);
}

bool script_evaluate_assertion(struct script *script, size_t index, struct diagnostics *diagnostics)
{
    return runtime_enter(script, NO_SPAN, diagnostics, evaluate_assertion, &index);
}

struct span script_print(const struct script *script, size_t index)
{
    const GPtrArray *prints = script->contents->prints;
    return index < prints->len ? ((const struct node *)prints->pdata[index])->span : NO_SPAN;
}

static void find_architecture(struct script *script, void *argument)
{
    if (script->contents->architecture == NULL)
        script->contents->architecture = evaluate_architecture(script);
    ((struct request *)argument)->result = script->contents->architecture;
}

const struct architecture *script_architecture(struct script *script, struct diagnostics *diagnostics)
{
    return ask(script, find_architecture, (struct request){0}, NO_SPAN, diagnostics);
}
