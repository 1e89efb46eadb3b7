#include "refine/zones/zone.h"

bool zone_has(const int64_t *zone, size_t size, const int64_t *values)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            if (values[i] - values[j] > zone[i * size + j])
                return false;
    return true;
}

void zone_everything(int64_t *zone, size_t size)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            zone[i * size + j] = i == 0 || i == j ? 0 : NO_BOUND;
}

/* Tightens `row` by the paths that cost `detour` and go on along `onward`. */
static inline void shorten(int64_t *row, int64_t detour, const int64_t *onward, size_t size)
{
    for (size_t j = 0; j < size; j++) {
        int64_t length = onward[j] == NO_BOUND ? NO_BOUND : detour + onward[j];
        row[j] = MIN(row[j], length);
    }
}

bool zone_close(int64_t *zone, size_t size)
{
    for (size_t k = 0; k < size; k++) {
        for (size_t i = 0; i < size; i++) {
            if (i != k && zone[i * size + k] != NO_BOUND)
                shorten(zone + i * size, zone[i * size + k], zone + k * size, size);
            if (zone[i * size + i] < 0)
                return false;
        }
    }
    return true;
}

bool zone_constrain(int64_t *zone, size_t size, size_t i, size_t j, int64_t bound)
{
    if (zone[i * size + j] <= bound)
        return true;
    if (zone[j * size + i] + bound < 0)
        return false;
    for (int64_t *row = zone; row < zone + size * size; row += size)
        if (row[i] != NO_BOUND && row[i] + bound < row[j])
            shorten(row, row[i] + bound, zone + j * size, size);
    return true;
}

bool zone_intersect(int64_t *zone, const int64_t *other, size_t size)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            if (!zone_constrain(zone, size, i, j, other[i * size + j]))
                return false;
    return true;
}

bool zone_may_meet(const int64_t *zone, size_t size, const struct box *box)
{
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
        if (range->low > zone[range->clock * size] || range->high < -zone[range->clock])
            return false;
    return true;
}

bool zone_is_within(const int64_t *zone, size_t size, const struct box *box)
{
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
        if (range->low > -zone[range->clock] || range->high < zone[range->clock * size])
            return false;
    return true;
}

bool zone_restrict(int64_t *zone, size_t size, const struct box *box)
{
    for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
        if (!zone_constrain(zone, size, 0, range->clock, -range->low) ||
            !zone_constrain(zone, size, range->clock, 0, range->high))
            return false;
    return true;
}

/* Time changes no difference, so only the bounds of single clocks move. */
void zone_add_future(int64_t *zone, size_t size, const struct box *box)
{
    for (int64_t *row = zone + size; row < zone + size * size; row += size) {
        int64_t high = NO_BOUND;
        for (const struct clock_range *range = box->ranges; range < box->ranges + box->count; range++)
            if (range->high != NO_BOUND && row[range->clock] != NO_BOUND)
                high = MIN(high, row[range->clock] + range->high);
        row[0] = high;
    }
}

void zone_add_past(int64_t *zone, size_t size, const struct box *box)
{
    for (size_t j = 1; j < size; j++) {
        zone[j] = 0;
        for (size_t i = 1; i < size; i++)
            zone[j] = MIN(zone[j], zone[i * size + j]);
    }
    zone_restrict(zone, size, box);
}

void zone_after_copies(int64_t *to, size_t to_size, const int64_t *from, size_t from_size,
                       const clock_source *sources)
{
    for (size_t i = 0; i < to_size; i++) {
        const int64_t *row = from + (sources[i] & SOURCE_CLOCK) * from_size;
        for (size_t j = 0; j < to_size; j++)
            *to++ = row[sources[j] & SOURCE_CLOCK];
    }
}

bool zone_before_copies(const int64_t *to, size_t to_size, int64_t *from, size_t from_size,
                        const clock_source *sources)
{
    zone_everything(from, from_size);
    for (size_t i = 0; i < to_size; i++) {
        int64_t *row = from + (sources[i] & SOURCE_CLOCK) * from_size;
        for (size_t j = 0; j < to_size; j++)
            row[sources[j] & SOURCE_CLOCK] = MIN(row[sources[j] & SOURCE_CLOCK], to[i * to_size + j]);
    }
    return zone_close(from, from_size);
}

/* A simulating valuation may have y as small as min(y, lower(y)), and must keep x from growing unless x is
 * past upper(x). So y - x may be held to the lesser of y - x and lower(y) - x, which is greatest where x is
 * least.
 */
static inline int64_t need(const int64_t *zone, size_t size, const struct clock_use *uses, size_t y, size_t x)
{
    return -zone[x] > uses[x].upper ? -NO_BOUND : MIN(zone[y * size + x], uses[y].lower + zone[x]);
}

void zone_needs(int64_t *needs, const int64_t *zone, size_t size, const struct clock_use *uses)
{
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++)
            *needs++ = need(zone, size, uses, y, x);
}

bool zone_covers(const int64_t *outer, const int64_t *inner, size_t size, const struct clock_use *uses)
{
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++)
            if (outer[y * size + x] < inner[y * size + x] &&
                outer[y * size + x] < need(inner, size, uses, y, x))
                return false;
    return true;
}

void zone_extrapolate(int64_t *zone, size_t size, const struct clock_use *uses)
{
    bool changed = false;
    for (size_t i = 1; i < size; i++) {
        bool past = -zone[i] > uses[i].upper;
        for (size_t j = 0; j < size; j++) {
            int64_t *entry = &zone[i * size + j];
            if (i != j && *entry != NO_BOUND &&
                (past || *entry > uses[i].upper || -zone[j] > uses[j].upper)) {
                *entry = NO_BOUND;
                changed = true;
            }
        }
    }
    for (size_t j = 1; j < size; j++) {
        changed |= -zone[j] > uses[j].upper + 1;
        zone[j] = MAX(zone[j], -uses[j].upper - 1);
    }
    if (changed)
        zone_close(zone, size);
}
