/* Puts the code of a `replace` or `set` line, or the count of a `replicate` line, in the place of the
 * model's. */
#include <string.h>

#include "umlrt-import/flow/translation.h"
#include "umlrt-import/model/constant.h"

static void add_machine_slots(struct uml_pool *pool, const struct uml_machine *machine,
                              const struct directive *directive, GPtrArray *slots)
{
    const GPtrArray *words = directive->target;
    const char *last = words->pdata[words->len - 1];
    bool is_effect = strcmp(last, "effect") == 0, is_entry = strcmp(last, "entry") == 0;
    bool is_exit = strcmp(last, "exit") == 0;
    if (is_effect || strcmp(last, "guard") == 0) {
        GPtrArray *found = select_transitions(pool, machine, words, directive->owner_words, words->len - 1);
        UML_EACH (struct uml_transition, transition, found)
            g_ptr_array_add(slots, is_effect ? &transition->effect : &transition->guard);
    } else if (is_entry || is_exit || strcmp(last, "activity") == 0) {
        GPtrArray *found = select_states(pool, machine, words, directive->owner_words, words->len - 1);
        UML_EACH (struct uml_vertex, state, found)
            g_ptr_array_add(slots, is_entry ? &state->entry : is_exit ? &state->exit : &state->activity);
    }
}

/* Of struct action_code *: the places that the line names in the class. */
static GPtrArray *slots_in(struct uml_pool *pool, const struct directive *directive,
                           const struct uml_class *class)
{
    GPtrArray *slots = uml_pool_list(pool);
    if (!directive->is_value && class->machine != NULL && directive->target->len > directive->owner_words)
        add_machine_slots(pool, class->machine, directive, slots);
    UML_EACH (struct uml_operation, operation, class->operations)
        if (!directive->is_value && strcmp(operation->name, directive->member) == 0)
            g_ptr_array_add(slots, &operation->body);
    UML_EACH (struct uml_variable, attribute, class->attributes)
        if (strcmp(attribute->name, directive->member) == 0)
            g_ptr_array_add(slots, &attribute->initial);
    return slots;
}

/* NULL after an error. */
static struct action_code **sole_slot(struct translation *translation, const struct directive *directive,
                                      const struct uml_class *class)
{
    const GPtrArray *slots = slots_in(translation->pool, directive, class);
    if (slots->len == 1)
        return slots->pdata[0];
    if (directive->is_value) {
        diagnostics_error(translation->diagnostics, directive->span, "'%s' has no attribute '%s'",
                          class->name, directive->member);
        return NULL;
    }
    diagnostic_hint(diagnostics_error(translation->diagnostics, directive->span, "'%s' names %s of '%s'",
                                      directive->member,
                                      slots->len == 0 ? "no code" : "several pieces of code", class->name),
                    "name State.entry, State.exit, Transition.effect, Transition.guard, an operation or "
                    "an attribute; `fcva import --requirements` lists the names");
    return NULL;
}

/* Each class has its own copy of the code that it inherits. */
static bool is_copy(const struct action_code *code, const struct action_code *original)
{
    return code == NULL || original == NULL
               ? code == original
               : code->span.source == original->span.source && code->span.start == original->span.start;
}

/* Code that an heir overrides stays, but for what its CALLSUPER or `Base::f()` runs. */
static void replace_copies(struct uml_pool *pool, struct directive *directive, const struct uml_class *heir,
                           const struct action_code *original)
{
    const GPtrArray *slots = slots_in(pool, directive, heir);
    UML_EACH (const struct uml_operation, operation, heir->operations)
        for (const struct uml_operation *base = operation->overridden; base != NULL; base = base->overridden)
            if (original != NULL && is_copy(base->body, original))
                ((struct uml_operation *)base)->body = &directive->code;
    UML_EACH (struct action_code *, first, slots) {
        struct action_code **slot = first;
        while (*slot != NULL && !is_copy(*slot, original))
            slot = &(*slot)->inherited;
        if (is_copy(*slot, original) && (original != NULL || slots->len == 1))
            *slot = &directive->code;
    }
}

void directive_replace_in_class(struct translation *translation, struct directive *directive)
{
    struct action_code **slot = sole_slot(translation, directive, directive->class);
    if (slot == NULL)
        return;
    UML_EACH (const struct uml_class, heir, translation->model->classes)
        if (heir != directive->class && uml_class_stems_from(heir, directive->class))
            replace_copies(translation->pool, directive, heir, *slot);
    *slot = &directive->code;
    uml_settle_sizes(translation->model);
}

/* The model's own size may stay: the later of two has the last word. */
static void resize(struct uml_model *model, struct action_code *code, struct action_code **count_code,
                   unsigned *count)
{
    struct uml_size *size = UML_NEW(model->pool, struct uml_size);
    *size = (struct uml_size){NULL, code, count};
    *count_code = code;
    g_ptr_array_add(model->sizes, size);
}

void directive_replicate(struct translation *translation, struct directive *directive)
{
    const struct uml_class *class = directive->class;
    if (class == NULL || (uml_class_part(class, directive->member) == NULL &&
                          uml_class_port(class, directive->member) == NULL)) {
        diagnostic_hint(diagnostics_error(translation->diagnostics, directive->span,
                                          "this line names no part or port of a capsule"),
                        "name the class that has it, and not an instance: replicate Top.client : 2");
        return;
    }
    directive->code.text = pool_format(translation->pool, "%" PRId64, directive->interval.low);
    UML_EACH (const struct uml_class, heir, translation->model->classes) {
        struct uml_part *part = (struct uml_part *)uml_class_part(heir, directive->member);
        struct uml_port *port = (struct uml_port *)uml_class_port(heir, directive->member);
        if (part != NULL && uml_class_is_a(heir, class))
            resize(translation->model, &directive->code, &part->count_code, &part->count);
        if (port != NULL && uml_class_is_a(heir, class))
            resize(translation->model, &directive->code, &port->count_code, &port->count);
    }
    uml_settle_sizes(translation->model);
}

/* The instances and their wiring were worked out from the class's code. */
static bool changes_structure(const struct directive *directive, const struct uml_class *class,
                              const struct action_code *former)
{
    const struct uml_variable *attribute = uml_class_attribute(class, directive->member);
    return (attribute != NULL && attribute->gives_size) ||
           g_regex_match_simple("\\b(incarnate|registerS[AP]P)\\s*\\(", directive->code.text, 0, 0) ||
           (former != NULL && g_regex_match_simple("\\bregisterS[AP]P\\s*\\(", former->text, 0, 0));
}

struct action_code **directive_instance_slot(struct translation *translation,
                                             const struct directive *directive, const struct uml_class *class)
{
    struct action_code **slot = sole_slot(translation, directive, class);
    if (slot == NULL || !changes_structure(directive, class, *slot))
        return slot;
    diagnostic_hint(
        diagnostics_error(
            translation->diagnostics, directive->span,
            "this code sets a size, incarnates or registers, which is alike in all instances of '%s'",
            class->name),
        "name the class: %s %s.%s %s ...", directive->is_value ? "set" : "replace",
        words_quote(translation->pool, class->name), directive->member, directive->is_value ? "=" : "with");
    return NULL;
}
