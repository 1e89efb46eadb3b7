/* Scopes, and what a name means in them: a local, then a declaration of the enclosing modules from the inside
 * out, then a builtin. */
#include <string.h>

#include "cspt/syntax/resolver.h"

struct addition {
    GHashTable *table;
    const char *name;
};

struct shadow {
    const char *name;
    struct symbol *symbol;
};

static void scope_free(void *pointer)
{
    struct scope *scope = pointer;
    g_hash_table_unref(scope->values);
    g_hash_table_unref(scope->modules);
    g_free(scope);
}

struct scope *scope_new(struct resolver *resolver, struct scope *parent, const char *prefix)
{
    struct scope *scope = g_new(struct scope, 1);
    *scope = (struct scope){.parent = parent,
                            .prefix = prefix,
                            .values = g_hash_table_new(NULL, NULL),
                            .modules = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(resolver->scopes, scope);
    return scope;
}

struct resolver *resolver_new(struct forest *forest, bool timed)
{
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){.forest = forest,
                                  .timed = timed,
                                  .builtin_names = g_hash_table_new(NULL, NULL),
                                  .markers = g_hash_table_new(NULL, NULL),
                                  .components = g_hash_table_new(NULL, NULL),
                                  .set_markers = g_hash_table_new(NULL, NULL),
                                  .read_markers = g_ptr_array_new(),
                                  .scopes = g_ptr_array_new_with_free_func(scope_free),
                                  .journal = g_array_new(FALSE, FALSE, sizeof(struct addition)),
                                  .locals = g_hash_table_new(NULL, NULL),
                                  .shadowed = g_array_new(FALSE, FALSE, sizeof(struct shadow))};
    resolver->scope = resolver->top = scope_new(resolver, NULL, "");
    for (enum builtin builtin = 0; builtin < BUILTIN_COUNT; builtin++) {
        struct symbol *symbol =
            forest_symbol(forest, SYMBOL_BUILTIN, forest_name(forest, builtin_table[builtin].name), NO_SPAN);
        symbol->builtin = builtin;
        symbol->global = true;
        resolver->builtins[builtin] = symbol;
        g_hash_table_insert(resolver->builtin_names, (void *)symbol->name, symbol);
    }
    /* FDR2's spelling. */
    g_hash_table_insert(resolver->builtin_names, (void *)forest_name(forest, "normalise"),
                        resolver->builtins[BUILTIN_NORMAL]);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_hash_table_unref(resolver->builtin_names);
    g_hash_table_unref(resolver->markers);
    g_hash_table_unref(resolver->components);
    g_hash_table_unref(resolver->set_markers);
    g_hash_table_unref(resolver->locals);
    g_ptr_array_unref(resolver->read_markers);
    g_ptr_array_unref(resolver->scopes);
    g_array_unref(resolver->journal);
    g_array_unref(resolver->shadowed);
    g_free(resolver);
}

void resolver_undo(struct resolver *resolver)
{
    for (guint i = 0; i < resolver->journal->len; i++) {
        struct addition addition = g_array_index(resolver->journal, struct addition, i);
        g_hash_table_remove(addition.table, addition.name);
    }
    g_array_set_size(resolver->journal, 0);
}

static void insert(struct resolver *resolver, GHashTable *table, const char *name, void *value)
{
    struct addition addition = {table, name};
    g_array_append_val(resolver->journal, addition);
    g_hash_table_insert(table, (void *)name, value);
}

void report_duplicate(struct resolver *resolver, const char *name, struct span span, struct span earlier)
{
    struct diagnostic *error = forest_error(resolver->forest, span, "'%s' is defined twice", name);
    diagnostic_hint(error, "rename one of them; the clauses of one function must stand together");
    if (earlier.source != NULL)
        diagnostic_note(error, earlier, "the other definition");
}

struct entry *scope_add(struct resolver *resolver, GHashTable *table, const char *name, struct span span,
                        bool exported)
{
    struct entry *entry = g_hash_table_lookup(table, name);
    if (entry != NULL) {
        report_duplicate(resolver, name, span, entry->span);
        return NULL;
    }
    entry = forest_allocate(resolver->forest, sizeof *entry);
    *entry = (struct entry){.exported = exported, .span = span, .home = resolver->scope};
    insert(resolver, table, name, entry);
    return entry;
}

void scope_add_component(struct resolver *resolver, struct node *declaration)
{
    const struct symbol *earlier = g_hash_table_lookup(resolver->components, declaration->text);
    if (earlier != NULL)
        report_duplicate(resolver, declaration->text, declaration->span, earlier->span);
    else
        insert(resolver, resolver->components, declaration->text, declaration->symbol);
}

guint locals_mark(const struct resolver *resolver)
{
    return resolver->shadowed->len;
}

