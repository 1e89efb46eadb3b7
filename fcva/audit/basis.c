#include "fcva/audit/basis.h"

static void add_events(GArray *events, const struct event_set *more)
{
    g_array_append_vals(events, more->items, more->count);
}

struct event_set *basis_events(const struct basis *basis, const json_t *object, const char *field)
{
    g_autofree event_id *events = g_new0(event_id, field_count(object, field) + 1);
    FOR_ITEMS (name, object, field)
        if (!script_find_event(basis->script, text_of(name), &events[name_index]))
            return NULL;
    return event_set_new(events, field_count(object, field));
}

bool statement_can_restrict(const struct statement *statement)
{
    return statement->monitor != NULL && (!statement->sees_others || statement->claim->role == CLAIM_ASSUME);
}

const struct event_set *statement_read_events(const struct statement *statement)
{
    return statement->sees_others ? statement->alphabet : statement->mentioned;
}

bool statement_is_of_environment(const struct statement *statement)
{
    return statement->claim->role == CLAIM_ASSUME && statement->claim->owner == OWNER_SYSTEM;
}

bool statement_restricts_system(const struct statement *statement)
{
    return statement_is_of_environment(statement) && statement->exact && statement_can_restrict(statement);
}

bool statement_is_unused(const struct statement *statement)
{
    return statement_is_of_environment(statement) && !statement_restricts_system(statement);
}

bool statement_concerns(const struct basis *basis, const struct statement *statement, size_t component)
{
    if (statement->claim->owner != OWNER_SUBSYSTEM)
        return true;
    const struct subsystem *subsystem = &basis->architecture->subsystems[statement->claim->owner_index];
    for (size_t i = 0; i < subsystem->member_count; i++)
        if (subsystem->members[i] == component)
            return true;
    return false;
}

struct event_set *statement_concerned_events(const struct basis *basis, const struct statement *statement)
{
    struct scope members = scope_empty();
    for (size_t i = 0; i < basis->architecture->component_count; i++)
        if (statement_concerns(basis, statement, i))
            g_ptr_array_add(members.components, (void *)&basis->architecture->components[i]);
    struct event_set *events = scope_events(&members);
    scope_clear(&members);
    return events;
}

struct scope scope_empty(void)
{
    return (struct scope){g_ptr_array_new(), g_ptr_array_new()};
}

void scope_clear(struct scope *scope)
{
    g_ptr_array_unref(scope->components);
    g_ptr_array_unref(scope->assumed);
}

struct scope scope_of_system(const struct basis *basis)
{
    struct scope scope = scope_empty();
    for (size_t i = 0; i < basis->architecture->component_count; i++)
        g_ptr_array_add(scope.components, (void *)&basis->architecture->components[i]);
    for (size_t i = 0; i < basis->statement_count; i++)
        if (statement_restricts_system(&basis->statements[i]))
            g_ptr_array_add(scope.assumed, &basis->statements[i]);
    return scope;
}

struct event_set *scope_events(const struct scope *scope)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < scope->components->len; i++)
        add_events(events, ((const struct component *)scope->components->pdata[i])->alphabet);
    return event_set_new((const event_id *)events->data, events->len);
}

const struct process *scope_process(const struct basis *basis, const struct scope *scope,
                                    struct assembly assembly)
{
    g_autofree struct event_set *tock = event_set_new(&(event_id){EVENT_TOCK}, 1);
    g_autoptr(GPtrArray) operands = g_ptr_array_new(), alphabets = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < scope->components->len; i++) {
        const struct component *component = scope->components->pdata[i];
        g_ptr_array_add(operands, (void *)(assembly.ending ? component->ending : component->process));
        g_ptr_array_add(alphabets, event_set_union(component->alphabet, tock));
    }
    for (size_t i = 0; i < scope->assumed->len; i++) {
        const struct statement *statement = scope->assumed->pdata[i];
        g_ptr_array_add(operands, (void *)(assembly.lenient ? statement->lenient : statement->monitor));
        /* A broken monitor that is lenient stops all the events of its component, and not just those it
         * names. */
        g_ptr_array_add(
            alphabets,
            event_set_union(assembly.lenient ? statement->alphabet : statement_read_events(statement), tock));
    }
    if (assembly.free != NULL || operands->len == 0) {
        struct event_set *events = event_set_union(assembly.free != NULL ? assembly.free : tock, tock);
        g_ptr_array_add(operands, (void *)process_run(basis->script, events));
        g_ptr_array_add(alphabets, events);
    }
    return process_alphabetised(basis->script, (const struct process *const *)operands->pdata,
                                (const struct event_set *const *)alphabets->pdata, operands->len);
}
