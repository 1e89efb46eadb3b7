#include "languages/kandisti/labels.h"

#include <string.h>

/* Roughly what the table, the list and the allocator add to each datum. */
enum { OVERHEAD_BYTES = 64 };

struct labels {
    GMutex lock;
    struct budget *budget;
    size_t charged;
    GHashTable *table;
    GPtrArray *data; /* by serial */
    GPtrArray *sets; /* by event; a set keeps its event in `integer` */
};

static guint hash_datum(const void *pointer)
{
    const struct datum *datum = pointer;
    if (datum->kind == DATUM_NAME)
        return g_str_hash(datum->name);
    uint64_t hash = datum->kind == DATUM_INTEGER ? (uint64_t)datum->integer : datum->kind;
    for (uint32_t i = 0; i < datum->count; i++)
        hash = hash * 1000003 + datum->items[i]->serial;
    return (guint)(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static gboolean same_datum(const void *first, const void *second)
{
    const struct datum *a = first, *b = second;
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind == DATUM_NAME)
        return strcmp(a->name, b->name) == 0;
    if (a->kind == DATUM_INTEGER)
        return a->integer == b->integer;
    return memcmp(a->items, b->items, a->count * sizeof a->items[0]) == 0;
}

static struct datum *draft(enum datum_kind kind, size_t count, size_t name_bytes)
{
    struct datum *datum = g_malloc0(sizeof *datum + count * sizeof datum->items[0] + name_bytes);
    datum->kind = kind;
    datum->count = count;
    return datum;
}

/* Takes over `datum`. */
static const struct datum *intern(struct labels *labels, struct datum *datum)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels->lock);
    const struct datum *known = g_hash_table_lookup(labels->table, datum);
    if (known != NULL) {
        g_free(datum);
        return known;
    }
    size_t bytes = sizeof *datum + datum->count * sizeof datum->items[0] + OVERHEAD_BYTES;
    if (budget_charge(labels->budget, bytes))
        labels->charged += bytes;
    datum->serial = labels->data->len;
    g_ptr_array_add(labels->data, datum);
    g_hash_table_add(labels->table, datum);
    if (datum->kind == DATUM_SET) {
        datum->integer = labels->sets->len;
        g_ptr_array_add(labels->sets, datum);
    }
    return datum;
}

struct labels *label_table_new(struct budget *budget)
{
    struct labels *labels = g_new0(struct labels, 1);
    g_mutex_init(&labels->lock);
    labels->budget = budget;
    labels->table = g_hash_table_new(hash_datum, same_datum);
    labels->data = g_ptr_array_new_with_free_func(g_free);
    labels->sets = g_ptr_array_new();
    intern(labels, draft(DATUM_SET, 0, 0));
    while (labels->sets->len < EVENT_FIRST_DECLARED)
        g_ptr_array_add(labels->sets, labels->sets->pdata[EVENT_TAU]);
    return labels;
}

void label_table_free(struct labels *labels)
{
    if (labels == NULL)
        return;
    budget_refund(labels->budget, labels->charged);
    g_hash_table_unref(labels->table);
    g_ptr_array_unref(labels->data);
    g_ptr_array_unref(labels->sets);
    g_mutex_clear(&labels->lock);
    g_free(labels);
}

const struct datum *datum_integer(struct labels *labels, int64_t integer)
{
    struct datum *datum = draft(DATUM_INTEGER, 0, 0);
    datum->integer = integer;
    return intern(labels, datum);
}

const struct datum *datum_name(struct labels *labels, const char *name)
{
    static const char *const in_any_case[] = {"true", "false", "null"};
    for (size_t i = 0; i < G_N_ELEMENTS(in_any_case); i++)
        if (g_ascii_strcasecmp(name, in_any_case[i]) == 0)
            name = in_any_case[i];
    size_t bytes = strlen(name) + 1;
    struct datum *datum = draft(DATUM_NAME, 0, bytes);
    datum->name = memcpy(datum->items, name, bytes);
    return intern(labels, datum);
}

static struct datum *with_items(struct datum *datum, size_t from, const struct datum *const *items)
{
    for (size_t i = from; i < datum->count; i++)
        datum->items[i] = items[i - from];
    return datum;
}

const struct datum *datum_vector(struct labels *labels, const struct datum *const *items, size_t count)
{
    return intern(labels, with_items(draft(DATUM_VECTOR, count, 0), 0, items));
}

const struct datum *datum_label(struct labels *labels, const struct datum *head,
                                const struct datum *const *arguments, size_t count)
{
    struct datum *label = with_items(draft(DATUM_LABEL, count + 1, 0), 1, arguments);
    label->items[0] = head;
    return intern(labels, label);
}

const struct datum *datum_numbered(struct labels *labels, uint32_t serial)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels->lock);
    return labels->data->pdata[serial];
}

int datum_compare(const struct datum *first, const struct datum *second)
{
    if (first == second)
        return 0;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    if (first->kind == DATUM_INTEGER)
        return first->integer < second->integer ? -1 : 1;
    if (first->kind == DATUM_NAME)
        return strcmp(first->name, second->name);
    for (uint32_t i = 0; i < first->count && i < second->count; i++)
        if (first->items[i] != second->items[i])
            return datum_compare(first->items[i], second->items[i]);
    return first->count < second->count ? -1 : 1;
}

static void write_items(const struct datum *datum, uint32_t from, const char *brackets, GString *out)
{
    g_string_append_c(out, brackets[0]);
    for (uint32_t i = from; i < datum->count; i++) {
        g_string_append(out, i > from ? "," : "");
        datum_write(datum->items[i], out);
    }
    g_string_append_c(out, brackets[1]);
}

void datum_write(const struct datum *datum, GString *out)
{
    switch (datum->kind) {
    case DATUM_INTEGER:
        g_string_append_printf(out, "%" G_GINT64_FORMAT, datum->integer);
        break;
    case DATUM_NAME:
        g_string_append(out, datum->name);
        break;
    case DATUM_LABEL:
        datum_write(datum->items[0], out);
        if (datum->count > 1)
            write_items(datum, 1, "()", out);
        break;
    default:
        write_items(datum, 0, datum->kind == DATUM_SET ? "{}" : "[]", out);
    }
}

static int compare_members(const void *first, const void *second)
{
    return datum_compare(*(const struct datum *const *)first, *(const struct datum *const *)second);
}

event_id labels_event(struct labels *labels, const struct datum *const *members, size_t count)
{
    struct datum *set = with_items(draft(DATUM_SET, count, 0), 0, members);
    qsort(set->items, count, sizeof set->items[0], compare_members);
    set->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || set->items[i] != set->items[set->count - 1])
            set->items[set->count++] = set->items[i];
    return (event_id)intern(labels, set)->integer;
}

const struct datum *labels_of_event(struct labels *labels, event_id event)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&labels->lock);
    return labels->sets->pdata[event];
}

char *labels_event_text(struct labels *labels, event_id event)
{
    const struct datum *set = labels_of_event(labels, event);
    GString *text = g_string_new(set->count == 0 ? "tau" : "");
    if (set->count > 0)
        datum_write(set->count == 1 ? set->items[0] : set, text);
    return g_string_free(text, false);
}
