#include "languages/slmc/logic/formula.h"

#include "cspt/base/thread.h"
#include "languages/slmc/logic/summary.h"

/* What a spelling means: a name's slot, a fixpoint, or a property's formula argument. */
struct scope {
    const struct scope *outer;
    uint32_t spelling, slot;
    uint32_t expansion; /* which use of a property binds it; 0 for the check itself */
    const struct spatial_formula *fixpoint;
    const struct phrase *argument;
    const struct place *caller; /* where the argument or the fixpoint was written */
};

/* Where in the expanded formula a phrase stands. */
struct place {
    const struct scope *scope;
    uint32_t expansion;
    bool is_negated;
    uint32_t slots, levels, depth; /* how many are taken */
};

struct compiler {
    struct slmc_file *file;
    const struct pi_check *source;
    uint32_t globals[SPATIAL_SLOTS], global_count, most_slots;
    uint32_t size, expansions;
    GHashTable *warned;
    bool failed;
};

static void refuse(struct compiler *compiler, struct span span, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
static void refuse(struct compiler *compiler, struct span span, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!compiler->failed)
        diagnostic_hint(
            diagnostics_add_list(compiler->file->diagnostics, SEVERITY_ERROR, span, format, arguments), "%s",
            hint);
    va_end(arguments);
    compiler->failed = true;
}

static bool has_slot_left(struct compiler *compiler, uint32_t bound)
{
    if (compiler->global_count + bound >= SPATIAL_SLOTS)
        refuse(compiler, compiler->source->span, "split it into several checks",
               "this formula needs more than %d names at once", SPATIAL_SLOTS);
    return !compiler->failed;
}

static const struct scope *look_up(const struct scope *scope, uint32_t spelling)
{
    while (scope != NULL && scope->spelling != spelling)
        scope = scope->outer;
    return scope;
}

static uint32_t slot_of(struct compiler *compiler, const struct phrase *phrase, const struct place *place,
                        uint32_t spelling)
{
    if (spelling == SPELLING_ANY)
        return SLOT_ANY;
    const struct scope *scope = look_up(place->scope, spelling);
    if (scope != NULL && scope->expansion != place->expansion &&
        g_hash_table_add(compiler->warned, (void *)phrase))
        diagnostic_hint(
            diagnostics_warning(compiler->file->diagnostics, phrase->span,
                                "'%s' is not the global name here: it is bound where the property "
                                "is used",
                                slmc_word(compiler->file, spelling)),
            "make it a parameter of the property, or rename the binder");
    if (scope != NULL)
        return scope->slot;
    uint32_t index = 0;
    while (index < compiler->global_count && compiler->globals[index] != spelling)
        index++;
    if (index == compiler->global_count && has_slot_left(compiler, compiler->most_slots))
        compiler->globals[compiler->global_count++] = spelling;
    return (SPATIAL_SLOTS - 1 - index) % SPATIAL_SLOTS;
}

static struct slots slots_of(struct compiler *compiler, const struct phrase *phrase,
                             const struct place *place)
{
    struct slots slots = {phrase->names.count,
                          POOL_TAKE(&compiler->file->pool, uint32_t, phrase->names.count)};
    for (uint32_t i = 0; i < slots.count; i++)
        slots.items[i] = slot_of(compiler, phrase, place, phrase->names.items[i]);
    return slots;
}

/* `scopes` has room for an entry for each name. */
static struct slots bind(struct compiler *compiler, struct spellings names, struct place *place,
                         struct scope *scopes)
{
    struct slots slots = {names.count, POOL_ZEROED(&compiler->file->pool, uint32_t, names.count)};
    for (uint32_t i = 0; i < names.count && has_slot_left(compiler, place->slots); i++) {
        slots.items[i] = place->slots++;
        scopes[i] = (struct scope){.outer = place->scope,
                                   .spelling = names.items[i],
                                   .slot = slots.items[i],
                                   .expansion = place->expansion};
        place->scope = &scopes[i];
    }
    compiler->most_slots = MAX(compiler->most_slots, place->slots);
    return slots;
}

