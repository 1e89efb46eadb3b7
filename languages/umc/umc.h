/* UMC: objects with UML state machines that talk through queues. doc/reference/umc.md describes the language.
 *
 *   parser.h, system.h   the text, compiled to charts and to code for a stack machine
 *   value.h, run.h       values, and the running of that code
 *   step.h               the run-to-completion steps of one object
 *   store.h              the states of the system, packed into words
 *   moves.h, memo.h      each object's steps, remembered
 *   machine.h            the steps of the system
 *   facts.h, text.h      the labels of states; states and steps in words */
#ifndef LANGUAGES_UMC_UMC_H
#define LANGUAGES_UMC_UMC_H
#include "languages/language.h"

extern const struct language umc_language;
#endif
