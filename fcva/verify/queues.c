#include "fcva/verify/queues.h"

#include "fcva/output/fields.h"

/* A queue is taken to grow without end if repeating part of a run overflows this many times its places. */
enum { TRIAL_FACTOR = 8 };
enum { MOST_SPELT_TOCKS = 100000 };

struct sizing {
    const struct model *model;
    const struct verify_options *options;
    struct model *larger; /* to start again with, or NULL */
    bool grows_for_ever;
};

unsigned queues_places(const struct model *model)
{
    return field_number(json_object_get(import_description(model->import), "options"), "queue");
}

/* Its warnings have been given. NULL if a limit is reached. */
static struct model *load_with_places(const struct sizing *sizing, unsigned places)
{
    g_autofree char *queue = g_strdup_printf("%u", MIN(places, IMPORT_MOST_PLACES));
    struct import_options importing = sizing->model->options;
    /* A model keeps its options. */
    importing.queue = g_intern_string(queue);
    struct diagnostics *ignored = diagnostics_new();
    struct model *loaded = model_with_options(sizing->model, &importing, ignored);
    diagnostics_free(ignored);
    return loaded;
}

static bool needs_more_places(void *context, const struct counterexample *excess)
{
    struct sizing *sizing = context;
    g_autoptr(GPtrArray) trace = g_ptr_array_new();
    /* With its waits cut short, a run can hardly be repeated, and the queues are doubled instead. */
    g_autoptr(GArray) ticks = counterexample_ticks(excess, MOST_SPELT_TOCKS);
    const GArray *run = ticks != NULL ? ticks : excess->run;
    for (guint i = 0; i < run->len; i++) {
        event_id event = g_array_index(run, struct run_step, i).event;
        if (event != EVENT_TAU)
            g_ptr_array_add(trace, (char *)model_event_spelling(sizing->model, event));
    }
    g_autoptr(json_t) last =
        trace->len > 0 ? import_describe_event(sizing->model->import, trace->pdata[trace->len - 1]) : NULL;
    unsigned places = queues_places(sizing->model);
    if (!field_is(last, "bound", "queue") || places >= IMPORT_MOST_PLACES)
        return false;
    struct model *trial = load_with_places(sizing, TRIAL_FACTOR * places);
    sizing->grows_for_ever = trial != NULL && verify_model_grows_for_ever(trial, sizing->options, trace);
    model_free(trial);
    sizing->larger = sizing->grows_for_ever ? NULL : load_with_places(sizing, 2 * places);
    return sizing->larger != NULL;
}

static void say_it_grows(json_t *answer, const char *key)
{
    FOR_ITEMS (owner, answer, key) {
        json_t *run = json_object_get(owner, "counterexample");
        const json_t *last = field_item(run, "steps", field_count(run, "steps") - 1);
        if (field_is(json_object_get(last, "about"), "bound", "queue"))
            field_append(run, "explanation",
                         json_string("The queue grows without end, since part of this run can be repeated: "
                                     "more places would not help."));
    }
}

json_t *queues_verify(struct model *model, const struct verify_options *options, GString *generated,
                      struct diagnostics *diagnostics)
{
    struct sizing sizing = {model, options, NULL, false};
    struct verify_options watched = *options;
    watched.gives_up = needs_more_places;
    watched.context = &sizing;
    for (;;) {
        struct diagnostics *own = diagnostics_new();
        json_t *answer = verify_model(model, &watched, generated, own);
        if (sizing.larger == NULL)
            diagnostics_move(diagnostics, own);
        diagnostics_free(own);
        if (sizing.grows_for_ever) {
            say_it_grows(answer, "results");
            say_it_grows(answer, "side_conditions");
        }
        if (sizing.larger == NULL)
            return answer;
        model_swap(model, sizing.larger);
        g_clear_pointer(&sizing.larger, model_free);
        if (generated != NULL)
            g_string_truncate(generated, 0);
    }
}
