/* The grammar of `defproc`. */
#include "languages/slmc/syntax/parser.h"
#include "refine/store/hash.h"

/* The private names and the parts of a process that is being read. */
struct gathering {
    GPtrArray *private, *parts;
};

static struct pi_variable *new_variable(struct slmc_file *file, uint32_t spelling)
{
    struct pi_variable *variable = POOL_TAKE(&file->pool, struct pi_variable, 1);
    *variable = (struct pi_variable){.number = file->variable_count++, .spelling = spelling};
    return variable;
}

static struct pi_variable *resolve(struct slmc_parser *parser, uint32_t spelling, uint32_t start)
{
    void *key = GUINT_TO_POINTER(spelling), *found = NULL;
    bool was_bound = g_hash_table_lookup_extended(parser->scope, key, NULL, &found);
    if (found != NULL)
        return found;
    if (was_bound && !parser->scanner.failed) {
        diagnostic_hint(diagnostics_warning(parser->file->diagnostics,
                                            scan_span_since(&parser->scanner, start),
                                            "'%s' is a global name here: its binder's scope has ended",
                                            slmc_word(parser->file, spelling)),
                        "`new` and a prefix reach only up to the next `|`; brackets make them reach further");
        g_hash_table_remove(parser->scope, key);
    }
    struct pi_variable *global = g_hash_table_lookup(parser->file->globals, key);
    if (global == NULL) {
        global = new_variable(parser->file, spelling);
        global->is_global = true;
        g_hash_table_insert(parser->file->globals, key, global);
    }
    return global;
}

static struct pi_variables resolve_all(struct slmc_parser *parser, struct spellings list, uint32_t start)
{
    struct pi_variables variables = {list.count,
                                     POOL_TAKE(&parser->file->pool, struct pi_variable *, list.count)};
    for (uint32_t i = 0; i < list.count; i++)
        variables.items[i] = resolve(parser, list.items[i], start);
    return variables;
}

/* Returns the variables that it shadows, for `unbind`. */
static void **bind(struct slmc_parser *parser, struct spellings list, struct pi_variables *bound)
{
    void **shadowed = g_new(void *, list.count);
    *bound =
        (struct pi_variables){list.count, POOL_TAKE(&parser->file->pool, struct pi_variable *, list.count)};
    for (uint32_t i = 0; i < list.count; i++) {
        bound->items[i] = new_variable(parser->file, list.items[i]);
        shadowed[i] = g_hash_table_lookup(parser->scope, GUINT_TO_POINTER(list.items[i]));
        g_hash_table_insert(parser->scope, GUINT_TO_POINTER(list.items[i]), bound->items[i]);
    }
    return shadowed;
}

static void unbind(struct slmc_parser *parser, struct pi_variables bound, void **shadowed)
{
    for (uint32_t i = bound.count; i-- > 0;)
        g_hash_table_insert(parser->scope, GUINT_TO_POINTER(bound.items[i]->spelling), shadowed[i]);
    g_free(shadowed);
}

static void parse_simple(struct slmc_parser *parser, struct gathering *gathering);

static void parse_parallel(struct slmc_parser *parser, struct gathering *gathering)
{
    do
        parse_simple(parser, gathering);
    while (scan_accept(&parser->scanner, "|"));
}

static struct pi_process gather(struct slmc_parser *parser,
                                void (*rule)(struct slmc_parser *parser, struct gathering *gathering))
{
    g_autoptr(GPtrArray) private = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    rule(parser, &(struct gathering){private, parts});
    struct pool *pool = &parser->file->pool;
    return (struct pi_process){{private->len, pool_copy(pool, private->pdata, private->len * sizeof(void *))},
                               parts->len,
                               pool_copy(pool, parts->pdata, parts->len * sizeof(void *))};
}

