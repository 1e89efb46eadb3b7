/* What Papyrus-RT's generator makes of pseudostates and history. It flattens the machine first
 * (StateNestingFlattener.xtend), and then writes a function for each vertex (FlatModel2Cpp.xtend). */
#include "umlrt-import/chart/internal.h"

static int compare_places(const void *left, const void *right)
{
    const struct uml_transition *one = *(void *const *)left, *other = *(void *const *)right;
    if (one->generation != other->generation)
        return one->generation > other->generation ? -1 : 1;
    return (one->span.start > other->span.start) - (one->span.start < other->span.start);
}

/* What a machine defines or redefines comes before what it inherits. */
void generator_sort(GPtrArray *transitions)
{
    g_ptr_array_sort(transitions, compare_places);
}

bool generator_is_composite(const struct chart *chart, const struct uml_vertex *state)
{
    UML_EACH (const struct uml_transition, transition, state->outgoing)
        if (chart->has_true_holders && transition->holder == state)
            return true;
    return state->regions->len > 0;
}

static GPtrArray *kept_ways(const struct chart *chart, const struct uml_vertex *vertex)
{
    GPtrArray *ways = uml_pool_list(chart->pool);
    UML_EACH (struct uml_transition, way, vertex->outgoing)
        if (!chart->transitions[way->index].is_removed)
            g_ptr_array_add(ways, way);
    generator_sort(ways);
    return ways;
}

/* An exit point becomes a junction, even one whose transitions have triggers of their own. */
const struct uml_transition *generator_taken_for(const struct chart *chart,
                                                 const struct uml_transition *transition)
{
    const struct uml_vertex *point = transition->source;
    if (point->kind != UML_EXIT_POINT || point->parent == NULL ||
        chart->transitions[transition->index].is_removed || !generator_is_composite(chart, point->parent))
        return transition;
    return kept_ways(chart, point)->pdata[0];
}

static void warn(struct chart *chart, const struct uml_transition *transition, const char *what)
{
    translation_say(chart->behaviour->translation, SEVERITY_WARNING, transition->span, "%s %s",
                    transition_text(chart, transition), what);
}

static const char *because(struct chart *chart, const char *format, const struct uml_vertex *vertex)
{
    g_autoptr(GString) text = g_string_new(format);
    g_string_replace(text, "VERTEX", pool_keep(chart->pool, uml_vertex_describe(vertex)), 1);
    return pool_format(chart->pool, "%s", text->str);
}

/* The history of the machine itself is never resumed. */
static bool is_dead_end(const struct uml_vertex *vertex)
{
    return vertex->outgoing->len == 0 && (vertex->kind == UML_CHOICE || vertex->kind == UML_JUNCTION ||
                                          (vertex->kind == UML_DEEP_HISTORY && vertex->parent == NULL));
}

/* Why the generator leaves the transition out, or NULL. */
static const char *reason_to_remove(struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source, *target = transition->target;
    if (is_dead_end(target))
        return because(chart, "VERTEX leads nowhere", target);
    if (source->kind == UML_DEEP_HISTORY)
        return "a history point with no history takes the initial transition";
    if (source->kind == UML_ENTRY_POINT && source->parent != NULL && source->incoming->len == 0 &&
        transition->triggers->len > 0 && generator_is_composite(chart, source->parent))
        return because(chart, "nothing leads to VERTEX; draw it from the state's border", source);
    if (transition->kind == UML_INTERNAL && chart->has_true_holders && transition->holder == NULL &&
        generator_is_composite(chart, source))
        return because(chart, "the file keeps it outside VERTEX", source);
    return NULL;
}

static void warn_of_ignored_ways(struct chart *chart, const struct uml_vertex *vertex)
{
    const GPtrArray *ways = kept_ways(chart, vertex);
    const struct uml_transition *taken = NULL;
    UML_EACH (const struct uml_transition, way, ways) {
        bool is_triggered = anchor_of(way) != NULL;
        if (vertex->kind == UML_CHOICE && way->guard != NULL)
            continue;
        if (taken == NULL && way->guard != NULL && !is_triggered)
            warn(chart, way, because(chart, "is taken whatever its guard says: VERTEX tests none", vertex));
        if (taken != NULL && (!is_triggered || generator_taken_for(chart, way) != way))
            warn(chart, way,
                 pool_format(chart->pool, "never fires: the generated code takes %s in its place",
                             (char *)pool_keep(chart->pool, uml_transition_describe(taken))));
        taken = taken != NULL ? taken : way;
    }
}

/* Whether the transition, from within the state, ends where the generator goes on by history. */
static bool returns_to_history(const struct uml_transition *transition, const struct uml_vertex *state)
{
    const struct uml_vertex *target = transition->target;
    return transition->kind != UML_INTERNAL && uml_vertex_contains(state, transition->source) &&
           (target == state ||
            (target->parent == state &&
             (target->kind == UML_DEEP_HISTORY || (is_point(target) && target->outgoing->len == 0))));
}

static void add_incoming(const struct chart *chart, const struct uml_vertex *vertex, GPtrArray *found)
{
    UML_EACH (struct uml_transition, transition, chart->machine->transitions)
        if ((vertex->kind == UML_INITIAL
                 ? vertex->parent != NULL && returns_to_history(transition, vertex->parent)
                 : transition->target == vertex) &&
            !g_ptr_array_find(found, transition, NULL))
            g_ptr_array_add(found, transition);
}

/* History is saved by the first transition of each way that can come to an exit point, whether or not it then
 * does. What is saved is the state that this transition leaves, even if that lies outside. */
