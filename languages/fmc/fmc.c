#include "languages/fmc/fmc.h"

#include "languages/fmc/choices.h"
#include "languages/fmc/condition.h"
#include "languages/fmc/products.h"

/* Where a formula holds under every choice of options, or under none, the constraints only tell whether there
 * is a product at all. That is worth so many states, but no endless search. */
enum { STATES_TO_FIND_A_PRODUCT = 1 << 18 };

struct fmc_model {
    struct kandisti_model base;
    struct budget *budget;
    struct fmc_syntax *syntax;
    GHashTable *systems;       /* by definition */
    struct fmc_system *system; /* the one whose machine was asked for last */
};

static struct machine *machine_of(struct language_model *language, const char *name)
{
    struct fmc_model *model = (struct fmc_model *)language;
    struct diagnostics *diagnostics = model->base.diagnostics;
    const GPtrArray *definitions = model->syntax->definitions;
    const struct fmc_definition *definition =
        name == NULL ? definitions->pdata[definitions->len - 1]
                     : fmc_find_definition(model->syntax, name, NO_SPAN, diagnostics);
    if (definition == NULL)
        return NULL;
    if (definition->parameter_count > 0) {
        diagnostic_hint(diagnostics_error(diagnostics, definition->span,
                                          "`%s` is the system, so it cannot have parameters",
                                          definition->name),
                        "end the file with a definition that gives their values, such as `SYS = %s(0)`",
                        definition->name);
        return NULL;
    }
    struct fmc_system *system = g_hash_table_lookup(model->systems, definition);
    if (system == NULL) {
        if ((system = fmc_system_new(&model->base, model->syntax, definition, model->budget)) == NULL)
            return NULL;
        g_hash_table_insert(model->systems, (void *)definition, system);
    }
    model->system = system;
    return &system->machines[FMC_BY_LABELS].base;
}

static char *state_text(struct language_model *model, const uint64_t *state)
{
    return fmc_network_state_text(&((struct fmc_model *)model)->system->network, state);
}

static char *step_text(struct language_model *model, const uint64_t *source, event_id event,
                       const uint64_t *target)
{
    return fmc_system_step_text(((struct fmc_model *)model)->system, source, event, target);
}

static struct language_products find_products(struct language_model *model,
                                              const struct search_options *options)
{
    machine_of(model, NULL);
    struct fmc_system *system = ((struct fmc_model *)model)->system;
    struct bdd_table *table = bdd_table_new(options->budget);
    struct language_products found = {0};
    bdd valid = BDD_FALSE;
    if (fmc_valid_products(system, table, options->state_limit, options->budget, &valid)) {
        found.count = fmc_count_products(system, table, valid);
        if (found.count <= LANGUAGE_MOST_LISTED_PRODUCTS)
            found.list = fmc_list_products(system, table, valid);
        if (valid == BDD_FALSE)
            diagnostic_hint(diagnostics_warning(system->model->diagnostics, system->definition->span,
                                                "no product of this family satisfies its constraints"),
                            "a constraint speaks of the steps that can be reached, mandatory ones too");
    } else {
        found.reason = kandisti_reason(options, system->has_reported);
    }
    bdd_table_free(table);
    return found;
}

/* NULL, or the reason why it is not known in which products the formula holds. */
static char *find_variants(struct fmc_system *system, size_t question, struct bdd_table *table,
                           const struct search_options *options, struct language_answer *answer)
{
    bdd holding = BDD_FALSE, valid = BDD_TRUE;
    char *reason = kandisti_decide_products(system->model, question, &system->machines[FMC_BY_OPTIONS].base,
                                            table, options, &holding);
    if (reason != NULL)
        return reason;
    bool is_uniform = holding <= BDD_TRUE;
    if ((system->syntax->constraints->len > 0 || system->syntax->is_live) &&
        !fmc_valid_products(system, table, is_uniform ? STATES_TO_FIND_A_PRODUCT : options->state_limit,
                            options->budget, &valid) &&
        (!is_uniform || system->has_reported))
        return kandisti_reason(options, system->has_reported);
    bdd yes = bdd_and(table, valid, holding), no = bdd_and(table, valid, bdd_not(table, holding));
    g_autofree char *condition =
        yes == BDD_FALSE || no == BDD_FALSE ? NULL : fmc_tell_apart(system, table, yes, no);
    if (!budget_is_open(options->budget))
        return kandisti_reason(options, false);
    answer->variants = yes == BDD_FALSE ? VARIANTS_NONE : no == BDD_FALSE ? VARIANTS_ALL : VARIANTS_SOME;
    answer->holds_in = g_steal_pointer(&condition);
    return NULL;
}

static struct language_answer decide(struct language_model *model, size_t question, bool by_product,
                                     const struct search_options *options)
{
    struct language_answer answer = kandisti_decide(model, question, false, options);
    if (!by_product || answer.verdict == VERDICT_UNKNOWN)
        return answer;
    struct bdd_table *table = bdd_table_new(options->budget);
    g_autofree char *reason =
        find_variants(((struct fmc_model *)model)->system, question, table, options, &answer);
    bdd_table_free(table);
    if (reason != NULL) {
        answer.reason = g_strdup_printf("%s; it %s in the family, but its products are undecided", reason,
                                        answer.verdict == VERDICT_PASS ? "holds" : "fails");
        answer.verdict = VERDICT_UNKNOWN;
    }
    return answer;
}

static void free_model(struct language_model *language)
{
    struct fmc_model *model = (struct fmc_model *)language;
    g_hash_table_unref(model->systems);
    fmc_syntax_free(model->syntax);
    kandisti_model_clear(&model->base);
    g_free(model);
}

static const struct language_operations operations = {
    .add_formulas = kandisti_add_formulas,
    .decide = decide,
    .decide_at = kandisti_decide_at,
    .machine = machine_of,
    .event_text = kandisti_event_text,
    .state_text = state_text,
    .step_text = step_text,
    .products = find_products,
    .free = free_model,
};

static struct language_model *load(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics)
{
    struct fmc_model *model = g_new0(struct fmc_model, 1);
    kandisti_model_init(&model->base, &operations, budget, diagnostics);
    struct labels *labels = model->base.labels;
    model->base.may = datum_label(labels, datum_name(labels, "may"), NULL, 0);
    model->base.source = source;
    model->base.base.optional_mark = "may";
    model->budget = budget;
    model->systems = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fmc_system_free);
    model->syntax = fmc_parse(source, labels, diagnostics);
    if (model->syntax != NULL && machine_of(&model->base.base, NULL) != NULL)
        return &model->base.base;
    free_model(&model->base.base);
    return NULL;
}

const struct language fmc_language = {.name = "fmc", .ending = ".fmc", .load = load};
const struct language vmc_language = {.name = "vmc", .ending = ".vmc", .load = load};