static struct spatial_formula *make(struct compiler *compiler, enum spatial_kind kind, bool is_dual,
                                    const struct phrase *phrase, const struct place *place)
{
    struct spatial_formula *formula = POOL_TAKE(&compiler->file->pool, struct spatial_formula, 1);
    *formula = (struct spatial_formula){.kind = kind,
                                        .is_dual = is_dual != place->is_negated,
                                        .span = phrase->span,
                                        .is_negated = place->is_negated};
    return formula;
}

/* The operand that can be decided at once, or with less work, goes first. */
static struct spatial_formula *junction(struct spatial_formula *formula, struct spatial_formula *left,
                                        struct spatial_formula *right)
{
    bool swaps = (left->recursions == 0) != (right->recursions == 0)
                     ? left->recursions != 0
                     : left->has_fixpoint && !right->has_fixpoint;
    formula->left = swaps ? right : left;
    formula->right = swaps ? left : right;
    return spatial_summarise(formula);
}

static struct spatial_formula *begin_fixpoint(struct compiler *compiler, bool is_greatest,
                                              const struct phrase *phrase, struct place *place)
{
    struct spatial_formula *fixpoint = make(compiler, SPATIAL_FIXPOINT, is_greatest, phrase, place);
    if (place->levels == SPATIAL_MAXIMUM_FIXPOINTS)
        refuse(compiler, compiler->source->span, "split it into several checks",
               "fixpoints nest more than %d deep in this formula", SPATIAL_MAXIMUM_FIXPOINTS);
    else
        fixpoint->level = place->levels++;
    fixpoint->priority = 2 * (SPATIAL_MAXIMUM_FIXPOINTS - fixpoint->level) + !fixpoint->is_dual;
    return fixpoint;
}

static struct spatial_formula *compile(struct compiler *compiler, const struct phrase *phrase,
                                       struct place place);

static struct spatial_formula *internal_step(struct compiler *compiler, bool is_box,
                                             struct spatial_formula *then, const struct phrase *phrase,
                                             const struct place *place)
{
    struct spatial_formula *step = make(compiler, SPATIAL_STEP, is_box, phrase, place);
    step->label.internal = true;
    step->left = spatial_summarise(then);
    return spatial_summarise(step);
}

/* always A = maxfix X.(A and [] X), eventually A = minfix X.(A or <> X), and
 * inevitably A = minfix X.(A or (<> true and [] X)). */
static struct spatial_formula *compile_temporal(struct compiler *compiler, const struct phrase *phrase,
                                                struct place place)
{
    bool is_always = phrase->kind == PHRASE_ALWAYS;
    struct spatial_formula *fixpoint = begin_fixpoint(compiler, is_always, phrase, &place);
    struct spatial_formula *again = make(compiler, SPATIAL_RECURSION, false, phrase, &place);
    again->binder = fixpoint;
    struct spatial_formula *later =
        internal_step(compiler, phrase->kind != PHRASE_EVENTUALLY, again, phrase, &place);
    if (phrase->kind == PHRASE_INEVITABLY) {
        struct spatial_formula *truth = make(compiler, SPATIAL_CONSTANT, false, phrase, &place);
        later = junction(make(compiler, SPATIAL_OR, true, phrase, &place),
                         internal_step(compiler, false, truth, phrase, &place), later);
    }
    fixpoint->left = junction(make(compiler, SPATIAL_OR, is_always, phrase, &place),
                              compile(compiler, phrase->left, place), later);
    return spatial_summarise(fixpoint);
}

static struct spatial_formula *compile_fixpoint(struct compiler *compiler, const struct phrase *phrase,
                                                struct place place)
{
    struct spatial_formula *fixpoint =
        begin_fixpoint(compiler, phrase->kind == PHRASE_GREATEST, phrase, &place);
    fixpoint->names = slots_of(compiler, phrase, &place);
    g_autofree struct scope *scopes = g_new(struct scope, phrase->parameters.count);
    fixpoint->parameters = bind(compiler, phrase->parameters, &place, scopes);
    struct place outside = place;
    struct scope variable = {
        .outer = place.scope, .spelling = phrase->number, .fixpoint = fixpoint, .caller = &outside};
    place.scope = &variable;
    fixpoint->left = compile(compiler, phrase->left, place);
    return spatial_summarise(fixpoint);
}

