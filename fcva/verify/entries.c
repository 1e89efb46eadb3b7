#include "fcva/verify/entries.h"

static const struct claim basic_claims[] = {
    {.role = CLAIM_REQUIRE, .kind = CLAIM_DEADLOCK_FREE, .name = "Deadlock", .written = "deadlock free"},
    {.role = CLAIM_REQUIRE, .kind = CLAIM_TIMELOCK_FREE, .name = "Timelock", .written = "timelock free"},
    /* Only an imported model has this one. */
    {.role = CLAIM_REQUIRE,
     .name = "Bounds",
     .written = "no queue overflows and no variable leaves its range"},
};

bool entry_is_about_bounds(const struct entry *entry)
{
    return entry->claim == &basic_claims[G_N_ELEMENTS(basic_claims) - 1];
}

bool entry_can_restrict(const struct entry *entry)
{
    /* A monitor that demands more than its formula has to be proved itself, and so cannot be assumed. */
    return entry->fragment != FRAGMENT_NONE && (!entry->sees_others || entry->claim->role == CLAIM_ASSUME) &&
           (entry->fragment == FRAGMENT_EXACT || !entry_is_environment(entry));
}

/* The entry's translation, which is made and added to the script on first use. NULL once the budget has
 * ended. */
static const struct translation *translation_of(const struct verification *verification, struct entry *entry)
{
    if (entry->translation != NULL)
        return entry->translation;
    struct script *script = verification->script;
    struct translation *translation =
        translate_formula(script, entry->claim->formula, entry->alphabet, entry->claim->name);
    if (translation != NULL && !script_extend(script, source_from_text("specification", translation->text),
                                              verification->diagnostics))
        g_clear_pointer(&translation, translation_free);
    return entry->translation = translation;
}

const struct process *entries_process(const struct verification *verification, const struct entry *entry,
                                      enum process_role role)
{
    struct script *script = verification->script;
    const struct value *value = NULL;
    script_lock(script);
    const struct translation *translation =
        translation_of(verification, &verification->entries[entry - verification->entries]);
    if (translation != NULL) {
        const char *names[] = {translation->specification, translation->monitor, translation->lenient};
        value = script_evaluate_text(script, names[role], verification->diagnostics);
    }
    script_unlock(script);
    return value == NULL ? NULL : script_process(script, value, NO_SPAN, verification->diagnostics);
}

struct event_set *entries_events(const struct verification *verification, const char *text)
{
    const struct value *value = script_evaluate_text(verification->script, text, verification->diagnostics);
    return value == NULL ? NULL
                         : script_events(verification->script, value, NO_SPAN, verification->diagnostics);
}

GPtrArray *entries_by_component(const struct verification *verification, enum claim_role role)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < verification->architecture->component_count; i++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        if (entry->claim->owner == OWNER_COMPONENT && entry->claim->role == role)
            g_ptr_array_add(lists->pdata[entry->claim->owner_index], entry);
    }
    return lists;
}

static bool keeps_to_its_component(const struct verification *verification, const struct claim *claim)
{
    const struct component *component = &verification->architecture->components[claim->owner_index];
    event_id event = EVENT_TAU;
    const struct formula *atom = formula_atom_outside(claim->formula, component->alphabet, &event);
    if (atom == NULL)
        return true;
    g_autofree char *owner = model_component_name(verification->model, component->name.full);
    g_autofree char *name = model_event_name(verification->model, event);
    diagnostic_hint(diagnostics_error(verification->diagnostics, atom->span.source ? atom->span : claim->span,
                                      "'%s' mentions '%s', which is not an event of component '%s'",
                                      claim->name, name, owner),
                    "a contract speaks only of its component's inputs, outputs and labels; to relate several "
                    "components, use `require` in the `system` block");
    return false;
}

static void survey_formulas(const struct verification *verification, struct entry *entry)
{
    const struct formula *formulas[] = {entry->claim->formula, entry->claim->from, entry->claim->to};
    struct event_set *mentioned[G_N_ELEMENTS(formulas)] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        mentioned[i] = formulas[i] == NULL ? NULL : formula_events(formulas[i]);
        entry->sees_others |= formulas[i] != NULL && formula_sees_other_events(formulas[i]);
    }
    entry->events = sharing_union((const struct event_set *const *)mentioned, G_N_ELEMENTS(formulas));
    size_t count = 0;
    for (size_t i = 0; i < entry->events->count; i++) {
        if (event_set_has(verification->events, entry->events->items[i]))
            entry->events->items[count++] = entry->events->items[i];
    }
    entry->events->count = count;
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++)
        g_free(mentioned[i]);
}

