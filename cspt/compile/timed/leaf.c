/* Sequential processes. A leaf is an external choice of branches, each a menu under a window, which share
 * their clocks: one for each marker that is still to be read, and one for the time since the leaf was
 * entered. */
#include <string.h>

#include "cspt/compile/timed/cases.h"
#include "cspt/compile/timed/process.h"
#include "cspt/compile/timed/scope.h"
#include "cspt/compile/timed/terms.h"
#include "cspt/process/markers.h"

enum { DEEPEST_EVALUATION = 1000 };

/* Its bounds are on `clock`, which is 0 if they need none. It has no padding. */
struct branch {
    const struct process *menu; /* or NULL */
    int64_t opens, closes;      /* while it offers the menu's events */
    int64_t stops;              /* from this value on, time cannot pass */
    const struct process *next; /* what it becomes then, silently; or NULL */
    int64_t folded_timeout;
    size_t clock, marker_count;
    /* That many struct marker_clock follow, with the leaf's own clocks. */
};

static const struct location_kind LEAF;
/* As the details of a leaf. */
static const char TIMEOUTS_DECIDE;

static const struct marker_clock *markers_of(const struct branch *branch)
{
    return (const struct marker_clock *)(branch + 1);
}

static const struct branch *branch_after(const struct branch *branch)
{
    return (const struct branch *)(markers_of(branch) + branch->marker_count);
}

static const struct branch *first_branch(const struct location *leaf)
{
    return (const struct branch *)leaf->data;
}

static bool is_within(const struct location *leaf, const struct branch *branch)
{
    return (const char *)branch < (const char *)leaf->data + leaf->size;
}

static void set_marker(struct timed_automaton *automaton, struct scoped_term *scoped,
                       const struct symbol *marker)
{
    size_t place = 0;
    while (place < scoped->marker_count && scoped->markers[place].marker->id < marker->id)
        place++;
    if (place == scoped->marker_count || scoped->markers[place].marker != marker) {
        if (scoped->marker_count == MOST_MARKERS)
            timed_give_up(automaton, "one process has too many markers");
        memmove(scoped->markers + place + 1, scoped->markers + place,
                (scoped->marker_count++ - place) * sizeof *scoped->markers);
    }
    scoped->markers[place] = (struct marker_clock){marker, 0};
}

static void deepen(struct timed_automaton *automaton, struct scoped_term *scoped)
{
    if (++scoped->depth <= DEEPEST_EVALUATION)
        return;
    automaton->faulty = scoped->term;
    timed_give_up(automaton, "a process is nested too deeply");
}

/* Evaluates the term, and takes in the markers that it sets at once. */
static void settle(struct timed_automaton *automaton, struct scoped_term *scoped)
{
    for (;; scoped->term = lazy_body(scoped->term)) {
        deepen(automaton, scoped);
        const struct process *term = scoped->term = timed_evaluate(automaton, scoped->term, false);
        if (is_lazy(term, LAZY_MARK)) {
            set_marker(automaton, scoped, term->code);
            continue;
        }
        if (!is_lazy(term, LAZY_AGED))
            return;
        const struct value *ages = lazy_items(term)[1];
        scoped->marker_count = 0;
        for (size_t i = 0; i < ages->count; i += 2) {
            if (integer_of(ages->items[i + 1]) != 0)
                timed_give_up(automaton, "a process starts with markers that are already old");
            set_marker(automaton, scoped, ages->items[i]->symbol);
        }
    }
}

/* What the menu becomes by a tock, or NULL. */
static const struct process *after_tock(struct timed_automaton *automaton, const struct process *menu)
{
    size_t place = menu_place(menu, EVENT_TOCK), count = menu_place(menu, EVENT_TOCK + 1) - place;
    if (count > 1)
        timed_give_up(automaton, "a tock can lead to more than one state");
    if (count == 0)
        return NULL;
    return timed_evaluate(automaton, menu->operands[place], true) == menu ? menu : menu->operands[place];
}

static bool has_urgent_step(const struct process *menu)
{
    return menu->count > 0 && menu->events[0] <= EVENT_TIMEOUT;
}

static struct branch branch_of_menu(struct timed_automaton *automaton, const struct process *menu)
{
    const struct process *later = after_tock(automaton, menu);
    if (later == NULL || later == menu)
        return (struct branch){menu, .closes = NO_BOUND, .stops = later == NULL ? 0 : NO_BOUND};
    return (struct branch){menu, .closes = 0, .stops = 1, .next = later};
}

/* A timeout that decides nothing, and leads to a menu that just waits, is confluent. So its guard can go on
 * that menu's events instead, which spares telling apart the orders in which such timeouts fall. */
