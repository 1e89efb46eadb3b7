/* Counterexamples to JSON, and back. */
#include "cspt/reference/reference.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"
#include "fcva/output/repeats.h"

/* A stored run that unfolds to more steps than this is not read back. */
enum { LONGEST_READ_RUN = 50 * 1000 * 1000 };
#define LATEST_READ_TIME (INT64_C(1) << 59)

/* Naming every part after every step is worth this much work, in parts times steps. */
enum { MOST_FOLLOWED_PARTS = 200 * 1000 };

/* The steps that need no event's name. A script may use the names of the reserved events for its own. */
static const struct {
    const char *kind;
    struct run_step step;
} nameless[] = {
    {"tock", {EVENT_TOCK, EVENT_TOCK}},
    {"termination", {EVENT_TICK, EVENT_TICK}},
    {"internal", {EVENT_TAU, EVENT_TAU}},
    {"timeout", {EVENT_TAU, EVENT_TIMEOUT}},
};

json_t *describe_step(const struct model *model, struct run_step step, int64_t time)
{
    json_t *described = json_pack("{s:I, s:o}", "time", (json_int_t)time, "at",
                                  text_value_take(model_time_text(model, time)));
    event_id event = step.event == EVENT_TAU ? step.cause : step.event;
    for (size_t i = 0; i < G_N_ELEMENTS(nameless); i++) {
        if (nameless[i].step.event == step.event && nameless[i].step.cause == event) {
            json_object_set_new(described, "kind", json_string(nameless[i].kind));
            return described;
        }
    }
    const char *name = model_event_spelling(model, event);
    json_object_set_new(described, "kind", json_string(step.event == EVENT_TAU ? "hidden" : "event"));
    json_object_set_new(described, "event", text_value(name));
    json_t *about = model->import == NULL ? NULL : import_describe_event(model->import, name);
    if (about != NULL)
        json_object_set_new(described, "about", about);
    return described;
}

static void add_once(json_t *step, char *name)
{
    g_autoptr(json_t) value = text_value_take(name);
    if (json_string_length(value) == 0)
        return;
    FOR_ITEMS (known, step, "by")
        if (json_equal(known, value))
            return;
    field_append(step, "by", json_incref(value));
}

/* The components that take part in a visible event, senders first. */
static void add_participants(const struct model *model, const struct architecture *architecture,
                             event_id event, json_t *step)
{
    for (int senders = 1; architecture != NULL && senders >= 0; senders--) {
        for (size_t i = 0; i < architecture->component_count; i++) {
            const struct component *component = &architecture->components[i];
            if (event_set_has(senders ? component->outputs : component->alphabet, event))
                add_once(step, model_component_name(model, component->name.full));
        }
    }
}

static bool stood_still(const GArray *before, const GArray *after, size_t index)
{
    const struct reference_part *part = &g_array_index(after, struct reference_part, index);
    /* When parts come or go, the others keep their place from one end or the other. */
    size_t candidates[] = {index, index + before->len - after->len};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (candidates[i] < before->len &&
            g_array_index(before, struct reference_part, candidates[i]).term == part->term)
            return true;
    return false;
}

static void add_moves(const struct model *model, const GArray *before, const GArray *after, json_t *step)
{
    for (size_t i = 0; before != NULL && after != NULL && i < after->len; i++) {
        if (stood_still(before, after, i))
            continue;
        const struct reference_part *part = &g_array_index(after, struct reference_part, i);
        char *name = model_component_name(model, part->name);
        field_append(step, "moves",
                     json_pack("{s:I, s:o, s:o, s:o}", "part", (json_int_t)i, "place",
                               describe_place(part->place), "name", text_value(name), "state",
                               text_value(part->state)));
        add_once(step, name);
    }
}

static const struct architecture *architecture_if_any(const struct model *model)
{
    /* Whoever needs the components reports what is wrong with them. */
    struct diagnostics *ignored = diagnostics_new();
    const struct architecture *architecture = model->script != NULL && script_is_timed(model->script)
                                                  ? script_architecture(model->script, ignored)
                                                  : NULL;
    diagnostics_free(ignored);
    return architecture;
}

/* The event of dropping does not say what is dropped: that is what the instance took last. */
static void name_what_is_dropped(json_t *run)
{
    g_autoptr(json_t) last_taken = json_object();
    FOR_ITEMS (step, run, "steps") {
        json_t *about = json_object_get(step, "about");
        const char *instance = field_text(about, "instance"), *name = field_text(about, "name");
        if ((field_is(about, "kind", "take") || field_is(about, "kind", "timeout")) &&
            field_has(about, "message"))
            json_object_set_new(last_taken, instance,
                                text_value(name + strlen(instance) + (name[strlen(instance)] == '.')));
        else if (field_is(about, "kind", "dropped") && field_has(last_taken, instance))
            json_object_set(about, "dropped", json_object_get(last_taken, instance));
    }
}

