/* The second half of a step: running the transitions that a stepper has chosen. Each function visits the
 * steps that result. */
#ifndef LANGUAGES_UMC_FIRE_H
#define LANGUAGES_UMC_FIRE_H
#include "languages/umc/step.h"

/* Fires those in `chosen`, in every order that the class allows. */
void umc_fire_chosen(struct umc_stepper *stepper);
/* Goes on with the answer that is `taken`. */
void umc_resume(struct umc_stepper *stepper);
void umc_lose_taken(struct umc_stepper *stepper);
/* Gives the parameters their values from `trigger`. */
void umc_bind_trigger(struct umc_stepper *stepper);
/* False, with a fault at the transition, if the steps from this state have been too much work. */
bool umc_may_go_on(struct umc_stepper *stepper, const struct umc_transition *transition);
#endif
