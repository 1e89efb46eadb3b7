/* The concrete run for a path through a network: the path is projected on each leaf, each leaf makes its part
 * concrete, and the segments are woven together. A leaf's taus follow at once on the step that led to them.
 */
#include "cspt/compile/network/cursor.h"

/* What a leaf does from one reset to the next. */
struct episode {
    GArray *states, *events;
    struct path path;
    struct concrete_run concrete;
};

/* A leaf's share in one step of the network. */
struct share {
    uint32_t leaf;
    struct lts_edge edge;
    bool reset; /* the leaf is reset: after the move, if it has one */
    bool moves;
};

struct leaf_part {
    GPtrArray *episodes;
    bool reset_in_loop;
    size_t episode, step; /* how far the weaving has come */
};

struct concretiser {
    const struct network *network;
    const struct path *path;
    GArray *steps;  /* of struct run_step */
    GArray *shares; /* of all steps, in order */
    size_t *first_share;
    struct leaf_part *parts;
};

static void free_episode(void *item)
{
    struct episode *episode = item;
    g_array_unref(episode->states);
    g_array_unref(episode->events);
    concrete_run_clear(&episode->concrete);
    g_free(episode);
}

static void start_episode(struct leaf_part *part)
{
    struct episode *episode = g_new(struct episode, 1);
    *episode = (struct episode){.states = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint64_t)), 1),
                                .events = g_array_new(FALSE, FALSE, sizeof(event_id)),
                                .path.loop_start = SIZE_MAX,
                                .concrete = concrete_run_new()};
    g_ptr_array_add(part->episodes, episode);
}

static struct episode *last_episode(const struct leaf_part *part)
{
    return part->episodes->pdata[part->episodes->len - 1];
}

static bool has_story(const struct network *network, uint32_t leaf)
{
    return network_leaf(network, leaf) != NULL && network_leaf(network, leaf)->origin != NULL;
}

static void record_shares(struct concretiser *concretiser, const struct cursor *cursor)
{
    size_t start = concretiser->shares->len;
    for (const struct choice *choice = cursor->choices; choice != cursor->choices + cursor->choice_count;
         choice++) {
        const struct clause *clause = choice->clause;
        if (clause->kind == CLAUSE_MOVE) {
            if (has_story(concretiser->network, clause->subject))
                g_array_append_val(concretiser->shares,
                                   ((struct share){clause->subject, *choice->edge, .moves = true}));
            continue;
        }
        for (size_t i = start; i < concretiser->shares->len; i++) {
            struct share *share = &g_array_index(concretiser->shares, struct share, i);
            share->reset |= share->leaf >= clause->low && share->leaf < clause->high;
        }
        for (uint32_t leaf = clause->low; leaf < clause->high; leaf++)
            if (has_story(concretiser->network, leaf))
                g_array_append_val(concretiser->shares, ((struct share){leaf, .reset = true}));
    }
}

static bool find_steps(struct concretiser *concretiser, const struct rulebook *rulebook)
{
    const struct path *path = concretiser->path;
    struct cursor *cursor = cursor_new(rulebook, false);
    size_t words = rulebook->layout.words, i = 0;
    for (; i < path->length; i++) {
        if (!cursor_find_step(cursor, path->states + i * words, path->events[i],
                              path->states + (i + 1) * words))
            break;
        g_array_append_val(concretiser->steps, cursor->found);
        record_shares(concretiser, cursor);
        concretiser->first_share[i + 1] = concretiser->shares->len;
    }
    cursor_free(cursor);
    return i == path->length;
}

static const struct share *shares_of(const struct concretiser *concretiser, size_t unrolled, size_t *count)
{
    size_t step = path_step(concretiser->path, unrolled);
    *count = concretiser->first_share[step + 1] - concretiser->first_share[step];
    return &g_array_index(concretiser->shares, struct share, concretiser->first_share[step]);
}

/* Adds the steps from `start` up to `end` to the episodes of all leaves, or only of those reset in the loop.
 */
static void project(struct concretiser *concretiser, size_t start, size_t end, bool all)
{
    for (size_t step = start; step < end; step++) {
        size_t count = 0;
        for (const struct share *share = shares_of(concretiser, step, &count); count > 0; share++, count--) {
            struct leaf_part *part = &concretiser->parts[share->leaf];
            part->reset_in_loop |= share->reset && step >= concretiser->path->loop_start;
            if (!all && !part->reset_in_loop)
                continue;
            struct episode *episode = last_episode(part);
            if (share->moves) {
                g_array_append_val(episode->states, (uint64_t){share->edge.target});
                g_array_append_val(episode->events, share->edge.event);
            } else if (episode->events->len > 0) {
                start_episode(part);
            }
        }
    }
}

