/* The bounds of a marker are the location-dependent lower and upper constants of Behrmann, Bouyer, Larsen and
 * Pelanek (STTT 8(3), 2006): the greatest of the reads that a term reaches without setting the marker again.
 * That graph may be infinite where only a partner bounds a counter. Past a limit, a marker that may be read
 * gets the greatest bound in the text, as in cspt/process/marker_caps.c. */
#include "cspt/compile/timed/terms.h"

#include <string.h>

#include "cspt/base/numbering.h"
#include "cspt/evaluate/build.h"
#include "cspt/process/markers.h"

enum { MOST_EXPLORED_TERMS = 4000, TENTATIVE_FUEL = 16 << 20, MOST_CALLS_IN_A_ROW = 100000 };
enum { DEAD = -1 }; /* as the lower bound */

struct marker_entry {
    struct clock_use use;
    bool known;
    bool guessed;   /* in this exploration, it reaches a term that was left unexplored */
    uint32_t stamp; /* of the last exploration that reached it */
};

struct term_notes {
    const struct process **built; /* by the number of a lazy term */
    size_t built_count;
    struct numbering *keys; /* of a marker's id and a term's number */
    struct marker_entry *entries;
    GHashTable *outgrown; /* the markers whose exploration has met the limit */

    /* The present exploration. */
    uint32_t stamp;
    struct visit {
        const struct process *term;
        uint32_t entry;
    } * visits;
    struct link {
        uint32_t visit, heir; /* the heir is an entry */
    } * links;
    size_t visit_count, link_count;
};

struct term_notes *term_notes_new(struct budget *budget)
{
    struct term_notes *notes = g_new0(struct term_notes, 1);
    notes->keys = numbering_new(2 * sizeof(uint32_t), budget);
    notes->outgrown = g_hash_table_new(NULL, NULL);
    return notes;
}

void term_notes_free(struct term_notes *notes)
{
    budget_release(notes->built);
    numbering_free(notes->keys);
    budget_release(notes->entries);
    g_hash_table_unref(notes->outgrown);
    budget_release(notes->visits);
    budget_release(notes->links);
    g_free(notes);
}

static bool is_call(const struct process *term)
{
    return term->kind == PROCESS_LAZY && term_of(term)->form <= LAZY_LOOP;
}

/* A tock decides it, which only a menu can stand for. */
static bool is_untimed_choice(const struct process *term)
{
    return term->kind == PROCESS_CHOICE && !event_set_has(term->details->set, EVENT_TOCK);
}

struct building {
    const struct process *term;
    bool tentative;
    enum failure failure;
};

static void build_once(struct script *script, void *argument)
{
    struct building *building = argument;
    term_inherit_site(script, building->term);
    building->term =
        is_call(building->term) ? build_lazy(script, building->term) : term_shape(script, building->term);
}

static void try_building(struct script *script, void *argument)
{
    struct building *building = argument;
    building->failure =
        attempt(script, building->tentative ? TENTATIVE_FUEL : UINT64_MAX / 2, build_once, building);
}

/* One step of evaluation. NULL, and why, if it fails. */
static const struct process *built_from(struct timed_automaton *automaton, const struct process *call,
                                        bool tentative, enum failure *failure)
{
    struct term_notes *notes = automaton->notes;
    if (call->number >= notes->built_count) {
        size_t count = call->number + call->number / 8 + 1;
        timed_reserve(automaton, &notes->built, count, sizeof *notes->built);
        memset(notes->built + notes->built_count, 0, (count - notes->built_count) * sizeof *notes->built);
        notes->built_count = count;
    }
    if (notes->built[call->number] != NULL)
        return notes->built[call->number];
    struct building building = {call, tentative, FAILURE_NONE};
    if (!runtime_enter(automaton->script, NO_SPAN, NULL, try_building, &building))
        timed_give_up(automaton, NULL);
    *failure = building.failure;
    return notes->built[call->number] = building.failure == FAILURE_NONE ? building.term : NULL;
}

const struct process *timed_evaluate(struct timed_automaton *automaton, const struct process *term,
                                     bool tentative)
{
    const struct process *result = term;
    enum failure failure = FAILURE_NONE;
    for (size_t calls = 0; result != NULL && is_call(result); calls++)
        result = calls < MOST_CALLS_IN_A_ROW ? built_from(automaton, result, tentative, &failure) : NULL;
    if (result != NULL && is_untimed_choice(result))
        result = built_from(automaton, result, tentative, &failure);
    if (result != NULL || tentative)
        return result;
    automaton->faulty = term;
    timed_give_up(automaton, "the process could not be evaluated");
}

bool timed_negates_guards(const struct process *term)
{
    if (term->kind == PROCESS_HIDE) {
        const struct event_set *hidden = term->details->set;
        return hidden->count > 0 && hidden->items[hidden->count - 1] > EVENT_TIMEOUT;
    }
    for (size_t i = 0; term->kind == PROCESS_PRIORITY && i < term->details->rule_count; i++) {
        const struct priority_rule *rule = &term->details->rules[i];
        if (rule->higher->count > 0 || rule->lower->count != 1 || rule->lower->items[0] != EVENT_TOCK)
            return true;
    }
    return term->kind == PROCESS_PROJECT;
}

static uint32_t entry_number(struct timed_automaton *automaton, const struct symbol *marker,
                             const struct process *term)
{
    struct term_notes *notes = automaton->notes;
    uint32_t count = numbering_count(notes->keys), key[] = {marker->id, term->number};
    timed_reserve(automaton, &notes->entries, count + 1, sizeof *notes->entries);
    uint32_t number = numbering_add(notes->keys, key, sizeof key);
    if (number == NUMBERING_NONE)
        timed_give_up(automaton, NULL);
    if (number == count)
        notes->entries[number] = (struct marker_entry){0};
    return number;
}

