/* The operators of cspt/process/process.h over locations. The data of such a location is its operands, and
 * its clocks are theirs in turn. All active operands share tock. */
#include "cspt/compile/leaf/term_steps.h"
#include "cspt/compile/timed/cases.h"
#include "cspt/compile/timed/process.h"
#include "cspt/compile/timed/scope.h"
#include "cspt/compile/timed/terms.h"

enum { MOST_OPERANDS = 4096 };

/* The details of a location. */
struct operation {
    enum process_kind kind;
    const struct process *term; /* any with this operator, or NULL for a system */
    const struct event_set *set;
    bool negates_guards;
    /* With alphabets, the operands that have event e are holders[first[e]] up to holders[first[e + 1]]. */
    size_t event_count;
    uint32_t *first, *holders;
};

/* How an edge is followed. `index` is an operand and `via` its edge, except in FORM_JOINT. */
enum form {
    FORM_IN_PLACE,
    FORM_JOINT, /* `via` is `index` moves, by ascending operand */
    FORM_RESOLVES,
    FORM_HANDS_OVER, /* to the operand that waits */
};

struct operand_move {
    size_t operand;
    struct timed_edge *edge;
};

static const struct location_kind OPERATOR;

static const struct operation *operation_of(const struct location *location)
{
    return location->details;
}

static size_t operand_count(const struct location *location)
{
    return location->size / sizeof *location->data;
}

static size_t active_count(const struct location *location)
{
    return operation_of(location)->kind >= PROCESS_SEQUENCE ? 1 : operand_count(location);
}

static struct location *operand_at(const struct location *location, size_t index)
{
    return location->data[index];
}

static void index_alphabets(struct timed_automaton *automaton, struct operation *operation,
                            const struct event_set *const *alphabets, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += alphabets[i]->count;
        if (alphabets[i]->count > 0)
            operation->event_count =
                MAX(operation->event_count, alphabets[i]->items[alphabets[i]->count - 1] + 1);
    }
    uint32_t *first = operation->first =
        timed_allocate(automaton, (operation->event_count + 1) * sizeof *first);
    operation->holders = timed_allocate(automaton, total * sizeof *operation->holders);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < alphabets[i]->count; k++)
            first[alphabets[i]->items[k]]++;
    for (size_t event = 1; event <= operation->event_count; event++)
        first[event] += first[event - 1];
    for (size_t i = count; i-- > 0;)
        for (size_t k = 0; k < alphabets[i]->count; k++)
            operation->holders[--first[alphabets[i]->items[k]]] = i;
}

static bool keeps_time(const struct process *term)
{
    const struct process_details *details = term->details;
    for (size_t i = 0; i < details->pair_count; i++)
        if ((details->pairs[i].from == EVENT_TOCK) != (details->pairs[i].to == EVENT_TOCK))
            return false;
    for (size_t i = 0; details->alphabets != NULL && i < term->count; i++)
        if (!event_set_has(details->alphabets[i], EVENT_TOCK))
            return false;
    bool lists_tock = details->alphabets != NULL || event_set_has(details->set, EVENT_TOCK);
    return term->kind != PROCESS_CHASE &&
           lists_tock == (term->kind <= PROCESS_INTERRUPT || term->kind == PROCESS_PROJECT);
}

static const struct operation *operation_for(struct timed_automaton *automaton, const struct process *term)
{
    /* Operators of different kinds may share their details, which are far larger than a kind. */
    void *key = (char *)term->details + term->kind;
    G_STATIC_ASSERT(PROCESS_LAZY < sizeof *term->details);
    struct operation *operation = g_hash_table_lookup(automaton->operators, key);
    if (operation != NULL)
        return operation;
    if (!keeps_time(term))
        timed_give_up(automaton, term->kind == PROCESS_CHASE
                                     ? "it uses chase"
                                     : "an operator treats tock as an ordinary event");
    operation = timed_allocate(automaton, sizeof *operation);
    *operation = (struct operation){term->kind, term, term->details->set,
                                    .negates_guards = timed_negates_guards(term)};
    if (term->details->alphabets != NULL)
        index_alphabets(automaton, operation, term->details->alphabets, term->count);
    g_hash_table_insert(automaton->operators, key, operation);
    return operation;
}

