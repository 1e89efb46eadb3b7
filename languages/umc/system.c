#include "languages/umc/system.h"

#include "languages/umc/facts.h"

static void free_state(void *pointer)
{
    struct umc_state *state = pointer;
    g_ptr_array_unref(state->children);
    g_array_unref(state->deferred);
    g_ptr_array_unref(state->leaving);
    g_free(state);
}

static void free_transition(void *pointer)
{
    struct umc_transition *transition = pointer;
    g_ptr_array_unref(transition->sources);
    g_ptr_array_unref(transition->targets);
    g_array_unref(transition->conjuncts);
    g_free(transition);
}

static void free_declaration(void *pointer)
{
    struct umc_declaration *declaration = pointer;
    g_ptr_array_unref(declaration->parameters);
    g_free(declaration);
}

static void free_class(void *pointer)
{
    struct umc_class *class = pointer;
    g_hash_table_unref(class->declarations);
    g_array_unref(class->attributes);
    g_hash_table_unref(class->cells);
    g_ptr_array_unref(class->states);
    g_ptr_array_unref(class->transitions);
    g_hash_table_unref(class->states_by_name);
    g_free(class);
}

static void clear_object(void *pointer)
{
    g_array_unref(((struct umc_object *)pointer)->settings);
}

struct umc_system *umc_system_new(struct labels *labels)
{
    struct umc_system *system = g_new(struct umc_system, 1);
    *system = (struct umc_system){
        .labels = labels,
        .names = g_string_chunk_new(1024),
        .included = g_ptr_array_new_with_free_func((GDestroyNotify)source_free),
        .code = g_array_new(FALSE, FALSE, sizeof(struct umc_instruction)),
        .events = g_array_new(FALSE, FALSE, sizeof(struct umc_event)),
        .objects = g_array_new(FALSE, FALSE, sizeof(struct umc_object)),
        .objects_by_name = g_hash_table_new(NULL, NULL),
        .classes = g_ptr_array_new_with_free_func(free_class),
        .action_rules = rules_new(labels),
        .state_rules = g_ptr_array_new_with_free_func((GDestroyNotify)umc_state_rule_free),
    };
    g_array_set_clear_func(system->objects, clear_object);
    return system;
}

void umc_system_free(struct umc_system *system)
{
    if (system == NULL)
        return;
    g_string_chunk_free(system->names);
    g_ptr_array_unref(system->included);
    g_array_unref(system->code);
    g_array_unref(system->events);
    g_array_unref(system->objects);
    g_hash_table_unref(system->objects_by_name);
    g_ptr_array_unref(system->classes);
    rules_free(system->action_rules);
    g_ptr_array_unref(system->state_rules);
    g_free(system);
}

struct umc_class *umc_class_new(struct umc_system *system, const char *name)
{
    struct umc_class *class = g_new(struct umc_class, 1);
    *class = (struct umc_class){
        .name = name,
        .declarations = g_hash_table_new_full(NULL, NULL, NULL, free_declaration),
        .attributes = g_array_new(FALSE, FALSE, sizeof(struct umc_attribute)),
        .cells = g_hash_table_new(NULL, NULL),
        .states = g_ptr_array_new_with_free_func(free_state),
        .transitions = g_ptr_array_new_with_free_func(free_transition),
        .states_by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .priority_cell = UMC_NONE,
    };
    g_ptr_array_add(system->classes, class);
    return class;
}

struct umc_transition *umc_transition_new(struct umc_class *class)
{
    struct umc_transition *transition = g_new(struct umc_transition, 1);
    *transition = (struct umc_transition){.number = class->transitions->len,
                                          .trigger = UMC_NONE,
                                          .sources = g_ptr_array_new(),
                                          .targets = g_ptr_array_new(),
                                          .conjuncts = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_ptr_array_add(class->transitions, transition);
    return transition;
}

const struct umc_declaration *umc_declaration_of(const struct umc_class *class, uint32_t event)
{
    return g_hash_table_lookup(class->declarations, GUINT_TO_POINTER(event));
}

bool umc_is_call(const struct umc_system *system, const struct umc_class *class, uint32_t event)
{
    const struct umc_declaration *declaration = umc_declaration_of(class, event);
    return declaration != NULL ? declaration->is_operation : umc_event_at(system, event)->is_operation;
}

static uint32_t find_number(GHashTable *table, const char *name)
{
    gpointer number = NULL;
    return g_hash_table_lookup_extended(table, name, NULL, &number) ? GPOINTER_TO_UINT(number) : UMC_NONE;
}

uint32_t umc_find_object(const struct umc_system *system, const char *name)
{
    return find_number(system->objects_by_name, name);
}

uint32_t umc_find_cell(const struct umc_class *class, const char *name)
{
    return find_number(class->cells, name);
}

const struct datum *umc_datum(const struct umc_system *system, const struct umc_heap *heap, umc_value value)
{
    if (umc_kind(value) == UMC_INTEGER)
        return datum_integer(system->labels, umc_integer_of(value));
    if (umc_is_object(value))
        return umc_object_at(system, umc_object_of(value))->datum;
    if (umc_kind(value) == UMC_SYMBOL)
        return datum_name(system->labels, value == UMC_NULL ? "null" : value == UMC_TRUE ? "true" : "false");
    size_t length = umc_length(heap, value);
    g_autofree const struct datum **items = g_new(const struct datum *, length + 1);
    for (size_t i = 0; i < length; i++)
        items[i] = umc_datum(system, heap, umc_item(heap, value, i));
    return datum_vector(system->labels, items, length);
}
