/* The finished translation in the modeller's terms. */
#ifndef UMLRT_IMPORT_NAMES_NAMES_H
#define UMLRT_IMPORT_NAMES_NAMES_H
#include <jansson.h>

#include "cctl2cspt/vocabulary.h"
#include "umlrt-import/write/write.h"

const struct vocabulary *names_vocabulary(struct writer *writer);
const char *names_starter_requirements(struct writer *writer);
/* The caller owns these. */
json_t *names_description(struct writer *writer);
json_t *names_describe_event(const struct writer *writer, const char *event);
/* See import_describe_growth (growth.c). */
char *names_describe_growth(struct writer *writer, const char *component, const char *states);

struct atom;

/* A requirement's condition as a term over the fields of a channel (condition.c). */
struct condition {
    struct writer *writer;
    const struct atom *atom;
    struct diagnostics *diagnostics;
    /* Given for a payload. For attributes they are found, and stay NULL if it names none. */
    const struct actor *actor;
    const struct channel *channel;
    bool is_about_attributes, has_failed;
    const char *unknown_name;
};
struct term *condition_term(struct condition *condition, const struct action_expression *expression);
#endif
