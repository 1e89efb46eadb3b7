#include "fcva/audit/checker/checker.h"

#include "cspt/reference/interpreter.h"
#include "fcva/audit/checker/rules.h"

/* The budget reads the clock, so it is asked once in 2^14 units of work. */
enum { BATCH_BITS = 14 };

static const struct rule {
    const char *name;
    unsigned fewest_parts, most_parts;
    building_rule *build;
    judging_rule *judge;
} rules[] = {
    {"component", 0, 0, build_component, NULL},     {"monitor", 0, 0, build_monitor, NULL},
    {"replica", 1, 1, build_replica, NULL},         {"anything", 0, 0, build_anything, NULL},
    {"product", 1, UINT_MAX, build_product, NULL},  {"cycles", 1, 1, build_cycles, NULL},
    {"quotient", 1, 1, build_quotient, NULL},       {"observed", 2, 2, NULL, judge_observed},
    {"conjunction", 0, 0, NULL, judge_conjunction}, {"chain", 0, 0, NULL, judge_chain},
    {"absent", 1, 1, NULL, judge_absent},           {"progress", 1, 1, NULL, judge_progress},
    {"debts", 1, UINT_MAX, NULL, judge_debts},      {"going", 1, UINT_MAX, NULL, judge_going},
    {"formula", 1, 1, NULL, judge_formula},         {"delay", 1, 1, NULL, judge_delay},
};

struct checker *checker_open(const struct basis *basis)
{
    struct checker *checker = g_new(struct checker, 1);
    *checker = (struct checker){basis, script_budget(basis->script),
                                interpreter_new(basis->script, basis->diagnostics), .work_limit = SIZE_MAX};
    return checker;
}

void checker_close(struct checker *checker)
{
    interpreter_free(checker->interpreter);
    g_free(checker);
}

static const struct rule *rule_of(const json_t *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (field_is(fields, "rule", rules[i].name))
            return &rules[i];
    return NULL;
}

bool node_is_judgement(const json_t *fields)
{
    return rule_of(fields) != NULL && rule_of(fields)->judge != NULL;
}

/* NULL after a fault. */
static const struct rule *begin(struct checker *checker, const struct node *node, bool judging)
{
    const struct rule *rule = rule_of(node->fields);
    checker->fault = FAULT_NONE;
    bool fits = rule != NULL && (rule->judge != NULL) == judging && node->parts->len >= rule->fewest_parts &&
                node->parts->len <= rule->most_parts;
    return checker_expect(checker, fits, "a node has no known rule, or not the parts that its rule takes") &&
                   checker_spend(checker, 1 << BATCH_BITS >> 6)
               ? rule
               : NULL;
}

struct automaton *checker_build(struct checker *checker, const struct node *node)
{
    const struct rule *rule = begin(checker, node, false);
    struct automaton *automaton = rule == NULL ? NULL : rule->build(checker, node);
    if (checker->fault != FAULT_NONE)
        g_clear_pointer(&automaton, automaton_close);
    return automaton;
}

bool checker_judge(struct checker *checker, const struct node *node, struct task *task)
{
    const struct rule *rule = begin(checker, node, true);
    task->needs_timelock_free = task->needs_bounds = false;
    bool shown = rule != NULL && rule->judge(checker, node, task);
    return checker_expect(checker, shown, "the node does not show this obligation");
}

bool checker_require(struct checker *checker, bool holds, enum fault otherwise, const char *detail)
{
    if (!holds && checker->fault == FAULT_NONE) {
        checker->fault = otherwise;
        checker->detail = detail;
    }
    return checker->fault == FAULT_NONE;
}

static bool check_budget(struct checker *checker)
{
    const char *reason = budget_reason(checker->budget);
    return checker_require(checker, reason == NULL, FAULT_UNFINISHED, reason);
}

bool checker_spend(struct checker *checker, size_t work)
{
    size_t batch = checker->work >> BATCH_BITS;
    checker->work += work;
    if (checker->work >> BATCH_BITS != batch)
        check_budget(checker);
    return checker_require(checker, checker->work <= checker->work_limit, FAULT_UNFINISHED, TOO_LARGE);
}

void *checker_allocate(struct checker *checker, size_t count, size_t size)
{
    void *block = checker->fault != FAULT_NONE ? NULL : budget_allocate(checker->budget, count + 1, size);
    checker_require(checker, block != NULL, FAULT_UNFINISHED, "out of memory");
    return block;
}

bool checker_reserve(struct checker *checker, void *address, size_t count, size_t size)
{
    bool reserved = count < UINT32_MAX / 2 && budget_reserve(checker->budget, address, count, size);
    return checker_require(checker, reserved, FAULT_UNFINISHED, "out of memory") && reserved;
}

struct event_set *node_events(struct checker *checker, const struct node *node, const char *field)
{
    g_autofree struct event_set *named = basis_events(checker->basis, node->fields, field),
                                *tick = event_set_new(&(event_id){EVENT_TICK}, 1);
    bool declared = named != NULL && (named->count == 0 || named->items[0] >= EVENT_FIRST_DECLARED);
    return checker_expect(checker, declared, "a node names an event that the model lacks")
               ? event_set_union(named, tick)
               : NULL;
}

const struct statement *node_statement(struct checker *checker, const struct node *node, const char *field)
{
    const struct statement *statement =
        g_hash_table_lookup(checker->basis->statement_names, field_text(node->fields, field));
    bool usable = statement != NULL && statement->monitor != NULL;
    return checker_expect(checker, usable, "a node names a claim that has no monitor") ? statement : NULL;
}
