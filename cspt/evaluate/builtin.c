/* The builtins on data. Those that make processes are in process_builtin.c. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/relation.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/term.h"

const struct value *builtin_value(struct script *script, const struct node *name)
{
    bool timed = name->time != TIME_NONE;
    switch (name->symbol->builtin) {
    case BUILTIN_STOP:
        return value_process(timed ? script->timed_stop : script->stop);
    case BUILTIN_SKIP:
        return value_process(timed ? script->timed_skip : script->skip);
    case BUILTIN_DIV:
        return value_process(script->divergence);
    case BUILTIN_INT:
        return set_interval(script, INTEGER_MINIMUM, INTEGER_MAXIMUM);
    case BUILTIN_BOOL:
        return value_new(script, VALUE_SET, 0, NULL,
                         (const struct value *[]){value_boolean(false), value_boolean(true)}, 2);
    case BUILTIN_CHAR:
        return set_rule(script, RULE_CHARACTERS, NULL, 0);
    case BUILTIN_PROC:
        return set_rule(script, RULE_PROCESSES, NULL, 0);
    case BUILTIN_EVENTS:
        return all_events(script, facts_of(script, name)->visible_declarations);
    case BUILTIN_EMPTY_MAP:
        return value_new(script, VALUE_MAP, 0, NULL, NULL, 0);
    default:
        return value_new(script, VALUE_BUILTIN, name->symbol->builtin, NULL,
                         (const struct value *[]){value_integer(name->time)}, 1);
    }
}

static size_t parameter_count(enum builtin builtin)
{
    switch (builtin) {
    case BUILTIN_UNION:
    case BUILTIN_INTER:
    case BUILTIN_DIFF:
    case BUILTIN_MEMBER:
    case BUILTIN_ELEM:
    case BUILTIN_MAP_LOOKUP:
    case BUILTIN_MAP_MEMBER:
    case BUILTIN_MAP_UPDATE_MULTIPLE:
    case BUILTIN_MAP_DELETE:
    case BUILTIN_ALL_MAPS:
    case BUILTIN_TRANSITIVE_CLOSURE:
    case BUILTIN_BUFFER:
    case BUILTIN_PRIORITISE:
    case BUILTIN_PRIORITISE_NOCACHE:
    case BUILTIN_LAZY_COMPILE:
        return 2;
    case BUILTIN_MAP_UPDATE:
    case BUILTIN_WEAK_BUFFER:
    case BUILTIN_TRACE_WATCHDOG:
    case BUILTIN_FAILURE_WATCHDOG:
        return 3;
    case BUILTIN_SIGNAL_BUFFER:
    case BUILTIN_PRIORITISE_ORDER:
        return 4;
    default:
        return 1;
    }
}

static const struct value *union_of(struct script *script, const struct value *const *sets, size_t count)
{
    struct list *list = list_open(script);
    list_add_all(script, list, sets, count);
    return set_union(script, list);
}

static const struct value *combine_all(struct script *script, enum builtin builtin, const struct value *sets)
{
    sets = set_listed(script, sets);
    if (builtin == BUILTIN_UNION_ALL)
        return union_of(script, sets->items, sets->count);
    if (sets->count == 0)
        fail(script, "Inter of no sets is not defined");
    const struct value *result = sets->items[0];
    for (size_t i = 1; i < sets->count; i++)
        result = set_intersection(script, result, sets->items[i]);
    return result;
}

static const struct value *set_of_sequence(struct script *script, const struct value *sequence)
{
    struct list *members = list_open(script);
    sequence_items(script, sequence, members);
    return set_from(script, members);
}

static const struct value *part_of_cell(struct script *script, enum builtin builtin,
                                        const struct value *sequence)
{
    sequence = expect(script, sequence, VALUE_SEQUENCE);
    if (sequence->count == 0)
        fail(script, "the empty sequence has no %s", builtin_table[builtin].name);
    return force(script, sequence->items[builtin == BUILTIN_TAIL]);
}

static const struct value *look_up_key(struct script *script, const struct value *map,
                                       const struct value *key)
{
    const struct value *value = map_find(script, map, key);
    if (value == NULL)
        fail_about(script, "test for the key with mapMember", "the key %s is not in %s", key, map);
    return force(script, value);
}

static const struct value *show_as_text(struct script *script, const struct value *value)
{
    value = normalise(script, value);
    struct list *characters = list_open(script);
    GString *text = g_string_new(NULL);
    show_value(script, value, text);
    size_t length = g_utf8_strlen(text->str, -1);
    bool fits = budget_reserve(script->budget, &characters->at, length, sizeof *characters->at);
    for (const char *next = text->str; fits && *next != '\0'; next = g_utf8_next_char(next))
        characters->at[characters->count++] = value_character(g_utf8_get_char(next));
    g_string_free(text, TRUE);
    if (!fits)
        unwind(script, FAILURE_BUDGET);
    return sequence_from(script, characters, script->empty_sequence);
}

_Noreturn static void raise_error(struct script *script, const struct value *message)
{
    message = expect(script, normalise(script, message), VALUE_SEQUENCE);
    GString *text = g_string_new(NULL);
    for (; message->count > 0; message = message->items[1])
        if (kind_of(message->items[0]) == VALUE_CHARACTER)
            g_string_append_unichar(text, character_of(message->items[0]));
    report(script, "%s", text->len > 0 ? text->str : "the script calls error");
    g_string_free(text, TRUE);
    unwind(script, FAILURE_ERROR);
}

static const struct value *rule_over(struct script *script, enum rule rule, const struct value *const *sets,
                                     size_t count)
{
    const struct value *forced[] = {expect_set(script, sets[0]), expect_set(script, sets[count - 1])};
    return set_rule(script, rule, forced, count);
}

const struct value *apply_builtin(struct script *script, const struct value *function,
                                  const struct value *const *arguments, size_t count)
{
    enum builtin builtin = function->form;
    if (count != parameter_count(builtin))
        fail(script, "%s takes %zu arguments, and is given %zu", builtin_table[builtin].name,
             parameter_count(builtin), count);
    const struct value *first = arguments[0], *last = arguments[count - 1];
    switch (builtin) {
    case BUILTIN_UNION:
        return union_of(script, arguments, 2);
    case BUILTIN_INTER:
        return set_intersection(script, first, last);
    case BUILTIN_DIFF:
        return set_difference(script, first, last);
    case BUILTIN_UNION_ALL:
    case BUILTIN_INTER_ALL:
        return combine_all(script, builtin, first);
    case BUILTIN_MEMBER:
        return value_boolean(set_has(script, last, first));
    case BUILTIN_CARD:
        return value_integer((int64_t)set_count(script, first));
    case BUILTIN_EMPTY:
        return value_boolean(set_is_empty(script, first));
    case BUILTIN_SET:
        return set_of_sequence(script, first);
    case BUILTIN_SEQ:
        return set_sequence(script, first);
    case BUILTIN_ALL_SETS:
        return rule_over(script, RULE_SUBSETS, arguments, count);
    case BUILTIN_ALL_SEQUENCES:
        return rule_over(script, RULE_SEQUENCES, arguments, count);
    case BUILTIN_ALL_MAPS:
        return rule_over(script, RULE_MAPS, arguments, count);
    case BUILTIN_LENGTH:
        return value_integer((int64_t)sequence_length(script, first));
    case BUILTIN_NULL:
        return value_boolean(expect(script, first, VALUE_SEQUENCE)->count == 0);
    case BUILTIN_HEAD:
    case BUILTIN_TAIL:
        return part_of_cell(script, builtin, first);
    case BUILTIN_CONCAT:
        return sequence_concat(script, first);
    case BUILTIN_ELEM:
        return value_boolean(sequence_has(script, last, first));
    case BUILTIN_MAP_FROM_LIST:
        return map_with_all(script, value_new(script, VALUE_MAP, 0, NULL, NULL, 0), first, false);
    case BUILTIN_MAP_TO_LIST:
        return map_pairs(script, first);
    case BUILTIN_MAP_LOOKUP:
        return look_up_key(script, first, last);
    case BUILTIN_MAP_MEMBER:
        return value_boolean(map_find(script, first, last) != NULL);
    case BUILTIN_MAP_UPDATE:
        return map_with(script, first, arguments[1], last);
    case BUILTIN_MAP_UPDATE_MULTIPLE:
        return map_with_all(script, first, last, true);
    case BUILTIN_MAP_DELETE:
        return map_with(script, first, last, NULL);
    case BUILTIN_EXTENSIONS:
        return extensions(script, first);
    case BUILTIN_PRODUCTIONS:
        return productions(script, first);
    case BUILTIN_ERROR:
        raise_error(script, first);
    case BUILTIN_SHOW:
        return show_as_text(script, first);
    case BUILTIN_TRANSITIVE_CLOSURE:
        return relation_representatives(script, first, last);
    case BUILTIN_TRANSPOSE:
        return relation_transpose(script, first);
    case BUILTIN_RELATIONAL_IMAGE:
    case BUILTIN_RELATIONAL_INVERSE_IMAGE:
        if (function->count == 1)
            return value_new(script, VALUE_BUILTIN, builtin, NULL,
                             (const struct value *[]){function->items[0], first}, 2);
        return relation_image(script, function->items[1], builtin == BUILTIN_RELATIONAL_INVERSE_IMAGE, first);
    default:
        return value_process(build_builtin(script, builtin, integer_of(function->items[0]), arguments));
    }
}
