/* Definitions of types and functions. */
#include "umlrt-import/action/grammar.h"

void grammar_define_type(struct reading *reading, const char *name, const struct action_type *type)
{
    if (reading->own_types != NULL && name != NULL)
        survey_alias(reading->own_types, name, reading->undecided > 0 ? NULL : type);
}

static bool is_plain_member(const struct action_variable *member)
{
    const struct action_expression *first = member->initialiser;
    return !member->type.is_static && !member->type.is_reference && member->dimensions->len <= 1 &&
           (first == NULL || first->kind == ACTION_BOOLEAN ||
            (first->kind == ACTION_INTEGER && first->name == NULL));
}

/* `struct [Name] { variables }` */
static bool plain_record(struct reading *reading, struct action_type *type)
{
    if (!reading_accept(reading, "struct"))
        return false;
    const char *name = grammar_name(reading, true);
    if (!reading_accept(reading, "{"))
        return false;
    struct action_record *record = UML_NEW(reading->pool, struct action_record);
    *record = (struct action_record){name != NULL ? name : "struct", uml_pool_list(reading->pool)};
    while (!reading_accept(reading, "}")) {
        const struct action_statement *members = grammar_declaration(reading);
        if (members == NULL || reading->fault != NULL)
            return false;
        UML_EACH (struct action_variable, member, members->variables) {
            if (!is_plain_member(member))
                return false;
            g_ptr_array_add(record->members, member);
        }
    }
    *type = (struct action_type){.name = record->name, .record = record};
    return true;
}

static bool type_definition(struct reading *reading)
{
    struct action_type type;
    const char *name = NULL;
    if (reading_accept(reading, "using")) {
        name = grammar_name(reading, true);
        if (!reading_accept(reading, "=") || !grammar_type(reading, &type))
            return false;
    } else {
        bool is_typedef = reading_accept(reading, "typedef");
        size_t start = reading->at;
        if (!plain_record(reading, &type)) {
            reading->at = start;
            if (!is_typedef || !grammar_base_type(reading, &type))
                return false;
        } else if (strcmp(type.name, "struct") != 0) {
            grammar_define_type(reading, type.name, &type);
        }
        grammar_pointers(reading, &type);
        name = is_typedef ? grammar_name(reading, true) : NULL;
    }
    if (!reading_accept(reading, ";"))
        return false;
    grammar_define_type(reading, name, &type);
    return true;
}

bool grammar_type_definition(struct reading *reading)
{
    size_t start = reading->at;
    if (!word_is_among(reading_peek(reading, 0), "using typedef struct"))
        return false;
    reading_descend(reading);
    bool is_read = type_definition(reading);
    reading_ascend(reading);
    if (!is_read) {
        reading->fault = NULL;
        reading->at = start;
    }
    return is_read;
}

static struct action_variable *parameter(struct reading *reading)
{
    struct action_variable *variable = UML_NEW(reading->pool, struct action_variable);
    *variable =
        (struct action_variable){.name = "", .type.name = "", .dimensions = uml_pool_list(reading->pool)};
    if (!grammar_type(reading, &variable->type))
        reading_lacks(reading, "a type");
    if (grammar_is_identifier(reading_peek(reading, 0)))
        variable->name = reading_next(reading)->text;
    if (reading_sees(reading, "[")) {
        reading_skip(reading);
        variable->type.pointers++;
    }
    if (reading_accept(reading, "="))
        variable->initialiser = grammar_assignment(reading);
    return variable;
}

struct action_function *grammar_function(struct reading *reading)
{
    struct action_function *function = UML_NEW(reading->pool, struct action_function);
    function->parameters = uml_pool_list(reading->pool);
    if (!grammar_type(reading, &function->result) || !grammar_is_identifier(reading_peek(reading, 0)))
        return NULL;
    function->name = reading_next(reading)->text;
    reading_expect(reading, "(");
    if (word_is(reading_peek(reading, 1), ")"))
        reading_accept(reading, "void");
    if (!reading_sees(reading, ")"))
        do
            g_ptr_array_add(function->parameters, parameter(reading));
        while (reading_accept(reading, ","));
    reading_expect(reading, ")");
    reading_accept(reading, "noexcept");
    if (!reading_accept(reading, ";"))
        function->body = grammar_block(reading);
    return reading->fault == NULL && !action_is_too_deep(function->body) ? function : NULL;
}
