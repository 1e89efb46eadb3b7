/* Code in the model or its headers that is not written out: an operation that is called through a pointer, a
 * template, a destructor, a lambda. It reaches only variables that are unknown already, and static ones. What
 * else it may do shows in the names that it uses, and in those that the code of these uses in turn. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

struct reach {
    struct builder *builder;
    GPtrArray *names; /* of char */
    GHashTable *seen;
    bool takes_time, ends, asserts;
};

bool call_may_act(struct builder *builder, const char *name)
{
    if (standard_takes_time(name) || standard_ends(name) || scope_traits(builder, name).mentions != NULL ||
        is_among(name,
                 "send sendAt invoke invokeAt reply defer recall recallAll recallFront recallAllFront "
                 "purge purgeAll informIn informEvery informAt cancelTimer incarnate destroy import deport "
                 "CALLSUPER SUPERMETHOD"))
        return true;
    UML_EACH (const struct uml_class, class, builder->translation->model->classes)
        UML_EACH (const struct uml_operation, operation, class->operations)
            if (operation->body != NULL && strcmp(operation->name, name) == 0)
                return true;
    return false;
}

static void add_names(struct reach *reach, const GPtrArray *names)
{
    UML_EACH (char, name, names)
        if (g_hash_table_add(reach->seen, name))
            g_ptr_array_add(reach->names, name);
}

static void add_code(struct reach *reach, const struct uml_class *class, const struct action_code *code)
{
    if (code == NULL)
        return;
    g_autoptr(GPtrArray) names =
        action_mentions(scope_parser(reach->builder, scope_self(reach->builder, class)), code);
    add_names(reach, names);
}

/* Where code mentions a class, that stands for its constructors and its destructor. */
static void add_meanings(struct reach *reach, const char *name, bool is_mentioned)
{
    UML_EACH (const struct uml_class, class, reach->builder->translation->model->classes)
        UML_EACH (const struct uml_operation, operation, class->operations) {
            bool is_implicit = operation->is_constructor || operation->is_destructor;
            bool is_reachable = !class->is_capsule || operation->is_static;
            if (is_reachable && (strcmp(operation->name, name) == 0 ||
                                 (is_implicit && is_mentioned && strcmp(class->name, name) == 0))) {
                add_code(reach, operation->owner, operation->body);
                add_code(reach, operation->owner, operation->initialisers);
            }
        }
    g_autoptr(GPtrArray) mentions = scope_mentions(reach->builder, name);
    add_names(reach, mentions);
}

static struct reach explore(struct builder *builder, const char *start)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct reach reach = {.builder = builder, .names = names, .seen = seen};
    g_autofree char *bare = g_strndup(bare_name(start), strcspn(bare_name(start), "<"));
    add_meanings(&reach, bare, false);
    UML_EACH (const char, name, names) {
        reach.takes_time |= standard_takes_time(name);
        reach.ends |= standard_ends(name);
        reach.asserts |= strcmp(name, "assert") == 0;
        sketch_stray_word(builder, name);
        if (strcmp(name, bare) != 0)
            refuse_if_observed(builder, name);
        builder->translation->may_make_nan |= standard_makes_nan(name);
        const struct operand *shared = scope_stand_in(builder, name);
        if (shared != NULL)
            operand_escape(builder, shared);
        add_meanings(&reach, name, true);
    }
    return (struct reach){.takes_time = reach.takes_time, .ends = reach.ends, .asserts = reach.asserts};
}

void unfollowed_call(struct builder *builder, const char *name)
{
    struct uml_pool *pool = builder->pool;
    struct reach reach = explore(builder, name);
    const char *text = pool_format(pool, "%s()", name);
    if (reach.takes_time)
        build_pause(builder, text);
    if (reach.asserts)
        build_requirement(builder, term_unknown(pool, SORT_BOOLEAN, text), "an assertion fails");
    if (reach.ends)
        outside_may_end(builder, text);
}

void unfollowed_implicit(struct builder *builder, const char *name, const char *what)
{
    refuse_if_observed(builder, name);
    struct reach reach = explore(builder, name);
    if (reach.takes_time || reach.ends || reach.asserts)
        build_refusal(builder, "%s may %s, and when it runs is not followed", what,
                      reach.takes_time ? "wait" : "end the program");
}