static struct clock_use own_use(const struct symbol *marker, const struct process *term)
{
    if (!is_lazy(term, LAZY_READ) || term->code != marker)
        return (struct clock_use){DEAD, .upper = -1};
    struct window window = window_of(term);
    int64_t closes = MIN(window.closes, LARGEST_CONSTANT);
    return window.kind == WINDOW_DELAY ? (struct clock_use){closes, .upper = closes - 1}
                                       : (struct clock_use){MIN(window.opens, closes), .upper = closes};
}

/* Returns the number of the term's entry. */
static uint32_t reach(struct timed_automaton *automaton, const struct symbol *marker,
                      const struct process *term)
{
    struct term_notes *notes = automaton->notes;
    uint32_t number = entry_number(automaton, marker, term);
    if (notes->entries[number].known || notes->entries[number].stamp == notes->stamp)
        return number;
    notes->entries[number] = (struct marker_entry){own_use(marker, term), .stamp = notes->stamp};
    timed_reserve(automaton, &notes->visits, notes->visit_count + 1, sizeof *notes->visits);
    notes->visits[notes->visit_count++] = (struct visit){term, number};
    return number;
}

/* Whether the heir is known to read the marker. */
static bool add_heir(struct timed_automaton *automaton, const struct symbol *marker, size_t visit,
                     const struct process *heir)
{
    struct term_notes *notes = automaton->notes;
    uint32_t number = reach(automaton, marker, heir);
    timed_reserve(automaton, &notes->links, notes->link_count + 1, sizeof *notes->links);
    notes->links[notes->link_count++] = (struct link){visit, number};
    return notes->entries[number].use.lower != DEAD;
}

/* Adds the terms that inherit the marker. False if they could not be found. An error has none. */
static bool add_heirs(struct timed_automaton *automaton, const struct symbol *marker, size_t visit,
                      bool *is_read)
{
    const struct process *term = automaton->notes->visits[visit].term;
    if (is_call(term)) {
        enum failure failure = FAILURE_NONE;
        const struct process *built = built_from(automaton, term, true, &failure);
        *is_read |= built != NULL && add_heir(automaton, marker, visit, built);
        return failure == FAILURE_NONE || failure == FAILURE_ERROR;
    }
    if (term->kind == PROCESS_LAZY && !(is_lazy(term, LAZY_MARK) && term->code == marker))
        *is_read |= add_heir(automaton, marker, visit, lazy_body(term));
    for (size_t i = 0; term->kind != PROCESS_LAZY && i < term->count; i++)
        if (i == 0 || term->operands[i] != term->operands[i - 1])
            *is_read |= add_heir(automaton, marker, visit, term->operands[i]);
    return true;
}

static bool inherit(struct marker_entry *entry, const struct marker_entry *heir, bool both_ways)
{
    struct marker_entry before = *entry;
    entry->use.lower = MAX(entry->use.lower, heir->use.lower);
    entry->use.upper = MAX(entry->use.upper, heir->use.upper);
    entry->guessed |= heir->guessed;
    if (both_ways && entry->use.lower != DEAD)
        clock_use_both_ways(&entry->use);
    return entry->use.lower != before.use.lower || entry->use.upper != before.use.upper ||
           entry->guessed != before.guessed;
}

static void spread_uses(struct term_notes *notes)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = notes->link_count; i-- > 0;) {
            const struct visit *visit = &notes->visits[notes->links[i].visit];
            changed |= inherit(&notes->entries[visit->entry], &notes->entries[notes->links[i].heir],
                               timed_negates_guards(visit->term));
        }
    }
}

static void explore(struct timed_automaton *automaton, const struct symbol *marker,
                    const struct process *term)
{
    struct term_notes *notes = automaton->notes;
    notes->stamp++;
    notes->visit_count = notes->link_count = 0;
    uint32_t root = reach(automaton, marker, term);
    /* Once the limit has been met, all that is worth finding out is whether the marker is dead. */
    bool hasty = g_hash_table_contains(notes->outgrown, marker), is_read = false;
    int64_t guess = DEAD;
    for (size_t i = 0; i < notes->visit_count; i++) {
        if (i < MOST_EXPLORED_TERMS && !(hasty && is_read) && add_heirs(automaton, marker, i, &is_read))
            continue;
        if (guess == DEAD && !marker_textual_cap(automaton->script, marker, &guess))
            timed_give_up(automaton, NULL);
        guess = MIN(guess, LARGEST_CONSTANT);
        g_hash_table_add(notes->outgrown, (void *)marker);
        notes->entries[notes->visits[i].entry].use = (struct clock_use){guess, .upper = guess - 1};
        notes->entries[notes->visits[i].entry].guessed = true;
    }
    spread_uses(notes);
    for (size_t i = 0; i < notes->visit_count; i++)
        notes->entries[notes->visits[i].entry].known = !notes->entries[notes->visits[i].entry].guessed;
    notes->entries[root].known = true;
}

bool timed_marker_use(struct timed_automaton *automaton, const struct symbol *marker,
                      const struct process *term, struct clock_use *use)
{
    if (!marker_is_ever_read(automaton->script, marker))
        return false;
    uint32_t number = entry_number(automaton, marker, term);
    if (!automaton->notes->entries[number].known)
        explore(automaton, marker, term);
    const struct clock_use *found = &automaton->notes->entries[number].use;
    use->lower = MAX(use->lower, found->lower);
    use->upper = MAX(use->upper, found->upper);
    return found->lower != DEAD;
}