static void find_saves(struct chart *chart, const struct uml_vertex *point)
{
    const struct uml_vertex *state = point->parent;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    add_incoming(chart, point, found);
    UML_EACH (const struct uml_transition, transition, found) {
        const struct uml_vertex *source = transition->source;
        struct transition_notes *notes = &chart->transitions[transition->index];
        if (source->kind > UML_FINAL && source->kind != UML_EXIT_POINT) {
            add_incoming(chart, source, found);
            continue;
        }
        notes->saves = notes->saves != NULL ? notes->saves : uml_pool_list(chart->pool);
        if (!g_ptr_array_find(notes->saves, state, NULL))
            g_ptr_array_add(notes->saves, (void *)state);
        const struct uml_region *region = state->regions->pdata[0];
        chart->regions[region->index].may_be_corrupt |= region_within(state, source) == NULL;
    }
}

void generator_save_history(struct chart *chart, const struct uml_transition *transition)
{
    const GPtrArray *states = chart->transitions[transition->index].saves;
    for (unsigned i = 0; states != NULL && i < states->len; i++) {
        const struct uml_vertex *state = states->pdata[i], *child = transition->source;
        const struct uml_region *region = state->regions->pdata[0];
        if (region_within(state, child) == NULL)
            child = state;
        while (child != state && child->parent != state)
            child = child->parent;
        set_state(chart, chart->regions[region->index].last, child);
    }
}

static void warn_of_stale_history(struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *target = transition->target;
    const struct uml_vertex *state = target->kind == UML_STATE ? target : target->parent;
    const GPtrArray *saves = chart->transitions[transition->index].saves;
    if (state != NULL && returns_to_history(transition, state) &&
        region_within(state, transition->source) != NULL &&
        (saves == NULL || !g_ptr_array_find((GPtrArray *)saves, state, NULL)))
        warn(chart, transition,
             because(chart,
                     "resumes the history of VERTEX, which was saved only when that state was last left",
                     state));
}

/* Whether a state is left and entered again depends on the region that holds the transition, not on its kind.
 */
static void settle_kind(struct chart *chart, struct uml_transition *transition)
{
    const struct uml_vertex *state = transition->source, *target = transition->target;
    if ((!chart->has_true_holders && state->regions->len > 0) || transition->kind == UML_INTERNAL ||
        state->kind != UML_STATE ||
        (target != state && (target->kind != UML_ENTRY_POINT || target->parent != state)))
        return;
    enum uml_transition_kind kind = transition->holder == state ? UML_LOCAL : UML_EXTERNAL;
    if (kind != transition->kind)
        warn(chart, transition,
             kind == UML_LOCAL
                 ? "does not leave its state in the generated code, since the file keeps it inside"
                 : "leaves its state in the generated code, although it is local");
    transition->kind = kind;
}

void generator_survey(struct chart *chart)
{
    const struct uml_machine *machine = chart->machine;
    /* The generator would not find a nested transition in another region, so such a file is read by its
     * geometry alone. */
    chart->has_true_holders = true;
    UML_EACH (const struct uml_transition, transition, machine->transitions)
        if (transition->holder == NULL && transition->source->kind != UML_EXIT_POINT &&
            transition->source->parent != NULL)
            chart->has_true_holders = false;
    UML_EACH (struct uml_transition, transition, machine->transitions) {
        settle_kind(chart, transition);
        const char *reason = reason_to_remove(chart, transition);
        chart->transitions[transition->index].is_removed = reason != NULL;
        if (reason != NULL)
            warn(chart, transition,
                 pool_format(chart->pool, "never fires in the generated code: %s", reason));
    }
    UML_EACH (const struct uml_vertex, vertex, machine->vertices) {
        if (vertex->kind > UML_FINAL)
            warn_of_ignored_ways(chart, vertex);
        if (vertex->kind == UML_EXIT_POINT && vertex->outgoing->len > 0 && vertex->parent != NULL &&
            vertex->parent->regions->len > 0)
            find_saves(chart, vertex);
        /* The generator removes this one too, or fails on it, by the order of its lists. */
        if (vertex->kind > UML_FINAL && vertex->kind != UML_DEEP_HISTORY && vertex->outgoing->len > 0 &&
            (vertex->incoming->len > 0 || vertex->kind == UML_INITIAL) && kept_ways(chart, vertex)->len == 0)
            translation_say(chart->behaviour->translation, SEVERITY_ERROR, vertex->span,
                            "every way on from %s leads nowhere", vertex_text(chart, vertex));
    }
    UML_EACH (const struct uml_transition, transition, machine->transitions)
        warn_of_stale_history(chart, transition);
}

void generator_go_on_from(struct chart *chart, const struct uml_vertex *vertex)
{
    const GPtrArray *ways = continuations_of(chart, vertex);
    const struct uml_transition *otherwise = NULL;
    UML_EACH (const struct uml_transition, way, ways) {
        if (vertex->kind != UML_CHOICE || way->guard == NULL) {
            otherwise = otherwise != NULL ? otherwise : way;
            continue;
        }
        struct node *next = build_if(chart->builder, is_enabled(chart, &(struct candidate){way, NULL}, NULL));
        take_transition(chart, way, NULL);
        chart->builder->at = next;
    }
    if (otherwise != NULL) {
        take_transition(chart, otherwise, NULL);
        return;
    }
    take_complement(chart, ways);
    chart->builder->like.span = vertex->span;
    build_note(
        chart->builder, NOTE_WARNING,
        because(chart,
                "VERTEX has no branch without a guard; if none holds, the capsule ignores every message "
                "from then on",
                vertex));
    maroon_machine(chart);
}
