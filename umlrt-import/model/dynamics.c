/* The structure that only action code states: which classes fill an optional part, what is destroyed and
 * imported, and under which name a port registers. Code that does not parse is passed over here, because
 * translating it reports the fault. */
#include <string.h>

#include "umlrt-import/model/assembly.h"
#include "umlrt-import/model/constant.h"

enum { FEWEST_WITH_INDEX = 4 }; /* arguments of `incarnate`: part, data, thread, index */

struct search {
    struct assembly *assembly;
    const struct uml_class *class;
    struct uml_scope *scope;
};

/* `x` of `x`, `this->x` and the accessor `x()`; otherwise "". */
static const char *member_name(const struct action_expression *expression)
{
    if (expression->kind == ACTION_CALL && expression->arguments->len == 0)
        expression = expression->left;
    bool is_own = expression->kind == ACTION_NAME ||
                  (expression->kind == ACTION_MEMBER && expression->left->kind == ACTION_NAME &&
                   strcmp(expression->left->name, "this") == 0);
    return is_own ? expression->name : "";
}

static bool extends(const struct uml_class *class, const struct uml_class *base)
{
    while (class != NULL && class != base)
        class = class->base;
    return class != NULL;
}

/* The class that incarnate's second argument names. The part's own if there is none, or it is plainly data.
 */
static const struct uml_class *class_argument(const struct search *search, const struct uml_part *part,
                                              const GPtrArray *arguments)
{
    const struct action_expression *argument = arguments->len > 1 ? arguments->pdata[1] : NULL;
    if (argument == NULL || argument->kind == ACTION_INTEGER || argument->kind == ACTION_STRING ||
        argument->operator== ACTION_ADDRESS || strcmp(member_name(argument), "EmptyActorClass") == 0 ||
        strcmp(member_name(argument), "EmptyObject") == 0)
        return part->class;
    /* RTist also takes the class's type descriptor. */
    const char *name = member_name(argument);
    name += g_str_has_prefix(name, "RTType_") ? strlen("RTType_") : 0;
    const struct uml_class *found = NULL;
    UML_EACH (struct uml_class, class, search->assembly->model->classes)
        if (class->is_capsule && strcmp(class->name, name) == 0 &&
            (found == NULL || extends(class, part->class)))
            found = class;
    return found;
}

/* A thread comes after the data, so it is the third argument at the earliest. Data and its type are passed by
 * address, and an index or a null pointer is a number. */
static bool may_name_thread(const GPtrArray *arguments)
{
    for (unsigned i = 2; i < arguments->len; i++) {
        const struct action_expression *argument = arguments->pdata[i];
        bool is_type =
            argument->operator== ACTION_ADDRESS && strstr(member_name(argument->left), "Type") != NULL;
        bool is_data = argument->operator== ACTION_ADDRESS && i == 2;
        if (argument->kind != ACTION_INTEGER && !is_type && !is_data)
            return true;
    }
    return false;
}

static void read_incarnation(const struct search *search, const struct action_expression *call)
{
    const struct uml_part *part = uml_class_part(search->class, member_name(call->arguments->pdata[0]));
    if (part == NULL || part->kind != UML_PART_OPTIONAL)
        return;
    g_ptr_array_add(search->assembly->births, (void *)part);
    if (call->arguments->len >= FEWEST_WITH_INDEX)
        g_hash_table_add(search->assembly->scattered, (void *)part);
    if (may_name_thread(call->arguments))
        g_hash_table_add(search->assembly->moved, (void *)part);
    const struct uml_class *class = class_argument(search, part, call->arguments);
    if (class != NULL) {
        GPtrArray *classes = g_hash_table_lookup(search->assembly->incarnated, part);
        if (classes == NULL)
            g_hash_table_insert(search->assembly->incarnated, (void *)part,
                                classes = uml_pool_list(search->assembly->model->pool));
        if (!g_ptr_array_find(classes, class, NULL))
            g_ptr_array_add(classes, (void *)class);
        return;
    }
    struct diagnostic *error = diagnostics_error(
        search->assembly->diagnostics, call->span,
        "optional part '%s' of '%s' is incarnated with a class that the model does not hold", part->name,
        search->class->name);
    diagnostic_hint(error,
                    "name one capsule of the model, if need be with a `replace` line in a `model` block");
}

/* Whether the port would find a peer as its capsule starts, before any call. */
static bool has_automatic_peer(const struct uml_model *model, const struct uml_port *port)
{
    UML_EACH (const struct uml_class, class, model->classes)
        UML_EACH (const struct uml_port, other, class->ports)
            if (!other->is_wired && other->protocol->kind == UML_PROTOCOL_USER &&
                other->is_published != port->is_published && strcmp(other->service, port->service) == 0)
                return true;
    return false;
}

static void refuse_registration(const struct search *search, const struct action_expression *call,
                                const struct uml_port *port, const char *fault, const char *hint)
{
    diagnostic_hint(diagnostics_error(search->assembly->diagnostics, call->span, "port '%s' of '%s' %s",
                                      port->name, search->class->name, fault),
                    "%s", hint);
}

