/* The top level and its modules. Declarations come in any order, so all names are declared before any body is
 * read. The text of a module is never changed: the module itself, and each instance, works on a copy. */
#include <string.h>

#include "cspt/syntax/resolver.h"

enum { DEEPEST_MODULE = 100, MOST_MODULES = 100000 };

struct placement {
    struct node *declaration;
    struct scope *scope;
    struct scope *body_scope; /* differs for the argument of an instance */
    bool exported;
};

static struct node *copy(struct forest *forest, struct node *node);

static struct nodes copy_all(struct forest *forest, struct nodes nodes)
{
    struct nodes copies = forest_nodes(forest, nodes.at, nodes.count);
    for (size_t i = 0; i < nodes.count; i++)
        copies.at[i] = copy(forest, nodes.at[i]);
    return copies;
}

static struct node *copy(struct forest *forest, struct node *node)
{
    struct node *first = node, **end = &first;
    for (; node != NULL && node->kind != NODE_MODULE; node = node->right, end = &(*end)->right) {
        *end = forest_node(forest, NODE_ERROR, node->span);
        if (forest_is_too_deep(forest, node))
            break;
        uint32_t id = (*end)->id;
        **end = *node;
        (*end)->id = id;
        (*end)->left = copy(forest, node->left);
        (*end)->events = copy(forest, node->events);
        (*end)->timing = copy(forest, node->timing);
        (*end)->items = copy_all(forest, node->items);
        (*end)->statements = copy_all(forest, node->statements);
    }
    return first;
}

static const char *qualify(struct resolver *resolver, const struct scope *scope, const char *name,
                           const char *suffix)
{
    g_autofree char *full = g_strconcat(scope->prefix, name, suffix, NULL);
    return forest_name(resolver->forest, full);
}

static struct symbol *new_global(struct resolver *resolver, enum symbol_kind kind, const struct node *name,
                                 struct node *declaration)
{
    struct symbol *symbol =
        forest_symbol(resolver->forest, kind, qualify(resolver, resolver->scope, name->text, ""), name->span);
    symbol->global = true;
    symbol->declaration = declaration;
    return symbol;
}

static void add_value(struct resolver *resolver, const struct node *name, struct symbol *symbol,
                      bool exported)
{
    struct entry *entry = scope_add(resolver, resolver->scope->values, name->text, name->span, exported);
    if (entry != NULL)
        entry->symbol = symbol;
}

static void declare(struct resolver *resolver, enum symbol_kind kind, struct node *declaration, bool exported)
{
    declaration->symbol = new_global(resolver, kind, declaration, declaration);
    add_value(resolver, declaration, declaration->symbol, exported);
}

static struct symbol *declare_bound(struct resolver *resolver, const struct node *name, void *context)
{
    const struct placement *placement = context;
    struct symbol *symbol = new_global(resolver, SYMBOL_DEFINITION, name, placement->declaration);
    add_value(resolver, name, symbol, placement->exported);
    return symbol;
}

static void declare_special(struct resolver *resolver, const struct node *special, bool exported)
{
    struct symbol *builtin = lookup_special(resolver, special);
    const struct entry *earlier = g_hash_table_lookup(resolver->scope->values, special->text);
    if (builtin != NULL && (earlier == NULL || earlier->symbol != builtin))
        add_value(resolver, special, builtin, exported);
}

static void declare_all(struct resolver *resolver, struct nodes declarations, bool exported);

static bool may_open(struct resolver *resolver, const struct entry *entry, const struct entry *module)
{
    if (resolver->scopes->len > MOST_MODULES)
        forest_give_up(resolver->forest, entry->span,
                       "the script has more than 100,000 modules and instances",
                       "use parameters instead of instances");
    size_t depth = 0;
    for (const struct scope *scope = entry->home; scope != NULL; scope = scope->creator, depth++) {
        if (scope->module == module->declaration || depth == DEEPEST_MODULE) {
            diagnostic_hint(forest_error(resolver->forest, entry->span,
                                         "module '%s' contains itself, or modules nest more than %d deep",
                                         module->declaration->text, DEEPEST_MODULE),
                            "move the instance out of the module");
            return false;
        }
    }
    return !forest_gave_up(resolver->forest) && !forest_is_full(resolver->forest, entry->span);
}

