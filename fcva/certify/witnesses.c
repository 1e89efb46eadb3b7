#include "fcva/certify/witnesses.h"

#include <string.h>

#include "cspt/base/scc.h"
#include "fcva/audit/checker/parallel.h"
#include "fcva/audit/checker/paths.h"

static void append_number(GString *text, uint32_t number)
{
    if (number >= 10)
        append_number(text, number / 10);
    g_string_append_c(text, (char)('0' + number % 10));
}

json_t *numbers_text(const uint32_t *values, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && values[end] == values[start])
            end++;
        if (start > 0)
            g_string_append_c(text, ' ');
        if (values[start] == ENDLESS)
            g_string_append_c(text, '-');
        else
            append_number(text, values[start]);
        if (end - start > 1)
            append_number(g_string_append_c(text, '*'), (uint32_t)(end - start));
    }
    return json_stringn_nocheck(text->str, text->len);
}

/* The arcs into vertex v are arcs[first[v]] up to arcs[first[v + 1]]. */
struct reversed {
    uint32_t *first;
    struct arc *arcs;
};

static bool reverse(const struct paths *paths, struct reversed *reversed)
{
    reversed->first = checker_allocate(paths->checker, paths->count + 1, sizeof(uint32_t));
    reversed->arcs = checker_allocate(paths->checker, paths->arc_count, sizeof(struct arc));
    if (reversed->arcs == NULL)
        return false;
    for (size_t i = 0; i < paths->arc_count; i++)
        reversed->first[paths->arcs[i].target]++;
    for (uint32_t i = 0; i < paths->count; i++)
        reversed->first[i + 1] += reversed->first[i];
    for (size_t i = paths->arc_count; i-- > 0;)
        reversed->arcs[--reversed->first[paths->arcs[i].target]] = paths->arcs[i];
    return true;
}

/* `ring` is a queue of the vertices whose values have fallen. An arc without weight puts one at its front. */
static void find_shortest(const struct paths *paths, struct reversed reversed, uint32_t *values,
                          uint32_t *ring, bool *queued)
{
    size_t head = 0, length = 0, size = paths->count;
    for (uint32_t i = 0; i < size; i++)
        if ((queued[i] = values[i] != ENDLESS))
            ring[length++] = i;
    while (length > 0) {
        uint32_t vertex = ring[head];
        head = (head + 1) % size;
        length--;
        queued[vertex] = false;
        for (uint32_t i = reversed.first[vertex]; i < reversed.first[vertex + 1]; i++) {
            struct arc arc = reversed.arcs[i];
            if (lengthened(values[vertex], arc.weight) >= values[arc.source])
                continue;
            values[arc.source] = lengthened(values[vertex], arc.weight);
            if (queued[arc.source])
                continue;
            queued[arc.source] = true;
            head = arc.weight == 0 ? (head + size - 1) % size : head;
            ring[arc.weight == 0 ? head : (head + length) % size] = arc.source;
            length++;
        }
    }
}

static uint32_t next_source(const void *graph, uint32_t vertex, uint32_t *position)
{
    const struct reversed *reversed = graph;
    uint32_t index = reversed->first[vertex] + (*position)++;
    return index < reversed->first[vertex + 1] ? reversed->arcs[index].source : SCC_NONE;
}

/* All vertices of a strongly connected component have one value, which is endless if an arc in it has weight.
 */
static void find_longest(const struct paths *paths, struct reversed reversed, uint32_t *values)
{
    size_t count = paths->count;
    AUTO_RELEASE uint32_t *words =
        checker_allocate(paths->checker, count, (3 + SCC_SPARE_WORDS) * sizeof *words);
    if (words == NULL)
        return;
    struct scc_search search = {next_source,
                                &reversed,
                                paths->count,
                                words,
                                words + count,
                                words + 2 * count,
                                .spare = words + 3 * count};
    scc_find(&search);
    for (uint32_t end = paths->count, start = 0; end > 0; end = start) {
        start = search.component[search.order[end - 1]];
        uint32_t value = 0;
        for (const uint32_t *vertex = search.order + start; vertex < search.order + end; vertex++) {
            value = MAX(value, values[*vertex]);
            for (uint32_t i = reversed.first[*vertex]; i < reversed.first[*vertex + 1]; i++)
                if (reversed.arcs[i].weight > 0 && search.component[reversed.arcs[i].source] == start)
                    value = ENDLESS;
        }
        for (const uint32_t *vertex = search.order + start; vertex < search.order + end; vertex++) {
            values[*vertex] = value;
            for (uint32_t i = reversed.first[*vertex]; i < reversed.first[*vertex + 1]; i++) {
                struct arc arc = reversed.arcs[i];
                values[arc.source] = MAX(values[arc.source], lengthened(value, arc.weight));
            }
        }
    }
}

