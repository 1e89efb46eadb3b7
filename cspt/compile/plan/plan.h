/* The plan of a network: the top of a term, as a tree of the operators that become rules, down to the
 * subterms that become leaves. */
#ifndef CSPT_COMPILE_PLAN_PLAN_H
#define CSPT_COMPILE_PLAN_PLAN_H
#include "cspt/compile/network/network.h"
#include "cspt/process/process.h"

/* What is shared by all the networks that make up one machine. */
struct compiler {
    struct script *script;
    const struct compile_options *options;
    struct faults *faults;
    GHashTable *uncompressed; /* the compressions that turned out too large */
    size_t nodes, splits;
    uint32_t priority_scopes;
};

/* What the operators above mean for a subterm. */
struct setting {
    bool branching_only; /* something above can tell apart what failures and divergences cannot */
    bool unreduced;      /* something above can tell apart what any reduction would merge */
    bool on_demand;
    bool starts_late, pinned; /* as in a leaf */
    uint32_t priority_scope;
    unsigned depth, entries; /* how many operators are above, and how many of them have yet to start it */
};

enum plan_node_kind {
    NODE_LEAF,
    NODE_OPERATOR,
    /* A recursion in tail position: starts the ancestor `restarts` afresh. */
    NODE_RESTART,
};

struct plan_node {
    enum plan_node_kind kind;
    const struct process *term; /* unfolded, unless that fails */
    struct setting setting;
    struct plan_node *parent, *restarts;
    /* The term's operands. A menu has one child for each distinct target. */
    GPtrArray *children;
    uint32_t *child_of_operand;
    bool entered; /* it is not active until its parent has left all else behind */

    struct leaf *leaf;
    bool explored;
    size_t work_tried;

    /* The events that the operator hides, renames, or synchronises between operands. */
    struct ranges *set;
    /* Of an alphabetised parallel: what each operand may do, and for each event how many must. */
    GPtrArray *alphabets;
    GHashTable *participants;
    /* Supersets of the events that the node can do, and of those that can matter above it. */
    struct ranges *possible, *wanted, *blocked;

    uint32_t first_leaf, end_leaf;
};

static inline struct plan_node *node_child(const struct plan_node *node, size_t index)
{
    return node->children->pdata[index];
}

/* Whether the operator changes shape as it runs. */
bool term_switches(const struct process *term);

/* stages.c: the machine of a term. This and plan_new give NULL once the budget has ended. */
struct origin *compile_origin(struct compiler *compiler, const struct process *term, struct setting setting);

/* plan.c: parallel operators, and what stands above them, become nodes. */
struct plan_node *plan_new(struct compiler *compiler, const struct process *term, struct setting setting);
void plan_free(struct plan_node *node);
/* Turns a leaf into an operator over new leaves, if there is a network within it. */
bool plan_split(struct compiler *compiler, struct plan_node *node);

/* flow.c: sets `possible` and `wanted` everywhere, from what is known of the leaves. Returns whether some
 * explored leaf turned out to do less than was thought. */
bool plan_flow(struct plan_node *root);
/* The events whose steps no operator blocks and no exploration leaves out. */
struct ranges *plan_free_events(void);

/* explore.c: makes explicit the leaves that are small enough. Fails only once the budget has ended. */
bool plan_explore(struct compiler *compiler, struct plan_node *root);

/* rules.c: takes the leaves out of the plan. NULL once the budget has ended. */
struct network *plan_to_network(struct plan_node *root, const struct compile_options *options);
#endif
