/* A list as a spreadsheet saves it. The header row tells the separator and the columns: it is the first row
 * that, under some separator, names a column of IDs and another of texts. */
#include <csv.h>

#include "fcva/traceability/readers.h"

struct table {
    const struct source *source;
    GPtrArray *cells;        /* of the row being read */
    unsigned line, row_line; /* being read, and where that row began */
    /* Gets each row. False stops the reading. */
    bool (*take_row)(struct table *table);
    bool has_stopped;

    unsigned header_line; /* 0 if none has been found */
    guint width, columns[COLUMN_COUNT];
    char *header_id, *doubt;

    struct requirement_list *list;
    struct diagnostics *diagnostics;
};

static const char *cell(const struct table *table, guint index)
{
    return index < table->cells->len ? table->cells->pdata[index] : "";
}

static void end_cell(void *text, size_t length, void *context)
{
    struct table *table = context;
    g_ptr_array_add(table->cells, g_strndup(length == 0 ? "" : text, length));
}

static void end_row(int character, void *context)
{
    (void)character;
    struct table *table = context;
    table->has_stopped = table->has_stopped || !table->take_row(table);
    g_ptr_array_set_size(table->cells, 0);
    table->row_line = table->line + 1;
}

/* False if the file ends within quotes. */
static bool read_rows(struct table *table, char separator, bool (*take_row)(struct table *table))
{
    const struct source *source = table->source;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    table->cells = cells;
    table->take_row = take_row;
    table->has_stopped = false;
    table->row_line = 1;
    for (table->line = 1; table->line <= source->line_count && !table->has_stopped; table->line++) {
        struct span line = source_line(source, table->line);
        table->row_line += line.start == line.end && table->row_line == table->line;
        csv_parse(&parser, source->text + line.start, line.end - line.start, end_cell, end_row, table);
        csv_parse(&parser, "\n", 1, end_cell, end_row, table);
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool is_closed = csv_fini(&parser, end_cell, end_row, table) == 0;
    csv_free(&parser);
    table->cells = NULL;
    return is_closed || table->has_stopped;
}

/* The surest column of that kind, other than `taken`; or the width. `*twin` becomes another that is as sure.
 */
static guint find_column(const struct table *table, enum column column, guint taken, guint *twin)
{
    guint found = table->cells->len;
    int best = 0;
    for (guint i = 0; i < table->cells->len; i++) {
        int rank = i == taken ? 0 : column_rank(column, cell(table, i));
        *twin = rank > best ? 0 : rank == best && rank > 0 ? i : *twin;
        found = rank > best ? i : found;
        best = MAX(best, rank);
    }
    return found;
}

static bool look_for_header(struct table *table)
{
    if (table->header_line != 0 && table->row_line >= table->header_line)
        return false;
    guint width = table->cells->len, twins[COLUMN_COUNT] = {0};
    guint id = find_column(table, COLUMN_ID, width, &twins[COLUMN_ID]),
          text = find_column(table, COLUMN_TEXT, id, &twins[COLUMN_TEXT]);
    if (id == width || text == width)
        return true;
    table->header_line = table->row_line;
    table->width = width;
    table->columns[COLUMN_ID] = id;
    table->columns[COLUMN_TEXT] = text;
    g_free(table->header_id);
    table->header_id = g_strdup(cell(table, id));
    g_clear_pointer(&table->doubt, g_free);
    for (enum column column = COLUMN_ID; column < COLUMN_COUNT && table->doubt == NULL; column++)
        if (twins[column] != 0)
            table->doubt = g_strdup_printf("both '%s' and '%s' could be the column of %s",
                                           cell(table, table->columns[column]), cell(table, twins[column]),
                                           column == COLUMN_ID ? "IDs" : "texts");
    return false;
}

static bool refuse(const struct table *table, unsigned line, const char *problem, const char *hint)
{
    diagnostic_hint(diagnostics_error(table->diagnostics, source_line(table->source, line), "%s", problem),
                    "%s", hint);
    return false;
}

static bool take_requirement(struct table *table)
{
    const char *id = cell(table, table->columns[COLUMN_ID]);
    if (table->row_line <= table->header_line || g_str_equal(id, table->header_id))
        return true;
    if (table->cells->len == 1 && *cell(table, 0) != '\0') {
        diagnostics_warning(table->diagnostics, source_line(table->source, table->row_line),
                            "this row has no separator, so it is left out of the matrix");
        return true;
    }
    for (guint i = table->width; i < table->cells->len; i++)
        if (*cell(table, i) != '\0')
            return refuse(table, table->row_line, "this row has more cells than the header",
                          "put a text that holds the separator in double quotes");
    return list_add(table->list, id, cell(table, table->columns[COLUMN_TEXT]),
                    source_line(table->source, table->row_line), table->diagnostics);
}

static bool read_table(struct table *table)
{
    const struct source *source = table->source;
    const char *end = NULL;
    if (!g_utf8_validate_len(source->text, source->length, &end))
        return refuse(table,
                      span_position((struct span){source, end - source->text, end - source->text}).line,
                      "this is not UTF-8 text", "save the list as \"CSV UTF-8\", or as ReqIF");
    char separator = '\0';
    for (const char *candidate = ",;\t|"; *candidate != '\0'; candidate++) {
        unsigned before = table->header_line;
        read_rows(table, *candidate, look_for_header);
        if (table->header_line != before)
            separator = *candidate;
    }
    if (separator == '\0')
        return refuse(table, 1, "no row names a column of IDs and a column of texts",
                      "add a header row, and call those two columns ID and Text");
    if (table->doubt != NULL)
        return refuse(table, table->header_line, table->doubt,
                      "call the right ones 'Requirement ID' and 'Text', and no other");
    if (!read_rows(table, separator, take_requirement))
        return refuse(table, table->row_line, "a quote that opens in this row is never closed",
                      "close it; a quote inside a quoted text is written twice");
    return !table->has_stopped;
}

bool list_read_csv(struct requirement_list *list, struct diagnostics *diagnostics)
{
    struct table table = {.source = list->source, .list = list, .diagnostics = diagnostics};
    bool is_read = read_table(&table);
    g_free(table.header_id);
    g_free(table.doubt);
    return is_read;
}
