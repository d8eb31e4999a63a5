/* json-glib for documents that may lack any member or hold the wrong type. */
#pragma once

#include <json-glib/json-glib.h>

/* A document whose top level is an object. `name` is for messages. */
JsonNode *stk_json_parse_object (GBytes *bytes, const char *name, GError **error);

/* Each getter accepts a NULL object, and gives NULL or the fallback for anything unexpected. */
JsonObject *stk_json_as_object (JsonNode *node);
JsonArray *stk_json_as_array (JsonNode *node);
JsonObject *stk_json_get_object (JsonObject *object, const char *name);
JsonArray *stk_json_get_array (JsonObject *object, const char *name);
const char *stk_json_get_string (JsonObject *object, const char *name);
GStrv stk_json_dup_strv (JsonObject *object, const char *name);
gint64 stk_json_get_int (JsonObject *object, const char *name, gint64 fallback);
double stk_json_get_double (JsonObject *object, const char *name, double fallback);
gboolean stk_json_get_boolean (JsonObject *object, const char *name, gboolean fallback);

/* Each adds one member. What is not known (NULL, a negative number) is written as null, and
 * invalid UTF-8 is replaced. */
void stk_json_add_string (JsonBuilder *builder, const char *name, const char *value);
void stk_json_add_strv (JsonBuilder *builder, const char *name, const char *const *values);
void stk_json_add_count (JsonBuilder *builder, const char *name, gint64 value);
void stk_json_add_amount (JsonBuilder *builder, const char *name, double value);
void stk_json_add_boolean (JsonBuilder *builder, const char *name, gboolean value);
void stk_json_begin_object (JsonBuilder *builder, const char *name);
void stk_json_begin_array (JsonBuilder *builder, const char *name);

/* The finished document, with a final newline. An inner object or array of plain values stays on
 * one line, and a number has at most 12 significant digits. */
char *stk_json_to_text (JsonBuilder *builder);

/* The same without spaces within the lines. */
char *stk_json_to_tight_text (JsonBuilder *builder);

/* With its quotes. `text` is valid UTF-8. */
void stk_json_append_string (GString *out, const char *text);
