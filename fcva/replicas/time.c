/* A family is settled if each member can, from any state, reach a tock by steps that need nobody else, or
 * only members of families settled before it, which always take them. Then the families can be brought to a
 * tock in the opposite order, and none disturbs one that is already there. */
#include "cspt/machine/reachability.h"
#include "fcva/export/observe.h"
#include "fcva/replicas/instance.h"

struct member {
    const struct component *component;
    struct lts *lts;
    bool settled;
};

struct rule {
    struct member *members;
    size_t count, settled;
    struct budget *budget;
    GHashTable *takes; /* whether a member always takes an event, by both */
};

/* Whether every state leads to `goal` by the events in `through`, which it takes. */
static bool always_reaches(const struct rule *rule, const struct member *member, struct event_set *through,
                           event_id goal)
{
    g_autofree struct event_set *goals = event_set_new(&goal, 1);
    bool always = lts_always_reaches(member->lts, through, goals, rule->budget);
    g_free(through);
    return always;
}

static bool always_takes(struct rule *rule, size_t index, event_id event)
{
    gpointer key = GSIZE_TO_POINTER(event * rule->count + index), known = NULL;
    if (!g_hash_table_lookup_extended(rule->takes, key, NULL, &known)) {
        known = always_reaches(rule, &rule->members[index], event_set_new(&(event_id){EVENT_TAU}, 1), event)
                    ? rule
                    : NULL;
        g_hash_table_insert(rule->takes, key, known);
    }
    return known != NULL;
}

static bool is_free(struct rule *rule, const struct member *member, event_id event)
{
    for (size_t i = 0; i < rule->count; i++) {
        const struct member *other = &rule->members[i];
        if (other != member && event_set_has(other->component->alphabet, event) &&
            !(other->settled && always_takes(rule, i, event)))
            return false;
    }
    return true;
}

/* Tau, and the member's events that need nobody who might refuse. */
static struct event_set *free_events(struct rule *rule, const struct member *member)
{
    const struct event_set *alphabet = member->component->alphabet;
    g_autofree event_id *events = g_new0(event_id, alphabet->count + 1);
    size_t count = 1;
    for (size_t i = 0; i < alphabet->count; i++)
        if (is_free(rule, member, alphabet->items[i]))
            events[count++] = alphabet->items[i];
    return event_set_new(events, count);
}

/* Settles the family that begins at `start`, or else returns a member that stands in the way. The members of
 * a family are neighbours; `end` receives where they end. */
static const struct member *settle_family(struct rule *rule, size_t start, size_t *end)
{
    const char *family = rule->members[start].component->name.family;
    for (*end = start; *end < rule->count && g_str_equal(rule->members[*end].component->name.family, family);)
        ++*end;
    for (size_t i = start; i < *end; i++)
        if (!rule->members[i].settled &&
            !always_reaches(rule, &rule->members[i], free_events(rule, &rule->members[i]), EVENT_TOCK))
            return &rule->members[i];
    for (size_t i = start; i < *end; i++) {
        rule->settled += !rule->members[i].settled;
        rule->members[i].settled = true;
    }
    return NULL;
}

/* Returns a member that stays unsettled, or NULL. */
static const struct member *settle(struct rule *rule)
{
    for (;;) {
        const struct member *stuck = NULL;
        size_t before = rule->settled;
        for (size_t start = 0, end = 0; start < rule->count; start = end) {
            const struct member *culprit = settle_family(rule, start, &end);
            stuck = stuck != NULL ? stuck : culprit;
        }
        if (stuck == NULL || rule->settled == before)
            return stuck;
    }
}

/* NULL, or what is wrong. */
static char *read_member(const struct instance *instance, struct member *member, struct budget *budget)
{
    member->lts = observe_all(&instance->model, member->component->process, 0, budget, instance->diagnostics);
    if (member->lts == NULL)
        return instance_problem(instance, budget);
    for (uint32_t i = 0; i < lts_edge_count(member->lts); i++) {
        event_id event = member->lts->edges[i].event;
        if (event >= EVENT_FIRST_DECLARED && !event_set_has(member->component->alphabet, event))
            return g_strdup_printf("%s can perform %s, which is not among its events",
                                   member->component->name.full,
                                   script_event_name(instance->model.script, event));
    }
    return NULL;
}

char *instance_check_time(const struct instance *instance)
{
    size_t count = instance->architecture->component_count;
    g_autofree struct member *members = g_new0(struct member, count);
    g_autoptr(GHashTable) takes = g_hash_table_new(NULL, NULL);
    struct budget *budget = budget_share(instance->search->budget, 0, 0);
    char *problem = NULL;
    for (size_t i = 0; i < count; i++) {
        members[i].component = &instance->architecture->components[i];
        problem = problem != NULL ? problem : read_member(instance, &members[i], budget);
    }
    const struct member *stuck =
        problem == NULL ? settle(&(struct rule){members, count, 0, budget, takes}) : NULL;
    if (stuck != NULL && !budget_is_open(budget))
        problem = instance_problem(instance, budget);
    else if (stuck != NULL)
        problem = g_strdup_printf("%s can have a deadline that it needs others to meet",
                                  stuck->component->name.full);
    for (size_t i = 0; i < count; i++)
        lts_free(members[i].lts);
    budget_free(budget);
    return problem;
}
