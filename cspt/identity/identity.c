#include "cspt/base/thread.h"
#include "cspt/identity/sort.h"

enum { MOST_POSITIONS = 64, HIGHEST_NAMED = 1000 };

static GArray *occurrences_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct occurrence));
}

struct identities *identities_new(struct program *program, const struct symbol *size)
{
    struct identities *identities = g_new(struct identities, 1);
    *identities = (struct identities){
        .program = program,
        .size = size,
        .memory = g_ptr_array_new_with_free_func(g_free),
        .symbols = g_hash_table_new(NULL, NULL),
        .families = g_hash_table_new(g_str_hash, g_str_equal),
        .outsiders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .patterns = g_hash_table_new(NULL, NULL),
        .held = occurrences_new(),
        .literals = occurrences_new(),
        .atoms = occurrences_new(),
        .combined = occurrences_new(),
        .quantified = g_hash_table_new(NULL, NULL),
        .roots = g_ptr_array_new(),
        .named = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
    for (size_t i = 0; i < program_declaration_count(program); i++) {
        const struct node *declaration = program_declaration(program, i);
        if (declaration->kind == NODE_COMPONENT || declaration->kind == NODE_SUBSYSTEM)
            infer_family(identities, declaration);
        /* `Events` and a channel's bare name reach the fields without naming them. */
        else if (declaration->kind == NODE_CHANNEL && !is_tock(declaration->symbol))
            infer_expression(
                identities,
                &(struct node){.kind = NODE_NAME, .symbol = declaration->symbol, .span = declaration->span});
    }
    return identities;
}

void identities_free(struct identities *identities)
{
    GHashTable *tables[] = {identities->symbols, identities->families, identities->outsiders,
                            identities->patterns, identities->quantified};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    GArray *arrays[] = {identities->held, identities->literals, identities->atoms, identities->combined,
                        identities->named};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(identities->memory);
    g_ptr_array_unref(identities->roots);
    g_free(identities->obstacle);
    g_free(identities);
}

/* Names from outside have no scopes here: all that are spelled alike have one sort. */
void identities_declare(struct identities *identities, const char *name, struct span place)
{
    if (program_find(identities->program, name) != NULL)
        identities_refuse(identities, place, "'%s' hides a name of the model", name);
    if (!g_hash_table_contains(identities->outsiders, name))
        g_hash_table_insert(identities->outsiders, g_strdup(name), sort_new(identities, SORT_OPEN, 0, place));
}

void identities_declare_parameters(struct identities *identities, const char *name,
                                   const GPtrArray *parameters)
{
    struct sort *own = g_hash_table_lookup(identities->outsiders, name);
    struct sort *function = sort_new(identities, SORT_FUNCTION, parameters->len + 1, own->cause);
    for (size_t i = 0; i < parameters->len; i++)
        function->parts[i] = g_hash_table_lookup(identities->outsiders, parameters->pdata[i]);
    sort_unify(identities, own, function, own->cause);
}

/* `family` is NULL, or one more name that the expression may use. */
static const struct node *read_expression(struct identities *identities, struct span text, const char *family)
{
    guint count = 0;
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(identities->outsiders, &count);
    g_autofree const struct symbol **symbols = g_new0(const struct symbol *, count + 1);
    names[count] = family;
    struct diagnostics *ignored = diagnostics_new();
    const struct node *tree =
        program_expression(identities->program, text, names, count + (family != NULL), symbols, ignored);
    diagnostics_free(ignored);
    if (tree == NULL)
        identities_refuse(identities, text, "this is not an expression of the model");
    for (guint i = 0; tree != NULL && i < count + (family != NULL); i++)
        g_hash_table_insert(
            identities->symbols, (void *)symbols[i],
            g_hash_table_lookup(i < count ? identities->outsiders : identities->families, names[i]));
    return tree;
}

void identities_use(struct identities *identities, enum identity_use use, const char *name, struct span text)
{
    if (use == USE_COMPONENT && !g_hash_table_contains(identities->families, name))
        identities_refuse(identities, text, "'%s' is no component or subsystem", name);
    const struct node *tree = identities->obstacle != NULL
                                  ? NULL
                                  : read_expression(identities, text, use == USE_COMPONENT ? name : NULL);
    if (tree == NULL)
        return;
    g_ptr_array_add(identities->roots, (void *)tree);
    struct sort *sort = infer_expression(identities, tree);
    struct sort *own =
        name == NULL
            ? NULL
            : g_hash_table_lookup(use == USE_COMPONENT ? identities->families : identities->outsiders, name);
    if (use == USE_ATOM) {
        g_array_append_val(identities->atoms, ((struct occurrence){tree, sort}));
    } else if (use == USE_NUMBER || use == USE_VALUE) {
        sort_unify(identities, sort, own != NULL ? own : sort_new(identities, SORT_DATA, 0, text), text);
    } else if (own != NULL && use != USE_COMPONENT) {
        struct sort *set = sort_new(identities, SORT_SET, 1, text);
        set->parts[0] = own;
        sort_unify(identities, sort, set, text);
        if (use == USE_EACH)
            g_hash_table_add(identities->quantified, own);
        else
            g_array_append_val(identities->combined, ((struct occurrence){tree, own}));
    }
}

static uint64_t positions_of(struct sort *function, unsigned *count)
{
    uint64_t positions = 0;
    *count = function == NULL ? 0 : (unsigned)MAX(sort_class(function)->part_count, 1) - 1;
    for (unsigned i = 0; i < MIN(*count, MOST_POSITIONS); i++)
        positions |= (uint64_t)(sort_class(sort_class(function)->parts[i])->kind == SORT_IDENTITY) << i;
    return positions;
}

uint64_t identities_positions(const struct identities *identities, const char *name, bool is_family,
                              unsigned *count)
{
    return positions_of(
        is_family ? g_hash_table_lookup(identities->families, name)
                  : g_hash_table_lookup(identities->symbols, program_find(identities->program, name)),
        count);
}

/* Whether a constructor with fields is named, here or in a definition that is not yet in `seen`. */
static bool reaches_dots(const struct node *node, GHashTable *seen)
{
    if (node == NULL || !g_hash_table_add(seen, (void *)node))
        return false;
    if (thread_stack_is_low() || (node->kind == NODE_CONSTRUCTOR && node->items.count > 0))
        return true;
    for (size_t i = 0; i < node_child_count(node); i++)
        if (reaches_dots(node_child(node, i), seen))
            return true;
    return node->kind == NODE_NAME && reaches_dots(node->symbol->declaration, seen);
}

static bool is_identity_or_data(const struct identities *identities, struct sort *sort)
{
    enum sort_kind kind = sort_class(sort)->kind;
    return kind == SORT_IDENTITY || (kind != SORT_EVENT && sort_weight(identities, sort) == 0);
}

/* The most identities among the fields or parameters of one declaration of this kind. */
static unsigned most_positions(struct identities *identities, enum node_kind kind)
{
    unsigned most = 0;
    for (size_t i = 0; i < program_declaration_count(identities->program); i++) {
        const struct node *node = program_declaration(identities->program, i);
        if (node->kind != kind)
            continue;
        struct sort *sort = kind == NODE_CHANNEL
                                ? g_hash_table_lookup(identities->symbols, node->symbol)
                                : g_hash_table_lookup(identities->families, node->symbol->name);
        unsigned count = 0;
        uint64_t positions = positions_of(sort, &count);
        for (unsigned k = 0; k < count; k++)
            if (k >= MOST_POSITIONS || !is_identity_or_data(identities, sort_class(sort)->parts[k]))
                identities_refuse(identities, node->span,
                                  "a field or a parameter is neither an identity nor data");
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (kind == NODE_CHANNEL && positions != 0 && reaches_dots(node, seen))
            identities_refuse(
                identities, node->span,
                "a channel has an identity beside a field with dots in it; give each of its parts a field");
        most = MAX(most, (unsigned)__builtin_popcountll(positions));
    }
    return most;
}

static void check_occurrences(struct identities *identities)
{
    const struct occurrence *held = (const struct occurrence *)identities->held->data;
    for (size_t i = 0; i < identities->held->len; i++)
        if (sort_weight(identities, held[i].sort) < 0)
            identities_refuse(identities, held[i].node->span,
                              "this holds a set of identities or events, a process or a function, so it can "
                              "hold any number of identities");
    const struct occurrence *atoms = (const struct occurrence *)identities->atoms->data;
    for (size_t i = 0; i < identities->atoms->len; i++)
        if (sort_class(atoms[i].sort)->kind == SORT_IDENTITY)
            identities_refuse(identities, atoms[i].node->span, "an identity is used as a bound");
    const struct occurrence *combined = (const struct occurrence *)identities->combined->data;
    for (size_t i = 0; i < identities->combined->len; i++)
        if (sort_weight(identities, combined[i].sort) != 0)
            identities_refuse(identities, combined[i].node->span,
                              "a quantifier over identities is not a 'forall' at the start of its formula");
}

static int compare_numbers(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void name_identity(struct identities *identities, int64_t identity, struct span place)
{
    if (identity > HIGHEST_NAMED)
        identities_refuse(identities, place, "an identity above %d is singled out", HIGHEST_NAMED);
    /* A number below the range, such as -1 for nobody, is no identity. */
    else if (identity >= identities->first &&
             !g_array_binary_search(identities->named, &identity, compare_numbers, NULL))
        g_array_sort(g_array_append_val(identities->named, identity), compare_numbers);
}

static void find_named(struct identities *identities)
{
    for (int64_t identity = identities->first;
         identity < identities->highest_first && identities->obstacle == NULL; identity++)
        name_identity(identities, identity, identities->size->span);
    for (size_t i = 0; i < identities->literals->len; i++) {
        const struct occurrence *literal = &g_array_index(identities->literals, struct occurrence, i);
        if (sort_class(literal->sort)->kind == SORT_IDENTITY && literal->node->kind == NODE_INTEGER)
            name_identity(identities, literal->node->integer, literal->node->span);
    }
}

struct identity_facts identities_conclude(struct identities *identities)
{
    if (!identities->has_range)
        identities_refuse(identities, identities->size->span,
                          "no set such as {0..%s-1} makes identities of the numbers up to it",
                          identities->size->name);
    if (identities->first > HIGHEST_NAMED || ABS(identities->last_offset) > HIGHEST_NAMED)
        identities_refuse(identities, identities->size->span,
                          "the range of identities is shifted by more than %d", HIGHEST_NAMED);
    identities->most_fields = most_positions(identities, NODE_CHANNEL);
    unsigned of_components = most_positions(identities, NODE_COMPONENT),
             of_subsystems = most_positions(identities, NODE_SUBSYSTEM);
    check_occurrences(identities);
    find_named(identities);

    /* A claim may be about one member of a family, and quantify over more. */
    unsigned claimed = MAX(of_components, of_subsystems);
    GHashTableIter names;
    g_hash_table_iter_init(&names, identities->quantified);
    for (gpointer sort; g_hash_table_iter_next(&names, &sort, NULL);) {
        if (sort_weight(identities, sort) < 0)
            identities_refuse(identities, identities->size->span,
                              "a quantifier ranges over sets of identities");
        claimed += (unsigned)MAX(sort_weight(identities, sort), 0);
    }
    unsigned width = identities->obstacle == NULL ? width_of_roots(identities) : 0;
    /* Beside what is held: one more event, and one more component that takes part in it. */
    unsigned unclaimed = width + MAX(identities->most_fields, 1) + of_components;
    return (struct identity_facts){
        .obstacle = identities->obstacle,
        .obstacle_place = identities->obstacle_place,
        .first = identities->first,
        .last_offset = identities->last_offset,
        .named = identities->named,
        /* The identities that a claim leaves alone must outnumber any that it binds and treats alike. */
        .threshold = claimed + MAX(unclaimed, claimed + 1),
    };
}
