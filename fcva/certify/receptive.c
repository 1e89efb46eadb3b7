/* Witnesses for the rules that look at one part at a time: see "Deadlock and timelock" in
 * doc/proofs/composition.md. */
#include "fcva/audit/checker/parallel.h"
#include "fcva/audit/checker/paths.h"
#include "fcva/certify/proofs.h"
#include "fcva/certify/witnesses.h"

enum { MOST_PASSES = 48, MOST_TRIED_PARTS = 16, WHOLE_FACTOR = 16 };

struct accounts {
    struct checker *checker;
    struct parallel parallel;
    struct finder finder;
    GPtrArray *debts; /* by part */
    uint32_t *rises;  /* beside parallel.holders */
    bool *stale;      /* by part: its debts may be too low */
};

static uint32_t cost_of(const struct accounts *accounts, uint32_t part, event_id event)
{
    uint32_t cost = event == EVENT_TAU || event >= EVENT_FIRST_DECLARED ? 1 : ENDLESS;
    if (event >= EVENT_FIRST_DECLARED)
        FOR_HOLDERS (holder, &accounts->parallel, event)
            if (*holder != part)
                cost = lengthened(cost, accounts->rises[holder - accounts->parallel.holders]);
    return cost;
}

static void update_rises(struct accounts *accounts, uint32_t part)
{
    const struct parallel *parallel = &accounts->parallel;
    const struct event_set *alphabet = parallel->parts[part]->provenance.alphabet;
    for (size_t i = 0; i < alphabet->count; i++) {
        bool risen = false;
        FOR_HOLDERS (holder, parallel, alphabet->items[i]) {
            uint32_t *rise = &accounts->rises[holder - parallel->holders], before = *rise;
            if (*holder != part || before == ENDLESS)
                continue;
            uint32_t now =
                rise_of_debt(accounts->checker, parallel->parts[part], accounts->debts->pdata[part],
                             alphabet->items[i], &accounts->finder.witnesses);
            risen = (*rise = MAX(before, now)) > before;
        }
        FOR_HOLDERS (holder, parallel, alphabet->items[i])
            accounts->stale[*holder] |= risen && *holder != part;
    }
}

/* False if the part has a debt that it cannot pay. */
static bool update_debts(struct accounts *accounts, uint32_t part)
{
    const struct automaton *automaton = accounts->parallel.parts[part];
    struct paths paths = paths_open(accounts->checker, automaton->count, false);
    for (uint32_t state = 0; paths.base != NULL && state < automaton->count; state++) {
        FOR_ROW (edge, whole_row(automaton, state)) {
            if (edge->event == EVENT_TOCK)
                paths.base[state] = 0;
            else if (cost_of(accounts, part, edge->event) != ENDLESS)
                paths_add(&paths, state, edge->target, cost_of(accounts, part, edge->event));
        }
    }
    budget_release(accounts->debts->pdata[part]);
    const uint32_t *debts = accounts->debts->pdata[part] = paths_measure(&paths, &accounts->finder.witnesses);
    for (uint32_t state = 0; state < automaton->count; state++)
        if (debts == NULL || debts[state] == ENDLESS)
            return false;
    accounts->stale[part] = false;
    update_rises(accounts, part);
    return true;
}

/* Passes alternate in direction, so that a chain settles at once whichever way it runs. */
static bool settle(struct accounts *accounts)
{
    uint32_t count = accounts->parallel.count;
    for (uint32_t part = 0; part < count; part++) {
        update_rises(accounts, part);
        accounts->stale[part] = true;
    }
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        bool settled = true;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t part = pass % 2 == 0 ? i : count - 1 - i;
            settled &= !accounts->stale[part];
            if (accounts->stale[part] && !update_debts(accounts, part))
                return false;
        }
        if (settled)
            return true;
    }
    return false;
}

static struct draft *judge_by_debts(struct drafts *drafts, struct task *task, const GPtrArray *parts)
{
    g_autoptr(GPtrArray) automata = g_ptr_array_new(), debts = g_ptr_array_new_with_free_func(budget_release);
    size_t held = 0;
    for (guint i = 0; i < parts->len; i++) {
        struct automaton *automaton = ((struct draft *)parts->pdata[i])->automaton;
        g_ptr_array_add(automata, automaton);
        g_ptr_array_add(debts, NULL);
        held += automaton->provenance.events->count;
    }
    drafts->checker->fault = FAULT_NONE;
    struct provenance provenance = provenance_new();
    g_autofree uint32_t *rises = g_new0(uint32_t, held + 1);
    g_autofree bool *stale = g_new0(bool, parts->len + 1);
    struct accounts accounts = {drafts->checker,
                                parallel_open(drafts->checker, automata, parts->len, &provenance),
                                finder_open(NULL),
                                debts,
                                rises,
                                stale};
    struct draft *proof = NULL;
    if (settle(&accounts)) {
        json_t *fields =
            json_pack("{s:s, s:o}", "rule", "debts", "disposal", drafts_names(drafts, provenance.alphabet));
        for (guint i = 0; i < parts->len; i++)
            field_append(fields, "debts", numbers_text(debts->pdata[i], accounts.parallel.parts[i]->count));
        proof = draft_judgement(drafts, fields, (struct draft **)parts->pdata, parts->len, task);
    }
    finder_close(&accounts.finder);
    parallel_close(&accounts.parallel);
    provenance_clear(&provenance);
    return proof;
}

