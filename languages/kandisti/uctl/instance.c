#include "languages/kandisti/uctl/instance.h"

#include "refine/store/hash.h"

/* Roughly what the table, the list and the allocator add to each instance. */
enum { OVERHEAD_BYTES = 56, ASK_BUDGET_EVERY = 1 << 12 };

static size_t value_count(const struct uctl *formula)
{
    return __builtin_popcountll(formula->uses);
}

static guint hash_instance(const void *pointer)
{
    const struct uctl_instance *instance = pointer;
    uint64_t hash = hash_word((uintptr_t)instance->formula);
    for (size_t i = 0; i < value_count(instance->formula); i++)
        hash = hash_word(hash ^ instance->values[i]->serial);
    return hash >> 32;
}

static gboolean same_instance(const void *first, const void *second)
{
    const struct uctl_instance *a = first, *b = second;
    return a->formula == b->formula &&
           memcmp(a->values, b->values, value_count(a->formula) * sizeof a->values[0]) == 0;
}

static void free_instance(void *pointer)
{
    struct uctl_instance *instance = pointer;
    budget_release(instance->rows[UCTL_BY_STATE].cells);
    budget_release(instance->rows[UCTL_BY_EVENT].cells);
    g_free(instance);
}

struct cell_key {
    uint32_t instance, by, index;
};

void uctl_instances_init(struct uctl_instances *instances, struct kandisti_model *model,
                         struct budget *budget)
{
    *instances = (struct uctl_instances){.model = model,
                                         .budget = budget,
                                         .table = g_hash_table_new(hash_instance, same_instance),
                                         .all = g_ptr_array_new_with_free_func(free_instance),
                                         .cell_numbers = numbering_new(sizeof(struct cell_key), budget)};
}

void uctl_instances_clear(struct uctl_instances *instances)
{
    g_hash_table_unref(instances->table);
    g_ptr_array_unref(instances->all);
    budget_refund(instances->budget, instances->charged);
    numbering_free(instances->cell_numbers);
    budget_release(instances->cells);
    budget_release(instances->sequels);
}

struct uctl_instance *uctl_instance_of(struct uctl_instances *instances, const struct uctl *formula,
                                       const struct bindings *bindings)
{
    if (formula->kind == UCTL_RECURSION)
        formula = formula->fixpoint;
    size_t bytes = sizeof(struct uctl_instance) + value_count(formula) * sizeof bindings->values[0],
           count = 0;
    g_autofree struct uctl_instance *instance = g_malloc0(bytes);
    instance->formula = formula;
    for (uint64_t slots = formula->uses; slots != 0; slots &= slots - 1)
        instance->values[count++] = bindings->values[__builtin_ctzll(slots)];
    struct uctl_instance *known = g_hash_table_lookup(instances->table, instance);
    if (known != NULL)
        return known;
    if (budget_charge(instances->budget, bytes + OVERHEAD_BYTES))
        instances->charged += bytes + OVERHEAD_BYTES;
    else
        instances->failed = true;
    instance->number = instances->all->len;
    g_ptr_array_add(instances->all, instance);
    g_hash_table_add(instances->table, instance);
    return g_steal_pointer(&instance);
}

struct bindings uctl_instance_bindings(const struct uctl_instance *instance)
{
    struct bindings bindings = {0};
    size_t count = 0;
    for (uint64_t slots = instance->formula->uses; slots != 0; slots &= slots - 1)
        bindings.values[__builtin_ctzll(slots)] = instance->values[count++];
    return bindings;
}

struct uctl_instance *uctl_instance_operand(struct uctl_instances *instances, struct uctl_instance *instance,
                                            int which)
{
    if (instance->operands[which] == NULL) {
        struct bindings bindings = uctl_instance_bindings(instance);
        instance->operands[which] =
            uctl_instance_of(instances, instance->formula->operands[which], &bindings);
    }
    return instance->operands[which];
}

static uint32_t *cell_in_row(struct uctl_instances *instances, uint32_t **cells, size_t *count,
                             uint32_t index)
{
    size_t longer = MAX((size_t)index + 1, *count + *count / 8);
    if (!budget_reserve(instances->budget, cells, longer, sizeof **cells))
        return NULL;
    memset(*cells + *count, 0, (longer - *count) * sizeof **cells);
    *count = longer;
    return *cells + index;
}

