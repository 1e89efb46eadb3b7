/* What a diagram may hold that has no meaning on its platform, or not the one that it suggests. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

static void say(struct chart *chart, enum severity severity, struct span span, const char *subject,
                const char *what, const char *hint)
{
    struct diagnostic *said =
        translation_say(chart->behaviour->translation, severity, span, "%s %s", subject, what);
    if (said != NULL && hint != NULL)
        diagnostic_hint(said, "%s", hint);
}

static void refuse_vertex(struct chart *chart, const struct uml_vertex *vertex, const char *what,
                          const char *hint)
{
    say(chart, SEVERITY_ERROR, vertex->span, vertex_text(chart, vertex), what, hint);
}

/* Papyrus-RT's generator is known to pass over such a thing. Of other platforms that is not known. */
static void say_unused(struct chart *chart, struct span span, const char *subject, const char *what,
                       const char *hint)
{
    bool is_known = chart->runtime == UML_RUNTIME_PAPYRUS_RT;
    say(chart, is_known ? SEVERITY_WARNING : SEVERITY_ERROR, span, subject,
        pool_format(chart->pool, "%s, which %s", what,
                    is_known ? "the generated code ignores" : "has no meaning there"),
        hint);
}

static void vet_start(struct chart *chart)
{
    bool has_states = false, starts = false;
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices) {
        has_states |= vertex->kind == UML_STATE;
        starts |= vertex->kind == UML_INITIAL && vertex->parent == NULL && vertex->outgoing->len > 0;
    }
    if (has_states && !starts)
        say(chart, SEVERITY_ERROR, chart->machine->span,
            pool_format(chart->pool, "the state machine of '%s'", chart->behaviour->class->name),
            "has no initial transition, so it never starts",
            "draw one from an initial point, or name another top with --top");
}

static void vet_regions(struct chart *chart, const struct uml_vertex *state)
{
    const GPtrArray *regions = regions_of(chart, state);
    if (regions->len > 1)
        say(chart, SEVERITY_ERROR, ((const struct uml_region *)regions->pdata[1])->span,
            state != NULL ? vertex_text(chart, state)
                          : pool_format(chart->pool, "'%s'", chart->behaviour->class->name),
            "has several regions, which a capsule cannot run", "make each a capsule of its own");
}

static void vet_capsule_vertex(struct chart *chart, const struct uml_vertex *vertex)
{
    vet_regions(chart, vertex);
    bool is_foreign = vertex->kind == UML_FORK || vertex->kind == UML_JOIN ||
                      vertex->kind == UML_SHALLOW_HISTORY || vertex->kind == UML_TERMINATE;
    if (is_foreign && vertex->incoming->len + vertex->outgoing->len > 0)
        refuse_vertex(chart, vertex, "is of a kind that a capsule cannot run", NULL);
    if (vertex->parent == NULL && vertex->incoming->len > 0 &&
        (is_point(vertex) || (vertex->kind == UML_DEEP_HISTORY && vertex->outgoing->len > 0 &&
                              chart->runtime == UML_RUNTIME_PAPYRUS_RT)))
        refuse_vertex(chart, vertex, "belongs to no state", "put the machine's states in a composite one");
    if (vertex->activity != NULL)
        say_unused(chart, vertex->span, vertex_text(chart, vertex), "has an activity",
                   "move its code to the entry action");
    if (vertex->deferred->len > 0)
        say_unused(chart, vertex->span, vertex_text(chart, vertex), "has a deferrable trigger",
                   "a capsule defers a message with `msg->defer()`");
    /* RTist draws a local self-transition from an entry point to such an exit point. */
    UML_EACH (const struct uml_transition, transition, vertex->incoming)
        if (vertex->kind == UML_EXIT_POINT && vertex->outgoing->len == 0 && vertex->parent != NULL &&
            anchor_of(transition) != vertex->parent)
            say(chart, SEVERITY_WARNING, vertex->span, vertex_text(chart, vertex),
                "leads nowhere, so its state is not left and resumes its history", NULL);
}