static void check_width(struct timed_automaton *automaton, size_t count)
{
    if (count > MOST_OPERANDS)
        timed_give_up(automaton, "an operator has too many operands");
}

static struct location *intern_operator(struct timed_automaton *automaton, const struct operation *operation,
                                        struct location *const *operands, size_t count)
{
    size_t clocks = 0, depth = 0;
    for (size_t i = 0; i < count; i++) {
        clocks += operands[i]->clock_count;
        depth = MAX(depth, operands[i]->depth);
    }
    return timed_location(automaton, &OPERATOR, operation, operands, count * sizeof *operands, clocks,
                          depth + 1);
}

static size_t add_alternative(struct timed_automaton *automaton, const struct operation *choice,
                              struct location **flat, size_t count, struct location *operand)
{
    if (operand->details == choice) {
        for (size_t i = 0; i < operand_count(operand); i++)
            count = add_alternative(automaton, choice, flat, count, operand_at(operand, i));
        return count;
    }
    for (size_t i = 0; operand->clock_count == 0 && i < count; i++)
        if (flat[i] == operand)
            return count;
    check_width(automaton, count + 1);
    flat[count] = operand;
    return count + 1;
}

/* Recursion through an external choice stays finite if it is flat and without repeats. */
G_GNUC_NO_INLINE static struct location *flat_choice(struct timed_automaton *automaton,
                                                     const struct operation *choice,
                                                     struct location *const *operands, size_t count)
{
    struct location *flat[MOST_OPERANDS];
    size_t kept = add_alternative(automaton, choice, flat, 0, operands[0]);
    for (size_t i = 1; i < count; i++)
        kept = add_alternative(automaton, choice, flat, kept, operands[i]);
    return kept == 1 ? flat[0] : intern_operator(automaton, choice, flat, kept);
}

static struct location *operator_over(struct timed_automaton *automaton, const struct operation *operation,
                                      struct location *const *operands, size_t count)
{
    if (operation->kind == PROCESS_CHOICE && operation->set->count == 1)
        return flat_choice(automaton, operation, operands, count);
    bool idempotent = operation->kind >= PROCESS_HIDE && operation->kind != PROCESS_RENAME;
    if (operation->kind == PROCESS_COMPRESS || (idempotent && operands[0]->details == operation))
        return operands[0];
    return intern_operator(automaton, operation, operands, count);
}

struct location *location_like(struct timed_automaton *automaton, const struct process *term,
                               struct location *const *operands, size_t count)
{
    return operator_over(automaton, operation_for(automaton, term), operands, count);
}

struct location *location_of_operator(struct timed_automaton *automaton, const struct scoped_term *scoped,
                                      struct sources *sources)
{
    const struct process *term = scoped->term;
    const struct operation *operation = operation_for(automaton, term);
    check_width(automaton, term->count);
    struct location **operands = timed_allocate(automaton, term->count * sizeof *operands);
    for (size_t i = 0; i < term->count; i++) {
        struct scoped_term inner = *scoped;
        inner.term = term->operands[i];
        inner.timeouts_decide |= term->kind == PROCESS_CHOICE ||
                                 (term->kind == PROCESS_INTERRUPT && i == 1) ||
                                 (term->kind == PROCESS_SLIDING && i == 0);
        operands[i] = term->kind >= PROCESS_SEQUENCE && i > 0 ? location_waiting(automaton, &inner, sources)
                                                              : location_of_term(automaton, inner, sources);
    }
    return operator_over(automaton, operation, operands, term->count);
}

struct location *timed_system(struct timed_automaton *automaton, struct location *const *operands,
                              const struct event_set *const *alphabets, size_t count)
{
    check_width(automaton, count);
    struct operation *operation = timed_allocate(automaton, sizeof *operation);
    operation->kind = PROCESS_PARALLEL;
    index_alphabets(automaton, operation, alphabets, count);
    return intern_operator(automaton, operation, operands, count);
}

