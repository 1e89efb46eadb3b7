/* Which transition fires. Candidates fall into ranks, and a rank is tried only if no better one is enabled.
 * Within a rank Papyrus-RT takes the first that is enabled; elsewhere any may be the one. */
#include "umlrt-import/chart/internal.h"

enum { RANKS = 4 };

GArray *candidates_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct candidate));
}

static bool is_ordered(const struct chart *chart)
{
    return chart->runtime == UML_RUNTIME_PAPYRUS_RT;
}

static unsigned rank_of(const struct chart *chart, const struct candidate *candidate)
{
    const struct uml_trigger *trigger = candidate->trigger;
    const struct uml_transition *transition = candidate->transition;
    bool is_guarded = transition->guard != NULL || (trigger != NULL && trigger->guard != NULL);
    bool is_default = (transition->is_else && transition->guard == NULL) ||
                      (!is_guarded && (is_ordered(chart) || anchor_of(transition) == NULL));
    bool is_wildcard = trigger != NULL && trigger->kind == UML_ON_ANY && chart->runtime != UML_RUNTIME_RTIST;
    return 2 * is_wildcard + is_default;
}

/* A conjunction whose later parts are evaluated only while it still holds. */
struct conjunction {
    struct term *value;
    struct variable *holder;
    struct node *end;
};

static void begin_conjunct(struct chart *chart, struct conjunction *conjunction)
{
    if (term_is(conjunction->value, true))
        return;
    if (conjunction->holder == NULL) {
        conjunction->holder = builder_temporary(chart->builder, "enabled", SORT_BOOLEAN);
        conjunction->end = build_label(chart->builder, NULL);
    }
    build_assign(chart->builder, conjunction->holder, conjunction->value);
    build_unless(chart->builder, builder_read(chart->builder, conjunction->holder), conjunction->end);
}

static struct term *end_conjunction(struct chart *chart, const struct conjunction *conjunction)
{
    if (conjunction->holder == NULL)
        return conjunction->value;
    build_assign(chart->builder, conjunction->holder, conjunction->value);
    build_at(chart->builder, conjunction->end);
    return builder_read(chart->builder, conjunction->holder);
}

static void add_guard(struct chart *chart, struct conjunction *conjunction,
                      const struct uml_transition *transition, const struct action_code *code,
                      struct origin *origin)
{
    if (code == NULL)
        return;
    if (origin == NULL)
        origin = builder_origin(chart->builder, code->owner, NULL, code->span, NULL);
    begin_conjunct(chart, conjunction);
    conjunction->value =
        lower_guard(chart->builder,
                    &(struct piece){code, origin, chart->transitions[transition->index].receptions, true});
}

static struct term *mark(struct chart *chart, const GArray *candidates, bool by_pending);

static void add_joined(struct chart *chart, struct conjunction *conjunction, const struct uml_vertex *join,
                       const struct uml_transition *transition)
{
    UML_EACH (const struct uml_transition, segment, join->incoming) {
        const struct uml_vertex *host = anchor_of(transition);
        if (segment == transition || segment->source->kind > UML_FINAL)
            continue;
        find_host(chart, host, &host);
        begin_conjunct(chart, conjunction);
        conjunction->value =
            term_operation(chart->pool, ACTION_AND, is_active_at(chart, segment->source, host),
                           segment->source->regions->len > 0 && is_completion(chart, segment)
                               ? is_finished(chart, segment->source)
                               : term_boolean(chart->pool, true));
        add_guard(chart, conjunction, segment, segment->guard, chart->transitions[segment->index].guard);
    }
}

static struct term *is_enabled(struct chart *chart, const struct candidate *candidate);

/* The guards beyond a junction count before any state is left. */
static void add_onward(struct chart *chart, struct conjunction *conjunction, const struct uml_vertex *vertex)
{
    const GPtrArray *ways = is_decided_beforehand(chart, vertex) ? continuations_of(chart, vertex) : NULL;
    struct state_notes *notes = notes_of(chart, vertex);
    if (ways == NULL || ways->len == 0 || !builder_has_room(chart->builder))
        return;
    if (notes->is_on_path || chart->depth > UML_MAXIMUM_NESTING * 4) {
        chart->builder->like.span = vertex->span;
        build_refusal(chart->builder, "%s lies on a cycle of junctions, or too long a chain of them",
                      (char *)pool_keep(chart->pool, uml_vertex_describe(vertex)));
        return;
    }
    g_autoptr(GArray) candidates = candidates_new();
    UML_EACH (const struct uml_transition, way, ways)
        g_array_append_val(candidates, ((struct candidate){way, NULL}));
    begin_conjunct(chart, conjunction);
    notes->is_on_path = true;
    chart->depth++;
    conjunction->value = ways->len == 1 ? is_enabled(chart, &g_array_index(candidates, struct candidate, 0))
                                        : mark(chart, candidates, false);
    chart->depth--;
    notes->is_on_path = false;
}

static struct term *is_enabled(struct chart *chart, const struct candidate *candidate)
{
    const struct uml_transition *transition = candidate->transition;
    struct conjunction conjunction = {.value = term_boolean(chart->pool, true)};
    if (anchor_of(transition) != NULL &&
        (transition->target->kind == UML_JOIN || transition->source->kind == UML_JOIN))
        add_joined(chart, &conjunction,
                   transition->target->kind == UML_JOIN ? transition->target : transition->source,
                   transition);
    if (candidate->trigger != NULL)
        add_guard(chart, &conjunction, transition, candidate->trigger->guard, NULL);
    add_guard(chart, &conjunction, transition, transition->guard,
              chart->transitions[transition->index].guard);
    if (transition->kind != UML_INTERNAL)
        add_onward(chart, &conjunction, transition->target);
    return end_conjunction(chart, &conjunction);
}