/* A copy of `module` under the name of `entry`. Without `arguments`, its parameters have every type. */
static struct scope *open_module(struct resolver *resolver, const struct entry *entry,
                                 const struct entry *module, const struct nodes *arguments)
{
    if (!may_open(resolver, entry, module))
        return NULL;
    const struct node *text = module->declaration;
    struct nodes parameters = text->left != NULL ? text->left->items : (struct nodes){0};
    struct scope *outer = resolver->scope;
    struct scope *scope =
        scope_new(resolver, module->home, qualify(resolver, entry->home, entry->declaration->text, "::"));
    scope->module = text;
    scope->creator = entry->home;
    scope->unused = entry->home->unused || (parameters.count > 0 && arguments == NULL);
    resolver->scope = scope;
    for (size_t i = 0; i < parameters.count; i++) {
        struct node *binding = forest_node(resolver->forest, NODE_BINDING, parameters.at[i]->span);
        binding->left = copy(resolver->forest, parameters.at[i]);
        binding->right =
            arguments != NULL ? arguments->at[i] : forest_node(resolver->forest, NODE_ERROR, binding->span);
        struct placement placement = {binding, scope, entry->home, false};
        g_array_append_val(resolver->placed, placement);
    }
    declare_all(resolver, copy_all(resolver->forest, text->statements), false);
    declare_all(resolver, copy_all(resolver->forest, text->items), true);
    resolver->scope = outer;
    return scope;
}

static size_t parameter_count(const struct node *module)
{
    return module->left != NULL ? module->left->items.count : 0;
}

static void declare_module(struct resolver *resolver, struct node *declaration, bool exported)
{
    struct entry *entry =
        scope_add(resolver, resolver->scope->modules, declaration->text, declaration->span, exported);
    if (entry == NULL)
        return;
    entry->declaration = declaration;
    g_ptr_array_add(resolver->entries, entry);
    if (declaration->kind == NODE_MODULE && parameter_count(declaration) == 0)
        entry->scope = open_module(resolver, entry, entry, NULL);
}

void expand_instance(struct resolver *resolver, struct entry *instance)
{
    const struct node *text = instance->declaration;
    if (text->kind != NODE_INSTANCE || instance->expanded || forest_is_too_deep(resolver->forest, text))
        return;
    if (instance->expanding) {
        forest_error(resolver->forest, text->span, "instance '%s' is defined through itself", text->text);
        return;
    }
    struct scope *outer = resolver->scope;
    resolver->scope = instance->home;
    instance->expanding = true;
    struct entry *module = lookup_module(resolver, text->left->text, text->left->span);
    if (module != NULL && module->declaration->kind != NODE_MODULE) {
        forest_error(resolver->forest, text->left->span, "'%s' is an instance, not a module",
                     text->left->text);
    } else if (module != NULL && parameter_count(module->declaration) != text->items.count) {
        forest_error(resolver->forest, text->left->span,
                     "wrong number of arguments: module '%s' takes %zu, but is given %u", text->left->text,
                     parameter_count(module->declaration), text->items.count);
    } else if (module != NULL) {
        module->instantiated = true;
        instance->scope = open_module(resolver, instance, module, &text->items);
    }
    instance->expanded = true;
    resolver->scope = outer;
}

/* CSP+T declares `tock` itself, and forgives a script that does so again. */
static bool repeats_tock(const struct resolver *resolver, const struct node *channel)
{
    return resolver->timed && resolver->scope == resolver->top && channel->items.count == 0 &&
           strcmp(channel->text, "tock") == 0 && g_hash_table_contains(resolver->top->values, channel->text);
}

