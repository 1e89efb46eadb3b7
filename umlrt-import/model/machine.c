#include "umlrt-import/model/machine.h"

bool uml_vertex_contains(const struct uml_vertex *state, const struct uml_vertex *inner)
{
    for (inner = inner->parent; inner != NULL; inner = inner->parent)
        if (inner == state)
            return true;
    return false;
}

const char *uml_vertex_kind_name(enum uml_vertex_kind kind)
{
    static const char *const names[] = {
        [UML_STATE] = "state",
        [UML_FINAL] = "final state",
        [UML_INITIAL] = "initial point",
        [UML_CHOICE] = "choice",
        [UML_JUNCTION] = "junction",
        [UML_DEEP_HISTORY] = "deep history",
        [UML_SHALLOW_HISTORY] = "shallow history",
        [UML_ENTRY_POINT] = "entry point",
        [UML_EXIT_POINT] = "exit point",
        [UML_FORK] = "fork",
        [UML_JOIN] = "join",
        [UML_TERMINATE] = "terminate point",
    };
    return names[kind];
}

char *uml_vertex_describe(const struct uml_vertex *vertex)
{
    const char *kind = uml_vertex_kind_name(vertex->kind);
    if (*vertex->name != '\0')
        return g_strdup_printf("%s '%s'", kind, vertex->name);
    const char *article = vertex->kind == UML_INITIAL ? "the" : "an unnamed";
    if (vertex->parent == NULL || *vertex->parent->name == '\0')
        return g_strdup_printf("%s %s", article, kind);
    return g_strdup_printf("%s %s %s '%s'", article, kind, vertex->region != NULL ? "in" : "of",
                           vertex->parent->name);
}

char *uml_transition_describe(const struct uml_transition *transition)
{
    if (*transition->name != '\0')
        return g_strdup_printf("transition '%s'", transition->name);
    g_autofree char *source = uml_vertex_describe(transition->source);
    g_autofree char *target = uml_vertex_describe(transition->target);
    if (transition->kind == UML_INTERNAL)
        return g_strdup_printf("an internal transition of %s", source);
    return g_strdup_printf("the transition from %s to %s", source, target);
}
