#include "fcva/languages/table.h"

const struct language *const language_table[] = {
    NULL,
};
