/* The public face of terms: each function takes the lock, and turns unwinding into a result. */
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/markers.h"

/* The arguments of any of the functions, and its result. */
struct request {
    const struct process *process;
    enum process_kind kind;
    const struct process *const *operands;
    size_t count;
    const struct event_set *set;
    const void *items; /* events, alphabets, pairs, rules or components */
    size_t item_count;
    enum compression compression;
    bool may_end;
    const struct process *(*make)(struct script *script, const struct request *request);
    const struct process *result;
};

static void serve(struct script *script, void *argument)
{
    struct request *request = argument;
    request->result = request->make(script, request);
}

static const struct process *ask(struct script *script, struct request request,
                                 struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < request.count; i++)
        if (request.operands[i] == NULL)
            return NULL;
    return runtime_enter(script, NO_SPAN, diagnostics, serve, &request) ? request.result : NULL;
}

static const struct process *make_unfolded(struct script *script, const struct request *request)
{
    return term_unfold(script, request->operands[0]);
}

const struct process *process_unfold(struct script *script, const struct process *process,
                                     struct diagnostics *diagnostics)
{
    if (process == NULL || process->kind <= PROCESS_MENU)
        return process;
    return ask(script, (struct request){.make = make_unfolded, .operands = &process, .count = 1},
               diagnostics);
}

const struct process *process_known_state(const struct process *process)
{
    const struct process *shaped = term_of(process)->shaped;
    return shaped == NULL || (const void *)shaped == IN_PROGRESS || term_of(shaped)->needs_markers ? NULL
                                                                                                   : shaped;
}

void process_prefetch(const struct process *process)
{
    __builtin_prefetch(term_of(process));
    __builtin_prefetch(process);
}

static const struct process *make_rebuilt(struct script *script, const struct request *request)
{
    const struct process *process = request->process;
    term_inherit_site(script, process);
    return term_operator(script, process->kind, process->details, request->operands, request->count);
}

const struct process *process_with_operands(struct script *script, const struct process *process,
                                            const struct process *const *operands)
{
    if (process == NULL)
        return NULL;
    return ask(script,
               (struct request){
                   .make = make_rebuilt, .process = process, .operands = operands, .count = process->count},
               NULL);
}

static const struct process *make_older(struct script *script, const struct request *request)
{
    return term_after_tock(script, request->process);
}

const struct process *process_after_tock(struct script *script, const struct process *waiting)
{
    if (waiting == NULL || !waiting->holds_markers)
        return waiting;
    return ask(script, (struct request){.make = make_older, .process = waiting}, NULL);
}

const struct process *process_terminated(struct script *script)
{
    return script->terminated;
}

static const struct process *make_menu(struct script *script, const struct request *request)
{
    const event_id *events = request->items;
    struct list *steps = list_open(script);
    for (size_t i = 0; i < request->count; i++)
        add_step(script, steps, events[i], request->operands[i]);
    return term_menu(script, steps);
}

const struct process *process_menu(struct script *script, const event_id *events,
                                   const struct process *const *targets, size_t count)
{
    return ask(script,
               (struct request){.make = make_menu, .items = events, .operands = targets, .count = count},
               NULL);
}

static const struct process *make_run(struct script *script, const struct request *request)
{
    return term_run(script, request->set);
}

const struct process *process_run(struct script *script, const struct event_set *events)
{
    return ask(script, (struct request){.make = make_run, .set = events}, NULL);
}

static const struct process *make_with_set(struct script *script, const struct request *request)
{
    return term_with_set(script, request->kind, events_copy(script, request->set), request->operands,
                         request->count);
}

static const struct process *with_set(struct script *script, enum process_kind kind,
                                      const struct event_set *set, const struct process *const *operands,
                                      size_t count)
{
    return ask(script,
               (struct request){
                   .make = make_with_set, .kind = kind, .set = set, .operands = operands, .count = count},
               NULL);
}

const struct process *process_parallel(struct script *script, const struct process *const *operands,
                                       size_t count, const struct event_set *synchronised)
{
    return with_set(script, PROCESS_PARALLEL, synchronised, operands, count);
}

const struct process *process_sequence(struct script *script, const struct process *first,
                                       const struct process *second)
{
    return with_set(script, PROCESS_SEQUENCE, script->no_events, (const struct process *[]){first, second},
                    2);
}

const struct process *process_hide(struct script *script, const struct process *process,
                                   const struct event_set *hidden)
{
    return with_set(script, PROCESS_HIDE, hidden, &process, 1);
}

