#include "languages/cmc/cmc.h"

#include "languages/cmc/steps.h"
#include "languages/cmc/text.h"
#include "languages/interned.h"
#include "languages/kandisti/model.h"

struct cmc_model {
    struct kandisti_model base;
    struct cows_program program;
    struct cows_space space;
    struct machine *machine;
};

static struct cmc_model *own(void *model)
{
    return model;
}

static bool add_step(void *cursor, const struct cows_step *step)
{
    return interned_add_step(cursor, step->event, step->target);
}

static bool expand(void *model, uint32_t state, struct machine_cursor *cursor)
{
    const struct kandisti_model *base = &own(model)->base;
    return cows_each_step(&own(model)->space, state, base->is_probing ? NULL : base->diagnostics, add_step,
                          cursor);
}

static struct machine *machine(struct language_model *model, const char *name)
{
    if (name == NULL)
        return own(model)->machine;
    diagnostic_hint(diagnostics_error(own(model)->base.diagnostics, NO_SPAN, "a CMC model is one service"),
                    "leave out '%s', or put it between `in` and `end`", name);
    return NULL;
}

static event_id state_event(struct language_model *model, const uint64_t *state)
{
    return cows_state_labels(&own(model)->space, *state);
}

static char *state_text(struct language_model *model, const uint64_t *state)
{
    return cows_state_text(&own(model)->space, *state);
}

struct step_search {
    const struct cows_program *program;
    event_id event;
    uint32_t target;
    char *text;
};

static bool look_for_step(void *context, const struct cows_step *step)
{
    struct step_search *search = context;
    if (step->event == search->event && step->target == search->target)
        search->text = cows_activity_text(search->program, step->activity);
    return search->text == NULL;
}

static char *step_text(struct language_model *model, const uint64_t *source, event_id event,
                       const uint64_t *target)
{
    struct step_search search = {&own(model)->program, event, *target, NULL};
    cows_each_step(&own(model)->space, *source, own(model)->base.diagnostics, look_for_step, &search);
    g_autofree char *activity = search.text;
    g_autofree char *labels = kandisti_event_text(model, event);
    if (activity == NULL)
        return g_steal_pointer(&labels);
    return event == EVENT_TAU || !search.program->has_rules ? g_steal_pointer(&activity)
                                                            : g_strdup_printf("%s -> %s", activity, labels);
}

static void free_model(struct language_model *base)
{
    struct cmc_model *model = own(base);
    machine_free(model->machine);
    cows_space_clear(&model->space);
    cows_program_clear(&model->program);
    kandisti_model_clear(&model->base);
    g_free(model);
}

static struct language_model *load(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics)
{
    static const struct language_operations operations = {.add_formulas = kandisti_add_formulas,
                                                          .decide = kandisti_decide,
                                                          .decide_at = kandisti_decide_at,
                                                          .machine = machine,
                                                          .event_text = kandisti_event_text,
                                                          .state_text = state_text,
                                                          .state_event = state_event,
                                                          .step_text = step_text,
                                                          .free = free_model};
    struct cmc_model *model = g_new0(struct cmc_model, 1);
    kandisti_model_init(&model->base, &operations, budget, diagnostics);
    cows_space_init(&model->space, &model->program, budget);
    uint32_t initial = cows_parse(&model->program, source, model->base.labels, diagnostics)
                           ? cows_initial(&model->space)
                           : NUMBERING_NONE;
    if (initial == NUMBERING_NONE) {
        free_model(&model->base.base);
        return NULL;
    }
    model->machine = interned_machine_new(initial, expand, model, budget);
    return &model->base.base;
}

const struct language cmc_language = {.name = "cmc", .ending = ".cows", .load = load};
