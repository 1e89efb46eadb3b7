#include "fcva/audit/basis.h"

#include "fcva/audit/formulas.h"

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

struct event_set *basis_events(const struct basis *basis, const json_t *object, const char *field)
{
    g_autofree event_id *events = g_new0(event_id, field_count(object, field) + 1);
    FOR_ITEMS (name, object, field)
        if (!script_find_event(basis->script, text_of(name), &events[name_index]))
            return NULL;
    return event_set_new(events, field_count(object, field));
}

/* A component may be called "system", so the role and the verdict say where to look for the name. */
static bool find_owner(const struct basis *basis, const json_t *result, GHashTable *shown_names,
                       struct claim *claim)
{
    const char *name = field_text(result, "owner");
    const struct component *component = g_hash_table_lookup(shown_names, name);
    bool of_system = g_str_equal(name, "system");
    if (claim->role == CLAIM_GUARANTEE ||
        (claim->role == CLAIM_ASSUME &&
         !(of_system && (component == NULL || field_is(result, "verdict", "assumed"))))) {
        claim->owner = OWNER_COMPONENT;
        claim->owner_index = component == NULL ? 0 : (size_t)(component - basis->architecture->components);
        return component != NULL;
    }
    for (size_t i = 0; !of_system && i < basis->architecture->subsystem_count; i++) {
        if (g_str_equal(name, basis->architecture->subsystems[i].name.full)) {
            claim->owner = OWNER_SUBSYSTEM;
            claim->owner_index = i;
        }
    }
    return of_system || claim->owner == OWNER_SUBSYSTEM;
}

static enum claim_kind kind_of(const json_t *result)
{
    const char *written = field_text(result, "formula");
    if (field_is(result, "kind", "query"))
        return g_str_has_prefix(written, "min") ? CLAIM_MIN_DELAY : CLAIM_MAX_DELAY;
    if (json_object_get(result, "universal") != NULL)
        return CLAIM_FORMULA;
    return g_str_has_prefix(written, "deadlock")   ? CLAIM_DEADLOCK_FREE
           : g_str_has_prefix(written, "timelock") ? CLAIM_TIMELOCK_FREE
                                                   : CLAIM_FORMULA;
}

static bool read_processes(const struct basis *basis, const json_t *process, struct statement *statement)
{
    statement->specification = process_named(basis, field_text(process, "specification"));
    statement->monitor = process_named(basis, field_text(process, "monitor"));
    statement->lenient = process_named(basis, field_text(process, "lenient"));
    statement->exact = field_has(process, "exact");
    statement->broken_at_start = field_has(process, "broken_at_start");
    statement->sees_others = field_has(process, "sees_others");
    return statement->specification != NULL && statement->monitor != NULL && statement->lenient != NULL;
}

static bool read_statement(const struct basis *basis, const json_t *result, GHashTable *shown_names,
                           struct statement *statement)
{
    struct claim *claim = statement->claim = g_new(struct claim, 1);
    *claim = (struct claim){.kind = kind_of(result),
                            .name = field_text(result, "name"),
                            .written = field_text(result, "formula")};
    while (claim->role < CLAIM_QUERY && !field_is(result, "kind", claim_role_name(claim->role)))
        claim->role++;
    const json_t *process = json_object_get(result, "process");
    if (!field_is(result, "kind", claim_role_name(claim->role)) ||
        !find_owner(basis, result, shown_names, claim))
        return false;
    statement->universal = field_has(result, "universal");
    const json_t *value = json_object_get(result, "value");
    statement->value = field_is(result, "value", "inf") ? VALUE_ENDLESS
                       : json_is_integer(value) && json_integer_value(value) >= 0
                           ? (uint64_t)json_integer_value(value)
                           : VALUE_NONE;
    statement->about_bounds = claim->kind == CLAIM_FORMULA && json_object_get(result, "universal") == NULL;
    statement->alphabet = claim->owner == OWNER_COMPONENT
                              ? copy_of(basis->architecture->components[claim->owner_index].alphabet)
                              : basis_events(basis, process, "alphabet");
    if (statement->alphabet == NULL)
        return false;
    statement->mentioned = copy_of(statement->alphabet);
    return process == NULL || read_processes(basis, process, statement);
}

