#include "cctl2cspt/formula/stages.h"

/* Truth tables over the two operands. */
enum { NEVER = 0, LEFT = 0xc, RIGHT = 0xa, ALWAYS = 0xf };
#define NOT(table) ((table) ^ ALWAYS)

struct row {
    unsigned hold, goal, then;
    bool forever;
};

/* The stage before the lower bound, and the one up to the upper bound. */
static const struct row rows[][2] = {
    [FORMULA_EVENTUALLY] = {{ALWAYS, NEVER, NEVER, false}, {ALWAYS, RIGHT, NEVER, false}},
    [FORMULA_ALWAYS] = {{ALWAYS, NEVER, NEVER, true}, {RIGHT, NEVER, ALWAYS, true}},
    [FORMULA_UNTIL] = {{LEFT, NEVER, NEVER, false}, {LEFT, RIGHT, NEVER, false}},
    [FORMULA_WEAK_UNTIL] = {{LEFT, NEVER, NEVER, true}, {LEFT, RIGHT, ALWAYS, true}},
    [FORMULA_RELEASE] = {{ALWAYS, LEFT, NEVER, true}, {RIGHT, (LEFT & RIGHT), ALWAYS, true}},
    [FORMULA_NEXT] = {[1] = {ALWAYS, NEVER, RIGHT, false}},
    [FORMULA_CONDITIONAL] = {[1] = {ALWAYS, NOT(LEFT), RIGHT, false}},
    [FORMULA_SUCCESSOR] = {[1] = {LEFT, NEVER, RIGHT, false}},
};

static struct row negation(struct row row)
{
    struct row negated = {NOT(row.goal), NOT(row.goal) & NOT(row.hold), NOT(row.then), !row.forever};
    /* Where the goal holds, `hold` is not asked, which always leaves room for a single operand. */
    static const unsigned simple[] = {ALWAYS, LEFT, NOT(LEFT), RIGHT, NOT(RIGHT)};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(simple) && ((simple[i] ^ negated.hold) & NOT(negated.goal)) != 0)
        i++;
    negated.hold = simple[i];
    return negated;
}

static int sign_of(unsigned table, unsigned operand)
{
    return table == NEVER ? 0 : (table & NOT(operand)) == 0 ? 1 : (table & operand) == 0 ? -1 : 0;
}

static struct condition condition_of(unsigned table)
{
    return (struct condition){table == NEVER, sign_of(table, LEFT), sign_of(table, RIGHT)};
}

static struct stage stage_of(struct row row, bool negated, uint64_t length)
{
    row = negated ? negation(row) : row;
    enum stronger stronger = row.then == NEVER    ? STRONGER_EARLIER
                             : row.then == ALWAYS ? STRONGER_LATER
                                                  : STRONGER_NEITHER;
    return (struct stage){condition_of(row.hold),
                          condition_of(row.goal),
                          length,
                          condition_of(row.then),
                          row.forever,
                          stronger};
}

size_t formula_stages(const struct formula *formula, bool negated, struct stage stages[2])
{
    const struct row *row = rows[formula->kind];
    if (formula->kind >= FORMULA_NEXT) {
        stages[0] = stage_of(row[1], negated, formula->high);
        return formula->high > 0;
    }
    bool unbounded = formula->high == FORMULA_UNBOUNDED;
    size_t count = 0;
    if (formula->low > 0) {
        /* Windows that never close differ only in when they open. */
        bool forbids = (formula->kind == FORMULA_ALWAYS || formula->kind == FORMULA_RELEASE) != negated;
        stages[count] = stage_of(row[0], negated, formula->low);
        stages[count++].stronger = !unbounded ? STRONGER_NEITHER
                                   : forbids  ? STRONGER_EARLIER
                                              : STRONGER_LATER;
    }
    stages[count++] =
        stage_of(row[1], negated, unbounded ? FORMULA_UNBOUNDED : formula->high - formula->low + 1);
    return count;
}
