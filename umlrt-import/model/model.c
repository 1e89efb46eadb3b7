#include "umlrt-import/model/model.h"

#include <string.h>

#include "cspt/source/diagnostics.h"
#include "umlrt-import/model/constant.h"

/* Widths are those of 64-bit Linux. A plain char or a byte may be signed or not, so it gets what both can
 * hold. */
static const struct {
    const char *names;
    enum uml_type_kind kind;
    int64_t minimum, maximum;
} builtin_types[] = {
    {"bool|boolean|Boolean|EBoolean|RTBoolean", UML_TYPE_BOOLEAN, 0, 1},
    {"int|signed|signed int|int32_t|Integer|integer|EInt", UML_TYPE_INTEGER, INT32_MIN, INT32_MAX},
    {"unsigned|unsigned int|uint32_t", UML_TYPE_INTEGER, 0, UINT32_MAX},
    {"long|long int|signed long|long long|long long int|int64_t|ssize_t|time_t|Long|ELong", UML_TYPE_INTEGER,
     INT64_MIN, INT64_MAX},
    {"unsigned long|unsigned long int|long unsigned int|unsigned long long|uint64_t|size_t|UnlimitedNatural",
     UML_TYPE_INTEGER, 0, INT64_MAX},
    {"short|short int|signed short|int16_t|Short|EShort", UML_TYPE_INTEGER, INT16_MIN, INT16_MAX},
    {"unsigned short|unsigned short int|uint16_t", UML_TYPE_INTEGER, 0, UINT16_MAX},
    {"signed char|int8_t|EByte", UML_TYPE_INTEGER, INT8_MIN, INT8_MAX},
    {"unsigned char|uint8_t", UML_TYPE_INTEGER, 0, UINT8_MAX},
    {"char|EChar|byte", UML_TYPE_INTEGER, 0, INT8_MAX},
    {"float|double|long double|Real|Float|Double|EDouble|EFloat", UML_TYPE_REAL, 0, 0},
    {"string|String|EString|RTString|char*|const char*", UML_TYPE_STRING, 0, 0},
    {"UMLRTTimerId|RTTimerId|RTTimerNode*", UML_TYPE_TIMER_ID, 0, 0},
    {"UMLRTTimespec|RTTimespec|std::chrono::system_clock::time_point|"
     "std::chrono::hours|std::chrono::minutes|std::chrono::seconds|"
     "std::chrono::milliseconds|std::chrono::microseconds|std::chrono::nanoseconds",
     UML_TYPE_TIMESPEC, 0, 0},
    {"UMLRTCapsuleId|RTActorId", UML_TYPE_CAPSULE_ID, 0, 0},
};

static struct uml_type *add_type(struct uml_model *model, enum uml_type_kind kind, const char *name)
{
    struct uml_type *type = UML_NEW(model->pool, struct uml_type);
    type->kind = kind;
    type->name = uml_pool_text(model->pool, name);
    type->literals = uml_pool_list(model->pool);
    g_hash_table_insert(model->types, (char *)type->name, type);
    return type;
}

static void add_builtin_types(struct uml_model *model)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtin_types); i++) {
        g_auto(GStrv) names = g_strsplit(builtin_types[i].names, "|", 0);
        for (char **name = names; *name != NULL; name++) {
            struct uml_type *type = add_type(model, builtin_types[i].kind, *name);
            type->minimum = builtin_types[i].minimum;
            type->maximum = builtin_types[i].maximum;
        }
    }
}

static const struct uml_message *notification(struct uml_pool *pool, const char *name)
{
    struct uml_message *message = UML_NEW(pool, struct uml_message);
    *message = (struct uml_message){.name = name, .direction = UML_IN_OUT, .parameters = uml_pool_list(pool)};
    return message;
}

struct uml_model *uml_model_new(void)
{
    struct uml_pool *pool = uml_pool_new();
    struct uml_model *model = UML_NEW(pool, struct uml_model);
    *model = (struct uml_model){
        .name = "",
        .tool = "",
        .sources = uml_pool_list(pool),
        .classes = uml_pool_list(pool),
        .protocols = uml_pool_list(pool),
        .enumerations = uml_pool_list(pool),
        .signals = uml_pool_list(pool),
        .declarations = uml_pool_list(pool),
        .assumptions = uml_pool_list(pool),
        .sizes = uml_pool_list(pool),
        .include_folders = uml_pool_list(pool),
        .unread = uml_pool_list(pool),
        .used = uml_pool_table(pool, NULL, NULL),
        .builds = uml_pool_list(pool),
        .bound = notification(pool, "rtBound"),
        .unbound = notification(pool, "rtUnbound"),
        .types = uml_pool_table(pool, g_str_hash, g_str_equal),
        .pool = pool,
    };
    g_ptr_array_set_free_func(model->sources, (GDestroyNotify)source_free);
    add_builtin_types(model);
    return model;
}

void uml_model_free(struct uml_model *model)
{
    if (model != NULL)
        uml_pool_free(model->pool);
}

void uml_add_include_folders(struct uml_model *model, const char *const *folders)
{
    if (folders == NULL || *folders == NULL)
        return;
    for (; *folders != NULL; folders++)
        g_ptr_array_add(model->include_folders, (char *)uml_pool_text(model->pool, *folders));
    uml_settle_sizes(model);
}

const struct uml_type *uml_type_named(struct uml_model *model, const char *name)
{
    const struct uml_type *type = g_hash_table_lookup(model->types, name);
    const char *scope_end = strchr(name, '<') == NULL ? g_strrstr(name, "::") : NULL;
    if (type == NULL && scope_end != NULL)
        type = g_hash_table_lookup(model->types, scope_end + 2);
    return type != NULL ? type : add_type(model, UML_TYPE_OTHER, name);
}

