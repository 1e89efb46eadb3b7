/* Quotients by branching bisimulation, after all events but the kept ones have become internal steps. An
 * internal step within a class is inert. The quotient has an edge for each edge that is not.
 *
 * Divergence need not be kept: every obligation is about events that can still occur, or about runs on which
 * time passes for ever. */
#include <stdlib.h>

#include "fcva/audit/checker/paths.h"
#include "fcva/audit/checker/rules.h"

struct partition {
    struct checker *checker;
    const struct automaton *source;
    struct automaton *quotient;
    uint32_t *classes;
    struct edge *scratch; /* with room for all the source's edges */
};

/* Which may be inert. */
static struct edge image_of(const struct partition *partition, const struct edge *edge)
{
    bool erased = edge->event >= EVENT_FIRST_DECLARED &&
                  event_set_has(partition->quotient->provenance.erased, edge->event);
    return (struct edge){erased ? EVENT_TAU : edge->event, partition->classes[edge->target]};
}

static bool is_inert(const struct partition *partition, uint32_t state, struct edge image)
{
    return image.event == EVENT_TAU && image.target == partition->classes[state];
}

static int compare_edges(const void *first, const void *second)
{
    const struct edge *left = first, *right = second;
    if (left->event != right->event)
        return left->event < right->event ? -1 : 1;
    return (left->target > right->target) - (left->target < right->target);
}

/* Returns how many are left. */
static uint32_t sort_without_repeats(struct edge *edges, uint32_t count)
{
    qsort(edges, count, sizeof *edges, compare_edges);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || compare_edges(&edges[kept - 1], &edges[i]) != 0)
            edges[kept++] = edges[i];
    return kept;
}

/* Writes the distinct images of the state's edges that are not inert, and returns how many they are. */
static uint32_t write_images(const struct partition *partition, uint32_t state, struct edge *images)
{
    uint32_t count = 0;
    FOR_ROW (edge, whole_row(partition->source, state)) {
        struct edge image = image_of(partition, edge);
        if (!is_inert(partition, state, image))
            images[count++] = image;
    }
    return sort_without_repeats(images, count);
}

static void gather_edges(struct partition *partition)
{
    const struct automaton *source = partition->source;
    struct automaton *quotient = partition->quotient;
    AUTO_RELEASE uint32_t *ends = checker_allocate(partition->checker, quotient->count, sizeof *ends);
    if (ends == NULL)
        return;
    uint32_t *first = quotient->first;
    for (uint32_t state = 0; state < source->count; state++)
        first[partition->classes[state] + 1] += source->first[state + 1] - source->first[state];
    for (uint32_t class = 0; class < quotient->count; class ++)
        first[class + 1] += ends[class] = first[class];
    for (uint32_t state = 0; state < source->count; state++) {
        uint32_t *end = &ends[partition->classes[state]];
        *end += write_images(partition, state, partition->scratch + *end);
    }
    uint32_t total = 0;
    for (uint32_t class = 0; class < quotient->count; class ++) {
        struct edge *images = partition->scratch + first[class];
        uint32_t count = sort_without_repeats(images, ends[class] - first[class]);
        memmove(partition->scratch + total, images, count * sizeof *images);
        first[class] = total;
        total += count;
    }
    first[quotient->count] = total;
    quotient->edges = checker_allocate(partition->checker, total, sizeof(struct edge));
    if (quotient->edges != NULL)
        memcpy(quotient->edges, partition->scratch, total * sizeof(struct edge));
}

