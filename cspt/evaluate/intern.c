#include "cspt/evaluate/intern.h"

#include <glib.h>

enum { FIRST_SLOTS = 256 };

bool intern_grow(struct intern_table *table, struct budget *budget)
{
    size_t old_size = table->slots == NULL ? 0 : (size_t)table->mask + 1;
    size_t size = MAX(2 * old_size, FIRST_SLOTS);
    if (size > UINT32_MAX) {
        budget_end(budget, BUDGET_OUT_OF_MEMORY);
        return false;
    }
    struct intern_slot *slots = budget_allocate(budget, size, sizeof *slots);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < old_size; i++) {
        if (table->slots[i].record == NULL)
            continue;
        size_t position = table->slots[i].hash & (size - 1);
        while (slots[position].record != NULL)
            position = (position + 1) & (size - 1);
        slots[position] = table->slots[i];
    }
    budget_release(table->slots);
    table->slots = slots;
    table->mask = size - 1;
    return true;
}
