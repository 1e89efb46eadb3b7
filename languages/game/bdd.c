#include "languages/game/bdd.h"

#include <glib.h>

#include "cspt/base/numbering.h"
#include "refine/store/hash.h"

enum { FIRST_MEMO_SIZE = 1 << 10, ASK_BUDGET_EVERY = 1 << 14 };

struct memo {
    bdd condition, then, otherwise, result;
};

struct bdd_table {
    struct budget *budget;
    struct numbering *nodes; /* a node's number is its diagram less 2 */
    struct memo *memos;      /* recent results of bdd_choose; a new one takes the place of an old one */
    size_t memo_count, work;
    bool has_ended;
};

struct bdd_table *bdd_table_new(struct budget *budget)
{
    struct bdd_table *table = g_new(struct bdd_table, 1);
    *table = (struct bdd_table){.budget = budget, .nodes = numbering_new(sizeof(struct bdd_node), budget)};
    return table;
}

void bdd_table_free(struct bdd_table *table)
{
    if (table == NULL)
        return;
    numbering_free(table->nodes);
    budget_release(table->memos);
    g_free(table);
}

struct bdd_node bdd_node(const struct bdd_table *table, bdd set)
{
    return set <= BDD_TRUE ? (struct bdd_node){UINT32_MAX, set, set}
                           : *(const struct bdd_node *)numbering_key(table->nodes, set - 2, NULL);
}

static bdd make(struct bdd_table *table, struct bdd_node node)
{
    if (node.without == node.with)
        return node.with;
    uint32_t number = numbering_add(table->nodes, &node, sizeof node);
    table->has_ended |= number == NUMBERING_NONE;
    return table->has_ended ? BDD_FALSE : number + 2;
}

bdd bdd_option(struct bdd_table *table, uint32_t option)
{
    return make(table, (struct bdd_node){option, BDD_FALSE, BDD_TRUE});
}

bdd bdd_given(const struct bdd_table *table, bdd set, uint32_t option, bool present)
{
    struct bdd_node node = bdd_node(table, set);
    return node.option != option ? set : present ? node.with : node.without;
}

/* Keeps at least one memo for each node. NULL once the budget has ended. */
static struct memo *memo_for(struct bdd_table *table, bdd condition, bdd then, bdd otherwise)
{
    if (table->memo_count <= numbering_count(table->nodes)) {
        budget_release(table->memos);
        table->memo_count = MAX(FIRST_MEMO_SIZE, (size_t)numbering_count(table->nodes) * 4);
        table->memos = budget_allocate(table->budget, table->memo_count, sizeof *table->memos);
    }
    table->has_ended |=
        table->memos == NULL || (++table->work % ASK_BUDGET_EVERY == 0 && !budget_is_open(table->budget));
    uint64_t hash = hash_word(hash_word((uint64_t)condition << 32 | then) ^ otherwise);
    return table->has_ended ? NULL : &table->memos[hash_scale(hash, table->memo_count)];
}

bdd bdd_choose(struct bdd_table *table, bdd condition, bdd then, bdd otherwise)
{
    then = then == condition ? BDD_TRUE : then;
    otherwise = otherwise == condition ? BDD_FALSE : otherwise;
    if (condition <= BDD_TRUE || then == otherwise)
        return condition == BDD_TRUE ? then : otherwise;
    if (then == BDD_TRUE && otherwise == BDD_FALSE)
        return condition;
    struct memo *memo = memo_for(table, condition, then, otherwise);
    if (memo == NULL)
        return BDD_FALSE;
    if (memo->condition == condition && memo->then == then && memo->otherwise == otherwise)
        return memo->result;

    uint32_t option = MIN(bdd_node(table, then).option, bdd_node(table, otherwise).option);
    option = MIN(option, bdd_node(table, condition).option);
    bdd branches[2];
    for (int present = 0; present < 2; present++)
        branches[present] =
            bdd_choose(table, bdd_given(table, condition, option, present),
                       bdd_given(table, then, option, present), bdd_given(table, otherwise, option, present));
    bdd result = make(table, (struct bdd_node){option, branches[0], branches[1]});
    if ((memo = memo_for(table, condition, then, otherwise)) != NULL)
        *memo = (struct memo){condition, then, otherwise, result};
    return result;
}