/* Bindings wait, as their patterns may name any channel or constructor. */
static void declare_one(struct resolver *resolver, struct node *declaration, bool exported)
{
    switch (declaration->kind) {
    case NODE_MODULE:
    case NODE_INSTANCE:
        declare_module(resolver, declaration, exported);
        return;
    case NODE_SPECIAL:
        declare_special(resolver, declaration, exported);
        return;
    case NODE_CHANNEL:
        if (repeats_tock(resolver, declaration))
            return;
        declare(resolver, SYMBOL_CHANNEL, declaration, exported);
        break;
    case NODE_FUNCTION:
        declare(resolver, SYMBOL_DEFINITION, declaration, exported);
        break;
    case NODE_DATATYPE:
        declare(resolver, SYMBOL_DATATYPE, declaration, exported);
        for (size_t i = 0; i < declaration->items.count; i++) {
            declare(resolver, SYMBOL_CONSTRUCTOR, declaration->items.at[i], exported);
            declaration->items.at[i]->symbol->datatype = declaration->symbol;
        }
        break;
    case NODE_SUBTYPE:
    case NODE_NAMETYPE:
        declare(resolver, declaration->kind == NODE_SUBTYPE ? SYMBOL_SUBTYPE : SYMBOL_NAMETYPE, declaration,
                exported);
        break;
    case NODE_COMPONENT:
    case NODE_SUBSYSTEM:
        declaration->symbol =
            new_global(resolver, declaration->kind == NODE_COMPONENT ? SYMBOL_COMPONENT : SYMBOL_SUBSYSTEM,
                       declaration, declaration);
        scope_add_component(resolver, declaration);
        break;
    default:
        break;
    }
    struct placement placement = {declaration, resolver->scope, resolver->scope, exported};
    g_array_append_val(resolver->placed, placement);
}

static void declare_all(struct resolver *resolver, struct nodes declarations, bool exported)
{
    for (size_t i = 0; i < declarations.count; i++)
        declare_one(resolver, declarations.at[i], exported);
}

static void expand_modules(struct resolver *resolver)
{
    GPtrArray *entries = resolver->entries;
    for (guint expanded = 0, checked = 0; checked < entries->len; checked++) {
        while (expanded < entries->len)
            expand_instance(resolver, entries->pdata[expanded++]);
        struct entry *entry = entries->pdata[checked];
        if (entry->declaration->kind == NODE_MODULE && parameter_count(entry->declaration) > 0 &&
            !entry->instantiated)
            open_module(resolver, entry, entry, NULL);
    }
}

/* In a type, dots and tuples are products of sets. */
static void resolve_set_of_type(struct resolver *resolver, struct node *type)
{
    if (type->kind != NODE_DOT && type->kind != NODE_TUPLE) {
        resolve_expression(resolver, type);
        return;
    }
    type->kind = type->kind == NODE_DOT ? NODE_DOT_PRODUCT : NODE_TUPLE_PRODUCT;
    for (size_t i = 0; i < type->items.count && !forest_is_too_deep(resolver->forest, type); i++)
        resolve_set_of_type(resolver, type->items.at[i]);
}

static void resolve_fields(struct resolver *resolver, struct node *declaration)
{
    for (size_t i = 0; i < declaration->items.count; i++)
        resolve_set_of_type(resolver, declaration->items.at[i]);
}

static void resolve_constructor(struct resolver *resolver, struct node *constructor)
{
    if (constructor->symbol == NULL) {
        struct symbol *symbol =
            lookup_value(resolver, constructor->text, constructor->time, constructor->span);
        if (symbol != NULL && symbol->kind != SYMBOL_CONSTRUCTOR)
            diagnostic_hint(forest_error(resolver->forest, constructor->span, "'%s' is not a constructor",
                                         constructor->text),
                            "a subtype lists constructors of one datatype");
        else
            constructor->symbol = symbol;
    }
    resolve_fields(resolver, constructor);
}

static void resolve_family(struct resolver *resolver, struct node *family)
{
    resolve_statements(resolver, family->statements);
    for (size_t i = 0; i < family->statements.count; i++) {
        const struct node *parameter = family->statements.at[i]->left;
        if (parameter->kind == NODE_NAME)
            diagnostic_hint(forest_error(resolver->forest, parameter->span,
                                         "'%s' is a channel or a constructor", parameter->text),
                            "give the parameter another name");
    }
    resolver->in_subsystem = family->kind == NODE_SUBSYSTEM;
    resolve_expression(resolver, family->right);
    resolver->in_subsystem = false;
    for (size_t i = 0; i < family->items.count; i++)
        resolve_expression(resolver, family->items.at[i]);
    locals_leave(resolver, 0);
}

static void resolve_annotation(struct resolver *resolver, struct node *annotation, uint32_t first_symbol)
{
    resolve_type(resolver, annotation->right);
    for (size_t i = 0; i < annotation->items.count; i++) {
        const struct node *name = annotation->items.at[i];
        const struct entry *entry = g_hash_table_lookup(resolver->scope->values, name->text);
        annotate_symbol(resolver, entry != NULL && entry->symbol->id >= first_symbol ? entry->symbol : NULL,
                        name, annotation);
    }
}

