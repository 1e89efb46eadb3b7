#include "languages/slmc/process/packing.h"

#include "languages/slmc/process/forms.h"

enum { LONGEST_NUMBER = 5 };

struct packer {
    uint8_t *next;
    uint32_t *marks, *met, met_count;
    bool for_show;
};

/* Seven bits to a byte, the lowest first. */
static void put(struct packer *packer, uint32_t number)
{
    for (; number >= 128; number >>= 7)
        *packer->next++ = number | 128;
    *packer->next++ = number;
}

static uint32_t get(const uint8_t **bytes)
{
    uint32_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*bytes)++;
        number |= (uint32_t)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
}

static void put_names(struct packer *packer, const pi_name *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *mark = &packer->marks[pi_index(names[i])];
        if (*mark == 0) {
            packer->met[packer->met_count] = pi_index(names[i]);
            *mark = ++packer->met_count;
        }
        put(packer, (*mark - 1) << 1 | (names[i] & PI_PRIVATE));
        if (packer->for_show)
            put(packer, pi_spelling(names[i]));
    }
}

struct pi_packed pi_pack(struct pi_space *space, const struct pi_situation *situation, bool for_show)
{
    const struct pi_state *state = &situation->state;
    size_t names = situation->names.count;
    for (uint32_t i = 0; i < state->count; i++)
        names += state->threads[i]->form->arity;
    uint8_t *bytes = POOL_TAKE(&space->pool, uint8_t, (3 + state->count + 2 * names) * LONGEST_NUMBER);
    struct packer packer = {bytes, pi_space_marks(space, state), POOL_TAKE(&space->pool, uint32_t, names), 0,
                            for_show};
    put(&packer, situation->tag);
    put(&packer, situation->names.count);
    put_names(&packer, situation->names.items, situation->names.count);
    put(&packer, state->count);
    for (uint32_t i = 0; i < state->count; i++) {
        const struct pi_thread *thread = state->threads[i];
        put(&packer, for_show ? thread->form->number : thread->form->shape);
        put_names(&packer, thread->names, thread->form->arity);
    }
    for (uint32_t i = 0; i < packer.met_count; i++)
        packer.marks[packer.met[i]] = 0;
    return (struct pi_packed){bytes, packer.next - bytes};
}

static void get_names(const uint8_t **bytes, pi_name *names, uint32_t count, bool for_show,
                      struct pi_state *state)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t code = get(bytes);
        names[i] = pi_name_of(for_show ? get(bytes) : 0, code >> 1) | (code & PI_PRIVATE);
        state->next_index = MAX(state->next_index, (code >> 1) + 1);
    }
}

struct pi_situation pi_unpack(struct pi_space *space, const uint8_t *bytes, bool for_show)
{
    struct pi_situation situation = {.tag = get(&bytes)};
    struct pi_state *state = &situation.state;
    situation.names.count = get(&bytes);
    situation.names.items = POOL_TAKE(&space->pool, pi_name, situation.names.count);
    get_names(&bytes, situation.names.items, situation.names.count, for_show, state);
    state->count = get(&bytes);
    state->threads = POOL_TAKE(&space->pool, const struct pi_thread *, state->count);
    for (uint32_t i = 0; i < state->count; i++) {
        const struct pi_form *form = pi_form_numbered(space->forms, get(&bytes));
        struct pi_thread *thread = pool_take(&space->pool, sizeof *thread + form->arity * sizeof(pi_name));
        thread->form = form;
        get_names(&bytes, thread->names, form->arity, for_show, state);
        state->threads[i] = thread;
    }
    return situation;
}
