/* With a fault planted in each rule and reduction of the search in turn, `verify --report` publishes no wrong
 * pass and no wrong value. make/planted.mk has the linker send the program's calls to the functions here. */
#include "cctl2cspt/decide.h"
#include "cspt/compile/network/ample.h"
#include "refine/compose/receptive.h"
#include "refine/crowd/crowd.h"
#include "refine/reduce/reduce.h"
#include "refine/zones/zone.h"
#include "tests/fcva/certified_run.h"
#include "tests/support/suite.h"
#include "verify/fingerprint.h"
#include "verify/infer/chain.h"
#include "verify/local.h"
#include "verify/progress.h"

enum { MOST_SYSTEMS = 300, WRONG_ANSWERS_WANTED = 1 };

static enum planted {
    NOTHING,
    IN_QUOTIENTS,
    IN_AMPLE_SETS,
    IN_DEBTS,
    IN_KEEPING_GOING,
    IN_SCOPES,
    IN_CYCLES_OF_CONTRACTS,
    IN_TIMELOCK_CONDITION,
    IN_MONITORS,
    IN_BRANCHING_FORMULAS,
    IN_QUERIES,
    IN_REPLICAS,
    IN_ZONES,
    IN_SYMMETRY,
    IN_CHAINS, /* which no random system has */
} planted;

#define WRAPPED(name)                                                                                        \
    __typeof__(name) real_##name __asm__("__real_" #name), planted_##name __asm__("__wrap_" #name)
WRAPPED(reduce_quotient);
WRAPPED(ample_restrict);
WRAPPED(receptive_timelock_free);
WRAPPED(receptive_keeps_going);
WRAPPED(topology_around);
WRAPPED(local_check_all);
WRAPPED(progress_decide_timelock);
WRAPPED(monitor_step);
WRAPPED(decide_formula);
WRAPPED(decide_delay);
WRAPPED(fingerprint_formula);
WRAPPED(zone_needs);
WRAPPED(crowd_goes_on);
WRAPPED(chain_find);

/* It overlooks each state's last edge, if there are several. The certificates' classes come from here too. */
struct lts *planted_reduce_quotient(const struct lts *lts, enum compression equivalence,
                                    struct budget *budget, uint32_t **classes)
{
    if (planted != IN_QUOTIENTS)
        return real_reduce_quotient(lts, equivalence, budget, classes);
    struct lts_builder builder = {.budget = budget};
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            if (edge + 1 != edge_end || edge == lts->edges + lts->first[state])
                lts_builder_add(&builder, state, edge->event, edge->target);
    struct lts *thinner = lts_builder_finish(&builder, lts->state_count),
               *quotient = real_reduce_quotient(thinner, equivalence, budget, classes);
    lts_free(thinner);
    return quotient;
}

/* It keeps the first step, whatever that depends on. */
void planted_ample_restrict(struct ample *ample, const uint64_t *const *rows, uint64_t *enabled)
{
    real_ample_restrict(ample, rows, enabled);
    if (planted == IN_AMPLE_SETS)
        enabled[0] &= -enabled[0];
}

bool planted_receptive_timelock_free(const GPtrArray *parts, struct budget *budget)
{
    return planted == IN_DEBTS || real_receptive_timelock_free(parts, budget);
}

bool planted_receptive_keeps_going(const GPtrArray *parts, const struct event_set *counted,
                                   struct budget *budget)
{
    return planted == IN_KEEPING_GOING || real_receptive_keeps_going(parts, counted, budget);
}

/* It takes the holders of the events for their whole groups. */
GPtrArray *planted_topology_around(const struct topology *topology, const struct event_set *events,
                                   unsigned distance)
{
    return real_topology_around(topology, events, planted == IN_SCOPES ? 0 : distance);
}

void planted_local_check_all(struct verifier *verifier)
{
    real_local_check_all(verifier);
    for (size_t i = 0; planted == IN_CYCLES_OF_CONTRACTS && i < verifier->entry_count; i++) {
        struct local *local = &verifier->entries[i].local;
        if (local->by_traces && local->strict_obligation == NULL)
            local->strict_obligation = local->obligation;
    }
}

void planted_progress_decide_timelock(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (planted == IN_TIMELOCK_CONDITION)
        inquiry->verdict = VERDICT_PASS;
    else
        real_progress_decide_timelock(verifier, inquiry, limit);
}

/* It misses deadlines. */
uint32_t planted_monitor_step(struct monitor *monitor, uint32_t state, event_id event)
{
    uint32_t next = real_monitor_step(monitor, state, event);
    return planted == IN_MONITORS && next == MONITOR_BROKEN && event == EVENT_TOCK ? state : next;
}

struct decision planted_decide_formula(struct machine *machine, const struct formula *formula,
                                       const struct decide_options *options)
{
    struct decision decision = real_decide_formula(machine, formula, options);
    if (planted == IN_BRANCHING_FORMULAS && decision.result.verdict == VERDICT_FAIL)
        decision.result.verdict = VERDICT_PASS;
    return decision;
}

