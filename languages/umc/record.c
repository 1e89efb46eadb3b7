#include "languages/umc/record.h"

struct recorder {
    struct umc_store *store;
    uint32_t object;
    const umc_value *before;
    bool knows_queue; /* the moves will be used only with this queue */
    uint32_t *words;  /* from the budget */
    size_t length, count;
    bool failed;
};

static void add_words(struct recorder *recorder, const uint32_t *words, size_t count)
{
    recorder->failed = recorder->failed || !budget_reserve(recorder->store->budget, &recorder->words,
                                                           recorder->length + count, sizeof *words);
    if (!recorder->failed)
        memcpy(recorder->words + recorder->length, words, count * sizeof *words);
    recorder->length += count;
}

static uint32_t add_changes(struct recorder *recorder, const struct umc_step *step)
{
    struct umc_store *store = recorder->store;
    uint32_t count = 0, object = recorder->object,
             first_cell = umc_object_at(store->system, object)->first_cell;
    for (uint32_t field = store->first_field[object]; field < store->first_field[object + 1]; field++) {
        uint32_t cell = store->fields[field].cell - first_cell;
        umc_value value = step->cells[cell];
        if (cell == UMC_CELL_QUEUE && recorder->knows_queue && step->send_count > 0)
            value = umc_deliver(&store->heap, value, umc_delivery(&store->heap, step, object));
        if (value == recorder->before[cell])
            continue;
        uint32_t code = umc_code_of(store, field, value);
        recorder->failed |= code == NUMBERING_NONE;
        add_words(recorder, (uint32_t[]){field, code}, 2);
        count++;
    }
    return count;
}

static uint32_t add_deliveries(struct recorder *recorder, const struct umc_step *step)
{
    struct umc_store *store = recorder->store;
    size_t first = recorder->length;
    for (size_t i = 0; i < step->send_count && !recorder->failed; i++) {
        uint32_t target = step->sends[i].target, field = store->first_field[target] + UMC_CELL_QUEUE;
        bool needed = umc_is_active(umc_object_at(store->system, target)) &&
                      (target != recorder->object || !recorder->knows_queue);
        for (size_t k = first; needed && k < recorder->length; k += 2)
            needed = recorder->words[k] != field;
        if (needed)
            add_words(recorder, (uint32_t[]){field, umc_vector_of(umc_delivery(&store->heap, step, target))},
                      2);
    }
    return (recorder->length - first) / 2;
}

static void record_step(const struct umc_step *step, void *context)
{
    struct recorder *recorder = context;
    size_t start = recorder->length;
    struct umc_move move = {.event = step->event};
    add_words(recorder, (const uint32_t *)&move, sizeof move / sizeof(uint32_t));
    move.change_count = add_changes(recorder, step);
    move.delivery_count = add_deliveries(recorder, step);
    if (!recorder->failed)
        memcpy(recorder->words + start, &move, sizeof move);
    recorder->count++;
}

const struct umc_moves *umc_record_moves(struct umc_memory *memory, struct umc_store *store, uint32_t object,
                                         const uint32_t *codes, const struct umc_transition *transition)
{
    struct umc_stepper *stepper = &store->stepper;
    struct recorder recorder = {store, object, umc_load_object(store, object, codes),
                                .knows_queue = transition == NULL};
    umc_stepper_turn_to(stepper, object, recorder.before, record_step, &recorder);
    if (transition == NULL)
        umc_visit_steps(stepper);
    else
        umc_visit_step_of(stepper, transition);
    struct umc_moves *moves = NULL;
    struct umc_fault *fault = NULL;
    if (!recorder.failed && !store->heap.failed && budget_is_open(store->budget) &&
        (!umc_has_faulted(stepper) ||
         (fault = arena_allocate(&memory->arena, memory->budget, sizeof *fault)) != NULL))
        moves = arena_allocate(&memory->arena, memory->budget,
                               sizeof *moves + recorder.length * sizeof(uint32_t));
    if (moves != NULL) {
        if (fault != NULL)
            *fault = stepper->runner.fault;
        *moves = (struct umc_moves){umc_priority(stepper->class, recorder.before), fault, recorder.count};
        if (recorder.length > 0)
            memcpy(moves->moves, recorder.words, recorder.length * sizeof(uint32_t));
    }
    budget_release(recorder.words);
    return moves;
}
