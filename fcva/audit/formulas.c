#include "fcva/audit/formulas.h"

/* Patterns add a little to the limits on what is written. */
enum { MOST_DEPTH = 2 * FORMULA_MAXIMUM_DEPTH, MOST_SIZE = 8 * FORMULA_MAXIMUM_SIZE };

static const struct shape {
    const char *name;
    unsigned operands, sets;
} shapes[] = {
    [FORMULA_TRUE] = {"true", 0, 0},
    [FORMULA_FALSE] = {"false", 0, 0},
    [FORMULA_EVENTS] = {"events", 0, 1},
    [FORMULA_FLUENT] = {"fluent", 0, 2},
    [FORMULA_NOT] = {"!", 1, 0},
    [FORMULA_AND] = {"&", 2, 0},
    [FORMULA_OR] = {"|", 2, 0},
    [FORMULA_IMPLIES] = {"->", 2, 0},
    [FORMULA_IFF] = {"<->", 2, 0},
    [FORMULA_EVENTUALLY] = {"F", 1, 0},
    [FORMULA_ALWAYS] = {"G", 1, 0},
    [FORMULA_UNTIL] = {"U", 2, 0},
    [FORMULA_WEAK_UNTIL] = {"W", 2, 0},
    [FORMULA_RELEASE] = {"R", 2, 0},
    [FORMULA_NEXT] = {"X", 1, 0},
    [FORMULA_CONDITIONAL] = {"C", 2, 0},
    [FORMULA_SUCCESSOR] = {"S", 2, 0},
    [FORMULA_AFTER] = {"after", 1, 1},
    [FORMULA_LEAST] = {"min", 1, 0},
    [FORMULA_GREATEST] = {"max", 1, 0},
    [FORMULA_VARIABLE] = {"variable", 0, 0},
};

struct writer {
    struct script *script;
    json_t *stored;
    GHashTable *by_pointer, *by_text; /* places among the formulas, each plus one */
};

static void describe_events(const struct writer *writer, json_t *node, const char *field,
                            const struct event_set *events)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < events->count; i++)
        g_ptr_array_add(names, (void *)script_event_name(writer->script, events->items[i]));
    g_ptr_array_sort(names, text_compare_naturally);
    for (guint i = 0; i < names->len; i++)
        field_append(node, field, text_value(names->pdata[i]));
}

static void set_unless_zero(json_t *node, const char *field, uint64_t number)
{
    if (number != 0)
        json_object_set_new(
            node, field, number == FORMULA_UNBOUNDED ? json_string("inf") : json_integer((json_int_t)number));
}

static guint describe(const struct writer *writer, const struct formula *formula);

static void set_reference(const struct writer *writer, json_t *node, const char *field,
                          const struct formula *formula)
{
    if (formula != NULL)
        json_object_set_new(node, field, json_integer(describe(writer, formula)));
}

static guint describe(const struct writer *writer, const struct formula *formula)
{
    void *place = g_hash_table_lookup(writer->by_pointer, formula);
    if (place != NULL)
        return GPOINTER_TO_UINT(place) - 1;
    struct shape shape = shapes[formula->kind];
    g_autoptr(json_t) node =
        json_pack("{s:s, s:o*, s:o*}", "is", shape.name, "all", formula->all ? json_true() : NULL,
                  "initially", formula->initially ? json_true() : NULL);
    set_reference(writer, node, "left", formula->left);
    set_reference(writer, node, "right", formula->right);
    set_unless_zero(node, "low", formula->low);
    set_unless_zero(node, "high", formula->high);
    set_unless_zero(node, "variable", formula->variable);
    if (shape.sets > 0)
        describe_events(writer, node, "events", formula->events);
    if (shape.sets > 1)
        describe_events(writer, node, "until", formula->until);
    g_autofree char *text = json_dumps(node, JSON_COMPACT);
    place = g_hash_table_lookup(writer->by_text, text);
    if (place == NULL) {
        field_append(writer->stored, "formulas", json_incref(node));
        place = GSIZE_TO_POINTER(field_count(writer->stored, "formulas"));
        g_hash_table_insert(writer->by_text, g_steal_pointer(&text), place);
    }
    g_hash_table_insert(writer->by_pointer, (void *)formula, place);
    return GPOINTER_TO_UINT(place) - 1;
}

json_t *formulas_describe(struct script *script, const GPtrArray *claims)
{
    g_autoptr(GHashTable) by_pointer = g_hash_table_new(NULL, NULL),
                          by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {script, json_pack("{s:[], s:[]}", "claims", "formulas"), by_pointer, by_text};
    for (guint i = 0; i < claims->len; i++) {
        const struct claim *claim = claims->pdata[i];
        json_t *described = json_pack("{s:o}", "name", text_value(claim->name));
        set_reference(&writer, described, "formula", claim->formula);
        set_reference(&writer, described, "from", claim->from);
        set_reference(&writer, described, "to", claim->to);
        field_append(writer.stored, "claims", described);
    }
    return writer.stored;
}

