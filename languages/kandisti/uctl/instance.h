/* An instance is a subformula with values for the variables that it uses: `AF {response(%x)} true` with x
 * = 7. There is one object for each, which remembers what has been worked out about it. */
#ifndef LANGUAGES_KANDISTI_UCTL_INSTANCE_H
#define LANGUAGES_KANDISTI_UCTL_INSTANCE_H
#include "cspt/base/numbering.h"
#include "languages/kandisti/model.h"
#include "languages/kandisti/uctl/formula.h"

enum uctl_index { UCTL_BY_STATE, UCTL_BY_EVENT };

struct uctl_instance {
    const struct uctl *formula; /* never a recursion, which is its fixpoint */
    uint32_t number;
    struct uctl_instance *operands[2];
    /* By enum uctl_index. An instance with values meets few states, so its cells are in a common table. */
    struct {
        uint32_t *cells;
        size_t count;
    } rows[2];
    const struct datum *values[]; /* in the order of their slots */
};

struct uctl_instances {
    struct kandisti_model *model;
    struct budget *budget;
    bool failed; /* the budget has ended, or there is an error; results then mean nothing */
    GHashTable *table;
    GPtrArray *all; /* by number */
    size_t charged;
    struct numbering *cell_numbers;
    uint32_t *cells, spare_cell;
    struct uctl_instance **sequels; /* lists that end in NULL */
    size_t sequel_count;
};

void uctl_instances_init(struct uctl_instances *instances, struct kandisti_model *model,
                         struct budget *budget);
void uctl_instances_clear(struct uctl_instances *instances);

struct uctl_instance *uctl_instance_of(struct uctl_instances *instances, const struct uctl *formula,
                                       const struct bindings *bindings);
struct bindings uctl_instance_bindings(const struct uctl_instance *instance);
/* Of a junction or a fixpoint. */
struct uctl_instance *uctl_instance_operand(struct uctl_instances *instances, struct uctl_instance *instance,
                                            int which);
/* Of a step formula: what is asked in the target of a step with these labels. The list ends in NULL, and is
 * valid until the next call. */
struct uctl_instance *const *uctl_instance_sequels(struct uctl_instances *instances,
                                                   struct uctl_instance *instance, event_id labels);
/* Of a state label or a comparison: whether it holds in a state with these labels. */
bool uctl_instance_holds(struct uctl_instances *instances, struct uctl_instance *instance, event_id labels);

uint32_t *uctl_instance_new_cell(struct uctl_instances *instances, struct uctl_instance *instance,
                                 enum uctl_index by, uint32_t index);
/* A number that is 0 at first. The address is valid until the next call. Those by state are the caller's. */
static inline uint32_t *uctl_instance_cell(struct uctl_instances *instances, struct uctl_instance *instance,
                                           enum uctl_index by, uint32_t index)
{
    return index < instance->rows[by].count ? &instance->rows[by].cells[index]
                                            : uctl_instance_new_cell(instances, instance, by, index);
}
#endif
