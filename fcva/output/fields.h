/* Reading and writing the fields of a result. A field that is absent reads as empty. */
#ifndef FCVA_OUTPUT_FIELDS_H
#define FCVA_OUTPUT_FIELDS_H
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Declares `item`, and runs over the array at `key`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared. */
#define FOR_ITEMS(item, object, key)                                                                         \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                             \
        for (json_t * item; (item = field_item(object, key, item##_index)) != NULL; item##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* "" unless it is a string. */
const char *text_of(const json_t *value);
const char *field_text(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
/* Whether it is there and not null, false, "" or []. */
bool field_has(const json_t *object, const char *key);
int64_t field_number(const json_t *object, const char *key);
size_t field_count(const json_t *object, const char *key);
json_t *field_item(const json_t *object, const char *key, size_t index);
/* The first item of the array at `key` whose `field` is `text`, or NULL. */
json_t *field_find(const json_t *object, const char *key, const char *field, const char *text);
/* The strings of an array, with `separator` between them. Free with g_free. */
char *texts_joined(const json_t *array, const char *separator);

/* Orders pointers to strings so that "c.2" comes before "c.10". */
int text_compare_naturally(const void *first, const void *second);

/* A JSON string of any bytes. */
json_t *text_value(const char *text);
/* Frees `text`. */
json_t *text_value_take(char *text);
/* Takes `item`, and makes the array if it is the first. */
void field_append(json_t *object, const char *key, json_t *item);
#endif