/* A choice, a parallel or an interrupt that is being expanded. */
struct expansion {
    struct timed_automaton *automaton;
    struct location *location;
    uint8_t *offsets; /* of each operand's clocks */
    /* The edge in the making needs these operands, or the first `needed` if there is no list. */
    const uint32_t *holders;
    size_t needed;
    struct operand_move *moves;
};

/* Goes on in every way from the first `done` moves of a joint edge. */
static void add_joint_edges(struct expansion *expansion, size_t done)
{
    struct timed_automaton *automaton = expansion->automaton;
    event_id event = expansion->moves[0].edge->event;
    if (done < expansion->needed) {
        size_t operand = expansion->holders == NULL ? done : expansion->holders[done];
        struct timed_edges edges = timed_edges_on(automaton, operand_at(expansion->location, operand), event);
        for (size_t i = 0; i < edges.count; i++) {
            expansion->moves[done] = (struct operand_move){operand, &edges.at[i]};
            add_joint_edges(expansion, done + 1);
        }
        return;
    }
    struct operand_move *moves = timed_allocate(automaton, done * sizeof *moves);
    const struct box *guard = &BOX_EVERYTHING;
    for (size_t i = 0; i < done; i++) {
        moves[i] = expansion->moves[i];
        guard = box_with(automaton, guard, moves[i].edge->guard, expansion->offsets[moves[i].operand]);
    }
    timed_add_edge(automaton,
                   (struct timed_edge){event, event, guard, .via = moves, .index = done, .form = FORM_JOINT});
}

static void add_lone_edge(struct expansion *expansion, size_t operand, struct timed_edge *edge,
                          enum form form)
{
    const struct box *guard =
        box_with(expansion->automaton, &BOX_EVERYTHING, edge->guard, expansion->offsets[operand]);
    timed_add_edge(expansion->automaton, (struct timed_edge){edge->event, edge->cause, guard, .via = edge,
                                                             .index = operand, .form = form});
}

static bool is_holder(const struct expansion *expansion, size_t operand)
{
    for (size_t i = 0; i < expansion->needed; i++)
        if (expansion->holders[i] == operand)
            return true;
    return false;
}

static void add_by_alphabet(struct expansion *expansion, size_t operand, struct timed_edge *edge)
{
    struct timed_automaton *automaton = expansion->automaton;
    const struct operation *operation = operation_of(expansion->location);
    event_id event = edge->event;
    bool listed = event < operation->event_count;
    expansion->holders = operation->holders + (listed ? operation->first[event] : 0);
    expansion->needed = listed ? operation->first[event + 1] - operation->first[event] : 0;
    if (expansion->needed == 1 && expansion->holders[0] == operand) {
        add_lone_edge(expansion, operand, edge, FORM_IN_PLACE);
    } else if (expansion->needed > 0 && expansion->holders[0] == operand) {
        add_joint_edges(expansion, 1);
    } else if (operation->term == NULL && !is_holder(expansion, operand)) {
        const struct box *guard =
            box_with(automaton, &BOX_EVERYTHING, edge->guard, expansion->offsets[operand]);
        timed_add_edge(automaton, (struct timed_edge){EVENT_TIMEOUT, event, guard, automaton->broken,
                                                      automaton->identity, .index = operand});
    }
}

static void add_concurrent_edge(struct expansion *expansion, size_t operand, struct timed_edge *edge)
{
    const struct operation *operation = operation_of(expansion->location);
    bool parallel = operation->kind == PROCESS_PARALLEL, named = edge->event > EVENT_TIMEOUT;
    expansion->moves[0] = (struct operand_move){operand, edge};
    if (named && operation->first != NULL) {
        add_by_alphabet(expansion, operand, edge);
    } else if (named ? event_set_has(operation->set, edge->event) : parallel && edge->event == EVENT_TICK) {
        expansion->holders = NULL;
        expansion->needed = operand_count(expansion->location);
        if (operand == 0)
            add_joint_edges(expansion, 1);
    } else {
        bool stays =
            parallel || edge->event == EVENT_TAU || (operation->kind == PROCESS_INTERRUPT && operand == 0);
        add_lone_edge(expansion, operand, edge, stays ? FORM_IN_PLACE : FORM_RESOLVES);
    }
}

