/* Loading a program ends with checking its types, so this lies here and not beside its header. */
#include "cspt/syntax/program.h"

#include <string.h>

#include "cspt/syntax/parse.h"
#include "cspt/syntax/resolve.h"
#include "cspt/types/check.h"

struct program {
    struct forest forest;
    bool timed;
    struct resolver *resolver;
    struct checker *checker;
    GPtrArray *declarations;
    size_t file_count; /* the first of the forest's sources are the script's files */
};

/* The name of a constant that a setting may replace, or NULL. */
static const char *constant_name(const struct node *declaration)
{
    if (declaration->kind == NODE_NAMETYPE)
        return declaration->text;
    return declaration->kind == NODE_BINDING && declaration->left->kind == NODE_NAME ? declaration->left->text
                                                                                     : NULL;
}

static void apply_setting(struct program *program, struct nodes parsed, const char *setting)
{
    struct forest *forest = &program->forest;
    struct source *source = source_from_text("--set", setting);
    g_ptr_array_add(forest->sources, source);
    struct span name_span = source_whole(source), value = name_span;
    name_span.end = MAX(name_span.start, (uint32_t)strcspn(setting, "="));
    if (name_span.end == value.end) {
        forest_error(forest, value, "expected NAME=VALUE");
        return;
    }
    value.start = name_span.end + 1;
    g_autofree char *name = g_strstrip(span_text(name_span));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < parsed.count; i++) {
        const char *constant = constant_name(parsed.at[i]);
        if (g_strcmp0(constant, name) == 0) {
            parsed.at[i]->right = parse_lone_expression(forest, value, parsed.at[i]->time == TIME_NATIVE);
            return;
        }
        if (constant != NULL)
            g_ptr_array_add(names, (void *)constant);
    }
    struct diagnostic *error =
        forest_error(forest, name_span, "the script has no top-level constant '%s'", name);
    const char *near = diagnostics_near_name(name, (const char *const *)names->pdata, names->len);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
}

static bool add_declarations(struct program *program, struct nodes parsed)
{
    struct forest *forest = &program->forest;
    if (forest->error_count > 0)
        return false;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    resolve_script(program->resolver, parsed, added, unused);
    guint used_count = added->len;
    g_ptr_array_extend(added, unused, NULL, NULL);
    if (!forest_gave_up(forest))
        check_declarations(program->checker, (struct nodes){added->len, (struct node **)added->pdata});
    if (forest->error_count > 0) {
        resolver_undo(program->resolver);
        return false;
    }
    g_ptr_array_set_size(added, (gint)used_count);
    g_ptr_array_extend(program->declarations, added, NULL, NULL);
    return true;
}

static void declare_tock(struct program *program, const struct source *source)
{
    struct node *tock =
        forest_node(&program->forest, NODE_CHANNEL, (struct span){source, source->start, source->start});
    tock->text = forest_name(&program->forest, "tock");
    add_declarations(program, (struct nodes){1, &tock});
}

struct program *program_load(struct source *source, bool timed, const char *const *settings,
                             struct diagnostics *diagnostics)
{
    struct program *program = g_new0(struct program, 1);
    struct forest *forest = &program->forest;
    forest_init(forest);
    forest_begin(forest, diagnostics);
    g_ptr_array_add(forest->sources, source);
    program->timed = timed;
    program->resolver = resolver_new(forest, timed);
    program->checker = checker_new(forest);
    program->declarations = g_ptr_array_new();
    if (timed)
        declare_tock(program, source);
    struct nodes parsed = parse_script(forest, source, timed);
    program->file_count = forest->sources->len;
    for (size_t i = 0; settings != NULL && settings[i] != NULL && forest->error_count == 0; i++)
        apply_setting(program, parsed, settings[i]);
    if (!add_declarations(program, parsed))
        g_clear_pointer(&program, program_free);
    return program;
}

void program_free(struct program *program)
{
    if (program == NULL)
        return;
    checker_free(program->checker);
    resolver_free(program->resolver);
    g_ptr_array_unref(program->declarations);
    forest_clear(&program->forest);
    g_free(program);
}

bool program_extend(struct program *program, struct source *source, struct diagnostics *diagnostics)
{
    forest_begin(&program->forest, diagnostics);
    g_ptr_array_add(program->forest.sources, source);
    return add_declarations(program, parse_script(&program->forest, source, program->timed));
}

const struct node *program_expression(struct program *program, struct span text, const char *const *names,
                                      size_t count, const struct symbol **symbols,
                                      struct diagnostics *diagnostics)
{
    struct forest *forest = &program->forest;
    forest_begin(forest, diagnostics);
    struct node *expression = parse_lone_expression(forest, text, program->timed);
    if (forest->error_count > 0)
        return NULL;
    g_autofree struct symbol **given = g_new(struct symbol *, count + 1);
    for (size_t i = 0; i < count; i++)
        symbols[i] = given[i] =
            forest_symbol(forest, SYMBOL_VARIABLE, forest_name(forest, names[i]), NO_SPAN);
    resolve_lone_expression(program->resolver, expression, given, count);
    if (!forest_gave_up(forest))
        check_lone_expression(program->checker, expression);
    return forest->error_count == 0 ? expression : NULL;
}

size_t program_declaration_count(const struct program *program)
{
    return program->declarations->len;
}

const struct node *program_declaration(const struct program *program, size_t index)
{
    return program->declarations->pdata[index];
}

const struct symbol *program_find(const struct program *program, const char *name)
{
    return resolver_find(program->resolver, name);
}

const struct symbol *program_tock(const struct program *program)
{
    const struct symbol *tock = program_find(program, "tock");
    return tock != NULL && tock->kind == SYMBOL_CHANNEL && tock->declaration->items.count == 0 ? tock : NULL;
}

bool program_is_timed(const struct program *program)
{
    return program->timed;
}

const struct source *program_source(const struct program *program, size_t index)
{
    return index < program->file_count ? program->forest.sources->pdata[index] : NULL;
}

uint32_t program_node_count(const struct program *program)
{
    return program->forest.node_count;
}

uint32_t program_symbol_count(const struct program *program)
{
    return program->forest.symbol_count;
}
