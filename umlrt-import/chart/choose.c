/* Which transition fires in RTist and plain UML: any that is enabled, and a default only if no other is. */
#include "umlrt-import/chart/internal.h"

GArray *candidates_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct candidate));
}

GArray *candidates_of(const GPtrArray *ways)
{
    GArray *candidates = candidates_new();
    UML_EACH (const struct uml_transition, way, ways)
        g_array_append_val(candidates, ((struct candidate){way, NULL}));
    return candidates;
}

static const struct candidate *candidate_at(const GArray *candidates, unsigned index)
{
    return &g_array_index(candidates, struct candidate, index);
}

/* RTist takes a branch with no guard for `else`; in UML its guard is true. */
static bool is_default(const struct chart *chart, const struct uml_transition *transition)
{
    return transition->guard == NULL &&
           (transition->is_else || (chart->runtime == UML_RUNTIME_RTIST && anchor_of(transition) == NULL));
}

static GArray *of_rank(const struct chart *chart, const GArray *candidates, bool defaults)
{
    GArray *ranked = candidates_new();
    for (unsigned i = 0; i < candidates->len; i++)
        if (is_default(chart, candidate_at(candidates, i)->transition) == defaults)
            g_array_append_val(ranked, g_array_index(candidates, struct candidate, i));
    return ranked;
}

/* `else` holds if no other guard does, even where that other way is closed further on. Yields a variable for
 * is_enabled to set if that can matter, and else NULL. */
static struct variable *watch_own_guards(struct chart *chart, const GArray *ordinary, const GArray *defaults)
{
    for (unsigned i = 0; defaults->len > 0 && i < ordinary->len; i++)
        if (is_decided_beforehand(chart, candidate_at(ordinary, i)->transition->target)) {
            struct variable *held = builder_temporary(chart->builder, "held", SORT_BOOLEAN);
            build_set(chart->builder, held, false);
            return held;
        }
    return NULL;
}

/* RTist's manual says so too, but also that another way is sought. */
static void skip_defaults_if(struct chart *chart, struct variable *held, struct node *end)
{
    if (held == NULL)
        return;
    struct term *is_barred = builder_read(chart->builder, held);
    if (chart->runtime == UML_RUNTIME_RTIST)
        is_barred = both(chart, is_barred, follows_reference(chart));
    build_unless(chart->builder, term_not(chart->pool, is_barred), end);
}

static struct variable *flag_of(const struct chart *chart, const struct uml_transition *transition,
                                bool by_pending)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    return by_pending ? notes->is_pending : notes->is_open;
}

/* RTist tries guards in no stated order until one holds, which matters if they have effects. */
static void mark_first_in_any_order(struct chart *chart, const GArray *ranked, struct variable *held)
{
    struct builder *builder = chart->builder;
    struct variable **is_untried = pool_array(chart->pool, struct variable *, ranked->len);
    for (unsigned i = 0; i < ranked->len; i++)
        build_set(builder, is_untried[i] = builder_temporary(builder, "untried", SORT_BOOLEAN), true);
    struct node *again = build_label(builder, NULL), *end = build_label(builder, NULL);
    build_at(builder, again);
    struct node *pick = build_node(builder, NODE_PICK);
    for (unsigned i = 0; i < ranked->len; i++) {
        const struct transition_notes *notes =
            &chart->transitions[candidate_at(ranked, i)->transition->index];
        node_add_arm(chart->behaviour, pick, builder->at)->condition = builder_read(builder, is_untried[i]);
        build_pick(chart, pool_format(chart->pool, "tries %s", notes->name));
        build_set(builder, is_untried[i], false);
        build_unless(builder, is_enabled(chart, candidate_at(ranked, i), held), again);
        build_set(builder, notes->is_open, true);
        build_jump(builder, end);
    }
    builder->at = pick->other = end;
}

/* A name in the place of a trigger may or may not stand for the state's completion. */
static struct term *is_taken_up(struct chart *chart, const struct candidate *candidate, struct variable *held)
{
    const struct transition_notes *notes = &chart->transitions[candidate->transition->index];
    if (!notes->is_label || candidate->trigger != NULL)
        return is_enabled(chart, candidate, held);
    struct variable *enabled = builder_temporary(chart->builder, "enabled", SORT_BOOLEAN);
    build_set(chart->builder, enabled, false);
    struct node *later =
        build_either(chart, pool_format(chart->pool, "has no need to wait for %s", notes->name),
                     pool_format(chart->pool, "waits for %s", notes->name));
    build_assign(chart->builder, enabled, is_enabled(chart, candidate, held));
    build_at(chart->builder, later);
    return builder_read(chart->builder, enabled);
}

