/* Deriving the side conditions again. */
#include "cspt/reference/interpreter.h"
#include "fcva/audit/auditor.h"

/* So many steps of each component, and of all together, are looked at for events outside their alphabets. */
enum { STEPS_OF_COMPONENT = 10000, STEPS_OF_SYSTEM = 50000 };

enum role { ROLE_INPUT, ROLE_OUTPUT, ROLE_LABEL };

/* NULL, after a note, if the report lacks it. */
static const json_t *condition_named(struct auditor *auditor, const char *name)
{
    const json_t *condition = field_find(auditor->report, "side_conditions", "name", name);
    if (condition == NULL)
        audit_note(auditor, CHECK_BROKEN, name, "the report leaves out this side condition");
    return condition;
}

/* `expected` is true, false or null. */
static void compare(struct auditor *auditor, const char *name, const json_t *expected)
{
    const json_t *condition = condition_named(auditor, name);
    bool same = json_equal(json_object_get(condition, "holds"), expected);
    if (condition != NULL)
        audit_note(auditor, same ? CHECK_HOLDS : CHECK_BROKEN, name, "it is %s, %s the report says",
                   json_is_null(expected)   ? "undecided"
                   : json_is_true(expected) ? "met"
                                            : "not met",
                   same ? "as" : "which is not what");
}

static const struct event_set *events_in_role(const struct component *component, enum role role)
{
    return role == ROLE_INPUT    ? component->inputs
           : role == ROLE_OUTPUT ? component->outputs
                                 : component->labels;
}

/* An input or output must have that role in one component only; a label must be in one alphabet only. */
static bool is_disjoint(const struct basis *basis, enum role role)
{
    const struct architecture *architecture = basis->architecture;
    g_autofree size_t *holders = g_new0(size_t, script_event_count(basis->script));
    for (size_t i = 0; i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        const struct event_set *events =
            role == ROLE_LABEL ? component->alphabet : events_in_role(component, role);
        for (size_t k = 0; k < events->count; k++)
            holders[events->items[k]]++;
    }
    for (size_t i = 0; i < architecture->component_count; i++) {
        const struct event_set *events = events_in_role(&architecture->components[i], role);
        for (size_t k = 0; k < events->count; k++)
            if (holders[events->items[k]] > 1)
                return false;
    }
    return true;
}

static void audit_disjointness(struct auditor *auditor)
{
    static const char *const names[] = {"inputs-disjoint", "outputs-disjoint", "labels-disjoint"};
    bool composable = true;
    for (enum role role = ROLE_INPUT; role <= ROLE_LABEL; role++) {
        bool disjoint = is_disjoint(auditor->basis, role);
        compare(auditor, names[role], json_boolean(disjoint));
        composable &= disjoint;
    }
    if (!json_equal(json_object_get(auditor->report, "composable"), json_boolean(composable)))
        audit_note(auditor, CHECK_BROKEN, "composable", "it does not follow from the components' events");
}

static enum status_of_check keeps_to_alphabet(const struct basis *basis, const struct component *component,
                                              size_t *allowance)
{
    struct interpreter *interpreter = interpreter_new(basis->script, basis->diagnostics);
    g_autoptr(GPtrArray) states = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(states, (void *)state_of(interpreter, component->process));
    size_t limit = MIN(*allowance, STEPS_OF_COMPONENT), work = 0, done = 0;
    bool strays = false;
    for (; done < states->len && work < limit && !strays && !interpreter->failed; done++) {
        g_autoptr(GArray) steps = state_steps(interpreter, states->pdata[done]);
        work += steps->len;
        for (size_t i = 0; i < steps->len; i++) {
            struct reference_step step = g_array_index(steps, struct reference_step, i);
            strays |= step.step.event > EVENT_TOCK && !event_set_has(component->alphabet, step.step.event);
            if (g_hash_table_add(seen, (void *)step.target))
                g_ptr_array_add(states, (void *)step.target);
        }
    }
    *allowance -= MIN(work, *allowance);
    bool complete = done == states->len && !interpreter->failed;
    interpreter_free(interpreter);
    return strays ? CHECK_BROKEN : complete ? CHECK_HOLDS : CHECK_UNCHECKED;
}

static void audit_alphabets(struct auditor *auditor)
{
    const struct basis *basis = auditor->basis;
    const char *name = "alphabets-respected";
    const json_t *holds = json_object_get(condition_named(auditor, name), "holds");
    if (holds == NULL || json_is_null(holds))
        return;
    enum status_of_check status = json_is_true(holds) ? CHECK_HOLDS : CHECK_BROKEN;
    for (size_t i = 0, allowance = STEPS_OF_SYSTEM; i < basis->architecture->component_count; i++) {
        enum status_of_check own = keeps_to_alphabet(basis, &basis->architecture->components[i], &allowance);
        status = MIN(status, own);
    }
    static const char *const details[] = {
        [CHECK_BROKEN] = "the report is wrong about whether components keep to their own events",
        [CHECK_UNCHECKED] = "no stray event was found, but some components are too large to go through alone",
        [CHECK_HOLDS] = "components keep to their own events",
    };
    audit_note(auditor, status, name, "%s", details[status]);
}

static void audit_discharge(struct auditor *auditor)
{
    bool failed = false, open = false;
    for (size_t i = 0; i < auditor->basis->statement_count; i++) {
        const struct claim *claim = auditor->basis->statements[i].claim;
        const json_t *result = field_item(auditor->report, "results", i);
        if (claim->role == CLAIM_ASSUME && claim->owner != OWNER_SYSTEM) {
            failed |= field_is(result, "verdict", "fail");
            open |= !field_is(result, "verdict", "pass");
        }
    }
    compare(auditor, "assumptions-discharged", failed ? json_false() : open ? json_null() : json_true());
}

/* A condition that is met by obligations, and broken by a run. */
static void audit_behaviour(struct auditor *auditor, const char *name, enum status_of_check derived,
                            void (*audit_counterexample)(struct auditor *, const char *, const json_t *))
{
    const json_t *condition = condition_named(auditor, name), *holds = json_object_get(condition, "holds");
    if (json_is_true(holds))
        audit_note(auditor, derived, name, "%s", derivation_text(derived));
    else if (json_is_false(holds))
        audit_counterexample(auditor, name, json_object_get(condition, "counterexample"));
    else if (condition != NULL && (!json_is_null(holds) || json_object_get(condition, "proof") != NULL))
        audit_note(auditor, CHECK_BROKEN, name, "the report has a proof about it, but no answer");
}

void audit_side_conditions(struct auditor *auditor)
{
    audit_disjointness(auditor);
    audit_alphabets(auditor);
    audit_discharge(auditor);
    audit_behaviour(auditor, "timelock-free", auditor->timelock_free, audit_timelock);
    if (field_has(auditor->report, "model"))
        audit_behaviour(auditor, "bounds-respected", auditor->within_bounds, audit_excess);
}