static struct spatial_formula *compile_variable(struct compiler *compiler, const struct phrase *phrase,
                                                struct place place)
{
    const struct scope *scope = look_up(place.scope, phrase->number);
    g_assert(scope != NULL);
    if (scope->fixpoint == NULL) {
        place.scope = scope->caller->scope;
        place.expansion = scope->caller->expansion;
        return compile(compiler, scope->argument, place);
    }
    if (place.is_negated != scope->caller->is_negated)
        refuse(compiler, phrase->span, "the left side of `=>` counts as a negation too",
               "'%s' stands under an odd number of negations, so its fixpoint need not exist",
               slmc_word(compiler->file, phrase->number));
    struct spatial_formula *recursion = make(compiler, SPATIAL_RECURSION, false, phrase, &place);
    recursion->binder = scope->fixpoint;
    recursion->names = slots_of(compiler, phrase, &place);
    return spatial_summarise(recursion);
}

/* The body's binders get slots of their own, so they capture no argument. */
static struct spatial_formula *compile_property(struct compiler *compiler, const struct phrase *phrase,
                                                const struct place *caller)
{
    const struct pi_property *property = phrase->property;
    struct place place = *caller;
    place.expansion = ++compiler->expansions;
    g_autofree struct scope *scopes = g_new(struct scope, property->parameters.count);
    for (uint32_t i = 0; i < property->parameters.count; i++) {
        scopes[i] = (struct scope){.outer = place.scope,
                                   .spelling = property->parameters.items[i],
                                   .expansion = place.expansion,
                                   .caller = caller};
        if (i < property->name_count)
            scopes[i].slot = slot_of(compiler, phrase, caller, phrase->names.items[i]);
        else
            scopes[i].argument = phrase->formulas[i - property->name_count];
        place.scope = &scopes[i];
    }
    struct spatial_formula *formula = compile(compiler, property->body, place);
    formula->span = phrase->span;
    formula->is_negated = place.is_negated;
    formula->is_property = true;
    return formula;
}

static struct place negated(struct place place)
{
    place.is_negated = !place.is_negated;
    return place;
}

static void compile_iff(struct compiler *compiler, const struct phrase *phrase, struct place place,
                        struct spatial_formula *formula)
{
    place.is_negated = false;
    formula->left = compile(compiler, phrase->left, place);
    formula->right = compile(compiler, phrase->right, place);
    if (formula->left->recursions != 0 || formula->right->recursions != 0)
        refuse(compiler, phrase->span, "use `and` and `or` instead",
               "a fixpoint's variable stands under `<=>`, so the fixpoint need not exist");
}

/* The phrases that become one formula each. */
static const struct {
    enum spatial_kind kind;
    bool is_dual;
} translations[] = {
    [PHRASE_TRUE] = {SPATIAL_CONSTANT, false},
    [PHRASE_FALSE] = {SPATIAL_CONSTANT, true},
    [PHRASE_EXACTLY] = {SPATIAL_COUNT, false},
    [PHRASE_FEWER] = {SPATIAL_COUNT, true},
    [PHRASE_MORE] = {SPATIAL_COUNT, false},
    [PHRASE_EQUAL] = {SPATIAL_EQUAL, false},
    [PHRASE_UNEQUAL] = {SPATIAL_EQUAL, true},
    [PHRASE_FREE] = {SPATIAL_FREE, false},
    [PHRASE_AND] = {SPATIAL_OR, true},
    [PHRASE_OR] = {SPATIAL_OR, false},
    [PHRASE_IMPLIES] = {SPATIAL_OR, false},
    [PHRASE_IFF] = {SPATIAL_IFF, false},
    [PHRASE_SOME_SPLIT] = {SPATIAL_SPLIT, false},
    [PHRASE_EVERY_SPLIT] = {SPATIAL_SPLIT, true},
    [PHRASE_INSIDE] = {SPATIAL_INSIDE, false},
    [PHRASE_EXISTS] = {SPATIAL_EXISTS, false},
    [PHRASE_FORALL] = {SPATIAL_EXISTS, true},
    [PHRASE_FRESH] = {SPATIAL_FRESH, false},
    [PHRASE_HIDDEN] = {SPATIAL_HIDDEN, false},
    [PHRASE_REVEAL] = {SPATIAL_REVEAL, false},
    [PHRASE_REVEAL_ALL] = {SPATIAL_REVEAL, true},
    [PHRASE_SOME_STEP] = {SPATIAL_STEP, false},
    [PHRASE_EVERY_STEP] = {SPATIAL_STEP, true},
};

