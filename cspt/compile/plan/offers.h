/* Rules in the making. Going up the plan, each node turns the offers of its operands into its own; those of
 * the root become the rules that fire. */
#ifndef CSPT_COMPILE_PLAN_OFFERS_H
#define CSPT_COMPILE_PLAN_OFFERS_H
#include "cspt/compile/plan/plan.h"

#define OFFER_NO_RULE UINT32_MAX

struct offer {
    event_id event, cause;
    /* Its clauses, as a tree that shares its parts with the offers that it was made from. */
    uint32_t action;
    uint32_t rule;    /* the rule that has these clauses, if a group has needed one */
    uint32_t operand; /* of the node that it is being offered to */
    bool ranked;
};

struct rule_maker {
    struct network *network;
    GArray *actions;
    GArray *clauses, *pending; /* scratch space */
    size_t charged;
    bool always_groups; /* where it would multiply choices out */
    bool failed;        /* the budget has ended */
};

struct rule_maker rule_maker_new(struct network *network);
void rule_maker_clear(struct rule_maker *maker);

GArray *offers_new(void);
struct offer offer_new(struct rule_maker *maker, event_id event, struct clause clause);
struct offer offer_with(struct rule_maker *maker, struct offer offer, struct clause clause);
/* The offer's rule, which is added to the network if it has none. */
uint32_t offer_rule(struct rule_maker *maker, struct offer *offer);
/* Takes an array of rule numbers. */
uint32_t rule_maker_add_group(struct rule_maker *maker, GArray *rules);
/* For each event of `shared` that all the operands needed by `node` offer, appends to `joint` the ways of
 * doing it together. Reorders `shared`. */
void offers_join(struct rule_maker *maker, const struct plan_node *node, GArray *shared, GArray *joint);

/* switches.c: the offers of an operator that changes shape, from those of all its operands. */
GArray *offers_of_switch(struct rule_maker *maker, const struct plan_node *node, const GArray *below);
#endif
