#include "cspt/evaluate/architecture.h"

#include <stdlib.h>

#include "cspt/evaluate/build.h"
#include "cspt/evaluate/events.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/set.h"
#include "cspt/evaluate/show.h"
#include "cspt/process/markers.h"

/* A component or a subsystem. Its key is the value that names it in the body of a subsystem. */
struct member {
    const struct node *declaration;
    const struct value *key;
    struct component component; /* of a subsystem, only the name */
    size_t index;               /* among the components */
    const struct value *body;   /* of a subsystem */
    uint32_t stamp;
    bool being_listed;
};

static const char *full_name(struct script *script, const struct symbol *family, const struct value *key)
{
    GString *text = g_string_new(family->name);
    if (key->kind == VALUE_TUPLE)
        show_value(script, key, text);
    char *name = arena_allocate(&script->arena, script->budget, text->len + 1);
    if (name != NULL)
        memcpy(name, text->str, text->len);
    g_string_free(text, TRUE);
    if (name == NULL)
        unwind(script, FAILURE_BUDGET);
    return name;
}

static const struct value *key_of(struct script *script, const struct node *declaration)
{
    if (declaration->statements.count == 0)
        return value_symbol(script, declaration->symbol);
    struct list *arguments = list_open(script);
    for (size_t i = 0; i < declaration->statements.count; i++) {
        const struct symbol *parameter = declaration->statements.at[i]->left->symbol;
        list_add(script, arguments, normalise(script, script->symbols[parameter->id].value));
    }
    return value_from(script, VALUE_TUPLE, 0, declaration->symbol, arguments);
}

static const struct event_set *interface_events(struct script *script, const struct node *node)
{
    const struct event_set *events = evaluate_events(script, node);
    if (event_set_has(events, EVENT_TOCK))
        fail_about(script, "leave it out: every component takes part in tock",
                   "tock cannot be an input, an output or a label", NULL, NULL);
    return events;
}

static void evaluate_component(struct script *script, const struct node *declaration,
                               struct component *component)
{
    component->inputs = interface_events(script, declaration->items.at[0]);
    component->outputs = interface_events(script, declaration->items.at[1]);
    component->labels = interface_events(script, declaration->items.at[2]);
    component->alphabet =
        events_union(script, events_union(script, component->inputs, component->outputs), component->labels);
    const struct process *body = build(script, declaration->right);
    script->context.at = declaration;
    const struct process *started = term_started(script, body);
    component->process = component->ending = term_close(script, started, component->name.full);
    if (term_may_terminate(script, body)) {
        const struct process *plain = term_close(script, started, NULL);
        component->process = term_labelled_sequence(script, plain, script->timed_stop, component->name.full);
        component->ending = term_labelled_sequence(script, plain, script->timed_skip, component->name.full);
    }
}

static void add_member(struct script *script, const struct node *declaration, struct list *members)
{
    struct member *member = allocate(script, sizeof *member);
    const struct value *key = key_of(script, declaration);
    *member = (struct member){.declaration = declaration, .key = key};
    member->component.name =
        (struct instance_name){declaration->symbol->span, declaration->symbol->name,
                               full_name(script, declaration->symbol, key), key->items, key->count};
    if (declaration->kind == NODE_COMPONENT)
        evaluate_component(script, declaration, &member->component);
    else
        member->body = set_listed(script, evaluate(script, declaration->right));
    list_add(script, members, member);
}

static void list_components(struct script *script, const struct list *members, struct member *member,
                            struct list *indices);

/* The name of a family stands for all its members. */
static void list_named(struct script *script, const struct list *members, const struct value *key,
                       struct list *indices)
{
    bool named = kind_of(key) == VALUE_SYMBOL || (kind_of(key) == VALUE_TUPLE && key->head != NULL);
    if (named && key->memo != NULL) {
        list_components(script, members, (struct member *)key->memo, indices);
        return;
    }
    if (!named || (key->symbol->kind != SYMBOL_COMPONENT && key->symbol->kind != SYMBOL_SUBSYSTEM))
        fail_about(script, NULL, "%s is not a component or a subsystem", key, NULL);
    if (key->kind == VALUE_TUPLE)
        fail_about(script, NULL, "%s has no member %s", value_symbol(script, key->symbol), key);
    for (size_t i = 0; i < members->count; i++)
        if (((const struct member *)members->at[i])->key->symbol == key->symbol)
            list_components(script, members, (struct member *)members->at[i], indices);
}

static void list_components(struct script *script, const struct list *members, struct member *member,
                            struct list *indices)
{
    check_depth(script);
    if (member->being_listed)
        fail(script, "the subsystem %s contains itself", member->component.name.full);
    if (member->stamp == script->stamp)
        return;
    member->stamp = script->stamp;
    if (member->body == NULL) {
        list_add(script, indices, value_integer((int64_t)member->index));
        return;
    }
    member->being_listed = true;
    for (size_t i = 0; i < member->body->count; i++) {
        script->context.at = member->declaration->right;
        list_named(script, members, member->body->items[i], indices);
    }
    member->being_listed = false;
}

static struct subsystem evaluate_subsystem(struct script *script, const struct list *members,
                                           struct member *member)
{
    struct list *list = list_open(script);
    script->stamp++;
    list_components(script, members, member, list);
    const struct value *sorted = set_from(script, list);
    size_t *indices = allocate(script, sorted->count * sizeof *indices);
    for (size_t i = 0; i < sorted->count; i++)
        indices[i] = integer_of(sorted->items[i]);
    return (struct subsystem){member->component.name, indices, sorted->count};
}

const struct architecture *evaluate_architecture(struct script *script)
{
    struct list *members = list_open(script);
    for (size_t i = 0; i < script->declaration_count; i++) {
        const struct node *declaration = program_declaration(script->program, i);
        if (declaration->kind == NODE_COMPONENT || declaration->kind == NODE_SUBSYSTEM)
            for_each_solution(script, &declaration->statements, add_member, declaration, members);
    }
    struct architecture *architecture = allocate(script, sizeof *architecture);
    struct component *components = allocate(script, members->count * sizeof *components);
    struct subsystem *subsystems = allocate(script, members->count * sizeof *subsystems);
    *architecture = (struct architecture){.components = components, .subsystems = subsystems};
    size_t mark = script->trail_count;
    for (size_t i = 0; i < members->count; i++) {
        struct member *member = (struct member *)members->at[i];
        /* A key is normal, so its memo is free to lead to its member for a while. */
        trail_set(script, &value_notes(member->key)->memo, member);
        if (member->body == NULL) {
            member->index = architecture->component_count++;
            components[member->index] = member->component;
        }
    }
    for (size_t i = 0; i < members->count; i++)
        if (((const struct member *)members->at[i])->body != NULL)
            subsystems[architecture->subsystem_count++] =
                evaluate_subsystem(script, members, (struct member *)members->at[i]);
    trail_undo(script, mark);
    list_close(script, members);
    return architecture;
}