static void parse_test(struct slmc_parser *parser, struct pi_branch *branch, uint32_t start)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t compared[2] = {slmc_parse_name(parser)};
    branch->prefix = scan_accept(scanner, "!=") ? PI_UNEQUAL : PI_EQUAL;
    if (branch->prefix == PI_EQUAL && (scan_sees(scanner, "==") || !scan_accept(scanner, "=")))
        scan_expected(scanner, "`=` or `!=`", "a test is written [a=b].P or [a!=b].P");
    compared[1] = slmc_parse_name(parser);
    scan_expect(scanner, "]");
    branch->names = resolve_all(parser, (struct spellings){2, compared}, start);
    if (!scan_sees(scanner, "."))
        scan_expected(scanner, "`.`", "a test is a prefix, as in [a=b].P");
}

static bool sees_keyword(const struct slmc_parser *parser, const char *word)
{
    return scan_sees(&parser->scanner, word) && !slmc_sees_after_word(parser, "!") &&
           !slmc_sees_after_word(parser, "?");
}

static struct pi_branch parse_branch(struct slmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct pi_branch branch = {.prefix = PI_TAU};
    uint32_t start = scanner->at;
    void **shadowed = NULL;
    if (scan_accept(scanner, "[")) {
        parse_test(parser, &branch, start);
    } else if (sees_keyword(parser, "tau")) {
        scan_accept(scanner, "tau");
    } else {
        if (!slmc_sees_name(parser))
            scan_expected(scanner, "a prefix", "a branch starts with a!(...), a?(...), tau or a test [a=b]");
        branch.channel = resolve(parser, slmc_parse_name(parser), start);
        branch.prefix = scan_accept(scanner, "!") ? PI_OUTPUT : PI_INPUT;
        if (branch.prefix == PI_INPUT && !scan_accept(scanner, "?"))
            scan_expected(scanner, "`!` or `?`",
                          "a channel is followed by !(...) or ?(...), and a process "
                          "starts with a capital letter");
        if (!scan_sees(scanner, "("))
            scan_expected(scanner, "`(`", "write the brackets even if no name is passed, as in a!()");
        if (branch.prefix == PI_INPUT)
            shadowed = bind(parser, slmc_parse_brackets(parser, LIST_DISTINCT), &branch.names);
        else
            branch.names = resolve_all(parser, slmc_parse_brackets(parser, 0), start);
    }
    if (scan_accept(scanner, "."))
        branch.next = gather(parser, parse_simple);
    if (shadowed != NULL)
        unbind(parser, branch.names, shadowed);

    uint64_t outline = branch.prefix + 8 * branch.names.count + 1;
    for (uint32_t i = 0; i < branch.next.count; i++)
        outline += branch.next.parts[i]->outline;
    branch.outline = hash_word(outline);
    return branch;
}

static void parse_thread(struct slmc_parser *parser, struct pi_part *part)
{
    struct scanner *scanner = &parser->scanner;
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(struct pi_branch));
    bool selects =
        sees_keyword(parser, "select") && scan_accept(scanner, "select") && scan_expect(scanner, "{");
    do {
        struct pi_branch branch = parse_branch(parser);
        g_array_append_val(branches, branch);
        part->outline += branch.outline;
    } while (selects && scan_accept(scanner, ";") && !scan_sees(scanner, "}"));
    if (selects && !scan_accept(scanner, "}"))
        scan_expected(scanner, "`;` or `}`", "`;` parts the branches, and `|` after a prefix needs brackets");
    part->outline = hash_word(part->outline);
    part->branch_count = branches->len;
    part->branches = pool_copy(&parser->file->pool, branches->data, branches->len * sizeof *part->branches);
}

static struct pi_part *parse_part(struct slmc_parser *parser)
{
    uint32_t start = parser->scanner.at;
    struct pi_part *part = POOL_ZEROED(&parser->file->pool, struct pi_part, 1);
    part->number = parser->file->part_count++;
    part->owner = parser->owner;
    part->is_call = slmc_sees_capital(parser);
    if (part->is_call) {
        part->callee_spelling = slmc_parse_capital(parser, "a process");
        part->arguments = resolve_all(parser, slmc_parse_brackets(parser, 0), start);
        part->outline = hash_word(~(uint64_t)part->callee_spelling);
        g_ptr_array_add(parser->calls, part);
    } else {
        parse_thread(parser, part);
    }
    part->span = scan_span_since(&parser->scanner, start);
    return part;
}

