/* The explorer's commands, apart from where their lines come from. */
#ifndef FCVA_EXPLORE_EXPLORER_H
#define FCVA_EXPLORE_EXPLORER_H
#include "cctl2cspt/claims.h"
#include "fcva/explore/walk.h"
#include "fcva/output/terminal.h"
#include "refine/check.h"

struct explorer {
    struct walk walk;
    const struct process *process; /* the one that was named */
    struct claims *claims;         /* the props that formulas may use */
    const struct search_options *search;
    struct terminal *terminal;
    GPtrArray *formulas; /* of struct source: they must outlive the script */
};

/* Carries out one line. False if it asks to leave. */
bool explorer_execute(struct explorer *explorer, const char *line);
/* The steps so far, as a counterexample is described. */
json_t *explorer_describe_run(const struct explorer *explorer);
/* The commands, and the events that can happen now. The array frees them. */
GPtrArray *explorer_words(const struct explorer *explorer);
#endif
