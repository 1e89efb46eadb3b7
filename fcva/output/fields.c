#include "fcva/output/fields.h"

#include <string.h>

const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *field_text(const json_t *object, const char *key)
{
    return text_of(json_object_get(object, key));
}

bool field_is(const json_t *object, const char *key, const char *text)
{
    return g_str_equal(field_text(object, key), text);
}

bool field_has(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        return json_string_length(value) > 0;
    if (json_is_array(value))
        return json_array_size(value) > 0;
    return value != NULL && !json_is_null(value) && !json_is_false(value);
}

int64_t field_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

size_t field_count(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

json_t *field_item(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

json_t *field_find(const json_t *object, const char *key, const char *field, const char *text)
{
    FOR_ITEMS (item, object, key)
        if (field_is(item, field, text))
            return item;
    return NULL;
}

char *texts_joined(const json_t *array, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(array); i++)
        g_string_append_printf(joined, "%s%s", i == 0 ? "" : separator, text_of(json_array_get(array, i)));
    return g_string_free(joined, FALSE);
}

int text_compare_naturally(const void *first, const void *second)
{
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

json_t *text_value(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *text_value_take(char *text)
{
    json_t *value = text_value(text);
    g_free(text);
    return value;
}

void field_append(json_t *object, const char *key, json_t *item)
{
    if (json_object_get(object, key) == NULL)
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}
