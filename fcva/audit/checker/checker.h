/* The checker of certificates. A certificate is a list of nodes. Most build an automaton, from the reference
 * interpreter or from earlier automata; the others judge an obligation on such automata. Every choice is made
 * by a witness, which the checker tests edge by edge. doc/reference/certificates.md gives the rules and their
 * proofs.
 *
 * Whoever makes a certificate calls the same two functions as the audit, and supplies the witnesses on
 * request. So nothing is written that has not been checked. */
#ifndef FCVA_AUDIT_CHECKER_CHECKER_H
#define FCVA_AUDIT_CHECKER_CHECKER_H
#include "fcva/audit/task.h"

enum fault {
    FAULT_NONE,
    FAULT_INVALID,    /* the node or its witness is wrong */
    FAULT_NOT_CLOSED, /* a product has more states than its node says */
    FAULT_REFUTED,    /* all is in order, but the automaton does not have the property */
    FAULT_UNFINISHED, /* a limit, or an error in evaluating the model */
};

struct checker {
    const struct basis *basis;
    struct budget *budget;
    struct interpreter *interpreter;
    size_t work, work_limit; /* in units of about one edge; it is counted, so that reports are reproducible */
    enum fault fault;        /* of the last node */
    const char *detail;
};

struct paths;
struct unfolding;
/* The witnesses that cannot be written down before the checker has built what they are about. */
struct witnesses {
    /* Fills in the solution of fcva/audit/checker/paths.h. False if there is none to be had. */
    bool (*solve)(struct witnesses *witnesses, const struct paths *paths, uint32_t *values, uint32_t *ranks);
    /* For the next state of a product: 0 for all its steps, or 1 plus the part that its ample set grows from.
     */
    uint32_t (*seed)(struct witnesses *witnesses, struct unfolding *unfolding);
};

struct automaton;
/* `parts` (of struct automaton) are the nodes that this one refers to. */
struct node {
    const json_t *fields;
    const GPtrArray *parts;
    struct witnesses *witnesses;
};

/* Borrows the basis. */
struct checker *checker_open(const struct basis *basis);
void checker_close(struct checker *checker);
bool node_is_judgement(const json_t *fields);
/* NULL after a fault. The result may borrow the node's parts. */
struct automaton *checker_build(struct checker *checker, const struct node *node);
/* Whether the node shows that the task has the verdict which the report gives it. Notes in the task which
 * side conditions that depends on. */
bool checker_judge(struct checker *checker, const struct node *node, struct task *task);

/* The rest is for the rules. These two return whether there is still no fault; the first fault is kept. */
bool checker_require(struct checker *checker, bool holds, enum fault otherwise, const char *detail);
bool checker_spend(struct checker *checker, size_t work);
static inline bool checker_expect(struct checker *checker, bool holds, const char *detail)
{
    return checker_require(checker, holds, FAULT_INVALID, detail) && holds;
}

/* As budget_allocate and budget_reserve, with a fault in place of room. */
void *checker_allocate(struct checker *checker, size_t count, size_t size);
bool checker_reserve(struct checker *checker, void *address, size_t count, size_t size);
static inline void release_block_at(void *address)
{
    budget_release(*(void **)address);
}
#define AUTO_RELEASE __attribute__((cleanup(release_block_at)))

/* The events that a field lists, and tick. NULL after a fault. Free with g_free. */
struct event_set *node_events(struct checker *checker, const struct node *node, const char *field);
/* The claim that a field names, or NULL after a fault. */
const struct statement *node_statement(struct checker *checker, const struct node *node, const char *field);
#endif
