/* Which steps of a run get a line on the terminal. */
#ifndef FCVA_OUTPUT_LINES_H
#define FCVA_OUTPUT_LINES_H
#include "fcva/output/fields.h"

enum line {
    LINE_NONE,   /* bookkeeping */
    LINE_ASIDE,  /* it does not lead to the end of the run */
    LINE_FOLDED, /* it does, but is only counted */
    LINE_SHOWN,
};

enum detail {
    DETAIL_END, /* the run only illustrates */
    DETAIL_CAUSE,
    DETAIL_ALL,
};

/* One for each step. Free with g_free. */
enum line *lines_choose(const json_t *run, enum detail detail);
#endif
