/* The rules that a node can name. */
#ifndef FCVA_AUDIT_CHECKER_RULES_H
#define FCVA_AUDIT_CHECKER_RULES_H
#include "fcva/audit/checker/automaton.h"

/* After a fault, what these return counts for nothing. */
typedef struct automaton *building_rule(struct checker *checker, const struct node *node);
typedef bool judging_rule(struct checker *checker, const struct node *node, struct task *task);

building_rule build_component, build_monitor, build_replica, build_anything; /* leaf.c */
building_rule build_product;                                                 /* product.c */
building_rule build_cycles, build_quotient;                                  /* quotient.c */
judging_rule judge_observed, judge_conjunction, judge_chain, judge_absent;   /* safety.c */
judging_rule judge_progress, judge_debts, judge_going;                       /* progress.c */
judging_rule judge_formula, judge_delay;                                     /* logic.c */
#endif
