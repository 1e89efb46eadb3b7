/* The lines of a `model` block. */
#include <string.h>

#include "umlrt-import/flow/translation.h"

static const struct {
    const char *first, *second, *example;
} FORMS[] = {
    [DIRECTIVE_RANGE] = {"range", NULL, "range server.count : 0..3"},
    [DIRECTIVE_TAKES] = {"takes", NULL, "takes sensor.Measure.echo : 1ms..30ms"},
    [DIRECTIVE_LATENCY] = {"latency", NULL, "latency control : 0..2ms"},
    [DIRECTIVE_TIMER] = {"timer", NULL, "timer server.watchdog : 2s"},
    [DIRECTIVE_REPLACE] = {"replace", NULL, "replace server.Idle.entry with \"count = 0;\""},
    [DIRECTIVE_OBSERVE] = {"observe", NULL, "observe digitalWrite(Motor, level) as motor.level"},
    [DIRECTIVE_CRASH] = {"may", "crash", "may crash server"},
    [DIRECTIVE_LOSE] = {"may", "lose", "may lose server.port.message"},
    [DIRECTIVE_REST] = {"may", "rest", "may rest tester@Done & server.count == 0"},
    [DIRECTIVE_SET] = {"set", NULL, "set server.limit = 3"},
    [DIRECTIVE_REPLICATE] = {"replicate", NULL, "replicate Top.client : 2"},
    [DIRECTIVE_RETURNS] = {"returns", NULL, "returns sensor.read : 0..3"},
    [DIRECTIVE_IGNORE] = {"ignore", NULL, "ignore onTick"},
};

static bool read_number(const char **text, int64_t *number)
{
    char *end;
    *number = g_ascii_strtoll(*text, &end, 10);
    bool is_read = end != *text && *number >= -INT32_MAX && *number <= INT32_MAX;
    *text = end + strspn(end, " \t");
    return is_read;
}

static bool read_code(struct translation *translation, struct directive *directive, const char **text)
{
    const char *code = "", *part;
    bool is_read = false;
    for (; (part = words_read_quoted(translation->pool, text)) != NULL; is_read = true)
        code = pool_format(translation->pool, "%s%s%s", code, is_read ? "\n" : "", part);
    directive->code.text = code;
    return is_read;
}

/* The value is the rest of the line. */
static bool read_value(struct directive *directive, const char **text)
{
    directive->kind = DIRECTIVE_REPLACE;
    directive->is_value = true;
    directive->code.text = *text;
    *text += strlen(*text);
    return *directive->code.text != '\0';
}

/* All up to the last colon, as one word, less any brackets at its end. */
static GPtrArray *read_callee(struct translation *translation, struct directive *directive, const char **text)
{
    GPtrArray *words = uml_pool_list(translation->pool);
    const char *colon = strrchr(*text, ':');
    if (colon == NULL)
        return words;
    char *callee = g_strstrip(pool_format(translation->pool, "%.*s", (int)(colon - *text), *text));
    if (g_str_has_suffix(callee, "()"))
        callee[strlen(callee) - strlen("()")] = '\0';
    g_ptr_array_add(words, callee);
    directive->code.text = callee;
    *text = colon;
    return words;
}

static bool read_rest(struct translation *translation, struct directive *directive, const char *text)
{
    struct interval *interval = &directive->interval;
    if (directive->kind == DIRECTIVE_REST) {
        directive->code.text = text;
        directive->target = uml_pool_list(translation->pool);
        g_ptr_array_add(directive->target, (char *)text);
        return *text != '\0';
    }
    if (directive->kind == DIRECTIVE_OBSERVE) {
        const char *as = g_strrstr(text, " as ");
        if (as == NULL)
            return false;
        directive->code.text = pool_format(translation->pool, "%.*s", (int)(as - text), text);
        text = as + strlen(" as ");
    }
    directive->target = directive->kind == DIRECTIVE_RETURNS ? read_callee(translation, directive, &text)
                                                             : words_read(translation->pool, &text);
    bool is_read = directive->target->len > 0;
    if (directive->kind == DIRECTIVE_RANGE || directive->kind == DIRECTIVE_RETURNS)
        is_read &= words_accept(&text, ":") && read_number(&text, &interval->low) &&
                   words_accept(&text, "..") && read_number(&text, &interval->high) &&
                   interval->low <= interval->high;
    else if (directive->kind == DIRECTIVE_TAKES || directive->kind == DIRECTIVE_LATENCY ||
             directive->kind == DIRECTIVE_TIMER)
        is_read &=
            words_accept(&text, ":") && settings_read_interval(translation, &text, directive->span, interval);
    else if (directive->kind == DIRECTIVE_REPLACE)
        is_read &= words_accept(&text, "with") && read_code(translation, directive, &text);
    else if (directive->kind == DIRECTIVE_SET)
        is_read &= words_accept(&text, "=") && read_value(directive, &text);
    else if (directive->kind == DIRECTIVE_REPLICATE)
        is_read &= words_accept(&text, ":") && read_number(&text, &interval->low) && interval->low > 0;
    return is_read && *text == '\0';
}

