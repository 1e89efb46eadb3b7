#include "languages/slmc/slmc.h"

#include "languages/slmc/logic/decide.h"
#include "languages/slmc/process/machine.h"
#include "languages/slmc/process/text.h"

enum { LONGEST_NAME = 200 };

struct slmc_model {
    struct language_model base;
    struct slmc_file *file;
    GArray *checks;               /* of struct spatial_check, one for each question */
    struct pi_machines *machines; /* made when it is first needed */
};

static struct slmc_model *own(struct language_model *model)
{
    return (struct slmc_model *)model;
}

/* Makes questions of the checks that were read since the last call. */
static bool add_questions(struct slmc_model *model)
{
    struct slmc_file *file = model->file;
    while (model->checks->len < file->checks->len) {
        const struct pi_check *source = &g_array_index(file->checks, struct pi_check, model->checks->len);
        struct spatial_check check;
        if (!spatial_compile(file, source, &check) || !budget_is_open(file->pool.budget))
            return false;
        g_autofree char *name = slmc_quote(source->span, LONGEST_NAME);
        struct language_question question = {pool_copy(&file->pool, name, strlen(name) + 1), source->span};
        g_array_append_val(model->checks, check);
        g_array_append_val(model->base.questions, question);
    }
    return true;
}

static bool add_formulas(struct language_model *base, const struct source *source)
{
    struct slmc_model *model = own(base);

    bool added = slmc_read_questions(model->file, source) && add_questions(model);
    g_array_set_size(model->file->checks, model->checks->len);
    return added;
}

static struct language_answer decide(struct language_model *model, size_t question,
                                     bool by_product G_GNUC_UNUSED, const struct search_options *options)
{
    return spatial_decide(own(model)->file,
                          &g_array_index(own(model)->checks, struct spatial_check, question), NULL, 0,
                          options);
}

/* A check that names its process is about that one, wherever it is asked. */
static struct language_answer decide_at(struct language_model *base, size_t question,
                                        struct machine *machine G_GNUC_UNUSED, const uint64_t *state,
                                        const struct search_options *options)
{
    struct slmc_model *model = own(base);
    const struct spatial_check *check = &g_array_index(model->checks, struct spatial_check, question);
    return spatial_decide(model->file, check, check->source.names_process ? NULL : model->machines, *state,
                          options);
}

static struct machine *machine(struct language_model *base, const char *name)
{
    struct slmc_model *model = own(base);
    struct pi_instance process;
    if (!slmc_read_instance(model->file, name, &process))
        return NULL;
    if (model->machines == NULL)
        model->machines = pi_machines_new(model->file);
    return pi_machine(model->machines, &process);
}

static char *event_text(struct language_model *model, event_id event)
{
    return pi_machines_event_text(own(model)->machines, event);
}

static char *state_text(struct language_model *model, const uint64_t *state)
{
    return pi_machines_state_text(own(model)->machines, *state);
}

static char *step_text(struct language_model *model, const uint64_t *source, event_id event,
                       const uint64_t *target)
{
    return pi_machines_step_text(own(model)->machines, *source, event, *target);
}

static void draw_state(struct language_model *model, const uint64_t *state,
                       const struct state_picture *picture)
{
    pi_machines_draw(own(model)->machines, *state, picture);
}

static void free_model(struct language_model *base)
{
    struct slmc_model *model = own(base);
    pi_machines_free(model->machines);
    g_array_unref(model->checks);
    g_array_unref(base->questions);
    slmc_file_free(model->file);
    g_free(model);
}

static struct language_model *load(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics)
{
    static const struct language_operations operations = {.add_formulas = add_formulas,
                                                          .decide = decide,
                                                          .decide_at = decide_at,
                                                          .machine = machine,
                                                          .event_text = event_text,
                                                          .state_text = state_text,
                                                          .step_text = step_text,
                                                          .draw_state = draw_state,
                                                          .free = free_model};
    struct slmc_model *model = g_new(struct slmc_model, 1);
    *model = (struct slmc_model){
        .base = {.operations = &operations,
                 .questions = g_array_new(false, false, sizeof(struct language_question))},
        .file = slmc_file_new(budget, diagnostics),
        .checks = g_array_new(false, false, sizeof(struct spatial_check))};
    if (slmc_read_commands(model->file, source) && add_questions(model))
        return &model->base;
    free_model(&model->base);
    return NULL;
}

const struct language slmc_language = {.name = "slmc", .ending = ".slmc", .load = load};
