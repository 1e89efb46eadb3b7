/* Robinson's unification, extended to dotted types.
 *
 * A dotted type is a list of parts. A part is solid if it surely is one whole field. Lists are compared from
 * the front, and a variable is bound only if every solution binds it so, unless the caller asks for a guess.
 * Hence the order in which equations arrive never makes a well-typed script fail. */
#include "cspt/types/type.h"

struct change {
    struct type *variable;
    unsigned classes;
};

static bool unify(struct typing *typing, struct type *a, struct type *b);

void typing_init(struct typing *typing, struct forest *forest)
{
    *typing = (struct typing){.forest = forest,
                              .trail = g_array_new(FALSE, FALSE, sizeof(struct change)),
                              .postponed = g_array_new(FALSE, FALSE, sizeof(struct equation))};
    for (enum type_kind kind = 0; kind < TYPE_DATA; kind++) {
        typing->basic[kind] = type_new(typing, kind, 0);
        typing->basic[kind]->ground = true;
    }
}

void typing_clear(struct typing *typing)
{
    g_array_unref(typing->trail);
    g_array_unref(typing->postponed);
}

static void change(struct typing *typing, struct type *variable, unsigned classes, struct type *link)
{
    struct change before = {variable, variable->classes};
    g_array_append_val(typing->trail, before);
    variable->classes = classes;
    variable->link = link;
}

static struct type *dot(struct typing *typing, struct type *first, struct type *rest)
{
    return rest->kind == TYPE_NOTHING ? first : type_pair(typing, TYPE_DOT, first, rest);
}

bool type_split(struct typing *typing, struct type *type, struct type **first, struct type **rest)
{
    *rest = typing->basic[TYPE_NOTHING];
    for (;;) {
        *first = type_resolve(type);
        if ((*first)->kind == TYPE_DOT && typing_step(typing)) {
            type = (*first)->parts[0];
            *rest = dot(typing, (*first)->parts[1], *rest);
        } else if ((*first)->kind == TYPE_NOTHING && (*rest)->kind != TYPE_NOTHING) {
            type = *rest;
            *rest = *first;
        } else {
            return (*first)->kind != TYPE_NOTHING;
        }
    }
}

static bool is_nothing(struct typing *typing, struct type *type)
{
    struct type *first = NULL, *rest = NULL;
    return !type_split(typing, type, &first, &rest);
}

/* A variable that may stand for several fields, or for part of one. */
static bool is_open(const struct type *type)
{
    return type->kind == TYPE_VARIABLE &&
           (type->classes & (CLASS_ONE_FIELD | CLASS_YIELDABLE | CLASS_ORD)) == 0;
}

static bool is_optional(const struct type *type)
{
    return type->kind == TYPE_VARIABLE && (type->classes & CLASS_OPTIONAL) != 0;
}

static bool is_solid(const struct type *type)
{
    return !is_open(type) && type->kind != TYPE_DOTABLE && type->kind != TYPE_ANY;
}

/* Whether a channel or a constructor could give this solid type. */
static bool may_be_yielded(const struct type *type)
{
    return type->kind == TYPE_EVENT || type->kind == TYPE_DATA || type->kind == TYPE_RIGID ||
           type->kind == TYPE_VARIABLE;
}

static struct type *reduce(struct typing *typing, struct type *type);

/* Gives a part that is no TYPE_DOT, or else a TYPE_DOTABLE that wants fields and yields no other. */
static struct type *tidy_dotable(struct typing *typing, struct type *type)
{
    while (type != NULL && type->kind == TYPE_DOTABLE && typing_step(typing)) {
        struct type *result = type_resolve(type->parts[1]);
        if (is_nothing(typing, type->parts[0]))
            type = result;
        else if (result->kind == TYPE_DOTABLE)
            type = type_pair(typing, TYPE_DOTABLE, dot(typing, type->parts[0], result->parts[0]),
                             result->parts[1]);
        else
            break;
    }
    return type;
}

/* `dotable` given `part` as its next field, or as the start of it. It stays as it is if that is not yet
 * known. */