/* The steps that the run repeats from `first` on, as one. Returns the time after them. */
static int64_t add_repeat(const struct model *model, const struct counterexample *counterexample,
                          size_t first, struct repeat repeat, int64_t time, json_t *described)
{
    int64_t period = 0;
    for (size_t i = first; i < first + repeat.length; i++)
        if (g_array_index(counterexample->run, struct run_step, i).event == EVENT_TOCK)
            period += counterexample_wait(counterexample, i);
    int64_t end = time + period * (int64_t)repeat.times;
    field_append(described, "steps",
                 json_pack("{s:I, s:o, s:s, s:I, s:I, s:o, s:o}", "time", (json_int_t)time, "at",
                           text_value_take(model_time_text(model, time)), "kind", "repeat", "length",
                           (json_int_t)repeat.length, "repeat", (json_int_t)repeat.times, "period",
                           text_value_take(model_time_text(model, period)), "until",
                           text_value_take(model_time_text(model, end))));
    return end;
}

static void add_steps(const struct model *model, const struct counterexample *counterexample,
                      const GPtrArray *replayed, json_t *described)
{
    const struct architecture *architecture = architecture_if_any(model);
    const struct run_step *run = (const struct run_step *)counterexample->run->data;
    size_t length = counterexample->run->len;
    g_autoptr(json_t) tock = json_string("tock");
    GArray *before = NULL;
    bool follows_moves = length * field_count(described, "parts") <= MOST_FOLLOWED_PARTS;
    int64_t time = 0;
    bool folded = counterexample->waits != NULL;
    if (folded)
        json_object_set_new(described, "folded", json_true());
    for (size_t i = 0, next = 0, plain_since = 0; i < length; i = next) {
        struct repeat repeat = folded ? repeat_at(counterexample, i, i - plain_since) : (struct repeat){0};
        if (repeat.times > 0) {
            time = add_repeat(model, counterexample, i, repeat, time, described);
            plain_since = next = i + repeat.length * repeat.times;
            g_clear_pointer(&before, g_array_unref);
            continue;
        }
        if (i == counterexample->loop_start)
            json_object_set_new(described, "loop_start",
                                json_integer((json_int_t)field_count(described, "steps")));
        json_t *step = describe_step(model, run[i], time);
        field_append(described, "steps", step);
        next = i + 1;
        if (run[i].event == EVENT_TOCK) {
            while (!folded && next < length && run[next].event == EVENT_TOCK &&
                   next != counterexample->loop_start)
                next++;
            for (size_t k = i; k < next; k++)
                field_append(described, "trace", json_incref(tock));
            int64_t tocks = folded ? counterexample_wait(counterexample, i) : (int64_t)(next - i);
            time += tocks;
            json_object_set_new(step, "repeat", json_integer(tocks));
            json_object_set_new(step, "until", text_value_take(model_time_text(model, time)));
            g_clear_pointer(&before, g_array_unref);
            continue;
        }
        if (run[i].event != EVENT_TAU) {
            field_append(described, "trace", text_value_take(model_event_name(model, run[i].event)));
            add_participants(model, architecture, run[i].event, step);
        }
        /* An imported model's states show in its events. */
        if (replayed == NULL || model->import != NULL || !follows_moves)
            continue;
        g_autoptr(GArray) earlier =
            before != NULL ? before : reference_parts(model->script, replayed->pdata[i]);
        before = reference_parts(model->script, replayed->pdata[next]);
        add_moves(model, earlier, before, step);
    }
    g_clear_pointer(&before, g_array_unref);
}

/* In the script's spelling, so that it can be read back. */
static json_t *spelled_set(const struct model *model, const struct event_set *events)
{
    return describe_events(&(struct model){.script = model->script, .labels = model->labels}, events);
}

json_t *describe_counterexample(const struct model *model, const struct counterexample *counterexample,
                                const GPtrArray *replayed)
{
    json_t *described = json_pack("{s:s, s:[], s:[]}", "kind", counterexample_kind_name(counterexample->kind),
                                  "trace", "steps");
    if (counterexample->kind == COUNTEREXAMPLE_NONDETERMINISM ||
        counterexample->kind == COUNTEREXAMPLE_REVIVAL ||
        counterexample->kind == COUNTEREXAMPLE_MISSING_TRACE)
        json_object_set_new(described, "event",
                            text_value(model_event_spelling(model, counterexample->event)));
    if (counterexample->found_depth_first)
        json_object_set_new(described, "perhaps_not_shortest", json_true());
    if (counterexample->offered != NULL)
        json_object_set_new(described, "offered", spelled_set(model, counterexample->offered));
    for (size_t i = 0; i < counterexample->needed->len; i++)
        field_append(described, "needed", spelled_set(model, counterexample->needed->pdata[i]));
    if (replayed != NULL) {
        if (model->import == NULL)
            json_object_set_new(described, "initial_parts", describe_parts(model, replayed->pdata[0]));
        json_object_set_new(described, "parts", describe_parts(model, replayed->pdata[replayed->len - 1]));
    }
    add_steps(model, counterexample, replayed, described);
    name_what_is_dropped(described);
    return described;
}

