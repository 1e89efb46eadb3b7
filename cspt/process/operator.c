/* Making operators, whose details are interned. */
#include <stdlib.h>
#include <string.h>

#include "cspt/evaluate/events.h"
#include "cspt/process/term.h"

/* `wanted` holds interned parts. It is copied member by member, because padding would be compared too. */
static const struct process *with_details(struct script *script, enum process_kind kind,
                                          struct process_details wanted,
                                          const struct process *const *operands, size_t count)
{
    struct process_details details;
    memset(&details, 0, sizeof details);
    details.set = wanted.set != NULL ? wanted.set : script->no_events;
    details.alphabets = wanted.alphabets;
    details.pairs = wanted.pairs;
    details.pair_count = wanted.pair_count;
    details.rules = wanted.rules;
    details.rule_count = wanted.rule_count;
    details.compression = wanted.compression;
    details.component = wanted.component;
    return term_operator(script, kind, intern_bytes(script, &details, sizeof details), operands, count);
}

const struct process *term_run(struct script *script, const struct event_set *events)
{
    struct list *steps = list_open(script);
    for (size_t i = 0; i < events->count; i++)
        add_step(script, steps, events->items[i], ITSELF);
    return term_menu(script, steps);
}

const struct process *term_with_set(struct script *script, enum process_kind kind,
                                    const struct event_set *set, const struct process *const *operands,
                                    size_t count)
{
    return with_details(script, kind, (struct process_details){.set = set}, operands, count);
}

const struct process *term_binary(struct script *script, enum process_kind kind, const struct event_set *set,
                                  const struct process *left, const struct process *right)
{
    return term_with_set(script, kind, set, (const struct process *[]){left, right}, 2);
}

const struct process *term_alphabetised(struct script *script, const struct process *const *operands,
                                        const struct event_set *const *alphabets, size_t count)
{
    struct process_details details = {.alphabets =
                                          intern_bytes(script, alphabets, count * sizeof *alphabets)};
    return with_details(script, PROCESS_PARALLEL, details, operands, count);
}

static int compare_pairs(const void *first, const void *second)
{
    const struct event_pair *left = first, *right = second;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    return (left->to > right->to) - (left->to < right->to);
}

const struct process *term_rename(struct script *script, const struct process *operand, struct list *events)
{
    size_t count = events->count / 2, kept = 0;
    struct list *space = list_open(script);
    list_reserve(script, space, count);
    struct event_pair *pairs = (struct event_pair *)space->at;
    for (size_t i = 0; i < count; i++)
        pairs[i] =
            (struct event_pair){integer_of(events->values[2 * i]), integer_of(events->values[2 * i + 1])};
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare_pairs(&pairs[kept - 1], &pairs[i]) != 0)
            pairs[kept++] = pairs[i];
    struct process_details details = {.pairs = intern_bytes(script, pairs, kept * sizeof *pairs),
                                      .pair_count = kept};
    list_close(script, events);
    return with_details(script, PROCESS_RENAME, details, &operand, 1);
}

const struct process *term_prioritise(struct script *script, const struct process *operand,
                                      struct list *rules)
{
    G_STATIC_ASSERT(sizeof(struct priority_rule) == 2 * sizeof *rules->at);
    struct process_details details = {.rules =
                                          intern_bytes(script, rules->at, rules->count * sizeof *rules->at),
                                      .rule_count = rules->count / 2};
    list_close(script, rules);
    return with_details(script, PROCESS_PRIORITY, details, &operand, 1);
}

const struct process *term_compress(struct script *script, const struct process *operand,
                                    enum compression compression)
{
    return with_details(script, PROCESS_COMPRESS, (struct process_details){.compression = compression},
                        &operand, 1);
}

const struct process *term_maximal_progress(struct script *script, const struct process *operand,
                                            const char *component)
{
    struct priority_rule rule = {script->only_tock, script->no_events};
    struct process_details details = {
        .rules = intern_bytes(script, &rule, sizeof rule), .rule_count = 1, .component = component};
    return with_details(script, PROCESS_PRIORITY, details, &operand, 1);
}

const struct process *term_close(struct script *script, const struct process *operand, const char *component)
{
    struct list *timeout = list_open(script);
    list_add(script, timeout, value_integer(EVENT_TIMEOUT));
    const struct process *hidden =
        term_with_set(script, PROCESS_HIDE, events_from(script, timeout), &operand, 1);
    return term_maximal_progress(script, hidden, component);
}

const struct process *term_labelled_sequence(struct script *script, const struct process *first,
                                             const struct process *second, const char *component)
{
    return with_details(script, PROCESS_SEQUENCE, (struct process_details){.component = component},
                        (const struct process *[]){first, second}, 2);
}