/* Whether the declaration remains in the loaded program. */
static bool resolve_body(struct resolver *resolver, struct node *declaration, uint32_t first_symbol)
{
    switch (declaration->kind) {
    case NODE_ANNOTATION:
        resolve_annotation(resolver, declaration, first_symbol);
        return false;
    case NODE_TIMED:
        require_tock(resolver, declaration->span, "a Timed section");
        return false;
    case NODE_FUNCTION:
        resolve_function(resolver, declaration);
        return true;
    case NODE_CHANNEL:
        resolve_fields(resolver, declaration);
        return true;
    case NODE_DATATYPE:
    case NODE_SUBTYPE:
        for (size_t i = 0; i < declaration->items.count; i++)
            resolve_constructor(resolver, declaration->items.at[i]);
        return true;
    case NODE_NAMETYPE:
        resolve_set_of_type(resolver, declaration->right);
        return true;
    case NODE_COMPONENT:
    case NODE_SUBSYSTEM:
        resolve_family(resolver, declaration);
        return true;
    case NODE_ASSERTION:
        if (declaration->assertion->property == PROPERTY_TIMELOCK_FREE)
            require_tock(resolver, declaration->span, "'timelock free'");
        resolve_expression(resolver, declaration);
        return true;
    default:
        resolve_expression(resolver, declaration->right);
        return true;
    }
}

/* Reading an unset marker is an error only on a path that does so, but one that nothing sets is surely a
 * slip. */
static void warn_of_unset_markers(struct resolver *resolver)
{
    g_autoptr(GHashTable) warned = g_hash_table_new(NULL, NULL);
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(resolver->set_markers, NULL);
    for (guint i = 0; i < resolver->read_markers->len && g_hash_table_size(warned) < FOREST_MOST_ERRORS;
         i++) {
        const struct symbol *mention = resolver->read_markers->pdata[i];
        if (g_hash_table_contains(resolver->set_markers, mention->name) ||
            !g_hash_table_add(warned, (void *)mention->name))
            continue;
        struct diagnostic *warning = diagnostics_warning(resolver->forest->diagnostics, mention->span,
                                                         "nothing sets the marker '%s'", mention->name);
        const char *near =
            diagnostics_near_name(mention->name, names, g_hash_table_size(resolver->set_markers));
        if (near != NULL)
            diagnostic_hint(warning, "did you mean '%s'?", near);
        else
            diagnostic_hint(warning, "set it on an earlier event: 'a >< %s -> ...'", mention->name);
    }
    g_ptr_array_set_size(resolver->read_markers, 0);
}

void resolve_script(struct resolver *resolver, struct nodes parsed, GPtrArray *declarations,
                    GPtrArray *unused)
{
    uint32_t first_symbol = resolver->forest->symbol_count;
    g_array_set_size(resolver->journal, 0);
    resolver->placed = g_array_new(FALSE, FALSE, sizeof(struct placement));
    resolver->entries = g_ptr_array_new();
    declare_all(resolver, parsed, true);
    expand_modules(resolver);
    for (guint i = 0; i < resolver->placed->len; i++) {
        struct placement placement = g_array_index(resolver->placed, struct placement, i);
        resolver->scope = placement.scope;
        if (placement.declaration->kind == NODE_BINDING)
            resolve_bound_pattern(resolver, placement.declaration, declare_bound, &placement);
    }
    for (guint i = 0; i < resolver->placed->len && !forest_gave_up(resolver->forest); i++) {
        struct placement placement = g_array_index(resolver->placed, struct placement, i);
        resolver->scope = placement.body_scope;
        resolver->owner = placement.scope;
        if (resolve_body(resolver, placement.declaration, first_symbol))
            g_ptr_array_add(placement.scope->unused ? unused : declarations, placement.declaration);
    }
    resolver->owner = NULL;
    resolver->scope = resolver->top;
    if (resolver->read_markers->len > 0)
        warn_of_unset_markers(resolver);
    g_clear_pointer(&resolver->placed, g_array_unref);
    g_clear_pointer(&resolver->entries, g_ptr_array_unref);
}
