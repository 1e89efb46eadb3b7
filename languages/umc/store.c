#include "languages/umc/store.h"

#include "languages/umc/control.h"
#include "refine/store/hash.h"

/* A field that still gained values late in the trial gets at least this many bits more than it has needed. */
enum { BITS_FOR_GROWTH = 6, CODE_BITS = 32, MOST_BYTES_OF_A_CODE = 5 };

static bool evaluate(struct umc_store *store, uint32_t place, umc_value *value,
                     struct diagnostics *diagnostics)
{
    if (umc_run(&store->stepper.runner, &place, value) == UMC_FINISHED)
        return true;
    umc_fault_report(store->stepper.runner.fault, diagnostics);
    return false;
}

static bool initialise_object(struct umc_store *store, uint32_t number, struct diagnostics *diagnostics)
{
    const struct umc_object *object = umc_object_at(store->system, number);
    umc_value *cells = store->cells + object->first_cell;
    cells[UMC_CELL_CONTROL] =
        umc_is_active(object) ? umc_initial_control(&store->heap, object->class) : UMC_EMPTY;
    cells[UMC_CELL_QUEUE] = UMC_EMPTY;
    umc_stepper_turn_to(&store->stepper, number, cells, NULL, NULL);
    bool ok = !store->heap.failed && budget_is_open(store->budget);
    for (uint32_t cell = UMC_FIRST_ATTRIBUTE; ok && cell < umc_cell_count(object->class); cell++)
        ok = evaluate(store, umc_attribute_at(object->class, cell)->initial, &cells[cell], diagnostics);
    for (guint i = 0; ok && i < object->settings->len; i++) {
        const struct umc_setting *setting = &g_array_index(object->settings, struct umc_setting, i);
        ok = evaluate(store, setting->value, &cells[setting->cell], diagnostics);
    }
    for (uint32_t cell = 0; ok && umc_is_active(object) && cell < umc_cell_count(object->class); cell++) {
        if (cell >= UMC_FIRST_ATTRIBUTE && !umc_attribute_at(object->class, cell)->is_assigned)
            continue;
        store->fields[store->field_count] = (struct umc_field){
            .cell = object->first_cell + cell, .values = numbering_new(sizeof(umc_value), store->budget)};
        ok = umc_code_of(store, store->field_count++, cells[cell]) != NUMBERING_NONE;
    }
    if (umc_is_active(object))
        store->active[store->active_count++] = number;
    store->first_field[number + 1] = store->field_count;
    return ok;
}