static struct type *apply(struct typing *typing, struct type *dotable, struct type *part)
{
    struct type *fields = reduce(typing, dotable->parts[0]), *field = NULL, *later = NULL;
    if (fields == NULL)
        return NULL;
    type_split(typing, fields, &field, &later);
    part = tidy_dotable(typing, part);
    if (field->kind == TYPE_ANY || part->kind == TYPE_ANY)
        return typing->basic[TYPE_ANY];
    if (!is_solid(field) || part->kind == TYPE_DOT)
        return dotable;
    if (part->kind == TYPE_DOTABLE) {
        later = dot(typing, part->parts[0], later);
        part = type_resolve(part->parts[1]);
    }
    if (is_open(part))
        return dotable;
    return unify(typing, field, part) ? type_pair(typing, TYPE_DOTABLE, later, dotable->parts[1]) : NULL;
}

/* The result is a TYPE_DOT only if it has two parts or more, and then its first part is none. */
static struct type *reduce(struct typing *typing, struct type *type)
{
    while (typing_step(typing)) {
        struct type *first = NULL, *rest = NULL, *second = NULL, *others = NULL;
        type_split(typing, type, &first, &rest);
        first = tidy_dotable(typing, first);
        if (first->kind == TYPE_DOT) {
            type = dot(typing, first, rest);
            continue;
        }
        if (first->kind == TYPE_ANY || !type_split(typing, rest, &second, &others))
            return first;
        struct type *applied = first->kind == TYPE_DOTABLE ? apply(typing, first, second) : first;
        if (applied == NULL)
            return NULL;
        if (applied == first)
            return dot(typing, first, rest);
        type = dot(typing, applied, others);
    }
    return NULL;
}

static bool refuse_class(struct typing *typing, struct type *type, unsigned classes)
{
    typing->failure.missing_class = classes & -classes;
    typing->failure.outside_class = type;
    return false;
}

/* The classes that no type of this shape is in. */
static unsigned excluded_classes(const struct type *type)
{
    switch (type->kind) {
    case TYPE_RIGID:
        return (type->classes & CLASS_ORD ? 0 : CLASS_ORD) |
               (type->classes & (CLASS_EQ | CLASS_ORD | CLASS_SET) ? 0 : CLASS_EQ);
    case TYPE_FUNCTION:
        return CLASS_EQ | CLASS_ORD | CLASS_SET | CLASS_YIELDABLE;
    case TYPE_PROC:
        return CLASS_EQ | CLASS_ORD | CLASS_YIELDABLE;
    case TYPE_EVENT:
    case TYPE_DATA:
    case TYPE_DOT:
        return CLASS_ORD;
    case TYPE_DOTABLE:
        return CLASS_ORD | CLASS_COMPLETE | CLASS_YIELDABLE;
    case TYPE_ANY:
        return 0;
    default:
        return CLASS_YIELDABLE;
    }
}

static bool constrain(struct typing *typing, struct type *type, unsigned classes)
{
    classes &= ~(unsigned)(CLASS_ONE_FIELD | CLASS_OPTIONAL);
    if (classes == 0)
        return true;
    type = reduce(typing, type);
    if (type == NULL)
        return false;
    if (type->kind == TYPE_VARIABLE) {
        change(typing, type, type->classes | classes, NULL);
        return true;
    }
    unsigned missing = classes & excluded_classes(type);
    if (missing != 0 && type->kind == TYPE_DOTABLE && is_optional(type_resolve(type->parts[0])))
        return unify(typing, type->parts[0], typing->basic[TYPE_NOTHING]) && constrain(typing, type, classes);
    if (missing != 0)
        return refuse_class(typing, type, missing);
    /* Sets, sequences and maps are ordered by inclusion, which needs only equality of their members. */
    unsigned inherited = classes & (CLASS_EQ | CLASS_SET);
    if (classes & CLASS_ORD)
        inherited |= type->kind == TYPE_TUPLE ? CLASS_ORD : CLASS_EQ;
    for (size_t i = 0; i < type->count; i++)
        if (!constrain(typing, type->parts[i], inherited))
            return false;
    return true;
}

static bool bind(struct typing *typing, struct type *variable, struct type *type)
{
    unsigned classes = variable->classes;
    if (type->kind == TYPE_VARIABLE && type->rank < variable->rank)
        return bind(typing, type, variable);
    if (type->kind == TYPE_VARIABLE) {
        type->rank += type->rank == variable->rank && type->rank < UINT8_MAX;
        unsigned optional = classes & type->classes & CLASS_OPTIONAL;
        change(typing, type, ((classes | type->classes) & ~(unsigned)CLASS_OPTIONAL) | optional, NULL);
        change(typing, variable, classes, type);
        return true;
    }
    if (type->kind == TYPE_NOTHING && !is_optional(variable))
        return false;
    if (type_mentions(typing, type, variable)) {
        typing->failure.circular = true;
        return false;
    }
    change(typing, variable, classes, type);
    return constrain(typing, type, classes);
}

