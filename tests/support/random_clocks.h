/* Seeded random networks of timed automata, as CSP+T. Each defines IMPL and SPEC, and asserts that IMPL
 * refines SPEC in traces and in failures, that it is free of deadlock and of timelock, that it never does
 * `bad`, and that it cannot diverge. */
#ifndef TESTS_SUPPORT_RANDOM_CLOCKS_H
#define TESTS_SUPPORT_RANDOM_CLOCKS_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct clock_shape {
    int64_t scale; /* every constant is a multiple of it; it changes nothing else */
    /* Nothing is hidden or prioritised. Then no guard is negated, and the assertion about `bad` has the same
     * verdict at every scale. */
    bool closed;
};

/* Free with g_free. */
char *random_clocks_text(uint32_t seed, struct clock_shape shape);
/* Appends a .cspt and a .cctl text: nodes with watchdogs that report to one supervisor, and a listener that
 * hears every node. Whether a watchdog can bark, and what the listener does after a node has slipped, vary.
 */
void random_watchdogs(guint32 seed, GString *model, GString *requirements);
#endif