static bool read_event(struct script *script, const char *name, event_id *event)
{
    *event = EVENT_TICK;
    return g_str_equal(name, MODEL_TERMINATION_NAME) || script_find_event(script, name, event);
}

static struct event_set *read_set(struct script *script, const json_t *names, bool *ok)
{
    size_t count = json_array_size(names);
    g_autofree event_id *events = g_new0(event_id, count);
    for (size_t i = 0; i < count; i++)
        *ok &= read_event(script, text_of(json_array_get(names, i)), &events[i]);
    return event_set_new(events, count);
}

/* `*time` is that of the run so far. */
static bool read_step(struct script *script, const json_t *described, bool folded,
                      struct counterexample *counterexample, int64_t *time)
{
    GArray *run = counterexample->run;
    struct run_step step = {0};
    bool known = false;
    for (size_t i = 0; i < G_N_ELEMENTS(nameless) && !known; i++) {
        known = field_is(described, "kind", nameless[i].kind);
        step = nameless[i].step;
    }
    if (!known) {
        bool hidden = field_is(described, "kind", "hidden");
        if (!(hidden || field_is(described, "kind", "event")) ||
            !read_event(script, field_text(described, "event"), &step.cause))
            return false;
        step.event = hidden ? EVENT_TAU : step.cause;
    }
    int64_t repeat = step.event == EVENT_TOCK ? field_number(described, "repeat") : 1;
    if (repeat < 1 || repeat > LATEST_READ_TIME - *time ||
        (folded ? 1 : repeat) > LONGEST_READ_RUN - (int64_t)run->len)
        return false;
    *time += step.event == EVENT_TOCK ? repeat : 0;
    if (folded)
        counterexample_add(counterexample, step, repeat);
    for (; !folded && repeat > 0; repeat--)
        g_array_append_val(run, step);
    return true;
}

/* The step at `index`, which stands for those before it again and again. */
static bool read_repeat(struct script *script, const json_t *described, size_t index,
                        struct counterexample *counterexample, int64_t *time)
{
    const json_t *step = field_item(described, "steps", index);
    int64_t length = field_number(step, "length"), times = field_number(step, "repeat");
    bool ok = length >= 1 && length <= (int64_t)index && times >= 1 && times <= LONGEST_READ_RUN / length;
    for (int64_t i = 0; ok && i < length * times; i++)
        ok = read_step(script, field_item(described, "steps", index - length + i % length), true,
                       counterexample, time);
    return ok;
}

struct counterexample *describe_read_counterexample(struct script *script, const json_t *described)
{
    enum counterexample_kind kind = COUNTEREXAMPLE_TRACE;
    while (kind < COUNTEREXAMPLE_RUN && !field_is(described, "kind", counterexample_kind_name(kind)))
        kind++;
    struct counterexample *counterexample = counterexample_new(kind);
    bool ok = field_is(described, "kind", counterexample_kind_name(kind));
    bool loops = field_has(described, "loop_start"),
         folded = json_is_true(json_object_get(described, "folded"));
    int64_t time = 0;
    FOR_ITEMS (step, described, "steps") {
        if (loops && field_number(described, "loop_start") == (int64_t)step_index)
            counterexample->loop_start = counterexample->run->len;
        ok = ok && (folded && field_is(step, "kind", "repeat")
                        ? read_repeat(script, described, step_index, counterexample, &time)
                        : read_step(script, step, folded, counterexample, &time));
    }
    ok = ok && loops == (counterexample->loop_start != COUNTEREXAMPLE_NO_LOOP);
    if (field_has(described, "event"))
        ok = ok && read_event(script, field_text(described, "event"), &counterexample->event);
    if (json_object_get(described, "offered") != NULL)
        counterexample->offered = read_set(script, json_object_get(described, "offered"), &ok);
    FOR_ITEMS (needed, described, "needed")
        g_ptr_array_add(counterexample->needed, read_set(script, needed, &ok));
    if (!ok)
        g_clear_pointer(&counterexample, counterexample_free);
    return counterexample;
}