static const struct process *folded_menu(struct timed_automaton *automaton, const struct process *timeout)
{
    if (timeout->count != 1 || timeout->events[0] != EVENT_TIMEOUT)
        return NULL;
    const struct process *menu = timed_evaluate(automaton, timeout->operands[0], true);
    return menu != NULL && menu->kind == PROCESS_MENU && !has_urgent_step(menu) &&
                   after_tock(automaton, menu) == menu
               ? menu
               : NULL;
}

static struct branch branch_of_delay(struct timed_automaton *automaton, struct window window, bool may_fold)
{
    const struct process *body = window.body, *folded = NULL;
    if (body->kind == PROCESS_MENU && may_fold && window.closes > 0 &&
        (folded = folded_menu(automaton, body)) != NULL)
        return (struct branch){folded, window.closes, NO_BOUND, NO_BOUND, .folded_timeout = window.closes};
    const struct process *later = body->kind == PROCESS_MENU ? after_tock(automaton, body) : NULL;
    if (body->kind != PROCESS_MENU || (later != NULL && later != body))
        return (struct branch){.closes = NO_BOUND, .stops = window.closes, .next = body};
    return (struct branch){body, window.closes, NO_BOUND, .stops = later == NULL ? window.closes : NO_BOUND};
}

/* Of a settled menu or window, without its clocks. */
static struct branch branch_of(struct timed_automaton *automaton, const struct process *term, bool may_fold)
{
    if (term->kind == PROCESS_MENU)
        return branch_of_menu(automaton, term);
    struct window window = window_of(term);
    timed_note_constant(automaton, window.closes);
    if (window.kind == WINDOW_DELAY)
        return branch_of_delay(automaton, window, may_fold);
    if (after_tock(automaton, window.body) != NULL)
        timed_give_up(automaton, "a window offers tock");
    if (window.kind == WINDOW_OFFER)
        return (struct branch){window.body, window.opens, window.closes, .stops = NO_BOUND};
    bool at_once = window.closes == 0 && is_lazy(term, LAZY_WINDOW);
    return (struct branch){window.body, window.opens, at_once ? NO_BOUND : window.closes,
                           .stops = window.closes};
}

static bool needs_clock(const struct branch *branch)
{
    return branch->opens > 0 || branch->closes != NO_BOUND ||
           (branch->stops > 0 && branch->stops != NO_BOUND);
}

static bool add_future_use(struct timed_automaton *automaton, const struct branch *branch,
                           const struct symbol *marker, struct clock_use *use)
{
    bool by_menu = branch->menu != NULL && timed_marker_use(automaton, marker, branch->menu, use);
    return (branch->next != NULL && timed_marker_use(automaton, marker, branch->next, use)) || by_menu;
}

/* A leaf in the making. Its data is in the automaton's arena, where it is left behind if it outgrows `few`.
 */
struct draft {
    struct timed_automaton *automaton;
    char *data;
    size_t size, room, clock_count;
    struct marker_clock clocks[MOST_CLOCKS + 1]; /* the marker is NULL for the time since the entry */
    uint64_t few[64];
};

static void draft_start(struct draft *draft, struct timed_automaton *automaton)
{
    draft->automaton = automaton;
    draft->data = (char *)draft->few;
    draft->room = sizeof draft->few;
    draft->size = draft->clock_count = 0;
}

static void draft_append(struct draft *draft, const void *bytes, size_t size)
{
    if (draft->size + size > draft->room) {
        draft->room = 2 * (draft->size + size);
        draft->data = memcpy(timed_allocate(draft->automaton, draft->room), draft->data, draft->size);
    }
    memcpy(draft->data + draft->size, bytes, size);
    draft->size += size;
}

static size_t draft_clock(struct draft *draft, struct marker_clock wanted)
{
    for (size_t i = 1; i <= draft->clock_count; i++)
        if (draft->clocks[i].marker == wanted.marker && draft->clocks[i].clock == wanted.clock)
            return i;
    if (draft->clock_count == MOST_CLOCKS)
        timed_give_up(draft->automaton, "too many clocks run at once");
    draft->clocks[++draft->clock_count] = wanted;
    return draft->clock_count;
}

/* What the window of a settled term is measured from. */
static struct marker_clock window_clock(struct timed_automaton *automaton, const struct scoped_term *scoped)
{
    if (!is_lazy(scoped->term, LAZY_READ))
        return (struct marker_clock){NULL, 0};
    for (size_t i = 0; i < scoped->marker_count; i++)
        if (scoped->markers[i].marker == scoped->term->code)
            return scoped->markers[i];
    automaton->faulty = scoped->term;
    timed_give_up(automaton, "a marker is read before it is set");
}

