/* Reading the basis of an audit from a report and its generated texts. */
#include "fcva/audit/basis.h"
#include "fcva/audit/formulas.h"

static struct event_set *copy_of(const struct event_set *events)
{
    return event_set_new(events->items, events->count);
}

static const struct process *process_named(const struct basis *basis, const char *name)
{
    const struct value *value = script_evaluate_text(basis->script, name, basis->diagnostics);
    return script_process(basis->script, value, NO_SPAN, basis->diagnostics);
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
