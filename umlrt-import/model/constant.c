#include "umlrt-import/model/constant.h"

#include <string.h>

#include "umlrt-import/action/compute.h"

/* Bounds the work on definitions that are circular, or that double at each step. */
enum { MAXIMUM_STEPS = 2000 };

struct uml_scope {
    const struct uml_model *model;
    const struct uml_class *class;
    struct action_parser *parser; /* made on first use */
    GHashTable *declared;         /* name to struct action_expression */
    unsigned steps;
};

struct uml_scope *uml_scope_new(const struct uml_model *model, const struct uml_class *class)
{
    struct uml_scope *scope = g_new(struct uml_scope, 1);
    *scope = (struct uml_scope){
        .model = model, .class = class, .declared = g_hash_table_new(g_str_hash, g_str_equal)};
    return scope;
}

void uml_scope_free(struct uml_scope *scope)
{
    action_parser_free(scope->parser);
    g_hash_table_unref(scope->declared);
    g_free(scope);
}

static void read_declarations(struct uml_scope *scope, const GPtrArray *texts)
{
    UML_EACH (struct action_code, code, texts) {
        const struct action_statement *block = action_parse_declarations(scope->parser, code);
        UML_EACH (struct action_statement, declaration, block->statements)
            UML_EACH (struct action_variable, variable, declaration->variables)
                if (variable->type.is_const)
                    g_hash_table_insert(scope->declared, (char *)variable->name, variable->initialiser);
    }
}

struct action_parser *uml_scope_parser(struct uml_scope *scope)
{
    if (scope->parser == NULL) {
        scope->parser = action_parser_new();
        action_parser_search(scope->parser, scope->model->include_folders);
        read_declarations(scope, scope->model->declarations);
        if (scope->class != NULL)
            read_declarations(scope, scope->class->declarations);
    }
    return scope->parser;
}

static bool evaluate(struct uml_scope *scope, const struct uml_class *class,
                     const struct action_expression *expression, int64_t *value);

static bool default_of(struct uml_scope *scope, const struct uml_class *class,
                       const struct uml_variable *attribute, int64_t *value)
{
    ((struct uml_variable *)attribute)->gives_size = true;
    return attribute->initial != NULL &&
           evaluate(scope, class, action_parse_expression(uml_scope_parser(scope), attribute->initial, NULL),
                    value);
}

/* `Owner::name`, or a name that only one class or enumeration of the model has. */
static bool look_afar(struct uml_scope *scope, const char *qualified, int64_t *value)
{
    g_auto(GStrv) parts = g_strsplit(qualified, "::", 0);
    guint count = g_strv_length(parts);
    const char *name = parts[count - 1], *owner = count > 1 ? parts[count - 2] : NULL;
    unsigned found = 0;
    int64_t next = 0;
    UML_EACH (struct uml_class, class, scope->model->classes) {
        const struct uml_variable *attribute = uml_class_attribute(class, name);
        if (attribute == NULL || (owner != NULL && strcmp(class->name, owner) != 0))
            continue;
        if (!default_of(scope, class, attribute, &next) || (found++ > 0 && next != *value))
            return false;
        *value = next;
    }
    UML_EACH (struct uml_type, type, scope->model->enumerations)
        UML_EACH (struct uml_literal, literal, type->literals)
            if (strcmp(literal->name, name) == 0 && (owner == NULL || strcmp(type->name, owner) == 0)) {
                if (found++ > 0 && literal->value != *value)
                    return false;
                *value = literal->value;
            }
    return found > 0;
}

/* The class that the name's qualifier spells in full, or else the innermost around `class` that has it. */
static const struct uml_class *holder_of(const struct uml_model *model, const struct uml_class *class,
                                         const char *name, const struct uml_variable **attribute)
{
    const char *last = g_strrstr(name, "::");
    const struct uml_class *holder = NULL;
    UML_EACH (const struct uml_class, other, model->classes) {
        size_t length = strlen(other->qualified_name);
        const char *path = last != NULL ? name : class != NULL ? class->qualified_name : "";
        bool fits = strncmp(path, other->qualified_name, length) == 0 &&
                    (last != NULL ? path + length == last : path[length] == ':');
        const struct uml_variable *found =
            fits ? uml_class_attribute(other, last != NULL ? last + 2 : name) : NULL;
        if (found != NULL && (holder == NULL || length > strlen(holder->qualified_name))) {
            holder = other;
            *attribute = found;
        }
    }
    return holder;
}

static bool look_up(struct uml_scope *scope, const struct uml_class *class, const char *name, int64_t *value)
{
    const struct uml_variable *attribute = class != NULL ? uml_class_attribute(class, name) : NULL;
    const struct uml_class *holder =
        attribute != NULL ? class : holder_of(scope->model, class, name, &attribute);
    if (holder != NULL)
        return default_of(scope, holder, attribute, value);
    const struct action_expression *declared = g_hash_table_lookup(scope->declared, name);
    return declared != NULL ? evaluate(scope, class, declared, value) : look_afar(scope, name, value);
}

static bool evaluate(struct uml_scope *scope, const struct uml_class *class,
                     const struct action_expression *expression, int64_t *value)
{
    int64_t left = 0, right = 0;
    if (expression == NULL || ++scope->steps > MAXIMUM_STEPS)
        return false;
    switch (expression->kind) {
    case ACTION_INTEGER:
        *value = expression->value;
        return expression->name == NULL;
    case ACTION_NAME:
        return look_up(scope, class, expression->name, value);
    case ACTION_UNARY:
        return expression->operator== ACTION_NEGATE && evaluate(scope, class, expression->left, &right) &&
               action_compute(ACTION_SUBTRACT, 0, right, value);
    case ACTION_BINARY:
        return evaluate(scope, class, expression->left, &left) &&
               evaluate(scope, class, expression->right, &right) &&
               action_compute(expression->operator, left, right, value);
    default:
        return false;
    }
}

bool uml_scope_constant(struct uml_scope *scope, const struct action_code *code, int64_t *value)
{
    /* Most are plain numbers, which need no prefaces to be read. */
    if (code->text[0] != '0' && g_ascii_string_to_signed(code->text, 10, INT64_MIN, INT64_MAX, value, NULL))
        return true;
    scope->steps = 0;
    return evaluate(scope, scope->class, action_parse_expression(uml_scope_parser(scope), code, NULL), value);
}

void uml_settle_sizes(struct uml_model *model)
{
    g_autoptr(GHashTable) scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)uml_scope_free);
    UML_EACH (struct uml_size, size, model->sizes) {
        struct uml_scope *scope = g_hash_table_lookup(scopes, size->class);
        if (scope == NULL)
            g_hash_table_insert(scopes, (void *)size->class, scope = uml_scope_new(model, size->class));
        int64_t value = 0;
        *size->count = uml_scope_constant(scope, size->code, &value) && value > 0 && value <= INT32_MAX
                           ? (unsigned)value
                           : 0;
    }
}
