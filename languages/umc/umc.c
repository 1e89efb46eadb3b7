#include "languages/umc/umc.h"

#include "languages/kandisti/model.h"
#include "languages/umc/facts.h"
#include "languages/umc/machine.h"
#include "languages/umc/text.h"

struct umc_model {
    struct kandisti_model base;
    struct umc_system *system;
    bool asks_final;
    struct source *vocabulary;
    struct budget *budget;
    struct umc_machine *machine;   /* made when it is first needed */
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
    if (model->machine == NULL)
        return NULL;
    model->machine->is_probing = &model->base.is_probing;
    return &model->machine->base;
}

/* If its steps cannot be worked out, it is not known whether it has any. */
static bool is_final(struct umc_model *model, const uint64_t *state)
{
    struct machine *machine = &model->machine->base;
    if (model->cursor == NULL)
        model->cursor = machine->operations->open(machine);
    bool was_probing = model->base.is_probing;
    model->base.is_probing = false;
    struct steps steps;
    bool is_known = machine->operations->expand(model->cursor, state, 1, &steps);
    model->base.is_probing = was_probing;
    model->base.is_unsure |= !is_known;
    return is_known && steps.first[1] == 0;
}

static struct umc_store *lock_store(void *model)
{
    struct umc_store *store = ((struct umc_model *)model)->machine->store;
    pthread_mutex_lock(&store->lock);
    return store;
}

static event_id state_event(struct language_model *base, const uint64_t *state)
{
    struct umc_model *model = (struct umc_model *)base;
    bool final = model->asks_final && is_final(model, state);
    struct umc_store *store = lock_store(model);
    umc_load_state(store, state);
    event_id labels = umc_state_labels(model->system, &store->heap, store->cells, final);
    model->base.is_unsure |= store->heap.failed;
    pthread_mutex_unlock(&store->lock);
    return labels;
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
    if (model->cursor != NULL)
        model->machine->base.operations->close(model->cursor);
    if (model->machine != NULL)
        machine_free(&model->machine->base);
    source_free(model->vocabulary);
    umc_system_free(model->system);
    kandisti_model_clear(&model->base);
    g_free(model);
}

/* A text in which the name of every label occurs. */
static struct source *vocabulary_of(const struct umc_system *system, const struct source *source)
{
    g_autoptr(GString) text = g_string_new("Runtime_Error return OUT ERR true false null");
    for (guint i = 0; i <= system->included->len; i++) {
        const struct source *part = i == 0 ? source : system->included->pdata[i - 1];
        g_string_append_len(g_string_append_c(text, '\n'), part->text + part->start,
                            (gssize)(part->length - part->start));
    }
    return source_from_bytes(source->path, text->str, text->len);
}

static struct language_model *load(const struct source *source, struct budget *budget,
                                   struct diagnostics *diagnostics)
{
    static const struct language_operations operations = {
        .add_formulas = kandisti_add_formulas,
        .decide = kandisti_decide,
        .decide_at = kandisti_decide_at,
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
    model->base.source = model->vocabulary = vocabulary_of(model->system, source);
    model->asks_final = umc_rules_ask_final(model->system);
    return &model->base.base;
}

const struct language umc_language = {.name = "umc", .ending = ".umc", .load = load};
