/* Input texts, and places in them. */
#ifndef CSPT_SOURCE_SOURCE_H
#define CSPT_SOURCE_SOURCE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct diagnostics;

enum { SOURCE_MAXIMUM_BYTES = 256 << 20 };

/* Immutable. `text` holds the bytes as they were read, followed by a NUL. */
struct source {
    char *path;
    char *text;
    size_t length;
    /* Where the content begins: past a UTF-8 byte-order mark, if there is one. */
    uint32_t start;
    uint32_t *line_starts;
    size_t line_count;
};

/* The bytes from `start` up to `end`. A span whose source is NULL is no place. */
struct span {
    const struct source *source;
    uint32_t start, end;
};
#define NO_SPAN ((struct span){0})

/* Both count from 1; a column counts characters. */
struct position {
    unsigned line, column;
};

/* NULL after an error, which is placed at `mention` (an include, say) or else names the file. */
struct source *source_read(const char *path, struct span mention, struct diagnostics *diagnostics);
/* Copies its arguments. `path` is only shown in messages. */
struct source *source_from_text(const char *path, const char *text);
struct source *source_from_bytes(const char *path, const char *bytes, size_t length);
void source_free(struct source *source);

struct span source_whole(const struct source *source);
/* The line without its ending; the last one if there are fewer. */
struct span source_line(const struct source *source, unsigned line);
struct position span_position(struct span span);
/* Valid UTF-8, whatever the file holds. Free with g_free. */
char *span_text(struct span span);
#endif