bool uml_type_is_pointer(const struct uml_type *type)
{
    return g_str_has_suffix(type->name, "*");
}

bool uml_type_is_reference(const struct uml_type *type)
{
    return g_str_has_suffix(type->name, "&") && !g_str_has_prefix(type->name, "const ");
}

void uml_assume(struct uml_model *model, GPtrArray *assumptions, struct span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct uml_assumption *assumption = UML_NEW(model->pool, struct uml_assumption);
    *assumption =
        (struct uml_assumption){span, uml_pool_take(model->pool, g_strdup_vprintf(format, arguments))};
    va_end(arguments);
    g_ptr_array_add(assumptions, assumption);
}

void uml_add_unread(struct uml_model *model, GPtrArray *list, struct span span, const char *name,
                    const char *fault)
{
    struct uml_unread *unread = UML_NEW(model->pool, struct uml_unread);
    *unread = (struct uml_unread){span, uml_pool_text(model->pool, name), uml_pool_text(model->pool, fault)};
    g_ptr_array_add(list, unread);
}

/* The other errors of a class that lacks a file mostly follow from that. */
static void report_problems(struct uml_model *model, const struct uml_class *class,
                            struct diagnostics *diagnostics)
{
    if (class->missing->len == 0)
        diagnostics_move(diagnostics, class->problems);
    UML_EACH (struct uml_unread, missing, class->missing)
        if (g_hash_table_add(model->used, (char *)missing->name))
            diagnostic_hint(diagnostics_error(diagnostics, missing->span, "%s", missing->fault),
                            "put that file beside the model");
}

void uml_use_class(struct uml_model *model, const struct uml_class *class, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) agenda = g_ptr_array_new();
    g_ptr_array_add(agenda, (void *)class);
    UML_EACH (struct uml_class, next, agenda) {
        if (!g_hash_table_add(model->used, next))
            continue;
        report_problems(model, next, diagnostics);
        g_ptr_array_extend(model->assumptions, next->assumptions, NULL, NULL);
        g_ptr_array_extend(model->unread, next->unread, NULL, NULL);
        g_ptr_array_extend(agenda, next->helpers, NULL, NULL);
    }
}

struct uml_class *uml_class_new(struct uml_model *model, const char *name, struct span span)
{
    struct uml_pool *pool = model->pool;
    struct uml_class *class = UML_NEW(pool, struct uml_class);
    *class = (struct uml_class){
        .name = name,
        .qualified_name = name,
        .span = span,
        .ancestors = uml_pool_list(pool),
        .attributes = uml_pool_list(pool),
        .operations = uml_pool_list(pool),
        .ports = uml_pool_list(pool),
        .parts = uml_pool_list(pool),
        .connectors = uml_pool_list(pool),
        .declarations = uml_pool_list(pool),
        .assumptions = uml_pool_list(pool),
        .missing = uml_pool_list(pool),
        .helpers = uml_pool_list(pool),
        .routes = uml_pool_list(pool),
        .unread = uml_pool_list(pool),
        .problems = uml_pool_keep(pool, diagnostics_new(), (GDestroyNotify)diagnostics_free),
    };
    g_ptr_array_add(model->classes, class);
    return class;
}

bool uml_class_is_a(const struct uml_class *class, const struct uml_class *base)
{
    return class != NULL && (class == base || g_ptr_array_find(class->ancestors, base, NULL));
}

bool uml_class_stems_from(const struct uml_class *class, const struct uml_class *other)
{
    return uml_class_is_a(class, other) || class->context == other;
}

const struct uml_port *uml_class_port(const struct uml_class *class, const char *name)
{
    UML_EACH (struct uml_port, port, class->ports)
        if (strcmp(port->name, name) == 0)
            return port;
    return NULL;
}

const struct uml_part *uml_class_part(const struct uml_class *class, const char *name)
{
    UML_EACH (struct uml_part, part, class->parts)
        if (strcmp(part->name, name) == 0)
            return part;
    return NULL;
}

const struct uml_variable *uml_class_attribute(const struct uml_class *class, const char *name)
{
    UML_EACH (struct uml_variable, attribute, class->attributes)
        if (strcmp(attribute->name, name) == 0)
            return attribute;
    return NULL;
}

bool uml_signal_reaches(const struct uml_class *sender, const char *way, const struct uml_message *signal,
                        const struct uml_class *receiver)
{
    bool is_known = false;
    UML_EACH (struct uml_route, route, sender->routes) {
        if (g_strcmp0(route->way, way) != 0)
            continue;
        if (route->receiver == receiver && !g_ptr_array_find(route->unheard, signal, NULL))
            return true;
        is_known = true;
    }
    return !is_known;
}

bool uml_port_receives(const struct uml_port *port, const struct uml_message *message)
{
    return (message->direction & (port->is_conjugated ? UML_OUT : UML_IN)) != 0;
}

bool uml_port_sends(const struct uml_port *port, const struct uml_message *message)
{
    return (message->direction & (port->is_conjugated ? UML_IN : UML_OUT)) != 0;
}

const struct uml_message *uml_port_incoming(const struct uml_port *port, const char *name)
{
    UML_EACH (struct uml_message, message, port->protocol->messages)
        if (uml_port_receives(port, message) && strcmp(message->name, name) == 0)
            return message;
    return NULL;
}

const struct uml_message *uml_port_outgoing(const struct uml_port *port, const char *name)
{
    UML_EACH (struct uml_message, message, port->protocol->messages)
        if (uml_port_sends(port, message) && strcmp(message->name, name) == 0)
            return message;
    return NULL;
}
