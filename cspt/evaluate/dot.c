#include "cspt/evaluate/dot.h"

#include <string.h>

#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/set.h"

enum { LARGEST_FILTERED_SET = 1 << 16 };

void add_atoms(struct script *script, struct list *atoms, const struct value *value)
{
    value = normalise(script, value);
    if (kind_of(value) == VALUE_DOT)
        list_add_all(script, atoms, value->items, value->count);
    else
        list_add(script, atoms, value);
}

const struct value *dot_of(struct script *script, const struct value *const *atoms, size_t count)
{
    return count == 1 ? atoms[0] : value_new(script, VALUE_DOT, 0, NULL, atoms, count);
}

bool begins_with(const struct value *value, const struct value *prefix)
{
    struct atoms whole = atoms_of(&value), part = atoms_of(&prefix);
    return part.count <= whole.count && memcmp(whole.at, part.at, part.count * sizeof *part.at) == 0;
}

size_t field_end(struct script *script, struct atoms atoms, size_t start)
{
    for (size_t missing = 1; missing > 0; missing--, start++) {
        if (start >= atoms.count)
            return NOT_FOUND;
        if (kind_of(atoms.at[start]) == VALUE_SYMBOL)
            missing += constructor_of(script, atoms.at[start]->symbol)->arity;
    }
    return start;
}

/* The fields of `value`; the last one may be incomplete. */
static void add_fields(struct script *script, struct list *fields, const struct value *value)
{
    struct atoms atoms = atoms_of(&value);
    for (size_t start = 0, end = 0; start < atoms.count; start = end) {
        end = field_end(script, atoms, start);
        end = MIN(end, atoms.count);
        list_add(script, fields, dot_of(script, atoms.at + start, end - start));
    }
}

/* Splits a listed set whose members are `width` fields wide. */
static void add_columns(struct script *script, struct list *fields, const struct value *set, size_t width)
{
    struct list *table = list_open(script);
    for (size_t i = 0; i < set->count; i++)
        add_fields(script, table, set->items[i]);
    size_t product = 1;
    for (size_t column = 0; column < width; column++) {
        struct list *members = list_open(script);
        for (size_t i = column; i < table->count; i += width)
            list_add(script, members, table->values[i]);
        list_add(script, fields, set_from(script, members));
        product = MIN(product * fields->values[fields->count - 1]->count, SET_ENDLESS);
    }
    if (product != set->count || table->count != width * set->count)
        fail_about(script, "every combination of its fields must be a member; or use tuples",
                   "the type %s is not a product of sets", set, NULL);
    list_close(script, table);
}

/* A set whose members are as wide as those of `set`, and that is not made by the algebra of sets. */
static const struct value *sample_of(const struct value *set)
{
    while (set->kind == VALUE_RULE &&
           (set->form == RULE_UNION || set->form == RULE_INTERSECTION || set->form == RULE_DIFFERENCE))
        set = set->items[0];
    return set;
}

void add_field_sets(struct script *script, struct list *fields, const struct value *set)
{
    set = expect_set(script, set);
    if (set->kind == VALUE_RULE && set->form == RULE_DOTS) {
        list_add_all(script, fields, set->items, set->count);
        return;
    }
    const struct value *sample = sample_of(set);
    size_t width = sample->kind == VALUE_RULE && sample->form == RULE_DOTS ? sample->count : 1;
    if (sample->kind == VALUE_SET && sample->count > 0 && kind_of(sample->items[0]) == VALUE_DOT) {
        struct list *first = list_open(script);
        add_fields(script, first, sample->items[0]);
        width = first->count;
        list_close(script, first);
    }
    if (width == 1)
        list_add(script, fields, set);
    else
        add_columns(script, fields, set_listed(script, set), width);
}

static void add_declared_fields(struct script *script, struct list *fields, const struct node *declaration)
{
    const struct node *at = script->context.at;
    for (size_t i = 0; i < declaration->items.count; i++)
        add_field_sets(script, fields, evaluate(script, declaration->items.at[i]));
    script->context.at = at;
}

const struct constructor *constructor_of(struct script *script, const struct symbol *symbol)
{
    const struct constructor **memo = &script->symbols[symbol->id].constructor;
    if ((const void *)*memo == IN_PROGRESS)
        fail(script, "the type of %s depends on itself", symbol->name);
    if (*memo != NULL)
        return *memo;
    size_t mark = script->trail_count;
    trail_set(script, memo, IN_PROGRESS);
    struct list *fields = list_open(script);
    add_declared_fields(script, fields, symbol->declaration);
    struct constructor *constructor =
        allocate(script, sizeof *constructor + fields->count * sizeof *fields->at);
    constructor->arity = fields->count;
    memcpy(constructor->fields, fields->at, fields->count * sizeof *fields->at);
    list_close(script, fields);
    trail_undo(script, mark);
    return *memo = constructor;
}

