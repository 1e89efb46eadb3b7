#include "languages/kandisti/uctl/formula.h"

static int operand_count(const struct uctl *formula)
{
    return (formula->operands[0] != NULL) + (formula->operands[1] != NULL);
}

void uctl_negate(struct uctl *formula)
{
    formula->all = !formula->all;
    formula->all_bindings = !formula->all_bindings;
    formula->is_negated = !formula->is_negated;
    for (int i = 0; i < operand_count(formula); i++)
        uctl_negate(formula->operands[i]);
}

/* A recursion uses what its fixpoint does, so this is repeated while it returns that something changed. */
static bool find_uses(struct uctl *formula)
{
    uint64_t uses = formula->kind == UCTL_RECURSION ? formula->fixpoint->uses : 0;
    if (formula->kind == UCTL_COMPARISON)
        uses = formula->comparison.left->uses | formula->comparison.right->uses;
    bool changed = false;
    for (int i = 0; i < operand_count(formula); i++) {
        changed |= find_uses(formula->operands[i]);
        uses |= formula->operands[i]->uses;
    }
    for (int i = 0; i < 2 && formula->actions[i] != NULL; i++)
        uses = (uses | formula->actions[i]->uses) & ~formula->actions[i]->binds;
    changed |= uses != formula->uses;
    formula->uses = uses;
    return changed;
}

/* Returns the nesting of the outermost fixpoint that the formula goes back to. Until hand_down_priority, any
 * formula has the greatest priority within it. */
static unsigned classify(struct uctl *formula, unsigned nesting)
{
    unsigned outermost = formula->kind == UCTL_RECURSION ? formula->fixpoint->nesting : G_MAXUINT;
    formula->nesting = nesting;
    formula->is_local = formula->kind <= UCTL_JUNCTION;
    for (int i = 0; i < operand_count(formula); i++) {
        unsigned within = classify(formula->operands[i], nesting + (formula->kind == UCTL_FIXPOINT));
        outermost = MIN(outermost, within);
        formula->is_local &= formula->operands[i]->is_local;
        formula->priority = MAX(formula->priority, formula->operands[i]->priority);
    }
    if (formula->kind == UCTL_FIXPOINT && (formula->priority % 2 == 0) != formula->all)
        formula->priority++;
    formula->is_recursive = outermost < nesting;
    return outermost;
}

static void hand_down_priority(struct uctl *formula)
{
    for (int i = 0; i < operand_count(formula); i++) {
        if (formula->operands[i]->kind != UCTL_FIXPOINT)
            formula->operands[i]->priority = formula->priority;
        hand_down_priority(formula->operands[i]);
    }
}

void uctl_analyse(struct uctl *formula)
{
    while (find_uses(formula))
        continue;
    classify(formula, 0);
    hand_down_priority(formula);
}

char *uctl_text(struct span text)
{
    GString *out = g_string_new("");
    scan_write_plainly(text, SCAN_SLASH_COMMENTS, SIZE_MAX, out);
    return g_string_free(out, false);
}
