/*   file    = { class | "Objects" | ["Object"] objects | "Abstractions" "{" {rule} "}" | "#include" file }
 *   objects = name {"," name} ":" class ["(" attribute "=>" value {"," ...} ")"] */
#include "languages/umc/facts.h"
#include "languages/umc/parser.h"

enum { MOST_BYTES = 16 << 20, MOST_INCLUDES = 100, MOST_CELLS = 1000000 };

struct file_parser {
    struct umc_parser *parser;
    GHashTable *classes; /* by name */
    GHashTable *predefined;
    GArray *abstractions; /* of struct scanner, at the start of each block; they are read last */
    size_t bytes;
};

static void parse_source(struct file_parser *file, const struct source *source, struct span mention);

static void declare_class(struct file_parser *file, struct umc_class *class, struct span span)
{
    const struct umc_class *earlier = g_hash_table_lookup(file->classes, class->name);
    if (earlier != NULL && !g_hash_table_contains(file->predefined, earlier))
        scan_fail(file->parser->scanner, span, "rename one of them", "there are two classes '%s'",
                  class->name);
    g_hash_table_insert(file->classes, (char *)class->name, class);
}

static void declare_object(struct umc_parser *parser, struct umc_object object, struct span span)
{
    struct umc_system *system = parser->system;
    object.datum = datum_name(system->labels, object.name);
    uint32_t earlier = umc_find_object(system, object.name);
    if (earlier != UMC_NONE && umc_object_at(system, earlier)->class_span.source != NULL) {
        scan_fail(parser->scanner, span, "rename one of them", "there are two objects '%s'", object.name);
        return;
    }
    g_array_ref(object.settings);
    if (earlier == UMC_NONE) {
        g_hash_table_insert(system->objects_by_name, (char *)object.name,
                            GUINT_TO_POINTER(system->objects->len));
        g_array_append_val(system->objects, object);
    } else {
        g_array_unref(umc_object_at(system, earlier)->settings);
        *umc_object_at(system, earlier) = object;
    }
}

/* An object of the class that has the same name. */
static void declare_namesake(struct umc_parser *parser, const char *name, struct span span)
{
    g_autoptr(GArray) settings = g_array_new(FALSE, FALSE, sizeof(struct umc_setting));
    declare_object(
        parser,
        (struct umc_object){.name = name, .class_name = name, .class_span = span, .settings = settings},
        span);
}

static void parse_class(struct file_parser *file, bool has_object)
{
    struct umc_parser *parser = file->parser;
    struct span span = scan_next_span(parser->scanner);
    struct umc_class *class = umc_class_new(parser->system, umc_parse_name(parser, "the name of a class"));
    declare_class(file, class, span);
    if (has_object)
        declare_namesake(parser, class->name, span);
    umc_parse_class(parser, class);
}

static void parse_settings(struct umc_parser *parser, GArray *settings)
{
    struct scanner *scanner = parser->scanner;
    for (bool more = true; more && !scan_sees(scanner, ")");
         more = scan_accept(scanner, ",") || scan_accept(scanner, ";")) {
        struct umc_setting setting = {.span = scan_next_span(scanner)};
        setting.attribute = umc_parse_name(parser, "an attribute");
        if (!scan_accept(scanner, "=>") && !scan_accept(scanner, "->") && !umc_accept_assignment(scanner))
            scan_expect(scanner, "=>");
        setting.value = umc_parse_initial_value(parser);
        g_array_append_val(settings, setting);
    }
    scan_expect(scanner, ")");
}

static void parse_objects(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    uint32_t start = scanner->at;
    do {
        g_ptr_array_add(names, (char *)umc_parse_name(parser, "`Class`, an object or `Abstractions`"));
    } while (scan_accept(scanner, ","));
    struct span span = scan_span_since(scanner, start);
    if (!umc_accept_colon(scanner))
        scan_expected(scanner, "`:`", "declare a class as `Class C is ... end C`, and an object as `o: C`");
    g_autoptr(GArray) settings = g_array_new(FALSE, FALSE, sizeof(struct umc_setting));
    struct umc_object object = {.class_span = scan_next_span(scanner), .settings = settings};
    object.class_name = umc_parse_name(parser, "a class");
    if (scan_accept(scanner, "("))
        parse_settings(parser, settings);
    for (guint i = 0; i < names->len; i++) {
        object.name = names->pdata[i];
        declare_object(parser, object, span);
    }
}

static bool sees_objects(struct file_parser *file)
{
    struct scanner ahead = *file->parser->scanner;
    ahead.failed = true; /* so that it reports nothing */
    do {
        scan_skip(&ahead);
    } while (scan_accept(&ahead, ","));
    g_autofree char *class = umc_accept_colon(&ahead) ? scan_name(&ahead, "a class") : NULL;
    return class != NULL && g_hash_table_contains(file->classes, umc_intern(file->parser, class));
}