static bool specify(struct verification *verification, struct entry *entry)
{
    const struct claim *claim = entry->claim;
    entry->fragment = claim->formula == NULL ? FRAGMENT_NONE : formula_fragment(claim->formula, NULL);
    entry->crowds_monitor = entry->fragment != FRAGMENT_NONE && formula_can_crowd_monitor(claim->formula);
    if (entry->fragment == FRAGMENT_NONE)
        return true;
    if (claim->owner == OWNER_COMPONENT)
        entry->alphabet = verification->architecture->components[claim->owner_index].alphabet;
    else
        entry->alphabet = entry->sees_others ? verification->events : entry->events;
    entry->monitor = monitor_new(claim->formula, verification->budget);
    if (entry->monitor == NULL)
        return false;
    entry->broken_at_start = monitor_start(entry->monitor) == MONITOR_BROKEN;
    if (verification->generated == NULL)
        return true;
    if (translation_of(verification, entry) == NULL)
        return false;
    g_string_append_printf(verification->generated, "%s\n", entry->translation->text);
    return true;
}

static bool find_components(struct verification *verification)
{
    const struct architecture *architecture =
        script_is_timed(verification->script)
            ? script_architecture(verification->script, verification->diagnostics)
            : &(const struct architecture){0};
    if (architecture == NULL)
        return false;
    if (architecture->component_count == 0) {
        diagnostic_hint(diagnostics_error(verification->diagnostics, NO_SPAN,
                                          "%s has no components to verify", verification->model->path),
                        "declare them in a .cspt file, as in `component server = Server inputs {req} outputs "
                        "{ack}`; to check a script's assertions, use `fcva refine`");
        return false;
    }
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, architecture->component_count);
    verification->architecture = architecture;
    verification->can_end = true;
    for (size_t i = 0; i < architecture->component_count; i++) {
        alphabets[i] = architecture->components[i].alphabet;
        verification->can_end &= architecture->components[i].ending != architecture->components[i].process;
    }
    verification->events = sharing_union(alphabets, architecture->component_count);
    return true;
}

bool entries_prepare(struct verification *verification)
{
    const struct model *model = verification->model;
    if (!find_components(verification))
        return false;
    verification->claims =
        claims_bind(model->requirements, model->script, model_vocabulary(model), verification->diagnostics);
    if (verification->claims == NULL)
        return false;
    bool basic = verification->claims->count == 0;
    verification->entry_count =
        basic ? G_N_ELEMENTS(basic_claims) - (model->import == NULL) : verification->claims->count;
    verification->entries = g_new0(struct entry, verification->entry_count);
    bool ok = true;
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        entry->claim = basic ? &basic_claims[i] : &verification->claims->items[i];
        entry->result = json_object();
        survey_formulas(verification, entry);
        if (entry->claim->owner == OWNER_COMPONENT)
            ok &= keeps_to_its_component(verification, entry->claim);
    }
    for (size_t i = 0; ok && i < verification->entry_count; i++)
        ok = specify(verification, &verification->entries[i]);
    return ok;
}

void entries_clear(struct verification *verification)
{
    for (size_t i = 0; i < verification->entry_count; i++) {
        struct entry *entry = &verification->entries[i];
        json_decref(entry->result);
        json_decref(entry->local.obligation);
        json_decref(entry->local.strict_obligation);
        json_decref(entry->implication);
        g_clear_pointer(&entry->local.uses, g_ptr_array_unref);
        g_clear_pointer(&entry->premises, g_ptr_array_unref);
        inquiry_clear(&entry->on_traces);
        inquiry_clear(&entry->on_meaning);
        if (!entry_is_environment(entry))
            element_free(entry->element);
        g_clear_pointer(&entry->monitor, monitor_free);
        g_clear_pointer(&entry->translation, translation_free);
        g_free(entry->events);
    }
    g_free(verification->entries);
    g_free(verification->events);
    g_clear_pointer(&verification->claims, claims_free);
}
