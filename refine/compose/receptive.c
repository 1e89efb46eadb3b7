/* A state's debt is the cost of the cheapest way to a tock. Each step costs 1, and an event costs in addition
 * the most by which taking it can raise the debts of its other holders. Once those rises are consistent with
 * the debts, any part in debt has a move that lowers the total, so time can pass in the end. */
#include "refine/compose/receptive.h"

#include "cspt/machine/reachability.h"
#include "refine/compose/sharing.h"

#define UNPAYABLE (UINT64_C(1) << 48)
enum { MOST_PASSES = 48 };

struct account {
    const struct lts *lts; /* NULL if the part is not held whole */
    struct lts *reverse;
    const struct event_set *alphabet;
    uint64_t *debts, *scratch; /* by state */
    bool stale;
};

struct ledger {
    struct account *accounts;
    uint32_t count;
    struct sharing sharing;
    uint64_t *rises; /* parallel to sharing.holders; UNPAYABLE where the holder is not receptive */
    struct budget *budget;
};

static uint64_t *rise_of(const struct ledger *ledger, const uint32_t *holder)
{
    return &ledger->rises[holder - ledger->sharing.holders];
}

static uint64_t cost_of(const struct ledger *ledger, uint32_t part, event_id event)
{
    if (event != EVENT_TAU && event < EVENT_FIRST_DECLARED)
        return UNPAYABLE;
    uint64_t cost = 1;
    struct holders holders = sharing_holders(&ledger->sharing, event);
    for (uint32_t i = 0; i < holders.count; i++) {
        if (holders.items[i] != part)
            cost = MIN(UNPAYABLE, cost + *rise_of(ledger, &holders.items[i]));
    }
    return cost;
}

/* Lowers each of `values` to the least that its state can reach: by free taus, or by priced steps. */
static void relax(const struct ledger *ledger, uint32_t part, bool priced, uint64_t *values)
{
    const struct lts *reverse = ledger->accounts[part].reverse;
    g_autofree uint32_t *ring = g_new(uint32_t, reverse->state_count);
    g_autofree bool *queued = g_new(bool, reverse->state_count);
    size_t head = 0, tail = 0;
    for (uint32_t state = 0; state < reverse->state_count; state++) {
        queued[state] = values[state] < UNPAYABLE;
        if (queued[state])
            ring[tail++] = state;
    }
    while (head < tail) {
        uint32_t state = ring[head++ % reverse->state_count];
        queued[state] = false;
        LTS_FOR_EDGES (edge, reverse, state) {
            if (!priced && edge->event != EVENT_TAU)
                break;
            uint64_t value = values[state] + (priced ? cost_of(ledger, part, edge->event) : 0);
            if (value >= values[edge->target])
                continue;
            values[edge->target] = value;
            if (!queued[edge->target])
                ring[tail++ % reverse->state_count] = edge->target;
            queued[edge->target] = true;
        }
    }
}

static uint64_t worst_rise(const struct ledger *ledger, uint32_t part, event_id event)
{
    const struct account *account = &ledger->accounts[part];
    if (account->lts == NULL)
        return UNPAYABLE;
    for (uint32_t state = 0; state < account->lts->state_count; state++) {
        struct edges all = edges_of(account->lts, state), taking = edges_with(all, event);
        if (taking.count == 0 && edges_with(all, EVENT_TAU).count == 0)
            return UNPAYABLE;
        account->scratch[state] = UNPAYABLE;
        for (uint32_t k = 0; k < taking.count; k++)
            account->scratch[state] = MIN(account->scratch[state], account->debts[taking.items[k].target]);
    }
    relax(ledger, part, false, account->scratch);
    uint64_t rise = 0;
    for (uint32_t state = 0; state < account->lts->state_count; state++) {
        if (account->scratch[state] == UNPAYABLE)
            return UNPAYABLE;
        if (account->scratch[state] > account->debts[state])
            rise = MAX(rise, account->scratch[state] - account->debts[state]);
    }
    return rise;
}

/* Brings the part's rises up to its debts; the other holders' debts may then be too low. */
static void update_rises(struct ledger *ledger, uint32_t part)
{
    const struct event_set *alphabet = ledger->accounts[part].alphabet;
    for (size_t i = 0; i < alphabet->count; i++) {
        struct holders holders = sharing_holders(&ledger->sharing, alphabet->items[i]);
        const uint32_t *own = holders.items;
        while (*own != part)
            own++;
        if (holders.count == 1 || *rise_of(ledger, own) == UNPAYABLE)
            continue;
        uint64_t rise = worst_rise(ledger, part, alphabet->items[i]);
        if (rise <= *rise_of(ledger, own))
            continue;
        *rise_of(ledger, own) = rise;
        for (uint32_t k = 0; k < holders.count; k++)
            ledger->accounts[holders.items[k]].stale |= holders.items[k] != part;
    }
}

