#include "verify/entries.h"

#include "verify/selection.h"

static const struct claim basic_claims[] = {
    {.role = CLAIM_REQUIRE, .kind = CLAIM_DEADLOCK_FREE, .name = "Deadlock", .written = "deadlock free"},
    {.role = CLAIM_REQUIRE, .kind = CLAIM_TIMELOCK_FREE, .name = "Timelock", .written = "timelock free"},
    /* Only a system with bounds has this one. */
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
static const struct translation *translation_of(const struct verifier *verifier, struct entry *entry)
{
    if (entry->result->specification.translation != NULL)
        return entry->result->specification.translation;
    struct script *script = verifier->script;
    struct translation *translation =
        translate_formula(script, entry->claim->formula, entry->alphabet, entry->claim->name);
    if (translation != NULL &&
        !script_extend(script, source_from_text("specification", translation->text), verifier->diagnostics))
        g_clear_pointer(&translation, translation_free);
    return entry->result->specification.translation = translation;
}

const struct process *entries_process(const struct verifier *verifier, const struct entry *entry,
                                      enum process_role role)
{
    struct script *script = verifier->script;
    const struct value *value = NULL;
    script_lock(script);
    const struct translation *translation =
        translation_of(verifier, &verifier->entries[entry - verifier->entries]);
    if (translation != NULL) {
        const char *names[] = {translation->specification, translation->monitor, translation->lenient};
        value = script_evaluate_text(script, names[role], verifier->diagnostics);
    }
    script_unlock(script);
    return value == NULL ? NULL : script_process(script, value, NO_SPAN, verifier->diagnostics);
}

GPtrArray *entries_by_component(const struct verifier *verifier, enum claim_role role)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < verifier->architecture->component_count; i++)
        g_ptr_array_add(lists, g_ptr_array_new());
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        if (entry->claim->owner == OWNER_COMPONENT && entry->claim->role == role)
            g_ptr_array_add(lists->pdata[entry->claim->owner_index], entry);
    }
    return lists;
}

static bool keeps_to_its_component(const struct verifier *verifier, const struct claim *claim)
{
    const struct component *component = &verifier->architecture->components[claim->owner_index];
    event_id event = EVENT_TAU;
    const struct formula *atom = formula_atom_outside(claim->formula, component->alphabet, &event);
    if (atom == NULL)
        return true;
    const char *owner = verifier->system->components[claim->owner_index].name;
    g_autofree char *name = verifier_event_name(verifier, event);
    diagnostic_hint(diagnostics_error(verifier->diagnostics, atom->span.source ? atom->span : claim->span,
                                      "'%s' mentions '%s', which is not an event of component '%s'",
                                      claim->name, name, owner),
                    "a contract speaks only of its component's inputs, outputs and labels; to relate several "
                    "components, use `require` in the `system` block");
    return false;
}

static void survey_formulas(const struct verifier *verifier, struct entry *entry)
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
        if (event_set_has(verifier->events, entry->events->items[i]))
            entry->events->items[count++] = entry->events->items[i];
    }
    entry->events->count = count;
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++)
        g_free(mentioned[i]);
}

static bool specify(struct verifier *verifier, struct entry *entry, GString *generated)
{
    const struct claim *claim = entry->claim;
    entry->fragment = claim->formula == NULL ? FRAGMENT_NONE : formula_fragment(claim->formula, NULL);
    entry->crowds_monitor = entry->fragment != FRAGMENT_NONE && formula_can_crowd_monitor(claim->formula);
    if (entry->fragment == FRAGMENT_NONE)
        return true;
    if (claim->owner == OWNER_COMPONENT)
        entry->alphabet = verifier->architecture->components[claim->owner_index].alphabet;
    else
        entry->alphabet = entry->sees_others ? verifier->events : entry->events;
    entry->monitor = monitor_new(claim->formula, verifier->budget);
    if (entry->monitor == NULL)
        return false;
    entry->broken_at_start = monitor_start(entry->monitor) == MONITOR_BROKEN;
    if (generated == NULL)
        return true;
    if (translation_of(verifier, entry) == NULL)
        return false;
    struct specification *specification = &entry->result->specification;
    specification->alphabet = sharing_union(&entry->alphabet, 1);
    specification->exact = entry->fragment == FRAGMENT_EXACT;
    specification->sees_others = entry->sees_others;
    g_string_append_printf(generated, "%s\n", entry->result->specification.translation->text);
    return true;
}

bool members_can_end(const struct verifier *verifier, const struct subsystem *members)
{
    const struct architecture *architecture = verifier->architecture;
    bool can_end = true;
    for (size_t i = 0; i < (members != NULL ? members->member_count : architecture->component_count); i++) {
        const struct component *component =
            &architecture->components[members != NULL ? members->members[i] : i];
        can_end &= component->ending != component->process;
    }
    return can_end;
}

bool entries_prepare(struct verifier *verifier, GString *generated)
{
    const struct architecture *architecture = verifier->architecture;
    g_assert(architecture->component_count > 0);
    g_autofree const struct event_set **alphabets =
        g_new(const struct event_set *, architecture->component_count);
    for (size_t i = 0; i < architecture->component_count; i++)
        alphabets[i] = architecture->components[i].alphabet;
    verifier->events = sharing_union(alphabets, architecture->component_count);
    verifier->can_end = members_can_end(verifier, NULL);

    bool basic = verifier->claims->count == 0;
    size_t count =
        basic ? G_N_ELEMENTS(basic_claims) - (verifier->system->faults == NULL) : verifier->claims->count;
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(claims, (void *)(basic ? &basic_claims[i] : &verifier->claims->items[i]));
    if (verifier->options != NULL && verifier->options->only != NULL && !selection_apply(verifier, claims))
        return false;
    verifier->entry_count = claims->len;
    verifier->entries = g_new0(struct entry, verifier->entry_count);
    verifier->verification->results = g_new0(struct result, verifier->entry_count);
    verifier->verification->result_count = verifier->entry_count;
    bool ok = true;
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        entry->claim = claims->pdata[i];
        entry->result = &verifier->verification->results[i];
        entry->result->claim = entry->claim;
        survey_formulas(verifier, entry);
        if (entry->claim->owner == OWNER_COMPONENT)
            ok &= keeps_to_its_component(verifier, entry->claim);
    }
    for (size_t i = 0; ok && i < verifier->entry_count; i++)
        ok = specify(verifier, &verifier->entries[i], generated);
    return ok;
}

void entries_clear(struct verifier *verifier)
{
    for (size_t i = 0; i < verifier->entry_count; i++) {
        struct entry *entry = &verifier->entries[i];
        g_clear_pointer(&entry->local.uses, g_ptr_array_unref);
        g_clear_pointer(&entry->premises, g_ptr_array_unref);
        if (!entry_is_environment(entry))
            element_free(entry->element);
        g_clear_pointer(&entry->monitor, monitor_free);
        g_free(entry->events);
    }
    g_free(verifier->entries);
    g_free(verifier->events);
}