struct decision planted_decide_delay(struct machine *machine, const struct formula *from,
                                     const struct formula *to, bool greatest,
                                     const struct decide_options *options)
{
    struct decision decision = real_decide_delay(machine, from, to, greatest, options);
    decision.delay += planted == IN_QUERIES;
    return decision;
}

/* Checks that differ only in their formulas count as the same. */
void planted_fingerprint_formula(GChecksum *sum, const struct formula *formula,
                                 const struct event_set *alphabet)
{
    real_fingerprint_formula(sum, planted == IN_REPLICAS ? NULL : formula, alphabet);
}

/* Any zone covers any other. */
void planted_zone_needs(int64_t *needs, const int64_t *zone, size_t size, const struct clock_use *uses)
{
    real_zone_needs(needs, zone, size, uses);
    for (size_t i = 0; planted == IN_ZONES && i < size * size; i++)
        needs[i] = INT64_MIN;
}

bool planted_crowd_goes_on(const struct crowd_graph *graph, bool events)
{
    return planted == IN_SYMMETRY || real_crowd_goes_on(graph, events);
}

/* A chain takes no time. */
GPtrArray *planted_chain_find(struct verifier *verifier, const struct pacing *pacing,
                              const struct formula *formula, uint64_t *time)
{
    GPtrArray *chain = real_chain_find(verifier, pacing, formula, time);
    *time = planted == IN_CHAINS ? 0 : *time;
    return chain;
}

static bool is_wrong(const json_t *result, const json_t *truth)
{
    return field_is(result, "verdict", "pass") &&
           (!field_is(truth, "verdict", "pass") ||
            (field_has(truth, "value") &&
             !json_equal(json_object_get(result, "value"), json_object_get(truth, "value"))));
}

static const json_t *true_answer(GPtrArray *truths, guint32 seed)
{
    if (seed == truths->len) {
        planted = NOTHING;
        struct certified_run run = certified_run_open(seed, WAY_USUAL);
        g_ptr_array_add(truths, json_incref(run.answer));
        certified_run_close(&run);
    }
    return truths->pdata[seed];
}

/* Returns whether the fault has led the search to a wrong answer. */
static bool try_fault(enum planted fault, guint32 seed, const json_t *truth)
{
    planted = fault;
    struct certified_run run = certified_run_open(seed, fault == IN_ZONES      ? WAY_ZONES
                                                        : fault == IN_SYMMETRY ? WAY_SYMMETRY
                                                                               : WAY_USUAL);
    bool wrong = false;
    FOR_ITEMS (result, run.answer, "results")
        wrong |= is_wrong(result, field_find(truth, "results", "name", field_text(result, "name")));
    g_autofree char *objection = NULL;
    struct certificates *certificates = wrong ? certified_run_certify(&run, run.answer, &objection) : NULL;
    EXPECT(certificates == NULL, "fault %d, seed %u: a wrong pass would be published", fault, seed);
    EXPECT(!wrong || strstr(objection, "internal error") != NULL, "fault %d, seed %u: no error", fault, seed);
    certificates_free(certificates);
    certified_run_close(&run);
    return wrong;
}

static void release(void *answer)
{
    json_decref(answer);
}

static void test_no_planted_fault_gets_a_wrong_pass_published(void)
{
    g_autoptr(GPtrArray) truths = g_ptr_array_new_with_free_func(release);
    for (enum planted fault = NOTHING + 1; fault < IN_CHAINS; fault++) {
        size_t wrong = 0;
        for (guint32 seed = 0;
             seed < suite_rounds(MOST_SYSTEMS) && wrong < suite_rounds(WRONG_ANSWERS_WANTED); seed++)
            wrong += try_fault(fault, seed, true_answer(truths, seed));
        EXPECT(wrong > 0, "fault %d never gave a wrong pass, so it shows nothing", fault);
    }
}

static void test_a_chain_that_is_too_short(void)
{
    planted = IN_CHAINS;
    struct certified_run run =
        certified_run_of("channel c : {0..2}\n"
                         "Source = I(3) -> D(0).c.0 -> Source\n"
                         "Stage(i) = c.i -> I(1) -> D(0).c.(i + 1) -> Stage(i)\n"
                         "component source = Source outputs {c.0}\n"
                         "component stage(i : {0..1}) = Stage(i) inputs {c.i} outputs {c.(i + 1)}\n",
                         "system { require Soon: AG (c.0 -> AF[0,1] c.2) }", WAY_INFERENCE, 0);
    EXPECT(field_is(field_item(run.answer, "results", 0), "verdict", "pass"), "the fault gave no wrong pass");
    g_autofree char *objection = NULL;
    struct certificates *certificates = certified_run_certify(&run, run.answer, &objection);
    EXPECT(certificates == NULL, "a wrong pass would be published");
    certificates_free(certificates);
    certified_run_close(&run);
}

SUITE(TEST(test_no_planted_fault_gets_a_wrong_pass_published), TEST(test_a_chain_that_is_too_short))