static void expand_concurrent(struct timed_automaton *automaton, struct location *location)
{
    size_t count = operand_count(location);
    uint8_t offsets[count];
    struct operand_move moves[count];
    struct expansion expansion = {automaton, location, offsets, .moves = moves};
    for (size_t i = 0, offset = 0; i < count; offset += operand_at(location, i++)->clock_count)
        offsets[i] = offset;
    for (size_t i = 0; i < count; i++) {
        struct timed_edges edges = timed_edges_of(automaton, operand_at(location, i));
        for (size_t k = 0; k < edges.count; k++)
            add_concurrent_edge(&expansion, i, &edges.at[k]);
    }
}

/* Whether, in the present case, priority holds back `event`. */
static bool is_outranked(struct timed_automaton *automaton, struct location *location, event_id event,
                         struct cases *cases, const clock_source *clocks)
{
    const struct process_details *details = operation_of(location)->term->details;
    struct location *operand = operand_at(location, 0);
    struct timed_edges edges = timed_edges_of(automaton, operand), urgent = {edges.at, 0};
    while (urgent.count < edges.count && edges.at[urgent.count].event <= EVENT_TIMEOUT)
        urgent.count++;
    for (const struct priority_rule *rule = details->rules; rule < details->rules + details->rule_count;
         rule++) {
        if (!event_set_has(rule->lower, event))
            continue;
        if (cases_enable(cases, urgent, clocks))
            return true;
        for (size_t i = 0; rule->higher->count > 0 && i < edges.count; i++)
            if (event_set_has(rule->higher, edges.at[i].event) &&
                cases_hold(cases, edges.at[i].guard, clocks))
                return true;
        if (event_set_has(rule->higher, EVENT_TOCK) &&
            !operand->kind->stops_time(automaton, operand, cases, clocks))
            return true;
    }
    return false;
}

static void add_prioritised(struct timed_automaton *automaton, struct location *location,
                            struct timed_edge edge)
{
    const struct box *guard = edge.guard;
    struct cases cases;
    cases_start(&cases, automaton, location->clock_count);
    do {
        if (cases_hold(&cases, guard, automaton->identity) &&
            !is_outranked(automaton, location, edge.event, &cases, automaton->identity)) {
            edge.guard = cases_box(&cases);
            timed_add_edge(automaton, edge);
        }
    } while (cases_next(&cases));
}

static void add_renamed(struct timed_automaton *automaton, const struct process *term, struct timed_edge edge)
{
    size_t count = 0;
    const struct event_pair *pairs = term_renamings(term, edge.event, &count);
    for (size_t i = 0; i < MAX(count, 1); i++) {
        if (count > 0)
            edge.event = edge.cause = pairs[i].to;
        timed_add_edge(automaton, edge);
    }
}

/* For an operator with one active operand. */
static void add_wrapped_edge(struct timed_automaton *automaton, struct location *location,
                             struct timed_edge *inner)
{
    const struct operation *operation = operation_of(location);
    enum process_kind kind = operation->kind;
    struct timed_edge edge = {inner->event, inner->cause, inner->guard, .via = inner};
    if (kind == PROCESS_SEQUENCE && edge.event == EVENT_TICK)
        edge = (struct timed_edge){EVENT_TAU, EVENT_TAU, inner->guard, .form = FORM_HANDS_OVER};
    else if (kind == PROCESS_EXCEPTION && event_set_has(operation->set, edge.event))
        edge.form = FORM_HANDS_OVER;
    else if (kind == PROCESS_SLIDING && edge.event != EVENT_TAU)
        edge.form = FORM_RESOLVES;
    else if ((kind == PROCESS_HIDE || kind == PROCESS_PROJECT) && term_hides(operation->term, edge.event))
        edge.event = EVENT_TAU;
    if (kind == PROCESS_RENAME)
        add_renamed(automaton, operation->term, edge);
    else if (kind == PROCESS_PRIORITY && operation->negates_guards)
        add_prioritised(automaton, location, edge);
    else
        timed_add_edge(automaton, edge);
}

