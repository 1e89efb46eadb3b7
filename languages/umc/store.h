/* The states of a system, packed into words.
 *
 * Each cell that can change is a field. A field numbers its values in the order in which they turn up; the
 * number is the value's code, and the initial value has code 0. A packed state has the codes side by side. No
 * range is declared in UMC, so the widths are guessed from a short trial search. A state with a code that is
 * too wide is an outlier: it is kept in a table, and its words hold its number there. A wrong guess thus
 * costs time and memory, and never a state.
 *
 * Threads share a store under its lock. The layout does not change once a search has begun. */
#ifndef LANGUAGES_UMC_STORE_H
#define LANGUAGES_UMC_STORE_H
#include <pthread.h>

#include "languages/umc/step.h"

/* The lowest bit of an outlier; its number is above it. */
enum { UMC_OUTLIER = 1 };

struct umc_field {
    uint32_t cell; /* among those of all objects */
    uint32_t word;
    uint8_t shift, width;
    uint64_t largest; /* the largest code that fits */
    struct numbering *values;
};

struct umc_store {
    const struct umc_system *system;
    struct budget *budget;
    uint32_t words, bits, field_count;
    struct umc_field *fields;
    /* By object, and one more. An active object's first fields are its control, suspension and queue. */
    uint32_t *first_field;
    uint32_t *active, active_count; /* the objects that have states */

    pthread_mutex_t lock; /* guards the rest, and the fields' values */
    struct umc_heap heap;
    struct umc_stepper stepper;
    umc_value *cells; /* of all objects; those that are no field keep their initial values */
    struct numbering *outliers;
    uint8_t *scratch;
};

/* All widths are 0 at first. Borrows its arguments. NULL after an error or once the budget has ended. */
struct umc_store *umc_store_new(const struct umc_system *system, struct budget *budget,
                                struct diagnostics *diagnostics);
void umc_store_free(struct umc_store *store);
/* Chooses the widths from the values so far, and forgets all states. `earlier` has each field's number of
 * values halfway through the trial, or is NULL if the trial has seen every state. */
void umc_store_lay_out(struct umc_store *store, const uint32_t *earlier);

/* For a state that is no outlier; it needs no lock. */
static inline void umc_unpack_fitting(const struct umc_store *store, const uint64_t *state, uint32_t *codes)
{
    for (uint32_t i = 0, count = store->field_count; i < count; i++)
        codes[i] = state[store->fields[i].word] >> store->fields[i].shift & store->fields[i].largest;
}
void umc_unpack(const struct umc_store *store, const uint64_t *state, uint32_t *codes);
/* False once the budget has ended. */
bool umc_pack(struct umc_store *store, const uint32_t *codes, uint64_t *state);

/* NUMBERING_NONE once the budget has ended. */
uint32_t umc_code_of(struct umc_store *store, uint32_t field, umc_value value);
umc_value umc_value_of(const struct umc_store *store, uint32_t field, uint32_t code);
/* Puts an object's values into the store's cells, and returns its first. */
umc_value *umc_load_object(struct umc_store *store, uint32_t object, const uint32_t *codes);
/* The same for all objects. */
void umc_load_state(struct umc_store *store, const uint64_t *state);
#endif