static bool joins_alternatives(const struct uml_vertex *vertex)
{
    UML_EACH (const struct uml_transition, one, vertex->incoming)
        UML_EACH (const struct uml_transition, other, vertex->incoming)
            if (vertex->kind == UML_JOIN && one != other && !are_orthogonal(one->source, other->source))
                return true;
    return false;
}

/* Such a join has no meaning, so it becomes a choice with no way on, which is a fault once it is reached. */
void chart_disarm_joins(struct chart *chart)
{
    UML_EACH (struct uml_vertex, vertex, chart->machine->vertices)
        if (chart->runtime == UML_RUNTIME_PLAIN && joins_alternatives(vertex)) {
            say(chart, SEVERITY_WARNING, vertex->span, vertex_text(chart, vertex),
                "connects states that are not in different regions of one state, so reaching it is a fault",
                "for alternatives, use a junction or a choice");
            vertex->kind = UML_CHOICE;
            if (*vertex->name == '\0')
                vertex->name = "the ill-formed join";
            g_ptr_array_set_size(vertex->outgoing, 0);
        }
}

static void vet_fork_or_join(struct chart *chart, const struct uml_vertex *vertex)
{
    bool is_join = vertex->kind == UML_JOIN;
    const GPtrArray *segments = is_join ? vertex->incoming : vertex->outgoing;
    UML_EACH (const struct uml_transition, one, segments) {
        if (!is_join && segments->len > 1 && (one->guard != NULL || one->is_else))
            refuse_vertex(chart, vertex, "has a guard on a transition that leaves it",
                          "lead that transition to a choice in its region");
        UML_EACH (const struct uml_transition, other, segments)
            if (one != other &&
                !are_orthogonal(is_join ? one->source : one->target, is_join ? other->source : other->target))
                refuse_vertex(chart, vertex, "connects states that are not in different regions of one state",
                              "for alternatives, use a junction or a choice");
            else if (one != other && is_join && common_state(one->source, other->source) == NULL)
                refuse_vertex(chart, vertex, "joins regions of the machine itself",
                              "put those regions in a state, and the join beside it");
    }
}

static void vet_vertex(struct chart *chart, const struct uml_vertex *vertex)
{
    bool is_plain = chart->runtime == UML_RUNTIME_PLAIN;
    if (!is_plain)
        vet_capsule_vertex(chart, vertex);
    else if (vertex->kind == UML_FORK || vertex->kind == UML_JOIN)
        vet_fork_or_join(chart, vertex);
    UML_EACH (const struct uml_trigger, trigger, vertex->deferred)
        if (is_plain &&
            (trigger->kind == UML_ON_TIME || trigger->kind == UML_ON_CHANGE || trigger->guard != NULL))
            refuse_vertex(chart, vertex, "defers a time event, a change event, or a signal under a guard",
                          "only signals and calls can be deferred");
    if ((vertex->kind == UML_DEEP_HISTORY || vertex->kind == UML_SHALLOW_HISTORY) &&
        vertex->incoming->len == 0)
        say(chart, SEVERITY_WARNING, vertex->span, vertex_text(chart, vertex), "is entered by no transition",
            is_plain ? "a transition to the state's border takes the initial transition, not the history"
                     : "a transition to the state's border resumes the history all the same");
}

static char *letters_of(struct chart *chart, const char *name)
{
    GString *letters = g_string_new(NULL);
    for (; *name != '\0'; name++)
        if (g_ascii_isalnum(*name) || (unsigned char)*name > 127)
            g_string_append_c(letters, g_ascii_tolower(*name));
    return pool_finish(chart->pool, letters);
}