static void read_line(struct translation *translation, struct span line, char *whole)
{
    struct directive *directive = pool_allocate(translation->pool, sizeof *directive);
    directive->span = line;
    directive->text = g_strdelimit(pool_keep(translation->pool, whole), "\t\r\n", ' ');
    directive->code = (struct action_code){.language = "C++", .owner = "the model block", .span = line};
    for (size_t kind = 0; kind < G_N_ELEMENTS(FORMS); kind++) {
        const char *text = directive->text;
        if (!words_accept(&text, FORMS[kind].first) ||
            (FORMS[kind].second != NULL && !words_accept(&text, FORMS[kind].second)))
            continue;
        directive->kind = kind;
        if (read_rest(translation, directive, text))
            g_ptr_array_add(translation->directives, directive);
        else
            diagnostic_hint(diagnostics_error(translation->diagnostics, line, "this line cannot be read"),
                            "write it like: %s", FORMS[kind].example);
        return;
    }
    diagnostic_hint(
        diagnostics_error(translation->diagnostics, line, "a model block has no such line"),
        "a line starts with range, takes, latency, timer, set, replicate, replace, observe, returns, ignore, "
        "may crash, may lose or may rest");
}

/* A plain state machine may go by the name of the class that owns it. */
static const struct uml_class *class_named(const struct translation *translation, const char *name)
{
    const struct uml_class *found = NULL;
    UML_EACH (const struct uml_class, class, translation->model->classes)
        if (strcmp(class->name, name) == 0 &&
            (found == NULL || (found->machine == NULL && class->machine != NULL)))
            found = class;
    return found;
}

static void set_owner(struct translation *translation, struct directive *directive, unsigned words)
{
    directive->owner_words = words;
    directive->member = words_join(translation->pool, directive->target, words, directive->target->len);
}

static bool is_part_name(const struct translation *translation, const char *name)
{
    UML_EACH (const struct uml_class, class, translation->model->classes)
        if (uml_class_part(class, name) != NULL)
            return true;
    return false;
}

/* A line that starts with a quotation mark goes on with the code of the one before. */
static void read_lines(struct translation *translation, const GArray *lines)
{
    for (unsigned i = 0; i < lines->len;) {
        struct span first = g_array_index(lines, struct span, i);
        GString *whole = g_string_new(NULL);
        do {
            g_autofree char *text = span_text(g_array_index(lines, struct span, i++));
            g_string_append_printf(whole, "%s%s", whole->len > 0 ? " " : "", text);
        } while (i < lines->len && first.source->text[g_array_index(lines, struct span, i).start] == '"');
        read_line(translation, first, g_string_free(whole, FALSE));
    }
}

static bool names_no_owner(const struct directive *directive)
{
    return directive->kind == DIRECTIVE_OBSERVE || directive->kind == DIRECTIVE_RETURNS ||
           directive->kind == DIRECTIVE_IGNORE || directive->kind == DIRECTIVE_REST;
}

bool directives_read(struct translation *translation, const GArray *lines)
{
    read_lines(translation, lines);
    UML_EACH (struct directive, directive, translation->directives) {
        const char *first = directive->target->pdata[0];
        if (directive->kind == DIRECTIVE_IGNORE)
            set_owner(translation, directive, 0);
        if (names_no_owner(directive) ||
            (directive->kind != DIRECTIVE_REPLICATE && is_part_name(translation, first)))
            continue;
        directive->class = class_named(translation, first);
        set_owner(translation, directive, directive->class != NULL);
        if (directive->class != NULL && directive->kind == DIRECTIVE_REPLACE)
            directive_replace_in_class(translation, directive);
        if (directive->kind == DIRECTIVE_REPLICATE)
            directive_replicate(translation, directive);
    }
    return translation_goes_on(translation);
}

static void bind(struct translation *translation, struct directive *directive)
{
    unsigned longest = 0;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    UML_EACH (const struct uml_instance, instance, translation->system->instances) {
        longest = MAX(longest, words_match_instance(directive->target, instance));
        g_ptr_array_add(paths, (char *)instance->path);
    }
    set_owner(translation, directive, longest);
    if (longest > 0)
        return;
    const char *first = directive->target->pdata[0];
    const char *near = diagnostics_near_name(first, (const char *const *)paths->pdata, paths->len);
    struct diagnostic *error = diagnostics_error(translation->diagnostics, directive->span,
                                                 "no instance or class is named '%s'", first);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
}

