#include "languages/fmc/products.h"

#include "cspt/machine/lts.h"

enum { ASK_BUDGET_EVERY = 1 << 12 };

struct survey {
    const struct fmc_system *system;
    struct bdd_table *table;
    const struct lts *family;
    bdd *reaching; /* by state: the choices with which it is reached */
    bdd *having;   /* by channel: those with which a step on it is */
    bdd *needing;  /* by option: those with which it adds a step */
};

static const struct fmc_action *action_of(const struct survey *survey, const struct lts_edge *edge)
{
    return &survey->system->actions[edge->event - EVENT_FIRST_DECLARED];
}

static bdd keeping(const struct survey *survey, const struct lts_edge *edge)
{
    const struct fmc_action *action = action_of(survey, edge);
    return action->is_optional ? bdd_option(survey->table, survey->system->channel_options[action->channel])
                               : BDD_TRUE;
}

static bool find_reaching(struct survey *survey, struct budget *budget)
{
    size_t count = survey->family->state_count, head = 0, waiting = 1;
    uint32_t *ring = budget_allocate(budget, count, sizeof *ring);
    bool *is_waiting = budget_allocate(budget, count, sizeof *is_waiting);
    survey->reaching[0] = BDD_TRUE;
    for (; waiting > 0 && (head % ASK_BUDGET_EVERY != 0 || budget_is_open(budget)); head++, waiting--) {
        uint32_t state = ring[head % count];
        is_waiting[state] = false;
        LTS_FOR_EDGES (edge, survey->family, state) {
            bdd *reaching = &survey->reaching[edge->target], before = *reaching;
            *reaching = bdd_or(survey->table, before,
                               bdd_and(survey->table, survey->reaching[state], keeping(survey, edge)));
            if (*reaching != before && !is_waiting[edge->target]) {
                is_waiting[edge->target] = true;
                ring[(head + waiting++) % count] = edge->target;
            }
        }
    }
    budget_release(ring);
    budget_release(is_waiting);
    return waiting == 0;
}

/* As in `a.P + a(may).P`, where the option makes no difference. */
static bool has_mandatory_twin(const struct survey *survey, uint32_t state, const struct lts_edge *edge)
{
    const struct lts *family = survey->family;
    uint32_t twin = action_of(survey, edge)->twin;
    struct lts_edge wanted = {twin + EVENT_FIRST_DECLARED, edge->target};
    return twin != FMC_NONE &&
           bsearch(&wanted, family->edges + family->first[state],
                   family->first[state + 1] - family->first[state], sizeof wanted, lts_compare_edges) != NULL;
}

/* Notes the state's steps, and returns the choices with which it is no hidden deadlock. */
static bdd visit(struct survey *survey, uint32_t state)
{
    struct bdd_table *table = survey->table;
    bdd moving = survey->family->first[state] == survey->family->first[state + 1] ? BDD_TRUE : BDD_FALSE;
    LTS_FOR_EDGES (edge, survey->family, state) {
        const struct fmc_action *action = action_of(survey, edge);
        bdd kept = keeping(survey, edge), taken = bdd_and(table, survey->reaching[state], kept);
        moving = bdd_or(table, moving, kept);
        survey->having[action->channel] = bdd_or(table, survey->having[action->channel], taken);
        if (action->is_optional && !has_mandatory_twin(survey, state, edge)) {
            bdd *needing = &survey->needing[survey->system->channel_options[action->channel]];
            *needing = bdd_or(table, *needing, taken);
        }
    }
    return bdd_choose(table, survey->reaching[state], moving, BDD_TRUE);
}

static bdd with_feature(const struct survey *survey, struct fmc_feature feature)
{
    bdd having = survey->having[feature.channel];
    return feature.is_negated ? bdd_not(survey->table, having) : having;
}

static bdd satisfying(const struct survey *survey, const struct fmc_constraint *constraint)
{
    struct bdd_table *table = survey->table;
    bdd none = BDD_TRUE, one = BDD_FALSE;
    for (uint32_t i = constraint->count; i-- > constraint->is_conditional;) {
        bdd feature = with_feature(survey, constraint->features[i]);
        one = bdd_choose(table, feature, none, one);
        none = bdd_choose(table, feature, BDD_FALSE, none);
    }
    bdd met = constraint->kind == FMC_EXACTLY_ONE ? one
              : constraint->kind == FMC_AT_MOST_ONE
                  ? bdd_or(table, none, one)
                  : bdd_not(table, constraint->kind == FMC_AT_LEAST_ONE ? none : one);
    return constraint->is_conditional
               ? bdd_choose(table, with_feature(survey, constraint->features[0]), met, BDD_TRUE)
               : met;
}

static bdd valid_choices(struct survey *survey, struct budget *budget)
{
    const struct fmc_syntax *syntax = survey->system->syntax;
    struct bdd_table *table = survey->table;
    bdd valid = BDD_TRUE;
    for (uint32_t state = 0; state < survey->family->state_count; state++) {
        if (state % ASK_BUDGET_EVERY == 0 && !budget_is_open(budget))
            return BDD_FALSE;
        bdd live = visit(survey, state);
        valid = syntax->is_live ? bdd_and(table, valid, live) : valid;
    }
    for (guint option = survey->system->option_channels->len; option-- > 0;)
        valid = bdd_and(table, valid,
                        bdd_choose(table, bdd_option(table, option), survey->needing[option], BDD_TRUE));
    for (guint i = 0; i < syntax->constraints->len; i++)
        valid = bdd_and(table, valid,
                        satisfying(survey, &g_array_index(syntax->constraints, struct fmc_constraint, i)));
    return valid;
}

bool fmc_valid_products(struct fmc_system *system, struct bdd_table *table, size_t state_limit,
                        struct budget *budget, bdd *products)
{
    struct lts *family = lts_from_machine(&system->machines[FMC_BY_ACTIONS].base, state_limit, budget, NULL);
    if (family == NULL)
        return false;
    g_autofree bdd *having = g_new0(bdd, system->syntax->channels->len);
    g_autofree bdd *needing = g_new0(bdd, system->option_channels->len + 1);
    struct survey survey = {system, table,  family, budget_allocate(budget, family->state_count, sizeof(bdd)),
                            having, needing};
    if (survey.reaching != NULL && find_reaching(&survey, budget))
        *products = valid_choices(&survey, budget);
    budget_release(survey.reaching);
    lts_free(family);
    return budget_is_open(budget);
}