/* A rank counts the arcs without weight up to a vertex whose value needs none. */
static void find_ranks(const struct paths *paths, struct reversed reversed, const uint32_t *values,
                       uint32_t *ranks, uint32_t *queue)
{
    size_t count = 0;
    for (uint32_t i = 0; i < paths->count; i++)
        ranks[i] = values[i] == paths->base[i] ? 0 : ENDLESS;
    for (const struct arc *arc = paths->arcs; arc < paths->arcs + paths->arc_count; arc++)
        if (arc->weight > 0 && lengthened(values[arc->target], arc->weight) == values[arc->source])
            ranks[arc->source] = 0;
    for (uint32_t i = 0; i < paths->count; i++)
        if (ranks[i] == 0)
            queue[count++] = i;
    for (size_t done = 0; done < count; done++) {
        uint32_t vertex = queue[done];
        for (uint32_t i = reversed.first[vertex]; i < reversed.first[vertex + 1]; i++) {
            uint32_t source = reversed.arcs[i].source;
            if (reversed.arcs[i].weight == 0 && ranks[source] == ENDLESS && values[source] == values[vertex])
                ranks[queue[count++] = source] = ranks[vertex] + 1;
        }
    }
}

static bool solve(struct witnesses *witnesses, const struct paths *paths, uint32_t *values, uint32_t *ranks)
{
    struct reversed reversed = {0};
    AUTO_RELEASE uint32_t *queue = checker_allocate(paths->checker, paths->count, sizeof *queue);
    AUTO_RELEASE bool *queued = checker_allocate(paths->checker, paths->count, sizeof *queued);
    memcpy(values, paths->base, paths->count * sizeof *values);
    if (reverse(paths, &reversed) && queue != NULL && queued != NULL) {
        if (paths->longest)
            find_longest(paths, reversed, values);
        else
            find_shortest(paths, reversed, values, queue, queued);
        if (paths->needs_ranks)
            find_ranks(paths, reversed, values, ranks, queue);
    }
    budget_release(reversed.first);
    budget_release(reversed.arcs);
    json_t *fields = ((struct finder *)witnesses)->fields;
    if (fields != NULL)
        field_append(fields, "lengths", numbers_text(values, paths->count));
    if (fields != NULL && paths->needs_ranks)
        field_append(fields, "lengths", numbers_text(ranks, paths->count));
    return checker_spend(paths->checker, 4 * (paths->count + paths->arc_count));
}

/* The set with the fewest steps. */
static uint32_t choose_seed(struct witnesses *witnesses, struct unfolding *unfolding)
{
    struct finder *finder = (struct finder *)witnesses;
    size_t most = field_has(finder->fields, "single") ? 1 : SIZE_MAX;
    uint32_t chosen = 0;
    for (uint32_t seed = 0; seed < unfolding->parallel.count && most > 0; seed++) {
        size_t steps = ample_gather(unfolding, seed, most);
        if (steps > 0) {
            chosen = seed + 1;
            most = steps - 1;
        }
    }
    g_array_append_val(finder->seeds, chosen);
    return chosen;
}

struct finder finder_open(json_t *fields)
{
    return (struct finder){{solve, choose_seed}, fields, g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

void finder_close(struct finder *finder)
{
    if (finder->seeds->len > 0)
        json_object_set_new(finder->fields, "seeds",
                            numbers_text((uint32_t *)finder->seeds->data, finder->seeds->len));
    g_array_unref(finder->seeds);
}
