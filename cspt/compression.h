/* The ways of making an explicit machine smaller. Each keeps its traces, stable failures and divergences.
 * `chase` is an operator, and not one of them. */
#ifndef CSPT_COMPRESSION_H
#define CSPT_COMPRESSION_H

enum compression {
    COMPRESSION_EXPLICATE,
    COMPRESSION_STRONG,    /* sbisim */
    COMPRESSION_BRANCHING, /* divergence-preserving branching bisimulation */
    COMPRESSION_DELAY,     /* dbisim */
    COMPRESSION_WEAK,      /* wbisim */
    COMPRESSION_TAU_LOOPS, /* tau_loop_factor */
    COMPRESSION_DIAMOND,
    COMPRESSION_NORMAL,
};
#endif