/* A leaf that is reset in the loop has only finite episodes, which repeat from the second turn on. */
static bool concretise_episodes(struct concretiser *concretiser, uint32_t leaf, struct concrete_run *whole)
{
    struct leaf_part *part = &concretiser->parts[leaf];
    whole->lead = MAX(whole->lead, part->reset_in_loop);
    for (size_t i = 0; i < part->episodes->len; i++) {
        struct episode *episode = part->episodes->pdata[i];
        size_t length = episode->events->len;
        size_t loop_start = part->reset_in_loop ? length : MIN(episode->path.loop_start, length);
        episode->path = (struct path){(const uint64_t *)episode->states->data,
                                      (const event_id *)episode->events->data, length, loop_start};
        if (!leaf_concretise(network_leaf(concretiser->network, leaf), &episode->path, &episode->concrete))
            return false;
        whole->lead = MAX(whole->lead, episode->concrete.lead);
        size_t period = whole->period;
        while (whole->period % episode->concrete.period != 0)
            whole->period += period;
    }
    return true;
}

/* Takes the share's segment out of its leaf's concrete run. */
static struct segment next_segment(struct concretiser *concretiser, const struct share *share)
{
    struct leaf_part *part = &concretiser->parts[share->leaf];
    if (!share->moves) {
        part->episode += part->step > 0;
        part->step = 0;
        return (struct segment){0};
    }
    const struct episode *episode = part->episodes->pdata[part->episode];
    return concrete_run_segment(&episode->concrete, &episode->path, part->step++);
}

/* Moves the event with which the segment begins into the run, as echoes. */
static void echo_event(struct segment *segment, struct concrete_run *concrete)
{
    do {
        struct concrete_step echo = *segment->steps++;
        echo.is_echo = true;
        if (echo.source != NULL)
            concrete_run_add(concrete, (struct segment){&echo, 1});
    } while (--segment->count > 0 && segment->steps->is_echo);
}

static void weave_step(struct concretiser *concretiser, size_t step, struct concrete_run *concrete)
{
    size_t count = 0;
    const struct share *shares = shares_of(concretiser, step, &count);
    struct concrete_step joint = {
        .step = g_array_index(concretiser->steps, struct run_step, path_step(concretiser->path, step))};
    if (count != 1 || !shares->moves || shares->edge.event != EVENT_TAU)
        concrete_run_add(concrete, (struct segment){&joint, 1});
    g_autofree struct segment *segments = g_new(struct segment, count);
    for (size_t i = 0; i < count; i++) {
        segments[i] = next_segment(concretiser, &shares[i]);
        if (shares[i].moves && shares[i].edge.event != EVENT_TAU)
            echo_event(&segments[i], concrete);
    }
    for (size_t i = 0; i < count; i++)
        if (!shares[i].reset)
            concrete_run_add(concrete, segments[i]);
    concrete_run_end_segment(concrete);
}

static bool concretise_parts(struct concretiser *concretiser, struct concrete_run *concrete)
{
    const struct path *path = concretiser->path;
    size_t leaves = concretiser->network->leaves->len;
    project(concretiser, 0, path->loop_start, true);
    for (size_t i = 0; i < leaves; i++)
        last_episode(&concretiser->parts[i])->path.loop_start =
            last_episode(&concretiser->parts[i])->events->len;
    project(concretiser, path->loop_start, path->length, true);
    /* First the leaves that decide how many turns there are; the others then get one turn to spare. */
    for (uint32_t i = 0; i < leaves; i++)
        if (has_story(concretiser->network, i) && !concretiser->parts[i].reset_in_loop &&
            !concretise_episodes(concretiser, i, concrete))
            return false;
    project(concretiser, path->length, path_unrolled_length(path, concrete->lead + concrete->period + 2),
            false);
    for (uint32_t i = 0; i < leaves; i++)
        if (concretiser->parts[i].reset_in_loop && !concretise_episodes(concretiser, i, concrete))
            return false;
    for (uint32_t i = 0; i < leaves; i++)
        if (has_story(concretiser->network, i))
            concrete_run_add(concrete,
                             concrete_run_opening(
                                 &((struct episode *)concretiser->parts[i].episodes->pdata[0])->concrete));
    concrete_run_end_segment(concrete);
    for (size_t step = 0; step < path_unrolled_length(path, concrete->lead + concrete->period); step++)
        weave_step(concretiser, step, concrete);
    return true;
}

bool network_concretise(const struct rulebook *rulebook, const struct path *path,
                        struct concrete_run *concrete)
{
    size_t leaves = rulebook->network->leaves->len;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct run_step));
    g_autoptr(GArray) shares = g_array_sized_new(FALSE, FALSE, sizeof(struct share), 1);
    g_autofree size_t *first_share = g_new0(size_t, path->length + 1);
    g_autofree struct leaf_part *parts = g_new0(struct leaf_part, leaves);
    struct concretiser concretiser = {rulebook->network, path, steps, shares, first_share, parts};
    for (size_t i = 0; i < leaves; i++) {
        parts[i].episodes = g_ptr_array_new_with_free_func(free_episode);
        start_episode(&parts[i]);
    }
    bool ok = find_steps(&concretiser, rulebook) && concretise_parts(&concretiser, concrete);
    for (size_t i = 0; i < leaves; i++)
        g_ptr_array_unref(parts[i].episodes);
    return ok;
}
