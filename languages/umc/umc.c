#include "languages/umc/umc.h"

#include "languages/kandisti/model.h"
#include "languages/umc/facts.h"
#include "languages/umc/machine.h"
#include "languages/umc/text.h"

struct umc_model {
    struct kandisti_model base;
    struct umc_system *system;
    bool asks_final;
    bool is_unsure; /* the budget ended while the labels of a state were worked out, so they may be wrong */
    /* The machine is made when it is first needed, from this budget. */
    struct budget *budget;
    struct umc_machine *machine;
    struct machine_cursor *cursor; /* to see whether a state is final */
};

static struct machine *get_machine(struct language_model *base, const char *name)
{
    struct umc_model *model = (struct umc_model *)base;
    if (name != NULL) {
        diagnostic_hint(
            diagnostics_error(model->base.diagnostics, NO_SPAN, "a UMC model has no process '%s'", name),
            "leave the name out; the objects always run together");
        return NULL;
    }
    if (model->machine == NULL)
        model->machine =
            umc_machine_new(model->system, UMC_TRIAL_STATES, model->budget, model->base.diagnostics);
    return model->machine == NULL ? NULL : &model->machine->base;
}

static void free_machine(struct umc_model *model)
{
    if (model->cursor != NULL)
        model->machine->base.operations->close(model->cursor);
    if (model->machine != NULL)
        machine_free(&model->machine->base);
}

/* Each question has a machine of its own, so that what one has filled the memory with is gone for the next.
 */
static struct language_answer decide(struct language_model *base, size_t question, bool by_product,
                                     const struct search_options *options)
{
    struct umc_model *model = (struct umc_model *)base, lasting = *model;
    model->budget = options->budget;
    model->machine = NULL;
    model->cursor = NULL;
    model->is_unsure = false;
    struct language_answer answer = kandisti_decide(base, question, by_product, options);
    if (model->is_unsure && answer.verdict != VERDICT_UNKNOWN) {
        language_answer_clear(&answer);
        answer.reason = g_strdup(budget_reason(options->budget));
    }
    free_machine(model);
    model->budget = lasting.budget;
    model->machine = lasting.machine;
    model->cursor = lasting.cursor;
    return answer;
}

/* A state whose step passes a limit has a step all the same. */
static bool is_final(struct umc_model *model, const uint64_t *state)
{
    struct machine *machine = &model->machine->base;
    if (model->cursor == NULL)
        model->cursor = machine->operations->open(machine);
    struct steps steps;
    if (machine->operations->expand(model->cursor, state, 1, &steps))
        return steps.first[1] == 0;
    model->is_unsure |= !budget_is_open(model->budget);
    return false;
}

static struct umc_store *lock_store(void *model)
{
    struct umc_store *store = ((struct umc_model *)model)->machine->store;
    pthread_mutex_lock(&store->lock);
    return store;
}

static event_id state_labels(struct kandisti_model *base, const uint64_t *state)
{
    struct umc_model *model = (struct umc_model *)base;
    bool final = model->asks_final && is_final(model, state);
    struct umc_store *store = lock_store(model);
    umc_load_state(store, state);
    event_id labels = umc_state_labels(model->system, &store->heap, store->cells, final);
    model->is_unsure |= store->heap.failed;
    pthread_mutex_unlock(&store->lock);
    return labels;
}

static event_id state_event(struct language_model *model, const uint64_t *state)
{
    return state_labels((struct kandisti_model *)model, state);
}

static char *state_text(struct language_model *model, const uint64_t *state)
{
    struct umc_store *store = lock_store(model);
    char *text = umc_state_text(store, state);
    pthread_mutex_unlock(&store->lock);
    return text;
}

static char *step_text(struct language_model *model, const uint64_t *source, event_id event,
                       const uint64_t *target)
{
    struct umc_store *store = lock_store(model);
    char *text = umc_step_text(store, source, event, target);
    pthread_mutex_unlock(&store->lock);
    return text;
}

static void free_model(struct language_model *base)
{
    struct umc_model *model = (struct umc_model *)base;
    free_machine(model);
    umc_system_free(model->system);
    kandisti_model_clear(&model->base);
    g_free(model);
}

static struct language_model *load(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics)
{
    static const struct language_operations operations = {
        .add_formulas = kandisti_add_formulas,
        .decide = decide,
        .machine = get_machine,
        .event_text = kandisti_event_text,
        .state_text = state_text,
        .state_event = state_event,
        .step_text = step_text,
        .free = free_model,
    };
    struct umc_model *model = g_new0(struct umc_model, 1);
    kandisti_model_init(&model->base, &operations, budget, diagnostics);
    model->budget = budget;
    model->system = umc_system_read(source, model->base.labels, diagnostics);
    if (model->system == NULL) {
        free_model(&model->base.base);
        return NULL;
    }
    model->base.base.is_thread_safe = true;
    model->base.state_labels = model->system->state_rules->len > 0 ? state_labels : NULL;
    model->asks_final = umc_rules_ask_final(model->system);
    return &model->base.base;
}

const struct language umc_language = {.name = "umc", .ending = ".umc", .load = load};
