/* The explorer for the languages beside CSP: a run through a front end's machine, made by hand. */
#ifndef FCVA_LANGUAGES_TOUR_H
#define FCVA_LANGUAGES_TOUR_H
#include "fcva/output/terminal.h"
#include "languages/language.h"

struct tour {
    struct language_model *model;
    struct machine *machine;
    struct search_options search; /* with the model's budget */
    GPtrArray *sources;           /* outlives the model, and takes the formulas that are typed */
    struct diagnostics *diagnostics;
    struct terminal *terminal;
    /* These belong to the tour. */
    struct machine_cursor *cursor;
    GArray *states, *events; /* there is one more state, of the machine's words */
    size_t position;         /* the steps from here on were taken back, and can be taken again */
};

/* Fill in the first six fields before. */
void tour_start(struct tour *tour);
void tour_clear(struct tour *tour);
/* Carries out one line. False if it asks to leave. */
bool tour_execute(struct tour *tour, const char *line);
/* The commands, and the labels that can happen now. The array frees them. */
GPtrArray *tour_words(const struct tour *tour);
/* The steps so far, as a counterexample is described. */
json_t *tour_describe_run(const struct tour *tour);
#endif
