/* The product of some automata. Its states are numbered as they first appear among the steps of the states
 * before them, so a node need only say how many there are: the product is closed if no step leads past those.
 */
#include <string.h>

#include "cspt/base/numbering.h"
#include "fcva/audit/checker/parallel.h"
#include "fcva/audit/checker/paths.h"
#include "fcva/audit/checker/rules.h"

enum { FORESIGHT_OF_WHOLE = 256, WORK_OF_EDGE = 6 };

/* An event that is enabled, and the first part that holds it. */
struct action {
    event_id event;
    uint32_t part;
};

struct builder {
    struct checker *checker;
    struct automaton *product;
    struct unfolding unfolding;
    /* The parts from `moving` up to `width` are monitors of claims that are known to hold. */
    uint32_t moving, width;
    size_t most_states, edge_count, edge_room;
    struct numbering *states;
    uint32_t *next;   /* the state that is being put together */
    uint32_t *movers; /* of the action in hand, and the edges that each has and takes */
    struct row *choices;
    struct edge **taken;
    struct action *actions;
    size_t action_count;
};

/* In a confined product, the state that accepts everything. No part has such a state. */
#define ESCAPED UINT32_MAX

static void add_edge(struct builder *builder, event_id event)
{
    struct checker *checker = builder->checker;
    uint32_t target = numbering_add(builder->states, builder->next, builder->width * sizeof(uint32_t));
    if (builder->edge_count == builder->edge_room) {
        builder->edge_room = builder->edge_room * 3 / 2 + 64;
        if (!checker_reserve(checker, &builder->product->edges, builder->edge_room, sizeof(struct edge)))
            builder->edge_room = builder->edge_count;
    }
    if (checker_require(checker, target != NUMBERING_NONE, FAULT_UNFINISHED, "out of memory") &&
        checker_require(checker, target < builder->most_states, FAULT_NOT_CLOSED,
                        "the states of a product are not closed under steps"))
        builder->product->edges[builder->edge_count++] = (struct edge){event, target};
}

static void add_escape(struct builder *builder, event_id event)
{
    memset(builder->next, 0xff, builder->width * sizeof *builder->next);
    add_edge(builder, event);
}

static uint32_t list_movers(struct builder *builder, struct action action)
{
    const struct parallel *parallel = &builder->unfolding.parallel;
    uint32_t count = 0;
    if (action.event == EVENT_TAU)
        builder->movers[count++] = action.part;
    else if (action.event != EVENT_TOCK)
        FOR_HOLDERS (holder, parallel, action.event)
            builder->movers[count++] = *holder;
    for (uint32_t part = action.event == EVENT_TOCK ? 0 : builder->moving; part < builder->width; part++)
        if (action.event == EVENT_TOCK ||
            event_set_has(parallel->parts[part]->provenance.alphabet, action.event))
            builder->movers[count++] = part;
    return count;
}

/* One edge for each way in which the holders can take the event together. */
static void add_edges(struct builder *builder, struct action action)
{
    const struct unfolding *unfolding = &builder->unfolding;
    struct checker *checker = builder->checker;
    uint32_t count = list_movers(builder, action);
    bool escapes = builder->product->provenance.within_bounds &&
                   event_set_has(checker->basis->bound_events, action.event);
    for (uint32_t i = 0; i < count; i++) {
        builder->choices[i] = row_with(unfolding->rows[builder->movers[i]], action.event);
        builder->taken[i] = builder->choices[i].begin;
        escapes |= builder->choices[i].begin == builder->choices[i].end;
    }
    if (escapes)
        add_escape(builder, action.event);
    for (uint32_t digit = 0; !escapes && digit < count && checker->fault == FAULT_NONE;) {
        memcpy(builder->next, unfolding->states, builder->width * sizeof *builder->next);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t part = builder->movers[i];
            builder->next[part] = edge_target(checker, unfolding->parallel.parts[part],
                                              unfolding->states[part], builder->taken[i]);
        }
        add_edge(builder, action.event);
        checker_spend(checker, WORK_OF_EDGE + builder->width / 4);
        for (digit = 0; digit < count && ++builder->taken[digit] == builder->choices[digit].end; digit++)
            builder->taken[digit] = builder->choices[digit].begin;
    }
}