/* Whether the name says nothing of when the transition fires: "T1.2", "Transition3", "IdleToBusy". */
static bool is_mere_name(struct chart *chart, const struct uml_transition *transition)
{
    const char *pattern =
        pool_format(chart->pool, "^((t|tr|trans|transition)?[0-9]*|completion|(%s)?(to|2)%s|%s%s)$",
                    letters_of(chart, transition->source->name), letters_of(chart, transition->target->name),
                    letters_of(chart, transition->source->name), letters_of(chart, transition->target->name));
    return g_regex_match_simple(pattern, letters_of(chart, transition->name), 0, 0);
}

/* Whether a name such as "go / n = 0" or "go / alarm" holds an action. */
static bool hides_effect(struct chart *chart, const char *name)
{
    const char *action = strchr(name, '/');
    if (action == NULL)
        return false;
    UML_EACH (const struct uml_message, signal, chart->behaviour->translation->model->signals)
        if (strcmp(letters_of(chart, signal->name), letters_of(chart, action)) == 0)
            return true;
    return g_regex_match_simple("[=(^;]|\\+\\+|--|\\bsend\\b", action, 0, 0);
}

static void vet_label(struct chart *chart, const struct uml_transition *transition)
{
    struct transition_notes *notes = &chart->transitions[transition->index];
    if (notes->annotation != NULL)
        return;
    notes->is_label = is_completion(chart, transition) && !is_mere_name(chart, transition);
    if (transition->effect == NULL && hides_effect(chart, transition->name))
        say(chart, SEVERITY_ERROR, transition->span, transition_text(chart, transition),
            "has an action in its name, but no effect", "make the action the transition's effect");
    if (transition->guard == NULL && !transition->is_else && !notes->is_label &&
        g_regex_match_simple("\\[.+\\]", transition->name, 0, 0))
        say(chart, SEVERITY_ERROR, transition->span, transition_text(chart, transition),
            "has a condition in its name, but no guard", "make the condition the transition's guard");
}

static void vet_transition(struct chart *chart, const struct uml_transition *transition)
{
    const struct uml_vertex *source = transition->source;
    const char *text = transition_text(chart, transition);
    bool is_plain = chart->runtime == UML_RUNTIME_PLAIN;
    if (anchor_of(transition) == NULL && transition->triggers->len > 0)
        say(chart, SEVERITY_ERROR, transition->span, text, "goes on from a pseudostate and has a trigger",
            "a machine waits only in a state: delete the trigger, or make it a guard");
    bool starts_a_step =
        source->kind == UML_STATE || (is_point(source) && source->incoming->len == 0 &&
                                      (source->kind == UML_EXIT_POINT || source->parent == NULL));
    if (!is_plain && transition->triggers->len == 0 && starts_a_step &&
        (source->kind != UML_STATE || is_completion(chart, transition)))
        say(chart, SEVERITY_WARNING, transition->span, text, "has no trigger, so it never fires", NULL);
    if (source->kind == UML_FINAL && chart->runtime != UML_RUNTIME_PAPYRUS_RT)
        say(chart, SEVERITY_ERROR, transition->span, text, "leaves a final state",
            "make that an ordinary state");
    if (transition->target->kind == UML_INITIAL)
        say(chart, SEVERITY_ERROR, transition->span, text, "ends at an initial point", "lead it to a state");
    if (transition->target->kind == UML_EXIT_POINT && is_joining(chart, transition))
        say(chart, SEVERITY_WARNING, transition->target->span, vertex_text(chart, transition->target),
            "is a join: it waits for each of the regions that lead to it",
            "if any one of them is to leave the state, give each its own exit point");
    if (is_plain)
        vet_label(chart, transition);
}

bool chart_vet(struct chart *chart)
{
    vet_start(chart);
    if (chart->runtime != UML_RUNTIME_PLAIN)
        vet_regions(chart, NULL);
    UML_EACH (const struct uml_vertex, vertex, chart->machine->vertices)
        vet_vertex(chart, vertex);
    UML_EACH (const struct uml_transition, transition, chart->machine->transitions)
        vet_transition(chart, transition);
    return translation_goes_on(chart->behaviour->translation);
}
