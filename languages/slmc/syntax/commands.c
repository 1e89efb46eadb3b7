/* A file is a list of commands, which are carried out in order. */
#include "languages/slmc/syntax/parser.h"

struct slmc_file *slmc_file_new(struct budget *budget, struct diagnostics *diagnostics)
{
    struct slmc_file *file = g_new(struct slmc_file, 1);
    *file = (struct slmc_file){
        .pool = {.budget = budget},
        .diagnostics = diagnostics,
        .words = g_ptr_array_new(),
        .spellings = g_hash_table_new(g_str_hash, g_str_equal),
        .processes = g_hash_table_new(NULL, NULL),
        .properties = g_hash_table_new(NULL, NULL),
        .globals = g_hash_table_new(NULL, NULL),
        .checks = g_array_new(false, false, sizeof(struct pi_check)),
        .loaded = g_ptr_array_new_with_free_func((GDestroyNotify)source_free),
    };
    return file;
}

void slmc_file_free(struct slmc_file *file)
{
    g_ptr_array_unref(file->words);
    g_hash_table_unref(file->spellings);
    g_hash_table_unref(file->processes);
    g_hash_table_unref(file->properties);
    g_hash_table_unref(file->globals);
    g_array_unref(file->checks);
    g_ptr_array_unref(file->loaded);
    pool_clear(&file->pool);
    g_free(file);
}

/* A source that is being read. */
struct reading {
    struct slmc_parser parser;
    const struct reading *loader;
    char *path;   /* absolute */
    char *folder; /* where `load` looks */
    bool takes_questions, has_quit;
};

static struct pi_instance with_own_parameters(struct slmc_file *file, const struct pi_definition *definition)
{
    uint32_t *names = POOL_TAKE(&file->pool, uint32_t, definition->parameters.count);
    for (uint32_t i = 0; i < definition->parameters.count; i++)
        names[i] = definition->parameters.items[i]->spelling;
    return (struct pi_instance){definition, {definition->parameters.count, names}};
}

static bool find_main_process(struct slmc_file *file, struct span span, struct pi_instance *instance)
{
    if (file->checks->len > 0)
        *instance = g_array_index(file->checks, struct pi_check, 0).process;
    else if (file->latest != NULL)
        *instance = with_own_parameters(file, file->latest);
    else
        diagnostic_hint(diagnostics_error(file->diagnostics, span, "the file defines no process"),
                        "define one, as in `defproc P = a!();`");
    return file->checks->len > 0 || file->latest != NULL;
}

static struct pi_instance parse_instance(struct slmc_parser *parser, bool needs_arguments)
{
    struct span span = scan_next_span(&parser->scanner);
    uint32_t spelling = slmc_parse_capital(parser, "the name of a process");
    struct pi_instance instance = {g_hash_table_lookup(parser->file->processes, GUINT_TO_POINTER(spelling)),
                                   {0}};
    if (instance.definition == NULL) {
        slmc_fail_undefined(parser, span, "process", spelling, parser->file->processes);
        return instance;
    }
    if (!needs_arguments && !scan_sees(&parser->scanner, "("))
        return with_own_parameters(parser->file, instance.definition);
    instance.arguments = slmc_parse_brackets(parser, 0);
    slmc_check_arity(parser, span, spelling, instance.definition->parameters.count, instance.arguments.count);
    return instance;
}

static void parse_check(struct slmc_parser *parser, bool names_process)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t start = scanner->at;
    struct pi_check check = {.names_process = names_process, .thread_limit = parser->file->thread_limit};
    if (names_process) {
        check.process = parse_instance(parser, true);
        scan_expect(scanner, "|=");
    } else if (!find_main_process(parser->file, scan_next_span(scanner), &check.process)) {
        scanner->failed = true;
        return;
    }
    check.formula = slmc_parse_formula(parser);
    check.span = scan_span_since(scanner, start);
    if (!scanner->failed)
        g_array_append_val(parser->file->checks, check);
}

/* A path in quotes, as seen from the folder of the reading. NULL after an error. */
static char *parse_path(struct reading *reading)
{
    struct scanner *scanner = &reading->parser.scanner;
    const char *opening = scanner->source->text + scanner->at;
    size_t length = scan_sees(scanner, "\"") ? strcspn(opening + 1, "\"\n") : 0;
    if (length == 0 || opening[length + 1] != '"') {
        scan_expected(scanner, "a path in quotes", "write it on one line, as in \"nodes.slmc\"");
        return NULL;
    }
    g_autofree char *quoted = g_strndup(opening, length + 2);
    g_autofree char *path = g_strndup(opening + 1, length);
    scan_accept(scanner, quoted);
    return g_path_is_absolute(path) ? g_steal_pointer(&path) : g_build_filename(reading->folder, path, NULL);
}

static bool read_source(struct slmc_file *file, const struct source *source, const struct reading *loader,
                        bool takes_questions);

static void parse_load(struct reading *reading)
{
    struct scanner *scanner = &reading->parser.scanner;
    struct slmc_file *file = reading->parser.file;
    uint32_t start = scanner->at;
    g_autofree char *path = parse_path(reading);
    if (path == NULL)
        return;
    struct span span = scan_span_since(scanner, start);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (const struct reading *open = reading; open != NULL; open = open->loader)
        if (strcmp(open->path, absolute) == 0)
            scan_fail(scanner, span, "remove this `load`", "this file loads itself");
    if (file->loaded->len == SLMC_MAXIMUM_LOADS)
        scan_fail(scanner, span, "join some of them", "more than %d files are loaded", SLMC_MAXIMUM_LOADS);
    if (scanner->failed)
        return;
    struct source *source = source_read(path, span, file->diagnostics);
    if (source != NULL)
        g_ptr_array_add(file->loaded, source);
    scanner->failed = source == NULL || !read_source(file, source, reading, false);
}

