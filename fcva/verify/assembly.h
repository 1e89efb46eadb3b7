/* The components as an ensemble, and the side conditions that concern their alphabets. */
#ifndef FCVA_VERIFY_ASSEMBLY_H
#define FCVA_VERIFY_ASSEMBLY_H
#include "fcva/verify/verification.h"

/* Compiles the components side by side, and fills in the ensemble, the monitors' elements and the
 * fingerprints. False after an error or once the budget has ended. */
bool assembly_build(struct verification *verification);

/* Reports each component that has been seen to offer an event outside its alphabet. False if any has. */
bool assembly_respects_alphabets(const struct verification *verification);
/* Warns of each component that can refuse to let time pass while it offers nothing but inputs. */
void assembly_warn_of_input_deadlines(const struct verification *verification);
/* Adds the three conditions of disjointness to the report, and returns whether all hold. */
bool assembly_is_disjoint(struct verification *verification);

/* Appends a side condition to the report, and returns it. Takes `detail`. */
json_t *assembly_add_condition(struct verification *verification, const char *name, enum verdict holds,
                               char *detail);
/* A component or an assumption, as the modeller calls it. Free with g_free. */
char *assembly_element_name(const struct verification *verification, const struct element *element);
#endif
