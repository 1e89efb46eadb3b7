#include "fcva/audit/checker/paths.h"

#include <string.h>

struct paths paths_open(struct checker *checker, uint32_t count, bool longest)
{
    struct paths paths = {checker, count, longest,
                          .base = checker_allocate(checker, count, sizeof(uint32_t))};
    if (paths.base != NULL && !longest)
        memset(paths.base, 0xff, count * sizeof *paths.base);
    return paths;
}

void paths_add(struct paths *paths, uint32_t source, uint32_t target, uint32_t weight)
{
    if (paths->arc_count == paths->room) {
        if (!checker_reserve(paths->checker, &paths->arcs, 2 * paths->room + 64, sizeof *paths->arcs))
            return;
        paths->room = 2 * paths->room + 64;
    }
    paths->arcs[paths->arc_count++] = (struct arc){source, target, weight};
    paths->needs_ranks |= weight == 0;
}

static bool betters(const struct paths *paths, uint32_t length, uint32_t value)
{
    return paths->longest ? length > value : length < value;
}

static bool is_solution(const struct paths *paths, const uint32_t *values, const uint32_t *ranks,
                        bool *attained)
{
    for (const struct arc *arc = paths->arcs; arc < paths->arcs + paths->arc_count; arc++) {
        uint32_t length = lengthened(values[arc->target], arc->weight);
        /* A sum that overflows must not pass for an endless path. */
        if (betters(paths, length, values[arc->source]) ||
            (length == ENDLESS) != (values[arc->target] == ENDLESS))
            return false;
        attained[arc->source] |=
            length == values[arc->source] && (arc->weight > 0 || ranks[arc->target] < ranks[arc->source]);
    }
    for (uint32_t i = 0; i < paths->count; i++)
        if (betters(paths, paths->base[i], values[i]) || (values[i] != paths->base[i] && !attained[i]))
            return false;
    return true;
}

uint32_t *paths_measure(struct paths *paths, struct witnesses *witnesses)
{
    struct checker *checker = paths->checker;
    AUTO_RELEASE struct arc *arcs = paths->arcs;
    AUTO_RELEASE uint32_t *base = paths->base;
    if (!checker_spend(checker, 2 * (paths->count + paths->arc_count)))
        return NULL;
    if (arcs == NULL)
        return g_steal_pointer(&base);
    AUTO_RELEASE uint32_t *values = checker_allocate(checker, paths->count, sizeof *values),
                          *ranks = checker_allocate(checker, paths->count, sizeof *ranks);
    AUTO_RELEASE bool *attained = checker_allocate(checker, paths->count, sizeof *attained);
    bool right = attained != NULL && witnesses->solve(witnesses, paths, values, ranks) &&
                 is_solution(paths, values, ranks, attained);
    return checker_expect(checker, right, "a list of distances or ranks is missing or wrong")
               ? g_steal_pointer(&values)
               : NULL;
}

bool paths_all_end(struct paths *paths, struct witnesses *witnesses)
{
    AUTO_RELEASE uint32_t *values = paths_measure(paths, witnesses);
    for (uint32_t i = 0; values != NULL && i < paths->count; i++)
        if (values[i] == ENDLESS)
            return false;
    return values != NULL;
}

static bool read_number(const char **text, uint32_t *value)
{
    const char *start = *text;
    uint64_t number = 0;
    for (; g_ascii_isdigit(**text) && number < ENDLESS; ++*text)
        number = number * 10 + (uint64_t)(**text - '0');
    *value = (uint32_t)number;
    return *text > start && number < ENDLESS;
}

bool numbers_next(struct numbers *numbers, uint32_t *value)
{
    if (numbers->repeats == 0) {
        if (*numbers->text == '-') {
            numbers->text++;
            numbers->value = ENDLESS;
        } else if (!read_number(&numbers->text, &numbers->value)) {
            return false;
        }
        uint32_t repeats = 1;
        if (*numbers->text == '*') {
            numbers->text++;
            if (!read_number(&numbers->text, &repeats) || repeats == 0)
                return false;
        }
        numbers->repeats = repeats;
        numbers->text += *numbers->text == ' ';
    }
    numbers->repeats--;
    *value = numbers->value;
    return true;
}

bool numbers_read(const json_t *list, uint32_t count, uint32_t *values)
{
    struct numbers numbers = {.text = text_of(list)};
    for (uint32_t i = 0; i < count; i++)
        if (!numbers_next(&numbers, &values[i]))
            return false;
    return numbers.repeats == 0 && *numbers.text == '\0';
}

uint32_t *numbers_of(struct checker *checker, const json_t *list, uint32_t count)
{
    AUTO_RELEASE uint32_t *values = checker_allocate(checker, count, sizeof *values);
    return checker_expect(checker, values != NULL && numbers_read(list, count, values),
                          "a list does not have one number for each state")
               ? g_steal_pointer(&values)
               : NULL;
}