static void parse_parameter(struct slmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (scan_accept(scanner, "max_threads")) {
        struct span span = scan_next_span(scanner);
        int64_t limit = 0;
        if (scan_sees(scanner, ";") || !scan_number(scanner, "a number of threads", &limit))
            return;
        if (limit == 0)
            scan_fail(scanner, span, "give at least 1", "max_threads is 0");
        parser->file->thread_limit = MIN(limit, SLMC_MAXIMUM_THREADS);
    } else if (scan_accept(scanner, "show_time") || scan_accept(scanner, "check_counter")) {
        (void)(scan_accept(scanner, "on") || scan_accept(scanner, "off"));
    } else if (!scan_sees(scanner, ";")) {
        scan_expected(scanner, "a parameter", "the parameters are max_threads, show_time and check_counter");
    }
}

/* The commands that only serve SLMC's prompt do nothing here. */
static bool skip_prompt_command(struct scanner *scanner)
{
    if (scan_accept(scanner, "trace"))
        (void)(scan_accept(scanner, "on") || scan_accept(scanner, "off"));
    else if (scan_accept(scanner, "list"))
        (void)(scan_accept(scanner, "procs") || scan_accept(scanner, "props"));
    else if (scan_accept(scanner, "show"))
        g_free(scan_name(scanner, "a process or a property"));
    else
        return scan_accept(scanner, "help") || scan_accept(scanner, "pd");
    return true;
}

static void parse_command(struct reading *reading)
{
    struct slmc_parser *parser = &reading->parser;
    struct scanner *scanner = &parser->scanner;
    g_hash_table_remove_all(parser->scope);
    if (scan_accept(scanner, "defproc")) {
        slmc_parse_processes(parser);
    } else if (scan_accept(scanner, "defprop")) {
        slmc_parse_property(parser);
    } else if (scan_accept(scanner, "check")) {
        parse_check(parser, true);
    } else if (scan_accept(scanner, "parameter")) {
        parse_parameter(parser);
    } else if (scan_accept(scanner, "load")) {
        parse_load(reading);
    } else if (reading->takes_questions) {
        parse_check(parser, slmc_sees_capital(parser));
    } else if (scan_accept(scanner, "cd")) {
        char *folder = parse_path(reading);
        g_free(reading->folder);
        reading->folder = folder;
    } else if (scan_accept(scanner, "clear")) {
        g_hash_table_remove_all(parser->file->processes);
        g_hash_table_remove_all(parser->file->properties);
    } else if (scan_accept(scanner, "quit")) {
        reading->has_quit = true;
        return;
    } else if (!skip_prompt_command(scanner)) {
        scan_expected(scanner, "a command",
                      "a command starts with defproc, defprop, check, load or parameter");
    }
    if (!(reading->takes_questions && scan_at_end(scanner)) && !scan_sees(scanner, ";"))
        scan_expected(scanner, "`;`", "every command ends with `;`");
}

static bool read_source(struct slmc_file *file, const struct source *source, const struct reading *loader,
                        bool takes_questions)
{
    file->bytes += source->length;
    if (file->bytes > SLMC_MAXIMUM_BYTES) {
        diagnostic_hint(diagnostics_error(file->diagnostics,
                                          (struct span){source, source->start, source->start},
                                          "the model is larger than %d MiB", SLMC_MAXIMUM_BYTES >> 20),
                        "check its parts in files of their own");
        return false;
    }
    g_autoptr(GHashTable) scope = g_hash_table_new(NULL, NULL);
    struct reading reading = {
        .parser = {.scanner = scanner_start(source, 0, file->diagnostics), .file = file, .scope = scope},
        .loader = loader,
        .path = g_canonicalize_filename(source->path, NULL),
        .folder = g_path_get_dirname(source->path),
        .takes_questions = takes_questions,
    };
    struct scanner *scanner = &reading.parser.scanner;
    while (!scan_at_end(scanner) && !reading.has_quit && budget_is_open(file->pool.budget))
        if (!scan_accept(scanner, ";"))
            parse_command(&reading);
    g_free(reading.path);
    g_free(reading.folder);
    return !scanner->failed && budget_is_open(file->pool.budget);
}

bool slmc_read_commands(struct slmc_file *file, const struct source *source)
{
    return read_source(file, source, NULL, false);
}

bool slmc_read_questions(struct slmc_file *file, const struct source *source)
{
    return read_source(file, source, NULL, true);
}

bool slmc_read_instance(struct slmc_file *file, const char *text, struct pi_instance *instance)
{
    if (text == NULL)
        return find_main_process(file, NO_SPAN, instance);
    struct source *source = source_from_text("<process>", text);
    struct slmc_parser parser = {.scanner = scanner_start(source, 0, file->diagnostics), .file = file};
    *instance = parse_instance(&parser, false);
    if (!scan_at_end(&parser.scanner))
        scan_expected(&parser.scanner, "the end", "name one process, as in P or P(a,b)");
    source_free(source);
    return !parser.scanner.failed;
}
