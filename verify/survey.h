/* Which of many events can occur in the system, found in one search of each group. That is the shared
 * one if it is complete. */
#ifndef VERIFY_SURVEY_H
#define VERIFY_SURVEY_H
#include "refine/compose/product.h"
#include "verify/verifier.h"

struct survey {
    struct verifier *verifier;
    GPtrArray *products;  /* by group; NULL for one that has no wanted event */
    GPtrArray *own;       /* those of them that are not shared */
    struct walk *walk;    /* a long run, made if some product is incomplete; or NULL */
    GHashTable *occurred; /* the events that were seen */
    bool by_zones;        /* then it has none of these, and asks the zones */
};

/* The wanted events are among those of the claims and the probes. */
struct survey survey_make(struct verifier *verifier, const struct event_set *wanted, size_t limit);
void survey_clear(struct survey *survey);

/* Whether one of the wanted `events` can occur. A pass is certain only where no other group stops time. */
enum verdict survey_finds(const struct survey *survey, const struct event_set *events);
/* A confirmed run that ends with one of them, or NULL. */
struct run *survey_run_to_event(const struct survey *survey, const struct event_set *events);
/* A confirmed run along a path in one of the products, or NULL. Takes `path`, which may be NULL. */
struct run *survey_run_along(const struct survey *survey, const struct product *product, GArray *path);
#endif