/* NULL unless the field refers to one of those that have been read. */
static const struct formula *referred_to(const GPtrArray *formulas, const json_t *node, const char *field)
{
    const json_t *place = json_object_get(node, field);
    return json_is_integer(place) && (uint64_t)json_integer_value(place) < formulas->len
               ? formulas->pdata[json_integer_value(place)]
               : NULL;
}

static const struct formula *read_formula(const struct basis *basis, const GPtrArray *earlier,
                                          const json_t *node)
{
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(shapes) && !field_is(node, "is", shapes[kind].name))
        kind++;
    if (kind == G_N_ELEMENTS(shapes))
        return NULL;
    struct shape shape = shapes[kind];
    g_autofree struct event_set *events = basis_events(basis, node, "events"),
                                *until = basis_events(basis, node, "until");
    struct formula parts = {.kind = kind,
                            .all = field_has(node, "all"),
                            .initially = field_has(node, "initially"),
                            .left = referred_to(earlier, node, "left"),
                            .right = referred_to(earlier, node, "right"),
                            .low = (uint64_t)field_number(node, "low"),
                            .high = field_is(node, "high", "inf") ? FORMULA_UNBOUNDED
                                                                  : (uint64_t)field_number(node, "high"),
                            .variable = (uint32_t)field_number(node, "variable"),
                            .events = shape.sets > 0 ? events : NULL,
                            .until = shape.sets > 1 ? until : NULL};
    /* Only the comments in a lemma's translation show this. */
    g_autofree char *names = texts_joined(json_object_get(node, "events"), ", "),
                    *name = g_strdup_printf("{%s}", names);
    parts.name = name;
    if (events == NULL || until == NULL || (parts.left != NULL) != (shape.operands > 1) ||
        (parts.right != NULL) != (shape.operands > 0) || parts.variable > MOST_DEPTH)
        return NULL;
    const struct formula *formula = formula_new(basis->formulas, parts);
    return formula->depth <= MOST_DEPTH && formula->size <= MOST_SIZE ? formula : NULL;
}

static void survey(const struct basis *basis, struct statement *statement)
{
    const struct claim *claim = statement->claim;
    const struct formula *formulas[] = {claim->formula, claim->from, claim->to};
    struct event_set *named = event_set_new(NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autofree struct event_set *before = named, *own = formula_events(formulas[i]);
        named = event_set_union(before, own);
        statement->sees_others |= formula_sees_other_events(formulas[i]);
    }
    g_free(statement->mentioned);
    statement->mentioned = event_set_intersection(named, basis->events);
    statement->universal = claim->formula != NULL && claim->formula->universal;
    g_free(named);
}

bool formulas_read(struct basis *basis, const json_t *stored)
{
    g_autoptr(GPtrArray) formulas = g_ptr_array_new();
    FOR_ITEMS (node, stored, "formulas")
        g_ptr_array_add(formulas, (void *)read_formula(basis, formulas, node));
    for (size_t i = 0; i < basis->statement_count; i++) {
        struct statement *statement = &basis->statements[i];
        struct claim *claim = statement->claim;
        const json_t *described = field_item(stored, "claims", i);
        claim->formula = referred_to(formulas, described, "formula");
        claim->from = referred_to(formulas, described, "from");
        claim->to = referred_to(formulas, described, "to");
        if (!field_is(described, "name", claim->name) ||
            (claim->formula != NULL) != (claim->kind == CLAIM_FORMULA && !statement->about_bounds) ||
            (claim->from != NULL && claim->to != NULL) != (claim->role == CLAIM_QUERY))
            return false;
        survey(basis, statement);
    }
    return true;
}

static bool sets_match(const struct event_set *first, const struct event_set *second, GHashTable *images)
{
    if (first == NULL || second == NULL || first->count != second->count)
        return first == second;
    for (size_t i = 0; i < first->count; i++) {
        void *event = GUINT_TO_POINTER(first->items[i]), *image = GUINT_TO_POINTER(second->items[i]);
        bool declared = MIN(first->items[i], second->items[i]) >= EVENT_FIRST_DECLARED;
        if (declared && !g_hash_table_contains(images, event))
            g_hash_table_insert(images, event, image);
        if (image != (declared ? g_hash_table_lookup(images, event) : event))
            return false;
    }
    return true;
}

bool formulas_match(const struct formula *first, const struct formula *second, GHashTable *images)
{
    if (first == NULL || second == NULL)
        return first == second;
    return first->kind == second->kind && first->all == second->all &&
           first->initially == second->initially && first->low == second->low &&
           first->high == second->high && first->variable == second->variable &&
           sets_match(first->events, second->events, images) &&
           sets_match(first->until, second->until, images) &&
           formulas_match(first->left, second->left, images) &&
           formulas_match(first->right, second->right, images);
}
