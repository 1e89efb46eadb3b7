/* The guards of transitions and of their triggers. */
#include "umlrt-import/action/parse.h"
#include "umlrt-import/xmi/outline.h"

struct action_code *xmi_as_condition(struct xmi_reader *reader, struct action_code *code)
{
    if (code == NULL || xmi_is_real_time(reader) || g_ascii_toupper(*code->language) == 'C' ||
        strchr(code->text, ';') != NULL)
        return code;
    g_autoptr(GRegex) equals = g_regex_new("\"[^\"]*\"(*SKIP)(*FAIL)|(?<![<>=!:])=(?!=)", 0, 0, NULL);
    g_autofree char *compared = g_regex_replace_literal(equals, code->text, -1, 0, "==", 0, NULL);
    g_autoptr(GString) text = g_string_new(compared != NULL ? compared : code->text);
    g_string_replace(text, "<>", "!=", 0);
    code->text = uml_pool_text(reader->pool, text->str);
    return code;
}

static struct action_code *constraint_code(struct xmi_reader *reader, const struct xmi_element *constraint,
                                           const char *owner)
{
    if (constraint == NULL || !xmi_is_present(reader, constraint, "%s", owner))
        return NULL;
    xmi_take(constraint);
    struct action_code *code = xmi_feature_text(reader, constraint, "specification", owner);
    if (code != NULL || xmi_is_real_time(reader))
        return xmi_as_condition(reader, code);
    /* With no body, the condition may be the name of the constraint or of its expression. */
    const char *name = xmi_name(reader, constraint);
    code = xmi_code(reader, *name != '\0' ? name : xmi_name(reader, xmi_child(constraint, "specification")),
                    constraint->span, owner);
    if (code != NULL)
        code->is_name = true;
    return xmi_as_condition(reader, code);
}

/* Papyrus-RT's generator looks for the stereotype, where the machine has that profile at all. */
static bool guards_a_trigger(struct xmi_reader *reader, const struct xmi_element *rule)
{
    const struct xmi_element *machine = rule;
    while (machine != NULL && !xmi_is(machine, "StateMachine"))
        machine = machine->parent;
    return reader->tool != XMI_PAPYRUS_RT || xmi_stereotype(reader, rule, "RTGuard") != NULL ||
           xmi_stereotype(reader, machine, "RTStateMachine") == NULL;
}

struct action_code *xmi_trigger_guard(const struct xmi_trigger_site *site, const struct xmi_element *trigger)
{
    const GPtrArray *constraints = xmi_constraints(site->reader, trigger);
    const struct xmi_element *chosen = NULL;
    UML_EACH (struct xmi_element, layer, site->layers)
        UML_EACH (struct xmi_element, constraint, constraints)
            if (constraint->parent == layer && constraint != xmi_target(site->reader, layer, "guard") &&
                guards_a_trigger(site->reader, constraint)) {
                if (chosen != NULL && chosen != constraint && chosen->parent == layer)
                    diagnostic_hint(xmi_error(site->reader, constraint, "a trigger of %s has several guards",
                                              site->description),
                                    "join them into one");
                chosen = constraint;
            }
    return chosen != NULL
               ? constraint_code(site->reader, chosen,
                                 xmi_format(site->reader, "a trigger's guard on %s", site->description))
               : NULL;
}

static bool constrains_a_trigger(struct xmi_reader *reader, const struct xmi_element *rule)
{
    const GPtrArray *constrained = xmi_targets(reader, rule, "constrainedElement");
    return constrained->len > 0 && xmi_is(constrained->pdata[0], "Trigger");
}

static void warn_of_stray_rules(const struct xmi_trigger_site *site, const struct xmi_element *layer)
{
    struct xmi_reader *reader = site->reader;
    const struct xmi_element *guard = xmi_target(reader, layer, "guard");
    XMI_CHILDREN (rule, layer) {
        if (!xmi_has_tag(rule, "ownedRule") || guard != NULL || reader->tool == XMI_MODELIO ||
            !xmi_is(rule, "Constraint") ||
            (constrains_a_trigger(reader, rule) && guards_a_trigger(reader, rule)))
            continue;
        const struct action_code *code = xmi_feature_text(reader, rule, "specification", "a rule");
        if (code != NULL && strcmp(code->text, "true") != 0)
            xmi_warning(reader, rule, "%s has a rule that is not set as its guard, and so guards nothing",
                        site->description);
    }
}

void xmi_read_guard(const struct xmi_trigger_site *site, struct uml_transition *transition)
{
    struct xmi_reader *reader = site->reader;
    const char *owner = xmi_format(reader, "the guard of %s", site->description);
    UML_EACH (struct xmi_element, layer, site->layers) {
        const struct xmi_element *constraint = xmi_target(reader, layer, "guard");
        warn_of_stray_rules(site, layer);
        if (constraint == NULL)
            continue;
        struct action_code *guard = constraint_code(reader, constraint, owner);
        transition->is_else = guard != NULL && action_is_else(guard);
        if (guard != NULL)
            guard->inherited = transition->guard;
        transition->guard = transition->is_else ? NULL : guard;
    }
}