/* Authors keep notes after the last block. They may not hide a part of the model. */
static void skip_notes(struct scanner *scanner)
{
    struct span notes = scan_next_span(scanner);
    for (; !scan_at_end(scanner); scan_skip(scanner)) {
        struct scanner after = *scanner;
        if (umc_accept_keyword(&after, "Abstractions") && scan_sees(&after, "{"))
            scan_fail(scanner, notes, "make it a comment; plain text may only follow the last `Abstractions`",
                      "this is no class, object or block of abstractions");
    }
    if (!scanner->failed)
        diagnostic_hint(diagnostics_warning(scanner->diagnostics, notes, "the text from here on is ignored"),
                        "if it is a note, make it a comment");
}

static void skip_abstractions(struct file_parser *file)
{
    struct scanner *scanner = file->parser->scanner;
    scan_expect(scanner, "{");
    g_array_append_vals(file->abstractions, scanner, 1);
    while (!scan_at_end(scanner) && !scan_sees(scanner, "}"))
        scan_skip(scanner);
    scan_expect(scanner, "}");
    scan_accept(scanner, ";");
    if (!scan_at_end(scanner) && !umc_sees_file_keyword(scanner) && !sees_objects(file))
        skip_notes(scanner);
}

static void parse_include(struct file_parser *file)
{
    struct scanner *scanner = file->parser->scanner;
    const char *text = scanner->source->text + scanner->at;
    bool quoted = text[0] == '"';
    size_t length = strcspn(text + quoted, quoted ? "\"\r\n" : " \t\r\n;");
    if (length == 0 || (quoted && text[length + 1] != '"')) {
        scan_expected(scanner, "the name of a file", "write `#include \"other.umc\"`");
        return;
    }
    struct span span = {scanner->source, scanner->at, scanner->at + length + 2 * quoted};
    scan_take(scanner, span.end - span.start);
    GPtrArray *included = file->parser->system->included;
    if (included->len == MOST_INCLUDES) {
        scan_fail(scanner, span, "see whether a file includes itself", "there are more than %d includes",
                  MOST_INCLUDES);
        return;
    }
    g_autofree char *name = g_strndup(text + quoted, length),
                    *folder = g_path_get_dirname(scanner->source->path);
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    struct source *source = source_read(path, span, scanner->diagnostics);
    if (source == NULL) {
        scanner->failed = true;
        return;
    }
    g_ptr_array_add(included, source);
    parse_source(file, source, span);
}

static void parse_source(struct file_parser *file, const struct source *source, struct span mention)
{
    struct umc_parser *parser = file->parser;
    struct scanner *outer = parser->scanner;
    struct scanner scanner = scanner_start(source, SCAN_SLASH_COMMENTS | SCAN_DECREMENT, outer->diagnostics);
    parser->scanner = &scanner;
    if ((file->bytes += source->length) > MOST_BYTES)
        scan_fail(&scanner, mention, NULL, "a UMC model may have %d MiB of text", MOST_BYTES >> 20);
    while (!scan_at_end(&scanner) && !scanner.failed) {
        bool has_object = umc_sees_keyword(&scanner, "Chart");
        if (umc_accept_keyword(&scanner, "Class") || umc_accept_keyword(&scanner, "Chart"))
            parse_class(file, has_object);
        else if (umc_accept_keyword(&scanner, "Abstractions"))
            skip_abstractions(file);
        else if (scan_accept(&scanner, "#include"))
            parse_include(file);
        else if (!umc_accept_keyword(&scanner, "Objects") && !umc_accept_keyword(&scanner, "Object") &&
                 !scan_accept(&scanner, ";") && !scan_accept(&scanner, ","))
            parse_objects(parser);
    }
    outer->failed |= scanner.failed;
    parser->scanner = outer;
}

static void link_object(struct file_parser *file, struct umc_object *object)
{
    struct scanner *scanner = file->parser->scanner;
    struct umc_system *system = file->parser->system;
    object->class = g_hash_table_lookup(file->classes, object->class_name);
    if (object->class == NULL) {
        umc_fail_unknown(scanner, object->class_span, "class", object->class_name, file->classes,
                         "declare it, or use `Token` for an object that is only a name");
        return;
    }
    object->first_cell = system->cell_count;
    if ((system->cell_count += umc_cell_count(object->class)) > MOST_CELLS)
        scan_fail(scanner, object->class_span, NULL,
                  "the objects and their attributes are more than the limit of %d cells", MOST_CELLS);
    for (guint i = 0; i < object->settings->len && !scanner->failed; i++) {
        struct umc_setting *setting = &g_array_index(object->settings, struct umc_setting, i);
        setting->cell = umc_find_cell(object->class, setting->attribute);
        if (setting->cell == UMC_NONE)
            umc_fail_unknown(scanner, setting->span, "attribute", setting->attribute, object->class->cells,
                             "declare it after `Vars` in the object's class");
    }
}

