#include "fcva/report/page/unreached.h"

static bool is_among(const json_t *names, const json_t *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_equal(json_array_get(names, i), name))
            return true;
    return false;
}

/* Classes share the IDs of what they inherit, and a finding about all instances does not name its class. */
static bool is_only_in(const json_t *report, const json_t *machine, const char *element)
{
    FOR_ITEMS (probe, json_object_get(report, "model"), "probes")
        if (field_is(probe, "element", element) && !field_is(probe, "class", field_text(machine, "name")))
            return false;
    return true;
}

/* Of how many of the machine's instances the finding speaks. */
static size_t instances_concerned(const json_t *report, const json_t *finding, const json_t *machine,
                                  const json_t *users)
{
    if (!field_is(finding, "kind", "unreachable-state") && !field_is(finding, "kind", "dead-transition"))
        return 0;
    if (field_has(finding, "instance"))
        return is_among(users, json_object_get(finding, "instance"));
    return is_only_in(report, machine, field_text(finding, "element")) ? json_array_size(users) : 0;
}

static bool refers_to(const json_t *unreached, const json_t *element, const char *key)
{
    return json_object_get(unreached, field_text(element, key)) != NULL;
}

/* Other vertices can also be entered without a transition. */
static bool is_cut_off(const json_t *unreached, const json_t *machine, const json_t *state)
{
    if (!field_is(state, "kind", "choice") && !field_is(state, "kind", "junction"))
        return false;
    FOR_ITEMS (transition, machine, "transitions")
        if (field_is(transition, "target", field_text(state, "id")) &&
            !refers_to(unreached, transition, "id"))
            return false;
    return true;
}

/* The findings leave out what lies inside or behind something that is itself never reached. */
static void add_consequences(json_t *unreached, const json_t *machine)
{
    for (size_t known = 0; known < json_object_size(unreached);) {
        known = json_object_size(unreached);
        FOR_ITEMS (state, machine, "states")
            if (refers_to(unreached, state, "parent") || is_cut_off(unreached, machine, state))
                json_object_set_new(unreached, field_text(state, "id"), json_true());
        FOR_ITEMS (transition, machine, "transitions")
            if (refers_to(unreached, transition, "source"))
                json_object_set_new(unreached, field_text(transition, "id"), json_true());
    }
}

json_t *unreached_elements(const json_t *report, const json_t *machine, const json_t *users)
{
    g_autoptr(json_t) counts = json_object();
    json_t *unreached = json_object();
    FOR_ITEMS (finding, report, "findings") {
        const char *element = field_text(finding, "element");
        size_t count = field_number(counts, element) + instances_concerned(report, finding, machine, users);
        json_object_set_new(counts, element, json_integer((json_int_t)count));
        if (*element != '\0' && count > 0 && count >= json_array_size(users))
            json_object_set_new(unreached, element, json_true());
    }
    add_consequences(unreached, machine);
    return unreached;
}

bool unreached_are_all_known(const json_t *report)
{
    return field_has(field_find(report, "side_conditions", "name", "timelock-free"), "holds") &&
           field_find(report, "findings", "kind", "incomplete") == NULL;
}
