/* The library at the end of the script. */
#include <string.h>

#include "umlrt-import/write/write.h"

void write_lines(struct writer *writer, const char *const *lines, const char *features)
{
    g_string_append_c(writer->out, '\n');
    for (; *lines != NULL; lines++) {
        bool is_optional = (*lines)[1] == ':';
        const char *text = *lines + (is_optional ? 2 : 0);
        if (is_optional && strchr(features, **lines) == NULL)
            continue;
        /* The rest of a list of parameters joins its line. */
        bool joins = g_str_has_prefix(text, "    ,") || g_str_has_prefix(text, "    )");
        if (joins)
            g_string_truncate(writer->out, writer->out->len - 1);
        g_string_append_printf(writer->out, "%s%s\n", joins ? "" : "  ", text + (joins ? 4 : 0));
    }
}

void write_timed_lines(struct writer *writer, const char *const *lines)
{
    for (g_string_append_c(writer->out, '\n'); *lines != NULL; lines++)
        g_string_append_printf(writer->out, "%s\n", *lines);
}

static void write_helpers(struct writer *writer)
{
    if ((writer->helpers & HELPER_QUOTIENT) != 0)
        g_string_append(writer->out, "\n-- C++ rounds a quotient towards zero.\n"
                                     "quot(a, b) = if (a < 0) == (b < 0) then a / b else -((-a) / b)\n"
                                     "rem(a, b) = a - b * quot(a, b)\n");
    if ((writer->helpers & HELPER_BITS) != 0)
        g_string_append(writer->out, "\nbit_and(a, b) =\n"
                                     "  if a == 0 or b == -1 then a else if b == 0 or a == -1 then b\n"
                                     "  else 2 * bit_and(a / 2, b / 2) + (a % 2) * (b % 2)\n"
                                     "bit_or(a, b) = a - bit_and(a, b) + b\n"
                                     "bit_xor(a, b) = bit_or(a, b) - bit_and(a, b)\n");
    if ((writer->helpers & HELPER_SHIFT) != 0)
        g_string_append(writer->out, "\npower(n) = if n <= 0 then 1 else 2 * power(n - 1)\n");
}

void write_runtime(struct writer *writer)
{
    g_string_append(writer->out, "\n-- The run-time library\n");
    write_helpers(writer);
    write_queue_clock(writer);
    write_timer_clocks(writer);
    g_string_append(writer->out,
                    "\nUntimed {\n"
                    "  -- Once a bound is broken, the model says nothing about what follows: time stops.\n"
                    "  Fault(event) = event -> Fault(event)\n");
    write_queue_library(writer);
    write_timer_library(writer);
    write_thread_library(writer);
    write_registry_library(writer);
    write_rest_library(writer);
    g_string_append(writer->out, "}\n");
}
