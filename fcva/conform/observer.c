#include "fcva/conform/observer.h"

#include "fcva/output/fields.h"

enum { NO_FLAG = -1 };

/* One bit of a view. It is a state of a diagram, a condition that the log mentions, or that an instance is
 * between two steps. */
struct flag {
    bool initially;
    /* The rest is for states. */
    const char *element;
    int parent;
    char *name; /* once it has been entered */
};

/* Only an instance that the log has a state line about has flags. */
struct instance {
    const json_t *description;
    int resting;                /* a flag, or NO_FLAG */
    int first_state, end_state; /* a range of flags */
    size_t last_logged;         /* the word of a view that holds the last state that was logged, plus 1 */
};

/* What a line about a state asks of a view. */
struct test {
    int flag;     /* NO_FLAG: nothing */
    int instance; /* must be at rest, unless it is NO_INSTANCE */
    bool is_state;
};

struct change {
    int flag;
    bool value;
};

struct event_notes {
    struct event_facts facts;
    GArray *changes;  /* of struct change; NULL until the event has been met */
    int begins, ends; /* the instance whose step it begins or ends, or NO_INSTANCE */
};

struct observer {
    const struct model *model;
    const struct architecture *architecture;
    const GPtrArray *atoms;
    struct test *tests; /* by atom */
    GHashTable *logged_kinds;
    GArray *flags, *instances, *events;
    size_t words;
    /* A log with no takes tells its steps by their states, so it must list each change of state. */
    bool lists_each_state;
};

#define FLAG(observer, index) (&g_array_index((observer)->flags, struct flag, index))
#define INSTANCE(observer, index) (&g_array_index((observer)->instances, struct instance, index))

static bool is_set(const uint32_t *view, int flag)
{
    return view[flag / 32] >> flag % 32 & 1;
}

static void set_flag(uint32_t *view, int flag, bool value)
{
    view[flag / 32] = (view[flag / 32] & ~(1U << flag % 32)) | (uint32_t)value << flag % 32;
}

static json_t *describe(const struct observer *observer, event_id event)
{
    const struct model *model = observer->model;
    return model->import == NULL ? NULL
                                 : import_describe_event(model->import, model_event_spelling(model, event));
}

static bool has_kind(const json_t *about, const char *const *kinds)
{
    return g_strv_contains(kinds, field_text(about, "kind"));
}
#define HAS_KIND(about, ...) has_kind(about, (const char *const[]){__VA_ARGS__, NULL})

/* A log is complete for each kind that it has. In a script, each channel is a kind. Free with g_free. */
static char *kind_of(const struct observer *observer, event_id event, const json_t *about)
{
    const char *spelling = model_event_spelling(observer->model, event);
    if (about == NULL || HAS_KIND(about, "call"))
        return g_strndup(spelling, strcspn(spelling, "."));
    if (field_has(about, "message") && HAS_KIND(about, "take", "timeout"))
        return g_strdup("?");
    if (field_has(about, "message") && HAS_KIND(about, "send", "lost"))
        return g_strdup("!");
    return g_strconcat(" ", field_text(about, "kind"), NULL);
}

static int find_instance(const struct observer *observer, const json_t *about, const char *key)
{
    for (guint i = 0; i < observer->instances->len; i++)
        if (field_is(about, key, field_text(INSTANCE(observer, i)->description, "name")))
            return (int)i;
    return NO_INSTANCE;
}

static int find_state(const struct observer *observer, const struct instance *instance, const char *element)
{
    for (int flag = instance->first_state; flag < instance->end_state; flag++)
        if (g_str_equal(FLAG(observer, flag)->element, element))
            return flag;
    return NO_FLAG;
}

static int add_flag(struct observer *observer, struct flag flag)
{
    g_array_append_val(observer->flags, flag);
    return (int)observer->flags->len - 1;
}

static void watch_instance(struct observer *observer, struct instance *instance)
{
    if (instance->resting != NO_FLAG)
        return;
    const json_t *machine = field_item(import_description(observer->model->import), "machines",
                                       field_number(instance->description, "machine"));
    instance->resting = add_flag(observer, (struct flag){0});
    instance->first_state = instance->end_state = instance->resting + 1;
    FOR_ITEMS (state, machine, "states")
        instance->end_state = 1 + add_flag(observer, (struct flag){.element = field_text(state, "id")});
    FOR_ITEMS (state, machine, "states")
        FLAG(observer, instance->first_state + state_index)->parent =
            find_state(observer, instance, field_text(state, "parent"));
}

static bool meets(const struct event_set *first, const struct event_set *second)
{
    g_autofree struct event_set *common = event_set_intersection(first, second);
    return common->count > 0;
}

