#include "fcva/report/page/families.h"

const char *result_concern(const json_t *result)
{
    enum standing standing = result_standing(result);
    if (standing == STANDING_FAIL)
        return "fails";
    if (standing == STANDING_UNKNOWN)
        return "was not decided";
    if (result_fails_only_alone(result))
        return "holds in the system, but its contract lacks an assumption";
    if (!field_has(result, "vacuous"))
        return NULL;
    return standing == STANDING_VALUE ? "measures nothing, since its trigger never occurs"
                                      : "holds only vacuously";
}

static int urgency(const json_t *result)
{
    enum standing standing = result_standing(result);
    return standing == STANDING_FAIL ? 3 : standing == STANDING_UNKNOWN ? 2 : result_concern(result) != NULL;
}

static enum group group_of(const json_t *result)
{
    if (result_standing(result) == STANDING_ASSUMED)
        return GROUP_ENVIRONMENT;
    return field_is(result, "kind", "guarantee") ? GROUP_GUARANTEES
           : field_is(result, "kind", "assume")  ? GROUP_ASSUMPTIONS
                                                 : GROUP_REQUIREMENTS;
}

static struct family family_at(const json_t *report, size_t first)
{
    const json_t *leader = field_item(report, "results", first);
    struct family family = {first, 1, first, group_of(leader), true, NULL};
    for (const json_t *member; field_has(leader, "place") &&
                               (member = field_item(report, "results", first + family.count)) != NULL &&
                               json_equal(json_object_get(member, "place"), json_object_get(leader, "place"));
         family.count++) {
        family.is_uniform &= urgency(member) == urgency(leader) && !field_has(member, "value");
        if (urgency(member) > urgency(field_item(report, "results", family.shown)))
            family.shown = first + family.count;
    }
    const char *name = field_text(leader, "name");
    family.name = family.count == 1
                      ? g_strdup(name)
                      : g_strdup_printf("%.*s \u00d7 %zu", (int)strcspn(name, "("), name, family.count);
    return family;
}

static int compare_families(const void *first, const void *second)
{
    return (int)((const struct family *)first)->group - (int)((const struct family *)second)->group;
}

static void clear_family(void *family)
{
    g_free(((struct family *)family)->name);
}

GArray *families_of(const json_t *report)
{
    GArray *families = g_array_new(false, false, sizeof(struct family));
    g_array_set_clear_func(families, clear_family);
    for (size_t first = 0; first < field_count(report, "results");) {
        struct family family = family_at(report, first);
        g_array_append_val(families, family);
        first += family.count;
    }
    g_array_sort(families, compare_families);
    return families;
}
