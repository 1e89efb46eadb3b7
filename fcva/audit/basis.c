#include "fcva/audit/basis.h"

#include "cctl2cspt/monitor.h"
#include "cctl2cspt/translate.h"

/* What is claimed if there are no requirements. Only an imported model has the last. */
static const struct claim default_claims[] = {
    {.role = CLAIM_REQUIRE, .kind = CLAIM_DEADLOCK_FREE, .name = "Deadlock", .written = "deadlock free"},
    {.role = CLAIM_REQUIRE, .kind = CLAIM_TIMELOCK_FREE, .name = "Timelock", .written = "timelock free"},
    {.role = CLAIM_REQUIRE,
     .name = "Bounds",
     .written = "no queue overflows and no variable leaves its range"},
};

static void add_events(GArray *events, const struct event_set *more)
{
    g_array_append_vals(events, more->items, more->count);
}

static struct event_set *copy_of(const struct event_set *events)
{
    return event_set_new(events->items, events->count);
}

static const struct process *process_named(const struct basis *basis, const char *name)
{
    const struct value *value = script_evaluate_text(basis->script, name, basis->diagnostics);
    return script_process(basis->script, value, NO_SPAN, basis->diagnostics);
}

static void survey(const struct basis *basis, struct statement *statement)
{
    const struct claim *claim = statement->claim;
    const struct formula *formulas[] = {claim->formula, claim->from, claim->to};
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(event_id));
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        if (formulas[i] == NULL)
            continue;
        g_autofree struct event_set *named = formula_events(formulas[i]);
        add_events(events, named);
        statement->sees_others |= formula_sees_other_events(formulas[i]);
    }
    g_autofree struct event_set *named = event_set_new((const event_id *)events->data, events->len);
    statement->mentioned = event_set_intersection(named, basis->events);
    statement->alphabet =
        copy_of(claim->owner == OWNER_COMPONENT ? basis->architecture->components[claim->owner_index].alphabet
                : statement->sees_others        ? basis->events
                                                : statement->mentioned);
}

static bool translate(struct basis *basis, struct statement *statement)
{
    const struct claim *claim = statement->claim;
    enum fragment fragment = claim->formula == NULL ? FRAGMENT_NONE : formula_fragment(claim->formula, NULL);
    if (fragment == FRAGMENT_NONE)
        return true;
    struct translation *translation =
        translate_formula(basis->script, claim->formula, statement->alphabet, claim->name);
    if (translation == NULL)
        return false;
    g_string_append_printf(basis->generated, "%s\n", translation->text);
    if (script_extend(basis->script, source_from_text("specification", translation->text),
                      basis->diagnostics)) {
        statement->specification = process_named(basis, translation->specification);
        statement->monitor = process_named(basis, translation->monitor);
        statement->lenient = process_named(basis, translation->lenient);
    }
    statement->exact = fragment == FRAGMENT_EXACT;
    statement->broken_at_start = translation->broken_at_start;
    translation_free(translation);
    return statement->specification != NULL && statement->monitor != NULL && statement->lenient != NULL;
}

static bool add_statements(struct basis *basis)
{
    const struct model *model = basis->model;
    basis->claims =
        claims_bind(model->requirements, basis->script, model_vocabulary(model), basis->diagnostics);
    if (basis->claims == NULL)
        return false;
    bool by_default = basis->claims->count == 0;
    basis->statement_count =
        by_default ? G_N_ELEMENTS(default_claims) - (model->import == NULL) : basis->claims->count;
    basis->statements = g_new0(struct statement, basis->statement_count);
    for (size_t i = 0; i < basis->statement_count; i++) {
        struct statement *statement = &basis->statements[i];
        statement->claim = by_default ? &default_claims[i] : &basis->claims->items[i];
        statement->about_bounds = by_default && i + 1 == G_N_ELEMENTS(default_claims);
        g_hash_table_insert(basis->statement_names, (void *)statement->claim->name, statement);
        survey(basis, statement);
        if (!translate(basis, statement))
            return false;
        basis->has_unused_assumption |=
            statement_is_of_environment(statement) && !statement_restricts_system(statement);
    }
    return true;
}

static bool add_components(struct basis *basis)
{
    basis->architecture = script_architecture(basis->script, basis->diagnostics);
    if (basis->architecture == NULL)
        return false;
    struct scope system = scope_of_system(basis);
    for (size_t i = 0; i < system.components->len; i++) {
        const struct component *component = system.components->pdata[i];
        g_hash_table_insert(basis->component_names, (void *)component->name.full, (void *)component);
    }
    basis->events = scope_events(&system);
    scope_clear(&system);
    const struct import *import = basis->model->import;
    const char *text = import == NULL ? "{}" : field_text(import_description(import), "bound_events");
    basis->bound_events =
        script_events(basis->script, script_evaluate_text(basis->script, text, basis->diagnostics), NO_SPAN,
                      basis->diagnostics);
    return basis->bound_events != NULL;
}

struct basis *basis_new(const struct model *model, struct diagnostics *diagnostics)
{
    struct basis *basis = g_new(struct basis, 1);
    *basis = (struct basis){.model = model,
                            .script = model->script,
                            .diagnostics = diagnostics,
                            .statement_names = g_hash_table_new(g_str_hash, g_str_equal),
                            .component_names = g_hash_table_new(g_str_hash, g_str_equal),
                            .generated = g_string_new(NULL)};
    if (!add_components(basis) || !add_statements(basis))
        g_clear_pointer(&basis, basis_free);
    return basis;
}

void basis_free(struct basis *basis)
{
    if (basis == NULL)
        return;
    for (size_t i = 0; i < basis->statement_count; i++) {
        g_free(basis->statements[i].alphabet);
        g_free(basis->statements[i].mentioned);
    }
    g_free(basis->statements);
    g_clear_pointer(&basis->claims, claims_free);
    g_free(basis->events);
    g_free(basis->bound_events);
    g_hash_table_unref(basis->statement_names);
    g_hash_table_unref(basis->component_names);
    g_string_free(basis->generated, TRUE);
    g_free(basis);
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