static struct test test_of(struct observer *observer, const struct formula *atom,
                           const struct event_set *only)
{
    struct test test = {NO_FLAG, NO_INSTANCE, false};
    if (only != NULL && !meets(atom->events, only) && !meets(atom->until, only))
        return test;
    const struct event_set *telling = atom->events->count > 0 ? atom->events : atom->until;
    g_autoptr(json_t) about =
        only == NULL && telling->count > 0 ? describe(observer, telling->items[0]) : NULL;
    test.instance = find_instance(observer, about, "instance");
    if (test.instance != NO_INSTANCE)
        watch_instance(observer, INSTANCE(observer, test.instance));
    test.is_state = test.instance != NO_INSTANCE && telling == atom->events && HAS_KIND(about, "enter");
    test.flag = test.is_state
                    ? find_state(observer, INSTANCE(observer, test.instance), field_text(about, "element"))
                    : add_flag(observer, (struct flag){.initially = atom->initially});
    return test;
}

static void note_kinds(struct observer *observer, const struct event_set *events)
{
    for (size_t i = 0; i < events->count; i++) {
        g_autoptr(json_t) about = describe(observer, events->items[i]);
        g_hash_table_add(observer->logged_kinds, kind_of(observer, events->items[i], about));
    }
}

static void clear_flag(void *flag)
{
    g_free(((struct flag *)flag)->name);
}

static void clear_notes(void *notes)
{
    g_clear_pointer(&((struct event_notes *)notes)->changes, g_array_unref);
}

struct observer *observer_new(const struct model *model, const struct architecture *architecture,
                              const GPtrArray *atoms, const struct event_set *only)
{
    struct observer *observer = g_new(struct observer, 1);
    *observer = (struct observer){
        .model = model,
        .architecture = architecture,
        .atoms = atoms,
        .tests = g_new0(struct test, atoms->len),
        .logged_kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .flags = g_array_new(false, true, sizeof(struct flag)),
        .instances = g_array_new(false, true, sizeof(struct instance)),
        .events = g_array_new(false, true, sizeof(struct event_notes)),
    };
    g_array_set_clear_func(observer->flags, clear_flag);
    g_array_set_clear_func(observer->events, clear_notes);
    const json_t *description =
        model->import != NULL && only == NULL ? import_description(model->import) : NULL;
    FOR_ITEMS (item, description, "instances")
        g_array_append_val(observer->instances, ((struct instance){.description = item, .resting = NO_FLAG}));
    for (guint i = 0; i < atoms->len; i++) {
        const struct formula *atom = atoms->pdata[i];
        if (atom->kind == FORMULA_EVENTS)
            note_kinds(observer, atom->events);
        else
            observer->tests[i] = test_of(observer, atom, only);
        observer->lists_each_state |= observer->tests[i].is_state;
    }
    observer->lists_each_state &= !g_hash_table_contains(observer->logged_kinds, "?");
    observer->words = (observer->flags->len + 31) / 32;
    for (guint i = 0; observer->lists_each_state && i < observer->instances->len; i++)
        if (INSTANCE(observer, i)->resting != NO_FLAG)
            INSTANCE(observer, i)->last_logged = observer->words++;
    return observer;
}

void observer_free(struct observer *observer)
{
    g_free(observer->tests);
    g_hash_table_unref(observer->logged_kinds);
    g_array_unref(observer->flags);
    g_array_unref(observer->instances);
    g_array_unref(observer->events);
    g_free(observer);
}

size_t observer_view_words(const struct observer *observer)
{
    return observer->words;
}

void observer_start(const struct observer *observer, uint32_t *view)
{
    memset(view, 0, observer->words * sizeof *view);
    for (guint i = 0; i < observer->flags->len; i++)
        set_flag(view, (int)i, FLAG(observer, i)->initially);
}

static void add_change(struct event_notes *notes, int flag, bool value)
{
    if (flag != NO_FLAG)
        g_array_append_val(notes->changes, ((struct change){flag, value}));
}

static void note_conditions(const struct observer *observer, struct event_notes *notes, event_id event)
{
    for (guint i = 0; i < observer->atoms->len; i++) {
        const struct formula *atom = observer->atoms->pdata[i];
        if (atom->kind == FORMULA_FLUENT && !observer->tests[i].is_state &&
            (event_set_has(atom->events, event) || event_set_has(atom->until, event)))
            add_change(notes, observer->tests[i].flag, event_set_has(atom->events, event));
    }
}

/* Without a queue between them, one event is both the send and the take. */
static int direct_receiver(const struct observer *observer, event_id event, const json_t *about)
{
    int peer = HAS_KIND(about, "send") ? find_instance(observer, about, "peer") : NO_INSTANCE;
    const struct architecture *architecture = observer->architecture;
    for (size_t i = 0; peer != NO_INSTANCE && i < architecture->component_count; i++)
        if (field_is(INSTANCE(observer, peer)->description, "component",
                     architecture->components[i].name.full) &&
            event_set_has(architecture->components[i].inputs, event))
            return peer;
    return NO_INSTANCE;
}