static bool postpone(struct typing *typing, struct type *a, struct type *b)
{
    struct equation equation = {a, b, typing->span};
    if (!typing->guessing)
        g_array_append_val(typing->postponed, equation);
    return !typing->guessing;
}

/* A reduced type, as a list. */
struct list {
    struct type *whole, *first, *rest;
};

static struct list list_of(struct typing *typing, struct type *type)
{
    bool several = type->kind == TYPE_DOT;
    return (struct list){type, several ? type->parts[0] : type,
                         several ? type->parts[1] : typing->basic[TYPE_NOTHING]};
}

/* How many parts it has, optional ones apart; SIZE_MAX if `only_plain` and one could take in several parts.
 */
static size_t count_parts(struct typing *typing, struct type *type, bool only_plain)
{
    size_t count = 0;
    for (struct type *part = NULL; type_split(typing, type, &part, &type) && typing_step(typing);) {
        if (part->kind == TYPE_ANY || (only_plain && (!is_solid(part) || may_be_yielded(part))))
            return SIZE_MAX;
        count += !is_optional(part);
    }
    return count;
}

/* The shortest choice for the first variable of `list`, which is to equal `other`. */
static bool guess_first(struct typing *typing, struct list list, struct list other)
{
    if (is_optional(list.first))
        return bind(typing, list.first, typing->basic[TYPE_NOTHING]);
    if (is_open(list.first))
        return unify(typing, list.first, other.first);
    struct type *field = NULL, *part = NULL, *ignored = NULL;
    if (list.first->kind != TYPE_DOTABLE || !type_split(typing, list.first->parts[0], &field, &ignored) ||
        !type_split(typing, list.rest, &part, &ignored) || field == part)
        return false;
    if (is_optional(field) || is_optional(part))
        return bind(typing, is_optional(field) ? field : part, typing->basic[TYPE_NOTHING]);
    return (is_open(field) || is_open(part)) && unify(typing, field, part);
}

/* `list` has several parts, and `single` is one: so the first part must consume all the others. */
static bool unify_with_single(struct typing *typing, struct list list, struct type *single)
{
    struct type *fields = list.rest, *result = single;
    if (single->kind == TYPE_DOTABLE) {
        fields = dot(typing, fields, single->parts[0]);
        result = single->parts[1];
    } else if (!may_be_yielded(single)) {
        return unify(typing, list.first, single) && unify(typing, list.rest, typing->basic[TYPE_NOTHING]);
    }
    return unify(typing, list.first, type_pair(typing, TYPE_DOTABLE, fields, result));
}

/* `a` has several parts. */
static bool unify_lists(struct typing *typing, struct list a, struct list b)
{
    if (b.whole->kind == TYPE_NOTHING || a.first == b.first || (is_solid(a.first) && is_solid(b.first)))
        return unify(typing, a.first, b.first) && unify(typing, a.rest, b.rest);
    if (b.whole->kind != TYPE_DOT && !is_optional(a.first))
        return unify_with_single(typing, a, b.whole);
    if (is_solid(a.first)) {
        struct list other = a;
        a = b;
        b = other;
    }
    size_t room = count_parts(typing, b.whole, true), needed = count_parts(typing, a.whole, false);
    if (room != SIZE_MAX && needed != SIZE_MAX && needed > room)
        return false;
    /* In {| c.x |}, x may be any number of c's fields, and a guess would only refuse some of its uses. */
    bool may_guess = typing->guessing && (is_optional(a.first) || count_parts(typing, a.rest, false) > 0);
    if (!may_guess && (room == SIZE_MAX || needed != room))
        return postpone(typing, a.whole, b.whole);
    bool guessed = a.first->kind != TYPE_DOTABLE && b.first->kind == TYPE_DOTABLE ? guess_first(typing, b, a)
                                                                                  : guess_first(typing, a, b);
    return guessed && unify(typing, a.whole, b.whole);
}

static bool unify_dotable(struct typing *typing, struct type *a, struct type *b)
{
    if (b->kind != TYPE_DOTABLE)
        return unify(typing, a->parts[0], typing->basic[TYPE_NOTHING]) && unify(typing, a->parts[1], b);
    /* An open result may itself want fields. */
    struct type *a_result = type_resolve(a->parts[1]), *b_result = type_resolve(b->parts[1]);
    if (a_result != b_result && (is_open(a_result) || is_open(b_result)))
        return postpone(typing, a, b);
    return unify(typing, a_result, b_result) && unify(typing, a->parts[0], b->parts[0]);
}