/* A passive class has no instances to look for. */
static bool replaces_in_system(const struct translation *translation, const struct directive *directive)
{
    UML_EACH (const struct uml_instance, instance, translation->system->instances)
        if (directive_covers(directive, instance))
            return true;
    return !directive->class->is_capsule && directive->class->machine == NULL;
}

static bool overrides(const struct translation *translation, const struct directive *later,
                      const struct directive *earlier)
{
    bool overlaps = later->class != NULL && later->class == earlier->class;
    if (later->kind != earlier->kind ||
        (later->kind != DIRECTIVE_RANGE && later->kind != DIRECTIVE_LATENCY &&
         later->kind != DIRECTIVE_TIMER && later->kind != DIRECTIVE_REPLACE &&
         later->kind != DIRECTIVE_REPLICATE) ||
        strcmp(later->member, earlier->member) != 0)
        return false;
    UML_EACH (const struct uml_instance, instance, translation->system->instances) {
        if (instance->class->machine == NULL || !directive_covers(earlier, instance))
            continue;
        if (!directive_covers(later, instance))
            return false;
        overlaps = true;
    }
    return overlaps;
}

static void check_overridden(struct translation *translation, unsigned index)
{
    const GPtrArray *directives = translation->directives;
    const struct directive *earlier = directives->pdata[index];
    while (++index < directives->len)
        if (overrides(translation, directives->pdata[index], earlier)) {
            diagnostic_hint(
                diagnostics_error(translation->diagnostics, earlier->span,
                                  "a later line sets this again, for every instance that this one names"),
                "delete one, or put the general line before its exceptions");
            return;
        }
}

bool directives_bind(struct translation *translation)
{
    directives_check_unread(translation);
    UML_EACH (struct directive, directive, translation->directives)
        if (!names_no_owner(directive) && directive->class == NULL)
            bind(translation, directive);
        else if (directive->kind == DIRECTIVE_REPLACE || directive->kind == DIRECTIVE_REPLICATE)
            directive->is_applied = replaces_in_system(translation, directive);
    for (unsigned i = 0; i < translation->directives->len && translation_goes_on(translation); i++)
        check_overridden(translation, i);
    return translation_goes_on(translation);
}

bool directive_covers(const struct directive *directive, const struct uml_instance *instance)
{
    if (names_no_owner(directive))
        return directive->kind != DIRECTIVE_IGNORE && directive->kind != DIRECTIVE_REST;
    bool is_whole = directive->kind == DIRECTIVE_LATENCY || directive->kind == DIRECTIVE_CRASH ||
                    (directive->kind == DIRECTIVE_TIMER && *directive->member == '\0');
    if (is_whole && *directive->member != '\0')
        return false;
    if (directive->class != NULL
            ? uml_class_stems_from(instance->class, directive->class)
            : words_match_instance(directive->target, instance) == directive->owner_words)
        return true;
    return is_whole && instance->container != NULL && directive_covers(directive, instance->container);
}

static enum directive_kind form_of(const struct directive *directive)
{
    return directive->is_value ? DIRECTIVE_SET : directive->kind;
}

void directives_check_applied(struct translation *translation)
{
    static const char *const wanted[] = {
        [DIRECTIVE_RANGE] = "whole-number attribute or message parameter",
        [DIRECTIVE_TAKES] = "transition",
        [DIRECTIVE_LATENCY] = "capsule that has a timer or takes a message from another",
        [DIRECTIVE_TIMER] = "timing port on which code starts a timer",
        [DIRECTIVE_REPLACE] = "code that runs",
        [DIRECTIVE_OBSERVE] = "call that the action code makes",
        [DIRECTIVE_CRASH] = "capsule with a state machine",
        [DIRECTIVE_LOSE] = "port or message that this instance sends",
        [DIRECTIVE_REST] = "condition",
        [DIRECTIVE_SET] = "attribute",
        [DIRECTIVE_REPLICATE] = "part or port of the system",
        [DIRECTIVE_RETURNS] = "outside function that the action code calls",
        [DIRECTIVE_IGNORE] = "unread feature of the system",
    };
    UML_EACH (const struct directive, directive, translation->directives)
        if (!directive->is_applied)
            diagnostic_hint(diagnostics_error(translation->diagnostics, directive->span,
                                              "this line names no %s", wanted[form_of(directive)]),
                            "`fcva import --requirements` lists the names; an example: %s",
                            FORMS[form_of(directive)].example);
}
