/* Equations that fail, in words. */
#include "cspt/types/checker.h"

enum { SETTLING_ROUNDS = 8 };

static const char *class_complaint(enum type_class missing)
{
    switch (missing) {
    case CLASS_EQ:
        return "cannot be compared for equality (class Eq)";
    case CLASS_ORD:
        return "have no order (class Ord)";
    case CLASS_SET:
        return "cannot be members of a set or keys of a map (class Set)";
    case CLASS_COMPLETE:
        return "still lack a field (class Complete)";
    default:
        return "are neither events nor members of a datatype (class Yieldable)";
    }
}

static const char *mismatch_hint(struct typing *typing, struct type *expected, struct type *found)
{
    expected = type_reduce(typing, expected);
    found = type_reduce(typing, found);
    if (expected == NULL || found == NULL)
        return NULL;
    bool complete = expected->kind == TYPE_EVENT || expected->kind == TYPE_DATA;
    if (complete && found->kind == TYPE_DOTABLE && type_resolve(found->parts[1]) == expected)
        return "it lacks a field: add one with '.', '!' or '?', or write {| c |} for all the events of c";
    if (complete && found->kind == TYPE_DOT && found->parts[0] == expected)
        return "it has more fields than its declaration gives it";
    if (found->kind == TYPE_FUNCTION && expected->kind != TYPE_FUNCTION)
        return "it is a function: give it its arguments";
    if (expected->kind == TYPE_PROC && found->kind == TYPE_EVENT)
        return "an event needs a process after it, as in 'a -> STOP'";
    if (expected->kind == TYPE_EVENT && found->kind == TYPE_PROC)
        return "only an event can stand before '->'; ';' runs one process after another";
    if (expected->kind == TYPE_SET && (found->kind == TYPE_EVENT || found->kind == TYPE_DOTABLE))
        return "for a set of events, write {| c |}";
    return NULL;
}

const char *advice_for(const struct checker *checker, const struct node *node)
{
    if (node->matches_itself)
        return "in a pattern, the name of a channel or a constructor matches only itself; a variable needs "
               "another name";
    for (size_t i = 0; node->kind == NODE_DOT && i < node->items.count; i++) {
        const struct node *part = node->items.at[i];
        if (part->kind >= NODE_EQUAL && part->kind <= NODE_GREATER_OR_EQUAL && !part->parenthesised)
            return "a dot binds less tightly than a comparison: write 'x == (c.1)'";
    }
    return checker->advice;
}

static struct diagnostic *report_class(struct checker *checker, struct span span, struct failure failure)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autofree char *shown = type_show(&checker->typing, failure.outside_class, variables);
    struct diagnostic *error = forest_error(checker->forest, span, "type error: values of type %s %s", shown,
                                            class_complaint(failure.missing_class));
    if (failure.outside_class->kind == TYPE_RIGID)
        diagnostic_hint(error, "start the annotation with '%s %s =>'",
                        failure.missing_class == CLASS_EQ ? "Eq" : "Ord", shown);
    return error;
}

struct diagnostic *report_mismatch(struct checker *checker, struct equation equation)
{
    struct typing *typing = &checker->typing;
    struct failure failure = typing->failure;
    if (typing->fuel <= 0)
        return forest_give_up(checker->forest, equation.span, "the types here grow too large to check",
                              "use a datatype in place of deeply nested tuples");
    if (failure.missing_class != 0)
        return report_class(checker, equation.span, failure);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    g_autofree char *expected = type_show(typing, equation.expected, variables);
    g_autofree char *found = type_show(typing, equation.found, variables);
    struct diagnostic *error = forest_error(checker->forest, equation.span,
                                            "type mismatch: expected %s, but found %s", expected, found);
    const char *hint = checker->advice != NULL ? checker->advice
                       : failure.circular      ? "a type cannot contain itself; a recursive datatype can"
                                               : mismatch_hint(typing, equation.expected, equation.found);
    if (hint != NULL)
        diagnostic_hint(error, "%s", hint);
    return error;
}

bool expect_type(struct checker *checker, struct span span, struct type *expected, struct type *found)
{
    struct equation equation = {expected, found, span};
    if (type_unify(&checker->typing, equation) && checker->typing.fuel > 0)
        return true;
    report_mismatch(checker, equation);
    return false;
}

/* Tries each postponed equation again, and returns how many are then postponed. */
static guint retry(struct checker *checker, bool guess)
{
    struct typing *typing = &checker->typing;
    gsize count = 0;
    g_autofree struct equation *equations = g_array_steal(typing->postponed, &count);
    for (size_t i = 0; i < count && !forest_gave_up(checker->forest); i++)
        if (!guess || !type_guess(typing, equations[i]))
            expect_type(checker, equations[i].span, equations[i].expected, equations[i].found);
    return typing->postponed->len;
}

void settle_equations(struct checker *checker)
{
    guint before = checker->typing.postponed->len;
    for (int round = 0; round < SETTLING_ROUNDS && before > 0; round++) {
        guint after = retry(checker, false);
        if (after == before)
            break;
        before = after;
    }
    retry(checker, true);
    /* What no guess solves may still have a solution, so it is left to the evaluator's own checks. */
    g_array_set_size(checker->typing.postponed, 0);
}