static void read_registration(const struct search *search, const struct action_expression *call)
{
    struct uml_model *model = search->assembly->model;
    struct uml_port *port = (struct uml_port *)uml_class_port(search->class, member_name(call->left->left));
    if (port == NULL || port->is_wired)
        return;
    const struct action_expression *service = call->arguments->pdata[0];
    const char *earlier = g_hash_table_lookup(search->assembly->registered, port);
    bool provides = strcmp(call->left->name, "registerSPP") == 0;
    if (service->kind != ACTION_STRING || *service->name == '\0' ||
        (earlier != NULL && strcmp(earlier, service->name) != 0)) {
        refuse_registration(search, call, port, "does not register under one fixed name",
                            "use one string literal, if need be with a `replace` line in a `model` block");
        return;
    }
    bool is_repeat = provides == port->is_published && strcmp(service->name, port->service) == 0;
    if (provides != port->is_published && model->runtime == UML_RUNTIME_PAPYRUS_RT)
        refuse_registration(search, call, port, "is of the other kind, so Papyrus-RT lets this call fail",
                            "call registerSAP on an SAP, and registerSPP on an SPP");
    else if (!port->is_registered_by_code && !is_repeat && has_automatic_peer(model, port))
        refuse_registration(search, call, port,
                            "registers by itself, and this call moves it to another service",
                            "set its registration to `application`");
    /* A port that has registered by itself stays as it is. Otherwise the call decides. */
    port->is_registered_by_code |= !is_repeat;
    port->has_registering_call = true;
    port->is_published = provides;
    port->service = uml_pool_text(model->pool, service->name);
    g_hash_table_insert(search->assembly->registered, (void *)port, (char *)port->service);
}

/* An id may be that of any of the capsule's optional parts. */
static void read_destruction(const struct search *search, const struct action_expression *call)
{
    const struct uml_part *named = uml_class_part(search->class, member_name(call->arguments->pdata[0]));
    search->assembly->system->tells_ids_apart |= named == NULL;
    UML_EACH (struct uml_part, part, search->class->parts)
        if (part->kind == UML_PART_OPTIONAL && (named == NULL || named == part))
            g_hash_table_add(search->assembly->changed, part);
}

static void read_import(const struct search *search, const struct action_expression *call)
{
    const struct uml_part *part = uml_class_part(search->class, member_name(call->arguments->pdata[1]));
    search->assembly->system->tells_ids_apart = true;
    if (part != NULL && part->kind == UML_PART_PLUG_IN)
        g_hash_table_add(search->assembly->changed, (void *)part);
}

static void read_port_service(const struct search *search, const struct action_expression *call)
{
    struct uml_port *port = (struct uml_port *)uml_class_port(search->class, member_name(call->left->left));
    const char *service = call->left->name;
    if (port == NULL)
        return;
    if (port->protocol->kind == UML_PROTOCOL_FRAME && strcmp(service, "destroy") == 0) {
        read_destruction(search, call);
    } else if (port->protocol->kind == UML_PROTOCOL_FRAME && strcmp(service, "import") == 0 &&
               call->arguments->len > 1) {
        read_import(search, call);
    } else if (strcmp(service, "bindingNotification") == 0 && !port->is_switched) {
        port->starts_silent = !port->is_notified;
        port->is_switched = port->is_notified = true;
    }
}

/* Whether it is plainly an id: an attribute of that type, an element of one, or a call that yields one. */
static bool is_id(const struct search *search, const struct action_expression *expression)
{
    if (expression->kind == ACTION_INDEX)
        return is_id(search, expression->left);
    if (expression->kind == ACTION_CALL && expression->left->kind == ACTION_MEMBER)
        return strcmp(expression->left->name, "incarnationAt") == 0;
    UML_EACH (const struct uml_variable, attribute, search->class->attributes)
        if (strcmp(attribute->name, member_name(expression)) == 0)
            return attribute->type != NULL && attribute->type->kind == UML_TYPE_CAPSULE_ID;
    return false;
}

static void read_comparison(const struct search *search, const struct action_expression *comparison)
{
    search->assembly->system->tells_ids_apart |=
        is_id(search, comparison->left) || is_id(search, comparison->right);
}

static void look_at(const struct action_expression *call, void *search)
{
    if (call->kind == ACTION_BINARY && (call->operator== ACTION_EQUAL || call->operator== ACTION_NOT_EQUAL))
        read_comparison(search, call);
    if (call->kind != ACTION_CALL || call->left->kind != ACTION_MEMBER || call->arguments->len == 0)
        return;
    const char *service = call->left->name;
    if (strcmp(service, "incarnate") == 0)
        read_incarnation(search, call);
    else if (strcmp(service, "registerSAP") == 0 || strcmp(service, "registerSPP") == 0)
        read_registration(search, call);
    else
        read_port_service(search, call);
}

static void note_super(const struct action_expression *expression, void *calls_super)
{
    *(bool *)calls_super |= expression->kind == ACTION_NAME && (strcmp(expression->name, "CALLSUPER") == 0 ||
                                                                strcmp(expression->name, "SUPERMETHOD") == 0);
}

static void read_code(struct search *search, const struct action_code *code)
{
    for (bool runs = true; code != NULL && runs; code = code->inherited) {
        const struct action_statement *body = action_parse_body(uml_scope_parser(search->scope), code, NULL);
        action_visit(body, look_at, search);
        runs = false;
        action_visit(body, note_super, &runs);
    }
}

void assembly_read_code(struct assembly *assembly, const struct uml_class *class)
{
    if (class->ports->len == 0)
        return;
    struct search search = {assembly, class, uml_scope_new(assembly->model, class)};
    UML_EACH (struct uml_operation, operation, class->operations)
        read_code(&search, operation->body);
    if (class->machine != NULL) {
        UML_EACH (struct uml_vertex, vertex, class->machine->vertices) {
            read_code(&search, vertex->entry);
            read_code(&search, vertex->exit);
        }
        UML_EACH (struct uml_transition, transition, class->machine->transitions) {
            read_code(&search, transition->guard);
            read_code(&search, transition->effect);
        }
    }
    uml_scope_free(search.scope);
}