/* Keeps the actions in the order of their events, and then of their parts. */
static void add_action(struct builder *builder, event_id event, uint32_t part)
{
    struct action *at = builder->actions + builder->action_count++;
    for (; at > builder->actions && (at[-1].event > event || (at[-1].event == event && at[-1].part > part));
         at--)
        *at = at[-1];
    *at = (struct action){event, part};
}

static bool others_offer(const struct unfolding *unfolding, uint32_t part, event_id event)
{
    FOR_HOLDERS (holder, &unfolding->parallel, event)
        if (*holder != part && !row_has(unfolding->rows[*holder], event))
            return false;
    return true;
}

static void add_actions_of(struct builder *builder, uint32_t part)
{
    const struct parallel *parallel = &builder->unfolding.parallel;
    struct row row = builder->unfolding.rows[part];
    builder->checker->work += (size_t)(row.end - row.begin) / 4;
    FOR_ROW (edge, row) {
        event_id event = edge->event;
        if (event == EVENT_TOCK || (edge > row.begin && edge[-1].event == event))
            continue;
        if (event == EVENT_TAU || (parallel->holders[parallel->first[event - parallel->lowest]] == part &&
                                   others_offer(&builder->unfolding, part, event)))
            add_action(builder, event, part);
    }
}

/* Returns whether it has taken all the steps of the state, and not only an ample set. */
static bool add_state(struct builder *builder, const struct node *node, size_t most_ample_steps)
{
    struct unfolding *unfolding = &builder->unfolding;
    struct checker *checker = builder->checker;
    bool time_passes = true;
    for (uint32_t part = 0; part < builder->width; part++) {
        unfolding->rows[part] = row_of(checker, unfolding->parallel.parts[part], unfolding->states[part]);
        time_passes = time_passes && (part >= builder->moving || row_has(unfolding->rows[part], EVENT_TOCK));
    }
    builder->action_count = 0;
    uint32_t seed = unfolding->observed == NULL || time_passes || checker->fault != FAULT_NONE
                        ? 0
                        : node->witnesses->seed(node->witnesses, unfolding);
    if (seed != 0)
        checker_expect(checker, ample_gather(unfolding, seed - 1, most_ample_steps) > 0,
                       "the steps that were chosen in a state are no ample set");
    if (!checker_spend(checker, builder->width))
        return false;
    for (uint32_t i = 0; i < (seed != 0 ? unfolding->member_count : builder->moving); i++)
        add_actions_of(builder, seed != 0 ? unfolding->members[i] : i);
    if (time_passes)
        add_action(builder, EVENT_TOCK, 0);
    for (size_t i = 0; i < builder->action_count; i++)
        add_edges(builder, builder->actions[i]);
    return seed == 0;
}

static void add_escaped_state(struct builder *builder)
{
    const struct event_set *alphabet = builder->product->provenance.alphabet;
    add_escape(builder, EVENT_TOCK);
    for (size_t i = 0; i < alphabet->count; i++)
        add_escape(builder, alphabet->items[i]);
}

/* No step may be put off for ever: each state must lead to one where all are taken. */
static void check_proviso(struct checker *checker, const struct node *node, const struct automaton *product,
                          const bool *full)
{
    struct paths paths = paths_open(checker, product->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < product->count; state++) {
        if (full[state])
            paths.base[state] = 0;
        else
            FOR_ROW (edge, whole_row(product, state))
                paths_add(&paths, state, edge->target, 1);
    }
    checker_expect(checker, paths_all_end(&paths, node->witnesses), "ample sets put a step off for ever");
}