static void link_name(struct umc_parser *parser, struct umc_instruction *use)
{
    struct umc_system *system = parser->system;
    uint32_t object = umc_find_object(system, use->name);
    if (object != UMC_NONE) {
        use->opcode = UMC_OP_CONSTANT;
        use->constant = umc_object(object);
    } else if (use->operand != 0) {
        use->opcode = UMC_OP_LOCAL;
    } else {
        g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < system->objects->len; i++)
            g_hash_table_add(known, (char *)umc_object_at(system, i)->name);
        const struct umc_class *class = use->count == UMC_NONE ? NULL : system->classes->pdata[use->count];
        for (guint i = 0; class != NULL && i < class->attributes->len; i++)
            g_hash_table_add(known, (char *)umc_attribute_at(class, UMC_FIRST_ATTRIBUTE + i)->name);
        umc_fail_unknown(parser->scanner, use->span, class == NULL ? "object" : "variable or object",
                         use->name, known,
                         "declare it; a name that only stands for itself is an object of class `Token`");
    }
}

static void warn_of_endless_call(struct umc_parser *parser, struct umc_send_site site)
{
    const struct umc_system *system = parser->system;
    const struct umc_instruction *send = umc_code_at(system, site.send),
                                 *target = umc_code_at(system, site.target);
    const struct umc_event *event = umc_event_at(system, send->operand);
    const struct umc_object *object = target->opcode == UMC_OP_CONSTANT && umc_is_object(target->constant)
                                          ? umc_object_at(system, umc_object_of(target->constant))
                                          : NULL;
    if (send->opcode == UMC_OP_CALL && !event->is_operation)
        umc_warn(parser, send->span, "declare it after `Operations`, with as many parameters",
                 "no class has such an operation '%s', so this call waits for ever", event->name);
    else if (object != NULL && !umc_is_active(object) && umc_is_call(system, object->class, send->operand))
        umc_warn(parser, send->span, "to be observed, send an event that is no class's operation",
                 "'%s' is an operation and '%s' never answers, so this call waits for ever", event->name,
                 object->name);
}

static void parse_abstractions(struct umc_parser *parser, struct scanner scanner)
{
    struct scanner *outer = parser->scanner;
    parser->scanner = &scanner;
    while (!scanner.failed && !scan_sees(&scanner, "}")) {
        if (umc_accept_keyword(&scanner, "Action"))
            rules_parse(parser->system->action_rules, &scanner, RULE_OF_EVENTS);
        else if (umc_accept_keyword(&scanner, "State"))
            umc_parse_state_rule(parser);
        else if (!scan_accept(&scanner, ";") && !scan_accept(&scanner, ","))
            scan_expected(&scanner, "`Action`, `State` or `}`",
                          "a rule is, say, `Action go($x) -> went($x)`");
    }
    outer->failed |= scanner.failed;
    parser->scanner = outer;
}

static void link_system(struct file_parser *file, const struct source *source)
{
    struct umc_parser *parser = file->parser;
    struct umc_system *system = parser->system;
    const bool *failed = &parser->scanner->failed;
    bool moves = false;
    for (guint i = 0; i < system->objects->len && !*failed; i++) {
        link_object(file, umc_object_at(system, i));
        moves |= !*failed && umc_is_active(umc_object_at(system, i));
    }
    if (!moves)
        scan_fail(parser->scanner, source_line(source, source->line_count),
                  "declare a class with transitions, and an object of it as in `Objects: o: C`",
                  "the model has no object with a state machine");
    for (guint i = 0; i < system->code->len && !*failed; i++)
        if (umc_code_at(system, i)->opcode == UMC_OP_NAME)
            link_name(parser, umc_code_at(system, i));
    for (guint i = 0; i < parser->sends->len && !*failed; i++)
        warn_of_endless_call(parser, g_array_index(parser->sends, struct umc_send_site, i));
    for (guint i = 0; i < file->abstractions->len && !*failed; i++)
        parse_abstractions(parser, g_array_index(file->abstractions, struct scanner, i));
    system->shows_all_sends = rules_count(system->action_rules) == 0 && system->state_rules->len == 0;
}

struct umc_system *umc_system_read(const struct source *source, struct labels *labels,
                                   struct diagnostics *diagnostics)
{
    struct scanner outermost = {.source = source, .diagnostics = diagnostics};
    g_autoptr(GHashTable) event_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) sends = g_array_new(FALSE, FALSE, sizeof(struct umc_send_site));
    struct umc_parser parser = {.scanner = &outermost,
                                .sends = sends,
                                .system = umc_system_new(labels),
                                .event_numbers = event_numbers};
    g_autoptr(GHashTable) classes = g_hash_table_new(NULL, NULL), predefined = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) abstractions = g_array_new(FALSE, FALSE, sizeof(struct scanner));
    struct file_parser file = {&parser, classes, predefined, abstractions, 0};

    umc_event_number(&parser, "return", 1); /* UMC_EVENT_ANSWER */
    static const char *const names[] = {[UMC_OBJECT_OUT] = "OUT", [UMC_OBJECT_ERR] = "ERR", "Token"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct umc_class *class = umc_class_new(parser.system, umc_intern(&parser, names[i]));
        declare_class(&file, class, NO_SPAN);
        g_hash_table_add(predefined, class);
        if (i <= UMC_OBJECT_ERR)
            declare_namesake(&parser, class->name, NO_SPAN);
    }
    parse_source(&file, source, source_line(source, 1));
    link_system(&file, source);
    if (outermost.failed)
        g_clear_pointer(&parser.system, umc_system_free);
    return parser.system;
}