static struct spatial_formula *compile_operator(struct compiler *compiler, const struct phrase *phrase,
                                                struct place place)
{
    enum spatial_kind kind = translations[phrase->kind].kind;
    struct spatial_formula *formula =
        make(compiler, kind, translations[phrase->kind].is_dual, phrase, &place);
    formula->label = phrase->label;
    formula->least = phrase->number + (phrase->kind == PHRASE_MORE);
    formula->most = phrase->kind == PHRASE_EXACTLY ? phrase->number : UINT32_MAX;
    struct scope bound;
    if (kind == SPATIAL_EXISTS || kind == SPATIAL_FRESH || kind == SPATIAL_HIDDEN) {
        formula->spelling = phrase->names.items[0];
        formula->names = bind(compiler, phrase->names, &place, &bound);
    } else {
        formula->names = slots_of(compiler, phrase, &place);
    }
    if (kind == SPATIAL_IFF) {
        compile_iff(compiler, phrase, place, formula);
    } else if (phrase->left != NULL) {
        formula->left =
            compile(compiler, phrase->left, phrase->kind == PHRASE_IMPLIES ? negated(place) : place);
        formula->right = phrase->right == NULL ? NULL : compile(compiler, phrase->right, place);
        if (kind == SPATIAL_OR && formula->right != NULL)
            return junction(formula, formula->left, formula->right);
    }
    return spatial_summarise(formula);
}

static struct spatial_formula *compile(struct compiler *compiler, const struct phrase *phrase,
                                       struct place place)
{
    compiler->size += 1 + phrase->names.count;
    if (++place.depth > SPATIAL_MAXIMUM_DEPTH || thread_stack_is_low())
        refuse(compiler, compiler->source->span, "split it into several checks",
               "with its properties written out, this formula is nested more than %d deep",
               SPATIAL_MAXIMUM_DEPTH);
    if (compiler->size > SPATIAL_MAXIMUM_SIZE)
        refuse(compiler, compiler->source->span, "split it into several checks",
               "with its properties written out, this formula has more than %d parts", SPATIAL_MAXIMUM_SIZE);
    if (compiler->failed)
        return make(compiler, SPATIAL_CONSTANT, false, phrase, &place);
    switch (phrase->kind) {
    case PHRASE_NOT:
        return compile(compiler, phrase->left, negated(place));
    case PHRASE_ALWAYS:
    case PHRASE_EVENTUALLY:
    case PHRASE_INEVITABLY:
        return compile_temporal(compiler, phrase, place);
    case PHRASE_LEAST:
    case PHRASE_GREATEST:
        return compile_fixpoint(compiler, phrase, place);
    case PHRASE_VARIABLE:
        return compile_variable(compiler, phrase, place);
    case PHRASE_PROPERTY:
        return compile_property(compiler, phrase, &place);
    default:
        return compile_operator(compiler, phrase, place);
    }
}

bool spatial_compile(struct slmc_file *file, const struct pi_check *source, struct spatial_check *check)
{
    g_autoptr(GHashTable) warned = g_hash_table_new(NULL, NULL);
    struct compiler compiler = {.file = file, .source = source, .warned = warned};
    struct spatial_formula *formula = compile(&compiler, source->formula, (struct place){0});
    if (compiler.failed)
        return false;
    g_autoptr(GPtrArray) fixpoints = g_ptr_array_new();
    spatial_complete(&formula, &file->pool, fixpoints);
    *check =
        (struct spatial_check){*source,
                               formula,
                               pool_copy(&file->pool, fixpoints->pdata, fixpoints->len * sizeof(void *)),
                               {compiler.global_count, pool_copy(&file->pool, compiler.globals,
                                                                 compiler.global_count * sizeof(uint32_t))}};
    return true;
}