/* Replaces each of the `wholes` by what the others see of it. */
static struct draft *minimise_and_judge(struct drafts *drafts, struct task *task, GPtrArray *wholes)
{
    g_autoptr(GPtrArray) seen = events_seen(wholes, &(struct event_set){0});
    for (guint i = 0; i < wholes->len; i++)
        wholes->pdata[i] = draft_minimal(drafts, wholes->pdata[i], seen->pdata[i]);
    return judge_by_debts(drafts, task, wholes);
}

struct draft *prove_by_debts(struct prover *prover, struct task *task, const GPtrArray *leaves, size_t limit)
{
    for (guint i = 0; i < leaves->len; i++)
        if (is_buffer(prover, leaves->pdata[i]))
            return NULL;
    g_autoptr(GPtrArray) wholes = g_ptr_array_new();
    for (guint i = 0; i < leaves->len; i++) {
        g_ptr_array_add(wholes, whole_if_small(prover, leaves->pdata[i], WHOLE_FACTOR * limit));
        if (wholes->pdata[i] == NULL)
            return NULL;
    }
    return minimise_and_judge(prover->drafts, task, wholes);
}

/* The capsule that reads from a queue, or else the leaf itself. */
static struct draft *reader_of(const struct prover *prover, const GPtrArray *leaves, struct draft *leaf)
{
    const struct component *queue =
        is_buffer(prover, leaf) ? leaf->automaton->provenance.scope.components->pdata[0] : NULL;
    for (guint i = 0; queue != NULL && queue->outputs->count > 0 && i < leaves->len; i++) {
        struct draft *other = leaves->pdata[i];
        if (other->automaton->provenance.scope.components->len == 1 && !is_buffer(prover, other) &&
            event_set_has(other->automaton->provenance.alphabet, queue->outputs->items[0]))
            return other;
    }
    return leaf;
}

/* Takes `members`: a capsule and its queues. They go only as far as the proved claims and bounds allow. */
static struct draft *confined_product(struct prover *prover, const struct task *task, GPtrArray *members,
                                      size_t limit)
{
    g_autoptr(GPtrArray) parts = members;
    g_autofree struct event_set *events = event_set_new(NULL, 0);
    guint moving = parts->len;
    for (guint i = 0; i < moving; i++)
        events_update(&events, ((struct draft *)parts->pdata[i])->automaton->provenance.alphabet,
                      event_set_union);
    for (guint i = 0; i < task->scope.assumed->len; i++) {
        const struct statement *statement = task->scope.assumed->pdata[i];
        const struct event_set *read = statement_read_events(statement);
        if (!statement_is_of_environment(statement) && read->count > 0 && event_set_is_subset(read, events))
            g_ptr_array_add(parts, draft_monitor(prover->drafts, statement, "monitor"));
    }
    bool bounded =
        field_has(field_find(prover->report, "side_conditions", "name", "bounds-respected"), "holds");
    return draft_product(prover->drafts,
                         json_pack("{s:i, s:b}", "known", parts->len - moving, "within_bounds", bounded),
                         parts, limit);
}

struct draft *prove_by_confined_debts(struct prover *prover, struct task *task, const GPtrArray *leaves,
                                      size_t limit)
{
    g_autoptr(GPtrArray) readers = g_ptr_array_new(), wholes = g_ptr_array_new();
    for (guint i = 0; i < leaves->len; i++)
        g_ptr_array_add(readers, reader_of(prover, leaves, leaves->pdata[i]));
    for (guint i = 0; i < leaves->len; i++) {
        if (readers->pdata[i] != leaves->pdata[i])
            continue;
        GPtrArray *members = g_ptr_array_new();
        for (guint k = 0; k < leaves->len; k++)
            if (readers->pdata[k] == leaves->pdata[i])
                g_ptr_array_add(members, leaves->pdata[k]);
        g_ptr_array_add(wholes, confined_product(prover, task, members, limit));
        if (wholes->pdata[wholes->len - 1] == NULL)
            return NULL;
    }
    return minimise_and_judge(prover->drafts, task, wholes);
}

struct draft *prove_by_going(struct prover *prover, struct task *task, const GPtrArray *leaves, size_t limit)
{
    if (!field_has(field_find(prover->report, "side_conditions", "name", "timelock-free"), "holds"))
        return NULL;
    struct draft *proof = NULL;
    for (guint i = 0, tried = 0; proof == NULL && i < leaves->len && tried < MOST_TRIED_PARTS; i++) {
        const struct event_set *events = ((struct draft *)leaves->pdata[i])->automaton->provenance.events;
        struct draft *going = event_set_is_subset(events, task->events)
                                  ? whole_if_small(prover, leaves->pdata[i], WHOLE_FACTOR * limit)
                                  : NULL;
        if (going == NULL)
            continue;
        tried++;
        g_autoptr(GPtrArray) parts = g_ptr_array_new();
        g_ptr_array_add(parts, going);
        for (guint k = 0; k < leaves->len; k++) {
            struct draft *leaf = leaves->pdata[k];
            struct draft *whole = events_overlap(events, leaf->automaton->provenance.events)
                                      ? whole_if_small(prover, leaf, WHOLE_FACTOR * limit)
                                      : NULL;
            if (k != i)
                g_ptr_array_add(parts, whole != NULL ? whole : leaf);
        }
        proof = draft_judgement(
            prover->drafts,
            json_pack("{s:s, s:o}", "rule", "going", "disposal", drafts_names(prover->drafts, events)),
            (struct draft **)parts->pdata, parts->len, task);
    }
    return proof;
}
