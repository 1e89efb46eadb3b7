#include "cspt/source/source.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#include "cspt/source/diagnostics.h"

/* Takes `text`. */
static struct source *source_new(const char *path, char *text, size_t length)
{
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.path = g_strdup(path), .text = text, .length = length};
    source->start = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(starts, source->start);
    for (uint32_t next = 1; next <= length; next++)
        if (text[next - 1] == '\n' || (text[next - 1] == '\r' && text[next] != '\n'))
            g_array_append_val(starts, next);
    source->line_count = starts->len;
    source->line_starts = (uint32_t *)g_array_free(starts, FALSE);
    return source;
}

struct source *source_read(const char *path, struct span mention, struct diagnostics *diagnostics)
{
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    gsize length = 0;
    struct stat status;
    const char *problem = NULL, *hint = "check the path";
    if (stat(path, &status) != 0) {
        problem = g_strerror(errno);
    } else if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        problem = "it is not a file";
    } else if (status.st_size <= SOURCE_MAXIMUM_BYTES && !g_file_get_contents(path, &text, &length, &error)) {
        problem = error->message;
    } else if (text == NULL || length > SOURCE_MAXIMUM_BYTES) {
        problem = "it is larger than 256 MiB";
        hint = "split it, or export less of the model";
    } else {
        return source_new(path, text, length);
    }
    g_free(text);
    struct diagnostic *diagnostic =
        diagnostics_error(diagnostics, mention, "cannot read '%s': %s", path, problem);
    if (mention.source == NULL)
        diagnostic->path = g_utf8_make_valid(path, -1);
    diagnostic_hint(diagnostic, "%s", hint);
    return NULL;
}

struct source *source_from_bytes(const char *path, const char *bytes, size_t length)
{
    return source_new(path, g_string_free(g_string_new_len(bytes, (gssize)length), FALSE), length);
}

struct source *source_from_text(const char *path, const char *text)
{
    return source_from_bytes(path, text, strlen(text));
}

void source_free(struct source *source)
{
    if (source == NULL)
        return;
    g_free(source->path);
    g_free(source->text);
    g_free(source->line_starts);
    g_free(source);
}

struct span source_whole(const struct source *source)
{
    return (struct span){source, source->start, (uint32_t)source->length};
}

struct span source_line(const struct source *source, unsigned line)
{
    size_t index = CLAMP(line, 1, source->line_count) - 1;
    struct span span = {source, source->line_starts[index], (uint32_t)source->length};
    if (index + 1 < source->line_count)
        span.end = source->line_starts[index + 1];
    while (span.end > span.start &&
           (source->text[span.end - 1] == '\n' || source->text[span.end - 1] == '\r'))
        span.end--;
    return span;
}

struct position span_position(struct span span)
{
    const struct source *source = span.source;
    size_t low = 0, high = source->line_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (source->line_starts[middle] <= span.start)
            low = middle;
        else
            high = middle;
    }
    struct position position = {(unsigned)low + 1, 1};
    for (uint32_t i = source->line_starts[low]; i < span.start; i++)
        position.column += (source->text[i] & 0xc0) != 0x80;
    return position;
}

char *span_text(struct span span)
{
    return g_utf8_make_valid(span.source->text + span.start, span.end - span.start);
}
