#include "cspt/identity/sort.h"

#include "cspt/base/thread.h"

void identities_refuse(struct identities *identities, struct span place, const char *format, ...)
{
    if (identities->obstacle != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    identities->obstacle = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    identities->obstacle_place = place;
}

struct sort *sort_new(struct identities *identities, enum sort_kind kind, size_t part_count,
                      struct span cause)
{
    struct sort *sort = g_malloc(sizeof *sort + part_count * sizeof(struct sort *));
    *sort = (struct sort){.kind = kind, .cause = cause, .part_count = part_count};
    for (size_t i = 0; i < part_count; i++)
        sort->parts[i] = sort_new(identities, SORT_OPEN, 0, cause);
    g_ptr_array_add(identities->memory, sort);
    return sort;
}

struct sort *sort_class(struct sort *sort)
{
    for (; sort->same != NULL; sort = sort->same)
        if (sort->same->same != NULL)
            sort->same = sort->same->same;
    return sort;
}

static void refuse_mixture(struct identities *identities, const struct sort *data, const struct sort *other,
                           struct span place)
{
    if (data->kind != SORT_DATA)
        identities_refuse(identities, place, "one name stands for different kinds of value");
    else if (other->kind == SORT_IDENTITY)
        identities_refuse(identities, data->cause,
                          "an identity is used as data, and not only compared for equality");
    else
        identities_refuse(identities, data->cause, "%s is used as data",
                          other->kind == SORT_EVENT ? "an event" : "a process");
}

void sort_unify(struct identities *identities, struct sort *first, struct sort *second, struct span place)
{
    struct sort *kept = sort_class(first), *merged = sort_class(second);
    if (kept == merged)
        return;
    if (kept->kind == SORT_OPEN || (merged->kind == SORT_DATA && kept->kind != SORT_DATA)) {
        kept = merged;
        merged = sort_class(first);
    }
    bool becomes_data = kept->kind == SORT_DATA && merged->kind >= SORT_SET;
    if (merged->kind != SORT_OPEN && !becomes_data &&
        (kept->kind != merged->kind || kept->part_count != merged->part_count)) {
        refuse_mixture(identities, kept, merged, place);
        return;
    }
    if (thread_stack_is_low()) {
        identities_refuse(identities, place, "this is nested too deeply");
        return;
    }
    merged->same = kept;
    for (size_t i = 0; i < merged->part_count; i++)
        sort_unify(identities, becomes_data ? kept : kept->parts[i], merged->parts[i], place);
}

int sort_weight(const struct identities *identities, struct sort *sort)
{
    sort = sort_class(sort);
    if (sort->kind == SORT_SET)
        return sort_class(sort->parts[0])->kind <= SORT_DATA ? 0 : -1;
    if (sort->kind == SORT_EVENT)
        return (int)identities->most_fields;
    return sort->kind <= SORT_DATA ? 0 : sort->kind == SORT_IDENTITY ? 1 : -1;
}