void locals_enter(struct resolver *resolver, const char *name, struct symbol *symbol)
{
    struct shadow shadow = {name, g_hash_table_lookup(resolver->locals, name)};
    g_array_append_val(resolver->shadowed, shadow);
    g_hash_table_insert(resolver->locals, (void *)name, symbol);
}

void locals_leave(struct resolver *resolver, guint mark)
{
    for (guint i = resolver->shadowed->len; i-- > mark;) {
        struct shadow shadow = g_array_index(resolver->shadowed, struct shadow, i);
        if (shadow.symbol != NULL)
            g_hash_table_insert(resolver->locals, (void *)shadow.name, shadow.symbol);
        else
            g_hash_table_remove(resolver->locals, shadow.name);
    }
    g_array_set_size(resolver->shadowed, mark);
}

static void add_names(GPtrArray *names, GHashTable *table)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, &name, NULL);)
        g_ptr_array_add(names, name);
}

static bool suggest(struct diagnostic *error, const char *name, const GPtrArray *names)
{
    const char *near = diagnostics_near_name(name, (const char *const *)names->pdata, names->len);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    return near != NULL;
}

static bool is_inside(const struct scope *scope, const struct scope *outer)
{
    while (scope != NULL && scope != outer)
        scope = scope->parent;
    return scope != NULL;
}

/* A value or a module of `module`, which `path` names. */
static struct entry *lookup_member(struct resolver *resolver, struct entry *module, const char *path,
                                   const char *name, bool is_module, struct span span)
{
    struct scope *scope = module->scope;
    GHashTable *table = scope == NULL ? NULL : is_module ? scope->modules : scope->values;
    struct entry *entry = table != NULL ? g_hash_table_lookup(table, name) : NULL;
    if (entry != NULL && (entry->exported || is_inside(resolver->scope, scope)))
        return entry;
    if (span.source == NULL || (scope == NULL && module->declaration->kind == NODE_INSTANCE))
        return NULL;
    if (scope == NULL) {
        diagnostic_hint(forest_error(resolver->forest, span, "module '%s' has parameters", path),
                        "use it through an instance: 'instance Name = %s(...)'", path);
    } else if (entry != NULL) {
        diagnostic_hint(forest_error(resolver->forest, span, "'%s' is private to module '%s'", name, path),
                        "move it below 'exports'");
    } else {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        add_names(names, table);
        suggest(forest_error(resolver->forest, span, "module '%s' has no '%s'", path, name), name, names);
    }
    return NULL;
}

static struct entry *lookup_outer_module(struct resolver *resolver, const char *name, struct span span)
{
    for (struct scope *scope = resolver->scope; scope != NULL; scope = scope->parent) {
        struct entry *entry = g_hash_table_lookup(scope->modules, name);
        if (entry != NULL)
            return entry;
    }
    if (span.source == NULL)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (struct scope *scope = resolver->scope; scope != NULL; scope = scope->parent)
        add_names(names, scope->modules);
    struct diagnostic *error = forest_error(resolver->forest, span, "unknown module '%s'", name);
    if (!suggest(error, name, names))
        diagnostic_hint(error, "for a type annotation, put spaces around '::'");
    return NULL;
}

/* Whether the declaration in hand is a part or an argument of this instance. */
static bool is_own_instance(const struct resolver *resolver, const struct entry *module)
{
    const struct scope *scope = resolver->owner;
    while (scope != NULL && scope != module->scope)
        scope = scope->creator;
    return scope != NULL && module->declaration->kind == NODE_INSTANCE;
}

static struct entry *lookup_path(struct resolver *resolver, const char *path, bool is_module,
                                 struct span span)
{
    g_auto(GStrv) parts = g_strsplit(path, "::", -1);
    struct entry *entry = lookup_outer_module(resolver, forest_name(resolver->forest, parts[0]), span);
    for (size_t i = 1; entry != NULL && parts[i] != NULL; i++) {
        expand_instance(resolver, entry);
        if (is_own_instance(resolver, entry)) {
            if (span.source != NULL)
                diagnostic_hint(
                    forest_error(resolver->forest, span, "instance '%s' refers to itself", parts[i - 1]),
                    "inside the module, use the name without '%s::'; in an argument, use none of its names",
                    parts[i - 1]);
            return NULL;
        }
        entry = lookup_member(resolver, entry, parts[i - 1], forest_name(resolver->forest, parts[i]),
                              is_module || parts[i + 1] != NULL, span);
    }
    return entry;
}

struct entry *lookup_module(struct resolver *resolver, const char *path, struct span span)
{
    return lookup_path(resolver, path, true, span);
}

static bool is_qualified(const char *name)
{
    return strstr(name, "::") != NULL;
}