static bool add_statements(struct basis *basis, const json_t *report, const json_t *formulas)
{
    g_autoptr(GHashTable) shown_names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_ITEMS (component, report, "components")
        g_hash_table_insert(shown_names, (void *)field_text(component, "name"),
                            g_hash_table_lookup(basis->component_names, field_text(component, "component")));
    basis->statement_count = field_count(report, "results") + field_count(report, "inferred");
    basis->statements = g_new0(struct statement, basis->statement_count);
    FOR_ITEMS (result, report, "results") {
        struct statement *statement = &basis->statements[result_index];
        if (!read_statement(basis, result, shown_names, statement) ||
            !g_hash_table_insert(basis->statement_names, (void *)statement->claim->name, statement))
            return false;
    }
    FOR_ITEMS (lemma, report, "inferred") {
        struct statement *statement = &basis->statements[field_count(report, "results") + lemma_index];
        *statement =
            (struct statement){g_new(struct claim, 1), .mentioned = event_set_new(NULL, 0), .is_lemma = true};
        *statement->claim = (struct claim){CLAIM_REQUIRE, CLAIM_FORMULA, .name = field_text(lemma, "name")};
        if (formulas == NULL ||
            !g_hash_table_insert(basis->statement_names, (void *)statement->claim->name, statement))
            return false;
    }
    if (formulas != NULL && !formulas_read(basis, formulas))
        return false;
    for (size_t i = 0; i < basis->statement_count; i++)
        basis->has_unused_assumption |= statement_is_unused(&basis->statements[i]);
    return true;
}

bool basis_add_lemmas(struct basis *basis, struct source *text, const json_t *report)
{
    if (text == NULL || !script_extend(basis->script, text, basis->diagnostics))
        return false;
    FOR_ITEMS (lemma, report, "inferred") {
        struct statement *statement = &basis->statements[field_count(report, "results") + lemma_index];
        statement->alphabet = copy_of(statement->mentioned);
        if (statement->sees_others || !read_processes(basis, json_object_get(lemma, "process"), statement))
            return false;
    }
    return true;
}

static bool add_components(struct basis *basis, const json_t *report)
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
    const json_t *imported = json_object_get(report, "model");
    const char *text = imported == NULL ? "{}" : field_text(imported, "bound_events");
    basis->bound_events =
        script_events(basis->script, script_evaluate_text(basis->script, text, basis->diagnostics), NO_SPAN,
                      basis->diagnostics);
    return basis->bound_events != NULL;
}

struct basis *basis_new(struct basis_texts texts, const json_t *report, const char *const *settings,
                        struct budget *budget)
{
    struct basis *basis = g_new(struct basis, 1);
    *basis = (struct basis){.diagnostics = diagnostics_new(),
                            .formulas = formula_pool_new(0),
                            .statement_names = g_hash_table_new(g_str_hash, g_str_equal),
                            .component_names = g_hash_table_new(g_str_hash, g_str_equal)};
    struct script_options options = {.timed = true, .settings = settings, .budget = budget};
    basis->script = basis->model.script =
        texts.model == NULL ? NULL : script_load(texts.model, &options, basis->diagnostics);
    bool loaded = basis->script != NULL && texts.specifications != NULL && add_components(basis, report) &&
                  script_extend(basis->script, g_steal_pointer(&texts.specifications), basis->diagnostics) &&
                  add_statements(basis, report, texts.formulas);
    g_clear_pointer(&texts.specifications, source_free);
    if (!loaded)
        g_clear_pointer(&basis, basis_free);
    return basis;
}

void basis_free(struct basis *basis)
{
    if (basis == NULL)
        return;
    for (size_t i = 0; i < basis->statement_count; i++) {
        g_free(basis->statements[i].claim);
        g_free(basis->statements[i].alphabet);
        g_free(basis->statements[i].mentioned);
    }
    g_free(basis->statements);
    formula_pool_free(basis->formulas);
    g_free(basis->events);
    g_free(basis->bound_events);
    g_hash_table_unref(basis->statement_names);
    g_hash_table_unref(basis->component_names);
    g_clear_pointer(&basis->script, script_free);
    diagnostics_free(basis->diagnostics);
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