static uint32_t *cell_in_table(struct uctl_instances *instances, struct cell_key key)
{
    uint32_t count = numbering_count(instances->cell_numbers);
    if (!budget_reserve(instances->budget, &instances->cells, (size_t)count + 1, sizeof *instances->cells))
        return NULL;
    instances->cells[count] = 0;
    uint32_t number = numbering_add(instances->cell_numbers, &key, sizeof key);
    return number == NUMBERING_NONE ? NULL : &instances->cells[number];
}

uint32_t *uctl_instance_new_cell(struct uctl_instances *instances, struct uctl_instance *instance,
                                 enum uctl_index by, uint32_t index)
{
    uint32_t *cell = instance->formula->uses == 0
                         ? cell_in_row(instances, &instance->rows[by].cells, &instance->rows[by].count, index)
                         : cell_in_table(instances, (struct cell_key){instance->number, by, index});
    instances->failed |= cell == NULL;
    instances->spare_cell = 0;
    return cell == NULL ? &instances->spare_cell : cell;
}

static struct uctl_labels labels_for(const struct uctl_instances *instances, event_id labels)
{
    const struct kandisti_model *model = instances->model;
    return (struct uctl_labels){labels_of_event(model->labels, labels),
                                model->may == NULL ? NULL : model->may->items[0]};
}

static bool append_sequel(struct uctl_instances *instances, struct uctl_instance *sequel)
{
    if (instances->sequel_count >= UINT32_MAX - 1)
        budget_end(instances->budget, BUDGET_OUT_OF_MEMORY);
    instances->failed |=
        (instances->sequel_count % ASK_BUDGET_EVERY == 0 && !budget_is_open(instances->budget)) ||
        !budget_reserve(instances->budget, &instances->sequels, instances->sequel_count + 1, sizeof sequel);
    if (!instances->failed)
        instances->sequels[instances->sequel_count++] = sequel;
    return !instances->failed;
}

struct sequel_search {
    struct uctl_instances *instances;
    const struct uctl *after;
};

static bool add_sequel(void *context, const struct bindings *bindings)
{
    const struct sequel_search *search = context;
    return append_sequel(search->instances, uctl_instance_of(search->instances, search->after, bindings));
}

/* The cell is 1 more than where the list starts. */
static void find_sequels(struct uctl_instances *instances, struct uctl_instance *instance, event_id labels,
                         uint32_t *cell)
{
    const struct uctl *formula = instance->formula;
    struct bindings bindings = uctl_instance_bindings(instance);
    *cell = instances->sequel_count + 1;
    for (int i = 0; i < 2 && formula->actions[i] != NULL; i++)
        uctl_action_match(formula->actions[i], labels_for(instances, labels), &bindings, add_sequel,
                          &(struct sequel_search){instances, formula->operands[i]});
    append_sequel(instances, NULL);
}

struct uctl_instance *const *uctl_instance_sequels(struct uctl_instances *instances,
                                                   struct uctl_instance *instance, event_id labels)
{
    static struct uctl_instance *const none = NULL;
    uint32_t *cell = uctl_instance_cell(instances, instance, UCTL_BY_EVENT, labels);
    if (*cell == 0)
        find_sequels(instances, instance, labels, cell);
    return instances->failed ? &none : instances->sequels + *cell - 1;
}

static bool atom_holds(struct uctl_instances *instances, const struct uctl_instance *instance,
                       event_id labels)
{
    const struct uctl *formula = instance->formula;
    struct bindings bindings = uctl_instance_bindings(instance);
    if (formula->kind == UCTL_LABEL)
        return uctl_action_fits(formula->actions[0], labels_for(instances, labels), &bindings);
    struct arithmetic_fault fault = {0};
    bool holds = comparison_holds(&formula->comparison, instances->model->labels, bindings.values, &fault);
    if (fault.message != NULL && !instances->failed)
        arithmetic_fault_report(&fault, instances->model->diagnostics);
    instances->failed |= fault.message != NULL;
    return holds;
}

bool uctl_instance_holds(struct uctl_instances *instances, struct uctl_instance *instance, event_id labels)
{
    enum { FAILS = 1, HOLDS };
    uint32_t *cell = uctl_instance_cell(instances, instance, UCTL_BY_EVENT, labels);
    if (*cell == 0)
        *cell = atom_holds(instances, instance, labels) != instance->formula->is_negated ? HOLDS : FAILS;
    return *cell == HOLDS;
}