/* The parts of what is not known are not known either. */
static bool unify_with_any(struct typing *typing, struct type *type)
{
    for (size_t i = 0; i < type->count && !type->ground; i++)
        if (!unify(typing, type->parts[i], typing->basic[TYPE_ANY]))
            return false;
    return true;
}

/* x = x.y holds only if y is optional, and a=>*x = x likewise; the occurs check would refuse both. */
static bool may_shrink_to(struct typing *typing, struct type *type, struct type *variable)
{
    return (type->kind == TYPE_DOT || type->kind == TYPE_DOTABLE) &&
           type_resolve(type->parts[type->kind == TYPE_DOTABLE]) == variable &&
           count_parts(typing, type->parts[type->kind == TYPE_DOT], false) == 0;
}

/* A recursion over a datatype gives x = C.x, which holds if x is what the constructor C yields. Like FDR, we
 * pass over the other solutions, in which x lacks fields or has some to spare. */
static bool bind_or_fold(struct typing *typing, struct type *variable, struct type *type)
{
    struct type *yielded = type->kind == TYPE_DOT && type->parts[0]->kind == TYPE_DOTABLE
                               ? type_resolve(type->parts[0]->parts[1])
                               : NULL;
    if (yielded == NULL || !is_solid(yielded) || yielded == variable ||
        !type_mentions(typing, type, variable))
        return bind(typing, variable, type);
    return bind(typing, variable, yielded) && unify(typing, yielded, type);
}

static bool unify(struct typing *typing, struct type *a, struct type *b)
{
    if (type_resolve(a) == type_resolve(b))
        return true;
    a = reduce(typing, a);
    b = a != NULL ? reduce(typing, b) : NULL;
    if (b == NULL)
        return false;
    a = type_resolve(a);
    if (a == b)
        return true;

    if (b->kind == TYPE_VARIABLE && !may_shrink_to(typing, a, b))
        return bind_or_fold(typing, b, a);
    if (a->kind == TYPE_VARIABLE && !may_shrink_to(typing, b, a))
        return bind_or_fold(typing, a, b);
    if (a->kind == TYPE_ANY || b->kind == TYPE_ANY)
        return unify_with_any(typing, a->kind == TYPE_ANY ? b : a);
    if (a->kind == TYPE_DOT || b->kind == TYPE_DOT)
        return unify_lists(typing, list_of(typing, a->kind == TYPE_DOT ? a : b),
                           list_of(typing, a->kind == TYPE_DOT ? b : a));
    if (a->kind == TYPE_DOTABLE || b->kind == TYPE_DOTABLE)
        return a->kind == TYPE_DOTABLE ? unify_dotable(typing, a, b) : unify_dotable(typing, b, a);
    if (a->kind != b->kind || a->count != b->count || a->count == 0)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!unify(typing, a->parts[i], b->parts[i]))
            return false;
    return true;
}

/* Keeps the changes made since the trail was last emptied, or undoes them and the postponements past `mark`.
 */
static bool conclude(struct typing *typing, bool success, guint mark)
{
    for (guint i = typing->trail->len; !success && i-- > 0;) {
        struct change before = g_array_index(typing->trail, struct change, i);
        before.variable->classes = before.classes;
        before.variable->link = NULL;
    }
    g_array_set_size(typing->trail, 0);
    if (!success)
        g_array_set_size(typing->postponed, mark);
    return success;
}

bool type_unify(struct typing *typing, struct equation equation)
{
    guint mark = typing->postponed->len;
    typing->span = equation.span;
    typing->failure = (struct failure){0};
    return conclude(typing, unify(typing, equation.expected, equation.found), mark);
}

bool type_guess(struct typing *typing, struct equation equation)
{
    if (type_mentions(typing, equation.expected, NULL) && type_mentions(typing, equation.found, NULL))
        return false;
    typing->guessing = true;
    bool solved = type_unify(typing, equation);
    typing->guessing = false;
    return solved;
}

struct type *type_reduce(struct typing *typing, struct type *type)
{
    guint mark = typing->postponed->len;
    type = reduce(typing, type);
    conclude(typing, type != NULL, mark);
    return type;
}
