/* Seeded random scripts over all the process operators, untimed or timed. Each declares `channel a, b, c` and
 * `channel d : {0, 1}`, and defines the finite-state processes IMPL and SPEC. SPEC is often a loosened or
 * slightly altered IMPL, so that refinements both pass and fail. */
#ifndef TESTS_SUPPORT_RANDOM_PROCESS_H
#define TESTS_SUPPORT_RANDOM_PROCESS_H
#include "cspt/script.h"

struct random_shape {
    bool timed;        /* CSP+T rather than plain CSPM */
    bool compressions; /* wrap some subprocesses in compression functions (never `chase`) */
    bool assertions;   /* end with one assertion for every property and model */
    unsigned depth;    /* of the operators above the sequential definitions; 2 or 3 keeps it small */
    bool networks;     /* only the operators that become rules, so that there are many leaves to merge */
};

/* The same seed and shape give the same text, and `compressions` changes nothing else in it. Free with
 * g_free. */
char *random_script_text(uint32_t seed, struct random_shape shape);
/* Loads any text. Shows the errors and gives NULL if that fails. */
struct script *random_script_load(const char *text, bool timed, struct budget *budget);
#endif