/* Builds the quotient that the node's classes give, but does not yet check them. */
static struct partition partition_open(struct checker *checker, const struct node *node)
{
    const struct automaton *source = whole_part(checker, node);
    g_autofree struct event_set *kept = node_events(checker, node, "kept");
    struct automaton *quotient = automaton_open();
    struct partition partition = {checker, source, .quotient = quotient};
    if (source == NULL || kept == NULL)
        return partition;
    struct provenance *provenance = &quotient->provenance;
    provenance_absorb(provenance, &source->provenance);
    g_autofree struct event_set *erased = event_set_difference(provenance->events, kept);
    events_update(&provenance->erased, erased, event_set_union);
    events_update(&provenance->alphabet, kept, event_set_intersection);
    provenance->fidelity = MIN(provenance->fidelity, SAME_BRANCHING);
    quotient->passive = source->passive;
    quotient->foresight = source->foresight;
    partition.classes = numbers_of(checker, json_object_get(node->fields, "classes"), source->count);
    uint32_t last = 0;
    for (uint32_t state = 0; partition.classes != NULL && state < source->count; state++)
        last = MAX(last, partition.classes[state]);
    if (checker_expect(checker,
                       partition.classes != NULL && partition.classes[0] == 0 && last < source->count,
                       "the classes of a quotient are not numbered from the initial state's"))
        quotient->first = checker_allocate(checker, (quotient->count = last + 1) + 1, sizeof(uint32_t));
    partition.scratch = checker_allocate(checker, source->first[source->count], sizeof(struct edge));
    /* This covers finding the classes too. */
    if (checker_spend(checker, 40 * ((size_t)source->count + source->first[source->count])))
        gather_edges(&partition);
    return partition;
}

/* Whether each state reaches one of the `goals` by inert steps; or, `backwards`, is reached from one. */
static bool all_connected(const struct partition *partition, const struct node *node, const bool *goals,
                          bool backwards)
{
    struct paths paths = paths_open(partition->checker, partition->source->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < paths.count; state++) {
        if (goals[state])
            paths.base[state] = 0;
        FOR_ROW (edge, whole_row(partition->source, state)) {
            uint32_t from = backwards ? edge->target : state, to = backwards ? state : edge->target;
            if (!goals[from] && is_inert(partition, state, image_of(partition, edge)))
                paths_add(&paths, from, to, 1);
        }
    }
    return paths_all_end(&paths, node->witnesses);
}

static struct automaton *partition_close(struct partition *partition)
{
    budget_release(partition->classes);
    budget_release(partition->scratch);
    return partition->quotient;
}

/* Each state must reach, by inert steps, one that has all the edges of its class. */
struct automaton *build_quotient(struct checker *checker, const struct node *node)
{
    struct partition partition = partition_open(checker, node);
    AUTO_RELEASE bool *complete =
        partition.source == NULL ? NULL : checker_allocate(checker, partition.source->count, sizeof(bool));
    for (uint32_t state = 0; complete != NULL && state < partition.source->count; state++) {
        struct row all = whole_row(partition.quotient, partition.classes[state]);
        complete[state] = write_images(&partition, state, partition.scratch) == all.end - all.begin;
    }
    checker_expect(checker, complete != NULL && all_connected(&partition, node, complete, false),
                   "the classes of a quotient are no branching bisimulation");
    return partition_close(&partition);
}

/* In a cycle of internal steps no single state need have all the edges. So each such cycle is made one state
 * first: all the states of a class must reach its first, and be reached from it, by inert steps. */
struct automaton *build_cycles(struct checker *checker, const struct node *node)
{
    struct partition partition = partition_open(checker, node);
    uint32_t count = partition.source == NULL ? 0 : partition.source->count;
    AUTO_RELEASE bool *met = checker_allocate(checker, count, sizeof(bool)),
                      *is_first = checker_allocate(checker, count, sizeof(bool));
    for (uint32_t state = 0; is_first != NULL && state < count; state++) {
        is_first[state] = !met[partition.classes[state]];
        met[partition.classes[state]] = true;
    }
    checker_expect(checker,
                   is_first != NULL && all_connected(&partition, node, is_first, false) &&
                       all_connected(&partition, node, is_first, true),
                   "a class is no cycle of internal steps");
    return partition_close(&partition);
}