/* `parts` holds a prefix and the sets of some fields. Completes it with the constructor's from `field` on. */
static const struct value *constructed(struct script *script, struct list *parts,
                                       const struct constructor *constructor, size_t field)
{
    if (field < constructor->arity)
        list_add_all(script, parts, constructor->fields + field, constructor->arity - field);
    return parts->count == 1 ? set_from(script, parts)
                             : value_from(script, VALUE_RULE, RULE_CONSTRUCTED, NULL, parts);
}

const struct value *datatype_members(struct script *script, const struct symbol *symbol)
{
    const struct value *memo = value_new(script, VALUE_THUNK, THUNK_DEFINITION, symbol, NULL, 0);
    if (memo->memo != NULL)
        return memo->memo;
    check_depth(script);
    struct list *sets = list_open(script);
    for (size_t i = 0; i < symbol->declaration->items.count; i++) {
        const struct node *clause = symbol->declaration->items.at[i];
        struct list *parts = list_open(script);
        list_add(script, parts, value_symbol(script, clause->symbol));
        if (symbol->kind == SYMBOL_SUBTYPE)
            add_declared_fields(script, parts, clause);
        list_add(script, sets,
                 constructed(script, parts, constructor_of(script, clause->symbol), parts->count - 1));
    }
    return value_notes(memo)->memo = set_union(script, sets);
}

/* The members of `set` that begin with `prefix`. */
static const struct value *beginning_with(struct script *script, const struct value *set,
                                          const struct value *prefix)
{
    if (set_size(script, set) > LARGEST_FILTERED_SET)
        return set_intersection(script, productions(script, prefix), set);
    set = set_listed(script, set);
    size_t first = lower_bound(script, set, 1, prefix), end = first;
    while (end < set->count && begins_with(set->items[end], prefix))
        end++;
    return value_new(script, VALUE_SET, 0, NULL, set->items + first, end - first);
}

const struct value *productions(struct script *script, const struct value *prefix)
{
    check_depth(script);
    prefix = normalise(script, prefix);
    struct atoms atoms = atoms_of(&prefix);
    const struct constructor *constructor =
        constructor_of(script, expect(script, atoms.at[0], VALUE_SYMBOL)->symbol);
    size_t start = 1, field = 0;
    for (size_t end; field < constructor->arity && (end = field_end(script, atoms, start)) != NOT_FOUND;
         field++) {
        if (!set_has(script, constructor->fields[field], dot_of(script, atoms.at + start, end - start)))
            fail_about(script, NULL, "%s has a field outside its type, %s", prefix,
                       constructor->fields[field]);
        start = end;
    }
    if (field == constructor->arity && start < atoms.count)
        fail_about(script, NULL, "%s has too many fields", prefix, NULL);
    struct list *parts = list_open(script);
    list_add(script, parts, dot_of(script, atoms.at, start));
    if (start < atoms.count) {
        const struct value *partial = dot_of(script, atoms.at + start, atoms.count - start);
        list_add(script, parts, beginning_with(script, constructor->fields[field++], partial));
    }
    return constructed(script, parts, constructor, field);
}

const struct value *extensions(struct script *script, const struct value *prefix)
{
    prefix = normalise(script, prefix);
    size_t length = atoms_of(&prefix).count;
    const struct value *complete = productions(script, prefix);
    if (complete->kind == VALUE_RULE && complete->items[0] == prefix)
        return complete->count == 2 ? complete->items[1]
                                    : set_rule(script, RULE_DOTS, complete->items + 1, complete->count - 1);
    complete = set_listed(script, complete);
    struct list *members = list_open(script);
    for (size_t i = 0; i < complete->count; i++) {
        struct atoms atoms = atoms_of(&complete->items[i]);
        if (atoms.count > length)
            list_add(script, members, dot_of(script, atoms.at + length, atoms.count - length));
    }
    return set_from(script, members);
}

/* The type of the next field of the innermost constructor that `partial` leaves open. */
static const struct value *open_field(struct script *script, struct atoms partial)
{
    for (size_t start = 0;;) {
        const struct value *const *field = constructor_of(script, partial.at[start++]->symbol)->fields;
        for (size_t end; (end = field_end(script, partial, start)) != NOT_FOUND; field++)
            start = end;
        if (start == partial.count)
            return *field;
    }
}

const struct value *next_fields(struct script *script, const struct value *set, struct atoms partial)
{
    if (set_size(script, set) > LARGEST_FILTERED_SET)
        return open_field(script, partial);
    set = beginning_with(script, set, dot_of(script, partial.at, partial.count));
    struct list *members = list_open(script);
    for (size_t i = 0; i < set->count; i++) {
        struct atoms atoms = atoms_of(&set->items[i]);
        size_t end = field_end(script, atoms, partial.count);
        if (end != NOT_FOUND)
            list_add(script, members, dot_of(script, atoms.at + partial.count, end - partial.count));
    }
    return set_from(script, members);
}