static void unfold(struct builder *builder, const struct node *node)
{
    struct checker *checker = builder->checker;
    struct automaton *product = builder->product;
    size_t bytes = builder->width * sizeof(uint32_t),
           most_ample_steps = field_has(node->fields, "single") ? 1 : SIZE_MAX;
    AUTO_RELEASE bool *full = NULL;
    checker_require(checker, numbering_add(builder->states, builder->next, bytes) == 0, FAULT_UNFINISHED,
                    "out of memory");
    for (uint32_t state = 0; checker_reserve(checker, &product->first, state + 1, sizeof(uint32_t)) &&
                             checker_reserve(checker, &full, state + 1, sizeof *full);
         state++) {
        product->first[product->count = state] = (uint32_t)builder->edge_count;
        if (state == numbering_count(builder->states))
            break;
        memcpy(builder->unfolding.states, numbering_key(builder->states, state, NULL), bytes);
        if (builder->unfolding.states[0] == ESCAPED)
            add_escaped_state(builder);
        else
            full[state] = add_state(builder, node, most_ample_steps);
    }
    g_clear_pointer(&builder->states, numbering_free);
    if (checker->fault == FAULT_NONE && builder->unfolding.observed != NULL)
        check_proviso(checker, node, product, full);
}

/* The last parts are monitors that no trace of the system breaks, and that see all they need in the others.
 */
static void confine(struct checker *checker, const struct node *node, uint32_t moving,
                    struct provenance *provenance)
{
    checker_expect(checker, !provenance->confined, "a confined part is part of a product");
    provenance->within_bounds = field_has(node->fields, "within_bounds");
    provenance->confined = provenance->within_bounds || moving < node->parts->len;
    for (uint32_t i = moving; i < node->parts->len; i++) {
        const struct automaton *monitor = node->parts->pdata[i];
        if (checker_expect(checker,
                           monitored_claim(monitor) != NULL && !monitor->provenance.loose &&
                               event_set_is_subset(monitor->provenance.alphabet, provenance->alphabet),
                           "what confines a product is no monitor of its events"))
            g_ptr_array_add(provenance->known, monitor->provenance.scope.assumed->pdata[0]);
    }
}

struct automaton *build_product(struct checker *checker, const struct node *node)
{
    uint32_t width = node->parts->len,
             moving = width - CLAMP(field_number(node->fields, "known"), 0, width - 1);
    struct automaton *product = automaton_open();
    struct provenance *provenance = &product->provenance;
    struct parallel parallel = parallel_open(checker, node->parts, moving, provenance);
    confine(checker, node, moving, provenance);
    g_autofree struct event_set *observed =
        json_object_get(node->fields, "observed") == NULL ? NULL : node_events(checker, node, "observed");
    if (observed != NULL) {
        checker_expect(checker, !provenance->confined, "a confined product has ample sets");
        events_update(&provenance->alphabet, observed, event_set_intersection);
        provenance->fidelity =
            MIN(provenance->fidelity, field_has(node->fields, "single") ? SAME_BRANCHING : SAME_PROSPECTS);
    }
    g_autofree uint32_t *words = g_new0(uint32_t, 4 * (size_t)width);
    g_autofree struct row *rows = g_new(struct row, 2 * (size_t)width);
    g_autofree uint64_t *stamps = g_new0(uint64_t, width);
    g_autofree struct edge **taken = g_new(struct edge *, width);
    g_autofree struct action *actions = g_new(struct action, provenance->events->count + width + 1);
    struct builder builder = {
        checker,
        product,
        {parallel, observed, .states = words, .rows = rows, .members = words + width, .stamps = stamps},
        moving,
        width,
        .most_states = MAX(0, field_number(node->fields, "states")),
        .states = numbering_new(width * sizeof(uint32_t), checker->budget),
        .next = words + 2 * (size_t)width,
        .movers = words + 3 * (size_t)width,
        .choices = rows + width,
        .taken = taken,
        .actions = actions};
    unfold(&builder, node);
    parallel_close(&parallel);
    product->passive = width == 1 ? parallel.parts[0]->passive : NULL;
    product->foresight = FORESIGHT_OF_WHOLE;
    return product;
}