static void parse_simple(struct slmc_parser *parser, struct gathering *gathering)
{
    struct scanner *scanner = &parser->scanner;
    if (scan_accept(scanner, "0") || !scan_enter(scanner))
        return;
    if (scan_accept(scanner, "(")) {
        parse_parallel(parser, gathering);
        scan_expect(scanner, ")");
    } else if (sees_keyword(parser, "new")) {
        scan_accept(scanner, "new");
        struct pi_variables bound;
        void **shadowed = bind(parser, slmc_parse_list(parser, 0), &bound);
        for (uint32_t i = 0; i < bound.count; i++)
            g_ptr_array_add(gathering->private, bound.items[i]);
        scan_expect(scanner, "in");
        parse_simple(parser, gathering);
        unbind(parser, bound, shadowed);
    } else if (scan_sees_name(scanner) || scan_sees(scanner, "[")) {
        g_ptr_array_add(gathering->parts, parse_part(parser));
    } else {
        scan_expected(scanner, "a process", "write 0 for the process that does nothing");
    }
    scan_leave(scanner);
}

static struct pi_definition *parse_definition(struct slmc_parser *parser, uint32_t first_of_group)
{
    struct slmc_file *file = parser->file;
    struct pi_definition *definition = POOL_ZEROED(&file->pool, struct pi_definition, 1);
    definition->span = scan_next_span(&parser->scanner);
    definition->spelling = slmc_parse_capital(parser, "the name of a process");
    definition->number = file->definition_count++;
    void *key = GUINT_TO_POINTER(definition->spelling);
    const struct pi_definition *earlier = g_hash_table_lookup(file->processes, key);
    if (earlier != NULL && earlier->number >= first_of_group)
        scan_fail(&parser->scanner, definition->span, "rename one of them",
                  "'%s' is defined twice in one group", slmc_word(file, definition->spelling));
    g_hash_table_insert(file->processes, key, definition);

    parser->owner = definition;
    g_hash_table_remove_all(parser->scope);
    g_free(bind(parser, slmc_parse_brackets(parser, LIST_DISTINCT), &definition->parameters));
    scan_expect(&parser->scanner, "=");
    definition->body = gather(parser, parse_parallel);
    return definition;
}

void slmc_parse_processes(struct slmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct slmc_file *file = parser->file;
    if (scan_sees(scanner, "cc"))
        scan_fail(scanner, scan_next_span(scanner), "write the process in the pi-calculus",
                  "the Conversation Calculus is not supported");
    scan_accept(scanner, "pi");
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    parser->calls = calls;
    uint32_t first = file->definition_count;
    do
        g_ptr_array_add(group, parse_definition(parser, first));
    while (scan_accept(scanner, "and"));
    if (scan_sees(scanner, "+"))
        scan_expected(scanner, "`;`", "a choice is written select { a!().P; b?().Q }");

    for (uint32_t i = 0; i < calls->len; i++) {
        struct pi_part *call = calls->pdata[i];
        call->callee = g_hash_table_lookup(file->processes, GUINT_TO_POINTER(call->callee_spelling));
        if (call->callee == NULL)
            slmc_fail_undefined(parser, call->span, "process", call->callee_spelling, file->processes);
        else
            slmc_check_arity(parser, call->span, call->callee_spelling, call->callee->parameters.count,
                             call->arguments.count);
    }
    if (!scanner->failed)
        slmc_analyse(parser, (struct pi_definition **)group->pdata, group->len);
    parser->calls = NULL;
    file->latest = group->pdata[group->len - 1];
}