static void expand_operator(struct timed_automaton *automaton, struct location *location)
{
    if (operation_of(location)->kind < PROCESS_SEQUENCE) {
        expand_concurrent(automaton, location);
        return;
    }
    struct timed_edges edges = timed_edges_of(automaton, operand_at(location, 0));
    for (size_t i = 0; i < edges.count; i++)
        add_wrapped_edge(automaton, location, &edges.at[i]);
    if (operation_of(location)->kind == PROCESS_SLIDING)
        timed_add_edge(automaton,
                       (struct timed_edge){EVENT_TAU, EVENT_TAU, &BOX_EVERYTHING, .form = FORM_HANDS_OVER});
}

static const clock_source *clocks_of(const struct timed_automaton *automaton, const struct location *location,
                                     size_t operand)
{
    const clock_source *clocks = automaton->identity;
    for (size_t i = 0; i < operand; i++)
        clocks += operand_at(location, i)->clock_count;
    return clocks;
}

static struct location *moved_in_place(struct timed_automaton *automaton, struct location *location,
                                       const struct operand_move *moves, size_t move_count,
                                       struct sources *sources)
{
    size_t count = operand_count(location);
    struct location *operands[count];
    const clock_source *clocks = automaton->identity;
    for (size_t i = 0, next = 0; i < count; clocks += operand_at(location, i++)->clock_count) {
        const clock_source *inner = automaton->identity;
        operands[i] = operand_at(location, i);
        if (next < move_count && moves[next].operand == i) {
            operands[i] = timed_follow(automaton, operands[i], moves[next].edge);
            inner = moves[next++].edge->sources;
        }
        if (operands[i]->clock_count > 0)
            sources_add_all(automaton, sources, inner, operands[i]->clock_count, clocks);
    }
    return operator_over(automaton, operation_of(location), operands, count);
}

static void follow_operator(struct timed_automaton *automaton, struct location *location,
                            struct timed_edge *edge)
{
    struct sources sources = {0};
    struct location *target = NULL;
    struct timed_edge *inner = edge->via;
    if (edge->form == FORM_HANDS_OVER) {
        target = location_activated(automaton, operand_at(location, 1), clocks_of(automaton, location, 1),
                                    &sources);
    } else if (edge->form == FORM_RESOLVES) {
        target = timed_follow(automaton, operand_at(location, edge->index), inner);
        sources_add_all(automaton, &sources, inner->sources, target->clock_count,
                        clocks_of(automaton, location, edge->index));
    } else if (edge->form == FORM_JOINT) {
        target = moved_in_place(automaton, location, edge->via, edge->index, &sources);
    } else if (operand_count(location) > 1) {
        target = moved_in_place(automaton, location, &(struct operand_move){edge->index, inner}, 1, &sources);
    } else {
        target = timed_follow(automaton, operand_at(location, 0), inner);
        edge->sources = inner->sources;
        edge->target = operator_over(automaton, operation_of(location), &target, 1);
        return;
    }
    timed_arrive(automaton, edge, target, &sources);
}

static bool operator_stops_time(struct timed_automaton *automaton, struct location *location,
                                struct cases *cases, const clock_source *clocks)
{
    enum process_kind kind = operation_of(location)->kind;
    /* A sliding choice always has a tau, and every process is under maximal progress. */
    if (kind == PROCESS_SLIDING ||
        (kind == PROCESS_PRIORITY && is_outranked(automaton, location, EVENT_TOCK, cases, clocks)))
        return true;
    for (size_t i = 0, count = active_count(location); i < count; i++) {
        struct location *operand = operand_at(location, i);
        if (operand->kind->stops_time(automaton, operand, cases, clocks))
            return true;
        clocks += operand->clock_count;
    }
    return false;
}

static void describe_operator(struct timed_automaton *automaton, struct location *location,
                              struct clock_use *uses)
{
    for (size_t i = 0, offset = 0; offset < location->clock_count; i++) {
        struct location *operand = operand_at(location, i);
        if (operand->clock_count > 0)
            operand->kind->describe(automaton, operand, uses + offset);
        offset += operand->clock_count;
    }
    for (size_t i = 1; operation_of(location)->negates_guards && i <= location->clock_count; i++)
        clock_use_both_ways(&uses[i]);
}

static const struct location_kind OPERATOR = {expand_operator, follow_operator, operator_stops_time,
                                              describe_operator, NULL};