static void clear_flags(struct chart *chart, const GArray *candidates, bool by_pending)
{
    for (unsigned i = 0; i < candidates->len; i++)
        build_set(chart->builder, flag_of(chart, candidate_at(candidates, i)->transition, by_pending), false);
}

static struct term *mark_rank(struct chart *chart, const GArray *ranked, bool by_pending,
                              struct variable *held)
{
    struct builder *builder = chart->builder;
    struct term *any = term_boolean(chart->pool, false);
    bool has_effects = false;
    for (unsigned i = 0; chart->runtime == UML_RUNTIME_RTIST && ranked->len > 1 && i < ranked->len; i++)
        has_effects |= guards_act(chart, candidate_at(ranked, i));
    if (has_effects)
        mark_first_in_any_order(chart, ranked, held);
    for (unsigned i = 0; i < ranked->len; i++) {
        struct variable *flag = flag_of(chart, candidate_at(ranked, i)->transition, by_pending);
        if (!has_effects) {
            struct term *enabled = is_taken_up(chart, candidate_at(ranked, i), held);
            build_assign(builder, flag, either(chart, builder_read(builder, flag), enabled));
        }
        any = either(chart, any, builder_read(builder, flag));
    }
    return any;
}

struct term *mark_enabled(struct chart *chart, const GArray *candidates, bool by_pending)
{
    g_autoptr(GArray) ordinary = of_rank(chart, candidates, false);
    g_autoptr(GArray) defaults = of_rank(chart, candidates, true);
    struct variable *held = watch_own_guards(chart, ordinary, defaults);
    clear_flags(chart, candidates, by_pending);
    struct term *any = mark_rank(chart, ordinary, by_pending, held);
    if (defaults->len == 0)
        return any;
    struct node *end = build_if(chart->builder, term_not(chart->pool, any));
    skip_defaults_if(chart, held, end);
    any = either(chart, any, mark_rank(chart, defaults, by_pending, NULL));
    build_at(chart->builder, end);
    return any;
}

void take_open(struct chart *chart, const GPtrArray *transitions, const struct uml_vertex *innermost)
{
    struct node *pick = build_node(chart->builder, NODE_PICK);
    UML_EACH (const struct uml_transition, transition, transitions) {
        node_add_arm(chart->behaviour, pick, chart->builder->at)->condition =
            builder_read(chart->builder, flag_of(chart, transition, false));
        take_transition(chart, transition, innermost);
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
        const struct uml_transition *transition = candidate_at(candidates, i)->transition;
        /* In a host they may be open for a transition of another region. */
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

static void choose_in_rank(struct chart *chart, const GArray *ranked, const struct uml_vertex *innermost,
                           struct variable *held)
{
    if (ranked->len == 1) {
        struct node *next = build_if(chart->builder, is_taken_up(chart, candidate_at(ranked, 0), held));
        take_transition(chart, candidate_at(ranked, 0)->transition, innermost);
        chart->builder->at = next;
    } else if (ranked->len > 1) {
        g_autoptr(GPtrArray) rivals = g_ptr_array_new();
        for (unsigned i = 0; i < ranked->len; i++)
            if (!g_ptr_array_find(rivals, candidate_at(ranked, i)->transition, NULL))
                g_ptr_array_add(rivals, (void *)candidate_at(ranked, i)->transition);
        clear_flags(chart, ranked, false);
        mark_rank(chart, ranked, false, held);
        take_open(chart, rivals, innermost);
    }
}

void choose_transition(struct chart *chart, const GArray *candidates, const struct uml_vertex *innermost)
{
    g_autoptr(GArray) ordinary = of_rank(chart, candidates, false);
    g_autoptr(GArray) defaults = of_rank(chart, candidates, true);
    struct node *end = build_label(chart->builder, NULL);
    close_ways(chart, candidates);
    struct variable *held = watch_own_guards(chart, ordinary, defaults);
    choose_in_rank(chart, ordinary, innermost, held);
    skip_defaults_if(chart, held, end);
    choose_in_rank(chart, defaults, innermost, NULL);
    build_at(chart->builder, end);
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
        forget_defaults(chart);
    }
    choose_transition(chart, candidates, innermost);
}