static void ledger_close(struct ledger *ledger)
{
    for (uint32_t i = 0; i < ledger->count; i++) {
        lts_free(ledger->accounts[i].reverse);
        budget_release(ledger->accounts[i].debts);
    }
    sharing_clear(&ledger->sharing);
    g_free(ledger->accounts);
    g_free(ledger->rises);
}

/* With no debts yet, so that the rises only say who is receptive to what. Close it whatever the result. */
static bool ledger_open(struct ledger *ledger, const GPtrArray *parts, struct budget *budget)
{
    *ledger = (struct ledger){g_new0(struct account, parts->len + 1), parts->len, .budget = budget};
    g_autofree const struct event_set **alphabets = g_new(const struct event_set *, parts->len + 1);
    for (uint32_t i = 0; i < parts->len; i++) {
        const struct part *part = parts->pdata[i];
        struct account *account = &ledger->accounts[i];
        *account =
            (struct account){automaton_lts(part->automaton), .alphabet = part->alphabet, .stale = true};
        alphabets[i] = part->alphabet;
        if (account->lts == NULL)
            continue;
        account->reverse = lts_reverse(account->lts, budget);
        account->debts = budget_allocate(budget, account->lts->state_count, 2 * sizeof(uint64_t));
        if (account->reverse == NULL || account->debts == NULL)
            return false;
        account->scratch = account->debts + account->lts->state_count;
    }
    ledger->sharing = sharing_new(alphabets, parts->len);
    ledger->rises = g_new0(uint64_t, ledger->sharing.first[ledger->sharing.range] + 1);
    for (uint32_t i = 0; i < parts->len; i++)
        update_rises(ledger, i);
    return true;
}

static bool update_debts(struct ledger *ledger, uint32_t part)
{
    struct account *account = &ledger->accounts[part];
    if (account->lts == NULL)
        return false;
    for (uint32_t state = 0; state < account->lts->state_count; state++)
        account->debts[state] =
            edges_with(edges_of(account->lts, state), EVENT_TOCK).count > 0 ? 0 : UNPAYABLE;
    relax(ledger, part, true, account->debts);
    for (uint32_t state = 0; state < account->lts->state_count; state++) {
        if (account->debts[state] == UNPAYABLE)
            return false;
    }
    account->stale = false;
    update_rises(ledger, part);
    return true;
}

bool receptive_timelock_free(const GPtrArray *parts, struct budget *budget)
{
    struct ledger ledger;
    bool payable = ledger_open(&ledger, parts, budget), consistent = false;
    for (unsigned pass = 0; payable && !consistent && pass < MOST_PASSES; pass++) {
        consistent = true;
        /* Passes alternate in direction, so that a chain settles at once whichever way it runs. */
        for (uint32_t i = 0; payable && i < ledger.count; i++) {
            uint32_t part = pass % 2 == 0 ? i : ledger.count - 1 - i;
            if (!ledger.accounts[part].stale)
                continue;
            consistent = false;
            payable = budget_is_open(budget) && update_debts(&ledger, part);
        }
    }
    ledger_close(&ledger);
    return payable && consistent;
}

static bool part_keeps_going(const struct ledger *ledger, uint32_t part)
{
    const struct account *account = &ledger->accounts[part];
    g_autoptr(GArray) usable = g_array_new(FALSE, FALSE, sizeof(event_id));
    g_array_append_val(usable, (event_id){EVENT_OTHER});
    for (size_t i = 0; i < account->alphabet->count; i++) {
        if (cost_of(ledger, part, account->alphabet->items[i]) < UNPAYABLE)
            g_array_append_val(usable, account->alphabet->items[i]);
    }
    g_autofree struct event_set *goals = event_set_new((const event_id *)usable->data, usable->len);
    g_autofree struct event_set *waiting = event_set_new((event_id[]){EVENT_TAU, EVENT_TOCK}, 2);
    return lts_always_reaches(account->lts, waiting, goals, ledger->budget);
}

bool receptive_keeps_going(const GPtrArray *parts, const struct event_set *counted, struct budget *budget)
{
    struct ledger ledger;
    bool open = ledger_open(&ledger, parts, budget), found = false;
    for (uint32_t i = 0; open && !found && i < ledger.count; i++) {
        const struct account *account = &ledger.accounts[i];
        found = account->lts != NULL && event_set_is_subset(account->alphabet, counted) &&
                part_keeps_going(&ledger, i);
    }
    ledger_close(&ledger);
    return found;
}