struct umc_store *umc_store_new(const struct umc_system *system, struct budget *budget,
                                struct diagnostics *diagnostics)
{
    struct umc_store *store = g_new(struct umc_store, 1);
    *store = (struct umc_store){
        .system = system,
        .budget = budget,
        .words = 1,
        .bits = 1 + CODE_BITS,
        .fields = budget_allocate(budget, system->cell_count, sizeof(struct umc_field)),
        .first_field = budget_allocate(budget, system->objects->len + 1, sizeof(uint32_t)),
        .active = budget_allocate(budget, system->objects->len, sizeof(uint32_t)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .cells = budget_allocate(budget, system->cell_count, sizeof(umc_value)),
        .outliers = numbering_new(0, budget),
        .scratch = budget_allocate(budget, system->cell_count, MOST_BYTES_OF_A_CODE),
    };
    umc_heap_start(&store->heap, budget);
    bool ok = umc_stepper_start(&store->stepper, system, &store->heap) && budget_is_open(budget);
    for (uint32_t object = 0; ok && object < system->objects->len; object++)
        ok = initialise_object(store, object, diagnostics);
    if (!ok)
        g_clear_pointer(&store, umc_store_free);
    return store;
}

void umc_store_free(struct umc_store *store)
{
    if (store == NULL)
        return;
    for (uint32_t i = 0; i < store->field_count; i++)
        numbering_free(store->fields[i].values);
    budget_release(store->fields);
    budget_release(store->first_field);
    budget_release(store->active);
    umc_stepper_clear(&store->stepper);
    umc_heap_clear(&store->heap);
    budget_release(store->cells);
    numbering_free(store->outliers);
    budget_release(store->scratch);
    g_free(store);
}

static bool is_growing(const struct umc_field *field, uint32_t earlier)
{
    uint32_t count = numbering_count(field->values);
    return count > 8 && count > earlier + earlier / 8;
}

/* Fills the words in turn, since no field may straddle two. Returns what is left of each. */
static GArray *assign_words(struct umc_store *store)
{
    GArray *spare = g_array_append_vals(g_array_new(FALSE, FALSE, 1), (uint8_t[]){63}, 1);
    for (uint32_t i = 0; i < store->field_count; i++) {
        struct umc_field *field = &store->fields[i];
        if (field->width > g_array_index(spare, uint8_t, spare->len - 1))
            g_array_append_vals(spare, (uint8_t[]){64}, 1);
        field->word = spare->len - 1;
        g_array_index(spare, uint8_t, field->word) -= field->width;
    }
    return spare;
}

/* The bits that are left over go first to the fields that have changed, one each; then to those that grow;
 * and then to those that have not changed yet. */
static void share_spare_bits(struct umc_store *store, const uint32_t *earlier, uint8_t *spare)
{
    for (unsigned round = 0; round <= CODE_BITS; round++) {
        for (uint32_t i = 0; i < store->field_count; i++) {
            struct umc_field *field = &store->fields[i];
            bool wants = round == 0          ? field->width > 0
                         : round < CODE_BITS ? is_growing(field, earlier[i])
                                             : field->width == 0;
            if (wants && spare[field->word] > 0 && field->width < CODE_BITS) {
                field->width++;
                spare[field->word]--;
            }
        }
    }
}

void umc_store_lay_out(struct umc_store *store, const uint32_t *earlier)
{
    for (uint32_t i = 0; i < store->field_count; i++) {
        struct umc_field *field = &store->fields[i];
        uint64_t count = numbering_count(field->values);
        unsigned width = bit_width(count - 1 + (earlier == NULL ? 0 : count / 4));
        field->width =
            MIN(CODE_BITS, width + (earlier != NULL && is_growing(field, earlier[i]) ? BITS_FOR_GROWTH : 0));
    }
    g_autoptr(GArray) spare = assign_words(store);
    if (earlier != NULL)
        share_spare_bits(store, earlier, (uint8_t *)spare->data);
    uint32_t word = 0, used = 1;
    for (uint32_t i = 0; i < store->field_count; i++) {
        struct umc_field *field = &store->fields[i];
        used = field->word == word ? used : 0;
        word = field->word;
        field->shift = used % 64; /* a field without bits may come after a full word */
        field->largest = low_bits(field->width);
        used += field->width;
    }
    store->words = spare->len;
    store->bits = MAX(64 * word + used, 1 + CODE_BITS);
    numbering_free(store->outliers);
    store->outliers = numbering_new(0, store->budget);
}

/* An outlier's codes are kept seven bits to a byte, with the high bit set where more follow. */
static bool pack_outlier(struct umc_store *store, const uint32_t *codes, uint64_t *state)
{
    uint8_t *end = store->scratch;
    for (uint32_t i = 0; i < store->field_count; i++) {
        uint32_t code = codes[i];
        for (; code >= 0x80; code >>= 7)
            *end++ = code | 0x80;
        *end++ = code;
    }
    uint32_t number = numbering_add(store->outliers, store->scratch, end - store->scratch);
    memset(state, 0, store->words * sizeof *state);
    state[0] = (uint64_t)number << 1 | UMC_OUTLIER;
    return number != NUMBERING_NONE;
}

bool umc_pack(struct umc_store *store, const uint32_t *codes, uint64_t *state)
{
    memset(state, 0, store->words * sizeof *state);
    for (uint32_t i = 0; i < store->field_count; i++) {
        const struct umc_field *field = &store->fields[i];
        if (codes[i] > field->largest)
            return pack_outlier(store, codes, state);
        state[field->word] |= (uint64_t)codes[i] << field->shift;
    }
    return true;
}

void umc_unpack(const struct umc_store *store, const uint64_t *state, uint32_t *codes)
{
    if (!(state[0] & UMC_OUTLIER)) {
        umc_unpack_fitting(store, state, codes);
        return;
    }
    const uint8_t *next = numbering_key(store->outliers, state[0] >> 1, NULL);
    for (uint32_t i = 0; i < store->field_count; i++) {
        codes[i] = *next & 0x7f;
        for (unsigned shift = 7; *next++ & 0x80; shift += 7)
            codes[i] |= (uint32_t)(*next & 0x7f) << shift;
    }
}

uint32_t umc_code_of(struct umc_store *store, uint32_t field, umc_value value)
{
    return store->heap.failed ? NUMBERING_NONE
                              : numbering_add(store->fields[field].values, &value, sizeof value);
}

umc_value umc_value_of(const struct umc_store *store, uint32_t field, uint32_t code)
{
    return *(const umc_value *)numbering_key(store->fields[field].values, code, NULL);
}

umc_value *umc_load_object(struct umc_store *store, uint32_t object, const uint32_t *codes)
{
    for (uint32_t i = store->first_field[object]; i < store->first_field[object + 1]; i++)
        store->cells[store->fields[i].cell] = umc_value_of(store, i, codes[i]);
    return store->cells + umc_object_at(store->system, object)->first_cell;
}

void umc_load_state(struct umc_store *store, const uint64_t *state)
{
    g_autofree uint32_t *codes = g_new(uint32_t, store->field_count);
    umc_unpack(store, state, codes);
    for (uint32_t i = 0; i < store->field_count; i++)
        store->cells[store->fields[i].cell] = umc_value_of(store, i, codes[i]);
}
