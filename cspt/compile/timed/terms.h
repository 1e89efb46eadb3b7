/* Terms as the evaluator first builds them, before windows count down and markers age; and what their futures
 * ask of each marker. */
#ifndef CSPT_COMPILE_TIMED_TERMS_H
#define CSPT_COMPILE_TIMED_TERMS_H
#include "cspt/compile/timed/automaton.h"

struct symbol;

struct term_notes *term_notes_new(struct budget *budget);
void term_notes_free(struct term_notes *notes);

/* Evaluates calls until the term is a menu, an operator, a window, or something that sets a marker; and makes
 * one menu of an untimed choice of menus. If that
 * fails it gives up or, where `tentative`, returns NULL. */
const struct process *timed_evaluate(struct timed_automaton *automaton, const struct process *term,
                                     bool tentative);
/* Whether the operator can make an event with a guard urgent, or let it hold another back. */
bool timed_negates_guards(const struct process *term);

/* Adds to `*use` what `term` and all that follows it ask of the marker. False if they never read it. */
bool timed_marker_use(struct timed_automaton *automaton, const struct symbol *marker,
                      const struct process *term, struct clock_use *use);
#endif