static const struct process *make_alphabetised(struct script *script, const struct request *request)
{
    const struct event_set *const *alphabets = request->items;
    struct list *copies = list_open(script);
    for (size_t i = 0; i < request->count; i++)
        list_add(script, copies, events_copy(script, alphabets[i]));
    return term_alphabetised(script, request->operands, (const struct event_set *const *)copies->at,
                             request->count);
}

const struct process *process_alphabetised(struct script *script, const struct process *const *operands,
                                           const struct event_set *const *alphabets, size_t count)
{
    return ask(
        script,
        (struct request){.make = make_alphabetised, .items = alphabets, .operands = operands, .count = count},
        NULL);
}

static const struct process *make_renamed(struct script *script, const struct request *request)
{
    const struct event_pair *pairs = request->items;
    struct list *events = list_open(script);
    for (size_t i = 0; i < request->item_count; i++) {
        list_add(script, events, value_integer(pairs[i].from));
        list_add(script, events, value_integer(pairs[i].to));
    }
    return term_rename(script, request->operands[0], events);
}

const struct process *process_rename(struct script *script, const struct process *process,
                                     const struct event_pair *pairs, size_t count)
{
    return ask(
        script,
        (struct request){
            .make = make_renamed, .items = pairs, .item_count = count, .operands = &process, .count = 1},
        NULL);
}

static const struct process *make_compressed(struct script *script, const struct request *request)
{
    return term_compress(script, request->operands[0], request->compression);
}

const struct process *process_compress(struct script *script, const struct process *process,
                                       enum compression compression)
{
    return ask(script,
               (struct request){
                   .make = make_compressed, .compression = compression, .operands = &process, .count = 1},
               NULL);
}

static const struct process *make_closed(struct script *script, const struct request *request)
{
    return term_close(script, request->operands[0], NULL);
}

const struct process *process_close(struct script *script, const struct process *process)
{
    return ask(script, (struct request){.make = make_closed, .operands = &process, .count = 1}, NULL);
}

static const struct process *make_system(struct script *script, const struct request *request)
{
    const struct component *const *components = request->items;
    if (request->item_count == 0)
        return request->may_end ? script->timed_skip : script->timed_stop;
    struct list *operands = list_open(script), *alphabets = list_open(script);
    for (size_t i = 0; i < request->item_count; i++) {
        list_add(script, operands, request->may_end ? components[i]->ending : components[i]->process);
        list_add(script, alphabets,
                 events_union(script, events_copy(script, components[i]->alphabet), script->only_tock));
    }
    return term_alphabetised(script, operands->terms, (const struct event_set *const *)alphabets->at,
                             operands->count);
}

const struct process *process_system(struct script *script, const struct component *const *components,
                                     size_t count, bool may_end)
{
    return ask(
        script,
        (struct request){.make = make_system, .items = components, .item_count = count, .may_end = may_end},
        NULL);
}

static char *call_text(struct script *script, const struct process *call)
{
    GString *text = g_string_new(NULL);
    show_briefly(script, value_process(call), text);
    return g_string_free(text, FALSE);
}

struct process_description process_describe(struct script *script, const struct process *process)
{
    script_lock(script);
    const struct site *site = &term_of(process)->site;
    GString *markers = g_string_new(NULL);
    if (site->markers != NULL)
        show_markers(site->markers, markers);
    struct process_description description = {
        .state = call_text(script, site->within != NULL ? site->within : process),
        .markers = g_string_free(markers, FALSE),
        .place = site->node != NULL ? site->node->span : NO_SPAN,
    };
    script_unlock(script);
    return description;
}

/* The call that a term begins with, through the operators that wrap one process; or NULL. */
static const struct process *leading_call(const struct process *process)
{
    while (is_lazy(process, LAZY_AGED) ||
           (process->kind >= PROCESS_SEQUENCE && process->kind != PROCESS_LAZY))
        process = process->kind == PROCESS_LAZY ? lazy_body(process) : process->operands[0];
    if (!is_lazy(process, LAZY_CLOSURE))
        return is_lazy(process, LAZY_CALL) ? process : NULL;
    const struct process *shaped = term_of(process)->shaped;
    /* A process that was passed as a value has no name but that of its first state. */
    while (shaped != NULL && shaped->kind >= PROCESS_SEQUENCE && shaped->kind != PROCESS_LAZY)
        shaped = shaped->operands[0];
    return shaped != NULL && shaped->kind == PROCESS_MENU ? term_of(shaped)->site.within : NULL;
}

char *process_operand_name(struct script *script, const struct process *parallel, size_t index)
{
    script_lock(script);
    const struct process *written = term_of(parallel)->site.written;
    const struct process *call = leading_call(
        (written != NULL && written->count == parallel->count ? written : parallel)->operands[index]);
    char *name = call != NULL ? call_text(script, call) : NULL;
    script_unlock(script);
    return name;
}