static void draft_add(struct draft *draft, struct branch branch, const struct scoped_term *scoped,
                      struct marker_clock measured)
{
    struct marker_clock live[MOST_MARKERS];
    branch.clock = needs_clock(&branch) ? draft_clock(draft, measured) : 0;
    for (size_t i = 0; i < scoped->marker_count; i++)
        if (add_future_use(draft->automaton, &branch, scoped->markers[i].marker, &(struct clock_use){0}))
            live[branch.marker_count++] =
                (struct marker_clock){scoped->markers[i].marker, draft_clock(draft, scoped->markers[i])};
    draft_append(draft, &branch, sizeof branch);
    draft_append(draft, live, branch.marker_count * sizeof *live);
}

static struct location *draft_finish(const struct draft *draft, bool timeouts_decide, struct sources *sources)
{
    for (size_t i = 1; i <= draft->clock_count; i++)
        sources_add(draft->automaton, sources, draft->clocks[i].clock | SOURCE_MOVED);
    return timed_location(draft->automaton, &LEAF, timeouts_decide ? &TIMEOUTS_DECIDE : NULL, draft->data,
                          draft->size, draft->clock_count, 0);
}

static bool is_branch(const struct process *term)
{
    return term->kind == PROCESS_MENU || term->kind == PROCESS_LAZY;
}

/* The operands of a timed external choice: one leaf for those whose every step decides it, and the others. */
struct choice {
    struct draft draft;
    struct location **others;
    size_t other_count;
    struct sources *sources;
};

static void add_other(struct choice *choice, struct location *location)
{
    size_t count = choice->other_count++;
    if ((count & (count - 1)) == 0) {
        struct location **room = timed_allocate(choice->draft.automaton, (2 * count + 1) * sizeof *room);
        choice->others = count == 0 ? room : memcpy(room, choice->others, count * sizeof *room);
    }
    choice->others[count] = location;
}

static bool is_timed_choice(const struct timed_automaton *automaton, const struct process *term)
{
    return term->kind == PROCESS_CHOICE && term->details->set == automaton->script->only_tock;
}

static void add_alternatives(struct choice *choice, const struct scoped_term *whole)
{
    struct timed_automaton *automaton = choice->draft.automaton;
    for (size_t i = 0; i < whole->term->count; i++) {
        struct scoped_term scoped = *whole;
        scoped.term = whole->term->operands[i];
        scoped.timeouts_decide = true;
        settle(automaton, &scoped);
        if (is_timed_choice(automaton, scoped.term)) {
            add_alternatives(choice, &scoped);
            continue;
        }
        struct branch branch =
            is_branch(scoped.term) ? branch_of(automaton, scoped.term, false) : (struct branch){0};
        if (branch.menu == NULL || branch.next != NULL || menu_place(branch.menu, EVENT_TAU + 1) > 0)
            add_other(choice, location_of_term(automaton, scoped, choice->sources));
        else if (scoped.term != automaton->script->timed_stop)
            draft_add(&choice->draft, branch, &scoped, window_clock(automaton, &scoped));
    }
}

static struct location *location_of_choice(struct timed_automaton *automaton,
                                           const struct scoped_term *scoped, struct sources *sources)
{
    struct choice choice;
    draft_start(&choice.draft, automaton);
    choice.others = NULL;
    choice.other_count = 0;
    choice.sources = sources;
    add_alternatives(&choice, scoped);
    if (choice.other_count == 0)
        return draft_finish(&choice.draft, scoped->timeouts_decide, sources);
    if (choice.draft.size > 0)
        add_other(&choice, draft_finish(&choice.draft, true, sources));
    return location_like(automaton, scoped->term, choice.others, choice.other_count);
}

struct location *location_of_term(struct timed_automaton *automaton, struct scoped_term scoped,
                                  struct sources *sources)
{
    settle(automaton, &scoped);
    if (scoped.term->kind == PROCESS_TERMINATED)
        return automaton->terminated;
    if (is_timed_choice(automaton, scoped.term))
        return location_of_choice(automaton, &scoped, sources);
    if (!is_branch(scoped.term))
        return location_of_operator(automaton, &scoped, sources);
    struct draft draft;
    draft_start(&draft, automaton);
    draft_add(&draft, branch_of(automaton, scoped.term, !scoped.timeouts_decide), &scoped,
              window_clock(automaton, &scoped));
    return draft_finish(&draft, scoped.timeouts_decide, sources);
}