static struct variable *flag_of(const struct chart *chart, const struct uml_transition *transition,
                                bool by_pending)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    return by_pending ? notes->is_pending : notes->is_open;
}

static GArray *of_rank(const struct chart *chart, const GArray *candidates, unsigned rank)
{
    GArray *ranked = candidates_new();
    for (unsigned i = 0; i < candidates->len; i++)
        if (rank_of(chart, &g_array_index(candidates, struct candidate, i)) == rank)
            g_array_append_val(ranked, g_array_index(candidates, struct candidate, i));
    return ranked;
}

static struct term *mark(struct chart *chart, const GArray *candidates, bool by_pending)
{
    struct builder *builder = chart->builder;
    struct node *end = build_label(builder, NULL);
    struct term *any = term_boolean(chart->pool, false);
    for (unsigned i = 0; i < candidates->len; i++)
        build_set(builder,
                  flag_of(chart, g_array_index(candidates, struct candidate, i).transition, by_pending),
                  false);
    for (unsigned rank = 0; rank < RANKS; rank++) {
        g_autoptr(GArray) ranked = of_rank(chart, candidates, rank);
        for (unsigned i = 0; i < ranked->len; i++) {
            const struct candidate *candidate = &g_array_index(ranked, struct candidate, i);
            struct variable *flag = flag_of(chart, candidate->transition, by_pending);
            if (i == 0 || is_ordered(chart))
                build_unless(builder, term_not(chart->pool, any), end);
            struct term *enabled = is_enabled(chart, candidate);
            build_assign(builder, flag,
                         term_operation(chart->pool, ACTION_OR, builder_read(builder, flag), enabled));
            any = term_operation(chart->pool, ACTION_OR, any, builder_read(builder, flag));
        }
    }
    build_at(builder, end);
    return any;
}

struct term *mark_pending(struct chart *chart, const GArray *candidates)
{
    return mark(chart, candidates, true);
}

void take_flagged(struct chart *chart, const GPtrArray *transitions, bool by_pending,
                  const struct uml_vertex *innermost, const struct sequel *sequel)
{
    struct node *pick = build_node(chart->builder, NODE_PICK);
    UML_EACH (const struct uml_transition, transition, transitions) {
        node_add_arm(chart->behaviour, pick, chart->builder->at)->condition =
            builder_read(chart->builder, flag_of(chart, transition, by_pending));
        take_transition(chart, transition, innermost, sequel);
    }
    pick->other = chart->builder->at;
}

/* Closes the ways on from the junctions ahead. A guard that fails skips the code that would, and their flags
 * would then seem to outlast the step. */
static void close_ways(struct chart *chart, const GArray *candidates)
{
    g_autoptr(GPtrArray) ahead = g_ptr_array_new();
    const struct uml_vertex *host;
    for (unsigned i = 0; i < candidates->len; i++) {
        const struct uml_transition *transition = g_array_index(candidates, struct candidate, i).transition;
        /* In an orthogonal state they may be open for a transition of another region. */
        if (!find_host(chart, transition->source, &host))
            g_ptr_array_add(ahead, transition->target);
    }
    UML_EACH (const struct uml_vertex, vertex, ahead) {
        const GPtrArray *ways = is_decided_beforehand(chart, vertex) ? continuations_of(chart, vertex) : NULL;
        for (unsigned i = 0; ways != NULL && i < ways->len; i++) {
            const struct uml_transition *way = ways->pdata[i];
            build_set(chart->builder, flag_of(chart, way, false), false);
            if (!g_ptr_array_find(ahead, way->target, NULL))
                g_ptr_array_add(ahead, way->target);
        }
    }
}

void choose_transition(struct chart *chart, const GArray *candidates, const struct uml_vertex *innermost,
                       const struct sequel *sequel)
{
    close_ways(chart, candidates);
    for (unsigned rank = 0; rank < RANKS; rank++) {
        g_autoptr(GArray) ranked = of_rank(chart, candidates, rank);
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        for (unsigned i = 0; i < ranked->len; i++) {
            const struct candidate *candidate = &g_array_index(ranked, struct candidate, i);
            if (!is_ordered(chart) && ranked->len > 1) {
                if (!g_ptr_array_find(rivals, candidate->transition, NULL))
                    g_ptr_array_add(rivals, (void *)candidate->transition);
                continue;
            }
            struct node *next = build_if(chart->builder, is_enabled(chart, candidate));
            take_transition(chart, candidate->transition, innermost, sequel);
            chart->builder->at = next;
        }
        if (rivals->len > 0) {
            mark(chart, ranked, false);
            take_flagged(chart, rivals, false, innermost, sequel);
        }
    }
}

void choose_completion(struct chart *chart, const struct uml_vertex *state,
                       const struct uml_vertex *innermost)
{
    g_autoptr(GArray) candidates = candidates_new();
    UML_EACH (const struct uml_transition, transition, notes_of(chart, state)->transitions)
        if (is_completion(chart, transition))
            g_array_append_val(candidates, ((struct candidate){transition, NULL}));
    /* A completion is a step of its own, so the one before it ends here. */
    if (candidates->len > 0) {
        publish_attributes(chart);
        alarms_sample_changes(chart);
    }
    choose_transition(chart, candidates, innermost, NULL);
}