static void note_steps(const struct observer *observer, struct event_notes *notes, event_id event,
                       const json_t *about)
{
    int own = notes->facts.instance;
    notes->begins = HAS_KIND(about, "take", "timeout", "start", "transition")
                        ? own
                        : direct_receiver(observer, event, about);
    notes->ends = HAS_KIND(about, "rest") ? own : NO_INSTANCE;
    if (notes->begins != NO_INSTANCE)
        add_change(notes, INSTANCE(observer, notes->begins)->resting, false);
    if (own == NO_INSTANCE)
        return;
    const struct instance *instance = INSTANCE(observer, own);
    if (HAS_KIND(about, "rest", "enter", "exit", "crash"))
        add_change(notes, instance->resting, notes->ends == own);
    int state = HAS_KIND(about, "enter", "exit")
                    ? find_state(observer, instance, field_text(about, "element"))
                    : NO_FLAG;
    add_change(notes, state, HAS_KIND(about, "enter"));
    if (state != NO_FLAG && HAS_KIND(about, "enter") && FLAG(observer, state)->name == NULL)
        FLAG(observer, state)->name = g_strdup(field_text(about, "name"));
    for (int flag = instance->first_state; HAS_KIND(about, "crash") && flag < instance->end_state; flag++)
        add_change(notes, flag, false);
}

static const struct event_notes *notes_of(struct observer *observer, event_id event)
{
    if (event >= observer->events->len)
        g_array_set_size(observer->events, event + 1);
    struct event_notes *notes = &g_array_index(observer->events, struct event_notes, event);
    if (notes->changes != NULL)
        return notes;
    g_autoptr(json_t) about = describe(observer, event);
    g_autofree char *kind = kind_of(observer, event, about);
    enum sight sight = g_hash_table_contains(observer->logged_kinds, kind) ? SIGHT_LOGGED
                       : HAS_KIND(about, "overflow", "range")              ? SIGHT_FAULT
                                                                           : SIGHT_HIDDEN;
    notes->facts = (struct event_facts){
        .sight = sight,
        .instance = find_instance(observer, about, "instance"),
        .is_local = sight == SIGHT_HIDDEN &&
                    HAS_KIND(about, "enter", "exit", "transition", "assign", "dropped", "rest"),
    };
    notes->changes = g_array_new(false, false, sizeof(struct change));
    note_conditions(observer, notes, event);
    note_steps(observer, notes, event, about);
    return notes;
}

struct event_facts observer_facts(struct observer *observer, event_id event)
{
    return notes_of(observer, event)->facts;
}

static bool is_innermost(const struct observer *observer, const struct instance *instance,
                         const uint32_t *view, int state)
{
    bool is_so = is_set(view, state);
    for (int flag = instance->first_state; is_so && flag < instance->end_state; flag++)
        is_so = !is_set(view, flag) || FLAG(observer, flag)->parent != state;
    return is_so;
}

/* Whether the instance has come to rest in another state than the log last named. */
static bool owes_a_line(const struct observer *observer, const struct instance *instance,
                        const uint32_t *view)
{
    return instance->resting != NO_FLAG && is_set(view, instance->resting) &&
           view[instance->last_logged] != 0 &&
           !is_innermost(observer, instance, view, (int)view[instance->last_logged] - 1);
}

/* The state in which the first step ends need not be logged. */
static void excuse_first_state(const struct observer *observer, const struct instance *instance,
                               uint32_t *view)
{
    for (int flag = instance->first_state; flag < instance->end_state; flag++)
        if (view[instance->last_logged] == 0 && is_innermost(observer, instance, view, flag))
            view[instance->last_logged] = flag + 1;
}

bool observer_step(struct observer *observer, uint32_t *view, event_id event)
{
    const struct event_notes *notes = notes_of(observer, event);
    if (observer->lists_each_state && notes->begins != NO_INSTANCE &&
        owes_a_line(observer, INSTANCE(observer, notes->begins), view))
        return false;
    for (guint i = 0; i < notes->changes->len; i++) {
        struct change change = g_array_index(notes->changes, struct change, i);
        set_flag(view, change.flag, change.value);
    }
    if (observer->lists_each_state && notes->ends != NO_INSTANCE)
        excuse_first_state(observer, INSTANCE(observer, notes->ends), view);
    return true;
}

const struct event_set *observer_events(const struct observer *observer, uint32_t atom)
{
    const struct formula *formula = observer->atoms->pdata[atom];
    return formula->kind == FORMULA_EVENTS ? formula->events : NULL;
}

bool observer_confirm(const struct observer *observer, uint32_t *view, uint32_t atom)
{
    struct test test = observer->tests[atom];
    const struct instance *instance = test.instance == NO_INSTANCE ? NULL : INSTANCE(observer, test.instance);
    if (instance != NULL && !is_set(view, instance->resting))
        return false;
    if (instance == NULL || !test.is_state)
        return test.flag == NO_FLAG || is_set(view, test.flag);
    if (!is_innermost(observer, instance, view, test.flag))
        return false;
    if (observer->lists_each_state)
        view[instance->last_logged] = test.flag + 1;
    return true;
}

void observer_alternatives(const struct observer *observer, const uint32_t *view, uint32_t atom,
                           GHashTable *names)
{
    int named = observer->tests[atom].instance;
    const struct instance *instance = named == NO_INSTANCE ? NULL : INSTANCE(observer, named);
    if (instance == NULL || !is_set(view, instance->resting))
        return;
    for (int flag = instance->first_state; flag < instance->end_state; flag++)
        if (is_innermost(observer, instance, view, flag))
            g_hash_table_add(names, FLAG(observer, flag)->name);
}