static bool is_visible(const struct symbol *builtin, enum time_kind time)
{
    enum visibility visibility = builtin_table[builtin->builtin].visibility;
    return visibility == VISIBLE_ALWAYS || (visibility == VISIBLE_TIMED && time != TIME_NONE);
}

struct symbol *lookup_quietly(struct resolver *resolver, const char *name, enum time_kind time)
{
    struct entry *entry = is_qualified(name) ? lookup_path(resolver, name, false, NO_SPAN) : NULL;
    struct symbol *symbol = g_hash_table_lookup(resolver->locals, name);
    if (symbol == NULL && resolver->in_subsystem)
        symbol = g_hash_table_lookup(resolver->components, name);
    if (symbol != NULL)
        return symbol;
    for (struct scope *scope = resolver->scope; scope != NULL && entry == NULL; scope = scope->parent)
        entry = g_hash_table_lookup(scope->values, name);
    if (entry != NULL)
        return entry->symbol;
    symbol = g_hash_table_lookup(resolver->builtin_names, name);
    return symbol != NULL && is_visible(symbol, time) ? symbol : NULL;
}

static void explain_unknown(struct resolver *resolver, struct diagnostic *error, const char *name,
                            enum time_kind time)
{
    const struct symbol *builtin = g_hash_table_lookup(resolver->builtin_names, name);
    enum visibility visibility =
        builtin != NULL ? builtin_table[builtin->builtin].visibility : VISIBLE_ALWAYS;
    if (visibility == VISIBLE_TIMED) {
        diagnostic_hint(error, "it exists only in a Timed section and in CSP+T");
    } else if (builtin != NULL) {
        diagnostic_hint(error, "declare it first: '%s %s'",
                        visibility == VISIBLE_EXTERNAL ? "external" : "transparent", name);
    } else if (g_hash_table_contains(resolver->markers, name)) {
        diagnostic_hint(error, "a marker is no value: only an interval reads it, as in 'I(2, %s)'", name);
    } else if (strcmp(name, "I") == 0 || strcmp(name, "D") == 0) {
        diagnostic_hint(error, "in a .cspt file, an interval starts a prefix: '%s(2).a -> P'", name);
    } else {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        add_names(names, resolver->locals);
        if (resolver->in_subsystem)
            add_names(names, resolver->components);
        for (struct scope *scope = resolver->scope; scope != NULL; scope = scope->parent)
            add_names(names, scope->values);
        for (size_t i = 0; i < BUILTIN_COUNT; i++)
            if (is_visible(resolver->builtins[i], time))
                g_ptr_array_add(names, (void *)builtin_table[i].name);
        if (!suggest(error, name, names))
            diagnostic_hint(error, "define it, or declare it with 'channel' if it is an event");
    }
}

static void warn_if_unconfirmed(struct resolver *resolver, const struct symbol *builtin, struct span span)
{
    if (!builtin_table[builtin->builtin].unconfirmed || resolver->warned_of[builtin->builtin])
        return;
    resolver->warned_of[builtin->builtin] = true;
    diagnostic_hint(diagnostics_warning(resolver->forest->diagnostics, span,
                                        "fcva's definition of '%s' has not been compared with FDR's",
                                        builtin->name),
                    "it is in the manual: see \"Differences from FDR\" in doc/reference/language.md");
}

struct symbol *lookup_value(struct resolver *resolver, const char *name, enum time_kind time,
                            struct span span)
{
    struct symbol *symbol = lookup_quietly(resolver, name, time);
    if (symbol != NULL && symbol->kind == SYMBOL_BUILTIN)
        warn_if_unconfirmed(resolver, symbol, span);
    if (symbol != NULL || forest_gave_up(resolver->forest))
        return symbol;
    if (is_qualified(name))
        lookup_path(resolver, name, false, span);
    else
        explain_unknown(resolver, forest_error(resolver->forest, span, "unknown name '%s'", name), name,
                        time);
    return NULL;
}

static bool is_special(const struct symbol *builtin)
{
    return !is_visible(builtin, TIME_NATIVE);
}

struct symbol *lookup_special(struct resolver *resolver, const struct node *special)
{
    struct symbol *builtin = g_hash_table_lookup(resolver->builtin_names, special->text);
    if (builtin != NULL && is_special(builtin))
        return builtin;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        if (is_special(resolver->builtins[i]))
            g_ptr_array_add(names, (void *)builtin_table[i].name);
    suggest(forest_error(resolver->forest, special->span, "'%s' is not a transparent or external function",
                         special->text),
            special->text, names);
    return NULL;
}

const struct symbol *resolver_find(struct resolver *resolver, const char *name)
{
    const struct symbol *symbol = lookup_quietly(resolver, forest_name(resolver->forest, name), TIME_NONE);
    return symbol != NULL && symbol->kind != SYMBOL_BUILTIN ? symbol : NULL;
}