struct location *timed_process(struct timed_automaton *automaton, const struct process *process)
{
    return location_of_term(automaton, (struct scoped_term){.term = process}, &(struct sources){0});
}

struct location *location_waiting(struct timed_automaton *automaton, const struct scoped_term *scoped,
                                  struct sources *sources)
{
    struct draft draft;
    draft_start(&draft, automaton);
    draft_add(&draft, (struct branch){.closes = NO_BOUND, .stops = NO_BOUND, .next = scoped->term}, scoped,
              (struct marker_clock){0});
    return draft_finish(&draft, scoped->timeouts_decide, sources);
}

static struct location *continuation(struct timed_automaton *automaton, const struct location *leaf,
                                     const struct branch *branch, const struct process *term,
                                     const clock_source *clocks, struct sources *sources)
{
    struct scoped_term scoped = {term, leaf->details != NULL, .marker_count = branch->marker_count};
    for (size_t i = 0; i < branch->marker_count; i++)
        scoped.markers[i] =
            (struct marker_clock){markers_of(branch)[i].marker, clocks[markers_of(branch)[i].clock]};
    return location_of_term(automaton, scoped, sources);
}

struct location *location_activated(struct timed_automaton *automaton, struct location *waiting,
                                    const clock_source *clocks, struct sources *sources)
{
    const struct branch *branch = first_branch(waiting);
    return continuation(automaton, waiting, branch, branch->next, clocks, sources);
}

static void expand_leaf(struct timed_automaton *automaton, struct location *leaf)
{
    for (const struct branch *branch = first_branch(leaf); is_within(leaf, branch);
         branch = branch_after(branch)) {
        const struct process *menu = branch->menu;
        const struct box *window = box_of(automaton, branch->clock, branch->opens, branch->closes);
        for (uint32_t i = 0; menu != NULL && i < menu->count; i++)
            if (menu->events[i] != EVENT_TOCK)
                timed_add_edge(automaton, (struct timed_edge){menu->events[i], menu->events[i], window,
                                                              .via = (void *)branch, .index = i});
        if (branch->next != NULL)
            timed_add_edge(automaton,
                           (struct timed_edge){EVENT_TAU, CAUSE_SILENT,
                                               box_of(automaton, branch->clock, branch->stops, NO_BOUND),
                                               .via = (void *)branch});
    }
}

static void follow_leaf(struct timed_automaton *automaton, struct location *leaf, struct timed_edge *edge)
{
    const struct branch *branch = edge->via;
    const struct process *term =
        edge->cause == CAUSE_SILENT ? branch->next : branch->menu->operands[edge->index];
    struct sources sources = {0};
    struct location *target = continuation(automaton, leaf, branch, term, automaton->identity, &sources);
    timed_arrive(automaton, edge, target, &sources);
}

static bool leaf_stops_time(G_GNUC_UNUSED struct timed_automaton *automaton, struct location *leaf,
                            struct cases *cases, const clock_source *clocks)
{
    for (const struct branch *branch = first_branch(leaf); is_within(leaf, branch);
         branch = branch_after(branch))
        if (branch->stops != NO_BOUND && cases_reach(cases, clocks[branch->clock], branch->stops))
            return true;
    return false;
}

static void add_window_use(const struct branch *branch, struct clock_use *use)
{
    use->lower = MAX(use->lower, branch->next != NULL ? branch->stops : branch->opens);
    if (branch->closes != NO_BOUND)
        use->upper = MAX(use->upper, branch->closes);
    if (branch->stops != NO_BOUND) {
        use->upper = MAX(use->upper, branch->stops - 1);
        use->deadline = use->deadline == 0 ? branch->stops : MIN(use->deadline, branch->stops);
    }
    /* Maximal progress lets time pass only before such a step. */
    if (branch->menu != NULL && has_urgent_step(branch->menu))
        clock_use_both_ways(use);
    use->folded_timeout = branch->folded_timeout;
}

static void describe_leaf(struct timed_automaton *automaton, struct location *leaf, struct clock_use *uses)
{
    for (size_t i = 1; i <= leaf->clock_count; i++)
        uses[i] = (struct clock_use){0, .upper = -1};
    for (const struct branch *branch = first_branch(leaf); is_within(leaf, branch);
         branch = branch_after(branch)) {
        if (branch->clock != 0)
            add_window_use(branch, &uses[branch->clock]);
        for (const struct marker_clock *live = markers_of(branch);
             live < markers_of(branch) + branch->marker_count; live++)
            add_future_use(automaton, branch, live->marker, &uses[live->clock]);
    }
}

static const struct location_kind LEAF = {expand_leaf, follow_leaf, leaf_stops_time, describe_leaf, NULL};
