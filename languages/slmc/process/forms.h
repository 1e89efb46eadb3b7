/* Tells when two threads are the same process, wherever they were written. It ignores the spelling of bound
 * names, the place and order of `new`, unused names, `0`, and the order of branches and of parallel parts
 * that differ in more than their names. A call under a prefix stays folded. */
#ifndef LANGUAGES_SLMC_PROCESS_FORMS_H
#define LANGUAGES_SLMC_PROCESS_FORMS_H
#include "languages/slmc/process/state.h"

struct pi_forms *pi_forms_new(const struct slmc_file *file, struct budget *budget);
void pi_forms_free(struct pi_forms *forms);
const struct pi_form *pi_form_numbered(const struct pi_forms *forms, uint32_t number);

/* The thread that `part` is, with the space's `values` for its free variables. */
const struct pi_thread *pi_thread_new(struct pi_space *space, const struct pi_part *part);
#endif
