/* What the names in action code stand for. */
#include <string.h>

#include "umlrt-import/lower/code.h"
#include "umlrt-import/lower/object.h"
#include "umlrt-import/lower/outside.h"
#include "umlrt-import/lower/service.h"

const char *bare_name(const char *name)
{
    const char *last = g_strrstr_len(name, (gssize)strcspn(name, "<"), "::");
    return last != NULL ? last + 2 : name;
}

char *name_qualifier(const char *name)
{
    const char *bare = bare_name(name);
    return g_strndup(name, bare > name ? bare - name - 2 : 0);
}

bool is_among(const char *name, const char *blank_separated)
{
    size_t length = strlen(name);
    for (const char *at = blank_separated; length > 0 && (at = strstr(at, name)) != NULL; at += length)
        if ((at == blank_separated || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

const struct uml_type *lookup_type(struct builder *builder, const struct action_type *written)
{
    /* A header may have been generated from a class of the model. */
    if (written->record != NULL && uml_type_named(builder->translation->model, written->name)->class == NULL)
        return record_type(builder, written->record);
    bool is_text = strcmp(written->name, "char") == 0;
    bool is_followed = written->pointers == 1 && (is_text || strcmp(written->name, "RTTimerNode") == 0);
    return uml_type_named(
        builder->translation->model,
        is_followed
            ? pool_format(builder->pool, "%s%s*", is_text && written->is_const ? "const " : "", written->name)
            : written->name);
}

bool is_pointer_to(const struct action_type *written, const struct uml_type *type)
{
    return written->pointers > 0 && !uml_type_is_pointer(type);
}

struct term *lookup_literal(struct translation *translation, const char *name)
{
    const char *bare = bare_name(name);
    g_autofree char *scope = name_qualifier(name);
    const struct uml_literal *found = NULL;
    bool is_ambiguous = false, is_scoped = false;
    UML_EACH (const struct uml_type, type, translation->model->enumerations)
        UML_EACH (const struct uml_literal, literal, type->literals)
            if (!is_scoped && strcmp(literal->name, bare) == 0) {
                is_scoped = strcmp(bare_name(scope), type->name) == 0;
                is_ambiguous =
                    !is_scoped && (is_ambiguous || (found != NULL && found->value != literal->value));
                found = literal;
            }
    if (found == NULL || is_ambiguous)
        return NULL;
    struct term *term = term_integer(translation->pool, found->value);
    term->text = found->name;
    return term;
}

static struct term *by_instance(struct builder *builder, bool is_name)
{
    const GPtrArray *instances = builder->behaviour->instances;
    int64_t *table = pool_array(builder->pool, int64_t, instances->len);
    for (unsigned i = 0; i < instances->len; i++) {
        const struct uml_instance *instance = instances->pdata[i];
        const char *name = instance->part != NULL ? instance->part->name : instance->path;
        table[i] = is_name ? translation_string(builder->translation, name) : instance->replica;
    }
    return term_instance(builder->pool, is_name ? SORT_STRING : SORT_INTEGER, table, instances->len,
                         is_name ? "name" : "index");
}

struct term *instance_name(struct builder *builder)
{
    return by_instance(builder, true);
}

struct term *instance_index(struct builder *builder)
{
    return by_instance(builder, false);
}

static struct operand *service(struct builder *builder, enum operand_kind kind, const char *name)
{
    return operand_new(builder, (struct operand){.kind = kind, .name = name});
}

static struct operand *capsule_member(struct builder *builder, const char *name)
{
    const struct uml_port *port = uml_class_port(builder->behaviour->class, name);
    const struct uml_part *part = uml_class_part(builder->behaviour->class, name);
    if (port != NULL && port->protocol->kind == UML_PROTOCOL_LOG)
        return service(builder, OPERAND_LOG, name);
    if (port != NULL || part != NULL)
        return operand_new(builder, (struct operand){.kind = port != NULL ? OPERAND_PORT : OPERAND_PART,
                                                     .name = name,
                                                     .port = port,
                                                     .part = part});
    struct operand *attribute = operand_member(builder, builder->self, name);
    if (attribute != NULL)
        return attribute;
    if (strcmp(name, "slot") == 0 && builder->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT)
        return service(builder, OPERAND_RUNTIME, name);
    return strcmp(name, "msg") == 0 ? service(builder, OPERAND_MESSAGE, name) : NULL;
}

struct operand *lookup_member(struct builder *builder, struct operand *object, const char *name)
{
    name = bare_name(name);
    if (object->kind == OPERAND_OPAQUE && object->seen_as != NULL)
        return scope_attribute(builder, object->seen_as, name);
    if (object->kind == OPERAND_DATA)
        object = payload_data(builder, NULL);
    if (object->kind == OPERAND_CAPSULE || object->members == builder->self->members)
        return capsule_member(builder, name);
    if (object->kind == OPERAND_MESSAGE)
        return message_method(builder, name, uml_pool_list(builder->pool));
    return operand_member(builder, object, name);
}

static struct operand *lookup_priority(struct builder *builder, const char *name)
{
    static const char *const names[] = {"PRIORITY_SYNCHRONOUS Synchronous",
                                        "PRIORITY_SYSTEM System",
                                        "PRIORITY_PANIC Panic",
                                        "PRIORITY_HIGH High",
                                        "PRIORITY_NORMAL General",
                                        "PRIORITY_LOW Low",
                                        "PRIORITY_BACKGROUND Background"};
    bool is_defined =
        builder->behaviour->class->is_capsule &&
        (g_str_has_prefix(name, "PRIORITY_") || builder->translation->model->runtime == UML_RUNTIME_RTIST);
    for (size_t i = 0; is_defined && i < G_N_ELEMENTS(names); i++)
        if (is_among(name, names[i]))
            return operand_of(builder, term_integer(builder->pool, (int64_t)i));
    return NULL;
}

/* RTist's `rtport`, which can be followed where all messages that lead here come through one port. */
static struct operand *receiving_port(struct builder *builder)
{
    const struct piece *piece = builder->frame->piece;
    struct operand *found = service(builder, OPERAND_RUNTIME, "rtport");
    if (piece == NULL || piece->receptions->len == 0)
        return found;
    const struct uml_port *port = ((const struct reception *)piece->receptions->pdata[0])->port;
    UML_EACH (const struct reception, reception, piece->receptions)
        if (port == NULL || reception->port != port)
            return found;
    return capsule_member(builder, port->name);
}

/* `b::c` of `a::b::c`. */
static const char *last_two_words(const char *name)
{
    const char *bare = bare_name(name),
               *before = bare > name ? g_strrstr_len(name, bare - name - 2, "::") : NULL;
    return before != NULL ? before + 2 : name;
}

static struct operand *lookup_outside(struct builder *builder, const char *name)
{
    const char *bare = bare_name(name), *last = last_two_words(name);
    /* A qualifier that the model does not know belongs to a header, which may have its own use for the name.
     */
    g_autofree char *qualifier = name_qualifier(last);
    enum uml_type_kind kind = uml_type_named(builder->translation->model, qualifier)->kind;
    bool is_ours = *qualifier == '\0' || kind == UML_TYPE_CLASS;
    if (scope_declares(builder, builder->frame->self, is_ours ? bare : last))
        return operand_opaque(builder, name);
    struct operand *found = g_hash_table_lookup(builder->globals, is_ours ? bare : last);
    struct term *literal =
        is_ours || kind == UML_TYPE_ENUMERATION ? lookup_literal(builder->translation, name) : NULL;
    if (literal != NULL && (found == NULL || kind != UML_TYPE_OTHER))
        return operand_of(builder, literal);
    if (found != NULL)
        return found;
    int64_t value;
    const char *type;
    if (standard_constant(name, &value, &type) && strchr(name, '<') == NULL) {
        found = operand_of(builder, term_integer(builder->pool, value));
        found->type = uml_type_named(builder->translation->model, type);
        return found;
    }
    if (is_among(bare, "cin wcin"))
        return operand_new(
            builder, (struct operand){.name = name,
                                      .type = uml_type_named(builder->translation->model, "std::istream")});
    if (strcmp(name, "rtdata") == 0)
        return service(builder, OPERAND_DATA, name);
    if (strcmp(name, "rtport") == 0)
        return receiving_port(builder);
    return is_among(bare, "cout cerr clog wcout") ? service(builder, OPERAND_LOG, name)
                                                  : lookup_priority(builder, bare);
}

/* `Class::attribute` */
static struct operand *lookup_static(struct builder *builder, const char *name)
{
    const struct uml_class *class = scope_named(builder, name);
    if (class == NULL)
        return NULL;
    const struct uml_variable *attribute = uml_class_attribute(class, bare_name(name));
    if (uml_class_is_a(builder->behaviour->class, class))
        return capsule_member(builder, bare_name(name));
    return attribute != NULL && !attribute->is_static &&
                   uml_class_is_a(object_class(builder->frame->self), class)
               ? lookup_member(builder, builder->frame->self, name)
               : scope_attribute(builder, class, bare_name(name));
}

struct operand *lookup_name(struct builder *builder, const char *name)
{
    const struct frame *frame = builder->frame;
    for (unsigned i = frame->locals->len; i-- > 0;)
        if (g_strcmp0(((struct operand *)frame->locals->pdata[i])->name, name) == 0)
            return frame->locals->pdata[i];
    bool is_capsule = frame->self->members == builder->self->members;
    if (strcmp(name, "this") == 0) {
        struct operand *self =
            is_capsule ? service(builder, OPERAND_CAPSULE, name) : operand_new(builder, *frame->self);
        self->is_address = true;
        self->seen_as = frame->self->seen_as;
        return self;
    }
    /* A transition's code has the message's parameters in scope, where they hide attributes; RTist has only
     * rtdata. */
    bool sees_payload = frame->piece != NULL && frame->code == frame->piece->code;
    bool hides = sees_payload && frame->piece->is_transition &&
                 builder->translation->model->runtime != UML_RUNTIME_RTIST;
    struct operand *found = hides ? payload_named(builder, name) : NULL;
    if (found == NULL)
        found = bare_name(name) != name ? lookup_static(builder, name)
                                        : lookup_member(builder, frame->self, name);
    if (found == NULL)
        found = lookup_outside(builder, name);
    return found == NULL && sees_payload ? payload_named(builder, name) : found;
}
